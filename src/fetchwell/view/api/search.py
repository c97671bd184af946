"""Answers a query on a reference with the best entry, and the first lines of those that come next."""

from __future__ import annotations

import re
from dataclasses import replace

from fetchwell.core.document import Document
from fetchwell.core.results import Excerpt, Passage
from fetchwell.core.sections import Section
from fetchwell.view.api.ranking import Entries
from fetchwell.view.operations import operations_called
from fetchwell.view.region import Region, indexed
from fetchwell.view.results import CLOSING_CHARS, label, passage_at, shown, with_closing
from fetchwell.view.window import window_end

_OTHERS = 6
_OTHERS_SHARE = 0.25
_OPENING_CHARS = 240
_LONG_ENTRY_CHARS = 2_000
_REST_OF_EACH = "the rest of each entry (pass section=NAME for one)"
_FIELD_NAME = re.compile(r"(?=.*(?:[_-]|[a-z][A-Z]))[\w-]{1,200}")
"""Its parts are common words, so only the entries that have the very name count."""


def best_entries(region: Region, query: str, budget: int) -> Excerpt | None:
    """None where the query's words occur in no entry, though a passage of a long one may still have them."""
    reference = region.document
    entries = indexed(reference, Entries)
    named = [each for each in entries.sections if each.anchor == query.strip()]
    ranked = named or operations_called(reference, query) or entries.ranked(query)
    if not (ranked := [each for each in ranked if region.start <= each.offset < region.end]):
        return None
    if _FIELD_NAME.fullmatch(query.strip()):
        spelt = f"`{query.strip()}`"
        having = [
            each
            for each in ranked
            if reference.markdown.find(spelt, each.offset, each.offset + each.chars) >= 0
        ]
        ranked = having or ranked
        is_long = ranked[0].chars > min(_LONG_ENTRY_CHARS, budget // 2)
        if is_long and not named and (fields := _fields(reference, ranked, spelt, budget)):
            result = Excerpt(content=shown(fields)[:budget], offset=region.start, passages=fields)
            return with_closing(result, [_REST_OF_EACH], budget)
    others = [_opening(reference, each) for each in ranked[1 : _OTHERS + 1]]
    while len(shown(others)) > budget * _OTHERS_SHARE:
        others.pop()
    best = ranked[0]
    room = budget - min(CLOSING_CHARS, budget // 4) - len(shown(others))
    first = _passage(reference, best, best.chars)
    room -= len(label(first)) + len("\n…\n```\n\n")
    left_out = ["the rest of each entry after the first (pass section=NAME for one)"] if others else []
    if len(first.text) > room:
        first = _passage(reference, best, max(room, 1))
        left_out = [_REST_OF_EACH]
    passages = [first, *others]
    result = Excerpt(content=shown(passages)[:budget], offset=region.start, passages=passages)
    return with_closing(result, left_out, budget)


def _fields(reference: Document, entries: list[Section], spelt: str, budget: int) -> list[Passage]:
    """The item that describes a field in each of the first entries, with what is indented under it."""
    item = re.compile(rf"^( *)- {re.escape(spelt)} .*(?:\n+\1 .*)*", re.MULTILINE)
    fields = []
    for entry in entries[: _OTHERS + 1]:
        if found := item.search(reference.markdown, entry.offset, entry.offset + entry.chars):
            end = min(found.end(), found.start() + budget // 2)
            text = reference.markdown[found.start() : end]
            fields.append(passage_at(reference, found.start(), text, dropped=False, cut_at=end))
    while len(fields) > 1 and len(shown(fields)) > budget - CLOSING_CHARS:
        fields.pop()
    return fields


def _opening(reference: Document, entry: Section) -> Passage:
    """Its heading, and the first line below that."""
    text = reference.markdown[entry.offset : entry.offset + min(entry.chars, _OPENING_CHARS)]
    return _passage(reference, entry, len("\n".join(text.split("\n")[:3])), is_exact=text.count("\n") > 2)


def _passage(reference: Document, entry: Section, chars: int, *, is_exact: bool = False) -> Passage:
    end = entry.offset + chars
    if chars < entry.chars and not is_exact:
        end = window_end(reference, entry.offset, end)
    text = reference.markdown[entry.offset : end].rstrip()
    passage = passage_at(reference, entry.offset, text, dropped=False, cut_at=entry.offset + len(text))
    return replace(passage, headings=passage.headings[:-1])  # The text itself opens with the last.
