"""Keeps the headings in a release's notes or in a post inside the section that they stand in."""

from __future__ import annotations

from itertools import pairwise

from fetchwell.conversion.html.selection.text_layout import Names, TextLayout
from fetchwell.conversion.html.writing.layout import Box, Piece
from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.core.budget import spend

_RENDERED_MARKDOWN = Names("markup markdown md notes", r" (?:markup|markdown|markdown-body|md|\S*notes) ")
_RELEASE = Names("release")
_TAG = lazy_pattern(r"(?:\S+ )?v\d+\.\d|(?:Version|Release) \d")
_VERSION = lazy_pattern(r"(?:\S+ )?\d+\.\d+\.\d")
"""A manual numbers its sections in this way too."""
_NEAR = 6


def nest_release_notes(text: TextLayout) -> None:
    """The author of a release's notes picks their headings with no thought for the `h4` that names it."""
    for above, first in pairwise(text.headings):
        title = text.pieces[above]
        if text.pieces[first].level <= title.level and (notes := _notes_under(text, above, first)):
            demote(text.pieces[notes.start : notes.end], title.level)


def _notes_under(text: TextLayout, above: int, first: int) -> Box | None:
    """The box that opens just after a release's title and holds the next heading, which is no such title."""
    title, following = text.pieces[above], text.pieces[first]
    is_tag = _TAG.match(title.text) is not None
    if not (is_tag or _VERSION.match(title.text) or _is_named_release(text, above)):
        return None
    spend()
    boxes = text.boxes_inside(first, range(above + 1, len(text.pieces)))
    named = [box for box in boxes if box.descriptor in text.descriptors_matching(_RENDERED_MARKDOWN)]
    if not named and is_tag and following.level < title.level and not _TAG.match(following.text):
        named = [box for box in boxes if text.descriptors[box.descriptor].startswith("div ")]
    return named[-1] if named and named[-1].start - above <= _NEAR else None


def _is_named_release(text: TextLayout, heading: int) -> bool:
    named = text.descriptors_matching(_RELEASE)
    return bool(named) and any(box.descriptor in named for box in text.boxes_within(heading, heading + 1))


def demote(pieces: list[Piece], level: int) -> None:
    """Moves the headings among the pieces below that level, so that none of them ends its section."""
    headings = [piece for piece in pieces if piece.level]
    shift = max(level + 1 - min((piece.level for piece in headings), default=7), 0)
    for piece in headings:
        piece.level = min(piece.level + shift, 6)
