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
from fetchwell.conversion.html.selection.low_confidence import drop_low_confidence
from fetchwell.conversion.html.selection.prices import keep_prices_with_items
from fetchwell.conversion.html.selection.selection import SURE, Selection, own_piece
from fetchwell.conversion.html.selection.text_layout import TextLayout
from fetchwell.conversion.html.selection.threads.thread import arrange_thread
from fetchwell.conversion.html.writing.layout import SENTENCE_CHARS, Layout, Piece
from fetchwell.core.budget import spend

if TYPE_CHECKING:
    from fetchwell.conversion.html.selection.scoring.network import ScoringModel

_PLAIN_DESCRIPTORS = 12
_FEW_PIECES = 8
_OVERLOOKED_CHARS = 500
_BULK_CHARS = 2000
_SLIVER_CHARS = 300
_BYLINE_CHARS = 200
_STRETCH = 3000
"""A longer page is scored in stretches of this many pieces, which bounds memory and rounding error."""


def choose(layout: Layout, head: Head, model: ScoringModel | None = None) -> Selection:
    text = TextLayout(layout)
    landmarks = Landmarks(text, head.title)
    selection = None if _is_plain(text) else _scored(text, head, landmarks, model)
    if selection is None:
        unmarked = [not mark for mark in landmarks.boilerplate]
        selection = Selection(text, head, landmarks, list(map(float, unmarked)), unmarked)
        keep_footnotes(selection)
        return selection
    drop_low_confidence(selection)
    drop_controls(selection)
    keep_structure(selection)
    return selection


def give_context(selection: Selection) -> None:
    """Gives the chosen text what it needs to be understood: a post its author, and a price its item."""
    arrange_thread(selection)
    nest_release_notes(selection.text)
    title = selection.title
    facts = declared_facts(selection.head, "" if title is None else selection.text.pieces[title].text)
    keep_prices_with_items(selection, facts.prices)
    first = next(compress(count(), selection.kept), 0)
    index = title + 1 if title is not None and selection.kept[title] else first
    if selection.text.pieces and (credits := declared_credits(selection.head)):
        selection.add(
            index, _declared(credits), keep=selection.head.is_article and not _shows_credits(selection)
        )
    if facts.phrases:
        selection.add(index, _declared(facts.phrases))


def keep_bulk(selection: Selection) -> None:
    """Whatever the scores say, the main content is never a sliver of what the page has written."""
    text, kept = selection.text, selection.kept
    if not kept:
        return
    largest = text.lengths.index(max(text.lengths))
    if not text.pieces[largest].expand:
        kept[largest] |= text.prose(largest, largest + 1) > max(text.prose(0, len(kept)) / 2, _BULK_CHARS)
    if sum(compress(text.lengths, kept)) >= _SLIVER_CHARS:
        return
    sizes = [text.prose(index, index + 1) for index in range(len(kept))]
    written = [
        index for index, size in enumerate(sizes) if size >= max(SENTENCE_CHARS, text.lengths[index] / 2)
    ]
    unmarked = [index for index, mark in enumerate(selection.landmarks.site_boilerplate) if not mark]
    for indices in (unmarked, written):
        if sum(sizes[index] for index in indices) > _BULK_CHARS:
            for index in indices:
                kept[index] = True
            return


def _declared(phrases: list[str]) -> Piece:
    return own_piece(f"Declared by the page: {'; '.join(phrases)}.")


def _shows_credits(selection: Selection) -> bool:
    """Whether the page also shows its author and date. They are in the metadata in any case."""
    author, year = selection.head.author.partition(",")[0].casefold(), selection.head.date[:4]
    lines = [text[:_BYLINE_CHARS] for text in selection.text.texts[:_STRETCH]]
    return any(year in line for line in lines) and any(author in line.casefold() for line in lines)


def keep_all(layout: Layout, head: Head) -> Selection:
    text = TextLayout(layout)
    return Selection(
        text, head, Landmarks(text, head.title), [1.0] * len(text.pieces), [True] * len(text.pieces)
    )


def _is_plain(text: TextLayout) -> bool:
    """A page with little markup has too few features to score. It keeps all but its declared boilerplate."""
    kinds, most = set(), _PLAIN_DESCRIPTORS - text.layout.deferred_parts
    for descriptor in set(text.box_descriptors):
        kinds.add(text.descriptors[descriptor].partition(" #")[0])
        if len(kinds) > most:
            return len(text.pieces) + text.layout.deferred_parts < _FEW_PIECES
    return True


def _scored(
    text: TextLayout, head: Head, landmarks: Landmarks, model: ScoringModel | None
) -> Selection | None:
    """None if the network finds no content, although the page has prose outside its boilerplate."""
    scores, kept = _score(text, head, model)
    if not _has_found_content(text, scores, landmarks):
        unmarked = [not mark for mark in landmarks.boilerplate]
        lengths = (len(piece.text) - piece.link_chars for piece in compress(text.pieces, unmarked))
        if sum(length for length in lengths if length > SENTENCE_CHARS) > _OVERLOOKED_CHARS:
            return None
        kept = list(map(and_, kept, unmarked))
    return Selection(text, head, landmarks, scores, kept)


def _has_found_content(text: TextLayout, scores: Sequence[float], landmarks: Landmarks) -> bool:
    """On a page that has only its footer, the network takes some of the footer's links for the content."""
    boilerplate, prose = landmarks.site_boilerplate, 0
    for index, score in enumerate(scores):
        if score >= SURE:
            prose += text.prose(index, index + 1)
            if not boilerplate[index] or prose > _OVERLOOKED_CHARS:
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
