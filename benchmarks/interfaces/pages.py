"""Cases on pages and files, searches and a small site."""

from __future__ import annotations

import html
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks import rig
from benchmarks.interfaces.case import Case, Suite, numbered, same
from tests.conversion import files

_PYTHON_DOCS = "docs/python3.11-doc/usr/share/doc/python3.11/html/library"
_PDF = "docs/debian-reference-zh-cn/usr/share/debian-reference/debian-reference.zh-cn.pdf"
_LINK = re.compile(rb'href="([\w.-]+\.html)[^"]*"')
_QUERY = "rename a file atomically"


@contextmanager
def suite(corpus: Path) -> Iterator[Suite]:
    with rig.origin(python_pages(corpus) | _other_pages(corpus)) as origin:
        credential = f"{origin.url}/unique/private/ Authorization: Bearer a-made-up-token"
        yield Suite(_rows(origin), _mock_services(origin) | {"FETCHWELL_CREDENTIALS": credential})


def _rows(origin: rig.Origin) -> dict[str, list[Case]]:
    def uncached(page: str, calls: int, verb: str = "fetch", **options: Any) -> Case:
        return Case(numbered(f"{origin.url}/unique/{page}?{{new}}"), options, calls, verb=verb)

    def cached(page: str, expected: str = "", **options: Any) -> Case:
        return Case(same(f"{origin.url}/{page}"), options, 30, expected, quiet_origin=origin)

    def both(folder: str = "", **options: Any) -> list[Case]:
        return [
            uncached(f"{folder}medium.html", 15, **options),
            uncached(f"{folder}large.html", 7, **options),
        ]

    def both_cached(expected: str = "", **options: Any) -> list[Case]:
        return [cached(page, expected, **options) for page in ("medium.html", "large.html")]

    new_site = numbered(f"{origin.url}/copy/{{new}}/site/index.html")
    return {
        "Page": both(),
        "Page, with a credential": both("private/"),
        "Page, `scope=full`": both(scope="full"),
        "Page, `links=compact`": both(links="compact"),
        "Page, selector": both(verb="select", targetSelector="[role=main]"),
        "Page, query": both(query=_QUERY),
        "Page, prompt": both(prompt=_QUERY),
        "Cached page, later window": both_cached(offset=10_000),
        "Cached page, section": [
            cached("medium.html", section="traceback.print_exception"),
            cached("large.html", section="os.posix_spawn"),
        ],
        "Cached page, outline": both_cached(outline=True),
        "Cached page, find": both_cached(find="the"),
        "Cached page, query": both_cached(query=_QUERY),
        "Cached page, missing name": both_cached("useQueryClient", query="useQueryClient"),
        "PDF": [uncached("book.pdf", 7, section="page=40"), uncached("book.pdf", 1)],
        "Word file": [uncached("report.docx", 5)],
        "Workbook": [uncached("stock.xlsx", 5)],
        "Feed": [uncached("news.rss", 15)],
        "Cached CSV, find": [cached("rows.csv", "item 4242", find="item 4242")],
        "Search": [Case(numbered("rename {new}"), {}, 15, verb="search")],
        "Search, reading 3 cached results": [
            Case(numbered(_QUERY + " {new}"), {"read": 3}, 15, verb="search")
        ],
        "Crawl": [Case(new_site, {}, 2, "LOCK", "crawl")],
    }


def python_pages(corpus: Path) -> dict[str, bytes]:
    pages = {
        "small.html": min((path.read_bytes() for path in (corpus / _PYTHON_DOCS).glob("*.html")), key=len),
        "medium.html": (corpus / _PYTHON_DOCS / "traceback.html").read_bytes(),
        "large.html": (corpus / _PYTHON_DOCS / "os.html").read_bytes(),
    }
    return pages | {f"private/{name}": content for name, content in pages.items()}


def _other_pages(corpus: Path) -> dict[str, bytes]:
    manual = {path.name: path.read_bytes() for path in sorted(corpus.glob("docs/postgresql*/**/*.html"))}
    # The corpus has only some of the manual. With its links to the rest, we would time replies of 404.
    manual = {
        name: _LINK.sub(lambda link: link[0] if link[1].decode() in manual else b"", content)
        for name, content in manual.items()
    }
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
        "book.pdf": (corpus / _PDF).read_bytes(),
        "news.rss": f"<rss><channel><title>News</title>{''.join(entries)}</channel></rss>".encode(),
        "report.docx": files.docx(more=paragraph * 1000),
        "stock.xlsx": files.xlsx(f"<row>{cells}</row>" * 5000),
        "chat/completions": json.dumps(answer).encode(),
        "rows.csv": "".join(["id,name\n", *(f"{n},item {n}\n" for n in range(50_000))]).encode(),
    }


def _mock_services(origin: rig.Origin) -> dict[str, str]:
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
