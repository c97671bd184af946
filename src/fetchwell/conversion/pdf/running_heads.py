"""Finds running heads, running feet and page numbers, and takes them out of each page's body.

They are known by comparing a page with its neighbours: they lie outside the body, at a height at which most
pages repeat their text or count their number. Only an exact repeat is flagged as one, apart from its page
number, so a wrong guess here can move a line but cannot hide anything that has not been shown.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, starmap
from operator import attrgetter

from fetchwell.conversion.pdf.footnotes import is_footnote, references_on
from fetchwell.conversion.pdf.page_numbers import page_number_in, phrases_of, without_page_number
from fetchwell.conversion.pdf.pages import PdfPage
from fetchwell.conversion.pdf.paragraphs import Paragraph, code_phrases, continues_sentence
from fetchwell.conversion.pdf.styles import LARGER, SMALLER, TITLE_POINTS
from fetchwell.core.budget import spend

# As shares of the page: how far in from a side a notice may lie, and how far from the top or bottom a head.
_SIDE_MARGIN = 0.1
_MARGIN = 0.2
# A head lies further out if it is in the body's type and has no page number, or could be a table's header.
_MARGIN_IN_BODY_TYPE = 0.125
_MARGIN_OVER_COLUMNS = 0.085
_MAX_LINES = 4
# A margin with more paragraphs than this holds a chart or a form, and only the outermost are compared.
_MAX_IN_MARGIN = 12
_NEIGHBOURING_PAGES = 4
_FACING_PAGES = 2
# The line under a head is usually the body's first, which may be the same for some pages by chance.
_ODDS_FOR_INNER_LINE = 4
# A head may have two lines in columns. This many are a table.
_TABLE_ROWS = 3
# In ems: how far a head's height or size may vary between pages, the least gap between it and the body, and
# the widest gap between a table's header and its first row.
_DRIFT = 0.3
_SIZE_DRIFT = 0.1
_BODY_GAP = 0.5
_ROW_GAP = 2.5
# In ems. Lines with the same columns that are this close are rows, whatever their type and numbers.
_TIGHT_ROW_GAP = 1.5
# At least this share of the numbers at one height have to count pages. Prefaces are numbered apart.
_COUNTING_SHARE = 1 / 3

_DIGITS = re.compile(r"\d+")


@dataclass(slots=True, eq=False)
class _Candidate:
    paragraph: Paragraph
    outer: float
    inner: float
    """The distances of its two sides from the page's edge."""
    page_height: float
    pattern: str
    """Its text with every number made 0. It is empty for a paragraph that cannot be a head."""
    numbering: int | None
    """How far the page number that it seems to hold lies from the page's place in the file."""
    recurs: bool = False
    is_numbered: bool = False

    def shares_text_with(self, other: _Candidate) -> bool:
        """A head may name the chapter at the left, and at the right a section that changes on every page."""
        first, others = self.paragraph.phrases, other.paragraph.phrases
        return self.pattern == other.pattern or bool(first and others and first[0] == others[0])

    def is_level_with(self, other: _Candidate) -> bool:
        size = self.paragraph.size
        is_same_size = abs(size - other.paragraph.size) <= _SIZE_DRIFT * size
        return is_same_size and abs(self.outer - other.outer) < _DRIFT * size


def separate_running_heads(pages: list[PdfPage], body_size: float) -> None:
    """Fills in each page's `heads` and `feet`, and flags those that repeat an earlier one."""
    if len(pages) == 1:
        return
    _separate_stamps(pages)
    numbered: set[Paragraph] = set()
    numberings: dict[int, int] = {}
    for at_top in (False, True):
        _part_from_code(pages, at_top)
        margins = [_margin(page, at_top) for page in pages]
        for margin, neighbours in _with_neighbours(margins):
            _compare(margin, neighbours)
        found = [_running(margin, neighbours, body_size) for margin, neighbours in _with_neighbours(margins)]
        cutting = _patterns_that_cut_sentences(pages, found) if at_top else set()
        for page, running in zip(pages, found, strict=True):
            sure = [
                one for one in running if one.pattern in cutting or not _may_be_title(one, page, body_size)
            ]
            for one in sure:
                if one.is_numbered and one.numbering is not None:
                    numbered.add(one.paragraph)
                    numberings[page.number] = one.numbering
            _move({one.paragraph for one in sure}, page, page.heads if at_top else page.feet)
    for page in pages:
        numbered |= _separate_lone_number(page, numberings)
    _flag_repeats(pages, numbered)


