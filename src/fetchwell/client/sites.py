"""Joins `site` and `crawl` to a client's stages."""

from __future__ import annotations

from typing import TYPE_CHECKING

from fetchwell.client.excerpts import model_of
from fetchwell.config.site_options import CrawlOptions, SiteOptions
from fetchwell.core.errors import FetchwellError
from fetchwell.core.site_results import SiteResult
from fetchwell.policy.urls import parse_url
from fetchwell.repositories.head_start import HeadStart
from fetchwell.repositories.packages import Package, installed_package, is_package_url
from fetchwell.repositories.routing import Routing
from fetchwell.repositories.selection import Selection
from fetchwell.repositories.snapshots import Snapshots
from fetchwell.sites.start_page import LeavesSiteError

if TYPE_CHECKING:
    from fetchwell.client.components import Components
    from fetchwell.repositories.checkout import Checkout
    from fetchwell.sites.crawling.crawl import Crawl
    from fetchwell.sites.search.site_search import SiteIndexes


class Sites:
    def __init__(self, components: Components) -> None:
        self._stages = components.stages
        self._embedder_for = model_of(components)
        self._indexes: SiteIndexes | None = None
        self._snapshots = Snapshots(components.cache)
        self._last: tuple[object, Checkout] | None = None

    async def ask(self, url: str, options: SiteOptions, *, heeds_ask_rules: bool) -> SiteResult:
        """With `heeds_ask_rules`, the caller has had the start approved, and so every rule that matches it.
        Pages that any other `ask` rule matches are skipped."""
        from fetchwell.sites.search.site_search import SiteIndexes, SiteSearch

        stages, embedder_for, package = self._stages, self._embedder_for, self._package(url)
        start = package.repository if package else parse_url(url)._replace(fragment="")
        indexes = self._indexes = self._indexes or SiteIndexes(stages)
        unapproved = stages.policy.permissions.ask.not_restricting(start) if heeds_ask_rules else None

        selection = Selection(options.version, options.include, options.exclude, package, unapproved or None)
        routing = Routing(stages, self._snapshots, start, selection)
        asked = (url, options.version, options.include, options.exclude)
        head_start = None
        if options.query and self._last and self._last[0] == asked:
            from fetchwell.repositories.search import passages

            head_start = HeadStart(self._last[1], lambda last: passages(last, url, options, embedder_for))
        try:
            found = await routing.checkout_or(
                lambda: SiteSearch(indexes, url, options, unapproved or None).result(embedder_for)
            )
            if isinstance(found, SiteResult):
                found.notes += routing.notes
                return found
            from fetchwell.repositories.search import ask

            result = await ask(found, url, options, embedder_for, head_start)
            # A head start must make no request of its own.
            self._last = (asked, found) if stages.cache.ttl and not found.snapshot.gap else None
            return result
        except LeavesSiteError as leaves:
            return leaves.result(url)
        finally:
            if head_start:
                await head_start.aclose()

    def address_of(self, url: str) -> str:
        package = self._package(url)
        return str(package.repository) if package else url

    def crawl(self, url: str, options: CrawlOptions) -> Crawl:
        from fetchwell.repositories.crawl import SiteOrRepositoryCrawl

        package = self._package(url)
        selection = Selection(options.version, options.include, options.exclude, package)
        start = str(package.repository) if package else url
        return SiteOrRepositoryCrawl(self._stages, self._snapshots, start, options, selection)

    def _package(self, url: str) -> Package | None:
        if not is_package_url(url):
            return None
        if self._stages.cache.is_shared:
            words = "The HTTP service takes no pkg: address, as it cannot see the caller's project."
            raise FetchwellError("invalid_url", words, "Pass the repository's address, with version.")
        return installed_package(url, self._stages.settings)
