"""Keeps indexes in the cache, so that no other process has to build them again.

The unit is a segment: everything that was worked out from one download, such as a page, a site's published
search index or an archive of many files. Its key names that content, so a segment is never out of date.
The index of a set of documents is their segments side by side. A reader asks for a segment only once its
own rules have let it see the download, so the store itself judges nothing.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import orjson

from fetchwell.cache.cache import Cache, cache_key
from fetchwell.core.download import Download
from fetchwell.core.json_bytes import json_bytes
from fetchwell.version import __version__
from fetchwell.view.query.index import INDEX_FORMAT, PageIndex


class Segment(NamedTuple):
    fields: Any
    """Whatever JSON can hold. Tuples come back as lists."""
    indexes: Sequence[PageIndex]


class IndexStore:
    def __init__(self, cache: Cache, identity: tuple[str, ...]) -> None:
        """`identity` is the loader's for the start URL. It keeps readers with other credentials apart."""
        self._cache = cache
        self._identity = identity

    def may_keep(self, download: Download) -> bool:
        """What is made from a download may go only where the download itself may."""
        return bool(self._cache.ttl) and self._cache.may_store(download)

    async def get(self, name: Sequence[object]) -> Segment | None:
        """None if it is absent or damaged."""
        record = await self._cache.get(self._key(name))
        try:
            return _decode(record) if record else None
        except (ValueError, TypeError):
            return None

    async def put(self, name: Sequence[object], segment: Segment, made_from: Download) -> None:
        if self.may_keep(made_from):
            await self._cache.put({self._key(name): _encode(segment)}, self._cache.kept_seconds)

    def _key(self, name: Sequence[object]) -> str:
        return cache_key("index", __version__, INDEX_FORMAT, self._identity, *name)


def _encode(segment: Segment) -> bytes:
    """A line of JSON with the fields and the size of each index, and then the indexes."""
    indexes = [index.to_bytes() for index in segment.indexes]
    return b"".join([json_bytes([segment.fields, list(map(len, indexes))]), b"\n", *indexes])


def _decode(record: bytes) -> Segment:
    head = record[: record.index(b"\n") + 1]
    fields, sizes = orjson.loads(head)
    spans = pairwise(accumulate(sizes, initial=len(head)))
    return Segment(fields, [PageIndex.from_bytes(record[start:end]) for start, end in spans])
