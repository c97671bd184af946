"""Qwen Code's web_fetch."""

from __future__ import annotations

from fetchwell.config.options import ACCEPT_HEADERS, ReadOptions
from fetchwell.config.parameters import Parameter
from fetchwell.core.errors import FetchwellError
from fetchwell.tools.dialects.reading import read_page
from fetchwell.tools.native import page_result
from fetchwell.tools.text import page_text
from fetchwell.tools.tool import NO_LOGIN, Dialect, Invocation, Tool, ToolResult


async def _fetch(invocation: Invocation) -> ToolResult:
    arguments = invocation.arguments
    if not arguments["url"].lower().startswith(("http://", "https://")):
        raise FetchwellError(
            "invalid_url", "The URL must start with http:// or https://.", "Give the full URL."
        )
    options = ReadOptions(prompt=arguments["prompt"], accept=arguments["format"])
    page = await read_page(invocation, options)
    return page_result(page, page_text(page, invocation.vocabulary))


DIALECT = Dialect(
    (
        Tool(
            "web_fetch",
            "Fetch a URL and get what your prompt asks of it, so say exactly what you need. HTML is read as "
            "Markdown; Markdown, text and JSON as they are. A result that starts REDIRECT_TO names another "
            f"site; call again with that URL. {NO_LOGIN}",
            (
                Parameter(
                    "url", "string", "The URL to read, starting with http:// or https://.", required=True
                ),
                Parameter("prompt", "string", "What to find out from the page.", required=True),
                Parameter(
                    "format", "string", "The format to ask the server for.", "auto", tuple(ACCEPT_HEADERS)
                ),
            ),
            _fetch,
            asks_first=True,
            ignores_unknown=True,
        ),
    )
)
