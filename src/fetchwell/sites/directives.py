"""What a page's meta tags tell a crawler: not to index it, not to follow its links, or to go elsewhere."""

from __future__ import annotations

import re
from typing import NamedTuple

import turbohtml

from fetchwell.conversion.decoding import decode
from fetchwell.conversion.writing.urls import absolute
from fetchwell.core.document import Document
from fetchwell.core.markup import without_link_targets

_MAY_RESTRICT = re.compile(rb"<meta\b[^<>]{0,200}?\b(?:noindex|none)\b", re.IGNORECASE)
_REFRESH = re.compile(r"\s*[\d.]+[;,\s]+(?:url\s*=\s*)?['\"]?([^'\"]+)", re.IGNORECASE)
_SPEAKS_OF_MOVING = re.compile(
    r"redirect|forward|moved|new (?:address|location|home)|\bhere\b", re.IGNORECASE
)
_LONGEST_STUB = 300
_LONGEST_BARE_STUB = 40


class Directives(NamedTuple):
    noindex: bool = False
    nofollow: bool = False
    """Only beside `noindex`. A page that is worth keeping is worth following."""


def directives_in(document: Document, content: bytes, content_type: str) -> Directives:
    if document.format != "html" or not _MAY_RESTRICT.search(content):
        return Directives()
    tags = parse_html(content, content_type).select("meta[name=robots i][content]")
    words = {word for tag in tags for word in re.split(r"[\s,;]+", (tag.attr("content") or "").lower())}
    noindex = not words.isdisjoint(("noindex", "none"))
    return Directives(noindex, noindex and not words.isdisjoint(("nofollow", "none")))


def may_be_stub(main: Document) -> bool:
    """Whether it is short enough to be only a notice that the page has moved."""
    return main.format == "html" and len(main.markdown) <= 2 * _LONGEST_STUB


def stub_target(main: Document, content: bytes, content_type: str, url: str) -> str:
    """Where a page leads that has a meta refresh, with any delay, and nothing else to say."""
    if b"refresh" not in content.lower():
        return ""
    address = refresh_address(parse_html(content, content_type))
    target = absolute(url, address) if address else ""
    text = without_link_targets(main.markdown)
    says_nothing = (
        len(text) <= _LONGEST_BARE_STUB or target in main.markdown or _SPEAKS_OF_MOVING.search(text)
    )
    return target if says_nothing and len(text) <= _LONGEST_STUB and target.partition("#")[0] != url else ""


def refresh_address(tree: turbohtml.Document) -> str:
    tag = tree.select_one("meta[http-equiv=refresh i][content]")
    found = _REFRESH.match(tag.attr("content") or "") if tag else None
    return found[1].strip() if found else ""


def parse_html(content: bytes, content_type: str) -> turbohtml.Document:
    return turbohtml.parse(decode(content, content_type, html=True), positions=False)
