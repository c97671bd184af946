"""Joins pieces into one Markdown text, which stays valid when the dropped ones are cut out."""

from __future__ import annotations

from collections.abc import Sequence

from fetchwell.conversion.html.writing.layout import QUOTE, Container, Layout, Piece
from fetchwell.conversion.writing.escape import escape_line_start, one_line
from fetchwell.core.blocks import Block, block_of


def assemble(layout: Layout, kept: Sequence[bool], *, only_kept: bool = False) -> tuple[str, list[Block]]:
    """Uses the layout up. With `only_kept`, the result is what cutting the dropped blocks out would give."""
    parts: list[str] = []
    blocks: list[Block] = []
    opened: dict[Container, bool] = {}
    length = 0
    previous: Piece | None = None
    after_cut = False
    # Each piece is let go as its block is made, so that a huge page never holds both.
    layout.boxes.clear()
    layout.pieces.reverse()
    for keep in kept:
        piece = layout.pieces.pop()
        if (only_kept and not keep) or not (markdown := piece.markdown):
            if piece.container:
                # A cut can take an item's marker with it, which changes how the rest of the item is written.
                _with_prefixes("", piece, previous, keep, opened)
            previous, after_cut = piece, True
            continue
        gap, kind = "\n\n", "definition" if piece.is_term else piece.kind
        if kind == "heading":
            markdown = _heading(markdown, piece.level)
        elif kind == "text" or kind == "definition":
            markdown = escape_line_start(markdown)
        if piece.label:
            markdown = escape_line_start(piece.label) + (" " if piece.kind == "text" else "\n") + markdown
        if piece.container:
            markdown, gap = _with_prefixes(markdown, piece, previous, keep, opened)
        if after_cut:
            gap, after_cut = "\n\n", False
        if blocks:
            parts.append(gap)
            length += len(gap)
        parts.append(markdown)
        start, length = length, length + len(markdown)
        title = piece.text if kind == "heading" or kind == "definition" else ""
        if (anchors := piece.anchors) and not "".join(anchors).isprintable():
            anchors = tuple(filter(None, map(one_line, anchors)))
        blocks.append(block_of((kind, start, length, piece.level, piece.depth, anchors, title, not keep)))
        previous = piece
    return "".join(parts), blocks


def _heading(markdown: str, level: int) -> str:
    # Closing number signs would be taken for decoration.
    if markdown[-1] == "#" and f" {markdown}".rstrip("#").endswith(" "):
        markdown = markdown[:-1] + "\\#"
    return f"{'#' * level} {markdown}"


def _with_prefixes(
    markdown: str, piece: Piece, previous: Piece | None, keep: bool, opened: dict[Container, bool]
) -> tuple[str, str]:
    """The piece with its list markers and quotation marks, and what goes between it and the one before.

    `opened` records, for each container whose marker is written, whether that was on a kept piece.
    """
    first = rest = continued = ""
    outermost_new = None
    container = piece.container
    while container:
        marker = container.marker
        if marker == QUOTE and not keep:
            _unwrap_items_between(piece.container, container, opened)
        if keep and marker != QUOTE and opened.get(container) is False:
            # With its marker cut out, the item's indentation could turn text into code.
            container.unwrapped = True
        if not container.unwrapped:
            indent = marker if marker == QUOTE else " " * len(marker)
            if container in opened:
                first, continued = indent + first, indent + continued
            else:
                opened[container] = keep
                first, outermost_new = marker + first, container
            rest = indent + rest
        container = container.parent
    if "\n" in markdown:
        head, *lines = markdown.split("\n")
        markdown = "\n".join((head, *(rest + line if line else rest.rstrip() for line in lines)))
    tight = outermost_new is not None and _follows_directly(outermost_new, previous)
    return first + markdown, "\n" if tight else f"\n{continued.rstrip()}\n"


def _unwrap_items_between(
    container: Container | None, quotation: Container, opened: dict[Container, bool]
) -> None:
    """A cut ends a quotation, and with it the lists that were open inside."""
    while container and container is not quotation:
        if container in opened:
            opened[container] = False
        container = container.parent


def _follows_directly(item: Container, previous: Piece | None) -> bool:
    """Whether a list item can go on the very next line."""
    if item.marker == QUOTE or not previous or not previous.container or previous.container.unwrapped:
        return False
    if item.first_item:
        return previous.container is item.parent and item.marker in ("- ", "1. ") and previous.kind == "text"
    return previous.container is not item.parent and previous.kind != "table"
