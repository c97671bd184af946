"""Cents that a shop sets in small or raised digits, with no decimal point before them."""

from __future__ import annotations

import re
from itertools import islice

from turbohtml import Axis, Element

from fetchwell.conversion.html.reading.neighbours import text_after
from fetchwell.conversion.html.reading.reader import Reader, Rule
from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.conversion.writing.escape import SLOT
from fetchwell.core.budget import spend

CENTS_CLASS = lazy_pattern(r"(?<![a-z])cents?(?![a-z])|price\S{0,20}(?:fraction|decimals)", re.IGNORECASE)
_CURRENCY = r"(?:[$€£¥₹]|\b(?:USD|EUR|GBP|CHF|kr|zł)\b)"
_CURRENCY_NEXT = lazy_pattern(rf"\s*{_CURRENCY}")
_AMOUNT = lazy_pattern(rf"({_CURRENCY}\s?)?(?<![\d.,])(\d+(?:[.,]\d{{3}})*)([.,€]?)$")
_MAX_HEAD_NODES = 500
_TWO_DIGITS = lazy_pattern(r"(\d\d)(\s?€)?")
_USUAL_CENTS = lazy_pattern(r"0\d|[4-9][059]|9\d")


def decimal_point(reader: Reader, element: Element) -> str | None:
    """What to write before the element if it holds the cents of a price. None if it does not."""
    digits = _TWO_DIGITS.fullmatch(element.text.strip())
    if not digits or element.select_one("a") or element.closest("a[href^='#']"):
        return None
    amount = _last_amount(reader)
    if not amount:
        return None
    sign, whole, point = amount.groups()
    has_currency = sign or point == "€" or digits[2] or _CURRENCY_NEXT.match(text_after(element))
    # Two raised digits after a sum of money can also be an exponent or the mark of a footnote.
    is_likely = has_currency and (_USUAL_CENTS.fullmatch(digits[1]) or _is_in_price(element))
    if not is_likely and not CENTS_CLASS.search(element.attr("class") or ""):
        return None
    return "" if point else "," if "." in whole else "."


def if_it_holds_cents(rule: Rule) -> Rule:
    def read(reader: Reader, element: Element) -> None:
        if (point := decimal_point(reader, element)) is None:
            rule(reader, element)
        else:
            reader.inline.parts.append(point + element.text.strip())

    return read


def follows_amount(reader: Reader, element: Element) -> bool:
    """Whether raised digits after a decimal point end a price, and are no exponent."""
    amount = _last_amount(reader)
    return bool(amount and (amount[1] or _CURRENCY_NEXT.match(text_after(element)) or _is_in_price(element)))


def may_be_struck(reader: Reader, element: Element) -> bool:
    """Whether it holds a figure, and an external sheet could strike it out."""
    spend()
    if not any(map(str.isdecimal, element.text)) or element.matches("[style*=text-decoration]"):
        return False
    head = (reader.root.closest("html") or reader.root).find(axis=Axis.CHILDREN)
    nodes = islice(head or (), _MAX_HEAD_NODES)
    return any(type(node) is Element and node.matches("link[rel~=stylesheet]") for node in nodes)


def _is_in_price(element: Element) -> bool:
    holders = (holder for holder in (element, *islice(element.ancestors, 2)) if isinstance(holder, Element))
    return any("price" in (holder.attr("class") or "").lower() for holder in holders)


def _last_amount(reader: Reader) -> re.Match[str] | None:
    """The amount with which the text read so far ends."""
    return _AMOUNT.search("".join(reader.inline.parts[-8:]).replace(SLOT, "")[-30:])
