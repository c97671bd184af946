"""Writes the text of a line from its spans: spaces, exponents, links, direction, and the indents of code."""

from __future__ import annotations

import re
from itertools import groupby, pairwise
from operator import itemgetter

from fetchwell.conversion.exponents import has_operator
from fetchwell.conversion.pdf import writing_systems
from fetchwell.conversion.pdf.lines import SCRIPT_SCALE, Line
from fetchwell.conversion.pdf.spans import STRUCK_OUT, WORD_GAP, Span

# Until it is written as Markdown, a link is its text and its address between these three characters.
LINK_START, LINK_MIDDLE, LINK_END = "\ufdd0", "\ufdd1", "\ufdd2"
MARKED_LINK = re.compile(f"{LINK_START}([^{LINK_MIDDLE}]*){LINK_MIDDLE}([^{LINK_END}]*){LINK_END}")
_NOT_TEXT = re.compile("[\x00-\x1f\x7f-\x9f\u200b\ufdd0-\ufdef\ufffe\uffff\U000e0000-\U000e007f]")
# TeX's bitmap fonts have no names for their glyphs, and keep their ligatures at these codes.
_TEX_LIGATURES = {
    first + place: letters
    for first in (0x0B, 0x1B)
    for place, letters in enumerate(("ff", "fi", "fl", "ffi", "ffl"))
}
_FOOTNOTE_MARK = re.compile(r"\d{1,3}|[a-z]|[ivx]{2,4}")
WRAP_MARK = re.compile("[,˓] ?→|↪")
"""Sphinx and minted put this before the rest of a line of code that was too long, and ␣ for a space there."""
_WRAP = re.compile(f"(␣?)\n *(?:{WRAP_MARK.pattern}) *")
_FRACTION = re.compile(r"\d+ [/⁄] \d+")
RAISED = 0.2
"""In ems. A superscript lies at least this far above the baseline."""
_ORDINAL_ENDINGS = ("st", "nd", "rd", "th")

# In ems: a subscript lies at least this far under the baseline, and an exponent ends at a gap this wide.
_LOWERED = 0.08
_EXPONENT_GAP = 0.5
# A character of code is at least this many ems wide, and a step of this many lines leaves a blank one.
_NARROWEST_ADVANCE = 0.4
_BLANK_LINE_STEP = 1.6
_MAX_SPACES = 200


def write_text(line: Line, page_is_right_to_left: bool = False) -> Line:
    """Fills in the line's text, once its spans are final."""
    pieces: list[tuple[str, str]] = [("^", "")] if _opens_with_footnote_mark(line) else []
    previous = None
    exponent_end = 0
    for at, span in enumerate(line.spans):
        between = _between(previous, span, line) if previous else ""
        if between == "^" and _is_slanted_fraction(line.spans[at : at + 3]):
            between = " "
        if between == "^" and at >= exponent_end and (length := _length_in_braces(line.spans, at)):
            between, exponent_end = "^{", at + length
        if previous and between:
            pieces.append((between, span.link if span.link == previous.link else ""))
        if previous and span.left - previous.right > line.widest_gap * line.size:
            line.widest_gap = (span.left - previous.right) / line.size
        pieces.append((_visible(span) + "}" * (at + 1 == exponent_end), span.link))
        previous = span
    text = "".join(map(itemgetter(0), pieces))
    if not text.isascii() and writing_systems.RIGHT_TO_LEFT.search(text):
        links = [link for piece, link in pieces for _ in piece]
        order = writing_systems.reading_order(
            text, page_is_right_to_left or writing_systems.reads_right_to_left(text)
        )
        text = writing_systems.with_brackets_facing_in("".join(text[place] for place in order))
        pieces = list(zip(text, (links[place] for place in order), strict=True))
    line.text = line.marked = writing_systems.as_typed(text).strip()
    if any(map(itemgetter(1), pieces)):
        runs = ((link, "".join(map(itemgetter(0), run))) for link, run in groupby(pieces, itemgetter(1)))
        line.marked = "".join(_marked(writing_systems.as_typed(words), link) for link, words in runs).strip()
    return line


