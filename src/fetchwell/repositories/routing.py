"""Decides whether an address is read as a repository or as a site.

A known forge's address says so itself. On any other host only the start page's markup does, so the site's
own reading begins, and is given up if that page turns out to be a repository's. A site pays nothing for it.
"""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, NoReturn, TypeVar

from fetchwell.core.errors import FetchwellError, Note
from fetchwell.policy.urls import Url
from fetchwell.repositories.selection import Selection
from fetchwell.repositories.snapshots import Snapshots
from fetchwell.sites.start_page import read_start_page
from fetchwell.sites.visit import Limits, Stages, Visit
from fetchwell.sources.forges.source import WITH_FILES, IsRepositoryError, watched_start

if TYPE_CHECKING:
    from fetchwell.repositories.checkout import Checkout

T = TypeVar("T")

_START_REQUESTS = 10


class Routing:
    def __init__(self, stages: Stages, snapshots: Snapshots, start: Url, selection: Selection) -> None:
        self.notes: list[Note] = []
        """For a site's result, where the address looked like a repository's."""
        self.needs_repository = bool(selection.version or selection.package)
        self._stages = stages
        self._snapshots = snapshots
        self._start = start
        self._selection = selection

    async def checkout_or(self, read_site: Callable[[], Awaitable[T]]) -> Checkout | T:
        """A site has no versions, so a call that asks for one never gets a site's answer."""
        if (page := await self._stages.loader.forge_page(self._start)) is None:
            token = watched_start.set(self._start)
            try:
                return await (self._look_at_start() if self.needs_repository else read_site())
            except IsRepositoryError as found:
                page = found.page
            finally:
                watched_start.reset(token)
        if page.address.kind in WITH_FILES:
            from fetchwell.repositories.checkout import Checkout, NoRefsError

            checkout = Checkout(self._stages, self._snapshots, page, self._selection)
            try:
                await checkout.open()
                return checkout
            except NoRefsError as refused:
                if self.needs_repository:
                    raise refused.cause from None
                words = "It could not be read as a repository, so this is from its web pages. The cause:"
                self.notes.append(
                    Note("source_failed", words, f"{refused.cause.message} {refused.cause.hint}")
                )
        if self.needs_repository:
            raise self._not_a_repository()
        return await read_site()

    async def _look_at_start(self) -> NoReturn:
        visit = Visit(self._stages, self._start, Limits(_START_REQUESTS, self._stages.settings.timeout / 2))
        raise (await read_start_page(visit, (), (), "inline")).failure or self._not_a_repository()

    def _not_a_repository(self) -> FetchwellError:
        if self._selection.package:
            words = "The package's address is not a repository on a known kind of forge:"
            return FetchwellError(
                "invalid_url", words, "Pass its repository's address.", quote=str(self._start)
            )
        hint = "Leave version out, or pass the address of the project's repository."
        return FetchwellError(
            "invalid_option", "version needs a repository, and this address is not one.", hint
        )
