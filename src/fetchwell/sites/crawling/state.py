"""What a crawl remembers of each page, and how each outcome changes that. With no folder it keeps nothing."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from fetchwell.config.site_options import CrawlOptions
from fetchwell.core.errors import FetchwellError, Note
from fetchwell.core.site_results import CrawledPage, PageChunk
from fetchwell.load.loader import Loaded
from fetchwell.policy.urls import Url
from fetchwell.sites.crawling.folder import Folder
from fetchwell.sites.crawling.manifest import Entry
from fetchwell.sites.failures import kept_for_later
from fetchwell.sites.routes import page_read
from fetchwell.sources.forges.source import ForgeSource
from fetchwell.sources.table import SOURCES
from fetchwell.version import __version__

_GAPS = ("source_failed", "requests_failed", "unsettled", "truncated", "structure_unread")
_FORGES = {source.name for source in SOURCES if issubclass(source, ForgeSource)}


class Copy(NamedTuple):
    """What an earlier crawl kept of a page, and so need not download again."""

    validators: tuple[str, str, str]
    content: str | None
    """None for a page that was passed over."""


@dataclass(eq=False)
class Change:
    """What one answer would do to the folder."""

    before: Entry
    entry: Entry
    saved: str | None
    """The text in the page's file, if it has one."""
    text: str | None = None
    """What the address says now. None if it is gone or redirects."""
    is_revision: bool = False
    """`text` is recognisably the saved page."""
    is_ours: bool = False
    """The page is read in another way than it was, and has not itself been seen to change."""
    status: int | None = None
    notes: list[Note] = field(default_factory=list)

    @property
    def removes(self) -> bool:
        return self.entry.state in ("gone", "skipped")

    @property
    def is_same(self) -> bool:
        return not self.removes and (self.text, self.entry.title) == (self.saved, self.before.title)

    @property
    def destroys(self) -> bool:
        """Whether it would remove or overwrite a saved text."""
        return self.saved is not None and not self.is_same


class CrawlState:
    def __init__(self, options: CrawlOptions) -> None:
        self.folder = Folder(options.out) if options.out else None
        self.entries = self.folder.manifest.entries if self.folder else {}
        self.is_rerun = bool(self.entries)
        self.gone: list[str] = []
        self.failed: dict[str, FetchwellError] = {}
        self.dropped: Counter[str] = Counter()
        """How many addresses turned out not to be pages of their own, by reason."""
        self.unfinished: list[str] = []
        self._chunks = options.chunks
        self._options = repr((__version__, options.links, options.include, options.exclude))

    def entry(self, url: Url) -> Entry:
        return self.entries.get(url.with_fragment) or Entry(url.with_fragment)

    def saved_text(self, entry: Entry) -> str | None:
        return self.folder.text_of(entry) if self.folder else None

    def copy_of(self, entry: Entry) -> Copy | None:
        if not (self.folder and entry.options == self._options and entry.validators):
            return None
        content = self.folder.text_of(entry, as_written=True)
        if entry.path and (content is None or (self._chunks and not entry.pieces)):
            return None
        return Copy(entry.validators, content)

    def entry_for(self, url: Url, page: Loaded) -> Entry:
        """A page that was not read to its end gets no validators, so that the next crawl reads it again."""
        assert page.converted
        download = page.download
        address = page_read(download).with_fragment
        is_whole = page.converted.is_final and not any(note.lacks_content for note in download.notes)
        return Entry(
            url.with_fragment,
            "new",
            final_url=address if address != url.with_fragment else "",
            title=page.converted.main.title,
            etag=download.etag * is_whole,
            last_modified=download.last_modified * is_whole,
            options=self._options,
            unfinished=not is_whole,
            has_credential=download.has_credential,
            has_gap=any(note.code in _GAPS for note in (*download.notes, *page.converted.main.notes)),
            from_forge=bool(download.source_validators) and download.source in _FORGES,
        )

    def is_only_read_differently(self, before: Entry, entry: Entry) -> bool:
        """Whether the text may differ through our own doing: by another version or option, or an API."""
        has_same_body = bool(entry.etag) and before.validators == entry.validators
        is_converted_anew = has_same_body and before.options != entry.options
        return is_converted_anew or (entry.from_forge and not before.from_forge)

    def queued(self, urls: Iterable[Url]) -> None:
        if self.folder and (new := [entry for entry in map(self.entry, urls) if not entry.followed]):
            self.folder.record(*(replace(entry, followed=True) for entry in new))

    def apply(self, change: Change) -> CrawledPage | None:
        entry = replace(change.entry, checked=time.time(), followed=True)
        if change.removes:
            if self.folder and change.before.path:
                self.folder.remove(change.before)
                self.gone.append(change.before.address)
            self.dropped[entry.reason or entry.state] += 1
            self._record(entry)
            return None
        assert change.text is not None
        if self.folder:
            self.folder.save(entry, change.before, change.text)
        if entry.unfinished:
            self.unfinished.append(entry.address)
        page = self._page(entry, change.text)
        page.notes = change.notes
        return page

    def unchanged(self, entry: Entry, content: str) -> CrawledPage:
        entry = replace(entry, state="unchanged", checked=time.time(), reason="")
        self._record(entry)
        return self._page(entry, content)

    def fail(self, entry: Entry, error: FetchwellError) -> None:
        """Its file stays, as the failure may pass."""
        self.failed[entry.url] = kept_for_later(error)
        entry = replace(entry, state="failed", checked=time.time(), reason=error.own_words)
        # For an address with no file, a 304 would mean that the reason for passing it over still holds.
        self._record(entry if entry.path else replace(entry, etag="", last_modified=""))

    def pass_over(self, entry: Entry, reason: str) -> None:
        """A rule keeps it out, though the site still has it. So a file that it has stays."""
        self.dropped[reason] += 1
        self._record(replace(entry, state="skipped", reason=reason, etag="", last_modified=""))

    def _record(self, entry: Entry) -> None:
        if self.folder:
            self.folder.record(entry)

    def _page(self, entry: Entry, content: str) -> CrawledPage:
        page = CrawledPage(url=entry.address, title=entry.title, content=content)
        if entry.state != "new":
            page.change = "changed" if entry.state == "changed" else "unchanged"
        if self.folder:
            page.path = str(self.folder.path / entry.path)
        if self._chunks:
            page.chunks = [
                PageChunk(entry.address, entry.title, tuple(headings), anchor, start, content[start:end])
                for start, end, anchor, headings in entry.pieces
            ]
        return page
