"""Tables: a GFM grid for data, plain blocks for page layout, row by row where cells hold code."""

from __future__ import annotations

import re

from turbohtml import Axis, Element

from fetchwell.conversion.html.normalising.flat_lists import OWN_MARK
from fetchwell.conversion.html.reading.grids import (
    MAX_REPEATED_CHARS,
    cell_text,
    grid_of,
    markdown_of,
    with_one_header,
)
from fetchwell.conversion.html.reading.icons import icon_name
from fetchwell.conversion.html.reading.reader import Reader
from fetchwell.conversion.html.writing.layout import Cell, Piece, Row, Table
from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.conversion.writing.escape import escape_text
from fetchwell.core.budget import spend

_MAX_SPAN = 65_534
_MAX_NUMBERED_COLUMNS = 100
_MAX_COLUMNS = 20_000
"""To bound memory, the rest of a longer row is written as a table of its own."""
_MAX_CELL_PIECES = 8
_MAX_PIECES = 50_000
"""To bound memory, a longer table is written as several, each under the same header."""
_HEADER_ROLES = ("columnheader", "rowheader")
_NOT_AN_ICON = "img[alt]:not([alt='']), img[title]:not([alt]), a[href] img, iframe, video, td, [role$=cell]"
_FIRST_GLYPH = "\ue000"
"""Fonts of icons use the characters that Unicode leaves for private use."""
_NO_VALUE = lazy_pattern(r"\^\S{1,5}|\[\w{1,3}\]|[*†‡]{1,3}|[\ue000-\uf8ff]")
_BULLETS = ("•", "·", "●", "▪", "—", "–")
_POST = lazy_pattern(r"post|comment|message|comtr|fatitem|pid\d", re.IGNORECASE)


def table(reader: Reader, element: Element) -> None:
    """Reads the cells as plain blocks, and then replaces those with a grid if they turn out to be data."""
    reader.end_piece()
    for caption in element.find_all("caption", axis=Axis.CHILDREN):
        if caption not in reader.hidden:
            reader.read_block(caption)
    outer = reader.table
    current = reader.table = Table(element, len(reader.pieces))
    reader.read_block(element, lambda _: _finish(reader, current))
    reader.table = outer


def _table_of(reader: Reader, element: Element) -> Table | None:
    """An element with only the role of a row or a cell does not belong to a real table around it.

    Nor does one in a title, whose pieces are about to be merged.
    """
    current = reader.table
    if current is None or element.tag in ("tr", "td", "th"):
        return current
    return None if current.element.tag == "table" or reader.title else current


def row(reader: Reader, element: Element) -> None:
    current = _table_of(reader, element)
    if current:
        group = element.parent
        current.rows.append(Row([], opens_group=element.tag == "tr" and group != current.group))
        current.group = group
    reader.read_block(element)
    if current and current.rows and isinstance(current.group, Element) and current.group.tag == "thead":
        # One cell alone there is the title of a box.
        cells = current.rows[-1].cells
        for header in cells if len(cells) > 1 else ():
            header.is_header = True
    if current and len(reader.pieces) - current.start > _MAX_PIECES:
        _finish(reader, current)


def cell(reader: Reader, element: Element) -> None:
    reader.end_piece()
    pieces, start = reader.pieces, len(reader.pieces)
    reader.read_block(element)
    if len(pieces) == start or not pieces[start].text[:1].isalnum():
        _name_icon(reader, element, start)
    _add_cell(reader, element, start, is_hidden=False)


def hidden_element(reader: Reader, element: Element) -> None:
    """Nothing of it is read, but a cell must not let the rest of its row move up."""
    if reader.table and (
        element.tag in ("td", "th") or element.attr("role") in ("cell", "gridcell", *_HEADER_ROLES)
    ):
        _add_cell(reader, element, len(reader.pieces), is_hidden=True)


def _name_icon(reader: Reader, element: Element, start: int) -> None:
    """For a cell with no text but the mark of a footnote. An image's description has been written already."""
    written = [piece for piece in reader.pieces[start:] if piece.text]
    if not reader.table or len(written) > 1 or not (len(element) or element.attrs):
        return
    if written and not (_NO_VALUE.fullmatch(written[0].text) and element.select_one("svg, i, img")):
        return
    if element.select_one(_NOT_AN_ICON) or not (name := icon_name(reader, element)):
        return
    if not written:
        reader.add_piece("text", escape_text(name), name, 0)
    elif written[0].text[0] >= _FIRST_GLYPH:
        written[0].markdown, written[0].text = escape_text(name), name
    else:
        written[0].markdown, written[0].text = escape_text(name) + written[0].markdown, name + written[0].text


def _add_cell(reader: Reader, element: Element, start: int, is_hidden: bool) -> None:
    current, attr, tag = reader.table, element.attr, element.tag
    if not current or not current.rows:
        return
    if tag in ("td", "th"):
        columns, rows, is_header = attr("colspan"), attr("rowspan"), tag == "th"
    elif not _table_of(reader, element):
        return
    else:
        columns, rows, is_header = attr("aria-colspan"), attr("aria-rowspan"), attr("role") in _HEADER_ROLES
        _fill_skipped_columns(current, span_of(attr("aria-colindex")), start)
    width, height = (span_of(columns) or 1, span_of(rows) or _MAX_SPAN) if columns or rows else (1, 1)
    if height > 1:
        current.has_row_spans = True
    current.rows[-1].cells.append(Cell(start, len(reader.pieces), width, height, is_header, is_hidden))
    if len(current.rows[-1].cells) == _MAX_COLUMNS:
        _finish(reader, current)
        current.rows, current.header = [Row([], opens_group=True)], None


