"""Whether an exact name gives its entry first: python -m benchmarks.api_names rustdoc=DIR javadoc=DIR ...

Each DIR holds a reference that rustdoc (one crate's folder), Javadoc, TypeDoc or Doxygen built. Members are
drawn at random from the pages themselves, not from the indexes that fetchwell reads, and each is asked for
as `Type::member` or `Type.member` with an empty cache.
"""

from __future__ import annotations

import argparse
import asyncio
import mimetypes
import random
import re
import statistics
import tempfile
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from fetchwell import Client, Settings
from tests.rig.origin import Exchange, Origin

_MOST_REQUESTS = 6
_OPENING_CHARS = 200


class Layout(NamedTuple):
    pages: str
    """A glob for the pages of types."""
    type_name: str
    """A pattern for the type's name in a page's file name."""
    member: str
    """A pattern for a member's name in the page."""
    separator: str


LAYOUTS = {
    "rustdoc": Layout(
        "**/struct.*.html", r"struct\.(\w+)", r'id="method\.(\w+)" class="method(?:"| has)', "::"
    ),
    "javadoc": Layout(
        "**/[A-Z]*.html", r"([\w.]+)\.html", r'(?:class="detail" id|<a name|<a id)="([a-z]\w+)[(-]', "."
    ),
    "typedoc": Layout(
        "classes/*.html", r"(\w+)\.html", r'<h3 class="tsd-anchor-link"[^>]*><span>(\w+)<', "."
    ),
    "doxygen": Layout(
        "class*.html", r"([A-Z][A-Za-z]+)\.html", r'<td class="memname">.*::([a-z]\w+) </td>', "::"
    ),
}


def questions(layout: Layout, folder: Path, count: int) -> list[tuple[Path, str, str]]:
    chance, found = random.Random(0), []
    pages = sorted(page for page in folder.glob(layout.pages) if "class-use" not in page.parts)
    for page in chance.choices(pages, k=count * 20):
        owner = re.search(layout.type_name, page.name)
        members = re.findall(layout.member, page.read_text("utf-8", "replace").replace("<wbr/>", ""))
        if owner and members and len(found) < count:
            found.append((page, owner[1], chance.choice(members)))
    return found


def serve(folder: Path, exchange: Exchange) -> None:
    path = folder / unquote(exchange.path).lstrip("/")
    path = path / "index.html" if path.is_dir() else path
    if path.is_file():
        exchange.reply(path.read_bytes(), mimetypes.guess_type(path)[0] or "text/plain")
    else:
        exchange.reply("No such file.", "text/plain", 404)


async def measure(origin: Origin, kind: str, folder: Path, count: int) -> None:
    layout, right, requests = LAYOUTS[kind], 0, []
    origin.route("*", partial(serve, folder.parent))
    for page, owner, member in questions(layout, folder, count):
        name = f"{owner}{layout.separator}{member}"
        origin.requests.clear()
        with tempfile.TemporaryDirectory() as cache_dir:
            async with Client(Settings(allow_private=["127.0.0.1"], cache_dir=cache_dir)) as web:
                result = await web.site(origin.url(f"/{folder.name}/"), name)
        requests.append(len(origin.requests))
        first = result.passages[0] if result.passages else None
        # A crate may show one item on several pages, so only the file's name is compared.
        is_entry = first and first.url.endswith(f"/{page.name}") and member in first.text[:_OPENING_CHARS]
        if is_entry and requests[-1] <= _MOST_REQUESTS:
            right += 1
        else:
            print(f"  missed {name} ({page.name}), {requests[-1]} requests: {first and first.url}")
    median = statistics.median(requests)
    print(f"{kind:8} {right} of {len(requests)}, median {median:g} requests, most {max(requests)}  {folder}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sites", nargs="+", metavar="GENERATOR=DIR")
    parser.add_argument("--names", type=int, default=30, help="how many to ask of each site")
    arguments = parser.parse_args()
    origin = Origin()
    try:
        for site in arguments.sites:
            kind, _, folder = site.partition("=")
            asyncio.run(measure(origin, kind, Path(folder).absolute(), arguments.names))
    finally:
        origin.stop()


if __name__ == "__main__":
    main()
