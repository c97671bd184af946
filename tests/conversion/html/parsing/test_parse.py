from html import escape

import pytest

from tests.conversion.html.pages import codes, markdown

TAGS = ("iframe", "script", "style", "textarea", "title", "noscript", "noembed", "video", "object", "select")


@pytest.mark.parametrize("ending", ["/>", " />", ' class="a"/>'])
@pytest.mark.parametrize("tag", [*TAGS, "IFRAME"])
def test_a_self_closed_tag_does_not_swallow_the_page(tag, ending):
    html = f"<h1>Tides</h1><{tag}{ending}<p>High water is at noon.</p><{tag}></{tag}><script></script>"
    assert markdown(html) == "# Tides\n\nHigh water is at noon."
    assert codes(html) == []


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<script src=a.js />secret()</script><p>Ebb", "Ebb"),
        ("<script>a('<script/>'); secret('<script>')</script><p>Ebb", "Ebb"),
        ("<select/><option>North</select><p>Ebb", "Ebb"),
        ("<xmp><iframe/></xmp>", "```\n<iframe/>\n```"),
        ("<!-- <script> --><iframe/><p>Ebb", "Ebb"),
    ],
)
def test_a_tag_that_html_reads_as_the_author_meant_is_left_alone(html, expected):
    assert markdown(html) == expected


def frame(page, attributes=""):
    return f'<iframe {attributes} srcdoc="{escape(page)}"></iframe>'


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (f"<p>Ebb</p>{frame('<title>T</title><h2>Neap</h2>')}<p>Flood", "Ebb\n\n## Neap\n\nFlood"),
        (frame(f"<p>Ebb</p>{frame('<p>Neap')}"), "Ebb\n\nNeap"),
        (frame("<style>p{display:none}</style><p>Gone</p>Neap") + "<p>Flood", "Neap\n\nFlood"),
        (f"<p>Ebb</p>{frame('<p>Gone', 'hidden')}{frame('<p>Gone', 'width=0')}", "Ebb"),
        (frame("<a href=/v>▶</a>", "src=/v"), "[Embedded page](https://site.example/v)"),
    ],
)
def test_a_frame_that_carries_its_page_is_read_in_place(html, expected):
    assert markdown(html) == expected
