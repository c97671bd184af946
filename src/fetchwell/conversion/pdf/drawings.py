"""Reads what a page draws besides its text: rules, bars, and bullets that are shapes."""

from __future__ import annotations

import ctypes
from collections import Counter
from collections.abc import Iterator
from ctypes import c_float, c_int, c_size_t, c_void_p
from itertools import islice, repeat
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from fetchwell.conversion.pdf.geometry import PageTransform, Rect
from fetchwell.conversion.pdf.glyphs import by_address
from fetchwell.core.budget import spend

THIN = 3.0
"""In points. A rule is thinner than this, and two rules that are closer are one."""

# In points.
_LARGEST_DOT = 8.0
_THICKEST_BAR = 8.0
# A map or a plot can have millions of strokes, and a table never needs that many.
_MAX_PATHS = 6_000
_MAX_SEGMENTS = 12_000
_MAX_FORM_DEPTH = 4
# Text that is drawn as shapes has at least this many filled paths with this many segments or more. They come
# in this many different lengths, which the marks of a scatter plot do not.
_OUTLINED_LETTERS = 200
_LETTER_SEGMENTS = 10
_LETTER_SHAPES = 10

_page_object = by_address(raw.FPDFPage_GetObject, c_size_t, c_void_p, c_int)
_form_object = by_address(raw.FPDFFormObj_GetObject, c_size_t, c_void_p, ctypes.c_ulong)
_form_size = by_address(raw.FPDFFormObj_CountObjects, c_int, c_void_p)
_type_of = by_address(raw.FPDFPageObj_GetType, c_int, c_void_p)

# A dot is at least this many points across, and its shorter side is at least this share of its longer.
_SMALLEST_DOT = 1.5
_ROUNDNESS = 0.8


class Drawings(NamedTuple):
    strokes: list[Rect]
    """The box around each straight line, and around each shape that is as thin as a line."""
    bars: list[Rect]
    """The horizontal strokes that are no part of a larger shape, as those of a strikeout or a fraction."""
    dots: list[Rect]
    """Small shapes that are as wide as they are high."""


def read_drawings(page: pdfium.PdfPage, view: PageTransform) -> Drawings:
    drawings, segments_left = Drawings([], [], []), _MAX_SEGMENTS
    left, bottom, right, top = c_float(), c_float(), c_float(), c_float()
    for path, placement in _page_paths(page):
        spend()
        raw.FPDFPageObj_GetBounds(path, left, bottom, right, top)
        corners = *placement.on_point(left.value, bottom.value), *placement.on_point(right.value, top.value)
        box = view.rect(*corners)
        shorter, longer = sorted((box.width, box.height))
        if box.height < min(box.width, _THICKEST_BAR):
            drawings.bars.append(box)
        if longer < _LARGEST_DOT and shorter > max(_ROUNDNESS * longer, _SMALLEST_DOT):
            drawings.dots.append(box)
        elif shorter < THIN:
            drawings.strokes.append(box)
        elif (count := raw.FPDFPath_CountSegments(path)) <= segments_left and _is_stroked(path):
            segments_left -= count
            lines = _straight_lines(path, count, _matrix_of(path).multiply(placement))
            drawings.strokes.extend(view.rect(*line) for line in lines)
    return drawings


def has_outlined_text(page: pdfium.PdfPage) -> bool:
    """Designers often turn letters into shapes, which only OCR can read."""
    counts = (raw.FPDFPath_CountSegments(path) for path, _ in _page_paths(page) if not _is_stroked(path))
    shapes = Counter(count for count in counts if count >= _LETTER_SEGMENTS)
    return shapes.total() >= _OUTLINED_LETTERS and len(shapes) >= _LETTER_SHAPES


def _page_paths(page: pdfium.PdfPage) -> Iterator[tuple[Any, pdfium.PdfMatrix]]:
    handle = ctypes.cast(page.raw, c_void_p).value
    objects = map(_page_object, repeat(handle), range(raw.FPDFPage_CountObjects(page)))
    return islice(_paths(objects, pdfium.PdfMatrix(), _MAX_FORM_DEPTH), _MAX_PATHS)


def _paths(
    objects: Iterator[int], placement: pdfium.PdfMatrix, depth_left: int
) -> Iterator[tuple[Any, pdfium.PdfMatrix]]:
    """Each path, with the matrix that puts the form that holds it on the page."""
    for address in objects:
        kind = _type_of(address)
        if kind == raw.FPDF_PAGEOBJ_PATH:
            yield ctypes.cast(address, raw.FPDF_PAGEOBJECT), placement
        elif kind == raw.FPDF_PAGEOBJ_FORM and depth_left:
            spend()
            inner = map(_form_object, repeat(address), range(_form_size(address)))
            matrix = _matrix_of(ctypes.cast(address, raw.FPDF_PAGEOBJECT))
            yield from _paths(inner, matrix.multiply(placement), depth_left - 1)


def _matrix_of(page_object: Any) -> pdfium.PdfMatrix:
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(page_object, matrix)
    return pdfium.PdfMatrix.from_raw(matrix)


def _is_stroked(path: Any) -> bool:
    """The edges of a shape that is only filled are shading, and not rules."""
    fill, stroke = c_int(), c_int()
    raw.FPDFPath_GetDrawMode(path, fill, stroke)
    return bool(stroke.value)


def _straight_lines(
    path: Any, count: int, matrix: pdfium.PdfMatrix
) -> Iterator[tuple[float, float, float, float]]:
    x, y = c_float(), c_float()
    first = last = (0.0, 0.0)
    for index in range(count):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        point, kind = matrix.on_point(x.value, y.value), raw.FPDFPathSegment_GetType(segment)
        if kind == raw.FPDF_SEGMENT_MOVETO:
            first = point
        elif kind == raw.FPDF_SEGMENT_LINETO:
            yield (last[0], last[1], point[0], point[1])
        if raw.FPDFPathSegment_GetClose(segment):
            yield (point[0], point[1], first[0], first[1])
        last = point
