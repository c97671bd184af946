import pytest

from fetchwell import Client, Settings
from fetchwell.cache.cache import Cache
from fetchwell.config.call import Call
from fetchwell.config.options import ReadOptions
from fetchwell.core.download import Download
from fetchwell.load.freshness import Freshness, freshness_of
from fetchwell.policy.urls import parse_url
from tests.rig.interfaces import failure, fetch, local_client, note_codes
from tests.rig.pages import GUIDE, long_page

pytestmark = pytest.mark.anyio

NOON = "Sat, 02 Jan 2027 12:00:00 GMT"


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ({}, (None, "anywhere")),
        ({"cache-control": "public, Max-Age=60"}, (60, "anywhere")),
        ({"cache-control": 'max-age="60"', "age": "45"}, (15, "anywhere")),
        ({"cache-control": "max-age=-1"}, (0, "anywhere")),
        ({"cache-control": "s-maxage=5"}, (None, "anywhere", 5)),
        ({"cache-control": "max-age=0, s-maxage=60", "age": "20"}, (0, "anywhere", 40)),
        ({"cache-control": "no-cache, s-maxage=60"}, (0, "anywhere", 0)),
        ({"cache-control": "no-cache, max-age=60"}, (0, "anywhere")),
        ({"cache-control": 'no-cache="set-cookie, no-store", max-age=60'}, (60, "anywhere")),
        ({"cache-control": "private, max-age=60"}, (60, "private")),
        ({"cache-control": "private,no-store"}, (0, "memory")),
        ({"expires": NOON.replace("12:00", "12:02"), "date": NOON}, (120, "anywhere")),
        ({"expires": "0"}, (0, "anywhere")),
        ({"expires": "0", "cache-control": "max-age=9"}, (9, "anywhere")),
        ({"vary": "*"}, (0, "anywhere")),
        ({"vary": "Accept-Encoding, *", "cache-control": "max-age=60"}, (0, "anywhere")),
        ({"pragma": "No-Cache"}, (0, "anywhere")),
        ({"pragma": "no-cache", "cache-control": "max-age=60"}, (60, "anywhere")),
    ],
)
def test_what_the_headers_say(headers, expected):
    assert freshness_of([headers]) == Freshness(*expected)


def changing(origin, cache_control, path="/"):
    """A page that is different every time."""
    headers = {"Cache-Control": cache_control}
    return origin.route(
        path,
        lambda call: call.reply(
            long_page().replace("Fact", f"Edition{len(origin.requests)}"),
            headers=headers,
        ),
    )


@pytest.mark.parametrize("cache_control", ["no-store", "no-cache", "max-age=0"])
async def test_the_origin_is_asked_again_but_windows_join(origin, cache_control):
    url = changing(origin, cache_control)
    async with local_client() as web:
        await web.fetch(url)
        first = await web.fetch(url, max_chars=2000)
        rest = await web.fetch(url, offset=first.next_offset)
    assert "Edition2" in first.content and "Edition2" in rest.content
    assert len(origin.requests) == 2 and "page_changed" not in note_codes(rest)


async def test_no_store_never_reaches_the_disk_and_another_process_is_told(origin, tmp_path):
    url = origin.page("/", GUIDE)
    await fetch(url)
    changing(origin, "no-store")
    await fetch(url, fresh=True, query="fact")
    assert not any(b"Edition" in path.read_bytes() for path in (tmp_path / "cache").glob("*.sqlite3*"))
    later = await fetch(url, offset=100)
    assert "Edition3" in later.content and "may have changed" in later.notes[0].message


def test_a_private_reply_stays_out_of_a_shared_cache():
    fields = {
        "url": "",
        "status": 200,
        "content_type": "",
        "size": 0,
        "digest": "",
        "hops": (),
        "fetched_at": 0,
    }
    private = Download(**fields, storage="private")
    assert Cache(Settings()).may_store(private)
    assert not Cache(Settings(cache_url="redis://127.0.0.1:1")).may_store(private)


async def test_a_redirect_that_may_change_is_followed_again(origin):
    origin.page("/v1", GUIDE)
    url = origin.page("/latest", status=302, headers={"Location": "/v1", "Cache-Control": "no-cache"})
    await fetch(url)
    origin.page("/v2", long_page())
    origin.redirect("/latest", "/v2")
    assert (await fetch(url)).final_url.endswith("/v2")


async def test_a_revalidated_page_is_not_converted_again(origin, monkeypatch):
    def route(call):
        if call.headers["If-None-Match"]:
            return call.reply(status=304)
        return call.reply(GUIDE, headers={"ETag": "v1", "Cache-Control": "no-cache"})

    first = await fetch(origin.route("/", route))
    monkeypatch.delattr("fetchwell.workers.scheduler.convert_body")
    for _ in range(2):  # A bare 304 leaves no-cache in force.
        assert (await fetch(origin.url("/"))).content == first.content
    assert len(origin.requests) == 3


