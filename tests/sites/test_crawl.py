import json
import random
from contextlib import aclosing, closing
from pathlib import Path

import pytest

from fetchwell import convert
from fetchwell.policy.urls import parse_url
from fetchwell.sites.crawling.chunks import chunk_spans
from fetchwell.sites.crawling.file_names import names_for
from fetchwell.sites.crawling.folder import Folder
from tests.rig.interfaces import failure, local_client, note_codes
from tests.sites.pages import changes, crawl, files, html, page_requests, paths, serve, sitemap, zoo

pytestmark = pytest.mark.anyio


async def test_every_page_gets_a_file_and_a_failure_stops_nothing(origin, out):
    pages = zoo(1) | {"/sitemap.xml": sitemap([origin.url("/docs/lone")]), "/docs/lone": html('A "lone" one')}
    pages["/docs/topic-0.html"] = html("T", '<iframe src="frame"></iframe><a hidden href="broken">x</a>Text.')
    serve(origin, pages | {"/docs/frame": html("Frame")})
    crawling, _ = await crawl(origin.url("/docs/"), out=out)
    assert files(out) == [
        *("animals/a1.md", "animals/a2.md", "animals/index.md", "frame.md", "index.md", "lone.md"),
        *("manifest.jsonl", "topic-0.md"),
    ]
    head = f'---\nurl: "{origin.url("/docs/lone")}"\ntitle: "A \\"lone\\" one"\n---\n\n# A "lone" one'
    assert (out / "lone.md").read_text().startswith(head)
    assert [(url, error.status) for url, error in crawling.failed.items()] == [
        (origin.url("/docs/broken"), 404)
    ]


@pytest.mark.parametrize("settings", [{}, {"cache_ttl": 0}])
async def test_a_second_crawl_downloads_nothing_and_gives_the_same(origin, out, settings):
    pages = zoo(1) | {"/docs/copy": html("Topic 0"), "/docs/blob": b"\0\1\2" * 99}
    pages["/docs/animals/a2.html"] = html("Badgers", links=["../copy", "../old", "../blob"])
    sent = serve(origin, pages)
    origin.redirect("/docs/old", "/docs/animals/a1.html")
    _, first = await crawl(origin.url("/docs/"), settings, out=out, chunks=True)
    sent.clear()
    crawling, second = await crawl(origin.url("/docs/"), settings, out=out, chunks=True)
    assert sent == [] and not changes(origin, second) and not crawling.gone
    assert len(first) == 5 and "pages_left" not in note_codes(crawling)
    assert {p.url: (p.content, p.chunks) for p in first} == {p.url: (p.content, p.chunks) for p in second}


async def test_new_changed_gone_and_moved_pages(origin, out):
    pages = zoo(2)
    serve(origin, pages)
    await crawl(origin.url("/docs/"), out=out)
    pages["/docs/topic-0.html"] = html("Topic 0", "It now says something else.", ["fresh", "moved"])
    pages["/docs/fresh"], pages["/docs/moved"] = html("Fresh"), pages.pop("/docs/topic-1.html")
    origin.page("/docs/animals/a2.html", status=500)
    crawling, second = await crawl(origin.url("/docs/"), out=out)
    assert changes(origin, second) == {
        "/docs/topic-0.html": "changed",
        "/docs/fresh": "new",
        "/docs/moved": "new",
    }
    assert crawling.gone == [origin.url("/docs/topic-1.html")]
    assert "topic-1.md" not in files(out) and "animals/a2.md" in files(out)


async def test_a_site_whose_front_is_gone_keeps_its_files(origin, out):
    pages = zoo(1)
    serve(origin, pages)
    await crawl(origin.url("/docs/"), out=out)
    before = files(out)
    pages.clear()
    assert (await failure(crawl(origin.url("/docs/"), out=out))).status == 404
    assert files(out) == before


