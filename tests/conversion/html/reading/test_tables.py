import pytest

from tests.conversion.html.pages import main, markdown, prose, site, whole


def test_a_data_table_is_one_grid():
    document = whole(
        "<table><caption>Sizes</caption><tr><th>Name<th>Use<tr><td><code>a|b</code><td><p>One<p>two<br>three</table>"
    )
    assert document.markdown == "Sizes\n\n| Name | Use |\n| --- | --- |\n| `a\\|b` | One two three |"
    assert [block.kind for block in document.blocks] == ["text", "table"]


def test_spans_are_expanded_so_that_columns_align():
    html = """<table><tr><th rowspan=2>Region<th colspan=2>Sales<tr><th>Q1<th>Q2
        <tr><th rowspan=2>North<td>1<td>2<tr><td>3<td>4<tr><th>South<td colspan=2>none</table>"""
    assert markdown(html).splitlines() == [
        "| Region | Sales Q1 | Sales Q2 |",
        "| --- | --- | --- |",
        "| North | 1 | 2 |",
        "| North | 3 | 4 |",
        "| South | none | none |",
    ]


def test_a_table_of_labelled_rows_gets_a_blank_header():
    html = "<table><tr><th>Born<td>1815<tr><th>Died<td>1852</table>"
    assert markdown(html) == "|  |  |\n| --- | --- |\n| Born | 1815 |\n| Died | 1852 |"


def test_a_single_column_under_a_header_is_a_grid():
    assert markdown("<table><tr><th>Name<tr><td>Ada</table>") == "| Name |\n| --- |\n| Ada |"


def test_huge_spans_are_clamped():
    html = '<table><tr><th>a<th>b<tr><td colspan="1000000000" rowspan="1000000000">wide<tr><td>after</table>'
    assert "wide" in markdown(html)
    assert "after" in markdown(html)
    assert len(markdown(html)) < 200


def test_one_wide_row_does_not_pad_all_the_others():
    html = f"<table><tr>{'<th>h' * 1000}{'<tr><td>a<td>b' * 1000}</table>"
    assert len(markdown(html)) < len(html)


def test_a_huge_table_is_written_as_several_under_the_same_header(monkeypatch):
    monkeypatch.setattr("fetchwell.conversion.html.reading.tables._MAX_PIECES", 3)
    html = "<table><tr><th>a<th>b<tr><td>1<td>2<tr><td>3<td>4<tr><td>5<td>6</table>"
    header = "| a | b |\n| --- | --- |\n"
    assert markdown(html) == f"{header}| 1 | 2 |\n\n{header}| 3 | 4 |\n| 5 | 6 |"
    assert "| 5 | 6 |" in main(site(prose() + html)).markdown


def test_layout_tables_are_unwrapped():
    html = (
        f"<table><tr><td><a href='/'>Home</a><td><h1>Title</h1>{prose()}<table><tr><td>a<td>b</table></table>"
    )
    assert "\n# Title\n" in markdown(html)
    assert markdown(html).endswith("\n\n| a | b |\n| --- | --- |")


def test_cells_that_hold_code_blocks_are_written_row_by_row():
    html = "<table><tr><th>Task<th>Code<tr><td>Loop<td><pre>for a in b:\n    c</pre></table>"
    assert markdown(html) == "Task\n\nCode\n\nTask: Loop\n\nCode:\n```\nfor a in b:\n    c\n```"


def rows_of(html):
    return [line[2:-2].split(" | ") for line in markdown(html).splitlines() if "---" not in line]


def test_an_aria_table_is_a_grid():
    html = """<div role=grid><div role=rowgroup><div role=row>
        <b role=columnheader>a</b><i role=columnheader>b</i>
        </div></div><div role=row><span role=gridcell></span><span role=gridcell>2</span></div>
        <a role=row><div role=cell aria-colspan=2>3</div></a></div>"""
    assert rows_of(html) == [["a", "b"], ["", "2"], ["3", ""]]


