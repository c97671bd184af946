"""Makes a table of cells that are known by their row and column, and of the ranges that are merged."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

from fetchwell.conversion.office.blocks import Block, Paragraph, Table
from fetchwell.conversion.office.package import Package

_MAX_REPEATED_CHARS = 80
_CHARS_AROUND_CELL = len(" | ")
# A year often heads a column, and another number seldom does.
_VALUE = re.compile(r"(?!(?:19|20)\d\d$)[-+($€£]*\d[\d.,]*[%)]?")


class Grid:
    def __init__(self, package: Package) -> None:
        self.rows: defaultdict[int, dict[int, str]] = defaultdict(dict)
        """Only cells that have text, so that a cell far from the rest costs nothing."""
        self.merges: list[tuple[range, range]] = []
        self._package = package

    def put(self, row: int, column: int, text: str, height: int = 1, width: int = 1) -> None:
        if text:
            self.rows[row][column] = text
        if height > 1 or width > 1:
            self.merges.append((range(row, row + height), range(column, column + width)))

    def add(self, row: int, column: int, text: str) -> None:
        """Puts the text after what the cell already has."""
        if text:
            self.rows[row][column] = f"{self.rows[row].get(column, '')} {text}".lstrip()

    def blocks(
        self, *, has_header: bool = False, hidden_rows: Iterable[int] = (), hidden_columns: Iterable[int] = ()
    ) -> list[Block]:
        """Empty columns are left out, and empty rows that follow each other become one."""
        hidden_rows, hidden_columns = set(hidden_rows), set(hidden_columns)
        self._uncover_merged(hidden_rows, hidden_columns)
        rows = sorted(
            row
            for row, cells in self.rows.items()
            if row not in hidden_rows and cells.keys() - hidden_columns
        )
        titles = self._take_titles(rows, hidden_columns)
        columns = sorted({column for row in rows for column in self.rows[row]} - hidden_columns)
        if not rows:
            return titles
        self._package.count_text(len(rows) * len(columns) * _CHARS_AROUND_CELL)
        self._repeat_merged(rows, columns)
        table: list[list[str]] = []
        for row, previous in zip(rows, [rows[0] - 1, *rows], strict=False):
            if any(between not in hidden_rows for between in range(previous + 1, row)):
                table.append([""] * len(columns))
            cells = self.rows.pop(row)
            table.append([cells.get(column, "") for column in columns])
            self._package.count_text(sum(map(len, table[-1])))
        return [*titles, Table(table, has_header or not any(map(_VALUE.fullmatch, table[0])))]

    def _uncover_merged(self, hidden_rows: set[int], hidden_columns: set[int]) -> None:
        """A merged range stays in view when the cell that stores its text is hidden."""
        for index, (rows, columns) in enumerate(self.merges):
            self._package.count_text(1)
            row = next((row for row in rows if row not in hidden_rows), rows[0])
            column = next((column for column in columns if column not in hidden_columns), columns[0])
            self.put(row, column, self.rows[rows[0]].pop(columns[0], ""))
            self.merges[index] = range(row, rows.stop), range(column, columns.stop)

    def _take_titles(self, rows: list[int], hidden_columns: set[int]) -> list[Block]:
        """Removes the rows above the header that have one text, which is merged across or set apart."""
        merged = {(down[0], across[0]) for down, across in self.merges if len(across) > 1}
        reaching_down = {down[0] for down, _ in self.merges if len(down) > 1 and self.rows.get(down[-1])}
        header = next(
            (at for at, row in enumerate(rows) if len(self.rows[row].keys() - hidden_columns) > 1), 0
        )
        titles: list[Block] = []
        count = 0
        for row, below in pairwise(rows[: header + 1]):
            (column,) = self.rows[row].keys() - hidden_columns
            is_set_apart = below > row + 1
            # A text that starts further right than the next row heads only some of the columns.
            if row in reaching_down or (column > min(self.rows[below]) and not is_set_apart):
                break
            titles.append(Paragraph(self.rows[row][column]))
            if is_set_apart or (row, column) in merged:
                count = len(titles)
        del rows[:count]
        return titles[:count]

    def _repeat_merged(self, rows: list[int], columns: list[int]) -> None:
        """A merged cell holds for each place that it covers.

        A long text is repeated only downwards, and one that has a row of the body to itself is not repeated.
        """
        alone = {row for row in rows[1:] if len(self.rows[row]) == 1}
        for down, across in self.merges:
            if not (text := self.rows[down[0]].get(across[0])):
                continue
            covered_rows = rows[bisect_left(rows, down.start) : bisect_left(rows, down.stop)]
            covered = columns[bisect_left(columns, across.start) : bisect_left(columns, across.stop)]
            self._package.count_text(len(covered_rows) * len(covered))
            if len(text) > _MAX_REPEATED_CHARS or (len(down) == 1 and down[0] in alone):
                covered = covered[:1]
            for row in covered_rows:
                self.rows[row].update(dict.fromkeys(covered, text))
