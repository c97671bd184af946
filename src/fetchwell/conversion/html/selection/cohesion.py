"""Rules that keep a kept section whole.

The network learns from word overlap, which hardly notices a lost title, label, signature or code block.
A reader does. Each rule here only adds pieces, and adds none that the markup declares to be furniture.
"""

from __future__ import annotations

import re
from array import array
from collections.abc import Iterator
from itertools import accumulate, compress, count, islice, pairwise
from operator import mul, ne

from fetchwell.conversion.html.normalising.tabs import LABEL_CLASS
from fetchwell.conversion.html.selection.controls import CONTROL_STYLE, is_control
from fetchwell.conversion.html.selection.selection import SURE, Draft
from fetchwell.conversion.html.selection.text_layout import Names
from fetchwell.conversion.html.writing.layout import SENTENCE_CHARS
from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.core.budget import spend

_LEAD_PIECES = 16
"""How far above the first kept piece the title may stand."""
_BODY_SHARE = 0.9
_MOSTLY = 0.7
_LIST_SHARE = 0.4
_SLIGHT_CHARS = 300
_SPARSE_STYLES = 50
_REFERENCE_PIECES = 3
_GAP_CHARS = 300
_GAP_PIECES = 8
_WRAPPER = lazy_pattern(r"(?:div|aside|section|article) (?!.*(?:table|role-(?:row|cell|grid)))")
_LABELS = Names(f"{LABEL_CLASS} <summary <caption <legend")
_LISTS = Names("<ul <ol <dl", r"<(?:ul|ol|dl) ")
_LABEL_CHARS = 80
_BYLINE_PIECES = 6
_HTTP_METHOD = lazy_pattern(r"(?:GET|PUT|POST|PATCH|DEL|DELETE|HEAD|OPTIONS|TRACE)\b", re.IGNORECASE)
_ENDPOINT = lazy_pattern(r"[A-Za-z]{3,7} ?/[\w{]")
_FOOTNOTE_MARK = lazy_pattern(r"\[([\w-]+)\]")


def keep_structure(draft: Draft) -> None:
    if True not in draft.kept:
        return
    _keep_endpoints(draft)
    _keep_body_whole(draft)
    _keep_lists_whole(draft)
    _keep_lead(draft)
    _fill_gaps(draft)
    _keep_what_is_announced(draft)
    _keep_what_adjoins(draft)
    _keep_labels(draft)
    _keep_values(draft)
    _keep_headlines(draft)
    keep_footnotes(draft)


def _keep_endpoints(draft: Draft) -> None:
    """An API's method and path look like the labels of controls, and mean nothing without each other."""
    texts = draft.text.texts
    for place in compress(count(), map(_HTTP_METHOD.match, texts)):
        if _ENDPOINT.match(texts[place]):
            draft.keep([place])
        elif _ENDPOINT.match(" ".join(texts[place : place + 2])):
            draft.keep(range(place, min(place + 3, len(texts))))


def _keep_body_whole(draft: Draft) -> None:
    """Fills the element that holds the content, on pages where the network is least to be trusted.

    Those are reference pages, whose terse entries look like furniture, and pages with few class names.
    """
    text = draft.text
    is_technical = [piece.kind in ("code", "definition") for piece in text.pieces]
    sparse = len(text.styles) + text.layout.folded_parts <= _SPARSE_STYLES
    if is_technical.count(True) < _REFERENCE_PIECES and not sparse:
        return
    held = array("q", accumulate(map(mul, text.lengths, draft.kept), initial=0))
    least = held[-1] * _BODY_SHARE
    holders = [box for box in text.boxes if held[box.end] - held[box.start] >= least]
    declared = [box for box in holders if box.style in draft.landmarks.content]
    for box in (*declared[-1 if sparse else 0 :][:1], *holders[:1]):
        is_reference = is_technical[box.start : box.end].count(True) >= _REFERENCE_PIECES
        size = text.chars(box.start, box.end)
        mostly_kept = held[box.end] - held[box.start] >= min(_MOSTLY * size, size - _SLIGHT_CHARS)
        if mostly_kept and (is_reference or (sparse and box in declared)):
            draft.keep(box.places)
            return


def _keep_lists_whole(draft: Draft) -> None:
    """A list of plain items, such as an index or key facts, is not left with holes where scores waver."""
    text, held = draft.text, array("q", accumulate(draft.kept, initial=0))
    for style, start, end, _ in text.boxes_styled(text.styles_matching(_LISTS)):
        if _LIST_SHARE * (end - start) <= held[end] - held[start] < end - start:
            spend()
            items = len({piece.frame for piece in text.pieces[start:end]})
            if text.styles[style].startswith("dl ") or items >= _MOSTLY * (end - start):
                draft.keep(range(start, end))


def _keep_lead(draft: Draft) -> None:
    """Keeps the title above the content, and the plain statements between the two, such as key facts.

    In a dated article those are its byline, which the metadata gives.
    """
    pieces, title = draft.text.pieces, draft.title
    if title is None:
        return
    below = range(title + 1, min(title + _LEAD_PIECES, len(pieces)))
    first = next((place for place in below if draft.kept[place] and not pieces[place].level), None)
    if first is None:
        return
    draft.keep([title])
    if not draft.head.date and not draft.head.is_article:
        draft.keep([place for place in range(title, first) if not pieces[place].link_chars])


