"""The paragraphs and tables that each reader makes of its file, and how they are written as Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Literal, NamedTuple

from fetchwell.conversion.office.inline import write_text
from fetchwell.conversion.writing.escape import LINE_BREAK, backticks_around, code_span, escape_line_start
from fetchwell.core.budget import spend
from fetchwell.core.markup import clip

PAGE_NUMBER = "#"
"""It stands for the number in a header or footer, since those are given once for all pages."""
_ONLY_PAGE_NUMBERS = re.compile(r"(?:\W|page|of)*+", re.IGNORECASE)
_MARKDOWN_NUMBER = re.compile(r"(?:0|[1-9][0-9]{0,8})[.)]")
_CLOSING_HASHES = re.compile(r"(?<= )#+$")


class Paragraph(NamedTuple):
    text: str
    """Markdown, with a line feed for each line break. Only code is not escaped."""
    kind: Literal["text", "heading", "item", "quote", "code"] = "text"
    level: int = 0
    label: str = ""
    """An item's number as it is shown, such as `2.1` or `(a)`. A bullet has none."""


class Table(NamedTuple):
    rows: list[list[str]]
    has_header: bool


Block = Paragraph | Table


def lines_of(blocks: Iterable[Block]) -> str:
    """The blocks as lines of inline Markdown, for a place that can hold no blocks, such as a cell."""
    lines = []
    for block in blocks:
        if isinstance(block, Table):
            lines += [" / ".join(row) for row in block.rows]
        elif block.kind == "code":
            lines += [code_span(line) for line in block.text.split("\n") if line.strip()]
        elif block.kind == "item":
            lines.append(f"{write_text(block.label) or '•'} {block.text}".strip())
        elif block.text:
            lines.append(block.text)
    return "\n".join(lines)


def aside(label: str, markdown: str) -> str:
    """Text that stands outside the flow of the document, under a label that says what it is."""
    return f"[{write_text(label)}: {markdown}]" if markdown else ""


def comment(author: str, markdown: str, subject: str = "") -> str:
    by = f" by {author}" if author.strip() else ""
    on = f" on “{clip(' '.join(subject.split()), 80)}”" if subject.strip() else ""
    return aside(f"Comment{by}{on}", markdown)


def margins(kind: str, texts: Iterable[str]) -> list[Block]:
    """Each distinct page header or footer that says more than the number of the page."""
    telling = (text for text in dict.fromkeys(texts) if not _ONLY_PAGE_NUMBERS.fullmatch(text))
    return [Paragraph(aside(f"Page {kind}", text)) for text in telling]


def write_blocks(blocks: Iterable[Block]) -> str:
    return "\n\n".join(filter(None, _written(blocks)))


def _written(blocks: Iterable[Block]) -> Iterator[str]:
    for kind, group in groupby(blocks, lambda block: "table" if isinstance(block, Table) else block.kind):
        run = list(group)
        paragraphs = [block for block in run if isinstance(block, Paragraph)]
        if kind == "table":
            yield from (_table(block) for block in run if isinstance(block, Table))
        elif kind == "item":
            yield "\n".join(_items(paragraphs))
        elif kind == "code":
            code = "\n".join(line.text for line in paragraphs).strip("\n")
            fence = backticks_around(code, 3)
            yield f"{fence}\n{code}\n{fence}" if code.strip() else ""
        elif kind == "quote":
            yield "\n>\n".join("> " + _indented(paragraph.text, "> ") for paragraph in paragraphs)
        elif kind == "heading":
            for heading in paragraphs:
                title = _CLOSING_HASHES.sub(r"\\\g<0>", heading.text.replace("\n", " "))
                yield f"{'#' * min(heading.level, 6)} {title}"
        else:
            yield from (_indented(paragraph.text, "") for paragraph in paragraphs)


def _indented(text: str, indent: str) -> str:
    spend()
    return (LINE_BREAK + indent).join(map(escape_line_start, text.split("\n")))


def _items(items: list[Paragraph]) -> Iterator[str]:
    parents: list[tuple[int, str]] = []  # The level of each item that is open, and the indent of its text.
    for item in items:
        while parents and parents[-1][0] >= item.level:
            parents.pop()
        indent = parents[-1][1] if parents else ""
        marker, text = item.label, item.text
        if not _MARKDOWN_NUMBER.fullmatch(marker):
            marker, text = "-", f"{write_text(item.label)} {text}".strip()
        parents.append((item.level, indent + " " * (len(marker) + 1)))
        yield f"{indent}{marker} {_indented(text, parents[-1][1])}".rstrip()


def _table(table: Table) -> str:
    lines = [_row(row) for row in table.rows]
    width = len(table.rows[0])
    if not table.has_header:
        lines.insert(0, _row([""] * width))
    lines.insert(1, _row(["---"] * width))
    return "\n".join(lines)


def _row(cells: list[str]) -> str:
    spend()
    return "| " + " | ".join([cell.replace("|", "\\|") for cell in cells]).replace("\n", "<br>") + " |"
