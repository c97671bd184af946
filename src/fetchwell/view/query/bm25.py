"""Scores chunks by BM25, with each term of the question expanded to words of like meaning."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fetchwell.core.budget import spend
from fetchwell.view.query.collection import Collection, Numbers, Scores, spans
from fetchwell.view.query.question import Question, function_words
from fetchwell.view.query.terms import FIRST_KNOWN, known_numbers
from fetchwell.view.query.word_vectors import word_vectors

_K1 = 1.0
_B = 0.5

# An expansion's weight rises with its cosine, up to that of a synonym.
_UNRELATED_COSINE = 0.15
_WEIGHT_PER_COSINE = 2.0
_SYNONYM_WEIGHT = 0.9
_MOST_EXPANSIONS = 24


class Hits(NamedTuple):
    """The places where sought terms occur."""

    chunks: Numbers
    terms: Numbers
    """Positions in the list of sought terms."""


class Bm25:
    """Where a question's terms occur, and their expansions."""

    def __init__(self, collection: Collection, question: Question) -> None:
        self._collection = collection
        expansions = _expansions(collection, list(question.weights))
        sought = sorted({term for each in expansions.values() for term in each})
        places = {term: place for place, term in enumerate(sought)}
        self._asked = {places[term]: weight for term, weight in question.weights.items()}
        self._weights = np.zeros((len(expansions), len(sought)))
        for row, (term, each) in zip(self._weights, expansions.items(), strict=True):
            row[[places[other] for other in each]] = np.array([*each.values()]) * question.weights[term]
        self._in_text = _hits(collection.terms, collection.term_counts, sought)
        self._in_titles = _hits(collection.title_terms, collection.title_counts, sought)
        # Neither a function word nor a lone Chinese character says much, unless there is nothing else.
        distinctive = [term for term in expansions if term not in function_words() and term >= FIRST_KNOWN]
        self._is_distinctive = np.zeros(len(sought), bool)
        for term in distinctive or expansions:
            self._is_distinctive[
                [places[each] for each, weight in expansions[term].items() if weight >= _SYNONYM_WEIGHT]
            ] = True

    def has_match(self) -> bool:
        """Whether a word of the question that says something occurs, or a synonym of one."""
        return any(self._is_distinctive[hits.terms].any() for hits in (self._in_text, self._in_titles))

    def topic_scores(self, groups: Numbers | None = None) -> Scores:
        """`groups` numbers the chunks that count as one text, where that is not their topic."""
        hits = Hits(*map(np.concatenate, zip(self._in_text, self._in_titles, strict=True)))
        counts = self._collection.term_counts + self._collection.title_counts
        return self._scores(self._collection.topics if groups is None else groups, counts, hits)

    def chunk_scores(self, chunks: Numbers) -> list[Scores]:
        """For each of `chunks`: its own score, its paragraph's and that of its titles."""
        collection = self._collection
        places = np.full(len(collection), -1)
        places[chunks] = np.arange(len(chunks))
        levels = (
            (chunks, collection.term_counts, self._in_text),
            (collection.paragraphs[chunks], collection.term_counts, self._in_text),
            (collection.topics[chunks], collection.title_counts, self._in_titles),
        )
        scores = []
        for numbers, counts, hits in levels:
            groups = np.cumsum(np.diff(numbers, prepend=numbers[0]) > 0, dtype=np.intp)
            at = places[hits.chunks]
            scores.append(
                self._scores(groups, counts[chunks], Hits(at[at >= 0], hits.terms[at >= 0]))[groups]
            )
        return scores

    def coverage(self, chunks: Numbers) -> list[Scores]:
        """For each of `chunks`, the share of the question that it has word for word; then that of its
        paragraph, and of its topic. Each counts its titles as its own.

        A term counts by its rarity, so that one rare name outweighs several common words.
        """
        collection = self._collection
        topics = collection.topics
        levels = (np.arange(len(collection)), collection.paragraphs, topics)
        covered, total = np.zeros((len(levels), len(chunks))), 0.0
        for place, weight in self._asked.items():
            spend()
            text, titles = (hits.chunks[hits.terms == place] for hits in (self._in_text, self._in_titles))
            is_titled = _marked(topics, titles)
            spread = int((is_titled | _marked(topics, text)).sum())
            rarity = weight * math.log(1 + len(is_titled) / max(spread, 1))
            for row, groups in zip(covered, levels, strict=True):
                row += rarity * (_marked(groups, text)[groups[chunks]] | is_titled[topics[chunks]])
            total += rarity
        return list(covered / (total or 1))

    def _scores(self, groups: Numbers, term_counts: NDArray[np.int32], hits: Hits) -> Scores:
        """The score of each group of chunks, taken as one text."""
        sizes = np.bincount(groups, term_counts)
        damping = _K1 * (1 - _B + _B * sizes / (sizes.mean() or 1))
        pairs, counts = np.unique(hits.terms * len(sizes) + groups[hits.chunks], return_counts=True)
        terms, places = np.divmod(pairs, len(sizes))
        spread = np.bincount(terms, minlength=len(self._is_distinctive))
        earned = np.log(1 + (len(sizes) - spread + 0.5) / (spread + 0.5))[terms]
        earned *= counts / (counts + damping[places])
        totals = np.zeros(len(sizes))
        for weights in self._weights:
            spend()
            # Of a term and all its expansions, only the best match counts.
            best = np.zeros(len(sizes))
            own = spans(spread, np.flatnonzero(weights))
            np.maximum.at(best, places[own], earned[own] * weights[terms[own]])
            totals += best
        return totals


