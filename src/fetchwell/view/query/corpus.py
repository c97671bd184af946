"""The stretches of text that a query searches, each with its index."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from fetchwell.core.blocks import Block
from fetchwell.core.document import Document
from fetchwell.core.results import Passage
from fetchwell.view.query.chunks import text_between
from fetchwell.view.query.collection import Collection
from fetchwell.view.query.index import PageIndex, dropped_index_of, index_of
from fetchwell.view.region import DATA, Region, block_at
from fetchwell.view.results import passage_at

_SENTENCE_ENDING = re.compile(r"[.!?。！？][)”）」]?\s*\Z")
_ENDING_CHARS = 12
_LIST_ITEM = re.compile(r"[ >]*(?:[-*+•]|\d{1,3}[.)]) ")


class IndexedText(NamedTuple):
    document: Document
    chunks: PageIndex
    page: int
    """A page's main content and what extraction dropped from it are two texts of one page."""
    dropped: bool

    @classmethod
    def of(cls, region: Region, page: int = 0) -> IndexedText:
        return cls(region.document, _within(index_of(region.document), region), page, region.outside)

    @classmethod
    def dropped_from(cls, in_full: Region, page: int) -> IndexedText:
        return cls(in_full.document, _within(dropped_index_of(in_full.document), in_full), page, True)


class _Place(NamedTuple):
    indexed_text: IndexedText
    span: tuple[int, int]
    block: Block | None


class Corpus(Collection):
    """A collection together with its documents, so that chunks can be quoted as well as ranked."""

    def __init__(self, each: Sequence[IndexedText]) -> None:
        super().__init__([indexed_text.chunks for indexed_text in each])
        self.each = each
        # Packing asks about the same few chunks many times over.
        self._texts: dict[int, str] = {}
        self._places: dict[int, _Place] = {}

    def _place(self, chunk: int) -> _Place:
        page = self.pages.item(chunk)
        indexed_text, place = self.each[page], chunk - self.first_chunks.item(page)
        span = indexed_text.chunks.starts.item(place), indexed_text.chunks.ends.item(place)
        self._places[chunk] = _Place(indexed_text, span, block_at(indexed_text.document, span[0]))
        return self._places[chunk]

    def indexed_text(self, chunk: int) -> IndexedText:
        return (self._places.get(chunk) or self._place(chunk)).indexed_text

    def span(self, chunk: int) -> tuple[int, int]:
        return (self._places.get(chunk) or self._place(chunk)).span

    def block(self, chunk: int) -> Block | None:
        return (self._places.get(chunk) or self._place(chunk)).block

    def is_title(self, chunk: int) -> bool:
        block = self.block(chunk)
        return bool(block and block.title)

    def follows(self, chunk: int) -> bool:
        """Whether there is such a chunk, and it starts where the one before it ends."""
        is_inside = 0 < chunk < len(self) and self.pages[chunk - 1] == self.pages[chunk]
        return bool(is_inside) and self.span(chunk - 1)[1] == self.span(chunk)[0]

    def joins(self, chunk: int) -> bool:
        """Whether it is in the same paragraph as the chunk before it."""
        return chunk > 0 and bool(self.paragraphs[chunk - 1] == self.paragraphs[chunk])

    def is_in_list(self, chunk: int) -> bool:
        return _is_list_line(self.indexed_text(chunk).document, self.span(chunk)[0])

    def list_goes_on(self, chunk: int) -> bool:
        """Whether the chunk ends in a list, and the next is in that list too."""
        if not (self.follows(chunk + 1) and self.is_in_list(chunk + 1)):
            return False
        document, (start, end) = self.indexed_text(chunk).document, self.span(chunk)
        return _is_list_line(document, start + len(document.markdown[start:end].rstrip()))

    def chunk_at(self, neighbour: int, offset: int) -> int | None:
        """The chunk that holds `offset`, in the same text as `neighbour`."""
        page = self.pages[neighbour]
        index = self.each[page].chunks
        place = int(index.ends.searchsorted(offset, "right"))
        is_found = place < len(index.ends) and index.starts[place] <= offset
        return int(self.first_chunks[page]) + place if is_found else None

    def text(self, chunk: int) -> str:
        if chunk not in self._texts:
            self._texts[chunk] = text_between(self.indexed_text(chunk).document, *self.span(chunk))
        return self._texts[chunk]

    def passage(self, first: int, last: int) -> Passage:
        """Of a run of chunks."""
        document, _, _, dropped = self.indexed_text(first)
        whole = "".join(map(self.text, range(first, last + 1)))
        text = whole.lstrip("\r\n").rstrip()
        start = self.span(first)[0] + len(whole) - len(whole.lstrip("\r\n"))
        end = self.span(last)[1] - (len(whole) - len(whole.rstrip()))
        passage = passage_at(document, start, text, dropped=dropped, cut_at=end)
        # A whole sentence needs no mark, wherever in its line it stands.
        opens_sentence = self._ends_sentence(first, document.markdown[max(start - _ENDING_CHARS, 0) : start])
        # A lead-in with an item, or several items, would pass for the whole list.
        cuts_list = "\n" in text and self.list_goes_on(last) and not text.endswith("```")
        return replace(
            passage,
            cut_before=passage.cut_before and not opens_sentence,
            cut_after=cuts_list
            or (passage.cut_after and not self._ends_sentence(last, text[-_ENDING_CHARS:])),
        )

    def _ends_sentence(self, chunk: int, text: str) -> bool:
        block = self.block(chunk)
        is_data = self.indexed_text(chunk).document.format in DATA or (
            block and block.kind in ("code", "table")
        )
        return not is_data and bool(_SENTENCE_ENDING.search(text))


def _within(index: PageIndex, region: Region) -> PageIndex:
    return index if region.is_whole else index.between(region.start, region.end)


def _is_list_line(document: Document, offset: int) -> bool:
    """Whether the line there is an item, or is indented under one."""
    text = document.markdown
    line = text.rfind("\n", max(offset - 2_000, 0), offset) + 1
    return document.format not in DATA and bool(_LIST_ITEM.match(text, line) or text.startswith("  ", line))
