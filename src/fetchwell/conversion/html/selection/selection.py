"""A selection in the making: what the rules read, and what they change."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress, count, repeat

from fetchwell.conversion.html.metadata import Head
from fetchwell.conversion.html.selection.landmarks import Landmarks
from fetchwell.conversion.html.selection.text_layout import TextLayout
from fetchwell.conversion.html.writing.layout import Box, Piece
from fetchwell.core.lazy import cached_property

SURE = 0.5
"""The score above which the network takes a piece to be content rather than not."""
_TITLE_OPENING = 40
A_CONTROL = "a control"
BESIDE_A_POST = "beside a post, whose heading stands for it"


@dataclass
class Draft:
    text: TextLayout
    head: Head
    landmarks: Landmarks
    scores: Sequence[float]
    kept: list[bool]
    reasons: dict[int, str] = field(default_factory=dict)
    """Why a rule dropped a piece. No later rule brings such a piece back."""
    added: dict[int, list[tuple[Piece, bool]]] = field(default_factory=dict)
    """Lines of our own making, such as a post's byline, and whether each is main content.
    They are listed by the place of the piece that they precede."""
    counted: list[tuple[str, list[Box]]] = field(default_factory=list)
    """Things that a note can count if they are left out: their name, such as "comment", and their boxes."""

    def keep(self, places: range | list[int]) -> None:
        """Keeps those of the pieces that are not furniture."""
        furniture = self.landmarks.furniture
        for place in places:
            if not furniture[place] and place not in self.reasons:
                self.kept[place] = True

    def add(self, place: int, piece: Piece, *, keep: bool = True) -> None:
        """What is added later goes first."""
        self.added.setdefault(place, []).insert(0, (piece, keep))

    def drop(self, places: range | list[int], reason: str) -> None:
        for place in places:
            self.kept[place] = False
            self.reasons[place] = reason

    @cached_property
    def title(self) -> int | None:
        """The place of the piece that repeats the page's title, or else of its likeliest top heading."""
        declared, pieces = self.head.title.casefold(), self.text.pieces
        least, most = len(declared) / 4, len(declared)
        likeness = {
            place: 1.0
            for place, text in enumerate(self.text.texts)
            if least < len(text) <= most and text.casefold() in declared
        }
        if most >= _TITLE_OPENING:
            # A long title in a link, which an aggregator follows with the story's host.
            opens = map(str.startswith, self.text.texts, repeat(self.head.title[:_TITLE_OPENING]))
            likeness |= {place: 1.3 for place in compress(count(), opens) if pieces[place].link_chars}
        for place in self.text.headings:
            if pieces[place].level == 1 or place in likeness:
                likeness[place] = likeness.get(place, 0) + (1.1 if pieces[place].level == 1 else 0.4)
        return max(sorted(likeness), key=lambda place: likeness[place] + self.scores[place], default=None)

    def why_dropped(self, place: int) -> str:
        if place in self.reasons:
            return self.reasons[place]
        mark = self.landmarks.furniture[place]
        return f"inside <{mark}>" if mark and not self.scores[place] else f"scored {self.scores[place]:.2f}"


def own_piece(text: str, level: int = 0) -> Piece:
    """A paragraph, or with a level a heading, that the page does not have."""
    return Piece("heading" if level else "text", None, text, 0, None, 0, (), 0, level)
