"""How a docsify site's settings turn routes into files, and links into routes."""

from __future__ import annotations

import re
from typing import Any
from urllib.parse import quote, unquote

from fetchwell.conversion.writing.urls import absolute
from fetchwell.core.budget import spend
from fetchwell.policy.urls import Url, remove_dot_segments
from fetchwell.sources.script_values import Script

_ROUTE_CHARS = 500
_MOST_ALIASES = 1_000
_MOST_WILDCARDS = 2
_WILDCARD = re.compile(r"(\(\.[*+]\??\)|\.[*+]\??)")
_BEYOND_WILDCARDS = re.compile(r"[(\[{|?*+^$]")
_GROUP = re.compile(r"\$(\d)")
_LEFT_UNQUOTED = "/?=&:@,+!"


def is_absolute(link: str) -> bool:
    return ":" in link or "//" in link


class Site:
    def __init__(self, page: Url, script: Script) -> None:
        self._page = page
        self._script = script
        self._extension = self._text("ext") or ".md"
        self.has_hash_routes = self.setting("routerMode") != "history"
        route = page.fragment.removeprefix("!") if self.has_hash_routes else unquote(page.path)
        self.route = remove_dot_segments(route.partition("?")[0].partition("#")[0] or "/")
        self.folder = self.route[: self.route.rindex("/") + 1]
        here = page.path if page.path.endswith((".html", "/")) else f"{page.path}/"
        base = self._text("basePath")
        self._base = absolute(
            str(page.join(here if self.has_hash_routes else "/")), f"{base.rstrip('/')}/" if base else "./"
        )

    def setting(self, name: str) -> Any:
        return self._script.variable(f"$docsify.{name}")

    @property
    def has_only_plain_routes(self) -> bool:
        """Whether `file_of` knows every way in which a route gets its text."""
        others = ("routes", "fallbackLanguages")
        aliases = self.setting("alias")
        patterns = _WILDCARD.sub("", " ".join(aliases)) if isinstance(aliases, dict) else ""
        return not (_BEYOND_WILDCARDS.search(patterns) or any(map(self.setting, others)))

    def _text(self, name: str) -> str:
        return value if isinstance(value := self.setting(name), str) else ""

    def file_of(self, route: str) -> str:
        path, mark, query = self._aliased(route).partition("?")
        if not path.endswith((self._extension, ".html")):
            path += f"README{self._extension}" if path.endswith("/") else self._extension
        if path == f"/README{self._extension}":
            path = self._text("homepage") or path
        return self.address_of(path + mark + query, "/")

    def address_of(self, link: str, folder: str) -> str:
        """Of a picture or an included file, which docsify looks for below the route's own folder."""
        spend(len(self._base) + len(folder))
        return absolute(self._base, link if is_absolute(link) else f".{folder}{link.lstrip('/')}")

    def page_of(self, link: str) -> str:
        """The address of the route that a link in the Markdown leads to."""
        link = unquote(link).removeprefix("#") if link.startswith("#/") else unquote(link)
        path, mark, query = link.replace("#", "?id=", 1).partition("?")
        path = "/" if path and path == self._text("homepage") else path.removesuffix(".md") or self.route
        start = "" if path.startswith("/") else self.folder if self.setting("relativePath") else "/"
        path = re.sub(r"/README$", "/", remove_dot_segments(start + path))
        spend(len(self._page.path) + len(self._page.query) + len(path))
        route = quote(path + mark + query, _LEFT_UNQUOTED, errors="replace")
        return (
            f"{self._page}#{route}"
            if self.has_hash_routes
            else absolute(str(self._page), f"/{route.lstrip('/')}")
        )

    def _aliased(self, route: str) -> str:
        """An alias is a pattern. Only wildcards are honoured, as others could take for ever to match."""
        aliases = self.setting("alias")
        if not isinstance(aliases, dict) or len(route) > _ROUTE_CHARS:
            return route
        for pattern, target in list(aliases.items())[:_MOST_ALIASES]:
            pieces = _WILDCARD.split(pattern[:_ROUTE_CHARS])
            pieces[::2] = [re.escape(piece.replace("\\", "")) for piece in pieces[::2]]
            is_usable = isinstance(target, str) and len(pieces) // 2 <= _MOST_WILDCARDS
            if is_usable and (match := re.fullmatch("".join(pieces), route)):
                groups = dict(enumerate(match.groups(), 1))
                pieces = _GROUP.split(target)
                pieces[1::2] = [groups.get(int(number), "") for number in pieces[1::2]]
                return "".join(pieces)
        return route
