import pytest


@pytest.fixture(autouse=True)
def no_processes(monkeypatch):
    monkeypatch.setattr("fetchwell.workers.scheduler.Scheduler.start_processes", lambda self: None)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"
