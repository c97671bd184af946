import asyncio

import pytest

from fetchwell.core.deadline import Deadline
from fetchwell.workers.scheduler import Scheduler
from tests.rig.interfaces import local_client
from tests.rig.pages import GUIDE

pytestmark = pytest.mark.anyio


async def test_a_read_that_joins_a_conversion_is_not_charged_for_its_queue(origin, monkeypatch):
    convert, look_up, conversions, queued = Scheduler.convert, Scheduler.look_up, [], []

    async def after_a_long_queue(self, *job):
        deadline: Deadline = job[-1]
        conversions.append(job)
        await asyncio.sleep(0)
        deadline.queued += 100
        return await convert(self, *job)

    async def noting(self, work, chars, deadline, **options):
        queued.append(deadline.queued)
        return await look_up(self, work, chars, deadline, **options)

    url = origin.page("/", GUIDE)
    async with local_client() as web:
        await web.fetch(url)
        monkeypatch.setattr(Scheduler, "convert", after_a_long_queue)
        monkeypatch.setattr(Scheduler, "look_up", noting)
        await asyncio.gather(web.fetch(url, links="none"), web.fetch(url, links="none"))
    assert len(conversions) == 1 and queued == [100, 100]
