"""Turns a URL into a route that the policy has passed. Nothing is dialled without one."""

from __future__ import annotations

import asyncio
import secrets
import socket
import time
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from ipaddress import ip_address
from typing import NamedTuple

from fetchwell.core.body import Hop
from fetchwell.core.deadline import Deadline
from fetchwell.core.errors import FetchwellError
from fetchwell.core.single_flight import SingleFlight
from fetchwell.core.threads import in_thread
from fetchwell.net.proxies import Proxies
from fetchwell.policy.addresses import FAKE_IP_RANGE, has_non_public_suffix
from fetchwell.policy.policy import Policy
from fetchwell.policy.urls import Url

Resolver = Callable[[str], Awaitable[Sequence[str]]]
"""Gives a name's addresses, or raises OSError."""

_FAKE_IP_RECHECK_SECONDS = 30
_RELAYED_DNS_SECONDS = 5  # Behind a proxy, local DNS may never answer.


class Route(NamedTuple):
    url: Url
    hop: Hop
    addresses: tuple[str, ...]
    """Where to dial, when there is no proxy."""
    proxy: str | None
    public: bool


async def system_resolver(host: str) -> list[str]:
    found = await in_thread(lambda: socket.getaddrinfo(host, None, type=socket.SOCK_STREAM))
    return [str(socket_address[0]) for *_, socket_address in found]


class Guard:
    def __init__(self, policy: Policy, proxy: str | None, resolver: Resolver | None) -> None:
        self._policy = policy
        self._proxies = Proxies(proxy)
        self._resolver = resolver or system_resolver
        self._resolving: SingleFlight[Sequence[str]] = SingleFlight()
        self._fake_ip_until = 0.0

    async def route(
        self,
        url: Url,
        deadline: Deadline,
        *,
        after_public: bool = False,
        relayed: bool = False,
        for_source: bool = False,
    ) -> Route:
        """`relayed` says that something else than a proxy will resolve the name again."""
        self._policy.check_rules(url, for_source=for_source)
        proxy = self._proxies.for_url(url)
        relayed = relayed or bool(proxy)
        judged = addresses = self._policy.known_addresses(url)
        if not addresses:
            async with deadline.stage(f"resolving {url.host}"):
                judged = addresses = await self._resolve(url.host, _RELAYED_DNS_SECONDS if relayed else None)
                if _any_fake(addresses) and await self._dns_is_fake():
                    judged, relayed = tuple(text for text in addresses if not _any_fake([text])), True
        if not addresses and not relayed:
            raise FetchwellError(
                "dns", f"DNS has no address for {url.host}.", "Check the name's spelling, and the network."
            )
        hop = Hop(str(url), judged, relayed, for_source)
        return Route(url, hop, addresses, proxy, self._policy.check_hop(hop, after_public=after_public))

    def over_https(self, route: Route) -> Route | None:
        """The same checked addresses on port 443, unless a rule refuses that URL."""
        url = route.url._replace(scheme="https", port=443)
        try:
            self._policy.check_rules(url, for_source=route.hop.for_source)
        except FetchwellError:
            return None
        proxy = self._proxies.for_url(url) or route.proxy  # The upgrade never goes round a proxy.
        hop = route.hop._replace(url=str(url), relayed=route.hop.relayed or bool(proxy))
        if not (proxy or route.addresses) or (hop.relayed and has_non_public_suffix(url.host)):
            return None
        return Route(url, hop, route.addresses, proxy, route.public)

    async def _resolve(self, host: str, seconds: float | None = None) -> tuple[str, ...]:
        try:
            async with asyncio.timeout(seconds):
                return tuple(
                    dict.fromkeys(await self._resolving.join(host, partial(self._ask_resolver, host)))
                )
        except OSError:
            return ()

    async def _ask_resolver(self, host: str) -> Sequence[str]:
        return await self._resolver(host)

    async def _dns_is_fake(self) -> bool:
        """Whether a VPN answers every name from its own range. A site cannot make this name resolve."""
        stale = time.monotonic() > self._fake_ip_until
        if stale and _any_fake(await self._resolve(f"{secrets.token_hex(8)}.example.com")):
            self._fake_ip_until = time.monotonic() + _FAKE_IP_RECHECK_SECONDS
        return time.monotonic() <= self._fake_ip_until


def _any_fake(addresses: Sequence[str]) -> bool:
    return any(ip_address(text) in FAKE_IP_RANGE for text in addresses)
