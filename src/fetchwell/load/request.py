"""One read, as the loader needs it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from fetchwell.config.call import Call
from fetchwell.core.body import ConversionOptions, media_type_of
from fetchwell.core.download import Download
from fetchwell.load.size_limit import SizeLimit
from fetchwell.policy.credentials import Credential
from fetchwell.policy.urls import Url
from fetchwell.sources.hosted import Hosted
from fetchwell.sources.source import Source

PAGE_ITSELF = "the page itself"

_LARGEST_WALL_BYTES = 2_000_000


class Variant(NamedTuple):
    """Whatever, beside the URL and the settings, changes the response."""

    accept: str
    follow_redirects: bool
    render: bool
    source: str
    """The name of the source that the address chooses, or PAGE_ITSELF. Empty if markup may choose one."""
    route: str
    """The #fragment, where it may choose the content."""


def route_in(fragment: str) -> str:
    """Single-page applications name their pages as `#/guide` or `#!/guide`."""
    return fragment if fragment.startswith(("/", "!/")) else ""


def source_at(sources: Sequence[Source], url: Url, *, may_be_hosted: bool) -> Source | None:
    usable = (source for source in sources if may_be_hosted or not isinstance(source, Hosted))
    return next((source for source in usable if source.takes_address(url)), None)


class PageRequest(NamedTuple):
    url: Url
    variant: Variant
    robots: bool
    conversion: ConversionOptions
    call: Call
    size_limit: SizeLimit
    earlier: tuple[Url, ...]
    """The caller's own URL, if this is another page of its site."""
    credentials: tuple[Credential, ...]
    """All that this read can come to send."""
    identity: tuple[str, ...]
    is_fresh: bool
    """The caller wants nothing from the cache."""

    def judging_conversion(self, download: Download) -> ConversionOptions | None:
        """How to convert a new HTML page to find its walls and redirects. None to leave it unjudged.

        Callers share a download, so it is judged as the page itself, whatever this caller selects or cuts.
        Options that cannot change the verdict are kept, and then one conversion serves both purposes.
        """
        asked = self.conversion
        itself = asked._replace(raw=False, select="", remove="")
        if asked.html_limit is not None and download.size > asked.html_limit:
            itself = itself._replace(html_limit=None)
        if asked.html_only and media_type_of(download.content_type) == "application/xhtml+xml":
            itself = itself._replace(html_only=False)
        if itself == asked:
            return asked
        # Walls are small pages. A large one is left alone, so that a raw read works where conversion fails.
        return itself._replace(main_only=True) if download.size < _LARGEST_WALL_BYTES else None
