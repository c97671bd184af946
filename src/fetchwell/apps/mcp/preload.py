"""Loads what a first read needs while the client is idle, as it usually is for seconds after it connects.

The steps run on the event loop, because two threads that import the same packages can see them half
loaded. Each step is short, and none starts until the client has been silent for a moment.
"""

from __future__ import annotations

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator
from importlib import import_module
from typing import Any

from mcp.server import ServerRequestContext
from mcp.server.context import CallNext, HandlerResult

from fetchwell.client.client import Client
from fetchwell.tools.native import fetch_options

log = logging.getLogger(__name__)

_QUIET_SECONDS = 0.05
_MODULES = ("httpcore2", "fetchwell.load.downloader", "turbohtml", "numpy")
_SAMPLE = b"""<!doctype html><title>Pumps</title><style>.menu { display: none }</style>
<nav><ul><li><a href="/">Home</a></ul></nav><main><h1>Pumps</h1>
<p>Prime the <a href="/pump">pump</a> with <code>pump_prime</code> <em>before</em> it starts.
<h2 id="sizes">Sizes</h2><table><tr><th>Size<th>Flow<tr><td>Small<td>12</table>
<pre><code class="language-sh">pump start</code></pre></main><footer>Contact</footer>"""


class Preloader:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._heard = asyncio.Event()

    async def watch(self, ctx: ServerRequestContext[Any], call_next: CallNext) -> HandlerResult:
        """The server's middleware, through which each message from the client passes."""
        self._heard.set()
        return await call_next(ctx)

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        loading = asyncio.create_task(self._load())
        try:
            yield
        finally:
            loading.cancel()
            await asyncio.wait([loading])

    async def _load(self) -> None:
        await self._heard.wait()
        try:
            for module in _MODULES:
                await self._quiet()
                import_module(module)
            for arguments in ({}, {"query": "priming"}):
                await self._quiet()
                options = fetch_options(arguments)
                await self._client.read_bytes(_SAMPLE, "text/html", "https://example.com/", options)
        except Exception:  # A read that meets the same fault reports it to its caller.
            log.debug("Loading ahead failed.", exc_info=True)

    async def _quiet(self) -> None:
        await asyncio.sleep(0.001)  # Lets a message in that arrived during the last step.
        while self._heard.is_set():
            self._heard.clear()
            await asyncio.sleep(_QUIET_SECONDS)
