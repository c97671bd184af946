"""The order in which a crawl reads its pages, which go by their numbers in `known`."""

from __future__ import annotations

from collections import deque
from collections.abc import Collection, Sequence

from fetchwell.policy.urls import Url, reparse_url
from fetchwell.sites.crawling.ledger import Ledger
from fetchwell.sites.known import NOT_A_PAGE, KnownPages

START = 0


class Queues:
    def __init__(self, known: KnownPages, ledger: Ledger, done: set[int]) -> None:
        self.unread: deque[int] = deque()
        self.to_check: deque[int] = deque()
        self.put_off: deque[int] = deque()
        """Pages that may be copies. Reading the others first shows whether they are."""
        self._released: deque[int] = deque()
        """Those of `put_off` whose turn has come. They may be cached, and so need no request."""
        self._known = known
        self._ledger = ledger
        self._done = done
        self._other_editions: list[int] = []
        """Pages that may be another edition's, which the links of the unread pages will show."""
        self._unvetted: dict[int, bool] = {}
        """Pages saved by a version that followed every link, and whether one there has been seen to act."""
        self._queued = self._recorded = len(known)

    async def add_remembered(self) -> None:
        known, entries = self._known, sorted(self._ledger.entries.values(), key=lambda entry: entry.checked)
        entries = [entry for entry in entries if entry.followed or entry.path]
        for entry in entries:
            if entry.path:
                known.editions.keep(reparse_url(entry.url))
        for number, entry in zip(await known.add([entry.url for entry in entries]), entries, strict=True):
            if number not in (NOT_A_PAGE, START) and str(known.urls[number]) == entry.url:
                if not entry.followed:
                    self._unvetted[number] = entry.reason == "action"
                else:
                    (self.to_check if entry.checked else self.unread).append(number)
        self._queued = self._recorded = len(known)

    async def add(
        self, targets: Sequence[str], source: Url | None = None, acting: Collection[str] = ()
    ) -> None:
        known = self._known
        numbers = await known.add(targets, source, acting=acting)
        if self._unvetted:
            for number in known.numbers_of(acting) & self._unvetted.keys():
                self._unvetted[number] = True
            for target, number in zip(targets, numbers, strict=True):
                if target not in acting and self._unvetted.pop(number, None) is not None:
                    self.to_check.append(number)
                    self._ledger.queued([known.urls[number]])
        for number in range(self._queued, len(known)):
            is_doubtful = known.editions.may_be_other(known.urls[number])
            (self._other_editions if is_doubtful else self.unread).append(number)
        self._queued = len(known)

    def record(self) -> None:
        """Write the addresses that were found to the manifest, from which a later run goes on."""
        self._ledger.queued(self._known.urls[self._recorded : self._queued])
        self._recorded = self._queued

    @property
    def has_unread(self) -> bool:
        """Whether pages are left that no run has read."""
        waiting = (*self.unread, *self._other_editions, *self.put_off, *self._released)
        return any(not self._ledger.entry(self._known.urls[number]).checked for number in waiting)

    def next(self, *, is_idle: bool, may_request: bool) -> int | None:
        """`is_idle` says that no page is being read, so that none can add to the queues."""
        if may_request:
            if is_idle and not self.unread:
                self.unread.extend(self._other_editions)
                self._other_editions.clear()
            if self.unread:
                return self.unread.popleft()
            if is_idle and not self.to_check:
                self._release_unvetted()
            if self.to_check and not self._other_editions:
                return self.to_check.popleft()
        if is_idle:
            self._released.extend(self.put_off)
            self.put_off.clear()
        if self._released:
            return self._released.popleft()
        return None

    def _release_unvetted(self) -> None:
        for number, acts in self._unvetted.items():
            if acts:
                self._done.add(number)
                self._ledger.pass_over(self._ledger.entry(self._known.urls[number]), "action")
            else:
                self.to_check.append(number)
        self._unvetted.clear()
