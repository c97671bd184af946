"""PDF to Markdown.

A PDF holds only characters and their places, so its structure has to be worked out, page by page:

    glyphs -> spans -> tables, and lines -> reading order -> paragraphs

and then over all pages:

    running heads -> headings -> page breaks -> hyphens -> Markdown

Every character comes from PDFium and passes through each step, so a wrong guess about layout can misplace
text but cannot lose it. liteparse is asked only about tables that neither rules nor drawing order explain,
and to read scans.
"""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial

import pypdfium2 as pdfium
from pypdfium2 import raw

from fetchwell.conversion.media import Payload
from fetchwell.conversion.pdf.bookmarks import bookmarks_by_page
from fetchwell.conversion.pdf.footnotes import raise_footnote_numbers
from fetchwell.conversion.pdf.headings import mark_headings
from fetchwell.conversion.pdf.liteparse_calls import parse_pages
from fetchwell.conversion.pdf.ocr import ScanReader, recognised_spans
from fetchwell.conversion.pdf.ocr_data import INSTALL_HINT, find_ocr_data
from fetchwell.conversion.pdf.page_breaks import join_across_pages, opening_table, repeat_header
from fetchwell.conversion.pdf.pages import PageText, PdfPage, lay_out, read_page
from fetchwell.conversion.pdf.running_heads import separate_running_heads
from fetchwell.conversion.pdf.styles import body_style
from fetchwell.conversion.pdf.tables.find import PageTables
from fetchwell.conversion.pdf.writing import PdfWriter
from fetchwell.conversion.pdf.writing_systems import as_typed
from fetchwell.conversion.unread import unread_file
from fetchwell.conversion.writing.escape import one_line
from fetchwell.conversion.writing.urls import Links
from fetchwell.core.body import ConversionOptions
from fetchwell.core.budget import spend
from fetchwell.core.document import Document
from fetchwell.core.errors import Note
from fetchwell.core.note_codes import NoteCode
from fetchwell.core.shards import in_shards

MAX_TEXT_CHARS = 20_000_000
# liteparse opens the file anew for each batch, and a batch's characters are all in memory at once.
_BATCH_PAGES = 100
# Fewer pages take less time than another process needs to start.
_PAGES_WORTH_A_CORE = 30
_RANGES_NAMED = 40
# How far before a page range the header of its first table is looked for.
_PAGES_BACK = 10

# PDFium is not thread-safe, even across documents.
_pdfium_lock = threading.Lock()


def _renew_lock() -> None:
    """A forked child inherits the lock as it was, but not the thread that would have released it."""
    global _pdfium_lock
    _pdfium_lock = threading.Lock()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_renew_lock)


def convert_pdf(payload: Payload, conversion: ConversionOptions) -> Document:
    try:
        with _pdfium_lock, _opened(payload.content) as pdf:
            return _convert(pdf, payload, conversion)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            return unread_file("pdf", "encrypted", "The PDF is encrypted: it needs a password to be read.")
        return unread_file("pdf", "broken_file", "The PDF is damaged or incomplete, or is not a PDF.")


@contextmanager
def _opened(content: bytes) -> Iterator[pdfium.PdfDocument]:
    with closing(pdfium.PdfDocument(content)) as pdf:
        if pdf.get_formtype() == raw.FORMTYPE_ACRO_FORM:
            pdf.init_forms()
        yield pdf


def _convert(pdf: pdfium.PdfDocument, payload: Payload, conversion: ConversionOptions) -> Document:
    count = len(pdf)
    first, last = conversion.pages or (1, count)
    numbers = range(max(first, 1), min(last, count) + 1) or range(1, count + 1)
    reader = _PdfReader(payload.content)
    reader.read(numbers)
    reader.read_scans(conversion.ocr_data)
    pages, notes = list(reader.pages.values()), reader.notes
    if len(numbers) < count:
        words = (
            f"This is page={_ranges(list(numbers))} of {count} pages. Offsets count within that range only."
        )
        notes.append(Note("page_range", words))

    if any(page.paragraphs or page.off_page or page.heads for page in pages):
        body = body_style(pages)
        separate_running_heads(pages, body.size)
        mark_headings(pages, body, bookmarks_by_page(pdf), count)
        for page in pages:
            raise_footnote_numbers(page, body.size)
        reader.find_earlier_header(pages[0], _PAGES_BACK)
        join_across_pages(pages, body.size)
        url = payload.url or ""
        links = Links(url, url, targets=conversion.links, compact=conversion.compact_links, images=False)
        writer = PdfWriter(pages, links)
        document = Document(writer.markdown, writer.blocks, "extracted", "pdf", notes=tuple(notes))
        if writer.repeated_chars:
            document.kind, document.flagged_share = "full", writer.repeated_chars / len(document.markdown)
    else:
        is_blank = all(note.code == "page_range" for note in notes)
        blank = [Note("empty", "The pages that were read are blank.")] * is_blank
        document = Document("", kind="file", format="pdf", notes=(*blank, *notes))
    document.title, document.metadata = _title_and_metadata(pdf)
    return document


