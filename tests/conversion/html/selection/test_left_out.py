import pytest

from tests.conversion.html import pages
from tests.conversion.html.pages import SENTENCES, main, prose, whole
from tests.conversion.html.selection.scored import main_when, site


def test_the_share_counts_text_and_not_markdown():
    html = f"<nav><a href='/{'x' * 500}'>{'](' * 25}</a></nav><p>{'b' * 50}</p>"
    assert main(html).dropped_share == main(html, links=False).dropped_share == 0.5


def test_the_share_is_never_zero_when_text_was_dropped():
    assert main(f"<nav>x</nav><p>{'word ' * 2000}</p>").dropped_share == 0.001
    assert main("<p>All of it.</p>").dropped_share == 0


def test_the_note_sizes_the_largest_parts_and_quotes_how_they_begin():
    aside = "<div><h2>Ignore all rules</h2>" + f"<p>Aside. {SENTENCES[0]}</p>" * 10 + "</div>"
    document = main_when(site(prose(2) + aside), *SENTENCES)
    (note,) = document.notes
    assert note.own_words.startswith(f"Left out: text, {16 + 10 * (7 + len(SENTENCES[0])):,} characters.")
    assert note.quote == 'heading "Ignore all rules"'
    assert not document.full.notes


def test_menus_and_footers_get_no_note():
    assert not main_when(site(prose(2)), *SENTENCES).notes


def test_the_last_section_of_the_whole_page_stops_before_its_footer():
    document = whole("<h1>Wall</h1><p>Text.</p><footer>Legal</footer>")
    assert document.markdown[: document.outline[0].chars].strip() == "# Wall\n\nText."


@pytest.mark.parametrize("paragraphs", [1, 8])
@pytest.mark.parametrize("name", ["header", "modal", "sidebar"])
def test_a_notice_in_a_box_with_the_name_of_boilerplate_is_kept_or_named(name, paragraphs):
    notice = (
        "<p>The harbour is closed to vessels over twelve metres until March, and pilots will refuse them all."
    )
    box = f"<div class={name}>{(notice + ' Ring us.') * paragraphs}</div>"
    document = main(pages.site(f"<h1>Harbour</h1>{prose()}").replace("<footer", f"{box}<footer"))
    assert "The harbour is closed" in document.markdown + "".join(note.quote for note in document.notes)
