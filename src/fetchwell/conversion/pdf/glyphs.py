"""Asks PDFium for every character of a page, with its place, size and font, as arrays."""

from __future__ import annotations

import ctypes
import re
import sys
from collections import deque
from collections.abc import Iterable
from ctypes import c_double, c_int, c_size_t, c_uint, c_void_p
from functools import lru_cache
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
import pypdfium2 as pdfium
from numpy.typing import NDArray
from pypdfium2 import raw

Array = NDArray[Any]

_BOLD_NAME = re.compile(
    r"bold|black|heavy|demi|-medi$|-medi(?!um)|[-,]bd|^(?:cm|sf|ec)(?:ss)?bx|-w[6-9]", re.I
)
_WEIGHT_IN_NAME = re.compile(r"regular|roman|light|book|medium|ital|^cm|^sf", re.IGNORECASE)
_MONOSPACED_NAME = re.compile(
    r"mono(?!type)|courier|consol|menlo|monaco|typewriter|code(?:pro|-|$)|nimbusmon|^(?:cm|sf|ec|tx|t1x)\w?\w?tt",
    re.IGNORECASE,
)
_MATHS_NAME = re.compile("math|^cm(?:mi|sy|ex)", re.IGNORECASE)
_BOLD_WEIGHT = 600
_SAMPLE_STEP = 6
# PDFium puts one of these for a hyphen that ends a line.
_LINE_END_HYPHENS = (0x02, 0xFFFE)
_SPACES = (0x09, 0x20, 0xA0, *range(0x2000, 0x200B), 0x202F, 0x3000)
_IS_BLANK = np.zeros(0x3002, bool)
_IS_BLANK[[0, 0x0A, 0x0D, *_SPACES]] = True

# In points. Sizes are kept within this range, so that a damaged file causes no division by zero or overflow.
_SMALLEST_SIZE, _LARGEST_SIZE = 0.01, 1e4
_FONT_NAME_BYTES = 256


def by_address(function: Any, result: Any, *arguments: Any) -> Any:
    """A PDFium function that takes plain addresses, so that it can write straight into an array."""
    return ctypes.cast(function, ctypes.PYFUNCTYPE(result, *arguments))


_code_of = by_address(raw.FPDFText_GetUnicode, c_uint, c_void_p, c_int)
_box_of = by_address(raw.FPDFText_GetLooseCharBox, c_int, c_void_p, c_int, c_void_p)
_object_of = by_address(raw.FPDFText_GetTextObject, c_size_t, c_void_p, c_int)
_matrix_of = by_address(raw.FPDFText_GetMatrix, c_int, c_void_p, c_int, c_void_p)
_origin_of = by_address(raw.FPDFText_GetCharOrigin, c_int, c_void_p, c_int, c_void_p, c_void_p)
_size_of = by_address(raw.FPDFText_GetFontSize, c_double, c_void_p, c_int)
_font_of = by_address(raw.FPDFTextObj_GetFont, c_size_t, c_void_p)


class Font(NamedTuple):
    name: str = ""
    bold: bool = False
    monospaced: bool = False
    mathematical: bool = False


class Glyphs(NamedTuple):
    """The characters that are not white space, in drawing order. Each array has one row for each."""

    codes: Array
    boxes: Array
    """Left, top, right and bottom in the PDF's own coordinates."""
    origins: Array
    """A point on the character's baseline."""
    sizes: Array
    turns: Array
    """Clockwise quarter turns that would make it upright."""
    angles: Array
    """The angle of its baseline, in radians."""
    font_numbers: Array
    before: Array
    """The white space before it: 0 for none, or its code."""
    fonts: list[Font]

    def only(self, chosen: Array) -> Glyphs:
        return Glyphs._make([*(array[chosen] for array in self[:-1]), self.fonts])


