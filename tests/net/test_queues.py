import asyncio
import threading
from functools import partial

import pytest

from tests.rig.clock import skip_ahead
from tests.rig.interfaces import local_client

pytestmark = pytest.mark.anyio

TIMEOUT = 1000


def start_reads(web, origin, count):
    # Each URL is read twice, so that a read which joins another's download is covered too.
    return [asyncio.create_task(web.fetch(origin.url(f"/{n // 2}"), query="ok")) for n in range(2 * count)]


async def test_waiting_behind_other_reads_does_not_spend_the_deadline(origin):
    rounds = [threading.Event() for _ in range(3)]

    def reply_with_its_round(call):
        rounds[origin.requests.index(call.seen) // 6].wait(60)
        call.reply("ok", "text/plain")

    def only_one_round_is_under_way(earlier):
        return len(origin.requests) == earlier + 6 and sum(read.done() for read in reads) == 2 * earlier

    origin.route("*", reply_with_its_round)
    async with local_client(cache_ttl=0, timeout=TIMEOUT) as web:
        reads = start_reads(web, origin, 18)
        for number, may_reply in enumerate(rounds):
            await skip_ahead(0.6 * TIMEOUT, once=partial(only_one_round_is_under_way, 6 * number))
            may_reply.set()
        assert [page.status for page in await asyncio.gather(*reads)] == [200] * 36


async def test_a_long_queue_for_a_dead_origin_ends_early(origin):
    origin.route("*", lambda call: call.pause(120))
    async with local_client(cache_ttl=0, timeout=TIMEOUT) as web:
        reading = asyncio.gather(*start_reads(web, origin, 120), return_exceptions=True)
        await skip_ahead(TIMEOUT, once=lambda: len(origin.requests) == 6)
        await skip_ahead(TIMEOUT, once=lambda: len(origin.requests) == 12)
        # A few reads may get a connection before the last of those twelve has timed out.
        await skip_ahead(TIMEOUT, once=lambda: reading.done() or len(origin.requests) > 12)
        errors = await asyncio.wait_for(reading, 30)
    assert {error.code for error in errors} == {"timeout"} and len(origin.requests) <= 18
