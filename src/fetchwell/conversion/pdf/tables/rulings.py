"""The lines that a table is drawn with, and the grid that they make."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from fetchwell.conversion.pdf.drawings import THIN
from fetchwell.conversion.pdf.geometry import Rect
from fetchwell.core.budget import spend

_MAX_RULES = 400

# In points. Rules that run on further than this beyond the last rule across them hold another cell.
_OVERHANG = 3 * THIN


class Ruling(NamedTuple):
    at: float
    """The y of a horizontal rule, or the x of a vertical one."""
    start: float
    end: float

    def crosses(self, other: Ruling) -> bool:
        return (
            other.start - THIN < self.at < other.end + THIN and self.start - THIN < other.at < self.end + THIN
        )


class Rulings(NamedTuple):
    horizontal: list[Ruling]
    vertical: list[Ruling]


def rulings_of(strokes: list[Rect]) -> Rulings:
    horizontal = [Ruling(box.y, box.left, box.right) for box in strokes if box.height < THIN < box.width]
    vertical = [Ruling(box.x, box.top, box.bottom) for box in strokes if box.width < THIN < box.height]
    return Rulings(_merged(horizontal)[:_MAX_RULES], _merged(vertical)[:_MAX_RULES])


def _merged(segments: list[Ruling]) -> list[Ruling]:
    aligned: list[Ruling] = []
    for segment in sorted(segments):
        is_near = aligned and segment.at - aligned[-1].at < THIN
        aligned.append(segment._replace(at=aligned[-1].at) if is_near else segment)
    rules: list[Ruling] = []
    for segment in sorted(aligned):
        if rules and segment.at == rules[-1].at and segment.start < rules[-1].end + THIN:
            rules[-1] = rules[-1]._replace(end=max(segment.end, rules[-1].end))
        else:
            rules.append(segment)
    return rules


class Lattice:
    """A grid of rules that touch one another."""

    def __init__(self, rulings: Rulings) -> None:
        horizontal, vertical = rulings
        self.xs, self.ys = _edges(vertical, horizontal), _edges(horizontal, vertical)
        self.rect = Rect(self.xs[0], self.ys[0], self.xs[-1], self.ys[-1])
        self._horizontal: dict[float, list[Ruling]] = {}
        self._vertical: dict[float, list[Ruling]] = {}
        for rules, by_place in ((horizontal, self._horizontal), (vertical, self._vertical)):
            for rule in rules:
                by_place.setdefault(rule.at, []).append(rule)

    def place_of(self, rect: Rect) -> tuple[int, int]:
        row, column = bisect_right(self.ys, rect.y) - 1, bisect_right(self.xs, rect.x) - 1
        return min(row, len(self.ys) - 2), min(column, len(self.xs) - 2)

    def is_open_above(self, row: int, column: int) -> bool:
        return row > 0 and not _drawn(self._horizontal.get(self.ys[row], []), *self.xs[column : column + 2])

    def is_open_at_left(self, row: int, column: int) -> bool:
        return column > 0 and not _drawn(self._vertical.get(self.xs[column], []), *self.ys[row : row + 2])


def _drawn(rules: list[Ruling], start: float, end: float) -> bool:
    return any(rule.start < (start + end) / 2 < rule.end for rule in rules)


def _edges(rules: list[Ruling], across: list[Ruling]) -> list[float]:
    """Where the rules stand. A table with no outer border ends where the rules across it do."""
    places = sorted({rule.at for rule in rules})
    first, last = min(rule.start for rule in across), max(rule.end for rule in across)
    return [first] * (first < places[0] - _OVERHANG) + places + [last] * (last > places[-1] + _OVERHANG)


def lattices_of(rulings: Rulings) -> Iterator[Lattice]:
    seen: set[Ruling] = set()
    for first in rulings.vertical:
        if first in seen:
            continue
        spend()
        horizontal: set[Ruling] = set()
        vertical = found = {first}
        while found:
            crossing = {r for r in rulings.horizontal if r not in horizontal and any(map(r.crosses, found))}
            found = {r for r in rulings.vertical if r not in vertical and any(map(r.crosses, crossing))}
            horizontal, vertical = horizontal | crossing, vertical | found
        seen |= vertical
        if len(horizontal) > 1:
            yield Lattice(Rulings(list(horizontal), list(vertical)))
