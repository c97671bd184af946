"""Reads one page: first its spans from PDFium, and then its blocks in reading order."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import filterfalse, groupby
from operator import attrgetter
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from fetchwell.conversion.pdf.annotations import read_annotations
from fetchwell.conversion.pdf.bullets import with_drawn_bullets
from fetchwell.conversion.pdf.code_lines import set_code_fonts
from fetchwell.conversion.pdf.drawings import has_outlined_text, read_drawings
from fetchwell.conversion.pdf.fractions import with_fractions_joined
from fetchwell.conversion.pdf.geometry import PageTransform, Rect, edges_around
from fetchwell.conversion.pdf.glyphs import read_glyphs
from fetchwell.conversion.pdf.line_text import write_text
from fetchwell.conversion.pdf.lines import Line, lines_of
from fetchwell.conversion.pdf.order import in_reading_order
from fetchwell.conversion.pdf.paragraphs import Paragraph, paragraphs_of
from fetchwell.conversion.pdf.spans import Span, spans_of, upright_turns
from fetchwell.conversion.pdf.strikeouts import find_strikeouts, with_strikeouts_marked
from fetchwell.conversion.pdf.tables.find import PageTables, PdfTable
from fetchwell.conversion.pdf.tables.pairs import with_pairs_as_tables
from fetchwell.conversion.pdf.watermarks import split_diagonal_watermarks, split_horizontal_watermarks
from fetchwell.conversion.pdf.writing_systems import reads_right_to_left

# A scanner may stamp a number or a date anywhere on the picture of a page. A court or an archive may
# add a few lines, within this share of the height from the top or bottom.
_STAMP_CHARS, _MARGIN_STAMP_CHARS = 80, 600
_STAMP_MARGIN = 0.12

# In ems: a line that has run over the foot of the page lies within this gap of the line above it.
_OVERFLOW_GAP = 3


class PageText(NamedTuple):
    spans: list[Span]
    strokes: list[Rect]
    view: PageTransform
    turns: int
    """The quarter turns that the page needs beyond those that it asks for itself."""
    is_scan: bool
    off_page: list[Span]
    """Text that no viewer shows, such as the other half of a spread."""
    watermarks: list[Paragraph]


@dataclass(slots=True, eq=False)
class PdfPage:
    number: int
    view: PageTransform | None
    """None for a page that is damaged."""
    paragraphs: list[Paragraph]
    off_page: Sequence[Paragraph] = ()
    heads: list[Paragraph] = field(default_factory=list)
    """Its watermarks and running heads."""
    feet: list[Paragraph] = field(default_factory=list)

    @property
    def area(self) -> Rect:
        return self.view.page if self.view else Rect(0, 0, 0, 0)

    def has_in_margin(self, paragraph: Paragraph, share: float) -> bool:
        """Whether the paragraph lies within this share of the page's height from its top or bottom."""
        height = self.area.height
        return paragraph.bottom < share * height or paragraph.top > (1 - share) * height


def read_page(pdf: pdfium.PdfDocument, number: int) -> PageText:
    with closing(pdf[number - 1]) as page, closing(page.get_textpage()) as text_page:
        glyphs = read_glyphs(text_page)
        glyphs, diagonal = split_diagonal_watermarks(glyphs) if glyphs else (None, [])
        own_turns = page.get_rotation() // 90
        view = PageTransform(page.get_bbox(), upright_turns(glyphs) if glyphs else own_turns)
        annotations = read_annotations(page, view)
        spans = spans_of(glyphs, view, annotations.links) if glyphs else []
        shown = _on_page(spans, view.page)
        is_scan = _is_picture(page, spans, view.page)
        beyond = list(filterfalse(set(shown).__contains__, spans))
        shown, horizontal = split_horizontal_watermarks(shown)
        set_code_fonts(shown)
        shown, strokes = _with_drawings_read(shown, page, view, annotations.strikeouts) if shown else ([], [])
        turns = (view.turns - own_turns) % 4
        return PageText(
            shown + annotations.values, strokes, view, turns, is_scan, beyond, diagonal + horizontal
        )


def _with_drawings_read(
    spans: list[Span], page: pdfium.PdfPage, view: PageTransform, annotated_bars: list[Rect]
) -> tuple[list[Span], list[Rect]]:
    """The text with its strikeouts, fractions and bullets, and the strokes that may be rules."""
    strokes, bars, dots = read_drawings(page, view)
    if bars := sorted(bars + annotated_bars, key=attrgetter("y")):
        if strikeouts := find_strikeouts(spans, bars):
            spans = with_strikeouts_marked(spans, strikeouts)
            strokes = [stroke for stroke in strokes if stroke not in strikeouts]
        spans = with_fractions_joined(spans, bars)
    return with_drawn_bullets(spans, dots), strokes


def _on_page(spans: list[Span], page: Rect) -> list[Span]:
    """A line or a table that starts on the page is kept whole, even where it runs over the edge."""
    shown: list[Span] = []
    for span in spans:
        is_between_sides = span.right > 0 and span.left < page.right
        is_kept = is_between_sides and span.bottom > 0 and span.top < page.bottom
        if shown and not is_kept:
            down = shown[-1].shared_height(span)
            is_under, is_beside = down > -_OVERFLOW_GAP * span.size, down > 0 and span.left > shown[-1].left
            is_kept = is_under if is_between_sides else is_beside
        if is_kept:
            shown.append(span)
    return shown


def _is_picture(page: pdfium.PdfPage, spans: list[Span], area: Rect) -> bool:
    if not spans:
        return bool(raw.FPDFPage_CountObjects(page))
    is_in_margins = all(abs(span.y - area.y) > (1 / 2 - _STAMP_MARGIN) * area.height for span in spans)
    if sum(len(span.text) for span in spans) > (_MARGIN_STAMP_CHARS if is_in_margins else _STAMP_CHARS):
        return False
    if has_outlined_text(page):
        return True
    width, height = page.get_size()
    bounds = (image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    return any((right - left) * (top - bottom) > width * height / 2 for left, bottom, right, top in bounds)


def lay_out(page: PageTables) -> list[Paragraph]:
    spans, tables = page.spans, page.tables
    right_to_left = reads_right_to_left("".join(span.text for span in spans))
    paragraphs: list[Paragraph] = []
    ordered = in_reading_order(lines_of(spans), tables, right_to_left)
    for _, group in groupby(_written(ordered, right_to_left), type):
        run = list(group)
        paragraphs += paragraphs_of([line for line in run if isinstance(line, Line)])
        paragraphs += [_as_paragraph(table) for table in run if isinstance(table, PdfTable)]
    return paragraphs


def _as_paragraph(table: PdfTable) -> Paragraph:
    text = "\n".join(map(" ".join, table.rows))
    edges, bold = edges_around([table]), table.has_bold_header
    return Paragraph(
        *edges, "table", text, size=table.size, bold=bold, rows=table.rows, columns=table.columns
    )


def _written(ordered: list[Line | PdfTable], right_to_left: bool) -> Iterator[Line | PdfTable]:
    """Fills in the text of each line, and turns lines of names and values into tables."""
    for _, group in groupby(ordered, type):
        run = list(group)
        yield from (table for table in run if isinstance(table, PdfTable))
        lines = [line for line in run if isinstance(line, Line) and write_text(line, right_to_left).text]
        if right_to_left:
            # Once it is mirrored, the rules for margins and indents of left-to-right text apply to it.
            for line in lines:
                line.left, line.right = -line.right, -line.left
        yield from lines if right_to_left else with_pairs_as_tables(lines)
