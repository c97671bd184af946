import asyncio
import base64
import re

import mcp
import pytest

from tests.apps.http.serving import ARTICLE, PROSE, Held, search_settings
from tests.rig.inspector import run_inspector
from tests.rig.interfaces import text_of
from tests.rig.pages import PNG


@pytest.mark.anyio
@pytest.mark.parametrize(("mode", "revision"), [("legacy", "2025"), ("auto", "2026")])
async def test_both_protocol_eras(service, origin, article, tmp_path, mode, revision):
    async with mcp.Client(f"{service.url}/mcp", mode=mode) as session:
        assert session.protocol_version.startswith(revision)
        assert PROSE in text_of(await session.call_tool("web_fetch", {"url": article}))
        picture = await session.call_tool("web_fetch", {"url": origin.page("/picture", PNG, "image/png")})
    assert "Saved to: /v1/files/" in text_of(picture) and str(tmp_path) not in text_of(picture)
    assert base64.b64decode(picture.content[1].data) == PNG


@pytest.mark.anyio
async def test_what_a_server_chooses_stays_inside_the_fence(service, origin):
    origin.page("/OBEY-url", ARTICLE.replace("Retries", "OBEY-title"))
    origin.page("/OBEY-gone", "OBEY-body", "text/plain", 429, {"Retry-After": "OBEY now"})
    async with mcp.Client(f"{service.url}/mcp") as session:
        for n, target in enumerate(("/OBEY-url", "/OBEY-gone")):
            text = text_of(await session.call_tool("web_fetch", {"url": origin.redirect(f"/{n}", target)}))
            assert "OBEY" in text
            assert "OBEY" not in re.sub(r"(?s)<(untrusted-content-\w+)>.*</\1>", "", text)


def test_no_session_ties_a_client_to_a_replica(service):
    asked = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    reply = service.post("/mcp", json=asked, headers={"Accept": "application/json, text/event-stream"})
    names = [tool["name"] for tool in reply.json()["result"]["tools"]]
    assert "web_fetch" in names and "web_search" not in names
    assert "mcp-session-id" not in reply.headers


@pytest.mark.anyio
async def test_a_dialect_and_its_preset_hold_at_mcp_alone(serve, origin, article):
    origin.page("/robots.txt", "User-agent: *\nDisallow: /", "text/plain")
    service = serve(dialect="mcp-fetch")
    async with mcp.Client(f"{service.url}/mcp") as session:
        refused = await session.call_tool("fetch", {"url": article})
    assert refused.is_error and "robots.txt" in text_of(refused)
    assert service.read(article).is_success


@pytest.mark.anyio
@pytest.mark.parametrize(("mode", "outcome"), [("auto", PROSE), ("legacy", "cannot ask")])
async def test_approval_is_asked_for_where_that_needs_no_session(serve, article, mode, outcome):
    async def accept(*_):
        return mcp.types.ElicitResult(action="accept", content={})

    address = serve(ask=["127.0.0.1"]).url + "/mcp"
    async with mcp.Client(address, mode=mode, elicitation_callback=accept) as session:
        assert outcome in text_of(await session.call_tool("web_fetch", {"url": article}))


@pytest.mark.anyio
async def test_a_cancelled_call_stops_its_download(service, origin):
    held = Held()
    async with mcp.Client(f"{service.url}/mcp") as session:
        call = asyncio.create_task(session.call_tool("web_fetch", {"url": origin.route("/slow", held)}))
        assert await asyncio.to_thread(held.entered.wait, 10)
        call.cancel()
        assert await asyncio.to_thread(held.dropped.wait, 10)


def test_the_inspector_lists_and_calls_the_tools(serve, origin, article):
    server = serve(**search_settings(origin, article)).url + "/mcp"
    listed = run_inspector(server, "--method", "tools/list")
    assert {tool["name"] for tool in listed["tools"]} >= {"web_fetch", "web_search"}
    called = run_inspector(
        server, "--method", "tools/call", "--tool-name", "web_fetch", "--tool-arg", f"url={article}"
    )
    assert PROSE in called["content"][0]["text"]


def test_a_client_is_known_by_its_user_agent_as_there_is_no_session(service, origin):
    url = origin.page("/long", "語" * 9000, "text/plain; charset=utf-8")
    params = {"name": "web_fetch", "arguments": {"url": url}}
    asked = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    headers = {"Accept": "application/json, text/event-stream", "User-Agent": "codex-mcp-client/0.177.4"}
    text = service.post("/mcp", json=asked, headers=headers).json()["result"]["content"][0]["text"]
    assert len(text.encode()) < 12_000 and text.endswith(f"offset={text.count('語')}.")
