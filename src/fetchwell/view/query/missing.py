"""Finds the words of a query that occur nowhere in what was searched, and says so."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from fetchwell.core.budget import spend
from fetchwell.core.errors import Note
from fetchwell.view.contents import headings_at
from fetchwell.view.query.code_names import (
    as_listed,
    as_read,
    bare,
    is_hyphenated,
    is_name,
    mentions,
    nearest_names,
    parts_of,
)
from fetchwell.view.query.index import PageIndex
from fetchwell.view.query.question import MAX_QUERY_CHARS, function_words, phrasings_of
from fetchwell.view.query.terms import is_unspaced, terms_of
from fetchwell.view.region import Region

_WORD = re.compile(r"[^\W\d]\w{2,60}")
_ASKING_WORDS = """anyone anything cannot doesn don explain get give happen happens isn just know make
    mean means need our please really show someone something tell thing things want way ways were
    whether whose your"""
_FLAG_PREFIX = re.compile(r"^(?:--(?:no-)?|-[A-Za-z](?:no-)?)")
_MOST_NAMED = 12
_OWNER_CHARS = 1_000
"""How far from a member its owner may be named."""


class Searched(NamedTuple):
    """What a query was put to."""

    regions: Sequence[Region]
    """The part of it whose text is at hand."""
    indexes: Sequence[PageIndex]
    """Of that part."""
    unopened: Sequence[PageIndex]
    """Of the rest."""
    extent: str
    """In words, such as "the page's 900 characters"."""
    is_everything: bool


class Missing(NamedTuple):
    notes: list[Note]
    reply: str = ""
    """The whole reply, where the query is only a name and no passage can be about it."""
    nearest: Sequence[str] = ()
    """The names that the reply offers."""


def missing_from(searched: Searched, query: str) -> Missing:
    tokens = [bare(token) for each in phrasings_of(query[:MAX_QUERY_CHARS]) for token in each.split()]
    names = [token for token in dict.fromkeys(tokens) if is_name(token)]
    words = [word for token in tokens if token not in names for word in _WORD.findall(token)]
    absent = [name for name in names if not _has_name(searched, name)]
    absent += _absent_words(list(dict.fromkeys(words)), [*searched.indexes, *searched.unopened])
    absent += [flag for flag in _absent_flags(searched, tokens) if not any(each in flag for each in absent)]
    if not absent:
        return Missing([])
    said = f"These words of the query occur nowhere in {searched.extent}:"
    note = Note("words_missing", said, ", ".join(absent[:_MOST_NAMED]))
    if tokens != absent or len(tokens) > 1 or not names or _may_be_member(searched.regions, names[0]):
        return Missing([note])
    no_match = [Note("no_match", "Everything was searched, and nothing has this name.")]
    nearest = nearest_names(names[0], [region.document for region in searched.regions])
    offer = f"The nearest names are {', '.join(nearest)}." if nearest else "No name is near it."
    reply = f"{names[0]} does not occur in {searched.extent}. {offer}"
    return Missing([note, *no_match * searched.is_everything], reply, nearest)


def _absent_words(words: list[str], indexes: Sequence[PageIndex]) -> list[str]:
    """A word occurs if its stem does."""
    languages = {index.language for index in indexes} or {"en"}
    stems = {
        word: [term for language in languages for term in terms_of(word, language)[:1]]
        for word in words
        if word.lower() not in _ASKING_WORDS.split()
    }
    terms = np.concatenate([np.zeros(0, "<u4"), *(index.terms for index in indexes)])
    return [
        word
        for word, own in stems.items()
        if not any(is_unspaced(term) or term in function_words() or (terms == term).any() for term in own)
    ]


def _absent_flags(searched: Searched, tokens: list[str]) -> list[str]:
    """A flag that does not exist is usually made of words that do. A manual may list only its opposite."""
    flags = [as_listed(token) for token in tokens if token.startswith("--") or len(tokens) == 1]
    return [
        flag
        for flag in filter(is_hyphenated, list(dict.fromkeys(flags))[:_MOST_NAMED])
        if not _has_name(searched, flag.lstrip("-")) and not _has_name(searched, _FLAG_PREFIX.sub("", flag))
    ]


def _has_name(searched: Searched, name: str) -> bool:
    texts = [region.document.markdown[region.start : region.end] for region in searched.regions]
    if _is_in(chain(texts, map(as_read, texts)), name):
        return True
    # A source file has `Pump.prime` as a definition inside another, and may never spell it so.
    anchors = (
        section.anchor
        for region in searched.regions
        for section in region.document.outline
        if region.start <= section.offset < region.end
    )
    if ".".join(parts_of(name)) in anchors:
        return True
    words = " ".join(parts_of(name)).replace("-", " ")
    return any(_has_run(index, terms_of(words, index.language)) for index in searched.unopened)


def _is_in(texts: Iterable[str], name: str) -> bool:
    return any(next(mentions(name, text), None) is not None for text in texts)


def _has_run(index: PageIndex, terms: list[int]) -> bool:
    spend()
    return np.array(terms, "<u4").tobytes() in index.terms.tobytes()


def _may_be_member(regions: Sequence[Region], name: str) -> bool:
    """A manual may describe `Response.json` as `r.json()`, or as `json` under the title Response.

    A query may in turn start from a variable or an alias of its own, as `df.merge` does.
    """
    *owners, member = parts_of(name)
    texts = (region.document.markdown[region.start : region.end] for region in regions)
    is_variable = len(owners) == 1 and owners[0][:1].islower()
    is_variable = is_variable and not _is_in(texts, owners[0])
    for region in regions if owners else ():
        document = region.document
        for at in mentions(member, text := document.markdown[region.start : region.end]):
            after = text[at + len(member) : at + len(member) + 1]
            if is_name(member) or after in ("(", "`") or text.endswith((".", "`", "**", "# "), 0, at):
                around = text[max(at - _OWNER_CHARS, 0) : at + _OWNER_CHARS]
                titles = [document.title, *headings_at(document, region.start + at)]
                if is_variable or owners[-1].lower() in " ".join([around, *titles]).lower():
                    return True
    return False
