"""Repositories as sites on a real Gitea. They share one test, so that parallel workers start one server."""

import json
import random

import pytest

from tests.rig.gitea import OWNER, Link, running_gitea
from tests.rig.interfaces import LOOPBACK, failure, local_client, note_codes, run_cli

pytestmark = pytest.mark.anyio

GUIDE = "# Guide\n\nIntro.\n\n## Priming\n\nPrime the pump with {} litres of water before it starts.\n"
FILES = {
    "README.md": Link("packages/pump/README.md"),
    "packages/pump/README.md": "# Pump\n\nIt moves water uphill.\n",
    "docs/guide.md": GUIDE.format("three"),
    "secret/plans.md": "# Plans\n\nThe turbine launches in spring.\n",
    "src/valve.py": "import os\n\n\nclass Valve:\n    def bleed(self):\n        return open_spigot()\n",
    "logo.png": b"\x89PNG\0",
}


async def test_a_real_gitea(subtests, tmp_path):
    with running_gitea() as gitea:
        url = gitea.create(
            "pump",
            ("heads/main", None, "Start", FILES),
            ("tags/v0.27.2", "heads/main", "Old", {"docs/guide.md": GUIDE.format("two"), "old.md": "Gone."}),
            ("heads/fix/seal", "heads/main", "Seal", {"docs/guide.md": GUIDE.format("nine")}),
        )
        for check in (questions, refs, crawls, rules, private, renames, left_out_of_archives, by_tree):
            with subtests.test(check.__name__):
                await check(gitea, url, tmp_path / check.__name__)


async def ask(url, query=None, settings=None, **options):
    async with local_client(**settings or {}) as web:
        return await web.site(url, query, **options)


async def crawl(url, settings=None, **options):
    async with local_client(**settings or {}) as web:
        crawling = web.crawl(url, **options)
        return crawling, {page.title: page async for page in crawling}


async def questions(gitea, url, folder):
    async with local_client() as web:
        await web.fetch(url)  # The cached front page has none of the markup that shows the forge.
        found = await web.site(url, "litres to prime the pump")
        best = found.passages[0]
        assert (found.ref, len(found.commit), found.requests) == ("main", 40, 3)
        assert best.url == f"{url}/src/branch/main/docs/guide.md" and best.headings[-1] == "Priming"
        assert (await web.fetch(f"{best.url}#{best.anchor}")).content.strip() == best.text
        code = await web.site(url, "open_spigot")
        assert "[Valve | #L4-L6]\nclass Valve:\n    def bleed(self):\n" in code.content and code.requests == 1
    assert (await ask(url, "uphill")).requests == 1
    listed = await ask(f"{url}/src/branch/main/docs")
    assert (listed.content, listed.pages_known) == (f"- {url}/src/branch/main/docs/guide.md", 1)
    done = run_cli("site", url, "--query", "prime", "--version", "0.27", "--json", *LOOPBACK)
    assert json.loads(done.stdout)["ref"] == "v0.27.2"


async def refs(gitea, url, folder):
    old = await ask(url, "prime", version="0.27")
    assert "two litres" in old.content and f"{url}/src/tag/v0.27.2/docs/guide.md" in old.content
    assert "nine litres" in (await ask(f"{url}/src/branch/fix/seal/docs", "prime")).content
    assert "three litres" in (await ask(f"{url}/src/branch/main/src/valve.py", "prime")).content
    error = await failure(ask(url, "prime", version="0.28"))
    assert error.code == "invalid_option" and "v0.27.2" in error.message
    assert (await failure(ask(f"{url}/src/branch/master", "prime"))).status == 404
    assert (await failure(ask(f"{url}/src/branch/main/manual", "prime"))).status == 404
    assert (await failure(ask(f"{gitea.url}/{OWNER}", "prime", version="1"))).code == "invalid_option"
    moving = gitea.create("moving", ("heads/main", None, "Start", {"a.md": GUIDE.format("four")}))
    async with local_client() as web:
        assert "four litres" in (await web.site(moving, "prime")).content
        gitea.push("moving", ("heads/main", "heads/main^0", "More", {"a.md": GUIDE.format("five")}))
        assert "five litres" in (await web.site(moving, "prime")).content


