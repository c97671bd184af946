"""Decides which emphasis Markdown can express, given the characters on each side of its delimiters.

A block comes as `marks`, and `segments`, the text before, between and after them.
"""

from __future__ import annotations

from unicodedata import category

from fetchwell.conversion.writing.escape import LINE_BREAK

_DELIMITERS = frozenset(("*", "**", "~~"))


def workable_emphasis(segments: list[str], marks: list[str]) -> list[str]:
    """Blanks the emphasis that Markdown cannot express, which would show as stray asterisks."""
    written = list(marks)
    opened: dict[str, tuple[int, bool]] = {}
    after_closer = False
    for index, mark in enumerate(marks):
        if mark not in _DELIMITERS:
            after_closer = False
            continue
        after_closer = after_closer and not segments[index]
        if mark not in opened:
            opened[mark] = index, not after_closer and _flanks(segments, marks, index, 1, nested=bool(opened))
            continue
        start, opens = opened.pop(mark)
        if opens and _flanks(segments, marks, index, -1):
            after_closer = True
        else:
            written[start], written[index] = _blank(segments, marks, start), _blank(segments, marks, index)
    return written


def _blank(segments: list[str], marks: list[str], index: int) -> str:
    """What is left of a delimiter: nothing, or a space where it kept two code spans apart."""
    sides = {_neighbour(segments, marks, index, step)[0] for step in (-1, 1)}
    return " " if sides == {"`"} else ""


def _flanks(segments: list[str], marks: list[str], index: int, inward: int, nested: bool = False) -> bool:
    """CommonMark's rule for the delimiter at `index`, whose text lies to the right (1) or left (-1)."""
    inner, touching = _neighbour(segments, marks, index, inward)
    outer, _ = _neighbour(segments, marks, index, -inward)
    if inner == " " or inner == outer == "`":
        return False
    if outer == " " or nested:
        return outer == " "
    return _is_punctuation(outer) or not (touching or _is_punctuation(inner))


def _neighbour(segments: list[str], marks: list[str], index: int, step: int) -> tuple[str, bool]:
    """The character beside a mark, looking past other delimiters, and whether there were any."""
    at = index
    while True:
        if segment := segments[at + (step > 0)]:
            return segment[0 if step > 0 else -1], at != index
        at += step
        if not 0 <= at < len(marks) or marks[at] == LINE_BREAK:
            return " ", False
        if marks[at] not in _DELIMITERS:
            return marks[at][0 if step > 0 else -1], at - step != index


def _is_punctuation(char: str) -> bool:
    return category(char)[0] in "PS"
