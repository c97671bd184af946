"""Finds the headings of AsciiDoc, roff and the like, and the versions of a changelog in plain text."""

from __future__ import annotations

import re
from collections.abc import Iterator

from fetchwell.conversion.plain.headings import heading_blocks
from fetchwell.core.blocks import Block
from fetchwell.core.budget import spend

# Each group of a pattern is the title at one level, from the outermost.
_BY_ENDING = {
    r"\.(adoc|asciidoc|asc|rdoc)$": r"^= (.+)|^== (.+)|^=== (.+)|^={4,6} (.+)",
    r"\.([1-9](\.in)?|man)$": r"^\.S[Hh] (.+)|^\.S[Ss] (.+)|^\.(?:It(?: Xo\n\.?| )|IP |TP.*\n)(.*\w.*)",
    r"\.pod$": r"^=head1 (.+)|^=head\d (.+)|^=item (.*\w.*)",
    r"\.org$": r"^\* (.+)|^\*\* (.+)|^\*{3,6} (.+)",
}
_IN_CHANGELOG = (
    r"^# (.+)|^## (.+)|^#{3,6} (.+)",
    r"^((?:[A-Za-z][\w-]*+ ){0,3}[\[(]?v?\d++[.-]\d.{0,80}+)$",
)
_ROFF_MARKUP = re.compile(r'\\f[BIRP]|^\.[BIR]+ |\b(?:Ic|Ar|Cm|Op|Xo|Ns|Li|Ev|Pa) |["\\]')
_TITLE_CHARS = 200


def manual_blocks(path: str, text: str, *, is_changelog: bool) -> list[Block]:
    for ending, pattern in _BY_ENDING.items():
        if re.search(ending, path, re.IGNORECASE):
            return list(_headings(pattern, text))
    found = [heading_blocks(text), *(list(_headings(each, text)) for each in _IN_CHANGELOG if is_changelog)]
    return next((blocks for blocks in found if len(blocks) > 1), max(found, key=len))


def _headings(pattern: str, text: str) -> Iterator[Block]:
    for found in re.finditer(pattern, text, re.MULTILINE):
        spend()
        level = found.lastindex or 1
        title = found[level][:_TITLE_CHARS].strip()
        if found[0].startswith("."):
            title = _ROFF_MARKUP.sub("", title).replace("Fl ", "-")
        yield Block("heading", *found.span(), level, title=title)
