"""Carries a finished selection back to the layout: decides on the pictures, and inserts our own lines."""

from __future__ import annotations

from itertools import compress

from fetchwell.conversion.html.selection.controls import has_control_words
from fetchwell.conversion.html.selection.selection import A_CONTROL, Draft
from fetchwell.conversion.html.writing.layout import Piece, unfolded


def apply_to_layout(draft: Draft, *, only_kept: bool) -> tuple[list[bool], int | None]:
    """Whether each of the layout's pieces is kept, and the piece at which the closing furniture starts.

    Folded furniture gives way to its own pieces, but with `only_kept` what is dropped stays folded.
    """
    layout, kept = draft.text.layout, draft.kept
    closing = None if only_kept else _closing_furniture(draft)
    # The kept furniture is read first, so that it cannot depend on whether the rest is read at all.
    unfolded([piece for piece in compress(draft.text.pieces, kept) if piece.unfold])
    pieces: list[Piece] = []
    flags: list[bool] = []
    closing_piece = None

    def insert(place: int) -> None:
        for piece, keep in draft.added.get(place, ()):
            pieces.append(piece)
            flags.append(keep)

    place = 0
    for piece in layout.pieces:
        if piece.text:
            if place in draft.added:
                insert(place)
            if place == closing:
                closing_piece = len(pieces)
            keep = kept[place]
            place += 1
        else:
            keep = _keeps_picture(draft, piece, place)
        if piece.unfold and (keep or not only_kept) and (inner := piece.unfold(piece.anchors)):
            pieces += inner
            flags += [keep] * len(inner)
        else:
            pieces.append(piece)
            flags.append(keep)
        piece.unfold = None  # It holds the whole tree.
    insert(place)
    layout.pieces[:] = pieces
    if closing_piece is not None:
        # Furniture or a picture that turned out to show nothing gives no block.
        shown = [bool(piece.markdown) for piece in pieces]
        closing_piece = sum(shown[:closing_piece]) if any(shown[closing_piece:]) else None
    return flags, closing_piece


def _keeps_picture(draft: Draft, picture: Piece, place: int) -> bool:
    """Where the text on both sides is kept, a kept lead-in announces it, or it opens a kept list item."""
    pieces, kept = draft.text.pieces, draft.kept
    before = place - 1 - (place > 1 and _is_dropped_control(draft, place - 1))
    after = place + (place < len(kept) and _is_dropped_control(draft, place))
    keeps_before, keeps_after = before < 0 or kept[before], after >= len(kept) or kept[after]
    if keeps_before:
        return keeps_after or (before >= 0 and pieces[before].text.endswith((":", "：")))
    return (
        keeps_after
        and after < len(kept)
        and picture.frame is not None
        and picture.frame is pieces[after].frame
    )


def _is_dropped_control(draft: Draft, place: int) -> bool:
    """A button or the label of an advert does not part a picture from the text around it."""
    if draft.kept[place]:
        return False
    return draft.reasons.get(place) == A_CONTROL or has_control_words(draft.text.texts[place])


def _closing_furniture(draft: Draft) -> int | None:
    """The first piece of a footer, menu or sidebar after all that is kept."""
    furniture, found = draft.landmarks.site_furniture, None
    for place in range(len(draft.kept) - 1, -1, -1):
        if draft.kept[place]:
            return found
        if furniture[place] and not draft.reasons.get(place):
            found = place
    return None
