"""Rules for lists and their items."""

from __future__ import annotations

import re
from itertools import islice

from turbohtml import Axis, Element, Text

from fetchwell.conversion.html.css.counter_styles import NUMBERINGS, mark_of
from fetchwell.conversion.html.normalising.flat_lists import OWN_MARK
from fetchwell.conversion.html.reading.reader import Reader, Rule
from fetchwell.conversion.html.styling.effects import UNMARKED
from fetchwell.conversion.html.writing.layout import OpenList
from fetchwell.conversion.patterns import lazy_pattern

_BULLETS = "disc"
_NUMBERING_NAME = lazy_pattern(
    r"(lower|upper)-?(alpha|latin|roman|greek)"
    r"|(?<![\w:-])list-(?:style(?:-type)?: ?)?(?:(decimal)|disc|circle|square)"
)
_UNMARKED = lazy_pattern(rf"list-style(?:-type)?: ?none|list-(?:unstyled|none)|{UNMARKED}")
_INTEGER = lazy_pattern(r"\s*(-?\d{1,8})\s*", re.ASCII)
_TYPES = {"1": "decimal", "a": "lower-alpha", "A": "upper-alpha", "i": "lower-roman", "I": "upper-roman"}


def item_list(reader: Reader, element: Element) -> None:
    outer, container, current = reader.open_list, reader.container, OpenList()
    numbering = _numbering(reader, element)
    if numbering != _BULLETS and (numbering or element.tag == "ol"):
        current.step = 1 if element.attr("reversed") is None else -1
        first = 1 if current.step > 0 else len(set(element.select(":scope > li")) - reader.hidden)
        current.number = _number(element.attr("start"), first)
        current.numbering = numbering
    # Editors put a sublist after the item that it belongs to, not inside it.
    if outer.last_item and outer.last_item.parent is container and element.matches("ul > *, ol > *, li + *"):
        reader.end_piece()
        reader.container = outer.last_item
    reader.open_list = current
    reader.read_block(element)
    reader.open_list, reader.container = outer, container


def item(reader: Reader, element: Element) -> None:
    current = reader.open_list
    is_first = current.last_item is None and current is not reader.no_list
    mark = "" if current.number is None else _next_mark(reader, element, current, current.number)
    if not mark or (mark[:-1].isdecimal() and mark[-1] == "." and mark.isascii()):
        current.last_item = reader.read_container(element, f"{mark or '-'} ", is_first)
        return
    # Markdown's lists have only numbers, so another mark is written as text after a bullet.
    reader.end_piece()
    start = len(reader.pieces)
    current.last_item = reader.read_container(element, "- ", is_first)
    if len(reader.pieces) > start:
        first = reader.pieces[start]
        first.label = f"{mark} {first.label}".rstrip()


def task(done: bool) -> Rule:
    """For an item, or a box that opens one, on which only a style draws the tick."""

    def read(reader: Reader, element: Element) -> None:
        mark = "[x]" if done else "[ ]"
        if element.tag == "li":
            reader.end_piece()
            start = len(reader.pieces)
            item(reader, element)
            for piece in reader.pieces[start : start + 1]:
                piece.label = mark
        else:
            reader.inline.add_mark(mark)
            reader.inline.parts.append(" ")

    return read


def _next_mark(reader: Reader, element: Element, current: OpenList, number: int) -> str:
    """What stands before an item of a numbered list, such as `3.` or `(c)`. Empty for a bullet."""
    # The Quill editor writes every list as an `ol`, and says on each item what it really is.
    kind = element.attr("data-list")
    numbering = _numbering(reader, element) or current.numbering
    if numbering == _BULLETS or kind == "bullet":
        return ""
    if kind in ("checked", "unchecked"):
        return "[x]" if kind == "checked" else "[ ]"
    number = _number(element.attr("value"), number)
    current.number = number + current.step
    mark = mark_of(number, numbering)
    own = element.attr("data-mark")
    if own is None:
        own = _take_own_mark(reader, element, mark, current.last_had_own_mark)
    current.last_had_own_mark = own is not None
    return f"{mark}." if own is None else own if OWN_MARK.fullmatch(own) else ""


def _take_own_mark(reader: Reader, element: Element, due: str, follows_own_mark: bool) -> str | None:
    """Takes out a mark that the item's text opens with, so that it is not numbered twice."""
    opening = next(element.stripped_strings, "")
    match = OWN_MARK.match(opening)
    if not (match or opening == due):
        return None
    text = next(node for node in element.descendants if type(node) is Text and node.data.strip())
    if not isinstance(holder := text.parent, Element) or holder.closest("li, pre, code") != element:
        return None
    if holder in reader.hidden or not element.text.strip().removeprefix(match[0] if match else due):
        return None
    if match:
        # Initials and dates look like marks too.
        is_own = _is_unmarked(reader, element) or (
            match[0].strip("().[]") == due and (follows_own_mark or _counts_on(element, due))
        )
    else:
        is_own = holder != element and holder.matches(":has(+ :is(p, div, h2, h3, h4, h5, h6))")
    if not is_own:
        return None
    if element.select_one("h1, h2, h3, h4, h5, h6") in (holder, *islice(holder.ancestors, 2)):
        # A heading keeps its number, by which it is found, and its item needs none.
        return ""
    text.data = text.data.lstrip().removeprefix(match[0] if match else due)
    return match[0] if match else f"{due}."


def _counts_on(element: Element, due: str) -> bool:
    """Whether the item after it opens with the next number."""
    following = element.find(axis=Axis.NEXT_SIBLINGS)
    opening = next(following.stripped_strings, "").lstrip("([") if following else ""
    return due.isdecimal() and opening.startswith(str(int(due) + 1))


def _is_unmarked(reader: Reader, element: Element) -> bool:
    holders = (holder for holder in (element, element.parent) if isinstance(holder, Element))
    return any(_UNMARKED.search(_looks(reader, holder)) for holder in holders)


def _looks(reader: Reader, element: Element) -> str:
    """Its classes and effects, and its own style, which only an element with hints can have."""
    if element in reader.hints:
        return f"{reader.hints[element]} {element.attr('style') or ''}"
    return element.attr("class") or ""


def _number(value: str | None, default: int) -> int:
    return int(match[1]) if value and (match := _INTEGER.fullmatch(value)) else default


def _numbering(reader: Reader, element: Element) -> str:
    """As CSS names it, from the element's style, class or `type`. Empty if none says."""
    looks = _looks(reader, element)
    # Effects come first. A class such as `hebrew` names the language of the text, and not that of its marks.
    if element in reader.hints:
        for name in looks.split():
            if name in NUMBERINGS and not element.has_class(name):
                return name
    if ("er" in looks or "list-" in looks) and (match := _NUMBERING_NAME.search(looks)):
        return f"{match[1]}-{match[2]}" if match[1] else "decimal" if match[3] else _BULLETS
    return _TYPES.get(element.attr("type") or "", "")
