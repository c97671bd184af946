"""Writes the runs of one paragraph as Markdown, for Word, PowerPoint and Excel alike."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from fetchwell.conversion.exponents import exponent_marks
from fetchwell.conversion.writing.escape import SLOT, escape_text, one_line, without_invisible

RAISED, LOWERED = "superscript", "subscript"
MONOSPACED = re.compile(r"Courier|Consolas|Menlo|Monaco|Lucida Console| Mono\b| Code\b")
_NESTING = ("link", "struck", "emphasis")
# With only a space between them, 12 and 500 in two tabbed columns would read as one number.
_TAB_BETWEEN_NUMBERS = re.compile(r"(?<=\d) *\t[ \t]*(?=\d)")
# Chinese and Japanese have no spaces, so emphasis there always touches a letter.
_PART_OF_WORD = re.compile(r"[^\W\u2e80-\ud7ff]")


class Style(NamedTuple):
    link: str = ""
    struck: bool = False
    bold: bool = False
    italic: bool = False
    position: str = ""

    @property
    def emphasis(self) -> str:
        return "**" * self.bold + "*" * self.italic


PLAIN = Style()


class Span(NamedTuple):
    text: str
    """A line feed is a line break. Whatever stands between two SLOTs is Markdown, and is not escaped."""
    style: Style = PLAIN


def markup(markdown: str) -> str:
    return f"{SLOT}{markdown}{SLOT}"


def write_spans(spans: Iterable[Span]) -> str:
    """The Markdown, with a line feed for each line break."""
    runs = groupby((span for span in spans if span.text), attrgetter("style"))
    joined = [Span("".join(span.text for span in run), style) for style, run in runs]
    return write_text(_nested(_with_positions_marked(joined), 0, "", ""))


def write_text(text: str) -> str:
    if "\t" in text:
        text = _TAB_BETWEEN_NUMBERS.sub(markup("\t"), text)
    if SLOT not in text:
        return escape_text(_tidied(text))
    pieces = text.split(SLOT)
    pieces[::2] = escape_text(_tidied(SLOT.join(pieces[::2]))).split(SLOT)
    return without_invisible("".join(pieces))


def as_typed(spans: list[Span]) -> str | None:
    """The text for a fence. None if some of it is struck out, linked or raised, which a fence cannot show."""
    if any(style.struck or style.link or style.position or SLOT in text for text, style in spans):
        return None
    return without_invisible("".join(span.text for span in spans))


def _tidied(text: str) -> str:
    return "\n".join(filter(None, map(one_line, text.split("\n")))) if "\n" in text else one_line(text)


def _with_positions_marked(spans: list[Span]) -> list[Span]:
    """Without a mark, 10 to the 6th would read as 106."""
    groups = [list(group) for _, group in groupby(spans, attrgetter("style.position"))]
    for index, group in enumerate(groups[1:], 1):
        position, text = group[0].style.position, "".join(span.text for span in group)
        before = groups[index - 1][-1].text[-1]
        # A raised number that follows nothing is a note's own number, as a rule.
        if position not in (RAISED, LOWERED) or before.isspace() or SLOT in text or text[0].isspace():
            continue
        following = groups[index + 1][0].text if index + 1 < len(groups) and not text[-1].isspace() else ""
        opening, closing = exponent_marks(text.strip(), following)
        if position == LOWERED:
            # Everyone writes CO2, but 101 in base 2 is not 1012.
            if text.strip().isdigit() and not before.isdigit():
                continue
            opening = opening.replace("^", "_")
        group[0] = group[0]._replace(text=opening + group[0].text)
        last = group[-1].text.rstrip()
        group[-1] = group[-1]._replace(text=last + closing + group[-1].text[len(last) :])
        # Emphasis of its own would come between the mark and the text.
        base = groups[index - 1][-1].style
        group[:] = [Span(text, style._replace(bold=base.bold, italic=base.italic)) for text, style in group]
    return [span for group in groups for span in group]


def _nested(spans: list[Span], depth: int, before: str, after: str) -> str:
    """Marks the feature at `depth`, and those inside it. `before` and `after` are the characters around."""
    if depth == len(_NESTING) or (len(spans) == 1 and spans[0].style == PLAIN):
        return "".join(span.text for span in spans)
    feature = _NESTING[depth]
    groups = [(value, list(group)) for value, group in groupby(spans, attrgetter(f"style.{feature}"))]
    written = [""]
    for index, (value, group) in enumerate(groups):
        left = groups[index - 1][1][-1].text[-1] if index else before
        right = groups[index + 1][1][0].text[0] if index + 1 < len(groups) else after
        text = _nested(group, depth + 1, left, right)
        if value and (words := text.strip()):
            leading, _, trailing = text.partition(words)
            left, right = leading or left, trailing or right
            if feature == "link":
                # An exclamation mark before the bracket would make the link an image.
                words = markup(" [" if left == "!" else "[") + words + markup(f"]({value})")
            elif feature == "struck":
                words = markup("~~") + words + markup("~~")
            # Emphasis would split a word or a number, and two that touch cannot be told apart.
            elif not _PART_OF_WORD.search(left + right) and (leading or not written[-1].endswith(f"*{SLOT}")):
                words = markup(value) + words + markup(value)
            text = leading + words + trailing
        written.append(text)
    return "".join(written)
