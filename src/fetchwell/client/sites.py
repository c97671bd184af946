"""Joins `site` and `crawl` to a client's stages."""

from __future__ import annotations

from typing import TYPE_CHECKING

from fetchwell.client.excerpts import CachedVectors
from fetchwell.config.site_options import CrawlOptions, SiteOptions
from fetchwell.core.site_results import SiteResult
from fetchwell.policy.urls import parse_url
from fetchwell.sites.visit import Stages

if TYPE_CHECKING:
    from fetchwell.client.components import Components
    from fetchwell.sites.crawling.crawl import Crawl
    from fetchwell.sites.search.site_search import SiteIndexes


class Sites:
    def __init__(self, parts: Components) -> None:
        self._stages = Stages(parts.settings, parts.policy, parts.cache, parts.scheduler, parts.loader)
        self._indexes: SiteIndexes | None = None

    async def ask(self, url: str, options: SiteOptions, *, heeds_ask_rules: bool) -> SiteResult:
        """With `heeds_ask_rules`, the caller has had the start approved, and so every rule that matches it.
        Pages that any other `ask` rule matches are skipped."""
        from fetchwell.sites.search.site_search import SiteIndexes, SiteSearch
        from fetchwell.view.query.semantic import Embedder

        settings, start = self._stages.settings, parse_url(url)
        self._indexes = self._indexes or SiteIndexes(self._stages)
        unapproved = self._stages.policy.permissions.ask.not_restricting(start) if heeds_ask_rules else None

        def embedder_for(may_store: bool) -> Embedder:
            return Embedder(settings.semantic_model, CachedVectors(self._stages.cache) if may_store else None)

        search = SiteSearch(self._indexes, url, options, unapproved or None)
        return await search.result(embedder_for if settings.semantic else None)

    def address_of(self, url: str) -> str:
        return url

    def crawl(self, url: str, options: CrawlOptions) -> Crawl:
        from fetchwell.sites.crawling.crawl import Crawl

        return Crawl(self._stages, url, options)
