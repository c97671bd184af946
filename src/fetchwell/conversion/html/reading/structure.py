"""Rules for headings, definitions, quotations and admonitions."""

from __future__ import annotations

from itertools import islice

from turbohtml import Axis, Element

from fetchwell.conversion.html.normalising.tabs import LABEL_CLASS
from fetchwell.conversion.html.reading.neighbours import HEADINGS
from fetchwell.conversion.html.reading.reader import Reader
from fetchwell.conversion.html.writing.layout import QUOTE, Piece, Source
from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.conversion.writing.escape import LINE_BREAK, code_span, one_line

_MAX_TITLE_PIECES = 6
_MAX_SIGNATURE_PIECES = 100
"""Some generators give each parameter a row of a table."""
_GENERATED_ANCHOR = lazy_pattern(r"id[-mp]?[\d.]+|index-\d+")
_OWN_LABEL = f"[role=tab], [aria-controls], [class*=title], .{LABEL_CLASS}"
_API_CLASSES = frozenset(
    (
        "function",
        "method",
        "class",
        "attribute",
        "data",
        "exception",
        "describe",
        "option",
        "type",
        "macro",
        "def",
    )
)


def heading(reader: Reader, element: Element) -> None:
    if title := _read_title(reader, element):
        title.kind = "heading"
        level = element.attr("aria-level") or element.tag[1:]
        title.level = int(level) if level in ("1", "2", "3", "4", "5", "6") else 2
        _unwrap_lists_around(title)


def _unwrap_lists_around(title: Piece) -> None:
    """A bulleted list with titles in it is page layout: cards, posts or a class's members."""
    container = title.container
    while container:
        container.unwrapped |= container.marker == "- "
        container = container.parent


def signature(reader: Reader, element: Element) -> None:
    """An API entry's first line, as plain code."""
    tooltips = [tooltip.extract() for tooltip in element.select("span.notable-traits")]
    if title := _read_title(reader, element, _MAX_SIGNATURE_PIECES):
        title.kind = "definition"
        title.markdown = code_span(title.text)
        title.link_chars = 0
        _unwrap_lists_around(title)
    for tooltip in tooltips:
        definition_body(reader, tooltip)


def term(reader: Reader, element: Element) -> None:
    parent = element.parent
    if isinstance(parent, Element) and _API_CLASSES.intersection((parent.attr("class") or "").split()):
        signature(reader, element)
    elif title := _read_title(reader, element):
        title.is_term = True
        if title.anchors or "`" in title.markdown:
            title.kind = "definition"
        if title.markdown == title.text and title.text[0].isalnum() and not {"*", "\\"} & set(title.text):
            title.markdown = f"**{title.text}**"


def definition_body(reader: Reader, element: Element) -> None:
    reader.end_piece()
    reader.depth += 1
    reader.read_block(element)
    reader.depth -= 1


def body_if_defined(reader: Reader, element: Element) -> None:
    """For generators that put an entry's description after its signature, with no `dd`."""
    reader.end_piece()
    latest = reader.pieces[-1] if reader.pieces else None
    if latest and (
        latest.depth > reader.depth or (latest.depth == reader.depth and latest.kind == "definition")
    ):
        definition_body(reader, element)
    else:
        reader.read_block(element)


def _read_title(reader: Reader, element: Element, most_pieces: int = _MAX_TITLE_PIECES) -> Piece | None:
    """Reads an element as one line. None where it has no text, or holds far more than a title."""
    reader.end_piece()
    earlier = len(reader.anchors)
    title: Piece | None = None

    def join(start: int) -> None:
        nonlocal title
        pieces = reader.pieces[start : start + _MAX_SIGNATURE_PIECES + 1]
        kinds = [piece.kind for piece in pieces if piece.text]
        if len(pieces) <= _MAX_SIGNATURE_PIECES and 0 < kinds.count("text") == len(kinds) <= most_pieces:
            title = reader.merge(start, _on_one_line(pieces))

    outer, reader.title, reader.permalink = reader.title, element, ""
    reader.read_block(element, join)
    reader.title = outer
    if title and (reader.anchors or len(title.anchors) > 1):
        anchors = (*title.anchors, *reader.anchors)
        reader.anchors.clear()
        # Nearest first: the title's own, then those that came before it.
        nearest = sorted((*anchors[earlier:], *anchors[:earlier][::-1]), key=_is_generated)
        best = [reader.permalink] if reader.permalink in nearest else []
        title.anchors = tuple(dict.fromkeys(best + nearest))
    return title


def _on_one_line(pieces: list[Piece]) -> Source:
    source = pieces[0].source
    if len(pieces) == 1 and LINE_BREAK not in (source or ""):
        return source
    return " ".join([piece.markdown for piece in pieces]).replace(LINE_BREAK, " ")


def _is_generated(anchor: str) -> bool:
    return _GENERATED_ANCHOR.fullmatch(anchor) is not None


def quotation(reader: Reader, element: Element) -> None:
    reader.read_container(element, QUOTE)


def admonition(reader: Reader, element: Element) -> None:
    """A quotation shows where it ends, but would put a prefix on every line of its code."""
    nested = reader.container is not None and reader.container.marker == QUOTE
    if nested or element.select_one("pre, table:not([role=presentation])"):
        reader.read_block(element)
    else:
        reader.read_container(element, QUOTE)


def tab_label(reader: Reader, element: Element) -> None:
    """Left out where a reader sees the same words here, as the panel's heading or an accordion's title."""
    label, panel = one_line(element.text), element.next_sibling
    before = element.find(axis=Axis.PREVIOUS_SIBLINGS)
    copies = [before] if before is not None and before.matches(_OWN_LABEL) else []
    if isinstance(panel, Element) and next(panel.stripped_strings, "") == label:
        copies += islice(panel.iter_elements(HEADINGS), 1)
    for copy in copies:
        is_shown = (
            reader.hidden.isdisjoint((copy, *copy.ancestors)) and copy not in reader.ancestors_of_hidden
        )
        if is_shown and one_line(copy.text) == label:
            reader.note_anchors(element)
            return
    caption(reader, element)


def caption(reader: Reader, element: Element) -> None:
    """The title of an admonition, a table or a collapsible section."""
    reader.end_piece()
    reader.inline.open("" if reader.inline.is_open("**") else "**")
    reader.read_block(element)
    reader.inline.close()
