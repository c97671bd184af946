"""`site` on repositories, on a real Gitea: answers, time beside gitingest, and memory at the limits.

The questions are model-labelled: the corpus's repo-questions.jsonl, and repository_questions.jsonl beside
this file. Clone each repository that they name to REPOSITORIES/OWNER+NAME.
"""

from __future__ import annotations

import argparse
import asyncio
import json
import os
import random
import subprocess
import sys
import tempfile
import time
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import groupby
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import httpx2

from benchmarks.scoring import letters_of, plain
from benchmarks.site_questions import client_in
from tests.rig.archives import header
from tests.rig.gitea import Link, running_gitea
from tests.rig.origin import Origin

DELAY_SECONDS = 0.05
COLD_RUNS = 3

# Its command line takes only https addresses of well-known hosts, and would download a tokenizer.
_GITINGEST = """
import asyncio, sys, tempfile
from gitingest import output_formatter
from gitingest.clone import clone_repo
from gitingest.ingestion import ingest_query
from gitingest.query_parser import parse_local_dir_path
from gitingest.schemas import CloneConfig
output_formatter._format_token_count = lambda text: None
with tempfile.TemporaryDirectory() as folder:
    asyncio.run(clone_repo(CloneConfig(url=sys.argv[1], local_path=folder + "/clone")))
    print(*ingest_query(parse_local_dir_path(folder + "/clone")), sep="\\n")
"""


def questions(corpus: Path) -> list[dict[str, Any]]:
    files = {
        "corpus": corpus / "repo-questions.jsonl",
        "own": Path(__file__).with_name("repository_questions.jsonl"),
    }
    return [
        {"split": split, **json.loads(line)}
        for split, file in files.items()
        for line in file.read_text(encoding="utf-8").splitlines()
    ]


def files_at(clone: Path, commit: str) -> dict[str, Any]:
    git = ["git", "-C", str(clone)]
    listed = subprocess.check_output([*git, "ls-tree", "-rz", commit]).decode().split("\0")[:-1]
    blobs = [line.replace("\t", " ", 1).split(" ", 3) for line in listed if " blob " in line[:12]]
    ids = "".join(f"{blob[2]}\n" for blob in blobs).encode()
    output, at, files = subprocess.check_output([*git, "cat-file", "--batch"], input=ids), 0, {}
    for mode, _, _, path in blobs:
        line = output[at : output.index(b"\n", at) + 1]
        at += len(line)
        if not line.endswith(b"missing\n"):
            content = output[at : at + int(line.split()[2])]
            at += len(content) + 1
            files[path] = Link(content.decode()) if mode == "120000" else content
    return files


def publish(gitea: Any, repositories: Path, case: dict[str, Any]) -> str:
    files = files_at(repositories / case["repo"].replace("/", "+"), case["commit"])
    url: str = gitea.create(case["repo"].partition("/")[2], ("heads/main", None, "Import", files))
    return url


@contextmanager
def delayed(url: str) -> Iterator[str]:
    """The same address behind a proxy that holds each request back."""
    origin = url.rsplit("/", 2)[0]
    proxy = Origin()

    def relay(exchange: Any) -> None:
        time.sleep(DELAY_SECONDS)
        seen = exchange.seen
        headers = {name: value for name, value in seen.headers.items() if name.lower() != "accept-encoding"}
        reply = http.request(seen.method, origin + seen.path, headers=headers, content=seen.body)
        kept = {"Cache-Control": reply.headers.get("cache-control")}
        exchange.reply(reply.content, reply.headers.get("content-type"), reply.status_code, kept)

    proxy.RequestHandlerClass.do_HEAD = proxy.RequestHandlerClass.do_GET
    proxy.route("*", relay)
    with closing(httpx2.Client(trust_env=False, timeout=60)) as http:
        try:
            yield proxy.url(url.removeprefix(origin))
        finally:
            proxy.stop()


async def report_answers(
    cases: list[dict[str, Any]], repositories: Path, options: dict[str, Any], semantic: bool
) -> None:
    results = defaultdict(list)
    with running_gitea() as gitea, tempfile.TemporaryDirectory() as cache:
        async with client_in(cache, semantic) as web:
            for _, group in groupby(cases, lambda case: case["repo"]):
                asked = list(group)
                url = publish(gitea, repositories, asked[0])
                for case in asked:
                    content = (await web.site(url, case["question"], **options)).content
                    # An answer may be a part of a link, which only the reply's own text still has.
                    texts = letters_of(plain(content)), letters_of(content)
                    is_found = any(
                        letters_of(each["text"]) in text for each in case["answers"] for text in texts
                    )
                    results[case["split"]].append((is_found, len(content)))
                    if not is_found:
                        print(f"missed: {case['repo']}: {case['question']}")
    for split, rows in results.items():
        found, chars = zip(*rows, strict=True)
        print(f"{split}: {sum(found)} of {len(rows)} answered; median reply {median(chars):,.0f} characters")


class Run(NamedTuple):
    output: str
    seconds: float
    cpu_seconds: float
    peak_megabytes: float


def run(command: list[str]) -> Run:
    began = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout
        output = process.stdout.read().decode(errors="replace")
        usage = os.wait4(process.pid, 0)[2]
    return Run(output, time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000)


def ask_cold(url: str, question: str, *flags: str) -> Run:
    with tempfile.TemporaryDirectory() as cache:
        command = [sys.executable, "-m", "fetchwell", "site", url, "--query", question, "--agent", *flags]
        return run([*command, "--allow-private", "127.0.0.1", "--cache-dir", cache])


