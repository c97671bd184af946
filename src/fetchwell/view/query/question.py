"""Reads a query: one phrasing of a question, or several with `|` between them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

from fetchwell.view.query.code_names import as_listed, is_name
from fetchwell.view.query.terms import is_known, is_unspaced, terms_of

MAX_QUERY_CHARS = 1_000
_MAX_PHRASINGS = 8
_MAX_TERMS = 64
# A bar is the subject, and separates nothing, where it is part of a symbol, quoted, or spoken of.
_SEPARATOR = re.compile(
    r"""(?<![|>?`'"])(?<!\bthe )(?<!\bdoes )\|(?![|=&>`'"]| (?:operator|symbol|character)\b)|(?<=\w\?)\|"""
)
_BARE_SYMBOL = re.compile(r"""(?<!\S)["']?([^\w\s`"'()]{2,4}|[@%^~|&*])["']?(?!\S)""")
_NUMBERED = re.compile(r"[A-Za-z]++\d[A-Za-z\d]*+")
_FUNCTION_WORDS = """
    a about an and any are as at be by can could did do does for from has have how i if in into is it its me
    my of on or should so than that the then there this to was what when where which who why will with
    would you 什么 为什 怎么 怎样 如何 哪里 哪个 哪些 吗 呢
"""
_FUNCTION_WORD_WEIGHT = 0.3
_UNSPACED_WEIGHT = 0.4
"""A Chinese word comes as its characters and pairs, which together would drown a name beside it."""


class Question:
    def __init__(self, query: str, languages: Sequence[str]) -> None:
        self.phrasings = phrasings_of(query)
        self.terms = [
            list(dict.fromkeys(term for language in languages for term in terms_of(phrasing, language)))
            for phrasing in (_BARE_SYMBOL.sub(r"`\1`", each) for each in self.phrasings)
        ]
        """Of each phrasing."""
        counts = Counter(term for terms in self.terms for term in terms)
        # A term that several phrasings share is the subject, so it weighs the square root of their number.
        self.weights = {term: _weight(term) * count**0.5 for term, count in counts.most_common(_MAX_TERMS)}
        self.known_share = sum(map(is_known, counts)) / max(len(counts), 1)
        """The share of its terms that have a word vector."""


def phrasings_of(query: str) -> list[str]:
    phrasings = _SEPARATOR.split(query[:MAX_QUERY_CHARS], _MAX_PHRASINGS - 1)
    return [each for each in phrasings if each.strip()] or [query]


def name_in(query: str) -> str:
    """The query's one token, if that is spelt as code or as a model's number is."""
    token = as_listed(query)
    return token if is_name(token) or _NUMBERED.fullmatch(token) else ""


@cache
def function_words() -> frozenset[int]:
    return frozenset(terms_of(_FUNCTION_WORDS, "en"))


def _weight(term: int) -> float:
    weight = _UNSPACED_WEIGHT if is_unspaced(term) else 1.0
    return weight * _FUNCTION_WORD_WEIGHT if term in function_words() else weight
