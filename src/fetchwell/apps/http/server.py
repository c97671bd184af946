"""Opens the port, and runs the service on it in one process or several."""

from __future__ import annotations

import contextlib
import logging
import math
import os
import signal
import socket
import tempfile
from collections.abc import Iterator
from functools import partial
from ipaddress import ip_address

import uvicorn

from fetchwell.apps.http.access import TOKEN_HINT
from fetchwell.apps.http.app import Service
from fetchwell.apps.http.logs import LOG_CONFIG
from fetchwell.apps.http.peers import IDLE_SECONDS
from fetchwell.apps.http.protocol import BoundedProtocol, Supervisor
from fetchwell.config.settings import Settings
from fetchwell.core.errors import FetchwellError

log = logging.getLogger(__name__)


def run_service(
    settings: Settings,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    workers: int = 1,
    dialect: str | None = None,
) -> None:
    """Serve until SIGTERM or Ctrl-C, then finish the requests in hand."""
    Service(settings, dialect)  # A wrong setting is reported once, here, and not by each worker.
    with _listen(settings, host, port) as listener:
        config = server_config(settings, dialect, workers)
        address, port = listener.getsockname()[:2]
        log.info("Listening on http://%s:%d", f"[{address}]" if ":" in address else address, port)
        if workers > 1:
            with _shared_metrics(settings):
                Supervisor(config, [listener]).run()
            return
        server = uvicorn.Server(config)
        # This handler runs before uvicorn has set its own, and again once it has drained. An exception
        # would not do, since one that is raised in the middle of an import can be swallowed.
        signal.signal(signal.SIGTERM, lambda *_: setattr(server, "should_exit", True))
        with contextlib.suppress(KeyboardInterrupt):
            server.run([listener])


def server_config(settings: Settings, dialect: str | None = None, workers: int = 1) -> uvicorn.Config:
    """Workers get this through a pipe, so no secret shows on their command lines."""
    return uvicorn.Config(
        partial(Service, settings, dialect, workers),
        factory=True,
        workers=workers,
        http=BoundedProtocol,
        ws="none",
        lifespan="on",
        log_config=LOG_CONFIG,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=IDLE_SECONDS,
        timeout_graceful_shutdown=math.ceil(settings.timeout + settings.model_timeout),
        timeout_worker_healthcheck=30,
    )


def _listen(settings: Settings, host: str, port: int) -> socket.socket:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, *_, address = min(found)  # Of a name's addresses, IPv4 first.
        if not settings.token and not ip_address(address[0]).is_loopback:
            raise FetchwellError("invalid_option", f"Serving on {host} needs a token.", TOKEN_HINT)
        if not settings.token and settings.service_hosts:
            raise FetchwellError("invalid_option", "Serving under service_hosts needs a token.", TOKEN_HINT)
        return socket.create_server(address, family=family, backlog=2048)
    except (OSError, UnicodeError) as error:
        raise FetchwellError(
            "invalid_option",
            f"The service cannot listen on {host} port {port}: {error}.",
            "Choose another --port or --host, or stop the program that uses this one.",
        ) from None


@contextlib.contextmanager
def _shared_metrics(settings: Settings) -> Iterator[None]:
    """Workers count in files, so that whichever answers /metrics can add up all of them."""
    try:
        settings.cache_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder = tempfile.TemporaryDirectory(prefix="metrics-", dir=settings.cache_folder)
    except OSError as error:
        raise FetchwellError(
            "invalid_option",
            f"Workers keep their metrics in the cache folder, which cannot be written: {error}.",
            "Set cache_dir to a folder that can.",
        ) from None
    with folder as os.environ["PROMETHEUS_MULTIPROC_DIR"]:
        yield
