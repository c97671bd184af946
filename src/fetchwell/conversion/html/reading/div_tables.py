"""Tables that are built from other elements, and marked by ARIA roles, by styles or by class names.

Such a table often marks only some of its rows and cells. The others are given their roles here, and it is
then read like any table, which includes the test of whether it only lays out the page.
"""

from __future__ import annotations

from collections.abc import Iterator

from turbohtml import Element

from fetchwell.conversion.html.reading import tables
from fetchwell.conversion.html.reading.reader import Reader, Rule
from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.core.budget import spend

TABLE_NAME = lazy_pattern(r"(?:(?<![a-z])t|T)able(?:\s|$)")
_ROW_NAME = lazy_pattern(r"[tT]able[-_]*(?:[rR]ow|tr)(?![\w-])|(?:^|\s)tr(?:\s|$)")
_HEAD_NAME = lazy_pattern(r"[hH]ead")
_CELL = "[role$=cell], [role$=header]"
_MAX_GROUPS = 3
_MAX_CELL_CHARS = 300


def declared_table(reader: Reader, element: Element) -> None:
    if element.tag != "table":
        _complete_rows(reader, element, _MAX_GROUPS)
    tables.table(reader, element)


def _complete_rows(reader: Reader, group: Element, depth: int) -> None:
    has_rows = False
    for child in _children(group):
        spend()
        if child.attr("role") == "row":
            _sort_cells(child)
            for part in _children(child):
                if not part.matches(_CELL) and not part.select_one(_CELL) and _shows_text(reader, part):
                    _wrap(reader, part, "cell")
        elif child.select_one("[role=row]"):
            if depth:
                _complete_rows(reader, child, depth - 1)
        elif child.select_one(f":scope > :is({_CELL})"):
            _wrap(reader, child, "row")
        elif has_rows and not child.matches(_CELL) and _shows_text(reader, child):
            _wrap(reader, _wrap(reader, child, "cell"), "row")
        else:
            continue
        has_rows = True


def _sort_cells(row: Element) -> None:
    """A grid that a script scrolls adds cells as they come into view, and places them by style."""
    indices = {cell: cell.attr("aria-colindex") or "" for cell in _children(row)}
    if all(index.isdecimal() and len(index) < 6 for index in indices.values()):
        row.extend(sorted(indices, key=lambda cell: int(indices[cell])))


def if_it_has_rows(rule: Rule) -> Rule:
    """For a box that a style or its class calls a table. Many only centre their content or hold columns."""

    def read(reader: Reader, element: Element) -> None:
        rows = [(row, _children(row)) for row in _rows(reader, element, _MAX_GROUPS)]
        widths = [len(cells) for _, cells in rows if len(cells) > 1]
        # A row of one cell is a title. Where many are, the children of a row are not its cells.
        is_regular = len(widths) > 1 and len(set(widths)) == 1 and 3 * len(widths) >= 2 * len(rows)
        if not is_regular or not all(_is_short(cells) for _, cells in rows):
            rule(reader, element)
            return
        for row, cells in rows:
            _wrap(reader, row, "row")
            for cell in cells:
                _wrap(reader, cell, "cell")
        tables.table(reader, element)

    return read


def _rows(reader: Reader, group: Element, depth: int) -> Iterator[Element]:
    for child in _children(group):
        spend()
        looks = f"{reader.hints.get(child) or child.attr('class')} {child.attr('style')}"
        if child in reader.hidden or child.tag == "table" or TABLE_NAME.search(looks):
            continue
        if _ROW_NAME.search(looks):
            yield child
        elif depth and (inner := list(_rows(reader, child, depth - 1))):
            yield from inner
        elif depth == _MAX_GROUPS and _HEAD_NAME.search(looks):
            yield child


def _is_short(cells: list[Element]) -> bool:
    return all(len(" ".join(cell.text.split())) <= _MAX_CELL_CHARS for cell in cells)


def _children(parent: Element) -> list[Element]:
    return [child for child in parent if isinstance(child, Element) and child.tag not in ("script", "style")]


def _shows_text(reader: Reader, element: Element) -> bool:
    return element not in reader.hidden and next(element.stripped_strings, None) is not None


def _wrap(reader: Reader, element: Element, role: str) -> Element:
    """A wrapper takes the role, so that the element keeps its own rule, as a link or a heading must."""
    wrapper = Element("div", {"role": role})
    element.replace_with(wrapper)
    wrapper.append(element)
    reader.hints[wrapper] = f"role-{role}"
    return wrapper
