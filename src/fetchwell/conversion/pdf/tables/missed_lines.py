"""Adds to a table without rules the lines at its top and bottom that the search for it passed over."""

from __future__ import annotations

from itertools import pairwise

from fetchwell.conversion.pdf.geometry import Rect, edges_around
from fetchwell.conversion.pdf.paragraphs import CAPTION, SENTENCE_END
from fetchwell.conversion.pdf.spans import Span
from fetchwell.conversion.pdf.tables.cells import LINE_STEP, NUMERIC, Grid, lines_in, plain_text

# In ems: how far above the first row a header may lie, how far its cells may be out of line with their
# columns, the least gap between them where they are not bold, and by what share it may be larger.
_HEADER_GAP = 3
_OUT_OF_LINE = 0.5
_CELL_GAP = 1.5
_SIZE_DRIFT = 0.15

_FEWEST_NAMES = 3


def with_header(grid: Grid, free: list[Span]) -> Grid:
    """A header is missed where its names stand only a space apart, or far above the rows.

    The first row would then be read as the names of the columns. `free` is the text that is in no table.
    """
    words = [word for row in grid for cell in row for word in cell]
    if all(word.font.bold for cell in grid[0] for word in cell):
        return grid
    area, size = Rect(*edges_around(words)), max(word.size for cell in grid[0] for word in cell)
    near = [span for span in free if 0 < area.top - span.y < _HEADER_GAP * size]
    lines = lines_in([word for span in near if span.shared_width(area) > 0 for word in span.words()])
    columns = _columns(grid)
    if not (lines and columns) or CAPTION.match(text := plain_text(lines[-1])) or SENTENCE_END.search(text):
        return grid
    cells: list[list[Span]] = [[] for _ in columns]
    for word in lines[-1]:
        started = (at for at, column in enumerate(columns) if word.x > column.left - _OUT_OF_LINE * size)
        cells[max(started, default=0)].append(word)
    return [cells, *grid] if _is_header(cells, columns, size) else grid


def _columns(grid: Grid) -> list[Rect]:
    """Empty if a column has no cell of its own."""
    own = [
        [word for row in grid if sum(cell is row[at] for cell in row) == 1 for word in row[at]]
        for at in range(len(grid[0]))
    ]
    return [Rect(*edges_around(words)) for words in own] if all(own) else []


def _is_header(cells: list[list[Span]], columns: list[Rect], size: float) -> bool:
    named = [(Rect(*edges_around(cell)), column) for cell, column in zip(cells, columns, strict=True) if cell]
    words = [word for cell in cells for word in cell]
    if (
        len(named) < _FEWEST_NAMES
        or not all(cells[1:])
        or any(abs(w.size - size) > _SIZE_DRIFT * size for w in words)
    ):
        return False
    if any(NUMERIC.fullmatch(plain_text(cell)) for cell in cells[:1]):
        return False
    if all(right.left - left.right > _CELL_GAP * size for (left, _), (right, _) in pairwise(named)):
        return all(name.shared_width(column) > 0 for name, column in named)
    is_in_line = all(abs(name.left - column.left) < _OUT_OF_LINE * size for name, column in named)
    return is_in_line and all(word.font.bold for word in words)


def complete_last_cell(grid: Grid, free: list[Span]) -> None:
    """The last cell's further lines have nothing beside them, so they do not look like a row."""
    cell = grid[-1][-1]
    if not cell or cell is grid[-1][-2]:
        return
    area, size = Rect(*edges_around(word for row in grid for one in row for word in one)), cell[-1].size
    left, baseline = min(word.left for word in cell), max(word.baseline for word in cell)
    below = [span for span in free if span.top > baseline and span.shared_width(area) > 0]
    for line in lines_in(below):
        is_next = line[0].baseline - baseline < LINE_STEP * size
        if not is_next or abs(line[0].left - left) > _OUT_OF_LINE * size or len(cell) < 2:
            return
        cell += [word for span in line for word in span.words()]
        baseline = line[0].baseline
