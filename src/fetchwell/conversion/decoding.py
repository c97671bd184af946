"""Turns a body's bytes into text. A byte that does not fit the encoding becomes one replacement character."""

from __future__ import annotations

from fetchwell.core.body import media_type_of


def decode(content: bytes, content_type: str, *, html: bool = False) -> str:
    """A byte order mark decides first, and then the charset in `content_type`.

    With neither, HTML is read as a browser reads it, which includes its `<meta>` tag. Other text is UTF-8,
    whatever tags it quotes, unless it opens with an XML declaration that names another encoding.
    """
    from w3lib.encoding import html_body_declared_encoding, html_to_unicode, http_content_type_encoding

    # JSON has no charset parameter (RFC 8259, section 11), and servers often add a wrong one by default.
    is_json = media_type_of(content_type).endswith(("/json", "+json"))
    charset = "utf-8" if is_json else http_content_type_encoding(content_type)
    if not charset and not html:
        declaration = content[:200].partition(b"?>")[0] + b"?>" if content.startswith(b"<?xml") else b""
        charset = html_body_declared_encoding(declaration) or "utf-8"
    return html_to_unicode(f"; charset={charset}" if charset else None, content)[1]
