import pytest

from fetchwell import convert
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
    ("content_type", "html"), [("application/json", False), ("text/plain", False), ("text/html", True)]
)
def test_a_stray_byte_costs_one_character(content_type, html):
    content = "<meta charset=utf-8>Århus ".encode() + b"\xff" + " café".encode()
    assert decode(content, content_type, html=html).endswith("Århus \ufffd café")


TABLES = {
    "cp1252": "Name;Straße;Gebühr\r\nMüller;Große Fährstraße 4;12 €\r\nSchröder;Möwenweg 9;18 €\r\n",
    "cp1250": "Jméno;Město\r\nDvořák;České Budějovice\r\nŠťastný;Žďár nad Sázavou\r\n",
    "cp1251": "Имя;Город\r\nИванов;Москва\r\nПетрова;Нижний Новгород\r\n",
    "cp1253": "Όνομα;Πόλη\r\nΠαπαδόπουλος;Θεσσαλονίκη\r\n",
    "cp1254": "Ad;Şehir\r\nYılmaz;İstanbul\r\nÇağlar Doğan;Muğla\r\n",
    "cp932": "名前,住所\r\n髙橋さくら,東京都千代田区①\r\n",
    "gbk": "姓名,城市\r\n王小明,北京市朝阳区\r\n",
    "cp950": "姓名,城市\r\n陳大文,臺北市信義區\r\n",
    "cp949": "이름,도시\r\n김민준,서울특별시\r\n",
}


def read(content, content_type):
    document = convert(content, content_type=content_type)
    return document.markdown, [note.code for note in document.notes]


@pytest.mark.parametrize(("code_page", "table"), TABLES.items())
def test_a_table_is_read_as_excel_saved_it(code_page, table):
    for content_type in ("text/csv", "text/tab-separated-values", "application/vnd.ms-excel"):
        assert read(table.encode(code_page), content_type) == (table, ["encoding"])
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        assert read(table.encode(encoding), "text/csv") == (table, [])


@pytest.mark.parametrize(
    ("code_page", "row"),
    [
        *(("cp1252", row) for row in ("£5,50\xa0µg", "50 µg,-20 °C", "½,±3", "¥500,4 m²", "Price (£),Café")),
        ("cp1250", "Łukasz Żółć,Łódź,są,-20 °C"),
    ],
)
def test_signs_in_a_table_are_not_taken_for_letters(code_page, row):
    table = "a,b\r\n" + f"{row}\r\n" * 20
    assert read(table.encode(code_page), "text/csv") == (table, ["encoding"])


@pytest.mark.parametrize("table", [*TABLES.values(), "name,town\nAnn,Århus\n"])
def test_a_table_in_utf_8_with_a_stray_byte_stays_utf_8(table):
    assert read(table.encode() + b"it\x92s,1", "text/csv") == (f"{table}it\ufffds,1", ["encoding"])


def test_a_table_heeds_its_header_and_not_the_tags_that_it_quotes():
    assert read(QUOTING.encode(), "text/csv") == (QUOTING, [])
    assert read("né,1".encode("mac-roman"), "text/csv; charset=macintosh") == ("né,1", [])


@pytest.mark.parametrize(
    "content_type", ["text/plain", "text/x-python", "text/markdown", "text/csv; charset=utf-8"]
)
def test_bytes_that_do_not_fit_get_a_note_and_a_written_replacement_character_does_not(content_type):
    assert read("Århus ".encode() + b"\xe9 up", content_type) == ("Århus \ufffd up", ["encoding"])
    assert read("Århus \ufffd up".encode(), content_type) == ("Århus \ufffd up", [])