def _fill_skipped_columns(current: Table, column: int, start: int) -> None:
    """An ARIA grid may leave out empty cells, and number the columns of the others."""
    cells = current.rows[-1].cells
    if 1 < column <= _MAX_NUMBERED_COLUMNS and not current.has_row_spans:
        skipped = column - 1 - sum(cell.columns for cell in cells[:column])
        if skipped > 0:
            cells.append(Cell(start, start, skipped, 1, all(cell.is_header for cell in cells), True))


def span_of(value: str | None) -> int:
    if not value or not (value := value.strip()).isdecimal():
        return 1
    return _MAX_SPAN if len(value) > 5 else min(int(value), _MAX_SPAN)


def _finish(reader: Reader, current: Table) -> None:
    filled = [row for row in current.rows if row.is_filled]
    if filled and current.element.tag != "table":
        # What stands before the first row of such a table is its caption.
        current.start = filled[0].cells[0].start
    if _opens_with_title(filled):
        current.rows = current.rows[current.rows.index(filled[1]) :]
        current.start, filled = filled[1].cells[0].start, filled[1:]
    pieces = reader.pieces[current.start :]
    if len(filled) == 1 and not reader.title and _is_marked_paragraph(pieces):
        reader.merge(current.start, " ".join(piece.markdown for piece in pieces))
    elif filled and not reader.title and not _is_layout(current, filled, reader.pieces):
        if {piece.kind for piece in pieces} & {"code", "table"}:
            _label_cells(reader.pieces, filled)
        elif grid := grid_of(reader.pieces, current.rows):
            grid = [line for line, row in zip(grid, current.rows, strict=True) if row.is_filled]
            if not current.header and current.element.select_one(":scope > thead") in reader.hidden:
                current.header = [""] * len(grid[0])
            grid = [current.header, *grid] if current.header else with_one_header(grid, filled)
            current.header = grid[0]
            markdown = markdown_of(grid)
            spend(len(markdown) - sum([len(piece.markdown) for piece in pieces]))
            reader.merge(current.start, markdown).kind = "table"
    current.start, current.rows = len(reader.pieces), []


def _opens_with_title(rows: list[Row]) -> bool:
    """One cell above the row of headers names the table, and no column."""
    if len(rows) < 3 or len(rows[0].cells) > 1 or rows[0].cells[0].rows > 1:
        return False
    return len(rows[1].cells) > 1 and rows[1].is_header and rows[1].cells[-1].is_header


def _is_marked_paragraph(pieces: list[Piece]) -> bool:
    """Laws, filings and papers use a table of one row to set a mark or a number beside its text."""
    if len(pieces) != 2 or any(piece.kind != "text" or piece.label for piece in pieces):
        return False
    first, second = pieces
    is_numbered_formula = first.markdown.startswith("$") and second.text.startswith("(")
    return (
        bool(OWN_MARK.fullmatch(second.text if is_numbered_formula else first.text)) or first.text in _BULLETS
    )


def _is_layout(current: Table, rows: list[Row], all_pieces: list[Piece]) -> bool:
    """Whether the table only lays out the page. Pictures are ignored, so `images` changes nothing."""
    element, pieces = current.element, all_pieces[current.start :]
    lengths = [len(piece.text) for piece in pieces if piece.text]
    if element.attr("role") in ("presentation", "none") or not lengths:
        return True
    sizes = [[_size(all_pieces, cell) for cell in row.cells] for row in rows]
    if sum(map(sum, sizes)) != len(lengths):
        return True
    sizes = [row for row in sizes if any(row)]
    largest, kinds = max(map(max, sizes)), {piece.kind for piece in pieces}
    if len(rows) > 1 and rows[0].is_header:
        is_title = len(rows[0].cells) == 1 and not kinds.isdisjoint(("code", "table"))
        return is_title or (largest > _MAX_CELL_PIECES and "heading" in kinds)
    if largest > _MAX_CELL_PIECES or kinds & {"code", "table"} or element.select_one("table"):
        return True
    if "heading" in kinds and not _has_headings_for_header(rows, all_pieces):
        return True
    if largest > 1 and (len(sizes) == 1 or _POST.search(f"{element.attr('id')} {element.attr('class')}")):
        return True
    # A page's banner and footer span the one row that holds its menu and its content.
    in_columns = [sum(map(bool, row)) > 1 for row in sizes]
    is_page = in_columns == [False, True, False] and len(rows[0].cells) == len(rows[-1].cells) == 1
    return is_page or not any(in_columns) or max(lengths) > (300 if len(sizes) == 1 else 1500)


def _has_headings_for_header(rows: list[Row], pieces: list[Piece]) -> bool:
    """As in a table of prices: several headings in the first row, and rows of short values below it."""
    if len(rows) < 3 or len(rows[0].cells) != len(rows[1].cells):
        return False
    first, end = rows[0].cells[0].start, rows[0].cells[-1].end
    headings = sum(piece.kind == "heading" for piece in pieces[first:end])
    return headings > 1 and all(piece.kind == "text" and len(piece.text) < 200 for piece in pieces[end:])


def _size(pieces: list[Piece], cell: Cell) -> int:
    if cell.end == cell.start + 1:
        return bool(pieces[cell.start].text)
    return sum(bool(piece.text) for piece in pieces[cell.start : cell.end])


def _label_cells(pieces: list[Piece], rows: list[Row]) -> None:
    """Leaves the cells as blocks, each after the name of its column."""
    names = [cell_text(pieces[cell.start : cell.end]) for cell in rows[0].cells]
    for row in rows[1:]:
        for name, cell in zip(names, row.cells, strict=False):
            if cell.end > cell.start and 0 < len(name) <= MAX_REPEATED_CHARS:
                pieces[cell.start].label = f"{name}:"
