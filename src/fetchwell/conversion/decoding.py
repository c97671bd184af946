"""Turns a body's bytes into text. A byte that does not fit the encoding becomes one replacement character."""

from __future__ import annotations

import re
from typing import NamedTuple

from fetchwell.core.body import media_type_of
from fetchwell.core.errors import Note

_NO_BREAK_SPACE = b"\xa0"
# Signs of money and measure as windows-1252 has them. Other code pages have letters at these bytes, but a
# letter does not stand alone in a cell or against a number.
_SIGN = re.compile(
    (
        r"(?<![A-Za-z\x80-\x9f\xa1-\xff])"
        r"(?:[£¥€±§×¼½¾°–]|°[CFNSEW]|µ(?:[gmlLsFAV]|mol)|(?:[ck]?m|ft|in)[²³])"
        r"(?![A-Za-z\x80-\x9f\xa1-\xff])"
    ).encode("cp1252")
)


class Decoded(NamedTuple):
    text: str
    notes: tuple[Note, ...] = ()
    """An `encoding` note, where the text may not be what its author wrote."""


def decode(content: bytes, content_type: str, *, html: bool = False) -> str:
    """A byte order mark decides first, and then the charset in `content_type`.

    With neither, HTML is read as a browser reads it, which includes its `<meta>` tag. Other text is UTF-8,
    whatever tags it quotes, unless it opens with an XML declaration that names another encoding.
    """
    return _encoding_and_text(content, content_type, html)[1]


def decode_text(content: bytes, content_type: str) -> Decoded:
    """As `decode`, for text other than HTML, with a note if some bytes did not fit."""
    encoding, text = _encoding_and_text(content, content_type, html=False)
    try:
        if "\ufffd" in text:  # It may also be in the text as its author wrote it.
            content.decode(encoding)
    except UnicodeDecodeError:
        words = (
            f"Some bytes are not valid {encoding}, and show as U+FFFD. The text is damaged there, or is in "
            "an encoding that it does not declare."
        )
        return Decoded(text, (Note("encoding", words),))
    return Decoded(text)


def decode_table(content: bytes, content_type: str) -> Decoded:
    """Excel saves CSV in its user's code page and marks it in no way, so the encoding is detected."""
    from turbohtml.detect import detect
    from w3lib.encoding import http_content_type_encoding

    if http_content_type_encoding(content_type) or _is_mostly_utf8(content):
        return decode_text(content, content_type)
    # The detector knows words. It would read £5 as Ł5, and believe a <meta> tag that a cell quotes.
    words = _SIGN.sub(b" ", content).replace(b"<", b" ")
    if words.replace(_NO_BREAK_SPACE, b"").isascii():
        return _decode_as_detected(content, "cp1252", "windows-1252")
    found = detect(words)
    if not found.codec or not found.encoding or found.bom or found.encoding == "UTF-8":
        return decode_text(content, content_type)
    return _decode_as_detected(content, found.codec, found.encoding)


def _decode_as_detected(content: bytes, codec: str, name: str) -> Decoded:
    note = Note("encoding", f"No charset is declared. The bytes look like {name}, and were read so.")
    return Decoded(content.decode(codec, errors="replace"), (note,))


def _is_mostly_utf8(content: bytes) -> bool:
    """The detector rules UTF-8 out for one stray byte. Text in a code page has few valid sequences."""
    valid = content.decode(errors="ignore")
    stray_bytes = len(content) - len(valid.encode())
    return len(valid) - len(valid.encode("ascii", errors="ignore")) >= stray_bytes


def _encoding_and_text(content: bytes, content_type: str, html: bool) -> tuple[str, str]:
    from w3lib.encoding import html_body_declared_encoding, html_to_unicode, http_content_type_encoding

    # JSON has no charset parameter (RFC 8259, section 11), and servers often add a wrong one by default.
    is_json = media_type_of(content_type).endswith(("/json", "+json"))
    charset = "utf-8" if is_json else http_content_type_encoding(content_type)
    if not charset and not html:
        declaration = content[:200].partition(b"?>")[0] + b"?>" if content.startswith(b"<?xml") else b""
        charset = html_body_declared_encoding(declaration) or "utf-8"
    return html_to_unicode(f"; charset={charset}" if charset else None, content)
