"""A cache as format version 1 wrote it. Every later release must read it, as it is or by a migration."""

import hashlib
import sqlite3
import time
import zlib
from contextlib import closing

import pytest

from fetchwell import Settings
from fetchwell.cache import records
from fetchwell.cache.cache import Cache

BODY = b"<h1 id=a>Hi</h1>"
DIGEST = hashlib.sha256(BODY).hexdigest()
KEY_IN_0_1_1 = "page:d1dd13201cef3920fc9f54862048076da19625997b3f206711a028ae71be7954"
ITEMS = {
    f"body:{DIGEST}": BODY,
    "page:1": b'{"url":"https://example.com/","status":200,"content_type":"text/html","size":16,"digest":"%s",'
    b'"hops":[["https://example.com/",["93.184.216.34"],false]],"fetched_at":1.5,"etag":"v1",'
    b'"last_modified":"","notes":[["github","Words.",""]],"hosted":false,"file_name":"","fingerprint":7,'
    b'"redirect_to":""}' % DIGEST.encode(),
    "document:1": b'{"kind":"full","format":"html","title":"Hi","metadata":{},"notes":[],"dropped_share":0.0,'
    b'"moved_to":"","alternate":""}\n[["heading",0,4,1,0,["a"],"Hi",false]]\n\n# Hi',
}


def write(folder, items):
    folder.mkdir(exist_ok=True)
    database = sqlite3.connect(folder / "cache-v1.sqlite3", isolation_level=None)
    database.execute("CREATE TABLE items (key TEXT PRIMARY KEY, used REAL, expires REAL, value BLOB)")
    for key, value in items.items():
        sealed = zlib.crc32(key.encode() + value).to_bytes(4) + value
        database.execute("INSERT INTO items VALUES (?, 0, ?, ?)", (key, time.time() + 60, sealed))
    database.close()


@pytest.mark.anyio
async def test_version_1_opens_whole(tmp_path):
    write(tmp_path, ITEMS)
    cache = Cache(Settings(cache_dir=tmp_path))
    download, document = (
        await cache.download("page:1"),
        records.decode_document(await cache.get("document:1")),
    )
    assert await cache.content(download) == BODY
    await cache.aclose()
    assert (download.etag, download.hops[0].addresses, download.notes[0].code) == (
        "v1",
        ("93.184.216.34",),
        "github",
    )
    assert (document.markdown, document.outline[0].anchor) == ("# Hi", "a")


@pytest.mark.anyio
async def test_a_page_that_version_0_1_1_stored_is_served(tmp_path, internet):
    record = ITEMS["page:1"].replace(b"1.5", b"%d" % time.time())
    write(tmp_path / "cache", {KEY_IN_0_1_1: record, f"body:{DIGEST}": BODY})
    for _ in range(2):  # The first read moves it to today's key.
        page = await internet.fetch("https://example.com/")
        assert (page.content, page.cached, internet.dialled) == ("# Hi", True, [])


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("url", "key"),
    [
        ("https://example.com/", "fc955d009e2d0c9a1f3810d92b03dd7a09f4784006423b7df6354c94e5d03779"),
        (
            "https://github.com/o/r/blob/main/a.py",
            "335879331b73c453083dc782505d14a8abcab7d295f7a4c52bf6b8621a79bbc2",
        ),
        ("https://example.com/h", "785421aa2bb0811b965e1c9f7283d19c695509942de7c13aeec4d0c61c3a29ea"),
    ],
    ids=["page", "raw file", "hosted"],
)
async def test_what_version_0_2_1_stored_is_served(tmp_path, internet, origin, url, key):
    record = ITEMS["page:1"].replace(b"1.5", b"%d" % time.time())
    write(tmp_path / "cache", {f"page:{key}": record, f"body:{DIGEST}": BODY})
    page = await internet.fetch(url, {"hosted_url": origin.url("/fetch")} if url.endswith("/h") else {})
    assert (page.content, page.cached, internet.dialled, origin.requests) == ("# Hi", True, [], [])


@pytest.mark.anyio
async def test_version_0_2_1_finds_no_record_that_it_would_fail_on(tmp_path, internet):
    internet.site("example.com", port=443).page("/", BODY)
    await internet.fetch("https://example.com/")
    with closing(sqlite3.connect(tmp_path / "cache" / "cache-v1.sqlite3")) as database:
        kinds = {key.partition(":")[0] for (key,) in database.execute("SELECT key FROM items")}
    assert "body" in kinds and "page" not in kinds


def test_a_field_that_a_later_version_added_is_ignored():
    assert records.decode_download(b'{"later":1,' + ITEMS["page:1"][1:]).etag == "v1"
