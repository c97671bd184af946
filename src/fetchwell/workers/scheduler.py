"""Decides where each piece of CPU work runs, and sets its budget.

All work that grows with a page comes through here, and runs in one of three places:

    on the event loop    small work, for one short slice of time
    in a child process   conversions that are large, may hang, overran their slice, or come many at once
    in a thread          look-ups that are large or overran their slice, as their indexes live here

Most pages finish within the slice, and so pay nothing for a hand-over. Work that overruns it is stopped
at its next `spend` (see core/budget.py) and started again elsewhere. The deadline and a cancellation kill
a child process, and stop a thread at its next `spend`. Waiting for a place does not spend the deadline.

A few scans can fill every place for long jobs for a minute. A small file then gets a short try in an
express lane, and joins their queue only if that was not enough.
"""

from __future__ import annotations

import asyncio
import contextlib
import os
import sys
import time
from collections.abc import Callable, Iterator
from typing import TypeVar

from fetchwell.conversion.convert import convert_body
from fetchwell.conversion.formats import format_of, needs_worker
from fetchwell.conversion.media import Payload
from fetchwell.core.body import ConversionOptions
from fetchwell.core.budget import Budget, OutOfTime
from fetchwell.core.deadline import Deadline
from fetchwell.core.document import Document
from fetchwell.core.threads import in_thread
from fetchwell.workers.pool import Job, ProcessPool

T = TypeVar("T")

SLICE_SECONDS = 0.08
_BRIEF_SECONDS = 0.5
"""The slice in a child process, where an overrun holds up only other brief jobs."""
_BRIEF_BYTES = 2_000_000
_EXPRESS_SECONDS = 3
"""The slice in the express lane. OCR does not start with so little time, so a scan leaves it at once."""
_EXPRESS_JOBS = 2
_BUSY_READS = 4
"""With this many reads under way, conversions are worth spreading over the cores."""
_WORTH_STARTING_SECONDS = 0.05
_WORTH_STARTING_READS = 32
"""Children are slow to start, so we wait until a busy spell has used this much time or this many reads."""
_MOST_PROCESSES = 8
_MOST_LARGE_JOBS = 4
_SMALL_TEXT_CHARS = 200_000
_LOOKUPS_AT_ONCE = 2


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Slice(Budget):
    """Importing a parser on first use can take longer than the slice, and is not the page's fault."""

    def __init__(self) -> None:
        super().__init__(SLICE_SECONDS)
        self._modules = len(sys.modules)

    def time_is_up(self) -> None:
        if len(sys.modules) == self._modules:
            raise OutOfTime
        self.end, self._modules = time.monotonic() + SLICE_SECONDS, len(sys.modules)


class Scheduler:
    def __init__(self, siblings: int = 1) -> None:
        """`siblings` is how many processes like this one share the machine's cores."""
        self._cores = max(1, min(_cores() // siblings, _MOST_PROCESSES))
        self._pool = ProcessPool()
        # Brief jobs have their own queue, so that they never wait behind a huge one.
        self._brief_slots = asyncio.Semaphore(self._cores)
        self._large_slots = asyncio.Semaphore(min(_MOST_LARGE_JOBS, max(2, self._cores)))
        self._express_slots = asyncio.Semaphore(_EXPRESS_JOBS)
        self._lookup_slots = asyncio.Semaphore(_LOOKUPS_AT_ONCE)
        self._reads = 0
        self._busy_seconds = 0.0
        self._has_converted = False

    @contextlib.contextmanager
    def reading(self) -> Iterator[None]:
        """Counts a read as under way, so that we can tell when many conversions are coming."""
        self._reads += 1
        if self._reads == _WORTH_STARTING_READS:
            self.start_processes()
        try:
            yield
        finally:
            self._reads -= 1
            if not self._reads:
                self._busy_seconds = 0.0

    def start_processes(self) -> None:
        if self._cores > 1:
            self._pool.start(self._cores)

    async def convert(
        self,
        content: bytes,
        content_type: str,
        url: str | None,
        conversion: ConversionOptions,
        deadline: Deadline,
    ) -> Document:
        job = Job(content, content_type, url, conversion)
        is_small = not needs_worker(content, content_type, url)
        with contextlib.suppress(OutOfTime):
            if self._is_busy and (is_small or _is_brief(job)):
                async with deadline.queue(self._brief_slots), deadline.stage("converting the body"):
                    # Importing a converter here would take as long as a child's start.
                    if not self._has_converted:
                        await self._pool.started()
                    if self._pool.idle:
                        return await self._pool.convert(job, deadline.remaining, _BRIEF_SECONDS)
            if is_small:
                return self._convert_here(job)
        is_held_up = self._large_slots.locked() and len(content) < _BRIEF_BYTES
        if is_held_up and (document := await self._try_express(job, deadline)):
            return document
        async with deadline.queue(self._large_slots), deadline.stage("converting the body"):
            await self._pool.started()
            with contextlib.suppress(OutOfTime):
                return await self._pool.convert(job, deadline.remaining, helpers=self._spare_cores)
            raise TimeoutError

    async def _try_express(self, job: Job, deadline: Deadline) -> Document | None:
        """None if the job needs a place for long jobs, or one has come free meanwhile."""
        async with deadline.queue(self._express_slots), deadline.stage("converting the body"):
            if not self._large_slots.locked():
                return None
            with contextlib.suppress(OutOfTime):
                document = await self._pool.convert(job, deadline.remaining, _EXPRESS_SECONDS)
                if not any(note.code == "ocr_incomplete" for note in document.notes):
                    return document
        return None

    @property
    def _is_busy(self) -> bool:
        return self._reads >= _BUSY_READS and self._cores > 1

    @property
    def _spare_cores(self) -> int:
        """How many cores will still be idle once the next conversion has started on one."""
        return 0 if self._is_busy else max(min(self._cores, _MOST_LARGE_JOBS) - self._pool.working - 1, 0)

    def _convert_here(self, job: Job) -> Document:
        began, modules = time.monotonic(), len(sys.modules)
        self._has_converted = True
        try:
            with _Slice().applied():
                return convert_body(*job)
        finally:
            if self._is_busy and len(sys.modules) == modules:
                self._busy_seconds += time.monotonic() - began
                if self._busy_seconds > _WORTH_STARTING_SECONDS:
                    self.start_processes()

    async def look_up(
        self, work: Callable[[], T], chars: float, deadline: Deadline, *, queues: bool = True
    ) -> T:
        """`queues` is false for work that is quick even on a large page, and so should wait for no other."""
        if chars <= _SMALL_TEXT_CHARS:
            with contextlib.suppress(OutOfTime), _Slice().applied():
                return work()
        async with deadline.queue(self._lookup_slots) if queues else contextlib.nullcontext():
            budget = Budget()
            try:
                async with deadline.stage("looking through the page"):
                    return await in_thread(lambda: _within(budget, work))
            finally:
                budget.cancel()

    async def aclose(self) -> None:
        await self._pool.aclose()


def _is_brief(job: Job) -> bool:
    """Whether it is likely to end within a child's slice, and its parser can be stopped if it does not."""
    return len(job.content) < _BRIEF_BYTES and format_of(Payload(*job[:3])).inline_bytes > 0


def _within(budget: Budget, work: Callable[[], T]) -> T:
    try:
        with budget.applied():
            return work()
    except OutOfTime:
        raise TimeoutError from None  # Its caller has left, and a thread should end on an ordinary exception.
