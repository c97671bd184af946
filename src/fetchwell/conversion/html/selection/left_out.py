"""Says how much of a page's text was left out, and names the largest parts that are not site furniture."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import compress, groupby
from typing import NamedTuple

from fetchwell.conversion.html.selection.selection import BESIDE_A_POST, Draft
from fetchwell.conversion.html.selection.text_layout import Names
from fetchwell.conversion.html.writing.layout import SENTENCE_CHARS, Piece
from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.core.errors import Note
from fetchwell.core.markup import clip

_LEAST_CHARS = 300
_LEAST_NOTICE_CHARS = 100
_MAY_HOLD_NOTICE = Names("header modal sidebar <aside dialog popup drawer")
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
    places: list[int]


def dropped_share(draft: Draft) -> float:
    """To three places, but never 0 when any text was dropped, nor 1 when any was kept."""
    total = draft.text.chars(0, len(draft.kept))
    dropped = total - sum(compress(draft.text.lengths, draft.kept))
    return min(max(round(dropped / total, 3), 0.001), 0.999) if 0 < dropped < total else float(dropped > 0)


def left_out_note(draft: Draft) -> Note | None:
    """The note's own words are counts and sizes. How each part begins is the page's text, so it is quoted."""
    counted = list(_counted_parts(draft))
    taken = {place for part in counted for place in range(part.places[0], part.places[-1] + 1)}
    others = list(_other_parts(draft, taken))
    taken.update(place for part in others for place in part.places)
    parts = sorted([*counted, *others, *_named_boxes(draft, taken)], reverse=True)[:_MOST_PARTS]
    if not parts:
        return None
    numbers = [f"({number}) " if len(parts) > 1 else "" for number in range(1, len(parts) + 1)]
    sizes = "; ".join(
        f"{n}{part.what}, {part.chars:,} characters" for n, part in zip(numbers, parts, strict=True)
    )
    openings = " ".join(f"{n}{_opening(draft, part)}" for n, part in zip(numbers, parts, strict=True))
    advice = "To read it, pass scope=full."
    if any(_opening(draft, part).startswith("heading") for part in parts):
        advice += " To read what is under a heading, pass section=HEADING."
    label = "The parts left out begin:" if numbers[0] else "The part left out begins:"
    return Note("left_out", f"Left out: {sizes}. {advice} {label}", openings)


def _counted_parts(draft: Draft) -> Iterator[_Part]:
    pieces, kept = draft.text.pieces, draft.kept
    for noun, boxes in draft.counted:
        lost = [box for box in boxes if not any(kept[box.start : box.end])]
        places = sorted({place for box in lost for place in box.places})
        if places:
            chars = sum(len(pieces[place].text) for place in places)
            yield _Part(chars, f"{len(lost):,} {noun}{'s' * (len(lost) > 1)}", places)


def _other_parts(draft: Draft, taken: set[int]) -> Iterator[_Part]:
    text, furniture = draft.text, draft.landmarks.site_furniture
    is_lost = [
        not (keep or furniture[place] or place in taken or draft.reasons.get(place) == BESIDE_A_POST)
        for place, keep in enumerate(draft.kept)
    ]
    for lost, run in groupby(range(len(is_lost)), is_lost.__getitem__):
        places = list(run) if lost else []
        if not places or (chars := text.chars(places[0], places[-1] + 1)) < _LEAST_CHARS:
            continue
        # A menu that no markup declares is still a menu: it has many short entries, and few sentences.
        long = [place for place in places if _is_sentence(text.pieces[place])]
        if sum(text.prose(place, place + 1) for place in long) >= _LEAST_CHARS:
            yield _Part(chars, "text", places)
        elif sum(text.chars(place, place + 1) for place in long) >= max(
            _HEADLINE_SHARE * chars, 2 * _LEAST_CHARS
        ):
            yield _Part(chars, "links", places)


def _named_boxes(draft: Draft, taken: set[int]) -> Iterator[_Part]:
    """A box may be called a header, a sidebar or a dialog, and yet hold a notice that the reader needs."""
    text, covered = draft.text, len(draft.kept)
    for box in reversed(text.boxes_styled(text.styles_matching(_MAY_HOLD_NOTICE))):
        if box.start >= covered:
            continue
        covered = box.start
        lost = [place for place in box.places if not draft.kept[place] and place not in taken]
        statements = [place for place in lost if _is_statement(text.pieces[place])]
        if sum(text.prose(place, place + 1) for place in statements) >= _LEAST_NOTICE_CHARS:
            yield _Part(sum(text.lengths[place] for place in lost), "text", statements)


def _is_statement(piece: Piece) -> bool:
    is_written = len(piece.text) - piece.link_chars >= max(SENTENCE_CHARS, piece.link_chars)
    return is_written and bool(_SENTENCE_END.search(piece.text)) and not _SITE_BUSINESS.search(piece.text)


def _is_sentence(piece: Piece) -> bool:
    """Folded furniture runs its labels together, so only much text outside its links counts."""
    if piece.unfold:
        return len(piece.text) - piece.link_chars >= 2 * _LEAST_CHARS
    return len(piece.text) >= SENTENCE_CHARS


def _opening(draft: Draft, part: _Part) -> str:
    """The heading that the part stands under, or else its first sentence."""
    pieces, first = draft.text.pieces, part.places[0]
    is_counted = part.what[0].isdigit()
    above = range(first - 1, max(first - 6, -1), -1) if is_counted else part.places[:3]
    for place in above:
        if pieces[place].level and not draft.kept[place] and len(pieces[place].text) <= _LONGEST_HEADING:
            return f'heading "{pieces[place].text}"'
    # The very first words are often a button's, such as "Back".
    words = next(filter(_is_sentence, map(pieces.__getitem__, part.places)), pieces[first]).text
    return f'"{clip(words, _OPENING_CHARS)}"'
