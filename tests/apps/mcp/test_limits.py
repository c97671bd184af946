import random
import re

import mcp
import pytest

from fetchwell.apps.mcp.instructions import instructions_for
from fetchwell.apps.mcp.limits import ResultLimit, _cut_to_fit
from fetchwell.apps.mcp.server import build_server
from fetchwell.core.fence import fence
from fetchwell.tools.dialects.registry import DIALECT_PARAMETER, load_dialect
from tests.apps.http.serving import search_settings
from tests.rig.interfaces import LOOPBACK, local_client, mcp_over_stdio, text_of
from tests.rig.pages import html

pytestmark = pytest.mark.anyio

CODEX = mcp.types.Implementation(name="codex-mcp-client", version="1")
CODEX_BYTES = 12_000


def japanese(sentences):
    lines = (f"<p>ポンプを始動する前に呼び水を入れてください。n{n:05}。</p>" for n in range(sentences))
    return html('<meta charset="utf-8">' + "".join(lines))


def serials(text):
    return [int(serial) for serial in re.findall(r"n(\d{5})\b", text)]


async def call_as(name, tool, arguments, dialect="native", mode="legacy", elicit=None, **settings):
    who = mcp.types.Implementation(name=name, version="1")
    async with local_client(**settings) as web:
        server = build_server(web, load_dialect(dialect))
        async with mcp.Client(server, mode=mode, client_info=who, elicitation_callback=elicit) as session:
            return text_of(await session.call_tool(tool, arguments))


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize("more", [{}, {"max_chars": "50000"}])
async def test_windows_for_codex_fit_and_join(origin, mode, more):
    arguments, texts = {"url": origin.page("/", japanese(400)), **more}, []
    for _ in range(8):
        texts.append(await call_as(CODEX.name, "web_fetch", arguments, mode=mode))
        if not (onward := re.search(r"offset=(\d+)\.$", texts[-1])):
            break
        arguments["offset"] = onward[1]
    assert serials("".join(texts)) == list(range(400)) and len(origin.requests) == 1
    assert all(8_000 < len(text.encode()) < CODEX_BYTES for text in texts[:-1]) and len(texts) > 2


async def test_another_client_keeps_the_whole_window_and_opencode_counts_lines(origin):
    url = origin.page("/", "".join(f"n{n:05}\n" for n in range(2500)), "text/plain")
    assert len(serials(await call_as("another", "web_fetch", {"url": url}))) == 2500
    assert 1500 < (await call_as("opencode", "web_fetch", {"url": url})).count("\n") < 2000


async def test_a_smaller_window_needs_no_second_approval_or_download(origin):
    questions = []

    async def elicit(_context, params):
        questions.append(params.message)
        return mcp.types.ElicitResult(action="accept", content={})

    arguments = {"url": origin.page("/", japanese(400)), "fresh": True}
    text = await call_as(CODEX.name, "web_fetch", arguments, elicit=elicit, ask=["127.0.0.1"])
    assert "offset=" in text.splitlines()[-1] and len(questions) == len(origin.requests) == 1


async def test_the_flag_takes_the_place_of_the_clients_default(origin):
    async with mcp_over_stdio(*LOOPBACK, "--max-result-bytes", "20000", client_info=CODEX) as server:
        text = text_of(await server.call_tool("web_fetch", {"url": origin.page("/", japanese(400))}))
    assert CODEX_BYTES < len(text.encode()) <= 20_000


async def test_mcp_fetch_keeps_a_true_start_index(origin):
    url = origin.page("/", "語" * 9000, "text/plain; charset=utf-8")
    text = await call_as(CODEX.name, "fetch", {"url": url}, "mcp-fetch")
    assert len(text.encode()) < CODEX_BYTES and f"start_index of {text.count('語')} " in text


async def test_rankings_lose_their_end_and_say_so(origin):
    settings = search_settings(origin, *(origin.url(f"/{n}{'x' * 900}") for n in range(20)))
    found = await call_as(CODEX.name, "web_search", {"query": "pump", "max_results": 20}, **settings)
    sections = "".join(f"<h2>弁 {n}</h2><p>呼び水 {chr(0x4E00 + n) * 400}</p>" for n in range(40))
    url = origin.page("/docs/", html(f'<meta charset="utf-8">{sections}'))
    site = await call_as(CODEX.name, "web_site", {"url": url, "query": "呼び水"})
    assert "1. Hit 0" in found and "呼び水" in site
    assert found.startswith(f"{found.count('. Hit ')} results") and "Hit 19" not in found
    assert f"Status: {len(re.findall(r'offset [0-9]+]', site))} passages" in site
    for text in (found, site):
        assert len(text.encode()) < CODEX_BYTES
        assert re.search(r"\n</untrusted-content-\w+>\nThe rest was cut.*\Z", text)


def test_a_cut_always_fits_and_closes_the_fence():
    chance = random.Random(1)
    for _ in range(200):
        pieces = ["word ", "語", "😀", *chance.choice([[], ["\n", "\n\n"]])]
        fences = [fence("".join(chance.choices(pieces, k=chance.randint(1, 500)))) for _ in range(2)]
        whole = "\n".join(["Status", *fences, "Read on with offset=9."])
        limit = ResultLimit(**{chance.choice(["bytes", "chars"]): chance.randint(400, 2000)})
        text = _cut_to_fit(limit, whole)
        assert limit.share_used_by(text) <= 1 and (text == whole or "offset=9." not in text)
        assert re.findall(r"<(untrusted\S*)", text) == re.findall(r"</(untrusted\S*)", text)


@pytest.mark.parametrize("search", [None, "tavily"])
@pytest.mark.parametrize("dialect", DIALECT_PARAMETER.choices)
def test_instructions_name_the_tools_in_use_where_codex_shows_them(dialect, search):
    tools = load_dialect(dialect).tools_for(local_client(search=search))
    text = instructions_for(tools.values())
    shown = text[:250].rpartition(".")[0]
    assert re.findall(r"\. (\w+) (?:gives|reads|looks|searches) ", shown) == list(tools)
    assert ("section" in text) == ("repository" in text) == (dialect == "native")


async def test_the_server_sends_its_instructions(mcp_server):
    async with mcp_server() as server:
        assert "web_site" in server.instructions and "web_search" not in server.instructions
