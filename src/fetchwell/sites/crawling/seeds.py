"""A crawl's seeds: its start page, which the manifest may remember, and the pages that the site lists."""

from __future__ import annotations

from typing import Any

from fetchwell.config.site_options import CrawlOptions
from fetchwell.core.errors import FetchwellError
from fetchwell.policy.urls import Url, parse_url
from fetchwell.sites.crawling.folder import Folder
from fetchwell.sites.discovery.generators import Generator
from fetchwell.sites.discovery.indexes import Indexes, inventory_pages, record_pages
from fetchwell.sites.discovery.links import Mention
from fetchwell.sites.scope import Scope
from fetchwell.sites.start_page import StartPage, read_start_page
from fetchwell.sites.visit import Visit


async def start_page_of(visit: Visit, options: CrawlOptions, folder: Folder | None) -> StartPage:
    site = folder.manifest.site if folder else {}
    if site.get("start") == visit.start.with_fragment and (
        start_page := _remembered(site, options, visit.start)
    ):
        # The start page may answer 304, which shows nothing of the site.
        visit.scope = start_page.scope
        await visit.read_robots(start_page.url)
        if visit.robots:
            visit.robots.check(start_page.url)
        return start_page
    start_page = await read_start_page(visit, options.include, options.exclude, options.links)
    if "repository" in site and f"://{visit.start.authority}/" in str(site["repository"]):
        # A forge that is down shows web pages, which must not take the place of its files.
        words = "The folder holds a repository's files, and the address does not answer as a repository."
        hint = "Run the crawl again when the forge is back, or choose another folder."
        raise start_page.failure or FetchwellError("unreadable", words, hint)
    if "root" in site and site["root"] != str(start_page.scope.root):
        # A start that failed, as when a login has expired, does not show which site it belongs to.
        raise start_page.failure or holds_another_site(site)
    return start_page


def holds_another_site(site: dict[str, Any]) -> FetchwellError:
    words = "The folder holds a crawl of another site:"
    return FetchwellError("invalid_option", words, "Choose another folder.", quote=str(site["root"]))


def describe(start: Url, start_page: StartPage) -> dict[str, Any]:
    generator = start_page.generator
    return {
        "start": start.with_fragment,
        "front": start_page.url.with_fragment,
        "root": str(start_page.scope.root),
        "language": start_page.language,
        "generator": [str(each or "") for each in generator] if generator else None,
    }


def _remembered(site: dict[str, Any], options: CrawlOptions, start: Url) -> StartPage | None:
    try:
        front, root, generator = parse_url(site["front"]), parse_url(site["root"]), None
        if site["generator"]:
            top, kind, index = site["generator"]
            generator = Generator(parse_url(top), kind, parse_url(index) if index else None)
        scope = Scope(root, options.include, options.exclude)
        is_sound = start.leads_within_site(root) and scope.on_host(front)
        return StartPage(front, scope, str(site["language"]), generator) if is_sound else None
    except (FetchwellError, KeyError, TypeError, ValueError):
        return None


async def listed_pages(start_page: StartPage, indexes: Indexes) -> list[Mention]:
    """The pages that the site's indexes name, which no link may lead to."""
    generator, listed = start_page.generator, []
    if generator and generator.kind == "sphinx" and (inventory := await indexes.inventory(generator)):
        listed = inventory_pages(inventory, generator)
    elif generator and generator.kind == "records" and generator.search_index:
        listed = record_pages(await indexes.records(generator), generator)
    return [*listed, *await indexes.listed(start_page.scope, generator)]
