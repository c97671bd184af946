"""Wave Agent's WebFetch and WebSearch."""

from __future__ import annotations

from fetchwell.config.options import SEARCH_PARAMETERS, ReadOptions
from fetchwell.config.parameters import Parameter
from fetchwell.core.errors import FetchwellError
from fetchwell.core.results import Answer, Page
from fetchwell.policy.github import is_github
from fetchwell.policy.urls import parse_url
from fetchwell.tools.dialects.reading import CONVERSION, read_page
from fetchwell.tools.native import page_result, run_search
from fetchwell.tools.notes import fenced_notes, notes_for
from fetchwell.tools.text import asked_url, page_text
from fetchwell.tools.tool import NO_LOGIN, Dialect, Invocation, Tool, ToolResult
from fetchwell.tools.vocabulary import Vocabulary

_CONVERSION = CONVERSION._replace(html_limit=2**20, html_only=True)


async def _fetch(invocation: Invocation) -> ToolResult:
    arguments = invocation.arguments
    if is_github(parse_url(arguments["url"])):
        hint = "Use the gh CLI: gh issue view, gh pr view, gh api."
        raise FetchwellError("blocked", "This tool does not read github.com.", hint)
    # Wave takes a negative offset for the start, and reuses any copy for fifteen minutes.
    options = ReadOptions(prompt=arguments["prompt"], offset=max(0, arguments["offset"]), scope="full")
    page = await read_page(invocation, options, _CONVERSION, any_age=True)
    text = _text(page, options.offset, invocation.vocabulary)
    if any(note.code == "truncated" for note in page.notes):
        text += "\n\n[Content truncated due to length...]"
    return page_result(page, text)


def _text(page: Page, offset: int, vocabulary: Vocabulary) -> str:
    if page.kind not in ("redirect", "file") and offset and offset >= page.total_chars:
        return f"No content after offset {offset}: the page has {page.total_chars} characters."
    if page.answer:
        return "\n\n".join(_answer_parts(page, page.answer, vocabulary))
    return page_text(page, vocabulary)


def _answer_parts(page: Page, answer: Answer, vocabulary: Vocabulary) -> list[str]:
    start, end = answer.read
    notes = fenced_notes([note for note in notes_for(page, vocabulary) if note.code != "truncated"])
    if (start, end) == (0, page.total_chars):
        return [answer.text, *notes]
    parts = [f"Read characters {start}–{end} of {page.total_chars} from {asked_url(page)}.", answer.text]
    if answer.summary and answer.summarised:
        heading = "--- Summary of characters {}–{} (not read verbatim) ---".format(*answer.summarised)
        parts.append(f"{heading}\n{answer.summary}")
    if answer.unread_chars:
        parts.append(f"The last {answer.unread_chars} characters were not read.")
    onward = [f"To read on verbatim, call WebFetch again with offset: {end}"] if page.next_offset else []
    return parts + notes + onward


def _failure_text(error: FetchwellError, url: str, text: str) -> str:
    return f"Failed to fetch URL: {error.status}\n{text}" if error.status else text


DIALECT = Dialect(
    (
        Tool(
            "WebFetch",
            "Fetch a URL and have a model answer your prompt from the page, so say exactly what you need. A "
            "long page is read a part at a time: the result gives the offset of the next part. A result "
            "that starts REDIRECT_TO names another site; call again with that URL. Binary files are saved "
            f"and their path returned. {NO_LOGIN} For github.com, use the gh CLI.",
            (
                Parameter("url", "string", "The http or https URL to read.", required=True),
                Parameter("prompt", "string", "What to find out from the page.", required=True),
                Parameter("offset", "integer", "The character to start at, from an earlier result.", 0),
            ),
            _fetch,
            _failure_text,
            ignores_unknown=True,
        ),
        Tool(
            "WebSearch",
            "Search the web for current information. It returns titles, URLs and snippets; read a result "
            "with WebFetch, and cite what you use as Markdown links.",
            tuple(
                parameter for parameter in SEARCH_PARAMETERS if parameter.name not in ("max_results", "read")
            ),
            run_search,
            ignores_unknown=True,
        ),
    )
)
