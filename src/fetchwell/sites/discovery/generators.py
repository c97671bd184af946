"""Tells from a page's HTML which generator made it, and so where its root and its search index lie.

Scripts are only searched for these marks. None is ever run.
"""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

from fetchwell.core.errors import FetchwellError
from fetchwell.policy.urls import Url
from fetchwell.sites.discovery.roots import manual_root

_QUOTED = r"""["']([^"'<>\s]{0,300})["']"""
_SEARCHED_CHARS = 1_000_000


Kind = Literal["sphinx", "records", "rustdoc", "javadoc", "typedoc", "doxygen", "sitemap", "none"]
"""What its index holds. With "sitemap" there is no search index that can be read, only a list of pages."""
API_KINDS = ("rustdoc", "javadoc", "typedoc", "doxygen")


class Generator(NamedTuple):
    root: Url
    kind: Kind
    search_index: Url | None


class _Mark(NamedTuple):
    sign: str
    """Text that the page must hold."""
    root: str
    """A pattern whose group is the way to the root."""
    kind: Kind
    search_index: str = ""


def _before(path: str) -> str:
    return rf"""(?:src|href)=["']?([^"'<>\s]{{0,300}}?){path}"""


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
    _Mark("rustdoc", rf"data-root-path={_QUOTED}", "rustdoc"),
    _Mark("pathtoroot", rf"pathtoroot = {_QUOTED}", "javadoc", "type-search-index.js"),
    _Mark("javadoc", _before(r"allclasses-(?:no)?frame\.html"), "javadoc", "allclasses-noframe.html"),
    _Mark('class="tsd-', _before(r"assets/main\.js"), "typedoc", "assets/search.js"),
    _Mark('class="tsd-', _before(r"assets/js/main\.js"), "typedoc", "assets/js/search.js"),
    _Mark("search/searchdata.js", _before(r"search/searchdata\.js"), "doxygen", "search/searchdata.js"),
    _Mark('content="Doxygen', _before(r"doxygen\.css"), "doxygen"),
    _Mark('content="Docusaurus', _before(r"assets/js/(?:runtime~)?main\."), "sitemap", "sitemap.xml"),
    _Mark('content="Starlight', _before("_astro/"), "sitemap", "sitemap-index.xml"),
    _Mark("nextra-sidebar", _before("_next/static/"), "sitemap", "sitemap.xml"),
)
_CRATE = re.compile(r"""data-current-crate=["'](\w+)""")
_HASHED_INDEX = re.compile(rf"path_to_searchindex_js = {_QUOTED}")


def generator_of(html: str, url: Url) -> Generator | None:
    html = html[:_SEARCHED_CHARS]
    for mark in _MARKS:
        if mark.sign in html and (found := re.search(mark.root, html)):
            try:
                root = url.join(found[1].rstrip("/") + "/" if found[1] else ".")
                index = _index_of(mark, html, url, root)
            except FetchwellError:
                continue
            if root[:3] == url[:3] and f"{url.path}/".startswith(root.path):
                return Generator(manual_root(root, url) if mark.kind == "sitemap" else root, mark.kind, index)
    return None


def _index_of(mark: _Mark, html: str, url: Url, root: Url) -> Url | None:
    if named := _HASHED_INDEX.search(html):
        return url.join(named[1])
    if mark.kind == "rustdoc" and (crate := _CRATE.search(html)):
        return root.join(f"{crate[1]}/all.html")
    return root.join(mark.search_index) if mark.search_index else None
