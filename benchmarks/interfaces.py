"""Times each feature through each interface, beside its peer or floor. Figures are medians, in ms.

python -m benchmarks.interfaces --peers VENV --corpus DIR
"""

from __future__ import annotations

import argparse
import asyncio
import html
import itertools
import json
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import httpx2
import mcp

import fetchwell
from benchmarks import rig
from tests.conversion import files

Call = Callable[..., Awaitable[Any]]
"""Takes the URL or the words to search for, and options."""
Interface = dict[str, Call]
"""By verb. An interface lacks the verbs that it does not offer."""

_PDF = "docs/debian-reference-zh-cn/usr/share/debian-reference/debian-reference.zh-cn.pdf"
_LINK = re.compile(rb'href="([\w.-]+\.html)[^"]*"')
_numbers = itertools.count()

_PYTHON_DOCS = "docs/python3.11-doc/usr/share/doc/python3.11/html/library"


class Case(NamedTuple):
    subject: str
    """A URL, or the words of a search. `{origin}` and `{new}`, a number never used before, are filled in."""
    options: dict[str, Any]
    calls: int
    verb: str = "fetch"


def uncached(page: str, calls: int, verb: str = "fetch", **options: Any) -> Case:
    return Case(f"{{origin}}/unique/{page}?{{new}}", options, calls, verb)


def cached(page: str, calls: int, **options: Any) -> Case:
    return Case(f"{{origin}}/{page}", options, calls)


_QUERY = "rename a file atomically"
_NEW_SITE = "{origin}/copy/{new}/site/index.html"
_CASES = {
    "Small page, uncached": uncached("small.html", 30),
    "`traceback.html`, uncached": uncached("medium.html", 30),
    "`traceback.html`, uncached, prompt (mock model)": uncached("medium.html", 15, prompt=_QUERY),
    "`os.html`, uncached": uncached("large.html", 7),
    "`os.html`, uncached, `scope=full`": uncached("large.html", 5, scope="full"),
    "`os.html`, uncached, `links=compact`": uncached("large.html", 5, links="compact"),
    "`os.html`, uncached, selector": uncached("large.html", 5, "select", selector="#process-management"),
    "`os.html`, uncached, query": uncached("large.html", 7, query=_QUERY),
    "`os.html`, second window": cached("large.html", 30, offset=20_000),
    "`os.html`, section": cached("large.html", 30, section="os.posix_spawn"),
    "`os.html`, outline": cached("large.html", 30, outline=True),
    "`os.html`, find": cached("large.html", 30, find="the"),
    "`os.html`, query": cached("large.html", 30, query=_QUERY),
    "`os.html`, prompt (mock model)": cached("large.html", 15, prompt=_QUERY),
    "PDF, one page, uncached": uncached("book.pdf", 7, section="page=40"),
    "PDF, 251 pages, uncached": uncached("book.pdf", 1),
    "Word file of 1,000 paragraphs, uncached (generated)": uncached("report.docx", 5),
    "Workbook of 5,000 rows, uncached (generated)": uncached("stock.xlsx", 5),
    "Feed of 100 entries, uncached (generated)": uncached("news.rss", 15),
    "CSV of 50,000 rows, find (generated)": cached("rows.csv", 15, find="item 4242"),
    "Search (mock provider)": Case("rename {new}", {}, 15, "search"),
    "Search that reads 3 cached results": Case(_QUERY + " {new}", {"read": 3}, 15, "search"),
    "Site question, uncached": Case(_NEW_SITE, {"query": "lock a table"}, 2, "site"),
    "Site question, cached": Case("{origin}/site/index.html", {"query": "lock a table"}, 15, "site"),
    "Crawl of the site, uncached": Case(_NEW_SITE, {}, 2, "crawl"),
}
_MOST_CLI_CALLS = 3
_IDLE_SECONDS = 2


