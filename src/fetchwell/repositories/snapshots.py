"""The text files of one commit with their indexes, and where they are kept between questions."""

from __future__ import annotations

import asyncio
import time
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from fetchwell.cache.cache import Cache, cache_key
from fetchwell.core.document import Document
from fetchwell.core.download import Download, Storage
from fetchwell.core.lazy import cached_property
from fetchwell.core.lru import Lru
from fetchwell.load.shared_work import SharedWork
from fetchwell.repositories.file_kinds import FileKind, kinds_of
from fetchwell.sites.index_store import IndexStore, Segment
from fetchwell.view.query.index import PageIndex

_BYTES_IN_MEMORY = 100 * 2**20
_LEAST_BYTES = 2**20
_BYTES_A_CHARACTER = 3
_BYTES_A_FILE = 2_000
_DOWNLOADS_AT_ONCE = 2
_BATCH_CHARS = 1_000_000
_STORED = ("unread", "links", "too_large", "storage", "gap", "is_listed_whole", "folder", "made_at")


class Chosen(NamedTuple):
    priors: dict[str, float]
    """Of each file that was asked for and may be read."""
    left_out: Counter[str]
    """How many files the rules keep out, by reason."""
    too_large: list[str]


@dataclass(eq=False)
class Snapshot:
    texts: dict[str, str]
    unread: list[str]
    """Files that are known by their paths alone. A call requests the likeliest, which then join `texts`."""
    links: dict[str, str]
    too_large: list[str]
    storage: Storage
    gap: str = ""
    """Why the archive did not give every file."""
    is_listed_whole: bool = True
    folder: str = ""
    """The folder whose files were preferred, where not all could be had."""
    made_at: float = field(default_factory=time.time)
    indexes: dict[str, PageIndex] = field(default_factory=dict)
    has_changed: bool = True
    indexing: asyncio.Lock = field(default_factory=asyncio.Lock)
    # The rest is worked out as it is needed, and is not stored.
    stored_batches: set[str] = field(default_factory=set)
    chosen: dict[Hashable, Chosen] = field(default_factory=dict)
    documents: dict[str, Document] = field(default_factory=dict)

    @cached_property
    def kinds(self) -> dict[str, FileKind]:
        return kinds_of(sorted({*self.texts, *self.unread}))

    @property
    def nbytes(self) -> int:
        """Roughly. It is asked for after every question, so it does not go through the indexes."""
        return _BYTES_A_CHARACTER * sum(map(len, self.texts.values())) + _BYTES_A_FILE * len(self.kinds)


class Snapshots:
    """One client's. A snapshot is asked for only once the forge has shown this reader the refs."""

    def __init__(self, cache: Cache) -> None:
        self.in_flight: SharedWork[Snapshot] = SharedWork()
        self.downloads = asyncio.Semaphore(_DOWNLOADS_AT_ONCE)
        self._cache = cache
        self._recent: Lru[Hashable, Snapshot] = Lru(
            _BYTES_IN_MEMORY, lambda snapshot: max(snapshot.nbytes, _LEAST_BYTES), at_least=1
        )

    async def get(self, name: Sequence[str], identity: tuple[str, ...], folder: str) -> Snapshot | None:
        for each in dict.fromkeys(("", folder)):
            snapshot = self._recent.get((identity, *name, each)) or await self._stored(
                [*name, each], identity
            )
            if snapshot is None or (snapshot.gap and snapshot.folder != folder):
                continue
            # What kept the archive from being read may have passed.
            if not snapshot.gap or time.time() - snapshot.made_at < self._cache.ttl:
                return snapshot
        return None

    def hold(self, name: Sequence[str], identity: tuple[str, ...], snapshot: Snapshot) -> None:
        """In memory alone."""
        if self._cache.ttl:
            self._recent.put((identity, *name, snapshot.folder), snapshot)

    async def keep(self, name: Sequence[str], identity: tuple[str, ...], snapshot: Snapshot) -> None:
        self.hold(name, identity, snapshot)
        if self._cache.ttl and snapshot.has_changed and self.may_store(snapshot, identity):
            snapshot.has_changed = False
            await self._store(name, identity, snapshot)

    def may_store(self, snapshot: Snapshot, identity: tuple[str, ...]) -> bool:
        return self._cache.may_store(_as_download(snapshot, identity))

    async def _store(self, name: Sequence[str], identity: tuple[str, ...], snapshot: Snapshot) -> None:
        """In batches, since writing a record takes several times its size in memory."""
        store, terms = IndexStore(self._cache, identity), _as_download(snapshot, identity)
        batches = []
        for texts in _in_batches(snapshot.texts):
            indexes = {path: snapshot.indexes[path] for path in texts if path in snapshot.indexes}
            batches.append(cache_key("batch", *name, list(texts), list(indexes)))
            if batches[-1] not in snapshot.stored_batches:
                await store.put([batches[-1]], Segment([texts, list(indexes)], list(indexes.values())), terms)
        snapshot.stored_batches = set(batches)
        fields = {each: getattr(snapshot, each) for each in _STORED}
        await store.put(["files", *name, snapshot.folder], Segment([fields, batches], []), terms)

    async def _stored(self, name: Sequence[str], identity: tuple[str, ...]) -> Snapshot | None:
        store = IndexStore(self._cache, identity)
        if (head := await store.get(["files", *name])) is None:
            return None
        fields, batches = head.fields
        snapshot = Snapshot({}, **fields, has_changed=False, stored_batches=set(batches))
        for key in batches:
            if (batch := await store.get([key])) is None:
                return None
            texts, indexed = batch.fields
            snapshot.texts |= texts
            snapshot.indexes.update(zip(indexed, batch.indexes, strict=True))
        return snapshot


def _in_batches(texts: dict[str, str]) -> Iterator[dict[str, str]]:
    batch: dict[str, str] = {}
    size = 0
    for path, text in texts.items():
        batch[path] = text
        if (size := size + len(text)) > _BATCH_CHARS:
            yield batch
            batch, size = {}, 0
    yield batch


def _as_download(snapshot: Snapshot, identity: tuple[str, ...]) -> Download:
    """The cache decides by a download's terms where what was made from it may go."""
    return Download(
        url="",
        status=200,
        content_type="",
        size=0,
        digest="",
        hops=(),
        fetched_at=snapshot.made_at,
        storage=snapshot.storage,
        has_credential=bool(identity),
    )
