import subprocess
import sys

import pytest

from fetchwell.conversion.html.convert import explain_html
from fetchwell.core.errors import FetchwellError
from tests.conversion.html.pages import SENTENCES, URL, links, main, markdown, prose, site, whole
from tests.conversion.html.selection.scored import main_when

BOILERPLATE = ("Walks", "Popular posts", "Subscribe", "All rights reserved")
ARTICLE = f"<article><h1>The harbour wall</h1>{prose()}<h2>Later</h2>{prose(2)}</article>"


def test_an_article_loses_its_boilerplate_and_says_how_much():
    document = main(site(ARTICLE))
    assert document.markdown == markdown(ARTICLE)
    assert 0.03 < document.dropped_share < 0.15
    assert all(text in document.full.markdown for text in BOILERPLATE)


def test_a_long_run_of_scripts_and_menus_does_not_crowd_out_the_article():
    menus = f"<script>{'var a;' * 10_000}</script><nav>{links(*(f'Topic {n}' for n in range(1000)))}</nav>"
    assert main(site(ARTICLE).replace("<body>", f"<body>{menus}")).markdown == markdown(ARTICLE)


def test_key_facts_in_a_banner_inside_main_are_kept():
    banner = '<div class="hero banner"><h1>The harbour wall</h1><p>Length: 410 m</p><p>Opened: 1887</p></div>'
    text = main(site(f"{banner}<div class='text'>{prose()}</div>")).markdown
    assert all(fact in text for fact in ("410 m", "1887", SENTENCES[0]))


@pytest.mark.parametrize("around", [site, "<nav><a href='/'>Walks</a></nav>{}".format])
def test_an_index_page_keeps_its_links(around):
    items = "".join(f'<li><a href="/m/{n}">module_{n}</a></li>' for n in range(80))
    text = main(around(f"<h1>All modules</h1><ul>{items}</ul>")).markdown
    assert all(f"[module_{n}]" in text for n in range(80))
    assert "Walks" not in text


def test_a_kept_section_keeps_its_headings_signatures_code_and_pictures():
    entry = (
        '<h2>Use</h2><dl><dt class="sig" id="f">f()</dt><dd>{0}<pre>f()</pre>'
        '<img src="/a.png" alt="A">{0}</dd></dl>'
    )
    content = f"<h1>The harbour wall</h1>{entry.format(prose(1)) * 3}"
    assert main(site(content)).markdown == markdown(content)


@pytest.mark.parametrize(
    "html",
    [
        "<h1>Hello</h1><p>World.</p>",
        "<table><tr><th>a<th>b<tr><td>1<td>2</table>",
        "<ul><li><a href='/a'>a</a><li><a href='/b'>b</a></ul>",
        "<nav><a href='/a'>Only a menu</a></nav>",
        "<h1>API</h1><section id='navigation'><h2>Navigation</h2><p>How to steer.</p></section>",
        "<article><header><h1>T</h1><p>By A</p></header><p>Text</p><aside>A tip</aside></article>",
    ],
)
def test_a_small_plain_page_comes_out_whole(html):
    assert main(html).markdown == markdown(html)


def test_a_plain_page_loses_only_its_declared_boilerplate():
    html = (
        "<header>Site</header><nav>Menu</nav><h1>Hello</h1><p>World.</p>"
        "<div class='ad'>Buy</div><footer>Legal"
    )
    assert main(html).markdown == "# Hello\n\nWorld."


def test_a_plain_page_does_not_import_numpy():
    script = "from tests.conversion.html.pages import main; main('<p>Hi'); "
    script += "import sys; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_a_very_long_page_is_kept_throughout():
    content = "".join(f"<h2>Part {n}</h2><p>{SENTENCES[n % 5]} It was day {n}.</p>" for n in range(4000))
    assert main(site(content)).markdown == markdown(content)


def test_leaving_out_link_targets_does_not_change_the_choice():
    html = site(ARTICLE + "<p><img src='/a.png'></p>")
    assert main(html, links=False).markdown == main(html).markdown.partition("\n\n![")[0]


