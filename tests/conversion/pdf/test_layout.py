import random
import re
from collections import Counter
from pathlib import Path

import pytest

from fetchwell.conversion.convert import convert
from fetchwell.conversion.pdf.wrapping import LineJoiner
from tests.conversion.files import pdf, text

FIXTURES = Path(__file__).parent / "fixtures"
PROSE = "The tide comes in twice a day and goes out again"


def markdown(*drawing, links="inline", **options):
    return convert(pdf("".join(drawing), **options), links=links).markdown.removeprefix("[Page 1]").strip()


def column(x, y, *lines, **style):
    return "".join(text(x, y - 12 * row, line, **style) for row, line in enumerate(lines))


def cells(rows):
    places = ((72 + 90 * x, 700 - 18 * y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row))
    return "".join(text(*place) for place in places if place[2])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("printed", "# Tide report\n\nThe basin holds 10^6 litres of H2O over 4 m^2, at 3×10^−4 bar.^12 It"),
        ("printed", "$5 or $6 — “cheap” \\*really\\* a_b_c \\<b> −5 °C, 3–5."),
        (
            "printed",
            "[the long guide to tides and other such things of the sea and shore](https://example.com/a)",
        ),
        ("printed", "\n\nWarning. Stay off the wall when the sea is high, since waves come over it without"),
        ("printed", "```\ndef f(x):\n    if x:  # why\n\n        return  [1,   2]\n```"),
        (
            "printed",
            "| Name | Area m^2 | Note |\n| --- | --- | --- |\n| a\\|b | 10^3 | [x_y](https://example.com/b)",
        ),
        ("printed", "السلام عليكم لا بأس في 25 مايو (Tide Table) الآن.\n\nHe said שלום עולם to me."),
        ("printed", "| الاسم | العدد |\n| --- | --- |\n| السفن الكبيرة | 12 |"),
        ("pdf-arabic", "الميناء مفتوح اليوم لكل السفن\n\nلا تدخل خلال الليل\n\nהעומק הוא 25 מטר בלבד"),
        ("vertical", "名前はまだ無い。どこで生れたかとんと見当がつかぬ。"),
        ("pdf-form-values", "Boat name: Sea Thrift\n\nLength: 9.4 m"),
    ],
)
def test_files_that_real_programs_wrote(name, expected):
    assert expected in convert((FIXTURES / f"{name}.pdf").read_bytes()).markdown


@pytest.mark.parametrize("order", ["down", "across", "backwards"])
def test_columns_are_read_one_after_the_other_however_they_are_drawn(order):
    places = [
        (x, 700 - 12 * row, f"{PROSE} {side}{'abcdef'[row]}")
        for x, side in ((40, "l"), (320, "r"))
        for row in range(6)
    ]
    drawn = {
        "down": places,
        "across": sorted(places, key=lambda place: -place[1]),
        "backwards": places[6:] + places[:6],
    }
    found = re.findall(r"\b[lr][a-f]\b", markdown(*(text(*place) for place in drawn[order])))
    assert found == [side + row for side in "lr" for row in "abcdef"]


def test_a_table_keeps_each_value_in_its_column():
    rows = [("Boat", "Paid", "Owed"), ("Tern", "40", ""), ("Gull", "", "40"), ("Skua", "5", "7")]
    assert markdown(cells(rows)).splitlines()[2:] == [
        "| Tern | 40 |  |",
        "| Gull |  | 40 |",
        "| Skua | 5 | 7 |",
    ]


def test_rules_say_which_lines_make_one_cell():
    rules = "".join(f"68 {y} m 338 {y} l S " for y in (712, 694, 658, 640))
    rules += "".join(f"{x} 712 m {x} 640 l S " for x in (68, 158, 248, 338))
    rows = [("Boat", "Berth", "Fee"), ("Sea", "North", "40"), ("Thrift", "Quay", ""), ("Gull", "South", "7")]
    assert "| Sea Thrift | North Quay | 40 |\n| Gull | South | 7 |" in markdown(rules, cells(rows))


