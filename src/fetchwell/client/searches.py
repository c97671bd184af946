"""A search with its short cache, and the reading of its top results."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import astuple, replace
from typing import TYPE_CHECKING, Any

from fetchwell.cache.cache import cache_key
from fetchwell.config.call import Call
from fetchwell.config.options import ReadOptions
from fetchwell.core.document import Document
from fetchwell.core.errors import FetchwellError
from fetchwell.core.results import Page
from fetchwell.websearch.options import SearchOptions
from fetchwell.websearch.results import Hit, SearchResults
from fetchwell.websearch.search import providers, search

if TYPE_CHECKING:
    from fetchwell.client.components import Components

Read = Callable[[str, ReadOptions, Call], Awaitable[tuple[Page, Document | None]]]
MayFetch = Callable[[str], Awaitable[bool]]

_CACHE_SECONDS = 300


async def search_and_read(
    components: Components,
    read: Read,
    arguments: Mapping[str, Any],
    approve: MayFetch | None,
    call_id: str | None,
) -> SearchResults:
    options = SearchOptions.parse(arguments)
    found = await _search(components, replace(options, read=0), call_id)
    wanted = {}
    for number, hit in enumerate(found.results[: options.read]):
        if approve is None or await approve(hit.url):  # In turn, as a person may be the one who answers.
            wanted[number] = hit
        else:
            hit.error = "Reading this page was not approved."
    read_ones = await asyncio.gather(*(_read(read, hit, call_id) for hit in wanted.values()))
    if documents := {number: each for number, each in zip(wanted, read_ones, strict=True) if each}:
        from fetchwell.client.search_results import attach_passages

        try:
            await attach_passages(components, found, options.query, documents)
        except FetchwellError as error:  # The results themselves still stand.
            for number in documents:
                wanted[number].error = error.message
    return found


async def _search(components: Components, options: SearchOptions, call_id: str | None) -> SearchResults:
    settings = components.settings
    asked = [(name, getattr(settings, f"{name}_url")) for name in providers(settings)]
    key = cache_key("search", astuple(options), asked)
    if record := await components.cache.get(key):
        return replace(SearchResults.from_dict(json.loads(record)), cached=True)
    found = await search(options, settings, components.http, call_id=call_id)
    if found.results:
        await components.cache.put(
            {key: json.dumps(found.to_dict()).encode()}, min(_CACHE_SECONDS, components.cache.ttl)
        )
    return found


async def _read(read: Read, hit: Hit, call_id: str | None) -> Document | None:
    call = Call(use_fragment=False, anonymous=True, id=call_id)
    try:
        page, document = await read(hit.url, ReadOptions(max_chars=1), call)
    except FetchwellError as error:
        hit.error = error.message
        return None
    if not document or page.kind == "file":
        hit.passages, hit.error = [], " ".join([page.content, *(note.message for note in page.notes)])
        return None
    is_empty = not document.markdown.strip()
    hit.error = " ".join(note.message for note in page.notes if note.lacks_content or is_empty) or None
    return document.reference or document
