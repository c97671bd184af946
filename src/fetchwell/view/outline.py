"""Lists a region's sections within a size, giving up depth before breadth."""

from __future__ import annotations

from collections import Counter
from itertools import accumulate, takewhile

from fetchwell.core.budget import spend
from fetchwell.core.errors import Note
from fetchwell.core.markup import clip
from fetchwell.core.results import Excerpt
from fetchwell.core.sections import Section
from fetchwell.view.contents import tree_of
from fetchwell.view.region import Region
from fetchwell.view.results import CLOSING_CHARS, nothing_found, with_closing

_MOST_OF_PAGE = 0.9
_TITLE_CHARS = 80
_TOP_SECTIONS_CHARS = 1_000


def outline(region: Region, offset: int, budget: int) -> Excerpt:
    everything = _sections_in(region)
    if not everything:
        return nothing_found(
            "no_outline",
            "There is nothing here to outline. Try query=WORDS, or find=TEXT.",
            budget,
            outline=[],
        )
    if not offset and len(everything) < budget and len(whole := _render(everything)) <= budget:
        return Excerpt(content=whole, offset=region.start, outline=everything)
    room = budget - min(CLOSING_CHARS, budget // 4)
    # The depth does not depend on the offset, so that every page of a long outline has the same.
    upper = _upper_levels(everything, room)
    remaining = [section for section in upper if section.offset >= offset]
    shown = remaining[: max(_fitting(remaining, room), 1)]
    result = Excerpt(content=_render(shown)[:budget], offset=max(offset, region.start), outline=shown)
    left_out = []
    if len(shown) < len(remaining):
        result.next_offset = remaining[len(shown)].offset
        later = len(remaining) - len(shown)
        left_out.append(f"{later:,} later entries (pass offset={result.next_offset} for them)")
    if len(upper) < len(everything):
        left_out.append(
            f"{len(everything) - len(upper):,} deeper entries (add section=NAME to see inside one)"
        )
    return with_closing(result, left_out, budget)


def first_window_notes(region: Region) -> list[Note]:
    """How to find one's way in a long read. Data is not parsed for this alone."""
    if region.document.reference and region.is_whole:
        words = (
            "This is an API's specification; outline=true lists its operations; query=WORDS finds one;"
            " section=NAME reads one by its method and path or its operationId, with each $ref followed."
        )
        return [Note("sections", words)]
    if region.document.format in ("json", "yaml"):
        return [
            Note(
                "sections",
                "This is nested data; outline=true gives its shape; section=/KEY/KEY reads one value.",
            )
        ]
    return top_sections(region, fewest=2)


def top_sections(region: Region, fewest: int = 1) -> list[Note]:
    sections = [section for section in _sections_in(region) if section.chars < region.chars]
    if len(sections) < fewest:
        return []
    # A title that has nearly the whole page under it says nothing about where to look.
    inside = [section.level + 1 for section in sections if section.chars >= _MOST_OF_PAGE * region.chars]
    depth = max(inside + [section.level for section in _upper_levels(sections, 0)])
    top = [section for section in sections if section.level <= depth]
    shown = top[: _fitting(top, _TOP_SECTIONS_CHARS)]
    which = "Top sections" if shown == top else f"The first {len(shown)} of {len(top):,} top sections"
    words = f"Pass section=NAME to read one section, or outline=true to list more. {which}:"
    return [Note("sections", words, "\n" + _render(shown))] if shown else []


def _sections_in(region: Region) -> list[Section]:
    if tree := tree_of(region.document):
        return tree.shape(region.pointer)
    return [section for section in region.document.outline if region.start <= section.offset < region.end]


def _upper_levels(sections: list[Section], room: int) -> list[Section]:
    """As many whole levels as fit, and at least enough to get past a lone title."""
    top = min(section.level for section in sections)
    sizes: Counter[int] = Counter()
    for section in sections:
        spend()
        sizes[section.level] += len(_line(section, top)) + 1
    counts = Counter(section.level for section in sections)
    depth = top
    while depth + 1 in sizes and (counts[depth] == 1 or sizes[depth] + sizes[depth + 1] <= room):
        sizes[depth + 1] += sizes[depth]
        counts[depth + 1] += counts[depth] - 1
        depth += 1
    return [section for section in sections if section.level <= depth]


def _fitting(sections: list[Section], room: int) -> int:
    top = min((section.level for section in sections), default=1)
    totals = accumulate(len(_line(section, top)) + 1 for section in sections)
    return sum(1 for _ in takewhile(room.__ge__, totals))


def _render(sections: list[Section]) -> str:
    top = min((section.level for section in sections), default=1)
    return "\n".join(_line(section, top) for section in sections)


def _line(section: Section, top: int) -> str:
    entry = " ".join(
        f"- {clip(section.title, _TITLE_CHARS)} (#{section.anchor}, {section.chars:,} chars)".split("\n")
    )
    return "  " * min(section.level - top, 10) + entry
