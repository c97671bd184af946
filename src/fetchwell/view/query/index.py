"""What ranking knows of one page: a few flat arrays, which join with other pages' by concatenation.

The terms lie in the order of the text, and a query scans them all. That takes a few milliseconds for a
million words, and nothing has to be sorted or merged when a page is added to a site.
"""

from __future__ import annotations

import re
from array import array
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fetchwell.core.budget import spend
from fetchwell.core.document import Document
from fetchwell.view.data.json_tree import unescaped
from fetchwell.view.query.chunks import (
    IN_PARAGRAPH,
    OPENS_TOPIC,
    Chunk,
    chunks_of,
    dropped_chunks_of,
    titles_at,
)
from fetchwell.view.query.terms import TERM_BYTES, packed_terms, stemming_language
from fetchwell.view.region import indexed

INDEX_FORMAT = 3
"""It is in the key of every stored index. Raise it with any change to chunks, terms or priors."""

_KIND_WEIGHTS = {"table": -0.3, "code": -0.8}
_TITLE_WEIGHT = -1.5
_ITEM_WEIGHT = -0.3
_CONTENTS_WEIGHT = -2.5
_OPENS_PARAGRAPH = 0.6
_OPENS_TOPIC = 0.6
_LENGTH_WEIGHT = -0.5
_PROSE_CHARS = 40
_INDEX_TITLE = re.compile(r"\b(?:Index|Contents|INDEX|CONTENTS)$")
_DOT_LEADER = "....."
"""It joins an entry to its page number, in a printed index or table of contents."""


class PageIndex(NamedTuple):
    """All arrays but the last two have an entry for each chunk. It does not keep its document alive."""

    language: str
    starts: NDArray[np.int32]
    ends: NDArray[np.int32]
    opens: NDArray[np.int8]
    priors: NDArray[np.float32]
    term_counts: NDArray[np.int32]
    title_counts: NDArray[np.int32]
    """The first chunk of a topic has the terms of the titles above it."""
    terms: NDArray[np.uint32]
    title_terms: NDArray[np.uint32]

    @property
    def nbytes(self) -> int:
        return sum(column.nbytes for column in self[1:])

    def to_bytes(self) -> bytes:
        """A line with the language and each array's type and length, and then the arrays."""
        head = " ".join([self.language, *(f"{column.dtype.str}:{len(column)}" for column in self[1:])])
        return b"".join([head.encode(), b"\n", *(column.tobytes() for column in self[1:])])

    @classmethod
    def from_bytes(cls, data: bytes) -> PageIndex:
        """Raises ValueError or TypeError for other bytes."""
        offset = data.index(b"\n") + 1
        language, *shapes = data[:offset].decode().split()
        columns = []
        for kind, _, length in (shape.partition(":") for shape in shapes):
            columns.append(np.frombuffer(data, kind, int(length), offset).copy())
            offset += columns[-1].nbytes
        return cls(language, *columns)

    def terms_by_chunk(self) -> list[bytes]:
        packed, ends = self.terms.tobytes(), (np.cumsum(self.term_counts) * TERM_BYTES).tolist()
        return [packed[start:end] for start, end in pairwise([0, *ends])]

    def between(self, start: int, end: int) -> PageIndex:
        """The index of a stretch of the document."""
        first, stop = int(self.ends.searchsorted(start, "right")), int(self.starts.searchsorted(end))
        opens = self.opens[first:stop].copy()
        opens[:1] = OPENS_TOPIC
        return PageIndex(
            self.language,
            np.maximum(self.starts[first:stop], start),
            np.minimum(self.ends[first:stop], end),
            opens,
            self.priors[first:stop],
            self.term_counts[first:stop],
            self.title_counts[first:stop],
            self.terms[self.term_counts[:first].sum() : self.term_counts[:stop].sum()],
            self.title_terms[self.title_counts[:first].sum() : self.title_counts[:stop].sum()],
        )


