"""Each kind of page on a real Gitea. They share one test, so that parallel workers start one server."""

import pytest

from tests.rig.gitea import OWNER, Link, running_gitea
from tests.rig.interfaces import failure, fetch, note_codes

pytestmark = pytest.mark.anyio

API = f"/repos/{OWNER}/pump"
CODE = "".join(f"    line({number})\n" for number in range(1, 200))
FILES = {
    "README.md": Link("docs/README.md"),
    "docs/README.md": "# Pump\n\nSee the [guide](guide.md).\n",
    "src/a b.py": CODE,
    "page.html": "<h1>Source</h1>",
    "old.txt": "a\nb\nc\n",
    "model.bin": f"version https://git-lfs.github.com/spec/v1\noid sha256:{'a' * 64}\nsize 5000\n",
    "secret/key.txt": "first key\n",
}
CHANGES = {
    "src/a b.py": CODE.replace("line(100)", "sealed()"),
    "old.txt": None,
    "né.txt": "a\nb\nc\n",
    "secret/key.txt": "second key\n",
}


async def test_a_real_gitea(subtests):
    with running_gitea() as gitea:
        url = make_repository(gitea)
        for check in (folders, files, issues, pull_requests, commits, versions, rules, renames, private):
            with subtests.test(check.__name__):
                await check(gitea, url)


def make_repository(gitea):
    url = gitea.create(
        "pump",
        ("heads/main", None, "Start", FILES),
        ("heads/fix/seal", "heads/main", "Seal the pump\n\nIt leaked.", CHANGES),
        ("tags/v1.0.0", "heads/main", "Release", {}),
        description="Moves water",
    )
    gitea.add_user("visitor")
    gitea.api(
        "POST", f"{API}/issues", by="visitor", title="It leaks", body="<!-- Fill in -->\n# Steps\nRun it."
    )
    gitea.api("POST", f"{API}/issues/1/comments", body="Confirmed.")
    gitea.api("POST", f"{API}/pulls", title="Seal it", body="Fixes #1", head="fix/seal", base="main")
    hasty = gitea.api(
        "POST", f"{API}/pulls/2/reviews", by="visitor", event="APPROVED", body="At first sight."
    )
    gitea.api("POST", f"{API}/pulls/2/reviews/{hasty['id']}/dismissals", message="Too soon.")
    for by, event, text in (("visitor", "REQUEST_CHANGES", "Why?"), (OWNER, "COMMENT", "It is drier.")):
        on_line = {"path": "src/a b.py", "new_position": 100, "body": text}
        gitea.api(
            "POST", f"{API}/pulls/2/reviews", by=by, event=event, body="See the line.", comments=[on_line]
        )
    gitea.api("POST", f"{API}/pulls/2/merge", Do="merge")
    gitea.api("POST", f"{API}/releases", tag_name="v1.0.0", name="First", body="# Added\n\nA pump.")
    gitea.api("POST", f"{API}/releases", tag_name="v1.1.0", body="Sealed.")
    return url


async def text(url, settings=None, **options):
    page = await fetch(url, settings, **options)
    assert "source" in note_codes(page) and "source_failed" not in note_codes(page), page.notes
    return page.content


async def folders(gitea, url):
    front = await text(url)
    assert "- Description: Moves water\n- Archived: no\n- Default branch: `main`" in front
    assert "- src/\n- README.md (symbolic link)\n" in front
    assert f"### Pump\n\nSee the [guide]({url}/src/branch/main/docs/guide.md)." in front
    assert "- README.md\n\n## docs/README.md\n\n### Pump" in await text(f"{url}/src/branch/fix/seal/docs")
    assert "none, as it is empty" in await text(gitea.create("empty"))


async def files(gitea, url):
    assert await text(f"{url}/src/branch/fix/seal/src/a b.py#L100-L101") == "    sealed()\n    line(101)\n"
    assert await text(f"{url}/src/tag/v1.0.0/src/a b.py", scope="raw") == CODE
    assert await text(f"{url}/src/branch/main/page.html") == "<h1>Source</h1>"
    assert "symbolic link to `docs/README.md`" in await text(f"{url}/src/branch/main/README.md")
    assert "LFS pointer. The file itself has 5,000 bytes" in await text(f"{url}/src/branch/main/model.bin")
    assert (await failure(fetch(f"{url}/src/branch/docs/README.md"))).status == 404
    assert (await fetch(f"{url}/src/branch/main/docs", scope="raw")).content.startswith("<!DOCTYPE html>")


