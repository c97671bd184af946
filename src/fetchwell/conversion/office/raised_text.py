"""Puts a caret before raised text in OpenDocument and EPUB files. anydoc would read 10 to the 6th as 106."""

from __future__ import annotations

import re

from fetchwell.conversion.exponents import exponent_marks
from fetchwell.conversion.office.archive import Parts

_TEXT_PARTS = (".xml", ".xhtml", ".html", ".htm")
_RAISED_STYLE = re.compile(
    rb'<style:style style:name="([^"<>]+)"[^<>]*>\s*<[^<>]*style:text-position="(?:super|[1-9])'
)
_OPEN_DOCUMENT_SPAN = re.compile(rb'(?<=[\w)>])<text:span text:style-name="([^"<>]+)">([^<]+)')
_SUP = re.compile(rb"(?<=[\w)>])<sup(?: [^<>]*)?>([^<]+)")


def mark_exponents(parts: Parts) -> None:
    for name, part in parts.items():
        if not name.endswith(_TEXT_PARTS):
            continue
        if b"style:text-position" in part:
            part = _in_open_document(part)
        if b"<sup" in part:
            part = _SUP.sub(lambda sup: _with_caret(sup, 1), part)
        parts[name] = part


def _in_open_document(part: bytes) -> bytes:
    styles = set(_RAISED_STYLE.findall(part))
    return _OPEN_DOCUMENT_SPAN.sub(lambda span: _with_caret(span, 2) if span[1] in styles else span[0], part)


def _with_caret(match: re.Match[bytes], group: int) -> bytes:
    """The group is the raised text, and ends the match."""
    opening, closing = map(str.encode, exponent_marks(match[group].decode(errors="replace")))
    return match[0][: -len(match[group])] + opening + match[group] + closing
