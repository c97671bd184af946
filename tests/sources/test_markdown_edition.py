import pytest

from tests.rig.interfaces import fetch, note_codes
from tests.rig.pages import html

pytestmark = pytest.mark.anyio

TEXT = "# Guide\n\nPrime the pump.\n"


def shell(origin, edition, path="/docs/a"):
    link = f'<link rel="alternate" type="text/markdown" href="{edition}">'
    return origin.page(path, html('<div id="app"></div><script src="/app.js"></script>', head=link))


@pytest.mark.parametrize("content_type", ["text/markdown", "text/plain; charset=utf-8"])
async def test_a_shell_is_read_from_its_edition_but_not_raw(origin, content_type):
    origin.page("/docs/a.md", TEXT, content_type)
    url = shell(origin, "a.md")
    page = await fetch(url)
    assert (page.content, page.title, page.final_url, note_codes(page)) == (TEXT, "Guide", url, ["source"])
    assert "app.js" in (await fetch(url, scope="raw")).content
    assert (await fetch(url)).cached


async def test_a_missing_edition_leaves_the_page_with_both_notes(origin):
    assert note_codes(await fetch(shell(origin, "missing.md"))) == ["source_failed", "needs_javascript"]


async def test_markup_leads_neither_to_another_site_nor_past_an_allow_rule(origin, make_origin):
    other = make_origin()
    assert "needs_javascript" in note_codes(
        await fetch(shell(origin, other.url("/b.md")), follow_redirects=True)
    )
    origin.page("/private.md", TEXT, "text/markdown")
    page = await fetch(shell(origin, "/private.md"), {"allow": ["127.0.0.1/docs/*"]})
    assert "source_failed" in note_codes(page)
    assert other.connections == 0 and "/private.md" not in [request.path for request in origin.requests]
