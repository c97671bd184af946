"""The results of `site` and `crawl`."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from fetchwell.core.errors import Note
from fetchwell.core.results import Passage


@dataclass(frozen=True, slots=True, kw_only=True)
class SitePassage(Passage):
    url: str
    title: str


@dataclass(frozen=True, slots=True)
class SitePage:
    url: str
    title: str


@dataclass(kw_only=True)
class SiteResult:
    url: str
    kind: Literal["passages", "map", "redirect"]
    content: str = field(repr=False)
    root: str = ""
    """The folder that was taken to be the site."""
    ref: str | None = None
    commit: str | None = None
    """For a repository: the tag or branch that was read, and its commit."""
    passages: list[SitePassage] = field(default_factory=list, repr=False)
    pages: list[SitePage] = field(default_factory=list, repr=False)
    """With a query, the likeliest pages that were not read. Without, the pages that `content` lists."""
    pages_read: int = 0
    """Cached pages count too."""
    pages_known: int = 0
    requests: int = 0
    """How much of `max_pages` was spent."""
    offset: int = 0
    next_offset: int | None = None
    notes: list[Note] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"notes": [note.to_dict() for note in self.notes]}


@dataclass(frozen=True, slots=True)
class PageChunk:
    """A piece of a crawled page. `text` starts at `offset` in the page's content."""

    url: str
    title: str
    headings: tuple[str, ...]
    anchor: str
    offset: int
    text: str = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(kw_only=True)
class CrawledPage:
    url: str
    title: str
    content: str = field(repr=False)
    change: Literal["new", "changed", "unchanged"] = "new"
    """Since the last crawl into the same folder."""
    path: str | None = None
    chunks: list[PageChunk] | None = field(default=None, repr=False)
    notes: list[Note] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        result = asdict(self) | {"notes": [note.to_dict() for note in self.notes]}
        if self.chunks is None:
            del result["chunks"]
        return result
