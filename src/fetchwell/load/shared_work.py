"""A download or a conversion that several reads wait for, each under a deadline of its own."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Hashable
from typing import Generic, TypeVar

from fetchwell.core.deadline import Deadline
from fetchwell.core.single_flight import SingleFlight

T = TypeVar("T")


class SharedWork(Generic[T]):
    def __init__(self) -> None:
        self._in_flight: SingleFlight[tuple[T, Deadline]] = SingleFlight()

    async def join(self, key: Hashable, start: Callable[[], Awaitable[T]], deadline: Deadline) -> T:
        """Time in a queue does not count for the read that started the work, nor for those that joined it."""

        async def work() -> tuple[T, Deadline]:
            return await start(), deadline

        result, starters = await self._in_flight.join(key, work)
        deadline.queued = max(deadline.queued, starters.queued)
        return result
