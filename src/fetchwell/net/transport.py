"""Sends one request along a checked route. It follows no redirect and keeps no cookie."""

from __future__ import annotations

import asyncio
import contextlib
import functools
import logging
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from dataclasses import replace
from typing import Any, NamedTuple

import httpcore2

from fetchwell.config.settings import Settings
from fetchwell.core.body import Body
from fetchwell.core.deadline import Deadline
from fetchwell.core.errors import FetchwellError, too_large
from fetchwell.core.http_dates import seconds_to_wait
from fetchwell.net import reading
from fetchwell.net.failures import NETWORK_FAILURES, explain
from fetchwell.net.guard import Route
from fetchwell.net.pools import Dialler, Pools
from fetchwell.net.queues import RequestQueues

REDIRECT_STATUSES = (301, 302, 303, 307, 308)
HTTPS_TRIAL_SECONDS = 3
_LONGEST_RETRY_WAIT = 5

# At the DEBUG level, the HTTP library logs each reply's headers before we can mask them.
_has_secret = ContextVar("has_secret", default=False)
logging.getLogger("httpcore2.http11").addFilter(lambda _: not _has_secret.get())

SizeCheck = Callable[[Body, bytearray, int], Awaitable[None]]
"""Takes a response's head, its content so far and the least size that it can have. It raises to stop."""


class Message(NamedTuple):
    headers: dict[str, str]
    """By lower-case name."""
    method: str = "GET"
    content: bytes | None = None
    after_response: Callable[[int, dict[str, str]], None] | None = None
    before_retry: Callable[[], Awaitable[None]] | None = None
    check_size: SizeCheck | None = None
    """It takes the place of the `max_bytes` setting."""
    has_secret: bool = False
    """The server could repeat it, so nothing of the raw reply may be logged or quoted."""


class Transport:
    def __init__(self, settings: Settings, dialler: Dialler | None) -> None:
        self._pools = Pools(dialler)
        self._queues = RequestQueues()
        self._max_bytes = settings.max_bytes
        self._max_sent_bytes = settings.max_document_bytes
        self._headers = {"user-agent": settings.user_agent, "accept-encoding": "gzip, br, zstd"}

    async def send(self, route: Route, message: Message, deadline: Deadline) -> Body:
        before = _has_secret.set(message.has_secret)
        try:
            return await self._send_retrying(route, message, deadline, None)
        except NETWORK_FAILURES as failure:
            error = explain(failure, route, quotes_server=not message.has_secret)
        finally:
            _has_secret.reset(before)
        raise error  # Out here, so that it does not keep the failure as its context.

    async def try_https(self, route: Route, message: Message, deadline: Deadline) -> Body | None:
        """As `send`, but None if no verified TLS connection comes within a few seconds."""
        loop = asyncio.get_running_loop()
        connected = False

        async def watch(event: str, details: dict[str, Any]) -> None:
            nonlocal connected
            if event.endswith("connect_tcp.started") and not connected:
                trial.reschedule(loop.time() + min(HTTPS_TRIAL_SECONDS, deadline.remaining / 2))
            elif event.endswith("send_request_headers.started") and details["request"].method != b"CONNECT":
                connected = True
                trial.reschedule(None)

        try:
            async with asyncio.timeout(None) as trial:
                return await self._send_retrying(route, message, deadline, watch)
        except TimeoutError:
            return None
        except NETWORK_FAILURES as failure:
            if connected:
                raise explain(failure, route) from None
            return None

    async def _send_retrying(
        self, route: Route, message: Message, deadline: Deadline, watch: Callable[..., Awaitable[None]] | None
    ) -> Body:
        request = self._request(route, message, {"trace": watch} if watch else {})
        check_size = message.check_size or self._within_max_bytes

        async def exchange() -> Body:
            async with self._queues.slot(route.url, deadline):
                body = await self._exchange(route, request, check_size, deadline)
            if message.after_response:
                message.after_response(body.status, body.headers)
            return body

        if message.method != "GET":
            return await exchange()
        with contextlib.suppress(*reading.BROKEN_CONNECTION):
            body = await exchange()
            wait = _retry_wait(body)
            if wait is None or wait > min(_LONGEST_RETRY_WAIT, deadline.remaining - 1):
                return body
            await asyncio.sleep(wait)
        if message.before_retry:
            await message.before_retry()
        return await exchange()

    def _request(self, route: Route, message: Message, extensions: dict[str, Any]) -> httpcore2.Request:
        url = route.url
        headers = self._headers | message.headers
        if message.content is not None:
            headers["content-length"] = str(len(message.content))
        if any("\n" in value or "\r" in value for value in headers.values()):
            raise FetchwellError("invalid_option", "A request header has a line break.", "Check user_agent.")
        return httpcore2.Request(
            message.method,
            httpcore2.URL(scheme=url.scheme, host=url.host, port=url.port, target=url.path + url.query),
            headers=[
                (name.title(), value.encode()) for name, value in ({"host": url.authority} | headers).items()
            ],
            content=message.content,
            extensions=extensions,
        )

    async def _exchange(
        self, route: Route, request: httpcore2.Request, check_size: SizeCheck, deadline: Deadline
    ) -> Body:
        async with deadline.stage(f"waiting for {route.url.authority} to respond"):
            pool = await self._pools.for_route(route)
            sent = await pool.handle_async_request(request)
        try:
            response = reading.inflating(sent, self._max_sent_bytes)
            head = Body(str(route.url), sent.status, reading.headers_of(response), b"")
            async with deadline.stage("reading the body"):
                if sent.status >= 400 or sent.status in REDIRECT_STATUSES:
                    content, partial = await reading.read_opening(response), False
                else:
                    content, partial = await reading.read_whole(response, functools.partial(check_size, head))
        finally:
            await sent.aclose()
        return replace(head, content=content, partial=partial)

    async def _within_max_bytes(self, head: Body, content: bytearray, size: int) -> None:
        if size > self._max_bytes:
            raise too_large(self._max_bytes)

    async def aclose(self) -> None:
        await self._pools.aclose()


def _retry_wait(body: Body) -> float | None:
    return seconds_to_wait(body.headers.get("retry-after", "").strip()) if body.status in (429, 503) else None
