"""Superscripts and subscripts, written as in TeX: without a sign, 10 to the 6th would read as 106.

Unicode's raised digits are not used. They cannot write 10^1.5 or x^y, and a program that normalises the text
turns them back into plain digits.
"""

from __future__ import annotations

import re
from itertools import islice

from turbohtml import Element

from fetchwell.conversion.html.reading.neighbours import char_before, text_after
from fetchwell.conversion.html.reading.prices import decimal_point, follows_amount
from fetchwell.conversion.html.reading.reader import Reader, Rule, has_markup
from fetchwell.conversion.html.styling.effects import LOWERED, RAISED
from fetchwell.conversion.html.styling.visibility import HIDDEN
from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.conversion.writing.escape import SLOT

_SIMPLE = lazy_pattern(r"[-+−]?(?:\d+(?:[.,]\d+)?|[^\W_]+)")
_NEEDS_NO_SIGN = lazy_pattern(r"\[[^/+]*\]|[^\w+−-]*", re.DOTALL)
_TRADEMARKS = {"TM": "™", "SM": "℠"}
_OPERAND = lazy_pattern(r"[-+−]\w(?![^\W\d])")
_ORDINAL = lazy_pattern(r"st|nd|rd|th|[èe]re?s?|[èe]mes?|re|nde|º|ª", re.IGNORECASE)
_ABBREVIATIONS = ("M-me", "M-lle", "M-gr", "D-r", "S-te")
_LAST_WORD = lazy_pattern(r"[^\W_]+$")
_ROMAN = lazy_pattern(r"[IVX]+|[ivx]{2,}")
_NOUN = lazy_pattern(r"\s(?:s\.|[^\W\d]{4})")
_MARK = lazy_pattern(r"\d{1,3}|[a-z]")
_CENTS = lazy_pattern(r"[.,]\d\d")
_SMALL_PRINT_CHARS = 40
_MAX_RUNS = 8


def shifted(sign: str, rule: Rule) -> Rule:
    """`sign` is `^` or `_`. It goes before what `rule` reads, with braces where its end would be unclear."""

    def read(reader: Reader, element: Element) -> None:
        parts, before = reader.inline.parts, char_before(reader)
        _join_runs(element)
        if sign == "^" and before and (plain := _as_plain_text(reader, element)):
            reader.note_anchors(element)
            parts.append(plain)
            return
        if element.tag not in ("sup", "sub") and element.select_one(":scope > sup, :scope > sub"):
            rule(reader, element)
            return
        if type(below := element.next_sibling) is Element and below.matches("sup + br:has(+ sub)"):
            # The break only stacks the two indices of one letter.
            reader.hints[below] = HIDDEN
        start, pieces, footnotes = len(parts), len(reader.pieces), reader.footnote_marks
        spaced_before = bool(parts) and not before
        rule(reader, element)
        if len(reader.pieces) > pieces or len(parts) <= start or reader.footnote_marks > footnotes:
            return
        read = "".join(parts[start:])
        text = read.replace(SLOT, "").strip() or (element.text.strip() if SLOT in read else "")
        if len(text) > _SMALL_PRINT_CHARS:
            parts.insert(start, " ")
            parts.append(" ")
        elif not read[:1].isspace() or not spaced_before:
            following = "" if read[-1:].isspace() else text_after(element)
            opener, closer = signs(sign, element, before, text, following)
            if opener:
                parts[start] = parts[start].lstrip()
                parts.insert(start, opener)
                parts[-1] = parts[-1].rstrip()
                parts += filter(None, (closer, " " if read[-1:].isspace() else ""))

    return read


def _join_runs(element: Element) -> None:
    """A word processor may split one exponent, as in `10<sup>-</sup><sup>3</sup>`."""
    if element.tag not in ("sup", "sub") or not len(element) or has_markup(element):
        return
    for run in islice(element.next_siblings, _MAX_RUNS):
        if type(run) is not Element or run.tag != element.tag or run.attrs or has_markup(run):
            break
        element.extend(list(run))


def if_it_is_a_mark(sign: str, rule: Rule) -> Rule:
    """For a class that is also given to whole notes and subtitles. A mark is short, and touches its word."""

    def read(reader: Reader, element: Element) -> None:
        touches = char_before(reader) not in ("", "(", "[", "#", "-", "–", "/") and not element.closest(
            "sup, sub"
        )
        is_mark = touches and _MARK.fullmatch(element.text) and not element.matches("[href^='#']")
        (shifted(sign, rule) if is_mark else rule)(reader, element)

    return read


