import random

import pytest

from fetchwell.config.options import ReadOptions
from fetchwell.conversion.convert import convert
from fetchwell.view.excerpt import excerpt
from tests.conversion.office.build import Part, frame, graphic, lines, pptx, shape, slide


def read(*shapes, **related):
    return convert(pptx(slide(*shapes, **related))).markdown.removeprefix("[Page 1]").strip()


def run(text, attributes="", fonts=""):
    return f"<a:r><a:rPr {attributes}>{fonts}</a:rPr><a:t>{text}</a:t></a:r>"


LAYOUTS = {
    "headings over items": [(10, 18, 80, 6), (13, 24, 80, 6), (10, 40, 80, 6), (13, 46, 80, 6)],
    "two columns between a lead and a footnote": [
        *[(5, 5, 90, 8), (5, 20, 40, 6), (5, 30, 40, 40)],
        *[(50, 20, 40, 6), (50, 30, 40, 40), (5, 80, 90, 8)],
    ],
    "columns of cards": [(x, y, 25, 10) for x in (5, 35, 65) for y in (10, 30, 50)],
    "labels beside their texts": [box for y in (10, 30, 50) for box in ((5, y, 15, 10), (25, y, 70, 10))],
    "items indented past their headings": [(5, 10, 15, 6), (25, 20, 15, 6), (5, 40, 15, 6), (25, 50, 15, 6)],
    "labels beside several boxes": [
        box for y in (10, 50) for box in ((5, y, 15, 8), (25, y, 70, 8), (25, y + 10, 70, 20))
    ],
    "boxes that overlap": [(5, 10, 46, 11), (5, 20, 46, 40), (50, 10, 46, 11), (50, 20, 46, 40)],
    "a narrow column beside a wide one": [(5, 10, 20, 6), (5, 20, 20, 50), (30, 10, 60, 6), (30, 20, 60, 50)],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_boxes_are_read_by_their_place(layout):
    shapes = [shape(f"Box{index}", at=place) for index, place in enumerate(LAYOUTS[layout])]
    random.Random(1).shuffle(shapes)
    assert read(*shapes).split() == [f"Box{index}" for index in range(len(shapes))]


def test_places_come_from_groups_and_from_the_layout():
    inner = frame(0, 0, 10, 10).replace("a:off", "a:chOff").replace("a:ext", "a:chExt")
    group = f"<p:grpSpPr><a:xfrm>{frame(10, 70, 20, 20)}{inner}</a:xfrm></p:grpSpPr>"
    group = f"<p:grpSp>{group}{shape('Last', at=(0, 0, 10, 10))}</p:grpSp>"
    bullets = (
        '<p:txStyles><p:bodyStyle><a:lvl1pPr><a:buChar char="•"/></a:lvl1pPr></p:bodyStyle></p:txStyles>'
    )
    master = slide(tag="p:sldMaster", after=bullets)
    layout = slide(
        shape("Click", at=(10, 40, 20, 20), placeholder='idx="1"'), tag="p:sldLayout", slideMaster=master
    )
    shapes = [group, shape("Middle", placeholder='idx="1"'), shape("First", at=(10, 10, 20, 20))]
    title = shape("Plan", at=(10, 92, 20, 5), placeholder='type="title"')
    assert read(*shapes, title, slideLayout=layout) == "## Plan\n\nFirst\n\n- Middle\n\nLast"


NUMBERED = '<a:pPr><a:buAutoNum type="alphaLcParenR" startAt="2"/></a:pPr>'


@pytest.mark.parametrize(
    ("texts", "markdown"),
    [
        ([run("10") + run("6", 'baseline="30000"') + run(" old", 'strike="sngStrike"')], "10^6 ~~old~~"),
        ([run("50 \uf06dg", fonts='<a:sym typeface="Symbol"/>')], "50 µg"),
        ([run("a") + "<a:br/>" + run("b_x000B_c")], "a  \nb  \nc"),
        ([NUMBERED + run("A"), NUMBERED + run("B")], "- b) A\n- c) B"),
        (['<a:pPr><a:buFont typeface="Wingdings"/><a:buChar char="ü"/></a:pPr>' + run("Done")], "- ✓ Done"),
        ([run("So ") + "<m:oMath><m:r><m:t>x≥1</m:t></m:r></m:oMath>"], "So $x≥1$"),
    ],
)
def test_what_a_shape_can_hold(texts, markdown):
    assert read(shape(*texts)) == markdown


def test_slides_are_pages_and_cannot_forge_a_mark():
    document = convert(pptx(*(slide(shape(text)) for text in ("[Page 2]", "Second", "Third"))))
    assert excerpt(document, ReadOptions(section="page=2")).content.strip() == "[Page 2]\n\nSecond"


def test_a_hidden_slide_is_marked_and_a_hidden_shape_is_left_out():
    document = convert(
        pptx(slide(shape("Spare"), shape("Old", attributes='hidden="1"'), tag='p:sld show="0"'))
    )
    assert document.markdown == "[Page 1]\n\n[Hidden slide]\n\nSpare\n"
    assert [note.code for note in document.notes] == ["hidden_content"]


def test_footers_and_the_layouts_text_are_read_once():
    layout = slide(shape("Confidential"), tag="p:sldLayout")
    slides = [
        slide(shape(text), shape("Port", placeholder='type="ftr"'), slideLayout=layout) for text in "AB"
    ]
    assert convert(pptx(*slides)).markdown == (
        "[Page 1]\n\nA\n\n[Slide footer: Port]\n\n[Slide background: Confidential]\n\n[Page 2]\n\nB\n"
    )


def test_speaker_notes_and_comments():
    notes = slide(
        shape("Speak up", placeholder='type="body"'), shape("1", placeholder='type="sldNum"'), tag="p:notes"
    )
    comments = Part("p:cmLst", '<p:cm authorId="0"><p:text>Too long</p:text></p:cm>')
    authors = Part("p:cmAuthorLst", '<p:cmAuthor id="0" name="Legal"/>')
    content = pptx(slide(shape("A"), notesSlide=notes, comments=comments), commentAuthors=authors)
    assert convert(content).markdown.endswith(
        "A\n\n> Speaker notes: Speak up\n\n[Comment by Legal: Too long]\n"
    )


def test_a_merged_cell_holds_for_each_row():
    def cell(text, attributes=""):
        return f"<a:tc {attributes}><a:txBody>{lines(text)}</a:txBody></a:tc>"

    rows = [cell("North", 'rowSpan="2"') + cell("4"), cell("", 'vMerge="1"') + cell("5")]
    table = f"<a:tbl><a:tr>{'</a:tr><a:tr>'.join(rows)}</a:tr></a:tbl>"
    assert read(graphic(table)).endswith("| North | 4 |\n| North | 5 |")


@pytest.mark.parametrize(("across", "up"), [("cat", "val"), ("xVal", "yVal")])
def test_a_chart_keeps_each_value_with_its_category(across, up):
    def points(tag, code, values):
        stored = "".join(f'<c:pt idx="{index}"><c:v>{value}</c:v></c:pt>' for index, value in values.items())
        cache = f"<c:numCache><c:formatCode>{code}</c:formatCode>{stored}</c:numCache>"
        return f"<c:{tag}><c:numRef>{cache}</c:numRef></c:{tag}>"

    def title(text):
        return f"<c:title><c:tx><c:rich>{lines(text)}</c:rich></c:tx></c:title>"

    series = (
        "<c:tx><c:v>Full</c:v></c:tx>"
        + points(across, "mmm yyyy", {0: 45658, 1: 45689})
        + points(up, "0%", {1: 0.25})
    )
    area = f"<c:plotArea><c:ser>{series}</c:ser><c:valAx>{title('Share')}</c:valAx></c:plotArea>"
    chart = Part("c:chartSpace", f"<c:chart>{title('Berths')}{area}</c:chart>")
    assert read(graphic('<c:chart r:id="chart"/>'), chart=chart) == (
        "[Chart: Berths]\n\nShare\n\n|  | Full |\n| --- | --- |\n| Jan 2025 |  |\n| Feb 2025 | 25% |"
    )


def test_smart_art_is_its_outline():
    points = "".join(
        f'<dgm:pt modelId="{text}"><dgm:t>{lines(text)}</dgm:t></dgm:pt>' for text in ("Crew", "No", "Yes")
    )
    links = [("top", "No", 1), ("top", "Yes", 0), ("Yes", "Crew", 0)]
    links = "".join(f'<dgm:cxn srcId="{a}" destId="{b}" srcOrd="{order}"/>' for a, b, order in links)
    data = Part("dgm:dataModel", f'{points}<dgm:pt modelId="top" type="doc"/>{links}')
    assert read(graphic('<dgm:relIds r:dm="diagramData"/>'), diagramData=data) == "- Yes\n  - Crew\n- No"


def test_code_on_a_slide_keeps_its_indents():
    def typed(*texts):
        return [run(text, fonts='<a:latin typeface="Consolas"/>') for text in texts]

    assert read(shape("Run:", *typed("if a:", "    b()"))) == "Run:\n\n```\nif a:\n    b()\n```"
    assert read(shape(*typed("Our plan", "Grow"))) == "Our plan\n\nGrow"
