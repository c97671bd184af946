"""Returns the passages of one page, or of many, that best answer a question, verbatim."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from fetchwell.core.document import Document
from fetchwell.core.errors import Note
from fetchwell.core.results import Excerpt, Passage
from fetchwell.view.query.corpus import Corpus, IndexedText
from fetchwell.view.query.dense_ranking import cosines, why_keywords_only
from fetchwell.view.query.packing import Packing
from fetchwell.view.query.ranking import SHORTLIST_CHUNKS, rank
from fetchwell.view.query.semantic import Embedder
from fetchwell.view.region import Region
from fetchwell.view.results import nothing_found, shown, with_closing

_CLOSING_CHARS = 80
_DROPPED_PRIOR = -1.5
"""What extraction dropped is mostly menus, which name every subject and explain none."""
_EMBEDDED_IN_PAGE = 8_000
_EMBEDDED_IN_SITE = 600
"""Fewer than in a page, as each question on a site shortlists other chunks, whose vectors are not cached."""


class Found(NamedTuple):
    pages: dict[int, list[Passage]]
    """By each page's position among those given, the best page first."""
    notes: list[Note]
    repeats: int = 0
    """How many passages were passed over for saying the same as one that is shown."""


def query(region: Region, question: str, budget: int, embedder: Embedder | None) -> Excerpt:
    in_full = region.in_full()
    texts = [IndexedText.of(region), *([IndexedText.dropped_from(in_full)] if in_full else [])]
    found = _best(Corpus(texts), question, budget - min(_CLOSING_CHARS, budget // 4), (), (), embedder)
    if passages := found.pages.get(0):
        result = Excerpt(content=shown(passages)[:budget], offset=region.start, passages=passages)
        repeats = f", and {found.repeats} near-identical passages" if found.repeats > 1 else ""
        with_closing(result, [f"the rest of the page{repeats}"], budget)
    else:
        words = "No passage matches the query. Try other words, or outline=true."
        result = nothing_found("no_match", words, budget, passages=[])
    result.notes += found.notes
    return result


def best_passages(
    documents: Sequence[Document | Region],
    question: str,
    room: int,
    *,
    priors: Sequence[float] = (),
    page_chars: Sequence[int] = (),
    embedder: Embedder | None = None,
) -> Found:
    """Passages from the documents' main content that `shown` writes within `room` characters.

    `priors` are as for `rank`. `page_chars` is what each page costs to name, once it is quoted.
    """
    if not documents:
        return Found({}, [])
    regions = (each if isinstance(each, Region) else Region.whole(each) for each in documents)
    texts = [IndexedText.of(region, page) for page, region in enumerate(regions)]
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
    dense = partial(cosines, embedder, corpus) if embedder and not why_not else None
    is_site = corpus.each[-1].page > 0
    shortlist = SHORTLIST_CHUNKS if not dense else _EMBEDDED_IN_SITE if is_site else _EMBEDDED_IN_PAGE
    if dense and not is_site and len(corpus) > shortlist:
        why_not = "The page is so long that only the parts that keywords favour are ranked by meaning."
    priors = priors or [_DROPPED_PRIOR * indexed_text.dropped for indexed_text in corpus.each]
    ranking = rank(corpus, question, priors, dense, shortlist)
    packing = Packing(corpus, question, room, page_chars)
    pages = packing.filled(ranking.chunks.tolist())
    return Found(pages, [Note("keywords_only", why_not)] if why_not else [], packing.repeats)
