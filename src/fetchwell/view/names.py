"""Finds a section by its anchor or its title, as people and models spell them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from urllib.parse import unquote

from fetchwell.core.blocks import Block
from fetchwell.core.budget import spend
from fetchwell.core.document import Document
from fetchwell.core.errors import Note
from fetchwell.core.markup import clip
from fetchwell.core.sections import Section
from fetchwell.view.contents import Contents, headings_at
from fetchwell.view.operations import operations_called
from fetchwell.view.region import Region, indexed

_NAME_CHARS = 200
_TITLE_CHARS = 40
_NAMES_OFFERED = 5
_NAMES_COMPARED = 5_000
_NOT_A_NAME = re.compile(r"[^\w+]+|_+")
_OPTION = re.compile(r"(?<![\w-])--?(?:\w[\w.-]*|[?#@])")
_TERM_SEPARATOR = re.compile(r", | [|/:] | ?[<=\[]")
_CITED_NUMBER = re.compile(r"(?:section |chapter |§ ?)?((?:[A-Z]\.)?\d+(?:\.\d+)*)\.?", re.IGNORECASE)
_VERSION = re.compile(r"(?<![\w.])v?(\d+(?:\.\d+)+(?:[-+.]?[a-z][\w.]*\b)?)", re.IGNORECASE)
_NUMBERING = re.compile(r"^(?:[A-Z]\.)?[\d.]+\)?\s+")


def by_anchor(document: Document, name: str) -> Region | None:
    anchors = indexed(document, _blocks_by_anchor)
    if not (block := anchors.get(name) or anchors.get(name.removeprefix("#"))):
        return None
    if name == block.title and name not in block.anchors:
        # The anchor was made from the title, which other sections may have too.
        namesakes = [section for section in document.outline if section.title == name]
        return _first_of(document, sorted(namesakes, key=lambda section: section.offset != block.start))
    return region_of(document, block)


def by_call(document: Document, name: str) -> Region | None:
    """In an API's reference, the operation that a method and path call."""
    operations = operations_called(document, name)
    exact = [operation for operation in operations if operation.title == name]
    return _first_of(document, exact or operations) if operations else None


def by_title(document: Document, name: str) -> Region | None:
    """The first section that the strictest spelling finds, with a note if there are others."""
    name = name.lstrip("# ")[:_NAME_CHARS]
    for found in sections_called(document.outline, name):
        spend()
        if found:
            return _first_of(document, found)
    wanted = "" if is_route(name) or name.startswith("-") else _letters(name)
    anchors = indexed(document, _blocks_by_anchor)
    block = next((block for anchor, block in anchors.items() if wanted and _letters(anchor) == wanted), None)
    return region_of(document, block) if block else None


def is_route(name: str) -> bool:
    """Whether it looks like the `#/users` or `#!users` by which a page's scripts choose what to show."""
    return name.lstrip("#").startswith(("/", "!"))


def near_names(document: Document, name: str) -> list[str]:
    import difflib

    names: dict[str, str] = {}
    for section in document.outline[:_NAMES_COMPARED]:
        for spelling in (section.anchor, _before_arguments(section.title)):
            names.setdefault(_letters(spelling[:_NAME_CHARS]), _titled_offer(section))
    wanted = _letters(name[:_NAME_CHARS])
    close = difflib.get_close_matches(wanted, names, _NAMES_OFFERED, cutoff=0.7)
    holding = [spelling for spelling in names if wanted and wanted in spelling]
    return list(dict.fromkeys(names[spelling] for spelling in close + holding))[:_NAMES_OFFERED]


def sections_called(sections: list[Section], name: str) -> Iterator[list[Section]]:
    """The sections that have this name, by ever looser readings of it."""
    yield [section for section in sections if section.title == name]
    if name.startswith("-"):
        # -s is not -S, nor --s. One term may list several options, each with its argument.
        yield [section for section in sections if name in _OPTION.findall(section.title[:_NAME_CHARS])]
        negatable = (section for section in sections if "[no-]" in section.title)
        yield [
            each
            for each in negatable
            if name.replace("--no-", "--") in _OPTION.findall(each.title.replace("[no-]", ""))
        ]
        return
    yield [section for section in sections if section.title.casefold() == name.casefold()]
    if number := _CITED_NUMBER.fullmatch(name):
        numbered = re.compile(rf"(?:(?:chapter|section) )?{re.escape(number[1])}[.):]?\s", re.IGNORECASE)
        yield [section for section in sections if numbered.match(section.title)]
    if version := _VERSION.fullmatch(name):
        # A release's title often adds a date, a name or a label to its version.
        yield [
            section
            for section in sections
            if _VERSION.findall(section.title[:_NAME_CHARS])[:1] == [version[1]]
        ]
    if is_route(name) or not (wanted := _letters(name)):
        return
    yield [section for section in sections if _letters(section.title) == wanted]
    yield [section for section in sections if _letters(_NUMBERING.sub("", section.title)) == wanted]
    member = re.compile(rf"(?:^|[.:]){re.escape(name.removesuffix('()'))}$", re.IGNORECASE)
    yield [section for section in sections if member.search(section.anchor)]
    yield [section for section in sections if member.search(_before_arguments(section.title))]
    yield [section for section in sections if name in _TERM_SEPARATOR.split(section.title[:_NAME_CHARS])]


def _blocks_by_anchor(document: Document) -> dict[str, Block]:
    # Reversed, since the first element with an id is the one that a browser goes to.
    exact = {anchor: block for block in reversed(document.blocks) for anchor in block.anchors}
    # GitHub prefixes ids and has a script follow links without the prefix.
    aliases = {unquote(anchor).removeprefix("user-content-"): block for anchor, block in exact.items()}
    starts = {block.start: block for block in document.blocks if block.kind != "text"}
    return aliases | exact | {section.anchor: starts[section.offset] for section in document.outline}


def region_of(document: Document, block: Block) -> Region:
    path = indexed(document, Contents).path_to(block.start)
    if path and path[-1].offset == block.start:
        return _first_of(document, path[-1:])
    # An anchor in running text marks a place, and the section that holds it supplies an end.
    total = len(document.markdown)
    end = path[-1].offset + path[-1].chars if path else total
    region = Region(document, block.start, end, headings_at(document, block.start))
    if end == total:
        return region
    words = f"The anchor marks a place, read here to its section's end. The page goes on at offset {end}."
    return region.with_note(Note("anchor_in_text", words))


def _first_of(document: Document, sections: list[Section]) -> Region:
    first, *others = sections
    region = Region(document, first.offset, first.offset + first.chars, headings_at(document, first.offset))
    if not others:
        return region
    listed = ", ".join(f"{_offer(other)} (offset {other.offset})" for other in others[:_NAMES_OFFERED])
    words = f"This is the first of {len(sections)} sections of that name. Others of that name:"
    return region.with_note(Note("ambiguous_section", words, listed))


def _offer(section: Section) -> str:
    return clip(section.anchor or section.title, _NAME_CHARS)


def _titled_offer(section: Section) -> str:
    """An anchor alone may not say what its section is about."""
    title = _before_arguments(section.title)
    if not section.anchor or _letters(title) in _letters(section.anchor):
        return _offer(section)
    return f"{clip(title, _TITLE_CHARS)} (#{_offer(section)})"


def _letters(text: str) -> str:
    return _NOT_A_NAME.sub("", text.casefold())


def _before_arguments(title: str) -> str:
    return title[:_NAME_CHARS].partition("(")[0].strip()
