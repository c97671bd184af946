"""Finds the shapes of a slide that have text, with the place and list styles that they inherit."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from fetchwell.conversion.office.blocks import Block, Paragraph
from fetchwell.conversion.office.drawings import drawing_blocks, is_hidden, picture
from fetchwell.conversion.office.package import Part, integer, is_true, value_of
from fetchwell.conversion.office.powerpoint.reading_order import Box
from fetchwell.conversion.office.shape_text import text_blocks

TITLES = ("title", "ctrTitle")
MARGINS = ("ftr", "hdr", "dt", "sldNum")
_QUARTER_TURN = 90 * 60_000
_Span = tuple[float, float]
"""Along one axis, a start and a size. In a `_Scale`, an offset and a factor."""
_Scale = tuple[_Span, _Span]


class Shape(NamedTuple):
    role: str
    """The type of placeholder that it is, or `picture`. Other shapes have none."""
    box: Box


def shapes_of(slide: Part) -> list[Shape]:
    layouts = slide.all_related("slideLayout")[:1]
    masters = [master for layout in layouts for master in layout.all_related("slideMaster")[:1]]
    trees = slide.root.findall("cSld/spTree") + slide.root.findall("cSld/controls")
    return [shape for tree in trees for shape in _within(slide, layouts + masters, tree, ((0, 1), (0, 1)))]


def _within(slide: Part, templates: list[Part], group: Element, scale: _Scale) -> Iterator[Shape]:
    for element in group:
        if element.tag in ("nvGrpSpPr", "grpSpPr", "extLst") or is_hidden(slide, element):
            continue
        if element.tag in ("grpSp", "AlternateContent"):
            yield from _within(slide, templates, element, _inner_scale(element.find("grpSpPr/xfrm"), scale))
            continue
        placeholder = element.find("*/nvPr/ph")
        role = "" if placeholder is None else placeholder.get("type", "body")
        models = [] if placeholder is None else list(_models(placeholder, templates))
        blocks: list[Block]
        if (body := element.find("txBody")) is not None:
            styles = [style for model in models for style in model.findall("txBody/lstStyle")]
            if role and role not in TITLES + MARGINS:
                styles += [style for part in templates for style in part.root.findall("txStyles/bodyStyle")]
            blocks = text_blocks(slide, body, styles)
        else:
            blocks = drawing_blocks(slide, element)
        if not blocks and (description := picture(slide, element)):
            role, blocks = "picture", [Paragraph(description)]
        if blocks:
            frames = (
                frame
                for each in (element, *models)
                for frame in each.findall("spPr/xfrm") + each.findall("xfrm")
            )
            yield Shape(role, _box(next(frames, None), scale, blocks))


def _models(placeholder: Element, templates: list[Part]) -> Iterator[Element]:
    """The placeholders of the layout and the master that this one fills. A master has one of each type."""
    for template in templates:
        found = [(shape, each) for shape in template.root.iter("sp") for each in shape.findall("*/nvPr/ph")]
        alike = [(shape, each) for shape, each in found if _family(each) == _family(placeholder)]
        if template.root.tag == "sldLayout":
            alike = [
                (shape, each) for shape, each in found if each.get("idx") == placeholder.get("idx")
            ] or alike
        if alike:
            shape, placeholder = alike[0]
            yield shape


def _family(placeholder: Element) -> str:
    role = placeholder.get("type", "")
    return "title" if role in TITLES else role if role in MARGINS else "body"


def _spans(frame: Element | None, start: str, size: str) -> list[_Span]:
    return [
        (integer(value_of(frame, start, axis)), integer(value_of(frame, size, f"c{axis}"))) for axis in "xy"
    ]


def _placed(frame: Element | None, scale: _Scale) -> list[_Span]:
    spans = zip(_spans(frame, "off", "ext"), scale, strict=True)
    return [(offset + start * factor, size * factor) for (start, size), (offset, factor) in spans]


def _inner_scale(frame: Element | None, scale: _Scale) -> _Scale:
    """A group has coordinates of its own, which are stretched, and perhaps mirrored, to fill its frame."""
    if frame is None:
        return scale
    inner = []
    axes = zip(_placed(frame, scale), _spans(frame, "chOff", "chExt"), ("flipH", "flipV"), strict=True)
    for (start, size), (inner_start, inner_size), flip in axes:
        if is_true(frame.get(flip)):
            start, size = start + size, -size
        factor = size / inner_size if inner_size else 1
        inner.append((start - inner_start * factor, factor))
    return inner[0], inner[1]


def _box(frame: Element | None, scale: _Scale, blocks: list[Block]) -> Box:
    (left, width), (top, height) = _placed(frame, scale)
    x, y, width, height = left + width / 2, top + height / 2, abs(width), abs(height)
    if frame is not None and round(integer(frame.get("rot")) / _QUARTER_TURN) % 2:
        width, height = height, width
    return Box(x - width / 2, y - height / 2, width, height, blocks)
