"""What stands next to an element in its line of text."""

from __future__ import annotations

from itertools import islice

from turbohtml import Element, Node, Text

from fetchwell.conversion.html.reading.reader import Reader
from fetchwell.conversion.writing.escape import SLOT

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_INLINE = frozenset((
    "a", "b", "i", "em", "strong", "span", "var", "code", "font", "small", "u", "ins", "del", "s", "bdi",
    "mark", "abbr", "cite", "data", "dfn", "kbd", "nobr", "samp", "time", "tt", "wbr",
))  # fmt: skip
_REACH = 4


def char_before(reader: Reader) -> str:
    """The last character read in this block; for a code span, the last that it holds."""
    last = next(filter(None, reversed(reader.inline.parts)), "")[-1:]
    return (reader.inline.last_verbatim()[-1:] or SLOT if last == SLOT else last).strip()


def opens_line(reader: Reader) -> bool:
    """Whether nothing has been read on this line yet."""
    return not reader.inline.parts or reader.inline.ends_in_break


def text_after(element: Element) -> str:
    """The start of the text that follows on the same line. Empty where the line ends."""
    node: Node = element
    for _ in range(_REACH):
        for sibling in islice(node.next_siblings, _REACH):
            if isinstance(sibling, Element) and sibling.tag not in _INLINE:
                return ""
            if text := sibling.data if isinstance(sibling, Text) else next(sibling.strings, ""):
                return text[:40]
        if not isinstance(node.parent, Element) or node.parent.tag not in _INLINE:
            break
        node = node.parent
    return ""


def is_in_sentence(reader: Reader, element: Element) -> bool:
    """Whether it has words on both sides, or words before it and punctuation after."""
    following = element.next_sibling
    return bool(reader.inline.parts) and type(following) is Text and not following.data.isspace()


def is_under_header(reader: Reader) -> bool:
    """Whether the cell being read is in a table that has a row of headers, and so holds data."""
    rows = reader.table.rows if reader.table else ()
    return len(rows) > 1 and bool(rows[0].cells) and rows[0].cells[-1].is_header


def is_heading(node: Node | None) -> bool:
    return isinstance(node, Element) and node.tag in HEADINGS
