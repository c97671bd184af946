import json
from html import escape

import pytest

from tests.conversion.html.pages import SENTENCES, codes, links, main, prose, site

TEXT = " ".join(SENTENCES)
ARTICLE = f"<h1>The harbour wall</h1>{prose(2)}"
STATE = json.dumps({"props": {"pageProps": {"id": "a1", "post": {"content": prose(1)}}}})
POSTS = json.dumps({"topic": json.dumps({"posts": [{"username": "ada", "cooked": prose(1)}]})})
FLIGHT = json.dumps("5:" + json.dumps(["$", "p", {"children": TEXT}]))
CARRIERS = {
    "streamed": '<!--$?--><template id="B:0"></template><p>Loading…</p><!--/$-->'
    f'<div hidden id="S:0">{ARTICLE}</div>',
    "streamed with no placeholder": f'<p>Loading…</p><div hidden id="S:0">{ARTICLE}</div>',
    "hidden until shown": f'<div style="display:none">{ARTICLE}</div><script src="show.js"></script>',
    "noscript": f'<div id="app"></div><noscript>{ARTICLE}</noscript>',
    "json-ld": f'<script type="application/ld+json">{json.dumps({"articleBody": TEXT})}</script>',
    "next": f'<div id="__next"></div><script id="__NEXT_DATA__" type="application/json">{STATE}</script>',
    "next flight": f"<script>self.__next_f.push([1,{FLIGHT}])</script>",
    "nuxt": f"<script>window.__NUXT__=(function(a){{return {{body:{json.dumps(TEXT)}}}}}(1))</script>",
    "discourse": f'<div hidden data-preloaded="{escape(POSTS)}"></div>',
}


@pytest.mark.parametrize("carrier", CARRIERS)
def test_content_that_the_html_carries_is_recovered_and_labelled(carrier):
    document = main(f"<title>The harbour wall</title><body><nav>{links('Home')}</nav>{CARRIERS[carrier]}")
    assert TEXT in document.markdown
    assert "Home" in document.full.markdown
    assert [note.code for note in document.notes] == ["recovered"]


def test_a_streamed_container_takes_the_place_of_its_fallback():
    assert "Loading" not in main("<body>" + CARRIERS["streamed"]).full.markdown


@pytest.mark.parametrize("carrier", sorted(set(CARRIERS) - {"streamed"}))
def test_nothing_is_recovered_on_a_page_that_has_content(carrier):
    own = (
        "<h1>Tides</h1>"
        + "<p>High water comes about fifty minutes later on each day than on the last.</p>" * 9
    )
    document = main(site(own + CARRIERS[carrier]))
    assert SENTENCES[0] not in document.full.markdown
    assert not document.notes


@pytest.mark.parametrize(
    ("title", "expected"),
    [("Wool rugs | Hearth", ["recovered", "needs_javascript"]), ("Delivery | Hearth", ["recovered"])],
)
def test_a_short_notice_in_a_scripts_data_does_not_pass_for_the_page(title, expected):
    notice = "Please note that delivery from Hearth takes longer over the holidays. " * 3
    state = json.dumps({"banner": {"text": notice}})
    html = f"<title>{title}</title><div id='__next'></div><script type='application/json'>{state}</script>"
    assert codes(html) == expected


LABELS = "".join(f"<div>{label}</div>" for label in ("About", "Careers", "Help", "Terms", "Press", "Gifts"))
SKELETON = '<div class="Skeleton-line"></div>' * 3
SIGN_IN = '<form><label>Email</label><input name="u"><input type="password"><button>Continue</button></form>'


@pytest.mark.parametrize(
    ("html", "code"),
    [
        ('<div id="root"></div><script src="app.js"></script>', "needs_javascript"),
        ('<nav>Home</nav><div id="app">Loading…</div><script src="app.js"></script>', "needs_javascript"),
        (
            "<body><noscript>You need to enable JavaScript to run this app.</noscript><h1>Shop</h1>"
            "<div></div>"
            "<script src='a.js'></script>",
            "needs_javascript",
        ),
        ("<h1>Orders</h1><p>Loading data</p><script src='a.js'></script>", "needs_javascript"),
        ("<p>Please wait while we fetch your orders.</p><script src='a.js'></script>", "needs_javascript"),
        (
            "<title>Search — Gauge</title><h1>Search</h1><p>Searching for several words shows only pages that"
            " have them all.</p><form><input name=q></form><div id=search-results></div><script></script>",
            "needs_javascript",
        ),
        (site("") + "<script src='a.js'></script>", "needs_javascript"),
        (f"<div id='root'>{LABELS}</div><script src='a.js'></script>", "needs_javascript"),
        (f"<h1>Orders</h1><p>Updated today</p>{SKELETON}<script src='a.js'></script>", "needs_javascript"),
        (
            f"<title>Sign in</title><h1>Welcome back</h1><p>Please enter your details.</p>{SIGN_IN}",
            "login_wall",
        ),
        ("<div id=app><a href=/>Home</a></div><script src=a.js></script>", "needs_javascript"),
        ("<div id=shop></div><a href=/terms>Terms</a><script src=a.js></script>", "needs_javascript"),
        ("<h1>Fees</h1><script>for (f of fees) document.write('<p>' + f)</script>", "needs_javascript"),
        (SIGN_IN, "login_wall"),
        ("<title>Just a moment...</title><p>Enable JavaScript and cookies to continue</p>", "bot_challenge"),
        (
            '<h1>site.example</h1><form id="challenge-form"></form><script src="c.js"></script>',
            "bot_challenge",
        ),
    ],
)
def test_a_wall_says_what_it_is(html, code):
    assert codes(html) == [code]


