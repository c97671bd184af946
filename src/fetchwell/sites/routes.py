"""Pages that only a route after the `#` tells apart, as on docsify and in many single-page applications.

Within `sites`, the Url of such a page keeps its route as its fragment. No other Url has a fragment.
"""

from __future__ import annotations

from urllib.parse import quote

from fetchwell.core.download import Download
from fetchwell.load.request import route_in
from fetchwell.policy.urls import Url, remove_dot_segments, reparse_url


def route_of(fragment: str) -> str:
    """Empty for an ordinary anchor, and for `#/`, which is the page without a route."""
    return "" if fragment in ("/", "!/") else route_in(fragment)


def page_of(url: Url) -> Url:
    return url._replace(fragment=route_of(url.fragment))


def page_read(download: Download) -> Url:
    """Where its content came from. It has a route only if that chose the content."""
    return page_of(reparse_url(download.url)._replace(fragment=download.fragment * download.is_route))


def as_path(url: Url) -> Url:
    """`docs/#/guide/start` as `docs/guide/start`, for whatever judges or names a page by its path."""
    if not url.fragment:
        return url
    route, mark, query = url.fragment.removeprefix("!").partition("?")
    path = url.path.removesuffix("index.html").rstrip("/") + quote(
        remove_dot_segments(route), errors="replace"
    )
    queries = "&".join(filter(None, (url.query[1:], query)))
    return url._replace(path=path, query=f"?{queries}" if mark or url.query else "", fragment="")
