"""The words in a name, and how alike two words are."""

from __future__ import annotations

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

import numpy as np

from fetchwell.core.budget import spend
from fetchwell.view.query.terms import Stemmer
from fetchwell.view.query.word_vectors import word_vectors

_WORD = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")
_LONGEST_NAME = 100
_MOST_WORDS = 12
# Projects name the same customary file or folder in several ways.
_SYNONYMS = (
    "changelog changes history news releases releasenotes whatsnew",
    "license licence copying",
    "quickstart gettingstarted getstarted tutorial introduction intro",
    "upgrade migration",
    "errors exceptions",
    "utils helpers",
    "configuration config settings options",
    "docs documentation guide manual",
    "src lib source",
    "tests spec",
    "examples samples",
)
_SAME_MEANING = 0.8
_LEAST_COSINE = 0.6
_LEAST_SPELLING = 0.81

_stemmer = Stemmer("en")


class Stems(dict[str, str]):
    """It remembers each word's stem, as a site repeats few words in many names."""

    def __missing__(self, word: str) -> str:
        stem = word.lstrip("0") if word.isdecimal() else "".join(_stemmer.stems(word.lower())[:1])
        self[word] = stem or word
        return self[word]

    def of(self, name: str) -> tuple[str, ...]:
        return tuple(map(self.__getitem__, _WORD.findall(name[:_LONGEST_NAME])[:_MOST_WORDS]))

    def joined(self, name: str) -> str:
        """The same for `router_group`, `RouterGroup` and `routergroups`."""
        return self["".join(_WORD.findall(name[:_LONGEST_NAME])).lower()]


def letters_of(stem: str) -> str:
    """What its words start with. A stem can end in a letter that they do not have, as `retri` does."""
    return stem.removesuffix("i") or stem


def synonyms_of(stem: str, stems: Stems) -> list[str]:
    return [each for group in map(stems.of, _SYNONYMS) if stem in group for each in group]


def alike_stems(wanted: Iterable[str], stems: Stems) -> dict[str, dict[str, float]]:
    """For each wanted stem, those seen so far that say much the same, and how nearly, between 0 and 1."""
    synonyms = {stem: synonyms_of(stem, stems) for stem in wanted}
    seen, vectors = set(stems.values()), word_vectors()
    known = [stem for stem in seen if stem in vectors.numbers]
    directions = vectors.directions(np.array([vectors.numbers[stem] for stem in known], np.intp))
    table = {}
    for stem in synonyms:
        alike = {}
        if stem in vectors.numbers:
            cosines = directions @ directions[known.index(stem)]
            near = np.flatnonzero(cosines >= _LEAST_COSINE)
            alike = {known[at]: float(cosines[at]) * _SAME_MEANING for at in near}
        alike |= dict.fromkeys(synonyms[stem], _SAME_MEANING)
        for other in seen:
            spend()
            # Most stems are ruled out by this test, which is much quicker than the rest.
            if other[:1] == stem[:1] or other in stem or stem in other:
                alike[other] = max(alike.get(other, 0), _by_letters(stem, other))
        table[stem] = {other: likeness for other, likeness in alike.items() if likeness}
    return table


def _by_letters(one: str, other: str) -> float:
    short, long = sorted((one, other), key=len)
    if len(short) < 3 or short == long or short.isdecimal():
        return bool(short) and short == long
    share = len(short) / len(long)
    if long.startswith(short):  # `auth` and `authentication`. Three letters are often an accident.
        return 0.6 + 0.35 * share if len(short) > 3 else share * (share >= 0.5)
    if len(short) > 3 and short in long:  # `table` and `createtable`
        return 0.35 + 0.5 * share
    if share > 0.7 and len(set(short) ^ set(long)) <= 2:  # A slip of the keys.
        ratio = SequenceMatcher(a=short, b=long).ratio()
        if ratio >= _LEAST_SPELLING or (ratio >= 0.75 and sorted(short) == sorted(long)):
            return ratio - 0.1
    return 0
