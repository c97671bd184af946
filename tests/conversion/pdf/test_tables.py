import random

import pytest

from fetchwell.conversion.convert import convert, convert_body
from fetchwell.conversion.pdf.geometry import Rect
from fetchwell.conversion.pdf.glyphs import Font
from fetchwell.conversion.pdf.spans import span_in
from fetchwell.conversion.pdf.tables.cells import plain_text
from fetchwell.conversion.pdf.tables.missed_lines import complete_last_cell, with_header
from fetchwell.core.body import ConversionOptions
from tests.conversion.files import pdf, text

HEADER = ["Part", "Min", "Typ", "Max"]
ROWS = [["Supply", "1.8", "", "5.5"], ["Sleep", "", "0.4", ""], ["Leak", "-1", "", "1"]]


def drawn(rows, top=700, step=18, bold_header=True):
    return "".join(
        text(72 + 70 * x, top - step * y, cell, font="F2" if bold_header and not y else "F1")
        for y, row in enumerate(rows)
        for x, cell in enumerate(row)
        if cell
    )


def rules(rows, columns, top=713):
    level = [f"68 {top - 18 * y} m {68 + 70 * columns} {top - 18 * y} l " for y in range(rows + 1)]
    upright = [f"{68 + 70 * x} {top} m {68 + 70 * x} {top - 18 * rows} l " for x in range(columns + 1)]
    return "".join(level + upright) + "S "


def table_rows(markdown):
    lines = [line for line in markdown.split("\n") if line.startswith("|") and "---" not in line]
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]


def read(*pages):
    return convert(pdf(*pages)).markdown


@pytest.mark.parametrize("seed", range(12))
def test_every_value_stays_in_its_row_and_column(seed):
    chance = random.Random(seed)
    rows = [HEADER]
    for number in range(chance.randint(3, 12)):
        values = [str(chance.randint(1, 999)), chance.choice(["", "7"]), chance.choice(["", "Yes"])]
        rows.append([f"Row{number}", *chance.sample(values, 3)])
    drawing = (
        rules(len(rows), 4) + drawn(rows) if seed % 3 == 0 else drawn(rows, step=chance.choice([12, 18]))
    )
    assert table_rows(read(drawing)) == rows


def test_the_prose_around_a_table_stays_out_of_it():
    prose = "The host drains the buffer whenever it has time to spare."
    markdown = read(text(72, 714, prose) + drawn([HEADER, *ROWS]) + text(72, 630, prose))
    assert table_rows(markdown) == [HEADER, *ROWS]
    assert markdown.count(prose) == 2


def test_a_running_head_stays_out_of_a_table():
    head = text(40, 735, "22") + text(400, 735, "Field guide")
    assert table_rows(read(head + drawn([HEADER, *ROWS], step=13))) == [HEADER, *ROWS]


def test_a_wrapped_cell_is_one_cell():
    drawing = drawn([["Pin", "Name", "Use"], ["1", "VIN", "Input supply."]]) + text(
        212, 670, "Keep it short."
    )
    drawing += drawn([["2", "", "Not connected"]], top=652, bold_header=False)
    assert table_rows(read(drawing))[1:] == [
        ["1", "VIN", "Input supply. Keep it short."],
        ["2", "", "Not connected"],
    ]


def test_cells_that_span_rows_or_columns_are_repeated():
    drawing = text(72, 709, "Part", font="F2") + text(174, 718, "Input", font="F2")
    drawing += drawn([["", "Min", "Max"]]) + text(72, 673, "AX1")
    drawing += drawn([["", "3", "12"], ["", "4", "14"], ["AX2", "5", ""]], top=682, bold_header=False)
    assert table_rows(read(drawing)) == [
        ["Part", "Input", "Input"],
        ["Part", "Min", "Max"],
        ["AX1", "3", "12"],
        ["AX1", "4", "14"],
        ["AX2", "5", ""],
    ]


def test_a_table_that_lies_on_its_side():
    drawing = f"q 0 1 -1 0 792 0 cm {rules(4, 4)}{drawn([HEADER, *ROWS])} Q"
    assert table_rows(read(drawing)) == [HEADER, *ROWS]


def test_a_table_that_goes_on_over_a_page_keeps_its_header_in_a_page_range_too():
    first = rules(4, 4, top=133) + drawn([HEADER, *ROWS], top=120)
    content = pdf(first, rules(3, 4) + drawn(ROWS, bold_header=False))
    assert table_rows(convert(content).markdown) == [HEADER, *ROWS] * 2
    assert table_rows(convert_body(content, "", None, ConversionOptions(pages=(2, 2))).markdown) == [
        HEADER,
        *ROWS,
    ]


