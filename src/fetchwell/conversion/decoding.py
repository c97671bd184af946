"""Turns a body's bytes into text. A byte that does not fit the encoding becomes one replacement character."""

from __future__ import annotations

from fetchwell.core.body import media_type_of


def decode(content: bytes, content_type: str, *, html: bool = False) -> str:
    """A byte order mark decides first, and then the charset in `content_type`.

    Next comes the `<meta>` tag of HTML, or the XML declaration that opens other text, and the rest is UTF-8.
    Nothing is guessed, because detectors take UTF-8 with one stray byte for another encoding.
    """
    from w3lib.encoding import html_body_declared_encoding, html_to_unicode, http_content_type_encoding

    # JSON has no charset parameter (RFC 8259, section 11), and servers often add a wrong one by default.
    is_json = media_type_of(content_type).endswith(("/json", "+json"))
    charset = "utf-8" if is_json else http_content_type_encoding(content_type)
    if not charset:
        declaration = content[:200].partition(b"?>")[0] + b"?>" if content.startswith(b"<?xml") else b""
        charset = html_body_declared_encoding(content if html else declaration) or "utf-8"
    return html_to_unicode(f"; charset={charset}", content)[1]
