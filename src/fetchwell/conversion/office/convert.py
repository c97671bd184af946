"""Word, Excel, PowerPoint, OpenDocument and EPUB files as Markdown.

docx, pptx and xlsx files are read here. The other formats, which are rarer, go to the anydoc library.
"""

from __future__ import annotations

import io
from dataclasses import replace
from zipfile import ZipFile

from fetchwell.conversion.links import without_links
from fetchwell.conversion.markdown import read_markdown
from fetchwell.conversion.media import Payload
from fetchwell.conversion.office.archive import ZIP_ERRORS, inflated_size, pack, unpack
from fetchwell.conversion.office.excel.sheets import read_workbook
from fetchwell.conversion.office.omissions import Omissions
from fetchwell.conversion.office.open_documents import hidden_notes, label_comments, omissions_of
from fetchwell.conversion.office.open_shapes import prepare_shapes
from fetchwell.conversion.office.open_sheets import prepare_open_spreadsheet
from fetchwell.conversion.office.package import Package, Part, PastLimitError
from fetchwell.conversion.office.powerpoint.slides import read_presentation, with_page_blocks
from fetchwell.conversion.office.raised_text import mark_exponents
from fetchwell.conversion.office.symbols import as_drawn
from fetchwell.conversion.office.ticks import write_ticks
from fetchwell.conversion.office.word.document import read_document
from fetchwell.conversion.unread import unread_file
from fetchwell.conversion.writing.urls import Links
from fetchwell.core.body import ConversionOptions
from fetchwell.core.document import Document
from fetchwell.core.errors import Note, install_hint

MAX_INFLATED_BYTES = 100 * 2**20
_READERS = {"document": read_document, "presentation": read_presentation, "workbook": read_workbook}
_USUAL_MAIN_PARTS = ("word/document.xml", "ppt/presentation.xml", "xl/workbook.xml")
_BROKEN = "The file is damaged or incomplete, or is not what its type says:"


def convert_office(payload: Payload, conversion: ConversionOptions) -> Document:
    content, url = payload.content, payload.url or ""
    try:
        if not content.startswith(b"PK"):
            return _by_anydoc(content, Omissions(), conversion)
        if inflated_size(content) > MAX_INFLATED_BYTES:
            raise PastLimitError(f"It inflates to more than {MAX_INFLATED_BYTES // 2**20} MiB.")
        links = Links(url, url, targets=conversion.links, compact=conversion.compact_links, images=True)
        with ZipFile(io.BytesIO(content)) as archive:
            if main := _main_part(Package(archive, links)):
                return _read(main)
        parts = unpack(content)
        mark_exponents(parts)
        label_comments(parts)
        write_ticks(parts)
        prepare_shapes(parts)
        notes = prepare_open_spreadsheet(parts) + hidden_notes(parts)
        return _by_anydoc(pack(parts), omissions_of(parts), conversion, *notes)
    except PastLimitError as error:
        return unread_file("office", "too_large", f"The file was not read. {error}")
    except RecursionError:
        return unread_file("office", "too_large", "The file was not read. Its content is nested too deeply.")
    except ZIP_ERRORS as error:
        return unread_file("office", "broken_file", _BROKEN, str(error)[:200])


def _main_part(package: Package) -> Part | None:
    parts = [*package.part("").all_related("officeDocument"), *map(package.part, _USUAL_MAIN_PARTS)]
    return next((part for part in parts if part.member and part.name.endswith(".xml")), None)


def _read(main: Part) -> Document:
    if not (read := _READERS.get(main.root.tag)):
        return unread_file("office", "broken_file", _BROKEN, main.name[:200])
    markdown = read(main)
    document = _document(markdown and f"{markdown}\n", main.omissions.notes())
    return with_page_blocks(document) if read is read_presentation else document


def _by_anydoc(content: bytes, omissions: Omissions, conversion: ConversionOptions, *notes: Note) -> Document:
    try:
        import anydoc
    except ImportError:
        words = f"OpenDocument, EPUB and older Office files need the office extra. {install_hint('office')}"
        return unread_file("office", "missing_extra", words)
    try:
        # The other choice for ocr uploads the file.
        markdown = anydoc.to_markdown_bytes(content, ocr="reject")
    except anydoc.EncryptedError:
        return unread_file("office", "encrypted", "The file is encrypted: it needs a password to be read.")
    except anydoc.ResourceLimitError as error:
        return unread_file("office", "too_large", "The file is past a limit of the parser:", str(error)[:200])
    except anydoc.ConvertError as error:
        return unread_file("office", "broken_file", _BROKEN, str(error)[:200])
    # anydoc does not say which font a symbol is in, so it can only be reported.
    markdown = as_drawn(markdown, "", omissions)
    return _document(markdown, [*notes, *omissions.notes()], links=conversion.links)


def _document(markdown: str, notes: list[Note], *, links: bool = True) -> Document:
    if not markdown.strip() and notes:
        return Document("", kind="file", format="office", notes=tuple(notes))
    if not markdown.strip():
        return unread_file("office", "empty", "The file holds no text. Text in pictures needs OCR.")
    document = read_markdown(markdown) if links else without_links(read_markdown(markdown))
    return replace(document, kind="extracted", format="office", notes=(*document.notes, *notes))
