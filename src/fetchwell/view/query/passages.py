"""Returns the passages of one page, or of many, that best answer a question, verbatim."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from fetchwell.core.document import Document
from fetchwell.core.errors import Note
from fetchwell.core.results import Excerpt, Passage
from fetchwell.view.query.corpus import Corpus, IndexedText
from fetchwell.view.query.dense_ranking import reranked, why_keywords_only
from fetchwell.view.query.entries import entries_named, entry_passages, left_out_of
from fetchwell.view.query.missing import Missing, Searched, missing_from
from fetchwell.view.query.packing import Packing
from fetchwell.view.query.ranking import rank
from fetchwell.view.query.semantic import Embedder
from fetchwell.view.region import Region
from fetchwell.view.results import CLOSING_CHARS, shown, with_closing

HELD_BACK = "weaker passages, which were held back"
_GAPS = ("broken_file", "frames", "needs_ocr", "not_shown", "ocr_incomplete", "page_range", "truncated")
"""The codes of notes which say that a document lacks some of its source's text."""
_DROPPED_PRIOR = -1.5
"""What extraction dropped is mostly menus, which name every subject and explain none."""


class Found(NamedTuple):
    pages: dict[int, list[Passage]]
    """By each page's position among those given, the best page first."""
    notes: list[Note]
    repeats: int = 0
    """How many passages were passed over for saying the same as one that is shown."""
    held_back: bool = False
    """Whether passages were left out for being much weaker than those that are shown."""
    is_full: bool = False
    """Whether any were left out for want of room."""


def query(region: Region, question: str, budget: int, embedder: Embedder | None) -> Excerpt:
    room = budget - min(CLOSING_CHARS, budget // 4)
    if entries := entries_named(region, question):
        passages = entry_passages(entries, room)
        others = left_out_of(question, entries, [region.document])
        return _reply(region, passages, beside_entries(passages, others, "find=NAME lists them"), budget)
    missing = missing_in(region, question)
    if missing.reply:
        return Excerpt(content=missing.reply[:budget], passages=[], notes=missing.notes)
    found = _best(Corpus(texts_of(region)), question, room, (), (), embedder)
    if passages := found.pages.get(0, []):
        left_out = ["the rest of the page", *[HELD_BACK] * found.held_back]
        if found.repeats > 1:
            left_out.append(f"{found.repeats} near-identical passages")
        result = _reply(region, passages, left_out, budget)
    else:
        words = "No passage matches the query. Try other words, or outline=true."
        result = Excerpt(content=words[:budget], passages=[])
    result.notes += [*found.notes, *missing.notes]
    return result


def beside_entries(passages: Sequence[Passage], others: int, advice: str) -> list[str]:
    """What a reply of entries does not show."""
    rest = ["the rest of the entry (pass section=NAME for it)"] * any(each.cut_after for each in passages)
    places = "1 other place that mentions it" if others == 1 else f"{others:,} other places that mention it"
    return [*rest, f"{places} ({advice})"] if others else rest


def _reply(region: Region, passages: list[Passage], left_out: list[str], budget: int) -> Excerpt:
    result = Excerpt(content=shown(passages)[:budget], offset=region.start, passages=passages)
    return with_closing(result, left_out, budget)


def texts_of(region: Region, page: int = 0) -> list[IndexedText]:
    """Its main content, and what extraction dropped from that."""
    in_full = region.in_full()
    return [IndexedText.of(region, page), *([IndexedText.dropped_from(in_full, page)] if in_full else [])]


def missing_in(region: Region, question: str) -> Missing:
    document = region.document
    is_everything = region.is_whole and not (document.next_url or any(map(_is_gap, document.notes)))
    whose = "the page's" if region.is_whole else "this part's"
    regions = [region.in_full() or region]
    extent = f"{whose} {regions[0].chars:,} characters"
    indexes = [text.chunks for text in texts_of(region)]
    return missing_from(Searched(regions, indexes, (), extent, is_everything), question)


def _is_gap(note: Note) -> bool:
    return note.lacks_content or note.code in _GAPS


def best_passages(
    documents: Sequence[Document | Region],
    question: str,
    room: int,
    *,
    priors: Sequence[float] = (),
    page_chars: Sequence[int] = (),
    embedder: Embedder | None = None,
    with_dropped: bool = False,
) -> Found:
    """Passages of the documents that `shown` writes within `room` characters.

    `priors` are as for `rank`. `page_chars` is what each page costs to name, once it is quoted.
    Only their main content is searched, unless `with_dropped`.
    """
    if not documents:
        return Found({}, [])
    regions = (each if isinstance(each, Region) else Region.whole(each) for each in documents)
    texts = [
        text
        for page, region in enumerate(regions)
        for text in (texts_of(region, page) if with_dropped else [IndexedText.of(region, page)])
    ]
    return _best(Corpus(texts), question, room, priors, page_chars, embedder)


def _best(
    corpus: Corpus,
    question: str,
    room: int,
    priors: Sequence[float],
    page_chars: Sequence[int],
    embedder: Embedder | None,
) -> Found:
    why_not = embedder and why_keywords_only(embedder, corpus, question)
    priors = [(priors[text.page] if priors else 0) + _DROPPED_PRIOR * text.dropped for text in corpus.each]
    ranking = rank(corpus, question, priors)
    if embedder and not why_not:
        ranking = reranked(embedder, corpus, question, ranking)
    packing = Packing(corpus, question, room, page_chars)
    pages = packing.filled(ranking.relevant())
    notes = [Note("keywords_only", why_not)] if why_not else []
    return Found(pages, notes, packing.repeats, packing.held_back, packing.misfits > 0)
