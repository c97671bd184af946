"""The pages of a search's results as a set of documents, so that they are ranked as a site's are."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import NamedTuple

from fetchwell.client.components import Components
from fetchwell.client.excerpts import model_of
from fetchwell.config.site_options import SiteOptions
from fetchwell.core.deadline import Deadline
from fetchwell.core.document import Document
from fetchwell.core.errors import Note
from fetchwell.core.results import Passage
from fetchwell.core.site_results import SitePage
from fetchwell.sites.search.document_set import Candidate
from fetchwell.sites.search.quoting import Quoting
from fetchwell.view.query.index import index_of
from fetchwell.websearch.results import Hit, SearchResults
from fetchwell.workers.scheduler import Scheduler

_RANK_WEIGHT = -0.1
"""For each place down the provider's list."""


class ResultPages(NamedTuple):
    """Each page goes by its place among the results."""

    hits: Sequence[Hit]
    documents: Mapping[int, Document]
    scheduler: Scheduler
    deadline: Deadline

    async def candidates(self, question: str) -> dict[int, Candidate]:
        def index() -> dict[int, Candidate]:
            return {at: Candidate(index_of(each), _RANK_WEIGHT * at) for at, each in self.documents.items()}

        size = sum(len(each.markdown) for each in self.documents.values())
        return await self.scheduler.look_up(index, size, self.deadline)

    async def open(self, numbers: Sequence[int]) -> dict[int, Document]:
        return {number: self.documents[number] for number in numbers}

    def is_indexed(self, number: int) -> bool:
        return True

    async def likely_unread(self) -> list[int]:
        return []

    def page(self, number: int) -> SitePage:
        return SitePage(self.hits[number].url, "")

    def may_store(self, number: int) -> bool:
        return False


async def attach_passages(
    components: Components, found: SearchResults, query: str, documents: Mapping[int, Document]
) -> None:
    """Gives each result its share of the best passages of all the pages, which may be none."""
    scheduler, deadline = components.scheduler, Deadline(components.settings.timeout)
    pages = ResultPages(found.results, documents, scheduler, deadline)
    options = SiteOptions.parse({"query": query})
    quoted = await Quoting(
        pages, scheduler, options, deadline, model_of(components), with_dropped=True
    ).quotation()
    for number in documents:
        hit = found.results[number]
        own = (each for each in quoted.passages if each.url == hit.url)
        hit.passages = [Passage(*(getattr(each, field.name) for field in fields(Passage))) for each in own]
    found.notes += quoted.notes
    if quoted.nearest:
        words = "The pages have names that are spelt like it. Nearest names:"
        found.notes.append(Note("words_missing", words, ", ".join(quoted.nearest)))
