"""The text files of one commit with their indexes, and where they are kept between questions."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from fetchwell.cache.cache import Cache
from fetchwell.core.download import Download, Storage
from fetchwell.core.lazy import cached_property
from fetchwell.core.lru import Lru
from fetchwell.load.shared_work import SharedWork
from fetchwell.repositories.file_kinds import FileKind, kinds_of
from fetchwell.sites.index_store import IndexStore, Segment
from fetchwell.view.query.index import PageIndex

_BYTES_IN_MEMORY = 100 * 2**20
_LEAST_BYTES = 2**20
_DOWNLOADS_AT_ONCE = 2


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

    @cached_property
    def kinds(self) -> dict[str, FileKind]:
        return kinds_of(sorted({*self.texts, *self.unread}))

    @property
    def nbytes(self) -> int:
        paths = sum(map(len, self.unread))
        return paths + sum(map(len, self.texts.values())) + sum(each.nbytes for each in self.indexes.values())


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

    async def keep(self, name: Sequence[str], identity: tuple[str, ...], snapshot: Snapshot) -> None:
        if not self._cache.ttl:
            return
        self._recent.put((identity, *name, snapshot.folder), snapshot)
        if snapshot.has_changed:
            snapshot.has_changed = False
            fields = {each: getattr(snapshot, each) for each in _STORED}
            segment = Segment([fields, list(snapshot.indexes)], list(snapshot.indexes.values()))
            store = IndexStore(self._cache, identity)
            await store.put(["files", *name, snapshot.folder], segment, _as_download(snapshot, identity))

    def may_store(self, snapshot: Snapshot, identity: tuple[str, ...]) -> bool:
        return self._cache.may_store(_as_download(snapshot, identity))

    async def _stored(self, name: Sequence[str], identity: tuple[str, ...]) -> Snapshot | None:
        if (segment := await IndexStore(self._cache, identity).get(["files", *name])) is None:
            return None
        fields, indexed = segment.fields
        return Snapshot(**fields, indexes=dict(zip(indexed, segment.indexes, strict=True)), has_changed=False)


_STORED = ("texts", "unread", "links", "too_large", "storage", "gap", "is_listed_whole", "folder", "made_at")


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