def test_headings_come_from_the_type_where_there_are_no_bookmarks():
    body = (PROSE.lower(), PROSE.lower(), "and so on.")
    page = text(72, 700, "Tides", 18) + column(72, 670, *body) + text(72, 620, "Springs", font="F2")
    page += column(72, 600, *body) + text(72, 550, "Figure 1. A gauge", font="F2") + column(72, 530, *body)
    assert [(entry.title, entry.level) for entry in convert(pdf(page)).outline] == [
        ("Tides", 1),
        ("Springs", 2),
    ]


def test_a_bookmark_takes_the_label_over_its_title():
    page = text(72, 700, "Chapter 2", 16) + text(72, 660, "Tides", 22) + text(72, 600, PROSE)
    assert markdown(page, bookmarks=[("Tides", 1, 720)]) == f"# Chapter 2 Tides\n\n{PROSE}"


def test_lists_nest_by_their_indents():
    page = text(72, 700, "1. Open the gate") + text(90, 686, "\\267 slowly") + text(72, 672, "2. Wait")
    assert markdown(page) == "1. Open the gate\n   - slowly\n2. Wait"


def test_a_drop_cap_opens_its_word():
    page = text(72, 676, "T", 44) + column(
        100, 700, "he tide comes in twice a day", "and goes out again", "at night."
    )
    assert markdown(page).startswith("The tide comes")


def test_an_accent_that_is_drawn_by_itself_joins_its_letter():
    assert markdown("BT /F1 10 Tf 72 700 Td [(K) -110 (\\310) 443 (oln)] TJ ET") == "Köln"


@pytest.mark.parametrize("turn", ["0 1 -1 0 612 0 cm ", "-1 0 0 -1 612 792 cm ", "0 -1 1 0 0 792 cm "])
@pytest.mark.parametrize("rotate", [0, 90])
def test_a_page_reads_the_same_whichever_way_it_lies(turn, rotate):
    page = (
        "1 0 0 1 0 -200 cm "
        + text(72, 740, PROSE)
        + cells([("Boat", "Paid", "Owed"), *[("Tern", "4", "5")] * 3])
    )
    assert markdown(turn, page, page_entries=f"/Rotate {rotate}") == markdown(page)
    assert "| Tern | 4 | 5 |" in markdown(page)


def test_text_beyond_the_page_follows_under_a_label():
    document = convert(pdf(text(560, 700, "runs over the edge of it") + text(-300, 600, "unseen")))
    blocks = ["runs over the edge of it", "[Beyond the page's edge]", "unseen", ""]
    assert document.markdown.split("\n\n")[1:] == blocks


@pytest.mark.parametrize(
    ("address", "links", "expected"),
    [
        ("https://a.example/a b", "inline", "[Book](https://a.example/a%20b)"),
        ("https://a.example/", "none", "Book"),
        ("javascript:x", "inline", "Book"),
    ],
)
def test_links(address, links, expected):
    link = f"/Annots [<< /Subtype /Link /Rect [70 695 120 712] /A << /S /URI /URI ({address}) >> >>]"
    assert markdown(text(72, 700, "Book"), page_entries=link, links=links) == expected


@pytest.mark.parametrize("words", ["[Page 2]", "# Not a heading", "~~~"])
def test_printed_text_cannot_pass_for_markup(words):
    assert markdown(text(72, 700, words)).startswith("\\")


@pytest.mark.parametrize(
    ("lines", "elsewhere", "joined"),
    [
        ("infor-\nmation", "information", "information"),
        ("well-\nknown", "well-known", "well-known"),
        ("apt-\npinning", "", "apt-pinning"),
        ("har-\nbour", "a mor-\nning, a morning", "harbour"),
        ("pre-\nand post-war", "", "pre- and post-war"),
        ("non-\nEnglish", "a mor-\nning, a morning", "non-English"),
        ("https://a.example/\ntides", "", "https://a.example/tides"),
        ("ファ\nイル", "", "ファイル"),
        ("조수\n간만", "", "조수 간만"),
    ],
)
def test_the_end_of_a_line(lines, elsewhere, joined):
    assert LineJoiner([lines, elsewhere]).join(lines) == joined


