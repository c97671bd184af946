"""One call's requests to a site: counted, paced, and kept on its host."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import NamedTuple

from fetchwell.cache.cache import Cache
from fetchwell.config.call import Call
from fetchwell.config.options import ReadOptions
from fetchwell.config.settings import Settings
from fetchwell.core.body import ConversionOptions
from fetchwell.core.download import Download
from fetchwell.core.errors import FetchwellError, Note
from fetchwell.core.http_dates import seconds_to_wait
from fetchwell.core.lru import Lru
from fetchwell.load.loader import Loaded, Loader
from fetchwell.load.robots import RobotsRules
from fetchwell.policy.policy import Policy
from fetchwell.policy.rules import Rules
from fetchwell.policy.urls import Url, parse_target, reparse_url
from fetchwell.sites.actions import address_acts
from fetchwell.sites.directives import may_be_stub, stub_target
from fetchwell.sites.scope import Scope
from fetchwell.workers.scheduler import Scheduler

INDEX_REQUESTS = 8
"""With robots.txt, which a redirect can make two requests, that is ten."""
_PACES_KEPT = 256
_MOST_STUBS = 5
_TEMPORARY_REDIRECTS = (302, 303, 307)
_PAUSE_WITHOUT_ADVICE = 2.0
_READ = ReadOptions()


class SkippedError(Exception):
    """A page is passed over, for one of the reasons in frontier.py."""

    def __init__(self, reason: str, target: Url | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.target = target


class OutOfRequestsError(Exception):
    """The budget is spent, or the site wants a longer wait than the call has left."""


@dataclass
class Trail:
    """Where the redirects of one request led, whether or not it succeeded."""

    last: Url | None = None
    has_temporary_redirect: bool = False

    def is_detour_from(self, address: str) -> bool:
        """Whether a temporary redirect led somewhere other than the address that answered last time."""
        return self.has_temporary_redirect and (self.last and self.last.with_fragment) != address


@dataclass
class Pace:
    """When a host may next be asked. All the calls of one client share it."""

    next_at: float = 0.0


@dataclass
class Stages:
    """The client's components that reading a site needs."""

    settings: Settings
    policy: Policy
    cache: Cache
    scheduler: Scheduler
    loader: Loader
    _paces: Lru[str, Pace] = field(default_factory=lambda: Lru(_PACES_KEPT))

    def pace_of(self, url: Url) -> Pace:
        host = url.host.removeprefix("www.")
        pace = self._paces.get(host) or Pace()
        self._paces.put(host, pace)
        return pace

    def conversion(self, links: str) -> ConversionOptions:
        return _whole_page(links).conversion(ocr_data=self.settings.ocr_data)


@lru_cache
def _whole_page(links: str) -> ReadOptions:
    return ReadOptions.parse({"scope": "full", "links": links})


class Limits(NamedTuple):
    max_pages: int
    longest_wait: float
    """In seconds, for one request's turn."""
    needs_approval: Rules | None = None
    index_requests: int = INDEX_REQUESTS


