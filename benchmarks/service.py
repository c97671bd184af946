"""One worker of `fetchwell serve` under wrk, beside the reference MCP fetch server, on real pages.

python -m benchmarks.service --corpus DIR --peers VENV

Without --peers it only measures memory, over 20,000 mixed calls.

Both read the same pages in turn: all those of about 100 KB in the corpus. For an uncached read, the origin
changes each page's heading every time, so that no earlier conversion can be reused.
"""

from __future__ import annotations

import argparse
import asyncio
import itertools
import json
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import httpx2
import mcp
import psutil

from benchmarks import rig
from tests.conversion import files

WHOLE_PAGE_CHARS = 999_999
"""The most that mcp-server-fetch takes as max_length."""
MEMORY_REQUESTS = 20_000
ROUNDS = 3
WARM_UP_SECONDS = 3

# Each request takes the next body, and puts a new number in place of COUNTER.
_SCRIPT = """
local bodies, sent = {%s}, %d
request = function()
  sent = sent + 1
  local body = bodies[sent %% #bodies + 1]:gsub("COUNTER", string.format("%%.0f", sent))
  return wrk.format("POST", nil, nil, body)
end
"""

Reads = list[dict[str, object]]


class Run(NamedTuple):
    requests: int
    per_second: float
    cpu_microseconds: float
    """For each request, in the server and its child processes."""


def cpu_seconds(server: psutil.Process) -> float:
    """With the time of children that have ended, which the system adds to their parent's."""
    return sum(sum(process.cpu_times()[:4]) for process in (server, *server.children(recursive=True)))


