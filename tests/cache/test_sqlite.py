import asyncio
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import time

import pytest

from fetchwell import Settings
from fetchwell.cache.cache import Cache
from fetchwell.cache.store import StoreError
from tests.rig.interfaces import COMMAND, LOOPBACK, command_with, fetch, local_client, note_codes
from tests.rig.pages import GUIDE, PNG, long_page

pytestmark = pytest.mark.anyio

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and limits")

WRITER = """
import asyncio, sys
from fetchwell import Settings
from fetchwell.cache.cache import Cache
async def main():
    cache = Cache(Settings())
    for n in range(int(sys.argv[1]), int(sys.argv[1]) + 100):
        await cache.put({f"a{n}": bytes([n % 256]) * 500_000, f"b{n}": b"pair"}, 60)
        print(n, flush=True)
asyncio.run(main())
"""


@pytest.fixture
def database(tmp_path):
    return tmp_path / "cache" / "cache-v1.sqlite3"


@pytest.fixture
async def cache():
    opened = Cache(Settings(cache_max_bytes=500_000))
    yield opened
    await opened.aclose()


async def test_the_least_recently_used_bytes_go_first(cache):
    for n in range(8):
        await cache.put({f"k{n}": bytes(100_000)}, 60)
        await cache.get("k0")
    assert [n for n in range(8) if await cache.get(f"k{n}")] == [0, 5, 6, 7]
    await cache.put({"huge": bytes(600_000)}, 60)
    assert await cache.get("k0") and not await cache.get("huge")


async def test_items_expire(cache):
    await cache.put({"k": b"v"}, 0.01)
    await asyncio.sleep(0.02)
    assert await cache.get("k") is None


async def test_a_kill_during_a_write_loses_nothing_stored_before(cache):
    chance, stored = random.Random(3), []
    for first in (0, 1000, 2000):
        with subprocess.Popen([sys.executable, "-c", WRITER, str(first)], stdout=subprocess.PIPE) as writer:
            stored += [int(writer.stdout.readline()) for _ in range(5)]
            time.sleep(chance.random() / 100)
            writer.kill()
        for n in range(first, first + 100):
            assert bool(await cache.get(f"a{n}")) == bool(await cache.get(f"b{n}"))
    for n in stored:
        assert await cache.get(f"a{n}") == bytes([n % 256]) * 500_000


@pytest.mark.parametrize("seed", [*range(6), 23, 119])
async def test_a_damaged_file_never_fails_or_falsifies_a_read(origin, database, seed):
    url = origin.page("/", long_page())
    expected = (await fetch(url)).content
    chance, content = random.Random(seed), bytearray(database.read_bytes())
    for _ in range(20):
        at = chance.randrange(len(content) if seed else 1)
        content[at : at + 50] = chance.randbytes(50)
    database.write_bytes(content)
    assert [(await fetch(url)).content for _ in range(2)] == [expected] * 2
    assert (await fetch(url)).cached


async def test_a_folder_that_cannot_be_made_never_fails_a_read(origin, tmp_path):
    (tmp_path / "cache").write_text("a file is in the way")
    assert "Prime the pump" in (await fetch(origin.page("/", GUIDE))).content
    image = await fetch(origin.page("/i", PNG, "image/png"))
    assert (image.path, note_codes(image)) == (None, ["not_saved"])


@posix_only
async def test_a_folder_that_is_a_dead_link_is_not_taken_for_a_download_in_progress(cache, tmp_path):
    (tmp_path / "cache").symlink_to(tmp_path / "unmounted")
    with pytest.raises(StoreError):
        await cache._store.claim("page:1", "owner", 3)


@posix_only
def test_a_full_disk_never_fails_a_read(origin):
    limited = ["sh", "-c", 'trap "" XFSZ; ulimit -f 80; exec "$@"', "sh", *COMMAND, *LOOPBACK]
    done = subprocess.run([*limited, origin.page("/", long_page(200))], capture_output=True, text=True)
    assert done.returncode == 0 and "Fact 199" in done.stdout and "without the cache" in done.stderr


async def test_a_locked_database_never_fails_a_read(origin, database):
    await fetch(origin.page("/old", GUIDE))
    holder = sqlite3.connect(database)
    holder.execute("BEGIN IMMEDIATE")
    assert (await fetch(origin.page("/new", GUIDE))).status == 200
    assert (await fetch(origin.url("/old"))).cached
    holder.close()


@posix_only
async def test_a_deleted_folder_is_made_again_for_the_owner_alone(origin, database):
    async with local_client() as web:
        await web.fetch(origin.page("/a", GUIDE))
        shutil.rmtree(database.parent)
        await web.fetch(origin.page("/b", PNG, "image/png"))
        assert (await web.fetch(origin.url("/b"))).cached
        assert not any(path.stat().st_mode & 0o077 for path in [database.parent, *database.parent.rglob("*")])


def test_processes_that_start_together_share_one_download(origin):
    url = origin.route("/", lambda call: call.pause(0.3) and call.reply(GUIDE))
    # On a slow machine the holder's imports would outlast its lease.
    command = [*command_with("fetchwell.cache.cache._LEASE_SECONDS", 600), *LOOPBACK, url]
    readers = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(4)]
    assert (
        all("Prime the pump" in reader.communicate()[0] for reader in readers) and len(origin.requests) == 1
    )


@pytest.mark.parametrize("age", [2.9, -3600])
async def test_the_turn_of_a_dead_holder_runs_out(cache, database, age):
    assert await cache._store.claim("k", "dead", 3)
    os.utime(database.with_name("leases") / "k", (time.time() - age,) * 2)
    async with cache.lease("k", patience=30):
        assert not await cache._store.claim("k", "dead", 3)


async def test_a_turn_is_one_holders_and_leaves_nothing_behind(cache, database):
    other = Cache(Settings())._store
    async with cache.lease("page:1", patience=0):
        assert not await other.claim("page:1", "other", 3)
        await other.release("page:1", "other")
        assert not await other.claim("page:1", "other", 3)
    assert not any(database.with_name("leases").iterdir())
    assert await other.claim("page:1", "other", 3)


FORKING = """
import asyncio, os, signal, sys, threading
from pathlib import Path
from fetchwell.cache.sqlite import SqliteStore

async def use(store):
    await store.put({"key": bytes(50_000)}, 60)
    return await store.get("key")

imported = threading.Event()

async def keep_using():
    store = SqliteStore(Path(sys.argv[1]), 10**7)
    for _ in range(100_000):
        await store.get("key")
        await store.put({"other": os.urandom(50_000)}, 60)
        imported.set()

threading.Thread(target=asyncio.run, args=[keep_using()], daemon=True).start()
imported.wait()  # Python itself cannot fork safely while another thread is importing a module.
for number in range(40):
    if (child := os.fork()) == 0:
        signal.alarm(10)
        inherited = [os.path.realpath(f"/proc/self/fd/{n}") for n in range(64)]
        if any("sqlite3" in path for path in inherited):
            os._exit(2)
        os._exit(0 if asyncio.run(use(SqliteStore(Path(sys.argv[1], str(number)), 10**7))) else 1)
    assert os.waitpid(child, 0)[1] == 0
os._exit(0)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it looks at the child's open files in /proc")
def test_a_forked_child_inherits_nothing_of_sqlite(tmp_path):
    subprocess.run([sys.executable, "-W", "ignore", "-c", FORKING, tmp_path], check=True, timeout=120)
