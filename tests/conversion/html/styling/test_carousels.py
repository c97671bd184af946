"""Hidden boxes that stay because they are slides of a carousel, or answers in a list of questions."""

import pytest

from tests.conversion.html.pages import markdown

SCRIPT = "<script src=site.js></script>"
PAIRS = (("When is high tide?", "At noon."), ("May I swim?", "Only in summer."))
HIDE = 'style="display:none"'


def second_box(first, second):
    boxes = f"<div class='{first}'>High tide</div><div class='{second}'>Low tide</div>"
    return markdown(f"<style>div + div{{display:none}}</style>{SCRIPT}{boxes}")


def repeated(item, pairs=PAIRS):
    return markdown("<h1>Harbour</h1>" + "".join(item.format(q=q, a=a) for q, a in pairs))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("quote active", "quote"),
        ("quote", "quote quote--next"),
        ("quote quote-1", "quote quote-2"),
        ("story1", "story2"),
        ("recipe-step intro", "recipe-step later"),
        ("sc-91afc396-8 wsJXF", "sc-91afc396-8 dnyjRZ"),
    ],
)
def test_a_box_that_differs_from_its_sibling_by_a_number_or_a_state_stays(first, second):
    assert second_box(first, second) == "High tide\n\nLow tide"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("row", "row template"),
        ("row banner", "row cards"),
        ("field field-email", "field field-honeypot"),
        ("active", "off"),
        ("sc-91afc396-8 wsJXF", "sc-91afc396-13 wsJXF"),
    ],
)
def test_a_shared_class_alone_makes_no_series(first, second):
    assert second_box(first, second) == "High tide"


@pytest.mark.parametrize(
    "item",
    [
        f"<div><h3>{{q}}<span></span></h3><div class=content {HIDE}><p>{{a}}</div></div>",
        "<div><div><div><b>{q}</b><i>+</i></div><div style='visibility:hidden'>{a}</div></div></div>",
        "<h3>{q}</h3><p hidden>{a}</p>",
        "<dl><dt>{q}<dd class=d-none>{a}</dl>",
        "<li><a href=#>{q}</a><div style='height:0;overflow:hidden'>{a}</div></li>",
        "<style>.text{{display:none}}</style><section><h4>{q}</h4><div class=text>{a}</div></section>",
    ],
)
def test_hidden_answers_stay_only_where_the_shape_repeats(item):
    text = repeated(item)
    assert "At noon." in text
    assert "Only in summer." in text
    assert "At noon." not in repeated(item, PAIRS[:1])


def test_an_item_among_questions_need_not_be_one():
    assert "Free." in repeated(f"<h3>{{q}}</h3><div {HIDE}>{{a}}</div>", (*PAIRS, ("Parking", "Free.")))


def test_other_scripts_have_their_own_question_marks():
    pairs = (("满潮是几点\uff1f", "中午。"), ("متى المد\u061f", "ظهرا"))
    assert "中午。" in repeated(f"<h3>{{q}}</h3><div {HIDE}>{{a}}</div>", pairs)


@pytest.mark.parametrize(
    "item",
    [
        f"<div><h3>Tides</h3><div {HIDE}>{{a}}</div></div>",
        f"<div><h3 {HIDE}>{{q}}</h3><div {HIDE}>{{a}}</div></div>",
        f"<div><label>{{q}}</label><div {HIDE}>{{a}}</div></div>",
        f"<div><p>{{q}} <input></p><div {HIDE}>{{a}}</div></div>",
        f"<div><p>{{q}}</p><div class=field-error {HIDE}>{{a}}</div></div>",
        "<div><h3>{q}</h3><div style='position:absolute;left:-9999px'>{a}</div></div>",
        "<div><h3>{q}</h3><div class=sr-only>{a}</div></div>",
    ],
)
def test_other_repeated_hidden_boxes_are_left_out(item):
    assert "At noon." not in repeated(item)
