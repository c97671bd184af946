"""`crawl` on a repository: each file is a page, saved in the same kind of folder as a site's.

A file's entry in the manifest goes by its path, whatever the ref, so a crawl of another version updates
the folder in place. The entry's validator is the commit that the file was saved from.
"""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import aclosing
from dataclasses import replace
from functools import partial

from fetchwell.config.site_options import CrawlOptions
from fetchwell.core.deadline import Deadline
from fetchwell.core.errors import FetchwellError
from fetchwell.core.site_results import CrawledPage
from fetchwell.repositories.checkout import Checkout
from fetchwell.repositories.documents import document_of
from fetchwell.repositories.routing import Routing
from fetchwell.repositories.selection import Selection
from fetchwell.repositories.snapshots import Snapshots
from fetchwell.sites.crawling.chunks import ChunkSpan, chunk_spans
from fetchwell.sites.crawling.crawl import Crawl, pages_left
from fetchwell.sites.crawling.folder import Folder
from fetchwell.sites.crawling.manifest import Entry
from fetchwell.sites.crawling.seeds import holds_another_site
from fetchwell.sites.crawling.state import Change, CrawlState
from fetchwell.sites.start_page import LeavesSiteError
from fetchwell.sites.visit import Stages

_FILES_AT_ONCE = 12
_ALWAYS_REMOVED = 3


class SiteOrRepositoryCrawl(Crawl):
    def __init__(
        self, stages: Stages, snapshots: Snapshots, url: str, options: CrawlOptions, selection: Selection
    ) -> None:
        super().__init__(stages, url, options)
        self._routing = Routing(stages, snapshots, self._visit.start, selection)

    async def _run(self) -> AsyncGenerator[CrawledPage]:
        crawl_site = super()._run

        async def begin_site() -> tuple[AsyncGenerator[CrawledPage], CrawledPage | None]:
            pages = crawl_site()
            return pages, await anext(pages, None)

        try:
            begun = await (
                begin_site() if self._continues_a_site() else self._routing.checkout_or(begin_site)
            )
        except LeavesSiteError as leaves:
            self.redirect_to = leaves.target.with_fragment
            return
        pages, first = (self._files(begun), None) if isinstance(begun, Checkout) else begun
        async with aclosing(pages):
            if first:
                yield first
            async for page in pages:
                yield page
        self.notes += self._routing.notes

    def _continues_a_site(self) -> bool:
        """Earlier releases crawled a repository's web pages, and such a folder goes on as it began."""
        if self._routing.needs_repository or not self._options.out:
            return False
        folder = Folder(self._options.out)
        folder.close()
        return "root" in folder.manifest.site and "repository" not in folder.manifest.site

    async def _files(self, checkout: Checkout) -> AsyncGenerator[CrawledPage]:
        await checkout.keep()
        state = CrawlState(self._options)
        self.root, self.gone, self.failed = checkout.root, state.gone, state.failed
        self.ref, self.commit, self.pages_known = checkout.ref.name, checkout.ref.commit, len(checkout.priors)
        try:
            saving = _Saving(checkout, state, self._options)
            saving.begin()
            paths = saving.in_order()
            chosen = paths[: self._options.max_pages]
            for at in range(0, len(chosen), _FILES_AT_ONCE):
                async for page in saving.pages(chosen[at : at + _FILES_AT_ONCE]):
                    self.pages_read += 1
                    yield page
        finally:
            if state.folder:
                state.folder.close()
        self.notes = checkout.notes(unread=0)
        if left := sum(not saving.is_current(path) for path in paths[len(chosen) :]):
            self.notes.insert(0, pages_left(left, self._options))


class _Saving:
    def __init__(self, checkout: Checkout, state: CrawlState, options: CrawlOptions) -> None:
        self._checkout = checkout
        self._state = state
        self._options = options

    def begin(self) -> None:
        """Removes the files that the commit no longer has. Unlike a site's outage, a commit is certain."""
        checkout, folder, snapshot = self._checkout, self._state.folder, self._checkout.snapshot
        if folder is None:
            return
        site, repository = folder.manifest.site, self._key(checkout.folder)
        if "root" in site and str(site.get("repository")).lower() != repository.lower():
            raise holds_another_site(site)
        present = set(map(self._key, (*snapshot.kinds, *snapshot.too_large)))
        saved = [entry for entry in self._state.entries.values() if entry.path]
        gone = [entry for entry in saved if snapshot.is_listed_whole and entry.url not in present]
        if len(gone) > max(len(saved) / 2, _ALWAYS_REMOVED) and not self._options.accept_changes:
            words = f"This commit lacks {len(gone):,} of the {len(saved):,} saved files, so none was changed."
            raise FetchwellError(
                "unreadable", words, "If that is meant, give accept_changes (--accept-changes)."
            )
        folder.describe({"repository": repository, "root": checkout.root, **checkout.ref._asdict()})
        for entry in gone:
            self._state.apply(Change(entry, Entry(entry.url, "gone"), None))

    def in_order(self) -> list[str]:
        """What an earlier run left comes first, and then manuals before source."""
        priors = self._checkout.priors
        return sorted(priors, key=lambda path: (self.is_current(path), -priors[path], path.count("/")))

    def is_current(self, path: str) -> bool:
        entry = self._entry(path)
        return bool(entry.path) and entry.etag == self._checkout.ref.commit

    async def pages(self, paths: Sequence[str]) -> AsyncIterator[CrawledPage]:
        checkout, state, folder = self._checkout, self._state, self._state.folder
        deadline = Deadline(checkout.stages.settings.timeout)
        texts = {path: checkout.snapshot.texts.get(path) for path in paths}
        for path in paths:
            if texts[path] is None and folder and self.is_current(path):
                texts[path] = folder.text_of(self._entry(path), as_written=True)
        texts |= await checkout.read([path for path in paths if texts[path] is None], deadline)
        await asyncio.sleep(0)  # Files from an archive need no waiting, and other work must get its turn.
        for path, text in texts.items():
            before, url = self._entry(path), checkout.url_of(path)
            if text is None:
                error = checkout.failed.get(path) or deadline.passed("reading its files")
                state.fail(before, error)
                continue
            entry = Entry(before.url, "new", final_url=url, title=path, etag=checkout.ref.commit)
            if self._options.chunks:
                work = partial(self._chunk_spans, path, text)
                timeout = Deadline(checkout.stages.settings.timeout)
                entry.pieces = await checkout.stages.scheduler.look_up(work, len(text), timeout)
            # The file's own head names the ref, so only its text can say whether it has changed.
            is_same = state.saved_text(before) == text
            if page := state.apply(Change(before, entry, None, text)):
                yield replace(page, change="unchanged") if is_same else page

    def _chunk_spans(self, path: str, text: str) -> list[ChunkSpan]:
        return chunk_spans(document_of(path, text, self._checkout.snapshot.kinds[path]))

    def _entry(self, path: str) -> Entry:
        key = self._key(path)
        return self._state.entries.get(key) or Entry(key)

    def _key(self, path: str) -> str:
        return self._checkout.url_at_head(path)
