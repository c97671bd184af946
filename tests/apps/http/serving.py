"""The service on a real loopback port: in a thread, which starts at once, or as the command."""

import contextlib
import socket
import threading

import httpx2
import uvicorn

from fetchwell import Settings
from fetchwell.apps.http.server import server_config
from tests.rig.interfaces import COMMAND, LOOPBACK
from tests.rig.programs import free_port, running, wait_until

PROSE = "The retry policy waits a second after each failure, and gives up after the third attempt in a row."
ARTICLE = f"""<html><head><title>Retries</title></head><body><main><article><h1>Retries</h1>
<p>{PROSE} See <a href="/limits">the limits</a>.</p><p><img src="/chart.png" alt="A chart"></p>
<h2 id="backoff">Backoff</h2><p class="detail">Each wait is twice as long as the one before it.</p>
</article></main></body></html>"""
WITH_MENUS = ARTICLE.replace(
    "<body>", "<body><nav>" + "".join(f'<a href="/{n}">Menu {n}</a> ' for n in range(12)) + "</nav>"
).replace("</article>", f"<p>{PROSE}</p>" * 8 + "</article>")
FEED = """<rss version="2.0"><channel><title>News</title>
<item><title>First post</title><link>https://example.com/1</link></item></channel></rss>"""
NOTEBOOK = '{"nbformat": 4, "metadata": {}, "cells": [{"cell_type": "markdown", "source": ["A cell."]}]}'


class Caller(httpx2.Client):
    def __init__(self, port):
        super().__init__(
            base_url=f"http://127.0.0.1:{port}", timeout=30, limits=httpx2.Limits(max_connections=None)
        )
        self.port = port
        self.url = f"http://127.0.0.1:{port}"

    def read(self, url, **options):
        return self.post("/v1/read", json={"url": url, **options})


class ThreadedService(Caller):
    def __init__(self, dialect=None, **settings):
        listener = socket.create_server(("127.0.0.1", 0))
        super().__init__(listener.getsockname()[1])
        config = server_config(
            Settings(**{"allow_private": ["127.0.0.1"], "search": ["off"], **settings}), dialect
        )
        config.loop = "asyncio"  # uvloop's sockets would pass the guard against leaving loopback unseen.
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()
        wait_until(lambda: self._server.started)

    def stop(self):
        self.close()
        self._server.should_exit = True
        self._thread.join()


@contextlib.contextmanager
def serve_command(*flags, **popen):
    port = free_port()
    command = [*COMMAND, "serve", "--port", port, "--search", "off", *LOOPBACK, *flags]
    with running(command, port, **popen) as process, Caller(port) as caller:
        caller.process = process
        yield caller


def connect(service, request):
    connection = socket.create_connection(("127.0.0.1", service.port), timeout=20)
    connection.sendall(request.encode())
    return connection


def post_text(path, body, length=None):
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    head += "Accept: application/json, text/event-stream\r\n"
    return f"{head}Content-Length: {length or len(body)}\r\n\r\n{body}"


def refusal(reply):
    error = reply.json()["error"]
    assert error["message"] and error["hint"]
    return reply.status_code, error["code"]


def cut_short(exchange):
    exchange.start(headers={"Content-Length": 100_000, "Connection": "close"})
    exchange.wfile.write(ARTICLE.encode())


class Held:
    """A route that sends half a page and the rest once released, and notices a hang-up meanwhile."""

    def __init__(self):
        self.entered, self.released, self.dropped = threading.Event(), threading.Event(), threading.Event()

    def __call__(self, exchange):
        content = ARTICLE.encode()
        exchange.start(headers={"Content-Length": len(content)})
        exchange.wfile.write(content[:200])
        self.entered.set()
        exchange.connection.setblocking(False)
        while not self.released.is_set() and exchange.pause(0.01):
            with contextlib.suppress(BlockingIOError):
                if not exchange.connection.recv(1, socket.MSG_PEEK):
                    self.dropped.set()
                    return
        exchange.connection.setblocking(True)
        exchange.wfile.write(content[200:])


def search_settings(origin, *urls):
    """Settings for a search provider at `origin` that finds `urls`."""
    results = [{"title": f"Hit {n}", "url": url, "content": f"Snippet {n}"} for n, url in enumerate(urls)]
    origin.page("/search", {"results": results})
    return {"search": ["searxng"], "searxng_url": origin.url()}
