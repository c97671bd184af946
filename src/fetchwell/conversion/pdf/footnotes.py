"""Recognises the footnotes at the end of a page."""

from __future__ import annotations

import re
from collections.abc import Container
from itertools import takewhile

from fetchwell.conversion.pdf.pages import PdfPage
from fetchwell.conversion.pdf.paragraphs import BULLET, FOOTNOTE_MARKS, Paragraph
from fetchwell.conversion.pdf.styles import SMALLER

_NUMBER = re.compile(r"\d{1,3}(?=[.)]? .*[^\W\d])")
# A raised number after a word or a stop refers to a footnote. After a letter or a digit it is an exponent.
_REFERENCE = re.compile(r"\^(?:(?<=[^\W\d_]{3}\^)|(?<=[^\w\s]\^))(\d+)")


def small_print_at_end(page: PdfPage, size: float) -> list[Paragraph]:
    """The last paragraphs that are smaller than this. Code is often small too, so it cannot open them."""
    small = list(
        takewhile(lambda one: 0 < one.size < SMALLER * size and not one.rows, reversed(page.paragraphs))
    )
    while small and small[-1].kind != "text":
        small.pop()
    return small[::-1]


def is_footnote(paragraph: Paragraph, references: Container[str] = ()) -> bool:
    """Whether it opens with a footnote's mark, or with one of these numbers."""
    number = _NUMBER.match(paragraph.text)
    is_marked = paragraph.text.startswith(FOOTNOTE_MARKS) or (number is not None and number[0] in references)
    return paragraph.kind == "text" and is_marked and not BULLET.match(paragraph.text)


def references_on(page: PdfPage) -> set[str]:
    return {number for paragraph in page.paragraphs for number in _REFERENCE.findall(paragraph.text)}


def raise_footnote_numbers(page: PdfPage, body_size: float) -> None:
    """Writes a footnote's number as its reference is written, even if it is printed level with the text."""
    references = references_on(page)
    for note in small_print_at_end(page, body_size):
        if is_footnote(note, references) and not is_footnote(note):
            note.text, note.marked = f"^{note.text}", f"^{note.marked}"
