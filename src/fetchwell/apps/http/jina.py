"""Jina Reader's form: GET or POST /<url>, or POST / with the URL in the body."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any

from starlette.responses import Response

from fetchwell.apps.http.exchange import Exchange, time_limit
from fetchwell.apps.http.jina_request import JinaRequest, parse_request
from fetchwell.apps.http.replies import json_reply, text_reply
from fetchwell.apps.http.tokens import tokens_in
from fetchwell.config.call import Call
from fetchwell.config.options import ReadOptions
from fetchwell.core.body import ConversionOptions
from fetchwell.core.fence import without_tag_characters
from fetchwell.core.results import Page
from fetchwell.policy.urls import parse_url
from fetchwell.tools.notes import one_line_notes
from fetchwell.tools.vocabulary import Vocabulary

_VOCABULARY = Vocabulary(
    spellings={"scope=full": "X-Respond-With: markdown", "scope=raw": "X-Respond-With: html"}
)
_BARE_FORMATS = ("html", "text")
_NOTEBOOK = re.compile(r"[^?#]*\.ipynb([?#]|$)", re.IGNORECASE)


async def read(exchange: Exchange) -> Response:
    exchange.vocabulary = _VOCABULARY
    request = parse_request(exchange)
    async with time_limit(request.values["timeout"], "X-Timeout"):
        page = await exchange.read(request.url, *_options(request))
    page = replace(
        page, content=without_tag_characters(page.content), title=without_tag_characters(page.title)
    )
    format, warnings = request.values["respondWith"], _warnings(request, page)
    source = page.final_url if request.values["base"] == "final" else parse_url(request.url).with_fragment
    usage = {"usage": {"tokens": tokens_in(page.content)}}
    if re.search("(application|text)/json", exchange.headers.get("accept", "")):
        data = _data(page, source, format, warnings) | usage
        return json_reply({"code": 200, "status": 20000, "data": data, "meta": usage})
    reply = text_reply(_text(page, source, format, warnings))
    reply.headers["x-usage-tokens"] = str(usage["usage"]["tokens"])
    return reply


def _options(request: JinaRequest) -> tuple[ReadOptions, Call]:
    values, format = request.values, request.values["respondWith"]
    select, remove = (", ".join(values[name]) for name in ("targetSelector", "removeSelector"))
    options = ReadOptions(
        scope="raw" if format == "html" else "main" if format == "content" and not select else "full",
        links="inline" if values["retainLinks"] == "all" and format != "text" else "none",
        follow_redirects=True,
        fresh=values["noCache"],
    )
    conversion = ConversionOptions(
        images=values["retainImages"] == "all" and format != "text",
        select=select,
        remove=remove,
        # Jina converts feeds and sitemaps, but passes a notebook on as the JSON that it is.
        verbatim_data=bool(_NOTEBOOK.match(request.url)),
    )
    return options, Call(conversion, use_fragment=False, large_documents=False)


def _warnings(request: JinaRequest, page: Page) -> list[str]:
    warnings = [f"{option} is not supported, and was ignored." for option in request.ignored]
    warnings += [f"{note.message} ({note.code})" for note in one_line_notes(page, _VOCABULARY)]
    selectors = request.values["targetSelector"] or request.values["removeSelector"]
    if page.kind in ("file", "redirect"):
        warnings.append(f"What follows is not the page's text. ({page.kind})")
    elif selectors and (page.kind == "verbatim" or page.path):
        warnings.append("The selectors were ignored: they apply only where HTML is converted.")
    return warnings


def _text(page: Page, source: str, format: str, warnings: list[str]) -> str:
    warned = "\n".join(f"Warning: {warning}" for warning in warnings)
    if format in _BARE_FORMATS:
        return f"{warned}\n\n{page.content}" if warned else page.content
    published = _one_line(page.metadata.get("date", ""))
    blocks = [
        f"Title: {_one_line(page.title)}",
        f"URL Source: {source}",
        published and f"Published Time: {published}",
        warned,
        f"Markdown Content:\n{page.content}\n",
    ]
    return "\n\n".join(filter(None, blocks))


def _data(page: Page, source: str, format: str, warnings: list[str]) -> dict[str, Any]:
    optional = {"publishedTime": page.metadata.get("date"), "warning": "\n".join(warnings)}
    return {
        "title": page.title,
        "description": page.metadata.get("description", ""),
        "url": source,
        format if format in _BARE_FORMATS else "content": page.content,
        **{name: value for name, value in optional.items() if value},
    }


def _one_line(text: str) -> str:
    """So that a page cannot forge a block of its own."""
    return " ".join(text.split())
