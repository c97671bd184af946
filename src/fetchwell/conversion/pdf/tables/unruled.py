"""Tables without a grid of rules: runs of rows whose cells line up in columns."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import pairwise
from statistics import median

from fetchwell.conversion.pdf.geometry import Rect, edges_around
from fetchwell.conversion.pdf.paragraphs import CAPTION
from fetchwell.conversion.pdf.spans import Span
from fetchwell.conversion.pdf.tables.cells import (
    HEADING_SCALE,
    MARKER,
    MAX_CELLS,
    NUMERIC,
    TIGHT_CELL_GAP,
    Grid,
    plain_text,
)
from fetchwell.conversion.pdf.tables.drawn_rows import DrawnCell, DrawnRow, drawn_rows
from fetchwell.core.budget import spend

# In ems: the widest gap between two rows, how far a cell may be out of line with its column, and the
# width from which columns may be those of a newspaper.
_ROW_GAP = 2.6
_OUT_OF_LINE = 0.25
_PROSE_WIDTH = 12
_NEARBY_ROWS = 8
_MAX_CELL_LINES = 12

# In points: how exactly a row of one cell has to keep the table's step and margin.
_EXACT_POINTS = 0.3
# A run needs more rows than this to show its usual step.
_FEW_ROWS = 3
# Between a table's rows there may be this many titles in a row, each of this many lines.
_MAX_TITLES = 3
_MAX_TITLE_LINES = 2
# In ems: how far to the left of its table such a title may start.
_TITLE_OUTDENT = 2
# The least shares of a table's cells that lie in a column, that are filled, and that are aligned with
# another, and the greatest share that is mathematics.
_IN_COLUMN_SHARE = 0.75
_FILLED_SHARE = 0.4
_ALIGNED_SHARE = 0.7
_MATHS_SHARE = 1 / 3
# A numbered list has no more columns than this.
_LIST_COLUMNS = 3


def unruled_grids(spans: list[Span]) -> Iterator[tuple[Rect, Grid]]:
    for rows in _runs(drawn_rows(spans)):
        spend()
        columns = _columns(rows)
        if 1 < len(columns) <= MAX_CELLS / len(rows) and _is_tabular(rows, columns):
            yield Rect(*edges_around(cell for row in rows for cell in row)), _grid(rows, columns)


def _runs(rows: list[DrawnRow]) -> Iterator[list[DrawnRow]]:
    """Rows that follow one another down the page. A row of one cell counts only between fuller ones."""
    run: list[DrawnRow] = []
    lone: list[DrawnRow] = []
    for row in [*rows, []]:
        if run and not (row and _follows(run, lone, row)):
            run += lone[:1] if lone and _is_last_row(run, lone[0][0]) else []
            if len(run := _without_running_heads(run)) > 1:
                yield run
            run, lone = [], []
        is_code = all(line.monospaced for cell in row for line in cell.lines)
        is_caption = len(row) == 2 and CAPTION.match(row[0].spans[0].text)
        if len(row) > 1 and (run or not (is_code or is_caption)):
            run += [*lone, row]
            lone = []
        elif run:
            lone.append(row)


def _is_last_row(run: list[DrawnRow], cell: DrawnCell) -> bool:
    """Tells a last row with one cell from a note under the table. Only a row keeps the step and margin."""
    if len(run) < 2 or len(cell.lines) > 1:
        return False
    before, last = run[-2][0], run[-1][0]
    is_in_step = abs(cell.y - last.y - (last.y - before.y)) < _EXACT_POINTS
    is_narrow = not _covers_two(cell, run[-1])
    return is_in_step and is_narrow and cell.size == last.size and abs(cell.left - last.left) < _EXACT_POINTS


def _without_running_heads(run: list[DrawnRow]) -> list[DrawnRow]:
    """A page's number and its title look like a row too, but stand apart from the table's rows."""
    steps = [below[0].top - above[0].bottom for above, below in pairwise(run)]

    def is_running_head(end: int) -> bool:
        row = run[end]
        has_number = any(plain_text(cell.spans).isdigit() for cell in row)
        return len(row) == 2 and has_number and steps[end] > median(steps) + row[0].size / 2

    return run[is_running_head(0) : len(run) - is_running_head(-1)] if len(run) > _FEW_ROWS else run


def _follows(run: list[DrawnRow], lone: list[DrawnRow], row: DrawnRow) -> bool:
    """`lone` has the rows of one cell that lie between the run and this row."""
    above = (lone or run)[-1]
    size, top = min(above[0].size, row[0].size), min(cell.top for cell in row)
    if top < min(cell.y for cell in above) or top - max(cell.bottom for cell in above) > _ROW_GAP * size:
        return False
    fullest = max(run[-_NEARBY_ROWS:], key=len)
    if len(row) == 1:
        is_heading = row[0].size > HEADING_SCALE * fullest[0].size
        fits = not _covers_two(row[0], fullest) or _is_group_title(row[0], fullest)
        return len(lone) < _MAX_TITLES and len(row[0].lines) <= _MAX_TITLE_LINES and fits and not is_heading
    if CAPTION.match(row[0].spans[0].text) and len(row) == 2:
        return False
    if not lone:
        return row[0].left < above[-1].right
    # After a line of text, only a row with the same columns goes on with the same table.
    is_new_header = _is_bold(row) and not _is_bold(run[-1]) and not any(map(_is_numeric, row))
    pairs = ((row, fullest), (fullest, row))
    return not is_new_header and not any(_covers_two(cell, other) for one, other in pairs for cell in one)


def _is_group_title(cell: DrawnCell, row: DrawnRow) -> bool:
    """A title over some of a table's rows stays within its width, and is no caption or sentence."""
    text = plain_text(cell.spans)
    is_within = row[0].left - _TITLE_OUTDENT * cell.size < cell.left and cell.right < row[-1].right
    is_prose = len(cell.lines) > 1 or text.endswith(".") or CAPTION.match(text)
    return len(row) > 2 and is_within and not is_prose


