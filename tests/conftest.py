import functools
import os
import socket
import sys

import pytest

from tests.rig.internet import Internet
from tests.rig.origin import Origin
from tests.rig.systems import UNDER_WINE

LOOPBACK = {"127.0.0.1", "::1", "localhost", "", None}
escapes = []


def refuse_beyond_loopback(event, arguments):
    if event == "socket.connect" and arguments[0].family in (socket.AF_INET, socket.AF_INET6):
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    if (host.decode() if isinstance(host, bytes) else host) not in LOOPBACK:
        escapes.append(host)
        raise RuntimeError(f"a test tried to reach {host!r}")


sys.addaudithook(refuse_beyond_loopback)

if UNDER_WINE:  # Wine 8 refuses these options, which Anthropic's SDK sets wherever Python names them.
    del socket.TCP_KEEPCNT, socket.TCP_KEEPIDLE, socket.TCP_KEEPINTVL


@pytest.fixture(autouse=True)
def sealed_off(monkeypatch, tmp_path):
    """No test sees the user's settings, proxy or cache, or reaches past loopback."""
    for name in list(os.environ):
        if name.startswith("FETCHWELL_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    (tmp_path / "empty.toml").touch()
    monkeypatch.setenv("FETCHWELL_CONFIG", str(tmp_path / "empty.toml"))
    monkeypatch.setenv("FETCHWELL_CACHE_DIR", str(tmp_path / "cache"))

    escapes.clear()
    yield
    assert not escapes


@pytest.fixture(autouse=True)
def unhurried_suggestions(monkeypatch):
    """Their few seconds would make a test depend on the machine's speed."""
    monkeypatch.setattr("fetchwell.client.client._SECONDS_FOR_SUGGESTIONS", 30)


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def make_origin():
    started = []

    def start(tls=None):
        started.append(Origin(tls))
        return started[-1]

    yield start
    for server in started:
        server.stop()


@pytest.fixture
def origin(make_origin):
    return make_origin()


@pytest.fixture
def internet(tmp_path, monkeypatch):
    made = Internet(tmp_path, monkeypatch)
    yield made
    made.stop()


@pytest.fixture(params=["2026-07-28", "2025-11-25"])
def mcp_server(request):
    """Connects the official client to a server in this process, on each protocol revision."""
    from tests.rig.interfaces import mcp_in_process

    return functools.partial(mcp_in_process, request.param)
