"""Boilerplate is deferred in the first pass. That must never change what the page says."""

import random
from dataclasses import replace

import pytest

from fetchwell.conversion.html.page import HtmlPage
from fetchwell.conversion.html.reading import boilerplate
from fetchwell.conversion.html.reading.reader import Reader
from fetchwell.conversion.writing.urls import Links
from fetchwell.core.body import ConversionOptions
from tests.conversion.html.pages import URL, links, prose, site, whole
from tests.conversion.html.test_properties import SOUP, block, phrase

PLACES = links("North", "South", "East", "West")


def deferred(html):
    page = HtmlPage(html, URL, ConversionOptions())
    return [piece.text for piece in page.layout.pieces if piece.expand]


def random_menu(rng):
    extras = [
        "",
        "",
        "<ul><li><a href=/in>in</a></ul>",
        "<img src=i.png alt=i>",
        "<p hidden>no</p>",
        "<h3>T</h3>",
    ]
    items = "".join(
        f"<li id=i{rng.randrange(9)}><a href=/{n}>Entry {phrase(rng, 3)}</a>{rng.choice(extras)}"
        for n in range(rng.randint(3, 7))
    )
    icons = "<a href=/i><i class=material-icons>home</i></a>" * 4
    tag = rng.choice(["nav", "footer", "header", "aside", "div class=menu", "div class=modal", "form", "div"])
    return f"<{tag}>{f'<ul>{items}</ul>' if rng.random() < 0.9 else icons}</{tag.split()[0]}>"


def random_page(rng):
    def soup(rng):
        return "".join(rng.choices(SOUP, k=6))

    makers = rng.choices([random_menu, block, lambda _: prose(1), soup], [4, 3, 2, 1], k=8)
    parts = [make(rng) for make in makers]
    if rng.random() < 0.4:
        return "".join(parts)
    return site("".join(parts[:5])).replace(
        '<div class="columns">', f'{"".join(parts[5:])}<div class="columns">'
    )


@pytest.mark.parametrize("seed", range(4))
def test_the_main_content_is_the_same_whether_or_not_the_rest_is_written(seed):
    rng = random.Random(seed)
    for _ in range(40):
        html, options = random_page(rng), {"links": rng.random() < 0.8}
        alone, cut = whole(html, main_only=True, **options), whole(html, **options).main_content()
        assert vars(alone) == vars(replace(cut, full=None)), html


@pytest.mark.parametrize("seed", range(2))
def test_the_whole_page_is_what_one_pass_would_write(seed, monkeypatch):
    rng = random.Random(seed)
    pages = [random_menu(rng) + block(rng) + random_menu(rng) + random_menu(rng) for _ in range(40)]
    in_two_passes = [whole(html).markdown for html in pages]
    assert sum(bool(deferred(html)) for html in pages) > 20
    monkeypatch.setattr(boilerplate, "_may_defer", lambda reader, element: False)
    assert [whole(html).markdown for html in pages] == in_two_passes


def test_a_dropped_menu_is_not_read_for_the_main_content(monkeypatch):
    html = site(f"<h1>The harbour wall</h1>{prose()}")
    assert "- [Walks](https://site.example/walks)" in whole(html).markdown
    monkeypatch.setattr(Reader, "read_deferred", lambda *_: pytest.fail("a menu was read"))
    assert "Masons cut" in whole(html, main_only=True).markdown


def test_only_the_links_of_returned_blocks_are_resolved(monkeypatch):
    resolved, target = [], Links.target
    monkeypatch.setattr(
        Links, "target", lambda links, reference: resolved.append(reference) or target(links, reference)
    )
    advert = "<div class=ad-slot><a href=/boats>Buy boats</a><img src=/boat.png></div>"
    html = f"<main><h1>Tides</h1>{prose()}<p>See the <a href=/table>table</a>.</p></main>{advert}"
    assert "Buy boats" not in whole(html, main_only=True).markdown
    assert resolved == ["/table"]


def test_a_list_of_links_that_is_kept_has_its_items():
    html = f"<h1>Berths</h1>{PLACES.replace('menu', 'berths')}"
    assert deferred(html) == ["North South East West"]
    assert "- [North](https://site.example/north)\n- [South]" in whole(html, main_only=True).markdown


