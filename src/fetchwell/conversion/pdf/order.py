"""Puts a page's lines and tables in reading order.

Lines that are drawn one under another form a stack, which is never broken up. The page is then cut
again and again along the white space between stacks: into columns where a gutter runs through, and
otherwise into bands from top to bottom. What no straight cut can part stays in drawing order.
"""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import dataclass
from itertools import accumulate
from math import inf
from operator import attrgetter
from statistics import median

from fetchwell.conversion.pdf.geometry import Rect, edges_around
from fetchwell.conversion.pdf.lines import Line, joined
from fetchwell.conversion.pdf.tables.find import PdfTable
from fetchwell.core.budget import spend

_MAX_CUTS = 12
# In ems: a column narrower than this holds labels, numbers or values, and not prose.
_NARROW = 7
# How many times larger than the text beside it a label may be.
_LABEL_SCALE = 1.5

# In ems: the longest step between two lines of a block, and the widest gap or indent under a heading.
_LINE_STEP = 1.7
_HEADING_GAP = 2
# In points: the least gap between two columns, and how far two bands may overlap.
_GUTTER_POINTS = 2
_BAND_OVERLAP_POINTS = 1
# Columns with more lines than this are long enough for their drawing order to be trusted.
_FEW_LINES = 3
# In points: a running head is no taller than the first number, and has a gap of the second under it. A page
# number has a gap of the third above it.
_HEAD_HEIGHT_POINTS = 16
_HEAD_GAP_POINTS = 12
_FOOT_GAP_POINTS = 18
# In ems.
_PAGE_NUMBER_WIDTH = 4
# Columns are read across if this share of their lines have baselines within this many ems of another's.
_ALIGNED_SHARE = 0.8
_BASELINE_DRIFT = 0.4


@dataclass(slots=True, eq=False)
class _Stack(Rect):
    lines: list[Line]
    table: PdfTable | None = None


def in_reading_order(lines: list[Line], tables: list[PdfTable], right_to_left: bool) -> list[Line | PdfTable]:
    stacks = [_Stack(*edges_around(run), run) for run in _runs(lines)]
    stacks += [_Stack(*edges_around([table]), [], table) for table in tables]
    ordered: list[Line | PdfTable] = []
    for stack in _cut(stacks, right_to_left, _MAX_CUTS):
        ordered += [stack.table] if stack.table else stack.lines
    return ordered


def _runs(lines: list[Line]) -> list[list[Line]]:
    runs: list[list[Line]] = []
    for line in lines:
        above = runs[-1][-1] if runs else None
        is_under = above and 0 < line.baseline - above.baseline < _LINE_STEP * min(line.size, above.size)
        if above and (is_under or _is_heading_of(above, line)) and above.shared_width(line) > 0:
            runs[-1].append(line)
        else:
            runs.append([line])
    return runs


def _is_heading_of(above: Line, line: Line) -> bool:
    """A heading at the top of a column stays with its text, or it would be read before the other columns."""
    is_within = (
        abs(above.left - line.left) < _HEADING_GAP * line.size and above.right < line.right + line.size
    )
    return (
        above.bold and not line.bold and is_within and 0 < line.top - above.bottom < _HEADING_GAP * line.size
    )


def _cut(stacks: list[_Stack], right_to_left: bool, cuts_left: int) -> list[_Stack]:
    spend()
    if len(stacks) < 2:
        return stacks
    parts = _columns(stacks)
    if len(parts) > 1:
        if _are_rows(parts):
            return [_row_by_row(stacks)]
        parts = parts[::-1] if right_to_left else parts
    else:
        parts = _bands(stacks)
    if len(parts) == 1 or not cuts_left:
        return _as_drawn(stacks)
    return [stack for part in parts for stack in _cut(part, right_to_left, cuts_left - 1)]


def _as_drawn(stacks: list[_Stack]) -> list[_Stack]:
    ordered = sorted((stack for stack in stacks if stack.lines), key=lambda stack: stack.lines[0].drawn)
    for table in (stack for stack in stacks if stack.table):
        below = (
            at for at, stack in enumerate(ordered) if stack.top > table.top and stack.shared_width(table) > 0
        )
        ordered.insert(next(below, len(ordered)), table)
    return ordered


def _split(stacks: list[_Stack], start: str, end: str, slack: float) -> list[list[_Stack]]:
    parts: list[list[_Stack]] = []
    reach = 0.0
    for stack in sorted(stacks, key=attrgetter(start)):
        if not parts or getattr(stack, start) > reach - slack:
            parts.append([])
            reach = getattr(stack, end)
        parts[-1].append(stack)
        reach = max(reach, getattr(stack, end))
    return parts


