"""The cells of a table that is drawn with rules."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise, product

from fetchwell.conversion.pdf.geometry import Rect, edges_around
from fetchwell.conversion.pdf.spans import Span
from fetchwell.conversion.pdf.tables.cells import MAX_CELLS, Grid, lines_in, rows_from, trimmed, words_in
from fetchwell.conversion.pdf.tables.drawn_rows import drawn_rows
from fetchwell.conversion.pdf.tables.rulings import Lattice, Rulings, lattices_of

# A table has text in at least this many cells, in one of every so many cells, and in one of every so many
# rows. At most one of every so many of its lines has a gap where a rule is missing.
_FEWEST_CELLS = 3
_CELLS_PER_FILLED = 5
_ROWS_PER_FILLED = 4
_LINES_PER_GAP = 5
# In ems: such a gap.
_COLUMN_GAP = 1.5
# In points: a row that starts within this distance of a ruled row's top is that row.
_TOP_DRIFT_POINTS = 2


def ruled_grids(rulings: Rulings, spans: list[Span]) -> Iterator[tuple[Rect, Grid]]:
    """The grids whose rules part every column. A chart's grid lines have too little text between them."""
    for lattice in lattices_of(rulings):
        whole = _ruled_grid(lattice, spans)
        grid = trimmed(whole)
        cells = {id(cell): cell for row in grid for cell in row if cell}.values()
        enough_cells = max(_FEWEST_CELLS, sum(map(len, grid)) / _CELLS_PER_FILLED)
        if len(cells) < enough_cells or len(grid) < len(whole) / _ROWS_PER_FILLED:
            continue
        lines = [line for cell in cells for line in lines_in(cell)]
        if sum(map(_has_columns, lines)) <= len(lines) / _LINES_PER_GAP:
            yield lattice.rect, _with_unruled_rows_cut(grid, lattice.rect, spans)
            spans = [span for span in spans if not lattice.rect.holds_centre_of(span)]


def _with_unruled_rows_cut(grid: Grid, area: Rect, spans: list[Span]) -> Grid:
    """Many tables rule their columns and their header, but not their rows. Drawing order shows those."""
    if not any(sum(len(lines_in(cell)) > 1 for cell in row) > 1 for row in grid):
        return grid
    drawn = drawn_rows([span for span in spans if area.holds_centre_of(span)])
    first_column = max((word.right for row in grid if row[0] is not row[1] for word in row[0]), default=0)
    starts = [row for row in drawn if len(row) > 1 and row[0].left < first_column]
    tops = sorted(min(cell.top for cell in row) for row in starts)
    places = Counter(id(cell) for row in grid for cell in row)
    cut: Grid = []
    for row in grid:
        extent = Rect(*edges_around(word for cell in row for word in cell))
        inside = tops[bisect_right(tops, extent.top + _TOP_DRIFT_POINTS) : bisect_left(tops, extent.bottom)]
        has_spanning_cell = any(places[id(cell)] > 1 for cell in row)
        cut += rows_from(row, inside) if len(inside) > 1 and not has_spanning_cell else [row]
    return cut


def _has_columns(line: list[Span]) -> bool:
    """Whether the line has a column's gap in it. One after a bullet or a currency sign does not count."""
    return any(
        b.left - a.right > _COLUMN_GAP * b.size and any(map(str.isalnum, a.text)) for a, b in pairwise(line)
    )


def _ruled_grid(lattice: Lattice, spans: list[Span]) -> Grid:
    height, width = len(lattice.ys) - 1, len(lattice.xs) - 1
    if not 0 < height * width <= MAX_CELLS:
        return []
    grid: Grid = [[[] for _ in range(width)] for _ in range(height)]
    words = [(lattice.place_of(word), word) for word in words_in(lattice.rect, spans)]
    for (row, column), word in words:
        grid[row][column].append(word)
    own = [[list(cell) for cell in row] for row in grid]
    for row, column in product(range(height), range(width)):
        cell = grid[row][column]
        if lattice.is_open_at_left(row, column) and not _are_apart(own[row][column - 1], cell):
            grid[row][column] = grid[row][column - 1]
        elif lattice.is_open_above(row, column):
            grid[row][column] = grid[row - 1][column]
        if grid[row][column] is not cell:
            grid[row][column] += cell
    return grid


def _are_apart(left: list[Span], right: list[Span]) -> bool:
    """Some tables rule their columns only in the header. A wide gap then parts two cells as a rule would."""
    return bool(left and right) and min(w.left for w in right) - max(w.right for w in left) > right[0].size
