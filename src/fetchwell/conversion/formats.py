"""The table of formats: how each is recognised and converted, where that runs, and whether it is saved.

A body belongs to the first row that recognises it. To add a format, write a module with a function
from a Payload and ConversionOptions to a Document, and give it a row.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple

from fetchwell.conversion.media import Payload
from fetchwell.conversion.plain.grammars import grammar_for
from fetchwell.conversion.text import convert_markdown, convert_page, verbatim
from fetchwell.core.api_bundle import BUNDLE_VARIANT, may_be_specification
from fetchwell.core.body import ConversionOptions
from fetchwell.core.composite import COMPOSITE_TYPE
from fetchwell.core.document import Document, Format

Converter = Callable[[Payload, ConversionOptions], Document]

# Code hosts and static servers send Markdown as plain text.
_MARKDOWN_PATH = re.compile(r"(?:\.(?:md|markdown|mdx)|/llms[\w-]{0,20}\.txt)$")
_JSON_OPENING = re.compile(r'\s*(?:\{\s*"|\[\s*[\[{"])')
# Jupyter writes the cells first, Colab the version, and IPython 2 the metadata.
_NOTEBOOK_OPENING = re.compile(
    r'(?s)\A\s*\{\s*"(?:nbformat"|cells"[^{]*\{.*?"cell_type"|metadata".*?"nbformat".{0,60}"worksheets")'
)
_CSV_TYPES = ("text/csv", "application/csv", "text/tab-separated-values", "application/vnd.ms-excel")
_YAML_OPENING = re.compile(r"(?:---|#.*|\s)*+(?:openapi|swagger|asyncapi): ")


class FileFormat(NamedTuple):
    name: Format
    recognises: Callable[[Payload], object]
    convert: Converter
    inline_bytes: float
    """A larger body is converted in a worker. It is 0 for parsers that can hang or crash."""
    saved: bool = False
    """The body is binary, and is saved as a file. A raw read gives only that file."""
    is_data: bool = False
    """The body is JSON or XML that some callers want as it is. For those, a later row takes it."""


def _lazily(module: str, function: str) -> Converter:
    """A converter whose module, with its parser, is imported on first use."""

    def convert(payload: Payload, conversion: ConversionOptions) -> Document:
        converter: Converter = getattr(import_module(f"fetchwell.conversion.{module}"), function)
        return converter(payload, conversion)

    return convert


def _verbatim_as(format: Format) -> Converter:
    return lambda payload, _: verbatim(payload.text(table=format == "csv"), format)


def _data_as(format: Format) -> Converter:
    def convert(payload: Payload, conversion: ConversionOptions) -> Document:
        file = verbatim(payload.text(), format)
        if conversion.raw or conversion.verbatim_data or not may_be_specification(file.markdown):
            return file
        from fetchwell.conversion.openapi.convert import with_reference

        return with_reference(file, payload.url or "", conversion)

    return convert


def as_file(payload: Payload, conversion: ConversionOptions) -> Document:
    return Document("", kind="file", format="binary")


def _is_composite(payload: Payload) -> bool:
    return payload.content_type == COMPOSITE_TYPE


def _is_api_bundle(payload: Payload) -> bool:
    return payload.content_type.endswith(BUNDLE_VARIANT)


def _is_pdf(payload: Payload) -> bool:
    return payload.suffix == ".pdf"


def _is_office(payload: Payload) -> bool:
    return payload.is_office


def _is_sitemap(payload: Payload) -> bool:
    return payload.xml_root in ("urlset", "sitemapindex")


def _is_gzipped_sitemap(payload: Payload) -> bool:
    return payload.suffix == ".gz" and _is_sitemap(payload)


def _is_feed(payload: Payload) -> bool:
    # A server may print warnings before the feed itself.
    if payload.media_type in ("application/rss+xml", "application/atom+xml") and "<?xml" in payload.opening:
        return True
    # RSS 1.0 shares its root element with all other RDF.
    return payload.xml_root in ("rss", "feed") or (
        payload.xml_root == "RDF" and "<channel" in payload.opening
    )


def _is_notebook(payload: Payload) -> bool:
    if not payload.opening.lstrip().startswith("{"):
        return False
    named = payload.media_type == "application/x-ipynb+json" or payload.path.endswith(".ipynb")
    return named or bool(_NOTEBOOK_OPENING.search(payload.opening))


def _declares_json(payload: Payload) -> bool:
    return payload.media_type.endswith(("/json", "+json"))


def _is_markdown(payload: Payload) -> bool:
    named = payload.media_type.endswith("markdown") or _MARKDOWN_PATH.search(payload.path)
    return bool(named) and not _declares_json(payload)


def _is_source(payload: Payload) -> bool:
    """A server runs the script at an address such as `/list.php`, and declares what that writes."""
    is_output = _declares_json(payload) or payload.media_type in _CSV_TYPES or _is_yaml(payload)
    return bool(grammar_for(payload.path)) and not (is_output or _JSON_OPENING.match(payload.opening))


def _is_json(payload: Payload) -> bool:
    return _declares_json(payload) or bool(_JSON_OPENING.match(payload.opening))


def _is_csv(payload: Payload) -> bool:
    return payload.media_type in _CSV_TYPES or payload.path.endswith((".csv", ".tsv"))


def _is_yaml(payload: Payload) -> bool:
    named = payload.media_type.endswith("yaml") or payload.path.endswith((".yaml", ".yml"))
    return named or bool(_YAML_OPENING.match(payload.opening))


_SITEMAP = _lazily("data.sitemap", "convert_sitemap")

FORMATS = (
    FileFormat("markdown", _is_composite, _lazily("composite", "convert_composite"), 100_000),
    FileFormat("json", _is_api_bundle, _lazily("openapi.convert", "convert_bundle"), 100_000),
    FileFormat("pdf", _is_pdf, _lazily("pdf.convert", "convert_pdf"), 0, saved=True),
    FileFormat("office", _is_office, _lazily("office.convert", "convert_office"), 0, saved=True),
    FileFormat("sitemap", _is_gzipped_sitemap, _SITEMAP, 0, saved=True, is_data=True),
    FileFormat("binary", lambda body: body.is_binary, as_file, math.inf, saved=True),
    FileFormat("sitemap", _is_sitemap, _SITEMAP, 100_000, is_data=True),
    FileFormat("feed", _is_feed, _lazily("data.feed", "convert_feed"), 50_000, is_data=True),
    FileFormat("notebook", _is_notebook, _lazily("data.notebook", "convert_notebook"), 200_000, is_data=True),
    FileFormat("html", lambda body: body.is_html, convert_page, 600_000),
    FileFormat("markdown", _is_markdown, convert_markdown, 500_000),
    FileFormat("text", _is_source, _lazily("plain.convert", "convert_source"), 100_000),
    FileFormat("json", _is_json, _data_as("json"), 1_000_000),
    FileFormat("csv", _is_csv, _verbatim_as("csv"), 1_000_000),
    FileFormat("yaml", _is_yaml, _data_as("yaml"), 1_000_000),
    FileFormat("text", lambda body: True, _lazily("plain.convert", "convert_text"), 1_000_000),
)


def format_of(payload: Payload, *, verbatim_data: bool = False) -> FileFormat:
    return next(row for row in FORMATS if not (verbatim_data and row.is_data) and row.recognises(payload))


def needs_worker(content: bytes, content_type: str, url: str | None = None) -> bool:
    """Whether conversion runs a parser that may hang or crash, or would hold up an event loop."""
    return len(content) > format_of(Payload(content, content_type, url)).inline_bytes
