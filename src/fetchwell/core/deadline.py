"""One time limit over all the stages of a read, which names the stage that ran into it."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Awaitable, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import TypeVar

from fetchwell.core.errors import FetchwellError

T = TypeVar("T")


class Deadline:
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.queued = 0.0
        """Seconds spent waiting behind other reads, which do not count."""
        self._loop = asyncio.get_running_loop()
        self._start = self._loop.time()

    @property
    def remaining(self) -> float:
        return self._start + self.seconds + self.queued - self._loop.time()

    async def not_counting(self, turn: Awaitable[T]) -> T:
        """Wait for a turn. A stage that is already under way keeps the end that it started with."""
        began = self._loop.time()
        try:
            return await turn
        finally:
            self.queued += self._loop.time() - began

    @contextmanager
    def keeping_back(self, share: float) -> Iterator[None]:
        """For work that a read can do without. It runs out of time while this share is left for the rest."""
        self._start -= self.seconds * share
        try:
            yield
        finally:
            self._start += self.seconds * share

    @asynccontextmanager
    async def queue(self, slots: asyncio.Semaphore) -> AsyncIterator[None]:
        await self.not_counting(slots.acquire())
        try:
            yield
        finally:
            slots.release()

    @asynccontextmanager
    async def stage(self, doing: str) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(self.remaining):
                yield
        except TimeoutError:
            raise self.passed(doing) from None

    def passed(self, doing: str) -> FetchwellError:
        return FetchwellError(
            "timeout",
            f"The {self.seconds:g} s deadline passed while {doing}.",
            "Try again later, or raise the timeout setting.",
        )
