"""Kimi's hosted fetch and search services. Their formats have no place for notes, so those go in the text."""

from __future__ import annotations

import asyncio
import time
from dataclasses import replace
from typing import Any

from starlette.responses import Response

from fetchwell.apps.http.exchange import Exchange, time_limit
from fetchwell.apps.http.replies import json_reply, text_reply
from fetchwell.config.call import Call
from fetchwell.config.options import TOOL_WINDOW_CHARS, ReadOptions
from fetchwell.config.parameters import Parameter
from fetchwell.core.errors import FetchwellError, Note
from fetchwell.core.fence import without_tag_characters
from fetchwell.core.results import Page
from fetchwell.tools.dialects.kimi import titled_content
from fetchwell.tools.notes import one_line_notes
from fetchwell.tools.vocabulary import NO_OPTIONS
from fetchwell.websearch.results import Hit

SEARCH_FIELDS = (
    Parameter("text_query", "string", "What to search the web for.", required=True),
    Parameter("limit", "integer", "Most results to return.", 5, minimum=1, maximum=20),
    Parameter("enable_page_crawling", "boolean", "Also read each result's page into its content.", False),
    Parameter("timeout_seconds", "number", "Time for the search and the pages together.", 30, minimum=0.001),
)
RESULT_FIELDS = ("site_name", "title", "url", "snippet", "content", "date", "icon", "mime")

_BEYOND_THE_TEXT = ("main_content", "left_out", "next_page")
_NO_TEXT = Note("partial", "The body has no text, so it is only described here. Download it instead.")
_WHOLE = ReadOptions(follow_redirects=True)
_OPENING = ReadOptions(follow_redirects=True, max_chars=TOOL_WINDOW_CHARS)


async def fetch(exchange: Exchange) -> Response:
    exchange.vocabulary = NO_OPTIONS
    page = await _read(exchange, exchange.take_url(exchange.json()), _WHOLE)
    return text_reply(_with_notes(page), "text/markdown")


async def search(exchange: Exchange) -> Response:
    given = exchange.json()
    query, limit, crawl, seconds = (field.parse(given.get(field.name)) for field in SEARCH_FIELDS)
    end = time.monotonic() + seconds
    async with time_limit(seconds, "timeout_seconds"):
        found = await exchange.search({"query": query, "max_results": limit}, _call_id(exchange))
    results = [_result(hit) for hit in found.results]
    if crawl:
        await asyncio.gather(*(_crawl(exchange, result, end - time.monotonic()) for result in results))
    return json_reply({"search_results": results})


async def _read(exchange: Exchange, url: str, options: ReadOptions) -> Page:
    call = Call(use_fragment=False, large_documents=False, id=_call_id(exchange))
    page = await exchange.read(url, options, call)
    if page.kind == "redirect":
        problem = "The page redirects to an address that needs approval, and this client cannot ask for it."
        raise FetchwellError("blocked", problem, "Only the operator can change that rule.")
    if page.kind == "file":
        # After an error Kimi would fetch the file itself, and give its bytes to the model as text.
        # The note's code makes another fetchwell that reads through this one download the file.
        return replace(page, notes=[_NO_TEXT, *page.notes])
    return page


def _with_notes(page: Page) -> str:
    """Notes on the text itself come first, as Kimi cuts a long text. Those on what lies beyond it follow."""
    before: list[str] = []
    after: list[str] = []
    if page.next_offset is not None:
        after.append(
            f"> Cut at character {page.next_offset} of {page.total_chars}: fetch the URL for the rest."
        )
    for note in one_line_notes(page):
        (after if note.code in _BEYOND_THE_TEXT else before).append(f"> Note ({note.code}): {note.message}")
    return "\n\n".join([*before, titled_content(page), *after])


def _result(hit: Hit) -> dict[str, Any]:
    known = {
        "site_name": hit.site,
        "title": hit.title,
        "url": hit.url,
        "snippet": hit.snippet,
        "date": hit.date,
    }
    return dict.fromkeys(RESULT_FIELDS, "") | known


async def _crawl(exchange: Exchange, result: dict[str, Any], seconds: float) -> None:
    """One slow or broken page does not fail the search."""
    try:
        async with time_limit(seconds, "timeout_seconds"):
            page = await _read(exchange, result["url"], _OPENING)
        result.update(content=_with_notes(page), mime=page.content_type)
    except FetchwellError as error:
        result["content"] = f"> Not read ({error.code}): {without_tag_characters(error.message)}"


def _call_id(exchange: Exchange) -> str | None:
    return exchange.headers.get("x-msh-tool-call-id")
