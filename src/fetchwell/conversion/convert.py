"""Turns a body of any type into a Document, by the table in formats.py. Nothing here uses the network."""

from __future__ import annotations

from fetchwell.config.keywords import LinkStyle, Scope
from fetchwell.config.options import ReadOptions
from fetchwell.conversion.formats import as_file, format_of
from fetchwell.conversion.media import Payload
from fetchwell.core.body import ConversionOptions
from fetchwell.core.budget import limit_output
from fetchwell.core.document import Document
from fetchwell.core.errors import FetchwellError


def convert(
    source: str | bytes,
    url: str | None = None,
    *,
    content_type: str = "text/html",
    scope: Scope = "main",
    links: LinkStyle = "inline",
) -> Document:
    """Convert HTML, or a body of another `content_type`. A PDF or Office file is known by its bytes.

    `url` is the base of relative links. A `str` is taken as it is, whatever charset it declares.
    """
    options = ReadOptions.parse({"scope": scope, "links": links})
    if not isinstance(source, str | bytes | bytearray | memoryview):
        words = f"convert takes text or bytes, not {type(source).__name__}."
        raise FetchwellError("invalid_option", words, "Read the file first, and pass what it holds.")
    source = source.removeprefix("\ufeff") if isinstance(source, str) else bytes(source)
    document = convert_body(source, content_type, url, options.conversion())
    return document.main_content() if options.scope == "main" else document


def convert_body(
    content: bytes | str, content_type: str, url: str | None, conversion: ConversionOptions
) -> Document:
    """The whole document: for HTML, with the blocks that are not main content flagged."""
    payload = Payload(content, content_type, url)
    as_served = conversion.raw or conversion.html_only
    format = format_of(payload, verbatim_data=as_served or conversion.verbatim_data)
    if (format.saved and as_served) or (conversion.html_only and payload.declares_binary):
        return as_file(payload, conversion)
    with limit_output(len(content)):
        document = format.convert(payload, conversion)
    document.notes += payload.notes
    return document