def pages_for_cases(corpus: Path) -> dict[str, bytes]:
    manual = {path.name: path.read_bytes() for path in sorted(corpus.glob("docs/postgresql*/**/*.html"))}
    # The corpus has only some of the manual. With its links to the rest, we would time replies of 404.
    manual = {
        name: _LINK.sub(lambda link: link[0] if link[1].decode() in manual else b"", content)
        for name, content in manual.items()
    }
    python_pages = [path.read_bytes() for path in (corpus / _PYTHON_DOCS).glob("*.html")]
    contents = "".join(f"<li><a href='{name}'>{name}</a>" for name in manual)
    text = html.escape(rig.article(1500).decode().partition("<main>")[2])
    entries = (f"<item><title>Entry {n}</title><description>{text}</description></item>" for n in range(100))
    paragraph = (
        f"<w:p><w:r><w:t>{'Leave is asked for a week ahead, and granted in writing. ' * 4}</w:t></w:r></w:p>"
    )
    cells = '<c t="inlineStr"><is><t>Bolts</t></is></c>' + "<c><v>42.5</v></c>" * 5
    answer = {"choices": [{"message": {"content": 'It says "the operation will be atomic".'}}]}
    return {f"site/{name}": content for name, content in manual.items()} | {
        "site/index.html": f"<h1>Manual</h1><ul>{contents}</ul>".encode(),
        "small.html": min(python_pages, key=len),
        "medium.html": (corpus / _PYTHON_DOCS / "traceback.html").read_bytes(),
        "large.html": (corpus / _PYTHON_DOCS / "os.html").read_bytes(),
        "book.pdf": (corpus / _PDF).read_bytes(),
        "news.rss": f"<rss><channel><title>News</title>{''.join(entries)}</channel></rss>".encode(),
        "report.docx": files.docx(more=paragraph * 1000),
        "stock.xlsx": files.xlsx(f"<row>{cells}</row>" * 5000),
        "chat/completions": json.dumps(answer).encode(),
        "rows.csv": "".join(["id,name\n", *(f"{n},item {n}\n" for n in range(50_000))]).encode(),
    }


async def median_ms(call: Callable[[], Awaitable[Any]], times: int) -> float:
    """The first call warms up, and is left out."""
    spans = []
    for _ in range(times + 1):
        started = time.perf_counter()
        await call()
        spans.append(time.perf_counter() - started)
    return 1000 * statistics.median(spans[1:])


def unique(origin: rig.Origin, page: str) -> str:
    return f"{origin.url}/unique/{page}?{next(_numbers)}"


async def run(*command: object, env: dict[str, str] | None = None) -> None:
    subprocess.run([str(word) for word in command], env=env, check=True, capture_output=True)


async def call_tool(session: mcp.Client, tool: str, **arguments: Any) -> None:
    result = await session.call_tool(tool, arguments)
    assert not result.is_error, result


@asynccontextmanager
async def library(env: dict[str, str]) -> AsyncIterator[Interface]:
    async def call(function: Callable[..., Any], subject: str, **options: Any) -> None:
        function(subject, **options)

    async def crawl(url: str) -> None:
        async with fetchwell.Client() as web:
            assert [page async for page in web.crawl(url)]

    os.environ.update(env)
    verbs = {verb: partial(call, getattr(fetchwell, verb)) for verb in ("fetch", "search", "site")}
    yield {**verbs, "crawl": crawl}


@asynccontextmanager
async def cli(env: dict[str, str]) -> AsyncIterator[Interface]:
    async def call(verb: str, subject: str, **options: Any) -> None:
        flags = [
            f"--{name.replace('_', '-')}" + ("" if v is True else f"={v}") for name, v in options.items()
        ]
        await run(rig.FETCHWELL, verb, subject, *flags, env=env)

    verbs = {verb: partial(call, verb) for verb in ("fetch", "search", "site")}
    yield {**verbs, "crawl": partial(call, "crawl", json=True)}


@asynccontextmanager
async def over_mcp(env: dict[str, str]) -> AsyncIterator[Interface]:
    async with mcp.Client(mcp.StdioServerParameters(command=rig.FETCHWELL, args=["mcp"], env=env)) as session:
        yield {
            "fetch": lambda url, **options: call_tool(session, "web_fetch", url=url, **options),
            "site": lambda url, **options: call_tool(session, "web_site", url=url, **options),
            "search": lambda words, **options: call_tool(session, "web_search", query=words, **options),
        }


