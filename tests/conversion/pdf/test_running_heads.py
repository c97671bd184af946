"""Running heads, page numbers, watermarks and footnotes, and the text that they stand in the way of."""

import random
import re
from pathlib import Path

import pytest

from fetchwell.conversion.convert import convert
from tests.conversion.files import pdf, text

FIXTURES = Path(__file__).parent / "fixtures"
PROSE = "the tide comes in twice a day and then it goes out again"
NAMES = ("alfa", "bravo", "charlie", "delta", "echo", "foxtrot")


def prose(name, top=700, count=3):
    """Lines from the middle of a sentence."""
    return "".join(text(72, top - 12 * row, f"{name} {PROSE}") for row in range(count))


def blocks(*pages, scope="main"):
    return convert(pdf(*pages), scope=scope).markdown.strip().split("\n\n")


def slanted(words, size=60, x=150, y=300):
    return f"q .7 .7 -.7 .7 {x} {y} cm {text(0, 0, words, size)} Q "


@pytest.mark.parametrize("number", ["{}", "- {} -", "Page {} of 4", "{}/4", "Port guide | {}"])
def test_a_head_is_shown_once_and_cuts_no_paragraph(number):
    pages = [
        text(72, 760, "DRAFT", 8)
        + prose(name)
        + text(72, 400, name.title())
        + prose(name, 100)
        + text(300, 30, number.format(at))
        for at, name in enumerate(NAMES[:4], 7)
    ]
    main, whole = "\n\n".join(blocks(*pages)), "\n\n".join(blocks(*pages, scope="full"))
    assert (main.count("DRAFT"), whole.count("DRAFT")) == (1, 4)
    assert len(re.findall(r"again\n\n\[Page \d]\n\n[a-z]+ the tide", main)) == 3
    assert [number.format(at).removeprefix("- ") in whole for at in range(7, 11)] == [True] * 4
    assert not re.search("8|9|10", main)


def test_each_distinct_head_is_shown_after_the_paragraph_that_it_would_cut():
    heads = ("Tides", "Tides", "Berths", "Berths", "Tides")
    pages = [
        text(72, 760, head) + text(500, 760, at) + prose(NAMES[at]) + prose(NAMES[at], 100)
        for at, head in enumerate(heads, 1)
    ]
    found = [block.split(" the")[0] for block in blocks(*pages)]
    assert found[:4] == ["[Page 1]", "Tides 1", "bravo", "bravo"]
    assert found[7:] == [
        *("[Page 3]", "delta", "Berths 3", "delta"),
        *("[Page 4]", "echo", "echo", "[Page 5]", "foxtrot", "foxtrot"),
    ]


def test_what_is_left_out_is_counted():
    content = pdf(*(text(72, 760, "Port guide") + prose(name) for name in NAMES))
    main, whole = convert(content), convert(content, scope="full")
    assert (main.kind, whole.kind, main.full.markdown) == ("extracted", "full", whole.markdown)
    assert main.dropped_share == pytest.approx(5 * len("Port guide") / len(whole.markdown))


@pytest.mark.parametrize("line", ["Invoice 100{}", "Total due: {}40", "Question {}"])
@pytest.mark.parametrize("height", [760, 30])
def test_a_number_that_is_no_page_number_is_never_left_out(line, height):
    pages = [text(72, height, line.format(at)) + prose(NAMES[at]) for at in range(1, 5)]
    assert {line.format(at) for at in range(1, 5)} <= set(blocks(*pages))


def test_footnotes_that_repeat_are_no_running_feet():
    pages = [
        text(72, 500, "See")
        + text(90, 504, at, 6)
        + prose(NAMES[at], 600)
        + text(72, 40, at, 8)
        + text(90, 40, "Ibid.", 8)
        for at in range(1, 5)
    ]
    assert [block for block in blocks(*pages) if "Ibid" in block] == [f"^{at} Ibid." for at in range(1, 5)]


