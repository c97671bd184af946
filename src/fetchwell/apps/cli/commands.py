"""The `fetchwell` command. Each subcommand imports what it needs, which keeps start-up short."""

from __future__ import annotations

import asyncio
import atexit
import gc
import io
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import click

from fetchwell.apps.cli.flags import flags_for, output_flags, setting_flags, take_settings
from fetchwell.apps.cli.group import FetchByDefault
from fetchwell.apps.cli.output import Output
from fetchwell.apps.cli.setup import setup
from fetchwell.config.options import READ_PARAMETERS, SEARCH_PARAMETERS, ReadOptions, tool_options
from fetchwell.config.site_options import CRAWL_PARAMETERS, SITE_PARAMETERS
from fetchwell.core.errors import FetchwellError
from fetchwell.tools.dialects.registry import DIALECT_PARAMETER, load_dialect
from fetchwell.tools.vocabulary import native_vocabulary
from fetchwell.version import __version__

# What the reference fetch server's --allow-private-ips opens. No range admits a metadata address.
_PRIVATE_RANGES = "127.0.0.0/8,::1,10.0.0.0/8,172.16.0.0/12,192.168.0.0/16,100.64.0.0/10,fc00::/7"
_FOR_THE_NETWORK = ("accept", "follow_redirects", "fresh", "render")


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    logging.basicConfig(format="%(levelname)s: %(message)s")
    _tune_interpreter()
    cli(prog_name="fetchwell", windows_expand_args=False)


