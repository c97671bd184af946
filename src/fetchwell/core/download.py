"""What following a URL to its end gave, and how: the unit that the cache keeps."""

from __future__ import annotations

import time
from dataclasses import dataclass, field, replace
from typing import Literal

from fetchwell.core.body import Hop
from fetchwell.core.errors import Note

Storage = Literal["anywhere", "private", "memory"]
"""Where the origin lets a copy be kept: `private` is for Cache-Control's private, `memory` for no-store."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Download:
    url: str
    """The page at the end of the redirects, also where a source gave its content."""
    fragment: str = ""
    """The #fragment that a redirect led to, or that is the page's route."""
    is_route: bool = False
    """The fragment chose the content, and selects no section of it."""
    status: int
    content_type: str
    size: int
    digest: str
    hops: tuple[Hop, ...]
    fetched_at: float
    etag: str = ""
    last_modified: str = ""
    robots_tag: str = ""
    """The X-Robots-Tag header."""
    lifetime: float | None = None
    """Seconds after `fetched_at` for which the origin calls it fresh, if it says."""
    shared_lifetime: float | None = None
    """The same for a cache that serves many users, where the origin gives that a time of its own."""
    storage: Storage = "anywhere"
    has_credential: bool = False
    """Its reader had a credential for it, so neither it nor what is made from it may leave this machine."""
    is_document: bool = False
    """It is of a format that has the larger size limit."""
    notes: tuple[Note, ...] = ()
    source: str = ""
    """The source that takes this page. If there is one, the copy serves only reads of its own Variant."""
    source_validators: tuple[str, str, str] | None = None
    """The URL, ETag and Last-Modified of the reply that a source passed on."""
    next_url: str = ""
    """The next page of a list, as a source names it."""
    hosted: bool = False
    """A hosted service made the body, which is already extracted text."""
    file_name: str = ""
    """The unguessable name under which a binary body is saved."""
    redirect_to: str = ""
    content: bytes | None = field(default=None, repr=False, compare=False)
    """None when it was read from the cache, which keeps bodies apart."""

    @property
    def age(self) -> float:
        return time.time() - self.fetched_at

    def without_content(self) -> Download:
        return self if self.content is None else replace(self, content=None)
