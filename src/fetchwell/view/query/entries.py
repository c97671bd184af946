"""Answers a query that is the name of an entry, such as a function or an option, with that entry."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace

from fetchwell.core.document import Document
from fetchwell.core.markup import without_link_targets
from fetchwell.core.results import Passage
from fetchwell.core.sections import Section
from fetchwell.view.names import sections_called
from fetchwell.view.query.chunks import text_between
from fetchwell.view.query.code_names import as_listed, is_name, mentions, parts_of
from fetchwell.view.query.labels import labels_of
from fetchwell.view.region import Region, block_at
from fetchwell.view.results import label, passage_at
from fetchwell.view.window import window_end

MOST_ENTRIES = 3
_TOKEN = re.compile(r"[\w$@-][\w.:-]{0,200}(?:\(\))?")
_LEAST_WORDS = 4
"""An entry with fewer than this below its title says less than a passage elsewhere may."""


def entries_named(region: Region, query: str) -> list[Region]:
    """There are none where the name is that of many, as ranking then does better."""
    if not _TOKEN.fullmatch(name := as_listed(query)):
        return []
    document = region.document
    sections = [each for each in document.outline if region.start <= each.offset < region.end]
    anchors = (name, ".".join(parts_of(name)))
    named = [each for each in sections if each.anchor in anchors and _is_titled(document, each, name)]
    for found in () if named else sections_called(sections, name):
        if named := [each for each in found if _is_titled(document, each, name)]:
            break
    spans = [(each.offset, each.offset + each.chars) for each in named] or _labelled(region, name)
    # Terms that share one definition, and entries inside another, come once.
    spans = [span for at, span in enumerate(spans) if not any(span[0] < end for _, end in spans[:at])]
    if len(spans) > (1 if name.isalpha() and not is_name(name) else MOST_ENTRIES):
        return []
    entries = [Region(document, start, min(end, region.end)) for start, end in spans]
    return entries if any(map(_says_something, entries)) else []


def entry_passages(entries: Sequence[Region], room: int) -> list[Passage]:
    """One for each, within `room` together. The short ones leave what they do not need to the long ones."""
    passages = {}
    for count, entry in enumerate(sorted(entries, key=lambda each: each.chars)):
        above = label(passage_at(entry.document, entry.start, "", dropped=False))
        frame = len(above) + len("\n…\n```\n\n")
        passages[entry] = _opening(entry, max(room // (len(entries) - count) - frame, 1))
        room -= frame + len(passages[entry].text)
    return [passages[entry] for entry in entries]


def left_out_of(name: str, entries: Sequence[Region], documents: Sequence[Document]) -> int:
    """How many lines outside the entries mention the name."""
    count = 0
    for document in documents:
        edges = sorted(at for each in entries if each.document is document for at in (each.start, each.end))
        text = document.markdown
        places = (at for at in mentions(as_listed(name), text) if not bisect_right(edges, at) % 2)
        count += len({text.rfind("\n", 0, at) for at in places})
    return count


def _is_titled(document: Document, section: Section, name: str) -> bool:
    """A plain word can be any heading, so it names only what the page sets apart as a term or as code."""
    if not re.search(rf"(?<!\w){re.escape(parts_of(name)[-1])}(?!\w)", section.title.replace("[no-]", "")):
        return False
    block = block_at(document, section.offset)
    if is_name(name) or not name.isalpha() or not block:
        return True
    is_source = document.format == "text" and block.depth > 0
    return block.kind == "definition" or is_source or "`" in document.markdown[block.start : block.end]


def _labelled(region: Region, name: str) -> list[tuple[int, int]]:
    opening = re.compile(rf"[\W_]*{re.escape(name)}(?![\w.-]| \w)")
    text = region.document.markdown
    return [
        (each.start, each.reach)
        for each in labels_of(region.document)
        if region.start <= each.start < region.end
        and opening.match(without_link_targets(text[each.start : each.end]))
    ]


def _says_something(entry: Region) -> bool:
    text = entry.document.markdown[entry.start : min(entry.end, entry.start + 2_000)]
    return len(text.partition("\n")[2].split()) >= _LEAST_WORDS


def _opening(entry: Region, chars: int) -> Passage:
    document = entry.document
    end = entry.end if entry.chars <= chars else window_end(document, entry.start, entry.start + chars)
    # Link targets are left out block by block, as those in code are part of it.
    edges = [block.start for block in document.blocks if entry.start < block.start < end]
    stretches = zip([entry.start, *edges], [*edges, end], strict=True)
    text = "".join(text_between(document, *stretch) for stretch in stretches).rstrip()
    last = entry.start + len(document.markdown[entry.start : end].rstrip())
    passage = passage_at(document, entry.start, text, dropped=False, cut_at=last)
    return replace(passage, cut_after=end < entry.end)
