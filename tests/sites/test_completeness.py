"""A site never looks complete when it is not: each address is read, or counted with a reason."""

import json

import pytest

from fetchwell import convert
from fetchwell.policy.urls import parse_url
from fetchwell.sites.discovery.links import PageLinks
from fetchwell.sites.scope import Scope
from fetchwell.sites.search.url_prior import COPY, url_prior_of
from tests.rig.interfaces import local_client, note_codes
from tests.sites.pages import ask, changes, crawl, html, note, page_requests, paths, serve, sitemap

pytestmark = pytest.mark.anyio

NOINDEX = '<meta name="robots" content="noindex">'


@pytest.fixture(params=["site", "crawl"])
def read_all(request, origin):
    """Gives the result or the crawl, and the paths of the pages that it has."""

    async def read(path="/"):
        if request.param == "crawl":
            result, pages = await crawl(origin.url(path))
        else:
            result = await ask(origin.url(path))
            pages = result.pages
            assert result.pages_read == len(pages) or "pages_failed" in note_codes(result)
        return result, paths(origin, pages)

    return read


def site_of(*names, front="/", extra=()):
    return {front: html(f"Front of {front}", links=[*names, *extra])} | {name: html(name) for name in names}


async def test_pages_named_like_files_are_read_and_files_are_counted(origin, read_all):
    names = [
        "/fs.html",
        "/system.text.json",
        "/Array.prototype.map",
        "/numpy.linalg.inv",
        "/package.json",
        "/linq.enumerable.zip",
    ]
    pages = site_of(*names, extra=["/logo.png", "/release-1.2.zip", "/data.json", "/fs.json"])
    serve(origin, pages | {"/data.json": '{"a": 1}'})
    result, read = await read_all()
    assert read == sorted(pages) and not {"/logo.png", "/release-1.2.zip"} & set(page_requests(origin))
    assert "3 named as images, archives or other files, 1 that hold no text" in note(result, "pages_skipped")


@pytest.mark.parametrize(
    "names",
    [
        "/book/1.1/ /book/1.2/ /book/2.1/",
        "/book/1.1/ /book/1.1/exercises /book/1.2/ /book/1.2/exercises",
        "/docs/1.1-setup /docs/1.2-usage /docs/next /docs/es /docs/install",
    ],
)
async def test_chapters_are_no_versions(origin, read_all, names):
    serve(origin, pages := site_of(*names.split()))
    assert (await read_all())[1] == sorted(pages)


async def test_a_start_on_a_chapter_widens_to_its_book(origin):
    menu = ["/book/", "/book/1.1/", "/book/1.2/"]
    serve(origin, {path: html(path, links=menu) for path in menu})
    assert paths(origin, (await ask(origin.url("/book/1.1/"))).pages) == menu


async def test_versions_that_only_their_front_pages_reveal_are_passed_over(origin, read_all):
    pages = {"/": html("Front", links=["/1.0/", "/2.0/", "/fr/"])}
    for version in ("1.0", "2.0"):
        pages |= site_of(f"/{version}/a", f"/{version}/b", front=f"/{version}/")
    serve(origin, pages | {"/fr/": html("Accueil", links=["loutres"]).replace('"en"', '"fr"')})
    result, read = await read_all()
    assert read == ["/", "/2.0/", "/2.0/a", "/2.0/b"] and "5 of other versions" in note(
        result, "pages_skipped"
    )


async def test_a_crawl_reads_every_sitemap_of_an_index(origin):
    maps = {f"/map-{number}.xml": sitemap([origin.url(f"/p{number}")]) for number in range(12)}
    pages = {f"/p{number}": html(f"P{number}") for number in range(12)} | site_of()
    serve(
        origin,
        pages
        | maps
        | {"/sitemap.xml": sitemap([*map(origin.url, maps), origin.url("/lost.xml")], "sitemap")},
    )
    crawling, read = await crawl(origin.url("/"))
    assert len(read) == 13 and "lost.xml (404)" in note(crawling, "index_unread")


@pytest.mark.parametrize("kind", ["dead", "rss", "atom", "elsewhere"])
async def test_the_sitemap_that_robots_txt_names(origin, make_origin, read_all, kind):
    other, url = make_origin(), origin.url("/lone")
    other.page("/map", sitemap([url, other.url("/foreign")]), "text/xml")
    files = {
        "dead": {"/sitemap.xml": sitemap([url])},
        "rss": {"/map": f"<rss><channel><item><title>L</title><link>{url}</link></item></channel></rss>"},
        "atom": {"/map": f'<feed><entry><link href="{url}"/></entry></feed>'},
    }
    robots = f"Sitemap: {(other if kind == 'elsewhere' else origin).url('/map')}"
    serve(origin, site_of() | {"/lone": html("Lone"), "/robots.txt": robots} | files.get(kind, {}))
    assert (await read_all())[1] == ["/", "/lone"] and "/foreign" not in page_requests(other)


