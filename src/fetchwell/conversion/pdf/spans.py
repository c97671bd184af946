"""Cuts a page's characters into spans: stretches of one line in one style, with no wide gap inside."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from string import ascii_lowercase

import numpy as np

from fetchwell.conversion.pdf.geometry import PageTransform, Rect, edges_around
from fetchwell.conversion.pdf.glyphs import Array, Font, Glyphs
from fetchwell.conversion.pdf.writing_systems import is_right_to_left, is_unspaced

# Distances are in ems, which are multiples of the font size.
WORD_GAP = 0.2
_SPAN_GAP = 0.75
_ASCENT, _DESCENT = 0.75, 0.2
_END_OF_ALPHABETS = 0x0590
STRUCK_OUT = "\ufdd3"
"""Stands before the address in `Span.link`, or alone there, where a line is drawn through the text."""
_WORD = re.compile(r"\S+")
# In ems: the widths of a monospaced font's letters, and how much they may differ. The Latin letters of
# Chinese and Japanese fonts are all half an em wide, and are used for prose.
_FIXED_PITCH = (0.51, 0.65)
_PITCH_DRIFT = 0.03
_LETTERS_MEASURED = 6
# Only this share of the letters is compared, since the box of a w may reach beyond its place.
_USUAL_LETTERS = 0.75
_NARROW_LETTER, _OTHER_LETTER = 1, 2
_LETTER_WIDTH = np.zeros(129, int)
_LETTER_WIDTH[list(map(ord, ascii_lowercase))] = _OTHER_LETTER
_LETTER_WIDTH[list(map(ord, "iltr"))] = _NARROW_LETTER
_ACCENTS = {
    ord(accent): ord(unicodedata.lookup(f"COMBINING {name}"))
    for accent, name in {
        "`": "GRAVE ACCENT",
        "´": "ACUTE ACCENT",
        "ˆ": "CIRCUMFLEX ACCENT",
        "˜": "TILDE",
        "¯": "MACRON",
        "˘": "BREVE",
        "˙": "DOT ABOVE",
        "¨": "DIAERESIS",
        "˚": "RING ABOVE",
        "˝": "DOUBLE ACUTE ACCENT",
        "ˇ": "CARON",
        "¸": "CEDILLA",
    }.items()
}
_IS_ACCENT = np.isin(np.arange(max(_ACCENTS) + 2), list(_ACCENTS))

MIDLINE = 0.3
"""In ems: how far above its baseline the middle of a letter lies."""
# A span ends where the next character goes back by more ems than this, where the baseline moves by this many,
# or where the size changes by this share.
_BACKWARD_STEP = 1.5
_BASELINE_SHIFT = 0.12
_SIZE_CHANGE = 0.05
# In ems: the gap below which two letters touch, and the step in baseline that starts another line.
_LETTER_GAP = WORD_GAP / 4
_LINE_STEP = 0.7
# In ems: in vertical writing, the step down to the next character, and how far it may vary.
_VERTICAL_STEP = 1.1
_VERTICAL_STEP_DRIFT = 0.4
_VERTICAL_SIDE_DRIFT = 0.3
# A page is written vertically if most of its steps, and more than this many, are of that kind.
_VERTICAL_CHARS = 10
_ANTICLOCKWISE = 3
# In ems. A font whose usual letter is narrower or wider than this has its size wrong.
_NARROWEST_LETTER, _WIDEST_LETTER = 0.2, 1.3
# A right-to-left letter is sorted by a point this share of its width from its right edge.
_SORTING_POINT = 0.1


@dataclass(slots=True, eq=False)
class Span(Rect):
    text: str
    """Its characters from left to right, even in a script that is read the other way."""
    size: float
    baseline: float
    font: Font
    link: str = ""
    spaced: bool | None = None
    """Whether a space separates it from the span before. None leaves that to the gap between them."""
    rotated: bool = False
    """It runs across the page's other text, as the label of a chart's axis does."""
    edges: Array | None = None
    """The left and right of each character of `text`."""

    def words(self) -> Iterator[Span]:
        if self.edges is None or self.rotated or " " not in self.text:
            yield self
            return
        edges = self.edges.tolist()
        for word in _WORD.finditer(self.text):
            start, end = word.span()
            box = edges[start][0], self.top, edges[end - 1][1], self.bottom
            yield Span(
                *box, word[0], self.size, self.baseline, self.font, self.link, start > 0 or self.spaced
            )


def span_in(rect: Rect, text: str, size: float, baseline: float) -> Span:
    """For text that is not drawn on the page: a form's value, or what OCR read."""
    top, bottom = baseline - _ASCENT * size, baseline + _DESCENT * size
    return Span(rect.left, top, rect.right, bottom, text, size, baseline, Font(), spaced=True)


def upright_turns(glyphs: Glyphs) -> int:
    """The clockwise quarter turns that make most of the text upright."""
    _turn_vertical_writing(glyphs)
    return int(np.bincount(glyphs.turns).argmax())


