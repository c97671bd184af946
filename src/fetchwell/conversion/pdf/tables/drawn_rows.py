"""Finds the rows and cells of unruled tables from the order in which their text is drawn.

Browsers, word processors and TeX all draw a table cell by cell and row by row. Text that comes next and
lies to the right is therefore the next cell, text just below is the same cell wrapping, and text that
goes back to the left starts a row. That tells a wrapped cell from two rows, which positions alone cannot.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from fetchwell.conversion.pdf.geometry import Rect, edges_around
from fetchwell.conversion.pdf.lines import Line, line_of, runs_on_baseline
from fetchwell.conversion.pdf.spans import Span
from fetchwell.conversion.pdf.tables.cells import LINE_STEP
from fetchwell.core.budget import spend

# In ems: the least gap between two cells.
_CELL_GAP = 0.75
# Lines longer than this, in ems, have spaces enough that justifying them leaves no wide gap.
_PROSE_LINE = 22

# In ems: the least step between two lines of a cell, and the longest where a line this wide runs on.
_LEAST_LINE_STEP = 0.5
_RUN_ON_STEP = 1.7
_RUN_ON_WIDTH = 8
# In points: how exactly justified lines agree in their baselines and left edges, and in their right edges.
_EXACT_POINTS = 0.1
_RIGHT_EDGE_POINTS = 0.5
# In ems: the least overlap in height between the cells of a row, how much higher than the row a cell may
# start, and how far the centres of two lines may differ that stand side by side.
_ROW_OVERLAP = 0.1
_CELL_RISE = 8
_CENTRE_DRIFT = 0.3


@dataclass(slots=True, eq=False)
class DrawnCell(Rect):
    lines: list[Line]

    @property
    def size(self) -> float:
        return self.lines[0].size

    @property
    def spans(self) -> list[Span]:
        return [span for line in self.lines for span in line.spans]


DrawnRow = list[DrawnCell]


def drawn_rows(spans: list[Span]) -> list[DrawnRow]:
    """All of the page's text as rows. A paragraph of prose comes out as a row of one cell."""
    rows: list[list[list[Line]]] = []
    for phrase in _phrases(spans):
        spend()
        last = rows[-1][-1][-1] if rows else None
        if last and _wraps(rows[-1], phrase):
            rows[-1][-1].append(phrase)
        elif last and len(rows[-1]) > 1 and _is_rest_of_line(rows[-1][-1], phrase):
            rows[-1][-1][-1] = line_of(last.spans + phrase.spans, 0)
        elif last and phrase.left > last.right and _is_beside(rows, phrase):
            _start_row_at_level_of(phrase, rows)
            rows[-1].append([phrase])
        else:
            rows.append([[phrase]])
    return [[DrawnCell(*edges_around(cell), cell) for cell in row] for row in rows]


def _phrases(spans: list[Span]) -> Iterator[Line]:
    """The stretches of each line that have no wide gap in them."""
    for run in runs_on_baseline([span for span in spans if not span.rotated]):
        gaps = (
            at
            for at, (left, right) in enumerate(pairwise(run), 1)
            if right.left - left.right > _CELL_GAP * max(left.size, right.size)
        )
        for start, end in pairwise([0, *gaps, len(run)]):
            yield line_of(run[start:end], 0)


def _wraps(row: list[list[Line]], phrase: Line) -> bool:
    above = row[-1][-1]
    if len(row) > 1 and phrase.left < max(line.right for line in row[-2]):
        return False
    step = (phrase.baseline - above.baseline) / phrase.size
    runs_on = phrase.spans[0].text[0].islower() and above.width > _RUN_ON_WIDTH * above.size
    longest = _RUN_ON_STEP if runs_on else LINE_STEP
    return _LEAST_LINE_STEP < step < longest and above.shared_width(phrase) > 0


def _is_rest_of_line(cell: list[Line], phrase: Line) -> bool:
    """A justified line has wide gaps, but ends exactly where the line above it does."""
    if (
        len(cell) < 2
        or abs(phrase.baseline - cell[-1].baseline) > _EXACT_POINTS
        or phrase.left < cell[-1].right
    ):
        return False
    is_narrow = cell[-2].width < _PROSE_LINE * phrase.size
    return (
        is_narrow
        and abs(cell[-1].left - cell[-2].left) < _EXACT_POINTS
        and phrase.right < cell[-2].right + _RIGHT_EDGE_POINTS
    )


def _is_beside(rows: list[list[list[Line]]], phrase: Line) -> bool:
    """A cell may start higher than the one before it, but not as high as the row above."""
    row = rows[-1]
    if phrase.top > max(cell[-1].bottom for cell in row) - _ROW_OVERLAP * phrase.size:
        return False
    top = min(cell[0].top for cell in row)
    if phrase.bottom > top:
        return True
    is_under_last_row = len(rows) < 2 or not min(cell[-1].bottom for cell in rows[-2]) > phrase.y
    return is_under_last_row and top - phrase.top < _CELL_RISE * phrase.size


def _start_row_at_level_of(phrase: Line, rows: list[list[list[Line]]]) -> None:
    """What seemed to be one wrapped cell may be a paragraph or a row, and then the start of the next row."""
    row = rows[-1]
    cell = row[-1]
    level = next(
        (at for at, line in enumerate(cell) if abs(line.y - phrase.y) < _CENTRE_DRIFT * line.size), 0
    )
    if not level or (len(row) > 1 and abs(row[-2][0].y - cell[0].y) > _CENTRE_DRIFT * phrase.size):
        return
    is_clear = all(line.right < phrase.left for line in cell)
    is_centred = len(cell) == 2 * level + 1
    if not (is_clear and (is_centred or cell[level].spans[0].text[0].islower())):
        row[-1] = cell[:level]
        rows.append([cell[level:]])
