"""Decides when a reply has answered, so that the room that is left stays empty.

A chunk's score is about the log of the odds that it is the answer. The numbers here were chosen on the
tuning questions of benchmarks/lookups.py and benchmarks/site_questions.py.
"""

from __future__ import annotations

import math

import numpy as np

from fetchwell.view.query.collection import Scores

_LEADERS = 8
_SURE = 0.6
"""The ranking is sure when the leading chunks have this share of the odds."""
_NARROW_GAP = 3.5
"""How far below the best a chunk may score, once the reply is no longer short."""
# How long a reply counts as short, and how far below the best a chunk may score until then. Among many
# pages, the best can be the wrong one.
_SHORT_OF_ONE_PAGE = (2_000, 7.0)
_SHORT_OF_MANY_PAGES = (4_300, 11.0)


class Stopping:
    def __init__(self, scores: Scores, *, has_many_pages: bool) -> None:
        """`scores` are in descending order."""
        self._best = float(scores[0]) if len(scores) else 0.0
        odds = np.exp(scores - self._best)
        self._is_sure = bool(odds[:_LEADERS].sum() > _SURE * odds.sum())
        self._short, self._wide_gap = _SHORT_OF_MANY_PAGES if has_many_pages else _SHORT_OF_ONE_PAGE

    def least_score(self, chars: int) -> float:
        """What a chunk needs in order to join a reply of this length. An unsure reply uses all its room."""
        if not self._is_sure:
            return -math.inf
        return self._best - (self._wide_gap if chars < self._short else _NARROW_GAP)
