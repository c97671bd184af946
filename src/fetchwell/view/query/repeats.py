"""Recognises a chunk that says what an earlier one did, such as a line that many functions share."""

from __future__ import annotations

import re

_WORD = re.compile(r"[^\W\d_]+|\d+")
_SHARED = 0.8
_FEWEST_WORDS = 8
_NEGATIONS = frozenset(_WORD.findall("no not never n't cannot without except unless only true false"))
_MOST_COMPARED = 200


class Repeats:
    def __init__(self, question: str) -> None:
        self._asked = set(_WORD.findall(question.lower()))
        self._telling = self._asked | _NEGATIONS
        self._exact: set[tuple[str, ...]] = set()
        self._long: list[set[str]] = []

    def add(self, text: str) -> None:
        words = _WORD.findall(text.lower())
        self._exact.add(tuple(words))
        if len(words) >= _FEWEST_WORDS and len(self._long) < _MOST_COMPARED:
            self._long.append(set(words))

    def asked_words_in(self, text: str) -> int:
        return len(self._asked.intersection(_WORD.findall(text.lower())))

    def __contains__(self, text: str) -> bool:
        """Texts that differ in a number, a negation or a word of the question are never alike."""
        if not (words := _WORD.findall(text.lower())):
            return False
        if tuple(words) in self._exact:
            return True
        these = set(words)
        # Texts of very different lengths cannot share enough, and most pairs are such.
        fewest, most = _SHARED * len(these), len(these) / _SHARED + 1
        return any(
            (shared := len(these & those)) >= _SHARED * (len(these) + len(those) - shared)
            and not any(word in self._telling or word.isdigit() for word in these ^ those)
            for those in self._long
            if fewest <= len(those) <= most
        )
