import asyncio
import gzip
import json
import time

import pytest

from tests.rig.clock import skip_ahead
from tests.rig.interfaces import failure, local_client, note_codes
from tests.sites.pages import ask, html, inventory, note, page_requests, paths, serve, sitemap, sphinx, zoo

pytestmark = pytest.mark.anyio


async def test_links_lead_to_the_answer_within_a_small_budget(origin):
    serve(origin, zoo())
    found = await ask(origin.url("/docs/"), "animal feeding: what do otters eat", max_pages=14)
    best = found.passages[0]
    assert (best.url, best.title, best.headings) == (
        origin.url("/docs/animals/a1.html"),
        "Otters",
        ("Otters",),
    )
    assert f"{best.url}\n" in found.content and "fresh trout" in found.content
    assert (found.pages_read, found.pages_known, found.requests) == (14, 34, 14)
    assert len(page_requests(origin)) == 14 and "/shop/" not in page_requests(origin)


async def test_only_pages_whose_anchor_text_matches_are_listed_as_likely(origin):
    serve(origin, zoo())
    found = await ask(origin.url("/docs/"), "animal care", max_pages=1)
    assert paths(origin, found.pages) == ["/docs/animals/"] and found.pages[0].url in found.content


async def test_a_series_of_dead_links_is_given_up(origin):
    serve(origin, {"/": html("Front", links=[f"/news-{number}" for number in range(30)])})
    assert (await ask(origin.url("/"), "news")).requests == 7


@pytest.mark.parametrize("links", ["inline", "compact", "none"])
async def test_a_passage_is_at_its_offset_in_what_fetch_gives(origin, links):
    text = 'See <a href="b.html">this</a> first.</p><p>Otters hold hands while they are asleep.'
    serve(origin, {"/": html("Front", links=["a.html"]), "/a.html": html("A", text)})
    async with local_client() as web:
        for passage in (await web.site(origin.url("/"), "hands asleep", links=links)).passages or [None]:
            page = await web.fetch(passage.url, links=links)
            assert page.content[passage.offset :].startswith(passage.text[:3])
            assert passage.text.endswith("asleep.") == ("asleep" in passage.text)


async def test_content_never_passes_max_chars(origin):
    serve(origin, sphinx(45))
    async with local_client() as web:
        for size in (1, 40, 150, 400, 1500):
            for query in ("page readers", "zoo.feed", None):
                assert len((await web.site(origin.url("/"), query, max_chars=size)).content) <= size


async def test_each_question_adds_to_the_last_even_in_another_process(origin):
    serve(origin, zoo(8))
    read = [(await ask(origin.url("/docs/"), "trout", max_pages=5)).pages_read for _ in range(4)]
    assert read == [5, 10, 12, 12]
    assert len(page_requests(origin)) == 12


async def test_a_cached_page_that_no_link_reaches_is_never_shown(origin):
    secret = html("Draft", "The otters will be sold in spring.", ["more-7c1.html"])
    more = html("More", "Sold otters fetch a good price.")
    serve(origin, zoo(1) | {"/docs/draft-9f3.html": secret, "/docs/more-7c1.html": more})
    async with local_client() as web:
        assert "good price" in (await web.site(origin.url("/docs/draft-9f3.html"), "otters sold")).content
        for query in ("otters sold", None):
            shown = json.dumps((await web.site(origin.url("/docs/"), query)).to_dict())
            assert "9f3" not in shown and "7c1" not in shown


async def test_a_quoted_page_is_as_fresh_as_fetch_would_have_it(origin):
    pages = zoo(1)
    serve(origin, pages, {"Cache-Control": "no-cache"})
    async with local_client() as web:
        assert (await web.site(origin.url("/docs/"), "otters trout")).requests == 5
        pages["/docs/animals/a1.html"] = html("Otters", "Feed the otters once a week with salmon, not trout.")
        pages["/docs/topic-0.html"] = html("Topic", "Penguins arrive in May.")
        content = (await web.site(origin.url("/docs/"), "otters trout")).content
        assert "salmon" in content and "twice" not in content
        assert "in May" in (await web.site(origin.url("/docs/"), "penguins")).content
        starved = await web.site(origin.url("/docs/"), "otters badgers penguins", max_pages=1)
    assert len({passage.url for passage in starved.passages}) == 1 and "not_checked" in note_codes(starved)


async def test_with_no_cache_each_page_is_requested_once(origin):
    serve(origin, zoo(1))
    assert "trout" in (await ask(origin.url("/docs/"), "otters", {"cache_ttl": 0}, links="none")).content
    assert len(page_requests(origin)) == 5


