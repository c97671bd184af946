"""Reads the XML of feeds and sitemaps as sites really write it, in bounded time and memory."""

from __future__ import annotations

import re
from html.entities import html5
from typing import NamedTuple
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from fetchwell.core.budget import spend

MAX_ELEMENTS = 1_000_000
_MAX_DEPTH = 200

_CDATA_OR_AMPERSAND = re.compile(
    r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)(\w{1,32};)?", re.DOTALL
)
# XML allows no control characters but tab and line ends, not even written as numbers.
# One class of characters comes first, so that a search skips quickly over all others.
_NOT_XML = re.compile(
    "[&\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]"
    "(?:(?<!&)|#0*(?:[0-8]|1[124-9]|2[0-9]|3[01]);|#x0*(?:[0-8bcefBCEF]|1[0-9a-fA-F]);)"
)


class XmlTree(NamedTuple):
    root: Element
    """Tags keep their prefixes, as in `dc:creator`, because many files forget to declare them."""
    complete: bool
    """False where the text broke off, was malformed or passed a limit. The tree has what came before."""


class _RefusedError(Exception):
    pass


def read_xml(text: str) -> XmlTree:
    """No entity that the file declares is expanded, and nothing that it refers to is loaded."""
    builder = TreeBuilder()
    holder = builder.start("", {})
    open_tags: list[str] = []
    count = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal count
        count += 1
        if count > MAX_ELEMENTS or len(open_tags) > _MAX_DEPTH:
            raise _RefusedError
        spend()
        open_tags.append(tag)
        builder.start(tag, attributes)

    def refuse(*_: object) -> None:
        raise _RefusedError

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: builder.end(open_tags.pop())
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = parser.AttlistDeclHandler = refuse
    try:
        parser.Parse(_CDATA_OR_AMPERSAND.sub(_as_xml, _NOT_XML.sub("", text).lstrip()), True)
    except (expat.ExpatError, _RefusedError):
        # Caches often print a line after the root element, which costs nothing.
        complete = len(holder) > 0 and not open_tags
    else:
        complete = True
    return XmlTree(holder[0] if len(holder) else holder, complete)


def _as_xml(match: re.Match[str]) -> str:
    """Templates leave bare ampersands in URLs and HTML's entities in titles, and XML allows neither."""
    if match[0].startswith("<"):
        return match[0]
    characters = html5.get(match[1] or "")
    return "".join(f"&#{ord(one)};" for one in characters) if characters else "&amp;" + match[0][1:]
