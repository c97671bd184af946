"""Builds a page's tables.

Three sources are tried in turn, the surest first: a grid of rules, cells that are drawn row by row in
columns, and liteparse's suggestions. The cells are always filled with PDFium's words, each word exactly
once, so a table never loses text, and one that turns out not to be a table leaves its words to the prose.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import TYPE_CHECKING

from fetchwell.conversion.pdf.geometry import Column, Rect, edges_around
from fetchwell.conversion.pdf.line_text import MARKED_LINK, write_text
from fetchwell.conversion.pdf.lines import line_of
from fetchwell.conversion.pdf.paragraphs import LEADER, opens_with_bullet
from fetchwell.conversion.pdf.spans import Span
from fetchwell.conversion.pdf.tables.cells import (
    CELL_GAP,
    Grid,
    lines_in,
    plain_text,
    split_row,
    trimmed,
    words_in,
)
from fetchwell.conversion.pdf.tables.missed_lines import complete_last_cell, with_header
from fetchwell.conversion.pdf.tables.ruled import ruled_grids
from fetchwell.conversion.pdf.tables.rulings import Rulings, rulings_of
from fetchwell.conversion.pdf.tables.suggested import (
    SECTION_NUMBER,
    rect_of,
    suggested_grid,
    with_wrapped_rows_joined,
)
from fetchwell.conversion.pdf.tables.unruled import unruled_grids
from fetchwell.conversion.pdf.writing_systems import reads_right_to_left
from fetchwell.core.budget import spend

if TYPE_CHECKING:
    from liteparse import ParsedPage

# Lines are grouped by their baselines in bands of this many points.
_BAND_POINTS = 6
# The two rows of a small table are fewer bands apart than this.
_NEAR_BANDS = 12
_SENTENCE_SPACES = 6
# In ems: how far to the left of its text a bullet may start.
_BULLET_REACH = 2
# A table of one column has at least this many rows, of at most this many lines.
_MIN_LIST_ROWS = 4
_MAX_LIST_LINES = 2


@dataclass(slots=True, eq=False)
class PdfTable(Rect):
    rows: list[list[str]]
    size: float
    has_bold_header: bool = False
    columns: Sequence[Column] = ()


def may_hold_table(spans: list[Span]) -> bool:
    """Whether some lines have a wide gap in them. Most pages have none, and need no search for tables."""
    rows: set[float] = set()
    contents: set[float] = set()
    for left, right in pairwise(sorted(spans, key=lambda span: (span.baseline // _BAND_POINTS, span.left))):
        if right.left - left.right < CELL_GAP * left.size or right.baseline - left.baseline >= _BAND_POINTS:
            if LEADER.search(right.text):
                contents.add(right.baseline // _BAND_POINTS)
        elif not (left.font.monospaced and right.font.monospaced) and not _is_marker(left):
            rows.add(left.baseline // _BAND_POINTS)
    # A running head and foot make two such lines, but far apart.
    rows -= contents
    return len(rows) > 2 or (len(rows) == 2 and max(rows) - min(rows) < _NEAR_BANDS)


def _is_marker(span: Span) -> bool:
    """Whether it is a bullet or the number of a heading."""
    if len(span.text) == 1:
        return not span.text.isalnum()
    return span.font.bold and bool(SECTION_NUMBER.fullmatch(span.text))


class PageTables:
    """Moves a page's text into tables. `spans` is what is in none so far."""

    def __init__(self, spans: list[Span], strokes: list[Rect]) -> None:
        self.tables: list[PdfTable] = []
        self.spans = spans
        self.wants_suggestions = False
        """Whether some lines that are left still look like rows."""
        self._rulings = rulings_of(strokes)
        for area, grid in ruled_grids(self._rulings, spans):
            self._take(area, _with_rows_split(grid))
        if not may_hold_table(spans):
            return
        for area, grid in unruled_grids(self.spans):
            # A grid with other text in its area has been drawn in some other order than row by row.
            if len(words_in(area, self.spans)) == len(
                {word for row in grid for cell in row for word in cell}
            ):
                self._take_unruled(area, with_wrapped_rows_joined(grid, area, Rulings([], [])))
        self.wants_suggestions = not self.tables or may_hold_table(self.spans)

    def take_suggested(self, page: ParsedPage) -> None:
        for block in page.blocks or ():
            spend()
            cells = [row for row in (block.header, *(block.rows or ())) if row]
            if block.kind == "table" and block.bbox and cells:
                area = rect_of(block.bbox)
                area = _with_bullets(area, self.spans)
                is_new = not any(area.holds_centre_of(table) for table in self.tables)
                if is_new and (grid := suggested_grid(cells, area, self._rulings, self.spans)):
                    area.top = max(area.top, min(word.top for row in grid for cell in row for word in cell))
                    self._take_unruled(area, _with_rows_split(grid))

    def _take_unruled(self, area: Rect, grid: Grid) -> None:
        if len(grid := trimmed(grid)) > 1 and len(grid[0]) > 1 and not _are_lists(grid):
            free = _left_over(self.spans, grid)
            complete_last_cell(grid, free)
            grid = with_header(grid, free)
            words = (word for row in grid for cell in row for word in cell)
            self._take(Rect(*edges_around([area, *words])), grid)

    def _take(self, area: Rect, grid: Grid) -> None:
        if _is_table(grid := trimmed(grid)):
            is_bold = all(word.font.bold for cell in grid[0] for word in cell if word.text.isalpha())
            is_bold &= any(word.font.bold for cell in grid[0] for word in cell)
            rows, size = _texts(grid), median(word.size for row in grid for cell in row for word in cell)
            columns = [_column(cells, area) for cells in zip(*grid, strict=True)]
            if reads_right_to_left(MARKED_LINK.sub(r"\1", "".join(map("".join, rows)))):
                rows, columns = [row[::-1] for row in rows], columns[::-1]
            # A row that holds a whole sentence is no header.
            if not is_bold and any(
                text.endswith(".") and text.count(" ") > _SENTENCE_SPACES for text in rows[0]
            ):
                rows.insert(0, [""] * len(rows[0]))
            self.tables.append(PdfTable(*edges_around([area]), rows, size, is_bold, columns))
            self.spans = _left_over(self.spans, grid)