@pytest.mark.parametrize(
    "html",
    [
        "<p>OK</p>",
        "<h1>Hello</h1><p>© <script>document.write(new Date().getFullYear())</script> Ann",
        "<a href=/a>Tides</a><script src='stats.js'></script>",
        "<h1>Loading data</h1><p>Loading data from a file takes one call.</p><script src='a.js'></script>",
        "<p>Loading data is done by the importer, which runs each night.</p><script src='stats.js'></script>",
        "<title>Search</title><p>For rope:</p><div id=results>No results.</div><script></script>",
        "<h1>Hello</h1><p>A short page.</p><div id=search-results></div><script src='search.js'></script>",
        f"{LABELS}<script src='stats.js'></script>",
        f"<div id='root'><h2>Departments</h2>{LABELS}</div><script src='a.js'></script>",
        f"<div id='root'>{LABELS}<div>€12</div></div><script src='a.js'></script>",
        f"<h1>Orders</h1>{prose(1)}{SKELETON}",
        f"<h1>Orders</h1><p>None today.</p><div hidden>{SKELETON}</div>",
        "<p>Status: all systems working.</p><script src='stats.js'></script>",
        "<h1>Hello</h1><p>A short page.</p><script src='stats.js'></script>",
        "<img src='/cat.png' alt='A cat'><script src='stats.js'></script>",
        f"<h1>How to enable JavaScript</h1>{prose()}<script src='a.js'></script>",
        f"<h1>Why sites ask: are you a robot?</h1>{prose()}",
        f"<header>{SIGN_IN}</header><h1>Hello</h1><p>A short page.</p>",
        site(ARTICLE + SIGN_IN),
    ],
)
def test_a_page_with_content_is_no_wall(html):
    assert codes(html) == []


def test_a_short_list_of_headlines_recovers_nothing():
    headlines = "<h2>How the harbour wall was rebuilt</h2><h2>Where the herring went after the storm</h2>"
    hidden = f"<noscript>{prose(1)}</noscript>"
    assert codes(headlines + hidden) == []
    assert codes(f"<h2>News</h2>{hidden}") == ["recovered"]


@pytest.mark.parametrize(
    ("holder", "shown", "is_recovered"),
    [("main", "", True), ("aside", "", False), ("main", "<h1>Basket</h1><p>It is empty.</p>", False)],
)
def test_a_hidden_listing_with_no_sentence_is_recovered_where_it_is_all_the_content(
    holder, shown, is_recovered
):
    items = "".join(f"<h3><a href='/{n}'>Roast {n}</a></h3><p>${n}.99</p>" for n in range(10, 22))
    document = main(
        f"<script src='a.js'></script><p><a href='/sale'>Save on all canned drinks until 31 October</a></p>"
        f"<{holder}>{shown}<div style='display:none'>{items}</div></{holder}>"
    )
    assert ("Roast 21" in document.markdown and "$21.99" in document.markdown) == is_recovered
    assert ("recovered" in [note.code for note in document.notes]) == is_recovered


def test_a_hidden_listing_is_preferred_to_a_hidden_notice():
    items = "".join(f"<h3><a href='/{n}'>Roast {n}</a></h3><p>${n}.99</p>" for n in range(10, 22))
    notice = "This shop is open to members only, so please sign in before you go on to see any of our goods. "
    hidden = "".join(f"<div style='display:none'>{part}</div>" for part in (items, notice * 2))
    assert "Roast 21" in main(f"<script src='a.js'></script><main>{hidden}</main>").markdown


@pytest.mark.parametrize(
    "html",
    [
        "<pre><div class=title>tides.py</div><code>level = 3</code></pre>",
        "<pre><div class=title>Python</div><code>level = 3</code></pre>",
        "<table><tr><td>1<td class=code>ebb = 1<tr><td>2<td class=code>flood = 2</table>",
        "<h3 class=code-header>fn iter() <span class=notable-traits>impl Iterator</span></h3>",
        "<ol style='list-style:none'><li>(a) Ebb<li>(b) Flood</ol>",
        "<p style='white-space:pre-line'>Ebb\nFlood</p><p>10<sup>-</sup><sup>3</sup>",
    ],
)
@pytest.mark.parametrize("carrier", ["hidden until shown", "noscript"])
def test_recovery_changes_nothing_in_what_was_visible(html, carrier):
    document = main(html + CARRIERS[carrier])
    assert [note.code for note in document.notes] == ["recovered"]
    assert document.full.markdown.startswith(main(html).full.markdown + "\n\n# The harbour wall")