def stacked(reader: Reader, element: Element) -> None:
    """MediaWiki's chemical formulas put a charge over a count."""
    for index, effect in zip(element.select(":scope > span"), (RAISED, LOWERED), strict=False):
        reader.hints[index] = effect
    reader.read_inline(element)


def fraction(reader: Reader, element: Element) -> None:
    if char_before(reader).isdigit() and "/" in element.text.replace("⁄", "/"):
        reader.inline.parts.append(" ")
    reader.read_inline(element)


def _as_plain_text(reader: Reader, element: Element) -> str:
    """A trademark sign or the cents of a price, which are raised only for their looks. Otherwise empty."""
    if element in reader.ancestors_of_hidden:
        return ""
    text = element.text
    if text.strip() in _TRADEMARKS:
        return text.replace(text.strip(), _TRADEMARKS[text.strip()])
    if _CENTS.fullmatch(text.strip()) and follows_amount(reader, element):
        return text
    point = decimal_point(reader, element)
    return "" if point is None else point + text.lstrip()


def numerator(reader: Reader, element: Element) -> None:
    """MediaWiki draws a fraction with styles, and hides the signs that part it from a whole number."""
    if char_before(reader).isdigit():
        reader.inline.parts.append(" ")
    _fraction_part(reader, element)


def denominator(reader: Reader, element: Element) -> None:
    if char_before(reader) not in ("/", "⁄"):
        reader.inline.parts.append("/")
    _fraction_part(reader, element)


def _fraction_part(reader: Reader, element: Element) -> None:
    if _SIMPLE.fullmatch(element.text.strip()):
        reader.read_inline(element)
        return
    reader.inline.parts.append("(")
    reader.read_inline(element)
    reader.inline.parts.append(")")


def signs(sign: str, element: Element, before: str, text: str, following: str) -> tuple[str, str]:
    """What to write on each side of the text, given the character before it and the text after."""
    runs_on = following[:1].isalnum() or (following[:1] in (".", ",") and following[1:2].isdigit())
    if _NEEDS_NO_SIGN.fullmatch(text):
        return "", ""
    # A raised number over a lowered one is a fraction.
    if (
        text.isdecimal()
        and (following[:1] if sign == "^" else before) in ("/", "⁄")
        and _is_in_fraction(element)
    ):
        return " " if sign == "^" and before.isalnum() else "", ""
    if sign == "^" and before.isalnum() and not runs_on and _is_ordinal(element, before, text, following):
        return "", ""
    simple = _SIMPLE.fullmatch(text) or text in ("+", "-", "−")
    # Without braces, 2^n-1 could be read as 2 to the power of n-1.
    runs_on = runs_on or bool(sign == "^" and before and _OPERAND.match(following))
    # With no text touching it on either side, it is only small print.
    if not before and not runs_on and (sign == "_" or not simple):
        return "", ""
    return (sign, "") if simple and not runs_on else (f"{sign}{{", "}")


def _is_in_fraction(element: Element) -> bool:
    return element.matches("sup:has(+ sub), sup + sub")


def _is_ordinal(element: Element, before: str, text: str, following: str) -> bool:
    """Whether it is an ending as in 1st. A single letter, as in French 2e, may also be an exponent."""
    if _ORDINAL.fullmatch(text) and (before.isdigit() or text == "th" or text[0] in "èÈ"):
        return True
    previous = element.previous_sibling
    word = "".join(_LAST_WORD.findall(previous.text[-12:])) if previous else before
    if f"{word}-{text}" in _ABBREVIATIONS:
        return True
    declared = element.closest("[lang]")
    language = (declared.attr("lang") or "")[:2].lower() if declared else ""
    if text in ("o", "a"):
        return (word.isdigit() or word in ("n", "N")) and language in ("es", "it", "pt", "ca")
    if text not in ("e", "es", "er", "re") or not (word.isdigit() or _ROMAN.fullmatch(word)):
        return False
    is_plain = text in ("er", "re") or (len(word) > 1 and word.isalpha())
    return is_plain or language in ("fr", "nl") or _NOUN.match(following) is not None
