import random

import pytest

from fetchwell.conversion.convert import convert
from fetchwell.conversion.office.number_formats import number_format
from tests.conversion import files
from tests.conversion.office.build import Part, lines, sheet, xlsx


def rows(content):
    lines = convert(content).markdown.split("\n")
    return [line for line in lines if line.strip("|- ") and not line.startswith("## ")]


FORMATS = [
    ("General", 0.1 + 0.2, "0.3"),
    ("General", 0.00001, "0.00001"),
    ("0.00", 2.675, "2.68"),
    ("#,##0.00", -1234567.891, "-1,234,567.89"),
    ("#,##0;(#,##0)", -1200, "(1,200)"),
    ("0.0;[Red]0.0", -3, "-3.0"),
    ('0;-0;"nil"', 0, "nil"),
    ("0.0%", 0.256, "25.6%"),
    ('0.0,," M"', 12_345_678, "12.3 M"),
    ("0.00 USD", 3, "3.00 USD"),
    ("0.00", -1e-14, "0.00"),
    ("00000", 501, "00501"),
    ("#.##", 0.5, ".5"),
    (r"\1\.0#", 1, "1.01"),
    ("(000) 000-0000", 5550100123, "(555) 010-0123"),
    ("[$€-407] #,##0", -5, "-€ 5"),
    ('_($* #,##0_);_($* (#,##0);_($* "-"??_);_(@_)', 0, "$-"),
    ('[>=1000]0.0,"k";0', 2500, "2.5k"),
    ('[>=1000]0.0,"k";0', -25, "-25"),
    ('General" kg"', -1.5, "-1.5 kg"),
    ("0.00E+00", 0.00099999, "1.00E-03"),
    ("##0.0E+0", 12345, "12.3E+3"),
    ("# ?/?", -1.25, "-1 1/4"),
    ("# ?/8", 0.5, "4/8"),
    ("dd/mm/yy", 45750, "2025-04-03"),
    ("m/d/yyyy h:mm AM/PM", 45750.75, "2025-04-03 6:00 PM"),
    ("dddd, d mmmm yyyy", 45750, "Thursday, 3 April 2025"),
    ("mmm-yy", 45750, "Apr-25"),
    ('[$-411]ggge"年"m"月"d"日"', 45750, "2025年4月3日"),
    ("yyyy-mm-dd", 59, "1900-02-28"),
    ("yyyy-mm-dd", 1e12, "1000000000000.0"),
    ("[h]:mm", 1.5, "36:00"),
    ("[h]:mm", -0.25, "-6:00"),
    ("mm:ss.00", 83.25 / 86_400, "01:23.25"),
]


@pytest.mark.parametrize(("code", "value", "shown"), FORMATS)
def test_number_formats(code, value, shown):
    assert number_format(code).number(str(value)).strip() == shown


def test_any_format_shows_any_value_without_failing():
    chance = random.Random(0)
    pieces = [*'0#?,.%/;@"\\_*[]-ymdhse 8', "E+", "[h]", "[<5]", "[$x-1]", "AM/PM", "General", "aaa"]
    for _ in range(3000):
        format = number_format("".join(chance.choices(pieces, k=chance.randrange(9))))
        for value in ("0", "-1.5", "45750.3", "1e308", "5e-324", "nan"):
            assert len(format.number(value)) < 1000
        assert format.number("#N/A") == "#N/A"


def test_what_a_cell_can_hold():
    fonts = '<font/><font><strike/></font><font><name val="Wingdings"/></font>'
    looks = '<xf/><xf fontId="1"/><xf fontId="2"/><xf numFmtId="31"/><xf numFmtId="164"/>'
    formats = '<numFmts><numFmt numFmtId="164" formatCode=";;;"/></numFmts>'
    styles = Part("styleSheet", f"{formats}<fonts>{fonts}</fonts><cellXfs>{looks}</cellXfs>")
    rich = (
        '<si><r><t>10</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>6</t></r><rPh><t>x</t></rPh></si>'
    )
    cells = {
        "A1": 't="s"><v>0</v>',
        "B1": 's="1"><v>40</v>',
        "C1": 's="2" t="str"><v>ü</v>',
        "D1": 's="3"><v>44538</v>',
        "E1": 's="4"><v>7</v>',
        "A2": 't="b"><v>1</v>',
        "B2": 't="e"><v>#N/A</v>',
        "C2": "a_x000D_\nb|c",
        "D2": "Ask",
    }
    link = '<hyperlinks><hyperlink ref="D2" r:id="hyperlink"/></hyperlinks>'
    content = xlsx(
        sheet(cells, after=link, hyperlink="https://a.example/"),
        settings='<workbookPr date1904="1"/>',
        styles=styles,
        sharedStrings=Part("sst", rich),
    )
    assert rows(content) == [
        "| 10^6 | ~~40~~ | ✓ | 2025-12-09 |",
        "| TRUE | #N/A | a<br>b\\|c | [Ask](https://a.example/) |",
    ]
    assert [note.quote for note in convert(content).notes] == ["values that a number format hides"]


