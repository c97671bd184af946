"""The HTTP cache: where a page's copy is kept, whether this reader may see it, and whether it is fresh."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

from fetchwell.cache.cache import Cache, cache_key
from fetchwell.config.settings import SETTING_PARAMETERS, Settings
from fetchwell.core.body import media_type_of
from fetchwell.core.deadline import Deadline
from fetchwell.core.download import Download
from fetchwell.core.errors import FetchwellError
from fetchwell.load.request import PageRequest, Variant
from fetchwell.policy.policy import Policy
from fetchwell.policy.urls import Url
from fetchwell.sources.hosted import Hosted

_KEPT_STATUSES = (200, 203)
_REMEMBERED = 2048


class HttpCache:
    def __init__(self, settings: Settings, policy: Policy, cache: Cache) -> None:
        self._settings = settings
        self._policy = policy
        self._cache = cache
        # Our own User-Agent holds the version. It is left out of keys, so that an upgrade keeps the cache.
        is_ours = settings.user_agent == SETTING_PARAMETERS["user_agent"].default
        self._user_agent = "" if is_ours else settings.user_agent
        # What a rendered page could load depended on the whole policy.
        browser = settings.browser and (settings.allow_private, policy.permissions.deny.texts)
        self._rules = (policy.redirect_rules, browser)
        # The policy never changes, so neither do these for the same arguments.
        self._key = lru_cache(_REMEMBERED)(self._key_for)
        self._check_hops = lru_cache(_REMEMBERED)(policy.check_hops)

    def key(self, request: PageRequest) -> str:
        """For a page that no source takes. It is the same in every scope, so that they share one copy."""
        return self._key(request.url, _shared(request.variant), request.identity)

    def own_key(self, request: PageRequest) -> str:
        """For a page that a source takes, which reads differently when it is asked for raw or by a route."""
        # A source leaves out the parts that are denied, such as a file of a diff.
        variant = (*request.variant, *self._policy.permissions.deny.texts)
        return self._key(request.url, variant, request.identity)

    def _key_for(self, url: Url, variant: tuple[object, ...], identity: tuple[str, ...]) -> str:
        return cache_key("download", str(url), variant, self._user_agent, *self._rules, *identity)

    async def find(self, request: PageRequest) -> Download | None:
        """Fresh or expired, not yet judged, and without its content."""
        copy = await self._cache.download(self.key(request))
        if copy and not self._varies_by_route(copy, request):
            return copy
        return await self._from_source(request) or await self._migrate(request)

    def _varies_by_route(self, copy: Download, request: PageRequest) -> bool:
        """In a browser, a web page shows something else at each route."""
        is_web_page = media_type_of(copy.content_type) in ("text/html", "application/xhtml+xml", "")
        return self._settings.browser and bool(request.variant.route) and is_web_page

    async def _from_source(self, request: PageRequest) -> Download | None:
        """A reader whose rules refuse the source can still read the page itself, so that is only a miss."""
        with contextlib.suppress(FetchwellError):
            if copy := await self._cache.download(self.own_key(request)):
                self._check_hops(copy.hops)
            return copy
        return None

    async def put(
        self, request: PageRequest, download: Download, items: Mapping[str, bytes], replaced: Download | None
    ) -> None:
        if replaced and self._key_of(replaced, request) != self._key_of(download, request):
            await self.drop(request, replaced)
        await self._cache.put_download(self._key_of(download, request), download, items)

    async def drop(self, request: PageRequest, copy: Download) -> None:
        await self._cache.drop(self._key_of(copy, request))

    def _key_of(self, copy: Download, request: PageRequest) -> str:
        is_own = copy.source or self._varies_by_route(copy, request)
        return self.own_key(request) if is_own else self.key(request)

    async def _migrate(self, request: PageRequest) -> Download | None:
        """A copy that an earlier version stored moves over on first use.

        Those versions fail on today's records, so these have other keys, and both can share one cache.
        """
        if request.identity or request.variant.route:
            return None
        *options, is_hosted = _shared(request.variant)
        in_0_2 = (*options, is_hosted), self._user_agent
        in_0_1 = (*options, self._settings.robots, is_hosted), self._user_agent or "fetchwell/0.1.1"
        for parts in (in_0_2, in_0_1):
            old_key = cache_key("page", str(request.url), *parts, *self._rules)
            copy = await self._cache.download(old_key)
            if copy and copy.status in _KEPT_STATUSES:
                await self._cache.move(old_key, self.key(request))
                return copy
        return None

    def is_fresh(self, copy: Download, *, any_age: bool = False) -> bool:
        """With `any_age`, the origin's time limit does not count, though its `private` still does."""
        lifetime = None if any_age else copy.lifetime
        if self._cache.is_shared and copy.storage != "anywhere":
            lifetime = 0
        elif self._cache.is_shared and copy.shared_lifetime is not None and not any_age:
            lifetime = copy.shared_lifetime
        return self.is_at_hand(copy) and (lifetime is None or copy.age < lifetime)

    def is_at_hand(self, copy: Download) -> bool:
        """Whether it is young enough for a later window to go on in it, whatever the origin says."""
        return 0 <= copy.age < self._cache.ttl

    def check(self, copy: Download, request: PageRequest) -> None:
        """Another reader, with another policy, may have stored it."""
        self._check_hops(copy.hops, request.call.after_public)
        self._policy.check_unfiltered(copy)
        request.size_limit.check_copy(copy)

    async def with_content(self, copy: Download, request: PageRequest, deadline: Deadline) -> Download | None:
        """None if its content is no longer there, or this reader may not see it."""
        try:
            self.check(copy, request)
        except FetchwellError:
            return None
        await request.size_limit.make_room_for(copy, deadline)
        content = await self._cache.content(copy)
        return None if content is None else replace(copy, content=content)


def _shared(variant: Variant) -> tuple[object, ...]:
    return variant.accept, variant.follow_redirects, variant.render, variant.source == Hosted.name


def is_worth_keeping(download: Download) -> bool:
    is_whole = not any(note.lacks_content for note in download.notes)
    return download.status in _KEPT_STATUSES and is_whole and not download.redirect_to
