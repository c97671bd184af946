"""Says how much of a page's text was left out, and names the largest parts that are not site boilerplate."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import compress, groupby
from typing import NamedTuple

from fetchwell.conversion.html.boilerplate_words import DIALOGS, HEADERS, MASTHEADS, SIDEBARS
from fetchwell.conversion.html.selection.selection import BESIDE_A_POST, Selection
from fetchwell.conversion.html.selection.text_layout import Names
from fetchwell.conversion.html.writing.layout import SENTENCE_CHARS, Piece
from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.core.errors import Note
from fetchwell.core.markup import clip

_LEAST_CHARS = 300
_LEAST_NOTICE_CHARS = 100
_MAY_HOLD_NOTICE = Names(" ".join(HEADERS + MASTHEADS + SIDEBARS + DIALOGS))
_SENTENCE_END = lazy_pattern(r"\w[.!](?: |$)|[。！]")
_SITE_BUSINESS = lazy_pattern(
    r"cookie|newsletter|subscri|password|sign (?:up|in)|log ?in|privacy|©", re.IGNORECASE
)
_HEADLINE_SHARE = 0.6
_MOST_PARTS = 3
_OPENING_CHARS = 50
_LONGEST_HEADING = 80


class _Part(NamedTuple):
    chars: int
    what: str
    indices: list[int]


def dropped_share(selection: Selection) -> float:
    """To three places, but never 0 when any text was dropped, nor 1 when any was kept."""
    total = selection.text.chars(0, len(selection.kept))
    dropped = total - sum(compress(selection.text.lengths, selection.kept))
    return min(max(round(dropped / total, 3), 0.001), 0.999) if 0 < dropped < total else float(dropped > 0)


def left_out_note(selection: Selection) -> Note | None:
    """The note's own words are counts and sizes. How each part begins is the page's text, so it is quoted."""
    counted = list(_counted_parts(selection))
    taken = {index for part in counted for index in range(part.indices[0], part.indices[-1] + 1)}
    others = list(_other_parts(selection, taken))
    taken.update(index for part in others for index in part.indices)
    parts = sorted([*counted, *others, *_named_boxes(selection, taken)], reverse=True)[:_MOST_PARTS]
    if not parts:
        return None
    numbers = [f"({number}) " if len(parts) > 1 else "" for number in range(1, len(parts) + 1)]
    sizes = "; ".join(
        f"{n}{part.what}, {part.chars:,} characters" for n, part in zip(numbers, parts, strict=True)
    )
    openings = " ".join(f"{n}{_opening(selection, part)}" for n, part in zip(numbers, parts, strict=True))
    advice = "To read it, pass scope=full."
    if any(_opening(selection, part).startswith("heading") for part in parts):
        advice += " To read what is under a heading, pass section=HEADING."
    label = "The parts left out begin:" if numbers[0] else "The part left out begins:"
    return Note("left_out", f"Left out: {sizes}. {advice} {label}", openings)


def _counted_parts(selection: Selection) -> Iterator[_Part]:
    pieces, kept = selection.text.pieces, selection.kept
    for noun, boxes in selection.counted:
        lost = [box for box in boxes if not any(kept[box.start : box.end])]
        indices = sorted({index for box in lost for index in box.indices})
        if indices:
            chars = sum(len(pieces[index].text) for index in indices)
            yield _Part(chars, f"{len(lost):,} {noun}{'s' * (len(lost) > 1)}", indices)


def _other_parts(selection: Selection, taken: set[int]) -> Iterator[_Part]:
    text, boilerplate = selection.text, selection.landmarks.site_boilerplate
    is_lost = [
        not (keep or boilerplate[index] or index in taken or selection.reasons.get(index) == BESIDE_A_POST)
        for index, keep in enumerate(selection.kept)
    ]
    for lost, run in groupby(range(len(is_lost)), is_lost.__getitem__):
        indices = list(run) if lost else []
        if not indices or (chars := text.chars(indices[0], indices[-1] + 1)) < _LEAST_CHARS:
            continue
        # A menu that no markup declares is still a menu: it has many short entries, and few sentences.
        long = [index for index in indices if _is_sentence(text.pieces[index])]
        if sum(text.prose(index, index + 1) for index in long) >= _LEAST_CHARS:
            yield _Part(chars, "text", indices)
        elif sum(text.chars(index, index + 1) for index in long) >= max(
            _HEADLINE_SHARE * chars, 2 * _LEAST_CHARS
        ):
            yield _Part(chars, "links", indices)


def _named_boxes(selection: Selection, taken: set[int]) -> Iterator[_Part]:
    """A box may be called a header, a sidebar or a dialog, and yet hold a notice that the reader needs."""
    text, covered = selection.text, len(selection.kept)
    for box in reversed(text.boxes_with(text.descriptors_matching(_MAY_HOLD_NOTICE))):
        if box.start >= covered or text.prose(box.start, box.end) < _LEAST_NOTICE_CHARS:
            continue
        covered = box.start
        lost = [index for index in box.indices if not selection.kept[index] and index not in taken]
        statements = [index for index in lost if _is_statement(text.pieces[index])]
        if sum(text.prose(index, index + 1) for index in statements) >= _LEAST_NOTICE_CHARS:
            yield _Part(sum(text.lengths[index] for index in lost), "text", statements)


def _is_statement(piece: Piece) -> bool:
    is_written = len(piece.text) - piece.link_chars >= max(SENTENCE_CHARS, piece.link_chars)
    return is_written and bool(_SENTENCE_END.search(piece.text)) and not _SITE_BUSINESS.search(piece.text)


def _is_sentence(piece: Piece) -> bool:
    """Deferred boilerplate runs its labels together, so only much text outside its links counts."""
    if piece.expand:
        return len(piece.text) - piece.link_chars >= 2 * _LEAST_CHARS
    return len(piece.text) >= SENTENCE_CHARS


def _opening(selection: Selection, part: _Part) -> str:
    """The heading that the part stands under, or else its first sentence."""
    pieces, first = selection.text.pieces, part.indices[0]
    is_counted = part.what[0].isdigit()
    above = range(first - 1, max(first - 6, -1), -1) if is_counted else part.indices[:3]
    for index in above:
        if pieces[index].level and not selection.kept[index] and len(pieces[index].text) <= _LONGEST_HEADING:
            return f'heading "{pieces[index].text}"'
    # The very first words are often a button's, such as "Back".
    words = next(filter(_is_sentence, map(pieces.__getitem__, part.indices)), pieces[first]).text
    return f'"{clip(words, _OPENING_CHARS)}"'
