"""Reads scanned pages with the Tesseract that is built into liteparse, for as long as time allows."""

from __future__ import annotations

from dataclasses import replace
from statistics import median, median_high
from time import monotonic
from typing import TYPE_CHECKING

from fetchwell.conversion.pdf.geometry import Rect, edges_around
from fetchwell.conversion.pdf.liteparse_calls import parse_pages
from fetchwell.conversion.pdf.ocr_data import OcrData
from fetchwell.conversion.pdf.spans import Span, span_in
from fetchwell.core.budget import seconds_left, spend

if TYPE_CHECKING:
    from liteparse import ParsedPage

_DPI = 200
_EMS_PER_WORD_HEIGHT = 1.35
# The confidence above which a word counts as read, and the letters that it takes to judge a page.
_CONFIDENT = 0.8
_FEW_LETTERS = 40
_MAX_PIXELS = 16_000_000
# Until a page has been timed, this many seconds stand for one.
_PAGE_SECONDS = 1.5
# What is left of the deadline must also do for writing the document and looking things up in it.
_SPARE_SECONDS = 2.0


_Word = tuple[Rect, str]

_POINTS_PER_INCH = 72
# A word of fewer letters than this may be taller than it is wide even when it is upright.
_LONG_WORD = 3
# A line is in larger type if its words are this many times the usual height.
_LARGER_HEIGHT = 1.4
# In heights of a word or a line: the widest gap within a line, and between two lines of one column.
_WORD_GAP = 2
_LINE_GAP = 1.5


class ScanReader:
    def __init__(self, content: bytes, data: OcrData) -> None:
        self._content = content
        self._data = data
        self._slowest = _PAGE_SECONDS

    def has_time(self) -> bool:
        return seconds_left() > 2 * self._slowest + _SPARE_SECONDS

    def read(self, number: int, area: Rect) -> ParsedPage | None:
        """A page that reads as nonsense is tried again on its sides and upside down."""
        best = self._read_turned(number, area, 0)
        for turns in (1, 3, 2):
            if best is None or not _is_garbled(best) or not self.has_time():
                break
            turned = self._read_turned(number, area, turns)
            if turned and _confident_letters(turned) > 2 * _confident_letters(best):
                best = turned
        return best

    def _read_turned(self, number: int, area: Rect, turns: int) -> ParsedPage | None:
        start = monotonic()
        square_inches = max(area.right * area.bottom / _POINTS_PER_INCH**2, 1)
        pages = parse_pages(
            self._content,
            {number: turns},
            ocr_enabled=True,
            tessdata_path=str(self._data.folder),
            ocr_language="+".join(self._data.languages),
            dpi=min(_DPI, (_MAX_PIXELS / square_inches) ** 0.5),
            extract_blocks=True,
        )
        self._slowest = max(self._slowest, monotonic() - start)
        return pages.get(number)


def _confident_letters(page: ParsedPage) -> int:
    """Tesseract can read a page that lies on its side, but its words then stand on end, out of order."""
    level = (item for item in page.text_items if item.width > item.height or len(item.text) < _LONG_WORD)
    return sum(len(item.text) for item in level if (item.confidence or 0) > _CONFIDENT)


def _is_garbled(page: ParsedPage) -> bool:
    words = [item for item in page.text_items if item.confidence is not None]
    letters = sum(len(word.text) for word in words)
    return letters > _FEW_LETTERS and _confident_letters(page) < letters / 2


def recognised_spans(page: ParsedPage) -> list[Span]:
    """The words that OCR read. Their boxes hug the ink, so sizes and baselines are taken line by line."""
    lines = _lines(page)
    heights = [max(median_high(rect.bottom - rect.top for rect, _ in line), 1) for line in lines]
    usual = median(heights) if heights else 0
    spans = []
    for line, height in zip(lines, heights, strict=True):
        # Letters such as g and p reach below the baseline, so the first quartile of the bottoms is taken.
        baseline = sorted(rect.bottom for rect, _ in line)[len(line) // 4]
        size = _EMS_PER_WORD_HEIGHT * (height if height > _LARGER_HEIGHT * usual else usual)
        spans += [span_in(rect, text, size, baseline) for rect, text in line]
    return spans


def _lines(page: ParsedPage) -> list[list[_Word]]:
    words = [
        (Rect(item.x, item.y, item.x + item.width, item.y + item.height), item.text.strip())
        for item in page.text_items
        if item.confidence is not None and item.text.strip()
    ]
    lines: list[list[_Word]] = []
    # Each line is followed rightwards from word to word, which also copes with a page that lies askew.
    ends: list[Rect] = []
    for rect, text in sorted(words, key=lambda word: word[0].left):
        spend()
        level = (
            at
            for at, end in enumerate(ends)
            if end.top < rect.y < end.bottom or rect.top < end.y < rect.bottom
        )
        near = [
            at for at in level if rect.left - ends[at].right < _WORD_GAP * max(rect.height, ends[at].height)
        ]
        at = min(near, key=lambda at: abs(ends[at].y - rect.y), default=len(lines))
        if at == len(lines):
            lines.append([])
            ends.append(rect)
        lines[at].append((rect, text))
        # A comma or a dash says little about where the line runs.
        is_mark = not any(map(str.isalnum, text))
        ends[at] = replace(ends[at], right=rect.right) if is_mark else rect
    return _column_by_column(lines)


def _column_by_column(lines: list[list[_Word]]) -> list[list[_Word]]:
    """Puts each line after the one that it lies under, as a typesetter would have drawn them."""
    blocks: list[tuple[Rect, list[list[_Word]]]] = []
    for line in sorted(lines, key=lambda line: line[0][0].y):
        rect = Rect(*edges_around(rect for rect, _ in line))
        reach = rect.top - _LINE_GAP * (rect.bottom - rect.top)
        above = (
            at
            for at, (end, _) in enumerate(blocks)
            if reach < end.bottom < rect.y and end.shared_width(rect) > 0
        )
        at = next(above, len(blocks))
        blocks[at : at + 1] = [(rect, [*blocks[at][1], line] if at < len(blocks) else [line])]
    return [line for _, block in blocks for line in block]
