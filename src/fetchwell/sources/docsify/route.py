"""Gathers what docsify shows at a route: its file, the files that it includes, a cover page and menus."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from fetchwell.core.body import Body
from fetchwell.core.budget import limit_output
from fetchwell.core.composite import Part, composite_body, heading
from fetchwell.core.errors import FetchwellError, Note
from fetchwell.core.markup import clip
from fetchwell.policy.urls import parse_target
from fetchwell.sources.docsify.markdown import includes_in, parts_of, with_includes
from fetchwell.sources.docsify.site import Site
from fetchwell.sources.shell import Shell
from fetchwell.sources.source import Content, NoSuchPageError, successful, text_of

if TYPE_CHECKING:
    from fetchwell.sources.reading import Reading

_MOST_INCLUDES = 30
_MOST_FOLDERS = 4
_NAMED_CHARS = 500
_MENUS = {"loadSidebar": ("Sidebar", "_sidebar"), "loadNavbar": ("Navigation", "_navbar")}


async def read_route(reading: Reading) -> Content | None:
    page = reading.page
    assert page
    shell = await reading.compute(partial(Shell, page), len(page.content))
    if not any(name.startswith("$docsify") for name in shell.script.names) and not shell.root.select("#app"):
        return None
    site = await reading.compute(partial(Site, reading.url, shell.script), len(page.content))
    if page.status >= 400 and site.has_hash_routes:
        return None
    cover = await _optional(reading, site.file_of(site.folder + name)) if (name := _cover_name(site)) else ""
    is_only_cover = cover and site.setting("onlyCover")
    address = site.file_of(site.route)
    markdown = "" if is_only_cover else await _route_text(reading, site, address)
    includes = await reading.compute(partial(includes_in, markdown, site), len(markdown))
    files = {each: text for each in includes[:_MOST_INCLUDES] if (text := await _optional(reading, each))}
    menus = {title: await _menu(reading, site, key, name) for key, (title, name) in _MENUS.items()}

    size = sum(map(len, (cover, markdown, *files.values(), *menus.values())))

    def written() -> Body:
        with limit_output(size):
            parts = list(parts_of(cover, site))
            text = with_includes(markdown, site, files)
            parts += [Part(text, "html")] if address.endswith(".html") else parts_of(text, site)
            for title, menu in menus.items():
                parts += [heading(2, title), *parts_of(menu, site)] if menu.strip() else []
        return composite_body(parts)

    missing = [each for each in includes if each not in files]
    words = "The page includes files that were not read, and they are left as links:"
    notes = (Note("not_shown", words, clip(" ".join(missing), _NAMED_CHARS)),) if missing else ()
    body = await reading.compute(written, size)
    return Content(body, notes, is_route=bool(site.has_hash_routes and reading.url.fragment))


async def _route_text(reading: Reading, site: Site, address: str) -> str:
    try:
        return await _text(reading, address)
    except FetchwellError as error:
        # The front page's file shows that the others are sought in the right place.
        is_missing = error.status in (404, 410) and site.has_only_plain_routes
        if is_missing and address != site.file_of("/") and await _optional(reading, site.file_of("/")):
            hint = "Check the URL; web_site can find the page on its site."
            words = "The site has no page at this route."
            raise NoSuchPageError("http_status", words, hint, status=404) from None
        raise


async def _text(reading: Reading, address: str) -> str:
    reply = successful(await reading.follow(parse_target(address)))
    if reading.page and reply.content == reading.page.content:
        raise FetchwellError(
            "unreadable", "There is no such file: the server gave the shell again.", "", status=404
        )
    return text_of(reply).replace("\r\n", "\n")


async def _optional(reading: Reading, address: str) -> str:
    with suppress(FetchwellError):
        return await _text(reading, address)
    return ""


def _cover_name(site: Site) -> str:
    setting = site.setting("coverpage")
    name: object
    if isinstance(setting, list):
        name = site.route in setting
    else:
        name = setting.get(site.route) if isinstance(setting, dict) else site.route == "/" and setting
    return "_coverpage" if name is True else name if isinstance(name, str) else ""


async def _menu(reading: Reading, site: Site, key: str, default_name: str) -> str:
    """The nearest folder's. The whole site's is shown only on a folder's own page, and not on every page."""
    if not (setting := site.setting(key)):
        return ""
    name = setting if isinstance(setting, str) else f"{default_name}.md"
    steps = site.folder.split("/")[:-1]
    folders = ["/".join(steps[:depth]) + "/" for depth in range(min(len(steps), _MOST_FOLDERS), 0, -1)]
    for address in dict.fromkeys(site.file_of(folder + name) for folder in folders):
        is_wanted = (
            site.route == site.folder or not site.has_hash_routes or address != site.file_of(f"/{name}")
        )
        if is_wanted and (text := await _optional(reading, address)):
            return text
    return ""
