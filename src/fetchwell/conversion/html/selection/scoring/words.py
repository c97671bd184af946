"""Splits many texts into hashed words at once, with array operations alone."""

from __future__ import annotations

from functools import cache

import numpy as np

from fetchwell.conversion.html.selection.scoring.ranges import Array, Ranges

HASH_BITS = 18
_STEM = 7
"""A word is known by this many letters."""
_STEM_MASKS = np.array([(1 << 8 * letters) - 1 for letters in range(_STEM + 1)], np.uint64)
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)

# The first four kinds of character make up words.
_LOWER, _UPPER, _DIGIT, _IDEOGRAPH, _SPACE, _OTHER = range(6)
_PUNCTUATION = (".!。！", ",;，、；", "?？", ":：", "$€£¥%₹￥", "|•·»›>/→←©", "\"'“”‘’„«()", "…")
_KINDS = _OTHER + 1 + len(_PUNCTUATION)


@cache
def _characters() -> Array:
    """For each character, its kind in the high byte, and in the low one a byte to stand for it."""
    codes = np.arange(0x10000, dtype=np.uint16)
    kinds = np.full(0x10000, _OTHER, np.uint16)
    stand_ins = (codes ^ (codes >> 8) * 167) & 0xFF
    for first, last, kind in (
        ("\0", " ", _SPACE),
        ("0", "9", _DIGIT),
        ("A", "Z", _UPPER),
        ("a", "z", _LOWER),
        ("\xc0", "\u1fff", _LOWER),
        ("\u3040", "\ud7af", _IDEOGRAPH),
    ):
        kinds[ord(first) : ord(last) + 1] = kind
    for kind, marks in enumerate(_PUNCTUATION, _OTHER + 1):
        kinds[list(map(ord, marks))] = kind
    stand_ins[kinds == _UPPER] |= ord("a") - ord("A")
    stand_ins[kinds == _DIGIT] = ord("0")
    return kinds << 8 | stand_ins


class Words:
    """Case is ignored, a number is known by its length, and each ideograph with the next is a word."""

    def __init__(self, texts: list[str]) -> None:
        joined = "\n".join(("", *texts, " " * 8))
        found = _characters().take(
            np.frombuffer(joined.encode("utf-32-le", "replace"), np.uint32), mode="clip"
        )
        self._kinds = kinds = (found >> 8).astype(np.uint8)
        self._spans = np.fromiter(map(len, texts), np.int64, len(texts)) + 1
        self._ends = self._spans.cumsum()

        # A capital after a small letter starts a word, as in class names.
        before, after = kinds[:-1], kinds[1:]
        breaks = ~(((before <= _UPPER) & (after <= before)) | ((before == _DIGIT) & (after == _DIGIT)))
        first = ((after <= _IDEOGRAPH) & breaks).nonzero()[0] + 1
        ends = ((before <= _IDEOGRAPH) & breaks).nonzero()[0] + 1
        ideographs = kinds.take(first) == _IDEOGRAPH
        lengths = ends - first + ideographs

        # Eight bytes from each character on, read as one number.
        windows = np.ndarray(len(found) - 7, "<u8", found.astype(np.uint8), strides=(1,))
        stems = windows[first] & _STEM_MASKS.take(lengths, mode="clip")
        self.hashes: Array = ((stems * _GOLDEN_RATIO) >> np.uint64(64 - HASH_BITS)).view(np.int64)
        self.significant: Array = (lengths > 3) | ideographs
        """Short words say little of a text's subject."""
        self.of_texts = Ranges(first.searchsorted(self._ends - self._spans), first.searchsorted(self._ends))

    def openings(self, skip: int, most: int) -> tuple[Array, Ranges]:
        """The first few words of each text but the first `skip`, and each text's run of them."""
        start = self.of_texts.start[skip:]
        counts = np.minimum(self.of_texts.end[skip:] - start, most)
        ends = counts.cumsum()
        indices = np.arange(ends[-1]) + (start - ends + counts).repeat(counts)
        return self.hashes.take(indices), Ranges(ends - counts, ends)

    def character_columns(self, skip: int) -> tuple[Array, Array]:
        """For each kind of character: its share of each text but the first `skip`, and if it is last."""
        spans, ends = self._spans[skip:], self._ends[skip:]
        cells = (
            np.arange(0, len(spans) * _KINDS, _KINDS).repeat(spans)
            + self._kinds[ends[0] - spans[0] : ends[-1]]
        )
        counts = np.bincount(cells, minlength=len(spans) * _KINDS).reshape(-1, _KINDS).T
        return np.sqrt(counts / spans), self._kinds.take(ends - 1) == np.arange(_KINDS)[:, None]
