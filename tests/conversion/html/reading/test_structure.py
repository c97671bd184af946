import pytest

from fetchwell import convert
from tests.conversion.html.pages import markdown, section, whole


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<ul><li>a<ul><li>b</ul><li>c</ul>", "- a\n  - b\n- c"),
        ('<ol start="9"><li><p>a<p>b<li>c</ol>', "9. a\n\n   b\n10. c"),
        ("<ul><li><input type=checkbox checked disabled> done</ul>", "- [x] done"),
        ("<ul><li><h2>Card</h2><p>Text</ul>", "## Card\n\nText"),
        ("<blockquote><p>a<p>b<ul><li>c</ul></blockquote>", "> a\n>\n> b\n> - c"),
        ("<dl><dt>Term<dd>Meaning</dl>", "**Term**\n\nMeaning"),
        (
            '<div class="admonition note"><p class="admonition-title">Note<p>Mind.</div>',
            "> **Note**\n>\n> Mind.",
        ),
        ("<details><summary>More</summary>Inside</details>", "More\n\nInside"),
        ("<h2>1. C #</h2>", r"## 1. C \#"),
        ("<h2>One<br><em>two</em></h2>", "## One two"),
        ('<div role="heading" aria-level="3">Title</div>', "### Title"),
        (
            '<my-card><template shadowrootmode="open"><p>Shadow</p><slot></slot></template>light</my-card>',
            "Shadow\n\nlight",
        ),
    ],
)
def test_blocks(html, expected):
    assert markdown(html) == expected


@pytest.mark.parametrize(
    "html",
    [
        '<section id="use"><span id="old"></span><h2>Use<a class="headerlink" href="#use">¶</a>'
        "</h2></section>",
        '<h2 id="use"><a class="header" href="#use">Use</a></h2>',
        '<h2>Use<span><a class="mark" href="#use" id="use">#</a></span><a id="legacy"></a></h2>',
        '<div id="use"><div><h2>Use<a id="id-1.2.3"></a></h2></div></div>',
        '<a name="use"></a><h2>Use</h2>',
        '<div><h2>Use</h2><a id="user-content-use" class="anchor" href="#use"><svg></svg></a></div>',
        '<h2 id="use">Use<a href="#use" class="hash-link">&#8203;</a></h2>',
        '<h2><span id="use">Use</span><span class="mw-editsection">[<a href="/edit">edit</a>]</span></h2>',
    ],
)
def test_a_heading_has_its_best_anchor_and_no_permalink_mark(html):
    document = whole(html)
    assert (document.markdown, document.blocks[0].title, document.blocks[0].anchors[0]) == (
        "## Use",
        "Use",
        "use",
    )


def test_every_anchor_leads_to_a_block():
    document = whole(
        '<div id="a"><p>One <b id="b">two</b></p></div>text<a name="c"></a><h2>T</h2>'
        '<pre><span id="d">x</span></pre><table id="e"><tr id="f"><td>1<td id="g">2</table><div id="h"></div>'
    )
    assert [block.anchors for block in document.blocks] == [
        ("a", "b"),
        (),
        ("c",),
        ("d",),
        ("e", "f", "g", "h"),
    ]


ENTRIES = {
    "sphinx": '<dl class="py function"><dt class="sig" id="{0}"><em>def </em><span>{0}</span>(<em>*a</em>)'
    '<a class="headerlink" href="#{0}">¶</a></dt><dd><p>About {0}.</p></dd></dl>',
    "rustdoc": '<details><summary><section id="{0}"><a class="src" href="../src/a.html">source</a>'
    '<a href="#{0}">§</a>'
    '<h4 class="code-header">def <a href="#{0}">{0}</a>(*a)</h4></section></summary>'
    '<div class="docblock"><p>About {0}.</p></div></details>',
    "docbook": '<dl><dt id="{0}"><span class="term"><code>def {0}(*a)</code></span></dt>'
    "<dd>About {0}.</dd></dl>",
    "haddock": '<div class="top"><p class="src">def <a id="{0}" class="def">{0}</a>(*a) '
    '<a href="#{0}" class="selflink">#</a></p><div class="doc"><p>About {0}.</p></div></div>',
}


