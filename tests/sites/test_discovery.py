import contextlib
import json
import random
from urllib.parse import urljoin

import pytest

from fetchwell import FetchwellError, convert
from fetchwell.policy.urls import parse_url
from fetchwell.sites.discovery.generators import generator_of
from fetchwell.sites.discovery.links import PageLinks
from fetchwell.sites.discovery.roots import documentation_root, on_host, own_folder
from fetchwell.sites.discovery.search_indexes import read_inventory, read_records, read_sphinx_index
from fetchwell.sites.discovery.targets import Targets
from fetchwell.sites.frontier import Frontier
from fetchwell.sites.scope import Scope
from fetchwell.sites.search.anchor_text import words_of_documents
from tests.sites.pages import sphinx

HOST = "https://example.com"


async def admitted(root, paths, source=None, **globs):
    frontier = Frontier(Scope(parse_url(HOST + root), **globs), "en", lambda url: None)
    await frontier.add([urljoin(HOST, path) for path in paths.split()], source and parse_url(HOST + source))
    return " ".join(str(url).removeprefix(HOST) for url in frontier.urls)


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("root", "given", "kept"),
    [
        ("/d/", "/d/a /d/a/ /d/a/index.html /d/a.md /d/a?utm_source=x /d/a.html", "/d/a /d/a.html"),
        ("/d/", "/d/?a=1&b=2 /d/?b=2&a=1 /d/i.png /dx/a /d/..%2fx /d/%2e%2e/x", "/d/?a=1&b=2"),
        ("/", "http://www.example.com/a //example.com:8443/b //x.example.com/c //example.com.org/d", "/a"),
        ("/", "/a /fr/a /zh-CN/a /it/a /b.de.html /c?lang=ja /c?lang=en", "/a /c?lang=en"),
        ("/", "/en/ /de/ /en/latest/a /en/stable/a /en/1.0/a", "/en/ /en/stable/a"),
        ("/", "/docs/v1/a /docs/v10/a /docs/v2/a /docs/next/a /docs/about", "/docs/v10/a /docs/about"),
        ("/", "/docs/a /docs/2.x/a /docs/2.x/b", "/docs/a"),
        ("/", "/id/a /io/b /releases/1.2/ /releases/1.3/ /1.1.html /1.2.html", None),
        ("/", "/a/b/a/b/a/b/a/b /a/b", "/a/b"),
    ],
)
async def test_which_urls_are_pages_of_the_site(root, given, kept):
    assert await admitted(root, given) == (kept or given)


@pytest.mark.anyio
async def test_include_can_name_another_version():
    assert await admitted("/", "/en/a /fr/a", include=["fr/*"]) == "/fr/a"


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("source", "pattern", "is_bounded"),
    [
        ("/list?colour=red", "/list?colour=red&size={}", True),
        ("/cal?month=1", "/cal?month={}", True),
        ("/list?page=1", "/list?page={}", False),
        ("/index.php?title=A&x=1", "/index.php?title=B{}&x=1", False),
        ("/2020-01/thread.html", "/2020-01/00{}.html", False),
    ],
)
async def test_only_endless_series_are_cut(source, pattern, is_bounded):
    kept = await admitted("/", " ".join(pattern.format(number) for number in range(100, 200)), source)
    assert len(kept.split()) == (50 if is_bounded else 100)


@pytest.mark.anyio
@pytest.mark.parametrize(("name", "reached"), [("m", 51), ("page", 100)])
async def test_a_chain_of_numbered_queries_ends_unless_it_is_a_listings_pages(name, reached):
    frontier = Frontier(Scope(parse_url(f"{HOST}/")), "en", lambda url: None)
    frontier.add_start(parse_url(f"{HOST}/list?{name}=0"))
    for _ in range(99):
        await frontier.add([f"{HOST}/list?{name}={len(frontier)}"], frontier.urls[-1])
    assert len(frontier) == reached


@pytest.mark.parametrize(
    ("start", "links", "root"),
    [
        ("/docs", "/docs/a /", "/docs/"),
        ("/docs/api/", "/docs/api/a /docs/ /", "/docs/api/"),
        ("/docs/api/a.html", "/docs/api/b.html /docs/ / /pricing", "/docs/"),
        ("/docs/start/install/", "/docs/start/use/ /docs/api/ /", "/docs/"),
        ("/project/part/a.html", "/project/part/b.html /project/index.html /", "/project/"),
        ("/manual/en/mod/a.html", "/manual/en/mod/ /manual/en/faq.html /manual/", "/manual/en/mod/"),
        ("/doc/a/1.html", "/doc/a/2.html /doc/a/3.html /doc/a/4.html /doc/b/x.html", None),
        ("/blog/post.html", "/blog/other.html / /about/", None),
    ],
)
def test_the_root_of_a_site(start, links, root):
    url = parse_url(HOST + start)
    linked = on_host(url, [HOST + link for link in links.split()])
    folder, is_leaf = own_folder(url, linked)
    found = documentation_root(url, "", linked) if is_leaf else folder
    assert (found and found.path) == root


