"""Finds the prose that a page carries as data for its scripts: JSON-LD and frameworks' state."""

from __future__ import annotations

import re
from collections.abc import Iterator
from html import escape
from typing import Any

from turbohtml import Element

from fetchwell.conversion.html.metadata import parse_json
from fetchwell.conversion.patterns import lazy_pattern

_BODY_KEYS = lazy_pattern(
    r"cooked|(?:article|post|review)?_?(?:body|content|text)_?(?:html)?|html|markdown", re.I
)
_AUTHOR_KEYS = ("username", "author")
_STATE_SCRIPT = lazy_pattern(r"__NUXT__|__next_f|__\w+_STATE__|__remixContext|__sveltekit")
_STRING_LITERAL = lazy_pattern(r'"[^"\\]*(?:\\.[^"\\]*)*"?', re.DOTALL)
_FLIGHT_ROW = lazy_pattern(r"^[0-9a-f]+:(?:T[0-9a-f]+,)?", re.MULTILINE)
_TAG = lazy_pattern(r"</(?:p|div|h\d|li|span|a|b|em|strong)>|<br")
_CODE_SIGNS = lazy_pattern(r"[{}=;_\\]")
_SENTENCE_END = lazy_pattern(r"[.!?](?:\s|<|$)|[。！？]")
_MIN_PROSE = 80
_MIN_UNNAMED = 400


def embedded_html(root: Element) -> str:
    """Bodies where the data names some; else all of its prose. Empty where there is none."""
    found = [entry for data in _data_in(root) for entry in _prose_in(data)]
    bodies = [text for key, text in found if _BODY_KEYS.fullmatch(key)]
    if bodies:
        return "".join(dict.fromkeys(bodies))
    # A sentence or two under other names is a description or a site's notice, not its content.
    prose = "".join(dict.fromkeys(text for _, text in found))
    return prose if len(prose) > _MIN_UNNAMED else ""


def _data_in(root: Element) -> Iterator[Any]:
    for holder in root.select("[data-preloaded], [data-page]"):
        yield parse_json(holder.attr("data-preloaded") or holder.attr("data-page") or "")
    for script in root.select("script"):
        source = script.text
        if (script.attr("type") or "").endswith("json"):
            yield parse_json(source)
        elif _STATE_SCRIPT.search(source, 0, 200):
            # The state is JavaScript, which is not run; but its strings are written as JSON's are.
            strings = (
                parse_json(literal)
                for literal in _STRING_LITERAL.findall(source)
                if len(literal) > _MIN_PROSE
            )
            yield [row for text in strings if text for row in _FLIGHT_ROW.split(text)]


def _prose_in(data: Any) -> Iterator[tuple[str, str]]:
    """Each run of prose as HTML, in order, with the key that it was under."""
    pending: list[tuple[str, Any, str]] = [("", data, "")]
    while pending:
        key, value, author = pending.pop()
        if isinstance(value, dict):
            author = next((name for field in _AUTHOR_KEYS if isinstance(name := value.get(field), str)), "")
            pending += ((name, member, author) for name, member in reversed(value.items()))
        elif isinstance(value, list):
            pending += ((key, member, "") for member in reversed(value))
        elif isinstance(value, str):
            if value.startswith(('{"', '["', "[{", "[[")):
                pending.append((key, parse_json(value), ""))
            elif _is_prose(value) or (key == "cooked" and value):
                byline = f"<p><b>{escape(author)}</b></p>" if author and _BODY_KEYS.fullmatch(key) else ""
                yield key, f"<div>{byline}{_as_html(value)}</div>"


def _is_prose(text: str) -> bool:
    if len(text) < _MIN_PROSE or not _SENTENCE_END.search(text):
        return False
    if _TAG.search(text):
        return True
    spaced = text.count(" ") > len(text) / 12 or not text.isascii()
    return spaced and len(_CODE_SIGNS.findall(text)) < len(text) / 40


def _as_html(text: str) -> str:
    if _TAG.search(text):
        return text
    return "".join(f"<p>{escape(line)}</p>" for line in text.splitlines())