async def issues(gitea, url):
    issue = await text(f"{url}/issues/1")
    assert f"- Closed by: [pull request #2]({url}/pulls/2) Seal it" in issue and "Fill in" not in issue
    assert "\n\n### Steps\nRun it.\n\n## @owner (owner), " in issue
    assert (await text(f"{url}/issues/1#issuecomment-1")).endswith("\n\nConfirmed.\n")
    assert (await fetch(f"{url}/issues/1", query="steps")).cached
    assert f"- [#1]({url}/issues/1) It leaks (closed, " in await text(
        f"{url}/issues?state=closed&milestone=0"
    )
    assert "in which they approved\n\nAt first sight." in await text(f"{url}/pulls/2")
    assert "open only; add `state=all`" in await text(f"{url}/issues?q=leaks")
    assert "open only" not in await text(f"{url}/issues?q=leaks&state=all")
    assert "Seal it (merged, " in await text(f"{url}/pulls?state=all")
    assert "source" not in note_codes(await fetch(f"{url}/issues?sort=oldest"))


async def pull_requests(gitea, url):
    pull = await text(f"{url}/pulls/2")
    assert "- State: merged on " in pull and "head `fix/seal` into base `main`" in pull
    assert "- Reviews: @visitor requested changes" in pull and "### `né.txt` (renamed from `old.txt`)" in pull
    thread = pull.partition("### `src/a b.py`, line 100\n\n")[2].partition("## Diff")[0]
    assert "+    sealed()\n```\n\n#### @visitor, " in thread and thread.endswith("It is drier.\n\n")
    assert "\n-    line(100)\n+    sealed()\n" in await text(f"{url}/pulls/2/files", section="src/a b.py")


async def commits(gitea, url):
    commit = gitea.api("GET", f"{API}/branches/fix/seal")["commit"]["id"]
    for route in (f"commit/{commit}", "compare/v1.0.0...fix/seal"):
        change = await text(f"{url}/{route}")
        assert "Seal the pump\n\nIt leaked." in change and "-first key\n+second key" in change


async def versions(gitea, url):
    assert (await text(f"{url}/releases", section="1.0.0")).strip().endswith("\n\n### Added\n\nA pump.")
    assert "Sealed." in await text(f"{url}/releases/tag/v1.1.0")
    assert (await text(f"{url}/tags", section="1.1.0")).startswith("## v1.1.0 (")


async def rules(gitea, url):
    denied = {"deny": [f"127.0.0.1/{OWNER}/pump/src/branch/main/secret/*"]}
    for route in ("", "/pulls/2", "/compare/v1.0.0...fix/seal"):
        assert "secret" not in await text(url + route, denied)
    for address in (
        f"{gitea.url}/OWNER/Pump/raw/branch/fix/seal/secret/key.txt",
        f"{gitea.url}/api/v1{API}/raw/secret/key.txt",
        f"{url}/pulls/2.diff",
        f"{url}/archive/main.zip",
    ):
        assert (await failure(fetch(address, denied))).code == "blocked"
    assert (await failure(fetch(url, {"deny": [f"127.0.0.1/{OWNER}/pump/*"]}))).code == "blocked"


async def renames(gitea, url):
    old = gitea.create("old", ("heads/main", None, "Start", {"a.txt": "a\n"}))
    gitea.api("POST", f"/repos/{OWNER}/old/issues", title="It squeaks")
    gitea.push("old", ("heads/main", "heads/main^0", "Closes #1", {"b.txt": "b\n"}))
    gitea.api("PATCH", f"/repos/{OWNER}/old", name="new")
    named = {"forges": [f"gitea {gitea.url}"]}
    for route in ("/issues/1", "/src/branch/main/a.txt"):
        assert (await fetch(old + route, named)).final_url == f"{gitea.url}/{OWNER}/new{route}"
    assert "- Closed by: [commit " in await text(f"{old}/issues/1", named)


async def private(gitea, url):
    url = gitea.create(
        "closed",
        ("heads/main", None, "Start", FILES),
        ("heads/a/b", "heads/main", "Go", CHANGES),
        private=True,
    )
    assert "add a token" in (await failure(fetch(url))).message
    header = f"Authorization: token {gitea.token('reader')}"
    whole_forge, one_owner = (
        {"credentials": [f"{prefix}/ {header}"]} for prefix in (gitea.url, f"{gitea.url}/{OWNER}")
    )
    assert "needs the forges setting" in (await failure(fetch(url, one_owner))).message
    for settings in (whole_forge, one_owner | {"forges": [f"gitea {gitea.url}"]}):
        assert "See the [guide]" in await text(url, settings)
        assert await text(f"{url}/src/branch/a/b/secret/key.txt", settings) == "second key\n"
    assert (await failure(fetch(url))).status == 404
