"""Cuts a document into the sentences, rows and stretches of code that a query ranks."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator
from functools import partial
from operator import attrgetter
from typing import NamedTuple

from fetchwell.core.blocks import Block, BlockKind
from fetchwell.core.document import Document
from fetchwell.core.markup import LINK, without_link_targets
from fetchwell.view.contents import headings_at, tree_of
from fetchwell.view.query.labels import is_prose, label_at, labels_of
from fetchwell.view.region import MARKED_UP, block_at, dropped_runs, indexed
from fetchwell.view.tables import row_at
from fetchwell.view.window import break_before

_MIN_CHARS = 30
_MAX_CHARS = 500
_ROW_CHARS = 2_000
# In a huge document, short rows and sentences are joined so that there are no more chunks than this.
_MOST_CHUNKS = 100_000
_PARAGRAPH_CHARS = 1_000
_TOPIC_CHARS = 1_500
_TITLE_CHARS = 100
_LONGEST_LINK = 3_000
# One class of characters comes first, so that a search skips quickly over all others.
_SENTENCE_END = re.compile(
    r"[.!?。！？\n](?:(?<=[.!?])[)”]?\s++(?![a-z.])|(?<=[。！？])[）”」]?\s*|(?<=\n)(?:\s*\n|(?=\||[-*•] )))"
)
_INDENTATION = re.compile(r"\n( *+)[^\s\]}]")
_NOT_A_LETTER = re.compile(r"[\W_]+")

IN_PARAGRAPH, OPENS_PARAGRAPH, OPENS_TOPIC = range(3)
"""A topic is a section, or a stretch of a long one. Whatever opens a topic opens a paragraph too."""


class Chunk(NamedTuple):
    start: int
    end: int
    text: str
    """Without link targets, and with the space that follows, so that neighbours join up."""
    kind: BlockKind
    opens: int


_chunk_of: Callable[[tuple[object, ...]], Chunk] = partial(tuple.__new__, Chunk)


def chunks_of(document: Document) -> Iterator[Chunk]:
    blocks = document.blocks
    if document.format == "text" and (labels := labels_of(document)):
        # Plain text has no blocks but its headings.
        terms = (Block("text", each.start, each.end) for each in labels if not block_at(document, each.start))
        blocks = sorted([*blocks, *terms], key=attrgetter("start"))
    return _chunks(document, _stretches(blocks, 0, len(document.markdown)))


def dropped_chunks_of(full: Document) -> Iterator[Chunk]:
    """What extraction left out of a whole page."""
    for run in indexed(full, dropped_runs):
        yield from _chunks(full, _stretches(run, run[0].start, run[-1].end))


def text_between(document: Document, start: int, end: int) -> str:
    """A chunk as it is shown: without link targets, unless its links are what it has to say."""
    text = document.markdown[start:end]
    block = block_at(document, start) if document.format in MARKED_UP and "](" in text else None
    if document.format not in MARKED_UP or (block and block.kind == "code"):
        return text
    plain = without_link_targets(text)
    # A line that opens with code describes that name, and its links only lead to types.
    if plain == text or text.lstrip("-* \n").startswith("`"):
        return plain
    unlinked = len(_NOT_A_LETTER.sub("", LINK.sub("", text)))
    return text if unlinked * 2 <= len(_NOT_A_LETTER.sub("", plain)) else plain


def titles_at(document: Document, offset: int) -> list[str]:
    """The two innermost, or in YAML the keys that lead there."""
    if document.format == "yaml" and (tree := tree_of(document)):
        return [tree.pointer_at(offset).replace("~1", "/")[-_TITLE_CHARS:]]
    titles = list(headings_at(document, offset))
    if label := label_at(document, offset):
        titles.append(without_link_targets(document.markdown[label.start : label.end]))
    return [title[:_TITLE_CHARS] for title in titles[-2:]]


def _chunks(document: Document, stretches: Iterator[tuple[Block, int]]) -> Iterator[Chunk]:
    markdown = document.markdown
    depth = math.inf
    topic_chars = 0
    # Neighbouring records have nothing to do with each other.
    is_records = document.format in ("csv", "yaml")
    is_marked_up = document.format in MARKED_UP
    cut = _cutter(document)
    labels = {label.start for label in labels_of(document)}
    for block, stop in stretches:
        kind, start = block.kind, block.start
        is_title = block.title or start in labels
        opens = OPENS_TOPIC if block.depth < depth or is_title else OPENS_PARAGRAPH
        depth = block.depth
        paragraph_chars = 0
        has_links = is_marked_up and kind != "code" and markdown.find("](", start, stop) >= 0
        # In a source file, a heading is a definition's comment and signature, which say what it does.
        if (kind == "code" and is_prose(document, block)) or (not is_marked_up and depth):
            kind = "text"
        endings = "\n" if kind == "table" else ("\n\n", "\n\r\n")
        while start < stop:
            end = cut(kind, start, stop)
            if has_links and end < stop:
                end = _past_link(markdown, start, end, stop)
            text = without_link_targets(markdown[start:end]) if has_links else markdown[start:end]
            if (
                is_records
                or opens == OPENS_TOPIC
                or (opens == OPENS_PARAGRAPH and topic_chars > _TOPIC_CHARS)
            ):
                opens, topic_chars = OPENS_TOPIC, 0
            yield _chunk_of((start, end, text, kind, opens))
            topic_chars += len(text)
            paragraph_chars += len(text)
            start, opens = end, IN_PARAGRAPH
            if paragraph_chars > _PARAGRAPH_CHARS or text.rstrip(" \t").endswith(endings):
                opens, paragraph_chars = OPENS_PARAGRAPH, 0


def _stretches(blocks: list[Block], start: int, end: int) -> Iterator[tuple[Block, int]]:
    """Each block, and the end of the blank line after it. Text between blocks counts as a block too."""
    stops = [*map(attrgetter("start"), blocks), end]
    if stops[0] > start:
        yield Block("text", start, stops[0]), stops[0]
    for block, stop in zip(blocks, stops[1:], strict=True):
        if stop - block.end <= len("\r\n\r\n"):
            yield block, stop
        else:
            yield block, block.end
            yield block._replace(kind="text", start=block.end, end=stop, title=""), stop


def _cutter(document: Document) -> Callable[[BlockKind, int, int], int]:
    """Gives the end of the chunk that starts at a place in a block, which has this kind and this limit."""
    markdown = document.markdown
    is_csv, is_data = document.format == "csv", document.format in ("json", "yaml")
    prose = () if is_data else ("text", "table")
    shortest = len(markdown) // _MOST_CHUNKS
    shortest_sentence = max(shortest, _MIN_CHARS)

    def cut(kind: BlockKind, start: int, limit: int) -> int:
        if (is_csv or kind == "table") and (row_end := _row_end(document, start, shortest, limit)):
            return row_end
        end = limit if limit < start + _MAX_CHARS else start + _MAX_CHARS
        if kind in prose and (sentence := _SENTENCE_END.search(markdown, start + shortest_sentence, end)):
            return sentence.end()
        if end == limit:
            return end
        earliest = start + _MAX_CHARS // 4
        return (is_data and _outermost_line(markdown, earliest, end)) or break_before(markdown, earliest, end)

    return cut


def _row_end(document: Document, start: int, shortest: int, limit: int) -> int | None:
    """The end of the header or row, unless that is so far off that the row has to come in sentences."""
    place = row_at(document, start)
    if place and start == place.header[0]:
        end = place.header[1]
    elif place := row_at(document, min(start + shortest, limit - 1)) or place:
        end = place.row[1]
    else:
        return limit
    if end - start > _ROW_CHARS:
        return None
    return limit if limit - end <= len("\r\n\r\n") and not document.markdown[end:limit].strip() else end


def _outermost_line(text: str, earliest: int, limit: int) -> int | None:
    """In indented data, the best place to cut is before the line that is nested least."""
    line = min(_INDENTATION.finditer(text, earliest, limit), key=lambda each: len(each[1]), default=None)
    return line.start(1) if line else None


def _past_link(markdown: str, start: int, end: int, limit: int) -> int:
    """`end`, or the end of a link that it would cut in two."""
    opening = markdown.rfind("[", start, end)
    link = LINK.match(markdown, opening, min(limit, end + _LONGEST_LINK)) if opening >= 0 else None
    return max(end, link.end()) if link else end
