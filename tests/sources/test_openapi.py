import html
import json

import pytest

from fetchwell.sources.openapi import files
from tests.rig.interfaces import fetch, note_codes

pytestmark = pytest.mark.anyio

OPERATION = {"operationId": "prime", "summary": "Prime a pump", "tags": ["Hand pumps"]}
SPECIFICATION = {"openapi": "3.1.0", "info": {"title": "Pumps"}, "paths": {"/prime": {"post": OPERATION}}}
INLINE = json.dumps(SPECIFICATION)
SAMPLE = "https://petstore.swagger.io/v2/swagger.json"
SWAGGER = '<div id="swagger-ui"></div><script src="swagger-ui-bundle.js"></script>'
INITIALIZER = f'{SWAGGER}<script src="./swagger-initializer.js"></script>'
ONLY_HERE = {"allow": ["127.0.0.1"]}


def script(text, before=SWAGGER):
    return f"{before}<script>{text}</script>"


def paths(origin):
    return [request.path for request in origin.requests]


@pytest.mark.parametrize(
    "page",
    [
        script("const ui = SwaggerUIBundle({\n// url: '/old.json',\noauth: {url: '/x'}, url: '/api.json'})"),
        script("var u = window.location.origin + '/api' + \".json\"; SwaggerUIBundle({url: u, f() {}})"),
        script("const url = `${location.origin}/api.json`; SwaggerUIBundle({f: s => /['(]/.test(s), url})"),
        script(f"var options = {{'doc': {INLINE}}}; var s = options.doc; SwaggerUIBundle({{spec: s}})"),
        script("""var configObject = JSON.parse('{"urls":[{"url":"/api.json"}]}'); SwaggerUIBundle(c)"""),
        script(f"SwaggerUIBundle({{url: '{SAMPLE}', 'configUrl': '/settings'}})"),
        '<div id="swagger-ui" data-source="../api.json"></div>',
        INITIALIZER,
        '<redoc spec-url="/api.json"></redoc>',
        script("Redoc.init('/api.json', {}, document.body)", ""),
        script(f'const __redoc_state = {{"spec": {{"data": {INLINE}}}}}; Redoc.hydrate(__redoc_state)', ""),
        '<script id="api-reference" data-url="/api.json"></script>',
        f'<script id="api-reference" type="application/json">{INLINE}</script>',
        """<script id="api-reference" data-configuration='{"spec": {"url": "/api.json"}}'></script>""",
        script("Scalar.createApiReference('#app', {sources: [{url: '/api.json'}]})", ""),
        script(f"Scalar.createApiReference('#app', {{content: {json.dumps(INLINE)}}})", ""),
    ],
)
async def test_a_viewer_gives_its_specification(origin, page):
    origin.page("/api.json", SPECIFICATION)
    origin.page("/settings", {"configUrl": "/settings", "url": "/api.json"})
    origin.page("/docs/swagger-initializer.js", "SwaggerUIBundle({url: '../api.json'})", "text/javascript")
    url = origin.page("/docs/", page)
    read = await fetch(url, ONLY_HERE)
    assert "### POST /prime\n\n**Prime a pump**" in read.content
    assert (read.title, read.final_url, note_codes(read)) == ("Pumps", url, ["source"])


@pytest.mark.parametrize(
    "fragment", ["/Hand%20pumps/prime", "tag/Hand-pumps/operation/prime", "tag/hand-pumps/POST/prime"]
)
async def test_a_viewers_own_link_selects_the_operation(origin, fragment):
    url = origin.page("/docs", script(f"SwaggerUIBundle({{spec: {INLINE}}})"))
    assert (await fetch(f"{url}#{fragment}")).content.startswith("### POST /prime")
    assert "SwaggerUIBundle" in (await fetch(url, scope="raw")).content


async def test_a_viewer_that_was_never_set_up_is_not_the_petstore(origin):
    origin.page("/swagger-initializer.js", f"SwaggerUIBundle({{url: '{SAMPLE}'}})", "text/javascript")
    url = origin.page("/", INITIALIZER)
    failed = (await fetch(url, ONLY_HERE)).notes[0]
    assert failed.code == "source_failed" and "not this site's API" in failed.quote
    origin.page("/api.json", SPECIFICATION)
    assert (await fetch(f"{url}?url=/api.json", ONLY_HERE)).title == "Pumps"