async def test_a_reader_of_any_age_makes_no_other_copy_staler(origin):
    url = changing(origin, "max-age=0")
    async with local_client() as web:
        await web.fetch(url)
        assert "Edition1" in (await web.read(url, ReadOptions(), Call(any_age=True))).content
        assert "Edition2" in (await web.fetch(url)).content


@pytest.mark.parametrize("status", [201, 202, 204, 304])
async def test_only_a_plain_success_is_kept(origin, status):
    body = "" if status in (204, 304) else "still running"
    page = await fetch(origin.page("/", body, "text/plain", status))
    assert page.status == status and ("not_final" in note_codes(page)) == (status in (202, 304))
    assert (await fetch(origin.page("/", "done", "text/plain"))).content == "done"


@pytest.mark.parametrize("headers", [{}, {"Location": ""}])
async def test_a_redirect_to_nowhere_is_an_error(origin, headers):
    error = await failure(fetch(origin.page("/", status=302, headers=headers)))
    assert (error.code, error.status) == ("http_status", 302)


async def test_a_copy_is_dropped_once_the_origin_says_otherwise(origin):
    await fetch(origin.page("/", GUIDE))
    url = origin.page("/", "gone", status=404)
    await failure(fetch(url, fresh=True))
    assert (await failure(fetch(url))).status == 404


async def test_a_callers_validators_go_to_their_own_url_alone(origin):
    def older_page(call):
        return call.reply(status=304) if call.headers["If-Modified-Since"] else call.reply(GUIDE)

    older = origin.route("/older", older_page)
    moved = origin.redirect("/moved", "/older")
    async with local_client(cache_ttl=0) as web:
        assert "Prime" in (await web.read(moved, ReadOptions(), Call(validators=(moved, "", NOON)))).content
        own = Call(validators=(older, "", NOON))
        assert (await web._components.loader.download(parse_url(moved), ReadOptions(), own)).status == 304


def shared_client(**settings):
    return Client(Settings(allow_private=["127.0.0.1"], **settings), shared=True)


@pytest.mark.parametrize("cache_control", ["private, max-age=600", "max-age=600, s-maxage=0"])
async def test_a_shared_cache_replays_nothing_that_is_meant_for_one_user(origin, cache_control):
    url = changing(origin, cache_control)
    await fetch(url)
    assert (await fetch(url)).cached
    async with shared_client() as web:
        assert "Edition2" in (await web.fetch(url)).content
        assert "Edition3" in (await web.fetch(url)).content
        assert "Edition3" in (await web.fetch(url, offset=100)).content


async def test_a_shared_cache_keeps_a_page_for_its_s_maxage(origin):
    url = changing(origin, "max-age=0, s-maxage=600")
    async with shared_client() as web:
        await web.fetch(url)
        assert (await web.fetch(url)).cached
    assert not (await fetch(url)).cached


@pytest.mark.parametrize("cache_control", ["private", "no-store", "s-maxage=0"])
async def test_a_bare_304_leaves_the_first_replys_limits_in_force(origin, tmp_path, cache_control):
    def route(call):
        if call.headers["If-None-Match"]:
            return call.reply(status=304)
        return call.reply(GUIDE, headers={"ETag": "v1", "Cache-Control": cache_control})

    async with shared_client() as web:
        for _ in range(3):
            assert "Prime" in (await web.fetch(origin.route("/", route))).content
    on_disk = any(b"Prime" in path.read_bytes() for path in (tmp_path / "cache").glob("*.sqlite3*"))
    assert (len(origin.requests), on_disk) == (3, cache_control == "s-maxage=0")


async def test_a_header_that_is_repeated_counts_whole(origin):
    url = origin.page("/", GUIDE, headers={"Vary": "*", "vary": "Accept"})
    await fetch(url)
    assert not (await fetch(url)).cached


@pytest.mark.parametrize(("cache_control", "gained"), [("no-cache", "two\n"), ("max-age=600", "")])
async def test_an_offset_at_the_end_of_an_expired_log_gives_its_new_lines(origin, cache_control, gained):
    headers = {"Cache-Control": cache_control}
    first = await fetch(origin.page("/", "one\n", "text/plain", headers=headers))
    later = await fetch(
        origin.page("/", "one\ntwo\n", "text/plain", headers=headers), offset=first.total_chars
    )
    assert (later.content, note_codes(later)) == (gained, [] if gained else ["offset_past_end"])