@pytest.mark.parametrize(
    ("icon", "name"),
    [
        ("<svg aria-hidden=true></svg><span class=sr-only>Included</span>", "Included"),
        ("<svg aria-label=Yes></svg>", "Yes"),
        ("<svg><title>No</title></svg>", "No"),
        ("<i class=icon title=Partly></i>", "Partly"),
        ("<span style='position:absolute;left:-9999px'>Yes</span>", "Yes"),
        ("<i class='fa-solid fa-check'></i>", "✓"),
        ("<svg class='lucide lucide-x'></svg>", "✗"),
        ("<svg><use href='/sprite.svg#icon-check'/></svg>", "✓"),
        ("<span class=material-icons>close</span>", "✗"),
        ("<svg><path d='M1 6l4 4 8-9'/></svg>", "(icon 1)"),
        ("<input type=checkbox checked disabled>", "✓"),
        (f"<span class=sr-only>{'long ' * 20}</span>", "long " * 7 + "long…"),
        ("<span hidden>Secret</span><i hidden class=fa-check></i>", ""),
        ("5<span class=sr-only>Secret</span>", "5"),
    ],
)
def test_a_cell_that_shows_only_an_icon_has_its_name(icon, name):
    assert rows_of(f"<table><tr><th>a<th>b<th>c<tr><td>x<td>{icon}<td>z</table>")[1] == ["x", name, "z"]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("<tr><td>1<td style='visibility:hidden'>-<td>3", [["1", "", "3"]]),
        ("<tr><td hidden>-<td>2<td>3", [["", "2", "3"]]),
        ("<tr><td>1<td hidden>for phones<td>2<td>3", [["1", "2", "3"]]),
        ("<tr><td rowspan=2>1<td>2<td>3<tr><td hidden>-<td>5<td>6", [["1", "2", "3"], ["1", "5", "6"]]),
        ("<tr><td rowspan=2>1<td>2<td>3<tr><td><td><tr><td>7<td>8<td>9", [["1", "2", "3"], ["7", "8", "9"]]),
        ("<tr><td>1<td>2<td rowspan=2>3<tr><td>4", [["1", "2", "3"], ["4", "", "3"]]),
        (
            "<tbody><tr><td rowspan=0>1<td>2<td>3<tbody><tr><td>4<td>5<td>6",
            [["1", "2", "3"], ["4", "5", "6"]],
        ),
        ("<tr><td rowspan=150>1<td>2<td>3" + "<tr><td>2<td>3" * 149, [["1", "2", "3"]] * 150),
    ],
    ids=range(8),
)
def test_an_invisible_cell_or_a_long_span_shifts_nothing(rows, expected):
    assert rows_of(f"<table><tr><th>a<th>b<th>c{rows}</table>") == [["a", "b", "c"], *expected]


def test_a_hidden_column_goes_and_wide_spans_stay_aligned():
    assert rows_of("<table><tr><th>a<th hidden>id<th>c<tr><td>1<td hidden>7<td>3</table>") == [
        ["a", "c"],
        ["1", "3"],
    ]
    wide = (
        "<table><tr><th colspan=6>a<th colspan=6>b<tr><td colspan=3>1<td colspan=3>2<td colspan=6>3</table>"
    )
    assert rows_of(wide) == [["a", "a", "b"], ["1", "2", "3"]]


@pytest.mark.parametrize(
    "html",
    [
        "<table><tr><td><img src=/a.png><td>One<tr><td><img src=/b.png><td>Two</table>",
        "<table><tr><td>Menu<td><p>One<p>Two</table>",
        "<table id=post12><tr><td>Ada<td>Today<tr><td>Member<td><p>One<p>Two</table>",
    ],
)
def test_a_layout_table_is_no_grid(html):
    assert "|" not in markdown(html)


def test_the_rest_of_an_endless_row_stands_under_no_header(monkeypatch):
    monkeypatch.setattr("fetchwell.conversion.html.reading.tables._MAX_COLUMNS", 3)
    html = "<table><tr><th>a<th>b<tr><td>1<td>2<td>3<td>4<td>5</table>"
    assert markdown(html) == "| a | b |  |\n| --- | --- | --- |\n| 1 | 2 | 3 |\n\n| 4 | 5 |\n| --- | --- |"


def cells(role, *texts):
    return "".join(f"<div role={role}>{text}</div>" for text in texts)


def test_cells_with_no_rows_stay_blocks():
    assert markdown(f"<div role=grid>{cells('gridcell', 1, 2, 3)}</div>") == "1\n\n2\n\n3"


def test_the_cross_that_closes_a_notice_is_no_value():
    html = "<table><tr><td>We use cookies.<td><span class=close onclick='shut()'></span></table>"
    assert markdown(html) == "We use cookies."


def test_boxes_named_as_rows_are_no_grid_where_most_have_one_child():
    rows = ("<p>Wiring</p>", "<p>Fuse</p><p>a note</p>", "<p>Lamp</p>", "<p>Fan</p><p>a note</p>")
    html = "".join(f"<div class=table-row>{row}</div>" for row in rows)
    assert "|" not in markdown(f"<div class=price-table>{html}</div>")


def test_cells_inside_a_heading_are_part_of_it():
    html = f"<div role=grid><div role=row><h2>{cells('cell', 'a', 'b', 'c')}</h2></div></div>"
    assert markdown(html) == "## a b c"