async def test_redirects_and_failures_spend_the_budget_under_the_operators_ceiling(origin):
    serve(origin, {"/": html("Front", links=[f"/{name}" for name in "abcdefghi"])})
    for name in "abcdefghi":
        origin.redirect(f"/{name}", f"/missing-{name}")
    found = await ask(origin.url("/"), "front", {"site_max_pages": 12}, max_pages=500)
    assert len(page_requests(origin)) == 12
    assert "max_pages_capped" in note_codes(found) and "(404)" in note(found, "pages_failed")


async def test_an_api_name_gives_its_entry_first_in_four_requests(origin):
    serve(origin, sphinx())
    found = await ask(origin.url("/"), "zoo.feed()")
    assert found.passages[0].anchor == "zoo.feed" and "ration of trout" in found.passages[0].text
    assert len(origin.requests) == 4


async def test_sphinx_index_finds_an_unlinked_page_from_a_leaf(origin):
    serve(origin, sphinx())
    found = await ask(origin.url("/api/m3.html"), "rations of trout", max_pages=2)
    assert found.root == origin.url("/") and "ration of trout" in found.content


async def test_an_index_of_texts_finds_an_unlinked_page(origin):
    head = '<script>var base_url = ".";</script><script src="search/main.js"></script>'
    records = [{"location": f"p{n}/", "title": f"P{n}", "text": "Nothing much."} for n in range(30)]
    records.append({"location": "p29/#food", "title": "Food", "text": "<p>Otters eat trout.</p>"})
    index = json.dumps({"docs": records})
    pages = {"/": html("Front", head=head), "/p29/": html("P29", "Otters eat trout.")}
    serve(origin, pages | {"/search/search_index.json": index})
    assert "Otters eat trout." in (await ask(origin.url("/"), "trout", max_pages=2)).content


async def test_an_index_that_inflates_past_max_bytes_is_refused_and_links_take_over(origin):
    serve(origin, sphinx() | {"/objects.inv": inventory("x" * 10**6), "/searchindex.js": "alert(1)"})
    found = await ask(origin.url("/"), "m0", {"max_bytes": 50_000})
    assert "too_large" in note(found, "index_unread") and "unknown format" in note(found, "index_unread")
    assert found.pages_read == 2


async def test_llms_txt_and_sitemaps_add_pages_but_never_another_host(origin, make_origin):
    other = make_origin()
    pages = {
        "/robots.txt": f"Sitemap: {origin.url('/maps.xml')}",
        "/llms.txt": f"# Docs\n\n- [Food](/docs/f.md): what otters eat\n- [Away]({other.url('/docs/x.md')})",
        "/maps.xml": sitemap([origin.url("/docs.xml.gz"), other.url("/more.xml")], "sitemap"),
        "/docs.xml.gz": gzip.compress(
            sitemap([origin.url("/docs/s"), origin.url("/shop/"), other.url("/docs/y")]).encode()
        ),
        "/docs/": html("Front", links=[other.url("/docs/z"), "away", "f"]),
        "/docs/s": html("S"),
        "/docs/f": html("Food"),
    }
    serve(origin, pages)
    origin.redirect("/docs/away", other.url("/docs/z"))
    found = await ask(origin.url("/docs/"), settings={"allow": [origin.url(), other.url()]})
    assert paths(origin, found.pages) == ["/docs/", "/docs/f", "/docs/s"]
    assert "redirect out" in note(found, "pages_skipped") and not other.requests


async def test_discovery_takes_at_most_ten_requests(origin):
    children = [f"/{number}/sitemap.xml" for number in range(50)]
    pages = {"/": html("Front"), "/sitemap.xml": sitemap(map(origin.url, children), "sitemap")}
    serve(origin, pages | dict.fromkeys(children, sitemap([])))
    assert "more sitemaps" in note(await ask(origin.url("/"), "front"), "index_unread")
    assert len(origin.requests) - len(page_requests(origin)) <= 10


async def test_a_start_that_leaves_the_site_is_handed_back(origin, make_origin):
    other = make_origin()
    found = await ask(origin.redirect("/", other.url("/docs/")), "otters")
    assert found.kind == "redirect" and found.content.startswith(f"REDIRECT_TO: {other.url('/docs/')}")
    assert not other.requests


async def test_a_dead_start_page_still_leads_to_its_folder(origin):
    serve(origin, zoo(1))
    found = await ask(origin.url("/docs/old.html"), "otters")
    assert "trout" in found.content and "old.html (404)" in note(found, "pages_failed")
    assert (await failure(ask(origin.url("/nothing/"), "otters"))).status == 404


