"""Small operations on Markdown text that several stages need."""

from __future__ import annotations

import re
from collections.abc import Iterable

LINK_TARGET = r"""\((?:<[^<>\n]*+>|(?:[^\s()\\]++|\\.|\([^\s()]*+\))*+)(?: "[^"\n]*+")?\)"""

_LINK_TEXT = r"(?:[^\[\]\\`]++|\\.|`[^`\n]{1,500}+`|`|\[[^\[\]]*+\])*+"
# Where every branch of a pattern opens with a fixed character, a search skips quickly over all others.
LINK = re.compile(rf"(?:\[|!\[)({_LINK_TEXT})\]{LINK_TARGET}")
_CODE_OR_LINK = re.compile(
    rf"\\.|``[^\n]{{1,500}}?``|`[^`\n]*+`|\[({_LINK_TEXT})\]{LINK_TARGET}|!\[({_LINK_TEXT})\]{LINK_TARGET}"
)
_NOT_IN_SLUG = re.compile(r"[^\w\- ]")


def without_link_targets(markdown: str) -> str:
    """Prose with each link and image replaced by its text. Code spans stay as they are."""
    if "](" not in markdown:
        return markdown
    return _CODE_OR_LINK.sub(_as_shown, markdown)


def _as_shown(match: re.Match[str]) -> str:
    # A link's text can hold an image, as a badge's does.
    return without_link_targets(match[match.lastindex]) if match.lastindex else match[0]


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def slug(title: str) -> str:
    """The anchor that GitHub gives a heading."""
    return _NOT_IN_SLUG.sub("", title.strip().lower()).replace(" ", "-")


class Slugs:
    """Gives each heading of one document its own slug: `usage`, then `usage-1`."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._repeats = dict.fromkeys(taken, 0)

    def take(self, title: str) -> str:
        return self.unique(slug(title))

    def unique(self, wanted: str) -> str:
        name = first = wanted or "section"
        while name in self._repeats:
            self._repeats[first] += 1
            name = f"{first}-{self._repeats[first]}"
        self._repeats[name] = 0
        return name
