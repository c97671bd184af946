import threading

import pytest

from fetchwell.client.client import Client
from fetchwell.config.settings import Settings
from fetchwell.core.errors import FetchwellError

pytestmark = pytest.mark.anyio


@pytest.fixture
async def web(origin):
    async with Client(Settings(allow_private="127.0.0.1", searxng_url=origin.url())) as client:
        yield client


async def test_the_top_results_are_read_at_once_and_one_failure_spoils_nothing(web, origin):
    both_arrived = threading.Barrier(2, timeout=10)

    def article(exchange):
        both_arrived.wait()
        exchange.reply("# Guide\n\nThe retry limit is five.", "text/markdown")

    urls = [
        origin.route("/a", article),
        origin.url("/gone"),
        origin.route("/b", article),
        origin.url("/unread"),
    ]
    origin.page("/search", {"results": [{"url": url} for url in urls]})
    first, gone, third, unread = (await web.search("retry limit", read=3)).results
    assert "limit is five" in first.passages[0].text
    assert (third.passages, third.error) == ([], None)  # It would only repeat the first.
    assert "404" in gone.error
    assert (unread.passages, unread.error) == (None, None)


async def test_the_pages_are_ranked_together_under_one_budget(web, origin):
    def page(number):
        parts = (f"# Part {n}\n\nQueue {number}{n} has a limit of {n} retry slots.\n\n" for n in range(200))
        answer = "# Backoff\n\nThe retry limit grows by jitter." * (number == 4)
        return origin.route(f"/{number}", lambda each: each.reply("".join(parts) + answer, "text/markdown"))

    origin.page("/search", {"results": [{"url": page(number)} for number in range(5)]})
    found = await web.search("retry limit jitter zorkmid", read=5)
    assert "grows by jitter" in found.results[4].passages[0].text
    assert sum(len(passage.text) for hit in found.results for passage in hit.passages) < 8000
    assert any(note.message.endswith("the 5 pages read: zorkmid") for note in found.notes)


async def test_results_are_cached_and_failures_are_not(web, origin):
    origin.page("/search", status=429)
    with pytest.raises(FetchwellError, match="throttling"):
        await web.search("q")
    origin.page("/search", {"results": [{"url": "https://example.com/"}]})
    first, second = await web.search("q"), await web.search("q")
    assert (first.cached, second.cached, first.results) == (False, True, second.results)
    assert len(origin.requests) == 2
    assert (await web.search("q", blocked_domains=["example.com"])).results == []


async def test_a_provider_that_redirects_is_not_followed(web, origin, make_origin):
    elsewhere = make_origin()
    origin.redirect("/search", elsewhere.url("/search"))
    with pytest.raises(FetchwellError, match="HTTP 302"):
        await web.search("q")
    assert elsewhere.requests == []


async def test_passages_from_a_page_that_was_cut_short_say_so(web, origin):
    def cut(exchange):
        exchange.start("text/plain", headers={"Content-Length": 999})
        exchange.wfile.write(b"The retry limit is five, unless")
        exchange.close_connection = True

    origin.page("/search", {"results": [{"title": "Guide", "url": origin.route("/a", cut)}]})
    (hit,) = (await web.search("retry limit", read=1)).results
    assert hit.passages and "cut short" in hit.error


async def test_reading_looks_outside_the_main_content_and_offers_near_names(web, origin):
    article = "<p>Call useQuery to fetch a pump, and it keeps the pump for later.</p>" * 9
    url = origin.page("/a", f"<main><h1>Guide</h1>{article}</main><footer>Our hotline is 555 0100.</footer>")
    origin.page("/search", {"results": [{"url": url}]})
    found = await web.search("hotline", read=1)
    assert [(each.text, each.dropped) for each in found.results[0].passages] == [
        ("Our hotline is 555 0100.", True)
    ]
    assert not found.notes
    assert (await web.search("useQueryClient", read=1)).notes[-1].quote == "useQuery"
