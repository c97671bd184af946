"""The view of a page that selection works on: its pieces of text, and the elements that hold them.

Pictures are left out, because the `links` and `images` options decide whether they become pieces, and
those options must not change what is selected. Indices in this package count pieces of text only.
"""

from __future__ import annotations

from array import array
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, compress, count, repeat, takewhile
from operator import attrgetter

from fetchwell.conversion.html.writing.layout import Box, Layout
from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.core.lazy import cached_property

SHORT_CHARS = 120


class Names:
    """Picks descriptors by words that they contain, and optionally by a pattern that they must also match.

    The words alone are searched for in all of a page's descriptors, which is far quicker than any pattern.
    Only the descriptors of boxes are searched, unless `inline` is set.
    """

    def __init__(self, words: str, pattern: str = "", *, inline: bool = False) -> None:
        given = words.split()
        # A search for `nav` also finds `navbar`.
        self.words = [word for word in given if not any(other != word and other in word for other in given)]
        self.inline = inline
        self.pattern = lazy_pattern(pattern) if pattern else None


class _DescriptorLines:
    """Some descriptors as `Names` searches them: in lower case, each with `<` before it and a space after."""

    def __init__(self, descriptors: list[str], chosen: list[int]) -> None:
        self._chosen = chosen
        self._lines = [f"<{descriptors[descriptor].lower()} " for descriptor in chosen]
        self._joined = "".join(self._lines)
        self._ends = list(accumulate(map(len, self._lines)))

    def matching(self, names: Names) -> set[int]:
        find, ends, found = self._joined.find, self._ends, set()
        for word in names.words:
            at = find(word)
            while at >= 0:
                found.add(line := bisect_right(ends, at))
                at = find(word, ends[line])
        pattern = names.pattern
        return {self._chosen[line] for line in found if not pattern or pattern.search(self._lines[line])}


class TextLayout:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.descriptors = layout.descriptors
        self.pieces = [piece for piece in layout.pieces if piece.text]
        self.texts = [piece.text for piece in self.pieces]
        self.lengths = list(map(len, self.texts))
        self.boxes = layout.boxes
        self.box_descriptors = [box.descriptor for box in self.boxes]
        linked = [p.link_chars if p.link_chars < len(p.text) else len(p.text) for p in self.pieces]
        # On a huge page, these running totals take a fifth of the memory that lists of numbers would.
        self._chars = array("q", accumulate(self.lengths, initial=0))
        self._linked = array("q", accumulate(linked, initial=0))
        self._matches: dict[Names, set[int]] = {}
        self._openings: dict[Names, set[int]] = {}

    def chars(self, start: int, end: int) -> int:
        return self._chars[end] - self._chars[start]

    def prose(self, start: int, end: int) -> int:
        """The characters that are not in links."""
        return self._chars[end] - self._chars[start] - self._linked[end] + self._linked[start]

    @cached_property
    def sizes(self) -> list[int]:
        """The lengths in UTF-8, in which an ideograph counts as three letters."""
        return [len(text if text.isascii() else text.encode(errors="replace")) for text in self.texts]

    def boxes_with(self, descriptors: set[int]) -> list[Box]:
        return (
            list(compress(self.boxes, map(descriptors.__contains__, self.box_descriptors)))
            if descriptors
            else []
        )

    def descriptors_matching(self, names: Names) -> set[int]:
        if names not in self._matches:
            self._matches[names] = self._search_descriptors(names)
        return self._matches[names]

    def _search_descriptors(self, names: Names) -> set[int]:
        of_boxes = self._box_lines.matching(names)
        return of_boxes | self._other_lines.matching(names) if names.inline else of_boxes

    @cached_property
    def _box_lines(self) -> _DescriptorLines:
        return _DescriptorLines(self.descriptors, list(set(self.box_descriptors)))

    @cached_property
    def _other_lines(self) -> _DescriptorLines:
        return _DescriptorLines(
            self.descriptors, list(set(range(len(self.descriptors))).difference(self.box_descriptors))
        )

    def opened_by(self, names: Names) -> set[int]:
        """The pieces in or just before which an element with these names opens, inline ones too."""
        if names not in self._openings:
            descriptors, ends = self.descriptors_matching(names), self.elements_read
            openings = (
                compress(count(), map(descriptors.__contains__, self.layout.elements)) if descriptors else ()
            )
            self._openings[names] = set(map(bisect_right, repeat(ends), openings)) - {len(ends)}
        return self._openings[names]

    @cached_property
    def headings(self) -> list[int]:
        return [index for index, piece in enumerate(self.pieces) if piece.level]

    @cached_property
    def elements_read(self) -> list[int]:
        return [piece.elements_read for piece in self.pieces]

    def boxes_within(self, start: int, end: int) -> list[Box]:
        first, last = (bisect_right(self.boxes, edge, key=attrgetter("end")) for edge in (start, end))
        return [box for box in self.boxes[first:last] if box.start >= start]

    def boxes_around(self, index: int) -> Iterator[Box]:
        """From the innermost outwards."""
        parents, innermost = self._nesting
        box_index = innermost[index]
        while box_index >= 0:
            yield self.boxes[box_index]
            box_index = parents[box_index]

    def boxes_inside(self, index: int, stretch: range) -> list[Box]:
        """The boxes around a piece that hold nothing outside the stretch, from the innermost outwards."""
        return list(
            takewhile(
                lambda box: stretch.start <= box.start and box.end <= stretch.stop, self.boxes_around(index)
            )
        )

    @cached_property
    def _nesting(self) -> tuple[list[int], list[int]]:
        """The box just around each box, and just around each piece, or -1."""
        parents, innermost = [-1] * len(self.boxes), [-1] * len(self.pieces)
        box_index = len(self.boxes)
        # From the outside in, each box takes its pieces over from the one around it.
        for _, start, end, _ in reversed(self.boxes):
            box_index -= 1
            parents[box_index] = innermost[start]
            if end == start + 1:
                innermost[start] = box_index
            else:
                innermost[start:end] = [box_index] * (end - start)
        return parents, innermost
