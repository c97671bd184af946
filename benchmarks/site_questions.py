"""How often one call of `site` returns the answer, with an empty cache and after a crawl, and how fast.

The questions are model-labelled: the corpus's site-questions.jsonl, and site_questions.jsonl beside this
file. The choice of pages was tuned on all but the latter's `test` split, whose sites occur in no other.
For each Debian 12 package that they name, run `apt-get download PACKAGE` and `dpkg -x` it into
SITES/PACKAGE.
"""

from __future__ import annotations

import argparse
import asyncio
import json
import statistics
import tempfile
import time
from collections import defaultdict
from itertools import groupby
from pathlib import Path
from typing import Any

from benchmarks.lookups import letters
from benchmarks.site_origin import responses, site_origin
from fetchwell import Client, Settings
from fetchwell.core.markup import without_link_targets

API_NAMES = ("asyncio.TaskGroup", "os.path.join", "PyList_SetItem", "PYTHONPATH", "str.removeprefix")


def questions(corpus: Path) -> list[dict[str, Any]]:
    files = (corpus / "site-questions.jsonl", Path(__file__).with_name("site_questions.jsonl"))
    lines = (line for file in files for line in file.read_text(encoding="utf-8").splitlines())
    return [{"split": "corpus", **json.loads(line)} for line in lines]


def client_in(folder: str, semantic: bool) -> Client:
    return Client(Settings(allow_private=["127.0.0.1"], cache_dir=folder, semantic=semantic))


async def report_answers(cases: list[dict[str, Any]], origin: str, crawls: bool, semantic: bool) -> None:
    found: dict[str, list[bool]] = defaultdict(list)
    sizes: dict[str, list[int]] = defaultdict(list)
    for package, group in groupby(cases, lambda case: case["package"]):
        asked, seconds, cpu_seconds = list(group), [], []
        start = f"{origin}/{package}/{asked[0]['start']}"
        with tempfile.TemporaryDirectory() as folder:
            async with client_in(folder, semantic) as web:
                if crawls:
                    async for _ in web.crawl(start, max_pages=5_000):
                        pass
                for case in asked:
                    if not crawls:
                        await web.clear_cache()
                    began, cpu_began = time.perf_counter(), time.process_time()
                    result = await web.site(start, case["question"])
                    seconds.append(time.perf_counter() - began)
                    cpu_seconds.append(time.process_time() - cpu_began)
                    content = letters(without_link_targets(result.content))
                    is_answered = any(letters(answer["text"]) in content for answer in case["answers"])
                    for name in (package, case["split"], f"{case['split']}, {case['style']}"):
                        found[name].append(is_answered)
                        sizes[name].append(len(result.content))
        answered = found.pop(package)
        print(
            f"{package}: {sum(answered)}/{len(answered)}, {result.pages_read} of {result.pages_known} pages; "
            f"first {seconds[0]:.2f} s, median {statistics.median(seconds):.3f} s "
            f"({statistics.median(cpu_seconds):.3f} s of this process's CPU)",
            flush=True,
        )
    for name, answered in sorted(found.items()):
        share = f"{sum(answered)}/{len(answered)} = {statistics.mean(answered):.0%}"
        print(f"{name}: {share}, at a median of {statistics.median(sizes[name]):,.0f} characters")


async def report_api_names(start: str, origin: str) -> None:
    for name in API_NAMES:
        responses(origin)
        with tempfile.TemporaryDirectory() as folder:
            async with client_in(folder, False) as web:
                result = await web.site(start, name)
        print(f"{name}: #{result.passages[0].anchor} first, in {responses(origin).total()} requests")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True)
    parser.add_argument("--sites", type=Path, required=True)
    parser.add_argument("--splits", nargs="*", default=["corpus", "dev", "test"])
    parser.add_argument("--crawl", action="store_true", help="crawl each site first, and keep the cache")
    parser.add_argument("--delay", type=float, default=0.0, help="seconds that the origin takes a request")
    parser.add_argument("--semantic", action="store_true")
    arguments = parser.parse_args()
    cases = [case for case in questions(arguments.corpus) if case["split"] in arguments.splits]
    with site_origin(arguments.sites, arguments.delay) as origin:
        asyncio.run(report_answers(cases, origin, arguments.crawl, arguments.semantic))
        if cases[0]["package"] == "python3.11-doc" and not arguments.crawl:
            asyncio.run(report_api_names(f"{origin}/python3.11-doc/{cases[0]['start']}", origin))


if __name__ == "__main__":
    main()
