"""Writes the day count that Excel stores for a date or time, as its number format says.

03/04/25 is March to some readers and April to others, so a whole date in figures is written 2025-04-03.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import datetime, timedelta

_MONTHS = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
]
_WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
DATE_CODE = re.compile(r"y+|e+|b+|g+|m+|d+|a{3,}|h+|s+|\[(?:h+|m+|s+)\]|am/pm|a/p", re.IGNORECASE)
_SECONDS_IN = {"h": 3600, "m": 60, "s": 1}
_SEPARATORS = ("/", "-", ".")
_YEAR_FIRST = ["yyyy", "-", "mm", "-", "dd"]


def date_writer(tokens: list[str], literal: Callable[[str], str], from_1904: bool) -> Callable[[float], str]:
    """The function raises OverflowError for a number that is no date."""
    codes = _year_first(_with_minutes_named(tokens), literal)
    # Excel takes 1900 for a leap year, so its days count from one day earlier once that February is over.
    epoch = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30)
    is_12_hour = "am/pm" in codes or "a/p" in codes
    places = min(codes.count("0"), 6)
    has_date = any(code[0] in "ymd" for code in codes if DATE_CODE.fullmatch(code))
    writers = [_writer(code, is_12_hour) or _constant(literal(code)) for code in codes]
    if places:
        writers = [writer for code, writer in zip(codes, writers, strict=True) if code != "0"]
        writers.insert(codes.index("0"), lambda moment, _: f"{moment.microsecond:06}"[:places])

    def write(days: float) -> str:
        if days < 0 and has_date:
            moment, seconds, sign = epoch + timedelta(seconds=round(days * 86_400)), 0.0, ""
        else:
            seconds, sign = round(abs(days) * 86_400, places), "-" * (days < 0)
            moment = epoch + timedelta(days=not from_1904 and 1 <= days < 60, seconds=seconds)
        return sign + "".join([writer(moment, int(seconds)) for writer in writers])

    return write


def _with_minutes_named(tokens: list[str]) -> list[str]:
    """`m` is the month, except after hours or before seconds. Minutes become `[minute]`."""
    codes = [token.lower() if DATE_CODE.fullmatch(token) else token for token in tokens]
    places = [index for index, code in enumerate(codes) if DATE_CODE.fullmatch(code)]
    units = " " + "".join(codes[index].lstrip("[")[0] for index in places) + " "
    for order, index in enumerate(places):
        if codes[index] in ("m", "mm") and (units[order] == "h" or units[order + 2] == "s"):
            codes[index] = "[minute]" if codes[index] == "m" else "[minutes]"
    # A year of an era or of the Buddhist calendar is written as the common year.
    return ["yyyy" if DATE_CODE.fullmatch(code) and code[0] in "eb" else code for code in codes]


def _year_first(codes: list[str], literal: Callable[[str], str]) -> list[str]:
    for start in range(len(codes) - 4):
        fields, between = sorted(codes[start : start + 5 : 2]), codes[start + 1 : start + 4 : 2]
        if re.fullmatch("dd? mm? y+", " ".join(fields)) and all(literal(x) in _SEPARATORS for x in between):
            return codes[:start] + _YEAR_FIRST + codes[start + 5 :]
    return codes


_Writer = Callable[[datetime, int], str]
_WRITERS: dict[str, _Writer] = {
    "yy": lambda moment, _: f"{moment.year % 100:02}",
    "yyyy": lambda moment, _: f"{moment.year:04}",
    "mmm": lambda moment, _: _MONTHS[moment.month - 1][:3],
    "mmmm": lambda moment, _: _MONTHS[moment.month - 1],
    "mmmmm": lambda moment, _: _MONTHS[moment.month - 1][0],
    "ddd": lambda moment, _: _WEEKDAYS[moment.weekday()][:3],
    "dddd": lambda moment, _: _WEEKDAYS[moment.weekday()],
    "[minute]": lambda moment, _: str(moment.minute),
    "[minutes]": lambda moment, _: f"{moment.minute:02}",
    "am/pm": lambda moment, _: "AM" if moment.hour < 12 else "PM",
    "a/p": lambda moment, _: "A" if moment.hour < 12 else "P",
}
_SYNONYMS = {"y": "yy", "yyy": "yyyy", "aaa": "ddd", "aaaa": "dddd"}
_FIELDS = {"m": "month", "d": "day", "h": "hour", "s": "second"}


def _writer(code: str, is_12_hour: bool) -> _Writer | None:
    if writer := _WRITERS.get(_SYNONYMS.get(code, code)):
        return writer
    if not DATE_CODE.fullmatch(code):
        return None
    if code[0] == "[":
        return lambda _, seconds: str(seconds // _SECONDS_IN[code[1]]).zfill(len(code) - 2)
    if code[0] == "h" and is_12_hour:
        return lambda moment, _: str(moment.hour % 12 or 12).zfill(len(code))
    if code[0] in _FIELDS and len(code) <= 2:
        return lambda moment, _: str(getattr(moment, _FIELDS[code[0]])).zfill(len(code))
    return _WRITERS.get(code[:4], _constant(""))


def _constant(text: str) -> _Writer:
    return lambda *_: text
