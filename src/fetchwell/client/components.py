"""Joins the stages for one client. The network ones are made on first use: a cached read imports none."""

from __future__ import annotations

from typing import TYPE_CHECKING

from fetchwell.cache.cache import Cache
from fetchwell.config.settings import Settings, TokenProvider
from fetchwell.core.lazy import cached_property
from fetchwell.load.documents import Documents
from fetchwell.load.loader import Loader
from fetchwell.load.robots import Robots
from fetchwell.policy.policy import Policy
from fetchwell.sources.source import Setup
from fetchwell.sources.table import SOURCES
from fetchwell.workers.scheduler import Scheduler

if TYPE_CHECKING:
    import httpx2

    from fetchwell.load.downloader import Downloader
    from fetchwell.net.guard import Resolver
    from fetchwell.net.pools import Dialler
    from fetchwell.sites.visit import Stages


class Components:
    def __init__(
        self,
        settings: Settings,
        provider: TokenProvider | None,
        resolver: Resolver | None,
        dialler: Dialler | None,
        siblings: int,
        shared: bool,
    ) -> None:
        self.settings = settings
        self.policy = Policy(settings)
        self.cache = Cache(settings, shared=shared)
        self.scheduler = Scheduler(siblings)
        self.documents = Documents(self.cache, self.scheduler, self.policy.credentials)
        self._robots = Robots(settings, self.cache, lambda: self.downloader().network)
        self._sources = [source(Setup(settings, provider, self.http)) for source in SOURCES]
        self.loader = Loader(
            settings, self.policy, self.cache, self.documents, self._robots, self.downloader, self._sources
        )
        self._resolver = resolver
        self._dialler = dialler
        self._downloader: Downloader | None = None
        self._http: httpx2.AsyncClient | None = None

    def downloader(self) -> Downloader:
        if self._downloader is None:
            from fetchwell.load.downloader import Downloader
            from fetchwell.net.guard import Guard
            from fetchwell.net.redirects import Network
            from fetchwell.net.transport import Transport

            guard = Guard(self.policy, self.settings.proxy, self._resolver)
            network = Network(self.policy, guard, Transport(self.settings, self._dialler))
            self._downloader = Downloader(
                self.settings, network, self._sources, self.cache, self.documents, self._robots
            )
        return self._downloader

    @cached_property
    def stages(self) -> Stages:
        """All that reads many pages of a host shares these, and so keeps to one pace."""
        from fetchwell.sites.visit import Stages

        return Stages(self.settings, self.policy, self.cache, self.scheduler, self.loader)

    def http(self) -> httpx2.AsyncClient:
        """For the endpoints that the operator has configured, which the URL policy does not judge."""
        if self._http is None:
            from fetchwell.net.trusted import trusted_client

            self._http = trusted_client(self.settings)
        return self._http

    async def aclose(self) -> None:
        await self.scheduler.aclose()
        if self._downloader:
            await self._downloader.aclose()
        if self._http:
            await self._http.aclose()
        self._downloader = self._http = None
        await self.cache.aclose()