async def test_a_site_that_cannot_be_read_says_why(origin, make_origin):
    serve(origin, zoo(1) | {"/robots.txt": "User-agent: *\nDisallow: /docs/"})
    assert (await failure(ask(origin.url("/docs/"), "otters"))).code == "robots"
    assert not page_requests(origin)
    assert "trout" in (await ask(origin.url("/docs/"), "otters", {"site_robots": False})).content
    shell = '<!doctype html><title>App</title><div id="root"></div><script src="/app.js"></script>'
    error = await failure(ask(make_origin().page("/", shell), "otters"))
    assert (error.code, error.notes[0].code) == ("unreadable", "needs_javascript")


async def test_pages_that_robots_or_rules_forbid_are_counted_and_not_requested(origin):
    serve(origin, zoo(2) | {"/robots.txt": "User-agent: *\nDisallow: /docs/animals"})
    found = await ask(origin.url("/docs/"), None, {"deny": [origin.url("/docs/topic-0*")]})
    assert "1 that robots.txt forbids, 1 that the operator's rules refuse" in note(found, "pages_skipped")
    assert page_requests(origin) == ["/docs/", "/docs/topic-1.html"]


async def test_requests_wait_for_crawl_delay(origin):
    origin.page("/robots.txt", "User-agent: *\nCrawl-delay: 0.05", "text/plain")
    origin.route("*", lambda exchange: exchange.reply(html(exchange.path, links="abcd")))
    began = time.monotonic()
    assert (await ask(origin.url("/"), "page")).pages_read == 5
    assert time.monotonic() - began >= 0.05 * 4  # A slow machine only adds to this.


async def test_a_long_crawl_delay_is_not_spent_on_guessing_at_indexes(origin, monkeypatch):
    monkeypatch.setattr("fetchwell.sites.search.index_loader._DELAYS_TO_SPARE", 10_000)
    pages = {"/": html("Front", links=["a"]), "/a": html("A", "Otters eat trout.")}
    serve(origin, pages | {"/robots.txt": "User-agent: *\nCrawl-delay: 0.05"})
    assert "trout" in (await ask(origin.url("/"), "otters")).content
    assert [request.path for request in origin.requests] == ["/robots.txt", "/", "/a"]


async def test_a_long_retry_after_ends_the_reading(origin):
    serve(origin, {"/": html("Front", links=[f"/p{number}" for number in range(30)])})
    for number in range(30):
        origin.page(f"/p{number}", "Slow down.", status=429, headers={"Retry-After": "3600"})
    found = await ask(origin.url("/"), "front")
    assert found.passages and "slowed" in note_codes(found) and len(page_requests(origin)) <= 7


async def test_at_the_deadline_it_returns_what_it_has(origin, monkeypatch):
    monkeypatch.setattr("fetchwell.sites.search.reading._PATIENCE_SECONDS", 10_000)
    serve(origin, {"/": html("Front", "Otters eat trout.", ["/slow"])})
    origin.route("/slow", lambda exchange: exchange.pause(600))
    asking = asyncio.create_task(ask(origin.url("/"), "trout", {"timeout": 600}))
    await skip_ahead(500, once=lambda: "/slow" in page_requests(origin))
    found = await asking
    assert "trout" in found.content and "deadline" in note_codes(found)


async def test_the_map_gives_every_page_once_over_its_windows(origin):
    serve(origin, zoo())
    offset, listed, contents = 0, [], []
    while offset is not None:
        window = await ask(origin.url("/docs/"), offset=offset, max_chars=500, max_pages=10, links="compact")
        offset, listed, contents = window.next_offset, listed + window.pages, [*contents, window.content]
    assert len(contents) > 1 and "## Folders" not in contents[1]
    assert len(listed) == len(set(listed)) == window.pages_known
    assert "- ./animals/ Animal" in contents[0] + contents[1]
    assert "offset_past_end" in note_codes(await ask(origin.url("/docs/"), offset=99))
    assert (await failure(ask(origin.url("/docs/"), "otters", offset=1))).code == "invalid_option"


async def test_globs_choose_pages(origin):
    serve(origin, zoo(2))
    found = await ask(origin.url("/docs/"), include=["animals"], exclude=["*a2*"])
    assert paths(origin, found.pages) == ["/docs/animals/", "/docs/animals/a1.html"]
    assert (await failure(ask(origin.url("/docs/"), "otters", include=["none/*"]))).code == "unreadable"
