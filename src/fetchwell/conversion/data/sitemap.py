"""Sitemaps (sitemaps.org), plain or gzipped: their entries as data, and as a Markdown list."""

from __future__ import annotations

from typing import NamedTuple
from xml.etree.ElementTree import Element

from fetchwell.conversion.data.xml_tree import read_xml
from fetchwell.conversion.decoding import decode
from fetchwell.conversion.markdown import read_markdown
from fetchwell.conversion.media import Payload, inflate
from fetchwell.conversion.text import unconverted
from fetchwell.conversion.writing.escape import escape_line_start, escape_text, one_line
from fetchwell.core.body import ConversionOptions
from fetchwell.core.document import Document
from fetchwell.core.errors import Note

# The protocol's own limits for one file.
MAX_BYTES = 50 * 2**20
MAX_ENTRIES = 50_000


class SitemapEntry(NamedTuple):
    url: str
    """As the file gives it. It may lead anywhere, or be no URL at all."""
    lastmod: str = ""
    title: str = ""
    """News and video sitemaps have one."""


class Sitemap(NamedTuple):
    pages: list[SitemapEntry]
    sitemaps: list[SitemapEntry]
    """The children of a sitemap index."""
    complete: bool
    """False where the file is damaged or passed a limit. The entries before that point are here."""


def parse_sitemap(
    content: bytes | str, max_bytes: int = MAX_BYTES, max_entries: int = MAX_ENTRIES
) -> Sitemap | None:
    """None for a body that is not an XML sitemap. `max_bytes` counts the body once it is inflated."""
    if isinstance(content, bytes):
        content = decode(inflate(content, max_bytes), "")
    root, complete = read_xml(content)
    prefix, colon, name = root.tag.rpartition(":")
    if name not in ("urlset", "sitemapindex"):
        return None
    entries = [entry for element in root if (entry := _entry(element, prefix + colon)).url]
    complete = complete and len(entries) <= max_entries
    del entries[max_entries:]
    return Sitemap(entries, [], complete) if name == "urlset" else Sitemap([], entries, complete)


def _entry(element: Element, prefix: str) -> SitemapEntry:
    texts = {child.tag: child.text or "" for child in element.iter()}
    return SitemapEntry(
        texts.get(f"{prefix}loc", "").strip(),
        (texts.get(f"{prefix}lastmod") or texts.get("news:publication_date", "")).strip(),
        (texts.get("news:title") or texts.get("video:title", "")).strip(),
    )


def convert_sitemap(payload: Payload, conversion: ConversionOptions) -> Document:
    gzipped = payload.suffix == ".gz"
    sitemap = parse_sitemap(payload.content if gzipped else payload.text())
    if sitemap is None or not (sitemap.complete or gzipped):
        file = Document("", kind="file", format="binary")
        return file if gzipped else unconverted(payload.text(), "sitemap")
    entries = sitemap.pages or sitemap.sitemaps
    title = "Sitemap index" if sitemap.sitemaps else "Sitemap"
    count = f"{len(entries):,} {'sitemap' if sitemap.sitemaps else 'URL'}{'s' * (len(entries) != 1)}"
    document = read_markdown(f"# {title}\n\n{count}.\n\n")
    document.markdown += "".join(map(_line, entries))
    document.kind, document.format = "extracted", "sitemap"
    if not sitemap.complete:
        words = f"The sitemap is damaged or too large after its first {count}. The saved file has the rest."
        document.notes = (Note("truncated", words),)
    return document


def _line(entry: SitemapEntry) -> str:
    # The URL is what the reader came for, so it is written whatever the `links` option says.
    url = one_line(entry.url).replace(" ", "%20").replace("<", "%3C").replace(">", "%3E")
    address = f"<{url}>" if url.startswith(("http://", "https://")) else escape_line_start(escape_text(url))
    details = escape_text(one_line(f"{entry.lastmod} {entry.title}"))
    return f"- {address} {details}\n" if details else f"- {address}\n"
