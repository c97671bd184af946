"""An address that does not exist, the limits of the search for the one that was meant, and its result."""

from __future__ import annotations

import time
from collections.abc import Callable, Hashable, Iterable
from itertools import islice
from typing import Generic, NamedTuple, TypeVar

from fetchwell.core.body import Body
from fetchwell.core.budget import spend
from fetchwell.core.deadline import Deadline
from fetchwell.core.lru import Lru
from fetchwell.policy.urls import Url
from fetchwell.sites.actions import address_acts, signs_out
from fetchwell.sites.visit import Limits, SkippedError, Stages, Visit

T = TypeVar("T")

CHARS_OF_A_PATH = 200
"""A path takes about as much memory, and as long to rank, as this much text."""

_MOST_REQUESTS = 5
_MOST_SUGGESTIONS = 5
_LONGEST_WAIT_SECONDS = 1
_SURE = 0.9
"""A match this good has the guess's own name, and nearly its place."""
_SHARE_OF_BEST = 0.45
"""Beside the best match, one that scores less than this share of it is only clutter."""
_PATHS_KEPT = 200_000
_LEAST_WEIGHT = 100


class Miss(NamedTuple):
    url: Url
    """Where the read's redirects ended."""
    page: Body
    """The error page."""
    may_read: Callable[[Url], bool]
    """Whether this caller could read another page with nobody being asked."""
    deadline: Deadline


class MissVisit(Visit):
    """It asks for pages as it does for indexes, so that one count limits all its requests."""

    def __init__(self, stages: Stages, miss: Miss) -> None:
        requests = _MOST_REQUESTS - stages.settings.site_robots  # robots.txt takes the other.
        super().__init__(stages, miss.url, Limits(0, _LONGEST_WAIT_SECONDS, index_requests=requests))
        self.miss = miss

    async def count_request(self, _: Url) -> None:
        """For a request to a forge, which is no crawl and so is not paced."""
        self.count_index_request()

    def passes_over(self, url: Url) -> bool:
        is_refused = bool(self.obstacle(url)) or not self.miss.may_read(url)
        return is_refused or address_acts(url) or signs_out(url.path, "")

    def check_approval(self, url: Url) -> None:
        if self.passes_over(url):
            raise SkippedError("approval")


class Found:
    """The best suggestions so far, which stand if the search is cut short."""

    def __init__(self, stages: Stages, miss: Miss) -> None:
        self.titles: dict[str, str] = {}
        """By address, the likeliest first. A title may be empty."""
        self.is_sure = False
        """There is no reason to look further."""
        self.is_of_repository = False
        self._scheduler = stages.scheduler
        self._miss = miss

    async def update(self, rank: Callable[[], Iterable[tuple[float, Url, str]]], chars: int) -> None:
        """`rank` gives scores, addresses and titles, the best first. `chars` measures its work."""

        def is_usable(url: Url) -> bool:
            spend()
            return str(url) != str(self._miss.url) and self._miss.may_read(url)

        def best() -> list[tuple[float, Url, str]]:
            return list(islice((each for each in rank() if is_usable(each[1])), _MOST_SUGGESTIONS))

        ranked = await self._scheduler.look_up(best, chars, self._miss.deadline)
        top = ranked[0][0] if ranked else 0
        self.titles = {str(url): title for score, url, title in ranked if score >= top * _SHARE_OF_BEST}
        self.is_sure = top >= _SURE


class Memory(Generic[T]):
    """The indexes and trees that a client has read, so that they serve the next miss too."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._items: Lru[Hashable, tuple[float, int, T]] = Lru(_PATHS_KEPT, lambda item: item[1])

    def recall(self, key: Hashable) -> T | None:
        item = self._items.get(key)
        return item[2] if item and time.monotonic() < item[0] else None

    def keep(self, key: Hashable, value: T, paths: int) -> None:
        """A value that is kept again, as it has grown, still expires when it would have."""
        item = self._items.get(key)
        until = item[0] if item and item[2] is value else time.monotonic() + self._seconds
        self._items.put(key, (until, paths + _LEAST_WEIGHT, value))
