import pytest

from fetchwell.conversion.decoding import decode

QUOTING = 'A café page starts with <meta charset="gbk"> in its head.'


@pytest.mark.parametrize(
    ("text", "encoding", "content_type"),
    [
        (QUOTING, "utf-8", "text/plain"),
        (QUOTING, "utf-8", ""),
        (QUOTING, "utf-8", "text/plain; charset=unheard-of"),
        (QUOTING, "cp1252", "text/markdown; charset=iso-8859-1"),
        (QUOTING, "utf-16", "text/plain; charset=utf-8"),
        (f'<?xml version="1.0"?><a><![CDATA[{QUOTING}]]></a>', "utf-8", "application/xml"),
        ('<?xml version="1.0" encoding="Shift_JIS"?><a>日本語</a>', "shift_jis", "application/rss+xml"),
        ('{"port": "Århus"}', "utf-8", "application/json; charset=iso-8859-1"),
        ('{"port": "Århus"}', "utf-8-sig", "application/ld+json"),
    ],
)
def test_text_that_is_not_html(text, encoding, content_type):
    assert decode(text.encode(encoding), content_type) == text


def test_html_heeds_its_meta_tag_unless_the_header_has_a_charset():
    page = '<meta charset="gbk"><p>你好'
    assert decode(page.encode("gbk"), "text/html", html=True) == page
    assert decode(page.encode(), "text/html; charset=utf-8", html=True) == page


@pytest.mark.parametrize(
    ("content_type", "html"), [("application/json", False), ("text/csv", False), ("text/html", True)]
)
def test_a_stray_byte_costs_one_character(content_type, html):
    content = "<meta charset=utf-8>Århus ".encode() + b"\xff" + " café".encode()
    assert decode(content, content_type, html=html).endswith("Århus \ufffd café")
