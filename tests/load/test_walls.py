import pytest

from tests.rig.interfaces import failure, fetch, note_codes
from tests.rig.pages import html

pytestmark = pytest.mark.anyio

SHELL = '<div id="app"></div><script src="/app.js"></script>'


async def test_401_says_not_to_retry(origin):
    error = await failure(fetch(origin.page("/", "who are you", "text/plain", 401)))
    assert (error.code, note_codes(error)) == ("http_status", ["login_wall"]) and "do not retry" in error.hint


async def test_a_challenge_is_named(origin):
    error = await failure(
        fetch(origin.page("/", html("<p>Wait</p>"), status=403, headers={"cf-mitigated": "challenge"}))
    )
    assert note_codes(error) == ["bot_challenge"] and "bot challenge" in error.message
    page = await fetch(origin.page("/aws", status=202, headers={"x-amzn-waf-action": "challenge"}))
    assert "bot_challenge" in note_codes(page)


async def test_a_script_shell_says_so_and_is_not_cached(origin):
    url = origin.page("/", html(SHELL))
    await fetch(url, scope="raw")
    page = await fetch(url)
    assert "needs_javascript" in note_codes(page) and not page.cached
