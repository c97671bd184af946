"""Calls, tokens and seconds until the answer to a question is in hand, beside mcp-server-fetch, over MCP.

No model takes part. A script reads the `fresh` questions' pages with each server's default settings, and
stops at the first reply that completes the answer. With `query`, a miss is followed by paging from the top.
The origin takes 50 ms a request, and each question finds the cache without its page. The benchmark
also gives the size of the tool's text with compact links against inline ones, and of a missed section.
"""

from __future__ import annotations

import argparse
import asyncio
import json
import re
import statistics
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import NamedTuple

import mcp
from mcp.types import TextContent
from tokenizers import Tokenizer

from benchmarks import rig
from benchmarks.lookups import letters, questions
from fetchwell.core.markup import without_link_targets
from fetchwell.view.query.semantic import model_file

PEER_WINDOW = 5_000
REQUEST_SECONDS = 0.05
_ROOTS = {
    "python3.11-doc": "/3",
    "postgresql-doc-15": "/docs/15",
    "debian-reference-zh-cn": "/doc/manuals/debian-reference",
    "git-doc": "/docs",
    "python-django-doc": "/en/3.2",
}
_READ_ON = re.compile(r"\boffset=(\d+)")
_FENCE_END = "</untrusted-content-"


class Reply(NamedTuple):
    text: str
    seconds: float


async def call(session: mcp.Client, tool: str, **arguments: object) -> Reply:
    began = time.perf_counter()
    result = await session.call_tool(tool, arguments)
    seconds = time.perf_counter() - began
    text = "".join(part.text for part in result.content if isinstance(part, TextContent))
    if result.is_error:
        raise RuntimeError(text)
    return Reply(text, seconds)


async def our_windows(session: mcp.Client, url: str, **arguments: object) -> list[Reply]:
    replies = [await call(session, "web_fetch", url=url, **arguments)]
    while offset := _READ_ON.search(replies[-1].text.rpartition(_FENCE_END)[2]):
        replies.append(await call(session, "web_fetch", url=url, offset=int(offset[1]), **arguments))
    return replies


async def peer_windows(session: mcp.Client, url: str) -> list[Reply]:
    """It fetches and converts the page anew on every call, so its later windows are cut from one whole reply.

    They lack its two lines of wrapping, and each takes as long as the faster of the two calls, both of which
    count in its favour. There are none where it fails.
    """
    try:
        first = await call(session, "fetch", url=url)
    except RuntimeError:
        return []
    whole = await call(session, "fetch", url=url, max_length=999_999)
    opening, _, page = whole.text.partition(":\n")
    assert first.text.startswith(f"{opening}:\n{page[:PEER_WINDOW]}")
    later = (page[start : start + PEER_WINDOW] for start in range(PEER_WINDOW, len(page), PEER_WINDOW))
    return [Reply(text, min(first.seconds, whole.seconds)) for text in (first.text, *later)]


def until_answered(replies: list[Reply], answer: str) -> tuple[list[Reply], bool]:
    """The replies that had to be read, and whether they hold the answer."""
    seen = ""
    for count, reply in enumerate(replies, 1):
        seen += letters(without_link_targets(reply.text))
        if letters(answer) in seen:
            return replies[:count], True
    return replies, False


