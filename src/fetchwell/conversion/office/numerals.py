"""Writes a list item's number in the system that Word or PowerPoint names."""

from __future__ import annotations

from string import ascii_lowercase

_MAX_SPELLED = 3_999
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10}
_ROMAN |= {"ix": 9, "v": 5, "iv": 4, "i": 1}
_CIRCLED = "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"
_CYRILLIC = "абвгдежзиклмнопрстуфхцчшщыэюя"
# After the last letter come aa, bb and so on.
_ALPHABETS = {
    "lowerLetter": ascii_lowercase,
    "upperLetter": ascii_lowercase.upper(),
    "russianLower": _CYRILLIC,
    "russianUpper": _CYRILLIC.upper(),
    "chicago": "*†‡§",
}
# After the last sign come plain figures.
_SERIES = {
    "decimalEnclosedCircle": _CIRCLED,
    "decimalEnclosedCircleChinese": _CIRCLED,
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "ideographLegalTraditional": "壹貳參肆伍陸柒捌玖拾",
    "chineseLegalSimplified": "壹贰叁肆伍陆柒捌玖拾",
    "aiueo": "ｱｲｳｴｵｶｷｸｹｺｻｼｽｾｿﾀﾁﾂﾃﾄ",
    "aiueoFullWidth": "アイウエオカキクケコサシスセソタチツテト",
    "iroha": "ｲﾛﾊﾆﾎﾍﾄﾁﾘﾇﾙｦﾜｶﾖﾀﾚｿﾂﾈ",
    "irohaFullWidth": "イロハニホヘトチリヌルヲワカヨタレソツネ",
    "ganada": "가나다라마바사아자차카타파하",
    "chosung": "ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ",
    "hebrew1": "אבגדהוזחטי",
    "hebrew2": "אבגדהוזחטיכלמנסעפצקרשת",
    "arabicAlpha": "أبتثجحخدذرزسشصضطظعغفقكلمنهوي",
    "arabicAbjad": "أبجدهوزحطيكلمنسعفصقرشتثخذضظغ",
    "cardinalText": [
        "One",
        "Two",
        "Three",
        "Four",
        "Five",
        "Six",
        "Seven",
        "Eight",
        "Nine",
        "Ten",
        "Eleven",
        "Twelve",
    ],
    "ordinalText": [
        "First",
        "Second",
        "Third",
        "Fourth",
        "Fifth",
        "Sixth",
        "Seventh",
        "Eighth",
        "Ninth",
        "Tenth",
        "Eleventh",
        "Twelfth",
    ],
}
_PATTERNS = {"none": "", "decimalZero": "{:02}", "decimalEnclosedParen": "({})", "numberInDash": "- {} -"}
_PATTERNS |= {"decimalEnclosedFullstop": "{}.", "hex": "{:X}"}
_HAN_DIGITS = ("", *"一二三四五六七八九")


def numeral(number: int, system: str) -> str:
    """In a system that is not known here, the number is written in figures."""
    if 0 < number <= _MAX_SPELLED:
        if letters := _ALPHABETS.get(system):
            repeats, index = divmod(number - 1, len(letters))
            return letters[index] * (repeats + 1)
        if number <= len(series := _SERIES.get(system, "")):
            return series[number - 1]
        if system.endswith("Roman"):
            return _roman(number).upper() if system == "upperRoman" else _roman(number)
        if system == "ordinal":
            endings = {} if 11 <= number % 100 <= 13 else {1: "st", 2: "nd", 3: "rd"}
            return f"{number}{endings.get(number % 10, 'th')}"
        if system.startswith(("chineseCounting", "japaneseCounting", "taiwaneseCounting")) and number < 100:
            tens, units = divmod(number, 10)
            return _HAN_DIGITS[tens] * (tens > 1) + "十" * (tens > 0) + _HAN_DIGITS[units]
    return _PATTERNS.get(system, "{}").format(number)


def _roman(number: int) -> str:
    written = ""
    for letters, value in _ROMAN.items():
        repeats, number = divmod(number, value)
        written += letters * repeats
    return written
