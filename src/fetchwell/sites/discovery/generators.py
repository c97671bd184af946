"""Tells from a page's HTML which generator made it, and so where its root and its search index lie.

Scripts are only searched for these marks. None is ever run.
"""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

from fetchwell.core.errors import FetchwellError
from fetchwell.policy.urls import Url

_QUOTED = r"""["']([^"'<>\s]{0,300})["']"""
_SEARCHED_CHARS = 1_000_000


class Generator(NamedTuple):
    root: Url
    kind: Literal["sphinx", "records", "none"]
    search_index: Url | None


class _Mark(NamedTuple):
    sign: str
    """Text that the page must hold."""
    root: str
    """A pattern whose group is the way to the root."""
    kind: Literal["sphinx", "records", "none"]
    search_index: str = ""


def _before(path: str) -> str:
    return rf"""src=["']?([^"'<>\s]{{0,300}}?){path}"""


_MARKS = (
    _Mark("data-content_root", rf"data-content_root={_QUOTED}", "sphinx", "searchindex.js"),
    _Mark(
        "_static/doc", _before(r"_static/(?:documentation_options|doctools)\.js"), "sphinx", "searchindex.js"
    ),
    # Zensical has the configuration of MkDocs's Material theme, and an index of its own.
    _Mark('content="zensical', rf'"base": ?{_QUOTED}', "records", "search.json"),
    # MkDocs: the Material theme, then those that come with it.
    _Mark("__config", rf'"base": ?{_QUOTED}', "records", "search/search_index.json"),
    _Mark("search/main.js", rf"base_url = {_QUOTED}", "records", "search/search_index.json"),
    # mdBook.
    _Mark("path_to_root", rf"path_to_root = {_QUOTED}", "records", "searchindex.js"),
    # Julia's Documenter.
    _Mark("documenterBaseURL", rf"documenterBaseURL ?= ?{_QUOTED}", "records", "search_index.js"),
    # Jekyll's Just the Docs.
    _Mark(
        "just-the-docs.js", _before(r"assets/js/just-the-docs\.js"), "records", "assets/js/search-data.json"
    ),
    # rustdoc. The format of its search index changes with most releases, and it has a page of all items.
    _Mark("rustdoc", rf"data-root-path={_QUOTED}", "none"),
)
_HASHED_INDEX = re.compile(rf"path_to_searchindex_js = {_QUOTED}")


def generator_of(html: str, url: Url) -> Generator | None:
    html = html[:_SEARCHED_CHARS]
    for mark in _MARKS:
        if mark.sign in html and (found := re.search(mark.root, html)):
            try:
                root = url.join(found[1].rstrip("/") + "/" if found[1] else ".")
                named = _HASHED_INDEX.search(html)
                index = (
                    url.join(named[1])
                    if named
                    else root.join(mark.search_index)
                    if mark.search_index
                    else None
                )
            except FetchwellError:
                continue
            if root[:3] == url[:3] and f"{url.path}/".startswith(root.path):
                return Generator(root, mark.kind, index)
    return None
