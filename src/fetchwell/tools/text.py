"""Results as text for a model: our own words outside the fence, all that a page or server chose inside.

Outside there are only numbers, fixed words, the caller's own URL and paths that we named.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from fetchwell.answer.marks import marked_text
from fetchwell.core.errors import FetchwellError
from fetchwell.core.fence import fence
from fetchwell.core.markup import clip
from fetchwell.core.results import Page
from fetchwell.policy.urls import parse_url
from fetchwell.tools.notes import fenced_notes, left_out, note_lines, notes_for, quote_lines
from fetchwell.tools.vocabulary import EVERY_OPTION, Vocabulary

if TYPE_CHECKING:
    from fetchwell.websearch.results import Hit, SearchResults

CITE = "Cite it as a Markdown link."

_TITLE_CHARS = 300
_AUTHOR_CHARS = 80
_HEADING_CHARS = 80
_WALLS = ("login_wall", "bot_challenge")
_KINDS = {"extracted": "extracted", "full": "full page", "verbatim": "verbatim"}
# A server can write a whole sentence as its media type, so only these are named outside the fence.
_COMMON_TYPES = {
    "text": {"html", "plain", "markdown", "csv", "xml", "css", "javascript", "yaml"},
    "application": {"json", "xml", "xhtml+xml", "rss+xml", "atom+xml", "javascript", "yaml"}
    | {"pdf", "epub+zip", "zip", "gzip", "octet-stream"},
    "image": {"png", "jpeg", "gif", "webp", "avif", "svg+xml"},
}


def page_text(page: Page, vocabulary: Vocabulary = EVERY_OPTION) -> str:
    notes = notes_for(page, vocabulary)
    if page.kind == "redirect":
        return "\n".join([page.content, *fenced_notes(notes)])
    extent = "not text" if page.kind == "file" else coverage_line(page, vocabulary)
    lines = [f"URL: {asked_url(page)}", f"Status: {status_line(page)}; {extent}"]
    if page.path:
        lines.append(f"Saved to: {page.path}")
    lines += note_lines(notes)
    about = "\n".join([*_heading_lines(page), *source_lines(page), *quote_lines(notes)])
    body = "" if page.kind == "file" else _body(page)
    if body and not _is_wall(page):
        lines.append(CITE)
    if about or body:
        lines.append(fence("\n\n".join(filter(None, [about, body]))))
    if page.next_offset is not None:
        # An offset means something else without the call's find, outline, scope or range of pages.
        lines.append(vocabulary.fit(f"More remains unread: repeat the call with offset={page.next_offset}."))
    return "\n".join(lines)


def _is_wall(page: Page) -> bool:
    """Its text is not what the URL stands for, so it is no source to cite."""
    return any(note.code in _WALLS for note in page.notes)


def asked_url(page: Page) -> str:
    return " ".join(page.url.split())


def source_lines(page: Page) -> list[str]:
    """What the server and the page say of where the text comes from. It belongs inside the fence."""
    moved = page.final_url != page.url and page.final_url != str(parse_url(page.url))
    return _labelled(
        {
            "Final URL": page.final_url if moved else "",
            "Type": "" if _is_common(page.content_type) else page.content_type,
            "Author": clip(page.metadata.get("author", ""), _AUTHOR_CHARS),
            "Date": page.metadata.get("date", ""),
        }
    )


def status_line(page: Page) -> str:
    media_type = f", {page.content_type}" if _is_common(page.content_type) else ""
    cached = f", cached {page.age} s ago" if page.cached else ""
    return f"{page.status}{media_type}, {page.bytes} bytes{cached}"


def coverage_line(page: Page, vocabulary: Vocabulary = EVERY_OPTION) -> str:
    """What the content is, and what of the page it leaves unread."""
    total = page.total_chars
    if page.answer:
        extent = "a model's answer from characters {}-{} of {}".format(*page.answer.read, total)
    elif page.outline is not None:
        extent = f"an outline of {total} characters"
    elif page.match_count is not None:
        where = "a part of " if page.headings else ""
        extent = f"{page.match_count} match{'es' * (page.match_count != 1)} in {where}{total} characters"
    elif page.passages is not None and page.next_offset is None:
        extent = f"{len(page.passages)} passage{'s' * (len(page.passages) != 1)} from {total} characters"
    elif total and not page.content:
        extent = f"none of its {total} characters returned"
    else:
        start = min(page.offset, total)
        extent = f"characters {start}-{page.next_offset or min(total, start + len(page.content))} of {total}"
    return f"{_KINDS[page.kind]}, {extent}{left_out(page, vocabulary)}"


def _heading_lines(page: Page) -> list[str]:
    opens_with_title = page.content.startswith(f"# {page.title}\n")
    title = "" if opens_with_title else clip(page.title, _TITLE_CHARS)
    section = " > ".join(clip(heading, _HEADING_CHARS) for heading in page.headings)
    return _labelled({"Title": title, "Section": section})


def _body(page: Page) -> str:
    """The content without the lines of ours that it has for callers who see no notes."""
    if page.answer:
        return marked_text(page.answer)
    content = page.content
    if page.passages is not None or page.outline is not None:
        for note in page.notes:
            content = "" if content == note.own_words else content.removesuffix(f"\n\n[{note.own_words}]")
    return content


def _labelled(values: dict[str, str]) -> list[str]:
    return [f"{label}: {' '.join(text.split())}" for label, text in values.items() if text]


def _is_common(media_type: str) -> bool:
    family, _, subtype = media_type.partition("/")
    return subtype in _COMMON_TYPES.get(family, ())


def error_text(error: FetchwellError, vocabulary: Vocabulary = EVERY_OPTION) -> str:
    walls = "".join(f", {note.code}" for note in error.notes)
    # The quotation that a colon leads to is two lines further on, inside the fence.
    words = f"{error.own_words[:-1]}." if error.own_words.endswith(":") else error.own_words
    lines = [f"Error ({error.code}{walls}): {words}"]
    if error.suggestions:
        lines.append("The site lists the similar addresses below, the likeliest first. Fetch one if it fits.")
    if quoted := "\n".join([*suggestion_lines(error), error.quote]).strip():
        lines.append(fence(quoted))
    if hint := vocabulary.fit(error.hint):
        lines.append(f"Hint: {hint}")
    return "\n".join(lines)


def suggestion_lines(error: FetchwellError, label: str = "Suggestion") -> list[str]:
    titles = {url: f" ({title})" for url, title in error.titles.items()}
    return [f"{label}: {url}{titles.get(url, '')}" for url in error.suggestions]


def search_text(found: SearchResults) -> str:
    header = [search_line(found), *fenced_notes(found.notes)]
    if not found.results:
        return "\n".join(header)
    return "\n".join([*header, "Cite the results that you use as Markdown links.", fence(hits_text(found))])


def search_line(found: SearchResults) -> str:
    count = len(found.results)
    return f"{count or 'No'} result{'s' * (count != 1)} from {found.provider}{' (cached)' * found.cached}."


def hits_text(found: SearchResults) -> str:
    return "\n\n".join(_hit_text(rank, hit) for rank, hit in enumerate(found.results, 1))


def _hit_text(rank: int, hit: Hit) -> str:
    lines = [f"{rank}. {hit.title}", hit.url, hit.date, hit.snippet]
    for passage in hit.passages or ():
        scope = ", scope=full" * passage.dropped
        text = f"{'…' * passage.cut_before}{passage.text}{'…' * passage.cut_after}"
        lines.append(f"Passage [{' > '.join(passage.headings)}] (offset {passage.offset}{scope}):\n{text}")
    return "\n".join(
        filter(None, [*lines, hit.error and f"Not read{' whole' * bool(hit.passages)}: {hit.error}"])
    )
