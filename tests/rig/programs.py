"""Real programs that tests run on loopback."""

import contextlib
import os
import shutil
import socket
import subprocess
import time

import psutil
import pytest

from tests.rig.systems import ON_WINDOWS


def require_program(*names):
    """The path of the first of `names` that is installed. Skips on a user's machine, fails in CI."""
    search_path = os.pathsep.join([os.environ["PATH"], "/usr/sbin"])
    for name in names:
        if path := shutil.which(name, path=search_path):
            return path
    return missing(" or ".join(names))


def require_chromium():
    return require_program("chromium", "chromium-browser", "google-chrome")


def missing(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)


@contextlib.contextmanager
def running(command, port, **popen):
    """Run a server until the block ends, entering it once `port` accepts connections."""

    def listening():
        assert process.poll() is None, f"{command[0]} exited with {process.returncode}"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    process = subprocess.Popen([str(word) for word in command], **popen)
    try:
        wait_until(listening)
        yield process
    finally:
        if ON_WINDOWS:  # There `terminate` gives a server no chance to stop its workers.
            with contextlib.suppress(psutil.NoSuchProcess):
                for child in reversed(psutil.Process(process.pid).children(recursive=True)):
                    child.kill()
        process.terminate()
        try:
            process.wait(30)
        finally:
            process.kill()
