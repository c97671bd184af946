"""Converts the formats that are text already: HTML, Markdown, and data that stays verbatim."""

from __future__ import annotations

import logging
from dataclasses import replace

from fetchwell.conversion.media import XHTML, Payload
from fetchwell.core.body import ConversionOptions
from fetchwell.core.document import Document, Format
from fetchwell.core.errors import FetchwellError, Note

logger = logging.getLogger(__name__)


def verbatim(text: str, format: Format = "text") -> Document:
    if not text or text.isspace():
        return Document(text, notes=(Note("empty", "The body is empty."),))
    return Document(text, format=format)


def unconverted(text: str, name: str, format: Format = "text") -> Document:
    note = Note("conversion_failed", f"The {name} is malformed or past a limit, so this is its source.")
    return Document(text, format=format, notes=(note,))


def convert_markdown(payload: Payload, conversion: ConversionOptions) -> Document:
    from fetchwell.conversion.markdown import read_markdown

    text = payload.text()
    return read_markdown(text, mdx=payload.path.endswith(".mdx")) if text.strip() else verbatim(text)


def convert_page(payload: Payload, conversion: ConversionOptions) -> Document:
    html = payload.text(html=True)
    if conversion.raw or not html or html.isspace() or (conversion.html_only and payload.media_type == XHTML):
        return verbatim(html)
    from fetchwell.conversion.html.convert import convert_html

    limit = conversion.html_limit
    kept = html if limit is None else html.encode()[:limit].decode(errors="ignore")
    try:
        document = convert_html(kept, payload.url, conversion)
    except FetchwellError:
        raise
    except Exception:
        logger.exception("HTML conversion failed")
        return Document(html, notes=(Note("conversion_failed", "Conversion failed: this is the raw HTML."),))
    if len(kept) == len(html):
        return document
    note = Note("truncated", f"Only the first {limit:,} bytes of the HTML were converted.")
    return replace(document, notes=(*document.notes, note))
