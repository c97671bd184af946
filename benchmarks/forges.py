"""Forges on recorded replies and at size: python -m benchmarks.forges --hub4j DIR --ogr DIR

The folders are clones of hub4j/github-api and packit/ogr. Their replies are served again on loopback.
"""

from __future__ import annotations

import argparse
import asyncio
import contextlib
import json
import re
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlsplit

import pytest
import yaml

from fetchwell.core.results import Page
from tests.rig import forges
from tests.rig.internet import Internet

Recording = dict[str, Any]
"""The replies that one of a library's tests got, by their URL."""

GITHUB = r"api\.github\.com/repos/([^/]+/[^/]+)"
GITLAB = r"gitlab\.com/api/v4/projects/([^/]+%2F[^/]+)"
FORGEJO = r"codeberg\.org/api/v1/repos/([^/]+/[^/]+)"
PAGES = (
    ("GitHub repository", rf"{GITHUB}/contents/", r"github.com/\1"),
    ("GitHub folder", rf"{GITHUB}/contents/(.+)", r"github.com/\1/tree/main/\2"),
    ("GitHub commit", rf"{GITHUB}/commits/([0-9a-f]{{40}})", r"github.com/\1/commit/\2"),
    ("GitHub comparison", rf"{GITHUB}/(compare/.+)", r"github.com/\1/\2"),
    ("GitHub releases or tags", rf"{GITHUB}/(releases|releases/latest|tags)", r"github.com/\1/\2"),
    ("GitHub list", rf"{GITHUB}/issues", r"github.com/\1/issues"),
    ("GitHub search", r"api\.github\.com/search/issues", "github.com/search?q=recorded&type=issues"),
    ("GitHub gist", r"api\.github\.com/gists/(\w+)", r"gist.github.com/\1"),
    ("GitLab repository", rf"{GITLAB}/repository/tree", r"gitlab.com/\1"),
    ("GitLab commit", rf"{GITLAB}/repository/commits/([0-9a-f]{{40}})", r"gitlab.com/\1/-/commit/\2"),
    ("GitLab releases or tags", rf"{GITLAB}/(?:repository/)?(releases|tags)", r"gitlab.com/\1/-/\2"),
    ("GitLab list", rf"{GITLAB}/(issues|merge_requests)", r"gitlab.com/\1/-/\2"),
    ("Forgejo releases, tags or list", rf"{FORGEJO}/(releases|tags|issues)", r"codeberg.org/\1/\2"),
)
"""For a recorded route of an API, the page that is read from it."""
THREAD_LIST = re.compile(r"(.*)/(issues|pulls|merge_requests)/(\d+)/(comments|reviews|notes)")


def hub4j_recordings(folder: Path) -> Iterator[Recording]:
    for mappings in sorted(folder.rglob("mappings")):
        recording: Recording = {}
        for file in sorted(mappings.glob("*.json")):
            request, response = (json.loads(file.read_bytes())[key] for key in ("request", "response"))
            body = mappings.parent / "__files" / response.get("bodyFileName", "")
            text = body.read_bytes() if body.is_file() else response.get("body", "")
            if response["status"] in (200, 201) and "url" in request:
                with contextlib.suppress(ValueError):  # Some are files, or templates.
                    keep(
                        recording,
                        request["method"],
                        f"https://api.github.com{request['url']}",
                        json.loads(text),
                    )
        yield recording


def ogr_recordings(folder: Path) -> Iterator[Recording]:
    for file in sorted(folder.rglob("*.yaml")):
        recording: Recording = {}
        for client in yaml.load(file.read_bytes(), yaml.CSafeLoader).values():
            for method, urls in client.get("send", {}).items():
                for url, replies in urls.items():
                    for reply in replies if isinstance(replies, list) else ():
                        if reply["output"]["status_code"] in (200, 201):
                            url = re.sub(r"^https://[\w.]*forgejo.org", "https://codeberg.org", url)
                            keep(recording, method, url.replace(":443", ""), reply["output"]["_content"])
        # The library asks for a GitLab project by its number, and we ask by its name.
        for project in list(recording.values()):
            if isinstance(project, dict) and (name := project.get("path_with_namespace")):
                number, named = rf"(?<=/v4/projects/){project['id']}\b", quote(name, safe="")
                recording = {re.sub(number, named, url): reply for url, reply in recording.items()}
        yield recording


