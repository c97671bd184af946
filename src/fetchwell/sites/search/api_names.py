"""Finds the entry that a name such as `Vec::retain` stands for, from the indexes of an API's reference.

Each generator has a function here that fetches as little as will list the name. rustdoc lists no
members, Javadoc's list of them is large, and TypeDoc's lacks those inherited from other packages, so a
member is also sought on the page of its type.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from fetchwell.sites.discovery import api_indexes
from fetchwell.sites.discovery.api_indexes import Entry
from fetchwell.sites.discovery.generators import Generator
from fetchwell.sites.discovery.indexes import Indexes
from fetchwell.view.query.code_names import TYPE_ARGUMENTS

_NAME = re.compile(r"((?:[\w$~]+(?:::|[.#]))*[\w$~]+)(!?)(\(.*\))?")
_LONGEST_NAME = 300
_RUST_TYPES = ("struct.", "enum.")
_SECOND_CHOICE = re.compile(r"(?:^|/)(?:type\.|derive\.|index\.html)")
"""rustdoc's pages for aliases, derive macros and modules, which share names with what is usually meant."""


class Name(NamedTuple):
    parts: tuple[str, ...]
    arguments: str
    is_macro: bool
    is_plain_word: bool
    """It may be meant as a subject, and not as the name of some member."""

    @classmethod
    def of(cls, question: str) -> Name | None:
        text = question.strip("`'\" ?")
        if len(text) > _LONGEST_NAME or not (found := _NAME.fullmatch(TYPE_ARGUMENTS.sub("", text))):
            return None
        parts = tuple(re.split(r"::|[.#]", found[1]))
        return cls(parts, found[3] or "", bool(found[2]), text.isalpha() and text.islower())


class Matches(NamedTuple):
    entries: list[Entry]
    """The likeliest first."""
    are_owners: bool = False
    """The name's last part is a member, which is still to be found on the page of one of these."""


async def entries_for(name: Name, generator: Generator, indexes: Indexes) -> list[Entry]:
    url = generator.search_index
    if url is None:
        return []
    if generator.kind == "rustdoc":
        crate = url.path.split("/")[-2]
        entries = await indexes.named(url, partial(api_indexes.read_rustdoc_items, crate=crate))
    elif generator.kind == "typedoc":
        read = partial(api_indexes.read_typedoc_index, max_bytes=indexes.max_bytes)
        entries = await indexes.named(url, read)
    elif generator.kind == "doxygen":
        letters = await indexes.named(url, api_indexes.read_doxygen_letters) or ""
        if (position := letters.find(name.parts[-1][0].lower())) < 0:
            return []
        entries = await indexes.named(url.join(f"all_{position:x}.js"), api_indexes.read_doxygen_names)
    elif url.path.endswith(".html"):
        entries = await indexes.named(url, api_indexes.read_javadoc_classes)
    else:
        return await _javadoc_entries(name, generator, indexes)
    return entries or []


async def _javadoc_entries(name: Name, generator: Generator, indexes: Indexes) -> list[Entry]:
    root = generator.root
    folders = await indexes.named(root.join("package-search-index.js"), api_indexes.read_javadoc_packages)
    if folders is None:
        return []
    read, is_alone = partial(api_indexes.read_javadoc_index, folders=folders), len(name.parts) == 1
    types = []
    if not (is_alone and (name.parts[0][0].islower() or "_" in name.parts[0])):
        types = await indexes.named(root.join("type-search-index.js"), read) or []
    if not is_alone or name.is_plain_word or matches_of(name, types, generator).entries:
        return types
    return await indexes.named(root.join("member-search-index.js"), read) or []


def matches_of(name: Name, entries: Sequence[Entry], generator: Generator) -> Matches:
    found = _ending_in(name.parts, entries)
    if name.is_macro:
        found = [entry for entry in found if "macro." in entry.address]
    if generator.kind != "doxygen" and len(name.parts) > 1 and not found:
        owners = _ending_in(name.parts[:-1], entries)
        types = [owner for owner in owners if not _SECOND_CHOICE.search(owner.address)]
        return Matches(types or owners, are_owners=True)
    # A type goes before its constructors, and before members that have the same name.
    pages = [entry for entry in found if not entry.anchor]
    return Matches(pages if pages or name.is_plain_word else found)


def _rank(entry: Entry) -> tuple[bool, int, int, str]:
    """What is most used tends to lie least deep, and a base type has the shortest name."""
    owner = entry.path[-2:-1] if entry.anchor else ()
    return bool(_SECOND_CHOICE.search(entry.address)), len(entry.path), len("".join(owner)), entry.page


def _ending_in(parts: tuple[str, ...], entries: Sequence[Entry]) -> list[Entry]:
    found = sorted((entry for entry in entries if entry.path[-len(parts) :] == parts), key=_rank)
    # rustdoc lists an item again where the module above its own exports it.
    addresses = {entry.address for entry in found}
    return [entry for entry in found if _in_folder_above(entry.address) not in addresses]


def _in_folder_above(address: str) -> str:
    *folders, file = address.split("/")
    return "/".join([*folders[:-1], file]) if len(folders) > 1 and file.startswith(_RUST_TYPES) else ""
