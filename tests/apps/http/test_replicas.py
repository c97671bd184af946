"""Two replicas behind nginx, set up by deploy/nginx.conf, that share a cache server and nothing else."""

import contextlib
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from tests.apps.http.cache_server import cache_server
from tests.apps.http.serving import ARTICLE, PROSE, Caller, Held, serve_command
from tests.rig.nginx import nginx_command
from tests.rig.pages import PNG
from tests.rig.programs import free_port, running, wait_until

EXAMPLE = Path(__file__).parents[3] / "deploy" / "nginx.conf"


def example_site(folder, port, replicas):
    site = (
        EXAMPLE.read_text()
        .replace("listen 8080", f"listen 127.0.0.1:{port}")
        .replace("/var/log/nginx", str(folder))
    )
    for number, replica in enumerate(replicas, 1):
        site = site.replace(f"replica{number}:8000", f"127.0.0.1:{replica.port}")
    return site


@pytest.fixture
def fleet(tmp_path):
    with contextlib.ExitStack() as stack:
        cache = stack.enter_context(cache_server())
        replicas = [
            stack.enter_context(serve_command("--cache-url", cache.url, "--cache-dir", tmp_path / name))
            for name in ("one", "two")
        ]
        port = free_port()
        stack.enter_context(running(nginx_command(tmp_path, example_site(tmp_path, port, replicas)), port))
        yield SimpleNamespace(front=stack.enter_context(Caller(port)), replicas=replicas, cache=cache)


def connections_of(replica):
    found = psutil.Process(replica.process.pid).net_connections()
    return [connection for connection in found if connection.status == psutil.CONN_ESTABLISHED]


def start_calls(fleet, origin, background, path, count):
    """Returns once every call waits at a replica for the one download, which is half done."""

    def waiting():
        return [
            sum(each.laddr.port == replica.port for each in connections_of(replica))
            for replica in fleet.replicas
        ]

    held = Held()
    url = origin.route(path, held)
    calls = [background.submit(fleet.front.read, url) for _ in range(count)]
    wait_until(lambda: held.entered.is_set() and sum(waiting()) >= count and all(waiting()))
    return held, calls


def assert_whole(calls):
    for call in calls:
        page = call.result(timeout=30).json()
        assert (page["bytes"], page["notes"]) == (len(ARTICLE), [])
        assert PROSE in page["content"] and page["content"].endswith("the one before it.")


def test_replicas_share_downloads_and_files(fleet, origin, background, tmp_path):
    held, calls = start_calls(fleet, origin, background, "/popular", 200)
    held.released.set()
    assert_whole(calls)
    assert len(origin.requests) == 1

    one, two = fleet.replicas
    assert two.get(one.read(origin.page("/picture", PNG, "image/png")).json()["path"]).content == PNG

    assert PROSE in fleet.front.get("/" + origin.page("/a%2Fb//c?key=hunter2", ARTICLE)).text
    assert "hunter2" not in (tmp_path / "access.log").read_text()


def test_calls_outlive_the_replica_that_downloads(fleet, origin, background):
    held, calls = start_calls(fleet, origin, background, "/first", 20)
    (downloading,) = (
        replica
        for replica in fleet.replicas
        if any(each.raddr.port == origin.port for each in connections_of(replica))
    )
    downloading.process.kill()
    assert held.dropped.wait(10)
    held.released.set()
    assert_whole(calls)
    assert len(origin.requests) == 2


def test_calls_outlive_the_cache_server(fleet, origin, background, article):
    held, calls = start_calls(fleet, origin, background, "/first", 20)
    fleet.cache.process.kill()
    fleet.cache.process.wait()
    held.released.set()
    assert_whole([*calls, background.submit(fleet.front.read, article)])

    with cache_server(fleet.cache.port):
        wait_until(lambda: all(replica.read(article).json()["cached"] for replica in fleet.replicas))
