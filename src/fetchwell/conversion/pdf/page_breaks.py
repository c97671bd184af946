"""Mends what a page or column break cuts: a word, a paragraph, a block of code, or a table."""

from __future__ import annotations

import re
import textwrap
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from fetchwell.conversion.pdf.footnotes import is_footnote, small_print_at_end
from fetchwell.conversion.pdf.pages import PdfPage
from fetchwell.conversion.pdf.paragraphs import BULLET, CAPTION, SAME_SIZE, Paragraph, continues_sentence
from fetchwell.conversion.pdf.styles import SMALLER
from fetchwell.conversion.pdf.tables.cells import NUMERIC
from fetchwell.core.budget import spend

# The share of a page's height, at its top and at its bottom, in which running heads and feet may lie.
_MARGIN = 0.15
_MAX_INDENT = 40
_BROKEN_WORD = re.compile(r"[^\W\d_]-")
_REST_OF_WORD = re.compile(r"([^\W\d_]\S*)\s+(?=\S)")

# The two parts of one table differ in width by less than this share.
_WIDTH_DRIFT = 0.2


class _Cut(NamedTuple):
    """A paragraph or a block of code that a page break may have cut."""

    start: Paragraph
    rest: Paragraph


def join_across_pages(pages: list[PdfPage], body_size: float) -> None:
    """Also moves the heads and feet that are shown among the paragraphs, which leaves only the repeats."""
    margins = _left_margins(pages)
    for page in pages:
        _join_columns(page, body_size)
    cuts: list[_Cut | None] = []
    for page, following in pairwise(pages):
        spend()
        repeat_header(page, following)
        broken = [one for one in page.paragraphs if _BROKEN_WORD.fullmatch(one.marked[-2:])]
        if broken and broken[-1].kind == "text":
            _complete_word(broken[-1], _up_to_body(following, following.paragraphs))
        cuts.append(cut := _cut_between(page, following, body_size))
        if cut and cut.start.kind == cut.rest.kind == "code":
            _indent(cut, margins[following.number % 2] - margins[page.number % 2])
    waiting: list[Paragraph] = []
    for page, (before, after) in zip(pages, pairwise([None, *cuts, None]), strict=True):
        waiting = _arrange(page, before.rest if before else None, after.start if after else None, waiting)


def _arrange(
    page: PdfPage, first: Paragraph | None, last: Paragraph | None, waiting: list[Paragraph]
) -> list[Paragraph]:
    """Puts the two ends of cut blocks next to the page marks, and all else between them.

    Where one block fills the page there is no such place, so its heads are returned to wait for the next.
    """
    heads, feet = ([one for one in part if not one.is_repeat] for part in (page.heads, page.feet))
    page.heads, page.feet = ([one for one in part if one.is_repeat] for part in (page.heads, page.feet))
    body = [one for one in page.paragraphs if one not in (first, last)]
    if first and first is last and first.height > page.area.height / 2 and all(map(_is_notice, body)):
        page.paragraphs = [first]
        return [*waiting, *heads, *body, *feet]
    page.paragraphs = list(dict.fromkeys(filter(None, [first, *waiting, *heads, *body, *feet, last])))
    return []


def _cut_between(page: PdfPage, following: PdfPage, body_size: float) -> _Cut | None:
    """Footnotes may lie under the first part, and a table or a figure's caption over the second."""
    rest = next((one for one in following.paragraphs if not _is_float(one, body_size)), None)
    for first in filter(None, dict.fromkeys([rest, *following.paragraphs[:1]])):
        notes = small_print_at_end(page, min(first.size, body_size) if first.kind == "text" else body_size)
        if len(notes) == len(page.paragraphs):
            continue
        last = page.paragraphs[-1 - len(notes)]
        passed = following.paragraphs[: following.paragraphs.index(first)]
        passed += [] if any(map(is_footnote, notes)) else notes
        if _goes_on(last, first, passed):
            return _Cut(last, first)
    return None


def _join_columns(page: PdfPage, body_size: float) -> None:
    """The footnotes of one column, or a table at the top of the next, may stand within a sentence."""
    joined: list[Paragraph] = []
    last = None
    for one in page.paragraphs:
        if _is_float(one, body_size):
            joined.append(one)
        elif last and last is not joined[-1] and _goes_on_in_next_column(last, one):
            last.text, last.marked = f"{last.text}\n{one.text}", f"{last.marked}\n{one.marked}"
            last.may_go_on = one.may_go_on
        else:
            joined.append(last := one)
    page.paragraphs = joined


def _goes_on_in_next_column(last: Paragraph, first: Paragraph) -> bool:
    is_beside = first.left > last.right and first.top < last.bottom and "\n" in last.text
    return is_beside and continues_sentence(last, first)


