"""The order in which a crawl reads its pages, which go by their numbers in `frontier`."""

from __future__ import annotations

from collections import deque
from collections.abc import Collection, Sequence

from fetchwell.policy.urls import Url, reparse_url
from fetchwell.sites.crawling.state import CrawlState
from fetchwell.sites.frontier import NOT_A_PAGE, Frontier

START = 0


class Queues:
    def __init__(self, frontier: Frontier, state: CrawlState, done: set[int]) -> None:
        self.unread: deque[int] = deque()
        self.to_check: deque[int] = deque()
        self.deferred: deque[int] = deque()
        """Pages that may be copies. Reading the others first shows whether they are."""
        self._released: deque[int] = deque()
        """Those of `deferred` whose turn has come. They may be cached, and so need no request."""
        self._frontier = frontier
        self._state = state
        self._done = done
        self._other_versions: list[int] = []
        """Pages that may be another version's, which the links of the unread pages will show."""
        self._unverified: dict[int, bool] = {}
        """Pages saved by a version that followed every link, and whether one there has been seen to act."""
        self._queued = self._recorded = len(frontier)

    async def add_remembered(self) -> None:
        frontier, entries = (
            self._frontier,
            sorted(self._state.entries.values(), key=lambda entry: entry.checked),
        )
        entries = [entry for entry in entries if entry.followed or entry.path]
        for entry in entries:
            if entry.path:
                frontier.versions.keep(reparse_url(entry.url))
        for number, entry in zip(await frontier.add([entry.url for entry in entries]), entries, strict=True):
            if number not in (NOT_A_PAGE, START) and frontier.urls[number].with_fragment == entry.url:
                if not entry.followed:
                    self._unverified[number] = entry.reason == "action"
                else:
                    (self.to_check if entry.checked else self.unread).append(number)
        self._queued = self._recorded = len(frontier)

    async def add(
        self, targets: Sequence[str], source: Url | None = None, acting: Collection[str] = ()
    ) -> None:
        frontier = self._frontier
        numbers = await frontier.add(targets, source, acting=acting)
        if self._unverified:
            for number in frontier.numbers_of(acting) & self._unverified.keys():
                self._unverified[number] = True
            for target, number in zip(targets, numbers, strict=True):
                if target not in acting and self._unverified.pop(number, None) is not None:
                    self.to_check.append(number)
                    self._state.queued([frontier.urls[number]])
        for number in range(self._queued, len(frontier)):
            is_doubtful = frontier.versions.may_be_other(frontier.urls[number])
            (self._other_versions if is_doubtful else self.unread).append(number)
        self._queued = len(frontier)

    def record(self) -> None:
        """Write the addresses that were found to the manifest, from which a later run goes on."""
        self._state.queued(self._frontier.urls[self._recorded : self._queued])
        self._recorded = self._queued

    @property
    def has_unread(self) -> bool:
        """Whether pages are left that no run has read."""
        waiting = (*self.unread, *self._other_versions, *self.deferred, *self._released)
        return any(not self._state.entry(self._frontier.urls[number]).checked for number in waiting)

    def next(self, *, is_idle: bool, may_request: bool) -> int | None:
        """`is_idle` says that no page is being read, so that none can add to the queues."""
        if may_request:
            if is_idle and not self.unread:
                self.unread.extend(self._other_versions)
                self._other_versions.clear()
            if self.unread:
                return self.unread.popleft()
            if is_idle and not self.to_check:
                self._release_unverified()
            if self.to_check and not self._other_versions:
                return self.to_check.popleft()
        if is_idle:
            self._released.extend(self.deferred)
            self.deferred.clear()
        if self._released:
            return self._released.popleft()
        return None

    def _release_unverified(self) -> None:
        for number, acts in self._unverified.items():
            if acts:
                self._done.add(number)
                self._state.pass_over(self._state.entry(self._frontier.urls[number]), "action")
            else:
                self.to_check.append(number)
        self._unverified.clear()
