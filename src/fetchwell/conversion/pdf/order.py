"""Puts a page's lines and tables in reading order.

Lines that are drawn one under another form a block, which is never broken up. The blocks are then
ordered by recursive XY-cut: the page is split along white space, into columns where a gutter runs through
and otherwise into bands from top to bottom. Blocks that no straight cut separates stay in drawing order.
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
from fetchwell.conversion.pdf.paragraphs import opens_with_bullet
from fetchwell.conversion.pdf.tables.find import PdfTable
from fetchwell.core.budget import spend

_MAX_CUTS = 12
# In ems: a column narrower than this holds labels, numbers or values, and not prose.
_NARROW = 7
# How many times larger than the text beside it a label may be.
_LABEL_SCALE = 1.5
# A page's title is more than this many times as large as the rest of its text.
_TITLE_SCALE = 1.3

# In ems: the longest step between two lines of a block, and the widest gap or indent under a heading.
_LINE_STEP = 1.7
_HEADING_GAP = 2
# In points: the least gap between two columns, and how far two bands may overlap.
_GUTTER_POINTS = 2
_BAND_OVERLAP_POINTS = 1
# Columns with more lines than this are long enough for their drawing order to be trusted.
_FEW_LINES = 3
# In points: the greatest height of a running head, the least gap under it, and that over a page number.
_HEAD_HEIGHT_POINTS = 16
_HEAD_GAP_POINTS = 12
_FOOT_GAP_POINTS = 18
# In ems.
_PAGE_NUMBER_WIDTH = 4
# Columns are read across if this share of their lines have baselines within this many ems of another's.
_ALIGNED_SHARE = 0.8
_BASELINE_DRIFT = 0.4


@dataclass(slots=True, eq=False)
class _Block(Rect):
    lines: list[Line]
    table: PdfTable | None = None


def in_reading_order(lines: list[Line], tables: list[PdfTable], right_to_left: bool) -> list[Line | PdfTable]:
    blocks = [_Block(*edges_around(run), run) for run in _runs(lines)]
    blocks += [_Block(*edges_around([table]), [], table) for table in tables]
    titles = _titles(blocks)
    rest = [block for block in blocks if block not in titles]
    ordered: list[Line | PdfTable] = []
    for block in titles + _xy_cut(rest, right_to_left, _MAX_CUTS):
        ordered += [block.table] if block.table else block.lines
    return ordered


def _titles(blocks: list[_Block]) -> list[_Block]:
    """A short title in the middle of a slide lies over the gutter or over one column, and belongs to none."""
    strips = _split(blocks, "top", "bottom", _BAND_OVERLAP_POINTS)
    if len(strips) < 2 or len(strips[0]) > 1 or strips[0][0].table:
        return []
    largest = max((line.size for strip in strips[1:] for block in strip for line in block.lines), default=0)
    return strips[0] if strips[0][0].lines[0].size > _TITLE_SCALE * largest else []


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


def _xy_cut(blocks: list[_Block], right_to_left: bool, cuts_left: int) -> list[_Block]:
    spend()
    if len(blocks) < 2:
        return blocks
    parts = _columns(blocks)
    if len(parts) > 1:
        if _are_rows(parts):
            return [_row_by_row(blocks)]
        parts = parts[::-1] if right_to_left else parts
    else:
        parts = _bands(blocks)
    if len(parts) == 1 or not cuts_left:
        return _in_draw_order(blocks)
    return [block for part in parts for block in _xy_cut(part, right_to_left, cuts_left - 1)]


def _in_draw_order(blocks: list[_Block]) -> list[_Block]:
    ordered = sorted((block for block in blocks if block.lines), key=lambda block: block.lines[0].draw_order)
    for table in (block for block in blocks if block.table):
        below = (
            at for at, block in enumerate(ordered) if block.top > table.top and block.shared_width(table) > 0
        )
        ordered.insert(next(below, len(ordered)), table)
    return ordered


def _split(blocks: list[_Block], start: str, end: str, slack: float) -> list[list[_Block]]:
    parts: list[list[_Block]] = []
    reach = 0.0
    for block in sorted(blocks, key=attrgetter(start)):
        if not parts or getattr(block, start) > reach - slack:
            parts.append([])
            reach = getattr(block, end)
        parts[-1].append(block)
        reach = max(reach, getattr(block, end))
    return parts


def _columns(blocks: list[_Block]) -> list[list[_Block]]:
    columns = _split(blocks, "left", "right", -_GUTTER_POINTS)
    if len(columns) > 1:
        # A heading at the right and a list lower down at the left are not side by side.
        extents = [Rect(*edges_around(column)) for column in columns]
        tallest = max(extents, key=lambda extent: extent.bottom - extent.top)
        if any(tallest.shared_height(extent) <= 0 for extent in extents):
            return [blocks]
    return columns


def _bands(blocks: list[_Block]) -> list[list[_Block]]:
    """Two columns may each end a paragraph at one height, so bands that share a gutter stay together."""
    bands: list[list[_Block]] = []
    extents: list[_Block] = []
    strips = _split(blocks, "top", "bottom", _BAND_OVERLAP_POINTS)
    firsts = (
        min((line.draw_order for s in strip for line in s.lines), default=inf) for strip in strips[::-1]
    )
    for band, first_drawn_below in zip(strips, list(accumulate(firsts, min))[::-1], strict=True):
        together = _split(extents + band, "left", "right", -_GUTTER_POINTS)
        shares_gutter = len(extents) > 1 and len(together) > 1
        if shares_gutter and _continues(extents, bands[-1], band, first_drawn_below):
            bands[-1] += band
        else:
            bands.append(list(band))
            together = _split(band, "left", "right", -_GUTTER_POINTS)
        extents = [_Block(*edges_around(column), []) for column in together]
    return bands if len(bands) > 1 else strips


def _continues(
    columns: list[_Block], above: list[_Block], band: list[_Block], first_drawn_below: float
) -> bool:
    """Whether the band goes on with the columns above it. A running head or foot is no part of them."""
    spend()
    left, right = (
        [line.draw_order for block in above if column.holds_centre_of(block) for line in block.lines]
        for column in (columns[0], columns[-1])
    )
    # Where columns are drawn one after the other, that order shows whether they had ended.
    if left and right and max(left) < min(right):
        if max(left) + 1 == first_drawn_below < min(right):
            return True
        if min(len(left), len(right)) > _FEW_LINES and max(right) < first_drawn_below:
            return False
    top, bottom = min(column.top for column in columns), max(column.bottom for column in columns)
    gap = min(block.top for block in band) - bottom
    is_one_line = all(len(block.lines) == 1 for block in band)
    is_under_head = gap > _HEAD_GAP_POINTS and bottom - top < _HEAD_HEIGHT_POINTS
    return not is_under_head and not (gap > _FOOT_GAP_POINTS and is_one_line and _is_short(band))


def _is_short(band: list[_Block]) -> bool:
    return all(block.width < _PAGE_NUMBER_WIDTH * block.lines[0].size for block in band)


def _are_rows(columns: list[list[_Block]]) -> bool:
    """Whether these are labels and their values, or titles and their page numbers, and so are read across."""
    if any(block.table or block.lines[0].spans[0].rotated for column in columns for block in column):
        return False
    lines = [[line for block in column for line in block.lines] for column in columns]
    if all(line.monospaced for column in lines for line in column):
        return True
    if all(any(opens_with_bullet(line.spans) for line in column) for column in lines):
        return False
    wide = [column for column in lines if median(line.width / line.size for line in column) > _NARROW]
    if len(wide) > 1:
        return all(len(column) == 1 for column in lines) and _share_baselines(lines[1], lines[0])
    main = wide[0] if wide else max(lines, key=len)
    # A large title beside the text shares a baseline with some of its lines only by chance.
    largest = _LABEL_SCALE * max(line.size for line in main)
    if any(min(line.size for line in column) > largest for column in lines):
        return False
    return all(_share_baselines(column, main) for column in lines if column is not main)


def _share_baselines(lines: list[Line], others: list[Line]) -> bool:
    baselines = [*sorted(line.baseline for line in others), float("inf")]
    aligned = sum(
        baselines[bisect_left(baselines, line.baseline - _BASELINE_DRIFT * line.size)]
        < line.baseline + _BASELINE_DRIFT * line.size
        for line in lines
    )
    return aligned >= _ALIGNED_SHARE * len(lines)


def _row_by_row(blocks: list[_Block]) -> _Block:
    rows: list[list[Line]] = []
    for line in sorted((line for block in blocks for line in block.lines), key=attrgetter("baseline")):
        if rows and line.baseline - rows[-1][0].baseline < min(line.size, rows[-1][0].size) / 2:
            rows[-1].append(line)
        else:
            rows.append([line])
    return _Block(*edges_around(blocks), [joined(sorted(row, key=attrgetter("left"))) for row in rows])
