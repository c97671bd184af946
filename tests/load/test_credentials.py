"""Where a credential goes, who is served what it read, and where its secret never shows."""

import asyncio
import base64
import gzip
import logging
import posixpath
import random
import traceback
from urllib.parse import quote, unquote

import pytest
import valkey

from fetchwell import FetchwellError
from fetchwell.config.call import Call
from fetchwell.config.options import ReadOptions
from tests.apps.http.cache_server import cache_server
from tests.conversion.files import docx
from tests.rig.interfaces import LOOPBACK, failure, fetch, local_client, note_codes, run_cli
from tests.rig.pages import GUIDE, PNG, html
from tests.rig.programs import require_chromium
from tests.sites.pages import sitemap

pytestmark = pytest.mark.anyio

TOKEN = "tok/en+0123456789abcdef"
BEARER = f"Bearer {TOKEN}"
SIGN_IN_FORM = html(
    '<h1>Sign in</h1><form><input name="user"><input type="password"><button>Sign in</button></form>',
    "Sign in",
)


def login(origin, prefix="/team/", value=BEARER, header="Authorization"):
    return {"credentials": [f"{origin.url(prefix)} {header}: {value}"]}


def private(origin, path="/team/a", body=GUIDE, **reply):
    def route(call):
        if call.headers["Authorization"] == BEARER:
            return call.reply(body, **reply)
        return call.reply("Who are you?", "text/plain", 401)

    return origin.route(path, route)


def carrying(origin):
    return [request.path for request in origin.requests if "0123456789abcdef" in str(request.headers)]


async def test_what_was_read_with_a_credential_is_served_only_with_the_same_one(origin):
    url = private(origin)
    pages = [await fetch(url, login(origin)) for _ in range(2)]
    assert [(page.title, note_codes(page), page.cached) for page in pages] == [
        ("Guide", ["credential"], cached) for cached in (False, True)
    ]
    for options in ({}, {"offset": 5}, {"scope": "raw"}):
        assert "operator can add one" in (await failure(fetch(url, **options))).hint
        refusal = await failure(fetch(url, login(origin, value="Bearer other"), **options))
        assert f"entry for {origin.url('/team/')} was refused" in refusal.hint


async def test_reads_of_one_client_with_and_without_it_share_nothing(origin):
    url = private(origin)
    origin.page("/search", {"results": [{"url": url}]})
    async with local_client(**login(origin), searxng_url=origin.url()) as web:
        calls = [Call(), Call(anonymous=True), Call(began_at=origin.url("/"))]
        own, *others = await asyncio.gather(
            *(web.read(url, ReadOptions(), call) for call in calls), return_exceptions=True
        )
        (hit,) = (await web.search("pump", read=1)).results
    assert own.title == "Guide" and [error.status for error in others] == [401, 401] and "401" in hit.error
    assert carrying(origin) == ["/team/a"]


@pytest.mark.parametrize("wall", ["form", "redirect", "elsewhere", "403"])
async def test_a_login_wall_says_whether_an_entry_was_refused(origin, make_origin, wall):
    origin.page("/login", SIGN_IN_FORM)
    url = {
        "form": lambda: origin.page("/team/a", SIGN_IN_FORM),
        "redirect": lambda: origin.redirect("/team/a", "/login"),
        "elsewhere": lambda: origin.redirect("/team/a", make_origin().url("/login")),
        "403": lambda: origin.page("/team/a", SIGN_IN_FORM, status=403),
    }[wall]()
    for settings, advice in [({}, "operator can add one"), (login(origin), "was refused")]:
        outcome = await (failure(fetch(url, settings)) if wall == "403" else fetch(url, settings))
        (note,) = [note for note in outcome.notes if note.code == "login_wall"]
        assert advice in note.message


async def test_a_redirect_from_outside_gets_none_and_says_why(origin):
    origin.redirect("/public", private(origin))
    assert "a read that starts there" in (await failure(fetch(origin.url("/public"), login(origin)))).hint