def _turn_vertical_writing(glyphs: Glyphs) -> None:
    """Chinese or Japanese that is written downwards is laid out just like a page that lies on its side."""
    left, top, right, _ = glyphs.boxes.T
    sizes = glyphs.sizes[1:]
    goes_down = np.abs(np.diff(left)) < _VERTICAL_SIDE_DRIFT * sizes
    goes_down &= np.abs(-np.diff(top) / sizes - _VERTICAL_STEP) < _VERTICAL_STEP_DRIFT
    goes_down &= is_unspaced(glyphs.codes[1:]) & (glyphs.turns[1:] == 0)
    if goes_down.sum() > max(len(sizes) / 2, _VERTICAL_CHARS):
        glyphs.turns[:] = _ANTICLOCKWISE
        glyphs.origins[:, 0] = (left + right) / 2 - MIDLINE * glyphs.sizes


def spans_of(glyphs: Glyphs, view: PageTransform, links: list[tuple[Rect, str]]) -> list[Span]:
    left, right, baseline = _along_own_lines(glyphs, view)
    sizes = _true_sizes(glyphs, right - left)
    styles = _with_fixed_pitch_measured(glyphs, (right - left) / sizes)
    link_numbers = np.zeros(len(left), int)
    for number, (rect, _) in enumerate(links, 1):
        x, y = (left + right) / 2, baseline - MIDLINE * sizes
        link_numbers[(rect.left <= x) & (x <= rect.right) & (rect.top <= y) & (y <= rect.bottom)] = number

    codes, before = glyphs.codes.copy(), glyphs.before.copy()
    _combine_accents(codes, before, left, right)
    order, by_gap = _visual_order(codes, left, right, baseline, sizes)
    by_gap |= before[order] == ord("\n")
    codes, left, right, baseline, sizes = (array[order] for array in (codes, left, right, baseline, sizes))
    fonts, turns, link_numbers = glyphs.font_numbers[order], glyphs.turns[order], link_numbers[order]
    is_maths = np.array([font.mathematical for font in glyphs.fonts])
    gap = (left - np.append(left[0], right[:-1])) / sizes
    spaced = np.where(by_gap, gap > WORD_GAP, before[order] > 0)
    spaced |= _unmarked_word_gaps(gap, spaced) & (codes < _END_OF_ALPHABETS) & ~is_maths[fonts]
    # Justified Chinese and Japanese have gaps between characters, which PDFium takes for spaces.
    unspaced = is_unspaced(codes)
    spaced[1:] &= ~(unspaced[1:] & unspaced[:-1] & (gap[1:] < WORD_GAP))

    breaks = (gap[1:] > _SPAN_GAP) | (gap[1:] < -_BACKWARD_STEP)
    breaks |= np.abs(np.diff(baseline)) > _BASELINE_SHIFT * sizes[1:]
    breaks |= (np.diff(fonts) != 0) | (np.diff(turns) != 0) | (np.diff(link_numbers) != 0)
    breaks |= np.abs(np.diff(sizes)) > _SIZE_CHANGE * sizes[1:]
    starts = np.append(0, np.flatnonzero(breaks) + 1)

    places = np.arange(len(codes)) + np.cumsum(spaced)
    letters, edges = np.full(places[-1] + 1, ord(" "), "<u4"), np.zeros((places[-1] + 1, 2))
    letters[places], edges[places, 0], edges[places, 1] = codes, left, right
    text = letters.tobytes().decode("utf-32-le", "surrogatepass")
    targets = ["", *(target for _, target in links)]
    columns = (
        places[starts],
        places[np.append(starts[1:], len(codes)) - 1] + 1,
        np.minimum.reduceat(left, starts),
        np.maximum.reduceat(right, starts),
        *(array[starts] for array in (baseline, sizes, fonts, link_numbers, spaced)),
    )
    spans = []
    for start, end, x0, x1, y, size, font, link, space in zip(*(c.tolist() for c in columns), strict=True):
        top, bottom, style = y - _ASCENT * size, y + _DESCENT * size, styles[font]
        spans.append(Span(x0, top, x1, bottom, text[start:end], size, y, style, targets[link], space))
        spans[-1].edges = edges[start:end]
    for index in np.flatnonzero(turns[starts] != view.turns):
        boxes = glyphs.boxes[order[starts[index] : starts[index + 1] if index + 1 < len(starts) else None]]
        spans[index] = _as_rotated(spans[index], boxes, view)
    return spans


def _unmarked_word_gaps(gap: Array, spaced: Array) -> Array:
    """Ghostscript makes some spaces by character spacing, where PDFium sees none.

    The gaps on either side tell these from a title whose letters are all spaced out.
    """
    is_tight = np.pad(gap < _LETTER_GAP, 1)
    is_tight_or_space = is_tight | np.pad(spaced, 1)
    stands_out = is_tight_or_space[:-2] & is_tight_or_space[2:] & (is_tight[:-2] | is_tight[2:])
    found: Array = (gap > WORD_GAP) & stands_out
    return found


