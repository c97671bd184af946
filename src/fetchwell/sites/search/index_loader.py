"""Adds a site's own published indexes to ours. Each is read once, and only if it is needed."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Callable, Sequence

from fetchwell.core.deadline import Deadline
from fetchwell.core.download import Download
from fetchwell.core.errors import Note
from fetchwell.sites.discovery.generators import API_KINDS, Generator
from fetchwell.sites.discovery.indexes import Indexes, full_text_in, inventory_pages, record_pages
from fetchwell.sites.discovery.links import Mention
from fetchwell.sites.discovery.search_indexes import Record, read_records, read_sphinx_index
from fetchwell.sites.discovery.targets import Targets
from fetchwell.sites.frontier import NOT_A_PAGE
from fetchwell.sites.index_store import IndexStore, Segment
from fetchwell.sites.search.anchor_text import words_of_documents
from fetchwell.sites.search.api_entries import EntryReading
from fetchwell.sites.search.api_names import Name, entries_for
from fetchwell.sites.search.reading import SiteReading
from fetchwell.sites.search.site_index import SiteIndex
from fetchwell.sites.visit import Visit
from fetchwell.view.query.index import PageIndex, index_of_texts
from fetchwell.view.query.terms import packed_terms

_MOST_MATCHING_NAMES = 2
_DELAYS_TO_SPARE = 20
_LOOKS_LIKE_CODE = re.compile(r"\w[._:]+\w|[a-z][A-Z]|^-|^_|[A-Z]{2}")


class IndexLoader:
    def __init__(self, site: SiteIndex, visit: Visit, deadline: Deadline) -> None:
        self.notes: list[Note] = []
        """About the entries that a name was taken to mean."""
        self._site = site
        self._store = IndexStore(visit.stages.cache, visit.identity)
        self._cache = visit.stages.cache
        self._deadline = deadline
        self._delay = visit.delay
        self._indexes = Indexes(visit)

    async def entries_named(self, question: str, reading: SiteReading) -> list[tuple[int, str]]:
        """Reads the API entries that the whole question names, and gives their pages and anchors."""
        generator = self._site.generator
        if generator and generator.kind in API_KINDS and (name := Name.of(question)):
            listed = await entries_for(name, generator, self._indexes)
            self._done("names")
            entry_reading = EntryReading(self._site, reading, self._cache, generator, name)
            found, self.notes = await entry_reading.read(listed)
            return found
        if not (generator and generator.kind == "sphinx"):
            return []
        entries = await self._sphinx_entries(question, generator)
        await asyncio.gather(*(reading.read(at) for at in dict(entries) if at not in reading.held))
        return entries if any(number in reading.held for number, _ in entries) else []

    async def _sphinx_entries(self, question: str, generator: Generator) -> list[tuple[int, str]]:
        site, name = self._site, question.strip("`'\" ?").removesuffix("()")
        if len(name.split()) > 1:
            return []
        await self._read_inventory(generator)
        names = site.inventory.names if site.inventory else {}
        found = [name] if name in names else []
        if not found and _LOOKS_LIKE_CODE.search(name):
            # Some domains put a name's role before it, as in `variable:CMAKE_BUILD_TYPE`.
            spelt = re.compile(rf"(?:\w+:)?(?i:{re.escape(name)})|.*\.{re.escape(name)}")
            found = list(filter(spelt.fullmatch, names))
        if len(found) > _MOST_MATCHING_NAMES:
            return []
        places = [names[each].partition("#") for each in found]
        targets = Targets(f"{generator.root}objects.inv")
        numbers = await site.add_mentions([Mention(targets[page or "."]) for page, _, _ in places])
        return [(number, place[2]) for number, place in zip(numbers, places, strict=True) if number >= 0]

    async def complete(self, *, with_words: bool) -> None:
        """A generator's index lists every page, so that no other is sought."""
        site, generator = self._site, self._site.generator
        if generator and generator.kind == "sphinx":
            if with_words and "words" not in site.steps_done:
                _, index = await asyncio.gather(
                    self._read_inventory(generator), self._search_index(generator, _sphinx_segment)
                )
                if index:
                    await self._add_sphinx_index(index, generator)
                self._done("words")
            await self._read_inventory(generator)
        elif generator and generator.kind == "records" and "words" not in site.steps_done:
            await self._read_records(generator)
            self._done("words")
        # Under a long Crawl-delay, looking for files that may not exist would leave no time for pages.
        has_time = self._delay * _DELAYS_TO_SPARE < self._deadline.seconds or not site.unread()
        if has_time and not (site.indexed or site.inventory or "lists" in site.steps_done):
            listed = await self._indexes.listed(site.scope, generator)
            await site.add_mentions(listed)
            if 0 in site.failed and (full_text := full_text_in(listed, site.scope)):
                site.add_start(full_text)
            self._done("lists")

    def _done(self, step: str) -> None:
        self._site.steps_done.add(step)
        self._site.index_notes = self._indexes.notes() or self._site.index_notes

    async def _read_inventory(self, generator: Generator) -> None:
        if "inventory" not in self._site.steps_done:
            self._site.inventory = inventory = await self._indexes.inventory(generator)
            if inventory:
                await self._site.add_mentions(inventory_pages(inventory, generator))
            self._done("inventory")

    async def _search_index(
        self, generator: Generator, build: Callable[[bytes, str], Segment]
    ) -> Segment | None:
        """The generator's search index, turned into ours once for each content that it has."""

        async def stored_or_built(download: Download, deadline: Deadline) -> Segment:
            name = ("search index", generator.kind, download.digest)
            if not (segment := await self._store.get(name)):
                segment = await self._indexes.parsed(build, download, deadline)
                await self._store.put(name, segment, download)
            return segment

        assert generator.search_index
        return await self._indexes.use(generator.search_index, stored_or_built)

    async def _add_sphinx_index(self, index: Segment, generator: Generator) -> None:
        site, targets = self._site, Targets(str(generator.search_index))
        names, titles, headings = index.fields
        listed = site.inventory.pages if site.inventory else {}
        suffix = ".html" if site.frontier.urls[-1].path.endswith(".html") else "/"
        pages = [targets[listed.get(name, (name + suffix,))[0] or "."] for name in names]
        numbers = await site.add_mentions(list(map(Mention, pages, titles)))
        await site.add_mentions([Mention(pages[at], title, "#") for at, title in headings])
        self._add_words(index.indexes[0], numbers)

    async def _read_records(self, generator: Generator) -> None:
        if index := await self._search_index(generator, _records_segment):
            records = [Record(address, title, "") for address, title in index.fields]
            numbers = await self._site.add_mentions(record_pages(records, generator))
            words, titles = index.indexes[0], " ".join(record.title for record in records)
            # MkDocs can be set to index titles alone.
            self._add_words(words, numbers, has_text=words.terms.nbytes > len(packed_terms(titles, "en")))

    def _add_words(self, words: PageIndex, numbers: Sequence[int], *, has_text: bool = True) -> None:
        self._site.entry_texts = self._site.entry_texts.plus(words, numbers)
        if has_text:
            self._site.indexed |= set(numbers) - {NOT_A_PAGE}


def _sphinx_segment(content: bytes, _: str) -> Segment:
    index = read_sphinx_index(content)
    return Segment([index.documents, index.titles, index.headings], [words_of_documents(index)])


def _records_segment(content: bytes, _: str) -> Segment:
    records = read_records(content)
    words = index_of_texts(f"{record.title} {record.text}" for record in records)
    return Segment([(record.address, record.title) for record in records], [words])