class Visit:
    def __init__(self, stages: Stages, start: Url, limits: Limits) -> None:
        self.stages = stages
        self.start = start
        self.identity = stages.loader.identity(start)
        self.scope: Scope | None = None
        """Unknown until the start page has been read."""
        self.robots: RobotsRules | None = None
        self.requests = 0
        self._index_requests = 0
        self.was_held_back = False
        """The site asked for a wait that was too long."""
        self._limits = limits
        self._is_public = True
        self._pace = stages.pace_of(start)
        self._page_call = Call(
            began_at=str(start),
            robots=stages.settings.site_robots,
            after_response=self._obey_retry_after,
            before_request=self._before_page,
        )

    @property
    def requests_left(self) -> int:
        return 0 if self.was_held_back else self._limits.max_pages - self.requests

    @property
    def may_request_index(self) -> bool:
        return self._index_requests < self._limits.index_requests and not self.was_held_back

    @property
    def delay(self) -> float:
        return self.robots.crawl_delay if self.robots else 0.0

    def allow_more(self, requests: int) -> None:
        self._limits = self._limits._replace(max_pages=self.requests + requests)

    async def read_robots(self, url: Url) -> None:
        self.stages.policy.check_rules(url)
        await self.read_robots_of_site(url)

    async def read_robots_of_site(self, url: Url) -> None:
        """Unlike `read_robots`, it does not need the rules to allow `url` itself."""
        if self.stages.settings.site_robots:
            self.robots = await self.stages.loader.robots_for(url, self._page_call)

    def obstacle(self, url: Url) -> str | None:
        try:
            self.stages.policy.check_rules(url)
        except FetchwellError:
            return "blocked"
        if self._limits.needs_approval and self._limits.needs_approval.restricting(url):
            return "approval"
        return "robots" if self.robots and not self.robots.allows(url) else None

    async def page(
        self,
        url: Url,
        links: str,
        *,
        fresh: bool = False,
        validators: tuple[str, str, str] | None = None,
        stops_at: Callable[[Url], bool] | None = None,
        trail: Trail | None = None,
    ) -> Loaded:
        """It has no document only in answer to `validators`. `stops_at` can end a redirect early."""
        way = trail or Trail()

        async def before_request(hop: Url) -> None:
            way.last = hop
            if stops_at and stops_at(hop):
                raise SkippedError("redirect")
            await self._before_page(hop)

        def after_response(status: int, headers: dict[str, str]) -> None:
            way.has_temporary_redirect |= status in _TEMPORARY_REDIRECTS
            self._obey_retry_after(status, headers)

        call = replace(
            self._page_call,
            before_request=before_request,
            after_response=after_response,
            validators=validators,
        )
        options = replace(_READ, fresh=True) if fresh else _READ
        for _ in range(_MOST_STUBS):
            loaded = await self.stages.loader.load(url, options, self.stages.conversion(links), call)
            if loaded.download.redirect_to:
                way.last = reparse_url(loaded.download.redirect_to)
                raise SkippedError("elsewhere", way.last)
            self._check_hops(loaded.download)
            self._is_public = self.stages.policy.check_hop(loaded.download.hops[0], after_public=False)
            if not (target := await self.stub_target(loaded)):
                break
            self._check_page(url := target)
        return loaded

    async def stub_target(self, page: Loaded) -> Url | None:
        """Where a page leads that is only a notice with a delayed meta refresh, which `load` leaves alone."""
        if page.converted and may_be_stub(page.converted.main):
            download = page.download
            content = await self.stages.cache.content(download) or b""
            work = partial(stub_target, page.converted.main, content, download.content_type, download.url)
            target = await self.stages.scheduler.look_up(work, len(content) // 4, page.deadline)
            with contextlib.suppress(FetchwellError):
                return parse_target(target) if target else None
        return None

    async def stored(self, url: Url) -> Download | None:
        """A cached copy of any age. It costs no request."""
        if download := await self.stages.loader.stored(url, _READ, self._page_call):
            self._check_hops(download)
        return download

    async def index(self, url: Url, *, fresh: bool = False) -> Download:
        """The body of a file that lists pages. Its redirects stay on the site's host, or on its own."""

        def check(hop: Url) -> None:
            if url.leads_within_site(hop):
                self.check_approval(hop)
            else:
                self._check(hop)

        async def before_request(hop: Url) -> None:
            check(hop)
            self.count_index_request()
            await self._take_turn()

        after_public = self._is_public and not self.start.leads_within_site(url)
        call = replace(self._page_call, before_request=before_request, after_public=after_public)
        download = await self.stages.loader.download(url, replace(_READ, fresh=fresh), call)
        if download.redirect_to:
            raise SkippedError("elsewhere")
        for hop in download.hops:
            if not hop.for_source:
                check(reparse_url(hop.url))
        return download

    def count_index_request(self) -> None:
        if not self.may_request_index:
            raise OutOfRequestsError
        self._index_requests += 1

    def notes(self) -> list[Note]:
        if not self.was_held_back:
            return []
        seconds = max(self._pace.next_at - time.monotonic(), 1)
        words = f"The site asks for a wait of {seconds:,.0f} s more, so no further pages were requested."
        return [Note("slowed", words)]

    def _check_hops(self, download: Download) -> None:
        """A cached copy may have come through redirects that this call would not follow."""
        for hop in download.hops[1:]:
            if not hop.for_source:
                self._check_page(reparse_url(hop.url))

    def _check(self, url: Url) -> None:
        if not (self.scope.on_host(url) if self.scope else self.start.leads_within_site(url)):
            raise SkippedError("elsewhere", url)
        self.check_approval(url)

    def check_approval(self, url: Url) -> None:
        """Every request passes this, and a kind of visit may be stricter."""
        if self._limits.needs_approval and self._limits.needs_approval.restricting(url):
            raise SkippedError("approval")

    def _check_page(self, url: Url) -> None:
        self._check(url)
        if self.scope and url != self.start:
            if not self.scope.holds(url):
                raise SkippedError("elsewhere")
            if not self.scope._replace(include=()).wants(url):
                raise SkippedError("excluded")
            if address_acts(url):
                raise SkippedError("action")

    async def _before_page(self, url: Url) -> None:
        self._check_page(url)
        if self.requests_left <= 0:
            raise OutOfRequestsError
        self.requests += 1
        try:
            await self._take_turn()
        except BaseException:
            self.requests -= 1
            raise

    async def _take_turn(self) -> None:
        while (wait := self._pace.next_at - time.monotonic()) > 0:
            if wait > self._limits.longest_wait:
                self.was_held_back = True
                raise OutOfRequestsError
            await asyncio.sleep(wait)
        self._pace.next_at = time.monotonic() + self.delay

    def _obey_retry_after(self, status: int, headers: dict[str, str]) -> None:
        """One page's Retry-After holds back every request to the host."""
        retry_after = headers.get("retry-after", "").strip()
        if self.stages.settings.site_robots and (status == 429 or (status >= 400 and retry_after)):
            wait = seconds_to_wait(retry_after)
            resume = time.monotonic() + (_PAUSE_WITHOUT_ADVICE if wait is None else wait)
            self._pace.next_at = max(self._pace.next_at, resume)
