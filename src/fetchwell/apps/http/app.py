"""The ASGI application: each request is admitted, read, answered, counted and logged here."""

from __future__ import annotations

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.routing import Router
from starlette.types import Receive, Scope, Send

from fetchwell.apps.http import logs, metrics
from fetchwell.apps.http.access import Access
from fetchwell.apps.http.connection import Connection
from fetchwell.apps.http.exchange import Exchange
from fetchwell.apps.http.memory import returning_free_memory
from fetchwell.apps.http.peers import Peers
from fetchwell.apps.http.replies import Refusal, error_reply
from fetchwell.apps.http.routes import FILES_PREFIX, HttpRoute, route_for
from fetchwell.apps.mcp.server import MCP_TIMEOUT_SECONDS, build_server
from fetchwell.client.client import Client
from fetchwell.config.settings import Settings
from fetchwell.core.errors import FetchwellError
from fetchwell.tools.dialects.registry import load_dialect

log = logging.getLogger(__name__)

_BUG = Refusal(
    500, "internal", "The service failed on this request.", "Its log has the cause; please report it."
)


class Service:
    def __init__(self, settings: Settings, dialect: str | None = None, workers: int = 1) -> None:
        # All endpoints share one client with /mcp, and proxies too commonly give up at 60 s.
        settings = settings.with_preset(timeout=MCP_TIMEOUT_SECONDS)
        self._access = Access(settings)
        self._free_places = settings.max_requests
        self._large_replies = asyncio.Lock()
        new_client = partial(Client, file_link=_file_link, siblings=workers, shared=True)
        self._client = new_client(settings)
        tools = load_dialect(dialect)
        # A dialect's preset is for its tools, not for the other endpoints.
        self._tools_client = (
            new_client(settings.with_preset(**tools.preset)) if tools.preset else self._client
        )
        server = build_server(self._tools_client, tools)
        self._mcp = StreamableHTTPSessionManager(server, json_response=True, stateless=True)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await Router(lifespan=self._running).lifespan(scope, receive, send)
            return
        started = time.perf_counter()
        route = route_for(scope["method"], scope["path"])
        exchange = Exchange(scope, self._client, self._mcp.handle_request, self._large_replies)
        connection = Connection(receive, send)
        try:
            self._access.check(scope["method"], exchange.headers, route.audience)
            route.check_method(scope["method"])
            await self._answer(route, exchange, connection)
        except (Refusal, FetchwellError) as error:
            await _fail(error, exchange, connection)
        except Exception:
            log.exception("A request failed")
            await _fail(_BUG, exchange, connection)
        seconds = time.perf_counter() - started
        metrics.count(route.name, connection.status, exchange.outcome, seconds)
        logs.request(route.name, connection.status, exchange, seconds)

    async def _answer(self, route: HttpRoute, exchange: Exchange, connection: Connection) -> None:
        # The body comes first, so that a caller who is slow to send it takes up no place.
        if exchange.scope["method"] == "POST":
            exchange.body = await connection.read_body(exchange.headers)
        if self._free_places <= 0 and not route.monitors:
            raise Refusal(
                429,
                "overloaded",
                "The service has as many requests in hand as max_requests allows.",
                "Try again in a second.",
                {"retry-after": "1"},
            )
        self._free_places -= 1
        try:
            with connection:
                reply = await route.handler(exchange)
                await reply(exchange.scope, connection.receive, connection.send)
        finally:
            self._free_places += 1

    @asynccontextmanager
    async def _running(self, _app: object) -> AsyncIterator[dict[str, Peers]]:
        """What this yields is the lifespan's state, in which the protocol finds `peers`."""
        peers = Peers(self._client.settings.max_requests)
        async with self._client, self._tools_client, self._mcp.run():
            with peers.watched(), returning_free_memory():
                yield {"peers": peers}


async def _fail(error: Refusal | FetchwellError, exchange: Exchange, connection: Connection) -> None:
    exchange.outcome = error.code
    if not connection.answered:
        reply = error_reply(error, exchange.subject, exchange.vocabulary)
        await reply(exchange.scope, connection.receive, connection.send)


def _file_link(path: Path) -> str:
    return FILES_PREFIX + path.name
