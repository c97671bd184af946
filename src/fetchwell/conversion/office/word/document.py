"""A Word file as Markdown: its page headers, its body, its notes and its page footers."""

from __future__ import annotations

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from fetchwell.conversion.office.blocks import Block, Paragraph, lines_of, margins, write_blocks
from fetchwell.conversion.office.grid import Grid
from fetchwell.conversion.office.inline import Span, as_typed, write_spans
from fetchwell.conversion.office.package import Part, find, integer, is_on, value_of
from fetchwell.conversion.office.word.numbering import Numbering
from fetchwell.conversion.office.word.references import References
from fetchwell.conversion.office.word.runs import Runs
from fetchwell.conversion.office.word.styles import Properties, Styles, heading_level


def read_document(main: Part) -> str:
    document = _Document(main)
    body = document.read(main, main.root)
    notes = list(document.references.notes())
    blocks = [*document.margins("header"), *body, *notes, *document.margins("footer")]
    return document.references.with_links_to_headings(write_blocks(blocks))


class _Document:
    def __init__(self, main: Part) -> None:
        self.styles = Styles(main.related_root("styles"))
        self.numbering = Numbering(main.related_root("numbering"), self.styles)
        self.references = References(main, self.read)
        self._main = main

    def read(self, part: Part, parent: Element) -> list[Block]:
        return _Story(self, part).blocks(parent)

    def margins(self, kind: str) -> list[Block]:
        parts = dict.fromkeys(self._margin_parts(kind))
        return margins(kind, (lines_of(self.read(part, part.root)) for part in parts))

    def _margin_parts(self, kind: str) -> Iterator[Part]:
        has_even = is_on(self._main.related_root("settings"), "evenAndOddHeaders")
        ids: dict[str, str | None] = {}  # A section has those of the section before, unless it names its own.
        for section in self._main.root.iter("sectPr"):
            ids |= {
                each.get("type", "default"): each.get("r:id") for each in section.findall(f"{kind}Reference")
            }
            in_use = ["first"] * is_on(section, "titlePg") + ["default"] + ["even"] * has_even
            yield from filter(None, (self._main.related(ids.get(pages)) for pages in in_use))


class _Story:
    def __init__(self, document: _Document, part: Part) -> None:
        self.part = part
        self.styles = document.styles
        self.references = document.references
        self.is_on_every_page = part.root.tag in ("hdr", "ftr")
        self._numbering = document.numbering
        self._drop_cap: list[Span] = []

    def blocks(self, parent: Element) -> list[Block]:
        blocks: list[Block] = []
        for child in parent:
            if child.tag == "p":
                blocks += self._paragraph(child)
            elif child.tag == "tbl":
                blocks += self._table(child)
            elif child.tag in ("r", "oMath", "oMathPara", "commentRangeStart", "commentRangeEnd"):
                paragraph = Element("p")
                paragraph.append(child)
                blocks += self._paragraph(paragraph)
            elif child.tag == "altChunk":
                self.part.omissions.not_shown["inserted file"] += 1
            else:
                blocks += self.blocks(child)
        return blocks

    def _paragraph(self, element: Element) -> list[Block]:
        own = element.find("pPr")
        properties = self.styles.of_paragraph(own)
        runs = Runs(self, properties)
        runs.spans, self._drop_cap = self._drop_cap, []
        runs.read(element)
        if properties.get("dropCap") and not runs.before + runs.after + runs.comments:
            self._drop_cap = runs.spans
            return []
        # A paragraph whose mark is hidden or deleted takes no number.
        mark = None if own is None else own.find("rPr")
        is_gone = is_on(mark, "del") or is_on(mark, "moveFrom")
        is_gone |= bool(self.styles.of_run(mark, properties).get("vanish")) and not runs.spans
        paragraph = self._written(runs, properties, None if is_gone else self._numbering.next(properties))
        self.part.package.count_text(len(paragraph.text))
        comments = list(map(Paragraph, runs.comments))
        if paragraph.kind == "item":
            paragraph = paragraph._replace(text=lines_of([Paragraph(paragraph.text), *comments]))
            comments = []
        is_shown = paragraph.text or paragraph.label or paragraph.kind == "code"
        return [*runs.before, *[paragraph] * bool(is_shown), *comments, *runs.after]

    def _written(self, runs: Runs, properties: Properties, item: tuple[int, str] | None) -> Paragraph:
        spans = runs.spans
        if level := heading_level(properties):
            spans = [Span(text, style._replace(bold=False, italic=False)) for text, style in spans]
            title = write_spans([Span(f"{item[1]} " if item else ""), *spans])
            if title:
                self.references.note_heading(title, runs.bookmarks)
            return Paragraph(title, "heading", level)
        is_code = not item and self.styles.is_code(properties, runs.fonts)
        if is_code and (code := as_typed(spans)) is not None:
            return Paragraph(code, "code")
        text = self.references.anchors(runs.bookmarks) + write_spans(spans)
        if item:
            return Paragraph(text, "item", *item)
        return Paragraph(text, "quote" if properties.get("kind") == "quote" else "text")

    def _table(self, table: Element) -> list[Block]:
        rows = [(row, list(_within(row, "tc"))) for row in _within(table, "tr")]
        if [len(cells) for _, cells in rows] == [1]:
            return self.blocks(rows[0][1][0])  # It is a box around some text.
        # For each cell that starts a merged range or stands alone: its blocks, its height and its width.
        contents: dict[tuple[int, int], tuple[list[Block], int, int]] = {}
        starts: dict[tuple[int, int], tuple[int, int]] = {}
        for row, (element, cells) in enumerate(rows):
            column = integer(value_of(element, "trPr/gridBefore"))
            previous = None
            for cell in cells:
                width, blocks = max(integer(value_of(cell, "tcPr/gridSpan")), 1), self.blocks(cell)
                start = starts.get((row - 1, column)) if _continues(cell, "vMerge") else None
                start = start or (previous if _continues(cell, "hMerge") else None) or (row, column)
                earlier, _, widest = contents.get(start, ([], 0, 0))
                earlier += blocks
                contents[start] = earlier, row + 1 - start[0], max(widest, column + width - start[1])
                starts[row, column] = previous = start
                column += width
        grid = Grid(self.part.package)
        for (row, column), (blocks, height, width) in contents.items():
            grid.put(row, column, lines_of(blocks), height, width)
        return grid.blocks(has_header=is_on(table, "tr/trPr/tblHeader"))


def _within(parent: Element, tag: str) -> Iterator[Element]:
    """Rows and cells may be wrapped, as in a content control."""
    for child in parent:
        yield from [child] if child.tag == tag else _within(child, tag)


def _continues(cell: Element, merge: str) -> bool:
    element = find(cell, f"tcPr/{merge}")
    return element is not None and element.get("val") != "restart"
