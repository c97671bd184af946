"""Shows a value as a number format such as `#,##0.00;(#,##0.00)` says (ISO 29500-1, 18.8.31).

A format has up to four sections: for positive numbers, negative numbers, zero and text. In a section,
`0`, `#` and `?` stand for digits, and most else is shown as it is.
"""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import groupby

from fetchwell.conversion.office.dates import DATE_CODE, date_writer

_MAX_CODE_CHARS = 255
_TOKEN = re.compile(rf'"[^"]*"?|[\\_*].|general|e[+-]|{DATE_CODE.pattern}|\[[^\]]*\]|.', re.IGNORECASE)
_CONDITION = re.compile(r"\[(<>|[<>]=?|=) ?(-?\d*\.?\d+)\]")
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_COMPARISONS |= {"=": operator.eq, "<>": operator.ne}
_PLACEHOLDERS = ("0", "#", "?")
# Enough digits for the largest number, scaled by the longest format.
_ARITHMETIC = Context(prec=1_100, rounding=ROUND_HALF_UP)
_Writer = Callable[[float], str]


class NumberFormat:
    def __init__(self, code: str, from_1904: bool) -> None:
        sections: list[list[str]] = [[]]
        for token in _TOKEN.findall(code[:_MAX_CODE_CHARS] or "General"):
            if token == ";":
                sections.append([])
            else:
                sections[-1].append(token)
        text = sections.pop() if "@" in sections[-1] or len(sections) > 3 else ["@"]
        at = text.index("@") if "@" in text else len(text)
        self.around_text = (_literals(text[:at]), _literals(text[at + 1 :])) if text else None
        """What is shown before and after a text. None where the format hides text."""
        self._sections = [
            (*_condition(sections, index), _writer(tokens, from_1904))
            for index, tokens in enumerate(sections)
        ]

    def number(self, stored: str) -> str:
        """What is not a number, or does not suit the format, is shown as it is stored."""
        try:
            value = float(stored)
            for applies, has_own_sign, write in self._sections if math.isfinite(value) else ():
                if applies(value):
                    return write(abs(value) if has_own_sign else value)
            return general(value)
        except (ValueError, ArithmeticError):
            return stored


@lru_cache(maxsize=512)
def number_format(code: str, from_1904: bool = False) -> NumberFormat:
    return NumberFormat(code, from_1904)


def general(value: float) -> str:
    """Excel keeps 15 digits. Those after them are noise, as in 0.30000000000000004."""
    text = f"{value:.15g}"
    return f"{Decimal(text):f}" if "e" in text and 1e-10 <= abs(value) < 1e15 else text.replace("e", "E")


def _condition(sections: list[list[str]], index: int) -> tuple[Callable[[float], bool], bool]:
    """Which values a section is for, and whether it shows in a way of its own that they are negative."""
    stated = [next(filter(None, map(_CONDITION.fullmatch, tokens)), None) for tokens in sections]
    if condition := stated[index]:
        comparison, bound = condition[1], float(condition[2])
    elif index == 1 and (len(sections) > 2 or not stated[0]):
        comparison, bound = "<", 0
    elif index == 0 and len(sections) > 1:
        comparison, bound = ">" if len(sections) > 2 else ">=", 0
    else:
        comparison, bound = "<", math.inf
    # Where only its colour tells a negative number from a positive one, it needs its minus sign here.
    shown = [_literals(sections[which]).replace(" ", "") for which in (0, index)]
    has_own_sign = comparison in ("<", "<=") and bound <= 0 and (index == 0 or shown[0] != shown[1])
    return lambda value: _COMPARISONS[comparison](value, bound), has_own_sign


def _literals(tokens: list[str]) -> str:
    return "".join(_literal(token) for token in tokens if token.lower() != "general")


def _literal(token: str) -> str:
    if token[0] == '"':
        return token.strip('"')
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]  # A currency, and then its locale.
    if len(token) == 1:
        return token
    # The others are an escaped character, a space of some width, a filler, and a colour or condition.
    return {"\\": token[1], "_": " ", "*": "", "[": ""}.get(token[0], token)


def _writer(tokens: list[str], from_1904: bool) -> _Writer:
    lowered = [token.lower() for token in tokens]
    if "general" in lowered:
        at = lowered.index("general")
        before, after = _literals(tokens[:at]), _literals(tokens[at + 1 :])
        return lambda value: "-" * (value < 0) + before + general(abs(value)) + after
    # The first code decides, since programs write `0.00 USD` without quoting its letters.
    codes = (token for token in tokens if token in _PLACEHOLDERS or DATE_CODE.fullmatch(token))
    if next(codes, "0") not in _PLACEHOLDERS and "#" not in tokens:
        return date_writer(tokens, _literal, from_1904)
    if not any(token in _PLACEHOLDERS for token in tokens):
        return lambda _: _literals(tokens)
    exponent = next((index for index, token in enumerate(lowered) if token in ("e+", "e-")), 0)
    if exponent:
        write = _scientific(tokens, exponent)
    elif "/" in tokens[1:] and tokens[tokens.index("/") - 1] in _PLACEHOLDERS and tokens.count("/") == 1:
        write = _fraction(tokens)
    else:
        write = _Digits(tokens).write
    zero = write(Decimal(0))

    def write_signed(value: float) -> str:
        text = write(Decimal(f"{abs(value):.15g}"))
        return f"-{text}" if value < 0 and text != zero else text

    return write_signed


