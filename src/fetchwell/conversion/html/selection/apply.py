"""Carries a finished selection back to the layout: decides on the pictures, and inserts our own lines."""

from __future__ import annotations

from itertools import compress

from fetchwell.conversion.html.selection.controls import has_control_words
from fetchwell.conversion.html.selection.selection import A_CONTROL, Selection
from fetchwell.conversion.html.writing.layout import Piece, expanded


def apply_to_layout(selection: Selection, *, only_kept: bool) -> tuple[list[bool], int | None]:
    """Whether each of the layout's pieces is kept, and the piece at which the closing boilerplate starts.

    Deferred boilerplate is expanded, except for what is dropped when `only_kept` is set.
    """
    layout, kept = selection.text.layout, selection.kept
    closing = None if only_kept else _closing_boilerplate(selection)
    # The kept boilerplate is read first, so that it cannot depend on whether the rest is read at all.
    expanded([piece for piece in compress(selection.text.pieces, kept) if piece.expand])
    pieces: list[Piece] = []
    flags: list[bool] = []
    closing_piece = None

    def insert(index: int) -> None:
        for piece, keep in selection.added.get(index, ()):
            pieces.append(piece)
            flags.append(keep)

    index = 0
    for piece in layout.pieces:
        if piece.text:
            if index in selection.added:
                insert(index)
            if index == closing:
                closing_piece = len(pieces)
            keep = kept[index]
            index += 1
        else:
            keep = _keeps_picture(selection, piece, index)
        if piece.expand and (keep or not only_kept) and (inner := piece.expand(piece.anchors)):
            pieces += inner
            flags += [keep] * len(inner)
        else:
            pieces.append(piece)
            flags.append(keep)
        piece.expand = None  # It holds the whole tree.
    insert(index)
    layout.pieces[:] = pieces
    if closing_piece is not None:
        # Boilerplate or a picture that turned out to show nothing gives no block.
        shown = [bool(piece.markdown) for piece in pieces]
        closing_piece = sum(shown[:closing_piece]) if any(shown[closing_piece:]) else None
    return flags, closing_piece


def _keeps_picture(selection: Selection, picture: Piece, index: int) -> bool:
    """A picture stays if it lies between kept text, follows a kept lead-in, or opens a kept list item."""
    pieces, kept = selection.text.pieces, selection.kept
    before = index - 1 - (index > 1 and _is_dropped_control(selection, index - 1))
    after = index + (index < len(kept) and _is_dropped_control(selection, index))
    keeps_before, keeps_after = before < 0 or kept[before], after >= len(kept) or kept[after]
    if keeps_before:
        return keeps_after or (before >= 0 and pieces[before].text.endswith((":", "：")))
    return (
        keeps_after
        and after < len(kept)
        and picture.container is not None
        and picture.container is pieces[after].container
    )


def _is_dropped_control(selection: Selection, index: int) -> bool:
    """A button or the label of an advert does not part a picture from the text around it."""
    if selection.kept[index]:
        return False
    return selection.reasons.get(index) == A_CONTROL or has_control_words(selection.text.texts[index])


def _closing_boilerplate(selection: Selection) -> int | None:
    """The first piece of a footer, menu or sidebar after all that is kept."""
    boilerplate, found = selection.landmarks.site_boilerplate, None
    for index in range(len(selection.kept) - 1, -1, -1):
        if selection.kept[index]:
            return found
        if boilerplate[index] and not selection.reasons.get(index):
            found = index
    return None
