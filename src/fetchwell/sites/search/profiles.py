"""What is kept of a page once it has been read: enough to rank it and to follow its links."""

from __future__ import annotations

import json
import zlib
from functools import partial
from typing import NamedTuple

from fetchwell.cache.cache import cache_key
from fetchwell.core.budget import spend
from fetchwell.core.deadline import Deadline
from fetchwell.core.document import Document
from fetchwell.core.download import Download
from fetchwell.core.json_bytes import json_bytes
from fetchwell.core.markup import LINK
from fetchwell.load.documents import Converted
from fetchwell.load.loader import Loaded
from fetchwell.policy.urls import reparse_url
from fetchwell.sites.directives import directives_in
from fetchwell.sites.discovery.links import Mention, mentions_in
from fetchwell.sites.duplicates import canonical_of, fingerprint_of, sketch_of
from fetchwell.sites.visit import Stages
from fetchwell.version import __version__
from fetchwell.view.query.index import PageIndex, index_of

_ENTRY_CHARS = 60
"""A line with a link and fewer other characters than this is an entry in a list, not a sentence."""


class Profile(NamedTuple):
    title: str
    fingerprint: str
    checksum: int
    listing_share: float
    """How much of it only points to other pages, as an index or a table of contents does."""
    language: str
    canonical: str
    sketch: list[int]
    noindex: bool
    nofollow: bool
    mentions: list[Mention]
    words: PageIndex


_SHAPE = (Profile._fields, Mention._fields, PageIndex._fields)


async def profile_of(stages: Stages, page: Loaded, deadline: Deadline, *, store: bool) -> Profile:
    assert page.converted
    download, cache = page.download, stages.cache
    content = await cache.content(download) or b""
    work = partial(_profile, page.converted, content, download)
    profile = await stages.scheduler.look_up(work, len(page.converted.whole.markdown), deadline)
    if store and cache.may_store(download):
        record = json_bytes(profile[:-1]) + b"\n" + profile.words.to_bytes()
        await cache.put({_key(download): record}, cache.kept_seconds)
    return profile


async def stored_profile(stages: Stages, download: Download) -> Profile | None:
    if not (record := await stages.cache.get(_key(download))):
        return None
    head, _, words = record.partition(b"\n")
    try:
        *facts, mentions = json.loads(head)
        return Profile._make([*facts, list(map(Mention._make, mentions)), PageIndex.from_bytes(words)])
    except (ValueError, TypeError):
        return None


def checksum_of(document: Document) -> int:
    return zlib.crc32(document.markdown.encode(errors="replace"))


def _profile(converted: Converted, content: bytes, download: Download) -> Profile:
    mentions = mentions_in(converted.whole, content, download.content_type, download.url)
    main = converted.main
    return Profile(
        main.title,
        fingerprint_of(main),
        checksum_of(main),
        _listing_share(main.markdown),
        main.metadata.get("language", ""),
        canonical_of(main, reparse_url(download.url)),
        sketch_of(main.markdown),
        *directives_in(main, content, download.content_type),
        mentions,
        index_of(main),
    )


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


def _key(download: Download) -> str:
    return cache_key("site-page", __version__, _SHAPE, download.digest, download.content_type, download.url)
