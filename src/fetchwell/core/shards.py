"""Lets one long piece of CPU work use the cores that are free.

The work names the part of itself that can be divided, such as a book's pages:

    for pages in in_shards(read_pages, range(1, 301), least=30):
        ...

There is one shard, unless whoever started the work has offered helpers; see fetchwell.workers.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")


class Helpers(NamedTuple):
    most: int
    run: Callable[[Sequence[Callable[[], Any]]], list[Any]]
    """Makes the first call here, and each of the others in a helper."""

    @contextmanager
    def offered(self) -> Iterator[None]:
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)


_current: ContextVar[Helpers | None] = ContextVar("helpers", default=None)


def in_shards(work: Callable[[range], T], numbers: range, *, least: int) -> list[T]:
    """The results in order. A shard has at least `least` numbers, and `work` and its result must pickle."""
    helpers = _current.get()
    if not helpers or (count := min(helpers.most + 1, len(numbers) // least)) < 2:
        return [work(numbers)]
    edges = (len(numbers) * shard // count for shard in range(count + 1))
    return helpers.run([partial(work, numbers[start:stop]) for start, stop in pairwise(edges)])
