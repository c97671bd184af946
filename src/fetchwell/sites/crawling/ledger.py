"""What a crawl remembers of each page, and how each outcome changes that. With no folder it keeps nothing."""

from __future__ import annotations

import time
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from fetchwell.config.site_options import CrawlOptions
from fetchwell.core.download import Download
from fetchwell.core.errors import FetchwellError
from fetchwell.core.site_results import CrawledPage, PageChunk
from fetchwell.policy.urls import Url, reparse_url
from fetchwell.sites.crawling.folder import Folder
from fetchwell.sites.crawling.manifest import Entry
from fetchwell.version import __version__


class Copy(NamedTuple):
    """What an earlier crawl kept of a page, and so need not download again."""

    validators: tuple[str, str, str]
    content: str | None
    """None for a page that was passed over."""


class Ledger:
    def __init__(self, options: CrawlOptions) -> None:
        self.folder = Folder(options.out) if options.out else None
        self.entries = self.folder.manifest.entries if self.folder else {}
        self.gone: list[str] = []
        self._chunks = options.chunks
        self._options = repr((__version__, options.links, options.include, options.exclude))

    def entry(self, url: Url) -> Entry:
        return self.entries.get(str(url)) or Entry(str(url))

    def copy_of(self, entry: Entry) -> Copy | None:
        if not (self.folder and entry.options == self._options and (entry.etag or entry.last_modified)):
            return None
        content = self.folder.content_of(entry)
        if entry.path and (content is None or (self._chunks and not entry.pieces)):
            return None
        return Copy((entry.final_url or entry.url, entry.etag, entry.last_modified), content)

    def entry_for(self, url: Url, download: Download, fingerprint: str) -> Entry:
        """A body that was cut short gets no validators, so that the next crawl downloads it again."""
        is_whole = not any(note.lacks_content for note in download.notes)
        return Entry(
            str(url),
            "new",
            final_url=download.url if download.url != str(url) else "",
            fingerprint=fingerprint,
            etag=download.etag * is_whole,
            last_modified=download.last_modified * is_whole,
            options=self._options,
            checked=time.time(),
        )

    def queued(self, urls: Iterable[Url]) -> None:
        if self.folder and (new := [Entry(url) for url in map(str, urls) if url not in self.entries]):
            self.folder.record(*new)

    def saved(self, entry: Entry, root: Url, content: str) -> CrawledPage:
        if self.folder:
            before = self.entries.get(entry.url) or Entry(entry.url)
            self.folder.save(entry, before, reparse_url(entry.final_url or entry.url), root, content)
        return self._page(entry, content)

    def unchanged(self, entry: Entry, content: str) -> CrawledPage:
        entry = replace(entry, state="unchanged", checked=time.time(), reason="")
        self._record(entry)
        return self._page(entry, content)

    def failed(self, entry: Entry, error: FetchwellError) -> None:
        """Its file stays, as the failure may pass."""
        self._record(replace(entry, state="failed", checked=time.time(), reason=error.own_words))

    def dropped(self, entry: Entry, state: str, reason: str = "") -> None:
        """The address is no page of the site, so a file that it had is removed."""
        if self.folder and (before := self.entries.get(entry.url)) and before.path:
            self.folder.remove(before)
            self.gone.append(before.final_url or before.url)
        self._record(replace(entry, state=state, reason=reason, checked=time.time()))

    def _record(self, entry: Entry) -> None:
        if self.folder:
            self.folder.record(entry)

    def _page(self, entry: Entry, content: str) -> CrawledPage:
        url = entry.final_url or entry.url
        page = CrawledPage(url=url, title=entry.title, content=content)
        if entry.state != "new":
            page.change = "changed" if entry.state == "changed" else "unchanged"
        if self.folder:
            page.path = str(self.folder.path / entry.path)
        if self._chunks:
            page.chunks = [
                PageChunk(url, entry.title, tuple(headings), anchor, start, content[start:end])
                for start, end, anchor, headings in entry.pieces
            ]
        return page
