import json
import threading

import pytest

from fetchwell import FetchwellError, Settings
from fetchwell.apps.http.access import Access
from fetchwell.apps.http.connection import MAX_BODY_BYTES
from fetchwell.apps.http.protocol import MAX_HEAD_BYTES
from fetchwell.core.budget import spend
from tests.apps.http.serving import ARTICLE, Held, connect, post_text, refusal
from tests.rig.programs import wait_until


def test_the_token_guards_all_but_health_and_the_page(serve, origin, article):
    service = serve(token="s3cret")
    guarded = [
        ("POST", path)
        for path in (
            "/v1/read",
            "/v1/query",
            "/v1/fetch",
            "/v1/search",
            "/mcp",
            "/preview",
            "/v1/site",
            "/preview/site",
            "/",
        )
    ]
    for method, path in [*guarded, ("GET", f"/{article}"), ("GET", "/metrics"), ("GET", "/v1/files/x")]:
        for given in (b"", b"Bearer wrong", b"Basic s3cret", b"Bearer s3cre\xff"):
            reply = service.request(method, path, json={"url": article}, headers={"Authorization": given})
            assert (*refusal(reply), reply.headers["www-authenticate"]) == (401, "unauthorized", "Bearer")
    assert not origin.requests
    assert [service.get(path).status_code for path in ("/healthz", "/", "/openapi.json")] == [200] * 3
    assert service.get(f"/{article}", headers={"Authorization": "bearer s3cret"}).status_code == 200


@pytest.mark.parametrize("token", ["  ", "two\nlines"])
def test_a_token_that_nobody_could_send_is_refused(token):
    with pytest.raises(FetchwellError, match="token"):
        Access(Settings(token=token))


def test_host(serve):
    def statuses(service, *hosts):
        return [service.get("/", headers={"Host": host}).status_code for host in hosts]

    local, shared = serve(), serve(token="s3cret", service_hosts=["Reader.example.com:443"])
    assert statuses(local, "localhost:1", "127.0.0.1", "[::1]:8000") == [200] * 3
    assert (
        statuses(local, "evil.example", "127.0.0.1.evil.example", "0.0.0.0:8000", "10.0.0.5", "") == [403] * 5
    )
    assert statuses(shared, "reader.example.com", "10.0.0.5:8000", "evil.example") == [200, 200, 403]
    assert refusal(local.get("/", headers={"Host": "evil.example"})) == (403, "foreign_host")
    assert local.get("/healthz", headers={"Host": "pod-7"}).json() == {"status": "ok"}


def test_other_sites_cannot_drive_it(service, origin, article):
    for headers, code in [
        ({"Origin": "https://evil.example"}, "foreign_origin"),
        ({"Origin": "null"}, "foreign_origin"),
        ({"Origin": origin.url()}, "foreign_origin"),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"}, "cross_site"),
        ({"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "document"}, "cross_site"),
        ({"Sec-Fetch-Site": "none", "Sec-Purpose": "prefetch"}, "cross_site"),
    ]:
        assert refusal(service.get(f"/{article}", headers=headers)) == (403, code)
        assert refusal(service.post("/mcp", json={}, headers=headers)) == (403, code)
    assert not origin.requests
    own = {"Origin": service.url, "Sec-Fetch-Site": "same-origin"}
    assert service.get(f"/{article}", headers=own).status_code == 200
    assert service.get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}).is_success


def test_an_oversized_body(service, article):
    with connect(service, post_text("/v1/read", "", length=10**12)) as unsent:
        assert unsent.recv(100).startswith(b"HTTP/1.1 413")
    in_chunks = service.post("/mcp", content=iter([b" " * MAX_BODY_BYTES, b"{}"]))
    assert refusal(in_chunks) == (413, "request_too_large")
    at_the_limit = json.dumps({"url": article}).ljust(MAX_BODY_BYTES)
    assert service.post("/v1/read", content=at_the_limit).status_code == 200


def test_an_oversized_head_is_refused_before_it_ends(service):
    for _ in range(3):  # The allowance is for each request, not for the connection.
        assert service.get("/healthz", headers={"Padding": "x" * (MAX_HEAD_BYTES - 1000)}).status_code == 200
    with connect(service, "GET /healthz HTTP/1.1\r\nPadding: " + "x" * MAX_HEAD_BYTES) as endless:
        assert b"URL and headers are over" in endless.recv(1000)


def test_trailers_are_bounded_too(service):
    head = "POST /v1/read HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n"
    with connect(service, head + "1\r\n{\r\n0\r\nPadding: " + "x" * 2 * MAX_HEAD_BYTES) as endless:
        assert b"headers are over" in endless.recv(1000)


def test_a_body_that_stalls_takes_no_place(serve, article, monkeypatch):
    monkeypatch.setattr("fetchwell.apps.http.connection._BODY_SECONDS", 0.5)
    service = serve(max_requests=1)
    with connect(service, post_text("/v1/read", "{", length=10)) as stalled:
        # It is sent in one piece, so that its own body cannot be late.
        with connect(service, post_text("/v1/read", json.dumps({"url": article}))) as whole:
            assert whole.recv(100).startswith(b"HTTP/1.1 200")
        assert stalled.recv(100).startswith(b"HTTP/1.1 408")


def test_overload(serve, origin, article, background):
    service, held = serve(max_requests=1), Held()
    waiting = background.submit(service.read, origin.route("/slow", held))
    assert held.entered.wait(10)
    reply = service.read(article)
    assert (*refusal(reply), reply.headers["retry-after"]) == (429, "overloaded", "1")
    assert service.get("/healthz").is_success and service.get("/metrics").is_success
    held.released.set()
    assert waiting.result().is_success and service.read(article).is_success


def test_an_origin_gets_six_connections_at_most(service, origin, background):
    held = Held()
    origin.route("*", held)
    calls = [background.submit(service.read, origin.url(f"/{n}")) for n in range(20)]
    wait_until(lambda: len(origin.requests) >= 6)
    held.released.set()
    assert all(call.result().json()["bytes"] == len(ARTICLE) for call in calls)
    assert origin.connections == 6


@pytest.mark.parametrize("path", ["/v1/read", "/mcp"])
def test_a_caller_that_hangs_up_cancels_its_call(serve, origin, article, path):
    service, held = serve(max_requests=1), Held()
    body = {"url": origin.route("/slow", held)}
    if path == "/mcp":
        body = {
            "jsonrpc": "2.0",
            "id": 1,
            "method": "tools/call",
            "params": {"name": "web_fetch", "arguments": body},
        }
    with connect(service, post_text(path, json.dumps(body))):
        assert held.entered.wait(10)
    assert held.dropped.wait(10)
    wait_until(lambda: service.read(article).is_success)


def test_look_ups_stop_when_their_callers_leave_and_the_request_limit_holds(serve, origin, monkeypatch):
    running, test_over = [], threading.Event()

    def endless_look_up(*_, **__):
        running.append(None)
        try:
            while not test_over.wait(0.005):
                spend()
        finally:
            running.pop()

    service = serve(max_requests=2)
    url = origin.page("/log", "one line of a long log\n" * 20_000, "text/plain")
    request = post_text("/v1/read", json.dumps({"url": url, "query": "line"}))
    monkeypatch.setattr("fetchwell.client.excerpts.excerpt", endless_look_up)
    try:
        for _ in range(4):
            with connect(service, request), connect(service, request):
                wait_until(lambda: len(running) == 2, 10)
                assert refusal(service.read(url, query="line")) == (429, "overloaded")
            wait_until(lambda: not running, 10)
    finally:
        test_over.set()
