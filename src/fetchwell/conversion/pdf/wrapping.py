"""Joins the lines of a paragraph, which means deciding about the space or hyphen at the end of each."""

from __future__ import annotations

import re
from collections.abc import Iterable

from fetchwell.conversion.pdf.line_text import LINK_END, LINK_MIDDLE, LINK_START, MARKED_LINK
from fetchwell.conversion.pdf.writing_systems import UNSPACED
from fetchwell.core.lazy import cached_property

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_HALVES = re.compile(r"\b([^\W\d_]++)-\n([^\W\d_]+)")
_LAST_WORD = re.compile(r"(?<![^\s(\"“‘'\[])[^\W\d_]+(?=-$)")
_FIRST_WORD = re.compile(r"[^\W\d_]+")
_OPEN_ADDRESS = re.compile(r"(?:https?:|www\.)\S*[/_=?&]$|https?:$|\w_$")
_LINK_THAT_WRAPS = re.compile(
    f"{LINK_MIDDLE}([^{LINK_END}]*){LINK_END}\n{LINK_START}(?=([^{LINK_MIDDLE}]*){LINK_MIDDLE}\\1{LINK_END})"
)
# "pre- and post-war" keeps both its hyphen and its space.
_CONJUNCTIONS = ("and", "or", "und", "oder")
# These English syllables are not words, so a hyphen beside one was put there to break a word.
_PREFIX = re.compile("inter|con|com|dis|trans|ac|ap|im|sup")
_SUFFIX = re.compile(
    "(?:[cst]ion|ment|ture|ance|ence|[a-z]?ing|[a-z]?ity|tive|ness|ously|[bc]al|ble)(?:s|al|ly)?"
)
_CONTEXT_CHARS = 200

# A document hyphenates words if one in this many of those that a line's end cuts is elsewhere written whole.
_BREAKS_PER_WHOLE_WORD = 10
# A shorter ending is often a word by chance, as in "rea-son".
_SHORT_WORD_CHARS = 3


def _inside_link(wrap: re.Match[str]) -> str:
    """An address that is printed in full goes on without a space."""
    target, rest = wrap.groups()
    before = wrap.string[wrap.start() - 1]
    return "" if before in "/.:-_=?&#" and (before + rest in target or target.endswith(f"/{rest}")) else "\n"


class LineJoiner:
    """A hyphen at the end of a line stays or goes by how the rest of the document spells that word."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = list(texts)

    @cached_property
    def _words(self) -> set[str]:
        tokens: set[str] = set()
        for text in self._texts:
            tokens.update(text.replace("-\n", "\ufffe").lower().split())
        return set(_WORD.findall(" ".join(token for token in tokens if "\ufffe" not in token)))

    @cached_property
    def _breaks_words(self) -> bool:
        """Word processors and browsers end a line only at a hyphen that is in the word anyway."""
        broken = [halves for text in self._texts if "-\n" in text for halves in _HALVES.findall(text.lower())]
        return (
            sum(one + other in self._words for one, other in broken) >= len(broken) / _BREAKS_PER_WHOLE_WORD
        )

    def join(self, text: str) -> str:
        if "\n" not in text:
            return text
        first, *rest = (_LINK_THAT_WRAPS.sub(_inside_link, text) if LINK_START in text else text).split("\n")
        parts = [first]
        for line in rest:
            parts[-1:] = [self._ending(parts[-1], line), line]
        return "".join(parts)

    def _ending(self, line: str, following: str) -> str:
        """The line with whatever joins it to the next."""
        end = (MARKED_LINK.sub(r"\1", line) if LINK_END in line else line)[-_CONTEXT_CHARS:]
        start = following.lstrip(LINK_START)
        if not (end and start):
            return line
        if end[-1] in "-‐–—\xad" and end[-2:-1].strip():
            return self._hyphenated(line, end, start) if line[-1] == "-" else line
        if (UNSPACED.match(end[-1]) and UNSPACED.match(start)) or (
            end[-1] in "/_=?&:" and _OPEN_ADDRESS.search(end)
        ):
            return line
        return line + " "

    def _hyphenated(self, line: str, end: str, start: str) -> str:
        head, tail = _LAST_WORD.search(end.replace(LINK_START, " ")), _FIRST_WORD.match(start)
        if not (head and tail):
            return line
        one, other = head[0].lower(), tail[0].lower()
        if one + other in self._words and f"{one}-{other}" not in self._words:
            return line[:-1]
        if other in _CONJUNCTIONS:
            return line + " "
        is_compound = f"{one}-{other}" in self._words or (
            len(other) > _SHORT_WORD_CHARS and other in self._words and one in self._words
        )
        if is_compound or head[0][-1].isupper() != tail[0][0].isupper() or len(one) < 2:
            return line
        return line[:-1] if self._breaks_words or _PREFIX.fullmatch(one) or _SUFFIX.fullmatch(other) else line
