"""Callers that are silent or slow, and the parts of uvicorn on which dropping them rests."""

import ast
import contextlib
import json
import socket
import time
from pathlib import Path

import psutil
import pytest

from fetchwell.apps.http import peers, protocol
from tests.apps.http.serving import Held, connect, post_text, serve_command
from tests.rig.programs import wait_until
from tests.rig.systems import UNDER_WINE

ROOT = Path(__file__).parents[3]
HEALTH = "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"
LARGE = 8_000_000  # More than the system's socket buffers take.


@pytest.fixture
def limits(monkeypatch):
    def shorten(**values):
        for name, value in {"_SWEEP_SECONDS": 0.02, **values}.items():
            monkeypatch.setattr(peers, name, value)

    return shorten


@pytest.fixture
def start_clock(monkeypatch):
    """Time stands still for `Peers` until this is called, so a slow test is not taken for a slow caller."""
    started = []
    monkeypatch.setattr(peers, "monotonic", lambda: time.monotonic() - started[0] if started else 0)
    return lambda: started.append(time.monotonic())


@pytest.fixture
def large_read(origin):
    return post_text("/v1/read", json.dumps({"url": origin.page("/large", "x" * LARGE, "text/plain")}))


def until_closed(connection):
    """The bytes that arrive before the service closes the connection. It times out if that never happens."""
    received = bytearray()
    with connection, contextlib.suppress(ConnectionResetError):
        while piece := connection.recv(2**20):
            received += piece
    return received


def held_open(service):
    """The ports of the callers whose connections the service still has."""
    ours = psutil.Process().net_connections()
    return {found.raddr.port for found in ours if found.raddr and found.laddr.port == service.port}


@pytest.mark.parametrize(
    "sent", ["", "\r\n", "GET /healthz HTTP/1.1\r\nHost: loc", HEALTH + "GET /hea"], ids=repr
)
def test_headers_that_do_not_arrive(limits, start_clock, serve, sent):
    limits(HEAD_SECONDS=0.2)
    connection = connect(serve(), sent)
    if HEALTH in sent:
        connection.recv(1, socket.MSG_PEEK)
    start_clock()
    assert until_closed(connection).count(b"200 OK") == sent.count(HEALTH)


def test_headers_that_trickle_get_no_more_time(limits, start_clock, serve):
    limits(HEAD_SECONDS=0.2)
    with connect(serve(), HEALTH) as trickling, pytest.raises(ConnectionError):
        assert b"200 OK" in trickling.recv(1000)
        trickling.sendall(b"GET /")
        start_clock()
        wait_until(lambda: trickling.sendall(b"x"), 10)


@pytest.mark.parametrize(
    ("request_text", "more"), [(HEALTH, b"\r\n"), (post_text("/v1/read", "", length=10**9), b"x")]
)
def test_stray_bytes_do_not_keep_an_idle_connection(limits, serve, request_text, more):
    limits(IDLE_SECONDS=0.2)
    with connect(serve(), request_text) as idle, pytest.raises(ConnectionError):
        assert idle.recv(1000).startswith(b"HTTP/1.1")
        wait_until(lambda: idle.sendall(more), 10)


def test_slow_work_and_a_pause_between_requests_are_not_silence(limits, start_clock, serve, origin):
    limits(HEAD_SECONDS=0.2)
    service, held = serve(), Held()
    slow = post_text("/v1/read", json.dumps({"url": origin.route("/slow", held)}))
    with connect(service, slow) as working, connect(service, HEALTH) as resting:
        assert held.entered.wait(30) and resting.recv(1, socket.MSG_PEEK)
        start_clock()
        until_closed(connect(service, ""))
        held.released.set()
        assert b"200 OK" in working.recv(1000)
        resting.sendall(HEALTH.replace("Host", "Connection: close\r\nHost").encode())
        assert until_closed(resting).count(b"200 OK") == 2


@pytest.mark.skipif(UNDER_WINE, reason="Wine does not list a process's connections.")
@pytest.mark.parametrize("limit", [{"WRITE_SECONDS": 0.2}, {"STALLED_BYTES": 1000}], ids=repr)
def test_a_reply_that_is_never_read(limits, serve, large_read, article, limit):
    limits(**limit)
    service = serve(max_requests=1)
    unread = connect(service, large_read)
    assert unread.recv(12) == b"HTTP/1.1 200"
    assert service.read(article).is_success
    wait_until(lambda: unread.getsockname()[1] not in held_open(service), 10)
    assert len(until_closed(unread)) < LARGE


def test_a_burst_of_unread_replies_cannot_outrun_the_sweep(limits, serve, large_read):
    limits(_SWEEP_SECONDS=600, MAX_UNSENT_BYTES=LARGE + 10_000)
    service, callers = serve(), []
    for _ in range(4):
        callers.append(connect(service, large_read.replace("Host", "Connection: close\r\nHost")))
        callers[-1].recv(1, socket.MSG_PEEK)
    assert len(until_closed(callers.pop())) > LARGE
    assert min(len(until_closed(caller)) for caller in callers) < LARGE


def test_a_download_that_is_never_read_gives_up_its_place(limits, serve, origin, article):
    limits(WRITE_SECONDS=0.2)
    service = serve(max_requests=1)
    path = service.read(origin.page("/file", bytes(LARGE), "application/zip")).json()["path"]
    with connect(service, HEALTH.replace("/healthz", path)) as unread:
        assert unread.recv(12) == b"HTTP/1.1 200"
        wait_until(lambda: service.read(article).is_success, 10)
        assert len(until_closed(unread)) < LARGE


def test_a_reply_that_is_read_late_arrives_whole(limits, start_clock, serve, large_read):
    limits(HEAD_SECONDS=0.2, IDLE_SECONDS=0.1)
    service = serve()
    late = connect(service, large_read)
    late.recv(1, socket.MSG_PEEK)
    start_clock()
    until_closed(connect(service, ""))
    assert len(json.loads(until_closed(late).partition(b"\r\n\r\n")[2])["content"]) == LARGE


def test_more_silent_callers_than_open_files_keep_nobody_out(origin, article, background):
    resource = pytest.importorskip("resource")

    def few_files():
        resource.setrlimit(resource.RLIMIT_NOFILE, (200, 200))

    openings = ["", "GET /healthz HTTP/1.1\r\nHo", post_text("/v1/read", "{", length=10)]
    with serve_command("--max-requests", 2, preexec_fn=few_files) as service, contextlib.ExitStack() as stack:
        held = Held()
        working = background.submit(service.read, origin.route("/slow", held))
        assert held.entered.wait(20)
        for opening in openings * 110:
            stack.enter_context(connect(service, opening))
        assert service.read(article).is_success
        held.released.set()
        assert working.result().is_success


def test_uvicorn_has_each_method_that_we_extend():
    for ours in (protocol.BoundedProtocol, protocol.Supervisor):
        methods = {name for name, value in vars(ours).items() if callable(value)}
        assert methods and methods <= vars(ours.__base__).keys()
        assert not {"_room", "_peer", "_peers"} & {
            *dir(ours.__base__),
            *ours.__base__.__init__.__code__.co_names,
        }


def test_no_other_module_reaches_into_uvicorn():
    def names_in(path):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{alias.name}" for alias in node.names)
            elif isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
                yield f"{node.value.id}.{node.attr}"

    modules = [path for path in (ROOT / "src").rglob("*.py") if "uvicorn" in path.read_text("utf-8")]
    used = {name for path in modules if path.name != "protocol.py" for name in names_in(path)}
    assert {name for name in used if name.startswith("uvicorn.")} == {"uvicorn.Config", "uvicorn.Server"}
