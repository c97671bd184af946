"""Finds the context of a chunk: the other chunks that it needs in order to be understood alone."""

from __future__ import annotations

import re
from itertools import takewhile

from fetchwell.core.document import Document
from fetchwell.core.markup import without_link_targets
from fetchwell.view.query.code_names import is_name
from fetchwell.view.query.corpus import Corpus
from fetchwell.view.query.labels import label_at
from fetchwell.view.region import DATA, indexed
from fetchwell.view.tables import row_at

_LEADS_ON = re.compile(r"[:：][*_]*\s*\n[>\s]*\Z")
# A short line is one chunk with the first item.
_LEADS_TO_LIST = re.compile(rf"{_LEADS_ON.pattern}|[:：][*_]*\n+(?:[-*+•]|1[.)]) ")
_REFERS_BACK = re.compile(r"(?:This|That|These|Those|It|They|So|However|Otherwise|Instead|But)\b")
_FRAGMENT_CHARS = 20
_NAME_CHARS = 100
_FRAGMENT_REACH = 400
_EXPLANATION_CHARS = 600
_SHORT_REST_CHARS = 150
_FURTHEST_LEAD_IN = 40
_FURTHEST_DESCRIPTION = 3
_SENTENCE_WORDS = 5
_ALONE = re.compile(r"(?:\A|(?<=\n\n))\s*+(?:\d[\d.]*+\s++)?[`*]*+([^\s`*]++)[`*]*+\r?\n\r?\n")
_FOOTNOTE_MARK = re.compile(r"\[\^([\w-]{1,40})\](?!:)")
_FOOTNOTE = re.compile(r"\n\[\^([\w-]{1,40})\]:.*")


def context_of(corpus: Corpus, chunk: int, reach: int) -> list[int]:
    """`reach` is about how many characters of what a colon leads to are wanted."""
    before = [
        *_label(corpus, chunk),
        *_signature(corpus, chunk),
        *_header(corpus, chunk),
        *_lead_in(corpus, chunk),
    ]
    return [
        *before,
        *_antecedent(corpus, chunk, reach),
        *_continuation(corpus, chunk, reach),
        *_explanation(corpus, chunk, reach),
        *description_of(corpus, chunk, reach),
        *_rest_of_list(corpus, chunk),
        *_footnotes(corpus, chunk, reach),
    ]


def _antecedent(corpus: Corpus, chunk: int, reach: int) -> list[int]:
    """What an opening "This" refers to, or the text that a paragraph of a word or two belongs to."""
    text, block = corpus.text(chunk), corpus.block(chunk)
    if (block and block.kind != "text") or corpus.indexed_text(chunk).document.format in DATA:
        return []
    if corpus.joins(chunk):
        return [chunk - 1] if _REFERS_BACK.match(text) else []
    if not block or block.end - block.start > _FRAGMENT_CHARS or corpus.is_in_list(chunk):
        return []
    if block.depth > 1:
        return _outer_definition(corpus, chunk, block.depth - 2)
    first, chars = chunk, 0
    while corpus.follows(first) and corpus.topics[first - 1] == corpus.topics[chunk]:
        if (chars := chars + len(corpus.text(first - 1))) > min(reach, _FRAGMENT_REACH):
            break
        first -= 1
    return list(range(first, chunk))


def _outer_definition(corpus: Corpus, chunk: int, depth: int) -> list[int]:
    """The term at this depth that encloses the chunk, and its text up to the first term inside it."""
    for term in range(chunk - 1, chunk - _FURTHEST_LEAD_IN, -1):
        if not corpus.follows(term + 1):
            break
        if (block := corpus.block(term)) and block.depth <= depth:
            body = list(takewhile(lambda each: not corpus.is_title(each), range(term + 1, chunk)))
            return [term, *body] if sum(len(corpus.text(each)) for each in body) <= _FRAGMENT_REACH else []
    return []


def _rest_of_list(corpus: Corpus, chunk: int) -> list[int]:
    """A list often ends with the general case, so the rest of it comes too where that is short."""
    last, chars = chunk, 0
    while corpus.list_goes_on(last):
        last += 1
        if (chars := chars + len(corpus.text(last))) > _SHORT_REST_CHARS:
            return []
    return list(range(chunk + 1, last + 1))


def _label(corpus: Corpus, chunk: int) -> list[int]:
    """Text under a label describes what that names, which no heading shows."""
    label = label_at(corpus.indexed_text(chunk).document, corpus.span(chunk)[0])
    found = corpus.chunk_at(chunk, label.start) if label else None
    return [] if found is None else [found]


def _signature(corpus: Corpus, chunk: int) -> list[int]:
    """A definition's title may be only its first line, so the code after it can open amid its parameters."""
    is_source = corpus.indexed_text(chunk).document.format == "text"
    if not (is_source and corpus.follows(chunk)) or corpus.is_title(chunk):
        return []
    block = corpus.block(chunk - 1)
    return [chunk - 1] if block and block.title and block.depth else []


