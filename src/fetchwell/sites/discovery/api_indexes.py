"""Reads the lists of names that rustdoc, Javadoc, TypeDoc and Doxygen publish, as data.

Each reader raises ValueError for a file that is not what it expects.
"""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Iterator, Mapping
from html import unescape
from typing import Any, NamedTuple

from fetchwell.core.budget import spend
from fetchwell.sites.discovery.search_indexes import inflated, json_in

_RUST_ITEM = re.compile(r"""<li><a href=["']((?:\w+/){0,30}+)([a-z]+\.(\w+)\.html)["']""")
_JAVA_TYPE = re.compile(r'<a href="((?:[\w$]+/)*+[\w$.]+)\.html" title=')
_TYPEDOC_STRING = re.compile(r'\s*window\.searchData\s*=\s*(JSON\.parse\()?(?=")')
_DOXYGEN_LETTERS = re.compile(r'\b0: "((?:[^"\\]|\\.)*+)"')
_QUOTED = r"'((?:[^'\\]|\\.)*+)'"
_DOXYGEN_NAME = re.compile(rf"^ *+\[{_QUOTED},\[{_QUOTED},(.*)", re.MULTILINE)
_DOXYGEN_PLACE = re.compile(rf"\['\.\./([^']*+)',[01],{_QUOTED}\]")
_MENU_ITEM = re.compile(r'"([^"\n]*)",\s*(?:url:)?"([\w/-]+\.html)"')
_WRONG_SHAPE = (KeyError, TypeError, AttributeError, RecursionError)


class Entry(NamedTuple):
    path: tuple[str, ...]
    """The parts of its full name, such as ("std", "vec", "Vec")."""
    address: str
    """Relative to the root of the documentation. A member has an anchor."""

    @property
    def page(self) -> str:
        return self.address.partition("#")[0]

    @property
    def anchor(self) -> str:
        return self.address.partition("#")[2]


def read_rustdoc_items(content: bytes, crate: str) -> list[Entry]:
    """A crate's all.html. It is read in place of the search index, which changes with most releases."""
    entries = {}
    for folder, file, name in _RUST_ITEM.findall(_text(content)):
        spend()
        modules = (crate, *folder.split("/")[:-1])
        entries[f"{crate}/{folder}{file}"] = (*modules, name)
        for depth in range(1, len(modules) + 1):
            entries["/".join([*modules[:depth], "index.html"])] = modules[:depth]
    return _not_empty([Entry(path, address) for address, path in entries.items()])


def read_javadoc_packages(content: bytes) -> dict[str, str]:
    """The folder of each package, which lies in its module's where there are modules."""
    try:
        return {
            row["l"]: f"{row.get('m', '')}/{row['l'].replace('.', '/')}/".lstrip("/")
            for row in _javadoc_rows(content)
            if "u" not in row and row["l"] != "<Unnamed>"
        }
    except _WRONG_SHAPE:
        raise ValueError from None


def read_javadoc_index(content: bytes, folders: Mapping[str, str]) -> list[Entry]:
    """The index of types, with their packages, or that of members."""
    entries = []
    try:
        for row in _javadoc_rows(content):
            spend()
            package, label = row.get("p", ""), row["l"]
            folder, path = folders.get(package, ""), tuple(filter(None, package.split(".")))
            if "c" in row:
                address = f"{folder}{row['c']}.html#{row.get('u') or row.get('url') or label}"
                entries.append(Entry((*path, *row["c"].split("."), label.partition("(")[0]), address))
            elif "p" in row:
                entries.append(Entry((*path, *label.split(".")), f"{folder}{label}.html"))
    except _WRONG_SHAPE:
        raise ValueError from None
    packages = [Entry(tuple(name.split(".")), f"{at}package-summary.html") for name, at in folders.items()]
    return _not_empty(entries) + packages


def read_javadoc_classes(content: bytes) -> list[Entry]:
    """The page of all classes, as Javadoc had no index before Java 9."""
    paths = _JAVA_TYPE.findall(_text(content))
    return _not_empty([Entry(tuple(re.split(r"[/.]", path)), f"{path}.html") for path in paths])


def read_typedoc_index(content: bytes, max_bytes: int) -> list[Entry]:
    """It is a plain object in old versions, then a string of JSON, and from 0.25 compressed in base64."""
    text = _text(content)
    if start := _TYPEDOC_STRING.match(text):
        literal = json.JSONDecoder().raw_decode(text, start.end())[0]
        packed = literal.removeprefix("data:application/octet-stream;base64,")
        content = literal.encode() if start[1] else inflated(base64.b64decode(packed), max_bytes)
    entries = []
    try:
        for row in json_in(content)["rows"]:
            spend()
            path = re.split(r"[./]", f"{row.get('parent', '')}.{row['name']}")
            entries.append(Entry(tuple(filter(None, path)), str(row["url"])))
    except _WRONG_SHAPE:
        raise ValueError from None
    return _not_empty(entries)


def read_doxygen_letters(content: bytes) -> str:
    """The letters that names start with. The names under each are in a file that has its position."""
    if not (found := _DOXYGEN_LETTERS.search(_text(content))):
        raise ValueError
    return re.sub(r"\\(.)", r"\1", found[1])


def read_doxygen_names(content: bytes) -> list[Entry]:
    return _not_empty(list(_doxygen_entries(_text(content))))


def read_doxygen_menu(content: bytes) -> list[tuple[str, str]]:
    """The title and address of each page in the menu, which a script builds."""
    return _MENU_ITEM.findall(_text(content))


def _doxygen_entries(text: str) -> Iterator[Entry]:
    for _, label, places in _DOXYGEN_NAME.findall(text):
        name = unescape(label)
        for address, shown in _DOXYGEN_PLACE.findall(places):
            spend()
            # Beside a name stands its owner, or its full name and arguments if several things have that name.
            owner = re.split(r"[(<]", unescape(shown), maxsplit=1)[0]
            path = tuple(filter(None, re.split(r"::|[.\\]", owner)))
            is_full = path[-1:] == (name,) and ("(" in shown or "#" not in address)
            yield Entry(path if is_full else (*path, name), address)


def _javadoc_rows(content: bytes) -> Any:
    text = _text(content)
    return json.JSONDecoder().raw_decode(text, text.index("["))[0]


def _text(content: bytes) -> str:
    return content.decode("utf-8-sig", errors="replace")


def _not_empty(entries: list[Entry]) -> list[Entry]:
    if not entries:
        raise ValueError
    return entries
