"""From a URL to a Document: out of the cache where the policy agrees, else by one shared download.

A read has two halves. The first gets a Download, which is the same for every caller who asks for that
URL. The second converts it by this caller's own options, so that a bad selector fails nobody else.

The first half tries these in order:

1. A fresh copy in the cache. This reader's own policy judges the hops by which it came.
2. A download of the same URL that is under way, in this process (single flight) or another (a lease).
3. A download of its own. If there is an expired copy, the request is conditional.

For example, take a status page that is served with `Cache-Control: no-cache` and an ETag:

    fetch(url)               200. The page is converted, and body and document are stored.
    fetch(url, offset=5000)  No request: a later window goes on in the copy at hand, so that windows join.
    fetch(url, offset=9000)  That is the copy's end, so the origin is asked whether the page has grown.
    fetch(url)               304. The body has the same hash, so its stored document is used again.
    fetch(url)               404. The copy is dropped, as it is no longer what the origin says.
"""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from fetchwell.cache.cache import Cache, cache_key
from fetchwell.config.call import PLAIN_CALL, Call
from fetchwell.config.options import ReadOptions
from fetchwell.config.settings import Settings
from fetchwell.core.body import Body, ConversionOptions
from fetchwell.core.deadline import Deadline
from fetchwell.core.download import Download
from fetchwell.core.errors import FetchwellError, Note
from fetchwell.core.lru import Lru
from fetchwell.load.documents import Converted, Documents, UnusableCopyError
from fetchwell.load.http_cache import HttpCache, is_worth_keeping
from fetchwell.load.identity import identity_of
from fetchwell.load.request import PAGE_ITSELF, PageRequest, Variant, route_in, source_at
from fetchwell.load.robots import Robots, RobotsRules
from fetchwell.load.shared_work import SharedWork
from fetchwell.load.size_limit import LARGE_BODIES_AT_ONCE, NoRoomError, SizeLimit
from fetchwell.policy.credentials import Credential, credentials_for
from fetchwell.policy.policy import Policy
from fetchwell.policy.urls import Url, reparse_url
from fetchwell.sources.forges.source import ForgePage, ForgeSource
from fetchwell.sources.source import Source

if TYPE_CHECKING:
    from fetchwell.load.downloader import Downloader, Fetched
    from fetchwell.load.forge_access import ForgeAccess

T = TypeVar("T")

_REMEMBERED = 1024
_NOT_SAVED = Note(
    "not_saved", "The file could not be saved: the cache folder is read-only, full or at cache_max_bytes."
)
_CHANGED = Note(
    "page_changed", "The page has changed since it was last read, so earlier offsets may not fit it."
)
_MAY_HAVE_CHANGED = Note(
    "page_changed", "No earlier copy was at hand, so the page was fetched again and may have changed."
)


class _PastTheEndError(Exception):
    """A later window starts at the end of a copy that has expired."""


class Obtained(NamedTuple):
    download: Download
    cached: bool = False
    kept: bool = True
    replaced: Download | None = None
    walls: tuple[Note, ...] = ()
    """What converting the page itself showed it to be, if that is not its content."""
    expired: bool = False
    """It is used only so that a later window joins the one before."""


class Loaded(NamedTuple):
    download: Download
    converted: Converted | None
    """None for a redirect that was not followed, and for a 304 in answer to `Call.validators`."""
    cached: bool
    path: Path | None
    notes: tuple[Note, ...]
    deadline: Deadline
    """What is left of it is for the look-up."""


