"""An Excel workbook as Markdown. Each sheet is a table, with its charts and text boxes after it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from xml.etree.ElementTree import Element

from fetchwell.conversion.office.blocks import Block, Paragraph, margins, write_blocks
from fetchwell.conversion.office.drawings import drawing_blocks, picture
from fetchwell.conversion.office.excel.annotations import comments, controls, page_margins
from fetchwell.conversion.office.excel.cells import Cells
from fetchwell.conversion.office.grid import Grid
from fetchwell.conversion.office.inline import write_text
from fetchwell.conversion.office.omissions import counted
from fetchwell.conversion.office.package import Part, integer, is_on, is_true

_MAX_COLUMNS = 16_384
_REFERENCE = re.compile(r"([A-Za-z]{1,3})\$?(\d{1,7})")
_DIGITS = "0123456789"


def read_workbook(main: Part) -> str:
    cells = Cells(main)
    people = {person.get("id"): person.get("displayName", "") for person in main.related_root("person")}
    blocks: list[Block] = []
    headers, footers = [], []
    entries = {main.related(entry.get("r:id")): entry for entry in main.root.findall("sheets/sheet")}
    for part, entry in entries.items():
        name = entry.get("name", "")
        if entry.get("state", "visible") != "visible":
            main.omissions.hidden[f"all of {name}"] = None
        elif part:
            sheet = _Sheet(part, cells)
            if content := [*sheet.table(name, people), *sheet.drawings()]:
                blocks += [Paragraph(write_text(name), "heading", 2), *content]
            headers += page_margins(sheet.root, "header")
            footers += page_margins(sheet.root, "footer")
    return write_blocks([*margins("header", headers), *blocks, *margins("footer", footers)])


class _Sheet:
    def __init__(self, part: Part, cells: Cells) -> None:
        self._part = part
        self._cells = cells
        self._grid = Grid(part.package)
        self._hidden_rows: set[int] = set()
        self._row = 0
        self.root = part.read(self._read_row, within="sheetData")

    def _read_row(self, row: Element) -> None:
        self._row = integer(row.get("r"), self._row + 1)
        if is_true(row.get("hidden")) or row.get("ht") == "0":
            self._hidden_rows.add(self._row)
        texts, column = {}, 0
        for cell in row:
            reference = cell.get("r")
            column = _column_number(reference.rstrip(_DIGITS)) if reference else column + 1
            if len(cell) and (text := self._cells.text(cell)):
                texts[column] = text
        if texts:
            self._part.package.count_text(sum(map(len, texts.values())))
            self._grid.rows[self._row].update(texts)

    def table(self, name: str, people: dict[str | None, str]) -> list[Block]:
        part, grid = self._part, self._grid
        self._add_links()
        for reference, text in comments(part, self._cells, people):
            rows, columns = _range(reference)
            grid.add(rows[0], columns[0], text)
        for row, column, text in controls(part):
            grid.add(row, column, text)
        grid.merges += [_range(merge.get("ref", "")) for merge in self.root.iter("mergeCell")]
        hidden_columns = self._hidden_columns()
        for noun, hidden in (("row", self._hidden_rows), ("column", hidden_columns)):
            if hidden:
                part.omissions.hidden[f"{counted(len(hidden), noun)} of {name}"] = None
        self._report_unread()
        return grid.blocks(hidden_rows=self._hidden_rows, hidden_columns=hidden_columns)

    def _add_links(self) -> None:
        for link in self.root.iter("hyperlink"):
            rows, columns = _range(link.get("ref", ""))
            address, location = self._part.address(link.get("r:id")), link.get("location")
            target = self._part.link(f"{address}#{location}" if address and location else address)
            text = self._grid.rows[rows[0]].get(columns[0])
            if target and text and text not in (target, address.removeprefix("mailto:")):
                label = re.sub(r"(\\.)|[\[\]]", lambda found: found[1] or f"\\{found[0]}", text)
                self._grid.put(rows[0], columns[0], f"[{label}]({target})")

    def _hidden_columns(self) -> set[int]:
        hidden: set[int] = set()
        for columns in self.root.findall("cols/col"):
            if is_true(columns.get("hidden")) or columns.get("width") == "0":
                numbers = range(
                    max(integer(columns.get("min")), 1), min(integer(columns.get("max")), _MAX_COLUMNS) + 1
                )
                self._part.package.count_text(len(numbers))
                hidden.update(numbers)
        return hidden

    def _report_unread(self) -> None:
        not_shown = self._part.omissions.not_shown
        looks = enumerate(self._cells.conditional_looks)
        telling = {str(index) for index, look in looks if is_on(look, "font/strike") or is_on(look, "numFmt")}
        for rule in self.root.iter("cfRule"):
            is_telling = rule.get("dxfId") in telling or rule.get("type") == "iconSet"
            not_shown["rule that strikes out, reformats or marks cells"] += is_telling
        not_shown["embedded object"] += len(self.root.findall("oleObjects/*"))

    def drawings(self) -> Iterator[Block]:
        for part in self._part.all_related("drawing"):
            anchors = [anchor for anchor in part.root.iter() if anchor.tag.endswith("Anchor")]
            anchors.sort(
                key=lambda each: (integer(each.findtext("from/row")), integer(each.findtext("from/col")))
            )
            for anchor in anchors:
                # A form control has a hidden shape here as well, for newer programs.
                if anchor.find(".//compatExt") is None:
                    blocks = drawing_blocks(part, anchor)
                    yield from blocks or map(Paragraph, filter(None, [picture(part, anchor)]))


@lru_cache(maxsize=_MAX_COLUMNS)
def _column_number(letters: str) -> int:
    """A is 1, and AA is 27."""
    return sum(
        (ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(letters.upper()[:-4:-1])
    )


def _range(reference: str) -> tuple[range, range]:
    """The rows and columns of `B2:C5`, or of one cell."""
    corners = _REFERENCE.findall(reference) or [("A", "1")]
    rows, columns = [int(row) for _, row in corners], [_column_number(column) for column, _ in corners]
    return range(min(rows), max(rows) + 1), range(min(columns), max(columns) + 1)
