"""The same as preview.py, for a question to a whole site."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import partial
from itertools import zip_longest
from typing import Any

from starlette.responses import Response

from fetchwell.apps.http.exchange import Exchange
from fetchwell.apps.http.playground.nodes import markdown_nodes, preformatted
from fetchwell.apps.http.playground.parts import Part, part, passage_part, with_ellipses
from fetchwell.apps.http.playground.preview import redirect_reply
from fetchwell.apps.http.replies import json_reply
from fetchwell.apps.http.sites import ask_site
from fetchwell.apps.http.tokens import tokens_in
from fetchwell.core.site_results import SitePassage, SiteResult
from fetchwell.repositories.documents import is_markdown, is_notebook
from fetchwell.tools.site import site_options, site_text
from fetchwell.tools.vocabulary import NO_OPTIONS

_TABLE_HEADER = re.compile(r"^\|.*\n\|[ :|]*-[ :|-]*+$", re.MULTILINE)


async def ask(exchange: Exchange) -> Response:
    exchange.vocabulary = NO_OPTIONS
    arguments = exchange.json()
    result = await ask_site(exchange, exchange.take_url(arguments), site_options(arguments))
    if result.kind == "redirect":
        return redirect_reply(result.content)
    return json_reply(await exchange.client.within_budget(partial(_preview, result), len(result.content)))


def _preview(result: SiteResult) -> dict[str, Any]:
    parts = list(map(_from_file, result.passages) if result.commit else _passages(result.passages))
    if result.pages:
        what, whole = ("files", "repository") if result.commit else ("pages", "site")
        label = f"The {whole}’s {what}" if result.kind == "map" else f"Likely {what} that were not read"
        parts.append(part("pages", [], label=label, pages=[asdict(page) for page in result.pages]))
    notes = (replace(note, own_words=NO_OPTIONS.fit(note.own_words)) for note in result.notes)
    agent_text = site_text(result)
    return {
        "result": result.to_dict(),
        "notes": [note.to_dict() for note in notes if note.message],
        "agent_text": agent_text,
        "source": result.root,
        "offset": result.offset,
        "previous": 0,
        "parts": parts,
        "tokens": {"reply": tokens_in(agent_text)},
    }


def _from_file(passage: SitePassage) -> Part:
    """A repository's passage has its file's path for a title, and that file's own text."""
    path, text = passage.title, with_ellipses(passage)
    if is_markdown(path):
        opening = f"{passage.fence_before}\n" if passage.fence_before else ""
        nodes = markdown_nodes(opening + text, passage.url, as_served=True, joins_lines=True)
    else:
        nodes = preformatted(text)
    # A notebook is converted, and its offsets count with absolute links.
    links = {"links": "inline"} if is_notebook(path) else {}
    return passage_part(passage, nodes, [], url=passage.url, headings=(path, *passage.headings), **links)


def _passages(passages: list[SitePassage]) -> Iterator[Part]:
    """A table's header comes once, before its rows. Here each run of rows stands under it."""
    header = ""
    for passage, following in zip_longest(passages, passages[1:]):
        leads_rows = following and following.url == passage.url and _is_rows(following)
        if not (leads_rows and _TABLE_HEADER.fullmatch(passage.text)):
            opening = "```\n" if passage.fence_before else header
            nodes = markdown_nodes(opening + with_ellipses(passage), passage.url)
            yield passage_part(
                passage, nodes, markdown_nodes(header, ""), url=passage.url, title=passage.title
            )
        headers = [header, *(f"{found}\n" for found in _TABLE_HEADER.findall(passage.text))]
        header = headers[-1] if leads_rows else ""


def _is_rows(passage: SitePassage) -> bool:
    return passage.text.startswith("|") and not _TABLE_HEADER.match(passage.text)