class _Digits:
    """A plain decimal number, with any text that stands around and between its digits."""

    def __init__(self, tokens: list[str]) -> None:
        shape = "".join(
            "0" if token in _PLACEHOLDERS else token if token in ",." else "x" for token in tokens
        )
        self._is_grouped = bool(re.search("0,+0", shape.partition(".")[0]))
        # A comma that ends the digits divides by a thousand.
        thousands = sum(len(commas) for commas in re.findall(r"(?<=[0.]),++(?!0)", shape))
        self._scale = 2 * tokens.count("%") - 3 * thousands
        kept = [token for index, token in enumerate(tokens) if token != "," or "0" not in shape[:index]]
        point = kept.index(".") if "." in kept else len(kept)
        self._whole, self._decimals = _pieces(kept[:point])[::-1], _pieces(kept[point + 1 :])
        self._point = "." * (point < len(kept))
        whole, decimals = ("".join(run for run, _ in side) for side in (self._whole, self._decimals))
        self.width = len(whole)
        self._least = len("".join(run for run, _ in reversed(self._whole)).lstrip("#?"))
        self._least_decimals = len(decimals.rstrip("#?"))
        self.unit = Decimal(1).scaleb(-len(decimals))

    def write(self, value: Decimal) -> str:
        rounded = _ARITHMETIC.quantize(value.scaleb(self._scale), self.unit)
        whole, _, decimals = f"{rounded:f}".partition(".")
        whole = whole.lstrip("0").zfill(self._least)
        decimals = decimals.rstrip("0").ljust(self._least_decimals, "0")
        if self._is_grouped and len(whole) > 3:
            whole = f"{int(whole):0{len(whole) + (len(whole) - 1) // 3},}"
        written, places_left = "" if self.width else whole, self.width
        for run, text in self._whole:
            # The leftmost placeholders take all the digits that remain.
            places_left -= len(run)
            cut = max(len(whole) - len(run), 0) if places_left else 0
            written, whole = (whole[cut:] if run else text) + written, whole[:cut]
        written += self._point
        for run, text in self._decimals:
            written, decimals = written + decimals[: len(run)] + text, decimals[len(run) :]
        return written


def _pieces(tokens: list[str]) -> list[tuple[str, str]]:
    """Each is either a run of placeholders and no text, or no run and the text that is shown as it is."""
    groups = groupby(tokens, _PLACEHOLDERS.__contains__)
    return [("".join(group), "") if is_run else ("", _literals(list(group))) for is_run, group in groups]


def _scientific(tokens: list[str], at: int) -> Callable[[Decimal], str]:
    mantissa, power = _Digits(tokens[:at]), _Digits(tokens[at + 1 :])
    step = max(mantissa.width, 1)

    def write(value: Decimal) -> str:
        exponent = value.adjusted() // step * step if value else 0
        if _ARITHMETIC.quantize(value.scaleb(-exponent), mantissa.unit) >= 10**step:
            exponent += step
        sign = "-" if exponent < 0 else tokens[at][1].strip("-")
        return (
            mantissa.write(value.scaleb(-exponent))
            + tokens[at][0]
            + sign
            + power.write(Decimal(abs(exponent)))
        )

    return write


def _fraction(tokens: list[str]) -> Callable[[Decimal], str]:
    shape = "".join(token if token in "0123456789#?/," else "x" for token in tokens)
    parts = re.search(r"(?:([0#?,]+)x+)?[0#?]+/x*([\d#?]*)", shape)
    if not parts:
        return _Digits(tokens).write
    before, after = (_literals(part) for part in (tokens[: parts.start()], tokens[parts.end() :]))
    fixed = int(parts[2]) if parts[2].isdigit() else 0

    def write(value: Decimal) -> str:
        nearest = Fraction(value).limit_denominator(10 ** max(len(parts[2]), 1) - 1)
        denominator = fixed or nearest.denominator
        numerator = int(value * fixed + Decimal("0.5")) if fixed else nearest.numerator
        whole, numerator = divmod(numerator, denominator) if parts[1] else (0, numerator)
        words = [str(whole)] * bool(whole) + [f"{numerator}/{denominator}"] * bool(numerator)
        return before + (" ".join(words) or "0") + after

    return write
