"""Walks a page's elements once, in order, and gathers its text into pieces.

How it works
------------

HTML is a tree, and Markdown is a flat run of blocks. The reader gets from one to the other by keeping a
single line of text open, called `inline`. Text is added to that line as the walk meets it. When an element
that a browser shows as a block opens or closes, the line is ended and becomes a *piece*: one future
paragraph, heading, fence or table.

The reader itself knows no tags. For each element it looks up a *rule*, which is a function of the reader
and the element; rules.py has the table. A rule decides what the element means, and calls back to have its
children read. The rule for `p` is just `read_block`. The rule for `b` opens an emphasis, calls
`read_inline` and closes the emphasis. The rule for `script` does nothing, so nothing in a script is read.

Take this list:

    <ul><li>Run <code>make</code>:<pre>make all</pre></li></ul>

    The walk meets    The open line      The pieces so far
    <ul>, <li>
    Run <code>        Run `make`:
    <pre>                                text "Run `make`:"
    make all                             text "Run `make`:", code "make all"

Nothing has written the item's "- " yet. The rule for `li` only opened a *container*, and both pieces point
to it. Markers and indentation are added at the very end, by assemble.py, because by then some pieces may have
been dropped as clutter, and the marker belongs on the first piece that is left.

Some elements can be understood only after their children have been read. A table's cells are first read as
ordinary pieces; if they turn out to be data, `merge` replaces them with one piece that holds the grid.

Along the way the reader notes a *box* for each block element: its *descriptor*, which is its tag and
classes, and the run of pieces in it. The choice of the main content works from pieces and boxes.

The walk writes Markdown only for a grid, a fence or a term, whose form decides what kind of piece it is. Each
other piece keeps its text and marks apart, and marks.py writes those of the pieces that are returned. Obvious
boilerplate is not even walked until it is needed; see boilerplate.py.

A rule may change the elements that it is given, since no tree is read twice.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable

from turbohtml import Element, Node, Text

from fetchwell.conversion.html.search import ancestors_of, select_in_page
from fetchwell.conversion.html.styling.visibility import PageStyles
from fetchwell.conversion.html.writing.inline import Inline
from fetchwell.conversion.html.writing.layout import Container, Layout, OpenList, Piece, Source, Table, box_of
from fetchwell.conversion.writing.urls import Links
from fetchwell.core.blocks import BlockKind
from fetchwell.core.budget import spend
from fetchwell.core.lazy import cached_property

Rule = Callable[["Reader", Element], None]
MAX_NESTING = 8
"""Lists and quotations deeper than this get no further prefix, so that output stays linear."""
_DESCRIPTORS_PER_CHECK = 64
_LONGEST_DESCRIPTOR = 200
_MOST_UNWRITTEN = 50_000
"""Further pieces are written at once, because Markdown takes less memory than what it is written from."""
_NEVER_SHOWN = ("script", "style", "noscript", "template", "select", "textarea", "iframe", "title", "desc")


class Reader:
    """The state of one walk. Rules call back into it to read children and to end pieces."""

    def __init__(
        self,
        root: Element,
        links: Links,
        rule_for: Callable[[str, str], Rule],
        page_styles: PageStyles,
        defers_boilerplate: bool,
    ) -> None:
        self.root = root
        self.page_styles = page_styles
        self.hints = page_styles.hints
        """An element's classes together with its role, id and styles. Every element with an id is here."""
        self.hidden = set(page_styles.hidden)
        self.links = links
        self.defers_boilerplate = defers_boilerplate
        self.deferral_tries = 0
        """How many open elements were searched as possible boilerplate. A limit keeps the work linear."""
        self.layout = Layout()
        self.pieces = self.layout.pieces
        self.inline = Inline(links)
        self.container: Container | None = None
        self.depth = 0
        self.anchors: list[str] = []
        """Anchors that wait for the next piece."""
        self.permalink = ""
        """The anchor that the page itself offers for the title being read."""
        self.title: Element | None = None
        """The heading or term that is being read."""
        self.keeps_lines = False
        """The newlines in the text being read have been made line breaks."""
        self.open_list = self.no_list = OpenList()
        self.table: Table | None = None
        self.footnote_references: set[str] = set()
        self.footnote_marks = 0
        self.icon_numbers: dict[str, int] = {}
        """The drawings with no name that cells have shown, by their shape."""
        self.last_href, self.repeated_chars = "", 0
        """The latest link's target, and how much has been spent on writing it again and again."""
        self._elements, self._parts = self.layout.elements, self.inline.parts
        self._is_first_pass = True
        """False while deferred boilerplate is read, which needs no boxes because selection is over."""
        self._read = 0
        self._texts = 0
        """How many of the pieces have text."""
        self._lines: dict[Element, str] = {}
        self._expanded: dict[Element, tuple[tuple[str, ...], list[Piece]]] = {}
        self._rule_for = rule_for
        self._descriptors: defaultdict[str, dict[str | None, int]] = defaultdict(dict)
        """Each descriptor's index in the layout's list, by its tag and then its classes."""
        self._rules: list[Rule] = []
        """The rule for each descriptor."""

    @cached_property
    def targets(self) -> dict[str, Element]:
        """The elements that a fragment can lead to."""
        return {anchor_of(element): element for element in self.root.select("[id], a[name]")}

    @cached_property
    def ancestors_of_hidden(self) -> set[Node]:
        return ancestors_of(self.hidden)

    @cached_property
    def unseen(self) -> set[Element]:
        """The hidden elements, and those whose text is never shown, such as scripts."""
        return self.hidden.union(*(select_in_page(self.root, tag) for tag in _NEVER_SHOWN))

    @cached_property
    def ancestors_of_unseen(self) -> set[Node]:
        return ancestors_of(self.unseen)

    @cached_property
    def ancestors_of_content(self) -> set[Node]:
        """The page's titles and its `main`, and the elements around them."""
        marks = {*select_in_page(self.root, "h1"), *select_in_page(self.root, "main")}
        return ancestors_of(marks) | marks

    @cached_property
    def main_chars(self) -> int:
        """The length of the text in the page's `main` element, if that has a title in it."""
        mains = (title.closest("main, [role=main]") for title in select_in_page(self.root, "h1")[:5])
        main = next(filter(None, mains), None)
        return len(main.to_text()) if main else 0

    @property
    def is_outermost(self) -> bool:
        """Whether no list, table, title or other element is open that would change how a block is written."""
        in_block = self.container or self.table or self.title or self.depth or self.keeps_lines
        return not in_block and not self.inline.spans and self.open_list is self.no_list

    def line_of(self, element: Element) -> str:
        """The text of a title or a link, which each of the many elements in it may ask for."""
        if element not in self._lines:
            self._lines[element] = " ".join(element.text.split())
        return self._lines[element]

    def read_children(self, parent: Node) -> None:
        parts, hints = self._parts, self.hints
        for node in parent:
            if type(node) is Text:
                text = node.data
                if parts or not text.isspace():
                    parts.append(text)
            elif type(node) is Element:
                names = hints[node] if node in hints else node.attr("class")
                if (descriptor := self._descriptors[node.tag].get(names)) is None:
                    descriptor = self._add_descriptor(node.tag, names)
                self._elements.append(descriptor)
                self._rules[descriptor](self, node)

    def _add_descriptor(self, tag: str, names: str | None) -> int:
        descriptor = self._descriptors[tag][names] = len(self._rules)
        self._rules.append(self._rule_for(tag, names or ""))
        self.layout.descriptors.append(f"{tag} {names or ''}"[:_LONGEST_DESCRIPTOR])
        if not descriptor % _DESCRIPTORS_PER_CHECK:
            spend()
        return descriptor

    def read_inline(self, element: Element) -> None:
        if element in self.hints and (anchor := element.attr("id")):
            self.anchors.append(anchor)
        self.read_children(element)

    def read_block(self, element: Element, finish: Callable[[int], None] | None = None) -> None:
        """`finish` is given the index of the block's first piece, and may merge its pieces."""
        if self._parts:
            self.end_piece()
        if element in self.hints and (anchor := element.attr("id")):
            self.anchors.append(anchor)
        descriptor, start, first = self._elements[-1], self._texts, len(self.pieces) if finish else 0
        self.read_children(element)
        if self._parts:
            self.end_piece()
        if finish:
            finish(first)
        if (end := self._texts) > start:
            self.layout.boxes.append(box_of((descriptor, start, end, element if end - start > 1 else None)))

    def read_container(self, element: Element, marker: str, first_item: bool = False) -> Container | None:
        if self._parts:
            self.end_piece()
        outer = self.container
        nesting = outer.nesting + 1 if outer else 1
        if nesting <= MAX_NESTING:
            self.container = Container(marker, outer, nesting, first_item)
        container = self.container
        self.read_block(element)
        self.container = outer
        return container

    def end_piece(self) -> None:
        if self._parts:
            source, text, link_chars = self.inline.take()
            if text or source:
                self.add_piece("text", source, text, link_chars)

    def add_piece(self, kind: BlockKind, source: Source, text: str, link_chars: int) -> None:
        spend()
        anchors: tuple[str, ...] = ()
        if self.anchors:
            anchors = tuple(self.anchors)
            self.anchors.clear()
        if text and self._is_first_pass:
            self._read = len(self._elements)
            self._texts += 1
        piece = Piece(kind, source, text, link_chars, self.container, self.depth, anchors, self._read)
        self.pieces.append(piece)
        if self._texts > _MOST_UNWRITTEN or not self._is_first_pass:
            piece.source = piece.markdown

    def add_box_of_one_piece(self) -> None:
        """Notes the element that has just opened as the box of the next piece."""
        self.layout.boxes.append(box_of((self._elements[-1], self._texts, self._texts + 1, None)))

    def merge(self, start: int, source: Source) -> Piece:
        """Makes one piece of those from `start` on."""
        pieces, boxes = self.pieces[start:], self.layout.boxes
        merged = pieces[0]
        merged.source, merged.container, merged.depth = source, self.container, self.depth
        if len(pieces) > 1:
            texts = [piece.text for piece in pieces if piece.text]
            before = self._texts - len(texts)
            merged.text, self._texts = " ".join(texts), before + bool(texts)
            merged.link_chars = sum([piece.link_chars for piece in pieces])
            merged.anchors = tuple([anchor for piece in pieces for anchor in piece.anchors])
            merged.elements_read = self._read
            del self.pieces[start + 1 :]
            while boxes and boxes[-1].end > before:
                boxes.pop()
        return merged

    def note_anchors(self, element: Element) -> None:
        """Keeps the anchors on and in an element whose children will not be read."""
        if element in self.hints and (anchor := anchor_of(element)):
            self.anchors.append(anchor)
        if inner := element.select("[id], a[name]"):
            self.anchors.extend(map(anchor_of, inner))

    def finish(self) -> Layout:
        self.end_piece()
        if self.pieces:
            self.pieces[-1].anchors += tuple(self.anchors)
        if self.layout.footnotes:
            self._label_footnotes()
        layout = self.layout
        self.layout = Layout(descriptors=layout.descriptors, footnotes=layout.footnotes)
        self.pieces, self._elements = self.layout.pieces, self.layout.elements
        self.anchors.clear()
        return layout

    def read_deferred(self, element: Element, rule: Rule, anchors: tuple[str, ...]) -> list[Piece]:
        """After `finish`, reads boilerplate that the walk passed over. The anchors go to its first piece."""
        if element in self._expanded:
            # A post's heading may have taken the anchors over since.
            given, pieces = self._expanded[element]
            for first in pieces[:1] if given and not anchors else ():
                first.anchors = tuple(anchor for anchor in first.anchors if anchor not in given)
            return pieces
        self.defers_boilerplate = self._is_first_pass = False
        self.last_href = ""
        self.open_list = self.no_list = OpenList()
        self.anchors += anchors
        self._elements.append(0)
        rule(self, element)
        pieces = self.finish().pieces
        self._expanded[element] = anchors, pieces
        return pieces

    def _label_footnotes(self) -> None:
        for piece in self.pieces:
            label = next(filter(None, map(self.layout.footnotes.get, piece.anchors)), None)
            if label and piece.kind == "text":
                piece.label = f"[^{label}]:"
                if piece.container:
                    piece.container.unwrapped = True


def anchor_of(element: Element) -> str:
    return element.attr("id") or (element.tag == "a" and element.attr("name")) or ""


def has_markup(element: Element) -> bool:
    """False where it holds text alone, as most code spans do. That saves searching it."""
    return element.find() is not None
