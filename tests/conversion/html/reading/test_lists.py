import pytest

from tests.conversion.html.pages import markdown


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<ul><li>a</li><ul><li>b</li><ul><li>c</ul></ul><li>d</ul>", "- a\n  - b\n    - c\n- d"),
        ("<ol><li>a</li><ol><li>b</ol><li>c</ol>", "1. a\n   1. b\n2. c"),
        ("<ul><ul><li>a</ul></ul>", "- a"),
        ("<ol type=a start=26><li>x<li>y</ol>", "- z. x\n- aa. y"),
        ("<ol type=I><li>x<li value=9>y<li>z</ol>", "- I. x\n- IX. y\n- X. z"),
        ("<ol style='list-style: lower-roman inside'><li>x<li>y</ol>", "- i. x\n- ii. y"),
        ("<style>ol ol{list-style-type:upper-alpha}</style><ol><li>x<ol><li>y</ol></ol>", "1. x\n   - A. y"),
        ("<ol class='loweralpha simple'><li><p>x<p>y</ol>", "- a. x\n\n  y"),
        ("<ol reversed><li>x<li>y<li>z</ol>", "3. x\n2. y\n1. z"),
        ("<ol reversed start=10><li>x<li>y</ol>", "10. x\n9. y"),
        ("<ol start=-1><li>x<li>y</ol>", "- -1. x\n0. y"),
        ("<table><tr><th>h<tr><td><ol type=a><li>x<li>y</ol></table>", "| h |\n| --- |\n| a. x; b. y |"),
    ],
)
def test_lists_keep_their_nesting_and_their_marks(html, expected):
    assert markdown(html) == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<ol style='list-style-type:lower-greek' start=24><li>a<li>b</ol>", "- ω. a\n- αα. b"),
        (
            "<style>ol{list-style:cjk-ideographic inside}</style><ol start=10><li>a<li>b</ol>",
            "- 十. a\n- 十一. b",
        ),
        ("<ol style='list-style:katakana-iroha'><li>a<li>b</ol>", "- イ. a\n- ロ. b"),
        ("<ol style='list-style:hebrew' start=15><li>a</ol>", "- טו. a"),
        ("<ol style='list-style:thai' start=12><li>a</ol>", "12. a"),
        ("<ol style='list-style:hebrew' start=100><li>a</ol>", "100. a"),
        ("<ol class=hebrew id=verses><li>a</ol>", "1. a"),
    ],
)
def test_other_systems_of_numbers_keep_their_marks(html, expected):
    assert markdown(html) == expected


def test_a_picture_that_shows_nothing_does_not_take_its_items_number():
    assert markdown("<ol><li><img src='blob:1'><p>Moor</p><li>Sail</ol>") == "1. Moor\n2. Sail"