async def test_a_sitemap_of_paths_is_read(origin, read_all):
    serve(origin, site_of() | {"/sitemap.xml": sitemap(["/lone"]), "/lone": html("Lone")})
    assert (await read_all())[1] == ["/", "/lone"]


async def test_a_sitemap_that_was_built_for_another_host_is_named(origin, read_all):
    serve(origin, site_of() | {"/sitemap.xml": sitemap(["https://zoo.example/lone"]), "/lone": html("Lone")})
    result, read = await read_all()
    assert read == ["/"] and "only another host's pages" in note(result, "index_unread")


@pytest.mark.parametrize("is_cached", [False, True])
async def test_a_public_site_can_name_a_public_sitemap_and_no_private_one(internet, origin, is_cached):
    public, storage = internet.site("zoo.example.com"), internet.site("maps.example.net", port=443)
    storage.page("/map", sitemap(["http://zoo.example.com/open"]), "text/xml")
    private_map = origin.page("/map", sitemap(["http://zoo.example.com/closed"]), "text/xml")
    robots = f"Sitemap: {private_map}\nSitemap: https://maps.example.net/map"
    serve(public, site_of() | {"/robots.txt": robots, "/open": html("Open"), "/closed": html("Closed")})
    async with internet.client(allow_private=["127.0.0.1"]) as web:
        if is_cached:
            await web.fetch(private_map)
            origin.requests.clear()
        found = await web.site("http://zoo.example.com/")
    assert [page.url for page in found.pages] == ["http://zoo.example.com/", "http://zoo.example.com/open"]
    assert not origin.requests and f"{private_map} (blocked)" in note(found, "index_unread")


@pytest.mark.parametrize("port", [80, 8080])
async def test_links_on_the_www_twin_are_the_sites(internet, port):
    public = internet.site("example.com", "www.example.com", port=port)
    serve(public, {"/": html("Front", links=[f"http://www.example.com:{port}/a"]), "/a": html("A")})
    async with internet.client() as web:
        assert (await web.site(f"http://example.com:{port}/")).pages_read == 2


async def test_a_delayed_meta_refresh_is_followed_where_the_page_has_nothing_else(origin, read_all):
    refresh = '<meta http-equiv="refresh" content="5; url={}">'
    pages = {
        "/": html("Moved", "You will be redirected.", head=refresh.format("/docs/")),
        "/docs/old": html("Old", "This page has moved.", head=refresh.format("a")),
        "/docs/slide": html("Slide", head=refresh.format("last")),
        "/docs/last": html("Last"),
    }
    serve(origin, pages | site_of("/docs/a", front="/docs/", extra=["old", "slide"]))
    for _ in ("from the site", "from the cache"):
        assert (await read_all())[1] == ["/docs/", "/docs/a", "/docs/last", "/docs/slide"]


async def test_a_shell_is_answered_from_llms_full_txt(origin):
    shell = '<!doctype html><title>App</title><div id="root"></div><script src="/app.js"></script>'
    pages = {"/llms.txt": "# App\n\n- [All](/llms-full.txt)", "/llms-full.txt": "# App\n\nOtters eat trout."}
    serve(origin, pages | {"/": shell})
    assert "Otters eat trout." in (await ask(origin.url("/"), "otters")).content
    assert paths(origin, (await crawl(origin.url("/")))[1]) == ["/llms-full.txt"]


async def test_zensicals_index_finds_an_unlinked_page(origin):
    head = '<meta name="generator" content="zensical-0.1.9"><script id="__config">{"base":"."}</script>'
    items = [
        {"location": f"p{n}/", "level": 1, "title": f"P{n}", "text": "<p>Little.</p>"} for n in range(30)
    ]
    items[29]["text"] = "<p>Otters eat trout.</p>"
    index = json.dumps({"config": {"lang": ["en"]}, "items": items})
    serve(
        origin,
        {"/": html("Front", head=head), "/p29/": html("P29", "Otters eat trout."), "/search.json": index},
    )
    assert "Otters eat trout." in (await ask(origin.url("/"), "trout", max_pages=2)).content


