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
    """The height of a level rule, or how far across an upright one stands."""
    start: float
    end: float

    def crosses(self, other: Ruling) -> bool:
        return (
            other.start - THIN < self.at < other.end + THIN and self.start - THIN < other.at < self.end + THIN
        )


class Rulings(NamedTuple):
    level: list[Ruling]
    upright: list[Ruling]


def rulings_of(strokes: list[Rect]) -> Rulings:
    level = [Ruling(box.y, box.left, box.right) for box in strokes if box.height < THIN < box.width]
    upright = [Ruling(box.x, box.top, box.bottom) for box in strokes if box.width < THIN < box.height]
    return Rulings(_merged(level)[:_MAX_RULES], _merged(upright)[:_MAX_RULES])


def _merged(pieces: list[Ruling]) -> list[Ruling]:
    aligned: list[Ruling] = []
    for piece in sorted(pieces):
        is_near = aligned and piece.at - aligned[-1].at < THIN
        aligned.append(piece._replace(at=aligned[-1].at) if is_near else piece)
    rules: list[Ruling] = []
    for piece in sorted(aligned):
        if rules and piece.at == rules[-1].at and piece.start < rules[-1].end + THIN:
            rules[-1] = rules[-1]._replace(end=max(piece.end, rules[-1].end))
        else:
            rules.append(piece)
    return rules


class Lattice:
    """A grid of rules that touch one another."""

    def __init__(self, rulings: Rulings) -> None:
        level, upright = rulings
        self.xs, self.ys = _edges(upright, level), _edges(level, upright)
        self.rect = Rect(self.xs[0], self.ys[0], self.xs[-1], self.ys[-1])
        self._level: dict[float, list[Ruling]] = {}
        self._upright: dict[float, list[Ruling]] = {}
        for rules, by_place in ((level, self._level), (upright, self._upright)):
            for rule in rules:
                by_place.setdefault(rule.at, []).append(rule)

    def place_of(self, rect: Rect) -> tuple[int, int]:
        row, column = bisect_right(self.ys, rect.y) - 1, bisect_right(self.xs, rect.x) - 1
        return min(row, len(self.ys) - 2), min(column, len(self.xs) - 2)

    def is_open_above(self, row: int, column: int) -> bool:
        return row > 0 and not _drawn(self._level.get(self.ys[row], []), *self.xs[column : column + 2])

    def is_open_at_left(self, row: int, column: int) -> bool:
        return column > 0 and not _drawn(self._upright.get(self.xs[column], []), *self.ys[row : row + 2])


def _drawn(rules: list[Ruling], start: float, end: float) -> bool:
    return any(rule.start < (start + end) / 2 < rule.end for rule in rules)


def _edges(rules: list[Ruling], across: list[Ruling]) -> list[float]:
    """Where the rules stand. A table with no outer border ends where the rules across it do."""
    places = sorted({rule.at for rule in rules})
    first, last = min(rule.start for rule in across), max(rule.end for rule in across)
    return [first] * (first < places[0] - _OVERHANG) + places + [last] * (last > places[-1] + _OVERHANG)


def lattices_of(rulings: Rulings) -> Iterator[Lattice]:
    seen: set[Ruling] = set()
    for first in rulings.upright:
        if first in seen:
            continue
        spend()
        level: set[Ruling] = set()
        upright = found = {first}
        while found:
            crossing = {r for r in rulings.level if r not in level and any(map(r.crosses, found))}
            found = {r for r in rulings.upright if r not in upright and any(map(r.crosses, crossing))}
            level, upright = level | crossing, upright | found
        seen |= upright
        if len(level) > 1:
            yield Lattice(Rulings(list(level), list(upright)))