def _tune_interpreter() -> None:
    """The process is ours, as it is not in the library."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Starting numpy's threads costs more than they save.
    # Beside a thread with a huge page, a small call would wait for the lock and the collector at every step.
    sys.setswitchinterval(0.0005)
    gc.set_threshold(20_000)
    # Once it has freed a block this large, glibc keeps each page's working memory for the next page.
    bytes(4 * 2**20)
    atexit.register(gc.freeze)  # Spares the last collection, over every imported module.


@contextmanager
def _reporting(
    as_json: bool = False, as_agent: bool = False, *, many: bool = False, **subject: str
) -> Iterator[Output]:
    output = Output(as_json=as_json, as_agent=as_agent, many=many)
    try:
        yield output
    except FetchwellError as error:
        output.error(error, **subject)
    sys.exit(output.status)


def _read_options(values: dict[str, Any], as_agent: bool) -> ReadOptions:
    options = ReadOptions.parse(values)
    return tool_options(options, links_given=bool(values.get("links"))) if as_agent else options


@click.group(cls=FetchByDefault, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="%(prog)s %(version)s")
def cli() -> None:
    """Read the web as Markdown. `fetchwell URL` is short for `fetchwell fetch URL`."""


@setting_flags()
@cli.command()
@click.argument("urls", metavar="URL...", nargs=-1)
@click.option(
    "-i", "--input", "url_file", type=click.File("rb"), help="A file with one URL a line; - is stdin."
)
@flags_for(READ_PARAMETERS)
@output_flags
def fetch(
    urls: tuple[str, ...], url_file: BinaryIO | None, as_json: bool, as_agent: bool, **values: Any
) -> None:
    """Read one URL, or several at once.

    Exit status: 0 read, 1 failed, 2 usage, 3 redirect not followed.
    """
    from fetchwell.apps.cli.reading import fetch_all, urls_in

    wanted = [*urls, *(urls_in(url_file) if url_file else ())]
    if not wanted:
        raise click.UsageError(f"{url_file.name} holds no URL." if url_file else "Give a URL, or -i FILE.")
    subject = {"url": wanted[0]} if len(wanted) == 1 else {}
    with _reporting(as_json, as_agent, many=len(wanted) > 1, **subject) as output:
        settings = take_settings(values)
        output.vocabulary = native_vocabulary(settings)
        asyncio.run(fetch_all(wanted, _read_options(values, as_agent), settings, output))


@setting_flags()
@cli.command()
@click.argument("file", type=click.File("rb"))
@click.option("--url", help="The address that the file came from, as the base of its links.")
@click.option("--explain", is_flag=True, help="Show what extraction drops from an HTML file, and why.")
@flags_for(parameter for parameter in READ_PARAMETERS if parameter.name not in _FOR_THE_NETWORK)
@output_flags
def convert(
    file: BinaryIO, url: str | None, explain: bool, as_json: bool, as_agent: bool, **values: Any
) -> None:
    """Read a local file; - is stdin."""
    from fetchwell.apps.cli.reading import convert_file, explain_file

    with _reporting(as_json, as_agent, url=url or "") as output:
        settings = take_settings(values)
        if explain:
            explain_file(file, url, settings)
        else:
            output.page(asyncio.run(convert_file(file, url, _read_options(values, as_agent), settings)))


@setting_flags("site_robots", "project_dir")
@cli.command()
@click.argument("url")
@flags_for(SITE_PARAMETERS)
@output_flags
def site(url: str, as_json: bool, as_agent: bool, **values: Any) -> None:
    """Answer --query from a whole site or repository, or list its pages."""
    from fetchwell.apps.cli.sites import ask_site

    with _reporting(as_json, as_agent, url=url) as output:
        settings = take_settings(values)
        output.status = asyncio.run(ask_site(url, values, settings, as_json=as_json, as_agent=as_agent))


@setting_flags("site_robots", "project_dir")
@cli.command()
@click.argument("url")
@flags_for(CRAWL_PARAMETERS)
@click.option("--json", "as_json", is_flag=True, help="Print each page as one line of JSON.")
def crawl(url: str, as_json: bool, **values: Any) -> None:
    """Save a whole site or repository as Markdown. Run it again to resume or update."""
    from fetchwell.apps.cli.sites import crawl_site

    with _reporting(as_json, url=url) as output:
        settings = take_settings(values)
        output.status = asyncio.run(crawl_site(url, values, settings, as_json=as_json))


@setting_flags("search")
@cli.command()
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@flags_for(SEARCH_PARAMETERS[1:])
@output_flags
def search(words: tuple[str, ...], as_json: bool, as_agent: bool, **values: Any) -> None:
    """Search the web."""
    from fetchwell.client import blocking

    query = " ".join(words)
    with _reporting(as_json, as_agent, query=query) as output:
        settings = take_settings(values)
        output.results(blocking.search(query, settings=settings, **values))


@setting_flags("search")
@cli.command()
@flags_for([DIALECT_PARAMETER])
@click.option("--ignore-robots-txt", is_flag=True, help="The same as --no-robots.")
@click.option("--proxy-url", metavar="URL", help="The same as --proxy.")
@click.option("--allow-private-ips", is_flag=True, help="Allow the loopback and private ranges.")
@click.option(
    "--max-result-bytes",
    type=click.IntRange(2000),
    metavar="N",
    help="The longest result that the client passes to its model. Common clients' defaults are known.",
)
def mcp(
    dialect: str | None,
    max_result_bytes: int | None,
    ignore_robots_txt: bool,
    proxy_url: str | None,
    allow_private_ips: bool,
    **values: Any,
) -> None:
    """Run the MCP server on stdio."""
    from fetchwell.apps.mcp.server import run_stdio

    values["proxy"] = values["proxy"] or proxy_url
    if ignore_robots_txt:
        values["robots"] = False
    if allow_private_ips:
        values["allow_private"] = f"{values['allow_private'] or ''},{_PRIVATE_RANGES}"
    with _reporting():
        run_stdio(take_settings(values), load_dialect(dialect), max_result_bytes)


cli.add_command(setup)


@setting_flags("token", "service_hosts", "max_requests", "cache_url")
@cli.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="Any other interface needs a token.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option("--workers", type=click.IntRange(1), default=1, show_default=True, help="Processes to run.")
@flags_for([DIALECT_PARAMETER])
def serve(host: str, port: int, workers: int, dialect: str | None, **values: Any) -> None:
    """Run the HTTP service, with MCP at /mcp."""
    from fetchwell.apps.http.server import run_service

    with _reporting():
        run_service(take_settings(values), host=host, port=port, workers=workers, dialect=dialect)


@setting_flags()
@cli.command()
@click.argument("url", required=False)
@flags_for(READ_PARAMETERS, shown=("follow_redirects", "render", "prompt"))
def doctor(url: str | None, **values: Any) -> None:
    """Show the settings in force and check each part; with a URL, find the stage that fails."""
    from fetchwell.apps.cli.doctor import examine

    with _reporting() as output:
        settings = take_settings(values)
        output.status = asyncio.run(examine(settings, url, ReadOptions.parse(values)))


@cli.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print the script that makes Tab complete commands and flags.

    \b
    bash, zsh:  eval "$(fetchwell completion bash)"
    fish:       fetchwell completion fish | source
    """
    from click.shell_completion import shell_complete

    sys.exit(shell_complete(cli, {}, "fetchwell", "_FETCHWELL_COMPLETE", f"{shell}_source"))


@cli.group()
def cache() -> None:
    """Look after the cache."""


@setting_flags("cache_dir", "cache_url")
@cache.command()
def clear(**values: Any) -> None:
    """Remove every cached page and saved file."""
    from fetchwell.client.client import Client

    async def run() -> None:
        async with Client(take_settings(values)) as client:
            await client.clear_cache()

    with _reporting():
        asyncio.run(run())
        click.echo("The cache is empty.", err=True)
