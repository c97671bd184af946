"""Adds suggestions to the error for an address that does not exist."""

from __future__ import annotations

import contextlib
import copy
import logging
from collections.abc import Callable

from fetchwell.core.body import media_type_of
from fetchwell.core.deadline import Deadline
from fetchwell.core.errors import ErrorResponse, FetchwellError
from fetchwell.policy.urls import Url, reparse_url
from fetchwell.sites.discovery.links import Mention
from fetchwell.sites.scope import folder_of
from fetchwell.sites.visit import OutOfRequestsError, Stages
from fetchwell.sources.source import WRONG_SHAPE
from fetchwell.suggestions.miss import Found, Memory, Miss, MissVisit
from fetchwell.suggestions.repository import Files, forge_page_of, search_repository
from fetchwell.suggestions.site import search_site

log = logging.getLogger(__name__)


class Suggester:
    def __init__(self, stages: Stages) -> None:
        self._stages = stages
        self._indexes: Memory[list[Mention]] = Memory(stages.cache.ttl)
        self._trees: Memory[Files] = Memory(stages.cache.ttl)

    async def with_suggestions(
        self, error: FetchwellError, asked: Url, needs_no_approval: Callable[[Url], bool], deadline: Deadline
    ) -> FetchwellError:
        """A copy, because callers with other rules may share the error, as they shared the download."""
        if not (error.response and (miss := self._miss(error.response, asked, needs_no_approval, deadline))):
            return error
        found = Found(self._stages, miss)
        try:
            async with miss.deadline.stage("looking for similar addresses"):
                await self._search(miss, found)
        except (FetchwellError, OutOfRequestsError, *WRONG_SHAPE):
            log.debug("The search for suggestions ended early", exc_info=True)
        error = copy.copy(error)
        if found.titles and found.is_of_repository:
            # The page and the source only guess why it is missing, as that the repository may be private.
            error.quote = ""
        error.suggestions = list(found.titles)
        error.titles = {url: title for url, title in found.titles.items() if title}
        return error

    def _miss(
        self,
        response: ErrorResponse,
        asked: Url,
        needs_no_approval: Callable[[Url], bool],
        deadline: Deadline,
    ) -> Miss | None:
        """None where no suggestions are sought."""
        policy, loader = self._stages.policy, self._stages.loader
        page, url = response.body, reparse_url(response.body.url)

        def may_read(other: Url) -> bool:
            with contextlib.suppress(FetchwellError):
                policy.check_rules(other)
                return policy.may_include(url, other) and needs_no_approval(other)
            return False

        is_json = media_type_of(page.content_type).endswith("json") or page.content.lstrip()[:2] == b'{"'
        # The search starts where the redirects ended, so it must not gain a credential that they had lost.
        way = [asked, url, *(reparse_url(hop.url) for hop in response.hops)]
        if is_json or len({loader.identity(each) for each in way}) > 1:
            return None
        # A rule or an approval may be for this one URL, and then not even robots.txt is asked for.
        if not (needs_no_approval(asked) and may_read(folder_of(url))):
            return None
        return Miss(url, page, may_read, deadline)

    async def _search(self, miss: Miss, found: Found) -> None:
        visit = MissVisit(self._stages, miss)
        if page := await forge_page_of(self._stages, miss):
            found.is_of_repository = True
            await search_repository(visit, self._trees, page, found)
        else:
            await search_site(visit, self._indexes, found)
