"""Scores chunks by static embeddings: the cosine of their summed word vectors with the question's."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from fetchwell.core.budget import spend
from fetchwell.view.query.collection import Collection, Numbers, Scores, run_starts, spans
from fetchwell.view.query.question import Question
from fetchwell.view.query.terms import known_numbers
from fetchwell.view.query.word_vectors import DIMENSIONS, Vectors, lengths_of, unit, word_vectors

_MOST_WORDS = 64
"""Of one chunk. Only data and very long rows have more."""


def embedding_scores(collection: Collection, chunks: Numbers, question: Question) -> list[Scores]:
    """For each of `chunks`: its own score, its paragraph's, and its topic's with its titles."""
    own = known_numbers(collection.terms[spans(collection.term_counts, chunks)])
    titles = known_numbers(collection.title_terms[spans(collection.title_counts, chunks)])
    asked = [known_numbers(np.array(terms, np.uint32)) for terms in question.terms]
    # The last place stands for every unknown word, as -1 does among the numbers.
    counts = np.bincount(own[own >= 0], minlength=len(word_vectors().numbers) + 1)
    is_used = counts > 0
    is_used[np.concatenate([titles, *asked, [-1]])] = True
    used = np.flatnonzero(is_used)
    rows = np.cumsum(is_used) - 1
    # Words that the page is full of do not tell its parts apart.
    rarity = np.sqrt(np.log(1 + len(chunks) / (counts[used] + 1)), dtype=np.float32)
    table = np.vstack([word_vectors().vectors(used[:-1]), np.zeros(DIMENSIONS, np.float32)]) * rarity[:, None]
    wanted = unit(
        sum((unit(table[rows[each]].sum(axis=0)) for each in asked), np.zeros(DIMENSIONS, np.float32))
    )

    def cosines(vectors: Vectors) -> Scores:
        return (vectors @ wanted / lengths_of(vectors)).astype(np.float64)

    of_chunks = _sums(table, rows[own], collection.term_counts[chunks])
    in_paragraphs, in_topics = (
        np.diff([*run_starts(each[chunks]), len(chunks)])
        for each in (collection.paragraphs, collection.topics)
    )
    of_paragraphs = _sums(of_chunks, np.arange(len(chunks)), in_paragraphs)
    of_titles = _sums(
        table, rows[titles], collection.title_counts[chunks][run_starts(collection.topics[chunks])]
    )
    of_topics = _sums(of_chunks, np.arange(len(chunks)), in_topics) + of_titles
    return [
        cosines(of_chunks),
        cosines(of_paragraphs).repeat(in_paragraphs),
        cosines(of_topics).repeat(in_topics),
    ]


def _sums(table: Vectors, rows: Numbers, sizes: NDArray[np.integer]) -> Vectors:
    """The sum of each run of `rows` in the table.

    It adds the first row of every run, then every second row, and so on, which is faster than `reduceat`.
    """
    longest_first = np.argsort(-sizes, kind="stable")
    starts = (np.cumsum(sizes) - sizes)[longest_first]
    still_going = len(sizes) - np.cumsum(np.bincount(sizes))[:-1]
    sums = np.zeros((len(sizes), DIMENSIONS), np.float32)
    for step, count in enumerate(still_going[:_MOST_WORDS]):
        spend()
        sums[:count] += table[rows[starts[:count] + step]]
    return sums[np.argsort(longest_first)]
