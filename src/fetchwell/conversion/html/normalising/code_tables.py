"""Makes blocks of code out of the tables in which forges and wikis draw a file or a diff, a row a line.

A style sheet draws the signs of a diff, and without them a removed line would read as current code.
A diff in two columns is written as a unified one. What stands between the lines, such as a reviewer's comment
or the commit in a file's blame, ends one block and is read as it is.
"""

from __future__ import annotations

from itertools import product

from turbohtml import Axis, Element, Text

from fetchwell.conversion.html.css.class_index import ClassIndex
from fetchwell.conversion.html.normalising.gutters import counts_up
from fetchwell.conversion.html.search import select_in_page
from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.core.budget import spend

# Those of Gitea, GitHub, GitLab, MediaWiki and diff2html, in that order.
_CODE_CELLS = (
    "lines-code", "blob-code-addition", "blob-code-deletion", "diff-text-cell", "line_content",
    "diff-addedline", "diff-deletedline", "d2h-ins", "d2h-del",
)  # fmt: skip
_CODE_CELL = (
    f".{', .'.join(_CODE_CELLS)}, .blob-code, .diff-context, .diff-lineno, .code, :has(> code, > pre), "
    ":has(> div[class^=d2h-code])"
)
_CODE = "code, pre, .blob-code-inner, .d2h-code-line-ctn, span.line"
_NUMBER_CELL = ".line-no, .lineno, .line-num, .line-number, .gutter, table.code td"
_NAMED_LINE = "[class*=code i], [class*=line i], :has(> pre)"
_SIGN_ATTRIBUTES = ("data-type-marker", "data-code-marker", "data-marker")
_SIGNED = ", ".join(f"[{name}]" for name in _SIGN_ATTRIBUTES)
_NAMED_DIFF = ".diff, [class*=diff-], [class*=-diff]"
_POSSIBLE_DIFF = f"table:is({_NAMED_DIFF}, :has({_SIGNED}, td.code)):not(:has(th))"
_ADDED = lazy_pattern(
    r"(?:^| )(?:new|(?:\S+[-_])?(?:add(?:ed|ition|edline|-code)?|ins(?:ert(?:ed)?)?))(?: |$)"
)
_REMOVED = lazy_pattern(r"(?:^| )(?:old|(?:\S+[-_])?(?:del(?:eted?|etion|etedline|-code)?|removed?))(?: |$)")
_SIGNS = {"+": "+", "-": "-", "−": "-"}
_GUTTER_TEXT = lazy_pattern(r"[\d\s.…+−-]*")

_Line = tuple[str, Element]
"""The sign of a line, which is empty if it is unchanged, and its cell."""


def rewrite_code_tables(root: Element, classes: ClassIndex) -> None:
    tables = [cell.closest("table") for cell in classes.having(_CODE_CELLS) if cell.tag == "td"]
    tables += (table for table in select_in_page(root, _POSSIBLE_DIFF) if _is_diff(table))
    for table in filter(_is_numbered_listing, select_in_page(root, "table")):
        for cell in table.select(":scope > * > tr > :last-child"):
            cell.attrs["class"] = f"code {cell.attr('class') or ''}"
        tables.append(table)
    for table in filter(None, dict.fromkeys(tables)):
        rows = _rows(table)
        is_diff = bool(_signs(table))
        blocks = [block for run in _runs(rows) for block in _blocks(run, is_diff)]
        table.tag = "div"
        blocks[:0] = (_as_box(caption) for caption in table.find_all("caption", axis=Axis.CHILDREN))
        table.clear()
        table.extend(blocks)


def _is_numbered_listing(table: Element) -> bool:
    """Whether each of its rows has a line's number, and then that line."""
    first = table.select_one("td, th")
    if first is None or first.tag == "th" or not (next(first.stripped_strings, "0")).isdecimal():
        return False
    numbers, is_named = [], first.matches(_NUMBER_CELL)
    for row in _rows(table):
        spend()
        cells = _cells(row)
        if (
            len(cells) != 2
            or not (is_named or cells[1].matches(_NAMED_LINE))
            or "\n" in cells[1].text.strip()
        ):
            return False
        numbers.append(cells[0].text)
    is_declared = first.matches("[data-line-number], :has(> [data-line-number])")
    return is_declared or (len(numbers) > 1 and counts_up(numbers))