def keep(recording: Recording, method: str, url: str, reply: Any) -> None:
    """The pages of a list are joined. A thread that a test has just made counts as read."""
    address = url.partition("?")[0]
    if method == "GET" and isinstance(reply, list):
        items = [*recording.get(address, []), *(item for item in reply if isinstance(item, dict))]
        recording[address] = list({str(item.get("id") or item): item for item in items}.values())
    elif method == "GET" and isinstance(reply, dict):
        recording[address] = reply
    elif isinstance(reply, dict) and address.endswith(("/issues", "/pulls")) and "number" in reply:
        recording.setdefault(f"{address}/{reply['number']}", reply)


def threads_in(recording: Recording) -> Iterator[tuple[str, Recording, list[Any]]]:
    """Each thread's page, the replies for it, and its posts. Counts are set to what the lists hold."""
    lists: dict[tuple[str, str, str], Recording] = defaultdict(dict)
    for url, reply in recording.items():
        if (found := THREAD_LIST.fullmatch(url)) and reply:
            lists[found[1], found[3], found[2] if found[4] == "notes" else ""][url] = reply
    for (api, number, route), replies in lists.items():
        routes = [route] if route else ["pulls", "issues"]
        url = next((url for each in routes if (url := f"{api}/{each}/{number}") in recording), None)
        if url is None or (recording[url].get("pull_request") and not route):
            continue
        posts = [post for listed in replies.values() for post in listed if not post.get("system")]
        thread = recording[url] | {
            "comments": len(replies.get(f"{api}/issues/{number}/comments", [])),
            "review_comments": len(replies.get(f"{api}/pulls/{number}/comments", [])),
            "user_notes_count": len(posts),
        }
        page = re.sub(r"^https://[\w.]*forgejo.org", "https://codeberg.org", thread.get("html_url", ""))
        if route:
            page = f"https://gitlab.com/{unquote(api.rpartition('/')[2])}/-/{route}/{number}"
        empty = {f"{api}/pulls/{number}/reviews": [], f"{api}/issues/{number}/comments": []}
        replies = empty | replies | {url: thread}
        yield page, replies, [post for post in posts if post.get("state") != "PENDING"]


def pages_in(recording: Recording) -> Iterator[tuple[str, str]]:
    for url, reply in recording.items():
        for kind, route, page in PAGES:
            found = re.fullmatch(f"https://{route}", url)
            if found and (isinstance(reply, list) or kind != "GitHub folder"):
                yield kind, "https://" + found.expand(page).replace("%2F", "/")


def words(text: str) -> str:
    """Link targets and HTML comments are left out, as they are rewritten or hidden."""
    return " ".join(re.findall(r"\w+", re.sub(r"(?s)<!--.*?-->|\]\([^()\s]*\)", " ", text)))


async def measure_threads(services: forges.Services, recordings: list[Recording], show: Path | None) -> None:
    figures: dict[str, list[tuple[int, int, int, int]]] = defaultdict(list)
    threads = {json.dumps(thread, default=str): thread for each in recordings for thread in threads_in(each)}
    for url, services.replies, posts in threads.values():
        page = await read(services, url, show)
        text = words(page.content)
        found = sum(words(post["body"] or "") in text and is_from_source(page) for post in posts)
        size = sum(
            len(json.dumps(reply, separators=(",", ":"), default=str)) for reply in services.replies.values()
        )
        figures[urlsplit(url).netloc].append((found, len(posts), len(page.content), size))
    print(
        "| Forge | Threads | Posts in our text | Our text / JSON, in all | Median | Worst |\n"
        + "|---" * 6
        + "|"
    )
    for host, rows in figures.items():
        found, total, ours, theirs = map(sum, zip(*rows, strict=True))
        shares = [row[2] / row[3] for row in rows]
        print(
            f"| {host} | {len(rows)} | {found} of {total} | {ours / theirs:.1%}"
            f" | {median(shares):.1%} | {max(shares):.1%} |"
        )


async def measure_pages(services: forges.Services, recordings: list[Recording], show: Path | None) -> None:
    tried, read_well = Counter[str](), Counter[str]()
    for services.replies in recordings:
        for kind, url in pages_in(services.replies):
            tried[kind] += 1
            read_well[kind] += is_from_source(await read(services, url, show))
    print("\nOther pages that were read from their recorded replies:")
    print(", ".join(f"{kind} {read_well[kind]} of {count}" for kind, count in sorted(tried.items())))


