"""Numbers the lines of a text, and finds the rows of a CSV or TSV file."""

from __future__ import annotations

import re
from array import array
from bisect import bisect_left, bisect_right

from fetchwell.core.budget import spend
from fetchwell.core.document import Document

_STEP_CHARS = 16_384
_HEADER_CHARS = 10_000
_OPENING_ROWS = 20
_HEADER_ROWS = 3


class Lines:
    """Line ends are counted once a stretch, so a file of millions of lines needs no list of them."""

    def __init__(self, document: Document) -> None:
        self._text = text = document.markdown
        self._line_end = "\n" if "\n" in text else "\r"
        self._ends_before = [0]
        for start in range(0, len(text), _STEP_CHARS):
            self._ends_before.append(
                self._ends_before[-1] + text.count(self._line_end, start, start + _STEP_CHARS)
            )

    def number_at(self, offset: int) -> int:
        step = offset // _STEP_CHARS
        return 1 + self._ends_before[step] + self._text.count(self._line_end, step * _STEP_CHARS, offset)

    def start_of(self, number: int) -> int:
        """The text's length, for a line past the last."""
        if number <= 1:
            return 0
        if number - 1 > self._ends_before[-1]:
            return len(self._text)
        step = bisect_left(self._ends_before, number - 1) - 1
        position = step * _STEP_CHARS
        for _ in range(number - 1 - self._ends_before[step]):
            position = self._text.index(self._line_end, position) + 1
        return position

    def name(self, start: int, end: int) -> str:
        """What `section` takes to read the lines that hold this stretch."""
        first, last = self.number_at(start), self.number_at(max(end - 1, start))
        return f"L{first}" if first == last else f"L{first}-L{last}"


class Rows:
    """A quoted value may hold line ends. The header is the first row that is about as full as any."""

    def __init__(self, document: Document) -> None:
        text = document.markdown
        opening = re.sub(r'"[^"]*"|(?m:^(?:#|sep=).*)', "", text[:_HEADER_CHARS])
        lines = opening.splitlines()[:_OPENING_ROWS]
        # The delimiter is the character that the most lines hold equally often.
        delimiter = max("\t;,|", key=lambda mark: _agreement([line.count(mark) for line in lines]))
        value = rf'(?:"(?:[^"]++|"")*+"(?=[\r\n{delimiter}]|\Z))?[^\r\n{delimiter}]*+'
        self.ends = array("i")
        for row in re.finditer(rf"(?!\Z){value}(?:[{delimiter}]{value})*+[\r\n]*+", text):
            spend()
            self.ends.append(row.end())
        spans = [self.around(end - 1) for end in self.ends[:_OPENING_ROWS]]
        spans = [span for span in spans if not _is_remark(text, span[0])] or spans
        rows = [text[start : min(end, start + _HEADER_CHARS)] for start, end in spans]
        cells = [re.findall(rf"[{delimiter}]({value})", delimiter + row) for row in rows]
        first, last = _header_rows([[bool(cell.strip('" ')) for cell in row] for row in cells])
        self.header = (spans[first][0], spans[last][1]) if spans else (0, 0)

    def around(self, offset: int) -> tuple[int, int]:
        """The row that holds `offset`, with its line end."""
        index = min(bisect_right(self.ends, offset), len(self.ends) - 1)
        return self.ends[index - 1] if index else 0, self.ends[index]


def _header_rows(filled: list[list[bool]]) -> tuple[int, int]:
    """The first and last row of the header, given which cells of the opening rows hold something."""
    most = max(map(sum, filled), default=0)
    # A header may leave one name out, while a title above it fills one cell or two.
    least = most - 1 if most > 2 else most
    # A pivot table leaves the corner above its row labels empty.
    # In a wide table, one cell at the right is a date or a page number instead.
    fewest_names = 2 if most > 3 else 1
    corners = [row.index(True) if sum(row) >= fewest_names else 0 for row in filled]
    first = last = next((at for at, row in enumerate(filled) if corners[at] + sum(row) >= least), 0)
    if filled and corners[first]:
        # Its header has a row for each level of its columns.
        while first and corners[first - 1]:
            first -= 1
        below = (at for at in range(last + 1, min(first + _HEADER_ROWS + 1, len(filled))) if not corners[at])
        last = next(below, last + 1) - 1
    return first, last


def _is_remark(text: str, start: int) -> bool:
    """Excel may name the delimiter first, and many exports open with comments. `#,name` is a header."""
    return text.startswith("sep=", start) or (
        text.startswith("#", start) and text[start + 1 : start + 2] in " #"
    )


def _agreement(counts: list[int]) -> tuple[int, int]:
    """How many lines share the commonest count other than zero, and that count."""
    return max(((counts.count(count), count) for count in counts if count), default=(0, 0))
