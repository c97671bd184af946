"""Recognises what manuals use in place of markup: prose in a code block, and a line that acts as a title."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from fetchwell.core.blocks import Block
from fetchwell.core.budget import spend
from fetchwell.core.document import Document
from fetchwell.view.region import block_at, indexed

_ONE_ROW = re.compile(r".*+\n.*+\s*+")
_BOLD_OPENING = re.compile(r"\*\*(?:\[[^\]\n]++\]\(|[^*:\n]++\*\*(?!\s?:))")
_BARE_FENCE = re.compile(r"`{3,}\n")
_HANGING_TERM = re.compile(
    r"""\n\r?\n(?P<term>
        (?P<indent>[ ]{0,16}+) (?![-*+o•#][ ] | \(?\w{1,3}[.)][ ]) \S.{0,100}+  # It is no item of a list.
        (?:\n(?P=indent)\S.{0,100}+){0,5}+                                   # Other spellings
    ) (?=\n(?P=indent)[ ]{2,16}+(?P<opening>\(?[A-Za-z][a-z ]))""",
    re.VERBOSE,
)
_SAMPLE_CHARS = 400
_COMMON_WORD = re.compile(r" (?i:the|an?|of|to|is|are|be|it|this|that|by|which|will|when|can|may)\b")
_CODE_MARK = re.compile(r"[{}=$]|;\n|\n\s*(?:#|//|/?\*|-- |>>>)")
_WORDS_PER_COMMON_WORD = 10
_WORDS_PER_CODE_MARK = 30
_FURTHEST_TABLE_LABEL = 12
"""In blocks. A table of one row may be no label at all, so it does not govern a whole section."""


class Label(NamedTuple):
    """The line that names an option, and the end of the text that describes it."""

    start: int
    end: int
    reach: int


def is_prose(document: Document, block: Block) -> bool:
    """Whether a code block holds sentences, as in a manual that was plain text before it was HTML."""
    if block.kind != "code" or not (fence := _BARE_FENCE.match(document.markdown, block.start)):
        return False
    sample = document.markdown[fence.end() - 1 : min(block.end, fence.end() + _SAMPLE_CHARS)]
    words = len(sample.split())
    return (
        (". " in sample or ".\n" in sample)
        and len(_COMMON_WORD.findall(sample)) * _WORDS_PER_COMMON_WORD >= words
        and len(_CODE_MARK.findall(sample)) * _WORDS_PER_CODE_MARK < words
    )


def labels_of(document: Document) -> list[Label]:
    return indexed(document, _labels)


def label_at(document: Document, offset: int) -> Label | None:
    labels = labels_of(document)
    position = bisect_right(labels, offset, key=attrgetter("start")) - 1
    return labels[position] if position >= 0 and offset < labels[position].reach else None


def _labels(document: Document) -> list[Label]:
    blocks = document.blocks
    if document.format == "text":
        # Only a source file has definitions, and its indentation means something else.
        return [] if any(block.depth for block in blocks) else list(_hanging_terms(document))
    places = [at for at, pair in enumerate(pairwise([*blocks, *blocks[-1:]])) if _is_label(document, *pair)]
    labels = []
    for place, following in pairwise([*places, len(blocks)]):
        spend()
        stop = min(following, place + _FURTHEST_TABLE_LABEL) if blocks[place].kind == "table" else following
        stop = next((at for at in range(place + 1, stop) if blocks[at].title), stop)
        reach = blocks[stop].start if stop < len(blocks) else len(document.markdown)
        labels.append(Label(blocks[place].start, blocks[place].end, reach))
    return labels


def _hanging_terms(document: Document) -> Iterator[Label]:
    """A manual in plain text sets an option on a line of its own, and indents what describes it."""
    text = document.markdown
    for term in _HANGING_TERM.finditer(text):
        spend()
        start, end = term.span("term")
        is_sentence = len(_COMMON_WORD.findall(term["term"])) > 1 or term["term"].rstrip()[-1] in ":,{"
        # A line that runs on in small letters is wrapped text, unless it follows a flag.
        runs_on = term["opening"][0].islower() and not term["term"].lstrip().startswith("-")
        if is_sentence or runs_on or any(block_at(document, at) for at in (start, end - 1)):
            continue
        if _COMMON_WORD.search(text, end, end + _SAMPLE_CHARS):
            outdented = re.compile(rf"\n {{0,{len(term['indent'])}}}\S").search(text, end)
            yield Label(start, end, outdented.start() + 1 if outdented else len(text))


def _is_label(document: Document, block: Block, following: Block) -> bool:
    """A table of one row, or a line that opens in bold above preformatted prose."""
    text = document.markdown
    if block.kind == "table":
        # A row of links is a page's navigation.
        return bool(_ONE_ROW.fullmatch(text, block.start, block.end)) and text.count("](", *block[1:3]) <= 1
    is_bold = following.kind == "code" and block.kind == "text" and _BOLD_OPENING.match(text, block.start)
    return bool(is_bold) and is_prose(document, following)
