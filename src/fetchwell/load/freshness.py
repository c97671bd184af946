"""What an origin's headers say about keeping its response (RFC 9111). They can only shorten our time."""

from __future__ import annotations

import re
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from fetchwell.core.body import Hop
from fetchwell.core.download import Download, Storage
from fetchwell.core.http_dates import timestamp_of

_DIRECTIVE = re.compile(r'([\w-]+)(?:\s*=\s*(?:"([^"]*)"|([^\s,;]*)))?')


class Freshness(NamedTuple):
    lifetime: float | None
    storage: Storage
    shared_lifetime: float | None = None
    """Set only where a response has `s-maxage`."""


def freshness_of(responses: Iterable[Mapping[str, str]]) -> Freshness:
    """The strictest that any of them says: the page, the redirects before it, and data that it loaded."""
    lifetimes: list[float] = []
    shared_lifetimes: list[float] = []
    names: set[str] = set()
    for headers in responses:
        found = _DIRECTIVE.findall(headers.get("cache-control", "").lower())
        # With a value, no-cache and private speak only of the header fields that it names.
        directives = {name for name, quoted, plain in found if name == "s-maxage" or not (quoted or plain)}
        limits, shared_limits = (
            [_seconds(quoted or plain) for name, quoted, plain in found if name == wanted]
            for wanted in ("max-age", "s-maxage")
        )
        if not limits and "expires" in headers:
            limits = [_moment(headers["expires"], 0) - _moment(headers.get("date", ""), time.time())]
        if directives & {"no-cache", "no-store"} or _is_never_fresh(headers):
            limits = shared_limits = [0]
        age = _seconds(headers.get("age", ""))
        lifetimes += (max(0, limit - age) for limit in limits)
        shared_lifetimes += (max(0, limit - age) for limit in shared_limits or limits)
        names |= directives
    storage: Storage = "memory" if "no-store" in names else "private" if "private" in names else "anywhere"
    shared_lifetime = min(shared_lifetimes) if "s-maxage" in names else None
    return Freshness(min(lifetimes, default=None), storage, shared_lifetime)


def renewed(stale: Download, hops: Sequence[Hop], responses: Sequence[Mapping[str, str]]) -> Download:
    """The copy after a 304. One that says nothing about caching leaves what the first response said."""
    lifetime, storage, shared_lifetime = freshness_of(responses)
    if responses[-1].keys().isdisjoint(("cache-control", "expires")):
        if stale.shared_lifetime is not None:
            shared_lifetime = _least(stale.shared_lifetime, lifetime, shared_lifetime)
        elif shared_lifetime is not None:
            shared_lifetime = _least(stale.lifetime, shared_lifetime)
        lifetime = _least(lifetime, stale.lifetime)
        storage = stale.storage if storage == "anywhere" or stale.storage == "memory" else storage
    return replace(
        stale,
        fetched_at=time.time(),
        hops=tuple(hops),
        robots_tag=responses[-1].get("x-robots-tag", stale.robots_tag),
        lifetime=lifetime,
        shared_lifetime=shared_lifetime,
        storage=storage,
    )


def _least(*limits: float | None) -> float | None:
    return min((limit for limit in limits if limit is not None), default=None)


def _is_never_fresh(headers: Mapping[str, str]) -> bool:
    """Pragma is the older way to say no-cache, and counts only where the newer one is absent."""
    has_pragma = "cache-control" not in headers and "no-cache" in _members(headers.get("pragma", ""))
    return has_pragma or "*" in _members(headers.get("vary", ""))


def _members(field: str) -> list[str]:
    return [member.strip() for member in field.lower().split(",")]


def _seconds(text: str) -> float:
    """A value that is not a count of seconds makes a response stale."""
    return float(text[:12]) if text.isascii() and text.isdecimal() else 0


def _moment(text: str, otherwise: float) -> float:
    moment = timestamp_of(text)
    return otherwise if moment is None else moment