async def report_cost(
    ours: mcp.Client, peer: mcp.Client, cases: list[dict[str, str]], base: str, model: str
) -> None:
    tokenizer = Tokenizer.from_file(model_file(model, "tokenizer.json")).compile()
    tokens: dict[str, int] = {}
    windows: dict[str, tuple[list[Reply], list[Reply]]] = {}
    costs = defaultdict(list)
    for number, case in enumerate(cases):
        url = base + public_path(case["page"])
        if url not in windows:
            windows[url] = (await our_windows(ours, url), await peer_windows(peer, url))
        if not windows[url][1]:
            continue
        asked = await call(ours, "web_fetch", url=f"{url}?{number}", query=case["question"])
        again = await call(ours, "web_fetch", url=url, query=case["question"])
        ways = {
            "fetchwell, query first": [asked, *windows[url][0]],
            "fetchwell, page cached": [again, *windows[url][0]],
            "fetchwell, paging": windows[url][0],
            "mcp-server-fetch, paging": windows[url][1],
        }
        for way, replies in ways.items():
            read, is_answered = until_answered(replies, case["answer"])
            tokens |= {text: len(tokenizer.encode(text).ids) for text, _ in read if text not in tokens}
            spent, seconds = sum(tokens[each.text] for each in read), sum(each.seconds for each in read)
            costs[way].append((len(read), spent, seconds, is_answered))
    failed = sum(not theirs for _, theirs in windows.values())
    print(f"mcp-server-fetch failed on {failed} of {len(windows)} pages, which are left out for both.")
    for way, rows in costs.items():
        calls, all_tokens, all_seconds, answered = zip(*rows, strict=True)
        print(
            f"{way:26} {len(rows)} questions, mean (median)"
            f"  calls {statistics.mean(calls):4.1f} ({statistics.median(calls):.0f})"
            f"  tokens {statistics.mean(all_tokens):6,.0f} ({statistics.median(all_tokens):,.0f})"
            f"  seconds {statistics.mean(all_seconds):5.2f} ({statistics.median(all_seconds):.2f})"
            f"  answered {statistics.mean(answered):.0%}"
        )


async def report_sizes(ours: mcp.Client, urls: list[str]) -> None:
    sizes = dict.fromkeys(("compact", "inline"), 0)
    for url in urls:
        for links in sizes:
            sizes[links] += sum(len(each.text) for each in await our_windows(ours, url, links=links))
    print(
        f"{len(urls)} documentation pages, compact against inline: {sizes['compact'] / sizes['inline']:.3f}"
    )
    misses = [len((await call(ours, "web_fetch", url=url, section="no such entry")).text) for url in urls]
    print(f"A missed section: median {statistics.median(misses):,.0f} characters, most {max(misses):,}")


def public_path(page: str) -> str:
    """About the path that the page has on its own site, since the length of inline links depends on it."""
    below_root = re.sub(r".*/(?:html|nodejs|git-doc|sqlite3|debian-reference)/", "", page)
    return f"{_ROOTS.get(page.partition('/')[0], '')}/{below_root}"


@contextmanager
def served(files: dict[str, Path]) -> Iterator[str]:
    class Handler(SimpleHTTPRequestHandler):
        def translate_path(self, path: str) -> str:
            time.sleep(REQUEST_SECONDS)
            # A number after the path gives a page that no cache has seen, not even by its content.
            path, _, number = path.partition("?")
            if not (number and path in files):
                return str(files.get(path, ""))
            copy = Path(folder, f"{number}.html")
            copy.write_bytes(files[path].read_bytes() + f"<!-- {number} -->".encode())
            return str(copy)

        def log_message(self, *_: object) -> None:
            pass

    with TemporaryDirectory() as folder, ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True)
    parser.add_argument("--tokenizer", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    rig.add_peers_argument(parser)
    arguments = parser.parse_args()
    cases = [case for case in questions(arguments.corpus) if case["part"] == "fresh"]
    listed = [each["page"] for each in json.loads((arguments.corpus / "docs" / "pages.json").read_text())]
    pages = (*listed, *(case["page"] for case in cases))
    files = {public_path(page): arguments.corpus / "docs" / page for page in pages}
    with served(files) as base, rig.fetchwell_environment() as env:
        our_server = mcp.StdioServerParameters(command=rig.FETCHWELL, args=["mcp"], env=env)
        peer_server = rig.reference_server(arguments.peers, "--ignore-robots-txt")
        async with mcp.Client(our_server) as ours, mcp.Client(peer_server) as peer:
            await report_cost(ours, peer, cases, base, arguments.tokenizer)
            await report_sizes(ours, [base + public_path(page) for page in listed])


if __name__ == "__main__":
    asyncio.run(main())
