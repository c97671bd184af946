"""Which URLs belong to a site, and which spellings of a URL are the same page."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple
from urllib.parse import unquote

from fetchwell.policy.urls import DEFAULT_PORTS, Url
from fetchwell.sites.routes import as_path, route_of

INDEX_FILE = re.compile(r"(?<=/)(index|default)(\.[a-z]{2})?\.(x?html?|php|aspx?|md|html\.md)$")

_TRACKING = re.compile(r"(utm_\w+|fbclid|gclid|msclkid|phpsessid|jsessionid|highlight)=", re.IGNORECASE)
_HIDDEN_PARENT = re.compile(r"(^|[/\\])\.\.([/\\;]|$)")


class Scope(NamedTuple):
    root: Url
    """A folder, so its path ends in a slash."""
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()

    def on_host(self, url: Url) -> Url | None:
        """The URL as this host is asked for it. A link may differ in `www.`, or in http for https."""
        root = self.root
        if url[:3] == root[:3]:
            return url
        usual_ports = all(each.port == DEFAULT_PORTS[each.scheme] for each in (url, root))
        is_twin = url.host.removeprefix("www.") == root.host.removeprefix("www.")
        if is_twin and (usual_ports or url.port == root.port):
            return url._replace(scheme=root.scheme, host=root.host, port=root.port)
        return None

    def holds(self, url: Url) -> bool:
        """Whether it lies in the root folder. A server may read `..%2f` as a way out of it."""
        return f"{url.path}/".startswith(self.root.path) and not _HIDDEN_PARENT.search(unquote(url.path))

    def wants(self, url: Url) -> bool:
        """A glob may be written from the host's root, or from the site's."""
        if not (self.include or self.exclude):
            return True
        path = as_path(url).path
        paths = (unquote(path), unquote(path[1:]), unquote(path[len(self.root.path) :]))
        return (not self.include or _matches(self.include, paths)) and not _matches(self.exclude, paths)

    def address_of(self, url: Url) -> Url | None:
        """What is requested for a link, without tracking parameters. None if it leads to another host."""
        page = self.on_host(url)
        if page is None:
            return None
        kept = [pair for pair in page.query[1:].split("&") if pair and not _TRACKING.match(pair)]
        return page._replace(query="?" * bool(kept) + "&".join(kept), fragment=route_of(page.fragment))


def page_key(url: Url) -> str:
    """The same for `a`, `a/`, `a/index.html` and the Markdown edition `a.md`, in any order of a query."""
    path = unquote(INDEX_FILE.sub("", url.path).removesuffix(".md").rstrip("/"))
    key = f"{path}?{'&'.join(sorted(url.query[1:].split('&')))}" if url.query else path
    return f"{key}#{route.rstrip('/')}" if (route := route_of(url.fragment)) else key


def folder_of(url: Url) -> Url:
    return url._replace(path=url.path[: url.path.rindex("/") + 1], query="", fragment="")


def _matches(globs: Sequence[str], paths: Sequence[str]) -> bool:
    """A glob that names a folder matches what is in it."""
    patterns = (pattern for glob in globs for pattern in (glob, f"{glob.rstrip('/')}/*"))
    return any(fnmatchcase(path, pattern) for pattern in patterns for path in paths)