async def test_it_resumes_after_a_budget_a_break_and_a_torn_manifest(origin, out):
    sent = serve(origin, zoo(8))
    crawling, first = await crawl(origin.url("/docs/"), out=out, max_pages=3)
    assert len(first) == len(page_requests(origin)) == 3 and "pages_left" in note_codes(crawling)
    async with local_client() as web, aclosing(web.crawl(origin.url("/docs/"), out=out)) as crawling:
        async for page in crawling:
            if page.change == "new":
                break
    with (out / "manifest.jsonl").open("a") as manifest:
        manifest.write('{"url": "http://127.0')
    kept = {path for path in sent if (out / path.removeprefix("/docs/").replace(".html", ".md")).is_file()}
    sent.clear()
    _, last = await crawl(origin.url("/docs/"), out=out)
    assert len(last) == len(files(out)) - 1 == 12 and kept and not kept & set(sent)


async def test_files_that_it_did_not_write_are_left_alone(origin, out, tmp_path):
    pages = zoo(2)
    serve(origin, pages)
    (elsewhere := tmp_path / "elsewhere").mkdir()
    out.mkdir()
    (out / "index.md").write_text("mine")
    (out / "animals").symlink_to(elsewhere)
    await crawl(origin.url("/docs/"), out=out)
    for name in ("topic-0.md", "topic-1.md"):
        (out / name).write_text("mine")
    del pages["/docs/topic-1.html"]
    _, second = await crawl(origin.url("/docs/"), out=out)
    assert [(out / name).read_text() for name in ("index.md", "topic-0.md", "topic-1.md")] == ["mine"] * 3
    assert not files(elsewhere) and len(second) == 5
    assert all(page.content in Path(page.path).read_text() for page in second)


async def test_every_page_gets_a_file_whatever_the_file_system_makes_of_its_name(origin, out):
    names = ["Pump", "pump", "NUL", "aux/a", "Valves/a", "valves/a", "a:b", "notes/a"]
    origin.page("/docs/", html("Front", links=[f"/docs/{name}" for name in names]))
    for number, name in enumerate(names):
        origin.page(f"/docs/{name}", html(f"Page {number}"))
    out.mkdir()
    (out / "notes").write_text("mine")
    _, pages = await crawl(origin.url("/docs/"), out=out)
    assert len({page.path.casefold() for page in pages}) == len(names) + 1
    assert all(page.content in Path(page.path).read_text("utf-8") for page in pages)
    assert (out / "notes").read_text() == "mine"


async def test_a_manifest_cannot_name_a_file_outside_the_folder(origin, out, tmp_path):
    pages = zoo(1)
    serve(origin, pages)
    await crawl(origin.url("/docs/"), out=out)
    (out / "topic-0.md").rename(tmp_path / "outside.md")
    manifest = out / "manifest.jsonl"
    manifest.write_text(manifest.read_text().replace('"topic-0.md"', '"../outside.md"'))
    del pages["/docs/topic-0.html"]
    await crawl(origin.url("/docs/"), out=out)
    assert (tmp_path / "outside.md").exists()


@pytest.mark.parametrize("text", ["\n", json.dumps({"url": "x"}) + "\n"])
async def test_another_programs_manifest_is_refused(origin, out, text):
    out.mkdir()
    (out / "manifest.jsonl").write_text(text)
    assert (await failure(crawl(origin.url("/"), out=out))).code == "invalid_option"
    assert (out / "manifest.jsonl").read_text() == text and not origin.requests


async def test_a_folder_that_another_crawl_is_writing_is_refused(origin, out):
    serve(origin, zoo(1))
    with closing(Folder(str(out))):
        assert "Another crawl" in (await failure(crawl(origin.url("/docs/"), out=out))).message
        assert (out / "manifest.jsonl").read_bytes()
    await crawl(origin.url("/docs/"), out=out)
    assert (out / "index.md").exists()


async def test_another_sites_folder_is_refused(origin, out):
    serve(origin, zoo(1))
    await crawl(origin.url("/docs/"), out=out)
    assert "another site" in (await failure(crawl(origin.url("/docs/animals/"), out=out))).message


