"""Groups a page's lines, once they are in reading order, into paragraphs, list items and code."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from fetchwell.conversion.pdf.code_lines import code_flags
from fetchwell.conversion.pdf.geometry import Column, Rect, edges_around
from fetchwell.conversion.pdf.glyphs import Font
from fetchwell.conversion.pdf.line_text import RAISED, as_code, write_text
from fetchwell.conversion.pdf.lines import Line, line_of
from fetchwell.conversion.pdf.spans import Span
from fetchwell.conversion.pdf.writing_systems import UNSPACED

BULLET = re.compile(r"[•◦▪▫■□●○‣⁃∙·➢➤►▶⮚✓✔❖◆◇\ue000-\uf8ff] ?(?=\S)|[-–*] (?=\S)|–(?=“)")
NUMBER = re.compile(r"(?:\d{1,3}[.)]|\(?[a-z]\)|[a-z]\.|\(\d{1,2}\)|\[\d{1,3}\]|\(?[ivx]{2,4}[.)]) (?=\S)")
SENTENCE_END = re.compile(r"[.!?:;。！？：؟][\"'”’)\]]*(?:\^[\d,–-]+)?$")
LEADER = re.compile(r"(?: ?[.·…]){6,} ?")
CAPTION = re.compile(
    r"(?:fig(?:ure)?|tab(?:le|elle|leau|la)?|chart|graph|diagram|exhibit|listing|abbildung"
    r"|图|図|表)\.? ?[\dIVX]"
    r"|(?:sources?|notes?) ?:",
    re.IGNORECASE,
)
TICKS = ("✓", "✔", "□", "■")
FOOTNOTE_MARKS = tuple("^*∗†‡¹²³⁴⁵⁶⁷⁸⁹")
SAME_SIZE = 0.5
"""In points. Sizes of type that differ by less count as one."""
_FIRST_WORD = re.compile(rf"{UNSPACED.pattern}{{1,3}}|\S*")
_SPACES = re.compile(" {2,}")
_NOTE_NUMBER = re.compile(r"\^?(\d{1,3}) ")
_FIRST_NUMBER = re.compile(r"\W*[1ai]\W")
_NEARBY_LINES = 3

# Steps from one baseline to the next, in ems.
_SHORTEST_STEP = 0.8
_DEFAULT_STEP = 1.35
_LONGEST_STEP = 1.5
_LONGEST_STEP_IN_SENTENCE = 1.7
_DOUBLE_SPACED_STEP = 2.6
_LONGEST_STEP_IN_CODE = 4
# A step may be this many times the page's usual one, plus this many points. A browser leaves more room above
# a line that has a superscript.
_STEP_TOLERANCE = 1.15
_STEP_TOLERANCE_POINTS = 0.5
_STRETCHED_STEP = 1.35

# Gaps within a line, in ems: after the term of a glossary, between phrases, after a word that opens a running
# head, between the cells of a row, and between parts that are plainly separate. Prose never has the last.
_TERM_GAP = 0.6
_PHRASE_GAP = 0.9
_GAP_AFTER_WORD = 1.2
_CELL_GAP = 2.5
_WIDE_GAP = 3
_RUNNING_HEAD_GAP = 6
# A shorter word may be the label of a heading, such as "Part" or "IV".
_SHORT_WORD_CHARS = 4

# By what share two lines of a paragraph may differ in size, and how far that goes within a sentence.
_SIZE_DRIFT = 0.06
_SIZE_DRIFT_IN_SENTENCE = 0.2
# How many times larger than the rest of a line some of its words may be.
_MIXED_SIZES = 1.3

# In ems: how far the centres or the left edges of lines may differ and still be aligned, the least indent,
# and how far to the left a line may start and still be of the same column.
_CENTRE_DRIFT = 0.3
_EDGE_DRIFT = 0.5
_INDENT = 0.6
_OUTDENT = 5
# In ems: code that starts further right than this is in another column.
_DEEPEST_INDENT = 10
# In ems: the width from which a line is prose, and that from which it is full even if another is longer.
_PROSE_LINE = 12
_LONG_LINE = 35
# In ems: the room that may be left on a line that has wrapped. It is least after the end of a sentence, and
# most where the next line starts in lower case.
_ROOM_AFTER_SENTENCE = 1
_ROOM = 3
_ROOM_ON_LAST_LINE = 5
_ROOM_IN_SENTENCE = 8


@dataclass(slots=True, eq=False)
class Paragraph(Rect):
    """Any block of a page. It holds text and a few measures only, since a whole book's are kept at once."""

    kind: Literal["text", "code", "table", "heading", "watermark"]
    text: str
    """Its plain text, with a line feed between lines."""
    marked: str = ""
    """The same text, with the markers that `line_text` puts around links and strikeouts."""
    size: float = 0
    font: Font = Font()
    bold: bool = False
    has_wide_gaps: bool = False
    """Its words are far apart or rotated, as in a running head, a table of contents or a chart."""
    rows: list[list[str]] | None = None
    columns: Sequence[Column] = ()
    level: int = 0
    anchor: str = ""
    phrases: list[str] | None = None
    """Its lines, split at wide gaps. None where there is no such gap."""
    may_go_on: bool = False
    """It stops within a sentence, or fills its last line."""
    is_repeat: bool = False
    """It is a running head or a watermark that has been shown before, or a page number."""


