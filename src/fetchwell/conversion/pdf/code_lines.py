"""Decides which lines are code.

A monospaced font is the sign. But prose uses that font for names, and code may use another for comments.
"""

from __future__ import annotations

import re
from itertools import groupby

from fetchwell.conversion.pdf.line_text import WRAP_MARK
from fetchwell.conversion.pdf.lines import Line, runs_on_baseline
from fetchwell.conversion.pdf.spans import Span

_BEFORE_COMMENT = re.compile(r"(?:\S\s+(?:#+|//|/\*)|^##+)$")
_COMMENT_MARKS = ("#", "//", "/*")
_ARROWS = ("→", "↪")
_LIST_MARKER = re.compile(r"\W |\W?\w{1,3}[.)] ")
_LINES_ABOVE = 3
# In ems: the width from which a line may be prose that has wrapped, and how much room it may leave beyond
# what the next word needs.
_PROSE_WIDTH = 25
_SPARE_ROOM = 3
# In ems: the indent of a first line or a list item, and how far apart lines may start that count as flush.
_INDENT = 2
_FLUSH = 0.5
# In ems: the longest step from one line to the next within a block, and how much such steps may differ.
_LINE_STEP = 1.35
_LOOSE_LINE_STEP = 1.6
_STEP_DRIFT = 0.12


def set_code_fonts(spans: list[Span]) -> None:
    """Counts as monospaced what TeX prints within code in other fonts: comments, and the mark of a wrap."""
    if not any(span.text.endswith(_COMMENT_MARKS if span.font.monospaced else _ARROWS) for span in spans):
        return
    follows_code = False
    for run in runs_on_baseline(spans):
        end = next((at for at, span in enumerate(run) if not span.font.monospaced), len(run))
        code = " ".join(span.text for span in run[:end])
        has_comment = bool(_BEFORE_COMMENT.search(code)) or (follows_code and code in _COMMENT_MARKS)
        is_wrapped = follows_code and bool(WRAP_MARK.match("".join(span.text for span in run[:2])))
        for span in run[end:] if has_comment or is_wrapped else ():
            span.font = span.font._replace(monospaced=True)
        follows_code = has_comment or is_wrapped or end == len(run)


def code_flags(lines: list[Line]) -> list[bool]:
    """A line with a link or a strikeout is no code, since a fence cannot hold either."""
    flags: list[bool] = []
    for monospaced, group in groupby(lines, lambda line: line.monospaced and line.marked == line.text):
        start, count = len(flags), len(list(group))
        wrapped = _count_wrapped(lines, start, start + count) if monospaced and start else 0
        flags += [False] * wrapped + [monospaced] * (count - wrapped)
    for at in range(1, len(lines) - 1):
        if flags[at - 1] and flags[at + 1] and not flags[at]:
            flags[at] = _is_within_code(*lines[at - 1 : at + 2])
    return flags


def _count_wrapped(lines: list[Line], start: int, end: int) -> int:
    """How many of these monospaced lines only finish the sentence above them, as a long name or path does."""
    above = lines[start - 1]
    has_ended = above.text.endswith((":", "：")) or (
        above.text.endswith((".", "。", "!", "?", ";")) and not above.spans[-1].font.monospaced
    )
    shift = (lines[start].left - above.left) / above.size
    if has_ended or not -_INDENT < shift < (_INDENT if _LIST_MARKER.match(above.text) else _FLUSH):
        return 0
    prose = [line for line in lines[max(start - _LINES_ABOVE, 0) : start] if line.shared_width(above) > 0]
    margin = max((line.right for line in prose), default=above.right)
    size = max(span.size for span in above.spans)
    step = lines[start].baseline - above.baseline
    usual = above.baseline - prose[-2].baseline if len(prose) > 1 else 0
    is_in_step = abs(step - usual) < _STEP_DRIFT * size and step < _LOOSE_LINE_STEP * size
    ends_sentence = lines[start].text.endswith((".", ".)")) and step < _LOOSE_LINE_STEP * size
    if step <= 0 or not (is_in_step or ends_sentence or step < _LINE_STEP * size):
        return 0
    at = start
    while at < end and _follows(lines[at - 1], lines[at], step, first=at == start):
        if not _has_wrapped(lines[at - 1], lines[at], margin):
            # Lines that go on in step, though there was room on the one above, were broken by their author.
            return 0
        at += 1
    return at - start


def _follows(above: Line, line: Line, step: float, *, first: bool) -> bool:
    is_in_step = abs(line.baseline - above.baseline - step) < _STEP_DRIFT * line.size
    return first or (is_in_step and line.left > above.left - line.size)


def _has_wrapped(above: Line, line: Line, margin: float) -> bool:
    first_word = line.width * len(line.text.partition(" ")[0]) / len(line.text)
    is_full = margin - above.right < first_word + _SPARE_ROOM * line.size
    return is_full and above.width + first_word > _PROSE_WIDTH * above.size


def _is_within_code(above: Line, line: Line, below: Line) -> bool:
    """A line such as "[body omitted]" keeps the step of the code around it, and prose has space around it."""
    steps = line.baseline - above.baseline, below.baseline - line.baseline
    is_in_step = all(0 < step < _LINE_STEP * above.size for step in steps)
    is_inside = line.left > min(above.left, below.left) - _FLUSH * line.size
    opens_as_prose = line.spans[0].text[0].isalnum() and not line.spans[0].font.monospaced
    return is_in_step and is_inside and not opens_as_prose and line.marked == line.text
