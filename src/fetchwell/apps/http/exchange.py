"""What an endpoint gets: the request, and the engine behind the operator's approval rules."""

from __future__ import annotations

import asyncio
import json
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any

from starlette.types import ASGIApp, Scope

from fetchwell.client.client import Client
from fetchwell.config.call import Call
from fetchwell.config.options import URL_PARAMETER, ReadOptions
from fetchwell.core.document import Document
from fetchwell.core.errors import FetchwellError
from fetchwell.core.results import Page
from fetchwell.tools.approval import ApprovalRequest, Gate
from fetchwell.tools.vocabulary import EVERY_OPTION, Vocabulary
from fetchwell.websearch.results import SearchResults

_LARGE_REPLY_CHARS = 1_000_000
_PAUSE_SECONDS = 0.004
_API_VOCABULARY = Vocabulary(
    EVERY_OPTION.names, {"web_fetch": "/v1/read", "web_site": "/v1/site", "web_search": "/v1/query"}
)


class Exchange:
    def __init__(self, scope: Scope, client: Client, mcp: ASGIApp, large_replies: asyncio.Lock) -> None:
        self._large_replies = large_replies
        self.scope = scope
        self.client = client
        self.mcp = mcp
        self.headers = _headers_of(scope)
        self.body = b""
        self.subject: dict[str, str] = {}
        """The `url` or `query` that was asked for, which an error repeats."""
        self.outcome = ""
        """For the log and the metrics: `cached`, `fetched`, or an error's code."""
        self.vocabulary = _API_VOCABULARY
        """The options that this caller can pass, and so the only ones that an error's hint may name."""

    def json(self) -> dict[str, Any]:
        try:
            arguments = json.loads(self.body)
        except (ValueError, RecursionError):
            arguments = None
        if not isinstance(arguments, dict):
            hint = 'Send one such as {"url": "https://example.com"}; /openapi.json describes each endpoint.'
            raise FetchwellError("invalid_option", "The request's body is not a JSON object.", hint)
        return arguments

    def take_url(self, arguments: dict[str, Any]) -> str:
        url = self.subject["url"] = str(URL_PARAMETER.parse(arguments.pop("url", None)))
        return url

    async def read(self, url: str, options: ReadOptions, call: Call | None = None) -> Page:
        await self._approve(url)
        page = await self.client.read(url, options, call or self._plain_call)
        self.outcome = self.outcome or _outcome(page.cached)
        if len(page.content) > _LARGE_REPLY_CHARS:
            # Encoding holds the loop, so a burst of large replies takes turns, with a pause for small calls.
            async with self._large_replies:
                await asyncio.sleep(len(page.content) / _LARGE_REPLY_CHARS * _PAUSE_SECONDS)
        return page

    async def read_with_document(self, url: str, options: ReadOptions) -> tuple[Page, Document | None]:
        await self._approve(url)
        page, document = await self.client.read_with_document(url, options, self._plain_call)
        self.outcome = _outcome(page.cached)
        return page, document

    async def search(self, options: Mapping[str, Any], call_id: str | None = None) -> SearchResults:
        """`options` are parsed already, and hold the query."""
        self.subject["query"] = options["query"]
        await self.gate.check(ApprovalRequest("search", options, "", None))
        found = await self.client.search(
            **options, approve=lambda url: self.gate.permits(_to_fetch(url)), call_id=call_id
        )
        self.outcome = _outcome(found.cached)
        return found

    @property
    def gate(self) -> Gate:
        """It has nobody to ask, so it refuses what an `ask` rule matches."""
        return Gate(self.client.permissions)

    @property
    def _plain_call(self) -> Call:
        return Call(may_suggest=self.gate.needs_no_approval)

    async def _approve(self, url: str) -> None:
        if self.client.has_rules:
            await self.gate.check(_to_fetch(url))


@asynccontextmanager
async def time_limit(seconds: float | None, name: str) -> AsyncIterator[None]:
    """A limit that the caller set by `name`. The operator's timeout holds as well."""
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError:
        raise FetchwellError(
            "timeout", f"The time that {name} allows has passed.", f"Raise {name}."
        ) from None


def _headers_of(scope: Scope) -> dict[str, str]:
    """By lower-case name. A repeated header is one list, as HTTP defines it."""
    headers: dict[str, str] = {}
    for raw_name, raw_value in scope["headers"]:
        name, value = raw_name.decode("latin-1"), raw_value.decode(errors="replace")
        headers[name] = f"{headers[name]}, {value}" if name in headers else value
    return headers


def _to_fetch(url: str) -> ApprovalRequest:
    return ApprovalRequest("read", {"url": url}, "", url)


def _outcome(cached: bool) -> str:
    return "cached" if cached else "fetched"
