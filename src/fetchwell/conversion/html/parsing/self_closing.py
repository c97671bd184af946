"""Closes the tags that an author wrote in XML's way, such as `<iframe/>`, and that HTML leaves open.

Nothing inside an `iframe`, a `script` or a `video` is read, so one left open takes the rest of the page.
"""

from __future__ import annotations

import re
from functools import cache

from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.core.budget import spend

_RAW_TEXT = ("iframe", "noembed", "noframes", "noscript", "script", "style", "textarea", "title", "xmp")
_UNREAD = ("audio", "canvas", "object", "select", "template", "video")
_NAMES = "|".join((*_RAW_TEXT, *_UNREAD))
_SELF_CLOSED = lazy_pattern(rf"<(?:{_NAMES}|IFRAME|SCRIPT)(?:\s[^<>]*+)?(?:/|(?<=/))>")
"""This searches every page, and would take twice as long if it ignored case."""
_COMMENT_OR_START_TAG = lazy_pattern(rf"<!--|<({_NAMES})(?:\s[^<>]*+|/)?>", re.IGNORECASE)
_SELF_CLOSED_IN_XML = lazy_pattern(rf"<(a|div|span|p|i|b|pre|code|{_NAMES})(\s[^<>]*)?/>")


def close_self_closed(html: str) -> str:
    if html[:200].lstrip("\ufeff \t\r\n").startswith("<?xml"):
        return _SELF_CLOSED_IN_XML.sub(r"<\1\2></\1>", html)
    return _close_where_no_end_tag_follows(html) if _SELF_CLOSED.search(html) else html


def _close_where_no_end_tag_follows(html: str) -> str:
    """In HTML, `<script/>…</script>` is one element, and a tag in a comment or a script is only text."""
    parts: list[str] = []
    copied = position = 0
    while tag := _COMMENT_OR_START_TAG.search(html, position):
        spend()
        name, position = (tag[1] or "").lower(), tag.end()
        if tag[0].endswith("/>") and not _is_closed_later(html, name, position):
            parts += (html[copied:position], f"</{name}>")
            copied = position
        elif name not in _UNREAD:
            end = _pattern(f"</{name}" if name else "-->").search(html, position)
            position = end.end() if end else len(html)
    return "".join((*parts, html[copied:]))


def _is_closed_later(html: str, name: str, position: int) -> bool:
    following = _pattern(rf"<(/?){name}[\s/>]").search(html, position)
    return following is not None and bool(following[1])


@cache
def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)
