"""The pages of a site as a set of documents."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from typing import NamedTuple

from fetchwell.core.document import Document
from fetchwell.core.site_results import SitePage
from fetchwell.sites.profiles import checksum_of
from fetchwell.sites.search.document_set import Candidate
from fetchwell.sites.search.reading import SiteReading
from fetchwell.sites.search.site_index import SiteIndex
from fetchwell.sites.visit import Stages
from fetchwell.view.query.index import adopt_index

_USUAL_LISTING_SHARE = 0.3
_LISTING_WEIGHT = -8.0
_URL_PRIOR_WEIGHT = 2.0
_LOWEST_URL_PRIOR = -2.0
_ANCHOR_TEXT_WEIGHT = 0.5


class SiteDocuments(NamedTuple):
    site: SiteIndex
    reading: SiteReading
    stages: Stages
    links: str

    async def candidates(self, question: str) -> dict[int, Candidate]:
        pages = dict(self.site.read)  # Another call may change the site index while the links are scored.
        priors = {number: self._prior(number) for number in pages}
        links = await self.reading.score(lambda signals: signals.link_scores(question, with_embeddings=False))
        by_links = (_ANCHOR_TEXT_WEIGHT * (links.best + links.together)).tolist()
        return {at: Candidate(page.words, priors[at] + by_links[at]) for at, page in pages.items()}

    async def open(self, numbers: Sequence[int]) -> dict[int, Document]:
        """Each page is as fresh as `fetch` would have it."""
        held = self.reading.held
        await self._read([number for number in numbers if number not in held])
        documents = {}
        for number in numbers:
            if (page := held.get(number)) and (indexed := self.site.read.get(number)):
                if self.links == "none":
                    page = page._replace(deadline=self.reading.deadline)
                    page = await self.stages.loader.converted_again(page, self.stages.conversion("none"))
                assert page.converted
                documents[number] = document = page.converted.main
                if checksum_of(document) == indexed.checksum:
                    adopt_index(document, indexed.words)
        return documents

    def is_indexed(self, number: int) -> bool:
        return number in self.site.read

    async def likely_unread(self) -> list[int]:
        return await self.reading.likely_unread()

    def page(self, number: int) -> SitePage:
        return self.site.page(number)

    def may_store(self, number: int) -> bool:
        return self.stages.cache.may_store(self.reading.held[number].download)

    def _prior(self, number: int) -> float:
        """An index names every subject and explains none. Release notes mention most of them in passing."""
        listing = max(self.site.read[number].listing_share - _USUAL_LISTING_SHARE, 0.0)
        url_prior = min(max(self.site.url_priors[number], _LOWEST_URL_PRIOR), 0.0)
        return _LISTING_WEIGHT * listing + _URL_PRIOR_WEIGHT * url_prior

    async def _read(self, numbers: list[int]) -> None:
        """It waits for half of the time that is left, so that the pages that did come can be quoted."""
        tasks = [asyncio.create_task(self.reading.read(number, to_quote=True)) for number in numbers]
        try:
            if tasks:
                done, _ = await asyncio.wait(tasks, timeout=self.reading.deadline.remaining / 2)
                for task in done:
                    task.result()
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