def index_of(document: Document) -> PageIndex:
    return indexed(document, _index)


def adopt_index(document: Document, index: PageIndex) -> None:
    """Have `index_of` give an index that was made from the same Markdown before."""
    document.indexes.setdefault(_index.__qualname__, index)


def dropped_index_of(full: Document) -> PageIndex:
    """Of what extraction left out of a whole page."""
    return indexed(full, _dropped_index)


def index_of_texts(texts: Iterable[str | bytes]) -> PageIndex:
    """Each text is one chunk, and a topic of its own. Bytes are terms that are packed already."""
    packed = []
    for text in texts:
        spend()
        packed.append(text if isinstance(text, bytes) else packed_terms(text, "en"))
    counts = np.fromiter(map(len, packed), np.int32, len(packed)) // TERM_BYTES
    return index_of_terms(np.frombuffer(b"".join(packed), "<u4"), counts)


def index_of_terms(terms: NDArray[np.uint32], counts: NDArray[np.int32]) -> PageIndex:
    """For texts that lie in no document. Each has its count of the terms in turn."""
    zeros = np.zeros(len(counts), np.int32)
    opens = np.full(len(counts), OPENS_TOPIC, np.int8)
    return PageIndex("en", zeros, zeros, opens, zeros.astype(np.float32), counts, zeros, terms, terms[:0])


def _index(document: Document) -> PageIndex:
    return _build(document, chunks_of(document), with_titles=True)


def _dropped_index(full: Document) -> PageIndex:
    return _build(full, dropped_chunks_of(full))


def _build(document: Document, chunks: Iterable[Chunk], *, with_titles: bool = False) -> PageIndex:
    language = stemming_language(document.metadata.get("language", ""))
    terms, title_terms = bytearray(), bytearray()
    rows, priors = array("i"), array("d")
    has_prose, is_index, is_json = False, False, document.format == "json"
    titled = {section.title for section in document.outline} if with_titles else set()
    with_titles = with_titles and document.format != "csv"
    for start, end, text, kind, opens in chunks:
        spend()
        own, titles = packed_terms(unescaped(text) if is_json else text, language), b""
        if opens == OPENS_TOPIC:
            has_prose = False
            if with_titles:
                above = " ".join(titles_at(document, start))
                titles = packed_terms(above, language)
                is_index = document.format == "text" and bool(_INDEX_TITLE.search(above))
        terms += own
        title_terms += titles
        rows.extend((start, end, opens, len(text), len(own), len(titles)))
        # Whatever the question, answers tend to open a paragraph or a section.
        if kind != "text":
            prior = _KIND_WEIGHTS.get(kind, _TITLE_WEIGHT)
        elif len(text) > _PROSE_CHARS and not text.lstrip().startswith("- "):
            prior = _OPENS_PARAGRAPH * (opens != IN_PARAGRAPH) + _OPENS_TOPIC * (not has_prose)
            has_prose = True
        elif titled and text.lstrip("- `").partition("\n")[0].rstrip("`") in titled:
            # An item that only repeats a title is from the page's table of contents.
            prior = _CONTENTS_WEIGHT
        else:
            prior = _ITEM_WEIGHT
        is_listing = is_index or _DOT_LEADER in text.replace(". ", ".")
        priors.append(prior + _CONTENTS_WEIGHT * is_listing)
    starts, ends, openings, lengths, term_bytes, title_bytes = np.array(rows, np.int32).reshape(-1, 6).T
    return PageIndex(
        language,
        starts.copy(),
        ends.copy(),
        openings.astype(np.int8),
        (priors + _LENGTH_WEIGHT * np.log(lengths + 50)).astype(np.float32),  # Short ones cost less room.
        term_bytes // TERM_BYTES,
        title_bytes // TERM_BYTES,
        np.frombuffer(bytes(terms), "<u4"),
        np.frombuffer(bytes(title_terms), "<u4"),
    )