@pytest.mark.parametrize("shift", [0, 9])
def test_a_column_that_is_empty_on_a_later_page_keeps_its_place(shift):
    later = [["Idle", "", "2", "3"], ["Peak", "", "8", "9"]]
    first = rules(4, 4, top=133) + drawn([HEADER, *ROWS], top=120)
    second = f"{rules(2, 4)} 1 0 0 1 {shift} 0 cm {drawn(later, bold_header=False)}"
    # Columns that lie elsewhere are those of another table.
    expected = [list(filter(None, row)) for row in later] if shift else [HEADER, *later]
    assert table_rows(read(first, second)) == [HEADER, *ROWS, *expected]


def test_rows_with_no_rules_between_them_stay_apart():
    upright = "".join(f"{68 + 70 * x} 713 m {68 + 70 * x} 641 l " for x in range(5))
    level = "".join(f"68 {y} m 348 {y} l " for y in (713, 695, 641))
    assert table_rows(read(f"{upright}{level}S {drawn([HEADER, *ROWS])}")) == [HEADER, *ROWS]


@pytest.mark.parametrize("seed", range(4))
def test_no_word_is_lost_among_random_rules_and_cells(seed):
    chance = random.Random(seed)
    for _ in range(10):
        rows = [[f"w{y}x{x}" * (chance.random() < 0.7) for x in range(5)] for y in range(7)]
        strokes = [rule for rule in rules(7, 5).removesuffix("S ").split("l ")[:-1] if chance.random() < 0.6]
        markdown = read(
            "".join(f"{rule}l S " for rule in strokes) + drawn(rows, step=chance.choice([11, 18]))
        )
        assert not [word for row in rows for word in row if word not in markdown]


@pytest.mark.parametrize("title", ["Outputs", "Outputs, measured at room temperature"])
def test_a_title_between_tight_rows_keeps_the_columns(title):
    rows = [HEADER, *ROWS, [title], ["Drive", "2", "", "9"], ["Slew", "", "6", ""]]
    found = table_rows(read(drawn(rows, step=12)))
    assert found[:4] == rows[:4]
    assert found[4][0] == title
    assert found[5:] == rows[5:]


@pytest.mark.parametrize(
    ("rows", "font"),
    [
        ([[str(at), f"Part {at} . . . . . . . .", str(9 * at)] for at in range(1, 5)], "F1"),
        ([["mov", "eax,", str(at)] for at in range(4)], "F3"),
    ],
    ids=["contents", "code"],
)
def test_a_table_of_contents_and_code_are_no_tables_even_between_rules(rows, font):
    cells = (
        text(72 + 70 * x, 700 - 18 * y, cell, 7, font)
        for y, row in enumerate(rows)
        for x, cell in enumerate(row)
    )
    markdown = read(rules(4, 3) + "".join(cells))
    assert not table_rows(markdown) and rows[-1][-1] in markdown


def word(x, baseline, letters, bold=False):
    span = span_in(Rect(x, 0, x + 6 * len(letters), 0), letters, 10, baseline)
    span.font = Font(bold=bold)
    return span


def grid_of(rows):
    return [[[word(40 * x, 100 + 12 * y, cell)] for x, cell in enumerate(row)] for y, row in enumerate(rows)]


@pytest.mark.parametrize(
    ("names", "places", "bold", "is_header"),
    [
        ("Length Berths Fee", (0, 40, 80), True, True),
        ("Len No Fee", (0, 40, 80), False, True),
        ("Length Berths Fee", (0, 40, 80), False, False),
        ("Fees of the season", (0, 28, 44, 66), True, False),
    ],
    ids=["bold and in line", "far apart", "prose", "heading"],
)
def test_the_line_over_a_table_is_its_header_if_it_fits_the_columns(names, places, bold, is_header):
    line = [word(x, 86, name, bold) for x, name in zip(places, names.split(), strict=True)]
    first = with_header(grid_of([["9", "1", "40"], ["12", "2", "55"]]), line)[0]
    assert [plain_text(cell) for cell in first] == (names.split() if is_header else ["9", "1", "40"])


def test_the_last_cell_takes_its_further_lines_and_no_more():
    grid = grid_of([["-a", "All"], ["-q", "Says"]])
    grid[-1][-1].append(word(70, 112, "no"))
    complete_last_cell(grid, [word(40, 124, "more"), word(0, 136, "Prose")])
    assert plain_text(grid[-1][-1]) == "Says no more"


def test_one_ruled_column_is_a_table_and_a_boxed_note_is_not():
    rows = [["Berths"], ["North"], ["South"], ["Outer"]]
    assert table_rows(read(rules(4, 1) + drawn(rows))) == rows
    assert not table_rows(read(rules(2, 1) + drawn(rows[:2])))


def test_the_title_over_a_table_is_a_heading_where_there_is_no_prose():
    rows = [HEADER, *ROWS * 3]
    assert read(text(72, 730, "Supply limits", 20) + drawn(rows)).startswith("[Page 1]\n\n# Supply limits")
