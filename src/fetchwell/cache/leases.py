"""Says which of the processes on this machine is downloading what: an empty file for each download.

A row in the database would cost each download two more writes, and a wait behind those of others.
"""

from __future__ import annotations

import contextlib
import shutil
import time
from pathlib import Path

from fetchwell.cache.store import StoreError


class Leases:
    """Two processes can take over a dead one's lease at once, which costs one more download."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._owners: dict[str, str] = {}

    def claim(self, key: str, owner: str, seconds: float) -> bool:
        try:
            if not self._folder.is_dir():
                for folder in (self._folder.parent, self._folder):
                    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            taken = _take(self._path(key), seconds, own=self._owners.get(key) == owner)
        except OSError as error:
            raise StoreError(f"{self._folder}: {error.strerror}") from error
        if taken:
            self._owners[key] = owner
        return taken

    def release(self, key: str, owner: str) -> None:
        if self._owners.get(key) == owner:
            self._owners.pop(key, None)
            with contextlib.suppress(OSError):
                self._path(key).unlink()

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _path(self, key: str) -> Path:
        return self._folder / key.replace(":", "-")


def _take(path: Path, seconds: float, own: bool) -> bool:
    with contextlib.suppress(FileExistsError):
        path.touch(0o600, exist_ok=own)
        return True
    with contextlib.suppress(FileNotFoundError):  # It has just been released.
        # A time far ahead means that the clock has been set back.
        if abs(time.time() - path.stat().st_mtime) > seconds:
            path.touch(0o600)
            return True
    return False