@asynccontextmanager
async def over_http(env: dict[str, str]) -> AsyncIterator[Interface]:
    async def post(path: str, **arguments: Any) -> None:
        (await http.post(f"http://127.0.0.1:{port}{path}", json=arguments)).raise_for_status()

    port = rig.free_port()
    with rig.serving([rig.FETCHWELL, "serve", "--port", str(port)], port, env):
        async with httpx2.AsyncClient(trust_env=False, timeout=60) as http:
            yield {
                "fetch": lambda url, **options: post("/v1/read", url=url, **options),
                "site": lambda url, **options: post("/v1/site", url=url, **options),
                "search": lambda words, **options: post("/v1/query", query=words, **options),
                "select": lambda url, selector: post("/", url=url, targetSelector=selector),
            }


async def time_case(call: Call, origin: rig.Origin, case: Case, most_calls: int) -> float:
    options, before = case.options, origin.requests
    if case.verb == "fetch":  # The same for every interface, whatever its own defaults are.
        window = {} if options.keys() & {"outline", "find", "query"} else {"max_chars": 20_000}
        options = {"links": "inline", **window, **options}
    ms = await median_ms(
        lambda: call(case.subject.format(origin=origin.url, new=next(_numbers)), **options),
        min(case.calls, most_calls),
    )
    asks_again = case.verb != "fetch" or "{new}" in case.subject or "prompt" in options
    assert asks_again or origin.requests - before <= 1, "a cached read made a request"
    return ms


def mock_services(origin: rig.Origin) -> dict[str, str]:
    """Variables for a model and a search provider that the origin plays, and that answer at once."""
    pages = ("small.html", "medium.html", "site/index.html", "large.html")
    results = [{"url": f"{origin.url}/{page}", "title": page, "content": _QUERY} for page in pages]
    origin.add("search", json.dumps({"results": results}).encode())
    return {
        "FETCHWELL_MODEL": "openai:mock",
        "FETCHWELL_MODEL_URL": origin.url,
        "FETCHWELL_SEARCH": "searxng",
        "FETCHWELL_SEARXNG_URL": origin.url,
    }


async def features(origin: rig.Origin, wanted: str) -> None:
    cases = {name: case for name, case in _CASES.items() if wanted in name}
    interfaces = {"Library": library, "CLI": cli, "MCP": over_mcp, "HTTP": over_http}
    cells: dict[tuple[str, str], str] = {}
    for column, interface in interfaces.items():
        with rig.fetchwell_environment() as env:
            async with interface(env | mock_services(origin)) as verbs:
                for name, case in cases.items():
                    if call := verbs.get(case.verb):
                        ms = await time_case(call, origin, case, _MOST_CLI_CALLS if column == "CLI" else 99)
                        cells[name, column] = f"{ms:.1f}" if ms < 100 else f"{ms:,.0f}"
    print(f"| Read | {' | '.join(interfaces)} |\n|---|{'--:|' * len(interfaces)}")
    for name in cases:
        print(f"| {name} | {' | '.join(cells.get((name, column), '') for column in interfaces)} |")


def compare(what: str, ours: float, peer: str, theirs: float) -> None:
    print(f"| {what} | {ours:.1f} | {peer} | {theirs:.1f} | {theirs / ours:.2f} |")