def read_glyphs(text_page: pdfium.PdfTextPage) -> Glyphs | None:
    handle = ctypes.cast(text_page.raw, c_void_p).value
    codes = _codes(text_page, handle)
    places = np.flatnonzero(~_IS_BLANK[np.minimum(codes, len(_IS_BLANK) - 1)])
    if not len(places):
        return None
    indexes = places.tolist()
    boxes = np.zeros((len(places), 4), np.float32)
    _run(map(_box_of, repeat(handle), indexes, _addresses(boxes)))

    # A text object has one font, size and baseline, so only its first character is asked for those.
    objects = _objects(handle, places)
    is_first = np.append(True, objects[1:] != objects[:-1])
    firsts, owner = places[is_first].tolist(), np.cumsum(is_first) - 1
    matrices, origins = np.zeros((len(firsts), 6), np.float32), np.zeros((len(firsts), 2))
    _run(map(_matrix_of, repeat(handle), firsts, _addresses(matrices)))
    _run(map(_origin_of, repeat(handle), firsts, _addresses(origins), _addresses(origins[:, 1])))
    sizes = np.fromiter(map(_size_of, repeat(handle), firsts), float, len(firsts))
    a, b, c, d = np.nan_to_num(matrices[:, :4].T.astype(float)) * np.where(sizes < 0, -1, 1)
    sizes = np.abs(sizes * (a * d - b * c)) / np.maximum(np.hypot(a, b), 1e-9)
    angles = np.arctan2(b, a)
    turns = np.round(angles / (np.pi / 2)).astype(int) % 4
    font_handles = np.fromiter(map(_font_of, objects[is_first].tolist()), np.uint64, len(firsts))
    _, examples, font_numbers = np.unique(font_handles, return_index=True, return_inverse=True)

    before = np.where(np.diff(places, prepend=places[0] - 1) > 1, codes[places - 1], 0)
    fonts = [_font(text_page, firsts[example]) for example in examples]
    return Glyphs(
        codes[places],
        np.nan_to_num(boxes).astype(float),
        np.nan_to_num(origins)[owner],
        np.clip(np.nan_to_num(sizes), _SMALLEST_SIZE, _LARGEST_SIZE)[owner],
        turns[owner],
        angles[owner],
        font_numbers[owner],
        before,
        fonts,
    )


def _objects(handle: int | None, places: Array) -> Array:
    """The text object of each character. An object's characters are consecutive, so few need be asked."""

    def ask(chosen: Array) -> Array:
        return np.fromiter(map(_object_of, repeat(handle), chosen.tolist()), np.uint64, len(chosen))

    samples = ask(np.append(places[::_SAMPLE_STEP], places[-1]))
    objects = np.repeat(samples[:-1], _SAMPLE_STEP)[: len(places)]
    is_unsure = np.repeat(samples[:-1] != samples[1:], _SAMPLE_STEP)[: len(places)]
    is_unsure[::_SAMPLE_STEP] = False
    objects[is_unsure] = ask(places[is_unsure])
    return objects


def _codes(text_page: pdfium.PdfTextPage, handle: int | None) -> Array:
    count = max(raw.FPDFText_CountChars(text_page), 0)
    units = np.zeros(2 * count + 1, np.uint16)
    written = raw.FPDFText_GetText(text_page, 0, count, units.ctypes.data_as(ctypes.POINTER(ctypes.c_ushort)))
    codes = units[:count].astype(np.uint32)
    # The text leaves out control characters, which have boxes all the same, and may split others in two.
    has_surrogates = (codes >> 11 == 0xD800 >> 11).any()
    if written != count + 1 or has_surrogates:
        codes = np.fromiter(map(_code_of, repeat(handle), range(count)), np.uint32, count)
    codes[(codes == _LINE_END_HYPHENS[0]) | (codes == _LINE_END_HYPHENS[1])] = ord("-")
    codes[codes > sys.maxunicode] = ord("\N{REPLACEMENT CHARACTER}")
    return codes


def _font(text_page: pdfium.PdfTextPage, index: int) -> Font:
    buffer = ctypes.create_string_buffer(_FONT_NAME_BYTES)
    raw.FPDFText_GetFontInfo(text_page, index, buffer, len(buffer), None)
    name = buffer.value.decode("latin-1").rpartition("+")[2]
    return _font_named(name, raw.FPDFText_GetFontWeight(text_page, index))


@lru_cache(maxsize=256)
def _font_named(name: str, weight: int) -> Font:
    # PDFium guesses the weight from the width of the stems, which many fonts state wrongly.
    is_heavy = not _WEIGHT_IN_NAME.search(name) and weight >= _BOLD_WEIGHT
    is_bold = bool(_BOLD_NAME.search(name)) or is_heavy
    return Font(name, is_bold, bool(_MONOSPACED_NAME.search(name)), bool(_MATHS_NAME.search(name)))


def _addresses(array: Array) -> range:
    return range(array.ctypes.data, array.ctypes.data + len(array) * array.strides[0], array.strides[0])


def _run(calls: Iterable[object]) -> None:
    deque(calls, maxlen=0)
