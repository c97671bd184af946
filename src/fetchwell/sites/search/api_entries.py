"""Reads the few pages on which a name's API entry can be, and finds the entry's anchors there."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from fetchwell.cache.cache import Cache
from fetchwell.core.document import Document
from fetchwell.core.errors import Note
from fetchwell.sites.discovery.api_indexes import Entry
from fetchwell.sites.discovery.generators import Generator
from fetchwell.sites.discovery.links import Mention
from fetchwell.sites.discovery.targets import Targets
from fetchwell.sites.frontier import NOT_A_PAGE
from fetchwell.sites.search.api_names import Name, matches_of
from fetchwell.sites.search.reading import SiteReading
from fetchwell.sites.search.site_index import SiteIndex

_MOST_PAGES_QUOTED = 2
_MOST_OWNERS_TRIED = 3
_MOST_OVERLOADS = 6
_OTHERS_NAMED = 8
_MEMBER_ANCHORS = {
    "rustdoc": r"(?:method|tymethod|variant|structfield|associatedconstant|associatedtype)\.{}",
    "javadoc": r"{}(?:\(.*\)|-.*-)?",  # Java 8 writes add(E) as add-E-.
    "typedoc": r"(?i:{})",
}
_INHERITED = re.compile(rb"(?:inherited from|declared in) (?:class|interface)")

Place = tuple[int, str]
"""A page's number and an anchor, which is empty for the whole page."""


class EntryReading(NamedTuple):
    site: SiteIndex
    reading: SiteReading
    cache: Cache
    generator: Generator
    name: Name

    async def read(self, listed: Sequence[Entry]) -> tuple[list[Place], list[Note]]:
        numbers = await self._add_pages(listed)
        matches = matches_of(self.name, listed, self.generator)
        waiting: dict[int, set[str]] = {}
        for entry in matches.entries:
            waiting.setdefault(numbers[entry.page], set()).add(unquote(entry.anchor))
        waiting.pop(NOT_A_PAGE, None)
        places: list[Place] = []
        for number in list(waiting)[: _MOST_OWNERS_TRIED if matches.are_owners else _MOST_PAGES_QUOTED]:
            anchors = waiting.pop(number)
            if not matches.are_owners:
                places += await self._places(number, anchors)
            elif places := await self._member(number) or await self._inherited_member(number):
                break
        others = [f"{self.site.url_of(number)}#{anchor}" for number, anchor in places[_MOST_OVERLOADS:]]
        others += [str(self.site.url_of(number)) for number in waiting]
        words = f"The name may also stand for other entries, {len(others):,} in all:"
        notes = [Note("ambiguous_section", words, ", ".join(others[:_OTHERS_NAMED]))] if others else []
        return places[:_MOST_OVERLOADS], notes

    async def _add_pages(self, listed: Sequence[Entry]) -> dict[str, int]:
        titles = dict.fromkeys((entry.page for entry in listed), "")
        titles |= {entry.page: entry.path[-1] for entry in listed if entry.path and not entry.anchor}
        targets = Targets(f"{self.generator.root}index")
        numbers = await self.site.add_mentions([Mention(targets[page], titles[page]) for page in titles])
        return dict(zip(titles, numbers, strict=True))

    async def _document(self, number: int) -> Document | None:
        if number not in self.reading.held:
            await self.reading.read(number)
        page = self.reading.held.get(number)
        return page.converted.main if page and page.converted else None

    async def _places(self, number: int, anchors: set[str]) -> list[Place]:
        if not (document := await self._document(number)):
            return []
        in_order = [anchor for block in document.blocks for anchor in block.anchors if anchor in anchors]
        return self._overloads(number, in_order or sorted(anchors))

    async def _member(self, number: int) -> list[Place]:
        if not (document := await self._document(number)):
            return []
        pattern = re.compile(_MEMBER_ANCHORS[self.generator.kind].format(re.escape(self.name.parts[-1])))
        firsts = (next(filter(pattern.fullmatch, block.anchors), None) for block in document.blocks)
        return self._overloads(number, filter(None, firsts))

    async def _inherited_member(self, number: int) -> list[Place]:
        """A Java type's page only links to the members that it inherits."""
        page = self.reading.held.get(number)
        content = await self.cache.content(page.download) if page else None
        if not (page and content and (inherited := _INHERITED.search(content))):
            return []
        link = re.compile(rf'href="([\w./$]+\.html)#{re.escape(self.name.parts[-1])}[("-]'.encode())
        if not (found := link.search(content, inherited.end())):
            return []
        [owner] = await self.site.add_mentions([Mention(Targets(page.download.url)[found[1].decode()])])
        return [] if owner == NOT_A_PAGE else await self._member(owner)

    def _overloads(self, number: int, anchors: Iterable[str]) -> list[Place]:
        """Those with as many arguments as the question gave come first."""
        commas = self.name.arguments.count(",")
        ordered = sorted(dict.fromkeys(anchors), key=lambda anchor: commas and anchor.count(",") != commas)
        return [(number, anchor) for anchor in ordered]
