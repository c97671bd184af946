"""The priority of each page for a question, which decides the order in which unread pages are requested.

A page is worth reading if it may hold the answer, or may lead to it. The first shows in anchor text that
matches the question, and the second in its URL prior. The weights were chosen on the questions of
benchmarks/site_questions.py, other than those marked `test`.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from fetchwell.sites.search.anchor_text import AnchorScores, AnchorTexts
from fetchwell.view.query.collection import Scores

# For the fields of AnchorScores: of links, and of the entries of a search index.
_LINK_WEIGHTS = (1.0, 1.0, 1.5)
_ENTRY_WEIGHTS = (1.5, 1.5, 0.0)
_LINK_COUNT_WEIGHT = 0.2
_SIZE_WEIGHT = 0.25
"""A long page answers more for its one request, though keyword scores favour short ones."""
_DEPTH_WEIGHT = -0.05
_DEEPEST = 6
_URL_PRIOR_WITH_INDEX = 0.3
"""With a search index, a table of contents has little to add."""


class PageSignals(NamedTuple):
    """What is known of each page. It is a copy, so a thread can work on it."""

    link_texts: AnchorTexts
    entry_texts: AnchorTexts
    url_priors: list[float]
    link_counts: list[int]
    depths: list[int]

    def priorities(self, question: str | None) -> Scores:
        totals: Scores = (
            np.array(self.url_priors) * (_URL_PRIOR_WITH_INDEX if self.entry_texts.batches else 1.0)
            + _LINK_COUNT_WEIGHT * np.log1p(self.link_counts)
            + _DEPTH_WEIGHT * np.minimum(self.depths, _DEEPEST)
        )
        if question:
            totals += self.relevance(question)
            totals += _SIZE_WEIGHT * np.log1p(self.entry_texts.sizes(len(totals)))
        return totals

    def relevance(self, question: str) -> Scores:
        """How well the anchor text and index entries of each page match."""
        entries = self.entry_texts.scores(question, len(self.url_priors), with_embeddings=False)
        totals: Scores = np.dot(_LINK_WEIGHTS, self.link_scores(question)) + np.dot(_ENTRY_WEIGHTS, entries)
        return totals

    def link_scores(self, question: str, *, with_embeddings: bool = True) -> AnchorScores:
        return self.link_texts.scores(question, len(self.url_priors), with_embeddings=with_embeddings)
