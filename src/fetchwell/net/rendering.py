"""One render: opens the page, answers its requests through the guard, and says how whole the result is."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import unquote

from playwright.async_api import BrowserContext, Request, Route
from playwright.async_api import Error as BrowserError

from fetchwell.core.body import Body, media_type_of
from fetchwell.core.errors import FetchwellError, Note, too_large
from fetchwell.net.redirects import RedirectChain
from fetchwell.net.tab import Tab
from fetchwell.net.transport import Message
from fetchwell.policy.urls import parse_target, reparse_url

_WANTED = ("document", "script", "stylesheet", "xhr", "fetch", "other")
_DATA = ("xhr", "fetch")
_BRING_CONTENT = (*_DATA, "script")
_MAX_REQUESTS = 500
_TOTAL_IN_BODIES = 5
"""All that a page loads may come to this many times `max_bytes`."""
_LONGEST_SETTLE_SECONDS = 15
_LONGEST_SCROLL_SECONDS = 15
_PATIENCE_WITH_SHELL_SECONDS = 5
_LEAST_LOSS_CHARS, _LEAST_LOSS_SHARE = 500, 0.1
"""Scrolling that takes away less text than this has only replaced placeholders."""
_OURS_TO_SET = ("host", "connection", "accept-encoding", "content-length", "user-agent")
# With no-store, Chromium never reports the end of a response whose body the page does not read.
_UNDONE = ("content-encoding", "content-length", "transfer-encoding", "refresh", "cache-control")

_RENDERED = Note("rendered", "A browser ran the page's JavaScript.")
_UNSETTLED = Note("unsettled", "The page was still loading or changing, so it may be incomplete.")
_MORE_ON_SCROLLING = Note(
    "truncated",
    "The browser stopped scrolling before the page's end, so more may remain. "
    "Look for the site's numbered pages, search, feed or API.",
)

IsShell = Callable[[Body], Awaitable[bool]]
"""Whether a page's HTML still lacks its content."""


class Rendered(NamedTuple):
    body: Body
    notes: list[Note]
    moved_to: str = ""
    """Where a script sent the whole page. That is a redirect, for the chain to judge."""


