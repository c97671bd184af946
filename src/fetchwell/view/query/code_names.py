"""Recognises a name that is spelt as code, finds it in a text, and finds names that are spelt like it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from fetchwell.core.budget import spend
from fetchwell.core.document import Document
from fetchwell.core.markup import without_link_targets

_TOKEN = re.compile(r"[$@]?(?!\d)\w++(?:(?:\.|::|-)\w++)*+(?:\(\))?", re.ASCII)
_SPELT_AS_CODE = re.compile(r"\w\w\.[A-Za-z]|\.[A-Za-z]{2}|::|_|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}|\(\)")
_QUALIFIER = re.compile(r"\.|::")
_IN_WORD = re.compile(r"[^\W_]_?\Z", re.ASCII)
_LONGEST_NAME = 200
_NEAREST = 5
_LEAST_LIKENESS = 0.55
_MOST_COMPARED = 20_000


def bare(token: str) -> str:
    """Without the quotation marks and punctuation that a sentence puts around it."""
    return token.strip().rstrip("?.,;").strip("`'\"")


def is_name(token: str) -> bool:
    """Whether it is one token that is dotted, or has `::`, `_`, camelCase or `()`."""
    return len(token) <= _LONGEST_NAME and bool(_TOKEN.fullmatch(token) and _SPELT_AS_CODE.search(token))


def parts_of(name: str) -> list[str]:
    return _QUALIFIER.split(name.removesuffix("()"))


def mentions(name: str, text: str) -> Iterator[int]:
    """The offsets at which the whole name stands, in any case, and whatever Markdown puts inside it."""
    spelt = (re.escape(part).replace("_", r"\\?_") for part in parts_of(name))
    for match in re.finditer(r"[`*]*(?:\.|::|#|->)[`*]*".join(spelt) + r"(?!\\?_?[^\W_])", text, re.I | re.A):
        spend()
        if name[0] in "$@" or not _IN_WORD.search(text, max(match.start() - 2, 0), match.start()):
            yield match.start()


def nearest_names(name: str, documents: Iterable[Document]) -> list[str]:
    import difflib

    names: dict[str, str] = {}
    for document in documents:
        spend()
        anchors = (section.anchor for section in document.outline)
        tokens = dict.fromkeys([*_TOKEN.findall(without_link_targets(document.markdown)), *anchors])
        for token in filter(is_name, tokens):
            names.setdefault(token.lower().removesuffix("()"), token)
    wanted = name.lower().removesuffix("()")
    # Comparing is slow, so it is kept for the names that share three letters in a row with this one.
    last = parts_of(wanted)[-1]
    shares = re.compile("|".join(re.escape(last[at : at + 3]) for at in range(max(len(last) - 2, 1))))
    likely = list(islice(filter(shares.search, names), _MOST_COMPARED))
    return [names[each] for each in difflib.get_close_matches(wanted, likely, _NEAREST, _LEAST_LIKENESS)]