@pytest.mark.parametrize(("top", "gap", "font"), [(750, 14, "F1"), (750, 28, "F2"), (690, 45, "F1")])
def test_the_header_of_a_table_is_no_running_head(top, gap, font):
    def page(at):
        rows = (
            text(72, top - gap - 14 * y, f"B{at}{y}") + text(200, top - gap - 14 * y, "4") for y in (0, 1)
        )
        return text(72, top, "Berth", font=font) + text(200, top, "Depth", font=font) + "".join(rows)

    assert convert(pdf(*map(page, range(4)))).markdown.count("Depth") == 4


@pytest.mark.parametrize(("size", "font"), [(28, "F1"), (11, "F2")])
def test_the_title_of_a_slide_is_no_running_head(size, font):
    slides = [
        text(40, 560, "Results", size, font) + prose(name, 480) + text(700, 20, "Acme", 8) for name in NAMES
    ]
    found = convert(pdf(*slides).replace(b"0 0 612 792", b"0 0 792 612")).markdown
    assert (found.count("Results"), found.count("Acme")) == (6, 1)


def test_large_type_that_cuts_sentences_is_a_running_head():
    found = blocks(*(text(250, 750, "SECRET", 18, "F2") + prose(name) for name in NAMES))
    assert [block for block in found if "SECRET" in block] == ["SECRET"]


@pytest.mark.parametrize("font", ["F1", "F3"])
def test_code_goes_on_over_a_page_with_its_indent(font):
    def page(*lines):
        code = (
            text(72 + 24 * indent, 720 - 12 * y, line, font="F3") for y, (indent, line) in enumerate(lines)
        )
        return text(72, 750, "tides.py", font=font) + "".join(code)

    pages = page((0, "def f(x):"), (1, "if x:")), page((2, "return 1"), (1, "return 2"))
    assert blocks(*pages)[1:] == [
        "tides.py" if font == "F1" else "```\ntides.py\n```",
        "```\ndef f(x):\n    if x:\n```",
        "[Page 2]",
        "```\n        return 1\n    return 2\n```",
    ]


def test_a_new_head_waits_for_the_end_of_a_block_that_fills_its_page():
    heads = ("Tides", "Berths", "Berths")
    pages = [
        text(72, 760, head) + text(500, 760, at) + prose(NAMES[at], count=40)
        for at, head in enumerate(heads, 1)
    ]
    found = [block.split(" the")[0] for block in blocks(*pages)]
    assert found == ["[Page 1]", "Tides 1", "bravo", "[Page 2]", "charlie", "[Page 3]", "delta", "Berths 2"]


@pytest.mark.parametrize(
    "mark",
    [
        slanted("NOT FINAL"),
        text(80, 670, "NOT FINAL", 60),
        "".join(slanted("NOT FINAL", 10, x, 660) for x in (80, 200, 320)),
    ],
    ids=["slanted", "level", "tiled"],
)
def test_a_watermark_is_named_once_and_cuts_nothing(mark):
    pages = [prose(name, count=2) + mark + prose(name, 676) for name in NAMES[:2]]
    first, second = (" ".join([f"{name} {PROSE}"] * 5) for name in NAMES[:2])
    assert blocks(*pages) == ["[Page 1]", "[Watermark: NOT FINAL]", first, "[Page 2]", second]
    assert blocks(*pages, scope="full").count("[Watermark: NOT FINAL]") == 2


@pytest.mark.parametrize("font", ["F1", "F3"])
def test_a_level_watermark_is_known_on_a_page_where_no_text_lies_under_it(font):
    mark = text(80, 670, "VOID", 60, font)
    found = blocks(prose("alfa", 400) + mark, prose("bravo", count=5) + mark)
    assert [block for block in found if "VOID" in block] == ["[Watermark: VOID]"]


def test_a_watermark_is_no_heading():
    document = convert((FIXTURES / "pdf-watermark.pdf").read_bytes())
    assert [entry.title for entry in document.outline] == ["Harbour fees"]
    assert "[Watermark: CONFIDENTIAL]" in document.markdown


def test_the_slanted_labels_of_a_chart_are_no_watermark():
    found = "".join(
        blocks(prose("alfa"), "".join(slanted(name, 9, 80 * x) for x, name in enumerate(NAMES, 1)))
    )
    assert "Watermark" not in found and all(name in found for name in NAMES)


