"""Code that has an element for each line and none around them all, as word processors write it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile

from turbohtml import Element, Node, Text

from fetchwell.conversion.html.reading.code_text import code_text
from fetchwell.conversion.html.reading.reader import Reader
from fetchwell.conversion.html.styling.effects import MONOSPACED, PREFORMATTED, STRUCK
from fetchwell.conversion.html.styling.visibility import HIDDEN
from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.core.budget import spend

LineTest = Callable[[Reader, Element], bool]

SIGN_OF_CODE = lazy_pattern(r"(?m)[{}]|[\w)]; *$|\w\(|\w ?[-+:]?= ?\S|^[ \t\xa0]*[$>#] \w|</\w+>|\w --?[a-z]")

_NOT_IN_LINE = "div, p, br, pre, h1, h2, h3, h4, h5, h6, table, img, li, iframe"
_MAX_LINE_CHARS = 200
_INDENTS = ("  ", "\t", "\xa0")


def reads_as_code(lines: Sequence[str]) -> bool:
    """For lines in a monospace font, in which some pages also set their prose."""
    filled = [line for line in lines if line.strip()]
    if len(filled) < 2 or max(map(len, filled)) > _MAX_LINE_CHARS:
        return False
    return is_indented(filled) or 2 * sum(bool(SIGN_OF_CODE.search(line)) for line in filled) > len(filled)


def is_indented(lines: Sequence[str]) -> bool:
    return any(line.strip() and line.startswith(_INDENTS) for line in lines)


def take_blocks(reader: Reader, first: Element, is_line: LineTest) -> str:
    """The code in this block and those that follow it. Empty unless it starts a run with an indented line."""
    if not next(first.stripped_strings, None):
        return ""

    def belongs(node: Node) -> bool:
        return isinstance(node, Element) and node.tag == first.tag and is_line(reader, node)

    before = next(
        (node for node in _filled(first.previous_siblings) if next(node.stripped_strings, None)), None
    )
    if first.tag not in ("div", "p", "pre") or (before is not None and belongs(before)) or not belongs(first):
        return ""
    run = [
        first,
        *(node for node in takewhile(belongs, _filled(first.next_siblings)) if isinstance(node, Element)),
    ]
    run = [line for line in run if line not in reader.hidden]
    spend(len(run))
    if len(run) < 2 or not is_indented([line.text for line in run]):
        return ""
    code = "\n".join(_line(reader, line) for line in run)
    _pass_over(reader, [*(node for node in first if isinstance(node, Element)), *run])
    return code


def take_broken_lines(reader: Reader, first: Element, is_line: LineTest) -> str:
    """The code in inline elements with a `br` between each two. Empty unless this one starts such a run."""

    def belongs(node: Node) -> bool:
        if not isinstance(node, Element) or node in reader.hidden:
            return False
        return node.tag == "br" or (is_line(reader, node) and not node.select_one(_NOT_IN_LINE))

    before = next((node for node in _filled(first.previous_siblings) if not _is_break(node)), None)
    if (before is not None and belongs(before) and _opens_line(before)) or not belongs(first):
        return ""
    run: list[Element] = [first]
    lines, whole = [_line(reader, first)], 0
    for node in _filled(first.next_siblings):
        spend()
        if not isinstance(node, Element) or not belongs(node) or not (_is_break(node) or _is_break(run[-1])):
            # The last line goes on with other text, so it is no line of code.
            del run[whole:], lines[-1]
            break
        run.append(node)
        if node.tag == "br":
            lines.append("")
            whole = len(run)
        else:
            space = node.previous_sibling
            indent = space.data.lstrip(" \t\r\n") if type(space) is Text else ""
            lines[-1] = indent + _line(reader, node)
    is_declared = first.tag == "code" and sum(map(bool, lines)) > 1
    if not (is_declared or reads_as_code(lines)) or any(_needs_markdown(reader, line) for line in run):
        return ""
    _pass_over(reader, run)
    return "\n".join(lines)


def _needs_markdown(reader: Reader, line: Element) -> bool:
    """A fence can neither hold a link nor strike a line out."""
    return STRUCK in reader.hints.get(line, "") or line.select_one("a[href], s, strike") is not None


def _line(reader: Reader, element: Element) -> str:
    return code_text(reader, element).strip("\n").replace("\n", " ").rstrip()


def _pass_over(reader: Reader, elements: list[Element]) -> None:
    """The walk has yet to reach these, and their text is in the fence already."""
    reader.end_piece()
    for element in elements:
        reader.note_anchors(element)
        reader.hints[element] = HIDDEN


def _filled(siblings: Iterator[Node]) -> Iterator[Node]:
    return (
        node for node in siblings if isinstance(node, Element) or (type(node) is Text and node.data.strip())
    )


def _is_break(node: Node) -> bool:
    return isinstance(node, Element) and node.tag == "br"


def _opens_line(node: Node) -> bool:
    before = next(_filled(node.previous_siblings), None)
    return before is None or _is_break(before)


def is_preformatted(reader: Reader, line: Element) -> bool:
    names = reader.hints.get(line) or line.attr("class") or ""
    is_styled = PREFORMATTED in names or "whitespace-pre" in names.split() or line.matches("pre[class*=line]")
    return is_styled and "\n" not in line.text.strip("\n") and not line.select_one(_NOT_IN_LINE)


def is_code(reader: Reader, line: Element) -> bool:
    return line.tag in ("code", "tt", "samp") or MONOSPACED in reader.hints.get(line, "")


def holds_only_code(reader: Reader, line: Element) -> bool:
    """As a word processor writes it: all of the paragraph is runs of text in a monospace font."""
    runs = (node for node in line if node.text.strip())
    in_font = all(isinstance(run, Element) and is_code(reader, run) for run in runs)
    return in_font and not line.select_one(_NOT_IN_LINE)
