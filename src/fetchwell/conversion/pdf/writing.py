"""Writes a PDF's pages as Markdown, and records where each block lies."""

from __future__ import annotations

import re

from fetchwell.conversion.pdf.line_text import LINK_START, MARKED_LINK
from fetchwell.conversion.pdf.pages import PdfPage
from fetchwell.conversion.pdf.paragraphs import BULLET, LEADER, NUMBER, TICKS, Paragraph
from fetchwell.conversion.pdf.spans import STRUCK_OUT
from fetchwell.conversion.pdf.wrapping import LineJoiner
from fetchwell.conversion.writing.escape import (
    SLOT,
    backticks_around,
    escape_line_start,
    escape_text,
    one_line,
)
from fetchwell.conversion.writing.urls import Links
from fetchwell.core.blocks import Block, BlockKind
from fetchwell.core.budget import spend
from fetchwell.core.markup import Slugs

_DECIMAL_MARKER = re.compile(r"\d{1,3}[.)] (?=\S)")
_PAGE_MARK = re.compile(r"\[Page \d+\]")
_OFF_PAGE_LABEL = "[Beyond the page's edge]"
_MAX_NESTING = 6

# In ems: the least indent of an item within another.
_NESTING_INDENT = 0.7


class PdfWriter:
    def __init__(self, pages: list[PdfPage], links: Links) -> None:
        self.blocks: list[Block] = []
        self.repeated_chars = 0
        self._parts: list[str] = []
        self._length = 0
        self._links = links
        self._joiner = LineJoiner(paragraph.text for page in pages for paragraph in page.paragraphs)
        self._slugs = Slugs()
        for paragraph in (paragraph for page in pages for paragraph in page.paragraphs if paragraph.anchor):
            self._slugs.take(paragraph.anchor)
        self._open_items: list[tuple[float, int]] = []
        """The left edge of each list item that encloses the next, and how far it indents what is inside."""
        self._last_item_bottom = 0.0
        for page in pages:
            spend()
            self._open_items.clear()
            self._add(
                "page", f"[Page {page.number}]", anchor=f"page={page.number}", title=f"Page {page.number}"
            )
            for paragraph in page.heads:
                self._write_repeat(paragraph)
            for paragraph in page.paragraphs:
                self._write(paragraph)
            for paragraph in page.feet:
                self._write_repeat(paragraph)
            if page.off_page:
                self._open_items.clear()
                self._add("text", _OFF_PAGE_LABEL)
                for paragraph in page.off_page:
                    self._write(paragraph)

    @property
    def markdown(self) -> str:
        return "".join(self._parts)

    def _write_repeat(self, paragraph: Paragraph) -> None:
        """It stays where it is printed, as a block that only the whole document has."""
        self._open_items.clear()
        count = len(self.blocks)
        self._write(paragraph)
        self.blocks[count:] = [block._replace(dropped=True) for block in self.blocks[count:]]
        self.repeated_chars += len(paragraph.text)

    def _write(self, paragraph: Paragraph) -> None:
        marker = paragraph.kind == "text" and (
            BULLET.match(paragraph.marked) or _DECIMAL_MARKER.match(paragraph.marked)
        )
        if marker:
            self._write_item(paragraph, marker[0])
            return
        is_inside_item = (
            self._open_items and paragraph.left > self._open_items[0][0] + _NESTING_INDENT * paragraph.size
        )
        if is_inside_item and paragraph.kind == "text" and NUMBER.match(paragraph.marked):
            # Markdown has no lettered lists, so the letter stays as text after a bullet.
            self._write_item(paragraph, "")
            return
        self._open_items.clear()
        if paragraph.rows:
            self._add("table", self._table(paragraph.rows))
        elif paragraph.kind == "code":
            fence = backticks_around(paragraph.text, 3)
            self._add("code", f"{fence}\n{paragraph.text}\n{fence}")
        elif paragraph.kind == "watermark":
            self._add("text", f"[Watermark: {self._inline(paragraph.text)}]")
        elif paragraph.kind == "heading":
            title = one_line(self._joiner.join(paragraph.text))
            markdown = f"{'#' * paragraph.level} {self._inline(paragraph.marked)}"
            self._add(
                "heading", markdown, paragraph.level, paragraph.anchor or self._slugs.take(title), title
            )
        elif text := escape_line_start(self._inline(paragraph.marked)):
            # Only a real page mark may look like one.
            self._add("text", f"\\{text}" if _PAGE_MARK.match(text) else text)

    def _write_item(self, item: Paragraph, printed_marker: str) -> None:
        if item.bottom <= self._last_item_bottom:
            self._open_items.clear()  # It is in the next column, and so not indented.
        self._last_item_bottom = item.bottom
        follows_item = bool(self._open_items)
        while self._open_items and item.left < self._open_items[-1][0] + _NESTING_INDENT * item.size:
            self._open_items.pop()
        del self._open_items[_MAX_NESTING:]
        indent = self._open_items[-1][1] if self._open_items else 0
        marker = printed_marker if printed_marker[:1].isdigit() else "- "
        self._open_items.append((item.left, indent + len(marker)))
        if follows_item and (not indent or marker in ("- ", "1. ")):
            self._parts[-1] = self._parts[-1][:-1]
            self._length -= 1
        # A tick says more than a bullet does.
        text = item.marked if printed_marker.startswith(TICKS) else item.marked.removeprefix(printed_marker)
        self._add("text", " " * indent + marker + escape_line_start(self._inline(text)))

    def _table(self, rows: list[list[str]]) -> str:
        lines = [" | ".join(self._inline(cell).replace("|", "\\|") for cell in row) for row in rows]
        lines.insert(1, " | ".join(["---"] * len(rows[0])))
        return "\n".join(f"| {line} |" for line in lines)

    def _inline(self, marked: str) -> str:
        text = one_line(LEADER.sub(lambda dots: f" {dots[0].replace(' ', '')} ", self._joiner.join(marked)))
        if LINK_START not in text:
            return escape_text(text)
        marks: list[str] = []

        def with_slots(link: re.Match[str]) -> str:
            words, address = link[1], link[2].removeprefix(STRUCK_OUT)
            is_wanted = address and address != words and self._links.targets
            target = self._links.target(address) if is_wanted else ""
            tildes = "~~" * link[2].startswith(STRUCK_OUT)
            if not (target or tildes):
                return words
            marks.extend((f"{tildes}[", f"]({target}){tildes}") if target else (tildes, tildes))
            return f"{SLOT}{words}{SLOT}"

        pieces = escape_text(MARKED_LINK.sub(with_slots, text)).replace(f"!{SLOT}", f"\\!{SLOT}").split(SLOT)
        return "".join(piece + mark for piece, mark in zip(pieces, [*marks, ""], strict=True))

    def _add(self, kind: BlockKind, markdown: str, level: int = 0, anchor: str = "", title: str = "") -> None:
        end = self._length + len(markdown)
        self.blocks.append(
            Block(kind, self._length, end, level, anchors=(anchor,) * bool(anchor), title=title)
        )
        self._parts.append(f"{markdown}\n\n")
        self._length = end + 2
