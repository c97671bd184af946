"""Makes the references in one page or index absolute."""

from __future__ import annotations

import re
from urllib.parse import urlsplit

from fetchwell.conversion.writing.urls import absolute

_PLAIN = re.compile(r"((?:\.\./|\./|/)*+(?:[\w%-][\w%.-]*+/)*+)([\w%-][\w%.-]*+)")
_TEMPLATE = re.compile(r"\$(?:\{|%7B)|\{[{%]|%7B%7B|<%", re.IGNORECASE)
"""A placeholder that a script or a template engine was to fill in, as in `${href}`."""


class Targets(dict[str, str]):
    """From a reference with no anchor to its URL. That is empty for another host or the page itself."""

    def __init__(self, url: str, base: str = "") -> None:
        self._url = url
        self._base = absolute(url, base) or url
        self._host = (urlsplit(url).hostname or "").removeprefix("www.")
        self._folders: dict[str, str] = {}
        self[""] = ""

    def __missing__(self, reference: str) -> str:
        if _TEMPLATE.search(reference):
            target = ""
        elif reference.startswith(("http://", "https://")):
            target = reference
        elif (plain := _PLAIN.fullmatch(reference)) and "//" not in reference:
            # urljoin is the dearest step of a crawl, and a page's links lie in few folders.
            folder = plain[1] or "."
            if folder not in self._folders:
                self._folders[folder] = absolute(self._base, folder)
            target = self._folders[folder] + plain[2]
        else:
            target = absolute(self._base, reference)
        is_near = target[:4].lower() == "http" and self._host in target[: len(self._host) + 20].lower()
        self[reference] = target = target if is_near and target != self._url else ""
        return target
