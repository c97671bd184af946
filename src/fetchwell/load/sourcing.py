"""Chooses a source for each page on a download's way, runs it, and says how that went."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from fetchwell.cache.cache import Cache
from fetchwell.core.body import Body
from fetchwell.core.document import Document
from fetchwell.core.download import Download
from fetchwell.core.errors import FetchwellError, Note
from fetchwell.load import walls
from fetchwell.load.request import PAGE_ITSELF, PageRequest, route_in, source_at
from fetchwell.net.redirects import RedirectChain, Validators
from fetchwell.policy.urls import Url, reparse_url
from fetchwell.sources.hosted import Hosted
from fetchwell.sources.reading import Reading, UnchangedError
from fetchwell.sources.source import WRONG_SHAPE, Content, NoSuchPageError, Source
from fetchwell.workers.scheduler import Scheduler

log = logging.getLogger(__name__)

_RETRY_SECONDS = 60


class Sourced(NamedTuple):
    page: Url
    content: Content


class Sourcing:
    def __init__(
        self,
        sources: Sequence[Source],
        request: PageRequest,
        stale: Download | None,
        chain: RedirectChain,
        cache: Cache,
        scheduler: Scheduler,
    ) -> None:
        self.taken_by = ""
        """The name of the source that takes the page, whether or not it gave the content."""
        self._failure: Note | None = None
        self._sources = sources
        self._request = request
        self._validators = Validators(*stale.source_validators) if stale and stale.source_validators else None
        self._chain = chain
        self._cache = cache
        self._scheduler = scheduler

    async def by_address(self, url: Url) -> Sourced | Url | None:
        is_hosted = self._request.variant.source == Hosted.name and not self._chain.hops
        source = source_at(self._sources, url, may_be_hosted=is_hosted)
        return await self._read(source, url, None, None) if source else None

    async def by_markup(self, page: Body, document: Document | None) -> Sourced | Url | None:
        source = next((source for source in self._sources if source.takes_page(page, document)), None)
        if source is None:
            return None
        asked, here = self._request.url, reparse_url(page.url)
        stands_for_asked = walls.is_sent_to_sign_in(asked, here) and asked.leads_within_site(here)
        return await self._read(source, asked if stands_for_asked else here, page, document)

    async def by_data(self, file: Body) -> Sourced | Url | None:
        source = next((source for source in self._sources if source.takes_data(file)), None)
        return await self._read(source, reparse_url(file.url), file, None) if source else None

    def marked(self, download: Download) -> Download:
        """The page that stands in for a failed source is kept only briefly, and is never renewed by a 304."""
        if self._failure is None:
            return replace(download, source=self.taken_by) if self.taken_by else download
        return replace(
            download,
            source=self.taken_by,
            notes=(self._failure, *download.notes),
            etag="",
            last_modified="",
            lifetime=_RETRY_SECONDS if download.lifetime is None else min(download.lifetime, _RETRY_SECONDS),
            shared_lifetime=download.shared_lifetime and min(download.shared_lifetime, _RETRY_SECONDS),
        )

    def explained(self, error: FetchwellError) -> FetchwellError:
        """Where the page is refused too, the source's failure is often the more useful cause."""
        if self._failure and error.code == "http_status":
            error.quote = f"{error.quote} (From {self.taken_by}: {self._failure.quote})".lstrip()
        return error

    async def _read(
        self, source: Source, url: Url, page: Body | None, document: Document | None
    ) -> Sourced | Url | None:
        request, chain = self._request, self._chain
        self.taken_by = source.name
        if request.variant.source == PAGE_ITSELF and source.gives_file(url) is False:
            return None
        chain.network.policy.check_rules(url)
        fragment = chain.fragment or request.url.fragment
        url = url._replace(fragment=route_in(fragment))
        reading = Reading(
            url,
            page,
            document,
            request.call.id,
            request.variant.source == PAGE_ITSELF,
            request.is_fresh,
            request.identity,
            chain,
            self._validators,
            self._cache,
            self._scheduler,
        )
        try:
            outcome = await source.read(reading)
        except UnchangedError:
            self._record(reading)
            raise
        except FetchwellError as error:
            if error.code in ("too_large", "timeout") or isinstance(error, NoSuchPageError):
                raise
            self._fail(source, f"{error.message} {error.hint}".rstrip())
            return None
        except WRONG_SHAPE:
            log.debug("Reading from %s failed", source.name, exc_info=True)
            self._fail(source, "Its reply had an unexpected shape.")
            return None
        if outcome is not None:
            self._failure = None
            self._record(reading)
        if not isinstance(outcome, Content):
            return outcome
        if moved := outcome.moved_to:
            if not chain.turn_to(moved):
                return moved
            chain.network.policy.check_rules(moved)
            chain.pass_over(moved)
        body = replace(outcome.body, fragment=url.fragment if outcome.is_route else chain.fragment)
        await request.size_limit.check(body, body.content, len(body.content))
        origin = Note("source", f"This was read from {source.name}.")
        notes = (origin, *outcome.notes) if source.has_note else outcome.notes
        return Sourced(moved or url, outcome._replace(body=body, notes=notes))

    def _record(self, reading: Reading) -> None:
        if reading.page is None:
            self._chain.pass_over(reading.url)
        self._chain.hops += reading.hops
        self._chain.headers_seen += reading.headers_seen

    def _fail(self, source: Source, cause: str) -> None:
        lack = f", which may lack {source.may_be_missing}" if source.may_be_missing else ""
        words = f"Reading from {source.name} failed, so this is the page itself{lack}. The cause:"
        self._failure = Note(source.failure_code, words, cause)
