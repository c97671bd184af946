"""The work of `fetchwell fetch` and `fetchwell convert`."""

from __future__ import annotations

import asyncio
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import BinaryIO

from fetchwell.apps.cli.output import Output, write
from fetchwell.client.client import Client
from fetchwell.config.options import ReadOptions
from fetchwell.config.settings import Settings
from fetchwell.conversion.decoding import decode
from fetchwell.conversion.media import content_type_for
from fetchwell.core.errors import FetchwellError, too_large
from fetchwell.core.results import Page

_AT_ONCE = 16
_WORTH_EVERY_CORE = 32
_READ_AHEAD = 256
"""Results come in the order asked. This many may wait behind a slow one, which bounds memory."""


def urls_in(file: BinaryIO) -> list[str]:
    lines = (line.strip() for line in decode(file.read(), "text/plain; charset=utf-8").splitlines())
    return [line for line in lines if line and not line.startswith("#")]


async def fetch_all(urls: Sequence[str], options: ReadOptions, settings: Settings, output: Output) -> None:
    slots = asyncio.Semaphore(_AT_ONCE)
    started: deque[tuple[str, asyncio.Task[Page | FetchwellError]]] = deque()

    async def read(url: str) -> Page | FetchwellError:
        async with slots:
            try:
                return await client.read(url, options)
            except FetchwellError as error:
                return error

    async def show_next() -> None:
        url, task = started.popleft()
        outcome = await task
        with advancing():
            if isinstance(outcome, Page):
                output.page(outcome)
            else:
                output.error(outcome, url=url)

    async with Client(settings) as client:
        if len(urls) >= _WORTH_EVERY_CORE:
            client.expect_many()
        with _progress(len(urls)) as advancing:
            try:
                for url in urls:
                    started.append((url, asyncio.create_task(read(url))))
                    if len(started) >= _READ_AHEAD:
                        await show_next()
                while started:
                    await show_next()
            finally:
                for _, task in started:
                    task.cancel()


async def convert_file(file: BinaryIO, url: str | None, options: ReadOptions, settings: Settings) -> Page:
    async with Client(settings) as client:
        content = file.read(settings.max_document_bytes + 1)
        return await client.read_bytes(content, content_type_for(str(file.name)), url, options)


def explain_file(file: BinaryIO, url: str | None, settings: Settings) -> None:
    from fetchwell.conversion.html.convert import explain_html

    content = file.read(settings.max_bytes + 1)
    if len(content) > settings.max_bytes:
        raise too_large(settings.max_bytes)
    write(sys.stdout, explain_html(decode(content, "text/html", html=True), url))


@contextmanager
def _progress(total: int) -> Iterator[Callable[[], AbstractContextManager[None]]]:
    """A bar on a terminal. It gives a block in which one result is printed, with the bar out of the way."""
    if total < 2 or not sys.stderr.isatty():
        yield nullcontext
        return
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False, redirect_stderr=False)
    task = bar.add_task("Reading", total=total)

    @contextmanager
    def advancing() -> Iterator[None]:
        bar.stop()
        yield
        bar.advance(task)
        bar.start()

    with bar:
        yield advancing
