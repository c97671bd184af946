"""Reads pages into a site index: first all that the cache has, then the rest in order of priority."""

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
from fetchwell.sites.failures import failure_in, is_missing, is_no_page
from fetchwell.sites.index_store import IndexStore
from fetchwell.sites.profiles import Profile, profile_of, store_profile, stored_profile
from fetchwell.sites.search.priority import PageSignals
from fetchwell.sites.search.site_index import SiteIndex
from fetchwell.sites.visit import OutOfRequestsError, SkippedError, Visit
from fetchwell.view.query.index import index_of_texts

T = TypeVar("T")

MOST_INDEX_BYTES = 120 * 2**20
_AT_ONCE = 6
"""As many as an origin gets connections. The next pages are chosen by what these say."""
_PATIENCE_SECONDS = 2.0
"""After this, or a few times as long as the slowest page so far, a slow page no longer holds up the rest."""
_MOST_MISSES = 3_000
"""The cache is searched in order of priority, and no further once this many pages were not in it."""
_LIKELY_SHARE = 0.3
_MOST_HELD_BYTES = 30 * 2**20


class SiteReading:
    """One call's reading."""

    def __init__(
        self, site: SiteIndex, visit: Visit, question: str | None, links: str, deadline: Deadline
    ) -> None:
        self.held: dict[int, Loaded] = {}
        """Pages that this call has read, and so may quote with no second request, whatever the cache does."""
        self._site = site
        self._visit = visit
        self._store = IndexStore(visit.stages.cache, visit.identity)
        self._question = question
        self._links = links
        self.deadline = deadline
        self._missed: set[int] = set()
        self._held_bytes = 0
        self._slowest = 0.0

    async def score(self, work: Callable[[PageSignals], T]) -> T:
        """Run `work` on all that is known of the pages by now."""
        site, scheduler = self._site, self._visit.stages.scheduler
        while self._question and site.new_link_texts:
            link_texts, site.new_link_texts = site.new_link_texts, []
            texts = [text for _, text in link_texts]
            try:
                batch = await scheduler.look_up(
                    partial(index_of_texts, texts), len(texts) * 50, self.deadline
                )
            except BaseException:
                site.new_link_texts += link_texts
                raise
            site.link_texts = site.link_texts.plus(batch, [number for number, _ in link_texts])
        lists = (site.url_priors[:], site.link_counts[:], site.depths[:])
        signals = PageSignals(site.link_texts, site.entry_texts, *lists)
        size = (site.link_texts.nbytes + site.entry_texts.nbytes) // 20
        return await scheduler.look_up(partial(work, signals), size, self.deadline)

    async def likeliest(self, numbers: list[int]) -> list[int]:
        if len(numbers) <= 1:
            return numbers
        priorities = await self.score(lambda signals: signals.priorities(self._question))
        return [numbers[at] for at in np.argsort(-priorities[numbers], kind="stable")]

    async def likely_unread(self) -> list[int]:
        """Unread pages whose anchor text matches well, the best first. Naming others would waste a call."""
        question, numbers = self._question, self._site.worth_requesting()
        if not (question and numbers):
            return []
        relevance = await self.score(lambda signals: signals.relevance(question))
        likely = [number for number in numbers if relevance[number] > _LIKELY_SHARE * relevance.max()]
        return sorted(likely, key=lambda number: -relevance[number])

    def expired(self) -> list[int]:
        is_fresh, read = self._visit.stages.loader.is_fresh, self._site.read
        return [at for at, page in read.items() if at not in self.held and not is_fresh(page.download)]

    async def read_cached(self) -> None:
        """Follows links from page to cached page, for as long as they lead to more."""
        site = self._site
        while self._visit.stages.cache.ttl and len(self._missed) < _MOST_MISSES:
            waiting = [number for number in site.unread() if number not in self._missed]
            if not waiting:
                return
            if len(waiting) > _MOST_MISSES:
                waiting = await self.likeliest(waiting)
            for count, number in enumerate(waiting, 1):
                if len(self._missed) >= _MOST_MISSES or site.nbytes > MOST_INDEX_BYTES:
                    return
                await self._read_cached(number)
                if count % _AT_ONCE == 0:
                    await asyncio.sleep(0)  # The cache answers at once, so nothing else would get a turn.

    async def explore(self, most: int, reserve: int) -> None:
        """Request up to `most` pages, and leave `reserve` of the budget unspent."""
        running: dict[asyncio.Task[None], int] = {}
        tried: set[int] = set()
        # Requests that wait their turn should go in order of priority. Two run, in case one hangs.
        at_once = 2 if self._visit.delay else _AT_ONCE
        try:
            while True:
                await self.read_cached()
                room = min(at_once - len(running), self._visit.requests_left - reserve, most - len(tried))
                waiting = [number for number in self._site.worth_requesting() if number not in tried]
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
        site, began = self._site, time.monotonic()
        try:
            links = "inline" if self._links == "none" else self._links
            page = await self._visit.page(site.frontier.urls[number], links)
            self._slowest = max(self._slowest, time.monotonic() - began)
            await self.take(number, page, holds=to_quote or self._held_bytes < _MOST_HELD_BYTES)
        except SkippedError as skipped:
            site.dismiss(number, skipped.reason)
        except FetchwellError as error:
            site.fail(number, error)
        except OutOfRequestsError:
            pass

    async def take(self, number: int, page: Loaded, *, holds: bool = True) -> None:
        assert page.converted
        site = self._site
        if is_no_page(page.converted.whole, site.frontier.urls[number]):
            return site.dismiss(number, "file")
        before = site.read.get(number)
        failure = failure_in(page)
        if before and before.download.digest == page.download.digest and not failure:
            site.read[number] = before._replace(download=page.download.without_content())
        else:
            stored = await stored_profile(self._store, page.download) if page.cached else None
            profile = stored or await self._new_profile(page, store=not failure)
            if failure:
                # The links of an error page are relative to an address that does not exist.
                await site.add_mentions([] if is_missing(failure) else profile.mentions, number)
                return site.fail(number, failure)
            number = await site.add_read(number, page.download, profile)
        if holds:
            self.held[number] = page
            self._held_bytes += page.download.size
        return None

    async def _new_profile(self, page: Loaded, *, store: bool) -> Profile:
        assert page.converted
        stages, download = self._visit.stages, page.download
        work = partial(profile_of, page.converted, await stages.cache.content(download) or b"", download)
        profile = await stages.scheduler.look_up(work, len(page.converted.whole.markdown), self.deadline)
        if store:
            await store_profile(self._store, download, profile)
        return profile

    async def _read_cached(self, number: int) -> None:
        site, visit = self._site, self._visit
        self._missed.add(number)
        with contextlib.suppress(SkippedError):
            if not (download := await visit.stored(site.frontier.urls[number])):
                return
            if profile := await stored_profile(self._store, download):
                await site.add_read(number, download, profile)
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
            self._site.fail(number, FetchwellError("timeout", problem, "Fetch it by itself."))