class Rendering:
    def __init__(self, body: Body, chain: RedirectChain, max_bytes: int) -> None:
        self._body = body
        self._chain = chain
        self._max_bytes = max_bytes
        self._tab: Tab | None = None
        self._opened = self._is_scrolling = False
        self._moved_to = ""
        self._loading: set[asyncio.Task[Body | None]] = set()
        self._requests = self._bytes = 0
        self._refused: list[str] = []

    async def run(self, context: BrowserContext, route: str, is_shell: IsShell) -> Rendered:
        await context.route("**/*", self._answer)
        tab = self._tab = await Tab.open(context, lambda: bool(self._loading))
        address = reparse_url(self._body.url)._replace(fragment=route).with_fragment
        try:
            await tab.page.goto(address, wait_until="commit", timeout=0)
            unscrolled, settled = await self._wait_for_content(tab, is_shell)
            # The page's router may have gone on to another route. Scrolling can change it too.
            fragment = (unquote(tab.page.url.partition("#")[2]) or route) if route else self._body.fragment
            seconds = _LONGEST_SCROLL_SECONDS if settled else _LONGEST_SCROLL_SECONDS / 3
            body, scrolled = await self._scroll(tab, unscrolled, seconds)
        except BrowserError:
            if not self._moved_to:
                raise
        finally:
            for task in self._loading:
                task.cancel()
        if self._moved_to:
            return Rendered(self._body, [], self._moved_to)
        notes = [_RENDERED]
        if not (settled and scrolled):
            notes.append(_MORE_ON_SCROLLING if settled else _UNSETTLED)
        if self._refused:  # The next read should try again, while this read's later windows still join.
            self._chain.headers_seen.append({"cache-control": "no-store"})
            words = (
                f"{len(self._refused)} of the page's requests failed or were refused, "
                "so it may be incomplete. The first that failed:"
            )
            notes.append(Note("requests_failed", words, self._refused[0]))
        return Rendered(replace(body, fragment=fragment), notes)

    async def _wait_for_content(self, tab: Tab, is_shell: IsShell) -> tuple[Body, bool]:
        """The page, and whether it settled. One that is quiet and yet empty may be waiting for a worker."""
        give_up = self._end_of(_LONGEST_SETTLE_SECONDS)
        while await tab.settle(give_up):
            before, body = await tab.progress(), await self._snapshot(tab)
            patience = min(give_up, time.monotonic() + _PATIENCE_WITH_SHELL_SECONDS)
            if not (await is_shell(body) and await tab.goes_on(before, patience)):
                return body, True
        return await self._snapshot(tab), False

    async def _scroll(self, tab: Tab, unscrolled: Body, seconds: float) -> tuple[Body, bool]:
        """The page, and whether it was scrolled to its end. What was there before is never lost by this."""
        self._is_scrolling = True
        if not await tab.notices_scrolling():
            return unscrolled, True
        try:
            before = await tab.chars()
            is_whole = await tab.scroll(self._end_of(seconds), self._max_bytes // 2)
            body = await self._snapshot(tab)
            if await tab.chars() > before - max(_LEAST_LOSS_CHARS, before * _LEAST_LOSS_SHARE):
                return body, is_whole
        except (BrowserError, FetchwellError):  # The page broke our scripts, or outgrew the size limit.
            pass
        return unscrolled, False

    def _end_of(self, seconds: float) -> float:
        return time.monotonic() + min(seconds, self._chain.deadline.remaining / 2)

    async def _snapshot(self, tab: Tab) -> Body:
        content = await tab.html(self._max_bytes)
        if len(content) > self._max_bytes:
            raise too_large(self._max_bytes)
        return replace(self._body, headers={"content-type": "text/html; charset=utf-8"}, content=content)

    async def _answer(self, route: Route) -> None:
        with contextlib.suppress(BrowserError, asyncio.CancelledError):  # The render may have ended.
            body = await self._body_for(route.request)
            if body is None:
                await route.abort("aborted")
                return
            headers = {name: value for name, value in body.headers.items() if name not in _UNDONE}
            # Playwright would otherwise add a header that lets any origin read the response.
            source = reparse_url(body.url)
            headers.setdefault("access-control-allow-origin", f"{source.scheme}://{source.authority}")
            if not media_type_of(body.content_type) and body is self._body:
                headers["content-type"] = "text/html"
            await route.fulfill(status=body.status, headers=headers, body=body.content)

    async def _body_for(self, request: Request) -> Body | None:
        if request.is_navigation_request() and self._tab and request.frame == self._tab.page.main_frame:
            if not self._opened:
                self._opened = True
                return self._body
            if request.url != self._body.url and not self._is_scrolling:
                self._moved_to = request.url
                await self._tab.page.close()  # This ends any wait for the page.
            return None
        if request.resource_type not in _WANTED or request.method not in ("GET", "POST"):
            return None
        task = asyncio.create_task(self._load(request))
        self._loading.add(task)
        try:
            body = await task
            if body and body.status >= 400 and request.resource_type in _BRING_CONTENT:
                self._refused.append(f"{body.url[:300]} answered {body.status}.")
            return body
        except FetchwellError as error:
            self._refused.append(error.message)
            return None
        finally:
            self._loading.discard(task)

    async def _load(self, request: Request) -> Body | None:
        self._requests += 1
        if self._requests > _MAX_REQUESTS or self._bytes > _TOTAL_IN_BODIES * self._max_bytes:
            raise FetchwellError("too_large", "The page loads too much.", "Read it without render.")
        url = parse_target(request.url)
        page = self._chain
        if not page.network.policy.follows(reparse_url(self._body.url), url, across_sites=True):
            raise FetchwellError("blocked", f"{url.authority} needs approval.", "Ask for it directly.")
        headers = {name: value for name, value in request.headers.items() if name not in _OURS_TO_SET}
        chain = RedirectChain(
            page.network,
            page.deadline,
            across_sites=True,
            public=page.public,
            login=page.login,
            earlier=page.way,
        )
        body = await chain.walk(url, Message(headers, request.method, request.post_data_buffer))
        if request.resource_type == "document" and not set(page.carried) <= set(chain.carried):
            return None  # A frame from outside the prefix could aim the page's credentials with its scripts.
        if chain.handed_back:
            raise FetchwellError(
                "blocked", f"{chain.handed_back.authority} needs approval.", "Ask for it directly."
            )
        self._bytes += len(body.content)
        if request.resource_type in _DATA:
            page.headers_seen += chain.headers_seen
        return body
