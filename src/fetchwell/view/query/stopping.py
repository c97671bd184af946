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
_SHORT_REPLY_CHARS = 2_000
_SHORT_REPLY_CHARS_OF_MANY_PAGES = 3_800
# How far below the best a chunk may score: in a reply that is still short, and in a longer one.
_WIDE_GAP = 7.0
_NARROW_GAP = 3.5


class Stopping:
    def __init__(self, scores: Scores, *, has_many_pages: bool) -> None:
        """`scores` are in descending order."""
        self._best = float(scores[0]) if len(scores) else 0.0
        odds = np.exp(scores - self._best)
        self._is_sure = bool(odds[:_LEADERS].sum() > _SURE * odds.sum())
        self._short = _SHORT_REPLY_CHARS_OF_MANY_PAGES if has_many_pages else _SHORT_REPLY_CHARS

    def least_score(self, chars: int) -> float:
        """What a chunk needs in order to join a reply of this length. An unsure reply uses all its room."""
        if not self._is_sure:
            return -math.inf
        return self._best - (_WIDE_GAP if chars < self._short else _NARROW_GAP)
