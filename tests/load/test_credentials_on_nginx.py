"""Three private sites on a real nginx, each read, asked and crawled."""

import subprocess

import pytest

from tests.rig.interfaces import failure, fetch, local_client, note_codes
from tests.rig.nginx import nginx_command
from tests.rig.pages import html
from tests.rig.programs import free_port, running

pytestmark = pytest.mark.anyio

SECRET = "correct-horse-battery"
HEADERS = {
    "basic": "Authorization: Basic reader:${SECRET}",
    "bearer": "Authorization: Bearer ${SECRET}",
    "cookie": "Cookie: theme=dark; session=${SECRET}",
}
PAGES = {
    "index": '<h1>Handbook</h1><p>See <a href="pumps.html">pumps</a>, <a href="tanks.html">tanks</a>.</p>',
    "pumps": "<h1>Pumps</h1><p>Prime the pump with four litres of water.</p>",
    "tanks": '<h1>Tanks</h1><p>Drain the tank every spring. You sent <!--# echo var="http_authorization" -->'
    ' and <!--# echo var="http_cookie" -->.</p>',
}
SERVER = """server {{
  listen 127.0.0.1:{port}; root {folder}/site; access_log off; default_type text/html; ssi on;
  location /basic/ {{ auth_basic Team; auth_basic_user_file {folder}/users; }}
  location /bearer/ {{ if ($http_authorization != "Bearer {secret}") {{ return 401; }} }}
  location /cookie/ {{ if ($cookie_session != "{secret}") {{ return 302 /login; }} }}
  location = /login {{ return 200 "<h1>Sign in</h1><form><input type=password></form>"; }}
}}"""


@pytest.fixture(scope="module")
def nginx(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("nginx"), free_port()
    (folder / "users").write_text(f"reader:{{PLAIN}}{SECRET}\n")
    for kind in HEADERS:
        (folder / "site" / kind).mkdir(parents=True)
        for name, body in PAGES.items():
            (folder / "site" / kind / f"{name}.html").write_text(html(f"<main>{body}</main>", name))
    command = nginx_command(folder, SERVER.format(port=port, folder=folder, secret=SECRET))
    with running(command, port, stderr=subprocess.DEVNULL):
        yield f"http://127.0.0.1:{port}"


@pytest.mark.parametrize("kind", HEADERS)
async def test_a_private_site_is_read_asked_and_crawled(nginx, kind, monkeypatch, tmp_path):
    root = f"{nginx}/{kind}/"
    settings = {"credentials": [f"{root} {HEADERS[kind]}"]}
    monkeypatch.setenv("SECRET", SECRET)
    async with local_client(**settings) as web:
        page = await web.fetch(f"{root}tanks.html")
        found = await web.site(root, "how many litres to prime")
        crawled = [each async for each in web.crawl(root, out=tmp_path / "saved")]
    assert "Drain the tank" in page.content and "****" in page.content.replace("\\", "")
    assert "four litres" in found.passages[0].text and len(crawled) == len(PAGES)
    assert all("credential" in note_codes(result) for result in (page, found, *crawled))
    assert not any(SECRET.encode() in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())

    monkeypatch.setenv("SECRET", "wrong")
    for others, advice in [(settings, "was refused"), ({}, "operator can add one")]:
        reading = fetch(f"{root}pumps.html", others)
        refusal = await (reading if kind == "cookie" else failure(reading))
        assert advice in refusal.notes[0].message
        async with local_client(**others) as web:
            assert "litres" not in str((await failure(web.site(root, "litres"))).to_dict())
