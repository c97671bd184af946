"""What a question or a crawl stores of a page that it has read: enough to rank it and follow its links."""

from __future__ import annotations

import zlib
from typing import NamedTuple

from fetchwell.core.budget import spend
from fetchwell.core.document import Document
from fetchwell.core.download import Download
from fetchwell.core.markup import LINK
from fetchwell.load.documents import Converted
from fetchwell.policy.urls import reparse_url
from fetchwell.sites.directives import Directives, directives_in
from fetchwell.sites.discovery.links import Mention, PageLinks
from fetchwell.sites.duplicates import Signature, signature_of
from fetchwell.sites.index_store import IndexStore, Segment
from fetchwell.view.query.index import PageIndex, index_of, index_of_texts

_ENTRY_CHARS = 60
"""A line with a link and fewer other characters than this is an entry in a list, not a sentence."""


class Profile(NamedTuple):
    title: str
    checksum: int
    listing_share: float
    """How much of it only points to other pages, as an index or a table of contents does."""
    language: str
    signature: Signature
    directives: Directives
    mentions: list[Mention]
    link_words: PageIndex
    """The terms of each mention's text."""
    words: PageIndex


_SHAPE = (Profile._fields, Signature._fields, Directives._fields, Mention._fields)


def profile_of(converted: Converted, content: bytes, download: Download) -> Profile:
    main = converted.main
    return profile_with(
        main,
        signature_of(main, reparse_url(download.url)),
        directives_in(main, content, download),
        PageLinks.of(converted.whole, content, download).mentions(),
    )


def profile_with(
    main: Document, signature: Signature, directives: Directives, mentions: list[Mention]
) -> Profile:
    """For a crawl, which has worked out these parts already."""
    return Profile(
        main.title,
        checksum_of(main),
        _listing_share(main.markdown),
        main.metadata.get("language", ""),
        signature,
        directives,
        mentions,
        index_of_texts(mention.text for mention in mentions),
        index_of(main),
    )


async def store_profile(store: IndexStore, download: Download, profile: Profile) -> None:
    await store.put(_name(download), Segment(profile[:-2], profile[-2:]), download)


async def stored_profile(store: IndexStore, download: Download) -> Profile | None:
    if not (segment := await store.get(_name(download))):
        return None
    *simple, signature, directives, mentions = segment.fields
    parts = Signature(*signature), Directives(*directives), list(map(Mention._make, mentions))
    return Profile._make([*simple, *parts, *segment.indexes])


def checksum_of(document: Document) -> int:
    return zlib.crc32(document.markdown.encode(errors="replace"))


def _listing_share(markdown: str) -> float:
    listing = total = 0
    for line in markdown.split("\n"):
        spend()
        if "](" in line:
            length = len(LINK.sub("", line))
            is_entry = length < _ENTRY_CHARS
            length += _ENTRY_CHARS // 2
            listing += length * is_entry
        else:
            length = len(line)
        total += length
    return listing / max(total, 1)


def _name(download: Download) -> tuple[object, ...]:
    return "page", _SHAPE, download.digest, download.content_type, download.url, download.robots_tag
