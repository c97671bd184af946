"""The cells of a table without a grid of rules: those that liteparse suggests, checked and repaired."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from operator import itemgetter
from statistics import median
from typing import TYPE_CHECKING

import numpy as np

from fetchwell.conversion.pdf.geometry import Rect, edges_around
from fetchwell.conversion.pdf.spans import Span
from fetchwell.conversion.pdf.tables.cells import (
    CELL_GAP,
    HEADING_SCALE,
    MAX_CELLS,
    NUMERIC,
    TIGHT_CELL_GAP,
    Grid,
    plain_text,
    words_in,
)
from fetchwell.conversion.pdf.tables.rulings import Ruling, Rulings
from fetchwell.core.budget import spend

if TYPE_CHECKING:
    from liteparse import AnnotationRect, LayoutCell


_WORDS_AT_ONCE = 200
SECTION_NUMBER = re.compile(r"(?:\d+|[A-Z])(?:\.\d+)+\.?")

# A slide's title is this many times the size of a table's type, and lies within this share of its height.
_TITLE_SCALE = 1.6
_TITLE_SHARE = 0.25
_SENTENCE_WORDS = 4
# A word's distance from a cell counts this many times as much up or down as sideways. Distances within this
# many points tie.
_VERTICAL_WEIGHT = 9
_TIE_POINTS = 0.5
# Rules part the rows if there are more than this many, and more than one to every so many rows.
_FEW_RULES = 2
_ROWS_PER_RULE = 3
# In points: how far above or below a table its rules may lie.
_RULE_GAP_POINTS = 10
# A table without rules has at least this many rows, or else this many columns that are all filled.
_FEWEST_ROWS = 3
_FEWEST_COLUMNS = 3


def suggested_grid(cells: list[list[LayoutCell]], area: Rect, rulings: Rulings, spans: list[Span]) -> Grid:
    """The grid for a table that liteparse suggests. It is empty if the area turns out to hold prose."""
    grid = with_wrapped_rows_joined(_filled(cells, _under_title(words_in(area, spans), area)), area, rulings)
    if _is_prose(grid, area, rulings):
        return []
    # liteparse often takes in the last line of the paragraph above.
    while len(grid) > 2 and _is_end_of_sentence(grid[0]):
        del grid[0]
    return grid


def _under_title(words: list[Span], area: Rect) -> list[Span]:
    """liteparse may take a slide's title for a part of the header."""
    usual = median(word.size for word in words) if words else 0
    title = [word for word in words if word.size > _TITLE_SCALE * usual]
    end = max((word.bottom for word in title), default=area.top)
    has_title = title and end < area.top + _TITLE_SHARE * area.height
    return [word for word in words if word.y > end] if has_title else words


def _is_end_of_sentence(row: list[list[Span]]) -> bool:
    words = sorted({word for cell in row for word in cell}, key=lambda word: word.left)
    is_unbroken = all(right.left - left.right < CELL_GAP * left.size for left, right in pairwise(words))
    return len(words) >= _SENTENCE_WORDS and is_unbroken and words[-1].text.endswith((".", ":"))


def rect_of(box: AnnotationRect) -> Rect:
    return Rect(box.x, box.y, box.x + box.width, box.y + box.height)


def _filled(cells: list[list[LayoutCell]], words: list[Span]) -> Grid:
    """Gives each word to the nearest of liteparse's cells."""
    width = max(map(len, cells))
    grid: Grid = [[[] for _ in range(width)] for _ in cells]
    places, boxes = [], []
    for row, row_cells in enumerate(cells):
        for column, cell in enumerate(row_cells):
            box = cell.bbox or _box_by_neighbours(cells, row, column)
            if column and cell.text and _is_repeat(row_cells[column - 1], cell):
                grid[row][column] = grid[row][column - 1]
            elif cell.text and box:
                places.append((row, column))
                boxes.append(edges_around([rect_of(box)]))
    if not 0 < len(places) <= MAX_CELLS:
        return []
    for word, nearest_boxes in zip(words, _nearest(words, boxes), strict=True):
        nearest = [places[at] for at in nearest_boxes]
        row, column = next((at for at in nearest if word.text in cells[at[0]][at[1]].text), nearest[0])
        grid[row][column].append(word)
    return grid


