import pytest

from tests.conversion.html.pages import whole


def outline(html):
    return [(section.title, section.level) for section in whole(html).outline]


@pytest.mark.parametrize(
    ("title", "box"),
    [
        ("<h4>v1.{}.0</h4>", "body"),
        ("<h2>Gauge 1.{}.0</h2>", "markdown-body"),
        ("<h4 class=release-title>Spring {}</h4>", "markup"),
    ],
)
def test_a_release_holds_its_notes_whatever_their_headings(title, box):
    notes = f"<p>By ann.</p><div class={box}><h2>Changes</h2><p>Few.<h3>Fixes</h3><p>Many.</div>"
    levels = [level for _, level in outline("".join(title.format(n) + notes for n in (9, 8)))]
    assert levels == [1, 2, 3, 1, 2, 3]


def test_a_numbered_section_of_a_manual_does_not_take_in_the_next_chapter():
    html = "<h3>1.2.3 Tides</h3><p>Ebb.</p><div class=chapter><h2>2 Winds</h2><p>Calm.</div>"
    assert outline(html) == [("1.2.3 Tides", 1), ("2 Winds", 1)]
