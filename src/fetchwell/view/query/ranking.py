"""Orders the chunks of one page or of many for a question.

Topics are scored by BM25 first, and the best of them make a shortlist. Each chunk on it then gets a
weighted sum of signals: BM25, static embeddings, its place in the page, and how much of the question it
has. The weights are rounded from a fit to the tuning questions of benchmarks/lookups.py.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fetchwell.view.query.bm25 import Bm25
from fetchwell.view.query.code_names import is_name, parts_of
from fetchwell.view.query.collection import Collection, Numbers, Scores, run_starts, spans
from fetchwell.view.query.index import PageIndex
from fetchwell.view.query.question import Question, name_in
from fetchwell.view.query.static_embeddings import embedding_scores

_SHORTLIST_CHUNKS = 1_000

# In order: BM25 for a chunk, its paragraph, its titles and its topic; static embeddings for a chunk, its
# paragraph and its topic.
_WEIGHTS = (0.17, 0.19, 0.2, 0.43, 0.27, 0.22, 0.56)
_COVERAGE_WEIGHTS = (1.8, 2.7, 2.0)
"""For the share of the question that a chunk has, its paragraph and its topic. Each is squared, as a
small share is usually chance."""
_PRIOR_WEIGHT = 1.1
# A topic is left out if its BM25 is below this share of the best.
_LEAST_SHARE = 0.3
_ENOUGH_KNOWN = 0.6
_LEAST_DEVIATION = 0.05
"""Where all scores are about the same, their differences are noise and must not be magnified."""


class Ranking(NamedTuple):
    """The chunks on the shortlist, the best first."""

    chunks: Numbers
    scores: Scores
    is_relevant: NDArray[np.bool_]

    @classmethod
    def of(cls, chunks: Numbers, scores: Scores, is_relevant: NDArray[np.bool_]) -> Ranking:
        order = np.argsort(-scores, kind="stable")
        return cls(chunks[order], scores[order], is_relevant[order])

    def relevant(self) -> Ranking:
        """Those that may answer the question."""
        kept = self.is_relevant
        return Ranking(self.chunks[kept], self.scores[kept], kept[kept])


def page_scores(indexes: Sequence[PageIndex], question: str, priors: Sequence[float] = ()) -> list[float]:
    """The score of each page's best chunk, or minus infinity where it has none among the likely ones."""
    best = np.full(len(indexes), -math.inf)
    if indexes:
        collection = Collection(indexes)
        ranking = rank(collection, question, priors).relevant()
        np.maximum.at(best, collection.pages[ranking.chunks], ranking.scores)
    return [float(score) for score in best]


def rank(collection: Collection, question: str, priors: Sequence[float] = ()) -> Ranking:
    """`priors` are added to the scores of each page's chunks. Their unit is about a standard deviation."""
    asked = Question(question, collection.languages)
    bm25 = Bm25(collection, asked)
    has_match = bm25.has_match()
    if not len(collection):
        return Ranking(np.zeros(0, np.intp), np.zeros(0), np.zeros(0, bool))
    by_topic = bm25.topic_scores()
    by_page = np.array(priors)[collection.pages] if len(priors) else np.zeros(len(collection))
    chunks = _shortlist(collection, by_topic, by_page)
    topics = collection.topics[chunks]
    is_relevant = by_topic[topics] >= (_LEAST_SHARE * by_topic.max() if has_match else math.inf)
    signals = [_scaled(scores) for scores in (*bm25.chunk_scores(chunks), by_topic[topics])]
    # The vectors are English, and a few words that happen to be known say little of a text that is not.
    trust = min(1.0, asked.known_share / _ENOUGH_KNOWN) if "en" in collection.languages else 0.0
    signals += [trust * _scaled(scores) for scores in embedding_scores(collection, chunks, asked)]
    totals = _PRIOR_WEIGHT * collection.priors[chunks] + by_page[chunks]
    totals += np.dot(_WEIGHTS, signals)
    coverage = bm25.coverage(chunks)
    totals += np.dot(_COVERAGE_WEIGHTS, np.square(coverage))
    is_relevant |= has_match & np.isclose(coverage[0], 1)  # BM25 is near zero for words that every topic has.
    member = parts_of(name := name_in(question))[-1]
    if member != name and is_name(member):
        # Where a member is described, its owner need not be named again.
        coverage = Bm25(collection, Question(member, collection.languages)).coverage(chunks)
    if name and (has_name := np.isclose(coverage[2], 1)).any():
        is_relevant = has_name  # The other topics have only the words that the name is made of.
    return Ranking.of(chunks, totals, is_relevant)


def _shortlist(collection: Collection, by_topic: Scores, by_page: Scores) -> Numbers:
    """The chunks of the best topics, in the order of the text."""
    starts = run_starts(collection.topics)
    sizes = np.diff(starts, append=len(collection))
    best_first = np.argsort(-(_scaled(by_topic) + by_page[starts]), kind="stable")
    fitting = np.cumsum(sizes[best_first]).searchsorted(_SHORTLIST_CHUNKS, "right")
    return spans(sizes, np.sort(best_first[: max(int(fitting), 1)]))


def _scaled(scores: Scores) -> Scores:
    """Scores of different kinds can be added once each is divided by its deviation."""
    return scores / max(float(scores.std()), _LEAST_DEVIATION)
