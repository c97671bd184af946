"""Writes a stacked fraction on one line, as 1/2 or (a + b)/c."""

from __future__ import annotations

import re
from bisect import bisect_left
from itertools import takewhile

from fetchwell.conversion.pdf.geometry import Rect, edges_around
from fetchwell.conversion.pdf.line_text import write_text
from fetchwell.conversion.pdf.lines import line_of
from fetchwell.conversion.pdf.spans import Span, span_in
from fetchwell.core.budget import spend

# In ems: how far a bar may lie under the numerator's baseline, and over the denominator's.
_UNDER_NUMERATOR = 0.8
_OVER_DENOMINATOR = 1.5
# In ems: how far the parts may be out of line with the bar, and how far the text beside it may lie.
_OUT_OF_LINE = 0.35
_BESIDE = 2
# The text beside a fraction has its baseline this many ems under the bar, give or take as many.
_AXIS, _AXIS_DRIFT = 0.28, 0.2
_MAX_SPANS = 30
# A number, a letter or a word needs no brackets, but 2a does.
_ONE_TERM = re.compile(r"(?:[\d.,]+|[^\W\d_]|[^\W\d_]{3,}|\([^()]*\))(?:[_^]\w+)*")


def with_fractions_joined(spans: list[Span], bars: list[Rect]) -> list[Span]:
    """`bars` are the page's horizontal strokes, from top to bottom."""
    heights = [bar.y for bar in bars]
    joined: list[Span] = []
    end = 0
    for at, span in enumerate(spans):
        if at < end:
            continue
        first = bisect_left(heights, span.baseline)
        under = bars[first : bisect_left(heights, span.baseline + _UNDER_NUMERATOR * span.size, first)]
        if under and (found := _fraction_at(spans, at, under)):
            span, end = found
            if end < len(spans):
                spans[end].spaced = spans[end].text[0].isalnum() or None
        joined.append(span)
    return joined


def _fraction_at(spans: list[Span], start: int, bars: list[Rect]) -> tuple[Span, int] | None:
    """The fraction whose numerator starts with this span, and where its spans end."""
    spend()
    size, centre = spans[start].size, spans[start].x
    bar = next((bar for bar in bars if bar.left < centre < bar.right), None)
    if bar is None:
        return None
    slack = _OUT_OF_LINE * size

    def is_within(span: Span) -> bool:
        is_near = abs(span.baseline - bar.y) < _OVER_DENOMINATOR * size
        return is_near and bar.left - slack < span.left and span.right < bar.right + slack

    within = list(takewhile(is_within, spans[start : start + _MAX_SPANS]))
    above = list(takewhile(lambda span: span.baseline < bar.y, within))
    below, end = within[len(above) :], start + len(within)
    if not (above and below):
        return None
    parts = [Rect(*edges_around(part)) for part in (above, below)]
    if any(abs(part.x - bar.x) > slack for part in parts) or all(p.width < bar.width - size for p in parts):
        return None
    # A sum under a column of figures has a bar too, but no text that is level with that bar.
    neighbours = spans[max(start - 1, 0) : start] + spans[end : end + 1]
    beside = next((span for span in neighbours if _is_on_axis(span, bar)), None)
    if beside is None:
        return None
    fraction = span_in(bar, f"{_term(above)}/{_term(below)}", beside.size, beside.baseline)
    fraction.font, fraction.link = beside.font, above[0].link
    fraction.spaced = spans[start - 1].text[-1] not in "([{"
    return fraction, end


def _is_on_axis(span: Span, bar: Rect) -> bool:
    is_level = abs((span.baseline - bar.y) / span.size - _AXIS) < _AXIS_DRIFT
    return is_level and -_BESIDE < bar.shared_width(span) / span.size < _OUT_OF_LINE


def _term(spans: list[Span]) -> str:
    text = write_text(line_of(spans, 0)).text
    return text if _ONE_TERM.fullmatch(text) else f"({text})"
