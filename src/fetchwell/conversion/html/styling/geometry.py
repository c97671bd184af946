"""Decides whether a box is certainly out of sight, by its size, its clip, its position or its indent.

The same declarations also serve to lay out text that everyone sees: `max-width: 0` makes a table's cell end
in an ellipsis, and `left: -9999px` with as much on the right centres a box. We do no layout, so each test
here holds only where CSS leaves the box no way to show its text.
"""

from __future__ import annotations

from itertools import islice
from typing import NamedTuple

from turbohtml import Axis, Element

from fetchwell.conversion.html.css.declarations import Style, is_nothing, pixels
from fetchwell.conversion.html.css.media_queries import SCREEN
from fetchwell.conversion.html.styling.effects import EMPTY_SHAPE, FAR, NO_SCALE, translation
from fetchwell.conversion.html.styling.sheets import Sheets

_BLOCK_TAGS = (
    "address", "article", "aside", "blockquote", "button", "dd", "div", "dl", "dt", "fieldset", "figcaption",
    "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "iframe", "img", "li", "main",
    "nav", "ol", "p", "pre", "section", "svg", "textarea", "ul",
)  # fmt: skip
_BLOCK_DISPLAYS = ("block", "inline-block", "flex", "inline-flex", "grid", "inline-grid", "list-item")
_OUT_OF_FLOW = ("absolute", "fixed")
_GROWTH = ("flex", "flex-grow", "flex-basis", "-webkit-flex", "-webkit-box-flex")
_SLIDE_TAGS = ("div", "li", "figure", "section", "article")
_FAR_IN_FLOW = 2500
"""Layouts pull a box that is in the flow back by a screen or two, to put it beside or over another."""
_CHAR_PIXELS = 8
_MAX_ANCESTORS = 3
_MAX_CHILDREN = 20


class _Axis(NamedTuple):
    """The names that CSS uses along one direction."""

    letter: str
    start: str
    end: str
    size: str
    logical: str


_AXES = (_Axis("x", "left", "right", "width", "inline"), _Axis("y", "top", "bottom", "height", "block"))


def is_clipped(element: Element, sheets: Sheets) -> bool:
    style = sheets.style(element)
    if EMPTY_SHAPE.fullmatch(style("clip-path")):
        return True
    edges = [
        pixels(edge) for edge in style("clip").removeprefix("rect(").rstrip(")").replace(",", " ").split()
    ]
    if style("position") not in _OUT_OF_FLOW or len(lengths := [e for e in edges if e is not None]) != 4:
        return False
    top, right, bottom, left = lengths
    return bottom - top <= 1 or right - left <= 1


def has_no_size(element: Element, sheets: Sheets) -> bool:
    style = sheets.style(element)
    if not _is_block(element, style):
        return False
    if NO_SCALE.search(style("transform")) or style("scale") == "0":
        return True
    may_grow = any(map(style, _GROWTH)) or (sheets.incomplete and _is_pane(element, style))
    is_flat = any(_is_flat(style, axis, may_grow) for axis in _AXES)
    escapes = _OUT_OF_FLOW if style("position") in ("", "static") else ("fixed",)
    return is_flat and not any(sheets.style(child)("position") in escapes for child in _children(element))


def _is_pane(element: Element, style: Style) -> bool:
    """An app gives a pane no height and lets it grow, which only an external sheet may say."""
    names = element.attr("class") or ""
    return "flex" in names or "grow" in names or style("overflow-y") in ("auto", "scroll")


def _is_flat(style: Style, axis: _Axis, may_grow: bool) -> bool:
    is_fixed = is_nothing(style(f"max-{axis.size}")) or (is_nothing(style(axis.size)) and not may_grow)
    # Where one direction is hidden or scrolls, the other cannot be visible.
    overflows = {style("overflow-x"), style("overflow-y")}
    is_cut = style(f"overflow-{axis.letter}") == "clip" or bool(overflows & {"hidden", "auto", "scroll"})
    room = [f"min-{axis.size}", f"min-{axis.logical}-size"]
    room += (f"padding-{side}" for side in (axis.start, axis.end, axis.logical))
    return (
        is_fixed and is_cut and all(style(name) in ("", "auto") or is_nothing(style(name)) for name in room)
    )


