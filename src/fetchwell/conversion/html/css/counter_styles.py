"""The marks of a numbered list, for each value of `list-style-type` that gives letters or signs.

A system that only has other shapes for the ten digits is written in ours.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

_LATIN = "abcdefghijklmnopqrstuvwxyz"
_HIRAGANA = "あいうえおかきくけこさしすせそたちつてとなにぬねのはひふへほまみむめもやゆよらりるれろわゐゑをん"
_KATAKANA = "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヰヱヲン"
_IROHA = "いろはにほへとちりぬるをわかよたれそつねならむうゐのおくやまけふこえてあさきゆめみしゑひもせす"
_CHINESE = "一二三四五六七八九"
_ROMAN = (
    (1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"), (40, "xl"),
    (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i"),
)  # fmt: skip


def mark_of(number: int, numbering: str) -> str:
    """A number that is beyond the system's range is written in digits, as a browser writes it."""
    return (NUMBERINGS[numbering](number) if number > 0 and numbering in NUMBERINGS else "") or str(number)


def _letters(alphabet: str, number: int) -> str:
    mark = ""
    while number:
        number, index = divmod(number - 1, len(alphabet))
        mark = alphabet[index] + mark
    return mark


def _roman(number: int) -> str:
    if number >= 4000:
        return ""
    mark = ""
    for value, letters in _ROMAN:
        count, number = divmod(number, value)
        mark += letters * count
    return mark


def _tens_and_ones(ones: str, tens: list[str], number: int) -> str:
    """For a system with a sign for each ten and each unit. Only its marks below 100 are known here."""
    return ["", *tens][number // 10] + ["", *ones][number % 10] if number < 100 else ""


def _hebrew(number: int) -> str:
    """15 and 16 are written as 9 + 6 and 9 + 7."""
    return {15: "טו", 16: "טז"}.get(number) or _tens_and_ones("אבגדהוזחט", list("יכלמנסעפצ"), number)


_SYSTEMS: dict[str, Callable[[int], str]] = {
    "lower-alpha lower-latin": partial(_letters, _LATIN),
    "upper-alpha upper-latin": partial(_letters, _LATIN.upper()),
    "lower-roman": _roman,
    "upper-roman": lambda number: _roman(number).upper(),
    "lower-greek": partial(_letters, "αβγδεζηθικλμνξοπρστυφχψω"),
    "hiragana": partial(_letters, _HIRAGANA),
    "katakana": partial(_letters, _KATAKANA),
    "hiragana-iroha": partial(_letters, _IROHA),
    "katakana-iroha": lambda number: _letters(_IROHA, number).translate(str.maketrans(_HIRAGANA, _KATAKANA)),
    "hangul": partial(_letters, "가나다라마바사아자차카타파하"),
    "hangul-consonant": partial(_letters, "ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ"),
    "cjk-heavenly-stem": lambda number: "甲乙丙丁戊己庚辛壬癸"[number - 1 : number],
    "cjk-ideographic simp-chinese-informal trad-chinese-informal japanese-informal": partial(
        _tens_and_ones, _CHINESE, [f"{digit}十" for digit in ("", *_CHINESE[1:])]
    ),
    "hebrew": _hebrew,
}
NUMBERINGS = {name: system for names, system in _SYSTEMS.items() for name in names.split()}
