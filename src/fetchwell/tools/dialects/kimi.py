"""Kimi Code's FetchURL and WebSearch."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable

from fetchwell.config.options import SEARCH_PARAMETERS, ReadOptions
from fetchwell.config.parameters import Parameter
from fetchwell.core.errors import FetchwellError
from fetchwell.core.fence import fence, without_tag_characters
from fetchwell.core.results import Page
from fetchwell.tools.dialects.reading import read_page
from fetchwell.tools.native import page_result, run_search
from fetchwell.tools.notes import left_out, note_lines, notes_for, quote_lines
from fetchwell.tools.text import CITE, asked_url, page_text, source_lines
from fetchwell.tools.tool import NO_LOGIN, Dialect, Invocation, Tool, ToolResult
from fetchwell.tools.vocabulary import Vocabulary

# Kimi moves a longer result to a file, and shows the model only its first 2,000 characters.
_LONGEST = 50_000
_OPTIONS = ReadOptions(follow_redirects=True)


def titled_content(page: Page) -> str:
    """The text for a model. Extracted text starts with the page's title as a heading."""
    heading = f"# {page.title}"
    lacks_title = page.kind == "extracted" and page.title and page.content.partition("\n")[0] != heading
    return without_tag_characters(f"{heading}\n\n{page.content}" if lacks_title else page.content)


async def _fetch(invocation: Invocation) -> ToolResult:
    page, vocabulary = await read_page(invocation, _OPTIONS), invocation.vocabulary
    if page.kind in ("file", "redirect"):
        return page_result(page, page_text(page, vocabulary))
    if any(note.code == "empty" for note in page.notes) and page.kind == "verbatim":
        return page_result(page, "The response body is empty.")
    if not page.content.strip():
        hint = "It may need JavaScript to show its content: use a browser tool, or another source."
        quoted = " ".join(note.message for note in notes_for(page, vocabulary) if note.quote)
        raise FetchwellError("unreadable", "The page has no text.", hint, quote=quoted)
    text = titled_content(page)
    if len(text) <= _LONGEST and _length_in_kimi(whole := _wrapped(page, text, vocabulary)) <= _LONGEST:
        return page_result(page, whole)
    # The tool cannot read on, so the rest is saved even from a no-store reply, as a binary file is.
    path = await invocation.client.save_text(text)

    def cut_at(end: int) -> str:
        return f"{_wrapped(page, text[:end], vocabulary)}\n{_cut_notice(text, end, path)}"

    return page_result(page, _longest_that_fits(cut_at, min(len(text), _LONGEST)))


def _wrapped(page: Page, text: str, vocabulary: Vocabulary) -> str:
    what = "verbatim response body" if page.kind == "verbatim" else "main text, extracted from the page"
    notes = notes_for(page, vocabulary)
    lines = [f"This is the {what}{left_out(page, vocabulary)}. {CITE}", f"URL: {asked_url(page)}"]
    lines += [*note_lines(notes), "", fence(text)]
    # These get a fence of their own, as the text has to start with its title.
    if about := [*source_lines(page), *quote_lines(notes)]:
        lines.append(fence("\n".join(about)))
    return "\n".join(lines)


def _cut_notice(text: str, end: int, path: str | None) -> str:
    line = text.count("\n", 0, end) + 1
    cut = f"The text was cut in line {line}, and {len(text) - end:,} more characters were not read."
    if path is None:
        return f"{cut} The whole text could not be saved to a file."
    return f"{cut} The whole text, which is data too, is saved at: {path}"


def _longest_that_fits(cut_at: Callable[[int], str], most: int) -> str:
    fitting = bisect_right(range(most), _LONGEST, key=lambda end: _length_in_kimi(cut_at(end)))
    return cut_at(max(fitting - 1, 0))


def _length_in_kimi(text: str) -> int:
    """JavaScript counts UTF-16 code units, so an emoji is two."""
    return len(text.encode("utf-16-le", errors="replace")) // 2


def _failure_text(error: FetchwellError, url: str, text: str) -> str:
    if error.status:
        return f"Failed to fetch URL. Status: {error.status}. {text}"
    return text if error.code == "unreadable" else f"Failed to fetch URL due to network error: {url}. {text}"


DIALECT = Dialect(
    (
        Tool(
            "FetchURL",
            "Fetch an http or https URL. You get a page's main text as Markdown, or any other text "
            f"verbatim. Past {_LONGEST:,} characters it is cut, and the whole text is saved to a file. "
            f"{NO_LOGIN} At a login wall do not retry, and do not take the sign-in page "
            "for the content: use a credentialed CLI or MCP tool, or ask the user.",
            (Parameter("url", "string", "The URL to read.", required=True),),
            _fetch,
            _failure_text,
            ignores_unknown=True,
        ),
        Tool(
            "WebSearch",
            "Search the web for current information. It returns titles, URLs and snippets; read a result "
            "with FetchURL, and cite what you use as Markdown links.",
            SEARCH_PARAMETERS[:1],
            run_search,
            ignores_unknown=True,
        ),
    )
)