def opens_with_bullet(spans: list[Span]) -> bool:
    """Dashes and ticks are left out, since in a table they are values."""
    text = " ".join(span.text for span in spans[:2])
    return bool(BULLET.match(text)) and not text.startswith(("-", "–", "*", *TICKS))


def continues_sentence(last: Paragraph, first: Paragraph) -> bool:
    is_alike = last.kind == first.kind == "text" and abs(first.size - last.size) < SAME_SIZE
    return is_alike and first.text[:1].islower() and not SENTENCE_END.search(last.text)


def paragraphs_of(lines: list[Line]) -> list[Paragraph]:
    spacing = _usual_spacing(lines)
    code = code_flags(lines)
    groups: list[list[Line]] = []
    for at, line in enumerate(lines):
        if not at or code[at] != code[at - 1]:
            is_new = True
        elif code[at]:
            is_new = _starts_code(groups[-1], line)
        else:
            is_new = _starts_paragraph(groups[-1], line, lines[at + 1 : at + _NEARBY_LINES], spacing)
        if is_new:
            groups.append([])
        groups[-1].append(line)
    is_code = dict(zip(lines, code, strict=True))
    return [_paragraph(group, is_code[group[0]]) for group in groups]


def _paragraph(lines: list[Line], is_code: bool) -> Paragraph:
    if is_code:
        code = as_code(lines)
        return Paragraph(*edges_around(lines), "code", code, size=lines[0].size, phrases=code_phrases(code))
    main = max(lines, key=lambda line: len(line.text))
    text, marked = "\n".join(line.text for line in lines), "\n".join(line.marked for line in lines)
    bold = all(line.bold for line in lines)
    last, right = lines[-1], max(line.right for line in lines)
    is_full = len(lines) > 1 and right - last.right < _ROOM_ON_LAST_LINE * last.size and last.text[-1] != ":"
    has_gaps = any(line.widest_gap > _PHRASE_GAP for line in lines)
    return Paragraph(
        *edges_around(lines),
        "text",
        text,
        text if marked == text else marked,
        main.size,
        main.font,
        bold,
        _has_wide_gaps(last),
        phrases=[phrase for line in lines for phrase in _phrases(line)] if has_gaps else None,
        may_go_on=is_full or not SENTENCE_END.search(last.text),
    )


def _phrases(line: Line) -> list[str]:
    pairs = enumerate(pairwise(line.spans), 1)
    gaps = [at for at, (left, right) in pairs if right.left - left.right > _PHRASE_GAP * line.size]
    parts = (line.spans[start:end] for start, end in pairwise([0, *gaps, len(line.spans)]))
    return [write_text(line_of(part, 0)).text for part in parts]


def code_phrases(code: str) -> list[str] | None:
    return _SPACES.split(code) if "\n" not in code and "  " in code else None