def _separate_lone_number(page: PdfPage, numberings: dict[int, int]) -> set[Paragraph]:
    """The first page of a chapter may have its number at the foot, where the others have it in the head."""
    last = max(page.paragraphs, key=attrgetter("bottom"), default=None)
    if page.number in numberings or not last or last.top < (1 - _MARGIN) * page.area.height:
        return set()
    near = (page.number - 1, page.number + 1)
    if last.text not in {str(page.number + numberings[number]) for number in near if number in numberings}:
        return set()
    _move({last}, page, page.feet)
    return {last}


def _move(chosen: set[Paragraph], page: PdfPage, to: list[Paragraph]) -> None:
    to += [paragraph for paragraph in page.paragraphs if paragraph in chosen]
    page.paragraphs[:] = [paragraph for paragraph in page.paragraphs if paragraph not in chosen]


def _separate_stamps(pages: list[PdfPage]) -> None:
    """Finds notices that run up the side of each page, and known watermarks that have no text under them."""
    watermarks = {(one.text, round(one.size)) for page in pages for one in page.heads}
    sideways = [{one.text for one in page.paragraphs if _is_up_the_side(one, page)} for page in pages]
    for at, page in enumerate(pages):
        stamps = sideways[at] & set().union(
            *sideways[max(at - _FACING_PAGES, 0) : at], *sideways[at + 1 : at + 1 + _FACING_PAGES]
        )
        for paragraph in page.paragraphs if watermarks else ():
            if (paragraph.text, round(paragraph.size)) in watermarks:
                paragraph.kind = "watermark"
        chosen = {
            one
            for one in page.paragraphs
            if one.kind == "watermark" or (one.text in stamps and _is_up_the_side(one, page))
        }
        _move(chosen, page, page.heads)


def _is_up_the_side(paragraph: Paragraph, page: PdfPage) -> bool:
    width = page.area.width
    is_turned = paragraph.has_wide_gaps and paragraph.height > paragraph.width
    return is_turned and not _SIDE_MARGIN * width < paragraph.x < (1 - _SIDE_MARGIN) * width


def _part_from_code(pages: list[PdfPage], at_top: bool) -> None:
    """Where a text file is printed, its head is in the same font, and has become a line of a code block."""
    end = 0 if at_top else -1
    outermost = {page: page.paragraphs[end] for page in pages if page.paragraphs}
    lines = {
        page: (code.text.split("\n\n")[end], code)
        for page, code in outermost.items()
        if code.kind == "code" and "\n\n" in code.text
    }
    counts = Counter(_pattern(line) for line, _ in lines.values())
    for page, (line, code) in lines.items():
        if "\n" not in line and counts[_pattern(line)] > max(len(pages) / 2, 1):
            head = replace(code, text=line.strip(), phrases=code_phrases(line.strip()))
            if at_top:
                head.bottom, code.top = code.top + code.size, code.top + 2 * code.size
                code.text = code.text.partition("\n\n")[2]
            else:
                head.top, code.bottom = code.bottom - code.size, code.bottom - 2 * code.size
                code.text = code.text.rpartition("\n\n")[0]
            page.paragraphs.insert(0 if at_top else len(page.paragraphs), head)


def _pattern(text: str) -> str:
    return " ".join(_DIGITS.sub("0", text).split())


def _margin(page: PdfPage, at_top: bool) -> list[_Candidate]:
    """The paragraphs that reach into the top or bottom margin and the next one, from the edge inwards."""
    height = page.area.height

    def sides(one: Paragraph) -> tuple[float, float]:
        return (one.top, one.bottom) if at_top else (height - one.bottom, height - one.top)

    margin = []
    for paragraph in sorted(page.paragraphs, key=sides)[:_MAX_IN_MARGIN]:
        outer, inner = sides(paragraph)
        may_run = inner < _MARGIN * height and not paragraph.rows and paragraph.text.count("\n") < _MAX_LINES
        # With one footnote to a page, their numbers rise as page numbers do.
        may_run = may_run and (at_top or not is_footnote(paragraph, references_on(page)))
        pattern = _pattern(paragraph.text) if may_run else ""
        number = page_number_in(paragraph) if may_run else None
        margin.append(_Candidate(paragraph, outer, inner, height, pattern, number and number - page.number))
        if outer > _MARGIN * height:
            break
    return margin


def _with_neighbours(
    margins: list[list[_Candidate]],
) -> Iterator[tuple[list[_Candidate], list[list[_Candidate]]]]:
    for at, margin in enumerate(margins):
        spend()
        before = margins[max(at - _NEIGHBOURING_PAGES, 0) : at]
        yield margin, before + margins[at + 1 : at + 1 + _NEIGHBOURING_PAGES]


def _compare(margin: list[_Candidate], neighbours: list[list[_Candidate]]) -> None:
    others = [other for neighbour in neighbours for other in neighbour if other.pattern]
    for one in (one for one in margin if one.pattern):
        level = [other for other in others if one.is_level_with(other)]
        counting = [other.numbering == one.numbering for other in level if other.numbering is not None]
        one.is_numbered = sum(counting) >= max(_COUNTING_SHARE * len(counting), 1)
        one.recurs = one.is_numbered or any(map(one.shares_text_with, level))


