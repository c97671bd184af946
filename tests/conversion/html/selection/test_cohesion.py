"""Each rule is given scores of the test's own, so that these tests hold for any model."""

import pytest

from tests.conversion.html.pages import SENTENCES, prose
from tests.conversion.html.selection.scored import kept_when, site

FIRST, LAST = f"<p>{SENTENCES[0]}</p>", f"<p>{SENTENCES[1]}</p>"
LONG_ROWS = "".join(
    f"<tr><td>Pier {n}<td><table><tr><td>day<td>{n}<tr><td>night<td>six</table>" for n in range(9)
)


def test_a_mostly_kept_list_has_no_holes_and_a_mostly_dropped_one_is_not_brought_back():
    def entries(name):
        return "<ul>" + "".join(f"<li><a href='/{n}'>{name} {n}</a></li>" for n in range(6)) + "</ul>"

    chosen = ("Entry 1", "Entry 2", "Entry 4", "Other 0")
    text = kept_when(site(entries("Entry") + entries("Other")), *chosen)
    assert all(f"Entry {n}" in text for n in range(6))
    assert "Other 1" not in text


@pytest.mark.parametrize(
    ("between", "expected"),
    [
        (f"<table><tr><th>Pier<th>Fees{LONG_ROWS}</table>", "Pier 8"),
        (
            "<div class='options'><dl>"
            + "".join(f"<dt>-{n}<dd>Says {n}." for n in "abcdefghijklmnopqrst")
            + "</dl></div>",
            "Says k.",
        ),
        ("<div class='box'><p><a href='/api'>Gate</a></p></div>", "Gate"),
        ("<ul>" + "".join(f"<li><a href='/{n}'>Chapter {n}</a>" for n in range(40)) + "</ul>", "Chapter 39"),
    ],
)
def test_nothing_vanishes_from_between_kept_blocks(between, expected):
    assert expected in kept_when(site(FIRST + between + LAST), *SENTENCES[:2])


@pytest.mark.parametrize(
    "between",
    [
        "<div class='ad-slot'>Buy boats</div>",
        "<p>Advertisement</p>",
        "<div><button>Buy boats</button></div>",
        "<div class='more'>" + "<div><a href='/a'>Buy boats at the spring fair</a></div>" * 20 + "</div>",
    ],
)
def test_adverts_controls_and_whole_parts_between_kept_blocks_go(between):
    assert kept_when(site(FIRST + between + LAST), *SENTENCES[:2]) == f"{SENTENCES[0]}\n\n{SENTENCES[1]}"


@pytest.mark.parametrize(
    ("html", "chosen", "expected"),
    [
        ("<p>The reference is at:</p><p><a href='/api'>Gate</a></p>", "The reference", "Gate"),
        ("<p>Bring these:</p><ul><li>Oars<li>Rope<li>Flares</ul>", "Bring", "Flares"),
        ("<p>The film shows it:</p><video src='/gate.mp4' title='Gate'></video>", "The film", "gate.mp4"),
        ("<dl><dt>Fee<dd>Forty<dt>Area<dd>North<dt>Kind<dd>Loan</dl>", "Kind", "Loan"),
        ("<dl><dt>Fee<dd>Forty<dt>Area<dd>North<dt>Kind<dd>Loan</dl>", "Loan", "Kind"),
        ("<div class='spec'><div>SKU</div><div>84213</div></div>", "SKU", "84213"),
        ("<div class='name'>tides.toml</div><pre>zone = 1</pre>", "zone", "tides.toml"),
        (f"<details><summary>Why</summary>{FIRST}</details>", SENTENCES[0], "Why"),
        (f"<h2>Use</h2>{FIRST}<pre>run()</pre>", SENTENCES[0], "## Use"),
        (f"<h2>Use</h2>{FIRST}<pre>run()</pre>", SENTENCES[0], "run()"),
        (f"<article><h2>Wall reopens</h2><p>Posted today</p>{FIRST}</article>", SENTENCES[0], "Wall reopens"),
        (f"<h1>The harbour wall</h1><p>Length 410 m</p>{FIRST}", SENTENCES[0], "Length 410 m"),
    ],
)
def test_text_keeps_what_gives_it_meaning(html, chosen, expected):
    assert expected in kept_when(site(html), chosen)


def test_a_page_that_the_network_is_unsure_of_keeps_all_but_its_boilerplate():
    text = kept_when(site(prose(3)))
    assert SENTENCES[0] in text
    assert "All rights reserved" not in text


def test_a_picture_stays_although_the_label_of_an_advert_before_it_goes():
    between = "<div class='ad-slot'>Advertisement</div><figure><img src='/wall.jpg' alt='The wall'></figure>"
    text = kept_when(site(FIRST + between + LAST), *SENTENCES[:2])
    assert text == f"{SENTENCES[0]}\n\n![The wall](https://site.example/wall.jpg)\n\n{SENTENCES[1]}"


@pytest.mark.parametrize(
    "overload",
    [
        "<li><div class='tsd-signature'>{}</div><div class='tsd-description'>{}</div></li>",
        "<li class='tsd-signature'>{}</li><li class='tsd-description'>{}</li>",
    ],
)
def test_each_overload_is_kept_with_its_description_but_not_what_follows_it(overload):
    signature = "retry(count: <a href='/n'>Count</a>,<br>&nbsp;&nbsp;delay{}?: number)"
    description = "<h4>Parameters</h4><ul><li><code class='tsd-tag'>Optional</code>delay{}</li></ul>"
    overloads = "".join(overload.format(signature.format(n), description.format(n)) for n in range(2))
    text = kept_when(site(f"{FIRST}{LAST}<div><ul>{overloads}</ul></div><p>Buy boats</p>"), SENTENCES[0])
    for n in range(2):
        assert f"`retry(count: Count, delay{n}?: number)`\n\n#### Parameters\n\n- Optional delay{n}" in text
    assert "Buy boats" not in text


def test_a_term_in_code_is_not_kept_as_a_signature():
    others = "<div><dl><dt><code>boats</code><dd>Buy boats</dl></div>"
    assert "boats" not in kept_when(site(FIRST + LAST + others), SENTENCES[0])