def _nearest(words: list[Span], boxes: list[tuple[float, float, float, float]]) -> Iterator[list[int]]:
    """For each word, the boxes that tie for nearest. Being in the right row counts for most."""
    left, top, right, bottom = np.array(boxes).T
    for start in range(0, len(words), _WORDS_AT_ONCE):
        spend()
        x, y = np.array([(word.x, word.y) for word in words[start : start + _WORDS_AT_ONCE]]).T[:, :, None]
        across, down = np.maximum(left - x, x - right).clip(0), np.maximum(top - y, y - bottom).clip(0)
        distance = across + _VERTICAL_WEIGHT * down
        owners, found = np.nonzero(distance <= distance.min(axis=1, keepdims=True) + _TIE_POINTS)
        for _, pairs in groupby(zip(owners.tolist(), found.tolist(), strict=True), itemgetter(0)):
            yield [at for _, at in pairs]


def _is_repeat(left: LayoutCell, cell: LayoutCell) -> bool:
    """liteparse writes a cell that spans columns once in each."""
    return bool(left.text == cell.text and left.bbox and cell.bbox and abs(left.bbox.x - cell.bbox.x) < 1)


def _box_by_neighbours(cells: list[list[LayoutCell]], row: int, column: int) -> AnnotationRect | None:
    beside = next((cell.bbox for cell in cells[row] if cell.bbox), None)
    in_column = (other[column] for other in cells[::-1] if column < len(other))
    under = next((cell.bbox for cell in in_column if cell.bbox and cell.text), None)
    return type(under)(under.x, beside.y, under.width, beside.height) if beside and under else None


def with_wrapped_rows_joined(grid: Grid, area: Rect, rulings: Rulings) -> Grid:
    """Joins the rows that are only further lines of a wrapped cell."""
    grid = [row for row in grid if any(row)]
    rules = [rule.at for rule in _rules_across(area, rulings)]
    middles = [median(word.y for cell in row for word in cell) for row in grid]
    ruled = [any(above < at < below for at in rules) for above, below in pairwise(middles)]
    is_ruled = sum(ruled) > max(_FEW_RULES, len(ruled) / _ROWS_PER_RULE)
    rows = grid[:1]
    for row, has_rule in zip(grid[1:], ruled, strict=True):
        if has_rule or not _continues(rows[-1], row, is_ruled):
            rows.append(row)
            continue
        for above, cell in {
            id(cell): (above, cell) for above, cell in zip(rows[-1], row, strict=True)
        }.values():
            above += cell
    return rows


def _continues(above: list[list[Span]], row: list[list[Span]], is_ruled: bool) -> bool:
    pairs = [(upper, cell) for upper, cell in zip(above, row, strict=True) if cell]
    if any(NUMERIC.fullmatch(plain_text(cell)) for _, cell in pairs) or len(pairs) == len(row):
        return False
    if len({id(cell) for cell in above}) < len(above):
        return False
    if is_ruled and not row[0]:
        return True
    wraps = (
        len(upper) > 1 and (cell[0].text[0].islower() or cell[0].text[0] == "(") for upper, cell in pairs
    )
    return all(wraps) and (is_ruled or not row[0] or len(pairs) == 1)


def _is_prose(grid: Grid, area: Rect, rulings: Rulings) -> bool:
    """liteparse takes a numbered heading for a header row, and then cuts the text under it to fit."""
    full = [cells for row in grid if len(cells := [cell for cell, _ in groupby(row) if cell]) > 1]
    if not full or sum(map(_is_one_phrase, full)) > len(full) / 2:
        return True
    sizes = [word.size for row in grid for cell in row for word in cell]
    if any(
        SECTION_NUMBER.fullmatch(plain_text(row[0])) and row[0][0].size > HEADING_SCALE * median(sizes)
        for row in full[:1]
    ):
        return True
    top, bottom = area.top - _RULE_GAP_POINTS, area.bottom + _RULE_GAP_POINTS
    is_ruled = any(top < rule.at < bottom for rule in _rules_across(area, rulings))
    return (
        not is_ruled
        and len(full) < _FEWEST_ROWS
        and (len(full) < len(grid) or len(grid[0]) < _FEWEST_COLUMNS)
    )


def _is_one_phrase(cells: list[list[Span]]) -> bool:
    """Whether the cells are only a space apart, or are a bullet and its item."""
    if len(cells) == 2 and plain_text(cells[0]) in "•◦▪●":
        return True
    gaps = (min(w.left for w in right) - max(w.right for w in left) for left, right in pairwise(cells))
    return all(gap < TIGHT_CELL_GAP * cells[0][0].size for gap in gaps)


def _rules_across(area: Rect, rulings: Rulings) -> list[Ruling]:
    horizontal = rulings.horizontal
    return [
        rule for rule in horizontal if min(rule.end, area.right) - max(rule.start, area.left) > area.width / 2
    ]
