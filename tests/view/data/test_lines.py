import csv
import io
import random

import pytest

from fetchwell.core.document import Document
from tests.view.pages import codes, read

TOWNS = "town,opened,berths\n" + "".join(f"Town{n},{1900 + n % 90},{n * 7}\n" for n in range(3000))


def table(text=TOWNS):
    return Document(text, format="csv")


@pytest.mark.parametrize("view", ["find", "query"])
def test_a_row_comes_whole_under_its_header(view):
    header, row, *_ = read(table(), **{view: "Town1500"}).passages
    assert (header.text, row.text, row.anchor) == ("town,opened,berths", "Town1500,1960,10500", "L1502")
    assert read(table(), section=row.anchor).content == f"{row.text}\n"


def test_the_header_comes_once():
    assert read(table(), find="Town150").content.count("town,opened") == 1


@pytest.mark.parametrize(
    "opening", ["sep=;\n", "# Exported, as asked\n\n", "Harbours, by depth\n", "Harbours;\n;\n"]
)
def test_lines_above_the_header_are_passed_over(opening):
    assert (
        read(table(f"{opening}town;depth\nAyr;3,5\nRye;2,5\n"), find="Rye").passages[0].text == "town;depth"
    )


def test_later_windows_start_at_a_row_and_quote_the_header():
    second = read(table(), offset=read(table(), max_chars=500).next_offset, max_chars=500)
    assert (second.content[:4], second.notes[0].quote) == ("Town", "town,opened,berths")


@pytest.mark.parametrize("seed", range(15))
def test_rows_agree_with_a_parser(seed):
    chance = random.Random(seed)
    values = ["", "a b", 'say "hi"', "two\nlines", "1,5", "x;y", "é", "\n\n"]
    rows = [["id", "one", "two"], *([f"key{n}x", *chance.choices(values, k=2)] for n in range(20))]
    style = {"delimiter": chance.choice(",;\t|"), "lineterminator": chance.choice(["\n", "\r\n"])}
    file = io.StringIO()
    csv.writer(file, **style).writerows(rows)
    for row in rows[1:]:
        passages = read(table(file.getvalue()), find=row[0]).passages
        assert [next(csv.reader(io.StringIO(each.text), **style)) for each in passages] == [rows[0], row]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("view", ["find", "query"])
def test_a_match_in_a_log_has_its_line_numbers(view, newline):
    lines = [f"12:00 INFO request {n} served" for n in range(3000)]
    lines[2499] = "12:01 ERROR disk full"
    log = Document(newline.join(lines))
    passage = read(log, **{view: "disk full"}).passages[0]
    assert lines[2499] in passage.text
    assert read(log, section=passage.anchor).content.rstrip() == passage.text
    assert read(log, section="L2500").content == lines[2499] + newline


def test_a_line_past_the_end():
    result = read(Document("a\nb\n"), section="L3-L9")
    assert (codes(result), "the last is L2" in result.notes[0].message) == (["no_such_section"], True)


@pytest.mark.parametrize("title", ["", "Sales,,,\n", ",,,Page 1\n"])
@pytest.mark.parametrize(
    "header", [",,2023,2024", '"","","2023","2024"', ",,,Total,Share", ",,Sold,Kept\n,,2023,2024"]
)
def test_a_header_with_empty_corner_cells(title, header):
    text = f"{title}{header}\nEU,France,10,11\n,Spain,20,21\nEU,Italy,5,6\nAsia,Japan,30,31\n"
    assert [each.text for each in read(table(text), find="Japan").passages] == [header, "Asia,Japan,30,31"]


@pytest.mark.parametrize("rest", ["a,1\nb,2\nc,3\n", ",1\n,2\n,3\n,4\n"])
def test_a_narrow_table_with_an_unnamed_first_column(rest):
    assert read(table(f",count\n{rest}Japan,9\n"), find="Japan").passages[0].text == ",count"
