"""Asks a forge about a repository outside the read of any one page, by the same rules as its source."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from fetchwell.cache.cache import Cache
from fetchwell.core.body import Body
from fetchwell.core.deadline import Deadline
from fetchwell.core.errors import too_large
from fetchwell.load.request import PageRequest
from fetchwell.load.robots import Robots
from fetchwell.net.guard import Route
from fetchwell.net.logins import Login
from fetchwell.net.masking import masked
from fetchwell.net.redirects import Network, RedirectChain
from fetchwell.policy.credentials import Credential
from fetchwell.sources.forges.forge import Forge
from fetchwell.sources.forges.source import ForgePage
from fetchwell.sources.reading import Reading
from fetchwell.workers.scheduler import Scheduler


@dataclass
class ForgeAccess:
    page: ForgePage
    login: Login
    _request: PageRequest
    _network: Network
    _robots: Robots
    _cache: Cache
    _scheduler: Scheduler

    def forge(
        self, deadline: Deadline, max_bytes: int, on_content: Callable[[bytearray], None] | None = None
    ) -> Forge:
        """`max_bytes` holds for all the replies to this one object together.

        `on_content` is shown what has come of a successful reply, each time that it grows.
        """
        request, (source, address, is_by_markup) = self._request, self.page

        async def ask_robots(route: Route, credentials: Sequence[Credential]) -> None:
            rules = await self._robots.rules_for(route.url, deadline, credentials, public=route.public)
            rules.check(route.url)

        async def check_size(head: Body, content: bytearray, size: int) -> None:
            if size > max_bytes:
                raise too_large(max_bytes)
            if on_content and head.status == 200:
                on_content(content)

        self._network.policy.check_rules(address.url)
        chain = RedirectChain(
            self._network,
            deadline,
            across_sites=False,
            permit=ask_robots if request.robots else None,
            before_request=request.call.before_request,
            after_response=request.call.after_response,
            check_size=check_size,
            login=self.login,
            earlier=request.earlier,
        )
        reading = Reading(
            address.url,
            # A reading that has a page asks only that page's site, and never widens a credential.
            Body(str(address.url), 200, {}, b"") if is_by_markup else None,
            None,
            request.call.id,
            False,
            request.is_fresh,
            request.identity,
            chain,
            None,
            self._cache,
            self._scheduler,
        )
        return source.forge_for(address, reading)

    def without_secrets(self, content: bytes) -> bytes:
        """For what came packed or encoded, where masking the reply could not see it."""
        return masked(Body("", 200, {}, content), self.login.entries).content
