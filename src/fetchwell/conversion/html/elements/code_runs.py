"""Code that has a block for each line and no element around them all, as word processors write it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import takewhile

from turbohtml import Element, Node, Text

from fetchwell.conversion.html.elements.code_text import code_text
from fetchwell.conversion.html.elements.reader import Reader
from fetchwell.conversion.html.tree.effects import MONOSPACED, PREFORMATTED
from fetchwell.conversion.html.tree.visibility import HIDDEN
from fetchwell.core.budget import spend

LineTest = Callable[[Reader, Element], bool]

_NOT_IN_LINE = "div, p, br, pre, h1, h2, h3, h4, h5, h6, table, img, li, iframe"
_INDENTS = ("  ", "\t", "\xa0")


def take_run(reader: Reader, first: Element, is_line: LineTest) -> str:
    """The code in this line and those that follow it. Empty unless it starts a run with an indented line."""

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
    if len(run) < 2 or not any(line.text.strip() and line.text.startswith(_INDENTS) for line in run):
        return ""
    reader.end_piece()
    for line in run:
        reader.note_anchors(line)
    lines = (code_text(reader, line).strip("\n").replace("\n", " ").rstrip() for line in run)
    # The walk has yet to reach these, and must pass them over.
    reader.remarks.update((node, HIDDEN) for node in (*first, *run[1:]) if isinstance(node, Element))
    return "\n".join(lines)


def _filled(siblings: Iterator[Node]) -> Iterator[Node]:
    return (
        node for node in siblings if isinstance(node, Element) or (type(node) is Text and node.data.strip())
    )


def is_preformatted(reader: Reader, line: Element) -> bool:
    names = reader.remarks.get(line) or line.attr("class") or ""
    is_styled = PREFORMATTED in names or "whitespace-pre" in names.split() or line.matches("pre[class*=line]")
    return is_styled and "\n" not in line.text.strip("\n") and not line.select_one(_NOT_IN_LINE)


def is_monospaced(reader: Reader, line: Element) -> bool:
    """As a word processor writes it: all of the paragraph is runs of text in that font."""
    runs = (node for node in line if node.text.strip())
    in_font = all(isinstance(run, Element) and MONOSPACED in reader.remarks.get(run, "") for run in runs)
    return in_font and not line.select_one(_NOT_IN_LINE)
