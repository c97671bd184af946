"""Reads a page, and where the visible page lacks its content, recovers what the HTML carries for scripts."""

from __future__ import annotations

import re
from collections.abc import Callable
from heapq import nlargest
from itertools import islice
from typing import NamedTuple

from turbohtml import Comment, Element, Node

from fetchwell.conversion.html.page import HtmlPage, parse_root
from fetchwell.conversion.html.recovery.embedded import embedded_html
from fetchwell.conversion.html.recovery.walls import WAITING
from fetchwell.conversion.html.tree.search import select_in_page
from fetchwell.conversion.html.writing.layout import SENTENCE_CHARS, Layout, Piece
from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.core.errors import Note

_NEARLY_EMPTY = 200
_MANY_LABELS = 600
"""A page of products or links may have no sentence, and still have this much to say."""
_ARTICLE = 1500
_HEADLINE_WORDS = 6
_MAX_CANDIDATES = 10
_MAX_DEPTH = 200
_LEAST_PRICES = 8
_PRICE = lazy_pattern(r"[$€£¥₹] ?\d|\d ?[€円]")
_BROWSER_REQUEST = lazy_pattern(r"javascript|\bjs\b|browser|cookies", re.IGNORECASE)


class Reading(NamedTuple):
    layout: Layout
    notes: tuple[Note, ...] = ()
    sure_from: int | None = None
    """The pieces from here on are content, with no menus or other clutter to drop."""


def read_visible(page: HtmlPage) -> Reading:
    """The page as it stands once its server-rendered parts are in place."""
    streamed = _place_streamed(page.root)
    layout = page.read(page.root)
    if page.hidden and not any(piece.level == 1 for piece in layout.pieces):
        titled = [element for element in page.hidden if element.select_one("h1, main, article")]
        if titled and (
            reading := _reveal(page, titled, _prose, max(_NEARLY_EMPTY, 2 * _prose(layout.pieces)))
        ):
            return reading
    return Reading(
        layout, _notes("containers that the server streamed for a script to show") if streamed else ()
    )


def is_thin(content: list[Piece]) -> bool:
    """Whether a page's main content is too little to be what the page is for."""
    return sum(len(piece.text) for piece in content) < _MANY_LABELS and _prose(content) < _NEARLY_EMPTY


def stands_alone(content: list[Piece]) -> bool:
    """A title with text under it is a page in its own right, however little it says."""
    title = next((index for index, piece in enumerate(content) if piece.level == 1), len(content))
    return _lists_headlines(content) or any(
        not piece.level and piece.link_chars < len(piece.text) and not _asks_to_enable_or_wait(piece.text)
        for piece in content[title + 1 :]
    )


def recover(page: HtmlPage, visible: Layout, content: list[Piece]) -> Reading | None:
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
    without_scripts = parse_root("".join(element.text for element in page.root.select("body noscript")))
    offered = _prose(page.read(without_scripts).pieces)
    if not alone and (reading := _reveal(page, shown_later, _prose, max(least, offered))):
        return reading
    if offered >= least:
        return _with_appended(page, without_scripts, "the page's version for readers without JavaScript")
    embedded = parse_root(embedded_html(page.root))
    if _prose(page.read(embedded).pieces) >= max(least, _NEARLY_EMPTY):
        origin = "data embedded for the page's scripts, so it may be incomplete or out of order"
        return _with_appended(page, embedded, origin)._replace(sure_from=len(visible.pieces))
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


def _prose(pieces: list[Piece]) -> int:
    """The length of the sentences and headlines, less any request to turn something on."""
    texts = (piece.text for piece in pieces if not piece.unfold)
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
        if (size := measure(page.read(element).pieces)) >= least:
            largest, least = element, size + 1
    if largest is None:
        return None
    page.revealed.add(largest)
    return Reading(page.read(page.root), _notes("markup that stays hidden until a script shows it"))


def _with_appended(page: HtmlPage, recovered: Element, origin: str) -> Reading:
    """What was recovered goes after what is visible, so that the whole page has both."""
    page.root.extend(recovered.select("body"))
    return Reading(page.read(page.root), _notes(origin))


def _place_streamed(root: Element) -> bool:
    """Moves React's streamed containers to their placeholders, as the script that follows each one does."""
    places = {place.attr("id"): place for place in select_in_page(root, "template[id]")}
    containers = root.select("div[hidden][id^='S:'], table[hidden] [id^='S:']") if places else []
    has_text = False
    for container in containers:
        number = (container.attr("id") or "")[2:]
        if place := places.pop(f"B:{number}", None) or places.pop(f"P:{number}", None):
            ancestors = list(islice(place.ancestors, _MAX_DEPTH))
            if container in ancestors or not 0 < len(ancestors) < _MAX_DEPTH:
                continue
            has_text = has_text or bool(container.text.strip())
            _remove_fallback(place)
            place.replace_with(container)
            container.unwrap()
    return has_text


def _remove_fallback(place: Element) -> None:
    """What shows while a container loads lies between its placeholder and the comment `/$`."""
    if not (place.attr("id") or "").startswith("B:"):
        return
    fallback: list[Node] = []
    for node in place.next_siblings:
        if isinstance(node, Comment) and node.data.startswith(("/$", "$")):
            for shown in fallback:
                shown.extract()
            return
        fallback.append(node)
        if len(fallback) > 50:
            return
