import sqlite3
from contextlib import closing

import pytest

from fetchwell import FetchwellError, Settings
from fetchwell.cache.cache import Cache
from fetchwell.config.site_options import SiteOptions
from fetchwell.core.deadline import Deadline
from fetchwell.core.download import Download
from fetchwell.core.site_results import SitePage
from fetchwell.sites.index_store import IndexStore, Segment
from fetchwell.sites.search.document_set import Candidate
from fetchwell.sites.search.quoting import Quoting
from fetchwell.view.query.index import index_of, index_of_texts
from fetchwell.workers.scheduler import Scheduler
from tests.sites.pages import ask, crawl, html, note, serve, sphinx, zoo
from tests.view.pages import markdown

pytestmark = pytest.mark.anyio

QUESTION = "feed the otters"
SEGMENT = Segment(["tides.md"], [index_of_texts(["High water is at noon."])])


def download(**fields):
    usual = {"url": "https://example.com/", "status": 200, "content_type": "", "size": 0, "digest": ""}
    return Download(**usual, hops=(), fetched_at=0, **fields)


def database():
    return closing(sqlite3.connect(Settings().cache_folder / "cache-v1.sqlite3", isolation_level=None))


def stored_segments():
    with database() as db:
        return db.execute("SELECT count(*) FROM items WHERE key LIKE 'index:%'").fetchone()[0]


@pytest.fixture
async def cache():
    cache = Cache(Settings())
    yield cache
    await cache.aclose()


@pytest.mark.parametrize("links", ["inline", "compact"])
async def test_a_question_after_a_crawl_indexes_no_page(origin, monkeypatch, links):
    serve(origin, zoo(3))
    await crawl(origin.url("/docs/"), links=links)
    monkeypatch.delattr("fetchwell.sites.search.reading.profile_of")
    found = await ask(origin.url("/docs/"), QUESTION)
    assert "fresh trout" in found.content and (found.pages_read, found.requests) == (7, 0)


async def test_an_unchanged_rerun_of_a_crawl_leaves_its_pages_in_the_cache(origin, out):
    serve(origin, zoo(3))
    for _ in range(2):
        await crawl(origin.url("/docs/"), out=str(out))
    found = await ask(origin.url("/docs/"), QUESTION)
    assert (found.pages_read, found.requests) == (7, 0)


async def test_a_sites_search_index_is_read_again_only_once_it_changes(origin, monkeypatch):
    pages = sphinx()
    serve(origin, pages, {"Cache-Control": "no-cache"})
    await ask(origin.url("/"), "page", max_pages=1)
    with monkeypatch.context() as patch:
        patch.delattr("fetchwell.sites.search.index_loader.read_sphinx_index")
        assert "ration of trout" in (await ask(origin.url("/"), "ration of trout", max_pages=3)).content
    pages["/searchindex.js"] = "Search.setIndex({})"
    assert "unknown format" in note(await ask(origin.url("/"), "ration of trout"), "index_unread")


async def test_a_crawl_stores_no_index_of_no_store_pages(origin):
    serve(origin, zoo(3), {"Cache-Control": "no-store"})
    await crawl(origin.url("/docs/"))
    assert stored_segments() == 0


async def test_a_readers_own_rules_judge_indexed_pages(origin):
    serve(origin, zoo(3))
    await crawl(origin.url("/docs/"))
    found = await ask(origin.url("/docs/"), QUESTION, {"deny": [origin.url("/docs/animals/a1.html")]})
    assert "trout" not in found.content and "rules refuse" in note(found, "pages_skipped")


async def test_a_page_that_cannot_be_indexed_in_time_is_still_crawled(origin, monkeypatch):
    def time_out(*arguments):
        raise FetchwellError("timeout", "Time is up.", "Try again.")

    serve(origin, zoo(3))
    monkeypatch.setattr("fetchwell.sites.crawling.findings.profile_with", time_out)
    _, pages = await crawl(origin.url("/docs/"))
    assert (len(pages), stored_segments()) == (7, 0)


async def test_a_crawled_file_does_not_become_a_page(origin):
    serve(origin, {"/": html("Front", links=["otters.json"]), "/otters.json": '{"otters": "trout"}'})
    await crawl(origin.url("/"))
    assert (await ask(origin.url("/"), "otters")).pages_read == 1


