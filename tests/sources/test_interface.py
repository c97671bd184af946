"""What any source can rely on, shown with one that is made up."""

import json
from types import SimpleNamespace

import pytest

from fetchwell.config.call import Call
from fetchwell.config.options import ReadOptions
from fetchwell.sources.source import Content, Source, successful
from tests.rig.interfaces import failure, fetch, local_client, note_codes
from tests.rig.pages import GUIDE

pytestmark = pytest.mark.anyio

MARKED = GUIDE.replace("<head>", '<head><meta name="generator" content="Forum">')


async def read_posts(reading):
    reply = await reading.request(reading.url.join(f"/api{reading.url.path}{reading.url.fragment}"))
    text = await reading.compute(lambda: json.loads(successful(reply).content)["text"], len(reply.content))
    return Content.markdown(text)._replace(is_route=bool(reading.url.fragment))


@pytest.fixture
def forum(monkeypatch, origin):
    """Pages under /t/ are taken by their address, and others by their markup."""
    behaviour = SimpleNamespace(read=read_posts)

    class Forum(Source):
        name = "the forum's API"
        may_be_missing = "later posts"

        def takes_address(self, url):
            return url.path.startswith("/t/")

        def takes_page(self, page, document):
            return b'content="Forum"' in page.content

        async def read(self, reading):
            return await behaviour.read(reading)

    monkeypatch.setattr("fetchwell.client.components.SOURCES", [Forum])
    for path in ("/t/1", "/marked"):
        origin.page(path, MARKED)
        origin.page(f"/api{path}", {"text": "# Posts\n\nAll of them."})
    return behaviour


def paths(origin):
    return [request.path for request in origin.requests]


@pytest.mark.parametrize(("path", "asked"), [("/t/1", ["/api/t/1"]), ("/marked", ["/marked", "/api/marked"])])
async def test_content_comes_under_the_pages_address_and_is_cached(forum, origin, path, asked):
    for cached in (False, True):
        page = await fetch(origin.url(path), {"allow": [f"127.0.0.1{path}"]})
        assert (page.title, page.final_url, page.cached) == ("Posts", origin.url(path), cached)
        assert [note.message for note in page.notes] == ["This was read from the forum's API."]
    assert paths(origin) == asked


@pytest.mark.parametrize("path", ["/t/1", "/marked"])
@pytest.mark.parametrize("scopes", [("raw", "main"), ("main", "raw")])
async def test_a_raw_read_and_the_sources_content_never_stand_in_for_each_other(forum, origin, path, scopes):
    for cached in (False, True):
        for scope in scopes:
            page = await fetch(origin.url(path), scope=scope)
            assert ("<meta" in page.content, "All of them" in page.content) == (
                scope == "raw",
                scope != "raw",
            )
            assert page.cached == cached


@pytest.mark.parametrize("wall", ["error", "sign-in"])
async def test_an_error_or_sign_in_page_can_choose_a_source(forum, origin, wall):
    origin.page("/user/login", MARKED)
    url = (
        origin.page("/marked", MARKED, status=404)
        if wall == "error"
        else origin.redirect("/marked", "/user/login")
    )
    page = await fetch(url)
    assert (page.status, page.title, page.final_url, note_codes(page)) == (200, "Posts", url, ["source"])


@pytest.mark.parametrize(
    ("reply", "settings", "cause"),
    [
        ({"status": 429}, {}, "answered 429"),
        ({"body": {"other": 1}}, {}, "unexpected shape"),
        ({"body": "<html>"}, {}, "unexpected shape"),
        ({}, {"deny": ["127.0.0.1/api/*"]}, "deny rule"),
    ],
)
@pytest.mark.parametrize("path", ["/t/1", "/marked"])
async def test_a_failure_gives_the_page_itself_and_says_why(forum, origin, path, reply, settings, cause):
    origin.page(f"/api{path}", **reply)
    page = await fetch(origin.url(path), settings)
    assert (page.title, note_codes(page)) == ("Guide", ["source_failed"])
    assert "may lack later posts" in page.notes[0].own_words and cause in page.notes[0].quote


