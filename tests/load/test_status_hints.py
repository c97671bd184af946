import pytest

from tests.rig.interfaces import failure, fetch

pytestmark = pytest.mark.anyio


async def test_throttling_names_the_setting_that_some_sites_go_by(origin):
    error = await failure(fetch(origin.page("/", "Slow down.", status=429, headers={"Retry-After": "900"})))
    assert error.status == 429 and "user_agent setting" in error.hint
