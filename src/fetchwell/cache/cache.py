"""The cache. It is only ever a saving: when its store fails, reads go on without it."""

from __future__ import annotations

import asyncio
import hashlib
import json
import logging
import secrets
import time
import zlib
from collections.abc import AsyncIterator, Awaitable, Mapping
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import TypeVar

from fetchwell.cache import records
from fetchwell.cache.files import SavedFiles
from fetchwell.cache.memory import MemoryStore
from fetchwell.cache.store import Store, StoreError
from fetchwell.config.settings import Settings
from fetchwell.core.download import Download
from fetchwell.core.errors import FetchwellError
from fetchwell.core.threads import in_thread

T = TypeVar("T")

log = logging.getLogger(__name__)

_KEPT_TO_REVALIDATE_SECONDS = 24 * 3600
_MEMORY_PAGES = 3
"""What stays in memory may come to one document and this many pages, each of the largest size."""
_LEASE_SECONDS = 3
_LEASE_POLL_SECONDS = 0.025


def cache_key(kind: str, *parts: object) -> str:
    return f"{kind}:{hashlib.sha256(json.dumps(parts).encode()).hexdigest()}"


class Cache:
    def __init__(self, settings: Settings, *, shared: bool = False) -> None:
        self.is_shared = shared
        """It answers many users, and so is a shared cache in the sense of RFC 9111."""
        self.ttl = settings.cache_ttl
        self.kept_seconds = self.ttl + _KEPT_TO_REVALIDATE_SECONDS
        self.last_failure: str | None = None
        self._store = _open_store(settings)
        self._files = SavedFiles(settings.cache_folder, settings.cache_max_bytes)
        self._is_remote = bool(settings.cache_url)
        in_memory = settings.max_document_bytes + _MEMORY_PAGES * settings.max_bytes
        self._memory = MemoryStore(min(settings.cache_max_bytes, in_memory))

    async def get(self, key: str) -> bytes | None:
        if (local := self._memory.get(key)) is not None:
            return local
        sealed = await self._or_else(self._store.get(key), None) if self.ttl else None
        if not isinstance(sealed, bytes):
            return None
        value = sealed[4:]
        return value if sealed[:4] == _checksum(key, value) else None

    async def put(self, items: Mapping[str, bytes], seconds: float, *, has_credential: bool = False) -> None:
        if self.ttl and has_credential and self._is_remote:
            self._memory.put(items, seconds)
        elif self.ttl:
            sealed = {key: _checksum(key, value) + value for key, value in items.items()}
            await self._or_else(self._store.put(sealed, seconds), None)

    async def download(self, key: str) -> Download | None:
        """Fresh or expired, and without its content."""
        record = await self.get(key)
        return records.decode_download(record) if record else None

    async def drop(self, key: str) -> None:
        self._memory.delete(key)
        if self.ttl:
            await self._or_else(self._store.delete(key), None)

    async def move(self, key: str, new_key: str) -> None:
        if value := await self.get(key):
            await self.put({new_key: value}, self.kept_seconds)
            await self.drop(key)

    def may_store(self, download: Download) -> bool:
        """Whether the body, and what is made from it, may leave this process's memory."""
        if download.has_credential and self._is_remote:
            return False
        if download.storage == "private":
            return not (self.is_shared or self._is_remote)
        return download.storage == "anywhere"

    async def content(self, download: Download) -> bytes | None:
        return download.content if download.content is not None else await self.get(f"body:{download.digest}")

    async def put_download(self, key: str, download: Download, extra: Mapping[str, bytes]) -> None:
        assert download.content is not None
        items = {f"body:{download.digest}": download.content, **extra, key: records.encode_download(download)}
        if download.file_name:
            items[f"file:{download.file_name}"] = download.digest.encode()
        if self.may_store(download):
            self._memory.delete(key)
            await self.put(items, self.kept_seconds)
        elif self.ttl:
            if await self.get(key) and self._memory.get(key) is None:
                await self.drop(key)  # The origin used to let it be stored.
            self._memory.put(items, self.ttl)

    def keyed_hash(self, secret: str) -> str:
        """It stands for a secret in a key. Whoever sees it cannot test a guess without this machine's key."""
        return self._files.keyed_hash(secret)

    def file_name(self, digest: str, suffix: str) -> str:
        return self._files.name_for(digest, suffix)

    async def save(self, download: Download) -> Path | None:
        """A file that holds the body. None if the body is gone; OSError if it cannot be written."""
        name, digest = download.file_name, download.digest
        if self._files.is_verified(name):
            return self._files.find(name)
        return await in_thread(partial(self._files.original, name, digest, await self.content(download)))

    async def save_bytes(self, content: bytes, suffix: str) -> Path | None:
        digest = hashlib.sha256(content).hexdigest()
        return await in_thread(partial(self._files.original, self.file_name(digest, suffix), digest, content))

    async def saved_file(self, name: str) -> Path | None:
        """A saved file's path, written here first if another replica saved it. None if it is gone."""
        if path := self._files.find(name):
            return path
        digest = (await self.get(f"file:{name}") or b"").decode()
        if not (digest and (content := await self.get(f"body:{digest}"))):
            return None
        return await in_thread(partial(self._files.original, name, digest, content))

    @asynccontextmanager
    async def lease(self, key: str, patience: float) -> AsyncIterator[None]:
        """Waits while another process downloads `key`. The lease is short, so a killed holder frees it."""
        owner = secrets.token_hex(8)

        async def claim() -> bool:
            return await self._or_else(self._store.claim(key, owner, _LEASE_SECONDS), True)

        async def keep_claiming() -> None:
            while True:
                await asyncio.sleep(_LEASE_SECONDS / 3)
                await claim()

        if not self.ttl:
            yield
            return
        give_up = time.monotonic() + patience
        while not await claim() and time.monotonic() < give_up:
            await asyncio.sleep(_LEASE_POLL_SECONDS)
        renewal = asyncio.create_task(keep_claiming())
        try:
            yield
        finally:
            renewal.cancel()
            await self._or_else(self._store.release(key, owner), None)

    async def check(self) -> None:
        probe = secrets.token_bytes(8)
        await self.put({"doctor": probe}, 5)
        if await self.get("doctor") != probe:
            problem = f"It cannot be written, so reads go on without it: {self.last_failure}."
            raise FetchwellError("unreadable", problem, "Check cache_dir and cache_url.")

    async def clear(self) -> None:
        self._memory.clear()
        try:
            self._files.clear()
            try:
                await self._store.clear()
            except StoreError:
                await self._store.clear()  # A corrupt file was removed by the first try.
        except (StoreError, OSError) as error:
            raise FetchwellError(
                "unreadable", f"The cache cannot be cleared: {error}.", "Check cache_dir and cache_url."
            ) from None

    async def aclose(self) -> None:
        await self._store.aclose()

    async def _or_else(self, operation: Awaitable[T], fallback: T) -> T:
        try:
            return await operation
        except StoreError as error:
            if str(error) != self.last_failure:
                log.warning("Going on without the cache: %s", error)
            self.last_failure = str(error)
            return fallback


def _open_store(settings: Settings) -> Store:
    if settings.cache_url:
        from fetchwell.cache.valkey import ValkeyStore

        return ValkeyStore(settings.cache_url)
    from fetchwell.cache.sqlite import SqliteStore

    return SqliteStore(settings.cache_folder, settings.cache_max_bytes)


def _checksum(key: str, value: bytes) -> bytes:
    """SQLite does not notice damage inside a value, or an index that leads to another row."""
    return zlib.crc32(value, zlib.crc32(key.encode())).to_bytes(4)
