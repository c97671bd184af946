import html
import random
import sys

import pytest
import turbohtml
from markdown_it import MarkdownIt

from fetchwell.config.options import ReadOptions
from fetchwell.conversion.convert import convert
from fetchwell.conversion.media import file_suffix
from fetchwell.conversion.office.archive import unpack
from fetchwell.view.excerpt import excerpt
from tests.conversion import files
from tests.conversion.office.build import Part, docx, package, paragraph, run, sheet, xlsx


@pytest.mark.parametrize(
    ("content", "suffix", "text"),
    [
        (files.docx(), ".docx", "# Leave policy\n\n[Ask first](https://a.example/)"),
        (files.xlsx(), ".xlsx", "| Bolts | 42 |"),
        (files.pptx("Welcome"), ".pptx", "[Page 1]\n\nWelcome"),
        (files.epub(), ".epub", "# Dawn\n\nIt rained."),
    ],
)
def test_each_format_is_known_by_its_bytes(content, suffix, text):
    document = convert(content, content_type="application/octet-stream")
    assert (document.kind, document.format, file_suffix(content, "")) == ("extracted", "office", suffix)
    assert text in document.markdown


def test_headings_are_sections_and_links_can_be_left_out():
    result = excerpt(convert(files.docx(), links="none"), ReadOptions(section="leave-policy"))
    assert result.content.strip() == "# Leave policy\n\nAsk first"
    assert result.headings == ("Leave policy",)


def test_a_broken_file():
    document = convert(files.docx()[:-30])
    assert (document.kind, document.format, document.notes[0].code) == ("file", "office", "broken_file")


def test_an_archive_that_inflates_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("fetchwell.conversion.office.convert.MAX_INFLATED_BYTES", 2**20)
    document = convert(files.docx({"word/media/padding": "0" * 2**20}))
    assert (document.kind, document.notes[0].code) == ("file", "too_large")


def test_without_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "anydoc", None)
    assert convert(files.docx()).kind == "extracted"
    document = convert(files.epub())
    assert document.kind == "file"
    assert 'pip install "fetchwell[office]"' in document.notes[0].message


RAISED = '<style:style style:name="T1" style:family="text">'
RAISED += '<style:text-properties style:text-position="super 58%"/>'


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (files.epub("10<sup>6</sup>"), "10^6"),
        (files.epub("101<sub>2</sub> CO<sub>2</sub>"), "101_2 CO2"),
        (files.epub('40<a xmlns:epub="urn:epub" epub:type="noteref">1</a>'), "40^1"),
        (
            files.open_document(
                "text",
                '<text:p><text:span>101</text:span><text:span text:style-name="T1">2</text:span></text:p>',
                RAISED.replace("super", "sub") + "</style:style>",
            ),
            "101_2",
        ),
        (
            files.open_document(
                "text",
                '<text:p>10<text:span text:style-name="T1">6</text:span></text:p>',
                RAISED + "</style:style>",
            ),
            "10^6",
        ),
    ],
)
def test_exponents_are_kept(content, text):
    assert text in convert(content).markdown