@pytest.mark.parametrize("seed", range(3))
def test_no_layout_loses_or_repeats_a_word(seed):
    chance = random.Random(seed)
    pages, wanted = [], Counter()
    for _ in range(15):
        places = chance.sample(
            [(x, y) for x in range(40, 560, 65) for y in range(560, 760, 16)], chance.randrange(1, 90)
        )
        words = [f"w{chance.randrange(10**5)}x" for _ in places]
        styles = [
            (chance.choice([6, 10, 10, 10, 13]), chance.choice(["F1", "F1", "F2", "F3"])) for _ in places
        ]
        pages.append(
            "".join(
                text(*place, word, *style) for place, word, style in zip(places, words, styles, strict=True)
            )
        )
        wanted.update(words)
    assert Counter(re.findall(r"w\d+x", convert(pdf(*pages)).markdown)) == wanted


def test_two_columns_without_rules_keep_their_pairs():
    rows = [(f"m{number}p", f"ATmega{number}P") for number in range(160, 166)]
    drawing = (
        text(72, 700 - 12 * y, key) + text(120, 700 - 12 * y, name) for y, (key, name) in enumerate(rows)
    )
    found = markdown(*drawing)
    assert all(f"| {key} | {name} |" in found for key, name in rows)


def test_numbered_headings_that_line_up_are_no_table():
    page = text(57, 700, "1.1", 14, "F2") + text(95, 700, "Console basics", 14, "F2")
    page += text(57, 670, "1.1.1", 12, "F2") + text(95, 670, "The prompt", 12, "F2")
    found = markdown(page, column(57, 645, PROSE, PROSE.lower(), PROSE.lower()))
    assert found.startswith("# 1.1 Console basics\n\n## 1.1.1 The prompt\n\nThe tide")


def test_a_cell_that_spans_is_repeated_and_tables_close_together_stay_apart():
    def table(top, name):
        rules = (
            "".join(f"68 {top - y} m 248 {top - y} l S " for y in (0, 18, 54))
            + f"158 {top - 36} m 248 {top - 36} l S "
        )
        rules += "".join(f"{x} {top} m {x} {top - 54} l S " for x in (68, 158, 248))
        places = ((72, 12, "Boat"), (162, 12, "Fee"), (72, 30, name), (162, 30, "40"), (162, 48, "7"))
        return rules + "".join(text(x, top - y, words) for x, y, words in places)

    found = markdown(table(712, "Tern"), text(72, 644, "Last year"), table(634, "Gull"))
    assert "| Tern | 40 |\n| Tern | 7 |\n\nLast year\n\n| Boat | Fee |" in found


def test_ticks_choices_and_notes_typed_on_the_page_are_kept_and_passwords_are_not():
    fields = [
        "/FT /Btn /T (a) /V /Yes /AS /Yes /AP << /N << /Yes 4 0 R >> >>",
        "/FT /Btn /T (b) /V /Off /AS /Off /AP << /N << /Yes 4 0 R >> >>",
        "/FT /Ch /Ff 131072 /T (c) /Opt [[(n) (North)] [(s) (South)]] /V (s)",
        "/FT /Tx /Ff 8192 /T (d) /V (secret)",
    ]
    entries = [f"/Subtype /Widget {field}" for field in fields] + ["/Subtype /FreeText /Contents (By hand)"]
    marks = "".join(
        f"<< {entry} /Rect [140 {696 - 30 * y} 220 {710 - 30 * y}] >>" for y, entry in enumerate(entries)
    )
    labels = "".join(
        text(72, 700 - 30 * y, label)
        for y, label in enumerate(["Paid:", "Insured:", "Quay:", "Key:", "Sent:"])
    )
    content = pdf(labels, page_entries=f"/Annots [{marks}]").replace(b"/Outlines 3 0 R", b"/AcroForm <<>> ")
    found = " ".join(re.findall(r"[^\s|-]+", convert(content).markdown))
    assert found == "[Page 1] Paid: ☒ Insured: ☐ Quay: South Key: Sent: By hand"