class Service(NamedTuple):
    url: str
    process: psutil.Process

    def warm_up(self, reads: Reads) -> None:
        """wrk ends by hanging up, which cancels conversions and so ends the service's child processes.
        These calls start them again, and are all waited for."""
        end = time.monotonic() + WARM_UP_SECONDS

        def keep_reading(first: int) -> None:
            for read in itertools.cycle(reads[first:] + reads[:first]):
                body = json.dumps(read).replace("COUNTER", str(time.time_ns()))
                caller.post(f"{self.url}/v1/read", content=body).raise_for_status()
                if time.monotonic() > end:
                    return

        with httpx2.Client(trust_env=False, timeout=30) as caller, ThreadPoolExecutor(8) as threads:
            list(threads.map(keep_reading, range(8)))

    def load(self, seconds: int, reads: Reads) -> Run:
        """POSTs `reads` in turn to /v1/read; without any, asks /healthz."""
        bodies = ", ".join(f"[[{json.dumps(read)}]]" for read in reads)
        with tempfile.NamedTemporaryFile("w", suffix=".lua") as script:
            script.write(_SCRIPT % (bodies, time.time_ns() // 10**6 * 100))
            script.flush()
            target = ["-s", script.name, f"{self.url}/v1/read"] if reads else [f"{self.url}/healthz"]
            before = cpu_seconds(self.process)
            command = ["wrk", "-t1", "-c16", f"-d{seconds}s", "--timeout", "30s", *target]
            report = subprocess.check_output(command, text=True)
        cpu = cpu_seconds(self.process) - before
        if "Non-2xx" in report or "Socket errors" in report:
            sys.exit(f"Some requests failed:\n{report}")
        requests, rate = re.findall(r"(\d+) requests in.*Requests/sec: *([\d.]+)", report, re.DOTALL)[0]
        return Run(int(requests), float(rate), cpu / int(requests) * 1e6)


@contextmanager
def service(cache_url: str | None) -> Iterator[Service]:
    port = rig.free_port()
    flags = ["--port", str(port), *(["--cache-url", cache_url] if cache_url else [])]
    command = [rig.FETCHWELL, "serve", *flags]
    with rig.fetchwell_environment() as variables, rig.serving(command, port, variables) as process:
        httpx2.get(f"http://127.0.0.1:{port}/healthz", timeout=30, trust_env=False).raise_for_status()
        yield Service(f"http://127.0.0.1:{port}", psutil.Process(process.pid))


async def reference_run(peers: Path, urls: list[str]) -> Run:
    """Each page once, with four calls in hand and without the server's request for robots.txt."""

    async def read_all(waiting: Iterator[str]) -> int:
        failed = 0
        for url in waiting:
            result = await session.call_tool("fetch", {"url": url, "max_length": WHOLE_PAGE_CHARS})
            failed += result.is_error
        return failed

    others = set(psutil.Process().children())
    command = rig.reference_server(peers, "--ignore-robots-txt")
    async with mcp.Client(mcp.stdio_client(command, errlog=subprocess.DEVNULL)) as session:
        (server,) = set(psutil.Process().children()) - others
        await read_all(iter(urls[:3]))
        waiting, start, before = iter(urls), time.perf_counter(), cpu_seconds(server)
        failed = sum(await asyncio.gather(*(read_all(waiting) for _ in range(4))))
        seconds, cpu = time.perf_counter() - start, cpu_seconds(server) - before
    if failed:
        print(f"mcp-server-fetch failed on {failed} of {len(urls)} pages, which count as read.\n")
    return Run(len(urls), len(urls) / seconds, cpu / len(urls) * 1e6)


def uncached_reads(origin: rig.Origin, names: list[str]) -> Reads:
    return [{"url": f"{origin.url}/unique/{name}?COUNTER"} for name in names]


def report_rates(served: Service, origin: rig.Origin, names: list[str], peers: Path, seconds: int) -> None:
    cached: Reads = [{"url": f"{origin.url}/{name}"} for name in names]
    loads: dict[str, Reads] = {
        "/healthz": [],
        "cached, 20,000 characters": [read | {"max_chars": 20_000} for read in cached],
        "cached, whole": cached,
        "uncached, whole": uncached_reads(origin, names),
    }
    with httpx2.Client(trust_env=False) as caller:
        for read in cached:
            page = caller.post(f"{served.url}/v1/read", json=read).json()
            assert page["kind"] == "extracted", page
    rounds = []
    for _ in range(ROUNDS):
        served.warm_up(loads["uncached, whole"])
        before = origin.requests
        rounds.append([served.load(seconds, reads) for reads in loads.values()])
        assert origin.requests - before >= rounds[-1][-1].requests, "uncached reads were cached"
    medians = {
        name: Run(*map(statistics.median, zip(*runs, strict=True)))
        for name, runs in zip(loads, zip(*rounds, strict=True), strict=True)
    }
    reference = asyncio.run(reference_run(peers, [f"{origin.url}/unique/{name}" for name in names]))

    print(f"| Load on {len(names)} real pages (ours: median of {ROUNDS}) | Requests/s | CPU µs a request |")
    print("|---|--:|--:|")
    for name, run in (medians | {"mcp-server-fetch, uncached, whole": reference}).items():
        print(f"| {name} | {run.per_second:,.1f} | {run.cpu_microseconds:,.0f} |")
    ours = medians["uncached, whole"]
    print(
        f"\nUncached: {ours.per_second / reference.per_second:.0f} times its rate, "
        f"and {reference.cpu_microseconds / ours.cpu_microseconds:.0f} times its pages for each CPU second."
    )


def mixed_calls(origin: rig.Origin, names: list[str]) -> Iterator[tuple[str, dict[str, object]]]:
    """Paths and bodies without end. Each round starts on a new page, so whatever it leaves behind adds up."""
    for number, name in enumerate(itertools.cycle(names)):
        url = f"{origin.url}/unique/{name}?{number}"
        tool_call = {"name": "web_fetch", "arguments": {"url": url}}
        yield "/v1/read", {"url": url, "query": f"how to install version {number}"}
        yield "/v1/read", {"url": url, "find": "the"}
        yield "/v1/read", {"url": url, "outline": True}
        yield "/v1/read", {"url": url, "offset": 2000, "max_chars": 2000}
        yield "/v1/read", {"url": f"{origin.url}/{name}", "query": f"error {number}"}
        yield "/v1/read", {"url": f"{origin.url}/missing/{number}"}
        yield "/mcp", {"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": tool_call}
        yield "/v1/fetch", {"url": url}
        yield "/", {"url": url}
        if number % 20 == 0:
            yield "/v1/site", {"url": f"{origin.url}/copy/{number}/index.html", "query": "install"}
            yield "/v1/read", {"url": f"{origin.url}/unique/news.rss?{number}"}
            yield "/v1/read", {"url": f"{origin.url}/report.docx?{number}"}


def report_memory(served: Service, origin: rig.Origin, corpus: Path) -> None:
    """On pages of every size, since large ones take other paths through the service."""

    def post(call: tuple[str, dict[str, object]]) -> int:
        path, body = call
        reply = caller.post(served.url + path, json=body)
        assert reply.status_code == (502 if "/missing/" in str(body) else 200), reply.text
        return served.process.memory_info().rss

    paths = sorted(corpus.glob("docs/**/*.html"))
    names = [f"mixed-{number}.html" for number in range(len(paths))]
    for name, path in zip(names, paths, strict=True):
        origin.add(name, path.read_bytes())
    random.Random(0).shuffle(names)
    origin.add("report.docx", files.docx())
    origin.add("index.html", "".join(f"<p><a href='{name}'>{name}</a>" for name in names[:20]).encode())
    origin.add(
        "news.rss", f"<rss><channel>{'<item><title>News</title></item>' * 20}</channel></rss>".encode()
    )
    calls, step = mixed_calls(origin, names), MEMORY_REQUESTS // 10
    print("\n| Mixed calls | Resident MB, median since the last row | Its child processes |\n|--:|--:|--:|")
    with httpx2.Client(trust_env=False, timeout=120) as caller, ThreadPoolExecutor(4) as threads:
        for done in range(step, MEMORY_REQUESTS + 1, step):
            resident = statistics.median(threads.map(post, itertools.islice(calls, step)))
            children = sum(child.memory_info().rss for child in served.process.children())
            print(
                f"| {done:,} | {resident / 1e6:.0f} | {children / 1e6:.0f} |",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True, metavar="DIR", help="the unpacked page sets")
    parser.add_argument("--peers", type=Path, metavar="VENV", help="without it, only memory is measured")
    parser.add_argument("--pages", type=int, help="use only this many of the pages, for a quick check")
    parser.add_argument("--seconds", type=int, default=3, help="the length of each run")
    parser.add_argument("--cache-url", help="a Valkey or Redis to use in place of SQLite")
    parser.add_argument("--no-memory", action="store_true", help="skip the memory run, which takes minutes")
    arguments = parser.parse_args()
    if arguments.peers and not shutil.which("wrk"):
        sys.exit("Install wrk.")
    pages = dict(itertools.islice(rig.real_pages(arguments.corpus).items(), arguments.pages))
    if not pages:
        sys.exit(f"{arguments.corpus} has no documentation or WCXB pages.")
    with rig.origin(pages) as origin, service(arguments.cache_url) as served:
        if arguments.peers:
            report_rates(served, origin, list(pages), arguments.peers, arguments.seconds)
        if not arguments.no_memory:
            report_memory(served, origin, arguments.corpus)


if __name__ == "__main__":
    main()