ACTING = [
    '<a rel="external NoFollow" href="/item/7/delete">Delete</a>',
    '<a data-method="delete" href="/item/8">Remove</a>',
    '<a data-turbo-method="post" href="/item/9/star">Star</a>',
    '<a href="/session/end">Sign out</a>',
    '<a href="/accounts/logout/">Abmelden</a>',
    '<a href="/index.php?title=Otter&amp;action=edit">Edit</a>',
    '<a href="/index.php?title=Special:UserLogin">Log in</a>',
    '<a href="/wiki/Special:CreateAccount">Join</a>',
    '<a href="/unsubscribe?token=f00">Stop</a>',
    '<a href="/vote?_wpnonce=f00">Vote</a>',
    '<a href="/item/10" data-confirm="Sure?">Drop</a>',
    '<a href="/item/11" hx-delete="/item/11">Drop</a>',
    """<a href="/drop.php?id=12" onclick="return confirm('Sure?')">Drop</a>""",
    '<a href="/item?cmd=delete&amp;id=13">Drop</a>',
]


async def test_links_that_act_are_counted_and_never_followed(origin, read_all):
    harmless = ["/sql-delete.html", "/logout.html", "/list?page_token=2", "/index.php?action=view", "/item/1"]
    pages = site_of(*harmless, extra=[("/api/logout", "How to log out"), "/edit"]) | {
        "/api/logout": html("API")
    }
    text = f"{' and '.join(ACTING)} are what you can do here. <a data-method=delete href=/item/1>Drop</a>"
    pages["/"] = pages["/"].replace("</main>", f"<p>{text}</p></main>")
    serve(origin, pages)
    origin.redirect("/edit", "/index.php?action=edit")
    result, read = await read_all()
    assert read == sorted(pages) and set(page_requests(origin)) == {*pages, "/edit"}
    assert f"{len(ACTING) + 1} that may act" in note(result, "pages_skipped")


async def test_a_file_behind_a_nofollow_link_is_counted_as_a_file(origin, read_all):
    serve(
        origin, {"/": html("Front", 'See <a rel="nofollow" href="/_sources/index.rst.txt">its source</a>.')}
    )
    assert "over: 1 named as images" in note((await read_all())[0], "pages_skipped")


async def test_a_rerun_that_downloads_nothing_still_counts_what_is_passed_over(origin, out):
    pages = site_of("/d/a", front="/d/", extra=["x.png", "?action=edit", "/shop", "print"])
    sent = serve(origin, pages | {"/d/print": html("Print", head=NOINDEX)})
    first, _ = await crawl(origin.url("/d/"), out=out)
    sent.clear()
    second, _ = await crawl(origin.url("/d/"), out=out)
    assert not sent and first.notes == second.notes and note(second, "pages_skipped").count("1 ") == 4


async def test_a_wikis_orphans_are_found_through_its_list_of_pages(origin, read_all):
    tool = '<meta name="robots" content="noindex,nofollow">'
    pages = site_of(extra=["/Special:AllPages", "/Special:Random", "/history"]) | {"/Orphan": html("Orphan")}
    pages["/Special:AllPages"] = html("All pages", links=["/Orphan"], head=tool)
    serve(origin, pages | {"/history": html("History", links=["/undo"], head=tool)})
    assert (await read_all())[1] == ["/", "/Orphan"]
    assert not {"/Special:Random", "/undo"} & set(page_requests(origin))


@pytest.mark.parametrize("start_head", ["", NOINDEX])
async def test_a_noindex_page_is_passed_over_unless_the_start_is_one(origin, read_all, start_head):
    pages = {"/print.html": html("Book", links=["/a"], head=NOINDEX), "/a": html("A")}
    serve(origin, pages | {"/": html("Front", links=["/print.html"], head=start_head)})
    result, read = await read_all()
    assert read == ["/", "/a", "/print.html"][: 3 if start_head else 2]
    assert start_head or "1 marked noindex" in note(result, "pages_skipped")


@pytest.mark.parametrize(
    ("rules", "is_read"),
    [
        ("noindex", False),
        ("max-snippet: 20, NONE", False),
        ("max-image-preview: none", True),
        ("otherbot: noarchive, noindex", True),
    ],
)
async def test_x_robots_tag_counts_as_the_meta_tag_does(origin, read_all, rules, is_read):
    meta = html("Meta", head=f'<meta name="robots" content="{rules}">')
    serve(origin, site_of(extra=["/header", "/meta"]) | {"/meta": meta})
    origin.page("/header", html("Header"), headers={"X-Robots-Tag": rules})
    _, read = await read_all()
    assert read == (["/", "/header", "/meta"] if is_read else ["/"])


def with_canonical(title, text, address):
    return html(title, text, head=f'<link rel="canonical" href="{address}">')


