"""Keeps each price with its own item, and puts the page's own item first.

A price without its item's name is worse than none: a reader takes it for that of the nearest title.
"""

from __future__ import annotations

import re
from collections import defaultdict
from itertools import compress, islice

from fetchwell.conversion.html.selection.facts import amount
from fetchwell.conversion.html.selection.selection import SURE, Selection
from fetchwell.conversion.html.selection.text_layout import Names, TextLayout
from fetchwell.conversion.html.writing.layout import Box
from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.core.budget import spend

_SYMBOLS = "$€£¥₹￥₩₽₺₴₪₫₱฿元円"
_CODES = "USD|EUR|GBP|CAD|AUD|CHF|Rs|kr|zł|Kč|лв|руб|грн"
_SIGNS = rf"(?:[{_SYMBOLS}]|(?<![^\W\d])(?:{_CODES})\.?(?![A-Za-zа-я]))"
_PRICE = lazy_pattern(rf"{_SIGNS} ?(\d[\d.,]*)|(?<![\d.,])(\d[\d.,]*) ?{_SIGNS}")
_HAS_SIGN = lazy_pattern("|".join((*map(re.escape, _SYMBOLS), _CODES)))
"""A quick first test. `re` skips ahead fastest when every alternative starts with a plain character."""
_PRICE_WORDS = lazy_pattern(
    r"\b(?:sale|regular|unit|original|current|list|price|from|was|now|per|off|save|is|each)\b|[\W\d]", re.I
)
_NOT_A_NAME = lazy_pattern(
    r"[\W\d]*|.*\b(?:add to|quick ?(?:view|shop|add|buy)|sold out|reviews?|stars?|wishlist|compare)\b.*"
    r"|(?:buy|shop|view|learn|choose|select|see)(?: \w+)?|sale|new",
    re.IGNORECASE,
)
_TITLE_NAMES = Names("title name", inline=True)
_TAG_CHARS = 100
_TAG_LETTERS = 14
_CARD_PIECES = 16
_NEAR_TITLE = 25
_MOST_LEVELS = 12
_LEAST_ITEMS = 8
_LISTING_SHARE = 0.3


def keep_prices_with_items(selection: Selection, declared: list[float]) -> None:
    """`declared` are the prices that the page declares for its own subject."""
    text, kept, title = selection.text, selection.kept, selection.title
    is_product = bool(declared) or selection.head.is_product
    if is_product and title is not None and kept[title]:
        # What stands above a product's name and scores low is a basket, a banner or a trail of categories.
        kept[:title] = [
            keep and score > SURE for keep, score in zip(kept[:title], selection.scores, strict=False)
        ]
    tags = {
        index
        for index, words in enumerate(text.texts)
        if len(words) <= _TAG_CHARS and _HAS_SIGN.search(words) and _is_price_tag(words)
    }
    if not tags:
        return
    titled = text.opened_by(_TITLE_NAMES)
    cards = {index: _card(text, index, tags, titled, title) for index in sorted(tags)}
    if not is_product and not selection.head.is_article:
        _keep_listing(selection, cards)
    has_own_price = False
    for index, (card, name) in cards.items():
        if card is None or name is None:
            is_near = is_product and title is not None and -4 < index - title < _NEAR_TITLE
            is_own = _shows(text.pieces[index].text, declared) if declared else index > (title or 0)
            if is_near and is_own and not has_own_price:
                has_own_price = True
                selection.keep(_run_of(index, tags))
        elif is_product and title is not None and card.end <= title and text.pieces[name].level != 1:
            selection.drop(card.indices, "another item, above the page's own")
        elif kept[index] and (selection.scores[index] > SURE or not is_product or kept[name]):
            kept[name] = True
        elif kept[name] and selection.scores[name] > SURE:
            selection.keep([index])
        elif kept[index]:
            selection.drop([index], "another item's price")


def _keep_listing(selection: Selection, cards: dict[int, tuple[Box | None, int | None]]) -> None:
    """Many items alike, each with a name and a price, are what a shop's page is for.

    The network may prefer the prose around them. Beside far more text they are only recommendations.
    """
    text = selection.text
    alike: dict[str, dict[Box, list[int]]] = defaultdict(dict)
    for price, (card, name) in cards.items():
        if card and name is not None and not selection.landmarks.boilerplate[price]:
            kind = " ".join(text.descriptors[card.descriptor].split()[:2])
            alike[kind].setdefault(card, [name]).append(price)
    items = max(alike.values(), key=len, default={})
    size = sum(text.chars(card.start, card.end) for card in items)
    if len(items) >= _LEAST_ITEMS and size >= _LISTING_SHARE * sum(compress(text.lengths, selection.kept)):
        selection.keep([index for indices in items.values() for index in indices])


def _is_price_tag(text: str) -> bool:
    """A price with at most a word or two, and so with no name of its own."""
    rest, prices = _PRICE.subn("", text)
    return prices > 0 and (len(rest) <= _TAG_LETTERS or len(_PRICE_WORDS.sub("", rest)) <= _TAG_LETTERS)


def _shows(text: str, prices: list[float]) -> bool:
    return any(amount(before or after) in prices for before, after in _PRICE.findall(text))


def _run_of(index: int, tags: set[int]) -> list[int]:
    """A former price stands next to the present one."""
    return [near for near in (index - 1, index, index + 1) if near in tags]


def _card(
    text: TextLayout, index: int, tags: set[int], titled: set[int], title: int | None
) -> tuple[Box | None, int | None]:
    """The smallest element around a price that names an item other than the page's own, and that name."""
    spend()
    for box in islice(text.boxes_around(index), _MOST_LEVELS):
        if title in box.indices or len(box.indices) > _CARD_PIECES:
            break
        ranks = {other: _rank_as_name(text, other, titled) for other in box.indices if other not in tags}
        if any(ranks.values()):
            return box, max(ranks, key=lambda other: (ranks[other], len(text.pieces[other].text)))
    return None, None


def _rank_as_name(text: TextLayout, index: int, titled: set[int]) -> int:
    piece = text.pieces[index]
    if len(piece.text) > 2 * _TAG_CHARS or _NOT_A_NAME.fullmatch(piece.text):
        return 0
    return 2 * bool(piece.level) + (index in titled) + (2 * piece.link_chars > len(piece.text))
