"""Lays a table's cells out in rows and columns, and writes those as a GFM table."""

from __future__ import annotations

from collections.abc import Iterator

from fetchwell.conversion.html.writing.layout import Cell, Piece, Row
from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.core.budget import spend

MAX_REPEATED_CHARS = 80
"""A spanning cell's text is repeated in each place that it covers, unless it is longer than this."""
_MAX_PLACES_PER_CELL = 20
"""Spans and ragged rows may make a grid only this many times larger than the table's source."""
_BETWEEN_NUMBERS = lazy_pattern(r"(?<=\d) +\n(?=\d)")
"""With only a space between them, 12 on one line and 500 on the next would read as one number."""

_Placed = dict[int, tuple[int, str, str]]
"""One row's cells by their first column: the column after each, its text, and its text where it repeats."""


def grid_of(pieces: list[Piece], rows: list[Row]) -> list[list[str]] | None:
    """The text at each row and column. None where spans would blow the table up."""
    room = _MAX_PLACES_PER_CELL * (sum(len(row.cells) for row in rows) + 5)
    placed: list[_Placed] = []
    starts: set[int] = set()
    for line, visible_starts in _place(pieces, rows):
        spend()
        placed.append(line)
        starts.update(visible_starts)
        if len(starts) * len(placed) > room or len(line) * len(placed) > room:
            return None
    # A column in which no visible cell starts is only the excess of a span, or is hidden as a whole.
    columns = sorted(starts)
    return [list(_texts(line, columns)) for line in placed]


def _place(pieces: list[Piece], rows: list[Row]) -> Iterator[tuple[_Placed, list[int]]]:
    """As HTML's table model does: each cell takes the next column that no cell above reaches down into."""
    widest = _width_to_fill(rows)
    above: dict[int, tuple[int, str, int]] = {}
    for index, row in enumerate(rows):
        line: _Placed = {}
        taken = 0
        if above:
            above = {} if row.opens_group else {at: span for at, span in above.items() if span[2] > index}
            line = {at: (end, text, text) for at, (end, text, _) in above.items()}
            taken = sum(end - at for at, (end, _, _) in above.items())
        column, starts = 0, []
        for cell in _without_extra_cells(row.cells, widest - taken) if widest else row.cells:
            while column in line:
                column = line[column][0]
            text = cell_text(pieces[cell.start : cell.end])
            repeated = text if len(text) <= MAX_REPEATED_CHARS else ""
            line[column] = column + cell.columns, text, repeated if len(row.cells) > 1 else ""
            if cell.rows > 1:
                above[column] = column + cell.columns, repeated, index + cell.rows
            if not cell.is_hidden:
                starts.append(column)
        yield line, starts


def _width_to_fill(rows: list[Row]) -> int:
    """How many columns a row shows. Zero where every cell, hidden or not, has a column of its own."""
    cells = [cell for row in rows for cell in row.cells]
    if not any(cell.is_hidden for cell in cells):
        return 0
    widths = {sum(cell.columns for cell in row.cells) for row in rows if row.cells}
    if len(widths) == 1 and all(cell.rows == 1 for cell in cells):
        return 0
    return max(sum(cell.columns for cell in row.cells if not cell.is_hidden) for row in rows)


def _without_extra_cells(cells: list[Cell], width: int) -> Iterator[Cell]:
    """A hidden cell keeps its place where the row would be short without it."""
    missing = width - sum(cell.columns for cell in cells if not cell.is_hidden)
    for cell in cells:
        if not cell.is_hidden or (missing := missing - cell.columns) >= 0:
            yield cell


def _texts(line: _Placed, columns: list[int]) -> Iterator[str]:
    end, repeated = 0, ""
    for column in columns:
        if column in line:
            end, text, repeated = line[column]
            yield text
        else:
            yield repeated if column < end else ""


def with_one_header(grid: list[list[str]], rows: list[Row]) -> list[list[str]]:
    """GFM has one header row: tiers of headers are joined, and a table of labelled rows gets a blank one."""
    tiers = next((index for index, row in enumerate(rows) if not row.is_header), 1)
    if tiers > 1:
        header = [" ".join(dict.fromkeys(filter(None, column))) for column in zip(*grid[:tiers], strict=True)]
        return [header, *grid[tiers:]]
    first = rows[0].cells
    if not tiers and first and first[0].is_header and not first[-1].is_header:
        return [[""] * len(grid[0]), *grid]
    return grid


def cell_text(pieces: list[Piece]) -> str:
    listed = len(pieces) > 1 and pieces[-1].container is not pieces[-2].container
    text = (
        _in_cell(pieces[0]) if len(pieces) == 1 else ("; " if listed else " \n").join(map(_in_cell, pieces))
    )
    if "\n" in text:
        text = _BETWEEN_NUMBERS.sub("; ", text).replace("\n", "")
    return text.replace("  ", " ").replace("|", "\\|")


def _in_cell(piece: Piece) -> str:
    return f"{piece.label} {piece.markdown}" if piece.label else piece.markdown


def markdown_of(grid: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(line)} |" for line in (grid[0], ["---"] * len(grid[0]), *grid[1:]))
