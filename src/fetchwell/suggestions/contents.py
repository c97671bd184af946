"""Finds the files that are about what a guessed path names, for when no file has that name."""

from __future__ import annotations

import re
from collections.abc import Mapping

from fetchwell.core.budget import spend
from fetchwell.suggestions.paths import readings
from fetchwell.suggestions.words import Stems, letters_of

_HEADING_OR_DEFINITION = re.compile(
    rb"^(?:#+|title:) |\b(?:class|def|func|function|fn|struct|enum|trait|interface|type|mod) "
)
_LOOK_BEHIND_BYTES = 60
_MENTIONS_IN_A_DEFINITION = 10
_LEAST_MENTIONS = 3
_HALF_AT_MENTIONS = 12
_BYTES_FOR_A_MENTION = 5_000
"""A long file mentions many things by the way, so it needs this much more to reach the same score."""


def scores_by_content(guess: str, texts: Mapping[str, bytes]) -> dict[str, float]:
    """For each file that dwells on the guessed name, how much it does, between 0 and 1.

    The words that a file's own name has are not sought: for `docx_backend`, `word_backend` needs `docx`.
    """
    stems, scores = Stems(), {}
    wanted = stems.of(readings(guess)[0][0])
    for path, text in texts.items():
        own = stems.of(readings(path)[0][0])
        missing = [stem for stem in wanted if stem not in own]
        if missing and (count := _mentions(missing, text)) >= _LEAST_MENTIONS:
            scores[path] = count / (count + _HALF_AT_MENTIONS + len(text) / _BYTES_FOR_A_MENTION)
    return scores


def _mentions(stems: list[str], text: bytes) -> int:
    spend()
    name = rb"[a-z]{0,6}[ _.-]?".join(re.escape(letters_of(stem).encode()) for stem in stems)
    lower, count = text.lower(), 0
    for found in re.finditer(name, lower):
        spend()
        start = found.start()
        before = lower[max(start - _LOOK_BEHIND_BYTES, 0) : start].rpartition(b"\n")[2]
        if not before[-1:].isalpha() or text[start : start + 1].isupper():  # It starts a word.
            count += _MENTIONS_IN_A_DEFINITION if _HEADING_OR_DEFINITION.search(before) else 1
    return count
