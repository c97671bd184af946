"""Rules for blocks of code, whether they are a `pre`, a highlighter's table or an editor."""

from __future__ import annotations

import re
from itertools import islice

from turbohtml import Element

from fetchwell.conversion.html.reading.code_text import code_text, remove_unseen
from fetchwell.conversion.html.reading.languages import WELL_KNOWN, language_of
from fetchwell.conversion.html.reading.reader import Reader
from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.conversion.writing.escape import (
    backticks_around,
    one_line,
    without_invisible,
)

_LABEL_CLASS = lazy_pattern(
    r"head|title|toolbar|label|lang|file-?name|caption|copy|select-none", re.IGNORECASE
)
_LANGUAGE_TAG = lazy_pattern(r"lang(?:uage)?-(?:label|name|tag|badge)|code-(?:lang|label|title|file)")
_EDITOR = ".cm-content, .CodeMirror-code, .view-lines, .ace_text-layer"
_TOOLBAR = "div:has(> button):has(+ div):not(:has(br, code), [class*=line])"
_MAX_LABEL_CHARS = 120


def read_code(reader: Reader, element: Element) -> None:
    reader.end_piece()
    reader.note_anchors(element)
    language = language_of(element)
    for label in _take_labels(reader, element):
        if label.lower() in WELL_KNOWN or label.lower() == language:
            language = language or label.lower()
        else:
            reader.add_piece("text", None, label, 0)
    add_fence(reader, code_text(reader, element), language)


def add_fence(reader: Reader, text: str, language: str) -> None:
    code = without_invisible(text)
    code = code.replace("\xa0", " ").replace("\r\n", "\n").replace("\r", "\n").lstrip("\n").rstrip()
    if not code:
        return
    fence = backticks_around(code, 3)
    reader.add_box_of_one_piece()
    reader.add_piece("code", f"{fence}{language}\n{code}\n{fence}", code, 0)


def _take_labels(reader: Reader, block: Element) -> list[str]:
    """Takes out the file name or language that some highlighters put inside the block, and returns it."""
    boxes = list(islice(block.iter_elements(("div", "figcaption", "header", "code")), 12))
    codes = [box for box in boxes if box.tag == "code"]
    editor = block.select_one(_EDITOR) if len(boxes) > len(codes) else None
    beside_code = len(codes) == 1 and any(node.text.strip() for node in islice(codes[0].previous_siblings, 4))
    first = next((codes[0] if codes else block).iter_elements(), None)
    tag = first if first and _LANGUAGE_TAG.search((first.attr("class") or "")[:_MAX_LABEL_CHARS]) else None
    if len(boxes) == len(codes) and not beside_code and not tag:
        return []
    bars = [box for box in boxes[:1] if box.matches(_TOOLBAR) and "\n" not in box.text.strip()]
    remove_unseen(reader, block)
    bars += (box for box in boxes if box.tag != "code" and _is_named_label(box))
    bars += filter(None, [tag])
    if editor:
        bars += _labels_before(editor, block)
    elif len(codes) == 1 and block.tag == "pre" and len(block.select("code")) == 1:
        bars += _labels_before(codes[0], block)
    labels: list[str] = []
    for bar in dict.fromkeys(bars):
        text = one_line(" ".join(bar.strings))
        if (
            block in bar.ancestors
            and len(text) <= _MAX_LABEL_CHARS
            and bar.text.strip() != block.text.strip()
        ):
            bar.extract()
            labels += filter(None, [re.sub(r"(?:^| )Copy(?: code)?$", "", text)])
    return labels


def _is_named_label(element: Element) -> bool:
    names = (element.attr("class") or "")[:_MAX_LABEL_CHARS]
    if element.tag in ("figcaption", "header"):
        return True
    is_token = re.search(r"\bline\b|hljs-|token|language-|diff|hunk", names) is not None
    return (
        bool(_LABEL_CLASS.search(names)) and not is_token and not element.select_one(f"code, pre, {_EDITOR}")
    )


def _labels_before(code: Element, block: Element) -> list[Element]:
    """Where one element holds the text of a `pre`, boxes that stand before it are no part of the code."""
    labels, node = [], code
    while node != block and isinstance(node.parent, Element):
        for sibling in islice(node.previous_siblings, 4):
            if isinstance(sibling, Element) and any(map(str.isalpha, sibling.text)):
                is_bar = sibling.tag == "div" and "\n" not in sibling.text.strip()
                if (is_bar and not sibling.matches("[class*=line]")) or _is_named_label(sibling):
                    labels.append(sibling)
        node = node.parent
    return labels[::-1]
