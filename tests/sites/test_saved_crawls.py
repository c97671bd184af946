"""A crawl never destroys what it saved."""

import contextlib
import hashlib
import json
from contextlib import aclosing
from dataclasses import replace

import pytest

from fetchwell import FetchwellError
from fetchwell.core.errors import Note
from fetchwell.load.documents import Documents
from tests.rig.interfaces import LOOPBACK, failure, local_client, note_codes, run_cli
from tests.sites.outages import OUTAGES, WORDS, Site
from tests.sites.pages import changes, contents, crawl, files, html, note, page_requests, paths, serve, zoo

pytestmark = pytest.mark.anyio

NO_CACHE = {"cache_ttl": 0}


async def saved(origin, out, count, **options):
    site = Site(origin, count)
    await crawl(site.url, NO_CACHE, out=out, **options)
    return site, contents(out)


@pytest.mark.parametrize("outage", OUTAGES)
async def test_an_outage_changes_no_file_and_fails_the_run(origin, out, outage):
    site, before = await saved(origin, out, 4)
    for first in (0, 1):  # The second spares the front page.
        site.go_down(outage, first)
        await failure(crawl(site.url, out=out))
        assert contents(out) == before
    site.outage = None
    crawling, pages = await crawl(site.url, out=out)
    assert len(pages) == 4 and not (changes(origin, pages) or crawling.gone or crawling.failed)


@pytest.mark.parametrize("outage", ["302", "200", "404"])
async def test_an_outage_changes_no_file_where_the_start_page_has_none(origin, out, outage):
    site, before = await saved(origin, out, 4, include=["p*"])
    site.go_down(outage)
    await failure(crawl(site.url, out=out, include=["p*"]))
    assert len(before) == 3 and contents(out) == before


@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize("outage", ["200", "404"])
async def test_a_tiny_site_is_not_lost_either(origin, out, count, outage):
    site, before = await saved(origin, out, count)
    site.go_down(outage, first=count > 1)
    await failure(crawl(site.url, out=out))
    assert contents(out) == before


@pytest.mark.parametrize("outage", ["200", "404", "301 to the front"])
async def test_an_outage_that_reaches_only_the_last_page_is_noticed(origin, out, outage):
    site, before = await saved(origin, out, 6)
    site.go_down(outage, first=5)
    assert "during the crawl" in (await failure(crawl(site.url, out=out))).message
    site.go_down(outage, first=3, last=3)
    crawling, _ = await crawl(site.url, out=out)
    assert contents(out) == before and len(crawling.failed) == 1


@pytest.mark.parametrize("outage", ["302", "307 to sign-in", "202", "empty", "cut"])
async def test_one_page_with_an_answer_that_may_pass_is_failed_and_keeps_its_file(origin, out, outage):
    site, before = await saved(origin, out, 2)
    site.outage, site.is_down = OUTAGES[outage], lambda path: path != "/"
    crawling, _ = await crawl(site.url, out=out)
    assert contents(out) == before and list(crawling.failed) == [origin.url("/p1")]


async def test_pages_that_keep_their_titles_and_layout_and_all_say_the_same_are_not_saved(origin, out):
    site = Site(origin, 5)
    site.footer = " ".join(site.new_page()[1] for _ in range(4))
    await crawl(site.url, out=out)
    before = contents(out)
    for number, (path, (title, _)) in enumerate(site.pages.items()):
        site.pages[path] = title, f"Nothing to see for {origin.url(path)} now. Reference {number}x{number}."
    assert "5 showed a notice or the same" in (await failure(crawl(site.url, out=out))).message
    assert contents(out) == before


async def test_pages_that_all_shrink_to_a_teaser_are_not_saved(origin, out):
    site = Site(origin, 4)
    teasers = {
        path: (title, f"{text[:40]}… Subscribe to read on.") for path, (title, text) in site.pages.items()
    }
    site.pages = {path: (title, text * 5) for path, (title, text) in site.pages.items()}
    await crawl(site.url, out=out)
    before, site.pages = contents(out), teasers
    await failure(crawl(site.url, out=out))
    assert contents(out) == before


async def test_short_runs_do_not_take_an_outage_for_one_deletion_each(origin, out):
    site, before = await saved(origin, out, 5)
    site.footer = "Updated today."
    site.go_down("404", first=1)
    await failure(crawl(site.url, out=out, max_pages=2))
    assert contents(out) == before


