"""Standard input and output on the event loop. The SDK's own take three trips to a thread for each call."""

from __future__ import annotations

import asyncio
import contextlib
import os
import stat
import sys
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

import anyio


class _Lines:
    """As much of a text file as the SDK uses."""

    def __init__(self, incoming: asyncio.StreamReader, outgoing: int) -> None:
        self._incoming = incoming
        self._outgoing = outgoing

    async def __aiter__(self) -> AsyncIterator[str]:
        async for line in self._incoming:
            yield line.decode(errors="replace")

    async def write(self, text: str) -> None:
        # asyncio's own writer would stop for good if the client shut the unused direction of a socket.
        rest = memoryview(text.encode())
        while rest:
            try:
                rest = rest[os.write(self._outgoing, rest) :]
            except BlockingIOError:
                await anyio.wait_writable(self._outgoing)

    async def flush(self) -> None:
        """`write` keeps nothing back."""


@contextlib.asynccontextmanager
async def standard_streams() -> AsyncIterator[Any]:
    """None where a loop cannot wait on them, as with a file, a terminal or Windows. The SDK's then serve."""
    if sys.platform == "win32" or not (_is_pipe(0) and _is_pipe(1)):
        yield None
        return
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.dup(1)
    os.set_blocking(outgoing, False)
    # A child process must not read the client's messages, and what a library prints must not land among ours.
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    reader = asyncio.StreamReader(limit=sys.maxsize)
    transport, _ = await asyncio.get_running_loop().connect_read_pipe(
        lambda: asyncio.StreamReaderProtocol(reader), incoming
    )
    with contextlib.closing(transport):
        yield _Lines(reader, outgoing)


def _is_pipe(descriptor: int) -> bool:
    """Node gives its child processes sockets."""
    mode = os.fstat(descriptor).st_mode
    return stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)