def _running(
    margin: list[_Candidate], neighbours: list[list[_Candidate]], body_size: float
) -> list[_Candidate]:
    """The outermost candidates, as far as the body."""
    running = []
    for at, one in enumerate(margin):
        odds = _ODDS_FOR_INNER_LINE if at else 1
        if not (one.pattern and _is_at_running_height(one, [margin, *neighbours], odds)):
            break
        rows = margin[at : at + _TABLE_ROWS]
        if len(rows) == _TABLE_ROWS and all(starmap(_are_rows, pairwise(rows))):
            break
        running.append(one)
    if len(running) == len(margin) > 1:
        running.pop()  # The rows of a table may all be alike, and something has to be the body.
    while 0 < len(running) < len(margin) and _is_of_body(running[-1], margin[len(running)], body_size):
        running.pop()
    return running


def _is_at_running_height(one: _Candidate, margins: list[list[_Candidate]], odds: int) -> bool:
    """Whether the pages that repeat their text at this height outnumber the others by these odds."""
    middle = (one.outer + one.inner) / 2
    repeating = others = 0
    for margin in margins:
        level = [other for other in margin if other.outer <= middle <= other.inner]
        if any(other.recurs and one.is_level_with(other) for other in level):
            repeating += 1
        elif level:
            others += 1
    return repeating > max(odds * others, 1)


def _is_of_body(one: _Candidate, body: _Candidate, body_size: float) -> bool:
    """A table's header and rows recur too, but lie close to the next row, or are in the body's type."""
    paragraph = one.paragraph
    if _are_rows(one, body):
        return True
    if one.is_numbered or paragraph.size < SMALLER * min(body.paragraph.size, body_size):
        return False
    is_over_rows = paragraph.phrases and (body.paragraph.rows or body.paragraph.phrases)
    may_name_columns = is_over_rows or (paragraph.phrases and paragraph.bold)
    if may_name_columns and one.outer > _MARGIN_OVER_COLUMNS * one.page_height:
        return True
    return body.outer - one.inner < (_ROW_GAP if is_over_rows else _BODY_GAP) * paragraph.size


def _are_rows(outer: _Candidate, inner: _Candidate) -> bool:
    one, other = outer.paragraph, inner.paragraph
    columns = other.rows[0] if other.rows else other.phrases
    if not (one.phrases and columns) or len(one.phrases) != len(columns) or one.size > LARGER * other.size:
        return False
    return (
        abs(one.left - other.left) < other.size / 2
        and inner.outer - outer.inner < _TIGHT_ROW_GAP * other.size
    )


def _may_be_title(one: _Candidate, page: PdfPage, body_size: float) -> bool:
    """Slides and forms repeat their titles, in type that stands out or where the body could start."""
    paragraph = one.paragraph
    if one.is_numbered and not (_is_landscape(page) and without_page_number(paragraph)):
        return False
    is_large = paragraph.size >= TITLE_POINTS or paragraph.size > LARGER * body_size
    if paragraph.y < page.area.y and (is_large or (paragraph.bold and _is_landscape(page))):
        return True
    is_deep = one.outer > _MARGIN_IN_BODY_TYPE * one.page_height
    return is_deep and not one.is_numbered and paragraph.size >= SMALLER * body_size


def _patterns_that_cut_sentences(pages: list[PdfPage], heads: list[list[_Candidate]]) -> set[str]:
    """What stands in the middle of a sentence on one page is no title on any."""
    return {
        one.pattern
        for (before, page), running in zip(pairwise(pages), heads[1:], strict=True)
        if running and not _is_landscape(page) and _cuts_sentence(before, page, running)
        for one in running
    }


def _is_landscape(page: PdfPage) -> bool:
    return page.area.width > page.area.height


def _cuts_sentence(before: PdfPage, page: PdfPage, running: list[_Candidate]) -> bool:
    heads = {one.paragraph for one in running}
    first = next((paragraph for paragraph in page.paragraphs if paragraph not in heads), None)
    return bool(first and before.paragraphs and continues_sentence(before.paragraphs[-1], first))


def _flag_repeats(pages: list[PdfPage], numbered: set[Paragraph]) -> None:
    """A page number alone counts as a repeat, since the page mark stands for it."""
    shown: set[frozenset[str]] = {frozenset()}
    for paragraph in (paragraph for page in pages for paragraph in (*page.heads, *page.feet)):
        words = frozenset(without_page_number(paragraph) if paragraph in numbered else phrases_of(paragraph))
        paragraph.is_repeat = words in shown
        shown.add(words)
