"""Joins the parts of a composite body into one Document."""

from __future__ import annotations

import json
from collections.abc import Iterator

from fetchwell.conversion.embedding import Piece, embedded
from fetchwell.conversion.markdown import read_markdown
from fetchwell.conversion.media import Payload
from fetchwell.conversion.text import unconverted
from fetchwell.conversion.writing.escape import backticks_around, one_line
from fetchwell.core.blocks import Block
from fetchwell.core.body import ConversionOptions
from fetchwell.core.budget import spend
from fetchwell.core.composite import Part
from fetchwell.core.document import Document
from fetchwell.core.markup import Slugs


def convert_composite(payload: Payload, conversion: ConversionOptions) -> Document:
    text = payload.text()
    try:
        # JSON can hold half of a surrogate pair, which no output could encode.
        parts = [Part(each.encode(errors="replace").decode(), *rest) for each, *rest in json.loads(text)]
        return joined(parts, payload.url or "", conversion)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return unconverted(text, "body")  # Any server can claim the type.


def joined(parts: list[Part], url: str, conversion: ConversionOptions) -> Document:
    reserved = {anchor for part in parts for anchor in part.anchors}
    slugs = Slugs(reserved)
    texts: list[str] = []
    blocks: list[Block] = []
    length = level = 0
    for part in parts:
        level = int(part.level) if part.form == "heading" else level
        start = length
        for text, block in _pieces(part, level, url, conversion):
            spend(len(text))
            if block:
                anchors = block.anchors
                if part.form != "heading":
                    anchors = tuple(slugs.unique(anchor) for anchor in anchors)
                blocks.append(block._replace(start=length, end=length + len(text), anchors=anchors))
            texts.append(text)
            length += len(text)
        if length > start:
            texts.append("\n\n")
            length += 2
    title = blocks[0].title if blocks else ""
    return Document("".join(texts)[:-1], blocks, kind="extracted", format="markdown", title=title)


def _pieces(part: Part, level: int, url: str, conversion: ConversionOptions) -> Iterator[Piece]:
    if part.form == "heading":
        line = f"{'#' * min(level, 6)} {one_line(part.text)}"
        anchors = tuple(anchor.strip() for anchor in part.anchors)
        yield line, read_markdown(line).blocks[0]._replace(anchors=anchors)
    elif part.form == "code":
        fence, lines = backticks_around(part.text, 3), part.text.removesuffix("\n")
        yield f"{fence}{part.language}\n{lines}\n{fence}", Block("code", 0, 0)
    else:
        yield from embedded(part, level, url, conversion)
