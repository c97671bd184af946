"""Tells a page that was edited from one that something else has taken the place of. It does no I/O."""

from __future__ import annotations

import re
import string
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TypeVar

from fetchwell.core.budget import spend
from fetchwell.core.markup import without_link_targets

T = TypeVar("T")
Shingle = tuple[str, ...]
"""Three words in a row, or all the words of a shorter line."""

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_WORD = re.compile(r"[^\W\u2e80-\u9fff]+|\w")
_TITLE_LINE = re.compile(r"^# .*", re.MULTILINE)
_VOLATILE = re.compile(r"\d|[a-z][A-Z]")
_OUTAGE_NOTICE = re.compile(
    r"(down for|closed for|under|undergoing|scheduled) maintenance|maintenance (mode|in progress)"
    r"|(temporarily|service|currently) (unavailable|offline)|be (right )?back (soon|shortly)|be right back"
    r"|establishing a database connection|domain (is|may be) for sale",
    re.IGNORECASE,
)
_LONGEST_NOTICE = 1_000
_MOST_SHINGLES_IN_NOTICE = 150
_MOST_SHINGLES_IN_SHORT_NOTICE = 30
_FEW_SHINGLES = 10
_COMPARED_CHARS = 200_000
_LEAST_KEPT_SHARE = 0.5
_SHORTEST_NONCE = 8
_MOST_LEFT_WHEN_THINNED = 0.75
_BOILERPLATE_SAMPLE = 5


def sample_of(pages: Sequence[T]) -> Sequence[T]:
    """Enough of them to show their boilerplate."""
    return pages[:: max(len(pages) // _BOILERPLATE_SAMPLE, 1)]


def boilerplate_of(texts: Iterable[str]) -> frozenset[Shingle]:
    """What occurs in more than one of these pages. A maintenance page in the site's layout has it too."""
    counts = Counter(shingle for text in texts for shingle in _shingles(text))
    return frozenset(shingle for shingle, count in counts.items() if count > 1)


def is_revision(old: str, new: str, boilerplate: frozenset[Shingle]) -> bool:
    """Whether the new text keeps at least half of what was particular to the old."""
    if old == new:
        return True
    body = _shingles(_TITLE_LINE.sub("", old, count=1))
    own = body - boilerplate or _shingles(old) - boilerplate or body
    return len(own & _shingles(new)) >= _LEAST_KEPT_SHARE * len(own)


def may_be_notice(old: str, new: str, boilerplate: frozenset[Shingle], *, has_new_title: bool) -> bool:
    """Whether a few lines stand under another title, or where there was much more. No language is assumed."""
    before, after = (len(_shingles(text) - boilerplate) for text in (old, new))
    if has_new_title and after <= _MOST_SHINGLES_IN_SHORT_NOTICE:
        return True
    return after <= _MOST_SHINGLES_IN_NOTICE and before > _FEW_SHINGLES + 2 * after


def thinned_among(edits: Sequence[tuple[str, str]], boilerplate: frozenset[Shingle]) -> list[bool]:
    """For each pair of a page's old and new text, whether it now has much less to say that is its own.

    That is so where it is cut short, or where an error or an offer that others show too stands in its place.
    """
    shared = boilerplate | boilerplate_of(new for _, new in sample_of(edits))
    sizes = ((len(_shingles(old) - shared), len(_shingles(new) - shared)) for old, new in edits)
    return [after < min(_MOST_LEFT_WHEN_THINNED * before, before - _FEW_SHINGLES) for before, after in sizes]


def _is_outage_notice(text: str) -> bool:
    return len(text) <= _LONGEST_NOTICE and bool(_OUTAGE_NOTICE.search(text))


def placeholders_among(rewrites: Sequence[tuple[str, str]]) -> list[bool]:
    """For each pair of a page's old and new text, whether the new only stands in for the page.

    It does if it announces an outage, or says the same as another page now does. Such a page often shows
    the address that was asked for, the time or a request's id, so those do not make two texts differ.
    """
    texts = [_words(_TITLE_LINE.sub("", new, count=1)) for _, new in rewrites]
    counts = Counter(word for words in texts for word in words)
    statements = []
    for (old, _), words in zip(rewrites, texts, strict=True):
        spend()
        unshared = {word for word in words if counts[word] == 1}
        lasting = {word for word in words if not _VOLATILE.search(word)}
        novel = (unshared & lasting) - (old_words := _words(old))
        if len(novel) == 1 and len(min(novel)) >= _SHORTEST_NONCE:
            lasting -= novel
        statements.append(hash(frozenset(lasting | (unshared & old_words))))
    repeats = Counter(statements)
    return [
        repeats[statement] > 1 or _is_outage_notice(new)
        for statement, (_, new) in zip(statements, rewrites, strict=True)
    ]


def _shingles(text: str) -> set[Shingle]:
    found: set[Shingle] = set()
    for line in without_link_targets(text[:_COMPARED_CHARS]).lower().split("\n"):
        spend()
        if words := _WORD.findall(line):
            found.update(zip(words, words[1:], words[2:], strict=False) if words[2:] else [tuple(words)])
    return found


def _words(text: str) -> set[str]:
    """Addresses are left out."""
    spend()
    words = set(without_link_targets(text[:_COMPARED_CHARS]).split())
    return {word.strip(string.punctuation) for word in words if "/" not in word}
