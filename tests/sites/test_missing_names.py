import json

import pytest

from tests.rig.interfaces import local_client, note_codes
from tests.sites.pages import ask, html, inventory, note, serve, sphinx

pytestmark = pytest.mark.anyio

PAGES = {
    "/": html("Front", links=["a.html", "b.html"]),
    "/a.html": html(
        "A", "</p><h2>useQuery</h2><p>It fetches a query, and keeps it.</p><h2>More</h2><p>Other."
    ),
    "/b.html": html("B", "A client may call useQuery twice."),
}


async def test_a_missing_name_is_no_match_only_once_every_page_is_read(origin):
    serve(origin, PAGES)
    some = await ask(origin.url("/"), "useQueryClient", max_pages=2)
    assert not some.passages and "no_match" not in note_codes(some)
    assert "the main content of the 2 pages read" in note(some, "words_missing")
    whole = await ask(origin.url("/"), "useQueryClient")
    assert "no_match" in note_codes(whole) and "nearest names are useQuery" in whole.content


@pytest.mark.parametrize(("name", "is_absent"), [("feedOtters", False), ("feedSeals", True)])
async def test_a_complete_index_speaks_for_the_unread_pages(origin, name, is_absent):
    head = '<script>var base_url = ".";</script><script src="search/main.js"></script>'
    records = [{"location": f"p{n}/", "title": f"P{n}", "text": "Call feedOtters."} for n in range(9)]
    serve(origin, {"/": html("Front", head=head), "/search/search_index.json": json.dumps({"docs": records})})
    assert ("no_match" in note_codes(await ask(origin.url("/"), name, max_pages=1))) == is_absent


async def test_an_entry_comes_alone_without_an_index_of_names(origin):
    serve(origin, PAGES)
    found = await ask(origin.url("/"), "useQuery")
    assert [each.text for each in found.passages] == ["## useQuery\n\nIt fetches a query, and keeps it."]
    assert "1 other place" in note(found, "more")


async def test_a_body_that_was_cut_short_is_never_no_match(origin):
    def cut(exchange):
        exchange.start("text/plain", headers={"Content-Length": 999})
        exchange.wfile.write(b"It begins, and then")
        exchange.close_connection = True

    async with local_client() as web:
        page = await web.fetch(origin.route("/a", cut), query="useQuery")
    assert note_codes(page) == ["partial", "words_missing"]


@pytest.mark.parametrize(
    ("text", "other", "is_absent"),
    [
        ("Call feedOtters.", "genindex.html", True),
        ("Call feedOtters.", "extra.html", False),
        ("", "p0/", False),
    ],
)
async def test_an_index_does_not_speak_for_text_that_it_lacks(origin, text, other, is_absent):
    head = '<script>var base_url = ".";</script><script src="search/main.js"></script>'
    records = [{"location": f"p{n}/", "title": f"P{n}", "text": text} for n in range(9)]
    front = html("Front", head=head, links=[other])
    serve(origin, {"/": front, "/search/search_index.json": json.dumps({"docs": records})})
    assert ("no_match" in note_codes(await ask(origin.url("/"), "feedSeals", max_pages=1))) == is_absent


async def test_a_name_that_the_inventory_has_after_its_role_needs_only_its_page(origin):
    serve(
        origin,
        sphinx() | {"/objects.inv": inventory("command:zoo_feed cmake:command 1 api/m41.html#zoo.feed -\n")},
    )
    found = await ask(origin.url("/"), "ZOO_Feed")
    assert "ration of trout" in found.content and found.pages_read == 2
