"""What is timed, and how."""

from __future__ import annotations

import itertools
import statistics
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, NamedTuple

from benchmarks import rig

numbers = itertools.count()


class Case(NamedTuple):
    subject: Callable[[], str]
    """Gives each call its URL, or the words of its search. What it does to prepare that is not timed."""
    options: Mapping[str, Any]
    calls: int
    expected: str = ""
    """Text that each reply must have, so that a fallback or a miss is never timed in its place."""
    verb: str = "fetch"
    fails: bool = False
    quiet_origin: rig.Origin | None = None
    """An origin that no timed call may ask."""
    warm_ups: int = 1


class Suite(NamedTuple):
    rows: Mapping[str, Sequence[Case]]
    """A feature's cases: one, or a small and a large one."""
    env: Mapping[str, str]
    stand_in_port: int | None = None
    """The loopback port to which every host name leads."""


def same(url: str) -> Callable[[], str]:
    return lambda: url


def numbered(template: str) -> Callable[[], str]:
    """`{new}` becomes a number that was never used before."""
    return lambda: template.format(new=next(numbers))


async def median_ms(call: Callable[[Any], Awaitable[Any]], subject: Callable[[], Any], times: int) -> float:
    spans = []
    for _ in range(times):
        prepared = subject()
        started = time.perf_counter()
        await call(prepared)
        spans.append(time.perf_counter() - started)
    return 1000 * statistics.median(spans)
