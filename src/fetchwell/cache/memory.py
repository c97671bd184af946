"""Keeps, in this process alone, what the origin does not let us write to a disk or share."""

from __future__ import annotations

import time
from collections.abc import Mapping

from fetchwell.core.lru import Lru

_OVERHEAD_BYTES = 300


class MemoryStore:
    def __init__(self, max_bytes: int) -> None:
        self._items: Lru[str, tuple[float, bytes]] = Lru(
            max_bytes, lambda item: len(item[1]) + _OVERHEAD_BYTES
        )

    def get(self, key: str) -> bytes | None:
        expires, value = self._items.get(key) or (0, b"")
        if expires < time.time():
            self.delete(key)
            return None
        return value

    def put(self, items: Mapping[str, bytes], seconds: float) -> None:
        for key, value in items.items():
            self._items.put(key, (time.time() + seconds, value))

    def delete(self, key: str) -> None:
        self._items.pop(key)

    def clear(self) -> None:
        self._items.clear()
