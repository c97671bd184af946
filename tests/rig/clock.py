"""Lets a test pass a deadline at the moment that it chooses, however slow the machine is."""

import asyncio

from tests.rig.programs import wait_until


async def skip_ahead(seconds, *, once=lambda: True):
    """Waits until `once()` holds, and then moves the running loop's clock on."""
    await asyncio.to_thread(wait_until, once)
    loop = asyncio.get_running_loop()
    earlier = loop.time
    loop.time = lambda: earlier() + seconds
