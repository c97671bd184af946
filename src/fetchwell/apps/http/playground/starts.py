"""Where a window starts when the reader goes back, or goes to a passage."""

from __future__ import annotations

from bisect import bisect_left
from operator import attrgetter

from fetchwell.config.options import TOOL_WINDOW_CHARS, ReadOptions
from fetchwell.view.region import Region
from fetchwell.view.window import window

_LEAD_IN_CHARS = 1_500
_STEPS = 10


def previous_start(region: Region, options: ReadOptions) -> int:
    """The earliest offset whose window reaches this one, so that going back skips nothing."""
    size, here = options.max_chars or TOOL_WINDOW_CHARS, min(options.offset, region.end)
    step = max(size // _STEPS, 1)
    for earliest in range(here - size, here, step):
        start = _start_between(region, earliest, min(earliest + step, here - 1))
        if (window(region, start, size, options.max_bytes).next_offset or region.end) >= here:
            return start
    return 0


def start_above(region: Region, passage: int, options: ReadOptions) -> int:
    """An offset that shows what leads up to a passage, and leaves most of the window for the passage."""
    lead_in = min(_LEAD_IN_CHARS, (options.max_chars or TOOL_WINDOW_CHARS) // 4)
    return _start_between(region, passage - lead_in, passage)


def _start_between(region: Region, earliest: int, latest: int) -> int:
    """The start of the first block, else line or word. A region's own start is read with no offset."""
    if earliest <= region.start:
        return 0
    blocks = region.document.blocks
    index = bisect_left(blocks, earliest, key=attrgetter("start"))
    if index < len(blocks) and blocks[index].start <= latest:
        return blocks[index].start
    breaks = (region.document.markdown.find(mark, earliest - 1, latest) for mark in "\n ")
    return next((found + 1 for found in breaks if found >= 0), latest)