def merges(*ranges):
    return "<mergeCells>" + "".join(f'<mergeCell ref="{each}"/>' for each in ranges) + "</mergeCells>"


def test_merged_cells_hold_for_each_place_even_from_a_hidden_row():
    cells = {"A1": "Fees", "A2": "Quay", "B2": "Fee", "A3": "North", "B3": 1, "B4": 2, "C4": 3, "B5": 4}
    content = xlsx(sheet(cells, after=merges("A1:C1", "B2:C2", "A3:A5"), hidden=[3]))
    assert rows(content) == ["Fees", "| Quay | Fee | Fee |", "| North | 2 | 3 |", "| North | 4 |  |"]


def test_a_far_cell_and_a_vast_merge_cost_nothing():
    cells = {"A1": "Boat", "B1": "Berth", "A2": "Tern", "B2": 4, "XFD1048576": "Stray"}
    content = xlsx(sheet(cells, after=merges("C3:XFC1048575")))
    assert rows(content) == ["| Boat | Berth |  |", "| Tern | 4 |  |", "|  |  | Stray |"]


def test_hidden_data_is_left_out_and_reported():
    cells = "".join(
        f'<row r="{n}" hidden="{n % 2}"><c><v>{n}</v></c><c><v>9</v></c></row>' for n in range(1, 5)
    )
    content = files.xlsx(cells, '<cols><col min="2" max="4" hidden="1"/></cols>', "veryHidden")
    assert rows(content) == ["| 2 |", "| 4 |"]
    (note,) = convert(content).notes
    assert (note.code, note.quote) == ("hidden_content", "2 rows of Stock; 3 columns of Stock; all of Spares")


def test_a_formula_without_a_value_is_shown():
    cells = {"A1": "><f>SUM(C1,2)</f><v></v>", "B1": 't="str"><f>""</f><v></v>', "C1": "><f>1+2</f><v>3</v>"}
    document = convert(xlsx(sheet(cells)))
    assert "| =SUM(C1,2) | 3 |" in document.markdown
    assert [(note.code, note.message[-2:]) for note in document.notes] == [("uncalculated", "1.")]


def test_the_zero_that_stands_in_for_a_formulas_value_is_not_shown():
    cells = sheet({"A1": "><f>B1+C1</f><v>0</v>", "B1": 0, "C1": "><f>1+2</f><v>3</v>"})
    document = convert(xlsx(cells, settings='<calcPr fullCalcOnLoad="1"/>'))
    assert "| =B1+C1 | 0 | 3 |" in document.markdown
    assert [note.code for note in document.notes] == ["uncalculated"]
    assert "| 0 | 0 | 3 |" in convert(xlsx(cells)).markdown


def test_comments_controls_text_boxes_and_headers():
    comment = '<comment ref="B1" authorId="0"><text><t>Legal:\nToo low</t></text></comment>'
    box = "<x:Anchor>0, 0, 0, 17, 1, 0, 1, 19</x:Anchor><x:Checked>1</x:Checked>"
    box = f'<x:ClientData ObjectType="Checkbox">{box}</x:ClientData>'
    related = {
        "comments": Part(
            "comments", f"<authors><author>Legal</author></authors><commentList>{comment}</commentList>"
        ),
        "vmlDrawing": Part("xml", f"<v:shape><v:textbox><div>Paid<br></div></v:textbox>{box}</v:shape>"),
        "drawing": Part(
            "xdr:wsDr",
            f"<xdr:oneCellAnchor><xdr:txBody>{lines('Estimates')}</xdr:txBody></xdr:oneCellAnchor>",
        ),
    }
    margins = (
        '<oddHeader>&amp;C&amp;"Arial,Bold"&amp;14R&amp;&amp;D</oddHeader><oddFooter>Page &amp;P</oddFooter>'
    )
    content = xlsx(sheet({"A1": "Fee", "B1": 40}, after=f"<headerFooter>{margins}</headerFooter>", **related))
    assert rows(content) == [
        "[Page header: R&D]",
        "| Fee | 40 [Comment by Legal: Too low] |",
        "| ☒ Paid |  |",
        "Estimates",
    ]


def test_a_long_sheet_is_read_without_being_held(monkeypatch):
    monkeypatch.setattr("fetchwell.conversion.office.package.MAX_ELEMENTS", 4000)
    content = xlsx(sheet({f"A{n}": n for n in range(1, 5001)}))
    assert rows(content) == [f"| {n} |" for n in range(1, 5001)]
