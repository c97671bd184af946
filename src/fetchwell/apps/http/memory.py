"""Keeps a long-running worker's memory level.

What the service holds is bounded. But glibc returns only the top of its heap to the system, and cached
pages lie scattered among the large blocks that conversions have freed, so the process would keep growing.
"""

from __future__ import annotations

import asyncio
import contextlib
import ctypes
import platform
import sys
from collections.abc import Iterator

_TRIM_SECONDS = 2
_M_ARENA_MAX = -8  # From malloc.h.


@contextlib.contextmanager
def returning_free_memory() -> Iterator[None]:
    trimming = asyncio.create_task(_keep_trimming())
    try:
        yield
    finally:
        trimming.cancel()


async def _keep_trimming() -> None:
    # Elsewhere `libc_ver` searches the interpreter's file, which the Microsoft Store's Python cannot open.
    if sys.platform != "linux" or platform.libc_ver()[0] != "glibc":
        return
    libc = ctypes.CDLL(None)
    libc.mallopt(_M_ARENA_MAX, 1)  # Otherwise each thread grows a heap that no other can use.
    while True:
        await asyncio.sleep(_TRIM_SECONDS)
        libc.malloc_trim(ctypes.c_size_t(0))
