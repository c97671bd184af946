import pytest

from tests.rig.interfaces import failure, note_codes
from tests.rig.pages import GUIDE

pytestmark = pytest.mark.anyio

BLOB = "https://github.com/o/r/blob/main/a.py"


@pytest.fixture
def github(internet):
    site = internet.site("github.com", "raw.githubusercontent.com", "example.com", port=443)
    site.page("/o/r/main/a.py", "x = 1\n", "text/plain")
    site.page("*", GUIDE)
    return site


@pytest.mark.parametrize("scope", ["main", "raw"])
async def test_a_blob_gives_the_file_under_the_pages_address(internet, github, scope):
    page = await internet.fetch(f"{BLOB}?plain=1", scope=scope)
    assert (page.content, page.final_url, note_codes(page)) == ("x = 1\n", f"{BLOB}?plain=1", ["source"])
    assert (await internet.fetch(f"{BLOB}?plain=1", scope="full")).cached and len(github.requests) == 1


async def test_only_a_blob_on_github_is_read_raw(internet, github):
    assert note_codes(await internet.fetch("https://github.com/o/r/tree/main/a.py")) == ["github"]
    assert note_codes(await internet.fetch("https://example.com/o/r/blob/main/a.py")) == []


async def test_a_redirect_to_a_blob_gives_the_file(internet, github):
    github.redirect("/latest", BLOB)
    assert (await internet.fetch("https://github.com/latest")).content == "x = 1\n"


async def test_allowing_the_page_allows_the_file_but_a_deny_rule_wins(internet, github):
    allowed = {"allow": ["github.com/o/*"]}
    assert [(await internet.fetch(BLOB, allowed)).cached for _ in range(2)] == [False, True]
    assert (await failure(internet.fetch(BLOB, {"deny": ["github.com"]}))).code == "blocked"
    page = await internet.fetch(BLOB, allowed | {"deny": ["raw.githubusercontent.com"]})
    assert "x = 1" not in page.content and "deny rule" in page.notes[0].message


async def test_an_expired_file_is_revalidated(internet, github):
    def route(call):
        if call.headers["If-None-Match"] == "v1":
            return call.reply(status=304)
        return call.reply("x = 2\n", "text/plain", headers={"ETag": "v1", "Cache-Control": "no-cache"})

    github.route("/o/r/main/a.py", route)
    pages = [await internet.fetch(BLOB) for _ in range(3)]
    assert [(page.content, page.cached) for page in pages] == [("x = 2\n", n > 0) for n in range(3)]
    assert len(github.requests) == 3


async def test_a_path_cannot_lead_out_of_the_repository_that_is_allowed(internet, github):
    page = await internet.fetch(
        BLOB.replace("a.py", "..%2F..%2Fother/main/a.py"), {"allow": ["github.com/o/r/*"]}
    )
    assert "source_failed" in note_codes(page)
    assert {request.headers["Host"] for request in github.requests} == {"github.com"}