async def test_a_calendar_with_no_end_leaves_room_for_the_rest(origin):
    def month(exchange):
        year, number = map(int, exchange.path.split("/")[2:])
        exchange.reply(html(exchange.path, links=[f"/events/{year + number // 12}/{number % 12 + 1}"]))

    origin.page("/", html("Front", links=["/events/2030/1", "/a"]))
    origin.page("/a", html("A"))
    for name in ("/robots.txt", "/llms.txt", "/sitemap.xml"):
        origin.page(name, status=404)
    origin.route("*", month)
    crawling, pages = await crawl(origin.url("/"))
    assert "/a" in paths(origin, pages) and len(pages) < 60 and "endless" in crawling.notes[-1].message


async def test_after_a_crawl_a_question_searches_everything_with_no_page_request(origin):
    serve(origin, zoo(8))
    await crawl(origin.url("/docs/"))
    async with local_client() as web:
        found = await web.site(origin.url("/docs/"), "setts hedge", max_pages=1, links="compact")
    assert (found.pages_read, found.requests) == (12, 0) and "Badgers dig" in found.content


def test_file_names_stay_inside_the_folder():
    chance, root = random.Random(1), parse_url("https://example.com/docs/")
    parts = [
        "..",
        "%2e%2e",
        "%2f",
        "%5c",
        "/",
        "CON",
        "a.md",
        "%00",
        "é" * 90,
        "C:",
        "?q=../x",
        "-rf",
        ".",
        " ",
    ]
    for _ in range(500):
        url = root._replace(path=root.path + "".join(chance.choices(parts, k=chance.randint(0, 7))))
        for name, _ in zip(names_for(url, root), range(3), strict=False):
            for segment in name.split("/"):
                assert segment and segment[0] not in ".-" and len(segment.encode()) < 120
                assert not set(segment) & set('\\:?*"<>|\0') and segment.split(".")[0] != "CON"


@pytest.mark.parametrize(
    ("markup", "ending"),
    [
        (f"<p>{'The tide turns, and the boats swing round. ' * 400}</p>", "round."),
        (f"<table><tr><th>Berth<th>Depth{'<tr><td>North. By the wall<td>3 m' * 600}</table>", "3 m |"),
        ("<pre>" + "depth = sound(lead, line)\n" * 600 + "</pre>", "line)"),
    ],
    ids=["prose", "table", "code"],
)
def test_a_long_block_is_cut_after_a_sentence_row_or_line(markup, ending):
    document = convert(f"<main><h1>Harbour</h1>{markup}</main>")
    texts = [document.markdown[span.start : span.end] for span in chunk_spans(document)]
    assert len(texts) > 4 and "".join(texts) == document.markdown
    assert all(text.rstrip().endswith(ending) and 1000 < len(text) <= 2000 for text in texts[:-1])


def test_chunks_cover_a_page_exactly_and_keep_code_whole():
    chance = random.Random(2)
    code = "<pre>" + "x = 1\n" * 500 + "</pre>"
    blocks = [
        "<h2>Part</h2>",
        "<h3>Sub</h3>",
        f"<p>{'Some words. ' * 40}</p>",
        f"<p>{'word ' * 2000}</p>",
        code,
    ]
    for _ in range(20):
        document = convert("<main><h1>T</h1>" + "".join(chance.choices(blocks, k=12)) + "<p>End.</p></main>")
        texts = [document.markdown[span.start : span.end] for span in chunk_spans(document)]
        assert "".join(texts) == document.markdown
        assert all(0 < len(text) <= 6000 and text.count("```") % 2 == 0 for text in texts)
        assert not any(text.strip().rpartition("\n")[2].startswith("#") for text in texts)
    document = convert('<main><h1>T</h1><p>One.</p><h2 id="b">B</h2><h3 id="c">C</h3><p>Two.</p></main>')
    assert [span[2:] for span in chunk_spans(document)] == [("t", ("T",)), ("c", ("T", "B", "C"))]
