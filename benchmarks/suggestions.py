"""How often the address that a wrong guess meant is among the suggestions, and what finding it costs.

The guesses are model-labelled: the corpus's guessed-paths.jsonl, and more_guessed_paths.jsonl beside this
file. REPOSITORIES has a clone of each repository as OWNER+NAME, which is pushed to a Gitea on loopback. For
each Debian 12 package, run `apt-get download PACKAGE` and `dpkg -x` it into SITES/PACKAGE. Each guess is
read by a new client with an empty cache.
"""

from __future__ import annotations

import argparse
import asyncio
import json
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from benchmarks.site_origin import site_origin
from fetchwell import Client, FetchwellError, Settings
from fetchwell.sites.scope import INDEX_FILE
from tests.rig.gitea import OWNER, PASSWORD, Gitea, running_gitea

Case = dict[str, Any]


class Outcome(NamedTuple):
    case: Case
    suggested: list[str]
    seconds: float

    @property
    def rank(self) -> int | None:
        right = set(map(_plain, self.case["right"]))
        return next((at for at, path in enumerate(self.suggested) if _plain(path) in right), None)


def _plain(path: str) -> str:
    """A folder's address and its index page's are one."""
    return INDEX_FILE.sub("", f"/{path}").strip("/") if path.endswith((".html", "/")) else path


def cases(corpus: Path) -> list[Case]:
    files = {
        "corpus": corpus / "guessed-paths.jsonl",
        "more": Path(__file__).with_name("more_guessed_paths.jsonl"),
    }
    return [
        {"set": name, **json.loads(line)}
        for name, file in files.items()
        for line in file.read_text().splitlines()
    ]


def push(gitea: Gitea, repositories: Path, case: Case) -> str:
    """The commit's tree alone becomes the branch `main`. Returns where its files are."""
    name = case["source"].partition("/")[2]
    page = gitea.create(name)
    git = ["git", "-c", "http.proxy=", "-c", "user.name=owner", "-c", "user.email=owner@example.com"]
    clone = [*git, "-C", str(repositories / case["source"].replace("/", "+"))]
    objects = subprocess.check_output(
        [*clone, "rev-parse", "--path-format=absolute", "--git-path", "objects"]
    )
    with tempfile.TemporaryDirectory() as folder:  # The clone itself is left as it is.
        git += ["-C", folder]
        subprocess.run([*git, "init", "-q", "--bare"], check=True)
        Path(folder, "objects/info/alternates").write_bytes(objects)
        commit = subprocess.check_output(
            [*git, "commit-tree", "-m", "All", f"{case['commit']}^{{tree}}"], text=True
        )
        remote = page.replace("://", f"://{OWNER}:{PASSWORD}@")
        subprocess.run(
            [*git, "push", "-q", remote, f"{commit.strip()}:refs/heads/main"], check=True, capture_output=True
        )
    return f"{page}/src/branch/main/"


async def ask(root: str, case: Case, branch: str) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        async with Client(Settings(allow_private=["127.0.0.1"], cache_dir=folder)) as web:
            began, suggested = time.perf_counter(), []
            try:
                await web.fetch(root.replace("/branch/main/", f"/branch/{branch}/") + case["guess"])
            except FetchwellError as error:
                suggested = [unquote(url.removeprefix(root)) for url in error.suggestions]
            return Outcome(case, suggested, time.perf_counter() - began)


def report(name: str, outcomes: list[Outcome]) -> None:
    ranks = [each.rank for each in outcomes if each.case["right"]]
    without = [each for each in outcomes if not each.case["right"]]
    found, seconds = sum(rank is not None for rank in ranks), [each.seconds for each in outcomes]
    print(
        f"{name}: {found} of {len(ranks)} among the five ({found / len(ranks):.0%}), {ranks.count(0)} first; "
        f"none for {sum(not each.suggested for each in without)} of {len(without)} with no answer; "
        f"median {statistics.median(seconds):.2f} s, longest {max(seconds):.2f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("corpus", "repositories", "sites"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--branch", default="main", help="the branch to guess; any other is wrong")
    parser.add_argument("--misses", action="store_true", help="print each wrong result")
    parser.add_argument("--only", nargs="+", help="the repositories and packages to try")
    arguments = parser.parse_args()
    outcomes: dict[str, list[Outcome]] = defaultdict(list)
    by_source = sorted(
        (case for case in cases(arguments.corpus) if case["source"] in (arguments.only or [case["source"]])),
        key=lambda case: case["source"],
    )
    with running_gitea() as gitea:
        for source, group in groupby(by_source, lambda case: case["source"]):
            asked = list(group)
            with _served(gitea, arguments, asked[0]) as root:
                for case in asked:
                    outcome = asyncio.run(ask(root, case, arguments.branch))
                    outcomes[f"{case['set']}, {'repositories' if 'commit' in case else 'sites'}"].append(
                        outcome
                    )
                    if arguments.misses and outcome.rank is None and (case["right"] or outcome.suggested):
                        print(source, case["guess"], case["right"], outcome.suggested)
    for name in sorted(outcomes):
        report(name, outcomes[name])


@contextmanager
def _served(gitea: Gitea, arguments: argparse.Namespace, case: Case) -> Iterator[str]:
    if "commit" in case:
        yield push(gitea, arguments.repositories, case)
    else:
        with site_origin(arguments.sites / case["source"] / case["root"]) as origin:
            yield f"{origin}/"


if __name__ == "__main__":
    main()
