"""Recognises the footnotes at the end of a page."""

from __future__ import annotations

import re
from itertools import takewhile

from fetchwell.conversion.pdf.pages import PdfPage
from fetchwell.conversion.pdf.paragraphs import Paragraph
from fetchwell.conversion.pdf.styles import SMALLER

_NUMBER = re.compile(r"\^?(\d{1,3})(?= .*[^\W\d])")
_REFERENCE = re.compile(r"\^(\d+)")
_MARK = re.compile(r"[\^*∗†‡§¹²³⁴-⁹]|\[?\d{1,3}[.\])]? ")


def small_print_at_end(page: PdfPage, size: float) -> list[Paragraph]:
    """The last paragraphs that are smaller than this. Code is often small too, so it cannot open them."""
    small = list(
        takewhile(lambda one: 0 < one.size < SMALLER * size and not one.rows, reversed(page.paragraphs))
    )
    while small and small[-1].kind != "text":
        small.pop()
    return small[::-1]


def is_footnote(paragraph: Paragraph) -> bool:
    return paragraph.kind == "text" and bool(_MARK.match(paragraph.text))


def is_referred_to(paragraph: Paragraph, page: PdfPage) -> bool:
    """Whether it opens with a number that is raised, there or elsewhere on the page."""
    number = _NUMBER.match(paragraph.text)
    return number is not None and any(number[1] in _REFERENCE.findall(one.text) for one in page.paragraphs)


def raise_footnote_numbers(page: PdfPage, body_size: float) -> None:
    """Writes a footnote's number as its reference is written, even if it is printed level with the text."""
    for note in small_print_at_end(page, body_size):
        if note.kind == "text" and not note.text.startswith("^") and is_referred_to(note, page):
            note.text, note.marked = f"^{note.text}", f"^{note.marked}"
