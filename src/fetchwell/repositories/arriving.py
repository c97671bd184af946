"""A reply's body as a file, which a thread can read while the rest is still arriving."""

from __future__ import annotations

import io
from queue import SimpleQueue
from typing import Any


class Arriving(io.RawIOBase):
    def __init__(self) -> None:
        self._pieces: SimpleQueue[bytes | None] = SimpleQueue()
        self._given = 0
        self._piece = memoryview(b"")

    def give(self, content: bytearray) -> None:
        """Takes all that has come so far."""
        if len(content) > self._given:
            self._pieces.put(bytes(content[self._given :]))
            self._given = len(content)

    def end(self) -> None:
        self._pieces.put(None)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._piece:
            if (piece := self._pieces.get()) is None:
                self.end()  # Every later read finds the end too.
                return 0
            self._piece = memoryview(piece)
        size = min(len(buffer), len(self._piece))
        buffer[:size], self._piece = self._piece[:size], self._piece[size:]
        return size
