"""One render: answers the page's requests through the guard, waits until it settles, takes its HTML."""

from __future__ import annotations

import asyncio
import contextlib
import time
from dataclasses import replace
from typing import NamedTuple

from playwright.async_api import BrowserContext, Page, Request, Route
from playwright.async_api import Error as BrowserError

from fetchwell.core.body import Body, media_type_of
from fetchwell.core.errors import FetchwellError, Note, too_large
from fetchwell.net.redirects import RedirectChain
from fetchwell.net.transport import Message
from fetchwell.policy.urls import parse_target, reparse_url

_WANTED = ("document", "script", "stylesheet", "xhr", "fetch", "other")
_DATA = ("xhr", "fetch")
_BRING_CONTENT = (*_DATA, "script")
_MAX_REQUESTS = 500
_TOTAL_IN_BODIES = 5
"""All that a page loads may come to this many times `max_bytes`."""
_LONGEST_SETTLE_SECONDS = 15
_QUIET_SECONDS = 0.06
_QUIET_WITH_TIMERS_SECONDS = 3
_OURS_TO_SET = ("host", "connection", "accept-encoding", "content-length", "user-agent")
_UNDONE = ("content-encoding", "content-length", "transfer-encoding", "refresh")

# A page with a short timer running may be about to show its content.
_COUNT_TIMERS = """(() => {
  const timers = new Set(), {setTimeout: set, clearTimeout: clear, setInterval: repeat} = window;
  const track = (id, delay) => { if (!(delay > 3000)) timers.add(id); return id; };
  window.setTimeout = (run, delay, ...rest) => {
    const id = track(set(run, delay, ...rest), delay);
    set(() => timers.delete(id), delay);
    return id;
  };
  window.setInterval = (run, delay, ...rest) => track(repeat(run, delay, ...rest), delay);
  window.clearTimeout = window.clearInterval = id => { timers.delete(id); clear(id); };
  Object.defineProperty(window, "__fetchwellTimers", {get: () => timers.size});
})()"""
_STATE = """() => [document.documentElement.textContent.length,
  document.readyState != "complete", window.__fetchwellTimers > 0]"""
_HTML = """limit => {
  const shadowRoots = [], unseen = [document];
  while (unseen.length)
    for (const {shadowRoot} of unseen.pop().querySelectorAll("*"))
      if (shadowRoot) { shadowRoots.push(shadowRoot); unseen.push(shadowRoot); }
  for (const fallback of document.querySelectorAll("noscript")) fallback.remove();
  const root = document.documentElement, start = root.cloneNode().outerHTML.replace(/<\\/html>$/, "");
  return ("<!doctype html>" + start + root.getHTML({shadowRoots})).slice(0, limit + 1);
}"""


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
        self._page: Page | None = None
        self._opened = False
        self._moved_to = ""
        self._loading: set[asyncio.Task[Body | None]] = set()
        self._requests = self._bytes = 0
        self._refused: list[str] = []

    async def run(self, context: BrowserContext) -> Rendered:
        await context.route("**/*", self._answer)
        await context.add_init_script(_COUNT_TIMERS)
        page = self._page = await context.new_page()
        try:
            await page.goto(self._body.url, wait_until="commit", timeout=0)
            settled = await self._settle(page)
            content = str(await page.evaluate(_HTML, self._max_bytes)).encode(errors="replace")
        except BrowserError:
            if not self._moved_to:
                raise
        finally:
            for task in self._loading:
                task.cancel()
        if self._moved_to:
            return Rendered(self._body, [], self._moved_to)
        if len(content) > self._max_bytes:
            raise too_large(self._max_bytes)
        if self._refused:  # The next read should try again, while this read's later windows still join.
            self._chain.headers_seen.append({"cache-control": "no-store"})
        headers = {"content-type": "text/html; charset=utf-8"}
        return Rendered(replace(self._body, headers=headers, content=content), self._notes(settled))

    def _notes(self, settled: bool) -> list[Note]:
        notes = [Note("rendered", "A browser ran the page's JavaScript.")]
        if not settled:
            notes.append(
                Note("unsettled", "The page was still loading or changing, so it may be incomplete.")
            )
        if self._refused:
            words = (
                f"{len(self._refused)} of the page's requests failed or were refused, "
                "so it may be incomplete. The first that failed:"
            )
            notes.append(Note("requests_failed", words, self._refused[0]))
        return notes

    async def _settle(self, page: Page) -> bool:
        give_up = time.monotonic() + min(_LONGEST_SETTLE_SECONDS, self._chain.deadline.remaining / 2)
        last_length = last_requests = None
        changed_at = busy_at = 0.0
        while not self._moved_to and time.monotonic() < give_up:
            length, loading, timers = await page.evaluate(_STATE)
            now = time.monotonic()
            if loading or length != last_length:
                last_length, changed_at, busy_at = length, now, now
            if self._loading or self._requests != last_requests:
                last_requests, busy_at = self._requests, now
            # Requests do not restart the longer wait, or a page that polls would never settle.
            if now - busy_at > _QUIET_SECONDS and (
                not timers or now - changed_at > _QUIET_WITH_TIMERS_SECONDS
            ):
                return True
            await asyncio.sleep(_QUIET_SECONDS / 3)
        return False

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
        if request.is_navigation_request() and self._page and request.frame == self._page.main_frame:
            if not self._opened:
                self._opened = True
                return self._body
            if request.url != self._body.url:
                self._moved_to = request.url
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