def _rows(table: Element) -> list[Element]:
    return table.select(":scope > tr, :scope > * > tr")


def _is_diff(table: Element) -> bool:
    """Other tables also have rows with a class such as `new`, so one sign counts only if it is declared."""
    signs = _signs(table)
    return len(signs) > 1 or (bool(signs) and (table.matches(_NAMED_DIFF) or bool(table.select_one(_SIGNED))))


def _signs(table: Element) -> set[str]:
    return {sign for row in _rows(table) for sign, _ in _lines(row) if sign}


def _cells(row: Element) -> list[Element]:
    return row.find_all(axis=Axis.CHILDREN)


def _lines(row: Element) -> list[_Line]:
    """A row has one line, or two in a diff with two columns. A sign may have a cell of its own before it."""
    spend()
    lines, sign = [], ""
    for cell in _cells(row):
        marked = cell if cell.matches(_SIGNED) else cell.select_one(_SIGNED)
        declared = next(filter(None, map(marked.attr, _SIGN_ATTRIBUTES)), "") if marked else ""
        if _is_code(cell):
            lines.append((_SIGNS.get(declared) or sign or _sign_by_class(cell), cell))
            sign = ""
        else:
            sign = _SIGNS.get(declared or cell.text.strip(), sign)
    return [(lines[0][0] or _sign_by_class(row), lines[0][1])] if len(lines) == 1 else lines


def _is_code(cell: Element) -> bool:
    return cell.matches(_CODE_CELL) and not cell.select_one("table, p")


def _sign_by_class(element: Element) -> str:
    names = element.attr("class") or ""
    return "+" if _ADDED.search(names) else "-" if _REMOVED.search(names) else ""


def _runs(rows: list[Element]) -> list[list[Element]]:
    """A run of rows starts at each row that has more than numbers and code."""
    runs: list[list[Element]] = [[]]
    for row in rows:
        if _other_cells(row):
            runs.append([])
        runs[-1].append(row)
    return list(filter(None, runs))


def _other_cells(row: Element) -> list[Element]:
    return [cell for cell in _cells(row) if not _is_code(cell) and not _GUTTER_TEXT.fullmatch(cell.text)]


def _blocks(run: list[Element], is_diff: bool) -> list[Element]:
    others = _other_cells(run[0])
    code = Element("pre")
    waiting: list[Element] = []
    for row in run:
        lines = _lines(row)
        # The empty half of a row, or the second copy of an unchanged line, says nothing.
        changed = [line for line in lines if line[0]]
        if not changed or len(lines) == 1:
            code.extend(waiting)
            waiting.clear()
        for sign, cell in changed or _distinct(lines):
            line = _line(row, cell, (sign or " ") if is_diff else "")
            (waiting if sign == "+" and len(lines) > 1 else code).append(line)
    code.extend(waiting)
    return [*map(_as_box, others), code]


def _distinct(lines: list[_Line]) -> list[_Line]:
    by_text = {cell.text.strip(): (sign, cell) for sign, cell in lines}
    return [line for text, line in by_text.items() if text] or lines[:1]


def _line(row: Element, cell: Element, sign: str) -> Element:
    cell.remove(".diff-text-marker, .d2h-code-line-prefix")
    holder = cell.select_one(_CODE)
    if holder is None or holder.text.strip() != cell.text.strip():
        holder = cell.select_one(":scope > div:only-child") or cell
    # The line's sign says all that the marks on its changed words do.
    for change in holder.select("ins, del") if sign in ("+", "-") else ():
        change.unwrap()
    is_hunk_header = sign == " " and holder.text.lstrip().startswith("@@ ")
    line = Element("div")
    for name, outer in product(("hidden", "style"), (cell, row)):
        if (value := outer.attr(name)) is not None:
            line.attrs[name] = f"{line.attr(name) or ''};{value}"
    line.extend([Text("" if is_hunk_header else sign), *holder])
    line.extend([Element("a", {"id": anchor.attr("id") or ""}) for anchor in row.select("[id]")])
    return line


def _as_box(cell: Element) -> Element:
    cell.tag = "div"
    return cell.extract()
