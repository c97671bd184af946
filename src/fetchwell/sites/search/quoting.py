"""Chooses the passages that answer a question from the pages that were read, and lays them out."""

from __future__ import annotations

import asyncio
import math
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from fetchwell.config.site_options import SiteOptions
from fetchwell.core.deadline import Deadline
from fetchwell.core.document import Document
from fetchwell.core.errors import Note
from fetchwell.core.results import Passage
from fetchwell.core.site_results import SitePage, SitePassage
from fetchwell.sites.search.profiles import checksum_of
from fetchwell.sites.search.reading import SiteReading
from fetchwell.sites.search.site_index import SiteIndex
from fetchwell.sites.visit import Visit
from fetchwell.view.locate import locate
from fetchwell.view.query.index import adopt_index
from fetchwell.view.query.passages import best_passages
from fetchwell.view.query.ranking import page_scores
from fetchwell.view.query.semantic import Embedder
from fetchwell.view.results import label, passage_at, shown
from fetchwell.view.window import window

QUOTED_PAGES = 12
_LISTED_PAGES = 5
_LIST_SHARE = 0.08
_LEAST_LIST_CHARS = 600
_ENTRY_SHARE = 0.6
_USUAL_LISTING_SHARE = 0.3
_LISTING_WEIGHT = -8.0
_URL_PRIOR_WEIGHT = 2.0
_LINK_WEIGHT = 0.5
_CARRIED = 0.7
_WIDEST_GAP = 6.0
"""A page whose best passage scores this much below the site's best would only add clutter."""
_UNREAD_HEADING = "\n\n## Likely pages that were not read"

EmbedderFor = Callable[[bool], Embedder]
"""Takes whether the vectors may be stored."""


class Quotation(NamedTuple):
    content: str
    passages: list[SitePassage]
    unread: list[SitePage]
    notes: list[Note]