def _as_rotated(span: Span, boxes: Array, view: PageTransform) -> Span:
    rect = view.rect(
        *map(float, (boxes[:, 0].min(), boxes[:, 1].max(), boxes[:, 2].max(), boxes[:, 3].min()))
    )
    return Span(*edges_around([rect]), span.text, span.size, rect.bottom, span.font, span.link, rotated=True)


def _along_own_lines(glyphs: Glyphs, view: PageTransform) -> tuple[Array, Array, Array]:
    """Each character's left, right and baseline, with the page turned so that this character is upright."""
    left, right, baseline = np.zeros((3, len(glyphs.codes)))
    for turns in np.flatnonzero(np.bincount(glyphs.turns)).tolist():
        own, chosen = view._replace(turns=turns), glyphs.turns == turns
        one, other = own.point(*glyphs.boxes.T[:2])[0], own.point(*glyphs.boxes.T[2:])[0]
        np.copyto(left, np.minimum(one, other), where=chosen)
        np.copyto(right, np.maximum(one, other), where=chosen)
        np.copyto(baseline, own.point(*glyphs.origins.T)[1], where=chosen)
    return left, right, baseline


def _true_sizes(glyphs: Glyphs, widths: Array) -> Array:
    """A bitmap font has no name, and a scale of its own. Its letters are about half an em wide."""
    sizes = glyphs.sizes.copy()
    for number, font in enumerate(glyphs.fonts):
        if not font.name and (chosen := glyphs.font_numbers == number).any():
            width = float(np.median(widths[chosen] / sizes[chosen]))
            if width > 0 and not _NARROWEST_LETTER < width < _WIDEST_LETTER:
                sizes[chosen] *= 2 * width
    return sizes


def _with_fixed_pitch_measured(glyphs: Glyphs, widths: Array) -> list[Font]:
    """Many monospaced fonts do not say so in their names, but their i is as wide as their m."""
    fonts = list(glyphs.fonts)
    letters = _LETTER_WIDTH[np.minimum(glyphs.codes, len(_LETTER_WIDTH) - 1)]
    is_fixed = (_FIXED_PITCH[0] < widths) & (widths < _FIXED_PITCH[1])
    for number in set(glyphs.font_numbers[(letters == _NARROW_LETTER) & is_fixed].tolist()):
        if fonts[number].monospaced:
            continue
        chosen = (glyphs.font_numbers == number) & (letters > 0)
        if len(set(glyphs.codes[chosen].tolist())) >= _LETTERS_MEASURED:
            ordered = np.sort(widths[chosen])
            is_even = ordered[int(_USUAL_LETTERS * len(ordered))] - ordered[0] < _PITCH_DRIFT
            fonts[number] = fonts[number]._replace(monospaced=bool(is_even))
    return fonts


def _combine_accents(codes: Array, before: Array, left: Array, right: Array) -> None:
    """TeX draws é as an accent and then an e in the same place."""
    for index in np.flatnonzero(_IS_ACCENT[np.minimum(codes, len(_IS_ACCENT) - 1)]).tolist():
        centre, accent = (left[index] + right[index]) / 2, _ACCENTS.get(int(codes[index]))
        for base in (index + 1, index - 1):
            if accent and 0 <= base < len(codes) and left[base] < centre < right[base]:
                first, second = sorted((index, base))
                letter = ord("i") if codes[base] == ord("ı") else codes[base]
                codes[first], codes[second], before[second] = letter, accent, 0
                left[index], right[index] = left[base], right[base]
                break


def _visual_order(
    codes: Array, left: Array, right: Array, baseline: Array, sizes: Array
) -> tuple[Array, Array]:
    """Sorts each line that has Arabic or Hebrew from left to right, and says which characters those are.

    PDFium's own order for such a line depends on how it was drawn, and reverses some words.
    """
    backwards = is_right_to_left(codes)
    if not backwards.any():
        return np.arange(len(codes)), backwards
    lines = np.append(0, np.cumsum(np.abs(np.diff(baseline)) > _LINE_STEP * sizes[1:]))
    is_sorted = np.isin(lines, lines[backwards])
    # A vowel mark is read after its letter, so it has to come out to the left of it.
    is_mark = np.array([unicodedata.combining(chr(code)) > 0 for code in codes.tolist()])
    places = np.where(is_mark, (left + right) / 2, right - _SORTING_POINT * (right - left))
    # The letters of a ligature share one box, and PDFium has them in reading order.
    ties = np.where(backwards, -1, 1) * np.arange(len(codes))
    return np.lexsort((ties, np.where(is_sorted, places, np.arange(len(codes))), lines)), is_sorted