def test_select_converts_only_what_matches_and_drops_nothing():
    assert main(site(ARTICLE), select=".copyright, .widget-title, .legal p").markdown == (
        "### Popular posts\n\n© 2026 Coast Notes. All rights reserved."
    )


def test_remove_leaves_out_what_matches():
    assert markdown("<p>One</p><p class='x'>Two <b class='x'>three</b></p>", remove=".x") == "One"


def test_a_selector_that_matches_nothing_gives_the_page_and_a_note():
    document = whole("<p>One</p>", select="#none")
    assert (document.markdown, document.notes[0].code, document.notes[0].quote) == (
        "One",
        "no_match",
        "#none",
    )


@pytest.mark.parametrize("option", ["select", "remove"])
def test_a_malformed_selector_is_an_invalid_option(option):
    with pytest.raises(FetchwellError) as raised:
        whole("<p>One</p>", **{option: "p["})
    assert raised.value.code == "invalid_option"


def test_explain_lists_what_was_dropped_and_why():
    assert "dropped  inside <nav>: Menu" in explain_html("<nav>Menu</nav><p>Text</p>", URL)
    lines = explain_html(site(ARTICLE), URL).splitlines()
    assert any(line.startswith("dropped  scored 0.") and "Popular posts" in line for line in lines)
    assert not any(line.startswith("dropped") and "harbour" in line for line in lines)


def test_facts_and_tables_around_an_article_inside_main_are_kept():
    facts = "<div class='banner'><dl><dt>Deadline<dd>5 March<dt>Fee<dd>$40</dl></div>"
    content = f"{facts}{ARTICLE}<table><tr><th>Weight<td>3 kg</table>"
    assert main(site(content, '<meta property="og:type" content="article">')).markdown == markdown(content)


def test_a_footnote_is_kept_with_the_text_that_cites_it():
    cited = ARTICLE.replace("</p>", '<sup><a href="#fn1">1</a></sup></p>', 1)
    html = site(cited).replace('<div class="legal">', '<div class="legal"><p id="fn1">Parish records.</p>')
    assert main(html).markdown.endswith("[^1]: Parish records.")


def test_a_table_of_more_elements_than_are_scored_is_kept(monkeypatch):
    monkeypatch.setattr("fetchwell.conversion.html.selection.scoring.features._MOST_ELEMENTS", 150)
    rows = "".join(f"<tr><td>Tide {n}</td><td>{n}.5 m</td></tr>" for n in range(400))
    document = main(site(f"<h1>Tides</h1>{prose(3)}<table>{rows}</table>{prose(2)}"))
    assert document.dropped_share and "| Tide 399 | 399.5 m |" in document.markdown


def test_a_footers_links_do_not_pass_for_the_content_of_an_empty_app():
    row = "<a href=/a>Disputes and reports</a>, " * 12
    columns = "".join(f"<div class=column{n}><h5>Help {n}</h5><dl><dd>{row}</dl></div>" for n in range(12))
    document = main_when(
        f"<script src=app.js></script><div id=root></div><footer>{columns}</footer>", "Help 0", "Dis"
    )
    assert (document.markdown, [note.code for note in document.notes]) == ("", ["needs_javascript"])


def test_a_file_that_is_most_of_its_page_is_kept_however_it_scores():
    code = "\n".join(f"level_{n} = {n}" for n in range(4000))
    page = site(prose(1)).replace("<footer", f"<div class=sidebar><pre>{code}</pre></div><footer")
    assert code in main(page).markdown


def test_a_page_whose_text_is_all_in_a_box_named_as_boilerplate_is_not_left_empty():
    document = main(f"<h1>Harbour</h1><p>Welcome.</p><div class=header>{prose(6)}</div>")
    assert document.dropped_share < 0.1


def test_an_endpoint_keeps_its_method_and_path():
    row = "<button><div class=btn>{}</div><div class=btn>/beds</div><div>Beds</div></button>"
    document = main(site(f"<h1>API</h1>{prose(2)}{row.format('GET')}{row.format('DELETE')}"))
    assert document.markdown.endswith("GET\n\n/beds\n\nBeds\n\nDELETE\n\n/beds\n\nBeds")