def _is_float(paragraph: Paragraph, body_size: float) -> bool:
    is_label = paragraph.size < SMALLER * body_size or CAPTION.match(paragraph.text)
    return bool(paragraph.rows or (paragraph.kind == "text" and is_label))


def _goes_on(last: Paragraph, first: Paragraph, passed: list[Paragraph]) -> bool:
    """Whether `first` may continue `last`.

    `passed` is what lies between them, footnotes aside. Moving it takes stronger evidence.
    """
    if first.kind not in ("text", "code") or not first.text:
        return False
    if last.kind == "code":
        return first.kind == "code" and all(map(_is_notice, passed))
    if passed:
        return continues_sentence(last, first)
    is_same_size = abs(first.size - last.size) < SAME_SIZE
    return last.kind == "text" and last.may_go_on and is_same_size and not BULLET.match(first.text)


def _is_notice(paragraph: Paragraph) -> bool:
    """Sphinx prints "(continues on next page)" under code that it cuts, in the document's language."""
    return paragraph.text.startswith("(") and paragraph.text.endswith(")") and "\n" not in paragraph.text


def _left_margins(pages: list[PdfPage]) -> list[float]:
    """The left margins of even and odd pages. Without prose to show them, they count as equal."""
    lefts: list[Counter[int]] = [Counter(), Counter()]
    for page in pages:
        prose = [one.left for one in page.paragraphs if one.kind == "text" and "\n" in one.text]
        lefts[page.number % 2].update([round(min(prose))] if prose else [])
    return [side.most_common(1)[0][0] if all(lefts) else 0 for side in lefts]


def _indent(cut: _Cut, margin_shift: float) -> None:
    """The second part of a block of code may lie wholly within a function, and must keep that indent."""
    start, rest = cut
    advance = start.width / max(max(map(len, start.text.split("\n"))), 1)
    spaces = round((rest.left - margin_shift - start.left) / advance) if advance else 0
    if 0 < spaces <= _MAX_INDENT:
        rest.text = textwrap.indent(rest.text, " " * spaces)
        rest.left -= spaces * advance


def _up_to_body(page: PdfPage, paragraphs: list[Paragraph]) -> list[Paragraph]:
    """The first paragraphs, as far as the first one that cannot be a running head or foot."""
    for at, paragraph in enumerate(paragraphs):
        if paragraph.kind != "text" or "\n" in paragraph.text or not page.has_in_margin(paragraph, _MARGIN):
            return paragraphs[: at + 1]
    return paragraphs


def opening_table(page: PdfPage) -> Paragraph | None:
    """A table at the top of the page that may have begun on the page before."""
    return next((one for one in _up_to_body(page, page.paragraphs) if one.rows and not one.bold), None)


def repeat_header(page: PdfPage, following: PdfPage) -> None:
    """Copies a table's header to its next page, whose first row would otherwise be read as the header."""
    table = next((one for one in _up_to_body(page, page.paragraphs[::-1]) if one.rows), None)
    rest = opening_table(following)
    if not (table and rest and table.rows and (rows := _with_empty_columns(rest, table))):
        return
    header, first = table.rows[0], rows[0]
    is_data = table.bold or (any(map(NUMERIC.fullmatch, first)) and not any(map(NUMERIC.fullmatch, header)))
    if (
        is_data
        and any(first)
        and first != header
        and len(first) == len(header)
        and abs(table.width - rest.width) < _WIDTH_DRIFT * table.width
    ):
        rest.rows, rest.columns, rest.bold = [header, *rows], table.columns, table.bold


def _with_empty_columns(rest: Paragraph, table: Paragraph) -> list[list[str]] | None:
    """The rows of `rest`, with blanks for the columns of `table` that hold nothing on its page."""
    if not (rest.rows and 0 < len(rest.columns) < len(table.columns)):
        return rest.rows
    places = [
        next((at for at, own in enumerate(rest.columns) if own.lines_up_with(column)), None)
        for column in table.columns
    ]
    if [at for at in places if at is not None] != list(range(len(rest.columns))):
        return rest.rows
    return [["" if at is None else row[at] for at in places] for row in rest.rows]


def _complete_word(paragraph: Paragraph, starts: list[Paragraph]) -> None:
    """Moves the rest of the word back to the page on which it starts, so that a search finds it."""
    for start in starts:
        rest = _REST_OF_WORD.match(start.text)
        is_same_type = start.kind == "text" and abs(start.size - paragraph.size) < SAME_SIZE
        if rest and is_same_type and rest[1][0].islower() and start.marked.startswith(rest[0]):
            paragraph.text += f"\n{rest[1]}"
            paragraph.marked += f"\n{rest[1]}"
            start.text, start.marked = start.text[rest.end() :], start.marked[rest.end() :]
            return
