"""Writes one block's text and inline markup as Markdown. Only blocks that are returned get this far.

The markup comes apart from the text, as a list of *marks*, and the text has a SLOT for each. So the text is
escaped once, in its context. Most marks are their own Markdown, as `**` is. The end of a link and a picture
still hold what the page wrote, because resolving an address costs more than the rest of a link together.
"""

from __future__ import annotations

from collections.abc import Sequence

from fetchwell.conversion.html.writing.emphasis import workable_emphasis
from fetchwell.conversion.writing.escape import (
    LINE_BREAK,
    SLOT,
    escape_line_start,
    escape_text,
    one_line,
)
from fetchwell.conversion.writing.urls import Links
from fetchwell.core.budget import spend

LINK_END = "]("
"""Opens the mark that ends a link. The link's reference follows."""
_DEAD_END = "]()"
_FEW_MARKS = 4
"""Up to here, copying a block's text once for each mark is quicker than splitting it."""


def picture_mark(reference: str, description: str) -> str:
    return f"{SLOT}{reference}{SLOT}{description}"


def as_link_text(text: str) -> str:
    return escape_text(SLOT + one_line(text))[1:]


def write_marked(text: str, links: Links, has_fragile_emphasis: bool, *marks: str) -> str:
    written = [_resolved(mark, links) if mark[0] in "]\0" else mark for mark in marks]
    if _DEAD_END in written or "" in written:
        text, written = _without_dead_links(text, written)
    text = escape_text(text)
    if has_fragile_emphasis:
        written = workable_emphasis(text.split(SLOT), written)
    if "!" in text:
        text = _with_image_marks_escaped(text, written)
    markdown = fill(text, written)
    spend(len(markdown))
    if LINE_BREAK not in marks:
        return markdown
    lines = list(filter(None, map(str.strip, markdown.split("\n"))))
    return LINE_BREAK.join((*lines[:1], *map(escape_line_start, lines[1:])))


def fill(text: str, marks: Sequence[str]) -> str:
    """Puts each mark in its SLOT."""
    if len(marks) <= _FEW_MARKS:
        for mark in marks:
            text = text.replace(SLOT, mark, 1)
        return text
    both = [""] * (2 * len(marks) + 1)
    both[::2], both[1::2] = text.split(SLOT), marks
    return "".join(both)


def _resolved(mark: str, links: Links) -> str:
    if mark[0] == "]":
        return f"]({links.target(mark[2:])})"
    _, reference, description = mark.split(SLOT)
    target, description = reference and links.target(reference), description and as_link_text(description)
    return f"![{description}]({target})" if target else description


def _without_dead_links(text: str, marks: list[str]) -> tuple[str, list[str]]:
    """A link that leads nowhere is written as its text alone."""
    opener = 0
    for index, mark in enumerate(marks):
        if mark == "[":
            opener = index
        elif mark == _DEAD_END:
            marks[opener] = marks[index] = ""
    first, *others = text.split(SLOT)
    text = first + "".join(
        [SLOT + after if mark else after for mark, after in zip(marks, others, strict=True)]
    )
    return " ".join(text.split()), list(filter(None, marks))


def _with_image_marks_escaped(text: str, marks: list[str]) -> str:
    """An exclamation mark just before a link would make it an image."""
    segments = text.split(SLOT)
    link_follows = False
    for index in range(len(marks) - 1, -1, -1):
        link_follows = marks[index][:1] == "[" or (
            link_follows and not marks[index] and not segments[index + 1]
        )
        if link_follows and segments[index].endswith("!"):
            segments[index] = f"{segments[index][:-1]}\\!"
    return SLOT.join(segments)
