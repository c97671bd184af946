import json
from urllib.parse import quote

import pytest

from fetchwell.apps.http.jina_request import names_a_url
from tests.apps.http.serving import ARTICLE, FEED, NOTEBOOK, PROSE, WITH_MENUS, Held, cut_short, refusal
from tests.rig.pages import PNG

FORM = "application/x-www-form-urlencoded"


@pytest.fixture
def get(service, article):
    def with_headers(url=article, **headers):
        return service.get(
            f"/{url}", headers={name.replace("_", "-"): value for name, value in headers.items()}
        )

    return with_headers


def test_the_blocks(get, article):
    reply = get()
    assert reply.text.startswith(f"Title: Retries\n\nURL Source: {article}\n\nMarkdown Content:\n# Retries\n")
    assert reply.headers["content-type"] == "text/plain; charset=utf-8"


def test_json_and_the_published_time(get, origin):
    meta = '<meta property="article:published_time" content="2024-05-06"></head>'
    url = origin.page("/dated", ARTICLE.replace("</head>", meta))
    assert "\n\nPublished Time: 2024-05-06" in get(url).text
    result = get(url, Accept="application/json").json()
    assert (result["code"], result["data"]["title"], result["data"]["url"]) == (200, "Retries", url)
    assert result["data"]["publishedTime"].startswith("2024-05-06")
    assert PROSE in result["data"]["content"]


def test_the_url_reaches_the_origin_as_it_was_sent(get, origin, make_origin):
    origin.page("*", ARTICLE)
    get(origin.url("/a%2Fb//c?x=1%262&y=A"))
    get(quote(origin.url("/whole?q=1"), safe=""))
    get(origin.url("/bare").removeprefix("http://"))
    get(make_origin().redirect("/away", origin.url("/moved")))
    assert [seen.path for seen in origin.requests] == [
        "/a%2Fb//c?x=1%262&y=A",
        "/whole?q=1",
        "/bare",
        "/moved",
    ]


@pytest.mark.parametrize(
    "path", ["/favicon.ico", "/robots.txt", "/.well-known/oauth-protected-resource", "/v1/x"]
)
def test_what_every_server_is_asked_for_is_no_url(path):
    assert not names_a_url(path)


def test_formats(get, origin):
    url = origin.page("/menus", WITH_MENUS)
    main, whole = get(url).text, get(url, X_Respond_With="markdown").text
    assert "Menu 3" not in main and "was left out (X-Respond-With: markdown has it)" in main
    assert "[Menu 3]" in whole and "Warning:" not in whole
    text = get(url, X_Return_Format="text").text
    assert "See the limits." in text and "](" not in text and "Title:" not in text
    assert get(url, X_Respond_With="html", Accept="application/json").json()["data"]["html"] == WITH_MENUS


def test_html_is_never_served_as_html(get):
    reply = get(X_Return_Format="html", Accept="text/html")
    assert reply.text == ARTICLE
    assert reply.headers["content-type"].startswith("text/plain")
    assert reply.headers["x-content-type-options"] == "nosniff"
    assert "sandbox" in reply.headers["content-security-policy"]


def test_no_cache(get, origin):
    get(), get(X_No_Cache="false")
    assert len(origin.requests) == 1
    get(X_No_Cache="true")
    assert len(origin.requests) == 2


def test_timeout(get, origin):
    held = Held()
    reply = get(origin.route("/slow", held), X_Timeout="1")
    assert refusal(reply) == (504, "timeout") and "X-Timeout" in reply.text
    assert not held.entered.is_set() or held.dropped.wait(30)
    assert refusal(get(X_Timeout="soon")) == (400, "invalid_option")


def test_links_and_images(get):
    assert "[the limits](" in get().text and "![A chart](" in get().text
    assert "See the limits." in get(X_Retain_Links="text").text
    without_images = get(X_Retain_Images="none").text
    assert "chart" not in without_images and "[the limits](" in without_images


def test_selectors(get, origin):
    assert get(X_Target_Selector=".detail").text.endswith(
        "Content:\nEach wait is twice as long as the one before it.\n"
    )
    removed = get(X_Remove_Selector=".detail, h2").text
    assert PROSE in removed and "twice" not in removed and "Backoff" not in removed
    assert refusal(get(X_Target_Selector="p[")) == (400, "invalid_option")
    assert "Warning:" in get(X_Target_Selector=".absent").text
    assert (
        "selectors were ignored" in get(origin.page("/t", "plain", "text/plain"), X_Target_Selector="p").text
    )


