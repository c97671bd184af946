import struct

import pytest

from fetchwell.conversion.convert import convert
from tests.conversion.office.build import Part, docx, paragraph, run

RAISED, LOWERED = (f'<w:vertAlign w:val="{place}script"/>' for place in ("super", "sub"))


def read(body, **related):
    return convert(docx(body, **related)).markdown.strip()


def font(name):
    return f'<w:rFonts w:ascii="{name}" w:hAnsi="{name}"/>'


def field(code, result=None, form=""):
    begin = run(f'<w:fldChar w:fldCharType="begin"><w:ffData>{form}</w:ffData></w:fldChar>')
    shown = "" if result is None else run('<w:fldChar w:fldCharType="separate"/>') + run(result)
    code = code if code.startswith("<") else run(f"<w:instrText>{code}</w:instrText>")
    return begin + code + shown + run('<w:fldChar w:fldCharType="end"/>')


def style(id, content, kind="paragraph"):
    return f'<w:style w:type="{kind}" w:styleId="{id}">{content}</w:style>'


def deleted(text):
    return f'<w:del w:id="1" w:author="A">{run(f"<w:delText>{text}</w:delText>")}</w:del>'


def text_box(*content):
    box = f"<w:txbxContent>{paragraph(*content)}</w:txbxContent>"
    new = f'<mc:Choice Requires="wp"><w:drawing><wp:anchor>{box}</wp:anchor></w:drawing></mc:Choice>'
    old = f"<mc:Fallback><w:pict><v:shape><v:textbox>{box}</v:textbox></v:shape></w:pict></mc:Fallback>"
    return run(f"<mc:AlternateContent>{new}{old}</mc:AlternateContent>")


HYPHEN = run("<w:noBreakHyphen/>")
MENU = '<w:ddList><w:result w:val="1"/><w:listEntry w:val="Yes"/><w:listEntry w:val="No"/></w:ddList>'
RUBY = f"<w:ruby><w:rt>{run('みなと')}</w:rt><w:rubyBase>{run('港')}</w:rubyBase></w:ruby>"


@pytest.mark.parametrize(
    ("content", "markdown"),
    [
        (["1", HYPHEN, "2 tablets at ", HYPHEN, "20 C"], "1-2 tablets at -20 C"),
        (["har", run("<w:softHyphen/>"), "bour"], "harbour"),
        (["50 ", run('<w:sym w:font="Symbol" w:char="F06D"/>'), "g"], "50 µg"),
        ([run("W\uf0b3", font("Symbol")), " 4"], "Ω≥ 4"),
        ([run("üû", font("Wingdings")), run('<w:sym w:font="Wingdings 2" w:char="00A3"/>')], "✓✗☐"),
        (["a", run("<w:tab/>"), "12", run("<w:tab/>"), "500", run("<w:br/>"), "# b"], "a 12\t500  \n\\# b"),
        (
            ["10", run("−", RAISED), run("3", RAISED + "<w:i/>"), " on the 1", run("st", RAISED)],
            "10^−3 on the 1st",
        ),
        (["2", run("n+1", RAISED), " x", run("2", RAISED), "y"], "2^{n+1} x^{2}y"),
        (["CO", run("2", LOWERED), " 101", run("2", LOWERED), " V", run("max", LOWERED)], "CO2 101_2 V_max"),
        (["10", run("6", '<w:position w:val="6"/>')], "10^6"),
        ([run("1", RAISED), " A note"], "1 A note"),
        ([run("Fee: ", "<w:b/>"), "1", run("2", "<w:b/>"), " *x*"], "**Fee:** 12 \\*x\\*"),
        ([run("40 ", "<w:strike/>"), "50 ", run("60", "<w:dstrike/>")], "~~40~~ 50 ~~60~~"),
        ([deleted("30"), f"<w:ins>{run('60')}</w:ins>", " days"], "~~30~~60 days"),
        ([field("DATE", "3 May")], "3 May"),
        ([field(run("<w:instrText>IF </w:instrText>") + field("REF a", "7"), "Late")], "Late"),
        ([field('HYPERLINK "https://a.example/" \\l "b"', "Ask")], "[Ask](https://a.example/#b)"),
        ([field('HYPERLINK "javascript:x"', "Ask")], "Ask"),
        ([field('SYMBOL 177 \\f "Symbol"'), "2"], "±2"),
        ([field("MACROBUTTON NoMacro Your name")], "Your name"),
        ([field("FORMCHECKBOX", form='<w:checkBox><w:default w:val="1"/></w:checkBox>'), "Hull"], "☒ Hull"),
        ([field("FORMCHECKBOX", form='<w:checkBox><w:default/><w:checked w:val="0"/></w:checkBox>')], "☐"),
        (["Insured: ", field("FORMDROPDOWN", form=MENU)], "Insured: No"),
        ([f'<w:fldSimple w:instr="TITLE">{run("Tides")}</w:fldSimple>'], "Tides"),
        (
            [
                f"<w:sdt><w:sdtContent><w:smartTag><w:dir>{run('Tern')}</w:dir></w:smartTag></w:sdtContent></w:sdt>"
            ],
            "Tern",
        ),
        ([run(RUBY)], "港(みなと)"),
        (["One sen", text_box("Aside"), "tence."], "One sentence.\n\nAside"),
        (
            [run('<w:drawing><wp:inline><wp:docPr descr="A pier"/></wp:inline></w:drawing>')],
            "[Picture: A pier]",
        ),
        (
            [run("if a:", font("Consolas")), run("<w:br/>"), run("  b", font("Consolas"))],
            "```\nif a:\n  b\n```",
        ),
    ],
)
def test_what_a_paragraph_can_hold(content, markdown):
    assert read(paragraph(*content)) == markdown


