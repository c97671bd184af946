import asyncio
import gzip
import sys
import tracemalloc
import zlib
from unittest.mock import Mock

import brotli
import pytest

from fetchwell.net import reading
from tests.rig.clock import skip_ahead
from tests.rig.interfaces import failure, fetch, local_client, note_codes
from tests.rig.pages import GUIDE, html, long_page
from tests.rig.programs import free_port, wait_until

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

pytestmark = pytest.mark.anyio

COMPRESSORS = {
    "gzip": gzip.compress,
    "deflate": zlib.compress,
    "br": lambda content: brotli.compress(content, quality=1),
    "zstd": zstd.compress,
}


def forever(piece, pause):
    def route(call):
        call.start("text/plain")
        try:
            for _ in range(100_000):
                call.wfile.write(piece)
                if not call.pause(pause):
                    return
        finally:
            call.server.hung_up = True

    return route


async def test_the_request_is_honest_and_carries_no_cookie_from_an_earlier_call(origin):
    url = origin.page("/", GUIDE, headers={"Set-Cookie": "id=1"})
    async with local_client() as web:
        await web.fetch(url)
        await web.fetch(url, accept="markdown")
    first, second = (request.headers for request in origin.requests)
    assert first["User-Agent"].startswith("fetchwell/") and "Cookie" not in second
    assert first["Accept"] == "text/markdown, text/html;q=0.9, text/plain;q=0.8, */*;q=0.1"
    assert second["Accept"] == "text/markdown, */*;q=0.1"
    assert origin.connections == 1


async def test_an_api_that_needs_a_wildcard_accept_is_read(origin):
    url = origin.route(
        "/", lambda call: call.reply({"a": 1}, status=200 if "*/*" in call.headers["Accept"] else 415)
    )
    assert (await fetch(url, accept="html")).content == '{"a": 1}'


async def test_a_trickle_ends_at_the_deadline(origin, monkeypatch):
    read_whole = Mock(wraps=reading.read_whole)
    monkeypatch.setattr(reading, "read_whole", read_whole)
    read = asyncio.create_task(fetch(origin.route("/", forever(b"x", 0.1)), {"timeout": 600}))
    await skip_ahead(600, once=lambda: read_whole.called)
    error = await failure(read)
    assert error.code == "timeout" and "reading the body" in error.message


async def test_silence_ends_at_the_deadline(origin):
    read = asyncio.create_task(fetch(origin.route("/", lambda call: call.pause(600)), {"timeout": 600}))
    await skip_ahead(600, once=lambda: origin.requests)
    error = await failure(read)
    assert error.code == "timeout" and "to respond" in error.message


@pytest.mark.parametrize("coding", COMPRESSORS)
async def test_a_bomb_is_refused_with_flat_memory(origin, coding):
    url = origin.page("/", COMPRESSORS[coding](bytes(64 * 2**20)), headers={"Content-Encoding": coding})
    await fetch(origin.page("/warm", "imports", "text/plain"))
    tracemalloc.start()
    try:
        error = await failure(fetch(url))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert error.code == "too_large" and peak < 25 * 2**20


async def test_an_endless_or_oversized_body_is_refused(origin):
    assert (await failure(fetch(origin.route("/endless", forever(bytes(65536), 0))))).code == "too_large"
    declared = origin.route("/", lambda call: (call.start(headers={"Content-Length": 2**30}), call.pause(30)))
    assert (await failure(fetch(declared))).code == "too_large"
    assert (await fetch(origin.page("/fits", "a" * 100, "text/plain"), {"max_bytes": 100})).bytes == 100
    assert (await failure(fetch(origin.url("/fits"), {"max_bytes": 99}))).code == "too_large"