def _is_bold(row: DrawnRow) -> bool:
    return all(cell.lines[0].bold for cell in row)


def _is_numeric(cell: DrawnCell) -> bool:
    return bool(NUMERIC.fullmatch(plain_text(cell.spans)))


def _covers_two(cell: DrawnCell, row: DrawnRow) -> bool:
    second = bisect_right(row, cell.left, key=lambda other: other.right) + 1
    return second < len(row) and row[second].left < cell.right


def _columns(rows: list[DrawnRow]) -> list[list[DrawnCell]]:
    """The cells of each column, from left to right. Cells that span columns are in none."""
    single = []
    for at, row in enumerate(rows):
        spend()
        near = rows[max(at - _NEARBY_ROWS, 0) : at + _NEARBY_ROWS]
        single += [cell for cell in row if not any(_covers_two(cell, other) for other in near)]
    # A short cell can reach into two columns without covering a cell of either. The fullest rows show
    # that, and so do all the rows under the header taken together.
    most = max(map(len, rows))
    for reference_rows in ([row for row in rows if len(row) == most], rows[1:]):
        cells = {cell for row in reference_rows for cell in row}.intersection(single)
        extents = [DrawnCell(*edges_around(column), []) for column in _overlapping(cells)]
        single = [cell for cell in single if not _covers_two(cell, extents)]
    return _without_stray_headings(_with_false_columns_joined(_overlapping(single), rows), rows)


def _with_false_columns_joined(columns: list[list[DrawnCell]], rows: list[DrawnRow]) -> list[list[DrawnCell]]:
    """The wide spaces of justified text can line up. More cells then cross the gap than lie beyond it."""
    joined = columns[:1]
    for column in columns[1:]:
        spend()
        start, end = max(cell.right for cell in joined[-1]), min(cell.left for cell in column)
        crossing = sum(cell.left < start and cell.right > end for row in rows for cell in row)
        is_headed = _is_bold(rows[0]) and not set(rows[0]).isdisjoint(column)
        if crossing >= max(len(column), 2) and not is_headed:
            joined[-1] = joined[-1] + column
        else:
            joined.append(column)
    return joined


def _overlapping(cells: Iterable[DrawnCell]) -> list[list[DrawnCell]]:
    columns: list[list[DrawnCell]] = []
    reach = 0.0
    for cell in sorted(cells, key=lambda cell: (cell.left, cell.top)):
        if not columns or cell.left > reach:
            columns.append([])
        columns[-1].append(cell)
        reach = max(reach, cell.right)
    return columns


def _without_stray_headings(columns: list[list[DrawnCell]], rows: list[DrawnRow]) -> list[list[DrawnCell]]:
    """Removes columns that hold only a heading, which belongs to the column or the two columns beside it."""
    header = set(rows[0])
    is_headed = [not header.isdisjoint(column) for column in columns]
    return [
        column
        for at, column in enumerate(columns)
        if not header.issuperset(column) or all(is_headed[max(at - 1, 0) : at + 2]) or not at
    ]


