"""What we read of a DocC or docsify site, beside what its own scripts show in Chromium.

    python -m benchmarks.script_manuals --docc DIR --docsify DIR --npm DIR

--docc is the docs folder on the gh-pages branch of swiftlang/swift-docc. --docsify is a folder of Markdown
with an index.html, such as docsify's own manual. --npm is a node_modules folder with docsify. Chromium can
reach nothing but the loopback origin.
"""

from __future__ import annotations

import argparse
import asyncio
import json
import random
import re
import tempfile
from collections import Counter
from pathlib import Path

from markdown_it import MarkdownIt
from playwright.async_api import Error, async_playwright
from turbohtml import parse

from benchmarks import rig
from fetchwell import Client, Settings
from fetchwell.net.browser import find_chromium

_WORD = re.compile(r"[^\W_]+")
_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_SHOWN = """selector => {
  const main = document.querySelector(selector);
  main.querySelector('.hierarchy')?.remove();  // DocC's trail of links repeats the title.
  return {text: main.innerText, code: [...main.querySelectorAll('pre > code')].map(code => code.textContent)};
}"""


def squeezed(text: str) -> str:
    """DocC breaks long declarations over lines, and numbers the lines of listings."""
    return "".join(text.split())


async def compare(name: str, urls: list[str], selector: str, npm: Path) -> None:
    counts: Counter[str] = Counter()
    lost: Counter[str] = Counter()

    async def answer(route) -> None:  # noqa: ANN001
        url = route.request.url
        if url.startswith("http://127.0.0.1:"):
            # The origin has no media type for style sheets, and Chromium insists on one.
            kind = {"content-type": "text/css"} if url.endswith(".css") else None
            await (route.fulfill(response=await route.fetch(), headers=kind) if kind else route.continue_())
        elif re.search(r"/docsify(?:@[\d.]+|(?:\.min)?\.js)$", url):
            await route.fulfill(path=npm / "docsify/dist/docsify.js")
        else:
            await route.abort()

    with tempfile.TemporaryDirectory() as cache:
        settings = Settings(allow_private=["127.0.0.1"], allow=["127.0.0.1"], cache_dir=cache)
        async with Client(settings) as web, async_playwright() as playwright:
            no_network = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
            browser = await playwright.chromium.launch(executable_path=find_chromium(None), args=no_network)
            tab = await browser.new_page(service_workers="block")
            await tab.route("**/*", answer)
            for url in urls:
                try:
                    await tab.goto("about:blank")
                    await tab.goto(url)
                    await tab.wait_for_selector(f"{selector} :is(h1, h2, p)", timeout=10_000)
                except Error:
                    counts["not rendered"] += 1
                    continue
                shown = await tab.evaluate(_SHOWN, selector)
                html = _PARSER.render((await web.fetch(url)).content)
                ours = parse(re.sub(r"</(?:td|th|li)>|<br>", " ", html)).root.text
                words = Counter(_WORD.findall(shown["text"].lower()))
                lost += words - Counter(_WORD.findall(ours.lower()))
                counts["words"] += words.total()
                counts["code"] += len(shown["code"])
                counts["kept code"] += sum(squeezed(code) in squeezed(ours) for code in shown["code"])
    print(
        f"{name}: {len(urls) - counts['not rendered']} of {len(urls)} pages rendered."
        f" We have {1 - lost.total() / counts['words']:.2%} of their {counts['words']:,} words,"
        f" and {counts['kept code']} of {counts['code']} code blocks whole."
        f" Most often lacking: {lost.most_common(15)}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("--docc", "--docsify", "--npm"):
        parser.add_argument(name, type=Path, required=True, metavar="DIR")
    parser.add_argument("--pages", type=int, default=150, help="how many DocC pages to draw at random")
    arguments = parser.parse_args()
    docc, docsify = rig.files_of(arguments.docc, "swift-docc/"), rig.files_of(arguments.docsify, "")
    pages = sorted(
        name.removesuffix("index.html") for name in docc if re.search("/documentation/.*html", name)
    )
    # Nearly all of the site is symbols, so its articles are all taken too.
    data = {page: docc.get(page.replace("/", "/data/", 1).rstrip("/") + ".json", b"{}") for page in pages}
    manual = [page for page in pages if json.loads(data[page]).get("kind") == "article"]
    manual = [page for page in manual if not page.endswith("-implementations/")]
    drawn = random.Random(0).sample(sorted(set(pages) - set(manual)), arguments.pages)
    routes = [name.removesuffix(".md") for name in docsify if re.fullmatch(r"[^_][\w/-]*\.md", name)]
    with rig.origin(docc | docsify) as site:
        for name, paths, selector in (
            ("DocC, articles", manual, "main"),
            ("DocC, symbols", drawn, "main"),
            ("docsify", [f"#/{route}" for route in routes], ".markdown-section"),
        ):
            asyncio.run(compare(name, [f"{site.url}/{path}" for path in paths], selector, arguments.npm))


if __name__ == "__main__":
    main()
