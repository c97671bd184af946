"""Reads a page, and where the visible page lacks its content, recovers what the HTML carries for scripts."""

from __future__ import annotations

import re
from collections.abc import Callable
from heapq import nlargest
from typing import NamedTuple

from turbohtml import Element

from fetchwell.conversion.html.page import HtmlPage
from fetchwell.conversion.html.recovery.embedded import embedded_html
from fetchwell.conversion.html.recovery.walls import WAITING
from fetchwell.conversion.html.writing.layout import SENTENCE_CHARS, Piece
from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.core.body import ConversionOptions
from fetchwell.core.errors import Note

_NEARLY_EMPTY = 200
_MANY_LABELS = 600
"""A page with this many characters is not thin, even if, like a listing, it has no sentence."""
_ARTICLE = 1500
_HEADLINE_WORDS = 6
_MAX_CANDIDATES = 10
_LEAST_PRICES = 8
_PRICE = lazy_pattern(r"[$€£¥₹] ?\d|\d ?[€円]")
_BROWSER_REQUEST = lazy_pattern(r"javascript|\bjs\b|browser|cookies", re.IGNORECASE)


class Reading(NamedTuple):
    page: HtmlPage
    notes: tuple[Note, ...] = ()
    sure_from: int | None = None
    """The pieces from here on are content, with no menus or other clutter to drop."""


def read_visible(page: HtmlPage) -> Reading:
    """The page as it stands, unless it hides its title and most of its text until it has loaded."""
    layout = page.layout
    if page.hidden and not any(piece.level == 1 for piece in layout.pieces):
        titled = [element for element in page.hidden if element.select_one("h1, main, article")]
        if titled and (
            reading := _reveal(page, titled, _prose, max(_NEARLY_EMPTY, 2 * _prose(layout.pieces)))
        ):
            return reading
    origin = "containers that the server streamed for a script to show"
    return Reading(page, _notes(origin) if page.was_streamed else ())


def is_thin(content: list[Piece]) -> bool:
    """Whether a page's main content is too little to be what the page is for."""
    return sum(len(piece.text) for piece in content) < _MANY_LABELS and _prose(content) < _NEARLY_EMPTY


def stands_alone(content: list[Piece]) -> bool:
    """Whether a short page is complete: it has a title with text under it, or lists headlines."""
    title = next((index for index, piece in enumerate(content) if piece.level == 1), len(content))
    return _lists_headlines(content) or any(
        not piece.level and piece.link_chars < len(piece.text) and not _asks_to_enable_or_wait(piece.text)
        for piece in content[title + 1 :]
    )


def recover(page: HtmlPage, content: list[Piece]) -> Reading | None:
    """A reading with the content that a thin page carries out of sight, if it carries any."""
    alone = stands_alone(content)
    least = _ARTICLE if alone else max(_NEARLY_EMPTY // 2, 3 * _prose(content))
    scripted = page.root.select_one("script") is not None
    shown_later = [
        element for element in page.hidden if scripted or (element.attr("id") or "").startswith("S:")
    ]
    # A shop's listing has names and prices, and may have fewer sentences than a hidden notice beside it.
    in_main = [] if alone else [element for element in shown_later if element.closest("main, [role=main]")]
    if reading := _reveal(page, in_main, _prices, _LEAST_PRICES):
        return reading
    without_scripts = "".join(element.text for element in page.root.select("body noscript"))
    offered = _prose(_pieces_of(without_scripts))
    if not alone and (reading := _reveal(page, shown_later, _prose, max(least, offered))):
        return reading
    if offered >= least:
        origin = "the page's version for readers without JavaScript"
        return Reading(page.appending(without_scripts), _notes(origin))
    embedded = embedded_html(page.root)
    if _prose(_pieces_of(embedded)) >= max(least, _NEARLY_EMPTY):
        origin = "data embedded for the page's scripts, so it may be incomplete or out of order"
        return Reading(page.appending(embedded), _notes(origin), sure_from=len(page.layout.pieces))
    return None


def _lists_headlines(content: list[Piece]) -> bool:
    """A blog's front page may show only a few headlines, and still lack nothing."""
    headlines = {
        piece.text for piece in content if piece.level and len(piece.text.split()) >= _HEADLINE_WORDS
    }
    return sum(not _asks_to_enable_or_wait(headline) for headline in headlines) > 1


def _asks_to_enable_or_wait(text: str) -> bool:
    return bool(_BROWSER_REQUEST.search(text) or (len(text) < _NEARLY_EMPTY and WAITING.fullmatch(text)))


def _notes(origin: str) -> tuple[Note]:
    return (Note("recovered", f"Content that is not visible in the HTML was recovered from {origin}."),)


def _pieces_of(html: str) -> list[Piece]:
    """Reads a part of the page on its own, to measure it."""
    return HtmlPage(html, None, ConversionOptions(), defers_boilerplate=False).layout.pieces if html else []


def _prose(pieces: list[Piece]) -> int:
    """The length of the sentences and headlines, less any request to turn something on."""
    texts = (piece.text for piece in pieces if not piece.expand)
    sentences = (
        text for text in texts if len(text) >= (SENTENCE_CHARS if text.isascii() else SENTENCE_CHARS // 2)
    )
    return sum(len(text) for text in sentences if len(text) > 400 or not _asks_to_enable_or_wait(text))


def _prices(pieces: list[Piece]) -> int:
    return sum(len(piece.text) < SENTENCE_CHARS and _PRICE.search(piece.text) is not None for piece in pieces)


def _reveal(
    page: HtmlPage, candidates: list[Element], measure: Callable[[list[Piece]], int], least: int
) -> Reading | None:
    """Shows the hidden element that measures most, and no other."""
    lengths = {element: len(element.text) for element in candidates}
    largest = None
    for element in nlargest(_MAX_CANDIDATES, lengths, key=lengths.__getitem__):
        # No measure counts more than the characters, so the rest need not be read.
        if lengths[element] < least:
            break
        if (size := measure(_pieces_of(element.inner_html))) >= least:
            largest, least = element, size + 1
    if largest is None:
        return None
    return Reading(page.revealing(largest), _notes("markup that stays hidden until a script shows it"))
