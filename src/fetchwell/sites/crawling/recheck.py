"""Asks the site again about pages that this run has read, before a saved text is given up for good."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import TypeVar

from fetchwell.core.errors import FetchwellError
from fetchwell.load.loader import Loaded
from fetchwell.policy.urls import Url, reparse_url
from fetchwell.sites.crawling.manifest import Entry
from fetchwell.sites.crawling.similarity import Shingle, is_revision
from fetchwell.sites.crawling.state import Change
from fetchwell.sites.failures import failure_in, is_missing
from fetchwell.sites.scope import page_key
from fetchwell.sites.visit import OutOfRequestsError, SkippedError, Trail, Visit

T = TypeVar("T")
R = TypeVar("R")

_AT_ONCE = 6
_REQUESTS_A_PAGE = 4
"""A request may be redirected or retried."""


class Recheck:
    """Its requests are conditional where they can be, and do not count against `max_pages`."""

    def __init__(self, visit: Visit, links: str, boilerplate: frozenset[Shingle]) -> None:
        self._visit = visit
        self._links = links
        self._boilerplate = boilerplate

    async def still_says(self, entry: Entry, text: str) -> bool:
        (answer,) = await self._each(partial(self._says, text=text), [entry])
        return answer

    async def unconfirmed(self, changes: Sequence[Change]) -> list[Change]:
        """Those for which the site does not give the same answer again."""

        def confirm(change: Change) -> Awaitable[bool]:
            return (
                self._is_gone(change.before) if change.text is None else self._says(change.entry, change.text)
            )

        answers = await self._each(confirm, changes)
        return [change for change, is_same in zip(changes, answers, strict=True) if not is_same]

    async def titles_at(self, entries: Sequence[Entry]) -> set[str]:
        """The titles of those pages that now answer, and with something else than their entries say."""

        async def title_at(entry: Entry) -> str:
            page = await self._page(entry)
            title = page.converted.main.title if page and page.converted else ""
            return title if title != entry.title else ""

        return set(await self._each(title_at, entries)) - {""}

    async def _each(self, ask: Callable[[T], Awaitable[R]], items: Sequence[T]) -> list[R]:
        self._visit.allow_more(_REQUESTS_A_PAGE * len(items))
        slots = asyncio.Semaphore(_AT_ONCE)

        async def in_turn(item: T) -> R:
            async with slots:
                return await ask(item)

        return await asyncio.gather(*map(in_turn, items))

    async def _page(self, entry: Entry) -> Loaded | None:
        try:
            page = await self._visit.page(
                reparse_url(entry.url), self._links, fresh=True, validators=entry.validators
            )
        except (FetchwellError, SkippedError, OutOfRequestsError):
            return None
        return None if failure_in(page) else page

    async def _says(self, entry: Entry, text: str) -> bool:
        page = await self._page(entry)
        if not (page and page.converted):
            return page is not None
        work = partial(is_revision, text, page.converted.main.markdown, self._boilerplate)
        return await self._visit.stages.scheduler.look_up(work, len(text), page.deadline)

    async def _is_gone(self, entry: Entry) -> bool:
        url, trail = reparse_url(entry.url), Trail()
        own = {page_key(url), page_key(reparse_url(entry.address))}

        def leads_away(hop: Url) -> bool:
            return page_key(hop) not in own

        try:
            # It is not conditional, as what was saved may itself be a "Page not found".
            page = await self._visit.page(url, self._links, fresh=True, stops_at=leads_away, trail=trail)
            is_gone = bool((failure := failure_in(page)) and is_missing(failure))
        except SkippedError:
            is_gone = True
        except FetchwellError as error:
            is_gone = is_missing(error)
        except OutOfRequestsError:
            is_gone = False
        return is_gone and not trail.is_detour_from(entry.address)
