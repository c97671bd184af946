"""OpenAPI files and their viewers: python -m benchmarks.api_references --github FILE --npm DIR

FILE is generated/api.github.com.json from the npm package @octokit/openapi. DIR is a node_modules folder with
swagger-ui-dist. Gitea must be on the PATH, and FastAPI and scalar-fastapi installed.

The questions in api_questions.jsonl are model-labelled, and were written before either specification was
opened. The ranking's weights were chosen on the `tuning` half alone.
"""

from __future__ import annotations

import argparse
import asyncio
import json
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median, quantiles

import httpx2

from benchmarks import rig
from fetchwell import Client, Settings
from tests.rig.gitea import running_gitea

METHODS = ("get", "put", "post", "delete", "patch", "head")
QUESTIONS = [json.loads(line) for line in Path(__file__).with_name("api_questions.jsonl").open()]


async def every_operation(web: Client, name: str, url: str, paths: dict) -> None:
    began = time.perf_counter()
    await web.fetch(url, outline=True)
    first_call = time.perf_counter() - began
    sizes, seconds, total = [], [], 0
    for path, item in paths.items():
        for method in filter(item.__contains__, METHODS):
            total += 1
            title, began = f"{method.upper()} {path}", time.perf_counter()
            by_path = await web.fetch(url, section=title)
            seconds.append(time.perf_counter() - began)
            by_id = await web.fetch(url, section=item[method]["operationId"])
            if by_path.headings[-1:] == (title,) and by_id.content == by_path.content:
                sizes.append(len(by_path.content))
    print(
        f"{name}: {len(sizes):,} of {total:,} operations by path and by operationId. Characters:"
        f" median {median(sizes):,.0f}, 90% under {quantiles(sizes, n=10)[-1]:,.0f}, most {max(sizes):,}."
        f" First call {first_call:.1f} s, later ones {median(seconds) * 1000:.1f} ms."
    )


async def questions(web: Client, name: str, url: str) -> None:
    counts: Counter[tuple[str, str]] = Counter()
    seconds = []
    for question in (each for each in QUESTIONS if each["api"] == name):
        began = time.perf_counter()
        page = await web.fetch(url, query=question["question"])
        seconds.append(time.perf_counter() - began)
        titles = [passage.text.partition("\n")[0].lstrip("# ") for passage in page.passages or ()]
        are_right = [title.replace("\\", "") in question["operations"] for title in titles]
        counts[question["set"], "asked"] += 1
        counts[question["set"], "first"] += any(are_right[:1])
        counts[question["set"], "anywhere"] += any(are_right)
    for each in ("tuning", "held out"):
        first, anywhere, asked = (counts[each, what] for what in ("first", "anywhere", "asked"))
        print(f"{name}, {each}: first in {first} of {asked}, anywhere in {anywhere}")
    print(f"{name}: first question {seconds[0]:.2f} s, later ones {median(seconds) * 1000:.0f} ms")


def new_process(url: str) -> None:
    with rig.fetchwell_environment() as env:
        for label in ("first", "second"):
            began = time.perf_counter()
            command = [rig.FETCHWELL, url, "--section", "issues/create"]
            subprocess.run(command, env=env, check=True, capture_output=True)
            print(f"The command line's {label} call: {time.perf_counter() - began:.1f} s")


def fastapi_pages() -> dict[str, bytes]:
    """What FastAPI serves for each viewer, and for the specification that they name."""
    from fastapi import FastAPI
    from fastapi.openapi.docs import get_redoc_html, get_swagger_ui_html
    from scalar_fastapi import get_scalar_api_reference

    app = FastAPI(title="Pumps")

    @app.post("/pumps/{pump}/prime")
    def prime_a_pump(pump: int, litres: float | None = None) -> bool:
        return True

    viewers = {"swagger": get_swagger_ui_html, "redoc": get_redoc_html, "scalar": get_scalar_api_reference}
    pages = {
        f"{name}.html": bytes(page(openapi_url="/pumps.json", title="Pumps").body)
        for name, page in viewers.items()
    }
    return pages | {"pumps.json": json.dumps(app.openapi()).encode()}


def swagger_ui_pages(npm: Path) -> dict[str, bytes]:
    """As it is shipped, and with its initializer set up."""
    page, script = (
        (npm / "swagger-ui-dist" / name).read_bytes() for name in ("index.html", "swagger-initializer.js")
    )
    set_up = script.replace(b"https://petstore.swagger.io/v2/swagger.json", b"../pumps.json")
    pages = {"ui/index.html": page, "ui/swagger-initializer.js": set_up}
    return pages | {"shipped/index.html": page, "shipped/swagger-initializer.js": script}


async def measure(site: str, gitea: str, github: bytes) -> None:
    with tempfile.TemporaryDirectory() as cache:
        # Only loopback is allowed, so that the Petstore would be refused even if it were asked for.
        settings = Settings(allow_private=["127.0.0.1"], allow=["127.0.0.1"], cache_dir=cache)
        async with Client(settings) as web:
            files = {
                "github": (f"{site}/github.json", json.loads(github)),
                "gitea": (
                    f"{gitea}/swagger.v1.json",
                    httpx2.get(f"{gitea}/swagger.v1.json", trust_env=False).json(),
                ),
            }
            for name, (url, specification) in files.items():
                await every_operation(web, name, url, specification["paths"])
                await questions(web, name, url)
            viewers = [
                (f"{site}/{name}", "prime a pump", "`litres`")
                for name in ("swagger.html", "redoc.html", "scalar.html", "ui/")
            ]
            for url, query, answer in [
                *viewers,
                (f"{gitea}/api/swagger", "create a branch", "`new_branch_name`"),
            ]:
                page = await web.fetch(url, query=query)
                print(url, "answered" if answer in page.content else "MISSED")
            print("As shipped:", (await web.fetch(f"{site}/shipped/")).notes[0].quote)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--github", type=Path, required=True, metavar="FILE")
    parser.add_argument("--npm", type=Path, required=True, metavar="DIR")
    arguments = parser.parse_args()
    github = arguments.github.read_bytes()
    pages = {"github.json": github} | fastapi_pages() | swagger_ui_pages(arguments.npm)
    with rig.origin(pages) as site, running_gitea() as gitea:
        asyncio.run(measure(site.url, gitea.url, github))
        new_process(f"{site.url}/github.json")


if __name__ == "__main__":
    main()
