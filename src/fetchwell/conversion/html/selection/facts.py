"""The facts that a page declares about its own subject, in JSON-LD, microdata or Open Graph tags.

No reader sees these declarations, so they could carry hidden instructions. Each is therefore parsed as a
number, a date or one of a few fixed words, and written out again by us.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from turbohtml import Element

from fetchwell.conversion.html.metadata import Head, iso_date, listed
from fetchwell.conversion.patterns import lazy_pattern

Entity = dict[str, Any]

_AVAILABILITY = {
    "instock": "in stock",
    "outofstock": "out of stock",
    "oos": "out of stock",
    "soldout": "sold out",
    "preorder": "pre-order",
    "presale": "pre-sale",
    "backorder": "on back order",
    "discontinued": "discontinued",
    "limitedavailability": "limited availability",
    "instoreonly": "in store only",
    "onlineonly": "online only",
    "madetoorder": "made to order",
}
_AMOUNT = lazy_pattern(r"\D{0,4}?(\d[\d.,\s]{0,14})\D{0,4}")
_CURRENCY = lazy_pattern(r"[A-Za-z]{3}")
_WORD = lazy_pattern(r"\w+")
_NOT_A_SUBJECT = lazy_pattern(r"Organization|Corporation|WebSite|Person|Breadcrumb|ItemList")
_MICRODATA = (
    "[itemscope]:has([itemprop~=price], [itemprop~=lowPrice], [itemprop~=ratingValue]):not([itemprop])"
)
_MOST_ENTITIES = 200


class Facts(NamedTuple):
    prices: list[float]
    """Those of the subject and its variants, from the lowest."""
    phrases: list[str]


def declared_facts(head: Head, heading: str) -> Facts:
    """`heading` is the page's visible title, which helps to tell its subject from other items."""
    title = f"{head.title} {heading}"
    subjects = _about_the_page([*_linked(head)][:_MOST_ENTITIES], title, head)
    if not any(map(_offers, subjects)) and head.first_marked("[itemprop~=price], [itemprop~=lowPrice]"):
        subjects += _about_the_page(
            list(map(_microdata, head.root.select(_MICRODATA)[:_MOST_ENTITIES])), title, head
        )
    offers = [offer for subject in subjects for offer in _offers(subject)] or [_open_graph(head)]
    if not subjects and not any(offers[0].values()):
        return Facts([], [])
    prices, price = _price(offers)
    phrases = [price, _availability(offers), next(filter(None, map(_rating, subjects)), "")]
    for name, label in (("startDate", "starts"), ("endDate", "ends"), ("validThrough", "closes")):
        if len(subjects) == 1 and (date := iso_date(str(subjects[0].get(name, "")))):
            phrases.append(f"{label} {date}")
    return Facts(prices, list(filter(None, phrases)))


def declared_credits(head: Head) -> list[str]:
    """The page's author, who is the one free text among its facts and so is cut short, and its dates."""
    found = {"author": head.author, "published": head.date}
    found["updated"] = head.date_modified if head.date_modified > head.date else ""
    return [f"{label} {value}" for label, value in found.items() if value]


def amount(value: Any) -> float | None:
    """The number in "1,299.00", "1.299,00" or "$79". None where there is anything more."""
    if isinstance(value, float):
        return round(value, 6) if 0 <= value < 1e12 else None
    match = _AMOUNT.fullmatch(str(value).strip()) if isinstance(value, str | int) else None
    if not match or "-" in match[0][: match.start(1)]:
        return None
    digits = "".join(match[1].split()).rstrip(".,")
    last = max(digits.rfind("."), digits.rfind(","))
    whole, fraction = digits[:last], digits[last + 1 :]
    if last < 0 or (
        len(fraction) == 3
        and (digits[last] == "," or digits.count(".") > 1)
        and "." not in whole.replace(digits[last], "")
    ):
        whole, fraction = digits, "0"
    return float(f"{whole.replace(',', '').replace('.', '')}.{fraction}")


def _linked(head: Head) -> Iterator[Entity]:
    for entity in head.linked_data:
        for candidate in (entity, *_entities(entity.get("mainEntity"))):
            has_facts = not candidate.keys().isdisjoint(
                ("offers", "hasVariant", "aggregateRating", "startDate", "validThrough")
            )
            if has_facts and not _NOT_A_SUBJECT.search(str(candidate.get("@type"))):
                yield candidate


