"""What a page tells a crawler: not to index it, not to follow its links, or to go elsewhere."""

from __future__ import annotations

import re
from typing import NamedTuple

import turbohtml

from fetchwell.conversion.decoding import decode
from fetchwell.conversion.writing.urls import absolute
from fetchwell.core.document import Document
from fetchwell.core.download import Download
from fetchwell.core.markup import without_link_targets

_MAY_RESTRICT = re.compile(rb"<meta\b[^<>]{0,200}?\b(?:noindex|none)\b", re.IGNORECASE)
# A name before a colon is a rule with a value, or else the crawler to which all that follows is addressed.
_NOT_FOR_US = re.compile(r"(?:max-[a-z-]{1,20}|unavailable_after) ?:[^,;]*|[\w-]{1,50} ?:.*")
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


def directives_in(document: Document, content: bytes, download: Download) -> Directives:
    # Sites mark their PDFs and Markdown to keep them out of search engines, and those are still content.
    if document.format != "html":
        return Directives()
    rules = [download.robots_tag]
    if _MAY_RESTRICT.search(content):
        tags = parse_html(content, download.content_type).select("meta[name=robots i][content]")
        rules += (tag.attr("content") or "" for tag in tags)
    words = {word for rule in rules for word in re.split(r"[\s,;]+", _NOT_FOR_US.sub("", rule.lower()))}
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