def test_a_notice_up_the_side_of_each_page_is_shown_once():
    notice = f"q 0 1 -1 0 25 400 cm {text(0, 0, 'Lent by the harbour library')} Q "
    assert blocks(*(notice + prose(name) for name in NAMES)).count("Lent by the harbour library") == 1


def test_footnotes_are_apart_and_their_numbers_are_marked():
    found = convert((FIXTURES / "pdf-footnotes.pdf").read_bytes()).markdown
    assert found.endswith("\n\n^3 Report of the engineer, table 6\n\n^4 12 firms were invited to bid.\n\n")


def test_footnotes_come_before_a_paragraph_that_goes_on_over_the_page():
    first = prose("alfa", 140) + text(72, 80, "1 The survey of May", 8) + text(72, 70, "2 Its tables", 8)
    found = [block.split(" the")[0] for block in blocks(first, prose("bravo"))]
    assert found == ["[Page 1]", "1 The survey of May", "2 Its tables", "alfa", "[Page 2]", "bravo"]


def test_a_footnote_does_not_cut_a_paragraph_that_goes_on_in_the_next_column():
    left = prose("alfa", count=6) + text(72, 610, "1 The survey of May, and all of its tables", 8)
    found = blocks(left + f"q 1 0 0 1 290 0 cm {prose('bravo', count=9)} Q")
    assert "again bravo" in found[1] and found[2].startswith("1 The survey")


@pytest.mark.parametrize("seed", range(6))
def test_the_main_content_lacks_only_what_it_has_shown_and_page_numbers(seed):
    chance = random.Random(seed)
    heights = chance.sample([770, 750, 735, 700, 400, 90, 50, 30], 5)
    drawn = [[(y, f"{chance.choice(NAMES[:3])}{chance.choice('01')}x") for y in heights] for _ in range(8)]
    pages = ["".join(text(72, y, word, chance.choice([8, 8, 10])) for y, word in page) for page in drawn]
    words = [word for page in drawn for _, word in page]
    main, whole = (re.findall(r"\w+\dx", " ".join(blocks(*pages, scope=one))) for one in ("main", "full"))
    assert sorted(whole) == sorted(words) and set(main) == set(words)


def test_the_number_at_the_foot_of_a_chapters_first_page_cuts_nothing():
    pages = [prose(NAMES[at]) + text(500, 760, at) for at in range(2, 5)]
    found = blocks(prose("alfa") + text(300, 60, "1"), *pages)
    assert not [block for block in found if block.isdigit()]


@pytest.mark.parametrize("seed", range(8))
def test_rows_of_numbers_that_reach_into_the_margins_are_all_kept(seed):
    chance = random.Random(seed)

    def page(_):
        places = [760 - 20 * y for y in range(3)] + [70 - 20 * y for y in range(3)]
        return "".join(
            text(72, y, "Pier", 8 if y == 760 else 10) + text(200, y, chance.randint(1, 4)) for y in places
        )

    assert convert(pdf(*map(page, range(4)))).markdown.count("Pier") >= 24


def test_a_heading_that_opens_several_pages_by_chance_is_kept():
    titles = ["Usage", "See also", "See also", "Value", "See also", "See also"]
    pages = [
        text(72, 760, "Port guide", 8) + text(72, 730, title, font="F2") + text(72, 700, f"Ask {name}.")
        for title, name in zip(titles, NAMES, strict=True)
    ]
    found = convert(pdf(*pages)).markdown
    assert (found.count("See also"), found.count("Port guide")) == (4, 1)


def test_a_head_whose_section_changes_on_every_page_cuts_no_paragraph():
    pages = [
        text(72, 760, "TIDES") + text(400, 760, name.upper()) + prose(name) + prose(name, 100)
        for name in NAMES
    ]
    found = "\n\n".join(blocks(*pages))
    assert len(re.findall(r"again\n\n\[Page \d]\n\n[a-z]+ the tide", found)) == 5
    assert all(f"TIDES {name.upper()}" in found for name in NAMES)


def test_footnotes_that_are_marked_by_signs_are_apart():
    notes = text(72, 80, "*The survey of May", 8) + text(72, 70, "\\262 the same survey", 8)
    assert blocks(prose("alfa") + notes)[2:] == ["*The survey of May", "† the same survey"]
