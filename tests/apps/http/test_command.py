import json
import logging
import socket
import sys

import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families

from fetchwell import FetchwellError, Settings
from fetchwell.apps.http.logs import JsonFormatter
from fetchwell.apps.http.server import run_service
from tests.apps.http.serving import PROSE, Caller, Held, serve_command
from tests.rig.programs import wait_until
from tests.rig.systems import ON_WINDOWS

BEARER = {"Authorization": "Bearer s3cret"}


def counted(service, **labels):
    families = text_string_to_metric_families(service.get("/metrics").text)
    samples = [sample for family in families for sample in family.samples]
    counts = [sample for sample in samples if sample.name == "fetchwell_request_seconds_count"]
    return sum(sample.value for sample in counts if labels.items() <= sample.labels.items())


def refuses_connections(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) != 0


@pytest.mark.parametrize(
    ("settings", "host", "cause"),
    [
        ({}, "0.0.0.0", "needs a token"),
        ({"service_hosts": ["reader.example.com"]}, "127.0.0.1", "needs a token"),
        ({"credentials": ["https://wiki.example/ X-Key: hunter2"]}, "127.0.0.1", "credentials needs a token"),
        ({}, "127.0.0.1", "cannot listen"),
        ({"cache_url": "cache:6379"}, "127.0.0.1", "cache_url"),
    ],
)
def test_start_up_refusals(origin, monkeypatch, settings, host, cause):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *place, **_: [(socket.AF_INET, 0, 0, "", place)])
    with pytest.raises(FetchwellError, match=cause):
        run_service(Settings(**settings), host=host, port=origin.port)


@pytest.mark.skipif(ON_WINDOWS, reason="Windows has no SIGTERM.")
@pytest.mark.parametrize("workers", [1, 2])
def test_it_counts_logs_no_secret_and_drains(origin, article, background, tmp_path, workers):
    log, held = tmp_path / "log", Held()
    flags = ["--token", "s3cret", "--workers", workers]
    with log.open("w") as stderr, serve_command(*flags, stderr=stderr) as service:
        service.headers.update(BEARER)
        assert service.get(f"/{article}?key=hunter2", headers={"X-Msh-Tool-Call-Id": "call_1"}).is_success
        children = psutil.Process(service.process.pid).children()
        assert not any("s3cret" in word for child in children for word in child.cmdline())
        assert service.get(f"/{article}", headers={"Authorization": "Bearer hunter2"}).status_code == 401
        wait_until(lambda: counted(service, route="/{url}", status="200", outcome="fetched") == 1)

        draining = background.submit(service.read, origin.route("/slow", held))
        assert held.entered.wait(20)
        service.process.terminate()
        wait_until(lambda: refuses_connections(service.port))
        held.released.set()
        assert PROSE in draining.result().json()["content"]
        assert service.process.wait(20) == 0

    assert not any(secret in log.read_text() for secret in ("s3cret", "hunter2", "/article"))
    lines = [json.loads(line) for line in log.read_text().splitlines()]
    assert lines[0]["message"] == f"Listening on {service.url}"
    expected = {
        "route": "/{url}",
        "status": 200,
        "outcome": "fetched",
        "host": "127.0.0.1",
        "call_id": "call_1",
    }
    assert any(expected.items() <= line.items() for line in lines)
    assert {line["level"] for line in lines} == {"info"}
    assert not list((tmp_path / "cache").glob("metrics-*"))


def test_metrics_add_up_all_workers(article):
    with serve_command("--workers", 2) as service:
        assert service.read(article).is_success
        children = psutil.Process(service.process.pid).children(recursive=True)
        workers = [child for child in children if "--multiprocessing-fork" in child.cmdline()]
        assert len(workers) == 2
        for paused in workers:  # The other one has to answer.
            paused.suspend()
            try:
                with Caller(service.port) as anew:
                    assert anew.read(article).is_success
            finally:
                paused.resume()
        wait_until(lambda: counted(service, route="/v1/read") == 3)
        assert counted(service, outcome="cached") == 2


def test_messages_and_tracebacks_show_a_urls_host_alone():
    url = "https://user:hunter2@example.com/hook/hunter2?key=hunter2"
    try:
        raise ValueError(url)
    except ValueError:
        record = logging.LogRecord("x", logging.ERROR, "", 0, "at %s\nnext", (url,), sys.exc_info())
    line = JsonFormatter().format(record)
    assert "hunter2" not in line and "\n" not in line
    assert json.loads(line)["message"] == "at https://example.com\nnext"
    assert json.loads(line)["traceback"].endswith("ValueError: https://example.com")
