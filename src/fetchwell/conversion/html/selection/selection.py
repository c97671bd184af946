"""Which pieces are kept so far. Each rule of extraction reads this state and changes it."""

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
class Selection:
    text: TextLayout
    head: Head
    landmarks: Landmarks
    scores: Sequence[float]
    kept: list[bool]
    reasons: dict[int, str] = field(default_factory=dict)
    """Why a rule dropped a piece. No later rule brings such a piece back."""
    added: dict[int, list[tuple[Piece, bool]]] = field(default_factory=dict)
    """Lines that we write ourselves, such as a post's byline, and whether each is main content.
    They are listed by the index of the piece that they precede."""
    counted: list[tuple[str, list[Box]]] = field(default_factory=list)
    """Things that a note can count if they are left out: their name, such as "comment", and their boxes."""

    def keep(self, indices: range | list[int]) -> None:
        """Keeps those of the pieces that are not boilerplate."""
        boilerplate = self.landmarks.boilerplate
        for index in indices:
            if not boilerplate[index] and index not in self.reasons:
                self.kept[index] = True

    def add(self, index: int, piece: Piece, *, keep: bool = True) -> None:
        """What is added later goes first."""
        self.added.setdefault(index, []).insert(0, (piece, keep))

    def drop(self, indices: range | list[int], reason: str) -> None:
        for index in indices:
            self.kept[index] = False
            self.reasons[index] = reason

    @cached_property
    def title(self) -> int | None:
        """The index of the piece that repeats the page's title, or else of its likeliest top heading."""
        declared, pieces = self.head.title.casefold(), self.text.pieces
        least, most = len(declared) / 4, len(declared)
        likeness = {
            index: 1.0
            for index, text in enumerate(self.text.texts)
            if least < len(text) <= most and text.casefold() in declared
        }
        if most >= _TITLE_OPENING:
            # A long title in a link, which an aggregator follows with the story's host.
            opens = map(str.startswith, self.text.texts, repeat(self.head.title[:_TITLE_OPENING]))
            likeness |= {index: 1.3 for index in compress(count(), opens) if pieces[index].link_chars}
        for index in self.text.headings:
            if pieces[index].level == 1 or index in likeness:
                likeness[index] = likeness.get(index, 0) + (1.1 if pieces[index].level == 1 else 0.4)
        return max(sorted(likeness), key=lambda index: likeness[index] + self.scores[index], default=None)

    def why_dropped(self, index: int) -> str:
        if index in self.reasons:
            return self.reasons[index]
        mark = self.landmarks.boilerplate[index]
        return f"inside <{mark}>" if mark and not self.scores[index] else f"scored {self.scores[index]:.2f}"


def own_piece(text: str, level: int = 0) -> Piece:
    """A paragraph, or with a level a heading, that the page does not have."""
    return Piece("heading" if level else "text", None, text, 0, None, 0, (), 0, level)
