import asyncio

import pytest

from fetchwell import Client, Settings, TokenProvider
from fetchwell.config.call import Call
from fetchwell.config.options import ReadOptions
from tests.rig.clock import skip_ahead
from tests.rig.interfaces import failure, note_codes
from tests.rig.pages import GUIDE
from tests.rig.programs import free_port, wait_until

pytestmark = pytest.mark.anyio

URL = "https://docs.example/"


@pytest.fixture
def site(internet):
    made = internet.site("docs.example", port=443)
    made.page("/", GUIDE)
    return made


@pytest.fixture
def hosted(origin):
    return {
        "hosted_url": origin.page("/v1/fetch", "# From the service", "text/markdown"),
        "hosted_key": "key-1",
    }


async def test_the_request_is_kimis_and_the_reply_is_taken_as_extracted(internet, site, origin, hosted):
    async with internet.client(**hosted, service_headers=["X-Team: wells"]) as web:
        page = await web.read(URL, ReadOptions(), Call(id="call-7"))
        assert (await web.fetch(URL, outline=True)).cached
    (request,) = origin.requests
    assert (page.kind, page.content, site.connections) == ("extracted", "# From the service", 0)
    assert (request.method, request.json) == ("POST", {"url": URL})
    sent = [request.headers[name] for name in ("Authorization", "Accept", "X-Msh-Tool-Call-Id", "X-Team")]
    assert sent == ["Bearer key-1", "text/markdown", "call-7", "wells"]


@pytest.mark.parametrize(
    ("settings", "options"),
    [
        ({"deny": ["other.example"]}, {}),
        ({"allow": ["docs.example"]}, {}),
        ({}, {"scope": "full"}),
        ({"robots": True}, {}),
    ],
)
async def test_what_stays_local(internet, site, origin, hosted, settings, options):
    assert "Prime the pump" in (await internet.fetch(URL, hosted | settings, **options)).content
    assert not origin.requests


async def test_a_private_target_is_never_told_to_the_service(internet, origin, make_origin, hosted):
    url = make_origin().page("/", GUIDE)
    assert (await failure(internet.fetch(url, hosted))).code == "blocked"
    assert (await internet.fetch(url, hosted | {"allow_private": ["127.0.0.1"]})).title == "Guide"
    assert not origin.requests


@pytest.mark.parametrize("fault", ["status", "closed", "silent", "cut", "token", "partial"])
async def test_any_failure_falls_back_with_a_note_and_a_log_event(
    internet, site, origin, hosted, caplog, fault
):
    async def no_token():
        raise RuntimeError("hunter2")

    def cut(call):
        call.start("text/markdown", headers={"Content-Length": 99})
        call.close_connection = True

    routes = {
        "status": lambda call: call.reply("no", status=502),
        "silent": lambda call: call.pause(600),
        "cut": cut,
        "partial": lambda call: call.reply("> Note (partial): Cut short.\n\nHalf", "text/markdown"),
    }
    origin.routes |= {"/v1/fetch": routes[fault]} if fault in routes else {}
    changes = {"closed": {"hosted_url": f"http://127.0.0.1:{free_port()}"}, "token": {"hosted_key": no_token}}
    read = asyncio.create_task(internet.fetch(URL, hosted | {"timeout": 600} | changes.get(fault, {})))
    if fault == "silent":
        await skip_ahead(400, once=lambda: origin.requests)
    page = await read
    assert (page.title, note_codes(page)) == ("Guide", ["hosted_failed"])
    assert "falling back" in caplog.text and "hunter2" not in caplog.text + page.notes[0].message


async def test_a_token_provider_comes_after_the_configured_service(internet, site, origin):
    async def token():
        return "oauth-1"

    origin.page("/coding/fetch", "From the account", "text/markdown")
    settings, provider = (
        Settings(hosted_url=origin.url("/gone")),
        TokenProvider(origin.url("/coding/"), token),
    )
    async with Client(
        settings, token_provider=provider, resolver=internet.resolve, dialler=internet.dial
    ) as web:
        assert (await web.fetch(URL)).content == "From the account"
    assert [(r.path, r.headers["Authorization"]) for r in origin.requests] == [
        ("/gone", None),
        ("/coding/fetch", "Bearer oauth-1"),
    ]


async def test_cancellation_does_not_fall_back(internet, site, origin, hosted):
    origin.route("/v1/fetch", lambda call: call.pause(9))
    reading = asyncio.create_task(internet.fetch(URL, hosted))
    await asyncio.to_thread(wait_until, lambda: origin.requests)
    reading.cancel()
    await asyncio.wait([reading])
    assert reading.cancelled() and site.connections == 0
