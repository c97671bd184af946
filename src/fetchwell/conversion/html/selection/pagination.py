"""Finds the address of the next page of a thread, listing or article.

`rel=next` also leads to the next post of a blog and the next chapter of a manual, which are other documents.
So a link counts only if its address continues this page's: it adds or raises a page number, an offset or a
cursor, and changes nothing else that matters.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from urllib.parse import SplitResult, parse_qsl, quote, urlsplit

from turbohtml import Element

from fetchwell.conversion.html.metadata import MAX_URL_CHARS, Head
from fetchwell.conversion.html.search import select_in_page
from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.conversion.writing.escape import one_line
from fetchwell.conversion.writing.urls import absolute

_PAGE_PARAMETER = lazy_pattern(
    r".*page(?:d|[-_]?(?:n[ou]\w*|index|id))?|pg|pn|p|pagina|seite|cp", re.IGNORECASE
)
_OFFSET_PARAMETER = lazy_pattern(
    r"start|st|offset|skip|from|no|nao|_pgn|.*(?:after|cursor|token)|next|before", re.I
)
_PAGE_IN_PATH = lazy_pattern(
    r"[/_,.-](?:pages?|p|pg|seite|pagina|index)[/_=-]?(\d{1,5})(?=/?$|\.\w{2,5}$)", re.I
)
_YEAR = lazy_pattern(r"(?:19|20)\d\d")
_TOKEN = lazy_pattern(r"\d+|[^\W\d_]+")
_FILE_NAME = lazy_pattern(r"(?:/index)?\.(?:s?html?|php|aspx?)$")
_NEXT_LABEL = lazy_pattern(
    r"\W*(?:(?:go to |show )?(?:the )?next(?: page| \d+)?|older(?: \w+)?"
    r"|(?:load |show |view )?more(?: \w+)?|weiter"
    r"|nächste(?: seite)?|(?:page )?suivante?|siguiente|successiva"
    r"|próxima|volgende|далее|下一?[页頁]|次へ|次のページ|다음)\W*"
    r"|[›»>→]",
    re.IGNORECASE,
)
_PAGER = lazy_pattern(r"pagin|pager|page-?n|pages", re.IGNORECASE)
_LIKELY = "a[href*=page i], a[href*='p='], a[href*='start='], a[class*=next i], a[rel~=next i], .pg > a"
_MOST_LINKS = 300


def next_page(head: Head, url: str) -> str:
    """Empty where there is none on the same site."""
    here = _split(url)
    if here is None:
        return ""
    number = _page_number(here)
    for link, is_declared in _candidates(head.root, number):
        address = absolute(head.base, one_line(link.attr("href") or "")).partition("#")[0]
        there = _split(address) if len(address) <= MAX_URL_CHARS else None
        if there and _site(there) == _site(here) and _continues(here, there, number, is_declared):
            return quote(address, safe="%/:?=&@!$'*+,;~[]", errors="replace")
    return ""


def _candidates(root: Element, number: int) -> Iterator[tuple[Element, bool]]:
    """Links that may lead on, and whether each is declared to, or numbered as the next page."""
    for link in select_in_page(root, "link[rel~=next i][href]")[:_MOST_LINKS]:
        yield link, True
    likely = select_in_page(root, _LIKELY)
    for link in [link for link in likely if link.matches("[rel~=next i][href]")][:_MOST_LINKS]:
        yield link, True
    following = str(number + 1)
    pagers = [box for box in root.select("[class*=pag i]") if _PAGER.search(box.attr("class") or "")]
    links = [link for pager in pagers[:20] if pager.tag != "body" for link in pager.select("a[href]")[:30]]
    for link in dict.fromkeys(links + likely[-_MOST_LINKS:]):
        words = link.text.strip()
        if words == following:
            yield link, True
        elif _says_next(link, words):
            yield link, False


def _says_next(link: Element, words: str) -> bool:
    for label in (words, link.attr("aria-label"), link.attr("title")):
        if label and len(label) < 30 and _NEXT_LABEL.fullmatch(label):
            return True
    return "next" in (link.attr("class") or "").lower()


def _split(url: str) -> SplitResult | None:
    try:
        parts = urlsplit(url)
        return (
            parts
            if parts.scheme in ("http", "https") and _site(parts)[0] and "@" not in parts.netloc
            else None
        )
    except ValueError:
        return None


def _site(parts: SplitResult) -> tuple[str, int | None]:
    return (parts.hostname or "").removeprefix("www."), None if parts.port in (80, 443) else parts.port


def _page_number(parts: SplitResult) -> int:
    numbers = [value for name, value in parse_qsl(parts.query) if _PAGE_PARAMETER.fullmatch(name)]
    numbers += _PAGE_IN_PATH.findall(_path(parts))
    return next((int(number) for number in numbers if number.isdecimal() and len(number) < 6), 1)


def _continues(here: SplitResult, there: SplitResult, number: int, is_declared: bool) -> bool:
    before, after = dict(parse_qsl(here.query)), dict(parse_qsl(there.query))
    changed = {name: value for name, value in after.items() if before.get(name) != value and value != "0"}
    old, new = _tokens(_path(here)), _tokens(_path(there))
    if any(map(_OFFSET_PARAMETER.fullmatch, changed)):
        return is_declared or old == new
    if _page_number(there) == number + 1:
        # Addresses are often rewritten, so a declared page may have another path. An undeclared one may not.
        stems = [_tokens(_PAGE_IN_PATH.sub("", _path(parts))) for parts in (here, there)]
        return is_declared or stems[0] == stems[1]
    if any(_PAGE_PARAMETER.fullmatch(name) and name not in before for name in changed):
        # Some sites count pages from 0, and some count items.
        return is_declared and bool(old) and new[: len(old)] == old
    return new == [*old, "2"] or _counts_up(old, new)


def _counts_up(old: list[str], new: list[str]) -> bool:
    """Whether one short number rises by one after a long one that stays, as in `thread-4711-2-1`."""
    steps = [index for index, (a, b) in enumerate(zip(old, new, strict=False)) if a != b]
    if len(old) != len(new) or len(steps) != 1 or not steps[0]:
        return False
    identifier, page = old[steps[0] - 1 : steps[0] + 1]
    is_paged = identifier.isdecimal() and len(identifier) > 3 and not _YEAR.fullmatch(identifier)
    return is_paged and page.isdecimal() and len(page) < 4 and new[steps[0]] == str(int(page) + 1)


def _path(parts: SplitResult) -> str:
    """Some forums put the path in the query, as in `index.php?forums/name.3/page-2`."""
    route = parts.query.partition("&")[0]
    return route if "/" in route.partition("=")[0] else parts.path


def _tokens(path: str) -> list[str]:
    return _TOKEN.findall(_FILE_NAME.sub("", path.lower()))