COPIES = {
    path: with_canonical(
        "Otters", f"Otters eat trout twice a day, and sleep in the sun. Seen {n} times.", "/otters"
    )
    for n, path in enumerate(["/otters?ref=menu", "/animals/otters", "/otters"])
}


async def test_addresses_with_one_canonical_address_are_one_page(origin, read_all):
    mistaken = {f"/{name}": with_canonical(name, "", "/") for name in ("a", "b")}
    listing = {
        path: with_canonical("List", f"These are the entries at {path}.", "/list")
        for path in ("/list", "/list?page=2")
    }
    pages = COPIES | mistaken | listing
    serve(origin, pages | site_of(extra=pages))
    result, read = await read_all()
    assert read == sorted(["/", "/otters", *mistaken, *listing])
    assert "2 with the same text" in note(result, "pages_skipped")


async def test_a_rerun_keeps_to_the_same_copy(origin, out):
    serve(origin, COPIES | site_of(extra=COPIES))
    await crawl(origin.url("/"), out=out)
    crawling, pages = await crawl(origin.url("/"), out=out)
    assert paths(origin, pages) == ["/", "/otters"] and not changes(origin, pages) and not crawling.gone


@pytest.mark.parametrize(
    "title", ["Page not found | Zoo", "Oops! That page can’t be found.", "ページが見つかりません"]
)
async def test_a_page_that_says_it_is_missing_is_listed_as_missing(origin, read_all, title):
    pages = site_of(extra=["/lost", "/errors/404"]) | {"/errors/404": html("404 Not Found")}
    serve(origin, pages | {"/lost": html(title, "Try the search.", ["deeper"])})
    result, read = await read_all()
    assert read == ["/", "/errors/404"] and "/deeper" not in page_requests(origin)
    failed = getattr(result, "failed", None)
    assert (
        failed[origin.url("/lost")].status == 404 if failed else "lost (404)" in note(result, "pages_failed")
    )


async def test_one_sign_in_form_is_one_failed_page(origin):
    form = "<!doctype html><title>Sign in</title><form><input type=password></form>"
    serve(origin, site_of("/otters", extra=["/account"]) | {"/account": form})
    found = await ask(origin.url("/"), "otters")
    assert note_codes(found) == ["pages_failed"] and "account (login_wall)" in note(found, "pages_failed")


@pytest.mark.parametrize(
    ("content_type", "body"),
    [
        (
            "text/html",
            '<p>See <a href="a">it</a>, <code>[x](b)</code>.<pre>[x](c)</pre><a href="${href}">x</a>',
        ),
        ("text/markdown", "See [`it`](a), `[x](b)`.\n\n````js\n```\n[x](c)\n````\n\n[x](${href})"),
    ],
)
def test_code_samples_hold_no_links(content_type, body):
    url, content = "https://example.com/", body.encode()
    document = convert(content, url, content_type=content_type, scope="full")
    assert [mention.target for mention in PageLinks(document, content, content_type, url).mentions()] == [
        f"{url}a"
    ]
    assert list(PageLinks(document, content, content_type, url).targets()) == [f"{url}a"]


async def test_a_cached_page_is_not_used_if_it_came_by_a_way_that_this_call_would_not_take(origin):
    serve(origin, site_of(front="/docs/", extra=["a"]) | {"/shop/": html("Shop", "Otters are for sale.")})
    async with local_client() as web:
        await web.fetch(origin.redirect("/docs/a", "/shop/"))
        found = await web.site(origin.url("/docs/"), "otters")
    assert "for sale" not in found.content and "1 that redirect out" in note(found, "pages_skipped")


async def test_a_credential_goes_only_with_a_call_that_began_under_its_prefix(origin):
    serve(origin, site_of("/team/") | site_of("/team/rota", front="/team/"))
    settings = {"credentials": [f"{origin.url('/team/')} Authorization: Bearer 0123456789abcdef"]}
    assert (await ask(origin.url("/"), None, settings)).pages_read == 3
    await crawl(origin.url("/"), settings | {"cache_ttl": 0})
    assert not any("Authorization" in request.headers for request in origin.requests)
    assert note_codes(await ask(origin.url("/team/"), None, settings)) == ["credential"]
    assert "Authorization" in [each for each in origin.requests if each.path == "/team/rota"][-1].headers


def test_an_index_is_worth_more_than_a_page_and_a_changelog_or_a_copy_less():
    scope = Scope(parse_url("https://example.com/"))
    names = ["genindex.html", "reference.html", "otters.html", "changelog.html", "print.html"]
    url_priors = [url_prior_of(scope.root.join(name), scope, "") for name in names]
    assert url_priors == sorted(set(url_priors), reverse=True) and url_priors[-1] == COPY