async def test_a_site_that_starts_outside_the_prefix_gets_none_even_after_one_inside(origin):
    private(origin, body=html("<main><h1>Team</h1><p>The valve code is 4711.</p></main>"))
    origin.page(
        "/", html('<main><h1>Home</h1><p>Ask the <a href="/team/a">team about the valve</a>.</p></main>')
    )
    async with local_client(**login(origin)) as web:
        assert "4711" in (await web.site(origin.url("/team/a"), "valve code")).content
        origin.requests.clear()
        found = await web.site(origin.url("/"), "valve code")
        crawled = [page.content async for page in web.crawl(origin.url("/"))]
    assert "4711" not in found.content + "".join(crawled)
    assert "/team/a" in [request.path for request in origin.requests] and carrying(origin) == []


async def test_a_session_that_a_credential_began_stays_under_its_prefix(origin):
    origin.page("/team/a", status=302, headers={"Location": "/team/b", "Set-Cookie": "sid=renewed; Path=/"})
    origin.redirect("/team/b", "/teammates")
    origin.page("/teammates", GUIDE)
    await fetch(origin.url("/team/a"), login(origin, value="sid=first; theme=dark", header="Cookie"))
    cookies = [request.headers["Cookie"] for request in origin.requests]
    assert cookies == ["sid=first; theme=dark", "sid=renewed; theme=dark", None]


async def test_robots_txt_is_read_with_an_entry_that_covers_it_and_kept_apart(origin):
    private(origin, "/robots.txt", "User-agent: *\nDisallow: /team/b", content_type="text/plain")
    settings = login(origin, "/") | {"robots": True}
    assert (await fetch(private(origin), settings)).title == "Guide"
    assert (await failure(fetch(private(origin, "/team/b"), settings))).code == "robots"
    assert "answered 401" in (await failure(fetch(origin.url("/team/a"), {"robots": True}))).message


@pytest.mark.parametrize("kind", ["docx", "gzipped sitemap", "capitals"])
async def test_a_secret_in_a_packed_file_or_in_other_capitals_is_in_no_result(origin, kind):
    body = {
        "docx": docx(
            more=f"<w:p><w:r><w:t>Use {TOKEN[:9]}</w:t></w:r><w:r><w:t>{TOKEN[9:]}</w:t></w:r></w:p>"
        ),
        "gzipped sitemap": gzip.compress(sitemap([origin.url(f"/?key={TOKEN}")]).encode()),
        "capitals": f"Use {TOKEN.upper()}".encode(),
    }[kind]
    url = private(origin, body=body, content_type="application/octet-stream")
    for _ in range(2):  # The second read has the stored document.
        content = (await fetch(url, login(origin))).content
        assert "*" * len(TOKEN) in content and "0123456789" not in content


def test_a_secret_in_the_forges_setting_is_not_shown():
    for entry in (f"gitea https://me:{TOKEN}@git.example/", f"https://git.example/ Authorization: {BEARER}"):
        done = run_cli("doctor", "--forges", entry)
        assert done.returncode and "0123456789" not in done.stdout + done.stderr


async def test_an_entry_opens_no_private_address(internet, make_origin):
    origin = make_origin(internet.tls_for("127.0.0.1"))
    assert (await failure(internet.fetch(private(origin), login(origin)))).code == "blocked"


async def test_a_read_with_a_credential_is_not_given_to_a_hosted_service(internet, origin):
    private(internet.site("wiki.example", port=443))
    settings = {
        "hosted_url": origin.url("/fetch"),
        "credentials": [f"https://wiki.example/ Authorization: {BEARER}"],
    }
    assert (await internet.fetch("https://wiki.example/team/a", settings)).title == "Guide"
    assert not origin.requests


