"""Finds the headings of a plain-text manual, such as an RFC, a GNU manual or a formatted man page."""

from __future__ import annotations

import re
from collections.abc import Iterator

from fetchwell.core.blocks import Block
from fetchwell.core.budget import spend

_FEWEST_HEADINGS = 3
_DEEPEST_LEVEL = 6
# A heading stands at the left edge, after a blank line, and is underlined or has another blank line after it.
_BEFORE_PARAGRAPH = re.compile(r"\n\r?\n(?=\S)")
_NUMBER = r"(?P<number>(?:Appendix [A-Z]|[A-Z](?=\.\d)|\d{1,2})(?:\.\d{1,3})*+)"
_UNDERLINED = re.compile(
    r"(?:[-=*~^#]{3,}+\r?\n)?(?P<title>\S.{1,120}?)[ \r]*\n"
    r"(?P<rule>(?P<mark>[-=*~^#.+])(?P=mark){2,}+)[ \r]*$",
    re.MULTILINE,
)
_NUMBERED = re.compile(rf"{_NUMBER}\.?[ \xa0]+(?:\d{{3}} )?[^\W\d].{{0,90}}+(?:\n +\S.{{0,60}}+)?(?=\n\r?\n)")
_CAPITALS = re.compile(r"[A-Z][A-Z -]{2,40}+(?=\r?\n {3,}\S)")
_LISTED = re.compile(r"\. ?\. ?\.|[.,;:]\s*\Z")
_OPENING_NUMBER = re.compile(rf"{_NUMBER}\.?[ \xa0]")


def heading_blocks(text: str) -> list[Block]:
    """By the one style that gives the most headings, since a manual keeps to one."""
    found = max((list(style(text)) for style in (_underlined, _numbered, _capitals)), key=len)
    return found if len(found) >= _FEWEST_HEADINGS else []


def _underlined(text: str) -> Iterator[Block]:
    marks: dict[str, int] = {}
    for match in _matches(_UNDERLINED, text, may_open=True):
        title = match["title"]
        if len(title) / 2 <= len(match["rule"]) and any(map(str.isalnum, title)):
            by_mark = marks.setdefault(match["mark"], len(marks) + 1)
            number = _OPENING_NUMBER.match(title)
            yield _heading(match, title, number["number"].count(".") + 1 if number else by_mark)


def _numbered(text: str) -> Iterator[Block]:
    """Numbered lines that are sentences or entries of a table of contents are passed over."""
    matches = [match for match in _matches(_NUMBERED, text) if not _LISTED.search(match[0])]
    # A plain list has no second level, and a log's dates and a table's figures do not start from 1.
    if any("." in match["number"] for match in matches) and matches[0]["number"][:2] in ("0", "1", "1."):
        for match in matches:
            anchor = f"section-{match['number']}".replace("section-Appendix ", "appendix-")
            yield _heading(match, match[0], match["number"].count(".") + 1)._replace(anchors=(anchor,))


def _capitals(text: str) -> Iterator[Block]:
    return (_heading(match, match[0], 1) for match in _matches(_CAPITALS, text))


def _matches(pattern: re.Pattern[str], text: str, *, may_open: bool = False) -> Iterator[re.Match[str]]:
    """Those that start a paragraph, or with `may_open` the text. Trying only there is far quicker."""
    if may_open and (match := pattern.match(text)):
        yield match
    for gap in _BEFORE_PARAGRAPH.finditer(text):
        spend()
        if match := pattern.match(text, gap.end()):
            yield match


def _heading(match: re.Match[str], title: str, level: int) -> Block:
    return Block("heading", *match.span(), min(level, _DEEPEST_LEVEL), title=" ".join(title.split()))
