"""What the page asks for: a tool's result and its exact text, and the same laid out for a person."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath
from typing import Any, TypeVar
from urllib.parse import unquote, urlsplit

from starlette.responses import Response

from fetchwell.apps.http.exchange import Exchange
from fetchwell.apps.http.playground.marks import Mark
from fetchwell.apps.http.playground.parts import all_left_out, parts_of
from fetchwell.apps.http.playground.roles import is_plain_text
from fetchwell.apps.http.playground.selection import Selection
from fetchwell.apps.http.playground.starts import previous_start, start_above
from fetchwell.apps.http.replies import json_reply
from fetchwell.apps.http.tokens import tokens_in, tokens_in_bytes
from fetchwell.config.options import ReadOptions
from fetchwell.core.document import Document
from fetchwell.core.results import Page
from fetchwell.core.sections import Section
from fetchwell.tools.native import fetch_options
from fetchwell.tools.notes import notes_for
from fetchwell.tools.text import page_text
from fetchwell.tools.vocabulary import NO_OPTIONS, native_vocabulary

Result = TypeVar("Result")

_MOST_SECTIONS = 2_000
_TITLE_CHARS = 200
_NAME_CHARS = 60


async def read(exchange: Exchange) -> Response:
    """It takes the tool's arguments, and two of its own.

    `mark` is a passage to show in the text around it. `left_out` asks only for what extraction left out.
    """
    exchange.vocabulary = NO_OPTIONS  # A person has buttons, and needs no advice on arguments.
    arguments = exchange.json()
    mark = Mark.parse(arguments.pop("mark")) if "mark" in arguments else None
    wants_left_out = arguments.pop("left_out", False)
    url, options = exchange.take_url(arguments), fetch_options(arguments)
    if wants_left_out:
        return await _left_out_reply(exchange, url, options)
    page, document = await exchange.read_with_document(url, options)
    if document and mark:
        region = await _laid_out(exchange, document, Selection(page, document, options).region)
        if offset := start_above(region, mark.offset, options):
            options = replace(options, offset=offset, fresh=False)
            page, document = await exchange.read_with_document(url, options)
    if document is None:
        return redirect_reply(page.content)
    agent_text = page_text(page, native_vocabulary(exchange.client.settings))
    preview = partial(_page_preview, page, document, options, agent_text, mark)
    return json_reply(await _laid_out(exchange, document, preview))


async def _left_out_reply(exchange: Exchange, url: str, options: ReadOptions) -> Response:
    page, document = await exchange.read_with_document(url, options)
    if document is None:
        return json_reply([])
    return json_reply(await _laid_out(exchange, document, partial(all_left_out, document, page.final_url)))


async def _laid_out(exchange: Exchange, document: Document, work: Callable[[], Result]) -> Result:
    return await exchange.client.within_budget(work, len((document.full or document).markdown))


def redirect_reply(content: str) -> Response:
    return json_reply({"redirect": content.removeprefix("REDIRECT_TO:").split()[0]})


def _page_preview(
    page: Page, document: Document, options: ReadOptions, agent_text: str, mark: Mark | None
) -> dict[str, Any]:
    selection, is_later_window = Selection(page, document, options), options.offset and not options.is_lookup
    shown = selection.text
    return {
        "result": page.to_dict(),
        "notes": [note.to_dict() for note in notes_for(page, NO_OPTIONS)],
        "agent_text": agent_text,
        "source": page.final_url,
        "page_url": selection.page_url,
        "section": selection.name[:_TITLE_CHARS],
        "found_section": selection.found,
        "range": _range(page, options),
        "offset": options.offset,
        "previous": previous_start(selection.region(), options) if is_later_window else 0,
        "parts": parts_of(page, shown, is_lookup=options.is_lookup, mark=mark),
        "from_reference": shown is not document,
        "range_in_outline": shown is (document.reference or document),
        "outline": [section._asdict() for section in _contents((document.reference or document).outline)],
        "tokens": {
            "page": tokens_in_bytes(page.bytes) if _saves_tokens(page, document) else 0,
            "content": tokens_in(document.markdown),
            "reply": tokens_in(agent_text),
        },
        "names": _download_names(page, document),
    }


def _saves_tokens(page: Page, document: Document) -> bool:
    """Only HTML could have gone to a model as it was served. Content that is missing is no saving."""
    is_missing = not document.markdown or any(note.lacks_content for note in page.notes)
    return document.format == "html" and document.kind != "verbatim" and not is_missing


def _range(page: Page, options: ReadOptions) -> dict[str, int] | None:
    """The stretch of the document that was read, if the result is one stretch."""
    start, total = page.offset, page.total_chars
    end = page.answer.read[1] if page.answer else page.next_offset or min(total, start + len(page.content))
    if options.is_lookup or start >= end:
        return None
    return {"start": start, "end": end, "total": total}


def _contents(sections: list[Section]) -> list[Section]:
    """A very long outline gives up its deepest entries first."""
    upper = sorted(sections, key=lambda section: section.level)[:_MOST_SECTIONS]
    in_order = sorted(upper, key=lambda section: section.offset)
    return [section._replace(title=section.title[:_TITLE_CHARS]) for section in in_order]


def _download_names(page: Page, document: Document) -> dict[str, str]:
    """The page may suggest a name, but the extension is always ours."""
    address = urlsplit(page.final_url)
    from_url = _slug(PurePosixPath(unquote(address.path)).stem) or _slug(address.hostname or "") or "page"
    names = {}
    if document.markdown and not is_plain_text(document):
        names["markdown"] = f"{_slug(page.title.lower()) or from_url}.md"
    if page.path:
        names["file"] = from_url + PurePosixPath(page.path).suffix
    return names


def _slug(text: str) -> str:
    return "-".join(re.findall(r"\w+", text[:_TITLE_CHARS]))[:_NAME_CHARS].rstrip("-")