class Loader:
    def __init__(
        self,
        settings: Settings,
        policy: Policy,
        cache: Cache,
        documents: Documents,
        robots: Robots,
        downloader: Callable[[], Downloader],
        sources: Sequence[Source],
    ) -> None:
        self._settings = settings
        self._policy = policy
        self._cache = cache
        self._http_cache = HttpCache(settings, policy, cache)
        self._documents = documents
        self._robots = robots
        self._downloader = downloader
        self._sources = sources
        self._in_flight: SharedWork[Obtained] = SharedWork()
        self._last_windows: Lru[str, Download] = Lru(_REMEMBERED)
        self._room_for_large_bodies = asyncio.Semaphore(LARGE_BODIES_AT_ONCE) if cache.is_shared else None

    async def load(self, url: Url, options: ReadOptions, conversion: ConversionOptions, call: Call) -> Loaded:
        request = self._request(url, options, conversion, call)
        with self._documents.scheduler.reading():
            return await self._use(request, options, self._open)

    async def download(self, url: Url, options: ReadOptions, call: Call) -> Download:
        """The body as it was served, in `content`. Only a web page is converted, to see where it leads."""

        async def with_content(
            request: PageRequest, _: ReadOptions, obtained: Obtained, deadline: Deadline
        ) -> Download:
            if (content := await self._cache.content(obtained.download)) is None:
                raise UnusableCopyError
            return replace(obtained.download, content=content)

        return await self._use(
            self._request(url, options, ConversionOptions(raw=True), call), options, with_content
        )

    async def stored(self, url: Url, options: ReadOptions, call: Call) -> Download | None:
        """The record of any stored copy that this reader may see, however old. The page is not requested."""
        request = self._request(url, options, ConversionOptions(), call)
        with contextlib.suppress(FetchwellError):
            if copy := await self._http_cache.find(request):
                await self._check(copy, request, Deadline(self._settings.timeout))
                return copy
        return None

    async def open_stored(self, copy: Download, conversion: ConversionOptions) -> Loaded | None:
        """The document of a copy that `stored` gave. None if its body is gone, or is not the content."""
        deadline = Deadline(self._settings.timeout)
        with contextlib.suppress(FetchwellError, UnusableCopyError), self._documents.scheduler.reading():
            converted = await self._documents.of(copy, conversion, deadline, store=True)
            return None if converted.walls else Loaded(copy, converted, True, None, copy.notes, deadline)
        return None

    async def converted_again(self, loaded: Loaded, conversion: ConversionOptions) -> Loaded:
        """The same download by other options, with no request. Unchanged if the body is gone."""
        with contextlib.suppress(UnusableCopyError):
            converted = await self._documents.of(loaded.download, conversion, loaded.deadline, store=False)
            return loaded._replace(converted=converted)
        return loaded

    def is_fresh(self, download: Download) -> bool:
        """Whether `load` would serve this copy with no request."""
        return self._http_cache.is_fresh(download)

    def identity(self, start: Url) -> tuple[str, ...]:
        """Further parts for the key of whatever is made from many pages of the site that `start` is on."""
        return identity_of(self._credentials_for(start, PLAIN_CALL), self._cache)

    async def robots_for(self, url: Url, call: Call = PLAIN_CALL) -> RobotsRules:
        credentials = self._credentials_for(url, call)
        return await self._robots.rules_for(url, Deadline(self._settings.timeout), credentials)

    async def forge_page(self, url: Url, markup: Body | None = None) -> ForgePage | None:
        """With no request: by the host, the `forges` setting, `markup`, or the markup of an earlier read."""
        forges = [source for source in self._sources if isinstance(source, ForgeSource)]
        for source in forges:
            if address := source.address_of(url):
                return ForgePage(source, address, is_by_markup=False)
        for source in forges:
            if markup:
                address = source.address_of(url, markup)
            elif base := await self._cache.get(
                cache_key("source", source.base_fact(url), *self.identity(url))
            ):
                address = source.forge().address_of(base.decode(), url)
            if address:
                return ForgePage(source, address, is_by_markup=True)
        return None

    def forge_access(self, page: ForgePage, call: Call) -> ForgeAccess:
        from fetchwell.load.forge_access import ForgeAccess
        from fetchwell.net.logins import Login

        request = self._request(page.address.url, ReadOptions(), ConversionOptions(), call)
        network, scheduler = self._downloader().network, self._documents.scheduler
        return ForgeAccess(
            page, Login(request.credentials), request, network, self._robots, self._cache, scheduler
        )

    def _request(
        self, url: Url, options: ReadOptions, conversion: ConversionOptions, call: Call
    ) -> PageRequest:
        if options.render and not self._settings.browser:
            raise FetchwellError(
                "invalid_option",
                "render needs a browser, and the operator has not enabled one.",
                "Read without render, or set browser = true (FETCHWELL_BROWSER=1) with the browser extra.",
            )
        robots = self._settings.robots if call.robots is None else call.robots
        earlier, credentials = _earlier(call), self._credentials_for(url, call)
        may_be_hosted = (
            not self._policy.has_rules  # A service would follow redirects out of sight of the rules.
            and options.scope == "main"
            and not (options.render or robots or self._settings.robots or call.before_request or credentials)
            and _is_what_a_service_gives(conversion)
        )
        source = source_at(self._sources, url, may_be_hosted=may_be_hosted)
        chosen = PAGE_ITSELF if conversion.raw or options.render else source.name if source else ""
        if source and source.gives_file(url):
            chosen = source.name
        variant = Variant(
            options.accept, options.follow_redirects, options.render, chosen, route_in(url.fragment)
        )
        max_bytes = self._settings.max_bytes
        max_document_bytes = self._settings.max_document_bytes if call.large_documents else max_bytes
        size_limit = SizeLimit(max_bytes, max_document_bytes, self._room_for_large_bodies)
        identity = identity_of(credentials, self._cache)
        return PageRequest(
            url, variant, robots, conversion, call, size_limit, earlier, credentials, identity, options.fresh
        )

    def _credentials_for(self, url: Url, call: Call) -> tuple[Credential, ...]:
        if call.anonymous or not self._policy.credentials:
            return ()
        return credentials_for(self._policy.credentials, _earlier(call), [url])

    async def _use(
        self,
        request: PageRequest,
        options: ReadOptions,
        use: Callable[[PageRequest, ReadOptions, Obtained, Deadline], Awaitable[T]],
    ) -> T:
        """Gets the download for `use`. If that finds a stored copy unusable, a new one is fetched."""
        call, deadline, fresh = request.call, Deadline(self._settings.timeout), options.fresh
        copy = None if fresh else await self._http_cache.find(request)
        is_fresh = copy is not None and self._http_cache.is_fresh(copy, any_age=call.any_age)
        if copy and (is_fresh or ((options.offset or call.reads_on) and self._http_cache.is_at_hand(copy))):
            await self._check(copy, request, deadline)
            try:
                with request.size_limit, contextlib.suppress(_PastTheEndError):
                    await request.size_limit.make_room_for(copy, deadline)
                    return await use(request, options, Obtained(copy, True, expired=not is_fresh), deadline)
            except UnusableCopyError:
                fresh = True
        # A call with hooks, validators or a size limit of its own shares its download with no other.
        own = (
            call.before_request,
            call.after_response,
            call.validators,
            call.large_documents,
            call.after_public,
        )
        flight = (self._http_cache.own_key(request), fresh, request.robots, own)
        with request.size_limit:
            obtained = await self._in_flight.join(
                flight, lambda: self._obtain(request, fresh, deadline), deadline
            )
            return await use(request, options, obtained, deadline)

    async def _check(self, copy: Download, request: PageRequest, deadline: Deadline) -> None:
        self._http_cache.check(copy, request)
        if request.robots:
            await self._robots.check_hops(copy.hops, deadline, request.credentials)

    async def _obtain(self, request: PageRequest, fresh: bool, deadline: Deadline) -> Obtained:
        self._policy.check_rules(request.url)
        patience = 0 if fresh else deadline.remaining / 2
        async with self._cache.lease(self._http_cache.key(request), patience):
            stored = await self._http_cache.find(request)
            usable = None
            if stored and not fresh:
                usable = await self._http_cache.with_content(stored, request, deadline)
            if usable and self._http_cache.is_fresh(usable):
                await self._check(usable, request, deadline)
                return Obtained(usable, cached=True)  # Another process has just fetched it.
            try:
                download, page, revalidated, _ = await self._download(request, usable, deadline)
            except FetchwellError as error:
                if stored and error.code in ("http_status", "too_large"):
                    await self._http_cache.drop(request, stored)
                raise
            walls = page.walls if page else ()
            if kept := is_worth_keeping(download) and not walls:
                items = await self._documents.items_for(download, page)
                await self._http_cache.put(request, download, items, stored)
            elif stored and not _confirms(download, request.call, stored):
                await self._http_cache.drop(request, stored)
        return Obtained(download, revalidated, kept, stored, walls)

    async def _download(self, request: PageRequest, stale: Download | None, deadline: Deadline) -> Fetched:
        with contextlib.suppress(NoRoomError):
            return await self._downloader().download(request, stale, deadline)
        await request.size_limit.wait_for_room(deadline)
        return await self._downloader().download(request, stale, deadline)

    async def _open(
        self, request: PageRequest, options: ReadOptions, obtained: Obtained, deadline: Deadline
    ) -> Loaded:
        download, conversion = obtained.download, request.conversion
        validators = request.call.validators
        if download.redirect_to or (download.status == 304 and validators and validators[0] == download.url):
            return Loaded(download, None, False, None, download.notes, deadline)
        converted = await self._documents.of(
            download, conversion, deadline, store=obtained.kept, fresh=options.fresh
        )
        if converted.walls and download.content is None:
            raise UnusableCopyError  # It was stored by a read that left it unjudged.
        offset = options.offset or request.call.reads_on
        if obtained.expired and offset >= len(converted.in_scope(options.scope).markdown):
            raise _PastTheEndError
        told = {note.code for note in (*download.notes, *converted.walls)}
        notes = download.notes + tuple(note for note in obtained.walls if note.code not in told)
        path = None
        if converted.whole.kind == "file" and not download.file_name:  # These options make a file of text.
            download = replace(download, file_name=self._cache.file_name(download.digest, ".bin"))
        if download.file_name:
            try:
                path = await self._cache.save(download)
                if path is None:
                    raise UnusableCopyError
            except OSError:
                notes += (_NOT_SAVED,)
        if not options.is_lookup or options.offset:
            notes += await self._change_notes(request, options, obtained, converted, deadline)
        return Loaded(download, converted, obtained.cached, path, notes, deadline)

    async def _change_notes(
        self,
        request: PageRequest,
        options: ReadOptions,
        obtained: Obtained,
        new: Converted,
        deadline: Deadline,
    ) -> tuple[Note, ...]:
        """For a later window: whether its text is that of the window before, in this client or the cache."""
        key, download = self._http_cache.own_key(request), obtained.download
        before = self._last_windows.get(key) or obtained.replaced
        self._last_windows.put(key, download.without_content())
        if not (offset := options.offset or request.call.reads_on):
            return ()
        if before is None:
            return () if obtained.cached else (_MAY_HAVE_CHANGED,)
        if before.digest == download.digest:
            return ()
        try:  # Many pages carry a nonce, so the markup can differ where the text does not.
            old = await self._documents.of(before, request.conversion, deadline, store=False)
        except UnusableCopyError:
            return (_MAY_HAVE_CHANGED,)
        old_text, new_text = old.in_scope(options.scope).markdown, new.in_scope(options.scope).markdown
        follows_a_log = offset >= len(old_text) and new_text.startswith(old_text)
        return () if old_text == new_text or follows_a_log else (_CHANGED,)


def _confirms(download: Download, call: Call, copy: Download) -> bool:
    """Whether it is a 304 to the caller's own validators, and those are the stored copy's too."""
    return download.status == 304 and call.validators == (copy.url, copy.etag, copy.last_modified)


def _earlier(call: Call) -> tuple[Url, ...]:
    return (reparse_url(call.began_at),) if call.began_at else ()


def _is_what_a_service_gives(conversion: ConversionOptions) -> bool:
    """A hosted service returns a page's main text, with its links and images."""
    ignored = conversion._replace(main_only=False, compact_links=False, verbatim_data=False, ocr_data="")
    return ignored == ConversionOptions()