def _about_the_page(entities: list[Entity], title: str, head: Head) -> list[Entity]:
    """Those whose name is most like the page's title. Of a listing's many items, none is."""
    if not entities:
        return []
    words = set(_WORD.findall(title.casefold()))
    names = [
        frozenset(_WORD.findall(str(entity.get("name") or entity.get("title") or "")[:300].casefold()))
        for entity in entities
    ]
    likeness = [len(name & words) / len(name) if name else 0 for name in names]
    is_only_item = len(set(filter(None, names))) <= 1
    if is_only_item and (
        max(likeness, default=0) >= 0.3 or not any(names) or "product" in head.meta("og:type")
    ):
        return entities if any(names) or len(entities) == 1 else []
    best = max(zip(likeness, map(len, names), strict=True), default=(0, 0))
    chosen = [
        entity
        for entity, name, like in zip(entities, names, likeness, strict=True)
        if (like, len(name)) == best
    ]
    return chosen if best[0] >= 0.8 else []


def _entities(value: Any) -> list[Entity]:
    return [entry for entry in listed(value)[:_MOST_ENTITIES] if isinstance(entry, dict)]


def _offers(subject: Entity) -> list[Entity]:
    holders = (subject, *_entities(subject.get("hasVariant")))
    offers = [offer for holder in holders for offer in _entities(holder.get("offers"))]
    inner = [each for offer in offers[:_MOST_ENTITIES] for each in _entities(offer.get("offers"))]
    return [
        offer if "price" in offer else offer | next(iter(_current_prices(offer)), {})
        for offer in offers + inner
    ]


def _current_prices(offer: Entity) -> list[Entity]:
    """A specification with a `priceType` gives a list price or a former one."""
    found = _entities(offer.get("priceSpecification"))
    return [entry for entry in found if "Sale" in str(entry.get("priceType", "Sale"))]


def _microdata(scope: Element) -> Entity:
    """The item's own properties, in the shape that JSON-LD gives them."""

    def value(selector: str) -> str | None:
        for element in scope.select(selector)[:_MOST_ENTITIES]:
            item = (
                element.parent.closest(
                    "[itemscope]:not([itemprop~=offers], [itemprop~=aggregateRating], "
                    "[itemprop~=priceSpecification])"
                )
                if isinstance(element.parent, Element)
                else None
            )
            if item == scope:
                return element.attr("content") or element.attr("href") or element.text.strip()
        return None

    def values(*names: str) -> Entity:
        return {name: found for name in names if (found := value(f"[itemprop~={name}]"))}

    return values("name") | {
        "offers": values("price", "lowPrice", "highPrice", "priceCurrency", "availability"),
        "aggregateRating": values("ratingValue", "bestRating", "ratingCount", "reviewCount"),
    }


def _open_graph(head: Head) -> Entity:
    names = {"price": "price:amount", "priceCurrency": "price:currency", "availability": "availability"}
    return {key: head.meta(f"product:{name}", f"og:{name}") for key, name in names.items()}


def _price(offers: list[Entity]) -> tuple[list[float], str]:
    """Only amounts in the first currency that is named make up the range. A price of 0 is a placeholder."""
    by_currency: dict[str, set[float]] = {}
    for offer in offers:
        code = str(offer.get("priceCurrency", ""))
        amounts = filter(None, (amount(offer.get(name)) for name in ("price", "lowPrice", "highPrice")))
        by_currency.setdefault(code.upper() if _CURRENCY.fullmatch(code) else "", set()).update(amounts)
    currency, found = next(((code, sorted(found)) for code, found in by_currency.items() if found), ("", []))
    if not found:
        return [], ""
    ends = " to ".join(dict.fromkeys(_written(price, 2) for price in (found[0], found[-1])))
    return found, f"price {ends} {currency}".rstrip()


def _availability(offers: list[Entity]) -> str:
    names = (
        re.sub(r"[ _]", "", str(offer.get("availability")).rpartition("/")[2].lower()) for offer in offers
    )
    states = sorted({_AVAILABILITY[name] for name in names if name in _AVAILABILITY})
    return f"{' or '.join(states)}, by variant" if len(states) > 1 else "".join(states)


def _rating(subject: Entity) -> str:
    for rating in _entities(subject.get("aggregateRating")):
        if value := amount(rating.get("ratingValue")):
            best = amount(rating.get("bestRating")) or (5 if value <= 5 else 0)
            count = amount(rating.get("ratingCount")) or amount(rating.get("reviewCount"))
            scale = f" of {best:g}" if best >= value else ""
            return f"rated {round(value, 2):g}{scale}" + (
                f" from {count:,.0f} rating{'s' * (count != 1)}" if count else ""
            )
    return ""


def _written(number: float, decimals: int) -> str:
    return f"{number:.{decimals}f}" if round(number, decimals) == number else f"{number:f}".rstrip("0")
