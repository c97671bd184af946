"""Whether a browser gets the whole page, every time: python -m benchmarks.browser [--runs 20]

One Chromium reads each page of browser_pages.py from a loopback server. Run it beside other work to
see what a busy machine does.
"""

from __future__ import annotations

import argparse
import asyncio
import os
import re
import statistics
import tempfile
import time

from benchmarks.browser_pages import CASES, Case
from fetchwell import Client, Page, Settings
from tests.rig.origin import Origin

_SLOW_SECONDS = 0.8


def is_right(case: Case, page: Page) -> bool:
    found = re.findall(r"Item \d+\.", page.content)
    notes = [note.code for note in page.notes if note.code not in ("rendered", "left_out")]
    if case.has_more:
        return found[: len(case.expected)] == case.expected and notes == ["truncated"]
    return found == case.expected and not notes


async def measure(origin: Origin, names: list[str], runs: int, cache_dir: str) -> None:
    settings = Settings(browser=True, allow_private=[f"127.0.0.1:{origin.port}"], cache_dir=cache_dir)
    async with Client(settings) as web:
        await web.fetch(origin.page("/warm", "<p>The browser starts here.</p>"), render=True)
        for name in names:
            case, right, seconds = CASES[name], 0, []
            url = origin.page("/", case.html) + case.route
            for _ in range(runs):
                began = time.perf_counter()
                page = await web.fetch(url, render=True, fresh=True)
                seconds.append(time.perf_counter() - began)
                right += is_right(case, page)
            median, load = statistics.median(seconds), os.getloadavg()[0]
            print(f"{name:48} {right:2} of {runs}  median {median:5.2f} s  load {load:.1f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES), metavar="NAME")
    arguments = parser.parse_args()
    origin = Origin()
    origin.page("/data", "Data.", "text/plain")
    origin.route("/slow", lambda exchange: exchange.pause(_SLOW_SECONDS) and exchange.reply("Data."))
    try:
        with tempfile.TemporaryDirectory() as cache_dir:
            asyncio.run(measure(origin, arguments.only, arguments.runs, cache_dir))
    finally:
        origin.stop()


if __name__ == "__main__":
    main()