async def measure_sizes(services: forges.Services) -> None:
    text = (
        "The seal fails at 3 bar. See [the guide](../wiki/Seals).\n\n## Log\n\n```\n"
        + "pressure rising\n" * 20
        + "```"
    )
    services.replies = {
        f"{forges.API}/issues/1": forges.issue(1, comments=1000),
        f"{forges.API}/issues/1/comments": [
            forges.comment(number, f"{text}\n\nTry {number}.") for number in range(1000)
        ],
        f"{forges.API}/pulls/2": forges.pull(2, changed_files=3000),
        f"{forges.API}/pulls/2/reviews": [],
        f"{forges.SITE}/pull/2.diff": "".join(
            forges.diff_of(f"src/part{number}.py") + "+    pressure = rising(bar)\n" * 50
            for number in range(3000)
        ),
    }
    print(
        "\n| Page | Characters | Sections | API requests | First read | A later section |\n"
        + "|---" * 6
        + "|"
    )
    for name, route, section in (
        ("1,000 comments", "issues/1", "issuecomment-999"),
        ("3,000 files", "pull/2", "src/part2999.py"),
    ):
        url, spent, start = f"{forges.SITE}/{route}", services.spent, time.perf_counter()
        page = await services.fetch(url, fresh=True)
        middle = time.perf_counter()
        await services.fetch(url, section=section)
        times = f"{middle - start:.2f} s | {time.perf_counter() - middle:.2f} s"
        sections = len(re.findall(r"(?m)^(?:## @reader|### `src)", page.content))
        print(f"| {name} | {page.total_chars:,} | {sections:,} | {services.spent - spent} | {times} |")


def check_requests(asked: list[str], description: Path) -> None:
    """Every route and parameter that was sent to GitHub's API, against its OpenAPI description."""
    spec, known = json.loads(description.read_bytes()), {}
    for route, operations in spec["paths"].items():
        given = operations.get("get", {}).get("parameters", [])
        names = {
            spec["components"]["parameters"][each["$ref"].split("/")[-1]]["name"]
            if "$ref" in each
            else each["name"]
            for each in given
        }
        known[re.sub(r"\{\w+\}", "[^/]+", re.sub(r"\{(path|basehead|ref)\}", ".*", route))] = names
    sent = {url for url in asked if url.startswith("https://api.github.com/")}
    wrong = [
        url
        for url in sent
        if not any(
            re.fullmatch(route, urlsplit(url).path) and dict(parse_qsl(urlsplit(url).query)).keys() <= names
            for route, names in known.items()
        )
    ]
    print(
        f"\nRequests that fit GitHub's description: {len(sent) - len(wrong)} of {len(sent)}", *wrong, sep="\n"
    )


async def read(services: forges.Services, url: str, show: Path | None) -> Page:
    page = await services.fetch(url, {"cache_ttl": 0})
    if show:
        notes = "".join(f"\n[{note.message}]" for note in page.notes)
        (show / (re.sub(r"\W+", "-", unquote(url))[6:150] + ".md")).write_text(page.content + notes)
    return page


def is_from_source(page: Page) -> bool:
    return any(note.code == "source" for note in page.notes)


async def run(arguments: argparse.Namespace, services: forges.Services) -> None:
    recordings = [*hub4j_recordings(arguments.hub4j), *ogr_recordings(arguments.ogr / "tests/integration")]
    await measure_threads(services, recordings, arguments.show)
    await measure_pages(services, recordings, arguments.show)
    await measure_sizes(services)
    if arguments.description:
        check_requests(services.asked, arguments.description)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hub4j", type=Path, required=True)
    parser.add_argument("--ogr", type=Path, required=True)
    parser.add_argument("--description", type=Path, help="api.github.com.json from @octokit/openapi")
    parser.add_argument("--show", type=Path, metavar="DIR", help="write each result there")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("FETCHWELL_CACHE_DIR", folder)
        patch.setenv("no_proxy", "*")
        internet = Internet(Path(folder), patch)
        try:
            asyncio.run(run(arguments, forges.Services(internet)))
        finally:
            internet.stop()


if __name__ == "__main__":
    main()
