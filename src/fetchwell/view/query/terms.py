"""Reduces text to the terms by which a query and a passage are compared.

A term is a 32-bit number that depends on nothing but the word, so the indexes of different pages need no
common dictionary. Terms travel as packed bytes, which join faster than lists and which numpy reads in place.
"""

from __future__ import annotations

import re
import threading
import unicodedata
from functools import cache
from zlib import crc32

import numpy as np
import snowballstemmer
from numpy.typing import NDArray

from fetchwell.view.query.word_vectors import word_vectors

TERM_BYTES = 4
# From the lowest numbers: unspaced characters, stems with a vector, all other stems, unspaced pairs.
FIRST_KNOWN = 0x1_0000
_FIRST_HASHED = 0x2_0000
_FIRST_PAIR = 0x0E00_0000

# Thai, Lao, kana, Han and Hangul: spaces do not set their words apart, so characters and pairs stand in.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
_WORD = re.compile(r"\w+")
_ASCII_GAPS = bytes(code if code > 127 or _WORD.match(chr(code)) else ord(" ") for code in range(256))
_HYPHENATED = re.compile(r"\b(\w++)[-\u2010]\n[ \t]*+(\w+)")
_MARKS = "-!#$%&+/:;<=>?@^|~"
# The class of the first character comes first, so that a search skips quickly over all others.
_SYMBOL = re.compile(
    rf"""[{_MARKS}*.](?:
        (?<=[\s`*\[("'|][-/]) -?[A-Za-z][\w-]{{0,40}}+(?![/.]\w)  # -q, --dry-run, /Zp
      | (?<=`.) [{_MARKS}*.]{{0,3}}+(?=`)                         # Any symbol that is marked as code.
      | (?<=[{_MARKS}])(?<![{_MARKS}].) [{_MARKS}]{{1,3}}+(?![{_MARKS}])
    )""",
    re.VERBOSE,
)
_IDENTIFIER_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_ACCENT = re.compile("[\u0300-\u036f]")
_LANGUAGES = """ar:arabic ca:catalan da:danish de:german el:greek en:english es:spanish et:estonian eu:basque
fi:finnish fr:french ga:irish hi:hindi hu:hungarian hy:armenian id:indonesian it:italian lt:lithuanian
nb:norwegian ne:nepali nl:dutch no:norwegian pt:portuguese ro:romanian ru:russian sr:serbian sv:swedish
ta:tamil tr:turkish yi:yiddish"""
_STEMMERS = dict(pair.split(":") for pair in _LANGUAGES.split())
_WORDS_REMEMBERED = 30_000
_LONGEST_REMEMBERED = 64


def stemming_language(declared: str) -> str:
    return declared[:2].lower() if declared[:2].lower() in _STEMMERS else "en"


def is_unspaced(term: int) -> bool:
    return term < FIRST_KNOWN or term >= _FIRST_PAIR


def is_known(term: int) -> bool:
    return FIRST_KNOWN <= term < _FIRST_HASHED


def known_numbers(terms: NDArray[np.uint32]) -> NDArray[np.intp]:
    """Each term's number among the word vectors, or -1."""
    return np.where((terms >= FIRST_KNOWN) & (terms < _FIRST_HASHED), terms.astype(np.intp) - FIRST_KNOWN, -1)


def packed_terms(text: str, language: str) -> bytes:
    if "-\n" in text or "\u2010\n" in text:
        text = " ".join([text, *map("".join, _HYPHENATED.findall(unicodedata.normalize("NFKC", text)))])
    runs = text.encode(errors="replace").translate(_ASCII_GAPS).split()
    words = b"".join(map(vocabulary(language).__getitem__, runs))
    return words + b"".join(map(_hashed, symbols_in(f" {text}")))


def symbols_in(text: str) -> list[str]:
    """Operators and flags. They count exactly as they are spelt, beside any words in them."""
    return _SYMBOL.findall(text.replace("\\", ""))


def terms_of(text: str, language: str) -> list[int]:
    packed = packed_terms(text, language)
    return [
        int.from_bytes(packed[at : at + TERM_BYTES], "little") for at in range(0, len(packed), TERM_BYTES)
    ]


class Vocabulary(dict[bytes, bytes]):
    """The packed terms of the UTF-8 between two ASCII spaces or marks, which is nearly always one word."""

    def __init__(self, language: str) -> None:
        self._stemmer = Stemmer(language)

    def __missing__(self, run: bytes) -> bytes:
        if run.isascii():
            packed = self._stemmer.packed(run.decode())
        else:
            words = _WORD.findall(unicodedata.normalize("NFKC", run.decode()))
            packed = b"".join(map(self._stemmer.packed, words))
        if len(self) >= _WORDS_REMEMBERED:
            self.clear()
        if len(run) <= _LONGEST_REMEMBERED:
            self[run] = packed
        return packed


@cache
def vocabulary(language: str) -> Vocabulary:
    """Words are remembered from page to page."""
    return Vocabulary(language)


class Stemmer(threading.local):
    """A stemmer has state, so each thread gets its own."""

    def __init__(self, language: str) -> None:
        self._stemmer = snowballstemmer.stemmer(_STEMMERS[language])
        # The vocabulary already remembers words, and the C stemmer's own cache only slows it down.
        self._stemmer.maxCacheSize = 0

    def packed(self, word: str) -> bytes:
        if word.isascii():
            if word.isdigit() or (word.isalpha() and word[1:].islower()):
                return packed_stem(self._stemmer.stemWord(word.lower()))
            # A name also counts as it is spelt, or IFS would be no more than a plural of "if".
            parts = self.stems(word)
            is_name = len(parts) > 1 or (word.isupper() and len(word) > 1)
            return b"".join(map(packed_stem, parts)) + _hashed(f"`{word.lower().strip('_')}`") * is_name
        # Alternately spaced and unspaced runs. The pattern is slow to compile, and most pages never need it.
        runs = re.split(f"([{_UNSPACED}]+)", word)
        stems = (stem for run in runs[::2] if run for stem in self.stems(run))
        return b"".join([*map(packed_stem, stems), *map(_characters_and_pairs, runs[1::2])])

    def stems(self, word: str) -> list[str]:
        """`readFileSync` and `read_file_sync` count as a whole, and as read, file and sync."""
        parts = _IDENTIFIER_PART.findall(word) if word.isascii() else []
        words = [word.replace("_", ""), *parts] if len(parts) > 1 else parts or [word]
        stems: list[str] = self._stemmer.stemWords([each.casefold() for each in words])
        return stems if word.isascii() else [_ACCENT.sub("", unicodedata.normalize("NFD", stems[0]))]


def packed_stem(stem: str) -> bytes:
    if (number := word_vectors().numbers.get(stem)) is not None:
        return (FIRST_KNOWN + number).to_bytes(TERM_BYTES, "little")
    return _hashed(stem)


def _hashed(spelling: str) -> bytes:
    term = _FIRST_HASHED + crc32(spelling.encode()) % (_FIRST_PAIR - _FIRST_HASHED)
    return term.to_bytes(TERM_BYTES, "little")


def _characters_and_pairs(run: str) -> bytes:
    """These characters take two bytes in UTF-16, so any four bytes there are a pair's number."""
    units = run.encode("utf-16-le")
    from_first, from_second = units[: len(run) // 2 * 4], units[2 : 2 + (len(run) - 1) // 2 * 4]
    return run.encode("utf-32-le") + from_first + from_second