async def test_damaged_segments_are_built_again(origin):
    serve(origin, zoo(3))
    await crawl(origin.url("/docs/"))
    before = await ask(origin.url("/docs/"), QUESTION)
    with database() as db:
        assert db.execute("UPDATE items SET value = substr(value, 1, 99) WHERE key LIKE 'index:%'").rowcount
    assert (await ask(origin.url("/docs/"), QUESTION)).content == before.content


async def test_each_credential_has_an_index_of_its_own(origin):
    serve(origin, zoo(3))
    counts = []
    for token in ("0123456789abcdef", "fedcba9876543210", "0123456789abcdef"):
        await crawl(
            origin.url("/docs/"), {"credentials": [f"{origin.url('/')} Authorization: Bearer {token}"]}
        )
        counts.append(stored_segments())
    assert counts == [7, 14, 14]


async def test_a_segment_is_found_only_by_the_same_identity(cache):
    await IndexStore(cache, ("one",)).put(["tides"], SEGMENT, download(has_credential=True))
    found = [await IndexStore(cache, identity).get(["tides"]) for identity in [("one",), ("two",), ()]]
    assert [each and each.fields for each in found] == [["tides.md"], None, None]


@pytest.mark.parametrize("fields", [{"has_credential": True}, {"storage": "private"}, {"storage": "memory"}])
async def test_what_is_private_is_not_sent_to_valkey(monkeypatch, fields):
    sent = []

    class Remote:
        async def put(self, items, seconds):
            sent.extend(items)

    monkeypatch.setattr("fetchwell.cache.cache._open_store", lambda settings: Remote())
    store = IndexStore(Cache(Settings(cache_url="redis://127.0.0.1:1")), ())
    await store.put(["private"], SEGMENT, download(**fields))
    assert not sent
    await store.put(["public"], SEGMENT, download())
    assert sent


class Files:
    """A set of documents that all came in one download."""

    def __init__(self, texts, segment):
        self.texts, (self.paths, self.indexes), self.opened = texts, segment, []

    async def candidates(self, question):
        priors = (-2.0 * path.startswith("tests/") for path in self.paths)
        return dict(enumerate(map(Candidate, self.indexes, priors)))

    async def open(self, numbers):
        self.opened += numbers
        return {number: markdown(self.texts[self.paths[number]]) for number in numbers}

    async def likely_unread(self):
        return []

    def page(self, number):
        return SitePage(f"https://example.com/{self.paths[number]}", self.paths[number])

    def is_indexed(self, number):
        return True

    def may_store(self, number):
        return True


async def test_files_of_one_archive_are_asked_from_one_segment(cache):
    texts = {f"src/{number}.md": f"Berth {number} is by the wall." for number in range(300)}
    texts |= {"tests/fuel.md": "Diesel costs one pound.", "docs/fuel.md": "Diesel costs two pounds."}
    store, indexes = IndexStore(cache, ()), [index_of(markdown(text)) for text in texts.values()]
    await store.put(["commit"], Segment(list(texts), indexes), download())
    files = Files(texts, await store.get(["commit"]))
    options = SiteOptions.parse({"query": "cost of diesel"})
    quoted = await Quoting(files, Scheduler(), options, Deadline(60), None).quotation()
    assert [passage.title for passage in quoted.passages] == ["docs/fuel.md", "tests/fuel.md"]
    assert len(files.opened) == 2


async def test_an_entry_from_a_weaker_file_is_followed_by_little(cache):
    uses = "".join(
        f"# Pool.drain at {n}\n\nUse Pool.drain and Pool.drain again, tank {n} of {n * 7}.\n\n"
        for n in range(200)
    )
    texts = {f"src/{number}.md": f"Berth {number} is by the wall." for number in range(300)}
    entry = "# Pool.drain\n\nIt lets all of the water out, by a valve that an operator opens slowly."
    texts |= {"docs/uses.md": uses, "tests/api.md": entry}
    store, indexes = IndexStore(cache, ()), [index_of(markdown(text)) for text in texts.values()]
    await store.put(["commit"], Segment(list(texts), indexes), download())
    files, options = Files(texts, await store.get(["commit"])), SiteOptions.parse({"query": "Pool.drain"})
    quoted = await Quoting(files, Scheduler(), options, Deadline(60), None).quotation()
    assert [each.title for each in quoted.passages[:2]] == ["tests/api.md", "docs/uses.md"]
    assert len(quoted.content) < 2_500 and "held back" in quoted.notes[0].message