@pytest.mark.parametrize("generator", ENTRIES)
def test_an_api_entry_is_a_section_of_its_own(generator):
    entry = ENTRIES[generator]
    html = f"<h1>API</h1>{entry.format('get_one')}{entry.format('get_all')}<p>Closing words.</p>"
    assert section(html, "get_one") == "`def get_one(*a)`\n\nAbout get_one."
    assert section(html, "get_all") == "`def get_all(*a)`\n\nAbout get_all."


def test_members_lie_deeper_than_their_class():
    html = '<dl><dt id="C">C<dd>Class.<dl><dt id="C.m">m<dd>Method.</dl></dl>After.'
    assert [block.depth for block in whole(html).blocks] == [0, 1, 1, 2, 0]


@pytest.mark.parametrize(
    "tag", ["<div>", "<b>", "<ul><li>", "<blockquote>", "<table><tr><td>", "<h2><span>", "<pre>"]
)
def test_text_survives_any_depth(tag):
    closing = "".join(f"</{name}>" for name in reversed(tag.strip("<>").split("><")))
    depth = 50_000 if tag == "<div>" else 2_000
    text = markdown(f"{tag * depth}inside<i hidden>secret</i>{closing * depth}after")
    assert "inside" in text
    assert "after" in text
    assert len(text) < 200


def test_xhtml_may_close_any_element_in_its_opening_tag():
    assert markdown('<?xml version="1.0"?><html><head><script src="a.js"/></head><body><p>Text</p>') == "Text"


@pytest.mark.parametrize(
    "html",
    [
        '<a class="tooltip">Words</a>',
        '<span class="lang">Words</span>',
        '<div class="fragment"><p>Words</p></div>',
        '<div class="gutter">Words</div>',
        '<p class="src">Words</p>',
    ],
)
def test_a_generators_class_name_means_nothing_on_another_site(html):
    assert markdown(html) == "Words"


def test_a_permalink_around_the_whole_title_leaves_the_title():
    assert markdown('<h2 id="use"><a class="headerlink" href="#use">Use</a></h2>') == "## Use"


def test_a_signature_laid_out_as_a_table_is_one_line():
    html = '<div class="memproto"><table><tr><td>int f<td>(<td>int a,<tr><td><td><td>int b<td>)</table></div>'
    assert markdown(html) == "`int f ( int a, int b )`"


def test_an_admonition_laid_out_as_a_table_keeps_its_name():
    html = '<div class="admonitionblock"><table><tr><td class="icon"><i title="Tip"></i><td>Go.</table></div>'
    assert markdown(html) == "> Tip\n>\n> Go."


def test_shadow_trees_are_read_as_a_browser_shows_them():
    inner = "<x-b><template shadowrootmode=open>(<slot></slot>)</template><slot name=n></slot></x-b>"
    outer = f"<template shadowrootmode=open><p>One <slot>unused</slot> {inner}</p></template>"
    assert convert(f"<div>{outer}<b slot=n>three</b>two</div>").markdown == "One two (**three**)"


def test_the_name_of_a_docbook_note_does_not_end_its_section():
    note = '<div class="note"><h3 class="title">Note</h3><p>Mind it.</p></div>'
    document = convert(f"<h3 id=a>Deletion</h3><p>Before.</p>{note}<p>After.</p>")
    assert [(section.title, section.chars) for section in document.outline] == [
        ("Deletion", len(document.markdown))
    ]


def test_a_docbook_note_with_an_icon_is_no_table():
    icon = '<td rowspan="2"><img alt="[Caution]" src="caution.png"></td>'
    rows = f"<tr>{icon}<th>Caution</th></tr><tr><td><p>Mind it.</p></td></tr>"
    html = f'<div class="caution"><table summary="Caution">{rows}</table></div>'
    assert convert(html).markdown == "> **Caution**\n>\n> Mind it."


@pytest.mark.parametrize("page", ["<frameset><frame src=a.html></frameset>", "<iframe src=a.html></iframe>"])
def test_a_page_of_frames_names_them(page):
    (note,) = convert(page, "https://example.com/docs/").notes
    assert (note.code, note.quote) == ("frames", "https://example.com/docs/a.html")


def test_a_page_with_no_text_says_so():
    assert [note.code for note in convert("<html><body><div></div></body></html>").notes] == ["empty"]
