"""Follows a URL to its content: policy, one guarded request, convert, and round again where it leads on."""

from __future__ import annotations

import contextlib
import hashlib
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from fetchwell.cache.cache import Cache
from fetchwell.config.options import ACCEPT_HEADERS
from fetchwell.config.settings import Settings
from fetchwell.conversion.formats import format_of
from fetchwell.conversion.media import Payload
from fetchwell.core.body import Body, ConversionOptions, Hop
from fetchwell.core.deadline import Deadline
from fetchwell.core.document import Document, Format
from fetchwell.core.download import Download
from fetchwell.core.errors import ErrorResponse, FetchwellError, Note
from fetchwell.load import walls
from fetchwell.load.documents import Converted, Documents
from fetchwell.load.freshness import freshness_of, renewed
from fetchwell.load.request import PageRequest, route_in
from fetchwell.load.robots import Robots
from fetchwell.load.size_limit import DOCUMENT_FORMATS
from fetchwell.load.sourcing import Sourced, Sourcing
from fetchwell.net.browser import Browser
from fetchwell.net.guard import Route
from fetchwell.net.logins import Login
from fetchwell.net.redirects import Network, RedirectChain, Validators
from fetchwell.net.transport import REDIRECT_STATUSES, Message
from fetchwell.policy.credentials import Credential, is_under
from fetchwell.policy.urls import Url, parse_target, reparse_url
from fetchwell.sources.hosted import Hosted
from fetchwell.sources.reading import UnchangedError
from fetchwell.sources.source import Source

_PARTIAL = Note("partial", "The body was cut short, so its end is missing. Ask again to retry.")
_EXCERPT_CONVERSION = ConversionOptions(main_only=True, links=False, images=False, html_only=True)


class Fetched(NamedTuple):
    download: Download
    page: Converted | None = None
    """The HTML page itself, which was converted to judge it."""
    revalidated: bool = False
    format: Format | None = None


