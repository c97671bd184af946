"""Chooses a page's main content: the network's scores first, and then rules for what scores overlook."""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from itertools import compress, count
from operator import and_
from typing import TYPE_CHECKING

from fetchwell.conversion.html.metadata import Head
from fetchwell.conversion.html.selection.cohesion import keep_footnotes, keep_structure
from fetchwell.conversion.html.selection.controls import drop_controls
from fetchwell.conversion.html.selection.facts import declared_credits, declared_facts
from fetchwell.conversion.html.selection.headings import nest_release_notes
from fetchwell.conversion.html.selection.landmarks import Landmarks
from fetchwell.conversion.html.selection.low_confidence import settle_doubts
from fetchwell.conversion.html.selection.prices import keep_prices_with_items
from fetchwell.conversion.html.selection.selection import SURE, Draft, own_piece
from fetchwell.conversion.html.selection.text_layout import TextLayout
from fetchwell.conversion.html.selection.threads.thread import arrange_thread
from fetchwell.conversion.html.writing.layout import SENTENCE_CHARS, Layout, Piece
from fetchwell.core.budget import spend

if TYPE_CHECKING:
    from fetchwell.conversion.html.selection.scoring.network import ScoringModel

_PLAIN_STYLES = 12
_FEW_PIECES = 8
_OVERLOOKED_CHARS = 500
_BULK_CHARS = 2000
_SLIVER_CHARS = 300
_BYLINE_CHARS = 200
_STRETCH = 3000
"""A longer page is scored in stretches of this many pieces, which bounds memory and rounding error."""


def choose(layout: Layout, head: Head, model: ScoringModel | None = None) -> Draft:
    text = TextLayout(layout)
    landmarks = Landmarks(text, head.title)
    draft = None if _is_plain(text) else _scored(text, head, landmarks, model)
    if draft is None:
        unmarked = [not mark for mark in landmarks.furniture]
        draft = Draft(text, head, landmarks, list(map(float, unmarked)), unmarked)
        keep_footnotes(draft)
        return draft
    settle_doubts(draft)
    drop_controls(draft)
    keep_structure(draft)
    return draft


def give_context(draft: Draft) -> None:
    """Gives the chosen text what it needs to be understood: a post its author, and a price its item."""
    arrange_thread(draft)
    nest_release_notes(draft.text)
    title = draft.title
    facts = declared_facts(draft.head, "" if title is None else draft.text.pieces[title].text)
    keep_prices_with_items(draft, facts.prices)
    first = next(compress(count(), draft.kept), 0)
    place = title + 1 if title is not None and draft.kept[title] else first
    if draft.text.pieces and (credits := declared_credits(draft.head)):
        draft.add(place, _declared(credits), keep=draft.head.is_article and not _shows_credits(draft))
    if facts.phrases:
        draft.add(place, _declared(facts.phrases))


def keep_bulk(draft: Draft) -> None:
    """Whatever the scores say, the main content is never a sliver of what the page has written."""
    text, kept = draft.text, draft.kept
    sizes = [max(len(piece.text) - piece.link_chars, 0) for piece in text.pieces]
    largest = max(range(len(sizes)), key=sizes.__getitem__, default=0)
    if sizes and sizes[largest] > max(sum(sizes) / 2, _BULK_CHARS) and not text.pieces[largest].unfold:
        kept[largest] = True
    if sum(compress(text.lengths, kept)) >= _SLIVER_CHARS:
        return
    written = [
        place for place, size in enumerate(sizes) if size >= max(SENTENCE_CHARS, text.lengths[place] / 2)
    ]
    unmarked = [place for place, mark in enumerate(draft.landmarks.site_furniture) if not mark]
    for places in (unmarked, written):
        if sum(sizes[place] for place in places) > _BULK_CHARS:
            for place in places:
                kept[place] = True
            return


def _declared(phrases: list[str]) -> Piece:
    return own_piece(f"Declared by the page: {'; '.join(phrases)}.")


def _shows_credits(draft: Draft) -> bool:
    """Whether the page also shows its author and date. They are in the metadata in any case."""
    author, year = draft.head.author.partition(",")[0].casefold(), draft.head.date[:4]
    lines = [text[:_BYLINE_CHARS] for text in draft.text.texts[:_STRETCH]]
    return any(year in line for line in lines) and any(author in line.casefold() for line in lines)


def keep_all(layout: Layout, head: Head) -> Draft:
    text = TextLayout(layout)
    return Draft(text, head, Landmarks(text, head.title), [1.0] * len(text.pieces), [True] * len(text.pieces))


def _is_plain(text: TextLayout) -> bool:
    """A page with little markup has too few clues to score. It keeps all but its declared furniture."""
    kinds, most = set(), _PLAIN_STYLES - text.layout.folded_parts
    for style in set(text.box_styles):
        kinds.add(text.styles[style].partition(" #")[0])
        if len(kinds) > most:
            return len(text.pieces) + text.layout.folded_parts < _FEW_PIECES
    return True


def _scored(text: TextLayout, head: Head, landmarks: Landmarks, model: ScoringModel | None) -> Draft | None:
    """None where the network is sure of nothing although the page has prose outside its furniture."""
    scores, kept = _score(text, head, model)
    if not _has_found_content(text, scores, landmarks):
        unmarked = [not mark for mark in landmarks.furniture]
        lengths = (len(piece.text) - piece.link_chars for piece in compress(text.pieces, unmarked))
        if sum(length for length in lengths if length > SENTENCE_CHARS) > _OVERLOOKED_CHARS:
            return None
        kept = list(map(and_, kept, unmarked))
    return Draft(text, head, landmarks, scores, kept)


def _has_found_content(text: TextLayout, scores: Sequence[float], landmarks: Landmarks) -> bool:
    """On a page that has only its footer, the network takes some of the footer's links for the content."""
    furniture, prose = landmarks.site_furniture, 0
    for place, score in enumerate(scores):
        if score >= SURE:
            prose += text.prose(place, place + 1)
            if not furniture[place] or prose > _OVERLOOKED_CHARS:
                return True
    return False


def _score(text: TextLayout, head: Head, model: ScoringModel | None) -> tuple[Sequence[float], list[bool]]:
    import numpy as np

    from fetchwell.conversion.html.selection.scoring.features import describe
    from fetchwell.conversion.html.selection.scoring.network import load_model, worth_keeping
    from fetchwell.conversion.html.selection.scoring.tree import boxes_of

    model, boxes, size = model or load_model(), boxes_of(text), len(text.pieces)
    scores = array("d")
    kept: list[bool] = []
    stretches = -(-size // _STRETCH)
    for number in range(stretches):
        spend()
        chosen = list(range(number * size // stretches, (number + 1) * size // stretches))
        features = describe(text, boxes, chosen, head)
        sizes = np.array(text.sizes[chosen[0] : chosen[-1] + 1], np.float64)
        chances = model.probabilities(features, sizes)
        scores.fromlist(chances.tolist())
        kept += worth_keeping(chances, sizes)
    return scores, kept