def test_what_no_reader_sees_is_no_part_of_a_menus_text():
    unseen = "<script>track()</script><p hidden>Later</p><svg><title>Logo</title></svg>"
    assert deferred(f"<nav><div>{unseen}</div>{PLACES}</nav>") == ["North South East West"]


@pytest.mark.parametrize("content", ["<h1>Tides</h1>", "<pre>ebb</pre>", prose(1)])
def test_a_nav_that_holds_content_is_deferred_only_in_part(content):
    assert deferred(f"<nav>{PLACES}{content}") == ["North South East West"]


def test_links_in_an_article_and_headlines_are_read_one_by_one():
    headlines = links(*(f"The harbour wall was rebuilt in stages, part {n}" for n in range(4)))
    assert not deferred(f"<article>{PLACES}</article>{headlines}")


SIDEBAR = f"<div class=sidebar><h3>About</h3>{prose(2)}{PLACES}</div>"


def test_named_boilerplate_beside_a_titled_main_is_one_piece_whatever_its_length():
    (text,) = deferred(
        f"<main><h1>Tides</h1>{prose() * 3}</main>{SIDEBAR.replace('<h3>', prose(3) + '<h3>')}"
    )
    assert "Masons cut" in text


@pytest.mark.parametrize(
    ("opening", "name", "times"),
    [
        ("", "menu", 1),
        ("", "search-results", 3),
        (prose(), "search-results", 1),
        (prose(), "cookie-policy", 4),
    ],
)
def test_content_beside_a_main_that_holds_only_the_opening_is_kept(opening, name, times):
    parts = f"<div><h2>Part</h2><ul><li><b>Soup</b> £5<li><b>Pie</b> £9</ul>{prose(2)}</div>" * times
    html = f"<main><h1>Harbour cafe</h1>{opening}</main><div class={name}>{parts}</div>"
    assert "**Pie** £9" in whole(html, main_only=True).markdown


def test_prose_in_a_sidebar_is_read_piece_by_piece_where_no_main_is_declared():
    html = f"<h1>Tides</h1>{SIDEBAR.replace('<h3>', prose(3) + '<h3>')}"
    assert deferred(html) == ["North South East West"]


@pytest.mark.parametrize(
    "opening",
    [
        "<div class=has-sidebar>",
        "<div class=card-header>",
        "<article><header>",
        "<div class=section-header>",
        "<div class=section id=cookie-header><h2>The Cookie header</h2>",
        "<div class=comment><footer>",
    ],
)
def test_a_part_of_the_content_is_not_deferred_for_its_name(opening):
    assert not deferred(f"<h1>Tides</h1>{opening}{'<p><b>tern</b> wrote</p>' * 5}")


def test_a_header_and_a_footer_alone_do_not_pass_for_a_pages_content():
    boilerplate = "".join(
        f"<div class=top-{name}><p>Coast Notes</p>{PLACES}</div>" for name in ("header", "footer")
    )
    html = f"{boilerplate}<script></script><div style='display:none'>{prose()}</div>"
    document = whole(html, main_only=True)
    assert [note.code for note in document.notes] == ["recovered"]
    assert "Masons cut" in document.markdown
    assert "North" not in document.markdown


def test_a_footer_keeps_the_footnote_that_the_text_cites():
    text = '<p>Granite<sup><a href="#fn1">1</a></sup> was used.</p>'
    html = f'{text}<footer>{PLACES}<p id="fn1">Cut inland.</p></footer>'
    assert whole(html, main_only=True).markdown.endswith("[^1]: Cut inland.")


def test_an_anchor_before_a_menu_leads_to_its_first_item():
    assert whole(f'<p>Text</p><nav id="places">{PLACES}</nav>').blocks[1].anchors == ("places",)


def test_a_menu_too_deep_for_the_stack_is_still_read():
    html = f"<nav>{'<div>' * 480}{'<a href=/a>Tides</a> ' * 4}"
    assert whole(html).markdown.count("[Tides]") == 4
