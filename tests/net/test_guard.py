import asyncio
import threading

import pytest

from fetchwell import Client
from fetchwell.net import transport
from tests.rig.clock import skip_ahead
from tests.rig.interfaces import failure, fetch, note_codes
from tests.rig.internet import PUBLIC
from tests.rig.pages import GUIDE

pytestmark = pytest.mark.anyio


async def test_without_allow_private_the_server_sees_no_connection(origin):
    origin.page("/", GUIDE)
    async with Client() as web:
        for host in ("127.0.0.1", "localhost", "2130706433"):
            assert (await failure(web.fetch(f"http://{host}:{origin.port}/"))).code == "blocked"
    assert origin.connections == 0
    assert "Prime the pump" in (await fetch(f"localhost:{origin.port}")).content


async def test_a_name_that_resolves_differently_later_is_dialled_at_the_checked_address(internet):
    internet.site("flip.example", port=8080).page("/", GUIDE)
    answers = iter([[PUBLIC], ["127.0.0.1"]])

    async def flipping(host):
        return next(answers)

    async with Client(resolver=flipping, dialler=internet.dial) as web:
        assert (await web.fetch("http://flip.example:8080/")).status == 200
        assert (await failure(web.fetch("http://flip.example:8080/next"))).code == "blocked"
    assert internet.dialled == [(PUBLIC, 8080)]


async def test_a_dead_first_address_does_not_hold_up_the_second(internet):
    internet.site("two.example", port=8080).page("/", GUIDE)
    internet.names["two.example"] = ["2606:4700::1", PUBLIC]

    async def dial(address, port):
        return await (asyncio.Event().wait() if ":" in address else internet.dial(address, port))

    async with Client(resolver=internet.resolve, dialler=dial) as web:
        assert (await web.fetch("http://two.example:8080/")).status == 200


async def test_an_unknown_name_is_a_dns_error(internet):
    assert (await failure(internet.fetch("https://nowhere.example/"))).code == "dns"


async def test_fake_ip_dns_is_accepted_only_when_every_name_resolves_there(internet):
    internet.site("docs.example", port=443, address="198.18.0.7").page("/", GUIDE)
    assert (await failure(internet.fetch("https://docs.example/"))).code == "blocked"
    internet.names["*"] = ["198.18.0.9"]
    assert (await internet.fetch("https://docs.example/")).status == 200
    assert (await internet.fetch("https://docs.example/")).cached
    assert internet.dialled == [("198.18.0.7", 443)]


async def test_a_second_host_at_one_address_has_its_certificate_checked(internet):
    internet.site("a.example", "b.example", port=443, certificate=["a.example"]).page("/", GUIDE)
    async with internet.client() as web:
        assert (await web.fetch("https://a.example/")).status == 200
        error = await failure(web.fetch("https://b.example/"))
    assert error.code == "tls" and "b.example" in error.quote


async def test_a_company_ca_works_from_the_trust_store_and_https_is_never_downgraded(internet, monkeypatch):
    internet.site("a.example", port=443).page("/", GUIDE)
    plain = internet.site("a.example")
    assert (await internet.fetch("https://a.example/")).status == 200
    monkeypatch.delenv("SSL_CERT_FILE")
    error = await failure(internet.fetch("https://a.example/", fresh=True))
    assert error.code == "tls" and "SSL_CERT_FILE" in error.hint and plain.connections == 0


async def test_http_tries_https_first(internet):
    internet.site("a.example", port=443).page("/", GUIDE)
    plain = internet.site("a.example")
    page = await internet.fetch("a.example")
    assert (page.final_url, page.notes, plain.connections) == ("https://a.example/", [], 0)


@pytest.mark.parametrize("https", ["closed", "wrong certificate", "silent"])
async def test_http_falls_back_with_a_note_and_not_under_the_https_key(internet, monkeypatch, https):
    monkeypatch.setattr(transport, "HTTPS_TRIAL_SECONDS", 0.3)
    if https != "closed":
        secure = internet.site("a.example", port=443, certificate=["other.example"])
        if https == "silent":
            secure.shutdown()  # Its socket still listens.
    internet.site("a.example").page("/", GUIDE)
    page = await internet.fetch("http://a.example/")
    assert (page.final_url, note_codes(page)) == ("http://a.example/", ["plain_http"])
    assert (await failure(internet.fetch("https://a.example/", {"timeout": 0.5}))).code in (
        "connect",
        "tls",
        "timeout",
    )


async def test_a_slow_https_response_is_not_taken_for_missing_tls(internet, monkeypatch):
    monkeypatch.setattr(transport, "HTTPS_TRIAL_SECONDS", 100)
    site, released = internet.site("a.example", port=443), threading.Event()
    site.route("/", lambda call: released.wait(60) and call.reply(GUIDE))
    read = asyncio.create_task(internet.fetch("http://a.example/", {"timeout": 600}))
    await skip_ahead(200, once=lambda: site.requests)
    released.set()
    assert (await read).final_url == "https://a.example/"


async def test_a_site_that_sends_https_back_to_http_is_read(internet):
    internet.site("a.example", port=443).redirect("/", "http://a.example/")
    internet.site("a.example").page("/", GUIDE)
    assert "Prime the pump" in (await internet.fetch("http://a.example/")).content
