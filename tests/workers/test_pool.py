import asyncio
import contextlib
import os
import pickle
import signal
import subprocess
import sys
import time
from functools import partial

import psutil
import pytest

import fetchwell
from fetchwell.workers import scheduler
from tests.conversion import files
from tests.rig.clock import skip_ahead
from tests.rig.interfaces import failure, local_client
from tests.rig.pages import GUIDE, html, long_page
from tests.rig.programs import wait_until
from tests.rig.systems import ON_WINDOWS

pytestmark = pytest.mark.anyio

LARGE = long_page(1000)
SLOW = html("<div><p><b>a</b> <a href='b'>c</a></p></div>" * 100_000)
BOOK = files.pdf(*(files.lines(f"Leaf {'x' * (n % 7)} holds fact {n}.") for n in range(1, 101)))


def workers():
    children = psutil.Process().children(recursive=True)
    return [child for child in children if is_worker(child)]


def is_worker(process):
    # On Windows, a virtual environment's python.exe only starts the real one.
    with contextlib.suppress(psutil.Error, OSError):  # It is starting, or has ended.
        is_launcher = ON_WINDOWS and sys.prefix != sys.base_prefix and process.ppid() == os.getpid()
        return not is_launcher and "workers.child" in " ".join(process.cmdline())
    return False


def has_ended(worker):
    if ON_WINDOWS:  # The system ends it a moment after its launcher.
        wait_until(lambda: not worker.is_running())
    return not worker.is_running()


async def converting(web, url):
    """A read whose worker is held still, so that it is sure to be under way."""
    before = workers()
    reading = asyncio.create_task(web.fetch(url))
    await asyncio.to_thread(wait_until, lambda: len(workers()) > len(before))
    (worker,) = set(workers()) - set(before)
    worker.suspend()
    return reading, worker


async def test_a_large_page_converts_in_a_worker_that_ends_with_the_client(origin):
    before = set(workers())
    async with local_client() as web:
        assert "Fact 599 ends it." in (await web.fetch(origin.page("/", LARGE))).content
        (worker,) = set(workers()) - before
    assert has_ended(worker)


async def test_a_small_call_answers_meanwhile_and_cancelling_kills_the_worker(origin):
    async with local_client() as web:
        reading, worker = await converting(web, origin.page("/slow", SLOW))
        assert "Prime the pump" in (await web.fetch(origin.page("/small", GUIDE))).content
        assert not reading.done()
        reading.cancel()
        await asyncio.wait([reading])
        assert has_ended(worker)


async def test_the_deadline_kills_the_worker(origin):
    async with local_client(timeout=600) as web:
        reading, worker = await converting(web, origin.page("/", SLOW))
        await skip_ahead(600)
        error = await failure(reading)
        assert error.code == "timeout" and "converting" in error.message and has_ended(worker)


async def test_a_killed_worker_is_a_clear_error_and_the_next_call_works(origin):
    async with local_client() as web:
        reading, worker = await converting(web, origin.page("/", SLOW))
        worker.kill()
        assert (await failure(reading)).code == "unreadable"
        assert "Fact 599" in (await web.fetch(origin.page("/next", LARGE))).content


async def test_a_long_pdf_is_shared_among_free_cores_and_reads_the_same(origin, monkeypatch):
    monkeypatch.setattr(scheduler, "_cores", lambda: 8)
    url, before = origin.page("/", BOOK, "application/pdf"), set(workers())
    async with local_client() as web:
        await web.fetch(url, section="page=1-59")
        assert len(set(workers()) - before) == 1
        page = await web.fetch(url)
        assert len(set(workers()) - before) == 3
    assert page.content == fetchwell.convert(BOOK, url).markdown and "holds fact 100." in page.content


@pytest.mark.parametrize("ending", ["cancelled", "helper killed"])
async def test_a_shared_conversion_that_is_cut_short_leaves_no_worker(origin, monkeypatch, ending):
    monkeypatch.setattr(scheduler, "_cores", lambda: 2)
    before = set(workers())
    async with local_client() as web:
        reading, first = await converting(web, origin.page("/", BOOK, "application/pdf"))
        first.resume()
        await asyncio.to_thread(wait_until, lambda: len(set(workers()) - before) == 2)
        (helper,) = set(workers()) - before - {first}
        if ending == "cancelled":
            reading.cancel()
            await asyncio.wait([reading])
        else:
            helper.kill()
            assert (await failure(reading)).code == "unreadable"
        assert has_ended(first) and has_ended(helper)


def test_it_starts_from_an_unguarded_script_in_a_folder_with_misleading_names(origin, tmp_path):
    (tmp_path / "scripts").mkdir()
    (tmp_path / "pickle.py").write_text("raise SystemExit('imported from the working folder')")
    (tmp_path / "scripts" / "read.py").write_text(
        "import fetchwell, sys\nprint('once')\n"
        "settings = fetchwell.Settings(allow_private=['127.0.0.1'])\n"
        "print(fetchwell.fetch(sys.argv[1], settings=settings).title)"
    )
    command = [sys.executable, "scripts/read.py", origin.page("/", LARGE)]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("once\nGuide\n", "")


@pytest.mark.skipif(ON_WINDOWS, reason="It ends by a signal.")
def test_a_stuck_worker_ends_itself_when_no_parent_does():
    script = "from fetchwell.workers import child\nchild._GRACE_SECONDS = 0.1\nchild.main()"
    stuck = pickle.dumps((partial(time.sleep, 100), 0.1, 0, 0))
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, bufsize=0) as child:
        child.stdin.write(stuck)
        assert child.wait(60) == -signal.SIGALRM


@pytest.mark.skipif(ON_WINDOWS, reason="It ends by a signal.")
@pytest.mark.parametrize("ending", ["terminate", "kill"])
def test_a_busy_worker_ends_with_its_parent(ending, tmp_path):
    script = (
        "import asyncio, functools\nfrom fetchwell.workers.pool import ProcessPool\n"
        'work = functools.partial(exec, \'import time; open("busy", "w"); time.sleep(100)\')\n'
        "asyncio.run(ProcessPool()._run(work, True, 100))"
    )
    with psutil.Popen([sys.executable, "-c", script], cwd=tmp_path) as parent:
        wait_until((tmp_path / "busy").exists)
        (worker,) = parent.children()
        getattr(parent, ending)()
    with contextlib.suppress(psutil.NoSuchProcess):
        wait_until(lambda: worker.status() == psutil.STATUS_ZOMBIE)