async def test_a_failed_source_is_tried_again(forum, origin, monkeypatch):
    monkeypatch.setattr("fetchwell.load.sourcing._RETRY_SECONDS", 0)
    origin.route(
        "/marked",
        lambda call: call.reply(
            MARKED, status=304 if call.headers["If-None-Match"] else 200, headers={"ETag": "1"}
        ),
    )
    origin.page("/api/marked", status=500)
    await fetch(origin.url("/marked"))
    origin.page("/api/marked", {"text": "# Posts"})
    assert note_codes(await fetch(origin.url("/marked"))) == ["source"]


async def test_where_the_page_fails_too_the_error_has_both_causes(forum, origin):
    origin.page("/api/t/2", status=429)
    error = await failure(fetch(origin.url("/t/2")))
    assert error.status == 404 and "answered 429" in error.message


async def test_a_cached_copy_is_judged_by_the_sources_requests_too(forum, origin):
    await fetch(origin.url("/t/1"))
    assert note_codes(await fetch(origin.url("/t/1"), {"deny": ["127.0.0.1/api/*"]})) == ["source_failed"]


async def test_only_a_source_that_the_address_chose_may_ask_another_site(forum, origin, make_origin):
    other = make_origin()
    elsewhere = other.page("/data", "# Elsewhere", "text/markdown")

    async def read(reading):
        return Content(await reading.request(reading.url.join(elsewhere)))

    forum.read = read
    page = await fetch(origin.url("/marked"), follow_redirects=True)
    assert elsewhere in page.notes[0].quote and other.connections == 0
    guarded = await fetch(origin.url("/t/1"), {"allow_private": [f"127.0.0.1:{origin.port}"]})
    assert note_codes(guarded) == ["source_failed"] and other.connections == 0
    assert (await fetch(origin.url("/t/1"), fresh=True)).title == "Elsewhere"


async def test_all_of_a_sources_replies_count_against_one_size_limit(forum, origin):
    async def read(reading):
        for _ in range(3):
            reply = await reading.request(reading.url.join("/part"))
        return Content(reply)

    forum.read = read
    origin.page("/part", "x" * 400, "text/plain")
    assert (await failure(fetch(origin.url("/t/1"), {"max_bytes": 1000}))).code == "too_large"
    assert (await fetch(origin.url("/t/1"), {"max_bytes": 1200})).bytes == 400


@pytest.mark.parametrize("with_content", [False, True])
async def test_a_page_that_has_moved_is_judged_at_its_new_address(forum, origin, with_content):
    async def read(reading):
        if reading.url.path != "/t/old":
            return await read_posts(reading)
        moved = reading.url.join("/t/1")
        return Content.markdown("# Posts")._replace(moved_to=moved) if with_content else moved

    forum.read = read
    assert (await failure(fetch(origin.url("/t/old"), {"deny": ["127.0.0.1/t/1"]}))).code == "blocked"
    assert (await fetch(origin.url("/t/old"))).final_url == origin.url("/t/1")


async def test_each_route_has_its_own_copy_and_selects_no_section(forum, origin):
    for name in ("a", "b"):
        origin.page(f"/api/marked/{name}", {"text": f"# Route {name}"})
    for name, cached in [("a", False), ("b", False), ("a", True)]:
        page = await fetch(url := origin.url(f"/marked#/{name}"))
        assert (page.title, page.final_url, page.cached) == (f"Route {name}", url, cached)
        assert note_codes(page) == ["source"]


async def test_a_source_remembers_between_clients_and_names_the_next_page(forum, origin):
    async def read(reading):
        before = await reading.recall("seen") or b"nothing"
        await reading.remember("seen", b"something", 60)
        return Content.markdown(before.decode())._replace(next_url=f"{reading.url}?page=2")

    forum.read = read
    first, second = await fetch(origin.url("/t/1")), await fetch(origin.url("/t/2"))
    assert (first.content, second.content, first.next_url) == (
        "nothing",
        "something",
        origin.url("/t/1?page=2"),
    )


async def test_a_callers_hook_is_told_the_page_for_each_request(forum, origin):
    told = []

    async def hook(url):
        told.append(url.path)

    async with local_client() as web:
        await web.read(origin.url("/marked"), ReadOptions(), Call(before_request=hook))
    assert told == ["/marked", "/marked"]