class _Shard:
    """Lays out the consecutive pages that one process is given, and stops at MAX_TEXT_CHARS."""

    def __init__(self, content: bytes, numbers: range) -> None:
        self.pages: dict[int, PdfPage] = {}
        self.scans: dict[int, PageText] = {}
        self.characters: dict[int, int] = dict.fromkeys(numbers, 0)
        batch: dict[int, PageText] = {}
        total = 0
        with _opened(content) as pdf:
            for number in numbers:
                spend()
                if total > MAX_TEXT_CHARS:
                    break
                self.pages[number] = PdfPage(number, None, [])
                try:
                    batch[number] = read_page(pdf, number)
                except pdfium.PdfiumError:
                    continue
                self.characters[number] = sum(len(span.text) for span in batch[number].spans)
                total += self.characters[number]
                if len(batch) == _BATCH_PAGES:
                    self._lay_out(content, batch)
                    batch = {}
        self._lay_out(content, batch)

    def _lay_out(self, content: bytes, batch: dict[int, PageText]) -> None:
        found = {number: PageTables(text.spans, text.strokes) for number, text in batch.items()}
        unresolved = {number: batch[number].turns for number, page in found.items() if page.wants_suggestions}
        for number, suggestions in parse_pages(content, unresolved, extract_blocks=True).items():
            found[number].take_suggested(suggestions)
        for number, text in batch.items():
            spend()
            beyond = lay_out(PageTables(text.off_page, [])) if text.off_page else ()
            self.pages[number] = PdfPage(number, text.view, lay_out(found[number]), beyond, text.watermarks)
            if text.is_scan:
                self.scans[number] = text


class _PdfReader:
    def __init__(self, content: bytes) -> None:
        self._content = content
        self._scans: dict[int, PageText] = {}
        self.pages: dict[int, PdfPage] = {}
        self.notes: list[Note] = []

    def read(self, numbers: range) -> None:
        shards = in_shards(partial(_Shard, self._content), numbers, least=_PAGES_WORTH_A_CORE)
        total = 0
        for number, shard in {number: each for each in shards for number in each.characters}.items():
            if total > MAX_TEXT_CHARS:
                words = f"The text stops before page {number}; section=page=N reads any page."
                self.notes.append(Note("truncated", words))
                break
            total += shard.characters[number]
            self.pages[number] = shard.pages[number]
            if number in shard.scans:
                self._scans[number] = shard.scans[number]
        damaged = [page.number for page in self.pages.values() if page.view is None]
        self._note("broken_file", "These pages are damaged, and their text is missing", damaged)

    def find_earlier_header(self, page: PdfPage, pages_back: int) -> None:
        """Where a page range starts in the middle of a table, reads back to that table's header."""
        if page.number > 1 and pages_back and opening_table(page):
            (before,) = _Shard(self._content, range(page.number - 1, page.number)).pages.values()
            self.find_earlier_header(before, pages_back - 1)
            repeat_header(before, page)

    def read_scans(self, data_folder: str) -> None:
        data = find_ocr_data(data_folder) if self._scans else None
        if data is None:
            words = "These pages are pictures, and any text in them needs OCR"
            self._note("needs_ocr", words, list(self._scans), INSTALL_HINT)
            return
        reader = ScanReader(self._content, data)
        read, wordless, failed, left = [], [], [], []
        for number, text in self._scans.items():
            if not reader.has_time():
                left.append(number)
            elif (page := reader.read(number, text.view.page)) is None:
                failed.append(number)
            elif spans := recognised_spans(page):
                found = PageTables(spans + text.spans, [])
                found.take_suggested(page)
                self.pages[number].paragraphs = lay_out(found)
                read.append(number)
            else:
                wordless.append(number)
        languages = ", ".join(data.languages)
        self._note(
            "ocr", f"These pages were read by OCR ({languages}), which can misread or miss words", read
        )
        self._note("ocr", f"OCR ({languages}) found no text in these pages, which are pictures", wordless)
        self._note(
            "needs_ocr", "OCR failed on these scanned pages", failed, "Its language data may be damaged."
        )
        advice = f"Ask for section=page={_span(left[0], left[-1])} to go on." if left else ""
        self._note("ocr_incomplete", "Time ran out before these scanned pages were read", left, advice)

    def _note(self, code: NoteCode, words: str, numbers: list[int], advice: str = "") -> None:
        if numbers:
            pages = f"page{'s' * (len(numbers) > 1)} {_ranges(numbers)}"
            self.notes.append(Note(code, f"{words}: {pages}. {advice}".rstrip()))


def _title_and_metadata(pdf: pdfium.PdfDocument) -> tuple[str, dict[str, str]]:
    try:
        title, author = (one_line(as_typed(pdf.get_metadata_value(key))) for key in ("Title", "Author"))
    except UnicodeError:
        title = author = ""
    return title, {"pages": str(len(pdf)), **({"author": author} if author else {})}


def _ranges(numbers: list[int]) -> str:
    listed = set(numbers)
    starts = [number for number in numbers if number - 1 not in listed]
    ends = [number for number in numbers if number + 1 not in listed]
    spans = list(map(_span, starts, ends))
    return ", ".join(spans[:_RANGES_NAMED]) + (" and more" if len(spans) > _RANGES_NAMED else "")


def _span(first: int, last: int) -> str:
    return str(first) if first == last else f"{first}-{last}"
