"""The HTTP cache: where a page's copy is kept, whether this reader may see it, and whether it is fresh."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

from fetchwell.cache.cache import Cache, cache_key
from fetchwell.config.settings import SETTING_PARAMETERS, Settings
from fetchwell.core.download import Download
from fetchwell.core.errors import FetchwellError, too_large
from fetchwell.load.request import PageRequest, Variant
from fetchwell.policy.policy import Policy
from fetchwell.policy.urls import Url

_KEPT_STATUSES = (200, 203)
_REMEMBERED = 2048


class HttpCache:
    def __init__(self, settings: Settings, policy: Policy, cache: Cache) -> None:
        self._settings = settings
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
        return self._key(request.url, request.variant)

    def _key_for(self, url: Url, variant: Variant) -> str:
        return cache_key("page", str(url), variant, self._user_agent, *self._rules)

    async def find(self, request: PageRequest) -> Download | None:
        """Fresh or expired, not yet judged, and without its content."""
        return await self._cache.download(self.key(request)) or await self._migrate(request)

    async def _migrate(self, request: PageRequest) -> Download | None:
        """Version 0.1.1 had its User-Agent and `robots` in the key. Each copy moves over on first use."""
        variant = (*request.variant[:3], self._settings.robots, request.variant.hosted)
        old_key = cache_key(
            "page", str(request.url), variant, self._user_agent or "fetchwell/0.1.1", *self._rules
        )
        copy = await self._cache.download(old_key)
        if copy is None or copy.status not in _KEPT_STATUSES:
            return None
        await self._cache.move(old_key, self.key(request))
        return copy

    def is_fresh(self, copy: Download, *, any_age: bool) -> bool:
        """With `any_age`, only our own time limit counts, and not the origin's."""
        lifetime = (
            self._cache.ttl if any_age or copy.lifetime is None else min(self._cache.ttl, copy.lifetime)
        )
        return 0 <= copy.age < lifetime

    def check(self, copy: Download) -> None:
        """Another reader, with another policy, may have stored it."""
        self._check_hops(copy.hops)
        if copy.size > self._settings.max_bytes:
            raise too_large(self._settings.max_bytes)

    async def with_content(self, copy: Download) -> Download | None:
        """None if its content is no longer there, or this reader may not see it."""
        try:
            self.check(copy)
        except FetchwellError:
            return None
        content = await self._cache.content(copy)
        return None if content is None else replace(copy, content=content)


def is_worth_keeping(download: Download) -> bool:
    is_whole = not any(note.lacks_content for note in download.notes)
    return download.status in _KEPT_STATUSES and is_whole and not download.redirect_to
