"""Keeps a page's text from parsing as Markdown, with as few backslashes as will do.

Text arrives with SLOT wherever our own markup will go. The HTML parser never lets that character through.
"""

from __future__ import annotations

import re

from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.core.fence import without_tag_characters

SLOT = "\0"
LINE_BREAK = "  \n"

_CANDIDATES = lazy_pattern(
    r"\\(?![^\W_]| )|`|\[|\]|\*\**|~~*|<(?=[^\s<>]*[>\0]|[A-Za-z/!?])|&(?=#?\w+;)"
    # Underscores inside a word, as in most names in code, mean nothing to Markdown.
    r"|_(?:(?<!\w_)_*|(?<!__)_*+(?![^\W_]))"
)
"""Each alternative opens with one plain character, which lets the search skip quickly over all others."""
_BLOCK_START = lazy_pattern(
    r"#{1,6}(?= |$)|>|[-+*](?= |$)|[|: ]*[-=][-=|: ]*$|[*_ ]{3,}$|~~~|\d{1,9}[.)](?= |$)", re.MULTILINE
)
_BLOCK_START_CHARS = frozenset("#>-+*=_|:~0123456789")
_LINK_LIKE = lazy_pattern(r"\][(:\0]|\[\^")
_UNDERSCORE_OPENS = lazy_pattern(r"(?<!\w)_+(?![_ ])")
_UNDERSCORE_CLOSES = lazy_pattern(r"(?<![_ ])_+(?!\w)")
# Controls, soft hyphens, zero-width spaces and direction overrides. Joiners shape text.
_INVISIBLE = lazy_pattern(
    "[\x01-\x08\x0b\x0e-\x1f\x7f-\x9f\xad\u200b\u202a-\u202e\u2060-\u2069\ufeff\ud800-\udfff]"
)
_BACKTICKS = lazy_pattern(r"`+")


def without_invisible(text: str) -> str:
    return without_tag_characters(_INVISIBLE.sub("", text))


def one_line(text: str) -> str:
    """The visible characters, with single spaces between words."""
    if "  " not in (line := text.strip()) and line.isprintable():
        return line
    line = " ".join(line.split())
    if line.isprintable() or line.replace(SLOT, "").isprintable():
        return line
    return " ".join(without_invisible(line).split())


def escape_text(text: str) -> str:
    """Escapes one block's text. A character that has nothing to pair with is left alone."""
    # On a paragraph, these nine searches together take a tenth of the time of one regular expression.
    brackets = "[" in text or "]" in text or "<" in text
    signs = "_" in text or "*" in text or "&" in text or "`" in text or "~" in text or "\\" in text
    if not (brackets or signs) or not _CANDIDATES.search(text):
        return text
    marked = SLOT in text
    underscore = _UNDERSCORE_OPENS.search(text) if "_" in text else None
    can_pair = {
        "`": marked or text.count("`") > 1,
        "*": marked or text.count("*") > 1,
        "~": marked or text.count("~") > 1,
        "_": bool(underscore and _UNDERSCORE_CLOSES.search(text, underscore.end())),
    }
    can_pair["["] = can_pair["]"] = _brackets_matter(text)

    def escape(match: re.Match[str]) -> str:
        run = match[0]
        char = run[0]
        around = text[match.start() - 1 : match.start()] + text[match.end() : match.end() + 1]
        inert = char in "*_~" and around == "  "
        return run if inert or not can_pair.get(char, True) else f"\\{char}" * len(run)

    return _CANDIDATES.sub(escape, text)


def _brackets_matter(text: str) -> bool:
    """Brackets are plain text, unless they look like a link or could pair with those of a real one."""
    if "[" not in text and "]" not in text:
        return False
    if _LINK_LIKE.search(text):
        return True
    return SLOT in text and not all(map(_balanced, text.split(SLOT)))


def _balanced(text: str) -> bool:
    depth = 0
    for bracket in re.findall(r"[\[\]]", text):
        depth += 1 if bracket == "[" else -1
        if depth < 0:
            return False
    return depth == 0


def escape_line_start(line: str) -> str:
    """Keeps a line from opening a heading, list, quotation, rule or fence."""
    if line[:1] in _BLOCK_START_CHARS and (match := _BLOCK_START.match(line)):
        at = match.end() - 1 if line[0].isdigit() else 0
        return f"{line[:at]}\\{line[at:]}"
    return line


def backticks_around(code: str, least: int) -> str:
    longest = max(map(len, _BACKTICKS.findall(code))) if "`" in code else 0
    return "`" * max(least, longest + 1)


def code_span(code: str) -> str:
    if "`" not in code:
        return f"`{code}`"
    ticks = backticks_around(code, 1)
    return f"{ticks} {code} {ticks}"
