"""Chooses the passages that answer a question from a set of documents, and lays them out."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from itertools import islice
from typing import NamedTuple

from fetchwell.config.site_options import SiteOptions
from fetchwell.core.deadline import Deadline
from fetchwell.core.document import Document
from fetchwell.core.errors import Note
from fetchwell.core.results import Passage
from fetchwell.core.site_results import SitePage, SitePassage
from fetchwell.sites.search.document_set import DocumentSet, best_documents
from fetchwell.view.locate import locate
from fetchwell.view.query.code_names import bare, is_name, parts_of
from fetchwell.view.query.entries import MOST_ENTRIES, entries_named, entry_passages, left_out_of
from fetchwell.view.query.index import dropped_index_of
from fetchwell.view.query.missing import Searched, missing_from
from fetchwell.view.query.passages import HELD_BACK, beside_entries, best_passages
from fetchwell.view.query.semantic import Embedder
from fetchwell.view.region import Region
from fetchwell.view.results import shown
from fetchwell.workers.scheduler import Scheduler

_LISTED_PAGES = 5
_LIST_SHARE = 0.08
_LEAST_LIST_CHARS = 600
_BESIDE_ENTRY_CHARS = 2_000
"""Once a name's entry is shown, other passages are only examples of its use."""
_UNREAD_HEADING = "\n\n## Likely pages that were not read"

EmbedderFor = Callable[[bool], Embedder]
"""Takes whether the vectors may be stored."""


class Quotation(NamedTuple):
    content: str
    passages: list[SitePassage]
    unread: list[SitePage]
    notes: list[Note]
    nearest: Sequence[str] = ()
    """The names that `content` offers in place of a missing one."""


class _Quoted(NamedTuple):
    pages: dict[int, list[Passage]]
    left_out: Sequence[str]
    notes: Sequence[Note] = ()
    instead: str = ""
    """The reply where there is no passage."""
    nearest: Sequence[str] = ()


