"""Marks the text that a line is drawn through, since a cancelled price must not read as a current one."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np

from fetchwell.conversion.pdf.geometry import Rect, edges_around
from fetchwell.conversion.pdf.spans import STRUCK_OUT, Span
from fetchwell.core.budget import spend

# In ems: between these heights above the baseline a line strikes text out. Lower down it is an underline.
_LOWEST, _HIGHEST = 0.15, 0.5
# A rule of a table or a chart may cross text too, but it runs on beyond it by more ems than this.
_OVERHANG = 0.7
# A line is at least this many times as long as it is thick. Anything shorter is a speck of some drawing.
_LEAST_ASPECT = 4
# In ems. Anything thicker is a highlight or a background.
_THICKEST = 0.3


def find_strikeouts(spans: list[Span], bars: list[Rect]) -> dict[Rect, list[Span]]:
    """Each line that strikes text out, with that text. `bars` are in order from top to bottom."""
    heights = [bar.y for bar in bars]
    crossed: dict[Rect, list[Span]] = {}
    for span in (span for span in spans if span.edges is not None):
        first = bisect_left(heights, span.baseline - _HIGHEST * span.size)
        for bar in bars[first : bisect_left(heights, span.baseline - _LOWEST * span.size, first)]:
            spend()
            is_line = bar.height < min(bar.width / _LEAST_ASPECT, _THICKEST * span.size)
            if is_line and bar.shared_width(span) > 0:
                crossed.setdefault(bar, []).append(span)
    return {bar: under for bar, under in crossed.items() if _ends_with_text(bar, under)}


def _ends_with_text(bar: Rect, spans: list[Span]) -> bool:
    text = Rect(*edges_around(spans))
    return max(text.left - bar.left, bar.right - text.right) < _OVERHANG * max(span.size for span in spans)


def with_strikeouts_marked(spans: list[Span], strikeouts: dict[Rect, list[Span]]) -> list[Span]:
    bars: dict[Span, list[Rect]] = {}
    for bar, under in strikeouts.items():
        for span in under:
            bars.setdefault(span, []).append(bar)
    return [part for span in spans for part in _parts(span, bars.get(span, []))]


def _parts(span: Span, bars: list[Rect]) -> Iterator[Span]:
    """Cuts the span where the line starts and ends."""
    if not bars or (edges := span.edges) is None:
        yield span
        return
    centres = edges.mean(axis=1)
    is_struck = np.any([(bar.left < centres) & (centres < bar.right) for bar in bars], axis=0)
    letters = (at for at, letter in enumerate(span.text) if letter != " ")
    for struck, run in groupby(letters, is_struck.__getitem__):
        places = list(run)
        start, end = places[0], places[-1] + 1
        yield replace(
            span,
            left=float(edges[start, 0]),
            right=float(edges[end - 1, 1]),
            text=span.text[start:end],
            edges=edges[start:end],
            spaced=span.text[start - 1] == " " if start else span.spaced,
            link=STRUCK_OUT + span.link if struck else span.link,
        )
