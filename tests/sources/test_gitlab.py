import pytest

from tests.rig.forges import DATE, Services
from tests.rig.interfaces import fetch, note_codes
from tests.rig.pages import GUIDE

pytestmark = pytest.mark.anyio

SITE, API = "https://gitlab.com/g/sub/p", "https://gitlab.com/api/v4/projects/g%2Fsub%2Fp"
MODES = {
    "a_mode": "100644",
    "b_mode": "100644",
    "new_file": False,
    "deleted_file": False,
    "renamed_file": False,
}


@pytest.fixture
def gitlab(internet):
    return Services(internet)


def note(number, body, by="reader", **more):
    return {
        "id": number,
        "author": {"username": by},
        "created_at": DATE,
        "body": body,
        "system": False,
    } | more


def thread(route, **more):
    fields = {
        "iid": 1,
        "title": "It leaks",
        "web_url": f"{SITE}/-/{route}/1",
        "state": "opened",
        "labels": ["bug"],
    }
    fields |= {"description": "![Photo](/uploads/1/a.png)", "user_notes_count": 2, "closed_at": None}
    return note(0, "", "reporter") | fields | more


def changed_file(path, diff="@@ -1,2 +1,2 @@\n def f():\n-    old\n+    new\n", **more):
    return MODES | {"old_path": path, "new_path": path, "diff": diff} | more


@pytest.mark.parametrize("route", ["issues", "work_items"])
async def test_an_issue_has_its_comments_and_what_closed_it(gitlab, route):
    gitlab.replies |= {
        f"{API}/issues/1": thread("issues", state="closed", closed_at=DATE, closed_by={"username": "keeper"}),
        f"{API}/issues/1/notes": [
            note(1, "Me too."),
            note(2, "changed the description", system=True),
            note(3, "Done."),
        ],
        f"{API}/issues/1/closed_by": [thread("merge_requests", state="merged", title="Seal it")],
    }
    page = await gitlab.fetch(f"{SITE}/-/{route}/1")
    assert f"by @keeper\n- Closed by: [merge request !1]({SITE}/-/merge_requests/1) Seal it" in page.content
    assert f"![Photo]({SITE}/uploads/1/a.png)" in page.content and "changed the" not in page.content
    assert (await gitlab.fetch(f"{SITE}/-/{route}/1#note_3")).content == "## @reader, 2024-05-01\n\nDone.\n"


async def test_comments_that_need_a_token_are_counted(gitlab):
    gitlab.replies[f"{API}/issues/1"] = thread("issues")
    gitlab.refuse(f"{API}/issues/1/notes", 401)
    page = await gitlab.fetch(f"{SITE}/-/issues/1")
    assert note_codes(page) == ["source", "source_failed"]
    assert "2 of 2 comments. The operator can add a token" in page.notes[1].message


async def test_a_merge_request_has_approvals_threads_and_diff(gitlab):
    position = {"new_path": "a.py", "new_line": 2, "old_line": None, "head_sha": "abc"}
    branches = {"source_branch": "fix", "target_branch": "main", "sha": "abc", "merge_commit_sha": None}
    gitlab.replies |= {
        f"{API}/merge_requests/1": thread("merge_requests", changes_count="2", draft=True, **branches),
        f"{API}/merge_requests/1/notes": [
            note(1, "Why?", position=position, resolved=True),
            note(2, "It is drier.", "reporter", position=position, resolved=True),
            note(3, "approved this merge request", system=True),
        ],
        f"{API}/merge_requests/1/diffs": [changed_file("a.py"), changed_file("big.json", "", too_large=True)],
    }
    text = (await gitlab.fetch(f"{SITE}/-/merge_requests/1")).content
    assert (
        "- State: open, draft\n- Branches: head `fix` into base `main`\n- Reviews: @reader approved" in text
    )
    assert (
        "### `a.py`, line 2, resolved\n\n```diff\n def f():\n-    old\n+    new\n```\n\n#### @reader" in text
    )
    assert "### `big.json` (changes not read)" in text and "- Not read: the changes in 1 file" in text


async def test_files_folders_and_the_front_page(gitlab):
    gitlab.replies |= {
        API: {"web_url": SITE, "description": None, "default_branch": "main"},
        f"{API}/repository/tree": [
            {"name": "README.rst", "mode": "100644"},
            {"name": "src", "mode": "040000"},
        ],
        f"{API}/repository/files/README.rst/raw": "Pump\n====\n",
        f"{API}/repository/files/src%2Fa.py/raw?ref=fix%2Fit": "x = 1\ny = 2\nz = 3\n",
        f"{SITE}.git/info/refs": f"003f{'a' * 40} refs/heads/fix/it\n",
    }
    assert (
        "- src/\n- README.rst\n\n## README.rst\n\n```rst\nPump\n====\n```"
        in (await gitlab.fetch(SITE)).content
    )
    assert (
        await gitlab.fetch(f"{SITE}/-/blob/fix/it/src/a.py?ref_type=heads#L2-3")
    ).content == "y = 2\nz = 3\n"


async def test_commits_versions_and_lists(gitlab):
    commit = {
        "id": "abc1234" * 5,
        "author_name": "Keeper",
        "authored_date": DATE,
        "message": "Seal",
        "parent_ids": [],
    }
    release = {"tag_name": "v1.0", "name": "First", "description": "A pump.", "released_at": DATE}
    gitlab.replies |= {
        f"{API}/repository/commits/abc1234": commit,
        f"{API}/repository/commits/abc1234/diff": [changed_file("a.py")],
        f"{API}/repository/compare?from=v1&to=main": {"commits": [commit], "diffs": [changed_file("a.py")]},
        f"{API}/releases": [release],
        f"{API}/releases/v1.0": release,
        f"{API}/repository/tags": [
            {"name": "v1.0", "message": None, "commit": commit | {"committed_date": DATE}}
        ],
        f"{API}/issues?state=opened&per_page=20&page=1&labels=a%2Cb": [thread("issues")],
    }
    for route, expected in {
        "commit/abc1234": "+    new",
        "compare/v1...main": "+    new",
        "releases": "## v1.0: First (2024-05-01)\n\nA pump.",
        "releases/v1.0": "A pump.",
        "tags": "## v1.0 (2024-05-01, abc1234abc)",
        "issues?label_name[]=a&label_name[]=b": "It leaks (open, 2024-05-01, 2 comments)",
    }.items():
        assert expected in (await gitlab.fetch(f"{SITE}/-/{route}")).content


async def test_a_server_under_a_path_is_known_by_its_sign_in_page(origin):
    origin.redirect("/lab/g/p/-/blob/main/a.py", "/lab/users/sign_in")
    origin.page(
        "/lab/users/sign_in", GUIDE.replace("<head>", '<head><script>gon.relative_url_root="/lab";</script>')
    )
    origin.page("/lab/api/v4/projects/g%2Fp/repository/files/a.py/raw", "x = 1\n", "text/plain")
    assert (await fetch(origin.url("/lab/g/p/-/blob/main/a.py"))).content == "x = 1\n"
