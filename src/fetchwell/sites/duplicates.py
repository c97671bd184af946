"""Recognises one page under several addresses."""

from __future__ import annotations

import contextlib
import hashlib
import heapq
import re
import zlib
from collections.abc import Callable
from typing import NamedTuple

from fetchwell.core.document import Document
from fetchwell.core.errors import FetchwellError
from fetchwell.policy.urls import Url, parse_url, reparse_url
from fetchwell.sites.scope import page_key

_LINK_TARGET = re.compile(r"\]\([^)\s]*")
_LATER_PAGE = re.compile(r"[?&](?:p|pg|paged?|offset|start|from)=|/page[/-]?\d", re.IGNORECASE)
_SKETCH_SIZE = 64
_LEAST_SIMILARITY = 0.5


class Signature(NamedTuple):
    """What shows a page to be a copy of another."""

    fingerprint: str
    canonical: str
    sketch: list[int]


def signature_of(document: Document, url: Url) -> Signature:
    text = _without_targets(document.markdown)
    fingerprint = hashlib.sha256(f"{document.title}\n{text}".encode(errors="replace")).hexdigest()[:32]
    return Signature(fingerprint, _canonical_of(document, url), _smallest_hashes(text))


def _canonical_of(document: Document, url: Url) -> str:
    """The other address that a page gives as its own, if any. The later pages of a list often give the
    first page's, and are no copies of it."""
    if (declared := document.metadata.get("canonical_url")) and not _LATER_PAGE.search(url.path + url.query):
        with contextlib.suppress(FetchwellError):
            return declared if page_key(parse_url(declared)) != page_key(url) else ""
    return ""


def sketch_of(markdown: str) -> list[int]:
    """The smallest hashes of its words, from which the similarity of two texts can be estimated (MinHash)."""
    return _smallest_hashes(_without_targets(markdown))


def _smallest_hashes(text: str) -> list[int]:
    words = set(text.encode(errors="replace").split())
    return heapq.nsmallest(_SKETCH_SIZE, map(zlib.crc32, words))


class _Claim(NamedTuple):
    number: int
    sketch: Callable[[], list[int]]


class CanonicalPages:
    """Finds copies that differ a little, by rel=canonical.

    Many sites give every page the front page's address by mistake. So a copy must also have the same
    title, and mostly the same words. Few pages get that far, so a sketch is asked for only then.
    """

    def __init__(self) -> None:
        self._claims: dict[tuple[str, str], _Claim] = {}

    def original_of(self, number: int, address: str, title: str, sketch: Callable[[], list[int]]) -> int:
        """The first page that was like this one. `address` is its canonical one, or else its own."""
        first = self._claims.setdefault((page_key(reparse_url(address)), title), _Claim(number, sketch))
        return first.number if first.number == number or _are_similar(sketch(), first.sketch()) else number

    def make_original(self, number: int, address: str, title: str, sketch: Callable[[], list[int]]) -> None:
        self._claims[page_key(reparse_url(address)), title] = _Claim(number, sketch)


def _are_similar(sketch: list[int], other: list[int]) -> bool:
    sample = heapq.nsmallest(_SKETCH_SIZE, {*sketch, *other})
    return len(set(sample).intersection(sketch, other)) >= _LEAST_SIMILARITY * len(sample)


def _without_targets(markdown: str) -> str:
    """Link targets differ with the page's own address, or carry a session's id."""
    return _LINK_TARGET.sub("]", markdown)
