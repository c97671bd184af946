"""A body that a source puts together from many texts, such as the posts of a thread.

The texts stay apart until conversion, so that none can leave its own section or claim another's anchor,
and so that each reader's own style of links applies.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, NamedTuple

from fetchwell.core.body import Body
from fetchwell.core.json_bytes import json_bytes

COMPOSITE_TYPE = "text/markdown; variant=fetchwell-composite"
"""What the reader gets is Markdown. The body itself is a JSON list of parts."""


class Part(NamedTuple):
    text: str
    form: Literal["markdown", "html", "code", "heading", "written"] = "markdown"
    """`written` is one block of our own Markdown with no heading, which therefore needs no parsing."""
    level: int = 0
    """A heading's level. The headings inside the texts that follow it are moved below it."""
    anchors: tuple[str, ...] = ()
    """The URL fragments that lead to a heading, the best first."""
    language: str = ""
    base: str = ""
    """What relative links are resolved against, if that is not the page."""
    root: str = ""
    """What a link that starts with a slash is resolved against, if that is not the host."""
    is_post: bool = False
    """It stands under a byline, among those of other authors."""


def heading(level: int, markdown: str, *anchors: str) -> Part:
    return Part(markdown, "heading", level, anchors)


def code(text: str, language: str = "") -> Part:
    return Part(text, "code", language=language)


def composite_body(parts: Iterable[Part]) -> Body:
    return Body("", 200, {"content-type": COMPOSITE_TYPE}, json_bytes(list(parts)))
