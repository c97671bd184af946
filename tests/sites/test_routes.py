"""Sites whose pages come from DocC's data, from docsify's files, or from a route in the browser."""

import pytest

from tests.rig.interfaces import local_client
from tests.rig.manuals import docc_node, docc_shell, docsify_site, paragraph
from tests.rig.programs import require_chromium

pytestmark = pytest.mark.anyio

FILES = {
    "README.md": "# Pumps\n\nWelcome to the manual.",
    "_sidebar.md": "- [Priming](guide/priming.md)\n- [Valves](valves.md#sizes)\n- [中文](zh-cn/valves.md)",
    "guide/priming.md": "# Priming\n\nPour in two litres of water. See [frost](guide/冬.md) and [home](/).",
    "guide/冬.md": "# Frost\n\nDrain the casing before winter.",
    "valves.md": "# Valves\n\n## Sizes\n\nA foot valve has a bore of forty millimetres.",
    "zh-cn/valves.md": "# 阀门\n\n底阀。",
}
ROUTES = ["", "#/guide/%E5%86%AC", "#/guide/priming", "#/valves"]


async def crawled(url, settings=None, **options):
    async with local_client(**settings or {}) as web:
        return sorted([page async for page in web.crawl(url, **options)], key=lambda page: page.url)


@pytest.mark.parametrize("start", ["", "#/", "#/guide/priming"])
@pytest.mark.parametrize("links", ["inline", "compact", "none"])
async def test_a_crawl_reads_each_docsify_route_once(origin, start, links):
    url = docsify_site(origin, FILES, "loadSidebar: true")
    assert [page.url for page in await crawled(url + start, links=links)] == [url + each for each in ROUTES]


async def test_routes_are_saved_by_their_own_names_and_checked_again(origin, tmp_path):
    url, out = docsify_site(origin, FILES, "loadSidebar: true"), tmp_path / "out"
    await crawled(url, out=str(out))
    names = {path.relative_to(out).as_posix() for path in out.rglob("*.md")}
    assert names == {"index.md", "valves.md", "guide/priming.md", "guide/冬.md"}
    assert f"{url}#/valves" in (out / "valves.md").read_text("utf-8")
    origin.page("/docs/valves.md", FILES["valves.md"] + " It is of brass.", "text/markdown")
    states = [page.change for page in await crawled(url, out=str(out))]
    assert states == ["unchanged", "unchanged", "unchanged", "changed"]


async def test_globs_apply_to_routes(origin):
    url = docsify_site(origin, FILES, "loadSidebar: true")
    assert [page.url for page in await crawled(url, exclude=["guide/*"])] == [url, f"{url}#/valves"]


async def test_a_question_is_answered_from_a_docsify_route(origin):
    url = docsify_site(origin, FILES, "loadSidebar: true")
    for _ in range(2):  # The second client has only the cache to go by.
        async with local_client() as web:
            best = (await web.site(url, "bore of a foot valve")).passages[0]
        assert best.url == f"{url}#/valves" and "forty" in best.text


async def test_a_docc_site_is_read_from_its_top(origin):
    origin.page("*", docc_shell("/kit/"))
    origin.page(
        "/kit/index/index.json",
        {"interfaceLanguages": {"swift": [{"path": "/documentation/kit", "title": "Kit"}]}},
    )
    pump = {"type": "topic", "title": "Pump", "url": "/documentation/kit/pump"}
    topics = {"references": {"pump": pump}, "topicSections": [{"identifiers": ["pump"]}]}
    origin.page("/kit/data/documentation/kit.json", docc_node("Kit", **topics))
    origin.page("/kit/data/documentation/kit/pump.json", docc_node("Pump", paragraph("It lifts water.")))
    assert [page.title for page in await crawled(origin.url("/kit/"))] == ["Documentation", "Kit", "Pump"]
    async with local_client() as web:
        best = (await web.site(origin.url("/kit/documentation/kit"), "what lifts water")).passages[0]
    assert best.url == origin.url("/kit/documentation/kit/pump")


async def test_a_static_pages_anchors_are_no_routes(origin):
    url = origin.page("/", '<h1>API</h1><p>See <a href="#/users">users</a>.</p><h2 id="/users">Users</h2>')
    assert [page.url for page in await crawled(url)] == [url]


async def test_a_rendered_applications_routes_are_followed(origin):
    require_chromium()
    script = """document.getElementById('app').innerHTML = location.hash == '#/config'
        ? '<h1>Config</h1><p>Set the pressure in pump.toml before the first start.</p>'
        : location.hash ? '<h1>Goodbye</h1><p>You have been signed out.</p>'
        : '<h1>Home</h1><p>Read <a href="#/config">the settings</a> or <a href="#/logout">leave</a>.</p>'"""
    origin.page("/app.js", script, "text/javascript")
    url = origin.page("/", '<div id="app"></div><script src="/app.js"></script>')
    pages = await crawled(url, {"browser": True, "timeout": 600})
    assert [(page.url, page.title) for page in pages] == [(url, "Home"), (f"{url}#/config", "Config")]
