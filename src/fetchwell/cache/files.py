"""Binary bodies saved as files, under names of our own.

A name is a keyed hash of the bytes. So the same bytes are saved once, and yet nobody who lacks this
folder's key can guess a name, which is all that guards a download from the service.
"""

from __future__ import annotations

import contextlib
import errno
import hashlib
import hmac
import os
import re
import secrets
import shutil
import tempfile
import threading
import time
from pathlib import Path

from fetchwell.core.lazy import cached_property

_NAME = re.compile(r"[0-9a-f]{32}(\.[a-z0-9]{1,8})?")
_PROMISED_SECONDS = 3600 + 600
_KEPT_SECONDS = 24 * 3600
_COUNT_AGAIN_SECONDS = 1
_REMEMBERED = 1024


class SavedFiles:
    def __init__(self, cache_folder: Path, max_bytes: int) -> None:
        self._folder = cache_folder / "files"
        self._key_file = cache_folder / "files.key"
        self._max_bytes = max_bytes
        self._saving = threading.Lock()
        self._bytes = 0
        self._counted_at = 0.0
        self._verified: dict[str, tuple[int, int]] = {}
        """Each file's size and time of change when it was last known to be as we wrote it."""

    @cached_property
    def _key(self) -> bytes:
        key = secrets.token_bytes(32)
        with contextlib.suppress(OSError):
            if not self._key_file.exists():
                self._key_file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                _write(self._key_file, key)
            stored = self._key_file.read_bytes()
            return stored if len(stored) == len(key) else key
        return key

    def name_for(self, digest: str, suffix: str) -> str:
        return self.keyed_hash(digest) + suffix

    def keyed_hash(self, text: str) -> str:
        return hmac.new(self._key, text.encode(), "sha256").hexdigest()[:32]

    def find(self, name: str) -> Path | None:
        """The file's path, which then stays valid for at least an hour."""
        path = self._folder / name
        if not (_NAME.fullmatch(name) and os.path.isfile(path)):  # noqa: PTH113 - Path.is_file can raise
            return None
        self._renew(path, is_original=self.is_verified(name))
        return path

    def is_verified(self, name: str) -> bool:
        return name in self._verified and self._verified[name] == _state(self._folder / name)

    def original(self, name: str, digest: str, content: bytes | None) -> Path | None:
        """A file that holds exactly the bytes with this digest. None if that takes the missing `content`.

        A file that its user has edited is left alone, and the original gets another name.
        """
        with self._saving:
            while (path := self._folder / name).exists() and not _holds(path, digest):
                name = self.name_for(name, path.suffix)
            if not path.exists():
                if content is None:
                    return None
                self._make_room(len(content))
                _write(path, content)
            self._renew(path, is_original=True)
        return path

    def clear(self) -> None:
        with contextlib.suppress(FileNotFoundError):
            shutil.rmtree(self._folder)

    def _renew(self, path: Path, *, is_original: bool) -> None:
        with contextlib.suppress(OSError):
            os.utime(path, ns=(time.time_ns(),) * 2)
        if len(self._verified) > _REMEMBERED:
            self._verified.clear()
        if is_original and (state := _state(path)):
            self._verified[path.name] = state

    def _make_room(self, needed: int) -> None:
        """Removes old files, but none whose path we have promised. If that is not enough, it refuses."""
        self._folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._folder.mkdir(mode=0o700, exist_ok=True)
        now = time.time()
        if abs(now - self._counted_at) > _COUNT_AGAIN_SECONDS or self._bytes + needed > self._max_bytes:
            found = sorted((state[::-1], path) for path in self._folder.iterdir() if (state := _state(path)))
            self._counted_at, self._bytes = now, sum(size for (_, size), _ in found)
            for (changed_ns, size), path in found:
                is_full = self._bytes + needed > self._max_bytes
                if now - changed_ns / 1e9 > (_PROMISED_SECONDS if is_full else _KEPT_SECONDS):
                    with contextlib.suppress(OSError):  # Another process may be making room too.
                        path.unlink()
                        self._bytes -= size
        if self._bytes + needed > self._max_bytes:
            raise OSError(errno.ENOSPC, "saved files have reached cache_max_bytes")
        self._bytes += needed


def _state(path: Path) -> tuple[int, int] | None:
    try:
        details = path.stat()
    except OSError:
        return None
    return details.st_size, details.st_mtime_ns


def _holds(path: Path, digest: str) -> bool:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == digest


def _write(path: Path, content: bytes) -> None:
    """Owner-only, and whole or not at all."""
    descriptor, temporary = tempfile.mkstemp(dir=path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
        Path(temporary).replace(path)
    finally:
        Path(temporary).unlink(missing_ok=True)