def is_off_screen(element: Element, sheets: Sheets) -> bool:
    style = sheets.style(element)
    least = FAR if style("position") in _OUT_OF_FLOW else _FAR_IN_FLOW
    children = _children(element)
    # A carousel shows a later slide by moving the box that holds them all to the left.
    slides = sum(isinstance(child, Element) and child.tag in _SLIDE_TAGS for child in element)
    track = slides * SCREEN["width"] if slides > 1 else 0
    ancestors = (outer for outer in islice(element.ancestors, _MAX_ANCESTORS) if isinstance(outer, Element))
    relatives = [*ancestors, *children]
    for axis in _AXES:
        distance = -_shift(element, style, axis)
        if distance >= max(least, track if axis.letter == "x" else 0) and not _reaches_back(style, axis):
            is_undone = any(_shift(other, sheets.style(other), axis) >= FAR for other in relatives)
            return not is_undone and all(sheets.style(child)("position") != "fixed" for child in children)
    return False


def _shift(element: Element, style: Style, axis: _Axis) -> float:
    """How far its offset, margin and transform move the box to the right, or down."""
    shift = pixels(style(f"margin-{axis.start}")) or 0
    if style("position") in ("relative", *_OUT_OF_FLOW):
        from_end = min(SCREEN[axis.size] - (pixels(style(axis.end)) or 0), 0)
        shift += from_end if (offset := pixels(style(axis.start))) is None else offset
    return shift + (translation(style("transform"), axis.letter) if _is_block(element, style) else 0)


def _reaches_back(style: Style, axis: _Axis) -> bool:
    """Whether a box that starts far off the screen may be large enough to show its text on it."""
    is_stretched = all(style(side) not in ("", "auto") for side in (axis.start, axis.end))
    is_wide = axis.letter == "x" and (pixels(style("margin-left")) or 0) <= -FAR
    extents = (axis.size, f"min-{axis.size}", f"padding-{axis.start}", f"border-{axis.start}")
    is_large = any(_may_be_far(word) for name in extents for word in style(name).split())
    return is_stretched or is_large or (is_wide and not _is_left_aligned(style))


def _may_be_far(length: str) -> bool:
    if length.endswith("%"):
        return (pixels(length[:-1]) or 0) > 100
    return (pixels(length) or 0) >= FAR or length.startswith(("calc(", "max("))


def is_outdented(element: Element, sheets: Sheets) -> bool:
    """An indent moves only the first line of a block, so all of its text has to fit on that line."""
    style = sheets.style(element)
    if not _is_block(element, style) or element.select_one("br, div, p, li") or not _is_left_aligned(style):
        return False
    if style("text-indent") == "100%":
        return style("white-space") == "nowrap" and style("overflow-x") == "hidden"
    distance = -(pixels(style("text-indent")) or 0) - (pixels(style("padding-left")) or 0)
    return distance >= max(FAR, _CHAR_PIXELS * len(element.text.strip()))


def _is_left_aligned(style: Style) -> bool:
    return style("text-align") in ("", "left", "start")


def _is_block(element: Element, style: Style) -> bool:
    """Sizes, transforms and indents do nothing to an inline element, and tables grow to fit their text."""
    is_block = style("display") in _BLOCK_DISPLAYS if style("display") else element.tag in _BLOCK_TAGS
    return is_block or (style("position") in _OUT_OF_FLOW and element.tag != "table")


def _children(element: Element) -> list[Element]:
    return element.find_all(axis=Axis.CHILDREN, limit=_MAX_CHILDREN)
