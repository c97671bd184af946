"""Reads every page of a site, breadth first, and yields each as it comes.

With a folder, pages that an earlier crawl left unread come first. Then those that it has are asked for
conditionally, the longest unchecked first. A 304 has no links, but the manifest already lists every page
that they led to. Changes to saved files come last, once review.py has found the site healthy.
"""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing

from fetchwell.config.site_options import CrawlOptions
from fetchwell.core.errors import FetchwellError, Note
from fetchwell.core.site_results import CrawledPage
from fetchwell.policy.urls import parse_url
from fetchwell.sites.crawling.pages import CrawlPages
from fetchwell.sites.crawling.queues import START
from fetchwell.sites.crawling.seeds import describe, listed_pages, start_page_of
from fetchwell.sites.crawling.state import CrawlState
from fetchwell.sites.discovery.indexes import Indexes, full_text_in
from fetchwell.sites.routes import page_of
from fetchwell.sites.start_page import LeavesSiteError, StartPage
from fetchwell.sites.visit import Limits, Stages, Visit

_AT_ONCE = 12
"""More than an origin gets connections, so that pages are converted while others arrive."""
_LONGEST_WAIT_SECONDS = 600
_INDEX_REQUESTS = 1_000
_URLS_NAMED = 8


class Crawl:
    """Iterate over it once for the pages. Its attributes tell of the rest, during the crawl and after."""

    def __init__(self, stages: Stages, url: str, options: CrawlOptions) -> None:
        self.url = url
        self.root = ""
        self.ref: str | None = None
        self.commit: str | None = None
        """These two are set for a repository."""
        self.redirect_to: str | None = None
        """The other site that the start leads to. It was not contacted, and there are no pages."""
        self.failed: dict[str, FetchwellError] = {}
        self.gone: list[str] = []
        """Pages of the last crawl that no longer exist. Their files were removed."""
        self.pages_read = 0
        self.pages_known = 0
        self.notes: list[Note] = []
        self._options = options
        start = page_of(parse_url(url))
        limits = Limits(options.max_pages, _LONGEST_WAIT_SECONDS, index_requests=_INDEX_REQUESTS)
        self._visit = Visit(stages, start, limits)
        self._iterator: AsyncGenerator[CrawledPage] | None = None

    def __aiter__(self) -> AsyncIterator[CrawledPage]:
        self._iterator = self._iterator or self._run()
        return self._iterator

    async def aclose(self) -> None:
        """Stop a crawl that was not run to its end."""
        if self._iterator:
            await self._iterator.aclose()

    async def _run(self) -> AsyncGenerator[CrawledPage]:
        state = CrawlState(self._options)
        self.gone, self.failed = state.gone, state.failed
        try:
            if self._options.max_pages > _AT_ONCE and not state.entries:
                self._visit.stages.scheduler.start_processes()
            start_page = await start_page_of(self._visit, self._options, state.folder)
            self.root = str(start_page.scope.root)
            if state.folder:
                state.folder.describe(describe(self._visit.start, start_page))
            async with aclosing(self._pages(start_page, state)) as pages:
                async for page in pages:
                    yield page
        except LeavesSiteError as leaves:
            self.redirect_to = leaves.target.with_fragment
        finally:
            if state.folder:
                state.folder.close()

    async def _pages(self, start_page: StartPage, state: CrawlState) -> AsyncGenerator[CrawledPage]:
        pages = CrawlPages(self._visit, start_page, self._options, state)
        indexes = Indexes(self._visit, fresh=state.is_rerun)

        async def queue_listed() -> None:
            listed = await listed_pages(start_page, indexes)
            if start_page.url.with_fragment in self.failed and (
                full_text := full_text_in(listed, start_page.scope)
            ):
                pages.frontier.add_start(full_text)
            await pages.queues.add([self.root] * start_page.lacks_front + [each.target for each in listed])

        await pages.queues.add_remembered()
        ready = [await pages.read(START)]
        running: set[asyncio.Task[CrawledPage | None]] = {asyncio.create_task(queue_listed())}
        try:
            while True:
                self.pages_read += sum(map(bool, ready))
                self.pages_known = len(pages.frontier) - state.dropped.total()
                self._start_more(pages, running)
                for page in filter(None, ready):
                    yield page
                if not running:
                    break
                done, running = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
                await asyncio.gather(*done, return_exceptions=True)  # Only the first failure is raised.
                ready = [task.result() for task in done]
        finally:
            for task in running:
                task.cancel()
            await asyncio.gather(*running, return_exceptions=True)
        held = await pages.review.conclude(pages.originals.fingerprints, has_unread=pages.queues.has_unread)
        pages.queues.record()
        for page in held:
            self.pages_read += 1
            yield page
        self._finish(pages, indexes, state)

    def _start_more(self, pages: CrawlPages, running: set[asyncio.Task[CrawledPage | None]]) -> None:
        # Cached pages cost no request, so the pages are counted as well.
        most = min(_AT_ONCE, self._options.max_pages - self.pages_read - pages.review.pages_held)
        while len(running) < most and not self._visit.was_held_back:
            number = pages.queues.next(is_idle=not running, may_request=self._visit.requests_left > 0)
            if number is None:
                return
            running.add(asyncio.create_task(pages.read(number)))

    def _finish(self, pages: CrawlPages, indexes: Indexes, state: CrawlState) -> None:
        if not (self.pages_read or self.gone) and self.failed:
            raise next(iter(self.failed.values()))
        self.pages_known = len(pages.frontier) - state.dropped.total()
        pages.frontier.skipped += state.dropped
        self.notes = [
            *self._visit.notes(),
            *indexes.notes(),
            *pages.frontier.notes(pages.passed_over_earlier),
        ]
        if kept := pages.saved_but_passed_over():
            words = f"Saved pages now passed over: {len(kept):,}. Their files were left as they are:"
            self.notes.append(Note("pages_skipped", words, _some_of(kept)))
        if state.unfinished:
            words = (
                f"Pages that lack part of their text, as unread scans do: {len(state.unfinished):,}. "
                "The next crawl reads them again, and a longer timeout lets OCR get further:"
            )
            self.notes.insert(0, Note("partial", words, _some_of(state.unfinished)))
        if left := len(pages.frontier) - len(pages.done):
            self.notes.insert(0, pages_left(left, self._options))


def pages_left(count: int, options: CrawlOptions) -> Note:
    how = "Run it again on the same folder to go on" if options.out else "Raise max_pages for more"
    return Note("pages_left", f"Pages not reached: {count:,}. {how}.")


def _some_of(urls: list[str]) -> str:
    return ", ".join(urls[:_URLS_NAMED]) + ", …" * (len(urls) > _URLS_NAMED)
