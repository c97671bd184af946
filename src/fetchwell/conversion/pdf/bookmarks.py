"""Reads a PDF's bookmarks, and finds the paragraph that each one leads to."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from fetchwell.conversion.pdf.pages import PdfPage
from fetchwell.conversion.pdf.paragraphs import Paragraph
from fetchwell.conversion.pdf.styles import TITLE_POINTS
from fetchwell.core.budget import spend
from fetchwell.core.markup import Slugs

_MAX_BOOKMARKS = 20_000
_MAX_PARAGRAPHS_SEARCHED = 300
_TITLE_LINES = 4
_NUMBERING_CHARS = 16
_TITLE_CHARS = 300
_NOT_LETTER = re.compile(r"[\W_]+")
# What a page prints before a title and its bookmark may lack: "3.2", "Chapter 4", "A.1", "第 2 章".
_NUMBERING = re.compile(r"(?:chapter|appendix|section|part|第)?(?:[a-z]?\d*|[ivx]+)[章节]?")

MAX_LEVEL = 6
"""Markdown has no deeper headings."""
# In ems: a title may end this far above the height that its bookmark points to.
_ABOVE_TARGET = 2


class Bookmark(NamedTuple):
    title: str
    anchor: str
    level: int
    top: float | None
    """How far up its page it points."""


def bookmarks_by_page(pdf: pdfium.PdfDocument) -> dict[int, list[Bookmark]]:
    found: dict[int, list[Bookmark]] = {}
    slugs = Slugs()
    for entry in islice(pdf.get_toc(), _MAX_BOOKMARKS):
        destination = entry.get_dest()
        index = destination.get_index() if destination else None
        if index is not None and (title := _title(entry)):
            bookmark = Bookmark(title, slugs.take(title), min(entry.level + 1, MAX_LEVEL), _top(destination))
            found.setdefault(index + 1, []).append(bookmark)
    return found


def place_bookmarks(page: PdfPage, bookmarks: list[Bookmark]) -> None:
    """Makes a heading of each bookmark's printed title, or adds one at the height that it points to."""
    paragraphs = page.paragraphs
    done = 0
    for bookmark in bookmarks:
        spend()
        height, wanted = _height(bookmark, page), _letters(bookmark.title)
        titles = [
            (at, lines)
            for at in range(min(len(paragraphs), _MAX_PARAGRAPHS_SEARCHED))
            if paragraphs[at].kind in ("text", "code")
            if (lines := _title_lines(wanted, paragraphs, at))
        ]
        if titles:
            # The same words may stand in a running head or a list, in smaller type or at another height.
            at, lines = min(titles, key=lambda title: _title_rank(paragraphs[title[0]], height))
            at, lines = next((one for one in titles if one[0] == at - 1 and one[1] > lines), (at, lines))
            _gather_lines(paragraphs, at, lines)
        else:
            below = (at for at in range(done, len(paragraphs)) if paragraphs[at].bottom > (height or 0))
            at = next(below, len(paragraphs))
            paragraphs.insert(at, Paragraph(0, 0, 0, 0, "text", bookmark.title, bookmark.title))
        heading = paragraphs[at]
        heading.kind, heading.level, heading.anchor = "heading", bookmark.level, bookmark.anchor
        done = at + 1


def _height(bookmark: Bookmark, page: PdfPage) -> float | None:
    if bookmark.top is None or page.view is None or page.view.turns:
        return None
    return float(page.view.point(0, bookmark.top)[1])


def _title_rank(paragraph: Paragraph, height: float | None) -> tuple[bool, float, bool, float]:
    is_above = height is not None and paragraph.bottom < height - _ABOVE_TARGET * paragraph.size
    return is_above, -round(paragraph.size), not paragraph.bold, paragraph.top


def _title_lines(wanted: str, paragraphs: list[Paragraph], at: int) -> int:
    """How many lines the title takes from the start of this paragraph on, or 0 if it is not there."""
    printed = ""
    texts = (one.text for one in paragraphs[at : at + 2] if one.kind in ("text", "code"))
    lines = (line for text in texts for line in text.split("\n", _TITLE_LINES))
    for count, line in enumerate(islice(lines, _TITLE_LINES), 1):
        printed += _letters(line[: 2 * _TITLE_CHARS])
        if not (printed and wanted) or len(printed) > len(wanted) + _NUMBERING_CHARS:
            break
        if printed.endswith(wanted) and _NUMBERING.fullmatch(printed.removesuffix(wanted)):
            # "Chapter 4" may stand over its title, but a number alone is the page's.
            is_page_number = paragraphs[at].text.isdigit() and paragraphs[at].size < TITLE_POINTS
            return 0 if count > 1 and is_page_number else count
    return 0


def _gather_lines(paragraphs: list[Paragraph], at: int, count: int) -> None:
    """Makes the paragraph hold exactly this many lines, by taking from the next one or leaving some over."""
    taken = paragraphs[at : at + (1 if paragraphs[at].text.count("\n") + 1 >= count else 2)]
    texts = "\n".join(one.text for one in taken).split("\n")
    marked = "\n".join(one.marked or one.text for one in taken).split("\n")
    parts = [replace(taken[0], text="\n".join(texts[:count]), marked="\n".join(marked[:count]))]
    if "".join(texts[count:]):
        parts.append(replace(taken[-1], text="\n".join(texts[count:]), marked="\n".join(marked[count:])))
    paragraphs[at : at + len(taken)] = parts


def _title(entry: pdfium.PdfBookmark) -> str:
    try:
        return " ".join(entry.get_title()[:_TITLE_CHARS].split())
    except UnicodeError:
        return ""


def _top(destination: pdfium.PdfDest) -> float | None:
    mode, position = destination.get_view()
    place = {raw.PDFDEST_VIEW_XYZ: 1, raw.PDFDEST_VIEW_FITH: 0}.get(mode, len(position))
    # A null height, which means "as it was", reads as 0.
    return position[place] or None if place < len(position) else None


@lru_cache(maxsize=512)
def _letters(text: str) -> str:
    return _NOT_LETTER.sub("", text.casefold())