def _fill_gaps(draft: Draft) -> None:
    """Between two pieces of content, only adverts and controls go, unless the gap is a part in itself."""
    text, kept = draft.text, draft.kept
    sure = [place for place, score in enumerate(draft.scores) if score > SURE and kept[place]]
    gaps = [range(a + 1, b) for a, b in pairwise(sure) if b - a > 1 and False in kept[a:b]]
    controls = text.styles_matching(CONTROL_STYLE) if gaps else set()
    for gap in gaps:
        spend()
        lost = [place for place in gap if not kept[place]]
        if sum(text.lengths[place] for place in lost) > _GAP_CHARS or len(lost) > _GAP_PIECES:
            lost = [place for place in lost if _is_part_of_flow(draft, place, gap)]
        draft.keep([place for place in lost if not is_control(text, place, gap, controls)])


def _is_part_of_flow(draft: Draft, place: int, gap: range) -> bool:
    """Whether a piece is in a table or a list of terms, or else stands beside the content with no wrapper."""
    names = [draft.text.styles[box.style] for box in draft.text.boxes_inside(place, gap)]
    is_data = draft.text.pieces[place].kind == "table" or any(name.startswith("dl ") for name in names)
    return is_data or not any(map(_WRAPPER.match, names))


def _edges(kept: list[bool]) -> Iterator[int]:
    """Each place after which kept pieces give way to dropped ones, or the reverse. It heeds later changes."""
    return compress(count(), map(ne, kept, islice(kept, 1, None)))


def _keep_what_is_announced(draft: Draft) -> None:
    """A lead-in or a label that ends in a colon goes with the piece or the list that follows it."""
    text, kept = draft.text, draft.kept
    for place in _edges(kept):
        if not text.texts[place].endswith((":", "：")):
            continue
        if not kept[place]:
            draft.keep([place] if draft.scores[place + 1] > SURE else [])
        elif draft.scores[place] <= SURE:
            draft.keep([place + 1])
        else:
            around = draft.text.boxes_inside(place + 1, range(place + 1, len(kept)))
            lists = [
                box for box in around if text.styles[box.style].startswith(("ul ", "ol ", "dl ", "table "))
            ]
            draft.keep(lists[-1].places if lists else [place + 1])


def _keep_what_adjoins(draft: Draft) -> None:
    """A heading goes with what follows it, and code, signatures and data go with either side."""
    pieces, kept = draft.text.pieces, draft.kept
    follows_kept: dict[int, bool] = {}
    for place in [place for place, piece in enumerate(pieces) if piece.kind != "text" and not kept[place]]:
        follows_kept[place] = follows_kept.get(place - 1, place > 0 and kept[place - 1])
    for place, follows in reversed(follows_kept.items()):
        piece, leads = pieces[place], place + 1 < len(kept) and kept[place + 1]
        if place in draft.reasons:
            continue
        if piece.kind == "heading":
            kept[place] = leads and piece.level < (pieces[place + 1].level or 7)
        elif piece.kind == "table" and piece.link_chars:
            kept[place] = leads and follows
        else:
            kept[place] = leads or follows


def _keep_labels(draft: Draft) -> None:
    """A term and its value go together. A tab's label and a file's name go with what they stand above."""
    text, kept = draft.text, draft.kept
    above = {box.end - 1 for box in text.boxes_styled(text.styles_matching(_LABELS))}
    for place in _edges(kept):
        piece, after = text.pieces[place : place + 2]
        names_code = (
            after.kind == "code"
            and len(piece.text) < _LABEL_CHARS
            and ("." in piece.text or "/" in piece.text)
        )
        if piece.is_term or (kept[place + 1] and (place in above or names_code)):
            draft.keep([place, place + 1])


def _keep_values(draft: Draft) -> None:
    """A label keeps the figure that shares its element, as in a list of specifications made of boxes."""
    text, kept = draft.text, draft.kept
    for place in _edges(kept):
        label, value = text.pieces[place : place + 2]
        if not kept[place] or label.link_chars or value.link_chars:
            continue
        is_short = max(len(label.text), len(value.text)) < SENTENCE_CHARS
        if is_short and any(map(str.isdecimal, value.text)) and not any(map(str.isdecimal, label.text)):
            is_pair = any(len(box.places) == 2 for box in text.boxes_within(place, place + 2))
            draft.keep([place + 1] if is_pair else [])


def _keep_headlines(draft: Draft) -> None:
    """A story keeps the headline that opens its element, although a byline stands between the two."""
    text, kept = draft.text, draft.kept
    for place in text.headings:
        if not kept[place]:
            story = _story_under(draft, place)
            holders = (box for box in text.boxes_around(place) if story in box.places)
            if story is not None and (box := next(holders, None)) and place - box.start <= 2:
                draft.keep([place])


def _story_under(draft: Draft, heading: int) -> int | None:
    for place in range(heading + 1, len(draft.kept))[:_BYLINE_PIECES]:
        if draft.text.pieces[place].level:
            break
        if draft.kept[place] and draft.scores[place] > SURE:
            return place
    return None


def keep_footnotes(draft: Draft) -> None:
    if not draft.text.layout.footnotes:
        return
    pieces = draft.text.pieces
    cited = _FOOTNOTE_MARK.findall("\n".join(piece.text for piece in compress(pieces, draft.kept)))
    labels = {f"[^{label}]:" for label in cited}
    for place, piece in enumerate(pieces):
        draft.kept[place] |= piece.label in labels