async def test_a_forges_entry_goes_with_its_sources_request_and_with_no_callers(internet):
    site = internet.site("github.com", "raw.githubusercontent.com", "signed.example", port=443)
    site.page("*", "x = 1\n", "text/plain")
    site.redirect("/o/r/main/large", "https://signed.example/large")
    settings = {"credentials": [f"https://github.com/o/ Authorization: {BEARER}"]}
    assert note_codes(await internet.fetch("https://github.com/o/r/blob/main/a", settings)) == [
        "source",
        "credential",
    ]
    for url in (
        "https://github.com/o/r/blob/main/large",
        "https://github.com/o/r/blob/main/..%2F..%2F..%2Fother",
        "https://github.com/other/r/blob/main/b",
        "https://raw.githubusercontent.com/o/r/main/c",
    ):
        await internet.fetch(url, settings)
    assert carrying(site) == ["/o/r/main/a", "/o/r/main/large"]


async def test_nothing_of_it_reaches_valkey(origin):
    private(origin, "/robots.txt", "Sitemap: /confidential", content_type="text/plain")
    urls = [private(origin), private(origin, "/team/b", PNG, content_type="image/png")]
    with cache_server() as server, valkey.Valkey(port=server.port) as store:
        async with local_client(**login(origin, "/"), cache_url=server.url, robots=True) as web:
            for cached in (False, True):
                assert [(await web.fetch(url)).cached for url in urls] == [cached] * 2
            assert (await web.site(urls[0], "pump")).passages
        assert store.keys() == []


async def test_no_secret_reaches_another_address_by_any_chain_of_redirects(internet):
    """Every hop is a 302, a 307 or a meta refresh, and repeats in its target what it was sent."""
    chance = random.Random(28)
    hosts = ["wiki.example", "www.wiki.example", "other.example"]
    servers = {
        ("https", ""): internet.site(*hosts, port=443),
        ("http", ":8080"): internet.site(*hosts, port=8080),
    }
    origins = [f"{scheme}://{host}{port}" for scheme, port in servers for host in hosts]
    folders = [
        "/team/",
        "/team/sub/",
        "/",
        "/teammates/",
        "/team/..%2Fadmin/",
        "/team/%252e%252e/",
        "/team%2F../",
    ]
    onward, seen = [], []

    def route(call):
        origin = f"{'https' if call.server.tls else 'http'}://{call.headers['Host']}"
        seen.append((origin, call.path, f"{call.headers}{unquote(call.path)}"))
        echo = quote(" ".join(value for name, value in call.headers.items() if name.startswith("X-Key")))
        if not onward:
            return call.reply(echo, "text/plain")
        status, target = onward.pop(0)
        if status == 200:
            return call.reply(html("", head=f'<meta http-equiv="refresh" content="0; url={target}?{echo}">'))
        return call.reply(status=status, headers={"Location": f"{target}?{echo}", "Set-Cookie": f"c={echo}"})

    def is_inside(origin, path, prefix):
        plain = posixpath.normpath(unquote(unquote(path.partition("?")[0])))
        return all(f"{origin}{reading}".startswith(prefix) for reading in (path, plain))

    for server in servers.values():
        server.route("*", route)
    sent = withheld = 0
    for _ in range(8):
        prefixes = [chance.choice(origins[:3]) + chance.choice(folders[:3]) for _ in range(3)]
        secrets = [f"{chance.getrandbits(64):016x}" for _ in prefixes]
        entries = [f"{prefix} X-Key-{n}: {secrets[n]}" for n, prefix in enumerate(prefixes)]
        async with internet.client(credentials=entries, cache_ttl=0) as web:
            for _ in range(20):
                home = chance.choice(prefixes)
                start, *targets = (
                    (home if chance.random() < 0.6 else chance.choice(origins) + chance.choice(folders))
                    + f"p{n}"
                    for n in range(chance.randint(1, 6))
                )
                onward[:], seen[:] = [(chance.choice([302, 307, 200]), target) for target in targets], []
                page = await web.fetch(start, follow_redirects=True)
                assert len(seen) == len(targets) + 1
                for prefix, secret in zip(prefixes, secrets, strict=True):
                    assert secret not in str(page.to_dict())
                    stayed = True
                    for origin, path, received in seen:
                        stayed = stayed and is_inside(origin, path, prefix)
                        assert (secret in received) == stayed
                        sent += stayed
                        withheld += is_inside(origin, path, prefix) and not stayed
    assert sent > 100 and withheld > 50


