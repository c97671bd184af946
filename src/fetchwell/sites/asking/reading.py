"""Reads pages into an atlas: first all that the cache has, then the most promising of the rest."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeVar

import numpy as np

from fetchwell.core.deadline import Deadline
from fetchwell.core.errors import FetchwellError
from fetchwell.load.loader import Loaded
from fetchwell.sites.asking.atlas import Atlas
from fetchwell.sites.asking.profiles import profile_of, stored_profile
from fetchwell.sites.asking.promise import Prospects
from fetchwell.sites.failures import failure_in, is_missing, is_no_page
from fetchwell.sites.visit import OutOfRequestsError, SkippedError, Visit
from fetchwell.view.query.index import index_of_texts

T = TypeVar("T")

MOST_ATLAS_BYTES = 120 * 2**20
_AT_ONCE = 6
"""As many as an origin gets connections. The next pages are chosen by what these say."""
_PATIENCE_SECONDS = 2.0
"""After this, or a few times as long as the slowest page so far, a slow page no longer holds up the rest."""
_MOST_MISSES = 3_000
"""How many pages are sought in the cache in vain, the most promising first, before the rest are let be."""
_LIKELY_SHARE = 0.3
_MOST_HELD_BYTES = 30 * 2**20


class SiteReading:
    """One call's reading."""

    def __init__(
        self, atlas: Atlas, visit: Visit, question: str | None, links: str, deadline: Deadline
    ) -> None:
        self.held: dict[int, Loaded] = {}
        """Pages that this call has read, and so may quote with no second request, whatever the cache does."""
        self._atlas = atlas
        self._visit = visit
        self._question = question
        self._links = links
        self.deadline = deadline
        self._missed: set[int] = set()
        self._held_bytes = 0
        self._slowest = 0.0

    async def weigh(self, work: Callable[[Prospects], T]) -> T:
        """Run `work` on all that is known of the pages by now."""
        atlas, scheduler = self._atlas, self._visit.stages.scheduler
        while self._question and atlas.new_clues:
            clues, atlas.new_clues = atlas.new_clues, []
            texts = [text for _, text in clues]
            try:
                batch = await scheduler.look_up(
                    partial(index_of_texts, texts), len(texts) * 50, self.deadline
                )
            except BaseException:
                atlas.new_clues += clues
                raise
            atlas.link_clues = atlas.link_clues.plus(batch, [number for number, _ in clues])
        lists = (atlas.standings[:], atlas.link_counts[:], atlas.depths[:])
        prospects = Prospects(atlas.link_clues, atlas.index_clues, *lists)
        size = (atlas.link_clues.nbytes + atlas.index_clues.nbytes) // 20
        return await scheduler.look_up(partial(work, prospects), size, self.deadline)

    async def likeliest(self, numbers: list[int]) -> list[int]:
        if len(numbers) <= 1:
            return numbers
        promise = await self.weigh(lambda prospects: prospects.promise(self._question))
        return [numbers[at] for at in np.argsort(-promise[numbers], kind="stable")]

    async def likely_unread(self) -> list[int]:
        """Those that something speaks for, the likeliest first. Any other would invite a wasted call."""
        question, numbers = self._question, self._atlas.worth_requesting()
        if not (question and numbers):
            return []
        evidence = await self.weigh(lambda prospects: prospects.evidence(question))
        likely = [number for number in numbers if evidence[number] > _LIKELY_SHARE * evidence.max()]
        return sorted(likely, key=lambda number: -evidence[number])

    def expired(self) -> list[int]:
        is_fresh, read = self._visit.stages.loader.is_fresh, self._atlas.read
        return [at for at, page in read.items() if at not in self.held and not is_fresh(page.download)]

    async def read_cached(self) -> None:
        """Follows links from page to cached page, for as long as they lead to more."""
        atlas = self._atlas
        while self._visit.stages.cache.ttl and len(self._missed) < _MOST_MISSES:
            waiting = [number for number in atlas.unread() if number not in self._missed]
            if not waiting:
                return
            if len(waiting) > _MOST_MISSES:
                waiting = await self.likeliest(waiting)
            for count, number in enumerate(waiting, 1):
                if len(self._missed) >= _MOST_MISSES or atlas.nbytes > MOST_ATLAS_BYTES:
                    return
                await self._read_cached(number)
                if count % _AT_ONCE == 0:
                    await asyncio.sleep(0)  # The cache answers at once, so nothing else would get a turn.

    async def explore(self, most: int, reserve: int) -> None:
        """Request up to `most` pages, and leave `reserve` of the budget unspent."""
        running: dict[asyncio.Task[None], int] = {}
        tried: set[int] = set()
        # Requests that wait their turn should go in order of promise. A second covers for one that hangs.
        at_once = 2 if self._visit.delay else _AT_ONCE
        try:
            while True:
                await self.read_cached()
                room = min(at_once - len(running), self._visit.requests_left - reserve, most - len(tried))
                waiting = [number for number in self._atlas.worth_requesting() if number not in tried]
                if not waiting and self._question:  # An expired page may have gained the answer since.
                    waiting = [number for number in self.expired() if number not in tried]
                chosen = (await self.likeliest(waiting))[:room] if room > 0 else []
                tried.update(chosen)
                running |= {asyncio.create_task(self.read(number)): number for number in chosen}
                if not running:
                    return
                is_last = not chosen and len(running) < at_once
                patience = (_PATIENCE_SECONDS + self._visit.delay + 2 * self._slowest) * (3 if is_last else 1)
                done, late = await asyncio.wait(running, timeout=patience)
                for task in done:
                    del running[task]
                    task.result()
                if is_last and not done:
                    self._give_up(running[task] for task in late)
                    return
        finally:
            for task in running:
                task.cancel()
            await asyncio.gather(*running, return_exceptions=True)

    async def read(self, number: int, *, to_quote: bool = False) -> None:
        """Read one page, or note why that failed."""
        atlas, began = self._atlas, time.monotonic()
        try:
            links = "inline" if self._links == "none" else self._links
            page = await self._visit.page(atlas.known.urls[number], links)
            self._slowest = max(self._slowest, time.monotonic() - began)
            await self.take(number, page, holds=to_quote or self._held_bytes < _MOST_HELD_BYTES)
        except SkippedError as skipped:
            atlas.dismiss(number, skipped.reason)
        except FetchwellError as error:
            atlas.fail(number, error)
        except OutOfRequestsError:
            pass

    async def take(self, number: int, page: Loaded, *, holds: bool = True) -> None:
        assert page.converted
        atlas, stages = self._atlas, self._visit.stages
        if is_no_page(page.converted.whole, atlas.known.urls[number]):
            return atlas.dismiss(number, "file")
        before = atlas.read.get(number)
        failure = failure_in(page)
        if before and before.download.digest == page.download.digest and not failure:
            atlas.read[number] = before._replace(download=page.download.without_content())
        else:
            stored = await stored_profile(stages, page.download) if page.cached else None
            profile = stored or await profile_of(stages, page, self.deadline, store=not failure)
            if failure:
                # The links of an error page are relative to an address that does not exist.
                await atlas.add_mentions([] if is_missing(failure) else profile.mentions, number)
                return atlas.fail(number, failure)
            number = await atlas.add_read(number, page.download, profile)
        if holds:
            self.held[number] = page
            self._held_bytes += page.download.size
        return None

    async def _read_cached(self, number: int) -> None:
        atlas, visit = self._atlas, self._visit
        self._missed.add(number)
        with contextlib.suppress(SkippedError):
            if not (download := await visit.stored(atlas.known.urls[number])):
                return
            if profile := await stored_profile(visit.stages, download):
                await atlas.add_read(number, download, profile)
            elif page := await visit.stages.loader.open_stored(download, visit.stages.conversion("inline")):
                if await visit.stub_target(page):
                    return
                await self.take(number, page, holds=False)
            else:
                return
            self._missed.discard(number)

    def _give_up(self, numbers: Iterable[int]) -> None:
        for number in numbers:
            problem = "It took far longer than the site's other pages."
            self._atlas.fail(number, FetchwellError("timeout", problem, "Fetch it by itself."))
