import asyncio
import dataclasses
import threading

import pytest

from fetchwell import Client, Settings
from fetchwell.config.call import Call
from fetchwell.config.options import ReadOptions
from fetchwell.config.settings import SETTING_PARAMETERS
from fetchwell.load.size_limit import LARGE_BODIES_AT_ONCE
from tests.rig.interfaces import failure, fetch, local_client
from tests.rig.programs import wait_until

pytestmark = pytest.mark.anyio

PAGE_LIMIT, DOCUMENT_LIMIT = 100_000, 500_000
FILLER = b" " * 2 * PAGE_LIMIT
JSON = b'{"a": 1}' + FILLER


@pytest.fixture(autouse=True)
def small_defaults(monkeypatch):
    smaller = dataclasses.replace(SETTING_PARAMETERS["max_bytes"], default=PAGE_LIMIT)
    monkeypatch.setitem(SETTING_PARAMETERS, "max_bytes", smaller)
    monkeypatch.setattr("fetchwell.config.settings._MAX_DOCUMENT_BYTES", DOCUMENT_LIMIT)


@pytest.mark.parametrize(
    ("path", "content_type", "opening"),
    [
        ("/a", "application/json", b"1"),
        ("/a", "text/plain", b"openapi: 3.1.0\n"),
        ("/a.csv", "text/plain", b"a,b\n"),
        ("/download", "application/octet-stream", b"%PDF-1.7\n"),
        ("/a.pptx", "application/octet-stream", b"PK\x03\x04"),
    ],
)
async def test_documents_and_data_files_have_the_larger_limit(origin, path, content_type, opening):
    url = origin.page(path, opening + FILLER, content_type)
    assert (await fetch(url, scope="raw")).bytes > PAGE_LIMIT
    assert (await failure(fetch(url, {"max_bytes": PAGE_LIMIT}, scope="raw"))).code == "too_large"


@pytest.mark.parametrize(
    ("content_type", "body", "limit"),
    [
        ("text/html", JSON, PAGE_LIMIT),
        ("text/plain", b"log" + FILLER, PAGE_LIMIT),
        ("application/octet-stream", bytes(2 * PAGE_LIMIT), PAGE_LIMIT),
        ("application/json", JSON * 3, DOCUMENT_LIMIT),
    ],
    ids=["html", "text", "binary", "json"],
)
async def test_the_error_names_the_limit_of_the_format(origin, content_type, body, limit):
    streamed = origin.route("/streamed", lambda call: (call.start(content_type), call.wfile.write(body)))
    for url in (origin.page("/declared", body, content_type), streamed):
        assert f"limit of {limit:,} bytes" in (await failure(fetch(url))).message


async def test_a_dialect_keeps_the_one_limit_also_for_a_cached_copy(origin):
    url = origin.page("/", JSON, "application/json")
    async with local_client() as web:
        for _ in range(2):
            error = await failure(web.read(url, ReadOptions(), Call(large_documents=False)))
            assert error.code == "too_large" and (await web.fetch(url)).bytes == len(JSON)
        assert (await web.fetch(url)).cached


async def test_a_service_holds_few_large_bodies_at_once_and_small_ones_pass(origin):
    released = threading.Event()

    def held(call):
        call.start("application/json", headers={"Content-Length": len(JSON)})
        released.wait(30)
        call.wfile.write(JSON)

    count = LARGE_BODIES_AT_ONCE + 2
    async with Client(Settings(allow_private=["127.0.0.1"]), shared=True) as web:
        reads = asyncio.gather(*(web.fetch(origin.route(f"/{n}", held)) for n in range(count)))
        room = web._components.loader._room_for_large_bodies
        await asyncio.to_thread(wait_until, lambda: len(room._waiters or ()) == 2)
        assert (await web.fetch(origin.page("/small", "small", "text/plain"))).content == "small"
        released.set()
        assert [page.bytes for page in await reads] == [len(JSON)] * count
        assert room._value == LARGE_BODIES_AT_ONCE
