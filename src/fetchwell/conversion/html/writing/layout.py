"""A page as the reader leaves it: a flat run of pieces, and the elements that spanned them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from turbohtml import Element, Node

from fetchwell.conversion.html.writing.marks import write_marked
from fetchwell.conversion.writing.escape import escape_text
from fetchwell.core.blocks import BlockKind

QUOTE = "> "
SENTENCE_CHARS = 40
"""Shorter pieces are labels and menu entries."""
Source = str | tuple[Any, ...] | None
"""A piece's finished Markdown, the arguments for `write_marked`, or None where it has only its text."""


@dataclass(slots=True, eq=False)
class Container:
    """A list item or a quotation: what puts a prefix on the lines inside it."""

    marker: str
    parent: Container | None
    nesting: int
    first_item: bool = False
    unwrapped: bool = False
    """It turned out to be page layout, and gives no prefix."""


@dataclass(slots=True, eq=False)
class Piece:
    """A block of an HTML page, before its list markers and its offsets in the document are known."""

    kind: BlockKind
    source: Source
    text: str
    """What a reader sees: no marks, link targets or image descriptions."""
    link_chars: int
    container: Container | None
    depth: int
    anchors: tuple[str, ...]
    elements_read: int
    """How many elements had opened when it ended, or when the last piece with text did."""
    level: int = 0
    label: str = ""
    """What goes before it: a footnote's mark, an item's letter, or the name of its table's column."""
    is_term: bool = False
    """It is a definition list's term. Its kind is "definition" only where it looks like an API's."""
    expand: Callable[[tuple[str, ...]], list[Piece]] | None = None
    """Set only on deferred boilerplate. It takes the anchors, and returns the pieces that the part holds."""

    @property
    def markdown(self) -> str:
        """Written when it is first asked for. A heading's number signs are not part of it."""
        source = self.source
        if not isinstance(source, str):
            source = self.source = write_marked(*source) if source else escape_text(self.text)
        return source

    @markdown.setter
    def markdown(self, markdown: str) -> None:
        self.source = markdown


def expanded(pieces: Iterable[Piece]) -> list[Piece]:
    return [
        inner for piece in pieces for inner in (piece.expand(piece.anchors) if piece.expand else (piece,))
    ]


class Box(NamedTuple):
    """An element that holds the pieces from `start` up to `end`. These count only the pieces with text."""

    descriptor: int
    start: int
    end: int
    element: Element | None
    """Given only for a box of several pieces."""

    @property
    def indices(self) -> range:
        return range(self.start, self.end)


box_of: Callable[[tuple[object, ...]], Box] = partial(tuple.__new__, Box)
"""From all of its fields, in half the time of `Box(...)`."""


@dataclass(slots=True)
class Cell:
    start: int
    end: int
    """Its pieces."""
    columns: int
    rows: int
    is_header: bool
    is_hidden: bool


@dataclass(slots=True)
class Row:
    cells: list[Cell]
    opens_group: bool
    """It is the first of a `thead` or a `tbody`, which no cell above reaches into."""

    @property
    def is_filled(self) -> bool:
        return bool(self.cells) and self.cells[-1].end > self.cells[0].start

    @property
    def is_header(self) -> bool:
        return all(cell.is_header for cell in self.cells if cell.end > cell.start)


@dataclass(slots=True)
class Table:
    """A table that is being read."""

    element: Element
    start: int
    """The first piece of `rows`."""
    rows: list[Row] = field(default_factory=list)
    group: Node | None = None
    """The element around the latest row."""
    header: list[str] | None = None
    """Its header, once some of its rows have been written."""
    has_row_spans: bool = False


@dataclass(slots=True)
class OpenList:
    """A list that is being read."""

    number: int | None = None
    """The number of its next item. None in a list with bullets."""
    step: int = 1
    numbering: str = ""
    last_item: Container | None = None
    last_had_own_mark: bool = False
    """The text of its latest item opened with that item's mark."""


@dataclass(slots=True)
class Layout:
    pieces: list[Piece] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    """In the order of closing, so an element comes after all that it holds."""
    boilerplate: list[Box] = field(default_factory=list)
    """The boxes of the deferred pieces that are certainly boilerplate."""
    deferred_parts: int = 0
    """A guess at how many kinds of block the deferred pieces hold, beside menus."""
    descriptors: list[str] = field(default_factory=list)
    """Each distinct opening tag, as its name and then its classes, roles and id: `div post #p1`."""
    elements: list[int] = field(default_factory=list)
    """The descriptor of every element read, in order."""
    footnotes: dict[str, str] = field(default_factory=dict)
    """The label of each footnote that the text refers to, by anchor."""