def _is_tabular(rows: list[DrawnRow], columns: list[list[DrawnCell]]) -> bool:
    """Lists, formulas, justified prose and the labels of charts have wide gaps too."""
    cells = [cell for row in rows for cell in row]
    in_columns = sum(map(len, columns))
    if in_columns < _IN_COLUMN_SHARE * len(cells) or len(cells) < _FILLED_SHARE * len(rows) * len(columns):
        return False
    if sum(map(_count_in_line, columns)) < _ALIGNED_SHARE * in_columns:
        return False
    if any(len(cell.lines) > _MAX_CELL_LINES for cell in cells):
        return False
    if sum(cell.lines[0].font.mathematical for cell in cells) > _MATHS_SHARE * len(cells):
        return False
    if all(median(cell.width / cell.size for cell in column) > _PROSE_WIDTH for column in columns):
        return False
    if _is_bold(rows[0]) and not _is_bold(rows[-1]) and len(rows[0]) > len(columns) / 2:
        return len(rows) > 2 or len(rows[0]) > 2
    markers = sum(bool(MARKER.fullmatch(plain_text(cell.spans))) for cell in columns[0])
    if len(columns) == 2:
        return False
    return sum(len(row) > 2 for row in rows) > 2 and (
        markers <= len(columns[0]) / 2 or len(columns) > _LIST_COLUMNS
    )


def _count_in_line(column: list[DrawnCell]) -> int:
    """How many cells share a left edge, a centre or a right edge with another cell of the column."""
    reach = _OUT_OF_LINE * column[0].size
    in_line: set[DrawnCell] = set()
    for edge in ("left", "x", "right"):
        places = sorted(getattr(cell, edge) for cell in column)
        for cell in column:
            place = getattr(cell, edge)
            if bisect_right(places, place + reach) - bisect_left(places, place - reach) > 1:
                in_line.add(cell)
    return len(in_line)


def _grid(rows: list[DrawnRow], columns: list[list[DrawnCell]]) -> Grid:
    extents = [Rect(*edges_around(column)) for column in columns]
    own_column = {cell: at for at, column in enumerate(columns) for cell in column}
    middles = [median(cell.y for cell in row) for row in rows]
    grid: Grid = [[[] for _ in columns] for _ in rows]
    for at, row in enumerate(rows):
        for cell in sorted(row, key=lambda cell: cell not in own_column):
            places = [own_column[cell]] if cell in own_column else _spanned(cell, extents, grid[at])
            words = [word for span in cell.spans for word in span.words()]
            if len(places) > 1 and (parts := _split_by_column(words, [extents[place] for place in places])):
                for place, part in zip(places, parts, strict=True):
                    grid[at][place] += part
                continue
            for place in places:
                words += grid[at][place]
                grid[at][place] = words
    for at, row in enumerate(rows):
        for cell in (cell for cell in row if cell in own_column):
            # A cell that spans rows is centred on them, and so lies lower than the others of its first row.
            place, below = own_column[cell], at + 1
            lowest = 2 * cell.y - middles[at] + cell.size / 2
            while below < len(rows) and middles[below] < lowest and not grid[below][place]:
                grid[below][place] = grid[at][place]
                below += 1
    return grid


def _split_by_column(words: list[Span], extents: list[Rect]) -> list[list[Span]]:
    """Splits values that stand so close that they were taken for one cell. It is empty if they are one."""
    parts: list[list[Span]] = [[] for _ in extents]
    for word in words:
        parts[max(range(len(extents)), key=lambda at: extents[at].shared_width(word))].append(word)
    if not all(parts):
        return []
    are_numbers = all(len(part) == 1 and NUMERIC.match(part[0].text) for part in parts)
    gaps = (min(w.left for w in right) - max(w.right for w in left) for left, right in pairwise(parts))
    return parts if are_numbers or min(gaps) > TIGHT_CELL_GAP * words[0].size else []


def _spanned(cell: DrawnCell, extents: list[Rect], row: list[list[Span]]) -> list[int]:
    """The free columns that the cell reaches into or is centred over, or else the nearest one."""
    free = [at for at, words in enumerate(row) if not words] or list(range(len(row)))
    reached = [at for at in free if extents[at].shared_width(cell) > 0]
    if len(reached) > 1:
        return reached
    for at in free:
        if at + 1 in free and abs((extents[at].left + extents[at + 1].right) / 2 - cell.x) < cell.size:
            return [at, at + 1]
    return [max(free, key=lambda at: extents[at].shared_width(cell))]