@pytest.mark.parametrize(
    ("markup", "index"),
    [
        ('<html data-content_root="../">', "searchindex.js"),
        ('<script src="../_static/documentation_options.js?v=1">', "searchindex.js"),
        ('<script id="__config">{"base": "..", "features": []}', "search/search_index.json"),
        ('const path_to_root = "../"; path_to_searchindex_js = "../searchindex-1f.js"', "searchindex-1f.js"),
        ('<script>documenterBaseURL=".."</script>', "search_index.js"),
        ('<script src="/p/assets/js/just-the-docs.js">', "assets/js/search-data.json"),
        ('<script src="https://cdn.example.org/_static/doctools.js">', None),
    ],
)
def test_generators_show_their_root(markup, index):
    found = generator_of(markup, parse_url(f"{HOST}/p/guide/a.html"))
    assert (found and str(found.search_index)) == (index and f"{HOST}/p/{index}")


BOOK = {"doc_urls": ["a.html#x"], "index": {"documentStore": {"docs": {"0": {"title": "T", "body": "It's"}}}}}


@pytest.mark.parametrize(
    "text",
    [
        '{"docs": [{"location": "a.html#x", "title": "T", "text": "<p>It&#39;s</p>"}]}',
        'var documenterSearchIndex = {"docs": [{"location": "a.html#x", "title": "T", "text": "It\'s"},\n]}',
        '{"0": {"url": "a.html#x", "title": "T", "content": "It\'s"}}',
        f"Object.assign(window.search, {json.dumps(BOOK)});",
        "window.search = Object.assign(window.search, JSON.parse('{}'));".format(
            json.dumps(BOOK).replace("'", "\\'")
        ),
    ],
)
def test_indexes_that_hold_text(text):
    assert read_records(text.encode()) == [("a.html#x", "T", "It's")]


def test_an_old_sphinx_index_has_bare_keys():
    text = 'Search.setIndex({docnames:["a"],titles:["{b,c:"],terms:{otter:0,"new":[0]},titleterms:{}})'
    assert read_sphinx_index(text.encode())[:3] == (["a"], ["{b,c:"], {"otter": [0], "new": [0]})


def test_a_damaged_index_raises_only_what_its_caller_expects():
    chance, site = random.Random(3), sphinx(3)
    readers = [
        (site["/searchindex.js"].encode(), lambda content: words_of_documents(read_sphinx_index(content))),
        (json.dumps(BOOK).encode(), read_records),
        (site["/objects.inv"], lambda content: read_inventory(content, 10_000)),
    ]
    read = 0
    for content, reader in readers * 300:
        at = chance.randrange(len(content))
        inserted = chance.choice([b"", b"-9", b"null", b"[", b"[[]]", b"{}", b'"', b"1e999", b"\xff"])
        with contextlib.suppress(ValueError, FetchwellError):
            read += bool(reader(content[:at] + inserted + content[at + chance.randrange(4) :]))
    assert 0 < read < 900


def test_targets_agree_with_urljoin():
    chance, url = random.Random(4), f"{HOST}/a/b/c.html?q=1"
    targets = Targets(url)
    for _ in range(2000):
        reference = "".join(chance.choices(["../", "./", "/", "x", "y.html", "?z", "..", "%20"], k=4))
        expected = urljoin(url, reference)
        assert targets[reference] == (expected if expected.startswith(HOST) and expected != url else "")


def test_a_link_comes_with_the_words_that_describe_it():
    markup = b"""<main><ul><li>otters<ul><li>diet, <a href="a.html#OTTER-FOOD">Care</a></li></ul></li></ul>
    <dl><dt><a href="b.html">zoo-feed</a></dt><dd>Give out the daily rations.</dd></dl>
    <pre>see <a href="c.html">keeper(5)</a></pre></main>"""
    mentions = PageLinks(convert(markup, f"{HOST}/"), markup, "text/html", f"{HOST}/").mentions()
    assert [mention.text.split() for mention in mentions] == [
        ["Care", "OTTER-FOOD", "otters", "diet,"],
        ["zoo-feed", "Give", "out", "the", "daily", "rations."],
        ["keeper(5)"],
    ]
