"""Fetches the files in which a site lists its own pages, within a few requests."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

from fetchwell.conversion.data.sitemap import Sitemap, SitemapEntry, parse_sitemap
from fetchwell.conversion.data.xml_tree import read_xml
from fetchwell.conversion.decoding import decode
from fetchwell.conversion.media import inflate
from fetchwell.core.deadline import Deadline
from fetchwell.core.document import Document
from fetchwell.core.download import Download
from fetchwell.core.errors import FetchwellError, Note
from fetchwell.policy.urls import Url, parse_url
from fetchwell.sites.discovery.api_indexes import read_doxygen_menu
from fetchwell.sites.discovery.generators import Generator
from fetchwell.sites.discovery.links import Mention, PageLinks
from fetchwell.sites.discovery.search_indexes import (
    Inventory,
    Record,
    read_inventory,
    read_records,
)
from fetchwell.sites.discovery.targets import Targets
from fetchwell.sites.frontier import MOST_KNOWN
from fetchwell.sites.scope import Scope
from fetchwell.sites.visit import OutOfRequestsError, SkippedError, Visit

T = TypeVar("T")

_SHARE_OF_TIMEOUT = 0.25
"""What one file may take, so that a hanging one leaves time for the pages."""
_UNREAD_NAMED = 5
_ABSENT = (401, 403, 404, 410)


class Indexes:
    """A file that is missing gives nothing. One that is there and cannot be used also leaves a note."""

    def __init__(self, visit: Visit, *, fresh: bool = False) -> None:
        self._visit = visit
        self._fresh = fresh
        self.max_bytes = visit.stages.settings.max_bytes
        self._unread: list[str] = []

    @property
    def failures(self) -> int:
        """How many files were not read, or not to their end."""
        return len(self._unread)

    def notes(self) -> list[Note]:
        words = "Pages may be missing, as these lists of pages were not read, or not to their end:"
        more = len(self._unread) - _UNREAD_NAMED
        named = "; ".join(self._unread[:_UNREAD_NAMED]) + f"; and {more:,} more" * (more > 0)
        return [Note("index_unread", words, named)] if self._unread else []

    async def inventory(self, generator: Generator) -> Inventory | None:
        url = generator.root.join("objects.inv")
        return await self._read(url, lambda content, _: read_inventory(content, self.max_bytes))

    async def records(self, generator: Generator) -> list[Record]:
        assert generator.search_index
        return await self._read(generator.search_index, lambda content, _: read_records(content)) or []

    async def named(self, url: Url, parse: Callable[[bytes], T]) -> T | None:
        """A file that the site's generator always writes."""
        return await self._read(url, lambda content, _: parse(content), is_named=True)

    async def llms_txt(self, folder: Url) -> list[Mention]:
        return await self._read(folder.join("llms.txt"), _llms_entries) or []

    async def listed(self, scope: Scope, generator: Generator | None = None) -> list[Mention]:
        """The pages in llms.txt and in sitemaps. Each is sought in the site's folder, then at its host's."""
        folders = list(dict.fromkeys([scope.root, scope.root.join("/")]))

        async def first_llms_txt() -> list[Mention]:
            for folder in folders:
                if entries := await self.llms_txt(folder):
                    return entries
            return []

        sitemaps = [folder.join("sitemap.xml") for folder in folders]
        if generator and generator.kind == "sitemap" and generator.search_index:
            sitemaps = [
                generator.search_index,
                *(url for url in sitemaps[-1:] if url != generator.search_index),
            ]
        menu = await self._doxygen_menu(generator.root) if generator and generator.kind == "doxygen" else []
        has_index = bool(generator and generator.search_index and generator.kind != "sitemap")
        described, mapped = await asyncio.gather(first_llms_txt(), self.sitemaps(scope, sitemaps, has_index))
        return menu + described + mapped

    async def _doxygen_menu(self, root: Url) -> list[Mention]:
        for name in ("menudata.js", "navtreedata.js"):
            if menu := await self._read(root.join(name), lambda content, _: read_doxygen_menu(content)):
                return [Mention(f"{root}{address}", title) for title, address in menu]
        return []

    async def sitemaps(
        self, scope: Scope, guessed: list[Url], is_listed_otherwise: bool = False
    ) -> list[Mention]:
        robots = self._visit.robots
        named = _sitemap_urls(scope, robots.sitemaps if robots else [])
        # robots.txt may vouch for a sitemap on another host, which lists this site's pages all the same.
        hosts = {url.authority for url in named} | {scope.root.authority}
        *nearer, last_resort = guessed
        guessed = [url for url in guessed if url not in named]
        waiting = _nearest_first(scope, named + nearer)
        seen, found = set(waiting), list[Mention]()
        foreign: list[Url] = []
        while len(found) < MOST_KNOWN and self._visit.may_request_index:
            if not (waiting or found or last_resort in seen):
                waiting = [last_resort]
                seen.add(last_resort)
            if not waiting:
                break
            url = waiting.pop(0)
            if url.authority not in hosts and not scope.on_host(url):
                self._unread.append(f"{url} (on another host)")
                continue
            if not (sitemap := await self._read(url, self._sitemap, is_named=url not in guessed)):
                continue
            if not sitemap.complete:
                self._unread.append(f"{url} (damaged or too large)")
            folder, host = scope.root.path.rstrip("/"), scope.root.host.removeprefix("www.")
            # The protocol wants whole addresses, but a site that was built with no base URL lists paths.
            origin = f"{scope.root.scheme}://{scope.root.authority}"
            listed = [Mention(origin * _is_path(each.url) + each.url, each.title) for each in sitemap.pages]
            on_host = [each for each in listed if host in each.target.lower()]
            found += [each for each in on_host if folder in each.target]
            if listed and not on_host and scope.on_host(url):
                foreign.append(url)
            children = set(_sitemap_urls(scope, [entry.url for entry in sitemap.sitemaps])) - seen
            seen |= children
            others = [each for each in waiting if each not in guessed or not (found or children)]
            waiting = _nearest_first(scope, [*sorted(children), *others])
        if unread := [url for url in waiting if url not in guessed]:
            self._unread.append(f"{unread[0]} and {len(unread) - 1:,} more sitemaps")
        if foreign and not (found or is_listed_otherwise):
            self._unread.append(f"{foreign[0]} (it names only another host's pages)")
        return found

    def _sitemap(self, content: bytes, _: str) -> Sitemap | None:
        content = inflate(content, self.max_bytes)
        if content.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"http"):  # The protocol allows one URL a line.
            lines = content.decode("utf-8-sig", errors="replace").split(maxsplit=MOST_KNOWN)
            return Sitemap([SitemapEntry(line) for line in lines[:MOST_KNOWN]], [], len(lines) <= MOST_KNOWN)
        return parse_sitemap(content, self.max_bytes) or _feed_as_sitemap(content)

    async def _read(self, url: Url, parse: Callable[[bytes, str], T], *, is_named: bool = False) -> T | None:
        return await self.use(url, partial(self.parsed, parse), is_named=is_named)

    async def parsed(self, parse: Callable[[bytes, str], T], download: Download, deadline: Deadline) -> T:
        work = partial(parse, download.content or b"", download.url)
        size = download.size * 10  # It may be compressed.
        return await self._visit.stages.scheduler.look_up(work, size, deadline)

    async def use(
        self, url: Url, use: Callable[[Download, Deadline], Awaitable[T]], *, is_named: bool = False
    ) -> T | None:
        """Fetches a file for `use`, which raises ValueError if the format is unknown.

        `is_named` says that the site itself named the file, which should therefore be there.
        """
        deadline = Deadline(self._visit.stages.settings.timeout * _SHARE_OF_TIMEOUT + 2 * self._visit.delay)
        try:
            async with deadline.stage("reading a list of pages"):
                download = await self._visit.index(url, fresh=self._fresh)
            content = download.content or b""
            # Many hosts answer any address with their front page.
            is_web_page = content.lstrip()[:14].lower().startswith((b"<!doctype html", b"<html"))
            if is_web_page and not url.path.endswith(".html"):
                if is_named:
                    raise ValueError
                return None
            return await use(download, deadline)
        except FetchwellError as error:
            if is_named or (error.code not in ("robots", "blocked") and error.status not in _ABSENT):
                self._unread.append(f"{url} ({error.status or error.code})")
        except ValueError:
            self._unread.append(f"{url} (unknown format)")
        except (SkippedError, OutOfRequestsError):
            if is_named:
                self._unread.append(f"{url} (not requested)")
        return None


