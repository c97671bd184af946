import asyncio
import threading
import time
from pathlib import Path

import pytest

from fetchwell import Client
from tests.rig.interfaces import failure, fetch, local_client, note_codes
from tests.rig.pages import GUIDE, PNG, long_page
from tests.rig.programs import wait_until

pytestmark = pytest.mark.anyio

EXPIRED = {"cache_ttl": 0.001}


async def test_other_views_make_no_request_and_no_second_conversion(origin, monkeypatch):
    url = origin.page("/", long_page())
    first = await fetch(url)
    for options in ({"scope": "raw"}, {"links": "none"}):
        assert (await fetch(url, **options)).cached
    for links in ("inline", "none"):
        await fetch(url, scope="full", links=links)
    monkeypatch.delattr("fetchwell.workers.scheduler.convert_body")
    for options in (
        {"offset": 900},
        {"scope": "full"},
        {"query": "tank"},
        {"prompt": "why"},
        {"links": "none"},
    ):
        assert (await fetch(url + "#part-3", **options)).cached
    assert (await fetch(url)).to_dict() | {"cached": False, "age": 0} == first.to_dict()
    assert len(origin.requests) == 1


async def test_whatever_changes_the_response_has_its_own_entry(origin):
    origin.page("*", GUIDE)
    await fetch(origin.url("/?q=a"))
    await fetch(origin.url("/?q=A"))
    await fetch(origin.url("/?q=a"), accept="html")
    await fetch(origin.url("/?q=a"), {"user_agent": "other"})
    await fetch(origin.url("/?q=a"), fresh=True)
    await fetch(origin.url("/?q=a"), {"cache_ttl": 0})
    assert len(origin.requests) == 6


async def test_the_readers_own_policy_judges_a_cached_page(origin):
    origin.page("/secret", GUIDE)
    url = origin.redirect("/", "/secret")
    await fetch(url)
    async with Client() as stranger:
        assert (await failure(stranger.fetch(url))).code == "blocked"
    assert (await failure(fetch(url, {"deny": ["127.0.0.1/secret"]}))).code == "blocked"
    assert len(origin.requests) == 2


async def test_the_addresses_that_were_dialled_are_judged_too(internet, origin):
    internet.names["wiki.example"] = ["127.0.0.1"]
    origin.page("/", GUIDE)
    url = f"http://wiki.example:{origin.port}/"
    await internet.fetch(url, {"allow_private": ["wiki.example"]})
    assert (await failure(internet.fetch(url))).code == "blocked"


@pytest.mark.parametrize(
    ("given", "asked"), [("ETag", "If-None-Match"), ("Last-Modified", "If-Modified-Since")]
)
async def test_an_expired_page_is_revalidated(origin, given, asked):
    def route(call):
        unchanged = call.headers[asked] == "v1"
        call.reply(b"" if unchanged else GUIDE, status=304 if unchanged else 200, headers={given: "v1"})

    url = origin.route("/", route)
    first, second = await fetch(url), await fetch(url, EXPIRED)
    assert (second.content, second.status, second.cached, len(origin.requests)) == (
        first.content,
        200,
        True,
        2,
    )


@pytest.mark.parametrize("settings", [EXPIRED, {"cache_ttl": 0}])
async def test_a_change_between_windows_is_told(origin, settings):
    url = origin.page("/", long_page())
    async with local_client(**settings) as web:
        first = await web.fetch(url, max_chars=2000)
        origin.page("/", long_page() + "<!-- nonce -->")
        time.sleep(0.01)
        assert "page_changed" not in note_codes(await web.fetch(url, offset=first.next_offset))
        origin.page("/", long_page(61))
        time.sleep(0.01)
        assert "page_changed" in note_codes(await web.fetch(url, offset=first.next_offset))


async def test_a_change_is_told_to_another_process_too(origin):
    await fetch(origin.page("/", long_page()))
    assert "page_changed" in note_codes(await fetch(origin.page("/", long_page(61)), EXPIRED, offset=5))


async def test_failures_are_not_cached(origin):
    await failure(fetch(origin.page("/", "down", status=500)))
    assert (await fetch(origin.page("/", GUIDE))).status == 200


async def test_concurrent_calls_share_one_download_across_clients(origin):
    url = origin.route("/", lambda call: call.pause(0.3) and call.reply(long_page()))
    async with local_client() as one, local_client() as two:
        pages = await asyncio.gather(
            *(web.fetch(url, section=f"part-{n}") for n in range(20) for web in (one, two))
        )
    assert len(origin.requests) == 1 and len({page.content for page in pages}) == 20


async def test_a_shared_download_outlives_the_caller_that_started_it(origin):
    released = threading.Event()
    url = origin.route("/", lambda call: released.wait(60) and call.reply(GUIDE))
    async with local_client() as web:
        first, second = (asyncio.create_task(web.fetch(url)) for _ in range(2))
        await asyncio.to_thread(wait_until, lambda: origin.requests)
        first.cancel()
        await asyncio.wait([first])
        released.set()
        assert (await second).status == 200 and len(origin.requests) == 1


async def test_an_image_is_downloaded_once_and_keeps_its_path(origin, tmp_path):
    url = origin.page(
        "/evil.sh", PNG, "text/html", headers={"Content-Disposition": "attachment; filename=../evil.sh"}
    )
    first = await fetch(url)
    path = Path(first.path)
    assert (first.kind, path.parent, path.suffix) == ("file", tmp_path / "cache" / "files", ".png")
    assert path.read_bytes() == PNG and first.path in first.content
    path.unlink()
    assert (await fetch(url, prompt="what is it")).path == first.path
    assert path.read_bytes() == PNG and len(origin.requests) == 1
