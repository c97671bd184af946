"""A table as a grid of cells that hold words, and the repairs that any grid may need."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable
from itertools import pairwise
from operator import attrgetter

from fetchwell.conversion.pdf.geometry import Rect
from fetchwell.conversion.pdf.spans import Span

Grid = list[list[list[Span]]]
"""The words of each cell of each row. The places that one cell spans hold the very same list."""

MAX_CELLS = 20_000
NUMERIC = re.compile(r"[-−–+(<>$€£]*\d[\d.,%)]*")
MARKER = re.compile(r"\W{0,2}(?:[\d.]+|[a-z]|[ivx]+|[A-Z][\d.]*)\W{0,2}|[^\x00-\x7f]|[-*]")
"""What opens an item of a list, a footnote or an entry in a table of contents."""

CELL_GAP = 0.7
"""In ems. Words that are closer than this are of one cell."""
TIGHT_CELL_GAP = 0.45
"""In ems. The same, where the columns are known and leave little room."""
LINE_STEP = 1.42
"""In ems: the longest step from one line of a cell to the next."""
HEADING_SCALE = 1.1
"""Type that is this many times the size of a table's is a heading, and no row."""
# In ems: the least step from one line to another, and from one row to another.
_LEAST_LINE_STEP = 0.7
_ROW_STEP = 1.6


def words_in(area: Rect, spans: list[Span]) -> list[Span]:
    return [word for span in spans if area.holds_centre_of(span) for word in span.words()]


def lines_in(words: list[Span]) -> list[list[Span]]:
    if len(words) < 2:
        return [words] if words else []
    lines: list[list[Span]] = []
    size = max(word.size for word in words)
    for word in sorted(words, key=attrgetter("y")):
        if lines and word.y - lines[-1][0].y < _LEAST_LINE_STEP * size:
            lines[-1].append(word)
        else:
            lines.append([word])
    return [sorted(line, key=attrgetter("left")) for line in lines]


def plain_text(words: list[Span]) -> str:
    return " ".join(word.text for word in words)


def trimmed(grid: Grid) -> Grid:
    """Removes the rows and columns that are empty, or that only continue cells of the one before."""

    def useful(rows: Iterable[Iterable[list[Span]]]) -> Grid:
        kept: Grid = []
        for row in map(list, rows):
            if any(cell and not (kept and cell is kept[-1][at]) for at, cell in enumerate(row)):
                kept.append(row)
        return kept

    return [list(row) for row in zip(*useful(zip(*useful(grid), strict=True)), strict=True)]


def split_row(row: list[list[Span]]) -> Grid:
    """Gives each line a row of its own, where several rows share one pair of rules or one stripe."""
    lines = [lines_in(cell) for cell in row]
    tallest = max(lines, key=len)
    if len(tallest) < 2:
        return [row]
    numbers = [
        cell for cell in lines if len(cell) > 1 and all(NUMERIC.fullmatch(plain_text(line)) for line in cell)
    ]
    if not numbers and all(len(cell) == len(tallest) and _are_entries(cell) for cell in lines):
        numbers = lines
    if not numbers or sum(len(cell) > 1 for cell in lines) < 2 or 2 * max(map(len, numbers)) <= len(tallest):
        return [row]
    return rows_from(row, [line[0].top for line in max(numbers, key=len)][1:])


def rows_from(row: list[list[Span]], tops: list[float]) -> Grid:
    """Cuts a row at these heights, which are in order."""
    parts: Grid = [[[] for _ in row] for _ in range(len(tops) + 1)]
    for column, cell in enumerate(row):
        for word in cell:
            parts[bisect_left(tops, word.y)][column].append(word)
    return parts


def _are_entries(lines: list[list[Span]]) -> bool:
    """Lines of wrapped text lie closer together, and do not all open with a capital."""
    return all(
        b[0].y - a[0].y > _ROW_STEP * b[0].size and not b[0].text[0].islower() for a, b in pairwise(lines)
    )