def test_lines_that_overflow_the_foot_of_the_page_are_kept():
    assert markdown(column(72, 14, *[PROSE] * 5)).count(PROSE) == 5


def test_an_exponent_with_an_operator_is_braced():
    drawing = text(72, 700, "2") + text(77.6, 704, "n+1", size=7) + text(93, 700, "items")
    assert markdown(drawing) == "2^{n+1} items"


def test_bullets_that_are_shapes_make_a_list_with_lettered_items_inside():
    dots = "62 702 3 3 re f 62 678 3 3 re f "
    drawing = dots + text(72, 700, "Fruit") + text(90, 688, "a. Pear") + text(72, 676, "Nuts")
    assert markdown(drawing) == "- Fruit\n  - a. Pear\n- Nuts"


def test_headings_at_the_top_of_columns_stay_with_them_and_what_follows_comes_after_both():
    drawing = [
        text(x, top, name, 12, "F2") + column(x, top - 25, *[f"{PROSE} {name.lower()}"] * 5)
        for x, top, name in ((40, 688, "West"), (320, 700, "East"))
    ]
    found = re.findall(
        "(?i)west|east|later", markdown(text(150, 740, PROSE), *drawing, text(40, 580, f"Later {PROSE}"))
    )
    assert [word.lower() for word in found] == ["west"] * 6 + ["east"] * 6 + ["later"]


def test_a_word_that_a_page_break_cuts_is_mended():
    pages = text(72, 90, "The cost of the inter-") + text(300, 30, "1"), text(72, 720, "national plan rose.")
    assert convert(pdf(*pages)).markdown.split("\n\n")[1:5] == [
        "The cost of the international",
        "1",
        "[Page 2]",
        "plan rose.",
    ]


@pytest.mark.parametrize(
    ("drawing", "expected"),
    [("0 Tc (has n) Tj 3 Tc (oe) Tj 0 Tc [300 (ffect)] TJ", "has no effect"), ("3 Tc (WIDE) Tj", "WIDE")],
)
def test_a_gap_made_by_character_spacing_parts_words_but_not_spaced_letters(drawing, expected):
    assert markdown(f"BT /F1 10 Tf 72 700 Td {drawing} ET") == expected


@pytest.mark.parametrize(
    "expected",
    [
        "The fee is ~~100 euros a day, which the board set in the spring of last year after a long debate "
        "about dredging costs and ferry fares~~ 900 euros, ~~[old](https://a.example/)~~new, colo~~u~~r",
        "# Price ~~old~~ list",
        "| Rope | ~~12~~ 9 |\n| ~~Chain~~ | 4 |",
        "Add 2 1/2 cups and (𝑎 + 𝑏)/2 more, or 1 3/4 or 3/16 inch.",
        "𝑥 = (1 + 𝑦)/(2𝑎)",
        "\n\n~~b = 2~~\n\n",
        "Rope 120",
    ],
)
def test_strikeouts_and_fractions_that_chromium_printed(expected):
    assert expected in convert((FIXTURES / "printed-marks.pdf").read_bytes()).markdown


@pytest.mark.parametrize(
    ("line", "annotations", "expected"),
    [
        ("92 703 m 109 703 l S", "", "Fee ~~100~~ 900"),
        ("", "/Annots [<< /Subtype /StrikeOut /Rect [92 697 109 709] >>]", "Fee ~~100~~ 900"),
        ("92 699 m 109 699 l S", "", "Fee 100 900"),
        ("20 703 m 400 703 l S", "", "Fee 100 900"),
    ],
    ids=["drawn", "annotated", "underline", "grid line"],
)
def test_only_a_line_through_the_text_strikes_it_out(line, annotations, expected):
    assert markdown(text(72, 700, "Fee 100 900"), line, page_entries=annotations) == expected


def test_a_sum_under_a_bar_is_no_fraction():
    assert "/" not in markdown(text(72, 700, "120"), "72 697 m 89 697 l S ", text(72, 686, "340"))


