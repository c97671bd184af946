"""Scores pages by what is said about them: the text of links to them, or their entries in a search index."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import snowballstemmer

from fetchwell.sites.discovery.search_indexes import SphinxIndex
from fetchwell.view.query.bm25 import Bm25
from fetchwell.view.query.collection import Collection, Numbers, Scores
from fetchwell.view.query.index import PageIndex, index_of_terms
from fetchwell.view.query.question import Question
from fetchwell.view.query.static_embeddings import embedding_scores
from fetchwell.view.query.terms import TERM_BYTES, packed_stem, packed_terms

_SHORTLIST = 1_000
_LEAST_BEST = 0.3
"""Scores are divided by the best one, but by no less than this, so that a weak best match stays weak."""


class AnchorScores(NamedTuple):
    """For each page, as a share of the best page's score."""

    best: Scores
    """The score of its best text."""
    together: Scores
    """The score of all its texts, taken as one."""
    similarity: Scores
    """How close in meaning its closest text is, by static embeddings."""


class AnchorTexts(NamedTuple):
    """It is never changed, so a thread can score it while more pages are read."""

    batches: tuple[PageIndex, ...] = ()
    pages: tuple[Numbers, ...] = ()
    """For each text of each batch, the page that it describes."""

    def plus(self, batch: PageIndex, pages: Sequence[int]) -> AnchorTexts:
        return AnchorTexts((*self.batches, batch), (*self.pages, np.array(pages, np.intp))) if pages else self

    @property
    def nbytes(self) -> int:
        return sum(batch.nbytes for batch in self.batches)

    def sizes(self, page_count: int) -> Scores:
        """How many words the texts about each page have."""
        sizes = np.zeros(page_count + 1)
        for batch, pages in zip(self.batches, self.pages, strict=True):
            np.add.at(sizes, pages, batch.term_counts)
        return sizes[:-1]

    def may_mention(self, word: str) -> bool:
        """Sphinx stems a name with its underscores, and by either of Porter's stemmers."""
        stems = [snowballstemmer.stemmer(each).stemWord(word.lower()) for each in ("porter", "english")]
        packed = packed_terms(word, "en")[:TERM_BYTES] + b"".join(map(packed_stem, _our_stems(stems)))
        return any(np.isin(batch.terms, np.frombuffer(packed, "<u4")).any() for batch in self.batches)

    def scores(self, question: str, page_count: int, *, with_embeddings: bool) -> AnchorScores:
        # The last place takes the texts about pages outside the site, whose number is -1.
        best, together, similarity = np.zeros((3, page_count + 1))
        if self.batches:
            collection, pages = Collection(self.batches), np.concatenate(self.pages)
            asked = Question(question, collection.languages)
            bm25 = Bm25(collection, asked)
            by_text = bm25.topic_scores()
            np.maximum.at(best, pages, by_text)
            if with_embeddings:
                likely = np.sort(np.argsort(-by_text, kind="stable")[:_SHORTLIST])
                np.maximum.at(similarity, pages[likely], embedding_scores(collection, likely, asked)[0])
            owners, groups = np.unique(pages, return_inverse=True)
            together[owners] = bm25.topic_scores(groups)
        return AnchorScores(
            *(each[:-1] / max(each[:-1].max(), _LEAST_BEST) for each in (best, together, similarity))
        )


def words_of_documents(index: SphinxIndex) -> PageIndex:
    """One text for each of Sphinx's documents, which holds every stem that occurs in it."""
    terms = np.frombuffer(b"".join(map(packed_stem, _our_stems(list(index.stems)))), "<u4")
    try:
        documents = np.fromiter(chain.from_iterable(index.stems.values()), np.int32)
    except (TypeError, OverflowError):
        raise ValueError from None
    count = len(index.documents)
    if len(documents) and not 0 <= documents.min() <= documents.max() < count:
        raise ValueError
    terms = terms.repeat([len(places) for places in index.stems.values()])
    counts = np.bincount(documents, minlength=count).astype(np.int32)
    return index_of_terms(terms[np.argsort(documents, kind="stable")], counts)


def _our_stems(stems: list[str]) -> list[str]:
    """Older versions of Sphinx use Porter's first stemmer, which turns `key` into `kei`."""
    lines = "\n".join(stem.replace("\n", "") for stem in stems).encode(errors="replace").decode()
    return re.sub(r"(?m)(?<=[aeo])i$", "y", lines.lower().replace("_", "")).split("\n") if stems else []
