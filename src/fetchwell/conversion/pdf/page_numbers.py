"""Reads the page number in a running head or foot."""

from __future__ import annotations

import re
from itertools import pairwise

from fetchwell.conversion.pdf.paragraphs import Paragraph

_ROMAN_VALUES = {"i": 1, "v": 5, "x": 10, "l": 50}
_PAGE_WORD = r"(?:\b(?:page|seite|p[aá]gina|p[aá]g|pg|p|sida|side|strona|стр|страница)\b|第)"
_TOTAL = r"(?:/|of|von|de|sur|di|van|из)\s*\d{1,5}"
# A number with a name before it, as in "Invoice 1001", is no page number even if it rises by one a page.
_PAGE_NUMBER = re.compile(
    rf"(?:^\W*|\s[-–—|•·]\s|{_PAGE_WORD}\W*)(\d{{1,5}}|[ivxl]{{1,7}})(?:\s*{_TOTAL})?"
    r"(?:\W*$|\s[-–—|•·]\s|\s*[页頁])",
    re.IGNORECASE,
)


def page_number_in(paragraph: Paragraph) -> int | None:
    """The last number in it that is written as page numbers are. Only other pages can confirm it."""
    found = next(filter(None, map(_PAGE_NUMBER.search, phrases_of(paragraph)[::-1])), None)
    if not found:
        return None
    if found[1].isdecimal():
        return int(found[1]) or None
    values = [_ROMAN_VALUES.get(letter, 1) for letter in found[1].lower()]
    return sum(-value if value < following else value for value, following in pairwise([*values, 0]))


def phrases_of(paragraph: Paragraph) -> list[str]:
    return paragraph.phrases or paragraph.text.split("\n")


def without_page_number(paragraph: Paragraph) -> set[str]:
    """The phrases that are left of a paragraph that holds a page number."""
    phrases = phrases_of(paragraph)[::-1]
    at = next(at for at, phrase in enumerate(phrases) if _PAGE_NUMBER.search(phrase))
    phrases[at] = _PAGE_NUMBER.sub(" ", phrases[at], count=1)
    return {phrase.strip() for phrase in phrases if any(map(str.isalnum, phrase))}