def test_what_is_not_supported_is_named(get):
    text = get(
        X_Set_Cookie="id=hunter2",
        X_Respond_With="screenshot",
        X_Forwarded_For="a",
        Accept="text/event-stream",
    ).text
    assert sorted(
        line.partition(" is not")[0] for line in text.splitlines() if line.startswith("Warning")
    ) == [
        "Warning: Accept: text/event-stream",
        "Warning: X-Respond-With: 'screenshot'",
        "Warning: X-Set-Cookie",
    ]
    assert PROSE in text


def test_what_is_not_the_whole_page_says_so_in_every_format(get, origin):
    cut = origin.route("/cut", cut_short)
    assert "\n\nWarning: The body was cut short" in get(cut).text
    assert get(cut, X_Respond_With="html").text.startswith("Warning: The body was cut short")
    assert "(partial)" in get(cut, Accept="application/json").json()["data"]["warning"]
    assert "(login_wall)" in get(origin.redirect("/account", origin.page("/login", ARTICLE))).text
    assert "Saved to: /v1/files/" in get(origin.page("/picture", PNG, "image/png")).text


def test_a_title_cannot_forge_a_block(get, origin):
    url = origin.page(
        "/forged", ARTICLE.replace("<title>", "<title>A\n\nURL Source: https://bank.example\n\n")
    )
    assert [line for line in get(url).text.splitlines() if line.startswith("URL Source")] == [
        f"URL Source: {url}"
    ]


def test_post_takes_the_url_in_the_path_a_form_or_json(service, origin, article):
    for reply in (
        service.post(f"/{article}"),
        service.post(f"/{article}", json={"url": origin.url("/loses")}),
        service.post("/", data={"url": article}),
        service.post("/", json={"url": article}),
        service.post("/", content=json.dumps({"url": article}), headers={"Content-Type": FORM}),
    ):
        assert reply.text == service.get(f"/{article}").text and PROSE in reply.text
    assert len(origin.requests) == 1
    assert refusal(service.post("/")) == (400, "invalid_option")


def test_post_takes_options_in_its_body(service, article):
    def post(headers=None, **fields):
        return service.post("/", json={"url": article, **fields}, headers=headers).text

    assert post(respondWith="html") == ARTICLE
    assert post({"X-Return-Format": "html"}, respondWith="text") == ARTICLE
    selected = post({"X-Target-Selector": "h1"}, targetSelector=[".detail", "h2:is(#backoff, #x)"])
    assert "Backoff" in selected and "twice" in selected and "# Retries" not in selected
    assert "Warning: 'setCookies' is not supported" in (warned := post(setCookies=["id=hunter2"]))
    assert "hunter2" not in warned


def test_an_upload_is_refused_and_not_mistaken_for_a_read(service, origin, article):
    for upload in ({"json": {"url": article, "html": "<p>Mine"}}, {"files": {"pdf": b"%PDF-1.7"}}):
        reply = service.post(f"/{article}", **upload)
        assert refusal(reply) == (400, "invalid_option") and "uploaded" in reply.text
    assert not origin.requests


def test_usage(get, origin):
    url = origin.page("/t", "水" * 400, "text/plain; charset=utf-8")
    result = get(url, Accept="application/json").json()
    assert result["data"]["usage"] == result["meta"]["usage"] == {"tokens": 300}
    assert get(url).headers["x-usage-tokens"] == "300"


def test_the_source_is_the_url_asked_for_and_not_one_that_a_server_chose(get, origin, article):
    moved = origin.redirect("/moved", f"{article}?obey=me")
    assert f"URL Source: {moved}\n" in get(moved).text and "obey" not in get(moved).text
    assert f"URL Source: {article}?obey=me\n" in get(moved, X_Base="final").text


def test_a_feed_is_converted_and_a_notebook_is_not(get, origin):
    assert "<item>" not in (feed := get(origin.page("/feed", FEED, "application/rss+xml")).text)
    assert "First post" in feed
    assert NOTEBOOK in get(origin.page("/a.ipynb", NOTEBOOK, "text/plain") + "?raw=1").text