async def test_a_start_that_fails_is_not_called_another_site(origin, out):
    _, before = await saved(origin, out, 2)
    assert (await failure(crawl(origin.url("/private/"), out=out))).status == 404
    assert contents(out) == before


async def test_one_page_under_maintenance_keeps_its_file(origin, out):
    site, before = await saved(origin, out, 4)
    site.pages["/p2"] = "Zoo", "This part of the site is down for maintenance."
    crawling, _ = await crawl(site.url, out=out)
    assert contents(out) == before and list(crawling.failed) == [origin.url("/p2")]


@pytest.mark.parametrize("shown", ["a notice", "a notice under its title", "the front page", "a redirect"])
async def test_one_page_that_shows_something_else_is_kept_until_that_is_accepted(origin, out, shown):
    site, before = await saved(origin, out, 4)
    notice = "Wir sind gleich wieder für Sie da."
    if shown == "a redirect":
        site.outage, site.is_down = OUTAGES["301"], lambda path: path in ("/p2", "/later")
    elif shown == "the front page":
        site.pages["/p2"] = site.pages["/"]
    else:
        site.pages["/p2"] = "Wartung" if shown == "a notice" else site.pages["/p2"][0], notice
    for _ in range(2):
        crawling, _ = await crawl(site.url, out=out)
        assert contents(out) == before and list(crawling.failed) == [origin.url("/p2")]
    crawling, _ = await crawl(site.url, out=out, accept_changes=True)
    assert contents(out).get("p2.md") != before["p2.md"] and not crawling.failed


async def test_a_notice_does_not_replace_a_page_that_is_just_as_short(origin, out):
    pages = {"/": html("Front", links=["/a", "/b"]), "/a": html("A"), "/b": html("B", "Otters eat trout.")}
    serve(origin, pages)
    await crawl(origin.url("/"), out=out)
    before, pages["/b"] = contents(out), html("Wartung", "Wir sind gleich wieder für Sie da.")
    crawling, _ = await crawl(origin.url("/"), out=out)
    assert contents(out) == before and list(crawling.failed) == [origin.url("/b")]


async def test_notices_that_each_name_their_own_page_are_an_outage(origin, out):
    site, before = await saved(origin, out, 4)
    site.pages = {path: (title, f"{title} ist nicht erreichbar.") for path, (title, _) in site.pages.items()}
    await failure(crawl(site.url, out=out))
    assert contents(out) == before


@pytest.mark.parametrize("links", ["inline", "none"])
async def test_saved_pages_that_become_noindex_keep_their_files(origin, out, links):
    names = ["/a", "/b", "/c"]
    pages = {"/": html("Front", links=names)} | {name: html(name) for name in names}
    serve(origin, pages)
    await crawl(origin.url("/"), out=out)
    before = contents(out)
    pages |= {name: html(name, head='<meta name="robots" content="noindex">') for name in names}
    for _ in range(2):
        crawling, _ = await crawl(origin.url("/"), out=out, links=links)
        assert contents(out) == before and "Saved pages now passed over: 3" in crawling.notes[-1].message


async def test_edits_to_every_page_are_no_outage(origin, out):
    site, _ = await saved(origin, out, 4)
    site.footer = " ".join(site.new_page()[1] for _ in range(4))
    assert list(changes(origin, (await crawl(site.url, out=out))[1]).values()) == ["changed"] * 4
    site.pages = {path: (title, site.new_page()[1]) for path, (title, _) in site.pages.items()}
    assert list(changes(origin, (await crawl(site.url, out=out))[1]).values()) == ["changed"] * 4


async def test_a_site_whose_pages_all_move_is_followed(origin, out):
    site, _ = await saved(origin, out, 6)
    site.pages = {path.replace("/p", "/new/p"): page for path, page in site.pages.items()}
    crawling, _ = await crawl(site.url, out=out)
    assert len(crawling.gone) == 5 and list(contents(out)) == [
        "index.md",
        *(f"new/p{n}.md" for n in range(1, 6)),
    ]


@pytest.mark.parametrize("count", [2, 3])
async def test_one_page_that_is_really_gone_is_removed(origin, out, count):
    site, _ = await saved(origin, out, count)
    del site.pages["/p1"]
    site.footer = "Updated today."
    crawling, _ = await crawl(site.url, out=out)
    assert crawling.gone == [origin.url("/p1")] and "p1.md" not in files(out)


