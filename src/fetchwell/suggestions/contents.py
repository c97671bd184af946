"""Finds the files that are about what a guessed path names, for when no file has that name."""

from __future__ import annotations

import re
from collections.abc import Mapping

from fetchwell.core.budget import spend
from fetchwell.suggestions.paths import readings
from fetchwell.suggestions.words import Stems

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
    """For each file that dwells on the guessed name, how much it does, between 0 and 1."""
    if not (texts and (stems := Stems().of(readings(guess)[0][0]))):
        return {}
    # A stem can end in a letter that its word does not have, as `retri` does.
    words = [re.escape((stem.removesuffix("i") or stem).encode()) + rb"[a-z]{0,6}" for stem in stems]
    name = re.compile(rb"[ _.-]?".join(words))
    counts = {path: _mentions(name, text) for path, text in texts.items()}
    return {
        path: count / (count + _HALF_AT_MENTIONS + len(texts[path]) / _BYTES_FOR_A_MENTION)
        for path, count in counts.items()
        if count >= _LEAST_MENTIONS
    }


def _mentions(name: re.Pattern[bytes], text: bytes) -> int:
    spend()
    lower, count = text.lower(), 0
    for found in name.finditer(lower):
        spend()
        start = found.start()
        before = lower[max(start - _LOOK_BEHIND_BYTES, 0) : start].rpartition(b"\n")[2]
        if not before[-1:].isalpha() or text[start : start + 1].isupper():  # It starts a word.
            count += _MENTIONS_IN_A_DEFINITION if _HEADING_OR_DEFINITION.search(before) else 1
    return count
