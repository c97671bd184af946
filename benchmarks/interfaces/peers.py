"""Start-up, and reads over MCP and the CLI, beside their peers or floors."""

from __future__ import annotations

import asyncio
import statistics
import subprocess
import sys
import time
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

import mcp

from benchmarks import rig
from benchmarks.interfaces.case import median_ms, numbers

_IDLE_SECONDS = 2


def unique(origin: rig.Origin, page: str) -> str:
    return f"{origin.url}/unique/{page}?{next(numbers)}"


async def call_tool(session: mcp.Client, tool: str, **arguments: Any) -> None:
    result = await session.call_tool(tool, arguments)
    assert not result.is_error, result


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
        await median_ms(start, ours, 5),
        name,
        await median_ms(start, lambda: peer, 5),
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
    async def run(command: list[str]) -> None:
        subprocess.run(command, env=env, check=True, capture_output=True)

    imports = "import asyncio, click, httpcore2, httpx2, turbohtml"
    version = await median_ms(run, lambda: [str(peers / "bin" / "trafilatura"), "--version"], 11)
    small = await median_ms(run, lambda: [rig.FETCHWELL, unique(origin, "small.html")], 11)
    again = await median_ms(run, lambda: [rig.FETCHWELL, f"{origin.url}/small.html"], 11)
    floor = await median_ms(run, lambda: [sys.executable, "-c", imports], 11)
    compare("CLI, small page, uncached", small, "trafilatura --version", version)
    compare("CLI, small page, cached", again, "trafilatura --version", version)
    compare("CLI, small page, uncached", small, "importing asyncio, click, httpx2, turbohtml", floor)
