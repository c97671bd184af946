"""What a dialect or the service may adjust about one read, beyond the reading options."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from fetchwell.core.body import ConversionOptions


@dataclass(frozen=True, slots=True)
class Call:
    conversion: ConversionOptions = ConversionOptions()
    use_fragment: bool = True
    """Whether the URL's #fragment selects a section."""
    robots: bool | None = None
    """Whether to obey robots.txt, where this read differs from the `robots` setting."""
    any_age: bool = False
    """Use any copy that is under `cache_ttl` old, however soon the origin said that it expires."""
    reads_on: int = 0
    """Where a window starts that the caller cuts itself. The read is treated as one with that `offset`."""
    large_documents: bool = True
    """Whether documents and data files may pass `max_bytes`. The dialects keep to the one limit."""
    began_at: str | None = None
    """The caller's own URL, where a site's links led from it to this one. A credential has to cover both."""
    after_public: bool = False
    """A public site named the URL, so it may not be a private one, whatever `allow_private` opens."""
    anonymous: bool = False
    """Send no credential, since a stranger chose the URL."""
    before_request: Callable[[Any], Awaitable[None]] | None = None
    """Called with the Url before each request for the page, retries included. It may wait, or raise."""
    after_response: Callable[[int, dict[str, str]], None] | None = None
    """Called with the status and headers of each response for the page, also one that is then retried."""
    validators: tuple[str, str, str] | None = None
    """The URL, ETag and Last-Modified of a copy that the caller keeps. The URL is that of its Download.

    They go to that URL alone, and its 304 comes back with no document.
    """
    may_suggest: Callable[[Any], bool] | None = None
    """Whether a Url needs no approval, and so may be suggested or be read to that end. None seeks none."""
    id: str | None = None
    """The model's id for its tool call, which hosted services are told."""


PLAIN_CALL = Call(may_suggest=lambda _: True)