class Downloader:
    def __init__(
        self,
        settings: Settings,
        network: Network,
        sources: Sequence[Source],
        cache: Cache,
        documents: Documents,
        robots: Robots,
    ) -> None:
        self.network = network
        self._settings = settings
        self._sources = sources
        self._cache = cache
        self._documents = documents
        self._robots = robots
        self._browser = Browser(settings)

    async def download(self, request: PageRequest, stale: Download | None, deadline: Deadline) -> Fetched:
        async def ask_robots(route: Route, credentials: Sequence[Credential]) -> None:
            rules = await self._robots.rules_for(route.url, deadline, credentials, public=route.public)
            rules.check(route.url)

        chain = RedirectChain(
            self.network,
            deadline,
            request.variant.follow_redirects,
            public=request.call.after_public,
            permit=ask_robots if request.robots else None,
            before_request=request.call.before_request,
            after_response=request.call.after_response,
            validators=_validators(request, stale),
            check_size=request.size_limit.check,
            login=Login(request.credentials),
            earlier=request.earlier,
        )
        sourcing = Sourcing(self._sources, request, stale, chain, self._cache, self._documents.scheduler)
        try:
            fetched = await self._follow(request, stale, chain, sourcing)
        except UnchangedError:
            assert stale  # Only its validators make a request conditional.
            return Fetched(renewed(stale, chain.hops, chain.headers_seen), revalidated=True)
        except FetchwellError as error:
            raise sourcing.explained(error) from None
        self.network.policy.check_unfiltered(fetched.download)
        download = sourcing.marked(fetched.download)
        if request.credentials:
            download = replace(download, has_credential=True, notes=(*download.notes, *chain.login.notes()))
        return fetched._replace(download=download)

    async def _follow(
        self, request: PageRequest, stale: Download | None, chain: RedirectChain, sourcing: Sourcing
    ) -> Fetched:
        url, message = request.url, Message({"accept": ACCEPT_HEADERS[request.variant.accept]})
        while True:
            body = Body(str(url), 301, {}, b"")  # A source that says that the page has moved stands for this.
            outcome: Fetched | Sourced | Url | None = await sourcing.by_address(url)
            if outcome is None:
                body, target = await chain.step(url, message)
                if chain.is_unchanged(body):
                    if stale:
                        raise UnchangedError
                    # The validators were the caller's own, and an empty body has nothing to judge.
                    return self._received(body, chain.hops, chain.headers_seen, [*chain.notes])
                outcome = target or await self._arrive(request, body, chain, sourcing)
            if isinstance(outcome, Sourced):
                return self._from_source(outcome, chain, is_hosted=sourcing.taken_by == Hosted.name)
            if isinstance(outcome, Fetched):
                return outcome
            if not chain.turn_to(outcome):
                return self._redirect(request, body, chain, outcome)
            url = outcome

    async def _arrive(
        self, request: PageRequest, body: Body, chain: RedirectChain, sourcing: Sourcing
    ) -> Fetched | Sourced | Url:
        """What a final response holds, or where its markup or scripts lead on to."""
        deadline, here = chain.deadline, reparse_url(body.url)
        login_hint = self._login_hint(chain, body)
        if body.status >= 400 or body.status in REDIRECT_STATUSES:
            error_page = await self._documents.convert(
                body.content, body.content_type, body.url, _EXCERPT_CONVERSION, deadline
            )
            if error_page.whole.format == "html" and (
                found := await sourcing.by_markup(body, error_page.whole)
            ):
                return found
            error = walls.status_error(body, error_page.main, request.url, login_hint)
            if body.status == 403 and chain.carried and not error.notes:
                error.hint = login_hint
            error.response = ErrorResponse(body, tuple(chain.hops))
            raise error
        notes = [*chain.notes, *walls.wall_notes(body, login_hint)]
        notes += walls.sign_in_notes(request.url, here, login_hint)
        notes += walls.status_notes(body) + [_PARTIAL] * body.partial
        fetched = await self._judge(request, body, chain, notes)
        if fetched.format in ("json", "yaml") and not body.partial:
            return await sourcing.by_data(body) or fetched
        if fetched.format != "html":
            return fetched
        document = fetched.page.whole if fetched.page else None
        if onward := _target(document.moved_to if document else "", here):
            return onward
        if found := await sourcing.by_markup(body, document):
            return found
        if not self._settings.browser:
            return fetched
        route = _route(chain.fragment or request.url.fragment, document)
        is_hopeless = any(note.lacks_content for note in notes)
        if request.variant.render or ((route or walls.is_shell(document)) and not is_hopeless):
            return await self._render(request, body, chain, notes, route)
        return fetched

    async def _render(
        self, request: PageRequest, body: Body, chain: RedirectChain, notes: list[Note], route: str
    ) -> Fetched | Url:
        async def is_shell(shown: Body) -> bool:
            page = (await self._judge(request, shown, chain, [])).page
            return walls.is_shell(page and page.whole)

        rendered = await self._browser.render(body, chain, route, is_shell)
        if onward := _target(rendered.moved_to, reparse_url(body.url)):
            return onward
        notes = notes + rendered.notes + [walls.STILL_EMPTY] * await is_shell(rendered.body)
        fetched = await self._judge(request, rendered.body, chain, notes)
        return fetched._replace(download=replace(fetched.download, is_route=bool(route)))

    async def _judge(
        self, request: PageRequest, body: Body, chain: RedirectChain, notes: list[Note]
    ) -> Fetched:
        fetched = self._received(body, chain.hops, chain.headers_seen, notes)
        conversion = request.judging_conversion(fetched.download) if fetched.format == "html" else None
        if conversion is None:
            return fetched
        try:
            page = await self._documents.of(fetched.download, conversion, chain.deadline, store=False)
        except FetchwellError as error:
            if error.code != "too_large":
                raise
            return fetched  # A caller who shares it may want it raw, or without links.
        download = fetched.download
        if page.walls and not any(note.code == "login_wall" for note in notes):
            form = walls.form_notes(page.whole, self._login_hint(chain, body))
            download = replace(download, notes=(*notes, *form))
        return fetched._replace(download=download, page=page)

    def _login_hint(self, chain: RedirectChain, body: Body) -> str:
        """A redirect to sign in refuses an entry, while a 401 outside its prefix is about another login."""
        sent, way = chain.login.sent_for, (*chain.way, reparse_url(body.url))
        prefixes = [entry.prefix for entry in self.network.policy.credentials]
        on_the_way = [str(prefix) for prefix in prefixes if any(is_under(url, prefix) for url in way)]
        refused = sent if chain.carried or body.status != 401 else []
        return walls.hint_for_login(refused, [prefix for prefix in on_the_way if prefix not in sent])

    def _from_source(self, sourced: Sourced, chain: RedirectChain, *, is_hosted: bool) -> Fetched:
        content, reply = sourced.content, sourced.content.body
        as_page = replace(reply, url=str(sourced.page), headers={"content-type": reply.content_type})
        fetched = self._received(as_page, chain.hops, chain.headers_seen, [*chain.notes, *content.notes])
        validators = (reply.url, reply.headers.get("etag", ""), reply.headers.get("last-modified", ""))
        download = replace(
            fetched.download,
            source_validators=validators,
            next_url=content.next_url,
            is_route=content.is_route,
            hosted=is_hosted,
            fetched_at=content.fetched_at or fetched.download.fetched_at,
        )
        if content.lifetime is not None and download.storage != "memory":
            download = replace(download, lifetime=content.lifetime, shared_lifetime=None)
        return fetched._replace(download=download)

    def _redirect(self, request: PageRequest, body: Body, chain: RedirectChain, target: Url) -> Fetched:
        notes = chain.notes + walls.sign_in_notes(request.url, target, self._login_hint(chain, body))
        download = self._received(body, chain.hops, [], notes).download
        return Fetched(replace(download, redirect_to=target.with_fragment))

    def _received(
        self, body: Body, hops: list[Hop], headers_seen: list[dict[str, str]], notes: list[Note]
    ) -> Fetched:
        payload = Payload(body.content, body.content_type, body.url)
        format, digest = format_of(payload), hashlib.sha256(body.content).hexdigest()
        lifetime, storage, shared_lifetime = freshness_of(headers_seen)
        download = Download(
            url=body.url,
            fragment=body.fragment,
            status=body.status,
            content_type=body.content_type,
            size=len(body.content),
            digest=digest,
            hops=tuple(hops),
            fetched_at=time.time(),
            etag=body.headers.get("etag", ""),
            last_modified=body.headers.get("last-modified", ""),
            robots_tag=body.headers.get("x-robots-tag", ""),
            lifetime=lifetime,
            shared_lifetime=shared_lifetime,
            storage=storage,
            is_document=format.name in DOCUMENT_FORMATS,
            notes=tuple(notes),
            file_name=self._cache.file_name(digest, payload.suffix) if format.saved else "",
            content=body.content,
        )
        return Fetched(download, format=format.name)

    async def aclose(self) -> None:
        await self._browser.aclose()
        await self.network.transport.aclose()


def _validators(request: PageRequest, stale: Download | None) -> Validators | None:
    if stale:
        return Validators(stale.url, stale.etag, stale.last_modified)
    return Validators(*request.call.validators) if request.call.validators else None


def _route(fragment: str, document: Document | None) -> str:
    """The fragment, if it is for the page's scripts. An API's manual may have anchors such as `/users`."""
    route = route_in(fragment)
    return "" if route and document and any(route in block.anchors for block in document.blocks) else route


def _target(link: str, here: Url) -> Url | None:
    """Where a page's own link leads, unless that is nowhere that can be fetched, or the page itself."""
    with contextlib.suppress(FetchwellError):
        if link and str(url := parse_target(link)) != str(here):
            return url
    return None
