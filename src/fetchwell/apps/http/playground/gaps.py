"""Where in the main content the parts that extraction dropped once stood."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from fetchwell.core.document import Document


class Gap(NamedTuple):
    """A run of dropped blocks, from `start` to `end` in the whole page."""

    place: int
    """The offset in the main content before which it stood."""
    start: int
    end: int


def gaps_in(main: Document) -> Iterator[Gap]:
    """The main content has one block for each that the whole page kept, in the same order."""
    kept = 0
    for dropped, group in groupby(main.full.blocks if main.full else (), attrgetter("dropped")):
        run = list(group)
        if dropped:
            place = main.blocks[kept].start if kept < len(main.blocks) else len(main.markdown)
            yield Gap(place if kept else 0, run[0].start, run[-1].end)
        else:
            kept += len(run)