def test_the_command_fails_on_a_site_that_has_shrunk_until_that_is_accepted(origin, out):
    site = Site(origin, 5)
    arguments = ["crawl", site.url, "--out", out, "--max-pages", 9, *LOOPBACK]
    run_cli(*arguments)
    site.pages = {"/": site.pages["/"]}
    refused = run_cli(*arguments)
    assert refused.returncode == 1 and len(contents(out)) == 5
    assert "4 had gone" in refused.stderr and "--accept-changes" in refused.stderr
    accepted = run_cli(*arguments, "--accept-changes")
    assert accepted.returncode == 0 and accepted.stdout.count("gone\t") == 4 and len(contents(out)) == 1


@pytest.mark.parametrize("outage", ["302", "200 with a request id"])
async def test_accepting_changes_accepts_no_outage(origin, out, outage):
    site, before = await saved(origin, out, 4)
    site.go_down(outage)
    await failure(crawl(site.url, out=out, accept_changes=True))
    assert contents(out) == before


async def test_an_interrupted_run_overwrites_nothing(origin, out):
    site, before = await saved(origin, out, 4)
    site.pages["/"] = site.pages["/"][0], "The front page has other things to say today."
    async with local_client() as web, aclosing(web.crawl(site.url, out=out)) as crawling:
        assert (await anext(aiter(crawling))).change == "unchanged"
    assert contents(out) == before


@pytest.mark.parametrize("outage", ["200", "200 with a request id", "parked"])
async def test_placeholders_that_a_first_crawl_saved_give_way_to_the_pages(origin, out, outage):
    site = Site(origin, 5)
    site.go_down(outage, first=1)
    await crawl(site.url, out=out, exclude=["offer*"])
    site.outage = None
    await crawl(site.url, out=out, exclude=["offer*"])
    assert all(site.pages[f"/p{n}"][1] in contents(out)[f"p{n}.md"] for n in range(1, 5))


@pytest.mark.parametrize("seed", range(8))
async def test_no_page_that_the_site_still_has_is_lost_or_replaced(origin, out, seed, monkeypatch):
    # With one request at a time, the seed alone decides which pages an outage meets.
    monkeypatch.setattr("fetchwell.sites.crawling.crawl._AT_ONCE", 1)
    monkeypatch.setattr("fetchwell.sites.crawling.recheck._AT_ONCE", 1)
    site = Site(origin, [3, 5, 8, 12][seed % 4], seed, validators=seed % 3 > 0)
    chance = site.chance
    await crawl(site.url, NO_CACHE, out=out)
    for step in range(5):
        path = chance.choice([path for path in site.pages if path != "/"] or ["/"])
        title, text = site.pages[path]
        match chance.choice(["edit", "move", "redirect", "remove", "add"]) if path != "/" else "add":
            case "edit":
                site.pages[path] = title, f"{text} {site.new_page()[1]}"
            case "move":
                site.pages[f"/moved{step}"] = site.pages.pop(path)
            case "redirect":
                site.pages[f"/moved{step}"], site.moved[path] = site.pages.pop(path), f"/moved{step}"
            case "remove":
                del site.pages[path]
            case "add":
                site.pages[f"/new{step}"] = site.new_page()
        had = "".join(contents(out).values())
        first = chance.randrange(len(site.pages) + 2)
        site.go_down(chance.choice(list(OUTAGES)), first, first + chance.choice([0, 2, 1000]))
        with contextlib.suppress(FetchwellError):
            await crawl(site.url, NO_CACHE, out=out, max_pages=chance.choice([4, 60, 60]))
        has = "".join(contents(out).values())
        assert all(text[:80] in has for _, text in site.pages.values() if text[:80] in had)
    site.outage = None
    await crawl(site.url, NO_CACHE, out=out, accept_changes=True)
    now = contents(out).values()
    assert len(now) == len(site.pages) and all(text in "".join(now) for _, text in site.pages.values())


async def test_a_narrower_include_keeps_the_other_files(origin, out):
    site, before = await saved(origin, out, 4)
    crawling, pages = await crawl(site.url, out=out, include=["p1"])
    assert paths(origin, pages) == ["/p1"] and contents(out) == before and not crawling.gone
    assert "3 that include or exclude rule out" in note(crawling, "pages_skipped")