async def crawls(gitea, url, folder):
    first, pages = await crawl(url, out=folder, version="0.27", max_pages=3)
    assert len(pages) == 3 and "pages_left" in note_codes(first) and first.ref == "v0.27.2"
    await crawl(url, out=folder, version="0.27", max_pages=3)
    assert (folder / "src/valve.py.md").read_text().endswith(FILES["src/valve.py"] + "\n")
    update, pages = await crawl(url, out=folder, chunks=True)
    assert [title for title, page in pages.items() if page.change != "unchanged"] == ["docs/guide.md"]
    assert update.gone == [f"{url}/src/tag/v0.27.2/old.md"] and not (folder / "old.md").exists()
    assert "".join(chunk.text for chunk in pages["docs/guide.md"].chunks) == FILES["docs/guide.md"]
    assert (await failure(crawl(f"{url}/src/branch/main/docs", out=folder))).code == "invalid_option"


async def rules(gitea, url, folder):
    settings = {"deny": [f"{url}/src/branch/main/secret/*"]}
    assert "spring" in (await ask(url, "turbine")).content
    for options in ({}, {"version": "0.27"}):
        found = await ask(url, "turbine launches", settings, **options)
        assert "spring" not in found.content and "pages_skipped" in note_codes(found)
    assert "plans" not in (await ask(url, None, settings)).content
    assert "secret/plans.md" not in (await crawl(url, settings))[1]
    assert (await failure(ask(f"{url}/src/branch/main/docs", "prime", {"deny": [url]}))).code == "blocked"


async def private(gitea, url, folder):
    token = gitea.token("reader")
    files = {"notes.md": f"# Vault\n\nThe combination is seven. The token is {token} today.\n"}
    url = gitea.create("vault", ("heads/main", None, "Start", files), private=True)
    settings = {"credentials": [f"{gitea.url}/ Authorization: token {token}"], "cache_dir": str(folder)}
    found = await ask(url, "combination token", settings)
    assert "seven" in found.content and "credential" in note_codes(found)
    assert "seven" in (await crawl(url, settings))[1]["notes.md"].content
    assert token not in found.content
    assert not any(token.encode() in path.read_bytes() for path in folder.rglob("*") if path.is_file())
    for others in ([], [f"{gitea.url}/ Authorization: token {'0' * 40}"]):
        assert (await failure(ask(url, "combination", settings | {"credentials": others}))).status == 404
    narrow = {"credentials": [f"{url} Authorization: token {token}"], "forges": [f"gitea {gitea.url}"]}
    assert "seven" in (await ask(url, "combination", narrow)).content


async def renames(gitea, url, folder):
    old = gitea.create("before", ("heads/main", None, "Start", FILES))
    gitea.api("PATCH", f"/repos/{OWNER}/before", name="after")
    new, named = f"{gitea.url}/{OWNER}/after", {"forges": [f"gitea {gitea.url}"]}
    for settings in (named, {}):
        assert (await ask(old, "prime", settings)).passages[0].url.startswith(new)
        assert (await failure(ask(old, "prime", settings | {"deny": [f"{new}/*"]}))).code == "blocked"


async def left_out_of_archives(gitea, url, folder):
    files = FILES | {".gitattributes": "/docs export-ignore\n/.gitattributes export-ignore\n"}
    url = gitea.create("slim", ("heads/main", None, "Start", files))
    assert "three litres" in (await ask(url, "prime")).content
    assert "docs/guide.md" in (await crawl(url))[1]


async def by_tree(gitea, url, folder):
    files = FILES | {"data/noise.bin": random.Random(0).randbytes(300_000)}
    url, settings = gitea.create("large", ("heads/main", None, "Start", files)), {"max_bytes": 250_000}
    found = await ask(url, "guide to priming", settings, max_pages=1)
    assert "three litres" in found.content and "site_too_large" in note_codes(found)
    for start in ("packages/pump", "packages/pump/README.md"):
        assert "uphill" in (await ask(f"{url}/src/branch/main/{start}", "uphill", settings)).content
    assert (await crawl(url, settings, out=folder))[1]["src/valve.py"].content == FILES["src/valve.py"]
