"""The same calls through each of the four interfaces."""

from __future__ import annotations

import os
import secrets
import subprocess
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import Any, NamedTuple
from unittest.mock import patch

import httpx2
import mcp

import fetchwell
from benchmarks import rig
from benchmarks.interfaces import stand_in


class Reply(NamedTuple):
    text: str
    failed: bool = False


Call = Callable[..., Awaitable[Reply]]
"""Takes the URL or the words to search for, and options."""
Interface = dict[str, Call]
"""By verb. An interface lacks the verbs that it does not offer. `package` is `site` on a `pkg:` address."""


def _program(stand_in_port: int | None) -> list[str]:
    return [sys.executable, "-m", stand_in.__name__, str(stand_in_port)] if stand_in_port else [rig.FETCHWELL]


@asynccontextmanager
async def library(env: dict[str, str], stand_in_port: int | None) -> AsyncIterator[Interface]:
    async def call(function: Callable[..., Any], subject: str, **options: Any) -> Reply:
        try:
            result = function(subject, **options)
        except fetchwell.FetchwellError as error:
            return Reply(" ".join([str(error), *error.suggestions]), failed=True)
        return Reply(" ".join([getattr(result, "content", ""), *(note.message for note in result.notes)]))

    async def crawl(url: str) -> Reply:
        async with fetchwell.Client() as web:
            return Reply("".join([page.content async for page in web.crawl(url)]))

    constructor = stand_in.constructor_for(stand_in_port) if stand_in_port else fetchwell.Client.__init__
    with patch.dict(os.environ, env, clear=True), patch.object(fetchwell.Client, "__init__", constructor):
        verbs = {verb: partial(call, getattr(fetchwell, verb)) for verb in ("fetch", "search", "site")}
        yield {**verbs, "package": verbs["site"], "crawl": crawl}


@asynccontextmanager
async def cli(env: dict[str, str], stand_in_port: int | None) -> AsyncIterator[Interface]:
    async def call(verb: str, subject: str, **options: Any) -> Reply:
        flags = [
            f"--{name.replace('_', '-')}" + ("" if v is True else f"={v}") for name, v in options.items()
        ]
        command = [*_program(stand_in_port), verb, subject, *flags]
        done = subprocess.run(command, env=env, capture_output=True, encoding="utf-8")
        return Reply(done.stdout + done.stderr, done.returncode != 0)

    verbs = {verb: partial(call, verb) for verb in ("fetch", "search", "site")}
    yield {**verbs, "package": verbs["site"], "crawl": partial(call, "crawl", json=True)}


@asynccontextmanager
async def over_mcp(env: dict[str, str], stand_in_port: int | None) -> AsyncIterator[Interface]:
    async def call(tool: str, parameter: str, subject: str, **options: Any) -> Reply:
        result = await session.call_tool(tool, {parameter: subject, **options})
        return Reply(result.content[0].text, result.is_error)

    command, *arguments = [*_program(stand_in_port), "mcp"]
    async with mcp.Client(mcp.StdioServerParameters(command=command, args=arguments, env=env)) as session:
        yield {
            "fetch": partial(call, "web_fetch", "url"),
            "site": partial(call, "web_site", "url"),
            "package": partial(call, "web_site", "url"),
            "search": partial(call, "web_search", "query"),
        }


@asynccontextmanager
async def over_http(env: dict[str, str], stand_in_port: int | None) -> AsyncIterator[Interface]:
    async def post(path: str, parameter: str, subject: str, **options: Any) -> Reply:
        reply = await http.post(f"http://127.0.0.1:{port}{path}", json={parameter: subject, **options})
        return Reply(reply.text, not reply.is_success)

    port, token = rig.free_port(), secrets.token_hex(32)
    env = env | {"FETCHWELL_TOKEN": token}  # A service that has credentials needs one.
    with rig.serving([*_program(stand_in_port), "serve", "--port", str(port)], port, env):
        headers = {"Authorization": f"Bearer {token}"}
        async with httpx2.AsyncClient(trust_env=False, timeout=60, headers=headers) as http:
            yield {
                "fetch": partial(post, "/v1/read", "url"),
                "site": partial(post, "/v1/site", "url"),
                "search": partial(post, "/v1/query", "query"),
                "select": partial(post, "/", "url"),
            }


INTERFACES = {"Library": library, "CLI": cli, "MCP": over_mcp, "HTTP": over_http}