async def test_changed_options_rewrite_the_files(origin, out):
    serve(origin, {"/": html("Front", 'Otters are <a href="/a">fed</a> at noon.'), "/a": html("A")})
    await crawl(origin.url("/"), out=out)
    assert "[fed](" in contents(out)["index.md"]
    await crawl(origin.url("/"), out=out, links="none")
    assert "Otters are fed at noon." in contents(out)["index.md"]


async def test_a_cut_body_leaves_no_validators_behind(origin, out):
    serve(origin, {"/": html("Front", links=["/a"])})
    origin.route("/a", OUTAGES["cut"])
    crawling, _ = await crawl(origin.url("/"), out=out)
    assert list(crawling.failed) == [origin.url("/a")]
    origin.page("/a", html("Whole"), headers={"ETag": '"cut"'})
    await crawl(origin.url("/"), out=out)
    assert "Whole" in contents(out)["a.md"] and not any(
        each.headers["If-None-Match"] == '"cut"' for each in origin.requests
    )


async def test_a_scan_whose_ocr_ran_out_of_time_is_marked_and_finished_later(origin, out, monkeypatch):
    convert = Documents.convert

    async def out_of_time(self, content, *arguments):
        converted = await convert(self, content, *arguments)
        if b"Last page" not in content:
            return converted
        notes = (Note("ocr_incomplete", "Time ran out."),)
        part = replace(converted.whole, markdown="First page.", notes=notes)
        return converted._replace(whole=part, main=part)

    pages = {"/": html("Front", links=["/scan"]), "/scan": "First page. Last page."}
    serve(origin, pages)
    with monkeypatch.context() as patch:
        patch.setattr(Documents, "convert", out_of_time)
        crawling, _ = await crawl(origin.url("/"), out=out)
    assert (
        "/scan" in note(crawling, "partial") and '"unfinished": true' in (out / "manifest.jsonl").read_text()
    )
    crawling, second = await crawl(origin.url("/"), out=out)
    assert changes(origin, second) == {"/scan": "changed"} and "partial" not in note_codes(crawling)
    pages["/scan"] += " Touched."
    monkeypatch.setattr(Documents, "convert", out_of_time)
    assert (await crawl(origin.url("/"), out=out))[0].failed and "Last page" in contents(out)["scan.md"]


async def test_validators_go_to_no_other_address(origin, out):
    def dated(title, date):
        def answer(exchange):
            if "If-Modified-Since" in exchange.headers:
                return exchange.reply(status=304)
            return exchange.reply(html(title), headers={"Last-Modified": date})

        return answer

    serve(origin, {"/": html("Front", links=["/a", "/b"]), "/b": html("B")})
    origin.route("/a", dated("Newer", "Tue, 02 Jan 2024 00:00:00 GMT"))
    await crawl(origin.url("/"), out=out)
    origin.route("/older", dated("Older", "Mon, 01 Jan 2024 00:00:00 GMT"))
    origin.redirect("/a", "/older", 301)
    assert changes(origin, (await crawl(origin.url("/"), out=out))[1]) == {"/older": "changed"}


@pytest.mark.parametrize("text", ["", '{"format": "fetchw'])
async def test_it_resumes_after_the_very_first_write_failed(origin, out, text):
    serve(origin, zoo(1))
    out.mkdir()
    (out / "manifest.jsonl").write_text(text)
    assert len((await crawl(origin.url("/docs/"), out=out))[1]) == 5


async def test_a_manifest_cannot_lead_the_crawl_to_another_site(origin, make_origin, out):
    site, _ = await saved(origin, out, 2)
    other, manifest = make_origin(), out / "manifest.jsonl"
    head, _, rest = manifest.read_text().partition("\n")
    moved = json.loads(head) | {"front": other.url("/"), "root": other.url("/")}
    manifest.write_text(f"{json.dumps(moved)}\n{rest}")
    assert "another site" in (await failure(crawl(site.url, out=out))).message and not other.requests


