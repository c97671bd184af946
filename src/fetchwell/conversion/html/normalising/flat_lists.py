"""Nests the lists that editors write flat, with each item's level in a class, an attribute or a style."""

from __future__ import annotations

from collections.abc import Iterator

from turbohtml import Element, Node

from fetchwell.conversion.html.css.class_index import ClassIndex
from fetchwell.conversion.html.search import select_in_page
from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.core.budget import spend

OWN_MARK = lazy_pattern(
    r"(?:[(\[]?(?:\d{1,4}|[a-zA-Z]|[ivxl]{2,6}|[IVXL]{2,6})[.)\]]|\d{1,4}(?:\.\d{1,4}){1,5}\.?)(?!\S)"
)
"""The mark of an item where it is written out as text, such as `2.`, `(b)` or `1.4`."""
# Quill and Draft.js give the level to an item, and Google Docs to a list of the items that share it.
_LEVEL_CLASS = lazy_pattern(r"(?:ql-indent-|DraftStyleDefault-depth|lst-kix_\w+-)(\d)\b")
_SECOND_LEVEL = ("ql-indent-1", "ql-indent-2", "public-DraftStyleDefault-depth1")
_WORD_CLASSES = (
    "MsoListParagraph", "MsoListParagraphCxSpFirst", "MsoListParagraphCxSpMiddle", "MsoListParagraphCxSpLast",
    "MsoListBullet", "MsoListNumber", "MsoNormal",
)  # fmt: skip
_WORD_LEVEL = lazy_pattern(r"mso-list:\s*l\d+\s+level(\d)")
_WORD_MARK = "[style*='mso-list:Ignore'], [style*='mso-list: Ignore']"


def nest_lists(root: Element, classes: ClassIndex) -> None:
    levelled = classes.having(_SECOND_LEVEL) + select_in_page(root, "li[aria-level='2']")
    if "li-bullet-0" in classes.names:
        levelled += root.select(":is(ul, ol)[class*=lst-kix_]")
    paragraphs = dict.fromkeys(filter(_word_level, classes.having(_WORD_CLASSES)))
    holders = [element.parent for element in levelled if element.tag in ("li", "ul", "ol")]
    for parent in dict.fromkeys(paragraph.parent for paragraph in paragraphs):
        holders += _lists_of_paragraphs(parent) if parent else ()
    for holder in filter(None, dict.fromkeys(holders)):
        _nest(holder)


def _word_level(paragraph: Element) -> str:
    match = paragraph.tag == "p" and _WORD_LEVEL.search(paragraph.attr("style") or "")
    return match[1] if match else ""


def _lists_of_paragraphs(parent: Node) -> Iterator[Element]:
    """Word writes each item as a paragraph that opens with its mark."""
    current = None
    for node in list(parent):
        if isinstance(node, Element) and (level := _word_level(node)):
            spend()
            if current is None:
                node.insert_before(current := Element("ol"))
                yield current
            item = Element("li", {"aria-level": level})
            mark = node.select_one(_WORD_MARK)
            item.attrs["data-mark"] = text = mark.text.strip() if mark else ""
            # Its bullets are single letters in a font of symbols.
            if mark and (OWN_MARK.fullmatch(text) or (len(text) == 1 and not text.isdigit())):
                mark.extract()
            node.tag = "div"
            item.append(node)
            current.append(item)
        elif isinstance(node, Element) or node.text.strip():
            current = None


def _level(element: Element) -> int | None:
    if match := _LEVEL_CLASS.search(element.attr("class") or ""):
        return int(match[1]) if element.tag in ("li", "ul", "ol") else None
    if element.tag != "li":
        return None
    level = element.attr("aria-level") or ""
    return int(level) - 1 if level in list("123456789") else 0


def _nest(holder: Node) -> None:
    above: list[tuple[int, Element]] = []
    for element in [node for node in holder if isinstance(node, Element)]:
        spend()
        if (level := _level(element)) is None:
            above.clear()
            continue
        above = [entry for entry in above if entry[0] < level]
        if above:
            _sublist(above[-1][1], element).append(element)
        above.append((level, element))


def _sublist(parent: Element, element: Element) -> Element:
    """Where an element goes that is one level below `parent`. A list directly in a list is read as nested."""
    if element.tag != "li":
        return parent
    last = parent[-1] if len(parent) else None
    if not isinstance(last, Element) or last.tag not in ("ul", "ol"):
        parent.append(last := Element("ol" if element.matches("ol > *") else "ul"))
    return last
