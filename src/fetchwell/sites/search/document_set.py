"""A set of documents that a question can be put to, and the choice of its best ones.

A set has an index of each document, and opens only the few that are quoted. It says nothing of where they
come from: a site's pages are requested one by one, while the files of an archive all arrive together.
Documents go by numbers that the set chooses.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from fetchwell.core.document import Document
from fetchwell.core.site_results import SitePage
from fetchwell.view.query.index import PageIndex
from fetchwell.view.query.ranking import page_scores

QUOTED_PAGES = 12
_CARRIED_SHARE = 0.4
_WIDEST_GAP = 10.0
"""A document whose best passage scores this much below the set's best would only add clutter."""


class Candidate(NamedTuple):
    words: PageIndex
    prior: float
    """It is added to the score of each passage. Its unit is about a standard deviation of those scores."""


class DocumentSet(Protocol):
    async def candidates(self, question: str) -> Mapping[int, Candidate]:
        """Every document that has been indexed."""

    async def open(self, numbers: Sequence[int]) -> Mapping[int, Document]:
        """These documents, in this order. One that cannot be had is left out."""

    def is_indexed(self, number: int) -> bool:
        """Whether it is still a candidate. Trying to open a document can show that it is gone."""

    async def likely_unread(self) -> Sequence[int]:
        """Documents that have not been indexed but may hold the answer, the likeliest first."""

    def page(self, number: int) -> SitePage:
        """The address and title under which it is cited."""

    def may_store(self, number: int) -> bool:
        """Whether what is worked out from an opened document may go in the cache."""


def best_documents(candidates: Mapping[int, Candidate], question: str, *, fill: bool) -> dict[int, float]:
    """The documents worth opening, the best first, each with the prior for ranking its passages.

    With `fill`, documents that do not match make up the number, as an embedding model can find an answer
    that shares no word with the question.
    """
    numbers, priors = list(candidates), [each.prior for each in candidates.values()]
    scores = page_scores([each.words for each in candidates.values()], question, priors)
    best = sorted(range(len(numbers)), key=lambda at: (-scores[at], -priors[at]))[:QUOTED_PAGES]
    matching = [at for at in best if scores[at] > scores[best[0]] - _WIDEST_GAP]
    # Only the whole set shows which words are rare, so part of a document's score there joins its prior.
    chosen = {numbers[at]: priors[at] + _CARRIED_SHARE * (scores[at] - scores[best[0]]) for at in matching}
    if fill:
        least = min(chosen.values(), default=0.0)
        chosen |= {numbers[at]: least for at in best[len(matching) :]}
    return chosen
