import pytest

from tests.apps.http.serving import (
    ARTICLE,
    FEED,
    NOTEBOOK,
    PROSE,
    WITH_MENUS,
    Held,
    cut_short,
    refusal,
    search_settings,
)
from tests.rig.interfaces import note_codes
from tests.rig.pages import PNG

FIELDS = {"site_name", "title", "url", "snippet", "content", "date", "icon", "mime"}


def kimi_fetch(service, url):
    headers = {"Accept": "text/markdown", "Authorization": "Bearer any", "X-Msh-Tool-Call-Id": "call_1"}
    return service.post("/v1/fetch", json={"url": url}, headers=headers)


def test_fetch_gives_the_whole_text_across_sites(service, make_origin, article):
    reply = kimi_fetch(service, make_origin().redirect("/away", article) + "#backoff")
    assert reply.headers["content-type"] == "text/markdown; charset=utf-8"
    assert reply.text.startswith("# Retries\n")
    assert PROSE in reply.text


def test_fetch_says_how_much_extraction_left_out(service, origin):
    text = kimi_fetch(service, origin.page("/menus", WITH_MENUS)).text
    assert "Menu 3" not in text and text.endswith("of the page's text was left out.")


def test_fetch_shows_partial_bodies_and_walls_first(service, origin):
    assert kimi_fetch(service, origin.route("/cut", cut_short)).text.startswith("> Note (partial)")
    walled = origin.redirect("/account", origin.page("/login", ARTICLE))
    assert kimi_fetch(service, walled).text.startswith("> Note (login_wall)")


def test_fetch_converts_feeds_and_notebooks_as_kimi_takes_any_200_for_extracted_text(service, origin):
    feed = kimi_fetch(service, origin.page("/feed", FEED, "application/rss+xml")).text
    notebook = kimi_fetch(service, origin.page("/a.ipynb", NOTEBOOK, "text/plain")).text
    assert "First post" in feed and "<item>" not in feed
    assert "A cell." in notebook and "cell_type" not in notebook


def test_fetch_describes_a_file_as_kimi_would_answer_an_error_by_reading_its_bytes(service, origin):
    reply = kimi_fetch(service, origin.page("/picture", PNG, "image/png"))
    assert reply.status_code == 200 and reply.text.startswith("> Note (partial): The body has no text")
    assert f"Not text: image/png, {len(PNG)} bytes." in reply.text


def test_fetch_answers_a_failure_with_an_error(serve, origin):
    service = serve(ask=[origin.url("/guarded*")])
    assert refusal(kimi_fetch(service, origin.url("/missing"))) == (502, "http_status")
    assert refusal(kimi_fetch(service, origin.redirect("/away", "/guarded"))) == (403, "blocked")


def test_search_gives_every_field_as_a_string(serve, origin, article):
    service = serve(**search_settings(origin, article, origin.url("/other")))
    (result,) = service.post("/v1/search", json={"text_query": "retry", "limit": 1, "new": 1}).json()[
        "search_results"
    ]
    assert set(result) == FIELDS
    assert all(isinstance(value, str) for value in result.values())
    assert (result["title"], result["url"], result["snippet"], result["content"]) == (
        "Hit 0",
        article,
        "Snippet 0",
        "",
    )
    assert refusal(service.post("/v1/search", json={})) == (400, "invalid_option")


def test_crawling_says_what_it_did_not_read(serve, origin, article):
    long = origin.page("/long", "word " * 10_000, "text/plain")
    urls = [
        article,
        long,
        origin.route("/cut", cut_short),
        origin.url("/gone"),
        origin.route("/slow", Held()),
    ]
    asked = {"text_query": "retry", "enable_page_crawling": True, "timeout_seconds": 2}
    results = serve(**search_settings(origin, *urls)).post("/v1/search", json=asked).json()["search_results"]
    whole, opening, partial, gone, slow = (result["content"] for result in results)
    assert PROSE in whole and results[0]["mime"] == "text/html"
    assert opening.endswith("of 50000: fetch the URL for the rest.")
    assert partial.startswith("> Note (partial)")
    assert gone.startswith("> Not read (http_status)")
    assert slow.startswith("> Not read (timeout)")


def test_the_call_id_goes_on_to_a_kimi_style_provider(serve, origin):
    service = serve(search=["moonshot"], moonshot_url=origin.page("/find", {"search_results": []}))
    reply = service.post("/v1/search", json={"text_query": "retry"}, headers={"X-Msh-Tool-Call-Id": "call_7"})
    assert reply.json() == {"search_results": []}
    assert origin.requests[0].headers["X-Msh-Tool-Call-Id"] == "call_7"


@pytest.mark.anyio
async def test_one_fetchwell_reads_through_another_and_goes_local_when_it_stops(serve_on, internet, tmp_path):
    site = internet.site("docs.example.com", port=443)
    site.page("*", ARTICLE)
    service = serve_on(
        internet, token="s3cret", user_agent="the-service", cache_dir=str(tmp_path / "its-own")
    )

    settings = {"hosted_url": f"{service.url}/v1/fetch", "hosted_key": "s3cret", "user_agent": "the-client"}
    async with internet.client(**settings) as web:
        through = await web.fetch("https://docs.example.com/a")
        service.stop()
        local = await web.fetch("https://docs.example.com/b")

    assert [request.headers["User-Agent"] for request in site.requests] == ["the-service", "the-client"]
    assert (through.kind, note_codes(through), note_codes(local)) == ("extracted", [], ["hosted_failed"])
    assert PROSE in through.content and PROSE in local.content