async def test_a_specification_on_another_site_is_named(origin, make_origin):
    other = make_origin()
    page = await fetch(origin.page("/", f'<redoc spec-url="{other.url("/api.json")}"></redoc>'))
    assert other.url("/api.json") in page.notes[0].quote and other.connections == 0


async def test_of_several_specifications_one_is_read_and_the_others_are_named(origin):
    origin.page("/v1.json", SPECIFICATION)
    origin.page("/v2.json", SPECIFICATION | {"info": {"title": "Two"}})
    url = origin.page("/", script("SwaggerUIBundle({urls: [{url: 'v1.json'}, {url: 'v2.json', name: 'b'}]})"))
    page = await fetch(url)
    assert (page.title, page.notes[1].quote) == ("Pumps", f"b {origin.url('/v2.json')}")
    assert (await fetch(f"{url}?urls.primaryName=b")).title == "Two"


async def test_a_pages_own_text_is_kept(origin):
    origin.page("/api.json", SPECIFICATION)
    article = f"<h1>Guide</h1><p>{'Every pump needs water to start. ' * 30}</p>"
    both = await fetch(origin.page("/both", f'{article}<redoc spec-url="/api.json"></redoc>'))
    assert "needs water" in both.content and "POST /prime" in both.content
    sample = f"""<pre>{html.escape("<script>Redoc.init('/api.json')</script>")}</pre>"""
    assert not note_codes(await fetch(origin.page("/about", article + sample)))


def split_specification(origin, elsewhere):
    text = "# Ours\nopenapi: 3.0.0\npaths:\n  /prime:\n    $ref: >-\n      paths/prime_{id}.yaml\n"
    body = "{content: {application/json: {schema: {$ref: '../models.json#/Pump'}}}}"
    origin.page(
        "/api/paths/prime_%7Bid%7D.yaml", f"post: {{operationId: prime, requestBody: {body}}}", "text/plain"
    )
    pump = {"valve": {"$ref": "#/Valve"}, "maker": {"$ref": elsewhere}, "part": {"$ref": "gone.json"}}
    valve = {"bore": {"type": "number"}, "of": {"$ref": "models.json#/Pump"}}
    origin.page("/api/models.json", {"Pump": {"properties": pump}, "Valve": {"properties": valve}})
    return origin.page("/api/openapi", text, "text/plain"), text


async def test_references_are_followed_on_the_site_and_named_elsewhere(origin, make_origin):
    other = make_origin()
    url, text = split_specification(origin, other.url("/maker.json"))
    page = await fetch(url, section="prime")
    assert "- `valve` (`Valve`)\n    - `bore` (number)\n    - `of` (`Pump`)" in page.content
    assert f"defined at `{other.url('/maker.json')}`, which was not read" in page.content
    assert origin.url("/api/gone.json") in page.notes[-1].quote
    assert (await fetch(url)).content == text and len(origin.requests) == 4 and other.connections == 0
    assert (await fetch(url, scope="raw")).content == text


async def test_another_process_finds_the_reference_in_the_cache(origin, monkeypatch):
    url = origin.page("/api.json", SPECIFICATION)
    first = await fetch(url, section="prime")
    monkeypatch.delattr("fetchwell.conversion.openapi.convert.with_reference")
    again = await fetch(url, section="prime")
    assert (again.content, again.kind) == (first.content, "extracted") and "Prime a pump" in again.content


async def test_rules_and_the_limit_on_files_hold_for_references(origin, monkeypatch):
    url, _ = split_specification(origin, "#/Valve")
    assert "structure_unread" in note_codes(
        await fetch(url, {"deny": ["127.0.0.1/api/models.json"]}, outline=True)
    )
    monkeypatch.setattr(files, "MAX_FILES", 1)
    assert "structure_unread" in note_codes(await fetch(url, outline=True, fresh=True))
    assert "/api/models.json" not in paths(origin)


async def test_a_server_that_claims_our_own_type_gets_its_text_back(origin):
    page = await fetch(origin.page("/", "[1]", "text/markdown; variant=fetchwell-openapi"))
    assert (page.content, note_codes(page)) == ("[1]", ["conversion_failed"])