def _has_wide_gaps(line: Line) -> bool:
    first = line.spans[0]
    opens_with_word = first.text.isalpha() and len(first.text) > _SHORT_WORD_CHARS
    return (
        first.rotated
        or line.widest_gap > (_GAP_AFTER_WORD if opens_with_word else _WIDE_GAP)
        or (line.widest_gap > _PHRASE_GAP and line.spans[-1].text.isdigit())
    )


def _usual_spacing(lines: list[Line]) -> dict[int, float]:
    """For each size of type, how far apart the lines of a paragraph lie."""
    steps: dict[int, Counter[float]] = {}
    for above, line in pairwise(lines):
        step = line.baseline - above.baseline
        widest = _DOUBLE_SPACED_STEP if line.text[0].islower() or UNSPACED.match(line.text) else _LONGEST_STEP
        if _SHORTEST_STEP * line.size < step < widest * line.size and not SENTENCE_END.search(above.text):
            steps.setdefault(round(line.size), Counter())[round(step * 2) / 2] += 1
    return {size: counts.most_common(1)[0][0] for size, counts in steps.items()}


def _starts_code(block: list[Line], line: Line) -> bool:
    """An indented line goes on after more blank lines, since a block of its own would lose the indent."""
    is_indented = _INDENT < (line.left - block[0].left) / line.size < _DEEPEST_INDENT
    longest = _LONGEST_STEP_IN_CODE * (2 if is_indented else 1)
    return not 0 < line.baseline - block[-1].baseline < longest * line.size


def _starts_paragraph(
    paragraph: list[Line], line: Line, after: list[Line], spacing: dict[int, float]
) -> bool:
    above = paragraph[-1]
    if line.monospaced and line.marked == line.text:
        return False  # It was not taken for code, so it finishes the sentence above.
    has_ended = bool(SENTENCE_END.search(above.text))
    runs_on = not has_ended and line.text[0].islower()
    end, start = above.spans[-1], line.spans[0]
    # Words in another size, such as small capitals, may run over the end of a line and fill most of the next.
    if not has_ended and end.size != above.size and (end.size, end.font) == (start.size, start.font):
        runs_on = True
    if _changes_size(above, line, runs_on):
        return True
    if has_ended and _opens_with_term(line) and _opens_with_term(paragraph[0]):
        return True
    narrower, wider = sorted((above.widest_gap, line.widest_gap))
    is_row = wider > _CELL_GAP and narrower > _PHRASE_GAP
    is_row |= line.widest_gap > (_RUNNING_HEAD_GAP if runs_on else _CELL_GAP)
    if is_row or _starts_item(paragraph, line) or _starts_footnote(paragraph, line):
        return True
    if start.rotated != above.spans[0].rotated or LEADER.search(above.text):
        return True
    step = line.baseline - above.baseline
    if step < 0 or above.shared_width(line) < 0:
        # The sentence may go on at the top of the next column.
        return not (runs_on and len(paragraph) > 1 and line.left > above.left)
    usual = spacing.get(round(line.size), _DEFAULT_STEP * line.size)
    is_stretched = not has_ended and any(
        line.baseline - span.baseline > RAISED * line.size for span in line.spans
    )
    longest = usual * (_STRETCHED_STEP if is_stretched else _STEP_TOLERANCE) + _STEP_TOLERANCE_POINTS
    if step > max(longest, _LONGEST_STEP_IN_SENTENCE * line.size * runs_on):
        return True
    if runs_on and above.width > _PROSE_LINE * above.size and not _changes_style(above, line):
        is_short = above.width < _LONG_LINE * above.size
        return is_short and _has_room(paragraph, line, after, spare=_ROOM_IN_SENTENCE)
    if _changes_style(above, line) and not (runs_on and above.bold == line.bold):
        return True
    return _is_indented_anew(paragraph, line, has_ended) or _has_room(
        paragraph, line, after, spare=_ROOM_AFTER_SENTENCE if has_ended else _ROOM
    )