def _marked(groups: Numbers, chunks: Numbers) -> NDArray[np.bool_]:
    """For each group, whether one of these chunks is in it."""
    marks = np.zeros(groups[-1] + 1, bool)
    marks[groups[chunks]] = True
    return marks


def _low_halves(terms: NDArray[np.uint32]) -> NDArray[np.uint16]:
    """A table of these is small, and rules out most terms faster than a search would."""
    return terms.view("<u2")[::2]


def _hits(terms: NDArray[np.uint32], counts: NDArray[np.int32], sought: list[int]) -> Hits:
    wanted = np.array(sought, "<u4")
    may_be_sought = np.zeros(1 << 16, bool)
    may_be_sought[_low_halves(wanted)] = True
    places = np.flatnonzero(may_be_sought[_low_halves(terms)])
    found = terms[places]
    which = wanted.searchsorted(found).clip(max=len(wanted) - 1)
    is_hit = wanted[which] == found
    return Hits(np.cumsum(counts).searchsorted(places[is_hit], "right"), which[is_hit])


def _expansions(collection: Collection, terms: list[int]) -> dict[int, dict[int, float]]:
    """For each term, itself and the closest words of the collection, each with its weight."""
    expansions = {term: {term: 1.0} for term in terms}
    asked = known_numbers(np.array([term for term in terms if term not in function_words()], np.uint32))
    asked = asked[asked >= 0]
    if "en" not in collection.languages or not len(asked):
        return expansions
    # A known stem's number is the low half of its term.
    may_occur = np.zeros(1 << 16, bool)
    may_occur[_low_halves(collection.terms)] = True
    may_occur[known_numbers(np.array([*function_words()], np.uint32))] = False
    others = np.flatnonzero(may_occur[: len(word_vectors().numbers)])
    cosines = word_vectors().directions(asked) @ word_vectors().directions(others).T
    weights = np.minimum(
        _WEIGHT_PER_COSINE * (cosines - _UNRELATED_COSINE), _SYNONYM_WEIGHT, dtype=np.float64
    )
    for term, row in zip((FIRST_KNOWN + asked).tolist(), weights, strict=True):
        closest = np.argsort(-row)[:_MOST_EXPANSIONS]
        closest = closest[row[closest] > 0]
        found = zip((FIRST_KNOWN + others[closest]).tolist(), row[closest].tolist(), strict=True)
        expansions[term] = dict(found) | expansions[term]
    return expansions
