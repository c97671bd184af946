"""Turns the named parts of a verbatim text into the blocks from which views work out its sections."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from fetchwell.core.blocks import Block
from fetchwell.core.budget import spend


class Part(NamedTuple):
    """Whole lines of a text, by their offsets in characters."""

    name: str
    """In full, such as `Client.send`."""
    start: int
    body: int
    """The end of its opening: a definition's comments and first line, or a file's header in a diff."""
    end: int


def blocks_of(parts: Iterable[Part], length: int) -> list[Block]:
    """A part is a heading and the text after it, all one level deeper than what surrounds them."""
    parts = _joined(parts)
    counts = Counter(part.name for part in parts)
    blocks: list[Block] = []
    around: list[Part] = []

    def add_text(end: int) -> None:
        if (start := blocks[-1].end if blocks else 0) < end:
            blocks.append(Block("text", start, end, depth=len(around)))

    def close_before(offset: int) -> None:
        while around and around[-1].end <= offset:
            add_text(around[-1].end)
            around.pop()
        add_text(offset)

    for part in parts:
        spend()
        if blocks and part.start < blocks[-1].end:
            continue  # It shares a line with the opening of another.
        close_before(part.start)
        # Namesakes get no anchor, so that `section` goes by their titles and says that there are several.
        anchors = (part.name,) if counts[part.name] == 1 and " " not in part.name else ()
        title = part.name.removeprefix(f"{around[-1].name}.") if around and anchors else part.name
        around.append(part)
        blocks.append(Block("heading", part.start, part.body, 1, len(around), anchors, title))
    close_before(length)
    return blocks


def _joined(parts: Iterable[Part]) -> list[Part]:
    """Overloads, or a property and its setter, make one part where they follow each other."""
    joined: list[Part] = []
    for part in parts:
        if joined and joined[-1].name == part.name:
            joined[-1] = joined[-1]._replace(end=max(part.end, joined[-1].end))
        else:
            joined.append(part)
    return joined
