"""One call of `site`, from the start page to the result.

    start     read the start page, and decide which folder is the site       sites/start_page.py
    load      read the site's own indexes                                    index_loader.py
    read      add the cached pages, then request others by priority          reading.py
    quote     rank passages over all that was read, or list the pages        quoting.py, site_map.py

What the first three learn is kept in a site index, with which the next call starts. Another process
follows the same links through the cache, and finds each page already indexed there (sites/index_store.py).
"""

from __future__ import annotations

import asyncio
import re
import time
from collections.abc import Hashable

from fetchwell.config.site_options import SiteOptions
from fetchwell.core.deadline import Deadline
from fetchwell.core.errors import FetchwellError, Note
from fetchwell.core.lru import Lru
from fetchwell.core.markup import clip
from fetchwell.core.site_results import SiteResult
from fetchwell.policy.rules import Rules
from fetchwell.policy.urls import parse_url
from fetchwell.sites.discovery.links import Mention
from fetchwell.sites.failures import is_missing
from fetchwell.sites.routes import page_of
from fetchwell.sites.search.document_set import QUOTED_PAGES
from fetchwell.sites.search.index_loader import IndexLoader
from fetchwell.sites.search.quoting import EmbedderFor, Quoting
from fetchwell.sites.search.reading import MOST_INDEX_BYTES, SiteReading
from fetchwell.sites.search.site_documents import SiteDocuments
from fetchwell.sites.search.site_index import SiteIndex
from fetchwell.sites.search.site_map import map_window
from fetchwell.sites.start_page import LeavesSiteError, StartPage, read_start_page
from fetchwell.sites.visit import Limits, Stages, Visit
from fetchwell.view.query.code_names import bare, is_name, parts_of

_SHARE_FOR_READING = 0.8
"""Of the timeout. The rest is for quoting what was read."""
_LEAST_SECONDS_TO_QUOTE = 2.0
_MOST_SITES = 32
_FAILURES_NAMED = 8
_UNSEARCHED = {"approval", "blocked", "robots", "too_many"}
"""The reasons for passing over a page that may be a part of the site like any other."""
_MADE_FROM_OTHER_PAGES = re.compile(r"/(?:genindex(?:-[^/]+)?|\w+-modindex|search|print)(?:\.html|/)?$")
"""A generator's own lists, which its index leaves out and which say nothing of their own."""
_PAGES_WITH_INDEX = 20
"""A search index knows every page's words, so only this many, or half the budget, are requested."""


class SiteIndexes:
    """The site indexes of one client. Each lasts as long as a cached page does."""

    def __init__(self, stages: Stages) -> None:
        self.stages = stages
        least = MOST_INDEX_BYTES // _MOST_SITES
        self._kept: Lru[Hashable, SiteIndex] = Lru(
            MOST_INDEX_BYTES, lambda site: max(site.nbytes, least), at_least=1
        )

    def get(self, key: Hashable) -> SiteIndex | None:
        site = self._kept.get(key)
        return site if site and time.monotonic() - site.made_at < self.stages.cache.ttl else None

    def keep(self, key: Hashable, site: SiteIndex) -> None:
        self._kept.put(key, site)

    def clear(self) -> None:
        self._kept.clear()


