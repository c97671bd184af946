import pytest

from tests.rig.interfaces import failure, fetch, note_codes
from tests.rig.manuals import docsify_site

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize(
    ("settings", "route", "file"),
    [
        ("", "", "README.md"),
        ("", "#/guide", "guide.md"),
        ("", "#/guide.md?x=1", "guide.md"),
        ("", "#/zh/", "zh/README.md"),
        ("", "#/../../guide", "guide.md"),
        ("homepage: 'start.md'", "#/", "start.md"),
        ("basePath: 'text', ext: '.txt'", "#/guide", "text/guide.txt"),
        ("plugins: [function (hook) {}], alias: {'/old/(.*)': '/new/$1'}", "#/old/a", "new/a.md"),
    ],
)
async def test_a_route_is_read_from_its_file(origin, settings, route, file):
    url = docsify_site(origin, {file: "# Pumps\n\nPrime it."}, settings)
    page = await fetch(url + route)
    assert (page.content, page.final_url) == ("# Pumps\n\nPrime it.\n", url + route)
    assert note_codes(page) == ["source"]


async def test_each_route_is_cached_apart_and_a_missing_one_says_so(origin):
    url = docsify_site(origin, {"README.md": "# Home", "a.md": "# A"})
    pages = [await fetch(url + route) for route in ("", "#/a", "", "#/a")]
    assert [(page.title, page.cached) for page in pages[2:]] == [("Home", True), ("A", True)]
    assert (await failure(fetch(f"{url}#/b"))).status == 404
    origin.route("*", origin.routes["/docs/"])
    assert (await failure(fetch(f"{url}#/c"))).status == 404


@pytest.mark.parametrize(
    ("settings", "file"),
    [
        ("", "a.md"),
        ("fallbackLanguages: ['de']", "README.md"),
        ("routes: {'/b': function () {}}", "README.md"),
        ("alias: {'/(b|c)': '/a'}", "README.md"),
    ],
)
async def test_a_route_whose_text_may_be_elsewhere_is_not_called_missing(origin, settings, file):
    page = await fetch(docsify_site(origin, {file: "# Home"}, settings) + "#/b")
    assert page.notes[0].code == "source_failed" and "404" in page.notes[0].quote


async def test_history_mode_has_routes_in_the_path(origin):
    docsify_site(origin, {"a/b.md": "# B\n\n[C](c.md)"}, "routerMode: 'history'", "/")
    origin.route("*", origin.routes["/"])
    assert (await fetch(origin.url("/a/b"))).content == f"# B\n\n[C]({origin.url('/c')})\n"


@pytest.mark.parametrize(("settings", "sibling"), [("", "#/b"), ("relativePath: true", "#/guide/b")])
async def test_links_lead_to_routes_and_code_is_left_alone(origin, settings, sibling):
    code = "`[x](x.md)`\n\n```md\n[x](x.md ':include')\n!> x\n```"
    text = f"[B](b.md) [top](/README.md#Top) [here](#end) ![p](p.png ':size=50')\n\n!> Hot.\n\n{code}"
    url = docsify_site(origin, {"guide/a.md": text}, settings)
    assert (await fetch(f"{url}#/guide/a")).content == (
        f"[B]({url}{sibling}) [top]({url}#/?id=Top) [here]({url}#/guide/a?id=end) ![p]({url}guide/p.png)\n\n"
        f"> **Important:** Hot.\n\n{code}\n"
    )


async def test_headings_have_docsifys_ids(origin):
    url = docsify_site(
        origin, {"a.md": "# A\n\n## Set up :id=go\n\nOne.\n\n## 2 <!-- {docsify-ignore} -->\n\nTwo."}
    )
    assert (await fetch(f"{url}#/a", section="go")).content == "## Set up\n\nOne.\n\n"
    assert (await fetch(f"{url}#/a", section="_2")).content == "## 2\n\nTwo.\n"


async def test_a_routes_id_selects_its_heading(origin):
    url = docsify_site(origin, {"a.md": "# A\n\n## Set up\n\nOne.\n\n## Run\n\nTwo."})
    page = await fetch(f"{url}#/a?id=set-up")
    assert (page.content, page.final_url) == ("## Set up\n\nOne.\n\n", f"{url}#/a?id=set-up")


async def test_files_are_included_from_the_site_alone(origin, make_origin):
    other = make_origin()
    far = other.url("/far.md")
    text = f"[m](m.md ':include')\n\n[c](c.js ':include :fragment=f')\n\n[far]({far} ':include')"
    url = docsify_site(origin, {"README.md": text, "m.md": "# More", "c.js": "a\n/// [f]\n  b()\n/// [f]\nc"})
    page = await fetch(url)
    assert page.content == f"# More\n\n```js\nb()\n```\n\n[far]({far})\n"
    assert (page.notes[-1].code, page.notes[-1].quote, other.connections) == ("not_shown", far, 0)


async def test_the_front_page_has_the_cover_and_the_sidebar(origin):
    files = {"README.md": "# Home", "_coverpage.md": "# Cover", "_sidebar.md": "- [A](a)", "a.md": "# A"}
    url = docsify_site(origin, files, "loadSidebar: true, coverpage: true")
    assert (await fetch(url)).content == f"# Cover\n\n# Home\n\n## Sidebar\n\n- [A]({url}#/a)\n"
    assert (await fetch(f"{url}#/a")).content == "# A\n"
