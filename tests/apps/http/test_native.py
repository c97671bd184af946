import pytest

from fetchwell import Client
from tests.apps.http.serving import ARTICLE, PROSE, Held, refusal, search_settings
from tests.rig.interfaces import fetch
from tests.rig.pages import GUIDE, PNG


@pytest.mark.anyio
async def test_read_gives_the_result_object_of_the_library(service, origin, article):
    first, second = service.read(article).json(), service.read(article).json()
    assert (first["cached"], second["cached"], len(origin.requests)) == (False, True, 1)
    assert first == (await fetch(article, fresh=True)).to_dict()
    assert PROSE in first["content"]


def test_read_takes_the_reading_options(service, article):
    assert service.read(article, section="backoff").json()["content"].startswith("## Backoff")
    assert service.read(article, find="twice").json()["match_count"] == 1
    assert service.read(article, max_chars="40", query=None).json()["next_offset"] <= 40
    assert service.read(article, scope="raw").json()["content"] == ARTICLE


def test_any_text_survives_json(service, origin):
    text = 'quote " slash \\ tab \t escape \x1b 日本語 😀 \u2028'
    assert service.read(origin.page("/t", text, "text/plain; charset=utf-8")).json()["content"] == text


def test_an_offset_of_any_size_is_past_the_end(service, article):
    assert service.read(article, offset=2**70).json()["notes"][-1]["code"] == "offset_past_end"


def test_bad_requests_name_their_fault(service, article):
    for body in (b"", b"url=x", b"[]", b"\xff\xfe{", b"[" * 50_000):
        assert refusal(service.post("/v1/read", content=body)) == (400, "invalid_option")
    assert "url is required" in service.post("/v1/read", json={}).text
    assert "'colour'" in service.read(article, colour="red").json()["error"]["message"]
    assert refusal(service.read("file:///notes.txt")) == (400, "invalid_url")
    assert refusal(service.post("/v1/read", content=b'{"url": "ftp:\\ud800"}')) == (400, "invalid_url")
    assert refusal(service.get("/v2/read")) == (404, "not_found")
    wrong_method = service.get("/v1/read")
    assert (*refusal(wrong_method), wrong_method.headers["allow"]) == (405, "method_not_allowed", "POST")


def test_a_failed_read_keeps_its_url_and_the_origins_answer(serve, origin):
    service = serve(max_bytes=1000)
    url = origin.page("/busy", "Slow down", "text/plain", 429, {"Retry-After": "120"})
    reply = service.read(url)
    assert (*refusal(reply), reply.headers["retry-after"]) == (502, "http_status", "120")
    assert (reply.json()["url"], reply.json()["error"]["status"]) == (url, 429)
    assert refusal(service.read(origin.page("/large", "x" * 2000))) == (422, "too_large")
    assert refusal(serve(timeout=0.1).read(origin.route("/slow", Held()))) == (504, "timeout")


def test_a_hint_names_only_what_its_caller_can_use(service, origin):
    url = origin.url("/missing")
    replies = (service.read(url), service.get(f"/{url}"), service.post("/v1/fetch", json={"url": url}))
    hints = [reply.json()["error"]["hint"] for reply in replies]
    assert ["/v1/site" in hint for hint in hints] == [True, False, False]
    assert not any("web_site" in hint for hint in hints)


def test_the_address_guard_holds(serve, origin, article):
    assert refusal(serve(allow_private=[]).read(article)) == (403, "blocked")
    assert not origin.requests


def test_an_ask_rule_refuses_on_every_endpoint(serve, origin, article):
    service = serve(ask=["127.0.0.1", "WebSearch"], **search_settings(origin, article))
    for reply in (
        service.read(article),
        service.get(f"/{article}"),
        service.post("/v1/fetch", json={"url": article}),
        *(
            service.post(path, json={"url": article})
            for path in ("/", "/v1/site", "/preview", "/preview/site")
        ),
        service.post("/v1/query", json={"query": "retry"}),
        service.post("/v1/search", json={"text_query": "retry"}),
    ):
        assert refusal(reply) == (403, "blocked")
        assert "needs approval" in reply.text
    assert not origin.requests


def test_site_answers_from_another_page_of_the_site(service, origin, article):
    origin.page("/limits", GUIDE)
    found = service.post("/v1/site", json={"url": article, "query": "prime the pump"}).json()
    assert (found["passages"][0]["url"], found["pages_read"]) == (origin.url("/limits"), 2)
    assert refusal(service.post("/v1/site", json={"url": article, "find": "x"})) == (400, "invalid_option")


def test_site_refuses_a_package_since_the_project_is_not_the_callers(service):
    reply = service.post("/v1/site", json={"url": "pkg:pypi/click"})
    assert refusal(reply) == (400, "invalid_url") and "takes no pkg:" in reply.text


def test_query_searches_and_reads(serve, origin, article):
    service = serve(**search_settings(origin, article))
    found = service.post("/v1/query", json={"query": "retry policy", "read": 1}).json()
    assert (found["provider"], found["results"][0]["url"]) == ("searxng", article)
    assert PROSE in found["results"][0]["passages"][0]["text"]
    assert refusal(service.post("/v1/query", json={"query": "x", "call_id": "1"})) == (400, "invalid_option")
    origin.page("/search", status=500)
    assert refusal(service.post("/v1/query", json={"query": "other"})) == (502, "search_failed")


def test_search_with_no_provider_says_how_to_turn_it_on(serve, origin):
    service = serve(search=[], tavily_url=origin.url())
    for reply in (
        service.post("/v1/query", json={"query": "retry"}),
        service.post("/v1/search", json={"text_query": "retry"}),
    ):
        assert refusal(reply) == (400, "invalid_option")
        assert "--search tavily" in reply.json()["error"]["hint"]
    assert not origin.requests


def test_query_does_not_read_a_result_that_needs_approval(serve, origin, article):
    service = serve(ask=["127.0.0.1"], **search_settings(origin, article))
    found = service.post("/v1/query", json={"query": "retry", "read": 1}).json()
    assert "not approved" in found["results"][0]["error"]
    assert len(origin.requests) == 1


def test_a_saved_file_is_a_link_and_downloads_inert(service, origin, tmp_path):
    reply = service.read(origin.page("/picture", PNG, "image/png"))
    assert str(tmp_path) not in reply.text
    download = service.get(reply.json()["path"])
    assert download.content == PNG
    assert download.headers["content-type"] == "application/octet-stream"
    assert download.headers["content-disposition"].startswith("attachment")
    for name in ("0" * 32 + ".png", "..%2Fcache-v1.sqlite3", "", "%00"):
        assert refusal(service.get(f"/v1/files/{name}")) == (404, "not_found")


def test_a_bug_is_a_500_that_shows_nothing_of_the_server(service, article, monkeypatch):
    def fail(*_):
        raise RuntimeError("in /srv/private")

    monkeypatch.setattr(Client, "read", fail)
    reply = service.read(article)
    assert refusal(reply) == (500, "internal")
    assert "/srv" not in reply.text
