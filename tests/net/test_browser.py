import asyncio
import socket
from pathlib import Path

import psutil
import pytest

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
    async with local_client(browser=True, allow_private=[f"127.0.0.1:{origin.port}"], timeout=20) as client:
        yield client
        started = set(psutil.Process().children(recursive=True)) - before
    wait_until(lambda: not any(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in started), 10)


async def test_render_is_refused_until_the_operator_enables_it(origin):
    error = await failure(fetch(origin.page("/", GUIDE), render=True))
    assert error.code == "invalid_option" and origin.connections == 0
    error = await failure(fetch(origin.url("/"), {"browser": True, "browser_path": "/no/such"}, render=True))
    assert "no Chromium" in error.message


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
