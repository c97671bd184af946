"""A response as it came from the network, and the choices that shape its conversion."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import NamedTuple

_MEDIA_TYPE = re.compile(r"\s*([a-z]{1,20}/[\w.+-]{1,100})\s*(?:[;,]|$)", re.IGNORECASE | re.ASCII)


def media_type_of(content_type: str) -> str:
    """`text/html` from `Text/HTML; charset=gbk`; empty where the header is missing or malformed."""
    match = _MEDIA_TYPE.match(content_type)
    return match[1].lower() if match else ""


class Hop(NamedTuple):
    """One URL on the way to a page, with what the policy needs to judge it."""

    url: str
    addresses: tuple[str, ...] = ()
    relayed: bool = False
    """A proxy, a VPN or a service picks the real address."""
    for_source: bool = False
    """A source asked for it on the page's behalf, so it is not itself a page."""

    @property
    def was_requested(self) -> bool:
        """False for a page that a source read without asking for it."""
        return bool(self.addresses or self.relayed)


@dataclass(frozen=True, slots=True)
class Body:
    url: str
    status: int
    headers: dict[str, str]
    """By lower-case name."""
    content: bytes = field(repr=False)
    partial: bool = False
    fragment: str = ""
    """The #fragment that a redirect led to."""

    @property
    def content_type(self) -> str:
        return self.headers.get("content-type", "")


class ConversionOptions(NamedTuple):
    """How to convert a body. With the body and its URL, it decides the document."""

    raw: bool = False
    """Decode text and convert nothing."""
    main_only: bool = False
    """Of an HTML page, only the main content is needed, so what extraction drops need not be written."""
    links: bool = True
    compact_links: bool = False
    """Write link targets in as few characters as still lead to the same pages."""
    images: bool = True
    pages: tuple[int, int] | None = None
    """First and last page of a PDF, counted from 1."""
    select: str = ""
    """A CSS selector: convert only what it matches."""
    remove: str = ""
    """A CSS selector: leave out what it matches."""
    html_limit: int | None = None
    """Convert only this many bytes of HTML, with a `truncated` note."""
    html_only: bool = False
    """Convert only text/html: XHTML stays verbatim, PDF and Office stay files."""
    verbatim_data: bool = False
    """Leave notebooks, feeds and sitemaps as they were served, as the tools that dialects replace do."""
    ocr_data: str = ""
    """The folder of Tesseract's language data, where the operator has named one."""
