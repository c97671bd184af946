"""Rewrites the shapes of an OpenDocument file, so that anydoc reads each one, apart and in its place."""

from __future__ import annotations

import re
from collections.abc import Iterator

from fetchwell.conversion.office.archive import Parts
from fetchwell.conversion.office.blocks import Block, Paragraph
from fetchwell.conversion.office.powerpoint.reading_order import Box, in_reading_order
from fetchwell.core.budget import spend

_CONTENT = "content.xml"
_DRAWN = rb"custom-shape|rect|ellipse|circle|line|polyline|polygon|path|connector|caption|measure"
_DRAWN_TAG = re.compile(rb"<(/?)draw:(?:%b)(?: [^<>]*)?(?<!/)>" % _DRAWN)
_SHAPE_TAG = re.compile(rb"<(/?)draw:(?:frame|g|%b)(?: [^<>]*)?(?<!/)>" % _DRAWN)
_LINK_TAG = re.compile(rb"</?draw:a(?: [^<>]*)?>")
_GROUP_TAG = re.compile(rb"</?draw:g(?: [^<>]*)?>")
_SLIDE = re.compile(rb"(<draw:page(?: [^<>]*)?>)(.*?)(?=<presentation:notes|</draw:page>|\Z)", re.DOTALL)
_SAMPLE_NUMBER = re.compile(rb"<text:page-number>[^<]*</text:page-number>")
_TEXT = re.compile(rb"<text:[^<>]*>[^<]")
_LENGTH = re.compile(rb' svg:(x|y|width|height)="(-?\d{1,9}(?:\.\d+)?)(cm|mm|in|pt)"')
# In the units of a pptx file, for which the reading order is written.
_UNITS = {b"cm": 360_000, b"mm": 36_000, b"in": 914_400, b"pt": 12_700}


def prepare_shapes(parts: Parts) -> None:
    kind = parts.get("mimetype", b"")
    if _CONTENT not in parts:
        return
    if b"opendocument.text" in kind:
        parts[_CONTENT] = _as_text_boxes(parts[_CONTENT])
    elif b"opendocument.presentation" in kind:
        content = _SAMPLE_NUMBER.sub(b"", _LINK_TAG.sub(b"", parts[_CONTENT]))
        parts[_CONTENT] = _SLIDE.sub(lambda slide: slide[1] + _in_order(slide[2]), content)


def count_text_shapes(content: bytes) -> int:
    return sum(bool(_TEXT.search(shape)) for shape in _split(content)[1::2])


def _split(content: bytes) -> list[bytes]:
    """What lies between the outermost shapes, and those shapes, by turns."""
    pieces, depth, cut = [], 0, 0
    for tag in _SHAPE_TAG.finditer(content):
        spend()
        depth += -1 if tag[1] else 1
        if depth == (0 if tag[1] else 1):
            end = tag.end() if tag[1] else tag.start()
            pieces.append(content[cut:end])
            cut = end
    return [*pieces, content[cut:]]


def _as_text_boxes(content: bytes) -> bytes:
    """anydoc runs a drawn shape's text into the words around it, and skips a shape outside a paragraph."""
    pieces = _split(content)
    pieces[1::2] = [
        b"<text:p>%b</text:p>" % shape if b'anchor-type="page"' in shape.partition(b">")[0] else shape
        for shape in pieces[1::2]
    ]
    return _DRAWN_TAG.sub(
        lambda tag: b"</draw:text-box></draw:frame>" if tag[1] else b"<draw:frame><draw:text-box>",
        _GROUP_TAG.sub(b"", b"".join(pieces)),
    )


def _in_order(slide: bytes) -> bytes:
    """The file has them from back to front. A shape whose place is not known keeps its turn."""
    pieces = _split(slide)
    boxes = {at: box for at in range(1, len(pieces), 2) if (box := _box_around(pieces[at]))}
    shapes = {id(box): pieces[at] for at, box in boxes.items()}
    for at, box in zip(boxes, in_reading_order(list(boxes.values())), strict=True):
        pieces[at] = shapes[id(box)]
    return b"".join(pieces)


def _box_around(shape: bytes) -> Box | None:
    blocks: list[Block] = [Paragraph("")] * shape.count(b"</text:p>")
    if not _TEXT.search(shape) or not (edges := list(_edges(shape))):
        return None
    lefts, tops, rights, bottoms = zip(*edges, strict=True)
    return Box(min(lefts), min(tops), max(rights) - min(lefts), max(bottoms) - min(tops), blocks)


def _edges(shape: bytes) -> Iterator[tuple[float, float, float, float]]:
    """A group has no place of its own, only those of its members."""
    for tag in _SHAPE_TAG.finditer(shape):
        lengths = {name: float(number) * _UNITS[unit] for name, number, unit in _LENGTH.findall(tag[0])}
        if lengths.keys() == {b"x", b"y", b"width", b"height"}:
            left, top = lengths[b"x"], lengths[b"y"]
            yield left, top, left + lengths[b"width"], top + lengths[b"height"]
