"""Marks raised and lowered text in OpenDocument and EPUB files. anydoc would read 10 to the 6th as 106."""

from __future__ import annotations

import re

from fetchwell.conversion.exponents import exponent_marks
from fetchwell.conversion.office.archive import Parts

_TEXT_PARTS = (".xml", ".xhtml", ".html", ".htm")
_MOVED_STYLE = re.compile(
    rb'<style:style style:name="([^"<>]+)"[^<>]*>\s*<[^<>]*style:text-position="(?:(super|[1-9])|sub|-[1-9])'
)
_OPEN_DOCUMENT_SPAN = re.compile(rb'(?<=[\w)>])<text:span text:style-name="([^"<>]+)">([^<]+)')
# A book's style sheet raises the references to its notes.
_SUP = re.compile(rb'(?<=[\w)>])<(?:sup(?: [^<>]*)?|a (?=[^<>]*epub:type="noteref")[^<>]*)>([^<]+)')
_SUB = re.compile(rb"<sub(?: [^<>]*)?>([^<]+)")
_LAST_IS_DIGIT = re.compile(rb"\d(?:</[\w:]+>)*\Z")
_LOOK_BACK = 100


def mark_exponents(parts: Parts) -> None:
    for name, part in parts.items():
        if not name.endswith(_TEXT_PARTS):
            continue
        if b"style:text-position" in part:
            part = _in_open_document(part)
        if b"<su" in part or b"noteref" in part:
            part = _SUB.sub(_lowered, _SUP.sub(_raised, part))
        parts[name] = part


def _in_open_document(part: bytes) -> bytes:
    marks = {name: _raised if is_raised else _lowered for name, is_raised in _MOVED_STYLE.findall(part)}
    return _OPEN_DOCUMENT_SPAN.sub(lambda span: marks[span[1]](span) if span[1] in marks else span[0], part)


def _lowered(match: re.Match[bytes]) -> bytes:
    """Everyone writes CO2, but 101 in base 2 is not 1012."""
    follows_digit = _LAST_IS_DIGIT.search(match.string, max(match.start() - _LOOK_BACK, 0), match.start())
    return _raised(match, "_") if follows_digit else match[0]


def _raised(match: re.Match[bytes], sign: str = "^") -> bytes:
    """The last group is the text, and ends the match."""
    text = match.groups()[-1]
    opening, closing = exponent_marks(text.decode(errors="replace"))
    return match[0][: -len(text)] + opening.replace("^", sign).encode() + text + closing.encode()