def math(tag, properties="", **parts):
    inner = "".join(f"<m:{name}><m:r><m:t>{text}</m:t></m:r></m:{name}>" for name, text in parts.items())
    return f"<m:{tag}><m:{tag}Pr>{properties}</m:{tag}Pr>{inner}</m:{tag}>"


@pytest.mark.parametrize(
    ("equation", "tex"),
    [
        (math("f", num="a+1", den="2"), r"\frac{a+1}{2}"),
        (math("sSup", e="a+b", sup="2"), "{a+b}^{2}"),
        (math("rad", deg="3", e="x"), r"\sqrt[3]{x}"),
        (math("nary", '<m:chr m:val="∑"/>', sub="i", sup="", e="5%"), r"∑_{i} 5\%"),
        (math("d", '<m:begChr m:val="{"/><m:endChr m:val=""/>', e="x"), r"\{x"),
        (math("func", fName="sin", e="x"), r"\sin {x}"),
        (math("acc", e="x") + math("bar", '<m:pos m:val="top"/>', e="y"), r"\hat{x}\overline{y}"),
        (f"<m:m>{math('mr', e='1')}{math('mr', e='2')}</m:m>", r"\begin{matrix}1 \\ 2\end{matrix}"),
        ("<w:del><m:r><m:t>2</m:t></m:r></w:del>", r"\cancel{2}"),
    ],
)
def test_equations(equation, tex):
    assert read(paragraph(f"<m:oMath>{equation}</m:oMath>")) == f"${tex}$"


def test_styles_hide_strike_and_raise():
    styles = style("Secret", "<w:rPr><w:vanish/></w:rPr>") + style("Child", '<w:basedOn w:val="Secret"/>')
    styles += style("Old", '<w:basedOn w:val="Old"/><w:rPr><w:strike/></w:rPr>', "character")
    styles += style("Up", f"<w:rPr>{RAISED}</w:rPr>", "character")
    body = paragraph(
        "Half price", run("Shown", '<w:vanish w:val="0"/>'), properties='<w:pStyle w:val="Child"/>'
    )
    body += paragraph(run("9", '<w:rStyle w:val="Old"/>'), " m", run("2", '<w:rStyle w:val="Up"/>'))
    document = convert(docx(body, styles=Part("w:styles", styles)))
    assert document.markdown == "Shown\n\n~~9~~ m^2\n"
    assert [note.code for note in document.notes] == ["hidden_content"]


def test_deleted_code_does_not_read_as_current():
    document = convert(
        docx(paragraph(run("a = ", font("Consolas")), run("1", font("Consolas") + "<w:strike/>")))
    )
    assert document.markdown == "a = ~~1~~\n"


