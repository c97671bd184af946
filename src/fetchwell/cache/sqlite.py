"""The default store: one owner-only SQLite file that processes share.

Reads run on the event loop, because in WAL mode they never wait for a writer. Writes can wait for
a lock or the disk, so they run in a thread, on a connection of their own.
"""

from __future__ import annotations

import asyncio
import contextlib
import sqlite3
import threading
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from fetchwell.cache.leases import Leases
from fetchwell.cache.store import FORMAT_VERSION, StoreError
from fetchwell.threads import in_thread

T = TypeVar("T")

_LOCK_WAIT_SECONDS = 1
_REST_SECONDS = 5
# A damaged schema gives a plain error, or a message that Python cannot decode.
_CORRUPT = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
_FAILURES = (sqlite3.Error, OSError, UnicodeDecodeError)
_SETUP = """
PRAGMA page_size = 16384;
PRAGMA wal_autocheckpoint = 500;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA journal_size_limit = 16777216;
CREATE TABLE IF NOT EXISTS items (key TEXT PRIMARY KEY, used REAL, expires REAL, value BLOB);
CREATE INDEX IF NOT EXISTS items_by_use ON items (used);
CREATE INDEX IF NOT EXISTS items_by_expiry ON items (expires);
"""
_BYTES_IN_USE = """SELECT (page_count - freelist_count) * page_size
FROM pragma_page_count(), pragma_freelist_count(), pragma_page_size()"""


class SqliteStore:
    def __init__(self, folder: Path, max_bytes: int) -> None:
        self._path = folder / f"cache-v{FORMAT_VERSION}.sqlite3"
        self._max_bytes = max_bytes
        self._leases = Leases(folder / "leases")
        self._reader: sqlite3.Connection | None = None
        self._writer: sqlite3.Connection | None = None
        self._writer_inode = 0
        self._queue = asyncio.Lock()
        self._writing = threading.Lock()  # A cancelled write leaves the queue while its thread goes on.
        self._resting_until = 0.0
        self._used: dict[str, float] = {}
        """When keys were read. It is written with the next change, as only eviction needs it."""

    async def get(self, key: str) -> bytes | None:
        now = time.time()
        try:
            if self._reader is None and self._inode():
                self._reader = sqlite3.connect(self._path, timeout=0.1, check_same_thread=False)
            query = "SELECT value FROM items WHERE key = ? AND expires > ?"
            rows = self._reader.execute(query, (key, now)).fetchall() if self._reader else []
        except _FAILURES:
            self._close_reader()  # The write that follows a miss repairs the file, or reports the fault.
            return None
        if rows:
            self._used[key] = now
        return rows[0][0] if rows else None

    async def put(self, items: Mapping[str, bytes], seconds: float) -> None:
        def insert(db: sqlite3.Connection) -> None:
            now = time.time()
            db.execute("DELETE FROM items WHERE expires <= ?", (now,))
            rows = [(key, now, now + seconds, value) for key, value in items.items()]
            db.executemany("INSERT OR REPLACE INTO items VALUES (?, ?, ?, ?)", rows)
            evict = "DELETE FROM items WHERE rowid = (SELECT rowid FROM items ORDER BY used LIMIT 1)"
            while db.execute(_BYTES_IN_USE).fetchone()[0] > self._max_bytes and db.execute(evict).rowcount:
                pass

        if sum(map(len, items.values())) < self._max_bytes:
            await self._write(insert)

    async def claim(self, key: str, owner: str, seconds: float) -> bool:
        return self._leases.claim(key, owner, seconds)

    async def release(self, key: str, owner: str) -> None:
        self._leases.release(key, owner)

    async def clear(self) -> None:
        self._leases.clear()
        # Emptied and not removed, so that other processes that have it open see the change.
        await self._write(
            lambda db: db.executescript("DELETE FROM items; VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
        )

    async def aclose(self) -> None:
        self._close_reader()
        with self._writing:
            if self._used:
                with contextlib.suppress(*_FAILURES), self._open_writer() as db:
                    self._record_use(db)
            self._close_writer()

    async def _write(self, change: Callable[[sqlite3.Connection], T]) -> T:
        async with self._queue:
            if time.monotonic() < self._resting_until:
                raise StoreError(f"{self._path}: database is locked")
            writer = self._writer
            try:
                return await in_thread(lambda: self._transact(change))
            finally:
                if self._writer is not writer:  # The file may be another one now.
                    self._close_reader()

    def _transact(self, change: Callable[[sqlite3.Connection], T]) -> T:
        with self._writing:
            try:
                with self._open_writer() as db:
                    self._record_use(db)
                    return change(db)
            except _FAILURES as error:
                self._close_writer()
                self._recover(error)
                raise StoreError(f"{self._path}: {error}") from error

    def _record_use(self, db: sqlite3.Connection) -> None:
        used, self._used = self._used, {}
        db.executemany(
            "UPDATE items SET used = ? WHERE key = ?", [(when, key) for key, when in used.copy().items()]
        )

    def _open_writer(self) -> sqlite3.Connection:
        """Opens the file anew if it was removed or replaced, as when a user deletes the folder."""
        if self._writer is None or self._inode() != self._writer_inode:
            self._close_writer()
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._path.touch(mode=0o600)
            self._writer_inode = self._inode()
            self._writer = sqlite3.connect(
                self._path, timeout=_LOCK_WAIT_SECONDS, isolation_level="IMMEDIATE", check_same_thread=False
            )
            _set_up(self._writer)
        return self._writer

    def _recover(self, error: Exception) -> None:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_BUSY:  # Its holder may be suspended: do not wait again on every write.
            self._resting_until = time.monotonic() + _REST_SECONDS
        elif code in _CORRUPT or isinstance(error, UnicodeDecodeError):
            for suffix in ("", "-wal", "-shm"):
                with contextlib.suppress(OSError):
                    Path(f"{self._path}{suffix}").unlink()

    def _inode(self) -> int:
        try:
            return self._path.stat().st_ino
        except OSError:
            return 0

    def _close_reader(self) -> None:
        if self._reader:
            self._reader.close()
        self._reader = None

    def _close_writer(self) -> None:
        if self._writer:
            self._writer.close()
        self._writer = None


def _set_up(db: sqlite3.Connection) -> None:
    """The switch to WAL fails without waiting when processes meet on a new file, so it is tried again."""
    give_up = time.monotonic() + _LOCK_WAIT_SECONDS
    while True:
        try:
            db.executescript(_SETUP)
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > give_up:
                raise
            time.sleep(0.01)
