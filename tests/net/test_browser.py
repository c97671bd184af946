import asyncio
import os
import re
import socket
from pathlib import Path

import psutil
import pytest

from benchmarks.browser_pages import CASES, LATE, SCROLLED
from fetchwell import FetchwellError
from fetchwell.net import browser, rendering
from tests.rig.clock import skip_ahead
from tests.rig.interfaces import failure, fetch, local_client, note_codes
from tests.rig.pages import GUIDE, html
from tests.rig.programs import missing, require_chromium, wait_until

pytestmark = pytest.mark.anyio

VUE = Path("/usr/share/javascript/vue/vue.min.js")
VUE_APP = """new Vue({el: '#app', data: {steps: []},
  template: '<main><h1>Steps</h1><p v-for="step in steps">{{ step }}</p></main>',
  async created() { this.steps = await (await fetch('/api', {method: 'POST', body: 'q'})).json() }})"""


def app(script, markup=""):
    return html(
        f'<div id="app"></div>{markup}<script>const show = t => app.textContent += t; {script}</script>'
    )


@pytest.fixture
async def web(origin):
    require_chromium()
    before = set(psutil.Process().children(recursive=True))
    async with local_client(browser=True, allow_private=[f"127.0.0.1:{origin.port}"], timeout=600) as client:
        yield client
        started = set(psutil.Process().children(recursive=True)) - before
    wait_until(lambda: not any(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in started), 10)


async def test_render_is_refused_until_the_operator_enables_it(origin):
    error = await failure(fetch(origin.page("/", GUIDE), render=True))
    assert error.code == "invalid_option" and origin.connections == 0
    error = await failure(fetch(origin.url("/"), {"browser": True, "browser_path": "/no/such"}, render=True))
    assert "no Chromium" in error.message


def test_a_program_in_the_working_folder_is_not_taken_for_the_browser(tmp_path, monkeypatch):
    program = tmp_path / ("chromium.bat" if os.name == "nt" else "chromium")
    program.touch(0o755)
    monkeypatch.setattr(browser, "_PROGRAMS", ["chromium"])
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", os.curdir)
    with pytest.raises(FetchwellError, match="no Chromium"):
        browser.find_chromium(None)
    assert program.samefile(browser.find_chromium(program.name))


async def test_an_app_that_needs_javascript_is_rendered_once(web, origin):
    if not VUE.exists():
        missing("libjs-vue")
    origin.page("/vue.js", VUE.read_bytes(), "text/javascript")
    origin.page("/app.js", VUE_APP, "text/javascript")
    origin.redirect("/api", "/api/2", 307)
    origin.page("/api/2", ["Prime the pump.", "Draw the water."])
    url = origin.page(
        "/", html('<div id="app"></div><script src="vue.js"></script><script src="app.js"></script>')
    )
    page = await web.fetch(url)
    assert (page.content, note_codes(page)) == ("# Steps\n\nPrime the pump.\n\nDraw the water.", ["rendered"])
    assert (origin.requests[-1].method, origin.requests[-1].body) == ("POST", b"q")
    assert (await web.fetch(url, find="pump")).cached and len(origin.requests) == 5


async def test_timers_shadow_roots_and_a_fresh_context_each_call(web, origin):
    script = """show('Visit ' + (localStorage.n = +(localStorage.n || 0) + 1) + '. ');
      box.attachShadow({mode: 'open'}).innerHTML = '<p>In the shadow.</p>';
      setTimeout(() => show('Late.'), 400)"""
    url = origin.page("/", app(script, '<div id="box"></div>'))
    for _ in range(2):
        page = await web.fetch(url, render=True, fresh=True, scope="full")
        assert page.content == "Visit 1. Late.\n\nIn the shadow."


async def test_the_browser_has_no_network_of_its_own(web, origin, make_origin):
    other = make_origin()
    there = other.url("/x")
    origin.redirect("/bounce", there)
    origin.page("/worker.js", f"fetch('{there}'); new WebSocket('ws{there[4:]}')", "text/javascript")
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        udp.setblocking(False)
        script = f"""fetch('{there}').catch(() => 0); fetch('/bounce').catch(() => 0);
          import('{there}').catch(() => 0);
          new WebSocket('ws{there[4:]}'); new EventSource('{there}'); navigator.sendBeacon('{there}');
          new Worker('/worker.js'); new SharedWorker('/worker.js'); open('{there}');
          const peer = new RTCPeerConnection({{
            iceServers: [{{urls: 'stun:127.0.0.1:{udp.getsockname()[1]}'}}]}});
          peer.createDataChannel('x'); peer.setLocalDescription(); setTimeout(() => show('Done.'), 700)"""
        markup = f"""<script src="{there}"></script><img src="{there}"><iframe src="{there}"></iframe>
          <iframe src="/bounce"></iframe><link rel="preconnect" href="{there}">
          <link rel="prefetch" href="{there}">"""
        page = await web.fetch(origin.page("/", app(script, markup)), render=True)
        with pytest.raises(BlockingIOError):
            udp.recv(100)
    assert "Done." in page.content and "requests_failed" in note_codes(page)
    assert other.connections == 0 and "/worker.js" in [request.path for request in origin.requests]


async def test_a_script_that_moves_the_page_is_judged_as_a_redirect(web, origin, make_origin):
    origin.page("/there", GUIDE)
    page = await web.fetch(origin.page("/", app("location.replace('/there')")), render=True)
    assert page.final_url == origin.url("/there") and "Prime the pump" in page.content
    other = make_origin()
    error = await failure(web.fetch(origin.page("/away", app(f"location = '{other.url('/')}'")), render=True))
    assert error.code == "blocked" and other.connections == 0