async def test_no_secret_is_in_any_result_error_log_or_file(origin, make_origin, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    forms = [TOKEN, quote(TOKEN, safe=""), base64.b64encode(BEARER.encode()).decode()]
    echo = " ".join(forms)
    page = html(f'<main><p>You sent {echo}. <a href="/team/?t={forms[1]}">Again</a></p></main>', title=TOKEN)
    headers = {"ETag": TOKEN, "Content-Type": f"text/html; t={TOKEN}", "Retry-After": TOKEN}
    urls = [
        origin.page("/team/page", page, headers=headers),
        origin.page("/team/error", page, status=500, headers=headers),
        origin.page("/team/data", {"headers": {"Authorization": BEARER}}),
        origin.page("/team/file", PNG + echo.encode(), "image/png"),
        origin.redirect("/team/away", make_origin().url(f"/?t={forms[1]}")),
        origin.redirect("/team/invalid", f"http://[{TOKEN}"),
        origin.route("/team/broken", lambda call: call.wfile.write(f"HTTP/1.1 {BEARER}\r\n\r\n".encode())),
    ]
    shown = []
    async with local_client(**login(origin)) as web:
        for url in urls:
            for options in ({}, {"scope": "raw"}, {"query": "sent"}):
                try:
                    shown.append(str((await web.fetch(url, **options)).to_dict()))
                except FetchwellError as error:
                    shown += [
                        str(error.to_dict()),
                        *traceback.format_exception(error),
                        repr(error.__context__),
                    ]
        shown += [repr(web.settings), str((await web.site(urls[0], "sent")).to_dict()), caplog.text]
    assert len(carrying(origin)) >= len(urls) and "Asterisks stand" in shown[0]
    stored = [path.read_bytes().decode("latin-1") for path in tmp_path.rglob("*") if path.is_file()]
    assert any("You sent" in text for text in stored)
    assert [text for text in shown + stored if "0123456789abcdef" in text or forms[2] in text] == []


def test_doctor_says_which_entry_applies_and_whether_it_was_accepted(origin):
    entries = f"https://other.example/ X-Key: {TOKEN},{origin.url('/team/')} Authorization: Bearer ${{KEY}}"
    named = f"entry 2 (Authorization for {origin.url('/team/')})"
    for key, status, verdict in [(TOKEN, 0, f"accepted {named}"), (f"{TOKEN}x", 1, f"refused {named}")]:
        done = run_cli(
            "doctor", private(origin), *LOOPBACK, env={"FETCHWELL_CREDENTIALS": entries, "KEY": key}
        )
        assert done.returncode == status and verdict in done.stdout and TOKEN not in done.stdout + done.stderr


async def test_a_browser_sends_it_only_for_a_page_under_the_prefix_and_only_with_get(origin, make_origin):
    require_chromium()
    stranger = make_origin()

    def script(name):
        return f"""<script>
          const post = ['/team/{name}-post', {{method: 'POST'}}];
          const asked = [['/team/{name}'], post, ['/{name}'], ['/team/out']];
          for (const [path, options] of asked) fetch('{origin.url()}' + path, options).catch(() => 0);
        </script>"""

    frames = f'<iframe src="{stranger.url("/frame")}"></iframe><iframe src="/team/framed"></iframe>'
    origin.page("*", "data", "text/plain")
    origin.redirect("/team/out", stranger.url("/landed"))
    origin.redirect("/team/framed", stranger.page("/frame", script("by-frame")))
    pages = [
        stranger.page("/", GUIDE + script("by-stranger")),
        origin.page("/teammates", GUIDE + script("by-neighbour")),
        origin.page("/team/page", GUIDE + script("own") + frames),
    ]
    async with local_client(**login(origin), browser=True) as web:
        for url in pages:
            await web.fetch(url, render=True)
    assert {"/team/by-stranger", "/team/by-neighbour", "/team/own-post", "/own"} <= {
        r.path for r in origin.requests
    }
    assert sorted(carrying(origin)) == ["/team/framed", "/team/out", "/team/own", "/team/page"]
    assert carrying(stranger) == []
