"""Chooses the passages that answer a question from a set of documents, and lays them out."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import NamedTuple

from fetchwell.config.site_options import SiteOptions
from fetchwell.core.deadline import Deadline
from fetchwell.core.document import Document
from fetchwell.core.errors import Note
from fetchwell.core.results import Passage
from fetchwell.core.site_results import SitePage, SitePassage
from fetchwell.sites.search.document_set import DocumentSet, best_documents
from fetchwell.view.locate import locate
from fetchwell.view.query.passages import best_passages
from fetchwell.view.query.semantic import Embedder
from fetchwell.view.results import label, passage_at, shown
from fetchwell.view.window import window
from fetchwell.workers.scheduler import Scheduler

_LISTED_PAGES = 5
_LIST_SHARE = 0.08
_LEAST_LIST_CHARS = 600
_ENTRY_SHARE = 0.6
_UNREAD_HEADING = "\n\n## Likely pages that were not read"

EmbedderFor = Callable[[bool], Embedder]
"""Takes whether the vectors may be stored."""


class Quotation(NamedTuple):
    content: str
    passages: list[SitePassage]
    unread: list[SitePage]
    notes: list[Note]


class Quoting(NamedTuple):
    documents: DocumentSet
    scheduler: Scheduler
    options: SiteOptions
    deadline: Deadline
    embedder_for: EmbedderFor | None

    async def quotation(self, entries: Sequence[tuple[int, str]] = ()) -> Quotation:
        """`entries` are the document and anchor of each API entry that comes first."""
        documents, question = self.documents, self.options.query or ""
        best = await self._best_documents(question)
        opened = await documents.open(list(dict.fromkeys([*dict(entries), *best])))
        stale = [number for number in best if number not in opened and documents.is_indexed(number)]
        unread = [] if entries else await documents.likely_unread()
        listed, tail = _listing(
            [documents.page(at) for at in [*stale, *unread][:_LISTED_PAGES]], self.options.max_chars
        )
        room = self.options.max_chars - len(tail)
        quoted: dict[int, list[Passage]] = {}
        for number, anchor in entries:
            share = int(room * _ENTRY_SHARE / len(entries)) - len(self._heading(number))
            if number in opened and (entry := _entry(opened[number], anchor, share)):
                quoted.setdefault(number, []).append(entry)
        room -= len(self._content(quoted))
        numbers = list(opened)
        may_store = all(map(documents.may_store, numbers))
        work = partial(
            best_passages,
            list(opened.values()),
            question,
            room,
            priors=[best.get(number, 0.0) for number in numbers],
            page_chars=[len(self._heading(number)) + 2 * len("\n\n") for number in numbers],
            embedder=self.embedder_for(may_store) if self.embedder_for else None,
        )
        size = math.inf if self.embedder_for else sum(len(each.markdown) for each in opened.values())
        found = await self.scheduler.look_up(work, size, self.deadline)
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
            SitePassage(**asdict(passage), **asdict(documents.page(number)))
            for number, each in quoted.items()
            for passage in each
        ]
        content = self._content(quoted) or "No passage in the pages that were read matches the query."
        return Quotation((content + tail)[: self.options.max_chars], passages, listed, notes)

    async def _best_documents(self, question: str) -> dict[int, float]:
        candidates = await self.documents.candidates(question)
        work = partial(best_documents, candidates, question, fill=bool(self.embedder_for))
        size = sum(len(each.words.terms) for each in candidates.values())
        return await self.scheduler.look_up(work, size, self.deadline)

    def _heading(self, number: int) -> str:
        page = self.documents.page(number)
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
