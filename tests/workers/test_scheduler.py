import asyncio
import threading

import pytest

from fetchwell.core.body import ConversionOptions
from fetchwell.core.budget import spend
from fetchwell.core.deadline import Deadline
from fetchwell.core.document import Document
from fetchwell.core.errors import Note
from fetchwell.workers import pool, scheduler
from tests.conversion import files
from tests.rig.clock import skip_ahead
from tests.rig.interfaces import failure, local_client
from tests.rig.pages import GUIDE, long_page
from tests.rig.programs import wait_until

pytestmark = pytest.mark.anyio


class EndlessWork:
    def __init__(self):
        self.running = []
        self.most_at_once = 0

    def __call__(self):
        self.running.append(threading.current_thread())
        self.most_at_once = max(self.most_at_once, len(self.running))
        try:
            for _ in range(12_000):
                threading.Event().wait(0.01)
                spend()
        finally:
            self.running.remove(threading.current_thread())


async def test_a_small_look_up_that_overruns_leaves_the_loop_and_ends_at_the_deadline():
    work = EndlessWork()
    looking = asyncio.create_task(scheduler.Scheduler().look_up(work, 10, Deadline(600)))
    await skip_ahead(600, once=lambda: set(work.running) - {threading.main_thread()})
    assert (await failure(looking)).code == "timeout"
    await asyncio.to_thread(wait_until, lambda: not work.running, 20)


async def test_look_ups_are_limited_and_cancelled_ones_stop():
    work, shared = EndlessWork(), scheduler.Scheduler()
    tasks = [asyncio.create_task(shared.look_up(work, 10**7, Deadline(60))) for _ in range(8)]
    await asyncio.to_thread(wait_until, lambda: len(work.running) == 2)
    assert await shared.look_up(lambda: "a window", 10**7, Deadline(60), queues=False) == "a window"
    for task in tasks:
        task.cancel()
    await asyncio.to_thread(wait_until, lambda: not work.running, 20)
    assert work.most_at_once == 2


async def test_a_page_that_overruns_its_slice_is_converted_elsewhere(origin, monkeypatch):
    monkeypatch.setattr(scheduler, "convert_body", lambda *_: EndlessWork()())
    async with local_client() as web:
        assert "Prime the pump" in (await web.fetch(origin.page("/", GUIDE))).content


async def test_gathered_reads_convert_in_children_and_a_single_one_does_not(origin, monkeypatch):
    on_the_loop, convert_body = [], scheduler.convert_body
    monkeypatch.setattr(scheduler, "convert_body", lambda *job: on_the_loop.append(job) or convert_body(*job))
    monkeypatch.setattr(scheduler, "_cores", lambda: 2)
    origin.route("*", lambda call: call.reply(long_page(3).replace("Fact", call.path)))
    async with local_client() as web:
        web.expect_many()
        await asyncio.to_thread(wait_until, lambda: web._components.scheduler._pool.idle == 2)
        await web.fetch(origin.url("/alone"))
        assert len(on_the_loop) == 1
        pages = await asyncio.gather(*(web.fetch(origin.url(f"/page{n}")) for n in range(20)))
    assert all(f"/page{n} 2 ends it" in page.content for n, page in enumerate(pages))
    assert len(on_the_loop) <= 4


async def test_a_large_batch_converts_in_as_many_children_as_cores_from_its_first_page(monkeypatch):
    started, start = [], pool._Child
    monkeypatch.setattr(pool, "_Child", lambda: started.append(1) or start())
    monkeypatch.setattr(scheduler, "convert_body", lambda *_: pytest.fail("It converted on the loop."))
    monkeypatch.setattr(scheduler, "_cores", lambda: 2)
    monkeypatch.setattr(scheduler, "_BRIEF_SECONDS", 60)
    shared, large = scheduler.Scheduler(), f"{GUIDE}<!--{'x' * 700_000}-->"

    async def read(page):
        with shared.reading():
            await asyncio.sleep(0)
            return await shared.convert(page.encode(), "text/html", None, ConversionOptions(), Deadline(60))

    documents = await asyncio.gather(*map(read, [large, large, GUIDE, GUIDE] * 10))
    await shared.aclose()
    assert all("Prime the pump" in document.markdown for document in documents) and len(started) == 2


async def test_small_files_pass_scans_and_each_scan_still_gets_its_whole_time(monkeypatch):
    scans_may_end, waiting = asyncio.Event(), []

    async def convert(_pool, job, seconds, slice_seconds=0, helpers=0):
        if job.url == "scan" and slice_seconds:
            return Document("", notes=(Note("ocr_incomplete", "Time ran out."),))
        if job.url == "scan":
            waiting.append(job)
            await scans_may_end.wait()
        return Document(job.url)

    def read(content, name):
        return asyncio.create_task(shared.convert(content, "", name, ConversionOptions(), Deadline(60)))

    monkeypatch.setattr(pool.ProcessPool, "convert", convert)
    shared, pdf = scheduler.Scheduler(), files.pdf(files.lines("Words."))
    scans = [read(pdf, "scan") for _ in range(8)]
    small = await asyncio.wait_for(asyncio.gather(read(files.docx(), "word"), read(pdf, "text")), 30)
    assert [each.markdown for each in small] == ["word", "text"] and 2 <= len(waiting) <= 4
    scans_may_end.set()
    assert [each.markdown for each in await asyncio.gather(*scans)] == ["scan"] * 8