async def test_a_page_that_loops_for_ever_ends_at_the_deadline_and_the_next_call_works(origin):
    require_chromium()
    async with local_client(browser=True, timeout=600, max_bytes=10_000) as web:
        script = "const ask = new XMLHttpRequest(); ask.open('GET', '/began', false); ask.send(); for (;;);"
        read = asyncio.create_task(web.fetch(origin.page("/loop", app(script)), render=True))
        await skip_ahead(600, once=lambda: len(origin.requests) > 1)
        error = await failure(read)
        assert error.code == "timeout" and "rendering" in error.message
        assert (await web.fetch(origin.page("/", app("show('Alive.')")), render=True)).content == "Alive."
        assert (
            await failure(web.fetch(origin.page("/big", app("show('x'.repeat(20000))")), render=True))
        ).code == "too_large"


async def test_a_render_whose_data_failed_is_noted_and_tried_again(web, origin):
    origin.page("/api", "Could not load the prices.", "text/plain", 500)
    url = origin.page("/", app("fetch('/api').then(r => r.text()).then(show)"))
    assert "requests_failed" in note_codes(await web.fetch(url, render=True))
    origin.page("/api", "The pump costs 40 euros.", "text/plain")
    page = await web.fetch(url, render=True)
    assert "40 euros" in page.content and "requests_failed" not in note_codes(page)


@pytest.fixture
def unhurried(monkeypatch, origin):
    """No wait runs out, however slow the machine is."""
    for limit in ("_LONGEST_SETTLE_SECONDS", "_LONGEST_SCROLL_SECONDS", "_PATIENCE_WITH_SHELL_SECONDS"):
        monkeypatch.setattr(rendering, limit, 200)
    origin.page("/data", "Data.", "text/plain")
    origin.route("/slow", lambda exchange: exchange.pause(0.15) and exchange.reply("Data."))


def items_in(page):
    return re.findall(r"Item \d+\.", page.content)


async def test_content_that_comes_late_or_on_scrolling_is_read(web, origin, unhurried):
    cases = LATE | SCROLLED
    urls = [origin.page(f"/{at}", case.html) + case.route for at, case in enumerate(cases.values())]
    pages = await asyncio.gather(*(web.fetch(url, render=True) for url in urls))
    for (name, case), page in zip(cases.items(), pages, strict=True):
        assert (name, items_in(page), note_codes(page)) == (name, case.expected, ["rendered"])


async def test_a_list_with_no_end_stops_short_of_the_size_limit_with_a_note(origin, unhurried):
    require_chromium()
    url = origin.page("/", CASES["list with no end"].html)
    async with local_client(browser=True, timeout=600, max_bytes=3_500) as web:
        page = await web.fetch(url, render=True)
        assert len(items_in(page)) > 10 and note_codes(page) == ["rendered", "truncated"]
        assert (await web.fetch(url, render=True, offset=100)).cached


async def test_each_route_is_read_and_cached_by_itself(web, origin):
    script = """if (location.hash == '#/old') location.replace('#/config');
      show({'#/config': 'Set the port.', '#!/about': 'Made of brass.'}[location.hash] ?? 'Welcome.')"""
    url = origin.page("/", app(script))
    expected = {"": "Welcome.", "#/config": "Set the port.", "#!/about": "Made of brass."}
    for cached in (False, True):
        for route, text in expected.items():
            page = await web.fetch(url + route)
            assert (page.content, page.final_url, page.cached) == (text, url + route, cached)
            assert note_codes(page) == ["rendered"]
    assert (await web.fetch(url + "#/old")).final_url == url + "#/config"
    assert (await web.fetch(origin.redirect("/moved", "/#/config"))).content == "Set the port."


async def test_a_route_is_rendered_on_a_page_with_text_but_an_anchor_is_no_route(web, origin):
    markup = '<h2 id="/users">Users</h2><p>Lists the users.</p><h2>Teams</h2><p>Lists the teams.</p>'
    script = "<script>if (location.hash == '#/config') document.body.append('Set the port.')</script>"
    url = origin.page("/", html(markup + script))
    assert note_codes(await web.fetch(url)) == []
    assert "Set the port." in (await web.fetch(url + "#/config")).content
    page = await web.fetch(url + "#/users")
    assert (page.content.strip(), note_codes(page)) == ("## Users\n\nLists the users.", [])


async def test_a_page_that_stays_empty_in_the_browser_does_not_advise_one(web, origin, monkeypatch):
    monkeypatch.setattr(rendering, "_PATIENCE_WITH_SHELL_SECONDS", 0)
    for render in (False, True):
        page = await web.fetch(origin.page("/", app("show('Loading ...')")), render=render)
        assert note_codes(page) == ["rendered", "needs_javascript"]
        assert "render" not in " ".join(note.message for note in page.notes)


@pytest.mark.parametrize("script", ["app.textContent = 'Sign up to read on.'", "Array.prototype.reduce = 0"])
async def test_scrolling_never_loses_what_was_there(web, origin, script):
    text = "The pump lifts water from the dock. " * 50
    markup = f"<main id=app style='height: 3000px'><p>{text}</p></main>"
    url = origin.page("/", html(f"{markup}<script>onscroll = () => {{ {script} }}</script>"))
    page = await web.fetch(url, render=True)
    assert (page.content, note_codes(page)) == (text.strip(), ["rendered", "truncated"])
