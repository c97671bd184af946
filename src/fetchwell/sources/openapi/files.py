"""Gathers the files on a specification's own site that its `$ref` lead to."""

from __future__ import annotations

import asyncio
import re
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from fetchwell.conversion.writing.urls import absolute
from fetchwell.core.api_bundle import Bundle, may_be_specification
from fetchwell.core.body import Body, media_type_of
from fetchwell.core.budget import spend
from fetchwell.core.errors import FetchwellError
from fetchwell.policy.urls import parse_target, reparse_url
from fetchwell.sources.source import Content, Source, successful, text_of

if TYPE_CHECKING:
    from fetchwell.sources.reading import Reading

MAX_FILES = 300
_AT_ONCE = 6
# The text is searched and not parsed, as it may be many megabytes. YAML can fold a long address.
_UNQUOTED = r"[\w./%-](?:[^\s#,{}]++|\{[\w.-]*+\})*+"
"""A file may be named after its path, as in `pets_{id}.yaml`. Any other brace belongs to the YAML."""
_FILE_REFERENCE = rf"""\$ref["']? ?:\s*+(?:[>|]-?\s++)?+(?:["']([^"'#\n]++)|({_UNQUOTED})(?<!:))"""
_IN_TEXT, _IN_BYTES = re.compile(_FILE_REFERENCE), re.compile(_FILE_REFERENCE.encode())


class SplitSpecification(Source):
    name = "the specification and the files that it refers to"
    may_be_missing = "what those files define"

    def takes_data(self, file: Body) -> bool:
        return bool(_IN_BYTES.search(file.content)) and may_be_specification(text_of(file))

    async def read(self, reading: Reading) -> Content | None:
        assert reading.page
        bundle = await bundled(reading, reading.page.url, text_of(reading.page))
        media_type = media_type_of(reading.page.content_type)
        return Content(bundle.body(media_type.replace("markdown", "plain"))) if bundle.other_files else None


async def bundled(reading: Reading, url: str, text: str) -> Bundle:
    """A file that cannot be had is left out, and the reference then names it. So are those past a limit."""
    site, files = reparse_url(url), {url: text}
    enough = reading.deadline.remaining / 2  # The other half is for the conversion.
    asked = {url}
    waiting: list[str] = []

    async def read(address: str) -> None:
        with suppress(FetchwellError):
            if site.leads_within_site(target := parse_target(address)):
                files[address] = text_of(successful(await reading.follow(target)))

    new = [url]
    while True:
        for address in filter(files.__contains__, new):
            found = await reading.compute(partial(_references, address, files[address]), len(files[address]))
            unasked = [each for each in found if each not in asked][: MAX_FILES + 1 - len(asked)]
            asked.update(unasked)
            waiting += unasked
        new, waiting = waiting[:_AT_ONCE], waiting[_AT_ONCE:]
        if not new or reading.deadline.remaining < enough:
            return Bundle(url, files.pop(url), files)
        with suppress(TimeoutError):
            async with asyncio.timeout(reading.deadline.remaining - enough):
                # All are waited for, so that none goes on after a failure has ended the read.
                for failure in filter(None, await asyncio.gather(*map(read, new), return_exceptions=True)):
                    raise failure


def _references(url: str, text: str) -> list[str]:
    found = []
    for quoted, bare in dict.fromkeys(_IN_TEXT.findall(text)):
        spend()
        found.append(absolute(url, (quoted or bare).replace("\\/", "/")))
    return list(dict.fromkeys(found))