def test_an_open_spreadsheet_reports_hidden_data_and_shows_formulas():
    style = '<style:style style:name="t"><style:table-properties table:display="false"/></style:style>'
    cell = '<table:table-cell table:formula="of:=1+2"/>'
    row = f'<table:table-row table:visibility="filter">{cell}</table:table-row>'
    sheet = f'<table:table table:name="Stock" table:style-name="t">{row}</table:table>'
    document = convert(files.open_document("spreadsheet", sheet, style))
    assert "| =1+2 |" in document.markdown
    assert [(note.code, note.quote) for note in document.notes] == [
        ("hidden_content", "1 row of Stock; all of Stock"),
        ("uncalculated", ""),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_entities_are_never_expanded(encoding):
    main = Part("w:document", paragraph("&secret;"))
    main.xml = f'<!DOCTYPE d [<!ENTITY secret "expanded">]>{main.xml}'.encode(encoding)
    document = convert(package("word/document.xml", main))
    assert (document.markdown, document.notes[0].code) == ("", "broken_file")


def test_the_strict_form_reads_alike():
    main = Part(
        "w:document",
        paragraph('<w:hyperlink r:id="a"><w:r><w:t>Ask</w:t></w:r></w:hyperlink>'),
        a="https://a.example/",
    )
    main.xml = main.xml.replace(files.OPEN_XML, "http://purl.oclc.org/ooxml").replace("/2006", "")
    assert convert(package("word/document.xml", main)).markdown == "[Ask](https://a.example/)\n"


def test_a_damaged_part_gives_what_precedes_the_damage():
    document = convert(docx(paragraph("Kept") + "<w:p></w:r>"))
    assert document.markdown == "Kept\n"
    assert [(note.code, note.quote) for note in document.notes] == [("broken_file", "word/document.xml")]


@pytest.mark.parametrize(
    "content",
    [
        docx("<w:sdt>" * 1500 + "</w:sdt>" * 1500),
        docx("<w:p/>" * 5000),
        xlsx(
            sheet({f"A{n}": 't="s"><v>0</v>' for n in range(1, 99)}),
            sharedStrings=Part("sst", f"<si><t>{'x' * 999}</t></si>"),
        ),
    ],
    ids=["nesting", "elements", "repeated text"],
)
def test_a_file_past_a_limit_is_refused(monkeypatch, content):
    monkeypatch.setattr("fetchwell.conversion.office.package.MAX_ELEMENTS", 4000)
    monkeypatch.setattr("fetchwell.conversion.office.package.MAX_CHARS", 50_000)
    assert [note.code for note in convert(content).notes] == ["too_large"]


def test_what_an_open_document_loses_is_reported():
    body = "<text:p>50 \uf06dg<office:annotation><text:p>Check</text:p></office:annotation></text:p>"
    parts = unpack(files.open_document("text", body))
    parts["styles.xml"] = (
        b"<a><style:header><text:p>DRAFT</text:p></style:header>"
        b"<style:footer><text:p>Page <text:page-number>1</text:page-number></text:p></style:footer></a>"
    )
    document = convert(files.archive(parts))
    assert document.markdown.strip() == "50 \ufffdg (Comment: Check)"
    assert [note.quote for note in document.notes] == ["page header: 1; symbol of an unknown font: 1"]


def test_a_checklist_keeps_its_ticks():
    book = files.epub('<input type="checkbox" checked=""/>Drained <input type="checkbox"/>Oiled')
    assert "☒ Drained ☐ Oiled" in convert(book).markdown
    bullet = '<text:list-level-style-bullet text:level="{}" text:bullet-char="{}"/>'.format
    style = f'<text:list-style style:name="L">{bullet(1, "•")}{bullet(2, "☒")}</text:list-style>'
    item = "<text:list-item><text:p>{}</text:p>{}</text:list-item>".format
    items = item("Pump", f"<text:list>{item('Drained', '')}</text:list>") + item("Valve", "")
    content = files.open_document("text", f'<text:list text:style-name="L">{items}</text:list>', style)
    assert convert(content).markdown.split() == ["-", "Pump", "-", "☒", "Drained", "-", "Valve"]


@pytest.mark.parametrize(
    ("shown", "read"), [("3.20", "-3.20"), ("$3", "-$3"), ("(3)", "(3)"), ("3-", "3-"), ("3 CR", "3 CR")]
)
def test_a_negative_number_in_an_open_spreadsheet_has_a_sign(shown, read):
    cell = f'<table:table-cell office:value-type="float" office:value="-3.2"><text:p>{shown}</text:p>'
    sheet = f"<table:table><table:table-row>{cell}</table:table-cell></table:table-row></table:table>"
    assert f"| {read} |" in convert(files.open_document("spreadsheet", sheet)).markdown


def test_hidden_text_that_an_open_document_shows_is_reported():
    style = '<style:style style:name="T1"><style:text-properties text:display="none"/></style:style>'
    document = convert(files.open_document("text", '<text:p text:style-name="T1">Old</text:p>', style))
    assert [note.quote for note in document.notes] == ["text that is marked as hidden"]


def open_shape(words, attributes=""):
    return f"<draw:custom-shape {attributes}><text:p>{words}</text:p></draw:custom-shape>"


def test_shapes_in_an_open_text_are_read_apart_from_the_words_around_them():
    on_page = open_shape("Void", 'text:anchor-type="page"')
    body = f"{on_page}<text:p>Take 1<draw:g>{open_shape(2)}{open_shape(3)}</draw:g> daily</text:p>"
    markdown = convert(files.open_document("text", body)).markdown
    assert markdown.strip().split("\n\n") == ["Void", "Take 1 daily", "2", "3"]


def test_an_open_slide_is_read_as_it_is_laid_out():
    places = {"Approved": (1, 2), "Rejected": (12, 2), "Plan B": (12, 4), "Plan A": (1, 4)}
    shapes = "".join(
        open_shape(words, f'svg:x="{x}cm" svg:y="{y}cm" svg:width="9cm" svg:height="15mm"')
        for words, (x, y) in places.items()
    )
    body = f"<draw:page>{shapes}<draw:a>{open_shape('More')}</draw:a></draw:page>"
    markdown = convert(files.open_document("presentation", body)).markdown
    assert markdown.strip().split("\n\n") == ["Approved", "Plan A", "Rejected", "Plan B", "More"]


def test_the_charts_and_text_boxes_of_an_open_spreadsheet_are_reported():
    cell = f"<table:table-cell>{open_shape('Not audited')}<text:p>5</text:p></table:table-cell>"
    body = f"<table:table><table:table-row>{cell}</table:table-row></table:table>"
    parts = unpack(files.open_document("spreadsheet", body))
    parts["Object 1/content.xml"] = b"<office:chart></office:chart>"
    assert [note.quote for note in convert(files.archive(parts)).notes] == ["chart: 1; text box: 1"]


@pytest.mark.parametrize("seed", range(3))
def test_no_text_is_lost_or_read_as_markup(seed):
    chance = random.Random(seed)
    pieces = [*"ab1 *_`[]()#-.!|~\\", "&lt;b>", "&amp;amp;"]
    looks = ["", "", "<w:b/>", "<w:i/>", "<w:b/><w:i/>"]
    for _ in range(200):
        texts = ["".join(chance.choices(pieces, k=chance.randrange(1, 5))) for _ in range(4)]
        markdown = convert(docx(paragraph(*(run(text, chance.choice(looks)) for text in texts)))).markdown
        shown = turbohtml.parse(MarkdownIt("commonmark").enable("strikethrough").render(markdown)).text
        assert shown.split() == html.unescape("".join(texts)).split()
