"""A page that is open in the browser: waits until it has settled, scrolls it, and takes its HTML.

The machine may be busy, so a short silence proves little. The page itself says whether it has timers
running (page_scripts/activity.js), and the browser reports each request as the page makes it. Both come
over one DevTools session and so in order: once a timer is seen to have fired, its request is known too.
"""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable
from importlib.resources import files
from typing import Any, NamedTuple

from playwright.async_api import BrowserContext, CDPSession, Page
from playwright.async_api import Error as BrowserError

_SCRIPT = "".join(
    (files("fetchwell.net") / "page_scripts" / name).read_text("utf-8")
    for name in ("activity.js", "virtual_lists.js", "scrolling.js")
)
_BRING_CONTENT = ("Script", "XHR", "Fetch")
_QUIET_SECONDS = 0.06
_PATIENCE_SECONDS = 3.0
"""How long a page's timers may run with no effect before they are taken to run for ever."""
_PATIENCE_WITH_ENDLESS_TIMERS_SECONDS = 0.3
_SCREENS_A_PAGE = 4
_TALLEST_SCREEN_PIXELS = 5000


class _State(NamedTuple):
    chars: int
    is_loading: bool
    has_work: bool
    has_scroll_work: bool


class Tab:
    def __init__(self, page: Page, session: CDPSession, is_fetching: Callable[[], bool]) -> None:
        """`is_fetching` says whether a request of the page's is waiting for its server."""
        self.page = page
        self._session = session
        self._is_fetching = is_fetching
        self._open_requests: set[str] = set()
        self._request_events = 0
        self._has_endless_timers = False
        session.on("Network.requestWillBeSent", self._request_began)
        session.on("Network.loadingFinished", self._request_ended)
        session.on("Network.loadingFailed", self._request_ended)

    @classmethod
    async def open(cls, context: BrowserContext, is_fetching: Callable[[], bool]) -> Tab:
        await context.add_init_script(_SCRIPT)
        page = await context.new_page()
        session = await context.new_cdp_session(page)
        await session.send("Network.enable")
        return cls(page, session, is_fetching)

    def _request_began(self, event: dict[str, Any]) -> None:
        # A worker's script has no loader, and its end is reported to the worker alone.
        if event.get("type") in _BRING_CONTENT and event["loaderId"]:
            self._open_requests.add(event["requestId"])
            self._request_events += 1

    def _request_ended(self, event: dict[str, Any]) -> None:
        if event["requestId"] in self._open_requests:
            self._open_requests.remove(event["requestId"])
            self._request_events += 1

    async def settle(self, give_up: float) -> bool:
        """Wait until the page has loaded, its text stands still and it has nothing more to do."""
        seen: tuple[int, int] | None = None
        busy_at = checked_at = time.monotonic()
        waited = 0.0
        while checked_at < give_up:
            state = await self._state()
            now = time.monotonic()
            if state.is_loading or seen is None or state.chars != seen[0]:
                busy_at, waited = now, 0.0
            elif self._is_fetching() or self._request_events != seen[1]:
                busy_at = now  # A request only pauses the wait, or a page that polls would never settle.
            else:
                waited += now - checked_at
            seen, checked_at = (state.chars, self._request_events), now
            if now - busy_at > _QUIET_SECONDS:
                if not (state.has_work or self._open_requests):
                    return True
                if waited > self._patience(state):
                    self._has_endless_timers = True
                    self._open_requests.clear()
                    return True
        self._has_endless_timers = True
        return False

    def _patience(self, state: _State) -> float:
        is_routine = self._has_endless_timers and not (state.has_scroll_work or self._open_requests)
        return _PATIENCE_WITH_ENDLESS_TIMERS_SECONDS if is_routine else _PATIENCE_SECONDS

    async def chars(self) -> int:
        return int(await self._run("document.documentElement.textContent.length"))

    async def progress(self) -> tuple[int, int]:
        """A value that changes when the page changes its text or makes a request."""
        return await self.chars(), self._request_events

    async def goes_on(self, before: tuple[int, int], give_up: float) -> bool:
        while await self.progress() == before:
            if time.monotonic() > give_up:
                return False
            await asyncio.sleep(_QUIET_SECONDS)
        return True

    async def notices_scrolling(self) -> bool:
        return bool(await self._run("__fetchwell.noticesScrolling()"))

    async def scroll(self, give_up: float, max_chars: int) -> bool:
        """Scroll until nothing more loads, and say whether that point was reached."""
        await self._run("__fetchwell.stopPainting()")
        # A taller window gets through a long page in fewer frames. It stays shorter than the page,
        # because a page that cannot be scrolled would load nothing.
        page_height = await self._run("document.documentElement.scrollHeight")
        height = min(page_height // _SCREENS_A_PAGE, _TALLEST_SCREEN_PIXELS)
        if (window := self.page.viewport_size) and height > window["height"]:
            await self.page.set_viewport_size({"width": window["width"], "height": height})
        while time.monotonic() < give_up:
            step = await self._run(f"__fetchwell.scrollOn({max_chars})")
            if step in ("done", "endless"):
                return bool(step == "done")
            if step == "at_end" or (step == "listing" and self._open_requests):
                await self.settle(give_up)
        return False

    async def html(self, limit: int) -> bytes:
        """Longer than `limit` if the page is, but not by much."""
        return str(await self._run(f"__fetchwell.html({limit})")).encode()

    async def _state(self) -> _State:
        return _State(**await self._run("__fetchwell.state()"))

    async def _run(self, expression: str) -> Any:
        options = {"expression": expression, "awaitPromise": True, "returnByValue": True}
        reply = await self._session.send("Runtime.evaluate", options)
        if "exceptionDetails" in reply:
            raise BrowserError(reply["result"].get("description", "A script failed."))
        return reply["result"].get("value")
