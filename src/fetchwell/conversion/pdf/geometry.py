"""Positions on a page, in points from its top left corner once its text is upright."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, NamedTuple

_EDGES = attrgetter("left", "top", "right", "bottom")


@dataclass(slots=True, eq=False)
class Rect:
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def x(self) -> float:
        """The horizontal centre."""
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2

    def holds_centre_of(self, other: Rect) -> bool:
        return self.top <= other.y <= self.bottom and self.left <= other.x <= self.right

    def shared_width(self, other: Rect) -> float:
        """How far the two overlap horizontally. Where they do not, it is the gap, as a negative number."""
        return min(self.right, other.right) - max(self.left, other.left)

    def shared_height(self, other: Rect) -> float:
        return min(self.bottom, other.bottom) - max(self.top, other.top)


def edges_around(rects: Iterable[Rect]) -> tuple[float, float, float, float]:
    lefts, tops, rights, bottoms = zip(*map(_EDGES, rects), strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


class PageTransform(NamedTuple):
    """Maps PDF's coordinates, which grow upwards, to ours, and turns the page until its text is upright."""

    crop: tuple[float, float, float, float]
    """Left, bottom, right and top, as the PDF gives them."""
    turns: int
    """Clockwise quarter turns that make the text upright."""

    def point(self, x: Any, y: Any) -> tuple[Any, Any]:
        """The coordinates may be numbers or arrays of numbers."""
        left, bottom, right, top = self.crop
        if self.turns % 2:
            return (y - bottom, x - left) if self.turns == 1 else (top - y, right - x)
        return (right - x, y - bottom) if self.turns else (x - left, top - y)

    def rect(self, x0: float, y0: float, x1: float, y1: float) -> Rect:
        (left, top), (right, bottom) = self.point(x0, y0), self.point(x1, y1)
        return Rect(min(left, right), min(top, bottom), max(left, right), max(top, bottom))

    @property
    def page(self) -> Rect:
        return self.rect(*self.crop)


class Column(NamedTuple):
    """Where the text of a table's column usually lies, measured from the table's left edge."""

    left: float
    centre: float
    right: float

    def lines_up_with(self, other: Column) -> bool:
        return any(abs(mine - theirs) < 1 for mine, theirs in zip(self, other, strict=True))
