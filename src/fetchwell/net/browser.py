"""One warm Chromium with no network of its own, and a fresh context for each render."""

from __future__ import annotations

import asyncio
import contextlib
import os
import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from fetchwell.config.settings import Settings
from fetchwell.core.body import Body
from fetchwell.core.errors import FetchwellError, install_hint
from fetchwell.net.redirects import RedirectChain

if TYPE_CHECKING:
    from playwright.async_api import Browser as Chromium
    from playwright.async_api import BrowserContext, Playwright

    from fetchwell.net.rendering import IsShell, Rendered

_PROGRAMS = (
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "msedge"),
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
)
_RENDERS_AT_ONCE = 4
_CLOSE_SECONDS = 5

# What the page asks for is intercepted and fetched through the guard. Whatever escapes that
# (WebSockets, prefetches, the browser's own calls) goes to a proxy whose name resolves nowhere.
_NO_NETWORK = (
    "--proxy-server=http://no-network.invalid",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-gpu",
)


def find_chromium(setting: str | None) -> str:
    names = (str(Path(setting).expanduser()),) if setting else _PROGRAMS
    for path in filter(None, map(shutil.which, names)):
        # Windows looks in the working folder first, and an agent's project can hold any program.
        if setting or Path(path).is_absolute():
            return path
    where = "at browser_path" if setting else "on PATH"
    raise FetchwellError("unreadable", f"There is no Chromium {where}.", "Install it, or set browser_path.")


class Browser:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._slots = asyncio.Semaphore(_RENDERS_AT_ONCE)
        self._starting: asyncio.Task[Chromium] | None = None
        self._playwright: Playwright | None = None
        self._closing: set[asyncio.Task[None]] = set()

    async def render(self, body: Body, chain: RedirectChain, route: str, is_shell: IsShell) -> Rendered:
        """Run the scripts of a page that `chain` has just fetched. `route` is the #fragment that they see."""
        try:
            from playwright.async_api import Error as BrowserError

            from fetchwell.net.rendering import Rendering
        except ImportError:
            problem = "The browser setting needs the browser extra."
            raise FetchwellError("unreadable", problem, install_hint("browser")) from None
        try:
            async with chain.deadline.queue(self._slots), chain.deadline.stage("rendering the page"):
                opening = asyncio.create_task(self._new_context())
                try:
                    context = await asyncio.shield(opening)
                    return await Rendering(body, chain, self._settings.max_bytes).run(
                        context, route, is_shell
                    )
                finally:
                    closing = asyncio.create_task(_close(opening))
                    self._closing.add(closing)
                    closing.add_done_callback(self._closing.discard)
        except BrowserError as error:
            hint = "Run `fetchwell doctor`, or read without render."
            raise FetchwellError(
                "unreadable", "The browser failed:", hint, quote=error.message[:300]
            ) from None

    async def _new_context(self) -> BrowserContext:
        task = self._starting
        if task is None or (task.done() and (task.exception() or not task.result().is_connected())):
            task = self._starting = asyncio.create_task(self._start())
        chromium = await task
        return await chromium.new_context(
            user_agent=self._settings.user_agent, service_workers="block", accept_downloads=False
        )

    async def _start(self) -> Chromium:
        from playwright.async_api import async_playwright

        program = find_chromium(self._settings.browser_path)
        self._playwright = self._playwright or await async_playwright().start()
        as_root = hasattr(os, "geteuid") and os.geteuid() == 0  # Chromium's sandbox refuses root.
        return await self._playwright.chromium.launch(
            executable_path=program, args=_NO_NETWORK, chromium_sandbox=not as_root
        )

    async def aclose(self) -> None:
        await asyncio.gather(*self._closing)
        if self._playwright:
            await self._playwright.stop()  # Closes the browser too.
        self._playwright = self._starting = None


async def _close(opening: asyncio.Task[BrowserContext]) -> None:
    """Runs beside the call, so that a page that loops for ever cannot hold it past its deadline."""
    with contextlib.suppress(Exception):  # The call has reported any failure already.
        await asyncio.wait_for((await opening).close(), _CLOSE_SECONDS)