async def beside_mcp_peer(origin: rig.Origin, real: list[str], peers: Path, env: dict[str, str]) -> None:
    def ours(*flags: str) -> mcp.StdioServerParameters:
        return mcp.StdioServerParameters(command=rig.FETCHWELL, args=["mcp", *flags], env=env)

    async def in_turns(pages: list[str]) -> list[float]:
        """The servers take turns, so that a change in the machine's speed falls on all of them."""
        servers = ((peer, "fetch"), (ours(), "web_fetch"), (ours("--dialect", "mcp-fetch"), "fetch"))
        spans: list[list[float]] = [[] for _ in servers]
        async with AsyncExitStack() as stack:
            sessions = [await stack.enter_async_context(mcp.Client(server)) for server, _ in servers]
            for turn in 3 * [pages[start : start + 10] for start in range(0, len(pages), 10)]:
                for session, (_, tool), times in zip(sessions, servers, spans, strict=True):
                    for page in turn:
                        started = time.perf_counter()
                        await call_tool(session, tool, url=unique(origin, page))
                        times.append(time.perf_counter() - started)
        return [1000 * statistics.median(times) for times in spans]

    async def start(server: mcp.StdioServerParameters) -> None:
        async with mcp.Client(server) as session:
            await session.list_tools()

    peer, name = rig.reference_server(peers), "mcp-server-fetch"
    theirs, native, dialect = await in_turns(real)
    compare(f"MCP, {len(real)} pages of 100 KB, uncached", native, name, theirs)
    compare("The same in the mcp-fetch dialect", dialect, name, theirs)
    compare(
        "MCP start, list and stop",
        await median_ms(lambda: start(ours()), 5),
        name,
        await median_ms(lambda: start(peer), 5),
    )


async def first_call(origin: rig.Origin) -> None:
    """To compare with another version, run this again with PYTHONPATH naming its source."""
    listing, calling = [], []
    for _ in range(9):
        with rig.fetchwell_environment() as env:
            server = mcp.StdioServerParameters(command=rig.FETCHWELL, args=["mcp"], env=env)
            started = time.perf_counter()
            async with mcp.Client(server) as session:
                await session.list_tools()
                listing.append(time.perf_counter() - started)
                await asyncio.sleep(_IDLE_SECONDS)
                started = time.perf_counter()
                await call_tool(session, "web_fetch", url=unique(origin, "medium.html"))
                calling.append(time.perf_counter() - started)
    print(f"MCP start and tools/list: {1000 * statistics.median(listing):.0f} ms")
    print(f"First call, {_IDLE_SECONDS} s later: {1000 * statistics.median(calling):.0f} ms\n")


async def beside_cli_peer(origin: rig.Origin, peers: Path, env: dict[str, str]) -> None:
    trafilatura = peers / "bin" / "trafilatura"
    version = await median_ms(lambda: run(trafilatura, "--version"), 11)
    small = await median_ms(lambda: run(rig.FETCHWELL, unique(origin, "small.html"), env=env), 11)
    again = await median_ms(lambda: run(rig.FETCHWELL, f"{origin.url}/small.html", env=env), 11)
    floor = await median_ms(
        lambda: run(sys.executable, "-c", "import asyncio, click, httpcore2, httpx2, turbohtml"), 11
    )
    compare("CLI, small page, uncached", small, "trafilatura --version", version)
    compare("CLI, small page, cached", again, "trafilatura --version", version)
    compare("CLI, small page, uncached", small, "importing asyncio, click, httpx2, turbohtml", floor)


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", type=Path, metavar="VENV", help="it has mcp-server-fetch and trafilatura")
    parser.add_argument("--corpus", type=Path, required=True, metavar="DIR")
    parser.add_argument("--only", choices=["features", "first-call", "peers"])
    parser.add_argument("--case", default="", help="only the features with this text in their name")
    arguments = parser.parse_args()
    real = rig.real_pages(arguments.corpus)
    with rig.origin(pages_for_cases(arguments.corpus) | real) as origin:
        if arguments.only in (None, "first-call"):
            await first_call(origin)
        if arguments.only in (None, "peers") and arguments.peers:
            print("| Read | fetchwell | Beside | Its time | Its time / ours |\n|---|---|---|---|---|")
            with rig.fetchwell_environment() as env:
                await beside_mcp_peer(origin, list(real), arguments.peers, env)
                await beside_cli_peer(origin, arguments.peers, env)
        if arguments.only in (None, "features"):
            await features(origin, arguments.case)


if __name__ == "__main__":
    asyncio.run(main())