class Quoting(NamedTuple):
    documents: DocumentSet
    scheduler: Scheduler
    options: SiteOptions
    deadline: Deadline
    embedder_for: EmbedderFor | None
    unit: str = "page"
    """What a reply calls a document."""
    with_dropped: bool = False
    """Also search what extraction dropped. It suits a few unrelated pages, but not a site with its menus."""

    async def quotation(
        self, entries: Sequence[tuple[int, str]] = (), *, is_everything: bool = False
    ) -> Quotation:
        """`entries` are the document and anchor of each entry that an index of names gave for the query.

        `is_everything` says that the documents that were not indexed, if any, lack the query's name.
        """
        documents, question = self.documents, self.options.query or ""
        candidates = await documents.candidates(question)
        work = partial(
            best_documents, candidates, question, fill=bool(self.embedder_for) or self.with_dropped
        )
        index_size = sum(len(each.words.terms) for each in candidates.values())
        best = await self.scheduler.look_up(work, index_size, self.deadline)
        opened = await documents.open(list(dict.fromkeys([*dict(entries), *best])))
        size = sum(len(each.markdown) for each in opened.values())
        stale = [number for number in best if number not in opened and documents.is_indexed(number)]
        room = self.options.max_chars
        quoted = await self.scheduler.look_up(
            partial(self._entries, opened, entries, room), size, self.deadline
        )
        listed: list[SitePage] = []
        tail = ""
        if not quoted:
            unread = [*stale, *await documents.likely_unread()][:_LISTED_PAGES]
            listed, tail = _listing([documents.page(at) for at in unread], self.options.max_chars)
            count = f"{len(candidates):,} {self.unit}{'s' * (len(candidates) != 1)}"
            is_main_only = self.unit == "page" and not self.with_dropped
            regions = [Region.whole(each) for each in opened.values()]
            searched = Searched(
                [(self.with_dropped and each.in_full()) or each for each in regions],
                [candidates[number].words for number in opened if number in candidates],
                [each.words for number, each in candidates.items() if number not in opened],
                f"{'the main content of ' * is_main_only}the {count} read",
                is_everything and not stale,
            )
            embedder = self.embedder_for(all(map(documents.may_store, opened))) if self.embedder_for else None
            answer = partial(self._passages, opened, best, searched, room - len(tail), embedder)
            quoted = await self.scheduler.look_up(
                answer, math.inf if embedder else size + index_size, self.deadline
            )
        notes = list(quoted.notes)
        if stale:
            words = f"Cached pages that match, but have expired and could not be checked: {len(stale)}."
            notes.append(Note("not_checked", words))
        if quoted.left_out:
            notes.append(Note("more", f"Not shown: {'; '.join(quoted.left_out)}."))
        passages = [
            SitePassage(**asdict(passage), **asdict(documents.page(number)))
            for number, each in quoted.pages.items()
            for passage in each
        ]
        content = self._content(quoted.pages) or quoted.instead
        return Quotation((content + tail)[: self.options.max_chars], passages, listed, notes, quoted.nearest)

    def _entries(
        self, opened: Mapping[int, Document], listed: Sequence[tuple[int, str]], room: int
    ) -> _Quoted | None:
        question = self.options.query or ""
        places = [(at, _entry(opened[at], anchor)) for at, anchor in listed if at in opened]
        if not (named := [(number, entry) for number, entry in places if entry]):
            for number, document in islice(opened.items(), MOST_ENTRIES):
                named += [(number, entry) for entry in entries_named(Region.whole(document), question)]
                if not named:
                    break  # The best document says more of the name than an entry in a weaker one would.
            del named[MOST_ENTRIES:]
        if not named:
            return None
        regions = [entry for _, entry in named]
        passages = entry_passages(regions, room - sum(len(self._heading(number)) for number in dict(named)))
        pages: dict[int, list[Passage]] = {}
        for (number, _), passage in zip(named, passages, strict=True):
            pages.setdefault(number, []).append(passage)
        others = left_out_of(question, regions, list(opened.values()))
        return _Quoted(
            pages, beside_entries(passages, others, f"in the best {self.unit}s; add words for them")
        )

    def _passages(
        self,
        opened: Mapping[int, Document],
        priors: Mapping[int, float],
        searched: Searched,
        room: int,
        embedder: Embedder | None,
    ) -> _Quoted:
        question, numbers = self.options.query or "", list(opened)
        dropped = [dropped_index_of(each.full) for each in opened.values() if each.full and self.with_dropped]
        missing = missing_from(searched._replace(indexes=[*searched.indexes, *dropped]), question)
        if missing.reply:
            return _Quoted({}, (), missing.notes, missing.reply, missing.nearest)
        pages = self._entry_of_weaker(opened, room // 2)
        taken = len(self._content(pages)) + len("\n\n") * len(pages)
        found = best_passages(
            list(opened.values()),
            question,
            min(room - taken, _BESIDE_ENTRY_CHARS) if pages else room,
            priors=[priors.get(number, 0.0) for number in numbers],
            page_chars=[len(self._heading(number)) + 2 * len("\n\n") for number in numbers],
            embedder=embedder,
            with_dropped=self.with_dropped,
        )
        for place, passages in found.pages.items():
            own = pages.setdefault(numbers[place], [])
            own += [each for each in passages if not any(each.text in entry.text for entry in own[:1])]
        return _Quoted(
            pages,
            [HELD_BACK] * (found.held_back or (taken > 0 and found.is_full)),
            [*found.notes, *missing.notes],
            f"No passage in {searched.extent} matches the query. Try other words.",
        )

    def _entry_of_weaker(self, opened: Mapping[int, Document], room: int) -> dict[int, list[Passage]]:
        """A document that uses a name often can outrank the one that defines it, whose entry then leads."""
        name = bare(self.options.query or "")
        is_unmistakable = len(parts_of(name)) > 1 or name.endswith("!")
        for number in islice(opened, None if is_unmistakable else MOST_ENTRIES * is_name(name)):
            if entries := entries_named(Region.whole(opened[number]), name):
                return {number: entry_passages(entries[:1], room - len(self._heading(number)))}
        return {}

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


def _entry(document: Document, anchor: str) -> Region | None:
    region = locate(document, anchor)
    return None if region.outside or (anchor and region.is_whole and region.notes) else region