def _changes_size(above: Line, line: Line, runs_on: bool) -> bool:
    """Names in a smaller font may fill most of a line, so its largest type counts too."""
    drift = (_SIZE_DRIFT_IN_SENTENCE if runs_on else _SIZE_DRIFT) * above.size
    if abs(line.size - above.size) <= drift:
        return False
    one, other = (max(span.size for span in each.spans) for each in (above, line))
    return abs(one - other) > drift or one > _MIXED_SIZES * min(above.size, line.size)


def _opens_with_term(line: Line) -> bool:
    """Whether it is an entry of a glossary: a bold term, a gap, and plain text."""
    term, *rest = line.spans[:2]
    return term.font.bold and any(
        not one.font.bold and one.left - term.right > _TERM_GAP * line.size for one in rest
    )


def _starts_item(paragraph: list[Line], line: Line) -> bool:
    """A dash or a number may also just happen to open a line in the middle of a sentence."""
    if not (BULLET.match(line.text) or NUMBER.match(line.text)):
        return False
    first, above = paragraph[0], paragraph[-1]
    if line.text[0] not in "-–([" and not line.text[0].isalnum():
        return True
    is_in_list = BULLET.match(first.text) or NUMBER.match(first.text)
    margin = max(other.right for other in (*paragraph[-_NEARBY_LINES:], line))
    is_full = above.right > margin - _ROOM * line.size
    is_long = len(paragraph) > 1 or (
        above.width > _LONG_LINE * above.size and not _FIRST_NUMBER.match(line.text)
    )
    is_in_prose = is_long and is_full and abs(line.left - above.left) < _EDGE_DRIFT * line.size
    return bool(is_in_list or SENTENCE_END.search(above.text) or not is_in_prose)


def _starts_footnote(paragraph: list[Line], line: Line) -> bool:
    """It has the number after that of the footnote above, or a mark where one could start."""
    first, number = _NOTE_NUMBER.match(paragraph[0].text), _NOTE_NUMBER.match(line.text)
    if first and number:
        return int(number[1]) == int(first[1]) + 1
    if not line.text.startswith(FOOTNOTE_MARKS):
        return False
    # A sentence about C may open with an asterisk too.
    follows_sentence = line.text[0] != "*" and SENTENCE_END.search(paragraph[-1].text)
    return paragraph[0].text.startswith(FOOTNOTE_MARKS) or bool(follows_sentence)


def _changes_style(above: Line, line: Line) -> bool:
    """Whether the text turns bold or plain here. Bold words within a sentence do not count."""
    if above.spans[-1].font == line.spans[0].font:
        return False
    if above.bold != line.bold:
        return above.bold or bool(SENTENCE_END.search(above.text))
    return False


def _is_indented_anew(paragraph: list[Line], line: Line, has_ended: bool) -> bool:
    """Whether the line is indented as a first line is, or sticks out as the next item of a list does."""
    above = paragraph[-1]
    shift = (line.left - above.left) / line.size
    if abs(shift) < _INDENT or abs(line.x - above.x) < _CENTRE_DRIFT * line.size:
        return False
    if len(paragraph) == 1:
        hangs = BULLET.match(above.text) or NUMBER.match(above.text) or above.right > line.right - line.size
        return shift > 0 and has_ended and not hangs
    return has_ended or shift < 0


def _has_room(paragraph: list[Line], line: Line, after: list[Line], spare: float) -> bool:
    """Whether the line's first word would have fitted above with `spare` ems left, so the break is meant."""
    above = paragraph[-1]
    near = [*paragraph[-_NEARBY_LINES:], line]
    if not (above.bold and line.bold) and (
        above.width < _LONG_LINE * above.size or SENTENCE_END.search(above.text)
    ):
        near += [
            other
            for other in after
            if -_OUTDENT < (other.left - line.left) / line.size < 1 and other.size == line.size
        ]
    if (
        abs(line.x - above.x) < _CENTRE_DRIFT * line.size
        and abs(line.left - above.left) > _CENTRE_DRIFT * line.size
    ):
        return len(paragraph) > 1 and line.width > 2 * above.width
    word = _FIRST_WORD.match(line.text)
    needed = line.width * len(word[0] if word else "") / len(line.text)
    return max(other.right for other in near) - above.right > needed + spare * line.size
