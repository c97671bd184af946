"""Tables of names and values with no header: lines whose second parts all start at one place."""

from __future__ import annotations

from collections.abc import Iterator

from fetchwell.conversion.pdf.geometry import edges_around
from fetchwell.conversion.pdf.line_text import write_text
from fetchwell.conversion.pdf.lines import Line, line_of
from fetchwell.conversion.pdf.paragraphs import LEADER
from fetchwell.conversion.pdf.tables.cells import MARKER
from fetchwell.conversion.pdf.tables.find import PdfTable

_MIN_ROWS = 5
# In ems: the least gap between two cells, and the widest that a first cell may be.
_GAP = 0.9
_KEY_WIDTH = 12

# In ems: the longest step from one row to the next.
_ROW_STEP = 2.5


def with_pairs_as_tables(lines: list[Line]) -> Iterator[Line | PdfTable]:
    start = 0
    while start < len(lines):
        rows, end = _rows_from(lines, start)
        keys = sum(not MARKER.fullmatch(key) for key, _ in rows)
        if len(rows) >= _MIN_ROWS and keys > len(rows) / 2:
            # Nothing says that the first row is a header.
            yield PdfTable(*edges_around(lines[start:end]), [["", ""], *rows], lines[start].size)
        else:
            yield from lines[start:end]
        start = end


def _rows_from(lines: list[Line], start: int) -> tuple[list[list[str]], int]:
    """The rows that line up with this line, and where they end."""
    first = lines[start]
    gaps = _gaps(first)
    if not gaps or first.spans[gaps[0]].left - first.left > _KEY_WIDTH * first.size:
        return [], start + 1
    column = first.spans[gaps[0]].left
    rows: list[list[str]] = []
    for end in range(start, len(lines)):
        line = lines[end]
        is_next = end == start or 0 < line.baseline - lines[end - 1].baseline < _ROW_STEP * line.size
        cut = next((at for at, span in enumerate(line.spans) if abs(span.left - column) < 1), None)
        if cut is None or not is_next or line.monospaced or LEADER.search(line.text) or not (cut or rows):
            return rows, max(end, start + 1)
        if cut:
            rows.append(
                [write_text(line_of(part, 0)).marked for part in (line.spans[:cut], line.spans[cut:])]
            )
        else:
            rows[-1][1] += f"\n{line.marked}"
    return rows, len(lines)


def _gaps(line: Line) -> list[int]:
    spans = line.spans if line.widest_gap > _GAP else []
    return [at for at in range(1, len(spans)) if spans[at].left - spans[at - 1].right > _GAP * line.size]
