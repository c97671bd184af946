"""What lies over a page and is not in its text: links, form values, typed-on notes and strikeouts."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from fetchwell.conversion.pdf.geometry import PageTransform, Rect
from fetchwell.conversion.pdf.spans import MIDLINE, Span, span_in

_MAX_ANNOTATIONS = 2_000
_TICKED = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_FILLED = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_VALUE_SIZE = 10.0


class Annotations(NamedTuple):
    links: list[tuple[Rect, str]]
    """Each link's area and address."""
    values: list[Span]
    """Each in the place where it shows."""
    strikeouts: list[Rect]
    """The lines that a reviewer drew through text."""


def read_annotations(page: pdfium.PdfPage, view: PageTransform) -> Annotations:
    links, values, strikeouts = Annotations([], [], [])
    for index in range(min(raw.FPDFPage_GetAnnotCount(page), _MAX_ANNOTATIONS)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        try:
            kind = raw.FPDFAnnot_GetSubtype(annotation)
            if kind == raw.FPDF_ANNOT_LINK:
                if address := _address(page.pdf, annotation):
                    links += [(area, address) for area in _areas(annotation, view)]
            elif kind == raw.FPDF_ANNOT_STRIKEOUT and not raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
                strikeouts += [
                    Rect(area.left, area.y, area.right, area.y) for area in _areas(annotation, view)
                ]
            elif value := " ".join(_value(page.pdf, annotation, kind).split()):
                values.append(_value_span(value, _rect(annotation, view)))
        finally:
            raw.FPDFPage_CloseAnnot(annotation)
    return Annotations(links[:_MAX_ANNOTATIONS], values, strikeouts[:_MAX_ANNOTATIONS])


def _address(pdf: pdfium.PdfDocument, annotation: Any) -> str:
    action = raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(annotation))
    if not action or raw.FPDFAction_GetType(action) != raw.PDFACTION_URI:
        return ""
    buffer = ctypes.create_string_buffer(raw.FPDFAction_GetURIPath(pdf, action, None, 0) + 1)
    raw.FPDFAction_GetURIPath(pdf, action, buffer, len(buffer))
    return buffer.value.decode(errors="replace")


def _areas(annotation: Any, view: PageTransform) -> Iterator[Rect]:
    """A link that wraps has an area for each line, and its rectangle covers other words too."""
    corners = raw.FS_QUADPOINTSF()
    count = min(raw.FPDFAnnot_CountAttachmentPoints(annotation), _MAX_ANNOTATIONS)
    if count < 2:
        yield _rect(annotation, view)
        return
    for index in range(count):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, index, corners)
        xs, ys = (corners.x1, corners.x2, corners.x3), (corners.y1, corners.y2, corners.y3)
        yield view.rect(min(xs), min(ys), max(xs), max(ys))


def _rect(annotation: Any, view: PageTransform) -> Rect:
    rect = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, rect)
    return view.rect(rect.left, rect.top, rect.right, rect.bottom)


def _value(pdf: pdfium.PdfDocument, annotation: Any, kind: int) -> str:
    if raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
        return ""
    if kind == raw.FPDF_ANNOT_FREETEXT:
        return _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
    if kind != raw.FPDF_ANNOT_WIDGET:
        return ""
    form = pdf.formenv
    field = raw.FPDFAnnot_GetFormFieldType(form, annotation) if form else -1
    if field < 0:
        # The file does not list this field in its form, but viewers show it all the same.
        return _string(raw.FPDFAnnot_GetStringValue, annotation, b"V")
    if field in _TICKED:
        return "☒" if raw.FPDFAnnot_IsChecked(form, annotation) else "☐"
    if (
        field not in _FILLED
        or raw.FPDFAnnot_GetFormFieldFlags(form, annotation) & raw.FPDF_FORMFLAG_TEXT_PASSWORD
    ):
        return ""
    # A choice's value is a code, and its label is what shows.
    options = range(min(raw.FPDFAnnot_GetOptionCount(form, annotation), _MAX_ANNOTATIONS))
    chosen = [index for index in options if raw.FPDFAnnot_IsOptionSelected(form, annotation, index)]
    labels = ", ".join(_string(raw.FPDFAnnot_GetOptionLabel, form, annotation, index) for index in chosen)
    return labels or _string(raw.FPDFAnnot_GetFormFieldValue, form, annotation)


def _string(function: Any, *arguments: Any) -> str:
    buffer = ctypes.create_string_buffer(max(function(*arguments, None, 0), 2))
    function(*arguments, ctypes.cast(buffer, ctypes.POINTER(ctypes.c_ushort)), len(buffer))
    return buffer.raw[:-2].decode("utf-16-le", "replace")


def _value_span(value: str, field: Rect) -> Span:
    field.right = min(field.right, field.left + len(value) * _VALUE_SIZE / 2)
    baseline = min(field.y, field.top + _VALUE_SIZE) + MIDLINE * _VALUE_SIZE
    return span_in(field, value, _VALUE_SIZE, baseline)