def _footnotes(corpus: Corpus, chunk: int, reach: int) -> list[int]:
    """The opening of each footnote that the chunk refers to."""
    chunks: list[int] = []
    for mark in _FOOTNOTE_MARK.findall(corpus.text(chunk)):
        if note := indexed(corpus.indexed_text(chunk).document, _footnotes_by_mark).get(mark):
            first, last = (corpus.chunk_at(chunk, at) for at in (note[0], min(note[1], note[0] + reach) - 1))
            chunks += range(first, last + 1) if first is not None and last is not None else []
    return chunks


def _footnotes_by_mark(document: Document) -> dict[str, tuple[int, int]]:
    return {note[1]: (note.start() + 1, note.end()) for note in _FOOTNOTE.finditer(document.markdown)}


def _header(corpus: Corpus, chunk: int) -> list[int]:
    """A row needs its table's header, and a part of a long row needs the row's first cell."""
    place = row_at(corpus.indexed_text(chunk).document, corpus.span(chunk)[0])
    if not place or not place.is_under_header:
        return []
    wanted = (place.header[0], place.row[0])
    return [each for offset in wanted if (each := corpus.chunk_at(chunk, offset)) is not None]


def _lead_in(corpus: Corpus, chunk: int) -> list[int]:
    """An item can mean its opposite without the line above the list, such as "Not supported:"."""
    if not corpus.is_in_list(chunk):
        return []
    for earlier in range(chunk - 1, chunk - _FURTHEST_LEAD_IN, -1):
        if not corpus.follows(earlier + 1):
            break
        if not corpus.is_in_list(earlier):
            return [earlier] if _LEADS_TO_LIST.search(corpus.text(earlier)) else []
    return []


def _terms(corpus: Corpus, first: int, reach: int) -> list[int]:
    """The terms of a list of definitions, if one starts at this chunk. A short reach gets the first."""
    if not (opening := corpus.block(first)) or opening.kind != "definition":
        return []
    if reach < _FRAGMENT_REACH:
        return [first]
    terms, chars = [], 0
    for chunk in takewhile(corpus.follows, range(first, first + _FURTHEST_LEAD_IN)):
        block = corpus.block(chunk)
        if block and block.depth > opening.depth:
            continue
        if not block or block.kind != "definition" or (chars := chars + len(corpus.text(chunk))) > reach:
            break
        terms.append(chunk)
    return terms


def _explanation(corpus: Corpus, chunk: int, reach: int) -> list[int]:
    """A line of syntax says little without the paragraph after it, which need not repeat its symbols."""
    block = corpus.block(chunk)
    if not block or block.kind != "code" or block.end - block.start > _NAME_CHARS or reach < _FRAGMENT_REACH:
        return []
    last, chars = chunk, 0
    while corpus.follows(last + 1) and corpus.topics[last + 1] == corpus.topics[chunk]:
        chars += len(corpus.text(last + 1))
        if chars > min(reach, _EXPLANATION_CHARS) or not (last == chunk or corpus.joins(last + 1)):
            break
        last += 1
    return list(range(chunk + 1, last + 1))


def description_of(corpus: Corpus, chunk: int, reach: int) -> list[int]:
    """A name that stands alone is a title in all but markup, so it needs the first sentence below it."""
    block, text = corpus.block(chunk), without_link_targets(corpus.text(chunk))
    if (block and block.kind != "text") or len(text) > _NAME_CHARS:
        return []
    if not any(map(is_name, _ALONE.findall(text))):
        return []
    chars = 0
    for last in takewhile(corpus.follows, range(chunk + 1, chunk + _FURTHEST_DESCRIPTION + 1)):
        text = without_link_targets(corpus.text(last))
        if corpus.is_title(last) or (chars := chars + len(text)) > reach:
            break
        if len(text.split()) >= _SENTENCE_WORDS:
            return list(range(chunk + 1, last + 1))
    return []


def _continuation(corpus: Corpus, chunk: int, reach: int) -> list[int]:
    """The sentence after a title or a question, or the code, table or list that a closing colon leads to."""
    first = chunk + 1
    if not corpus.follows(first):
        return []
    if corpus.is_title(first):
        return _terms(corpus, first, reach) if _LEADS_ON.search(corpus.text(chunk)) else []
    if (
        corpus.is_title(chunk)
        or _label(corpus, chunk) == [chunk]
        or corpus.text(chunk).rstrip().endswith("?")
    ):
        return [first]
    block, following = corpus.block(chunk), corpus.block(first)
    if block and following and block != following and block.kind == following.kind == "text":
        # A price or a date often stands in a tiny paragraph under the name that it belongs to.
        is_name = len(without_link_targets(corpus.text(chunk))) <= _NAME_CHARS
        if is_name and following.end - following.start <= _FRAGMENT_CHARS and not corpus.is_in_list(first):
            return [first]
    if (block and block.kind == "code") or not _LEADS_ON.search(corpus.text(chunk)):
        return []
    block, is_list = corpus.block(first), corpus.is_in_list(first)
    last, chars = first, len(corpus.text(first))
    while corpus.follows(last + 1):
        is_whole = block and block.kind in ("code", "table") and corpus.block(last + 1) == block
        chars += len(corpus.text(last + 1))
        if chars > reach or not (is_whole or (is_list and corpus.is_in_list(last + 1))):
            break
        last += 1
    return list(range(first, last + 1))