def _opens_with_footnote_mark(line: Line) -> bool:
    spans = line.spans
    return (
        len(spans) > 1
        and _is_raised_before(spans[0], spans[1])
        and bool(_FOOTNOTE_MARK.fullmatch(spans[0].text))
    )


def _is_raised_before(mark: Span, span: Span) -> bool:
    return mark.size < SCRIPT_SCALE * span.size and span.baseline - mark.baseline > RAISED * span.size


def _is_slanted_fraction(spans: list[Span]) -> bool:
    """A raised number, a slash and a lowered number."""
    is_fraction = _FRACTION.fullmatch(" ".join(span.text for span in spans))
    return bool(is_fraction) and len(spans) == 3 and spans[2].size < SCRIPT_SCALE * spans[1].size


def _length_in_braces(spans: list[Span], start: int) -> int:
    """The number of spans in an exponent that needs braces, as 2^{n+1} does, or else 0."""
    base, end = spans[start - 1], start + 1
    while end < len(spans) and base.baseline - spans[end].baseline > RAISED * base.size:
        if spans[end].left - spans[end - 1].right > _EXPONENT_GAP * base.size:
            break
        end += 1
    return end - start if has_operator("".join(span.text for span in spans[start:end])) else 0


def _marked(words: str, link: str) -> str:
    if not (link and words):
        return words
    target = STRUCK_OUT * link.startswith(STRUCK_OUT) + _NOT_TEXT.sub("", link)
    return f"{LINK_START}{words}{LINK_MIDDLE}{target}{LINK_END}"


def printable(text: str) -> str:
    return writing_systems.as_typed(_NOT_TEXT.sub("", text)).strip()


def _visible(span: Span) -> str:
    if span.text.isprintable():
        return span.text
    return _NOT_TEXT.sub("", span.text if span.font.name else span.text.translate(_TEX_LIGATURES))


def _between(previous: Span, span: Span, line: Line) -> str:
    """A space, or the sign that keeps 10 to the 6th from reading as 106."""
    gap = (span.left - previous.right) / line.size
    if span.size < SCRIPT_SCALE * previous.size and gap < WORD_GAP:
        rise = (previous.baseline - span.baseline) / previous.size
        if (
            rise > RAISED
            and span.text not in _ORDINAL_ENDINGS
            and (span.text[0].isalnum() or span.text[0] in "-−–+")
        ):
            return "^"
        if rise < -_LOWERED:
            is_index = previous.font.mathematical or (previous.text[-1] + span.text[0]).isdigit()
            return "_" if is_index else ""
    if span.size < SCRIPT_SCALE * line.size and gap < 0 and previous.baseline < line.baseline < span.baseline:
        return "_"
    # A footnote's number stands raised before its text.
    follows_mark = _is_raised_before(previous, span)
    if follows_mark and (previous.text[-1].isdigit() or span.text[0].isupper()) and span.text[0].isalnum():
        return " "
    return " " if (gap > WORD_GAP if span.spaced is None else span.spaced) else ""


def as_code(lines: list[Line]) -> str:
    """Lines in a monospaced font, with the spaces and blank lines that put each span back in its place."""
    # A line's later spans may be a comment in another font.
    firsts = (line.spans[0] for line in lines)
    longest = max(firsts, key=lambda span: (span.font.monospaced, len(span.text)))
    advance = max(longest.width / len(longest.text), _NARROWEST_ADVANCE * longest.size)
    margin = min(line.left for line in lines)
    pitch = max(min((b.baseline - a.baseline for a, b in pairwise(lines)), default=0), longest.size)
    written = []
    for line, above in zip(lines, [lines[0], *lines], strict=False):
        text, edge = "\n" * (line.baseline - above.baseline > _BLANK_LINE_STEP * pitch), margin
        for span in line.spans:
            spaces = min(round((span.left - edge) / advance), _MAX_SPACES)
            text += " " * max(spaces, bool(span.spaced and span is not line.spans[0])) + _visible(span)
            edge = span.right
        written.append(line.text if writing_systems.RIGHT_TO_LEFT.search(text) else text)
    return writing_systems.as_typed(_WRAP.sub(lambda wrap: " " * len(wrap[1]), "\n".join(written)))
