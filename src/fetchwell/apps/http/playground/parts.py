"""Lays out one result for a person: its text in parts, and between them what extraction left out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice, zip_longest
from typing import Any

from fetchwell.apps.http.playground.gaps import Gap, gaps_in
from fetchwell.apps.http.playground.marks import Mark, letters_in, mark_letters
from fetchwell.apps.http.playground.nodes import TreeNode, markdown_nodes, preformatted
from fetchwell.apps.http.playground.roles import is_plain_text, is_thread, role_changes, role_of
from fetchwell.core.document import Document
from fetchwell.core.results import Page, Passage
from fetchwell.view.region import block_at

Part = dict[str, Any]
"""Its `role`, its `nodes`, and what that role needs."""

# These keep the time and the size of a preview in bounds. Longer text is shown without formatting.
_FORMATTED_CHARS = 100_000
_MOST_GAPS = 300
_GAP_CHARS = 4_000
_ALL_GAPS_CHARS = 40_000
_GLIMPSE_CHARS = 300
_OPENING_CHARS = 2_000


def parts_of(page: Page, document: Document, *, is_lookup: bool, mark: Mark | None = None) -> list[Part]:
    url, whole = page.final_url, document.full or document
    if page.kind == "file":
        sentence = f"This is a file of {page.bytes:,} bytes with no text to read."
        return [part("text", [{"tag": "p", "children": [sentence]}])]
    if page.answer:
        said = {"answer": page.answer.text, "summary": page.answer.summary}
        return [part(role, markdown_nodes(text, url)) for role, text in said.items() if text]
    if len(page.content) > _FORMATTED_CHARS:
        return [part("text", preformatted(page.content))]
    if page.outline is not None:
        return [part("text", markdown_nodes(page.content, url))]
    if is_lookup:
        return list(_passages(page.passages or [], document, url))
    if not document.markdown:  # Extraction may have dropped all that there was.
        return list(_window(document, 0, 0, url))
    # A section that extraction dropped is cut from the whole page.
    for source in (document, whole):
        if page.content and source.markdown.startswith(page.content, page.offset):
            parts = list(_window(source, page.offset, page.offset + len(page.content), url))
            if mark and page.offset <= mark.offset < page.offset + len(page.content):
                mark_letters(_kept(parts), _letters_before(source, page.offset, mark.offset), mark.letters)
            return parts
    return [part("text", _nodes(document, page.content, 0, url))] if page.content else []


def all_left_out(main: Document, url: str) -> list[Part]:
    gaps = list(islice(gaps_in(main), _MOST_GAPS))
    return [each for _, each in _left_out(main.full or main, gaps, url)]


def part(role: str, nodes: list[TreeNode], **details: Any) -> Part:
    return {"role": role, "nodes": nodes, **details}


def passage_part(passage: Passage, nodes: list[TreeNode], opening: list[TreeNode], **details: Any) -> Part:
    """`opening` is the table header that `nodes` repeat, which is not the passage's own text."""
    mark = Mark(passage.offset, max(letters_in(nodes) - letters_in(opening), 0))
    own = {name: getattr(passage, name) for name in ("anchor", "headings", "dropped")}
    return part("passage", nodes, mark=str(mark), **own | details)


def with_ellipses(passage: Passage) -> str:
    return "… " * passage.cut_before + passage.text + " …" * passage.cut_after


def _passages(passages: list[Passage], main: Document, url: str) -> Iterator[Part]:
    for passage, following in zip_longest(passages, passages[1:]):
        document = (main.full or main) if passage.dropped else main
        # A look-up gives a table's header before its rows, and here the rows bring their own.
        header = _opening(document, following.offset) if following else ""
        if passage.text.strip() != header.strip():
            nodes = _nodes(document, with_ellipses(passage), passage.offset, url)
            yield passage_part(passage, nodes, _nodes(document, "", passage.offset, url))


def _window(document: Document, start: int, end: int, url: str) -> Iterator[Part]:
    gaps = [gap for gap in gaps_in(document) if start < gap.place <= end or gap.place == start == 0]
    left_out = dict(_left_out(document.full or document, gaps[:_MOST_GAPS], url))
    cuts = sorted({start, end, *left_out, *role_changes(document, start, end)})
    for cut, next_cut in zip(cuts, [*cuts[1:], end], strict=True):
        if cut in left_out:
            yield left_out[cut]
        if (text := document.markdown[cut:next_cut]).strip():
            role, depth = role_of(document, block_at(document, cut)) or ("text", 0)
            yield part(role, _nodes(document, text, cut, url), depth=depth)


def _kept(parts: Iterable[Part]) -> list[TreeNode]:
    return [{"children": each["nodes"]} for each in parts if each["role"] != "left_out"]


def _letters_before(document: Document, start: int, offset: int) -> int:
    """How many a window from `start` shows before `offset`. It may open with a repeated table header."""
    return letters_in(_kept(_window(document, start, offset, "")) or _nodes(document, "", start, ""))


def _left_out(whole: Document, gaps: list[Gap], url: str) -> Iterator[tuple[int, Part]]:
    room = _ALL_GAPS_CHARS
    for place, start, end in gaps:
        shown_end = min(end, start + max(min(room, _GAP_CHARS), _GLIMPSE_CHARS))
        room -= shown_end - start
        text, cut = whole.markdown[start:shown_end], shown_end < end
        nodes = _nodes(whole, (text.rpartition("\n")[0] or text) if cut else text, start, url)
        yield place, part("left_out", nodes, offset=start, chars=end - start, cut=cut)


def _nodes(document: Document, text: str, offset: int, url: str) -> list[TreeNode]:
    if is_plain_text(document):
        return preformatted(text, is_diff=document.markdown.startswith("diff --git "))
    # A forge shows every line break of a post.
    as_served = document.format == "markdown"
    text = _opening(document, offset) + text
    return markdown_nodes(text, url, as_served=as_served, joins_lines=as_served and not is_thread(document))


def _opening(document: Document, offset: int) -> str:
    """The fence or the table's header, without which text from the middle of one would read as prose."""
    block = block_at(document, offset)
    if block is None or block.kind not in ("code", "table"):
        return ""
    # The cells of half a row would stand under the wrong headings.
    if block.kind == "table" and document.markdown[offset - 1] != "\n":
        return ""
    count = 1 if block.kind == "code" else 2
    lines = document.markdown[block.start : min(offset, block.start + _OPENING_CHARS)].split("\n")
    return "\n".join([*lines[:count], ""]) if len(lines) > count else ""