def _with_bullets(area: Rect, spans: list[Span]) -> Rect:
    """liteparse does not see the bullets that are drawn as shapes, so its area may stop short of them."""
    beside = (span for span in spans if span.text == "•" and area.top < span.y < area.bottom)
    near = (span for span in beside if 0 < area.left - span.left < _BULLET_REACH * span.size)
    return Rect(*edges_around([area, *near]))


def _left_over(spans: list[Span], grid: Grid) -> list[Span]:
    """Only words that a cell holds leave the prose, so no fault in building a grid can lose one."""
    taken = {(word.baseline, word.left, word.text) for row in grid for cell in row for word in cell}
    baselines = {baseline for baseline, _, _ in taken}
    left: list[Span] = []
    for span in spans:
        words = list(span.words()) if span.baseline in baselines else [span]
        free = [word for word in words if (word.baseline, word.left, word.text) not in taken]
        left += [span] if len(free) == len(words) else free
    return left


def _with_rows_split(grid: Grid) -> Grid:
    return [part for row in grid for part in split_row(row)]


def _is_table(grid: Grid) -> bool:
    """Rejects code and tables of contents, whose text lines up in columns too."""
    if len(grid) < 2 or (len(grid[0]) < 2 and not _is_ruled_list(grid)):
        return False
    words = [word for row in grid for cell in row for word in cell]
    has_leaders = sum(any(LEADER.search(plain_text(cell)) for cell in row) for row in grid) > len(grid) / 2
    return not (has_leaders or all(word.font.monospaced for word in words))


def _are_lists(grid: Grid) -> bool:
    """Lists that stand side by side, as on a slide, share their baselines but have no rows."""
    columns = zip(*grid, strict=True)
    return all(any(opens_with_bullet(line) for cell in one for line in lines_in(cell)) for one in columns)


def _is_ruled_list(grid: Grid) -> bool:
    """A single column is a table if it has a header and short rows. A boxed note has a title and a text."""
    has_header = all(word.font.bold for word in grid[0][0])
    return (
        has_header
        and len(grid) >= _MIN_LIST_ROWS
        and all(len(lines_in(row[0])) <= _MAX_LIST_LINES for row in grid)
    )


def _texts(grid: Grid) -> list[list[str]]:
    def text(cell: list[Span]) -> str:
        for word in cell:
            word.spaced = word.spaced or None
        return "\n".join(write_text(line_of(line, 0)).marked for line in lines_in(cell))

    return [[text(cell) for cell in row] for row in grid]


def _column(cells: Sequence[list[Span]], area: Rect) -> Column:
    boxes = [Rect(*edges_around(cell)) for cell in cells if cell]
    edges = zip(*((box.left, box.x, box.right) for box in boxes), strict=True)
    return Column(*(median(edge) - area.left for edge in edges))
