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
        path = self._path(key)
        try:
            self._touch(path, exist_ok=self._owners.get(key) == owner)
        except FileExistsError:
            if not _renew_if_older(path, seconds):
                return False
        except OSError as error:
            raise StoreError(f"{self._folder}: {error.strerror}") from error
        self._owners[key] = owner
        return True

    def release(self, key: str, owner: str) -> None:
        if self._owners.get(key) == owner:
            self._owners.pop(key, None)
            with contextlib.suppress(OSError):
                self._path(key).unlink()

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _path(self, key: str) -> Path:
        return self._folder / key.replace(":", "-")

    def _touch(self, path: Path, exist_ok: bool) -> None:
        try:
            path.touch(0o600, exist_ok)
        except FileNotFoundError:
            for folder in (self._folder.parent, self._folder):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(0o600, exist_ok)


def _renew_if_older(path: Path, seconds: float) -> bool:
    try:
        # A time far ahead means that the clock has been set back.
        if stale := abs(time.time() - path.stat().st_mtime) > seconds:
            path.touch(0o600)
    except FileNotFoundError:
        return False
    except OSError as error:
        raise StoreError(f"{path.parent}: {error.strerror}") from error
    return stale
