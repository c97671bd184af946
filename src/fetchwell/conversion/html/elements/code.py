"""Rules for blocks of code, whether they are a `pre`, a highlighter's table, an editor or a styled box."""

from __future__ import annotations

import re
from itertools import islice

from turbohtml import Element, Node, Text

from fetchwell.conversion.html.elements import code_runs
from fetchwell.conversion.html.elements.code_text import code_text, remove_unseen
from fetchwell.conversion.html.elements.languages import WELL_KNOWN, language_of
from fetchwell.conversion.html.elements.reader import Reader, Rule, has_markup
from fetchwell.conversion.html.patterns import lazy_pattern
from fetchwell.conversion.html.tree.effects import MONOSPACE
from fetchwell.conversion.html.tree.gutters import counts_up, remove_gutter_beside
from fetchwell.conversion.html.writing.escape import (
    backticks_around,
    escape_text,
    one_line,
    without_invisible,
)
from fetchwell.core.budget import spend

CODE_CLASS = lazy_pattern(
    r"(?:^|[\s_-])(?:code[-_]?(?:block|snippet|sample|listing)|source-?code|hljs|prettyprint)(?:[\s_]|$)"
    r"|(?:^|\s)(?:code|language-\w+)(?:\s|$)",
    re.IGNORECASE,
)
_LABEL_CLASS = lazy_pattern(r"head|title|toolbar|label|lang|file-?name|caption|copy", re.IGNORECASE)
_LANGUAGE_TAG = lazy_pattern(r"lang(?:uage)?-(?:label|name|tag|badge)|code-(?:lang|label|title|file)")
_MAX_LABEL_CHARS = 120
_MAX_LINE_CHARS = 200
_NOT_IN_CODE = "pre, h1, h2, h3, h4, h5, h6, table, img, blockquote, dl, ul, iframe"
_PREFORMATTED_LINE = ":scope > div + div:is(.whitespace-pre, :has(> .whitespace-pre))"
_NUMBER_CELL = ".line-no, .lineno, .line-num, .line-number, .gutter, table.code td"
_TOP = lazy_pattern(r"top: ?(\d{1,9})")


def read_code(reader: Reader, element: Element) -> None:
    reader.end_piece()
    reader.note_anchors(element)
    language = language_of(element)
    for label in _take_labels(reader, element):
        if label.lower() in WELL_KNOWN or label.lower() == language:
            language = language or label.lower()
        else:
            reader.add_piece("text", escape_text(label), label, 0)
    _add_fence(reader, code_text(reader, element), language)


def _add_fence(reader: Reader, text: str, language: str) -> None:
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
    beside_code = len(codes) == 1 and any(node.text.strip() for node in islice(codes[0].previous_siblings, 4))
    first = next((codes[0] if codes else block).iter_elements(), None)
    tag = first if first and _LANGUAGE_TAG.search((first.attr("class") or "")[:_MAX_LABEL_CHARS]) else None
    if len(boxes) == len(codes) and not beside_code and not tag:
        return []
    remove_unseen(reader, block)
    bars = [box for box in boxes if box.tag != "code" and _is_named_label(box)]
    bars += filter(None, [tag])
    if len(codes) == 1 and block.tag == "pre" and len(block.select("code")) == 1:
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
    return bool(_LABEL_CLASS.search(names)) and not is_token and not element.select_one("code, pre")


def _labels_before(code: Element, block: Element) -> list[Element]:
    """Where one `code` holds the text of a `pre`, boxes that stand before it are no part of the code."""
    labels, node = [], code
    while node != block and isinstance(node.parent, Element):
        for sibling in islice(node.previous_siblings, 4):
            if isinstance(sibling, Element) and any(map(str.isalpha, sibling.text)):
                is_bar = sibling.tag == "div" and "\n" not in sibling.text.strip()
                if (is_bar and not sibling.matches("[class*=line]")) or _is_named_label(sibling):
                    labels.append(sibling)
        node = node.parent
    return labels[::-1]


def editor_lines(reader: Reader, element: Element) -> None:
    """Monaco reuses the elements of its lines, so only their places give their order."""
    lines = [line for line in element if isinstance(line, Element)]
    lines.sort(key=lambda line: int(top[1]) if (top := _TOP.search(line.attr("style") or "")) else 0)
    element.extend(lines)
    read_code(reader, element)


def is_listing(table: Element) -> bool:
    """Whether a table is code with a row for each line: its number, and then its text."""
    first = table.select_one("td, th")
    if first is None or first.tag == "th" or not (first.text.strip() or "0").isdecimal():
        return False
    numbers, is_named = [], first.matches(_NUMBER_CELL)
    for row in table.iter_elements("tr"):
        cells = [cell for cell in row if isinstance(cell, Element)]
        if len(cells) != 2 or not (
            is_named or cells[1].matches("[class*=code i], [class*=line i], :has(> pre)")
        ):
            return False
        if "\n" in cells[1].text.strip():
            return False
        numbers.append(cells[0])
    named = first.matches("[data-line-number], :has(> [data-line-number])")
    if not named and not (len(numbers) > 1 and counts_up([number.text for number in numbers])):
        return False
    for number in numbers:
        number.extract()
    return True


