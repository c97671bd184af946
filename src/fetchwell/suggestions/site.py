"""Finds the pages of a site that a missing address may have meant, asking as little as it can."""

from __future__ import annotations

import contextlib
import re
from collections.abc import AsyncGenerator, Iterator
from urllib.parse import unquote

from fetchwell.core.budget import spend
from fetchwell.core.errors import FetchwellError
from fetchwell.core.markup import clip
from fetchwell.policy.urls import Url, parse_url
from fetchwell.sites.discovery.generators import generator_of
from fetchwell.sites.discovery.links import Mention
from fetchwell.sites.discovery.roots import ancestors
from fetchwell.sites.scope import Scope, page_key
from fetchwell.suggestions.listings import WITH_INDEX, Listings
from fetchwell.suggestions.miss import CHARS_OF_A_PATH, Found, Memory, MissVisit
from fetchwell.suggestions.ranking import Listed, nearest

_PATH = re.compile(r"[^/]*//[^/?]*([^?]*)")
_TITLE_CHARS = 100


async def search_site(visit: MissVisit, memory: Memory[list[Mention]], found: Found) -> None:
    listings = Listings(visit, memory)
    mentions: list[Mention] = []

    async def add(more: list[Mention]) -> None:
        if more:
            mentions.extend(more)
            await found.update(lambda: _ranked(visit, mentions), len(mentions) * CHARS_OF_A_PATH)

    await visit.read_robots_of_site(visit.miss.url)
    await add([mention for folder in ancestors(visit.miss.url) for mention in listings.known_in(folder)])
    if found.titles:
        return
    async with contextlib.aclosing(_lists(visit, listings)) as lists:
        async for more in lists:
            await add(more)
            if found.is_sure:
                return


async def _lists(visit: MissVisit, listings: Listings) -> AsyncGenerator[list[Mention]]:
    """The likeliest first, as only a few can be asked for. They end with the first whole index."""
    missing = visit.miss.url
    *_, top = above = ancestors(missing)
    parents = [folder for folder in above if page_key(folder) != page_key(missing._replace(query=""))]
    generator = generator_of(visit.miss.page.content.decode(errors="replace"), missing)
    names_sitemaps = bool(visit.robots and visit.robots.sitemaps)
    for folder in parents[: 1 if names_sitemaps or generator else 2]:
        parents.remove(folder)
        if parent := await listings.page(folder):
            yield parent.mentions
            if parent.is_file_list:
                continue
            generator = parent.generator or generator
            if not (names_sitemaps or (generator and generator.kind in WITH_INDEX)):
                listed = await listings.of_index_page(folder, parent)
                # A project's front page may link only to its manual's contents, and those to its index.
                if not listed and (contents := await listings.contents_page(folder, parent)):
                    yield contents.mentions
                    listed = await listings.of_index_page(folder, contents)
                yield listed
            break
    if generator and (listed := await listings.of_generator(generator)):
        yield listed
        return
    for folder in (top, *above[-2:-1]):  # A project on a shared host has its indexes in its own folder.
        if listed := await listings.of_sitemaps(folder) or await listings.of_llms_txt(folder):
            yield listed
            return
    for folder in parents:
        if parent := await listings.page(folder):
            yield parent.mentions


def _ranked(visit: MissVisit, mentions: list[Mention]) -> Iterator[tuple[float, Url, str]]:
    missing = visit.miss.url
    pages = _pages(mentions, missing)
    targets, listed = list(pages), list(pages.values())
    site, seen = Scope(missing._replace(path="/")), set[str]()
    for score, at in nearest(unquote(missing.path), listed):
        spend()
        with contextlib.suppress(FetchwellError):
            url = site.address_of(parse_url(targets[at]))
            if url and page_key(url) not in seen and not visit.passes_over(url):
                seen.add(page_key(url))
                yield score, url, clip(listed[at].title, _TITLE_CHARS)


def _pages(mentions: list[Mention], missing: Url) -> dict[str, Listed]:
    """By address. The first link to a page as a whole gives its title, and the others name what it holds."""
    titles: dict[str, str] = {}
    entries: dict[str, dict[str, None]] = {}
    for mention in mentions:
        spend()
        if not mention.acts and mention.target != str(missing):
            label = " ".join(mention.label.split())
            entries.setdefault(mention.target, {}).update(dict.fromkeys((label, mention.anchor.strip("#"))))
            if label and not mention.anchor:
                titles.setdefault(mention.target, label)
    return {
        target: Listed(unquote(path[1]), titles.get(target, ""), list(labels))
        for target, labels in entries.items()
        if (path := _PATH.match(target))
    }
