"""Finds which specification a viewer was set up with: in its markup, its scripts or a file of settings."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import parse_qs

from fetchwell.conversion.openapi.values import as_list, as_object, as_text
from fetchwell.conversion.writing.urls import absolute
from fetchwell.core.api_bundle import may_be_specification
from fetchwell.core.budget import limit_output, spend
from fetchwell.core.errors import FetchwellError, Note
from fetchwell.core.markup import clip
from fetchwell.policy.urls import parse_target
from fetchwell.sources.openapi.files import bundled
from fetchwell.sources.script_values import Script
from fetchwell.sources.shell import Shell
from fetchwell.sources.source import Content, successful, text_of

if TYPE_CHECKING:
    from fetchwell.sources.reading import Reading

_CALLS = ("SwaggerUIBundle", "SwaggerUI", "Redoc.init", "Scalar.createApiReference", "createApiReference")
_ELEMENTS = "#swagger-ui, redoc, script#api-reference"
_ATTRIBUTES = ("spec-url", "data-url", "data-source", "data-spec-url")
_SETTINGS_NAME = re.compile(r"(?i)config|options|settings|__redoc_state")
_SETTINGS_SCRIPT = re.compile(r"/[^/?]*(?:init|config|index)[^/?]*\.js(?:\?.*)?$")
_MOST_SCRIPTS = 2
_SAMPLE = re.compile(r"https?://petstore\d*\.swagger\.io/")
_OWN_CONTENT_CHARS = 500
_LISTED_CHARS = 1_000
_INLINE_BYTES = 4_000_000
_ACCEPT = {"accept": "application/json, application/yaml;q=0.9, */*;q=0.8"}


class Choice(NamedTuple):
    """A specification that the viewer offers, by its address or its text."""

    address: str = ""
    text: str = ""
    name: str = ""
    is_settings: bool = False
    """The address is that of more settings."""


async def read_viewer(reading: Reading) -> Content | None:
    page = reading.page
    assert page
    shell = await reading.compute(partial(Shell, page), len(page.content))
    is_hydrated = shell.script.arguments("Redoc.hydrate") is not None
    if not (is_hydrated or shell.root.select(_ELEMENTS) or any(map(shell.script.arguments, _CALLS))):
        return None  # It only writes about a viewer.
    choices = await _choices(reading, shell)
    wanted = parse_qs(reading.url.query[1:]).get("urls.primaryName", [None])[0]
    chosen = next((each for each in choices if each.name == wanted), choices[0])
    url, text = page.url, chosen.text
    if not text:
        reply = successful(await reading.follow(parse_target(chosen.address), _ACCEPT))
        url, text = reply.url, text_of(reply)
    if not may_be_specification(text):
        raise FetchwellError("unreadable", "What the page names is no OpenAPI file:", "", quote=url)
    bundle = await bundled(reading, url, text)
    own_text = reading.document.main_content().markdown if reading.document else ""
    # What Redoc has rendered beforehand is only the specification again.
    if len(own_text) > _OWN_CONTENT_CHARS and not is_hydrated:
        bundle = bundle._replace(page_html=shell.html)
    others = [f"{each.name} {each.address}".strip() for each in choices if each != chosen]
    words = "The page offers other specifications too. Fetch one by its address:"
    notes = (Note("api_reference", words, clip(", ".join(others), _LISTED_CHARS)),) if others else ()
    return Content(bundle.body("text/markdown"), notes)


async def _choices(reading: Reading, shell: Shell) -> list[Choice]:
    """Never empty."""
    if asked := parse_qs(reading.url.query[1:]).get("url"):
        return [Choice(absolute(shell.base, asked[0]))]
    found = await reading.compute(partial(_in_page, shell), len(shell.html))
    scripts = [] if found else list(filter(_SETTINGS_SCRIPT.search, shell.script_addresses))
    for address in scripts[:_MOST_SCRIPTS]:
        if not found and reading.url.leads_within_site(url := parse_target(address)):
            text = text_of(successful(await reading.follow(url)))
            found = await reading.compute(partial(_in_file, text), len(text))
    if found and found[0].is_settings:
        reply = await reading.follow(parse_target(absolute(shell.base, found[0].address)), _ACCEPT)
        found = _in_settings(json.loads(successful(reply).content) | {"configUrl": None})
    found = [each._replace(address=each.address and absolute(shell.base, each.address)) for each in found]
    own = [each for each in found if not _SAMPLE.match(each.address) or _SAMPLE.match(str(reading.url))]
    if not own:
        sample = "It was never set up, and shows Swagger's Petstore sample, which is not this site's API."
        raise FetchwellError("unreadable", sample if found else "It does not say where that is.", "")
    return list(dict.fromkeys(own))


def _in_page(shell: Shell) -> list[Choice]:
    found = [Choice(address) for name in _ATTRIBUTES for address in shell.attributes(_ELEMENTS, name)]
    found += (
        Choice(text=each.text) for each in shell.root.select("script#api-reference") if each.text.strip()
    )
    for settings in shell.attributes(_ELEMENTS, "data-configuration"):
        with suppress(ValueError):
            found = found or _in_settings(json.loads(settings))
    return found or _in_script(shell.script)


def _in_file(text: str) -> list[Choice]:
    return _in_script(Script(text))


def _in_script(script: Script) -> list[Choice]:
    return next(filter(None, map(_in_settings, _settings_in(script))), [])


def _settings_in(script: Script) -> Iterator[Any]:
    for call in _CALLS:
        arguments = script.arguments(call) or [None]
        yield {"url": arguments[0], "spec": arguments[0]} if call == "Redoc.init" else None
        yield from arguments[1:] if call.endswith("createApiReference") else arguments[:1]
    # Frameworks often merge the user's settings into their own before the call.
    if any(script.arguments(call) for call in (*_CALLS, "Redoc.hydrate")) or "configuration" in script.names:
        yield from map(script.variable, filter(_SETTINGS_NAME.search, script.names))


def _in_settings(settings: Any) -> list[Choice]:
    """The keys of all three viewers, in the order in which they override each other."""
    options = as_object(settings)
    if address := as_text(options.get("configUrl")):
        return [Choice(address, is_settings=True)]
    listed = as_list(settings) or as_list(options.get("urls")) or as_list(options.get("sources"))
    first = options.get("urls.primaryName")
    listed = sorted(
        map(as_object, listed),
        key=lambda each: not (each.get("default") or (first and each.get("name") == first)),
    )
    return [choice for each in listed or [options] if (choice := _choice(each))]


def _choice(options: dict[str, Any]) -> Choice | None:
    name = as_text(options.get("name") or options.get("title"))
    spec = as_object(options.get("spec"))
    for given in (spec, spec.get("data"), spec.get("content"), options.get("content")):
        if isinstance(given, str) and may_be_specification(given):
            return Choice(text=given, name=name)
        if as_object(given).keys() & {"openapi", "swagger"}:
            return Choice(text=_as_json(given), name=name)
    address = as_text(options.get("url") or spec.get("url"))
    return Choice(address, name=name) if address else None


def _as_json(value: Any) -> str:
    """Variables can make a small script into an endless value."""
    pieces = []
    with limit_output(_INLINE_BYTES):
        for piece in json.JSONEncoder().iterencode(value):
            spend(len(piece))
            pieces.append(piece)
    return "".join(pieces)
