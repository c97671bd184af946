"""Puts the boxes of a slide in the order in which they are read. The file has them from back to front.

The slide is cut along its empty strips, into bands from top to bottom and columns from left to right, and
each piece is cut again. Bands that share their columns stay together, so that a heading keeps what stands
under it.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from fetchwell.conversion.office.blocks import Block
from fetchwell.core.budget import spend

# Boxes are drawn by hand and are larger than their text, so neighbours often overlap a little.
_OVERLAP = 0.15
_MAX_OVERLAP = 200_000
"""In the file's units, of which 914,400 make an inch."""
_MUCH_SMALLER = 0.7
_MAX_BANDS = 200
"""Joining bands takes time that grows with the square of their number."""


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float
    blocks: list[Block]


def in_reading_order(boxes: list[Box]) -> list[Box]:
    spend()
    bands, columns = _bands(boxes), _columns(boxes)
    if len(columns) > 1 and not _reads_across(bands, columns):
        pieces = columns
    elif len(columns) > 1 or len(bands) > _MAX_BANDS:
        pieces = bands
    else:
        pieces = _joined_by_columns(bands)
    if len(pieces) < 2:
        return sorted(boxes, key=lambda box: (box.top, box.left))
    return [box for piece in pieces for box in in_reading_order(piece)]


def _reads_across(bands: list[list[Box]], columns: list[list[Box]]) -> bool:
    """Whether boxes that could be read either way are read row by row.

    They are if no two stand side by side, if narrow labels stand beside their texts, or if the first row is
    of cards that are each whole. Otherwise the first row may be the headings of the columns.
    """
    is_shared = [len(_columns(band)) > 1 for band in bands]
    if len(bands) < 2 or not is_shared[0]:
        return not any(is_shared)
    widths = [max(box.width for box in column) for column in columns]
    heights = [max(box.height for box in band) for band in bands]
    if len(bands) == 2 and heights[0] < _MUCH_SMALLER * heights[1]:
        return False
    has_labels = widths[0] < _MUCH_SMALLER * max(widths) and len(columns[0]) <= sum(is_shared)
    return has_labels or (all(is_shared) and all(len(box.blocks) > 1 for box in bands[0]))


def _joined_by_columns(bands: list[list[Box]]) -> list[list[Box]]:
    pieces = bands[:1]
    for band in bands[1:]:
        count = len(_columns(pieces[-1]))
        if 1 < count <= len(_columns(pieces[-1] + band)):
            pieces[-1] = pieces[-1] + band
        else:
            pieces.append(band)
    return pieces


def _bands(boxes: list[Box]) -> list[list[Box]]:
    return _cut(boxes, lambda box: (box.top, box.height))


def _columns(boxes: list[Box]) -> list[list[Box]]:
    return _cut(boxes, lambda box: (box.left, box.width))


def _cut(boxes: list[Box], extent: Callable[[Box], tuple[float, float]]) -> list[list[Box]]:
    def core(box: Box) -> tuple[float, float]:
        start, size = extent(box)
        margin = min(size * _OVERLAP, _MAX_OVERLAP)
        return start + margin, start + size - margin

    spend()
    pieces: list[list[Box]] = []
    reach = float("-inf")
    for box in sorted(boxes, key=lambda box: core(box)[0]):
        start, end = core(box)
        if start > reach:
            pieces.append([])
        pieces[-1].append(box)
        reach = max(reach, end)
    return pieces
