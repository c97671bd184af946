"""Finds the headings of manuals that are not Markdown: reStructuredText, AsciiDoc, roff and plain text."""

from __future__ import annotations

import re
from collections.abc import Iterator

from fetchwell.core.blocks import Block
from fetchwell.core.budget import spend

_MOST_LEVELS = 6
_UNDERLINED = re.compile(
    r"^(?:(?P<over>[=~^*#+\"'`-]){3,}+\r?\n *)?(?P<title>[^\s=~^#+-].{0,200}+)\n"
    r"(?P<mark>[=~^*#+\"'`-])(?P=mark){2,}+ *\r?$",
    re.MULTILINE,
)
# A changelog in plain text opens each entry with its version, or with its date and version.
_VERSION_LINE = re.compile(
    r"^(?P<mark>)(?P<title>(?:[A-Za-z][\w-]*+ ){0,3}[\[(]?v?\d++[.-]\d.{0,80}+)$", re.MULTILINE
)
_MARKED = {
    r"\.(adoc|asciidoc|asc|rdoc)$": r"^(?P<mark>={1,6}) (?P<title>.{1,200}+)$",
    r"\.([1-9]|[1-9]\.in|man)$": r"^\.(?P<mark>S[HhSs]) +\"?(?P<title>[^\"\n]{1,200}+)\"?\r?$",
    r"\.pod$": r"^=head(?P<mark>\d) (?P<title>.{1,200}+)$",
    r"\.org$": r"^(?P<mark>\*{1,6}) (?P<title>.{1,200}+)$",
}
_HASHES = re.compile(r"^(?P<mark>#{1,6}) (?P<title>.{1,200}+)$", re.MULTILINE)


def heading_blocks(path: str, text: str, *, is_changelog: bool) -> list[Block]:
    for ending, pattern in _MARKED.items():
        if re.search(ending, path, re.IGNORECASE):
            return list(_headings(re.compile(pattern, re.MULTILINE), text))
    # A changelog's own title may be its only underlined one.
    patterns = (_UNDERLINED, _HASHES, _VERSION_LINE) if is_changelog else (_UNDERLINED,)
    found = [list(_headings(pattern, text)) for pattern in patterns]
    return next((blocks for blocks in found if len(blocks) > 1), max(found, key=len))


def _headings(pattern: re.Pattern[str], text: str) -> Iterator[Block]:
    """A level is given by the order in which the marks first come, as reStructuredText has it."""
    levels: dict[tuple[str, str | None], int] = {}
    for found in pattern.finditer(text):
        spend()
        style = (found["mark"], found.groupdict().get("over"))
        level = levels.setdefault(style, min(len(levels) + 1, _MOST_LEVELS))
        yield Block("heading", found.start(), found.end(), level, title=found["title"].strip())
