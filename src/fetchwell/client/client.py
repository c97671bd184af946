"""The one engine behind every interface: URL -> load -> Document -> view -> (answer) -> Page."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar, Unpack

from fetchwell.client.components import Components
from fetchwell.client.excerpts import Viewer
from fetchwell.client.pages import local_page, page_of, redirect_page
from fetchwell.config.call import PLAIN_CALL, Call
from fetchwell.config.keywords import ReadKeywords, SearchKeywords
from fetchwell.config.options import ReadOptions
from fetchwell.config.settings import Settings, TokenProvider
from fetchwell.core.body import Body, ConversionOptions
from fetchwell.core.deadline import Deadline
from fetchwell.core.document import Document
from fetchwell.core.errors import FetchwellError
from fetchwell.core.lazy import cached_property
from fetchwell.core.results import Page
from fetchwell.load.size_limit import SizeLimit
from fetchwell.policy.urls import parse_url
from fetchwell.view.locate import page_range

if TYPE_CHECKING:
    from fetchwell.client.searches import MayFetch
    from fetchwell.client.sites import Sites
    from fetchwell.config.site_options import CrawlKeywords, SiteKeywords, SiteOptions
    from fetchwell.core.site_results import SiteResult
    from fetchwell.net.guard import Resolver
    from fetchwell.net.pools import Dialler
    from fetchwell.policy.permissions import Permissions
    from fetchwell.sites.crawling.crawl import Crawl
    from fetchwell.suggestions.suggester import Suggester
    from fetchwell.websearch.results import SearchResults

T = TypeVar("T")

_SECONDS_FOR_SUGGESTIONS = 2.9


class Client:
    """Reads pages and searches. Use it as `async with Client() as web`, on one event loop.

    `resolver` and `dialler` replace DNS and TCP, under the same policy. `file_link` turns a saved
    file's path into what results show for it. `siblings` is how many processes with a client share
    the machine, so that each converts on its share of the cores. `shared` says that the client reads for
    many users, so that its cache heeds `private` and `s-maxage`, and it holds few large bodies at once.
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        token_provider: TokenProvider | None = None,
        resolver: Resolver | None = None,
        dialler: Dialler | None = None,
        file_link: Callable[[Path], str] = str,
        siblings: int = 1,
        shared: bool = False,
    ) -> None:
        self.settings = settings or Settings()
        self._components = Components(self.settings, token_provider, resolver, dialler, siblings, shared)
        self._file_link = file_link

    async def fetch(self, url: str, **options: Unpack[ReadKeywords]) -> Page:
        """Read a URL. The options are the fields of `ReadOptions`."""
        return await self.read(url, ReadOptions.parse(options))

    async def read(self, url: str, options: ReadOptions, call: Call = PLAIN_CALL) -> Page:
        """As `fetch`, with options that are parsed already."""
        return (await self._read(url, options, call, needs_whole=False))[0]

    async def read_with_document(
        self, url: str, options: ReadOptions, call: Call = PLAIN_CALL
    ) -> tuple[Page, Document | None]:
        """Also gives the document that the page was cut from, with what extraction dropped."""
        return await self._read(url, options, call, needs_whole=True)

    async def _read(
        self, url: str, options: ReadOptions, call: Call, *, needs_whole: bool
    ) -> tuple[Page, Document | None]:
        target = parse_url(url)
        takes_fragment = call.use_fragment and not options.section
        if takes_fragment and target.fragment:
            options = replace(options, section=target.fragment)
        try:
            loaded = await self._components.loader.load(
                target, options, self._conversion(options, call, needs_whole), call
            )
        except FetchwellError as error:
            if error.status in (404, 410) and call.may_suggest and self.settings.suggest:
                deadline = Deadline(min(_SECONDS_FOR_SUGGESTIONS, self.settings.timeout))
                raise await self._suggester.with_suggestions(
                    error, target, call.may_suggest, deadline
                ) from None
            raise
        if takes_fragment and loaded.converted and loaded.download.fragment:
            # As in a browser, the fragment that a redirect names takes the place of the one asked for.
            # A route names the whole page, unless it leads on to a heading, as docsify's `?id=` does.
            fragment, blocks = loaded.download.fragment, loaded.converted.whole.blocks
            is_place = not loaded.download.is_route or any(fragment in block.anchors for block in blocks)
            options = replace(options, section=fragment if is_place else None)
            loaded = await self._components.loader.converted_again(loaded, self._conversion(options, call))
        if loaded.converted is None:
            return redirect_page(url, loaded, target.fragment), None
        document = loaded.converted.in_scope(options.scope)
        viewer = Viewer(
            self._components,
            loaded.deadline,
            loaded.download.url,
            may_store=self._components.cache.may_store(loaded.download),
        )
        excerpt = await viewer.excerpt(document, options)
        link = self._file_link(loaded.path) if loaded.path else None
        return page_of(url, loaded, document, excerpt, link), document

    async def read_bytes(
        self, content: bytes, content_type: str, url: str | None, options: ReadOptions
    ) -> Page:
        """Read a local file's content as if `url` had served it."""
        limit = SizeLimit(self.settings.max_bytes, self.settings.max_document_bytes, None)
        await limit.check(Body(url or "", 200, {"content-type": content_type}, b""), content, len(content))
        conversion, deadline = self._conversion(options, PLAIN_CALL), Deadline(self.settings.timeout)
        converted = await self._components.documents.convert(content, content_type, url, conversion, deadline)
        document = converted.in_scope(options.scope)
        excerpt = await Viewer(self._components, deadline, url or "", may_store=True).excerpt(
            document, options
        )
        return local_page(url or "", content, content_type, document, excerpt)

    def _conversion(self, options: ReadOptions, call: Call, needs_whole: bool = False) -> ConversionOptions:
        pages, ocr_data = page_range(options.section), self.settings.ocr_data
        return options.conversion(call.conversion, ocr_data=ocr_data, pages=pages, needs_whole=needs_whole)

    async def within_budget(self, work: Callable[[], T], chars: int) -> T:
        """Run an app's own CPU work on a text of this length, under the limits of a look-up."""
        return await self._components.scheduler.look_up(work, chars, Deadline(self.settings.timeout))

    def expect_many(self) -> None:
        """Start the processes that convert on every core now, ahead of a large batch of reads."""
        self._components.scheduler.start_processes()

    async def search(
        self,
        query: str,
        *,
        approve: MayFetch | None = None,
        call_id: str | None = None,
        **options: Unpack[SearchKeywords],
    ) -> SearchResults:
        """Search the web. The options are max_results, allowed_domains, blocked_domains and read.

        `approve` is asked about each page that `read` would fetch.
        """
        from fetchwell.client.searches import search_and_read

        return await search_and_read(
            self._components, self.read_with_document, {"query": query, **options}, approve, call_id
        )

    async def site(self, url: str, query: str | None = None, **options: Unpack[SiteKeywords]) -> SiteResult:
        """Answer `query` from the site that `url` belongs to, or without one, list its pages."""
        from fetchwell.config.site_options import SiteOptions

        return await self.read_site(url, SiteOptions.parse({"query": query, **options}))

    async def read_site(self, url: str, options: SiteOptions, *, heeds_ask_rules: bool = False) -> SiteResult:
        """As `site`, with options that are parsed already. Tools heed the operator's `ask` rules."""
        return await self._sites.ask(url, options, heeds_ask_rules=heeds_ask_rules)

    def site_address(self, url: str) -> str:
        """The address that `site` reads for `url`. For `pkg:`, that is the package's repository."""
        return self._sites.address_of(url)

    def crawl(self, url: str, **options: Unpack[CrawlKeywords]) -> Crawl:
        """Read every page of a site: `async for page in web.crawl(url)`."""
        from fetchwell.config.site_options import CrawlOptions

        return self._sites.crawl(url, CrawlOptions.parse(options))

    @cached_property
    def _sites(self) -> Sites:
        from fetchwell.client.sites import Sites

        return Sites(self._components)

    @cached_property
    def _suggester(self) -> Suggester:
        from fetchwell.suggestions.suggester import Suggester

        return Suggester(self._components.stages)

    @property
    def permissions(self) -> Permissions:
        """The operator's rules for what tools may do without asking."""
        return self._components.policy.permissions

    @property
    def has_rules(self) -> bool:
        return self._components.policy.has_rules

    async def saved_file(self, name: str) -> Path | None:
        """The file that a result's `path` ends in, or None once it has expired."""
        return await self._components.cache.saved_file(name)

    async def save_text(self, text: str) -> str | None:
        """Save Markdown as a file, and give what results show for it. None if it cannot be written."""
        content = text.encode(errors="replace")
        try:
            path = await self._components.cache.save_bytes(content, ".md")
        except OSError:
            return None
        return self._file_link(path) if path else None

    async def check_cache(self) -> None:
        """Raise if the cache cannot be written."""
        await self._components.cache.check()

    async def clear_cache(self) -> None:
        for name in ("_sites", "_suggester"):  # What is known of sites came from the cache.
            vars(self).pop(name, None)
        await self._components.cache.clear()

    async def aclose(self) -> None:
        await self._components.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()