class Quoting(NamedTuple):
    site: SiteIndex
    visit: Visit
    reading: SiteReading
    options: SiteOptions
    deadline: Deadline
    embedder_for: EmbedderFor | None

    async def quotation(self, entries: list[tuple[int, str]]) -> Quotation:
        """`entries` are the page and anchor of each API entry that comes first."""
        site, question = self.site, self.options.query or ""
        best = await self._best_pages(question)
        documents = await self._documents(list(dict.fromkeys([*dict(entries), *best])))
        stale = [number for number in best if number not in documents and number in site.read]
        unread = [] if entries else await self.reading.likely_unread()
        listed, tail = _listing(
            [site.page(at) for at in [*stale, *unread][:_LISTED_PAGES]], self.options.max_chars
        )
        room = self.options.max_chars - len(tail)
        quoted: dict[int, list[Passage]] = {}
        for number, anchor in entries:
            share = int(room * _ENTRY_SHARE / len(entries)) - len(self._heading(number))
            if number in documents and (entry := _entry(documents[number], anchor, share)):
                quoted.setdefault(number, []).append(entry)
        room -= len(self._content(quoted))
        numbers = list(documents)
        may_store = all(self.visit.stages.cache.may_store(self.reading.held[at].download) for at in numbers)
        work = partial(
            best_passages,
            list(documents.values()),
            question,
            room,
            priors=[best.get(number, 0.0) for number in numbers],
            page_chars=[len(self._heading(number)) + 2 * len("\n\n") for number in numbers],
            embedder=self.embedder_for(may_store) if self.embedder_for else None,
        )
        size = math.inf if self.embedder_for else sum(len(each.markdown) for each in documents.values())
        found = await self.visit.stages.scheduler.look_up(work, size, self.deadline)
        for place, best_of_page in found.pages.items():
            first = quoted.setdefault(numbers[place], [])
            first += [
                passage for passage in best_of_page if not any(_overlap(passage, each) for each in first)
            ]
        notes = list(found.notes)
        if stale:
            words = f"Cached pages that match, but have expired and could not be checked: {len(stale)}."
            notes.append(Note("not_checked", words))
        passages = [
            SitePassage(**asdict(passage), **asdict(site.page(number)))
            for number, each in quoted.items()
            for passage in each
        ]
        content = self._content(quoted) or "No passage in the pages that were read matches the query."
        return Quotation((content + tail)[: self.options.max_chars], passages, listed, notes)

    async def _best_pages(self, question: str) -> dict[int, float]:
        """The pages with the best passages, each with what is added to the scores of its passages."""
        numbers = list(self.site.read)
        indexes = [self.site.read[number].words for number in numbers]
        own = np.array(list(map(self._prior, numbers)))
        links = await self.reading.score(lambda signals: signals.link_scores(question, with_embeddings=False))
        priors = (own + _LINK_WEIGHT * (links.best + links.together)[numbers]).tolist()
        size = sum(len(index.terms) for index in indexes)
        work = partial(page_scores, indexes, question, priors)
        scores = await self.visit.stages.scheduler.look_up(work, size, self.deadline)
        best = sorted(range(len(numbers)), key=lambda at: (-scores[at], -priors[at]))[:QUOTED_PAGES]
        matching = [at for at in best if scores[at] > scores[best[0]] - _WIDEST_GAP]
        # Only the whole site shows which words are rare, so part of a page's score there joins its prior.
        chosen = {numbers[at]: priors[at] + _CARRIED * (scores[at] - scores[best[0]]) for at in matching}
        if self.embedder_for:  # A model can find an answer that shares no word with the question.
            least = min(chosen.values(), default=0.0)
            chosen |= {numbers[at]: least for at in best[len(matching) :]}
        return chosen

    def _prior(self, number: int) -> float:
        """An index names every subject and explains none. Release notes mention most of them in passing."""
        listing = max(self.site.read[number].listing_share - _USUAL_LISTING_SHARE, 0.0)
        return _LISTING_WEIGHT * listing + _URL_PRIOR_WEIGHT * min(
            max(self.site.url_priors[number], -2.0), 0.0
        )

    async def _documents(self, numbers: list[int]) -> dict[int, Document]:
        """Each page as fresh as `fetch` would have it. One that cannot be had so is left out."""
        held, stages = self.reading.held, self.visit.stages
        tasks = [
            asyncio.create_task(self.reading.read(number, to_quote=True))
            for number in numbers
            if number not in held
        ]
        try:
            if tasks:
                done, _ = await asyncio.wait(tasks, timeout=self.deadline.remaining / 2)
                for task in done:
                    task.result()
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
        documents = {}
        for number in numbers:
            if (page := held.get(number)) and number in self.site.read:
                if self.options.links == "none":
                    page = page._replace(deadline=self.deadline)
                    page = await stages.loader.converted_again(page, stages.conversion("none"))
                assert page.converted
                documents[number] = document = page.converted.main
                if checksum_of(document) == self.site.read[number].checksum:
                    adopt_index(document, self.site.read[number].words)
        return documents

    def _heading(self, number: int) -> str:
        page = self.site.page(number)
        return f"## {page.title}\n{page.url}\n" if page.title else f"## {page.url}\n"

    def _content(self, quoted: dict[int, list[Passage]]) -> str:
        return "\n\n".join(self._heading(number) + shown(each) for number, each in quoted.items() if each)


def _listing(pages: list[SitePage], max_chars: int) -> tuple[list[SitePage], str]:
    """The likeliest pages, and a list of as many of them as a small share of the room holds."""
    text = _UNREAD_HEADING
    for page in pages:
        line = f"\n- {page.url} {page.title}".rstrip()
        if len(text + line) > max(max_chars * _LIST_SHARE, min(_LEAST_LIST_CHARS, max_chars // 4)):
            break
        text += line
    return pages, "" if text == _UNREAD_HEADING else text


def _entry(document: Document, anchor: str, room: int) -> Passage | None:
    region = locate(document, anchor)
    if region.outside or (anchor and region.is_whole and region.notes):
        return None
    room -= len(label(passage_at(document, region.start, "", dropped=False))) + len("\n…\n```")
    if room <= 0:
        return None
    excerpt = window(region, 0, room)
    passage = passage_at(document, region.start, excerpt.content.rstrip(), dropped=False)
    return replace(passage, cut_after=excerpt.next_offset is not None)


def _overlap(one: Passage, other: Passage) -> bool:
    return one.offset < other.offset + len(other.text) and other.offset < one.offset + len(one.text)
