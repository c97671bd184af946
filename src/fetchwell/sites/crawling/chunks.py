"""Groups a document into the chunks that a crawl gives for a retrieval index.

They end at its headings, else between its blocks. A block that is too long ends where the query's chunker
would cut it: after a paragraph, a sentence, a row or a line of code.
"""

from __future__ import annotations

from bisect import bisect_right
from itertools import pairwise
from typing import NamedTuple

from fetchwell.core.budget import spend
from fetchwell.core.document import Document
from fetchwell.view.contents import anchor_at, headings_at
from fetchwell.view.query.chunks import IN_PARAGRAPH, chunks_of
from fetchwell.view.region import indexed

MOST_CHARS = 2_000
_MOST_CHARS_UNCUT = 6_000
"""A table or a code block is worth more whole, so up to this size it is not cut."""


class ChunkSpan(NamedTuple):
    start: int
    end: int
    anchor: str
    headings: tuple[str, ...]


def chunk_spans(document: Document) -> list[ChunkSpan]:
    """They follow each other with no gap or overlap."""
    blocks, length = document.blocks, len(document.markdown)
    # A title stays with what follows it, even where that is another title.
    sections = [block.start for before, block in pairwise(blocks) if block.title and not before.title]
    cuts = [0, *(block.start for before, block in pairwise(blocks) if not before.title), length]
    bodies = [block.start for block in blocks if not block.title]
    spans = []
    for start, stop in pairwise([0, *sections, length]):
        while start < stop:
            spend()
            end = stop if stop - start <= MOST_CHARS else _end(document, cuts, start)
            # The titles that open a chunk all belong among its headings.
            first_body = bodies[min(bisect_right(bodies, start - 1), len(bodies) - 1)] if bodies else start
            place = first_body if start <= first_body < end and _opens_block(cuts, start) else start
            spans.append(ChunkSpan(start, end, anchor_at(document, place, end), headings_at(document, place)))
            start = end
    return spans


def _opens_block(cuts: list[int], offset: int) -> bool:
    return cuts[bisect_right(cuts, offset) - 1] == offset


def _end(document: Document, cuts: list[int], start: int) -> int:
    following = bisect_right(cuts, start + MOST_CHARS)
    if cuts[following - 1] > start:
        return cuts[following - 1]
    if cuts[following] - start <= _MOST_CHARS_UNCUT:
        return cuts[following]
    paragraphs, sentences = indexed(document, _inner_cuts)
    for places in (paragraphs, sentences):
        if (place := places[bisect_right(places, start + MOST_CHARS) - 1]) > start + MOST_CHARS // 2:
            return place
    return sentences[bisect_right(sentences, start + MOST_CHARS // 2)]


def _inner_cuts(document: Document) -> tuple[list[int], list[int]]:
    """Where the query's paragraphs start, and where all its chunks do. Both run from 0 to the end."""
    paragraphs, sentences = [0], [0]
    for chunk in chunks_of(document):
        spend()
        sentences.append(chunk.start)
        if chunk.opens != IN_PARAGRAPH:
            paragraphs.append(chunk.start)
    return [*paragraphs, len(document.markdown)], [*sentences, len(document.markdown)]