def _columns(stacks: list[_Stack]) -> list[list[_Stack]]:
    columns = _split(stacks, "left", "right", -_GUTTER_POINTS)
    if len(columns) > 1:
        # A heading at the right and a list lower down at the left are not side by side.
        extents = [Rect(*edges_around(column)) for column in columns]
        tallest = max(extents, key=lambda extent: extent.bottom - extent.top)
        if any(tallest.shared_height(extent) <= 0 for extent in extents):
            return [stacks]
    return columns


def _bands(stacks: list[_Stack]) -> list[list[_Stack]]:
    """Two columns may each end a paragraph at one height, so bands that share a gutter stay together."""
    bands: list[list[_Stack]] = []
    outline: list[_Stack] = []
    strips = _split(stacks, "top", "bottom", _BAND_OVERLAP_POINTS)
    firsts = (min((line.drawn for s in strip for line in s.lines), default=inf) for strip in strips[::-1])
    for band, first_drawn_below in zip(strips, list(accumulate(firsts, min))[::-1], strict=True):
        together = _split(outline + band, "left", "right", -_GUTTER_POINTS)
        shares_gutter = len(outline) > 1 and len(together) > 1
        if shares_gutter and _continues(outline, bands[-1], band, first_drawn_below):
            bands[-1] += band
        else:
            bands.append(list(band))
            together = _split(band, "left", "right", -_GUTTER_POINTS)
        outline = [_Stack(*edges_around(column), []) for column in together]
    return bands if len(bands) > 1 else strips


def _continues(
    columns: list[_Stack], above: list[_Stack], band: list[_Stack], first_drawn_below: float
) -> bool:
    """Whether the band goes on with the columns above it. A running head or foot is no part of them."""
    spend()
    left, right = (
        [line.drawn for stack in above if column.holds_centre_of(stack) for line in stack.lines]
        for column in (columns[0], columns[-1])
    )
    # Where columns are drawn one after the other, that order shows whether they had ended.
    if left and right and max(left) < min(right):
        if max(left) + 1 == first_drawn_below < min(right):
            return True
        if min(len(left), len(right)) > _FEW_LINES and max(right) < first_drawn_below:
            return False
    top, bottom = min(column.top for column in columns), max(column.bottom for column in columns)
    gap = min(stack.top for stack in band) - bottom
    is_one_line = all(len(stack.lines) == 1 for stack in band)
    is_under_head = gap > _HEAD_GAP_POINTS and bottom - top < _HEAD_HEIGHT_POINTS
    return not is_under_head and not (gap > _FOOT_GAP_POINTS and is_one_line and _is_short(band))


def _is_short(band: list[_Stack]) -> bool:
    return all(stack.width < _PAGE_NUMBER_WIDTH * stack.lines[0].size for stack in band)


def _are_rows(columns: list[list[_Stack]]) -> bool:
    """Whether these are labels and their values, or titles and their page numbers, and so are read across."""
    if any(stack.table or stack.lines[0].spans[0].turned for column in columns for stack in column):
        return False
    lines = [[line for stack in column for line in stack.lines] for column in columns]
    if all(line.monospaced for column in lines for line in column):
        return True
    wide = [column for column in lines if median(line.width / line.size for line in column) > _NARROW]
    if len(wide) > 1:
        return all(len(column) == 1 for column in lines) and _are_level(lines[1], lines[0])
    main = wide[0] if wide else max(lines, key=len)
    # A large title beside the text is level with some of its lines only by chance.
    largest = _LABEL_SCALE * max(line.size for line in main)
    if any(min(line.size for line in column) > largest for column in lines):
        return False
    return all(_are_level(column, main) for column in lines if column is not main)


def _are_level(lines: list[Line], others: list[Line]) -> bool:
    baselines = [*sorted(line.baseline for line in others), float("inf")]
    level = sum(
        baselines[bisect_left(baselines, line.baseline - _BASELINE_DRIFT * line.size)]
        < line.baseline + _BASELINE_DRIFT * line.size
        for line in lines
    )
    return level >= _ALIGNED_SHARE * len(lines)


def _row_by_row(stacks: list[_Stack]) -> _Stack:
    rows: list[list[Line]] = []
    for line in sorted((line for stack in stacks for line in stack.lines), key=attrgetter("baseline")):
        if rows and line.baseline - rows[-1][0].baseline < min(line.size, rows[-1][0].size) / 2:
            rows[-1].append(line)
        else:
            rows.append([line])
    return _Stack(*edges_around(stacks), [joined(sorted(row, key=attrgetter("left"))) for row in rows])
