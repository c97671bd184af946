def test_a_read_gets_suggestions_and_the_dialects_seek_none(service, origin):
    origin.page("/docs/", '<h1>Pumps</h1><a href="installation.html">Setting up</a>')
    guess = origin.url("/docs/install.html")
    for reply in (service.post("/v1/fetch", json={"url": guess}), service.get(f"/{guess}")):
        assert reply.is_error
    assert {request.path for request in origin.requests} == {"/docs/install.html"}
    assert service.read(guess).json()["error"]["suggestions"] == [origin.url("/docs/installation.html")]
    described = service.get("/openapi.json").json()["components"]["schemas"]["Error"]["properties"]["error"]
    assert described["properties"]["suggestions"]["items"] == {"type": "string"}
