"""Decides which paragraphs are headings. Bookmarks say so where they exist, and the type does elsewhere."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from fetchwell.conversion.pdf.bookmarks import MAX_LEVEL, Bookmark, place_bookmarks
from fetchwell.conversion.pdf.pages import PdfPage
from fetchwell.conversion.pdf.paragraphs import BULLET, CAPTION, LEADER, SAME_SIZE, Paragraph
from fetchwell.conversion.pdf.styles import LARGER, SMALLER, TITLE_POINTS, Style

_MAX_CHARS = 160
_SECTION_NUMBER = re.compile(r"(?:\d{1,2}|[A-Z](?=\.)|[IVX]{1,4}(?=\.))((?:\.\d{1,2})*)\.? +(?=[^\W\da-z])")
_LABEL = re.compile(r"(?:\d{1,2}|[IVX]{1,4})\.?")
_WORD = re.compile(r"[^\W\d_]{2}")

_MAX_LINES = 4
# Bookmarks stand for all of a file's headings if there are this many, and one for every so many pages.
_FEWEST_BOOKMARKS = 3
_PAGES_PER_BOOKMARK = 10
# As shares of the page's height from its top or bottom: where small type is a running head or foot, and where
# a heading may have had no room left for its text.
_RUNNING_HEAD_MARGIN = 0.07
_LAST_LINES_MARGIN = 0.2
# As multiples of the body's size: type that is barely larger, and type too large to be a sentence of prose.
_BARELY_LARGER = 1.04
_DISPLAY_SIZE = 1.4
# A line that ends in a stop is a sentence from this many words. The title of a contents page has fewer.
_SENTENCE_WORDS = 6
_CONTENTS_TITLE_WORDS = 3
# A heading in the body's size has this many ems of space above it, and this many characters under it.
_SPACE_ABOVE = 0.6
_CHARS_BELOW = 100
# A heading's number is at least this share of its size, and within this many ems of it.
_NUMBER_SCALE = 0.95
_NUMBER_GAP = 2
# In ems: the widest gap between two lines of one title.
_TITLE_LINE_GAP = 0.5


def mark_headings(
    pages: list[PdfPage], body: Style, bookmarks: dict[int, list[Bookmark]], page_count: int
) -> None:
    # A few bookmarks in a long file mark only its largest parts.
    is_bookmarked = sum(map(len, bookmarks.values())) >= max(
        _FEWEST_BOOKMARKS, page_count / _PAGES_PER_BOOKMARK
    )
    found = []
    for page in pages:
        place_bookmarks(page, bookmarks.get(page.number, []))
        for at, paragraph in enumerate(page.paragraphs):
            if paragraph.kind == "text" and _is_heading(
                page, at, body, is_bookmarked, page.number == page_count
            ):
                paragraph.kind = "heading"
        page.paragraphs[:] = _with_parts_joined(page.paragraphs)
        found += [one for one in page.paragraphs if one.kind == "heading" and not one.anchor]
    ranks = {style: rank for rank, style in enumerate(sorted(set(map(_prominence, found))), 1)}
    outer = max(
        (marks[-1].level for number, marks in bookmarks.items() if number < pages[0].number), default=0
    )
    for paragraph in (paragraph for page in pages for paragraph in page.paragraphs):
        if paragraph.anchor:
            outer = paragraph.level
        elif paragraph.kind == "heading":
            depth = 1 if is_bookmarked and outer else ranks[_prominence(paragraph)]
            paragraph.level = min(outer + depth, MAX_LEVEL)


def _with_parts_joined(paragraphs: list[Paragraph]) -> Iterator[Paragraph]:
    """A title may be set as several centred lines, or under its number."""
    for above, paragraph in pairwise([None, *paragraphs, None]):
        if above and paragraph and _is_first_part(above, paragraph):
            paragraph.text = f"{above.text}\n{paragraph.text}"
            paragraph.marked = f"{above.marked}\n{paragraph.marked}"
        elif above:
            yield above


def _is_first_part(above: Paragraph, heading: Paragraph) -> bool:
    if heading.kind != "heading" or above.anchor or heading.anchor or above.kind not in ("text", "heading"):
        return False
    gap = (heading.top - above.bottom) / heading.size
    if _LABEL.fullmatch(above.text):
        return above.size >= _NUMBER_SCALE * heading.size and abs(gap) < _NUMBER_GAP
    is_alike = (
        above.kind == "heading" and above.font == heading.font and abs(above.size - heading.size) < SAME_SIZE
    )
    return is_alike and 0 <= gap < _TITLE_LINE_GAP and not _SECTION_NUMBER.match(heading.text)


def _prominence(heading: Paragraph) -> tuple[int, int]:
    number = _SECTION_NUMBER.match(heading.text)
    return -round(heading.size), number[1].count(".") if number else 0


def _is_heading(page: PdfPage, at: int, body: Style, is_bookmarked: bool, is_last_page: bool) -> bool:
    paragraph = page.paragraphs[at]
    text = paragraph.text
    if len(text) > _MAX_CHARS or text.count("\n") >= _MAX_LINES or not _WORD.search(text) or text[-1] in ",;":
        return False
    if CAPTION.match(text) or BULLET.match(text) or LEADER.search(text) or paragraph.has_wide_gaps:
        return False
    following = page.paragraphs[at + 1] if at + 1 < len(page.paragraphs) else next(iter(page.feet), None)
    words, is_display = text.count(" ") + 1, paragraph.size >= _DISPLAY_SIZE * body.size
    is_sentence = text[-1] in ".。" and words >= _SENTENCE_WORDS and not is_display
    if page.has_in_margin(paragraph, _RUNNING_HEAD_MARGIN) and paragraph.size < TITLE_POINTS:
        return False
    if paragraph.size > LARGER * body.size:
        runs_on = text[0].islower() and words > 1 and not is_display
        # Large type that ends a page is a name or a slogan, unless its text had no room left under it.
        is_at_foot = not is_last_page and page.has_in_margin(paragraph, _LAST_LINES_MARGIN)
        return not runs_on and not is_sentence and (following is not None or is_at_foot)
    if paragraph.size < SMALLER * body.size or is_sentence or text[0].islower() or following is None:
        return False
    number = _SECTION_NUMBER.match(text)
    if is_bookmarked and not (number and number[1]):
        return False
    if (paragraph.bold and not body.bold) or (
        LEADER.search(following.text) and words <= _CONTENTS_TITLE_WORDS
    ):
        return True
    above = page.paragraphs[at - 1] if at else None
    stands_apart = above is None or not 0 <= paragraph.top - above.bottom < _SPACE_ABOVE * paragraph.size
    stands_out = (
        paragraph.font.name != body.font or text.isupper() or paragraph.size > _BARELY_LARGER * body.size
    )
    is_title = "\n" not in text and text[-1] not in ".:" and len(following.text) > _CHARS_BELOW
    return (
        stands_apart
        and is_title
        and (stands_out + bool(number) + bool(number and number[1]) > 1 or text.isupper())
    )