def level(depth, system, pattern, more=""):
    parts = f'<w:start w:val="1"/><w:numFmt w:val="{system}"/><w:lvlText w:val="{pattern}"/>{more}'
    return f'<w:lvl w:ilvl="{depth}">{parts}</w:lvl>'


def numbering(*levels):
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride>'
    lists = (
        f'<w:num w:numId="{n}"><w:abstractNumId w:val="0"/>{restart * (n == 3)}</w:num>' for n in (1, 2, 3)
    )
    return Part(
        "w:numbering", f'<w:abstractNum w:abstractNumId="0">{"".join(levels)}</w:abstractNum>{"".join(lists)}'
    )


def item(text, depth=0, list=1, more=""):
    return paragraph(
        text, properties=f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list}"/></w:numPr>{more}'
    )


def test_lists_count_as_word_counts():
    levels = numbering(level(0, "decimal", "%1."), level(1, "lowerLetter", "%1(%2)"))
    body = item("A") + item("B", 1) + item("C", 1) + paragraph("Break") + item("D", list=2) + item("E", 1)
    body += (
        item(deleted("F"), more="<w:rPr><w:del/></w:rPr>") + item("G") + item("H", list=3) + item("I", list=3)
    )
    assert read(body, numbering=levels) == (
        "1. A\n   - 1(a) B\n   - 1(b) C\n\nBreak\n\n2. D\n   - 2(a) E\n\n~~F~~\n\n3. G\n7. H\n8. I"
    )


@pytest.mark.parametrize(
    ("definition", "second"),
    [
        (level(0, "upperRoman", "Article %1"), "- Article II B"),
        (level(0, "decimalZero", "%1"), "- 02 B"),
        (level(0, "ordinal", "%1"), "- 2nd B"),
        (level(0, "chineseCounting", "第%1条"), "- 第二条 B"),
        (level(0, "none", "Note:"), "- Note: B"),
        (level(0, "bullet", "o"), "- B"),
        (level(0, "bullet", "\uf0fb", f"<w:rPr>{font('Wingdings')}</w:rPr>"), "- ✗ B"),
    ],
)
def test_labels(definition, second):
    assert read(item("A") + item("B"), numbering=numbering(definition)).split("\n")[1] == second


def test_a_style_is_numbered_at_the_level_that_names_it():
    levels = numbering(level(0, "decimal", "%1."), level(1, "decimal", "%1.%2", '<w:pStyle w:val="Sub"/>'))
    styles = style("Top", '<w:pPr><w:numPr><w:ilvl w:val="0"/><w:numId w:val="1"/></w:numPr></w:pPr>')
    styles += style("Sub", '<w:basedOn w:val="Top"/>')
    body = "".join(paragraph(name, properties=f'<w:pStyle w:val="{name}"/>') for name in ("Top", "Sub"))
    assert read(body, numbering=levels, styles=Part("w:styles", styles)) == "1. Top\n   - 1.1 Sub"


def test_a_link_leads_to_its_numbered_heading():
    link = paragraph(f'<w:hyperlink w:anchor="_Toc1">{run("See")}</w:hyperlink>')
    heading = item('<w:bookmarkStart w:name="_Toc1"/>' + run("Fees"), more='<w:outlineLvl w:val="1"/>')
    content = docx(link + heading, numbering=numbering(level(0, "decimal", "%1.")))
    assert convert(content).markdown == "[See](#1-fees)\n\n## 1. Fees\n"
    assert convert(content, links="none").markdown == "See\n\n## 1. Fees\n"


def test_notes_and_comments():
    notes = "".join(f'<w:footnote w:id="{n}">{paragraph(f"Note {n}")}</w:footnote>' for n in (4, 5))
    comment = f'<w:comment w:id="0" w:author="Legal">{paragraph("Move it")}</w:comment>'
    subject = f'<w:commentRangeStart w:id="0"/>{run("July")}<w:commentRangeEnd w:id="0"/>'
    marks = run('<w:commentReference w:id="0"/>') + run('<w:footnoteReference w:id="5"/>', RAISED)
    hidden = run('<w:footnoteReference w:id="4"/>', "<w:vanish/>")
    body = paragraph("Due in ", subject, marks, hidden)
    assert read(body, footnotes=Part("w:footnotes", notes), comments=Part("w:comments", comment)) == (
        "Due in July[^1]\n\n[Comment by Legal on “July”: Move it]\n\n[^1]: Note 5"
    )