class SiteSearch:
    def __init__(
        self, indexes: SiteIndexes, url: str, options: SiteOptions, needs_approval: Rules | None
    ) -> None:
        settings, start = indexes.stages.settings, page_of(parse_url(url))
        self._indexes = indexes
        self._url = url
        self._options = options
        self._deadline = Deadline(settings.timeout)
        self._budget = min(options.max_pages, settings.site_max_pages)
        self._visit = Visit(indexes.stages, start, Limits(self._budget, settings.timeout / 2, needs_approval))
        rules = needs_approval and tuple(needs_approval.texts)
        self._key = (start, self._visit.identity, options.include, options.exclude, rules)
        self._notes: list[Note] = []
        if options.max_pages > self._budget:
            words = f"The operator allows {self._budget} pages a call, so no more were requested."
            self._notes.append(Note("max_pages_capped", words))

    async def result(self, embedder_for: EmbedderFor | None) -> SiteResult:
        try:
            site, reading = await self._open()
        except LeavesSiteError as leaves:
            return leaves.result(self._url, self._visit.requests)
        entries: list[tuple[int, str]] = []
        spare = self._deadline.seconds * (1 - _SHARE_FOR_READING)
        try:
            async with asyncio.timeout(self._deadline.remaining - spare):
                entries = await self._gather(site, reading)
        except (TimeoutError, FetchwellError):  # A page's own failure never gets here, so time is up.
            words = "Time ran out, so this is from the pages that were read by then. Ask again to go on."
            self._notes.append(Note("deadline", words))
        if not site.read and (site.failed or not site.unread()):
            raise _why_unreadable(site)
        self._indexes.keep(self._key, site)
        if not self._options.query:
            return self._finished(self._map(site), site)
        deadline = Deadline(max(self._deadline.remaining, _LEAST_SECONDS_TO_QUOTE))
        reading.deadline = deadline
        stages = self._visit.stages
        documents = SiteDocuments(site, reading, stages, self._options.links)
        quoting = Quoting(documents, stages.scheduler, self._options, deadline, embedder_for)
        quoted = await quoting.quotation(entries, is_everything=self._rules_out_the_rest(site))
        result = SiteResult(
            url=self._url,
            kind="passages",
            content=quoted.content,
            passages=quoted.passages,
            pages=quoted.unread,
            notes=quoted.notes,
        )
        return self._finished(result, site)

    def _rules_out_the_rest(self, site: SiteIndex) -> bool:
        """Whether no page that went unread can have the name that the query is."""
        name = bare(self._options.query or "")
        passed_over = {*site.frontier.skipped, *site.frontier.passed_over.values()}
        if not is_name(name) or passed_over & _UNSEARCHED or site.index_notes or self._notes:
            return False
        unread = {*site.unread(), *site.failed} - site.missing()
        if not unread:
            return True
        unindexed = (site.frontier.urls[number].path for number in unread - site.indexed)
        has_whole_index = bool(site.indexed) and all(map(_MADE_FROM_OTHER_PAGES.search, unindexed))
        return has_whole_index and not all(map(site.entry_texts.may_mention, parts_of(name)))

    async def _open(self) -> tuple[SiteIndex, SiteReading]:
        options, visit = self._options, self._visit
        start_page: StartPage | None = None
        async with self._deadline.stage("reading the start page"):
            if site := self._indexes.get(self._key):
                visit.scope = site.scope
                await visit.read_robots(site.scope.root)
                if visit.robots:
                    visit.robots.check(site.frontier.urls[0])
                # A page that is missing stays so. Any other failure may have passed.
                site.failed = {number: site.failed[number] for number in site.missing()}
            else:
                links = "inline" if options.links == "none" else options.links
                start_page = await read_start_page(visit, options.include, options.exclude, links)
                site = SiteIndex(start_page, visit.obstacle)
            reading = SiteReading(site, visit, options.query, options.links, self._deadline)
            if start_page:
                if start_page.page:
                    await reading.take(0, start_page.page)
                elif start_page.failure:
                    site.fail(0, start_page.failure)
                if start_page.lacks_front:
                    await site.add_mentions([Mention(str(site.scope.root))])
        return site, reading

    async def _gather(self, site: SiteIndex, reading: SiteReading) -> list[tuple[int, str]]:
        question, loader = self._options.query, IndexLoader(site, self._visit, self._deadline)
        if entries := await loader.entries_named(question or "", reading):
            self._notes += loader.notes
            return entries
        await loader.complete(with_words=bool(question))
        await reading.read_cached()
        if question:
            # An expired page has to be checked before it is quoted, and that takes a request.
            reserve = min(len(reading.expired()), QUOTED_PAGES, (self._visit.requests_left + 1) // 2)
            has_index = len(site.indexed) > site.page_count / 2
            most = max(_PAGES_WITH_INDEX, self._budget // 2) if has_index else self._budget
            await reading.explore(most, reserve)
        elif not (site.indexed or site.inventory or (self._options.offset and len(site.read) > 1)):
            # A later window reads nothing new, as new pages would shift the offsets.
            await reading.explore(self._budget, 0)
        return []

    def _map(self, site: SiteIndex) -> SiteResult:
        options = self._options
        numbers = set(range(len(site.titles))) - site.dismissed - site.missing()
        pages = [site.page(number) for number in numbers]
        window = map_window(pages, str(site.scope.root), options.offset, options.max_chars, options.links)
        result = SiteResult(
            url=self._url,
            kind="map",
            content=window.content,
            pages=window.pages,
            offset=options.offset,
            next_offset=window.next_offset,
        )
        if not window.pages:
            words = f"Offset {options.offset} is past the end. The list has {len(pages):,} pages."
            result.notes.append(Note("offset_past_end", words))
        return result

    def _finished(self, result: SiteResult, site: SiteIndex) -> SiteResult:
        result.root = str(site.scope.root)
        result.pages_read, result.pages_known = len(site.read), site.page_count
        result.requests = self._visit.requests
        result.notes += [*self._notes, *self._visit.notes(), *_failures(site), *site.index_notes]
        result.notes += site.frontier.notes()
        notes = (note for page in site.read.values() for note in page.download.notes)
        result.notes += dict.fromkeys(note for note in notes if note.code == "credential")
        if site.nbytes > MOST_INDEX_BYTES:
            words = "The site is too large to search all of its cached pages. Start from one of its folders."
            result.notes.append(Note("site_too_large", words))
        return result


def _failures(site: SiteIndex) -> list[Note]:
    if not site.failed:
        return []
    # Broken links are common, and matter least.
    failures = sorted(site.failed.items(), key=lambda each: is_missing(each[1]))
    named = [
        f"{_short(site, number)} ({error.notes[0].code if error.notes else error.status or error.code})"
        for number, error in failures[:_FAILURES_NAMED]
    ]
    count = f"{len(failures):,} page{'s' * (len(failures) > 1)}"
    return [Note("pages_failed", f"{count} could not be read:", ", ".join(named))]


def _short(site: SiteIndex, number: int) -> str:
    return clip(site.frontier.urls[number].with_fragment.replace(str(site.scope.root), "./", 1), 200)


def _why_unreadable(site: SiteIndex) -> FetchwellError:
    if site.failed:
        return site.failed[min(site.failed)]
    said = " ".join(note.own_words for note in site.frontier.notes())
    hint = "Check include and exclude, or start from a page that links to the ones you want."
    return FetchwellError("unreadable", f"The site has no page that can be read. {said}".strip(), hint)
