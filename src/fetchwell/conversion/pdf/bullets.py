"""Browsers draw a list's bullets as shapes, which are not in a page's text. This puts them there."""

from __future__ import annotations

from bisect import bisect_left

from fetchwell.conversion.pdf.geometry import Rect
from fetchwell.conversion.pdf.lines import runs_on_baseline
from fetchwell.conversion.pdf.spans import Span, span_in

# A page with more dots than this holds a scatter plot.
_MAX_DOTS = 150

# In ems: the widest bullet, and the range of gaps between a bullet and its text.
_WIDEST = 0.5
_NEAREST, _FURTHEST = 0.4, 1.5
# In ems: a second dot this near makes both part of a drawing.
_REACH = 4


def with_drawn_bullets(spans: list[Span], dots: list[Rect]) -> list[Span]:
    if not 0 < len(dots) <= _MAX_DOTS:
        return spans
    dots = sorted(dots, key=lambda dot: dot.y)
    heights = [dot.y for dot in dots]
    marked: list[Span] = []
    for run in runs_on_baseline(spans):
        first = run[0]
        level = dots[bisect_left(heights, first.top) : bisect_left(heights, first.baseline)]
        # The list in the next column has its own bullet at this height.
        level = [dot for dot in level if abs(dot.left - first.left) < _REACH * first.size]
        if len(level) == 1 and _is_bullet(level[0], first):
            marked.append(span_in(level[0], "•", first.size, first.baseline))
            first.spaced = True
        marked += run
    return marked


def _is_bullet(dot: Rect, text: Span) -> bool:
    """The keys of a chart's legend are larger, or nearer to their text."""
    return dot.width < _WIDEST * text.size and _NEAREST < (text.left - dot.right) / text.size < _FURTHEST
