"""What a page says about itself: title, author, date, language, canonical URL, and where it has moved."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from turbohtml import Element

from fetchwell.conversion.html.search import select_in_page
from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.conversion.writing.escape import one_line
from fetchwell.conversion.writing.urls import absolute
from fetchwell.core.lazy import cached_property
from fetchwell.core.markup import clip

_MAX_CHARS = 500
_AUTHOR_CHARS = 80
MAX_URL_CHARS = 2000
_META_NAMES = {
    "author": ("author", "citation_author", "dc.creator", "parsely-author", "article:author"),
    "date": ("article:published_time", "datepublished", "date", "dc.date", "citation_date", "pubdate"),
    "description": ("description", "og:description", "twitter:description"),
    "site": ("og:site_name", "application-name"),
}
_MARKED = "a[rel~=author], [itemprop]"
_DATE = lazy_pattern(r"([12][0-9]{3})[-/](0[1-9]|1[0-2])[-/]([0-3][0-9])")
_REFRESH = lazy_pattern(r"0+(?:\.\d*)?[;,\s]+(?:url\s*=\s*)?(['\"]?)(.+)", re.IGNORECASE | re.DOTALL)


class Head:
    """The page's declarations, wherever in the page they stand."""

    def __init__(self, root: Element, url: str | None) -> None:
        self.root = root
        self._meta: dict[str, str] = {}
        for meta in select_in_page(root, "meta"):
            attr = meta.attr
            name = attr("name") or attr("property") or attr("itemprop") or f"http:{attr('http-equiv')}"
            self._meta.setdefault(name.lower(), attr("content") or "")
        base = _first(root, "base[href]")
        self.base = (base and absolute(url or "", (base.attr("href") or "")[:MAX_URL_CHARS])) or url or ""
        title = next((title for title in select_in_page(root, "title") if not title.closest("svg")), None)
        self.title = _short(title.text if title else "") or self.meta("og:title", "twitter:title")
        self.description = self.meta(*_META_NAMES["description"])

    def meta(self, *names: str) -> str:
        """The content of the first of these `meta` tags that the page has."""
        content = next(filter(None, map(self._meta.get, names)), "")
        return content and _short(content)

    def _link(self, selector: str) -> str:
        link = _first(self.root, selector)
        return absolute(self.base, one_line(link.attr("href") or "")) if link else ""

    @cached_property
    def linked_data(self) -> list[dict[str, Any]]:
        """The top-level JSON-LD objects."""
        scripts = select_in_page(self.root, "script[type='application/ld+json']")
        return [entity for script in scripts for entity in _entities(parse_json(script.text))]

    @cached_property
    def date(self) -> str:
        return iso_date(self.meta(*_META_NAMES["date"])) or iso_date(self._stated_date())

    @cached_property
    def date_modified(self) -> str:
        stated = (str(entity.get("dateModified")) for entity in self._subjects())
        return next(filter(None, map(iso_date, (self.meta("article:modified_time"), *stated))), "")

    @cached_property
    def author(self) -> str:
        author = self.meta(*_META_NAMES["author"])
        if not author or "://" in author:
            author = self._linked_author() or self._marked_author()
        return clip(author, _AUTHOR_CHARS)

    @cached_property
    def genre(self) -> str:
        """Words that hint at the kind of page: its declared types, and the start of its URL."""
        types = [
            kind
            for entity in self.linked_data
            for kind in listed(entity.get("@type"))
            if isinstance(kind, str)
        ]
        host, *folders = self.base.partition("//")[2].partition("?")[0].split("/")
        depth = "homepage" if not any(folders) else ""
        return " ".join(
            (self.meta("og:type"), *dict.fromkeys(types), host.partition(".")[0], depth, *folders[:-1])
        )

    @cached_property
    def is_article(self) -> bool:
        return any(word in self.genre.lower() for word in ("article", "blogposting"))

    @cached_property
    def is_product(self) -> bool:
        return not {"product", "productgroup"}.isdisjoint(self.genre.lower().split())

    def metadata(self) -> dict[str, str]:
        found = {
            "author": self.author,
            "date": self.date,
            "language": _short(self.root.attr("lang") or self.root.attr("xml:lang") or "")
            or self.meta("http:content-language", "og:locale").replace("_", "-"),
            "canonical_url": self._link("link[rel=canonical i][href]")[:MAX_URL_CHARS],
            "description": self.description,
            "site": self.meta(*_META_NAMES["site"]),
        }
        return {name: value for name, value in found.items() if value}

    def first_marked(self, selector: str) -> Element | None:
        """For one of the selectors in _MARKED, which share a single search of the page."""
        return next((element for element in self._marked if element.matches(selector)), None)

    @cached_property
    def _marked(self) -> list[Element]:
        return self.root.select(_MARKED)

    def _marked_author(self) -> str:
        """The first that the markup names, unless that is the author of a comment or a review."""
        element = self.first_marked("a[rel~=author], [itemprop~=author]")
        if not element or element.closest("[itemprop~=comment], [itemprop~=review], .comment"):
            return ""
        element = element.select_one("[itemprop=name]") or element
        return _short(element.attr("content") or element.text)

    def _linked_author(self) -> str:
        """An author may be given by name, or as a reference to another of the page's objects."""
        known = {str(entity.get("@id")): entity for entity in self.linked_data if "@id" in entity}
        authors = (author for entity in self._subjects() for author in listed(entity.get("author")))
        names = (
            author.get("name") or known.get(str(author.get("@id")), {}).get("name")
            if isinstance(author, dict)
            else author
            for author in authors
        )
        return _short(", ".join(dict.fromkeys(name for name in names if isinstance(name, str))))

    def _subjects(self) -> Iterator[dict[str, Any]]:
        for entity in self.linked_data:
            if entity.get("@type") not in ("Review", "Comment"):
                yield entity
            if isinstance(main := entity.get("mainEntity"), dict):
                yield main

    def _stated_date(self) -> str:
        for entity in self._subjects():
            if isinstance(date := entity.get("datePublished") or entity.get("dateCreated"), str):
                return date
        time = _first(self.root, "article time[datetime], time[pubdate], time[itemprop=datePublished]")
        return (time and time.attr("datetime")) or ""

    def moved_to(self) -> str:
        """The target of a meta refresh with no delay."""
        match = _REFRESH.fullmatch(self._meta.get("http:refresh", "").strip())
        if not match:
            return ""
        quote, target = match.groups()
        return absolute(self.base, target.partition(quote)[0] if quote else target)

    def markdown_edition(self) -> str:
        return self._link("link[rel~=alternate i][type^='text/markdown' i][href]")


def iso_date(text: str) -> str:
    """The first date in the text that is written year first, as 2024-03-05. Empty where there is none."""
    match = _DATE.search(text)
    return "-".join(match.groups()) if match else ""


def parse_json(text: str) -> Any:
    """None where it is malformed."""
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return None


def _entities(data: Any) -> Iterator[dict[str, Any]]:
    for entry in listed(data):
        if isinstance(entry, dict):
            yield entry
            yield from (member for member in listed(entry.get("@graph")) if isinstance(member, dict))


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _first(root: Element, selector: str) -> Element | None:
    return next(iter(select_in_page(root, selector)), None)


def _short(text: str) -> str:
    return one_line(text)[:_MAX_CHARS]