THINNINGS = {
    "cut with no length": lambda text, number: text[: len(text) * 6 // 10],
    "teaser": lambda text, number: f"{text[: len(text) // 3]} Subscribe to keep reading.",
    "error": lambda text, number: (
        f"Fatal error: Uncaught PDOException: Connection refused in {WORDS[number]} on {WORDS[number + 9]}, "
        "thrown while the page was being built. Please tell the administrator of this server."
    ),
}


@pytest.mark.parametrize("thinning", THINNINGS)
async def test_most_pages_cannot_lose_much_of_their_text_at_once_though_a_few_can(origin, out, thinning):
    site, before = await saved(origin, out, 8)
    whole = dict(site.pages)
    thinned = {
        path: (title, THINNINGS[thinning](text, number))
        for number, (path, (title, text)) in enumerate(whole.items())
    }
    site.pages = thinned | {"/": whole["/"]}
    await failure(crawl(site.url, out=out))
    assert contents(out) == before
    site.pages = whole | {"/p3": thinned["/p3"]}
    assert changes(origin, (await crawl(site.url, out=out))[1]) == {"/p3": "changed"}
    site.pages = thinned
    assert len(changes(origin, (await crawl(site.url, out=out, accept_changes=True))[1])) == 7


@pytest.mark.parametrize("status", [200, 404])
async def test_a_forge_that_is_down_does_not_turn_a_repositorys_folder_into_a_sites(origin, out, status):
    root = origin.url("/owner/pump/src/branch/main/")
    origin.page("*", html("One moment", "Our engineers are on it."), status=status)
    head = {"format": "fetchwell-crawl-1", "repository": root.replace("main", "HEAD"), "root": root}
    out.mkdir()
    (out / "manifest.jsonl").write_text(f"{json.dumps(head)}\n")
    await failure(crawl(root, out=out))
    assert files(out) == ["manifest.jsonl"] and json.loads((out / "manifest.jsonl").read_text()) == head


async def test_a_run_with_no_credential_keeps_what_was_saved_with_one(origin, out):
    site = Site(origin, 8)
    await crawl(site.url, {"credentials": [f"{site.url} Cookie: session=0123456789abcdef"]}, out=out)
    before = contents(out)
    del site.pages["/p1"]
    crawling, _ = await crawl(site.url, out=out)
    assert contents(out) == before and "credential" in crawling.failed[origin.url("/p1")].message
    assert (await crawl(site.url, out=out, accept_changes=True))[0].gone == [origin.url("/p1")]


async def test_a_page_is_not_shortened_by_a_run_in_which_its_source_failed(origin, out):
    text = " ".join(WORDS[:60])
    specification = {"openapi": "3.0.0", "info": {"title": "Pumps", "description": text}}
    viewer = '<!doctype html><div id="swagger-ui"></div><script>SwaggerUIBundle({url: "/api.json"})</script>'
    pages = {"/": html("Front", links=["/a", "/api"]), "/a": html("A"), "/api": viewer}
    pages["/api.json"] = json.dumps(specification | {"paths": {"/prime": {"$ref": "prime.json"}}})
    pages["/prime.json"] = json.dumps({"get": {"summary": "Prime", "description": " ".join(WORDS[60:90])}})
    serve(origin, pages)
    await crawl(origin.url("/"), NO_CACHE, out=out)
    before = contents(out)
    origin.page("/prime.json", "Try later.", status=500)
    crawling, _ = await crawl(origin.url("/"), NO_CACHE, out=out)
    assert WORDS[89] in before["api.md"] and contents(out) == before
    assert "could not be had" in crawling.failed[origin.url("/api")].message


def as_if_converted_by_0_2_1(out, texts):
    """Puts other text in these pages' files, and leaves their validators."""
    site, *entries = map(json.loads, (out / "manifest.jsonl").read_text().splitlines())
    for entry in entries:
        entry["options"] = "('0.2.1', 'inline', (), ())"
        if text := texts.get(entry.get("path")):
            data = f"---\nurl: x\n---\n\n{text}\n".encode()
            (out / entry["path"]).write_bytes(data)
            entry |= {"sha256": hashlib.sha256(data).hexdigest(), "fingerprint": text}
    (out / "manifest.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in (site, *entries)))


@pytest.mark.parametrize("is_down", [False, True])
async def test_pages_that_a_new_version_converts_differently_are_no_outage(origin, out, is_down):
    pages = {"/": html("Front", links="abc"), **{f"/{name}": html(name) for name in "abc"}}
    serve(origin, pages)
    await crawl(origin.url("/"), out=out)
    right = contents(out)
    as_if_converted_by_0_2_1(out, {f"{name}.md": f"Garbled text of {name}. " * 60 for name in "abc"})
    if is_down:
        garbled = contents(out)
        pages |= {f"/{name}": html("Sorry", "Try later.") for name in "abc"}
        await failure(crawl(origin.url("/"), out=out))
        assert contents(out) == garbled
    else:
        crawling, _ = await crawl(origin.url("/"), out=out)
        assert contents(out) == right and not crawling.failed


async def test_a_saved_page_not_found_is_removed_although_its_etag_is_the_same(origin, out):
    pages = {"/": html("Front", links="ab"), "/a": html("A"), "/b": html("Page not found", "Sorry.")}
    serve(origin, pages)
    with pytest.MonkeyPatch.context() as earlier:
        earlier.setattr("fetchwell.sites.crawling.pages.failure_in", lambda _: None)
        await crawl(origin.url("/"), out=out)
    as_if_converted_by_0_2_1(out, {})
    crawling, _ = await crawl(origin.url("/"), out=out)
    assert (crawling.gone, crawling.failed) == ([origin.url("/b")], {})


async def test_of_two_saved_pages_that_become_one_the_plainer_address_stays(origin, out):
    text = "Prime the pump with three litres of water before it starts."
    pages = {"/": html("Front", links=["/a", "/a?view=2"]), "/a?view=2": html("A", f"{text} Again.")}
    pages["/a"] = html("A", f"{text} Once.")
    serve(origin, pages)
    await crawl(origin.url("/"), out=out)
    pages["/a"] = pages["/a?view=2"] = html("A", text)
    with pytest.MonkeyPatch.context() as one_by_one:
        one_by_one.setattr("fetchwell.sites.crawling.crawl._AT_ONCE", 1)
        manifest = out / "manifest.jsonl"
        entries = list(map(json.loads, manifest.read_text().splitlines()))
        late = next(entry for entry in entries if entry.get("path") == "a.md") | {"checked": 2e9}
        manifest.write_text(f"{manifest.read_text()}{json.dumps(late)}\n")
        crawling, _ = await crawl(origin.url("/"), out=out, accept_changes=True)
    assert crawling.gone == [origin.url("/a?view=2")] and text in contents(out)["a.md"]


async def test_a_folder_that_version_0_2_1_wrote_resumes(origin, out):
    noindex = '<meta name="robots" content="noindex">'
    front = html("Front", links=["/a", "/print", "/unread"]).replace(
        "</ul>", '<a rel=nofollow href="/a/delete">x</a></ul>'
    )
    pages = {"/": front, "/a": html("A"), "/print": html("Print", head=noindex), "/unread": html("Unread")}
    serve(origin, pages | {"/a/delete": html("Delete"), "/unlinked": html("Unlinked")})
    root = origin.url("/")
    lines = [
        {
            "format": "fetchwell-crawl-1",
            "start": root,
            "front": root,
            "root": root,
            "language": "en",
            "generator": None,
            "id": "5c0f",
        },
        {"url": f"{root}unread", "state": "queued"},
    ]
    out.mkdir()
    for title, path in {
        "Front": "",
        "A": "a",
        "Print": "print",
        "Delete": "a/delete",
        "Unlinked": "unlinked",
    }.items():
        text = f"# {title}\n\nThis page is about {title}, and says so at some length for its readers."
        if title == "Front":
            text = (await crawl(root, max_pages=1))[1][0].content
        data = f'---\nurl: "{root}{path}"\ntitle: "{title}"\n---\n\n{text}\n'.encode()
        (out / f"{title}.md").write_bytes(data)
        lines.append(
            {"url": root + path, "state": "new", "title": title, "path": f"{title}.md"}
            | {"sha256": hashlib.sha256(data).hexdigest(), "fingerprint": title, "etag": '"1"'}
            | {"options": "('0.2.1', 'inline', (), ())", "checked": 1700000000.5}
        )
    (out / "manifest.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    crawling, resumed = await crawl(root, out=out)
    assert changes(origin, resumed) == {"/unread": "new"} and len(resumed) == 4
    assert not crawling.gone and f"{root}print" in crawling.notes[-1].quote
    again, _ = await crawl(root, out=out, accept_changes=True)
    assert again.gone == [f"{root}print"]
    assert "/a/delete" not in page_requests(origin) and again.notes[-1].quote == f"{root}a/delete"
    assert "1 that may act" in note(again, "pages_skipped")
