"""Writing systems: the reading order of Arabic and Hebrew, and no spaces in Chinese and Japanese."""

from __future__ import annotations

import re
import unicodedata

import numpy as np

from fetchwell.conversion.pdf.glyphs import Array

_RIGHT_TO_LEFT = ((0x0590, 0x065F), (0x066E, 0x06EF), (0x06FA, 0x08FF), (0xFB1D, 0xFDFF), (0xFE70, 0xFEFC))
_UNSPACED = ((0x2E80, 0x312F), (0x3190, 0x9FFF), (0xF900, 0xFAFF), (0xFF01, 0xFF9F))


def _any_of(ranges: tuple[tuple[int, int], ...]) -> str:
    return "".join(f"{chr(first)}-{chr(last)}" for first, last in ranges)


RIGHT_TO_LEFT = re.compile(f"[{_any_of(_RIGHT_TO_LEFT)}]")
UNSPACED = re.compile(f"[{_any_of(_UNSPACED)}]")

_LEFT_TO_RIGHT_LETTER = rf"[^\W\d_{_any_of(_RIGHT_TO_LEFT)}]"
_NUMBER = r"[$€£]?\d+(?:[.,:/٫٬^-]\d+)*%?"
# Words keep their order among themselves, and so does a number that follows them. Other numbers stand alone.
_LEFT_TO_RIGHT_RUN = re.compile(
    rf"\d*{_LEFT_TO_RIGHT_LETTER}(?:[^{_any_of(_RIGHT_TO_LEFT)}]*(?:{_LEFT_TO_RIGHT_LETTER}|\d))?|{_NUMBER}"
)
_RIGHT_TO_LEFT_RUN = re.compile(
    rf"{RIGHT_TO_LEFT.pattern}(?:(?:(?!{_LEFT_TO_RIGHT_LETTER}).)*{RIGHT_TO_LEFT.pattern})?"
)
_BRACKET = re.compile(r"(?<!\S)[)\]](?=\w)|(?<=[^\s(\[])[(\[](?!\w)")
_MIRRORED = {"(": ")", ")": "(", "[": "]", "]": "["}
# Fonts map glyphs to ligatures, Kangxi radicals and Arabic letter shapes, which no one types in a search.
_LOOK_ALIKES = re.compile("[\u2f00-\u2fd5\ufb00-\ufdff\ufe70-\ufefc]+")
_COMBINING = re.compile(".[\u0300-\u036f]+")
_SURROGATE = re.compile("[\ud800-\udfff]")


def is_right_to_left(codes: Array) -> Array:
    return _within(codes, _RIGHT_TO_LEFT)


def is_unspaced(codes: Array) -> Array:
    return _within(codes, _UNSPACED)


def _within(codes: Array, ranges: tuple[tuple[int, int], ...]) -> Array:
    found = np.zeros(len(codes), bool)
    if len(codes) and codes.max() >= ranges[0][0]:
        for first, last in ranges:
            found |= (first <= codes) & (codes <= last)
    return found


def reads_right_to_left(text: str) -> bool:
    if text.isascii() or not (backwards := len(RIGHT_TO_LEFT.findall(text))):
        return False
    return 2 * backwards >= sum(map(str.isalpha, text))


def reading_order(line: str, right_to_left: bool) -> list[int]:
    """The places of a line's characters, which are given from left to right, in the order they are read."""
    order = list(range(len(line)))
    for run in (_LEFT_TO_RIGHT_RUN if right_to_left else _RIGHT_TO_LEFT_RUN).finditer(line):
        start, end = run.span()
        if right_to_left:
            order[start:end] = reversed(order[start:end])
        else:
            order[start:end] = [start + place for place in reading_order(run[0], True)]
    return order[::-1] if right_to_left else order


def with_brackets_facing_in(text: str) -> str:
    """In right-to-left text a PDF may name a bracket by its shape or its meaning. Its place tells which."""
    return _BRACKET.sub(lambda bracket: _MIRRORED[bracket[0]], text)


def as_typed(text: str) -> str:
    """The characters that someone would type for this text."""
    if text.isascii():
        return text
    if _SURROGATE.search(text):
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = _COMBINING.sub(lambda match: unicodedata.normalize("NFC", match[0]), text)
    return _LOOK_ALIKES.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
