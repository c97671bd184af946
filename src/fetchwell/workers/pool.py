"""Child processes that convert, which a deadline or a cancelled call can kill.

They are started as `python -m`, not through multiprocessing, which would run the caller's unguarded
script again and cannot start from a notebook. Threads talk to them, since not every event loop can run
a subprocess. child.py is their side of the exchange.

A child gets its work and its limits, and answers with the pickled outcome. Before that it may answer with
a list of pickled shards of its work (see core/shards.py). It gets their outcomes from other children.
"""

from __future__ import annotations

import asyncio
import contextlib
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from fetchwell.conversion.convert import convert_body
from fetchwell.core.body import ConversionOptions
from fetchwell.core.budget import OutOfTime
from fetchwell.core.document import Document
from fetchwell.core.errors import FetchwellError
from fetchwell.core.threads import in_thread, in_thread_if_large

# The allocator keeps what a body of this size took, so such a process is not used again.
_RETIRE_AFTER_BYTES = 4 * 2**20
_IDLE_SECONDS = 300
_BROKEN = (EOFError, OSError, pickle.UnpicklingError)


class Job(NamedTuple):
    """The arguments of `convert_body`."""

    content: bytes
    content_type: str
    url: str | None
    conversion: ConversionOptions


class _Child:
    def __init__(self) -> None:
        variables = {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "OPENBLAS_NUM_THREADS": "1"}
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "fetchwell.workers.child"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | variables,
        )

    def exchange(self, request: object) -> bytes | list[bytes]:
        """The answer is still pickled, so that the child's memory can be freed before ours grows."""
        assert self.process.stdin and self.process.stdout
        pickle.dump(request, self.process.stdin)
        self.process.stdin.flush()
        answer: bytes | list[bytes] = pickle.load(self.process.stdout)
        return answer

    def stop(self) -> None:
        self.process.kill()
        with contextlib.suppress(OSError), self.process:  # Closes the pipes and reaps it.
            pass


class ProcessPool:
    def __init__(self) -> None:
        self._idle: list[_Child] = []
        self._working = 0
        self._starting: set[asyncio.Task[None]] = set()
        self._retirement: asyncio.TimerHandle | None = None

    @property
    def idle(self) -> int:
        return len(self._idle)

    @property
    def working(self) -> int:
        return self._working

    def start(self, count: int) -> None:
        """Start children in the background, until there are `count` that can convert HTML at once."""
        for _ in range(count - len(self._idle) - self._working - len(self._starting)):
            with contextlib.suppress(OSError):  # Small pages then stay on the loop.
                task = asyncio.create_task(self._warm_up(_Child()))
                self._starting.add(task)
                task.add_done_callback(self._starting.discard)

    async def started(self) -> None:
        """Wait until a child is idle, or none is starting."""
        while self._starting and not self._idle:
            await asyncio.wait(self._starting, return_when=asyncio.FIRST_COMPLETED)

    async def convert(self, job: Job, seconds: float, slice_seconds: float = 0, helpers: int = 0) -> Document:
        """Raises OutOfTime if the job overruns `slice_seconds`. It may have so many other children help."""
        is_reusable = len(job.content) < _RETIRE_AFTER_BYTES
        pickled = await self._run(partial(convert_body, *job), is_reusable, seconds, slice_seconds, helpers)
        outcome: Document | FetchwellError | OutOfTime = await in_thread_if_large(
            len(pickled), partial(pickle.loads, pickled)
        )
        if isinstance(outcome, BaseException):
            raise outcome
        return outcome

    async def _run(
        self,
        work: Callable[[], object] | bytes,
        is_reusable: bool,
        seconds: float,
        slice_seconds: float = 0,
        helpers: int = 0,
    ) -> bytes:
        child, keep = None, False
        self._working += 1
        try:
            child = self._take()
            answer = await in_thread(partial(child.exchange, (work, seconds, slice_seconds, helpers)))
            while isinstance(answer, list):
                shards = (self._run(shard, is_reusable, seconds) for shard in answer)
                outcomes = await asyncio.gather(*shards, return_exceptions=True)
                for outcome in outcomes:
                    if isinstance(outcome, BaseException):
                        raise outcome
                answer = await in_thread(partial(child.exchange, outcomes))
            keep = is_reusable
            return answer
        except _BROKEN:
            raise FetchwellError(
                "unreadable",
                "The process that converts large bodies stopped before it had finished.",
                "Try again, or ask for scope=raw.",
            ) from None
        finally:
            self._working -= 1
            if child:
                self._release(child, keep)

    async def _warm_up(self, child: _Child) -> None:
        keep = False
        try:
            with contextlib.suppress(*_BROKEN):
                await in_thread(partial(child.exchange, None))
                keep = True
        finally:
            self._release(child, keep)

    def _take(self) -> _Child:
        while self._idle:
            child = self._idle.pop()
            if child.process.poll() is None:
                return child
            child.stop()
        return _Child()

    def _release(self, child: _Child, keep: bool) -> None:
        if not keep:
            child.stop()
            return
        self._idle.append(child)
        if self._retirement:
            self._retirement.cancel()
        self._retirement = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self._stop_idle)

    def _stop_idle(self) -> None:
        while self._idle:
            self._idle.pop().stop()

    async def aclose(self) -> None:
        await asyncio.sleep(0)  # A task that is cancelled before its first step would not stop its child.
        await asyncio.gather(*[task for task in self._starting if task.cancel()], return_exceptions=True)
        self._stop_idle()