@pytest.mark.parametrize("font", ["F3", "F5"])
def test_a_monospaced_font_is_known_by_its_name_or_by_its_widths(font):
    assert (
        markdown(column(72, 700, "while true:", "print(x)", font=font)) == "```\nwhile true:\nprint(x)\n```"
    )


def test_code_keeps_the_comments_that_are_printed_in_another_font():
    page = text(72, 700, "a = 1   #", font="F3") + text(132, 700, "the first")
    page += text(72, 688, "[steps omitted]") + text(72, 676, "b = 2", font="F3")
    assert markdown(page) == "```\na = 1   # the first\n[steps omitted]\nb = 2\n```"


def test_a_name_that_ends_a_sentence_stays_out_of_the_code_under_it():
    page = text(72, 700, f"{PROSE}, {PROSE.lower()}, says") + text(72, 688, "tide.table.", font="F3")
    found = markdown(page, column(72, 670, "a = 1", "b = 2", font="F3"))
    assert found.endswith("says tide.table.\n\n```\na = 1\nb = 2\n```")


def test_a_number_that_opens_a_line_within_a_sentence_starts_no_list():
    found = markdown(column(72, 700, f"{PROSE}, {PROSE.lower()}, with status", "127. It then stops."))
    assert "with status 127. It then stops." in found


def test_a_large_title_beside_the_text_is_not_read_across():
    page = text(40, 700, "Tide", 26, "F2") + text(40, 676, "notes", 26, "F2")
    found = markdown(page, column(200, 712, PROSE, *[PROSE.lower()] * 7))
    assert found.startswith("# Tide notes\n\nThe tide")


def test_a_line_of_code_that_sphinx_wrapped_is_one_line_again():
    page = text(72, 700, "tar -xf example_1.0.", font="F3") + text(72, 688, ",", 5)
    page += text(73.5, 688, "\\256", 5, "F4") + text(79, 688, "tar.gz", font="F3")
    assert markdown(page) == "```\ntar -xf example_1.0.tar.gz\n```"


def test_a_thick_line_strikes_out_large_text_and_a_highlight_strikes_out_nothing():
    assert markdown(text(72, 700, "100", 40), "2.5 w 72 712 m 139 712 l S") == "~~100~~"
    assert markdown(text(72, 700, "100 euros"), "72 700 44 6 re f") == "100 euros"


@pytest.mark.parametrize("heads", [("For", "Against"), ("Arguments for the plan", "Arguments against it")])
@pytest.mark.parametrize("is_drawn", [False, True])
def test_lists_side_by_side_on_a_slide_are_read_in_turn_under_its_title(heads, is_drawn):
    drawing, expected = text(280, 740, "Vote", size=30), ["Vote"]
    for x, head, names in zip((40, 320), heads, (("Ann", "Bob", "Cy"), ("Dee", "Ed", "Flo")), strict=True):
        drawing += text(x, 680, head, size=18, font="F2")
        for y, name in zip((652, 626, 600), names, strict=True):
            drawing += f"{x} {y + 3} 5 5 re f " if is_drawn else text(x, y, "\\267", size=18)
            drawing += text(x + 18, y, name, size=18)
        expected += [head, *(f"- {name}" for name in names)]
    assert [line.lstrip("# ") for line in markdown(drawing).split("\n") if line] == expected


def test_a_short_title_over_the_second_column_of_a_slide_comes_first():
    columns = column(40, 680, PROSE, f"{PROSE}.") + column(320, 680, "Then it turns.")
    assert markdown(text(300, 740, "Tides", size=30), columns).startswith("# Tides")


def test_a_list_in_the_next_column_is_not_nested():
    lists = (column(x, 700, f"\\267 {PROSE}", f"\\267 {PROSE}") for x in (40, 320))
    assert [line for line in markdown(*lists).split("\n") if line] == [f"- {PROSE}"] * 4


def test_code_keeps_its_indent_after_several_blank_lines():
    code = column(72, 700, "def f():", font="F3") + column(96, 652, "return 1", font="F3")
    assert re.fullmatch(r"```\ndef f\(\):\n+    return 1\n```", markdown(code))
