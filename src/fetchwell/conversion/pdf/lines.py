"""Joins spans into lines."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter

from fetchwell.conversion.pdf import writing_systems
from fetchwell.conversion.pdf.geometry import Rect
from fetchwell.conversion.pdf.glyphs import Font
from fetchwell.conversion.pdf.spans import Span

# In ems: the widest gap between parts of a line, the narrowest between columns, and the narrowest column.
_NEAR = 0.6
_GUTTER = 1.0
_COLUMN_WIDTH = 10
# Only this many candidates are compared, so that a crowded page does not take quadratic time.
_NEIGHBOURS = 30

SCRIPT_SCALE = 0.9
"""A superscript or a subscript is smaller than this share of the size of its text."""
# Type of less than this share of a line's size does not count towards the line's style.
_STYLED_SCALE = 0.8
# Spans that differ in size by more than this factor are never of one line.
_MAX_SIZE_RATIO = 2.5
# In ems of the larger span: how far apart the baselines of one line may be, without and with a superscript.
_BASELINE_DRIFT = 0.45
_SCRIPT_BASELINE_DRIFT = 0.6
# Parts of a line that are drawn apart share this many ems of their height. A bullet may be this far away.
_SHARED_HEIGHT = 0.55
_BULLET_GAP = 3
# In ems: the gap that is always a space.
_CERTAIN_SPACE = 0.5
# This many lines have to start at one place to show a column's edge.
_COLUMN_LINES = 3
# A drop cap is larger than this many points, and than this many times its text. That text overlaps it by at
# most this share of its size, or starts within this many ems of it.
_DROP_CAP_POINTS = 20
_DROP_CAP_SCALE = 2
_DROP_CAP_OVERLAP = 0.3
_DROP_CAP_GAP = 1.5
# In ems: how far a sum or a root may overlap the text before it, and how far above it its baseline may be.
_OPERATOR_OVERLAP = 0.2
_OPERATOR_RISE = 1.2


@dataclass(slots=True, eq=False)
class Line(Rect):
    spans: list[Span]
    """They are ordered from left to right."""
    draw_order: int
    """Its place in drawing order."""
    size: float
    baseline: float
    font: Font
    """The font of most of its text."""
    bold: bool
    monospaced: bool
    marked: str = ""
    """Its text, with the markers that `line_text` puts around links and strikeouts."""
    text: str = ""
    widest_gap: float = 0
    """The widest gap between two of its spans, in ems."""


def line_of(spans: list[Span], draw_order: int) -> Line:
    main = first = spans[0]
    left, right, bold, monospaced = first.left, first.right, first.font.bold, first.font.monospaced
    if len(spans) > 1:
        main = max(spans, key=lambda span: span.size * span.size * len(span.text))
        left, right = min(span.left for span in spans), max(span.right for span in spans)
        # Bullets, marks and Chinese characters often come from another font, whatever the line's style.
        styled = [
            s for s in spans if s.size > _STYLED_SCALE * main.size and (len(s.text) > 1 or s.text.isalnum())
        ]
        styled = [span for span in styled if not writing_systems.UNSPACED.match(span.text)] or [main]
        bold = all(span.font.bold for span in styled)
        monospaced = first.font.monospaced and all(span.font.monospaced for span in styled)
        if spans[-1].text.endswith(("。", "：")) and not any("#" in span.text for span in spans):
            # A Chinese sentence that opens with a name in a monospaced font is prose.
            monospaced = False
    return Line(
        left,
        main.top,
        right,
        main.bottom,
        spans,
        draw_order,
        main.size,
        main.baseline,
        main.font,
        bold,
        monospaced,
    )


def lines_of(spans: list[Span]) -> list[Line]:
    """The lines, in drawing order. A row of text that crosses several columns gives a line for each."""
    rows = runs_on_baseline(_with_drop_caps_joined(spans))
    column_edges = Counter(round(row[at].left) for row in rows for at in _gutters(row, wide_sides=True))
    lines: list[Line] = []
    for row in rows:
        gutters = _gutters(row, wide_sides=False) if column_edges else []
        cuts = [at for at in gutters if column_edges[round(row[at].left)] >= _COLUMN_LINES]
        for start, end in pairwise([0, *cuts, len(row)]):
            lines.append(line_of(row[start:end], len(lines)))
    return _with_fragments_joined(lines)


def _with_drop_caps_joined(spans: list[Span]) -> list[Span]:
    """A drop cap stands beside several lines, and is the first letter of the top one."""
    drop_caps = [
        span for span in spans if len(span.text) == 1 and span.size > _DROP_CAP_POINTS and span.text.isupper()
    ]
    for drop_cap in drop_caps[:_NEIGHBOURS]:
        beside = [
            span
            for span in spans
            if _DROP_CAP_SCALE * span.size < drop_cap.size and drop_cap.shared_height(span) > span.size / 2
            if -_DROP_CAP_OVERLAP * drop_cap.size < span.left - drop_cap.right < _DROP_CAP_GAP * span.size
        ]
        first = min(beside, key=attrgetter("top", "left"), default=None)
        if first and first.baseline < drop_cap.baseline - first.size / 2:
            first.text, first.edges = drop_cap.text + first.text, None
            spans = [span for span in spans if span is not drop_cap]
    return spans


def runs_on_baseline(spans: list[Span]) -> list[list[Span]]:
    """Runs of spans that are drawn one after another, rightwards and at one height."""
    rows: list[list[Span]] = []
    tallest = last = None
    for span in spans:
        if tallest and last and _same_height(tallest, span) and span.left > last.left - span.size:
            if span.left - last.right > _CERTAIN_SPACE * span.size:
                span.spaced = True
            rows[-1].append(span)
            tallest = span if span.size >= tallest.size else tallest
        elif tallest and last and _is_large_operator(span, last):
            rows[-1].append(span)
        else:
            span.spaced = None
            rows.append([span])
            tallest = span
        last = span
    return rows


def _is_large_operator(span: Span, before: Span) -> bool:
    """TeX hangs signs such as a sum or a root from a baseline at their top."""
    gap = (span.left - before.right) / span.size
    is_next = len(span.text) == 1 and not span.rotated and -_OPERATOR_OVERLAP < gap < _NEAR
    return is_next and 0 < before.baseline - span.baseline < _OPERATOR_RISE * span.size


def _same_height(one: Span, other: Span) -> bool:
    small, large = (one.size, other.size) if one.size < other.size else (other.size, one.size)
    if one.rotated or other.rotated or large > _MAX_SIZE_RATIO * small:
        return False
    drift = _SCRIPT_BASELINE_DRIFT if small < SCRIPT_SCALE * large else _BASELINE_DRIFT
    return abs(one.baseline - other.baseline) < drift * large


def _gutters(row: list[Span], *, wide_sides: bool) -> list[int]:
    """Where the row has a gap that could part two columns."""
    gaps = [at for at in range(1, len(row)) if row[at].left - row[at - 1].right > _GUTTER * row[at].size]
    if not (gaps and wide_sides):
        return gaps
    wide = [
        row[end - 1].right - row[start].left > _COLUMN_WIDTH * row[start].size
        and not row[start].font.monospaced
        for start, end in pairwise([0, *gaps, len(row)])
    ]
    return [at for at, sides in zip(gaps, pairwise(wide), strict=True) if all(sides)]


def _with_fragments_joined(lines: list[Line]) -> list[Line]:
    """Some programs draw a line's bullet, italics or superscripts long after the rest of it."""
    by_height = sorted(lines, key=attrgetter("baseline"))
    baselines = [line.baseline for line in by_height]
    owners: dict[Line, Line] = {}
    parts: dict[Line, list[Line]] = {}
    for line in sorted(lines, key=attrgetter("left")):
        start = bisect_left(baselines, line.baseline - line.size)
        end = min(bisect_right(baselines, line.baseline + line.size), start + _NEIGHBOURS)
        before = next(
            (other for other in by_height[start:end] if other in owners and _adjoins(other, line)), None
        )
        owners[line] = owners[before] if before else line
        parts.setdefault(owners[line], []).append(line)
    return sorted(map(joined, parts.values()), key=attrgetter("draw_order"))


def _adjoins(left: Line, right: Line) -> bool:
    size = max(left.size, right.size)
    is_mark = len(left.spans) == 1 and len(left.spans[0].text) == 1 and not left.spans[0].text.isalnum()
    if right.left - left.right > (_BULLET_GAP if is_mark else _NEAR) * size:
        return False
    if left.spans[0].rotated or right.spans[0].rotated or size > _MAX_SIZE_RATIO * min(left.size, right.size):
        return False
    return left.shared_height(right) > _SHARED_HEIGHT * min(left.size, right.size)


def joined(lines: list[Line]) -> Line:
    if len(lines) == 1:
        return lines[0]
    spans = [span for line in lines for span in line.spans]
    if any(left.right - right.left > right.size / 2 for left, right in pairwise(lines)):
        spans = [word for span in spans for word in span.words()]
    spans.sort(key=attrgetter("left"))
    for span in spans:
        span.spaced = span.spaced or None
    return line_of(spans, max(lines, key=attrgetter("width")).draw_order)
