"""What Markdown does not mark but the page shows: an API's entries, a PDF's pages and a thread's bylines."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter

from fetchwell.core.blocks import Block
from fetchwell.core.document import Document
from fetchwell.view.operations import operations_of
from fetchwell.view.region import indexed

_BYLINE = re.compile(r".{0,140}[@,].{0,140}\d{4}-\d\d-\d\d")


def role_of(document: Document, block: Block | None) -> tuple[str, int] | None:
    """With its depth. It is None in plain text, a quotation or a list item, which a cut would break."""
    if block is None or is_plain_text(document) or document.markdown.startswith((">", " "), block.start):
        return None
    if block.kind in ("definition", "page"):
        return block.kind, block.depth
    return indexed(document, _heading_roles).get(block.start, "text"), block.depth


def role_changes(document: Document, start: int, end: int) -> Iterator[int]:
    first, last = (bisect_right(document.blocks, edge, key=attrgetter("start")) for edge in (start, end))
    blocks = [block for block in document.blocks[max(first - 1, 0) : last] if role_of(document, block)]
    for _, run in groupby(blocks, lambda block: role_of(document, block)):
        yield max(start, next(run).start)
    # In Markdown that was not made from HTML, the paragraphs under a heading are in no block.
    for block in blocks:
        if block.start in indexed(document, _heading_roles) and block.end > start:
            yield from (max(start, block.start), min(block.end, end))


def is_plain_text(document: Document) -> bool:
    return document.kind == "verbatim" and document.format != "markdown"


def is_thread(document: Document) -> bool:
    return bool(indexed(document, _bylines))


def _heading_roles(document: Document) -> dict[int, str]:
    operations = {section.offset: "operation" for section in operations_of(document)}
    return dict.fromkeys(indexed(document, _bylines), "byline") | operations


def _bylines(document: Document) -> list[int]:
    """Only Markdown that a source put together has any. A post that imitates one is a quotation there."""
    if (document.kind, document.format) != ("extracted", "markdown"):
        return []
    return [block.start for block in document.blocks if block.level > 1 and _BYLINE.match(block.title)]
