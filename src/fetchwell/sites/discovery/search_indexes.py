"""Reads the search indexes that documentation generators publish, as data.

Each reader raises ValueError for a file that is not what it expects.
"""

from __future__ import annotations

import json
import re
import zlib
from collections.abc import Iterator
from html import unescape
from typing import Any, NamedTuple

from fetchwell.core.budget import spend
from fetchwell.core.errors import too_large

_INVENTORY_LINE = re.compile(r"^(\S.{0,300}?) (\w+:[\w:-]+) -?\d+ (\S*) (.*)$", re.MULTILINE)
_NOT_API = ("std:doc", "std:label", "std:term", "std:token")
# A string need not be closed to match, or each quote in a damaged file would be scanned to its end.
_STRING_OR_BARE_KEY = re.compile(r'(?s)("(?:[^"\\]++|\\.)*+"?)|(?<=[{,])(\w++)(?=:)')
_TAG = re.compile(r"</?[a-z][^<>]{0,200}>")
_ADDRESS_KEYS = ("location", "url", "href")
_TEXT_KEYS = ("text", "content", "body")


class Inventory(NamedTuple):
    """Sphinx's objects.inv. Its addresses are relative to the root."""

    pages: dict[str, tuple[str, str]]
    """The address and title of each document, by Sphinx's name for it."""
    names: dict[str, str]
    """The address, with its anchor, of each API name, setting and option."""


class SphinxIndex(NamedTuple):
    """Sphinx's searchindex.js. Documents are named by their position in `documents`."""

    documents: list[str]
    titles: list[str]
    stems: dict[str, list[int]]
    headings: list[tuple[int, str]]


class Record(NamedTuple):
    """A page or section in an index that holds the text itself."""

    address: str
    title: str
    text: str


def read_inventory(content: bytes, max_bytes: int) -> Inventory:
    *header, packed = content.split(b"\n", 4)
    if header[:1] != [b"# Sphinx inventory version 2"]:
        raise ValueError
    inventory = Inventory({}, {})
    for line in _INVENTORY_LINE.finditer(inflated(packed, max_bytes).decode(errors="replace")):
        spend()
        name, role, address, title = line.groups()
        address = address[:-1] + name if address.endswith("$") else address
        if role == "std:doc":
            inventory.pages[name] = (address, name if title == "-" else title)
        elif role not in _NOT_API:
            inventory.names.setdefault(name, address)
    return inventory


def read_sphinx_index(content: bytes) -> SphinxIndex:
    data = json_in(content)
    try:
        documents, titles = [str(name) for name in data["docnames"]], list(map(plain_text, data["titles"]))
        stems: dict[str, list[int]] = {}
        for table in (data["terms"], data["titleterms"]):
            for stem, places in table.items():
                stems[stem] = stems.get(stem, []) + (places if isinstance(places, list) else [places])
        headings = [
            (int(place[0]), str(title))
            for title, places in data.get("alltitles", {}).items()
            for place in places
        ]
    except (KeyError, TypeError, AttributeError, IndexError):
        raise ValueError from None
    if len(titles) != len(documents) or not all(0 <= number < len(titles) for number, _ in headings):
        raise ValueError
    return SphinxIndex(documents, titles, stems, headings)


def read_records(content: bytes) -> list[Record]:
    """The indexes of MkDocs, Zensical, mdBook, Documenter and Just the Docs."""
    try:
        records = list(_records(json_in(content)))
    except (KeyError, TypeError, AttributeError, IndexError):
        raise ValueError from None
    if not records:
        raise ValueError
    return records


def _records(data: Any) -> Iterator[Record]:
    if "doc_urls" in data:  # mdBook keeps the addresses apart from the texts.
        stored = data["index"]["documentStore"]["docs"]
        entries = [entry | {"url": data["doc_urls"][int(number)]} for number, entry in stored.items()]
    else:
        entries = data.get("docs") or data.get("items") or data.values()
    for entry in entries:
        spend()
        address = next((entry[key] for key in _ADDRESS_KEYS if key in entry), None)
        text = next((entry[key] for key in _TEXT_KEYS if key in entry), "")
        if isinstance(address, str):
            yield Record(address, plain_text(entry.get("title", "")), plain_text(text))


def inflated(packed: bytes, max_bytes: int) -> bytes:
    """It may have the header of zlib or of gzip."""
    try:
        content = zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(packed, max_bytes + 1)
    except zlib.error:
        raise ValueError from None
    if len(content) > max_bytes:
        raise too_large(max_bytes)
    return content


def plain_text(html: object) -> str:
    return unescape(_TAG.sub(" ", str(html))).strip()


def json_in(content: bytes) -> Any:
    """The object in a JSON file, or in a script that only hands one over."""
    text = content.decode("utf-8-sig", errors="replace")
    start, end = text.index("{"), text.rindex("}") + 1
    literal = text[start:end]
    if text.endswith("JSON.parse('", 0, start):
        literal = re.sub(r"\\([\\'])", r"\1", literal)
    try:
        try:
            return json.loads(literal)
        except ValueError:
            # Sphinx before version 5 left keys unquoted, and older Documenter left a comma after the last.
            quoted = _STRING_OR_BARE_KEY.sub(lambda found: found[1] or f'"{found[2]}"', literal)
            return json.loads(re.sub(r",\s*+\]\s*+\}$", "]}", quoted))
    except RecursionError:
        raise ValueError from None