@pytest.mark.parametrize("coding", COMPRESSORS)
async def test_a_compressed_body_is_whole_or_says_that_it_is_not(origin, coding):
    text = "".join(f"line {n * 7919 % 100_003}\n" for n in range(100_000))
    packed, headers = COMPRESSORS[coding](text.encode()), {"Content-Encoding": coding}
    whole = await fetch(origin.page("/whole", packed, "text/plain", headers=headers))
    assert (whole.content, whole.notes) == (text, [])
    cut = await fetch(origin.page("/cut", packed[: len(packed) // 2], "text/plain", headers=headers))
    assert note_codes(cut) == ["partial"] and text.startswith(cut.content)


async def test_a_body_that_is_not_compressed_as_declared_is_unreadable(origin):
    assert (
        await failure(fetch(origin.page("/", GUIDE, headers={"Content-Encoding": "gzip"})))
    ).code == "unreadable"


@pytest.mark.parametrize(
    ("framing", "sent"),
    [({"Content-Length": 99}, b"half"), ({"Transfer-Encoding": "chunked"}, b"4\r\nhalf\r\n")],
)
async def test_a_body_cut_short_has_a_note_and_is_not_cached(origin, framing, sent):
    def cut(call):
        call.start("text/plain", headers=framing)
        call.wfile.write(sent)
        call.close_connection = True

    for _ in range(2):
        page = await fetch(origin.route("/", cut))
        assert (page.content, note_codes(page), page.cached) == ("half", ["partial"], False)


@pytest.mark.parametrize("trouble", ["hang up", 429, 503])
async def test_one_retry_and_no_more(origin, trouble):
    def route(call):
        if len(origin.requests) == 2:
            call.reply(GUIDE)
        elif trouble == "hang up":
            call.close_connection = True
        else:
            call.reply("busy", status=trouble, headers={"Retry-After": "0"})

    url = origin.route("/", route)
    assert (await fetch(url)).status == 200
    error = await failure(fetch(url, fresh=True))
    assert (error.code, len(origin.requests)) == ("connect" if trouble == "hang up" else "http_status", 4)


async def test_a_long_retry_after_and_the_body_are_both_in_the_error(origin):
    url = origin.page("/", html("<p>Quota used up.</p>"), status=429, headers={"Retry-After": "120"})
    error = await failure(fetch(url))
    assert (error.code, error.status, error.retry_after, len(origin.requests)) == (
        "http_status",
        429,
        "120",
        1,
    )
    assert "120" in error.message and "Quota used up." in error.message and "<p>" not in error.message


async def test_a_closed_port_and_a_server_that_speaks_no_http(origin):
    assert (await failure(fetch(f"http://127.0.0.1:{free_port()}/"))).code == "connect"
    assert (
        await failure(fetch(origin.route("/", lambda call: call.wfile.write(b"SSH-2.0\r\n\r\n"))))
    ).code == "connect"
    assert (await failure(fetch(f"https://127.0.0.1:{origin.port}/", {"timeout": 5}))).code in (
        "tls",
        "timeout",
    )


async def test_cancelling_closes_the_connection(origin):
    url = origin.route("/", forever(b"x", 0.02))
    async with local_client() as web:
        reading = asyncio.create_task(web.fetch(url))
        await asyncio.to_thread(wait_until, lambda: origin.requests)
        reading.cancel()
        with pytest.raises(asyncio.CancelledError):
            await reading
        wait_until(lambda: hasattr(origin, "hung_up"), 5)


async def test_an_origin_gets_six_connections_at_most(origin):
    origin.route("*", lambda call: call.pause(0.05) and call.reply(long_page(1)))
    async with local_client() as web:
        pages = await asyncio.gather(*(web.fetch(origin.url(f"/{n}")) for n in range(40)))
    assert {page.status for page in pages} == {200} and origin.connections <= 6


async def test_idle_pools_of_many_origins_are_closed(internet):
    names = [f"site{n}.example" for n in range(80)]
    site = internet.site(*names, port=8080)
    site.page("/", "text", "text/plain")
    async with internet.client() as web:
        for name in names:
            await web.fetch(f"http://{name}:8080/")
        wait_until(lambda: sum(connection.fileno() >= 0 for connection in site.sockets) <= 32, 5)


async def test_x_gzip_is_gzip(origin):
    url = origin.page("/", gzip.compress(b"inflated"), "text/plain", headers={"Content-Encoding": "X-Gzip"})
    assert (await fetch(url)).content == "inflated"


async def test_https_typed_for_a_plain_server_hints_at_http(origin):
    # A real server answers the handshake at once, where this one would wait for the end of a line.
    origin.RequestHandlerClass = lambda connection, *_: connection.sendall(
        b"HTTP/1.1 400 Bad Request\r\n\r\n"
    )
    origin.shutdown_request = lambda connection: None
    error = await failure(fetch(origin.url("/").replace("http:", "https:")))
    assert error.code == "tls" and "http://" in error.hint
