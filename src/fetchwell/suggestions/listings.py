"""Reads the places where a site lists its pages: its indexes, and the pages above a missing one."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Awaitable, Callable
from functools import partial
from typing import NamedTuple

from fetchwell.conversion.decoding import decode
from fetchwell.core.document import Document
from fetchwell.core.download import Download
from fetchwell.core.errors import FetchwellError
from fetchwell.policy.urls import Url, parse_target, reparse_url
from fetchwell.sites.discovery.api_indexes import Entry, read_rustdoc_items, read_typedoc_index
from fetchwell.sites.discovery.generators import Generator, generator_of
from fetchwell.sites.discovery.indexes import Indexes, inventory_pages, record_pages
from fetchwell.sites.discovery.links import Mention, PageLinks
from fetchwell.sites.discovery.targets import Targets
from fetchwell.sites.scope import Scope, folder_of
from fetchwell.sites.visit import OutOfRequestsError, SkippedError
from fetchwell.suggestions.miss import Memory, MissVisit

WITH_INDEX = ("sphinx", "records", "rustdoc", "typedoc", "sitemap")
"""The generators whose index is read. The others have an index page."""

_KINDS_OF_INDEX = ("generator", "page", "sitemap", "llms.txt")
_INDEX_LABEL = re.compile(
    r"(?:.* )?(?:general|keyword|alphabetical) index|index|site ?map|all classes|class index", re.IGNORECASE
)
_FILE_LIST = re.compile(r"(?:Index of|Directory listing for) /")
_CONTENTS_LABEL = re.compile(r"docs|documentation|manual|(?:table of )?contents", re.IGNORECASE)


class Page(NamedTuple):
    mentions: list[Mention]
    generator: Generator | None
    is_file_list: bool
    """The server's own list of a folder, which says nothing of the site's indexes."""

    def link(self, label: re.Pattern[str], site: Url) -> Url | None:
        """The first with this label that stays on the site."""
        for mention in self.mentions:
            if label.fullmatch(mention.label.strip()) and not mention.acts:
                with contextlib.suppress(FetchwellError):
                    if url := Scope(site).address_of(parse_target(mention.target)):
                        return url
        return None


class Listings:
    """An index is remembered by its folder, and serves only misses below that, as an address may be a secret.

    What a parent page lists is kept only as that page, in the cache.
    """

    def __init__(self, visit: MissVisit, memory: Memory[list[Mention]]) -> None:
        self._visit = visit
        self._indexes = Indexes(visit)
        self._memory = memory
        self._deadline = visit.miss.deadline

    def known_in(self, folder: Url) -> list[Mention]:
        return [mention for kind in _KINDS_OF_INDEX for mention in self._recall(kind, folder) or ()]

    async def page(self, url: Url) -> Page | None:
        stages = self._visit.stages
        with contextlib.suppress(FetchwellError, SkippedError, OutOfRequestsError):
            download = await self._visit.index(url)
            loaded = await stages.loader.open_stored(download, stages.conversion("inline"))
            if loaded and loaded.converted:
                work = partial(_page, download, loaded.converted.whole)
                return await stages.scheduler.look_up(work, download.size, self._deadline)
        return None

    async def contents_page(self, folder: Url, parent: Page) -> Page | None:
        url = parent.link(_CONTENTS_LABEL, folder)
        return await self.page(url) if url else None

    async def of_index_page(self, folder: Url, parent: Page) -> list[Mention]:
        """A page that lists all the others, such as a book's index or a site map."""

        async def read(url: Url) -> list[Mention]:
            page = await self.page(url)
            return page.mentions + _index_terms(page.mentions) if page else []

        url = parent.link(_INDEX_LABEL, folder)
        return await self._remembered("page", folder, partial(read, url)) if url else []

    async def of_generator(self, generator: Generator) -> list[Mention]:
        if not (generator.search_index and generator.kind in WITH_INDEX):
            return []
        # Each crate has an index of its own.
        folder = folder_of(generator.search_index) if generator.kind == "rustdoc" else generator.root
        read = partial(self._generated, generator, generator.search_index)
        return await self._remembered("generator", folder, read)

    async def of_sitemaps(self, folder: Url) -> list[Mention]:
        read = partial(self._indexes.sitemaps, Scope(folder), [folder.join("sitemap.xml")])
        return await self._remembered("sitemap", folder, read)

    async def of_llms_txt(self, folder: Url) -> list[Mention]:
        return await self._remembered("llms.txt", folder, partial(self._indexes.llms_txt, folder))

    async def _generated(self, generator: Generator, index: Url) -> list[Mention]:
        if generator.kind == "sitemap":
            return await self._indexes.sitemaps(Scope(folder_of(index)), [index])
        if generator.kind == "records":
            return record_pages(await self._indexes.records(generator), generator)
        if generator.kind == "sphinx":
            if not (inventory := await self._indexes.inventory(generator)):
                return []
            entries = [Entry((name,), address) for name, address in inventory.names.items()]
            return inventory_pages(inventory, generator) + _entry_pages(entries, generator)
        if generator.kind == "rustdoc":
            parse = partial(read_rustdoc_items, crate=index.path.split("/")[-2])
        else:
            parse = partial(read_typedoc_index, max_bytes=self._indexes.max_bytes)
        return _entry_pages(await self._indexes.named(index, parse) or [], generator)

    def _recall(self, kind: str, folder: Url) -> list[Mention] | None:
        return self._memory.recall((kind, folder, self._visit.identity))

    async def _remembered(
        self, kind: str, folder: Url, read: Callable[[], Awaitable[list[Mention]]]
    ) -> list[Mention]:
        """That there is no such index is remembered too. One that was read in part is taken up again."""
        if (mentions := self._recall(kind, folder)) is not None:
            return mentions
        could_ask, failures = self._visit.may_request_index, self._indexes.failures
        mentions = await read()
        if (mentions or could_ask) and self._indexes.failures == failures:
            self._memory.keep((kind, folder, self._visit.identity), mentions, len(mentions))
        return mentions


def _page(download: Download, document: Document) -> Page:
    content, content_type = download.content or b"", download.content_type
    mentions = PageLinks(document, content, content_type, download.url).mentions()
    generator = generator_of(decode(content, content_type, html=True), reparse_url(download.url))
    return Page(
        [*mentions, Mention(download.url, document.title)], generator, bool(_FILE_LIST.match(document.title))
    )


def _index_terms(mentions: list[Mention]) -> list[Mention]:
    """In a book's index the term stands before the link, as in "UPSERT, [INSERT](sql-insert.html)"."""
    return [
        each._replace(label=each.context.partition(",")[0], anchor="#")
        for each in mentions
        if "," in each.context
    ]


def _entry_pages(entries: list[Entry], generator: Generator) -> list[Mention]:
    targets = Targets(f"{generator.root}index")
    return [Mention(targets[each.page or "."], "".join(each.path[-1:]), "#") for each in entries]