def test_endnotes_do_not_shift_the_numbers_of_footnotes():
    notes = {
        f"{kind}s": Part(f"w:{kind}s", f'<w:{kind} w:id="2">{paragraph(kind)}</w:{kind}>')
        for kind in ("endnote", "footnote")
    }
    body = paragraph("A", run('<w:endnoteReference w:id="2"/>'), " B", run('<w:footnoteReference w:id="2"/>'))
    assert read(body, **notes) == "A[^i] B[^1]\n\n[^i]: endnote\n\n[^1]: footnote"


def test_each_header_that_is_used_is_read_once():
    watermark = run('<w:pict><v:shape><v:textpath string="DRAFT"/></v:shape></w:pict>')
    parts = {
        "header1": Part("w:hdr", paragraph(watermark, "Sheet ", field("PAGE", "2"))),
        "header2": Part("w:hdr", paragraph("Not in use")),
        "footer": Part("w:ftr", paragraph("Page ", field("PAGE", "2"))),
    }
    section = '<w:headerReference w:type="default" r:id="header1"/>'
    section += '<w:footerReference w:type="default" r:id="footer"/>'
    section = f'<w:sectPr>{section}<w:headerReference w:type="first" r:id="header2"/></w:sectPr>'
    assert (
        read(paragraph("Text", properties=section) + section, **parts)
        == "[Page header: DRAFT  \nSheet #]\n\nText"
    )


def test_tables_with_merged_and_wrapped_cells():
    def cell(text, properties=""):
        return f"<w:tc><w:tcPr>{properties}</w:tcPr>{paragraph(text)}</w:tc>"

    rows = [
        cell("Quay") + cell("Fee", '<w:gridSpan w:val="2"/>'),
        cell("North", '<w:vMerge w:val="restart"/>') + cell("4") + cell("a|b"),
        cell("", "<w:vMerge/>") + cell("5") + cell("6"),
    ]
    table = "".join(f"<w:sdt><w:sdtContent><w:tr>{row}</w:tr></w:sdtContent></w:sdt>" for row in rows)
    assert read(f"<w:tbl>{table}</w:tbl>").split("\n") == [
        "| Quay | Fee | Fee |",
        "| --- | --- | --- |",
        "| North | 4 | a\\|b |",
        "| North | 5 | 6 |",
    ]


def emf_text(y, text):
    return struct.pack("<II32xiIII", 84, 56 + 2 * len(text), y, len(text), 56, 0) + text.encode("utf-16-le")


def wmf_text(y, text):
    return struct.pack("<IHhhHH", 7 + len(text) // 2, 0xA32, y, 0, len(text), 0) + text.encode()


@pytest.mark.parametrize(
    ("header", "record"), [(struct.pack("<II32x", 1, 44) + b" EMF", emf_text), (bytes(18), wmf_text)]
)
def test_the_text_of_a_pasted_table_is_read_from_its_picture(header, record):
    picture = header + record(1, "Tern") + record(1, "40") + record(2, "Gull")
    body = paragraph(run('<w:pict><v:shape><v:imagedata r:id="image"/></v:shape></w:pict>'))
    assert read(body, image=picture) == "[Text in a picture: Tern 40  \nGull]"


def test_a_drop_cap_is_part_of_its_word():
    assert read(paragraph("T", properties='<w:framePr w:dropCap="drop"/>') + paragraph("ides")) == "Tides"


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (paragraph(run('<w:sym w:font="Marlett" w:char="F061"/>')), "symbol of an unknown font: 1"),
        (paragraph(run('<w:object><o:OLEObject ProgID="Equation.3"/></w:object>')), "embedded object: 1"),
        (paragraph(field("AUTONUM")), "field that Word computes: 1"),
        (paragraph(deleted("a")), "tracked changes"),
    ],
)
def test_what_cannot_be_shown_has_a_note(body, words):
    (note,) = convert(docx(paragraph("Text") + body)).notes
    assert note.code == "not_shown"
    assert words in note.message