def _is_path(address: str) -> bool:
    return address.startswith("/") and not address.startswith("//")


def _llms_entries(content: bytes, url: str) -> list[Mention]:
    return PageLinks(Document(content.decode("utf-8-sig", errors="replace")), b"", "", url).mentions()


def _feed_as_sitemap(content: bytes) -> Sitemap:
    """The sitemap protocol lets an RSS or Atom feed serve as one."""
    root, complete = read_xml(decode(content, ""))
    if root.tag not in ("rss", "feed", "rdf:RDF"):
        raise ValueError
    pages = [
        SitemapEntry((link.get("href") or link.text or "").strip(), title=entry.findtext("title", ""))
        for entry in (*root.iter("item"), *root.iter("entry"))
        for link in entry.findall("link")
        if link.get("rel", "alternate") == "alternate"
    ]
    return Sitemap(pages, [], complete)


def _sitemap_urls(scope: Scope, addresses: list[str]) -> list[Url]:
    urls = []
    for address in addresses:
        with contextlib.suppress(FetchwellError):
            url = scope.root.join(address)
            urls.append(scope.on_host(url) or url)
    return urls


def _nearest_first(scope: Scope, sitemaps: list[Url]) -> list[Url]:
    """A large host has a sitemap for each part, which is usually named after that part's folder."""
    names = list(filter(None, scope.root.path.split("/")))
    return sorted(dict.fromkeys(sitemaps), key=lambda url: -sum(name in url.path for name in names))


def full_text_in(listed: list[Mention], scope: Scope) -> Url | None:
    """The llms-full.txt that llms.txt names, unless it names Markdown editions of the single pages too."""
    if not any(mention.target.endswith(".md") for mention in listed):
        for mention in listed:
            if mention.target.endswith("/llms-full.txt"):
                with contextlib.suppress(FetchwellError):
                    if (url := scope.address_of(parse_url(mention.target))) and scope.holds(url):
                        return url
    return None


def inventory_pages(inventory: Inventory, generator: Generator) -> list[Mention]:
    targets = Targets(f"{generator.root}objects.inv")
    return [Mention(targets[address or "."], title) for address, title in inventory.pages.values()]


def record_pages(records: list[Record], generator: Generator) -> list[Mention]:
    """One for each record. A page's first record has its title."""
    targets = Targets(f"{generator.root}search")
    pages = [targets[record.address.partition("#")[0] or "."] for record in records]
    return [
        Mention(page, record.title, "#" * (page == previous))
        for page, previous, record in zip(pages, ["", *pages], records, strict=False)
    ]
