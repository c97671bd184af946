"""What the benchmarks of whole interfaces share: generated pages, a loopback origin, and the MCP servers."""

from __future__ import annotations

import argparse
import gzip
import os
import random
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from mcp import StdioServerParameters

FETCHWELL = str(Path(sys.executable).with_name("fetchwell"))

_NGINX = """daemon off; master_process off; pid {folder}/pid; error_log {folder}/error.log;
events {{ worker_connections 2048; }}
http {{
  types {{ text/html html; application/pdf pdf; application/json json; text/markdown md;
    application/rss+xml rss; text/csv csv; }}
  access_log {folder}/access.log; keepalive_requests 1000000;
  client_body_temp_path {folder}; proxy_temp_path {folder}; fastcgi_temp_path {folder};
  uwsgi_temp_path {folder}; scgi_temp_path {folder};
  map "$uri $http_authorization" $lacks_login {{ "~/private/\\S* $" 1; }}
  server {{
    listen 127.0.0.1:{port}; root {folder}/pages;
    if ($lacks_login) {{ return 401; }}
    error_page 405 =200 $uri;
    location ~ ^/copy/[0-9]+/(.*) {{ alias {folder}/pages/$1; }}
    location /unique/ {{ alias {folder}/pages/;
      sub_filter_types application/pdf application/rss+xml;
      sub_filter '</channel>' '<!--$request_id--></channel>';
      sub_filter '</h1>' ' $request_id</h1>';
      sub_filter '%%EOF' '%%EOF\\n%$request_id'; }}
  }}
}}"""


def article(size: int, seed: int = 0) -> bytes:
    """A page of about `size` bytes: menus and a script around sections of prose, lists, code and tables."""
    chance = random.Random(seed)
    vocabulary = ["".join(chance.choices("etaoinshrdlucm", k=chance.randint(2, 9))) for _ in range(3000)]

    def words(count: int) -> str:
        return " ".join(chance.choices(vocabulary, k=count))

    def section(number: int) -> str:
        prose = "".join(
            f"<p>{words(25).capitalize()}, <a href='/{words(1)}'>{words(2)}</a> {words(20)}. "
            f"<em>{words(1)}</em> <code>{words(1)}_{words(1)}</code> {words(25)}.</p>"
            for _ in range(4)
        )
        extras = [
            "<ul>" + "".join(f"<li>{words(12)}</li>" for _ in range(4)) + "</ul>",
            f"<pre><code class='language-python'>def {words(1)}():\n    return '{words(4)}'\n</code></pre>",
            "<table>"
            + "".join(f"<tr><td>{words(2)}</td><td>{words(6)}</td></tr>" for _ in range(4))
            + "</table>",
        ]
        return f"<h2 id='s{number}'>{words(3).title()}</h2>{prose}{extras[number % 3]}"

    menu = (
        "<ul>"
        + "".join(f"<li><a href='/m{n}'>{words(2)}</a></li>" for n in range(min(60, size // 500)))
        + "</ul>"
    )
    parts = [
        f"<!doctype html><html><head><title>{words(4)}</title>"
        f"<script>var a='{words(min(2000, size // 60))}'</script>"
        f"</head><body><nav>{menu}</nav><main><article><h1>{words(4).title()}</h1>"
    ]
    ending = f"</article></main><footer>{menu}</footer></body></html>"
    length = len(parts[0]) + len(ending)
    while length < size:
        parts.append(section(len(parts)))
        length += len(parts[-1])
    return "".join([*parts, ending]).encode()


def real_pages(corpus: Path) -> dict[str, bytes]:
    """Every page of about 100 KB among the corpus's documentation and WCXB pages."""
    documentation = (path.read_bytes() for path in sorted(corpus.glob("docs/**/*.html")))
    web = (gzip.decompress(path.read_bytes()) for path in sorted(corpus.glob("wcxb/dev/html/*.gz")))
    chosen = [page for page in (*documentation, *web) if 95_000 < len(page) < 105_000 and b"</h1>" in page]
    return {f"real-{number}.html": page for number, page in enumerate(chosen)}


def files_of(folder: Path, prefix: str) -> dict[str, bytes]:
    return {
        f"{prefix}{path.relative_to(folder)}": path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }


class Origin:
    def __init__(self, port: int, folder: Path) -> None:
        self.url = f"http://127.0.0.1:{port}"
        self._folder = folder

    def add(self, name: str, content: bytes) -> None:
        path = self._folder / "pages" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)

    @property
    def requests(self) -> int:
        return (self._folder / "access.log").read_bytes().count(b"\n")


@contextmanager
def origin(pages: Mapping[str, bytes]) -> Iterator[Origin]:
    """nginx on loopback. `/unique/NAME` serves a page with other text each time, so nothing can be reused.

    `/copy/NUMBER/` holds all the pages again. A POST gets the file too, so that a file can play an API.
    What is in a folder called `private` needs an Authorization header.
    """
    with tempfile.TemporaryDirectory() as name:
        folder, port = Path(name), free_port()
        served = Origin(port, folder)
        for page, content in pages.items():
            served.add(page, content)
        (folder / "nginx.conf").write_text(_NGINX.format(folder=folder, port=port))
        nginx = shutil.which("nginx", path=os.environ["PATH"] + ":/usr/sbin") or sys.exit("Install nginx.")
        with serving([nginx, "-c", str(folder / "nginx.conf")], port):
            yield served


@contextmanager
def serving(
    command: list[str], port: int, env: Mapping[str, str] | None = None
) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(command, env=env, stderr=subprocess.DEVNULL) as process:
        try:
            for _ in range(600):
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.05)
            yield process
        finally:
            process.terminate()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def fetchwell_environment() -> Iterator[dict[str, str]]:
    """Variables for a fetchwell with an empty cache and default settings, that may read loopback."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "config.toml").touch()
        kept = {
            k: v for k, v in os.environ.items() if not k.startswith("FETCHWELL_") and "proxy" not in k.lower()
        }
        yield kept | {
            "FETCHWELL_CONFIG": f"{folder}/config.toml",
            "FETCHWELL_CACHE_DIR": folder,
            "FETCHWELL_ALLOW_PRIVATE": "127.0.0.1",
        }


def add_peers_argument(parser: argparse.ArgumentParser) -> None:
    help = "a virtual environment with mcp-server-fetch and trafilatura"
    parser.add_argument("--peers", type=Path, required=True, metavar="VENV", help=help)


def reference_server(peers: Path, *flags: str) -> StdioServerParameters:
    """mcp-server-fetch with Node off its PATH, which is its faster mode."""
    command = str(peers.absolute() / "bin" / "mcp-server-fetch")
    return StdioServerParameters(
        command=command, args=["--allow-private-ips", *flags], env={"PATH": str(peers / "bin")}
    )
