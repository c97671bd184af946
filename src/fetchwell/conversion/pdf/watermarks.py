"""Takes watermarks out of a page's text before it is laid out, so that they cut no line, cell or column."""

from __future__ import annotations

from collections import Counter
from itertools import pairwise
from statistics import median

import numpy as np

from fetchwell.conversion.pdf.glyphs import Array, Glyphs
from fetchwell.conversion.pdf.line_text import printable
from fetchwell.conversion.pdf.paragraphs import Paragraph
from fetchwell.conversion.pdf.spans import Span

# In radians. The text behind a scan that lies askew slants less than this.
_LEAST_SLANT = np.radians(10)
# The labels of a chart may slant too, but they are small and differ from each other. A slanted watermark is
# at least this large, or else a phrase of this many characters that is tiled this often.
_SLANTED_POINTS = 18
_TILE_CHARS = 6
_TILES = 3
# In ems: how far the next character of a slanted line may lie along it, and to one side of it.
_STEP_ALONG = 2.5
_STEP_ASIDE = 0.6
# A horizontal watermark is this many times the usual size, and lies over at least this many other spans.
_HORIZONTAL_SCALE = 2.5
_SPANS_COVERED = 2
_MAX_LARGE_SPANS = 20


def split_diagonal_watermarks(glyphs: Glyphs) -> tuple[Glyphs | None, list[Paragraph]]:
    """The other characters, if there are any, and the watermarks."""
    places = np.flatnonzero(np.abs(np.sin(2 * glyphs.angles)) > np.sin(2 * _LEAST_SLANT))
    if not len(places):
        return glyphs, []
    lines = [(line, _text_of(glyphs, line)) for line in _slanted_lines(glyphs, places)]
    counts = Counter(text for _, text in lines)
    is_kept, sizes = np.ones(len(glyphs.codes), bool), {}
    for line, text in lines:
        is_tiled = counts[text] >= _TILES and len(text) >= _TILE_CHARS
        if is_tiled or (len(text) > 1 and glyphs.sizes[line[0]] >= _SLANTED_POINTS):
            is_kept[line], sizes[text] = False, float(glyphs.sizes[line[0]])
    return glyphs.only(is_kept) if is_kept.any() else None, [_watermark(*item) for item in sizes.items()]


def _slanted_lines(glyphs: Glyphs, places: Array) -> list[Array]:
    left, top, right, bottom = glyphs.boxes[places].T
    centres = (left + right) / 2 + 1j * (top + bottom) / 2
    # Each step from one character to the next, turned so that its real part runs along the line.
    steps = np.diff(centres) * np.exp(-1j * glyphs.angles[places[1:]]) / glyphs.sizes[places[1:]]
    breaks = (np.abs(steps.real) > _STEP_ALONG) | (np.abs(steps.imag) > _STEP_ASIDE)
    return [places[start:end] for start, end in pairwise([0, *np.flatnonzero(breaks) + 1, len(places)])]


def _text_of(glyphs: Glyphs, line: Array) -> str:
    """PDFium puts line breaks between slanted letters that are drawn one by one, so those are no spaces."""
    characters = zip(glyphs.before[line].tolist(), glyphs.codes[line].tolist(), strict=True)
    return printable("".join(" " * (before not in (0, ord("\n"))) + chr(code) for before, code in characters))


def split_horizontal_watermarks(spans: list[Span]) -> tuple[list[Span], list[Paragraph]]:
    """The other spans, and the large words that are printed across them."""
    least = _HORIZONTAL_SCALE * median(span.size for span in spans) if spans else 0
    large = [span for span in spans if span.size > least and sum(map(str.isalpha, span.text)) > 1]
    marks = [span for span in large[:_MAX_LARGE_SPANS] if _lies_over_text(span, spans)]
    if not marks:
        return spans, []
    return [span for span in spans if span not in marks], [
        _watermark(printable(m.text), m.size) for m in marks
    ]


def _lies_over_text(mark: Span, spans: list[Span]) -> bool:
    small = (span for span in spans if _HORIZONTAL_SCALE * span.size < mark.size)
    covered = (one for one in small if mark.top < one.top and one.bottom < mark.baseline)
    return sum(mark.shared_width(span) > mark.size / 2 for span in covered) >= _SPANS_COVERED


def _watermark(text: str, size: float) -> Paragraph:
    return Paragraph(0, 0, 0, 0, "watermark", text, text, size)
