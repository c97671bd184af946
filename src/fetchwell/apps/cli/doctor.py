"""`fetchwell doctor`: the settings in force, the state of each part, and the stage at which a read fails."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial
from importlib.util import find_spec

from fetchwell.answer.models import configured_model
from fetchwell.apps.cli.output import FAILED, write
from fetchwell.client.client import Client
from fetchwell.config.options import ReadOptions
from fetchwell.config.settings import SETTING_PARAMETERS, Settings, default_config_file, without_secrets
from fetchwell.conversion.pdf.ocr_data import INSTALL_HINT, find_ocr_data
from fetchwell.core.errors import FetchwellError, Note, install_hint
from fetchwell.net.browser import find_chromium
from fetchwell.net.pools import parse_proxy, trust_store
from fetchwell.net.proxies import Proxies
from fetchwell.net.trusted import trusted_client
from fetchwell.policy.credentials import Credential, credentials_for
from fetchwell.policy.policy import Policy
from fetchwell.policy.urls import parse_url
from fetchwell.tools.text import coverage_line, status_line
from fetchwell.websearch.search import is_enabled, is_turned_off, providers

_STAGES = {
    "invalid_url": "url",
    "invalid_option": "options",
    "blocked": "policy",
    "http_status": "response",
    "too_many_redirects": "redirects",
    "too_large": "body",
    "unreadable": "conversion",
    "timeout": "deadline",
}
"""Where the error's code is not the stage's name already."""


async def examine(settings: Settings, url: str | None, options: ReadOptions) -> int:
    """Prints the report, and returns the exit status."""
    config = settings.config or os.environ.get("FETCHWELL_CONFIG") or default_config_file()
    _say(f"Settings (config file: {config})")
    for name in SETTING_PARAMETERS:
        value, source = settings.shown(name), settings.sources.get(name, "default")
        if value not in (None, ()):
            shown = ", ".join(value) if isinstance(value, tuple) else value
            _say(f"  {name} = {shown}  ({'flag' if source == 'argument' else source})")
    _say("Checks")
    async with Client(settings) as client:
        checks = {
            "proxy": _proxy,
            "trust store": _trust,
            "cache": _cache,
            "credentials": _credentials,
            "model": _model,
            "search": _search,
            "browser": _browser,
            "OCR": _ocr,
        }
        passed = [await _report(name, check, client) for name, check in checks.items()]
        if url is not None:
            _say("Read")
            passed.append(await _read(client, url, options))
    return 0 if all(passed) else FAILED


async def _report(name: str, check: Callable[[Client], Awaitable[str]], client: Client) -> bool:
    try:
        _say(f"  ok      {name}: {await check(client)}")
    except FetchwellError as error:
        _say_failure(name, error)
        return False
    return True


async def _read(client: Client, url: str, options: ReadOptions) -> bool:
    """An ordinary fetch, past the cache."""
    started = time.monotonic()
    try:
        page = await client.read(url, replace(options, fresh=True))
    except FetchwellError as error:
        _say_failure(_STAGES.get(error.code, error.code), error)
        if error.code != "invalid_url":
            is_refused = error.status in (401, 403) and all(note.code == "login_wall" for note in error.notes)
            _report_login(client, url, error.notes, is_refused=is_refused)
        return False
    _say(
        f"  ok      response: {status_line(page)} from {page.final_url} in {time.monotonic() - started:.2f} s"
    )
    _say(f"  ok      content: {page.content if page.kind in ('file', 'redirect') else coverage_line(page)}")
    for note in page.notes:
        _say(f"  note    {note.code}: {note.message}")
    return _report_login(client, url, page.notes)


def _report_login(client: Client, url: str, notes: Sequence[Note], *, is_refused: bool = False) -> bool:
    """Which entries apply to the URL, and what the server made of them."""
    entries = Policy(client.settings).credentials
    if not entries:
        return True
    if not (applying := credentials_for(entries, (), [parse_url(url)])):
        _say("  note    credentials: no entry applies to this URL")
        return True
    sent = {entry.header: entry for entry in applying}.values()
    named = " and ".join(_entry_name(entries, entry) for entry in sent)
    codes = {note.code for note in notes}
    if is_refused or "login_wall" in codes:
        _say(f"  FAILED  credentials: the server refused {named}")
        return False
    if "credential" in codes:
        _say(f"  ok      credentials: the server accepted {named}")
    else:
        _say(f"  note    credentials: {named} applies, but this read does not show whether it is accepted")
    return True


def _entry_name(entries: Sequence[Credential], entry: Credential) -> str:
    return f"entry {entries.index(entry) + 1} ({entry.header.title()} for {entry.prefix})"


async def _credentials(client: Client) -> str:
    entries = Policy(client.settings).credentials
    return ", ".join(_entry_name(entries, entry) for entry in entries) or "none"


async def _proxy(client: Client) -> str:
    proxies = Proxies(client.settings.proxy)
    found = []
    for scheme in ("http", "https"):
        if proxy := proxies.for_url(parse_url(f"{scheme}://example.com")):
            parse_proxy(proxy)
            found.append(f"{scheme} through {without_secrets(proxy)}")
    return ", ".join(found) or "none"


async def _trust(client: Client) -> str:
    trust_store()
    named = (
        f"{os.environ[name]} ({name})" for name in ("SSL_CERT_FILE", "SSL_CERT_DIR") if os.environ.get(name)
    )
    return next(named, "the operating system's")


async def _cache(client: Client) -> str:
    if not client.settings.cache_ttl:
        return "off"
    await client.check_cache()
    return str(client.settings.shown("cache_url") or client.settings.cache_folder)


async def _model(client: Client) -> str:
    if configured_model(client.settings, partial(trusted_client, client.settings)) is None:
        return "none, so a prompt returns the page itself"
    return f"{client.settings.model}, not called (give a URL and --prompt to try it)"


async def _search(client: Client) -> str:
    if is_enabled(client.settings):
        return f"{', then '.join(providers(client.settings))}, not called"
    return "off" if is_turned_off(client.settings) else "no provider is set; --search tavily needs no key"


async def _browser(client: Client) -> str:
    if not client.settings.browser:
        return "off"
    if find_spec("playwright") is None:
        raise FetchwellError("unreadable", "The browser extra is missing.", install_hint("browser"))
    return f"{find_chromium(client.settings.browser_path)}, not started (give a URL and --render to try it)"


async def _ocr(client: Client) -> str:
    if data := find_ocr_data(client.settings.ocr_data or ""):
        return f"{', '.join(data.languages)} from {data.folder}"
    if client.settings.ocr_data:
        raise FetchwellError("invalid_option", "The ocr_data folder holds no language data.", INSTALL_HINT)
    return f"no language data, so scanned pages are not read. {INSTALL_HINT}"


def _say_failure(name: str, error: FetchwellError) -> None:
    _say(f"  FAILED  {name}: {error.message}\n          {error.hint}")


def _say(line: str) -> None:
    write(sys.stdout, line)
