"""All that a source may do during one read. Each request passes the guard and the rules."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from fetchwell.cache.cache import Cache, cache_key
from fetchwell.core.body import Body, Hop
from fetchwell.core.deadline import Deadline
from fetchwell.core.document import Document
from fetchwell.core.errors import FetchwellError
from fetchwell.net.redirects import RedirectChain, Validators
from fetchwell.net.transport import Message
from fetchwell.policy.credentials import Grant, may_lead_up
from fetchwell.policy.urls import Url
from fetchwell.workers.scheduler import Scheduler

T = TypeVar("T")

_STORED_HEADERS = ("cache-control", "content-type", "link")


class UnchangedError(Exception):
    """The stored copy is still current, as a 304 says."""


@dataclass
class Reading:
    url: Url
    """The page. It has its #fragment only if that is a route, such as `#/guide`."""
    page: Body | None
    """The markup that chose the source. None if the address did, and then the page was not requested."""
    document: Document | None
    call_id: str | None
    wants_page_itself: bool
    """It was asked for raw or rendered, so the source may give a file and nothing else."""
    _is_fresh: bool
    identity: tuple[str, ...]
    """It stands for the credentials that the page has, and is empty if there are none."""
    _chain: RedirectChain
    _validators: Validators | None
    _cache: Cache
    _scheduler: Scheduler
    hops: list[Hop] = field(default_factory=list, init=False)
    headers_seen: list[dict[str, str]] = field(default_factory=list, init=False)
    fetched_at: float | None = field(default=None, init=False)
    """When the oldest of the stored replies that were used came."""
    _bytes: int = field(default=0, init=False)
    _last_hops: list[Hop] = field(default_factory=list, init=False)
    _has_public_reply: bool = field(default=False, init=False)

    @property
    def deadline(self) -> Deadline:
        return self._chain.deadline

    @property
    def has_deny_rules(self) -> bool:
        """Whether a deny rule names the page's host, and so some of its paths."""
        site = self.url._replace(host=self.url.host.removeprefix("www."), path="/")
        return bool(self._chain.network.policy.permissions.deny.restricting_files_in(site))

    def is_denied(self, page: Url) -> bool:
        """Whether a deny rule names another address of this content, such as its repository's."""
        return self._chain.network.policy.permissions.deny.name(page)

    def may_read(self, page: Url) -> bool:
        """Whether the content may include what another page shows, as a diff includes a file's lines."""
        return self._chain.network.policy.may_include(self.url, page)

    async def request(
        self, url: Url, headers: Mapping[str, str] | None = None, grant: Grant | None = None
    ) -> Body:
        """GET an address that the source built. It needs no allow rule, but a deny rule holds.

        The reply has any status, and is never cut short. Header names are in lower case. The page's
        credentials go with it under their own prefix, and where `grant` says if the address chose the source.
        """
        if may_lead_up(url.path):  # It would reach what the rules have not judged.
            raise _elsewhere(url)
        if self.page is None:
            chain = self._aside(across_sites=True, is_allowed=lambda _: True, grant=grant)
        elif self.url.leads_within_site(url):
            chain = self._aside(across_sites=False, is_allowed=lambda hop: hop == url)
        else:
            raise _elsewhere(url)
        return await self._get(chain, url, headers)

    async def follow(self, url: Url, headers: Mapping[str, str] | None = None) -> Body:
        """GET an address that a page or a reply named, if a redirect to it would be followed."""
        chain = self._aside(public=self._chain.public or self._has_public_reply)
        if not chain.network.policy.follows(self.url, url, across_sites=chain.across_sites):
            raise _elsewhere(url)
        return await self._get(chain, url, headers)

    async def may_relay(self) -> bool:
        """Whether the page's address may be given to a service. It must pass the guard, and be public."""
        route = await self._chain.network.guard.route(self.url, self.deadline, relayed=True)
        self.hops.append(route.hop)
        return route.public

    async def compute(self, work: Callable[[], T], chars: int) -> T:
        """Run CPU work on a text of this length where the deadline can stop it. Its loops call `spend`."""
        return await self._scheduler.look_up(work, chars, self.deadline)

    async def remember(self, name: str, value: bytes, seconds: float) -> None:
        """Keep a fact for later reads and other processes, such as that a quota is spent.

        Only a reader with the same credentials recalls it.
        """
        key = cache_key("source", name, *self.identity)
        await self._cache.put({key: value}, seconds, has_credential=bool(self.identity))

    async def recall(self, name: str) -> bytes | None:
        return await self._cache.get(cache_key("source", name, *self.identity))

    async def store_reply(self, url: Url, reply: Body) -> None:
        """Keep the reply to the last request, so that another page which needs it spends no quota."""
        directives = reply.headers.get("cache-control", "")
        if "no-store" not in directives and ("private" not in directives or not self._cache.is_shared):
            headers = {name: reply.headers[name] for name in _STORED_HEADERS if name in reply.headers}
            head = json.dumps([time.time(), reply.url, headers, self._last_hops]).encode()
            await self.remember(f"reply {url}", b"%s\n%s" % (head, reply.content), self._cache.ttl)

    async def stored_reply(self, url: Url) -> Body | None:
        """As with a stored page, this reader's own policy judges the hops by which it came."""
        if self._is_fresh or self._chain.permit or not (stored := await self.recall(f"reply {url}")):
            return None
        head, _, content = stored.partition(b"\n")
        fetched_at, final_url, headers, way = json.loads(head)
        if not 0 <= time.time() - fetched_at < self._cache.ttl:
            return None
        hops = [Hop(address, tuple(addresses), *rest) for address, addresses, *rest in way]
        self._chain.network.policy.check_hops(hops)
        self.hops += hops
        self.headers_seen.append(headers)
        self.fetched_at = min(fetched_at, self.fetched_at or fetched_at)
        return Body(final_url, 200, headers, content)

    def _aside(self, **changes: Any) -> RedirectChain:
        page = self._chain

        async def before_request(_: Url) -> None:
            """A caller counts and paces pages, so it is told the page that the request stands for."""
            if page.before_request:
                await page.before_request(self.url)

        async def check_size(head: Body, content: bytearray, size: int) -> None:
            if page.check_size:
                await page.check_size(head, content, self._bytes + size)

        return replace(
            page,
            earlier=(*page.way, self.url),
            before_request=before_request,
            check_size=check_size,
            validators=self._validators,
            **changes,
        )

    async def _get(self, chain: RedirectChain, url: Url, headers: Mapping[str, str] | None) -> Body:
        reply = await chain.walk(url, Message({"accept": "*/*", **(headers or {})}))
        self._last_hops = [hop._replace(for_source=True) for hop in chain.hops]
        self.hops += self._last_hops
        self.headers_seen += chain.headers_seen
        self._bytes += len(reply.content)
        self._has_public_reply |= chain.public
        self._chain.notes += (note for note in chain.notes if note not in self._chain.notes)
        if chain.handed_back:
            raise _elsewhere(chain.handed_back)
        if chain.is_unchanged(reply):
            raise UnchangedError
        if reply.partial:
            raise FetchwellError("connect", "Its reply was cut short.", "")
        return reply


def _elsewhere(url: Url) -> FetchwellError:
    return FetchwellError("blocked", "It leads to an address that was not contacted:", "", quote=str(url))