async def report_speed(
    cases: list[dict[str, Any]], repositories: Path, peer: str, tokenizer_name: str
) -> None:
    from tokenizers import Tokenizer

    from fetchwell.view.query.semantic import model_file

    tokenizer = Tokenizer.from_file(model_file(tokenizer_name, "tokenizer.json")).compile()
    question = cases[0]["question"]
    with running_gitea() as gitea, delayed(publish(gitea, repositories, cases[0])) as url:
        ours, theirs = [], []
        for _ in range(COLD_RUNS):
            ours.append(ask_cold(url, question))
            theirs.append(run([peer, "-c", _GITINGEST, url]))
        for name, runs in (("fetchwell", ours), ("gitingest", theirs)):
            output = runs[0].output
            tokens = sum(
                len(tokenizer.encode(output[at : at + 50_000]).ids) for at in range(0, len(output), 50_000)
            )
            seconds = ", ".join(f"{each.seconds:.2f} s ({each.cpu_seconds:.2f} of CPU)" for each in runs)
            print(f"{name}, a new process: {seconds}; {len(output):,} characters, {tokens:,} tokens")
        with tempfile.TemporaryDirectory() as cache:
            async with client_in(cache, semantic=False) as web:
                times = []
                for case in cases:
                    began, cpu = time.perf_counter(), time.process_time()
                    result = await web.site(url, case["question"])
                    times.append((time.perf_counter() - began, time.process_time() - cpu))
                size = sum([len(page.content) async for page in web.crawl(url, max_pages=100_000)])
        print(f"{result.pages_known:,} files, {size / 1e6:.1f} MB of text")
        print(f"in a running process, cold: {times[0][0]:.2f} s, with {times[0][1]:.2f} s of CPU")
        later, later_cpu = (median(each) * 1000 for each in zip(*times[1:], strict=True))
        print(f"later questions, median: {later:.0f} ms, with {later_cpu:.0f} ms of CPU")


def report_limits() -> None:
    """A stand-in for Gitea streams each archive, so that none has to exist on disk."""
    readme, noise = b"# Pump\n\nPrime the pump with three litres.\n", random.Random(0).randbytes(2**20)
    words = " ".join(noise[at : at + 3].hex() for at in range(0, 3_000, 3)).encode()
    text = b"".join(b"%s.\n" % words[at % 6_000 :][:70] for at in range(0, 7 * 14_000, 7))
    zeros = bytes(2**20)
    archives = {
        "2 GB that does not compress": ((f"r/data/{at}.dat", noise) for at in range(2_000)),
        "2 GB of text": ((f"r/src/{at}.c", text) for at in range(2_000)),
        "400 MB of text": ((f"r/src/{at}.c", text) for at in range(400)),
        "20 GB of zeros": ((f"r/{at}.txt", zeros) for at in range(20_000)),
        "names with ../": iter([("r/../../outside.md", readme), ("../README.md", readme)]),
    }
    forge = Origin()
    api, refs = (
        "/api/v1/repos/o/r",
        f"{'a' * 40} HEAD\0 symref=HEAD:refs/heads/main\n{'a' * 40} refs/heads/main\n",
    )
    forge.page("/o/r.git/info/refs", refs, "text/plain")
    tree = [{"path": "README.md", "type": "blob", "mode": "100644"}]
    forge.page(f"{api}/git/trees/{'a' * 40}", {"tree": tree, "total_count": 1})
    forge.page(f"{api}/contents/README.md", {"type": "file", "content": None})
    forge.page(f"{api}/raw/README.md", readme)
    for name, files in archives.items():

        def send(exchange: Any, files: Iterator[tuple[str, bytes]] = files) -> None:
            exchange.start("application/gzip")
            packer, cached = zlib.compressobj(1, wbits=31), {}
            exchange.wfile.write(
                packer.compress(header("r/README.md", len(readme)) + readme.ljust(512, b"\0"))
            )
            exchange.wfile.write(packer.flush())
            for path, content in files:
                if content not in cached:  # A gzip file may be many in a row.
                    cached[content] = zlib.compress(content + bytes(-len(content) % 512), wbits=31)
                exchange.wfile.write(zlib.compress(header(path, len(content)), wbits=31) + cached[content])
            exchange.wfile.write(zlib.compress(bytes(1024), wbits=31))

        forge.route(f"{api}/archive/{'a' * 40}.tar.gz", send)
        output, seconds, _, peak = ask_cold(
            forge.url("/o/r"), "prime the pump", "--forges", f"gitea {forge.url()}"
        )
        outcome = "answered" if "three litres" in output else output[:200]
        print(f"{name}: {outcome}, {seconds:.1f} s, {peak:.0f} MB")
    forge.stop()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["questions", "speed", "limits"])
    parser.add_argument("repositories", type=Path, nargs="?")
    parser.add_argument("--corpus", type=Path, help="The folder with repo-questions.jsonl.")
    parser.add_argument("--only", default="", help="A part of a repository's name.")
    parser.add_argument("--max-chars", type=int)
    parser.add_argument("--semantic", action="store_true")
    parser.add_argument("--gitingest", help="The Python of an environment that has gitingest 0.3.")
    parser.add_argument("--tokenizer", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    arguments = parser.parse_args()
    if arguments.measure == "limits":
        return report_limits()
    cases = [case for case in questions(arguments.corpus) if arguments.only in case["repo"]]
    if arguments.measure == "speed":
        cases = [case for case in cases if case["repo"] == cases[0]["repo"]]
        return asyncio.run(
            report_speed(cases, arguments.repositories, arguments.gitingest, arguments.tokenizer)
        )
    options = {"max_chars": arguments.max_chars} if arguments.max_chars else {}
    return asyncio.run(report_answers(cases, arguments.repositories, options, arguments.semantic))


if __name__ == "__main__":
    main()