def if_it_holds_code(rule: Rule, preformatted: bool) -> Rule:
    """For an element whose class speaks of code, or whose style is `preformatted`, but that is no `pre`."""

    def read(reader: Reader, element: Element) -> None:
        if preformatted and _read_run_of_lines(reader, element, code_runs.is_preformatted):
            return
        if element.select_one(_NOT_IN_CODE) or not _has_lines_of_code(element, preformatted):
            rule(reader, element)
        elif element.tag == "div" or _is_all_of_its_block(element):
            remove_gutter_beside(element)
            read_code(reader, element)
        else:
            keeping_lines(rule)(reader, element)

    return read


def _read_run_of_lines(reader: Reader, first: Element, is_line: code_runs.LineTest) -> bool:
    if text := code_runs.take_run(reader, first, is_line):
        _add_fence(reader, text, language_of(first))
    return bool(text)


def line_in_pre(reader: Reader, element: Element) -> None:
    if not _read_run_of_lines(reader, element, code_runs.is_preformatted):
        read_code(reader, element)


def _has_lines_of_code(element: Element, preformatted: bool) -> bool:
    spend()
    if preformatted:
        is_monospace = MONOSPACE.search(element.attr("style") or "") or element.tag == "code"
        return "\n" in element.text.strip() or bool(
            is_monospace and (element.tag == "div" or element.find("br"))
        )
    if element.select_one(":scope > div[class*=line] + div[class*=line]"):
        return True
    if element.select_one("p, div, button") or len(element.select("code")) == 1:
        return False
    # Without its style sheet, only lines of text, or a declared language, show that a box is preformatted.
    lines = any("\n" in node.data.strip() for node in element if type(node) is Text)
    lines = lines or (has_markup(element) and "\n" in element.text.strip() and not element.select_one("a"))
    declared = element.attr("data-lang") or element.attr("data-language")
    return lines or element.select_one("br") is not None or bool(declared and element.text.strip())


def in_monospace(rule: Rule) -> Rule:
    """Code that is pasted in this font is indented with no-break spaces, in a box or a paragraph a line."""

    def read(reader: Reader, element: Element) -> None:
        if element.tag == "span":
            line = element.parent if element.previous_sibling is None and not reader.inline.spans else None
            if not (isinstance(line, Element) and _read_run_of_lines(reader, line, code_runs.is_monospaced)):
                rule(reader, element)
            return
        is_indented = "\xa0\xa0" in (text := element.text) or "\xa0 \xa0" in text
        is_indented = is_indented or bool(element.select_one(_PREFORMATTED_LINE))
        is_code = is_indented and element.select_one("br, div") and not element.select_one(_NOT_IN_CODE)
        (read_code if is_code else rule)(reader, element)

    return read


def _is_all_of_its_block(element: Element) -> bool:
    beside = (element.previous_sibling, element.next_sibling)
    return element.tag != "span" or not any(node and node.text.strip() for node in beside)


def keeping_lines(rule: Rule) -> Rule:
    """For a style that keeps newlines and wraps long lines, as comments and chat messages have."""

    def read(reader: Reader, element: Element) -> None:
        text = "" if reader.keeps_lines else element.text
        if "\n" not in text.strip() or element.select_one(_NOT_IN_CODE):
            rule(reader, element)
        elif _is_all_of_its_block(element) and _looks_like_code(element, text):
            read_code(reader, element)
        else:
            for node in [node for node in element.descendants if type(node) is Text and "\n" in node.data]:
                lines: list[Node] = []
                for line in node.data.split("\n"):
                    lines += (Element("br"), Text(line))
                node.replace_with(*lines[1:])
            reader.keeps_lines = True
            rule(reader, element)
            reader.keeps_lines = False

    return read


def _looks_like_code(element: Element, text: str) -> bool:
    holders = (holder for holder in (element, *islice(element.ancestors, 2)) if isinstance(holder, Element))
    names = " ".join(f"{holder.attr('class')} {holder.attr('style')}"[:500] for holder in holders)
    if element.tag == "code" or CODE_CLASS.search(names) or MONOSPACE.search(names):
        return True
    lines = text.strip("\n").rstrip().split("\n")
    is_indented = not lines[0][:1].isspace() and any(line.startswith(("  ", "\t")) for line in lines)
    return is_indented and max(map(len, lines)) < _MAX_LINE_CHARS and not element.select_one("a, p")
