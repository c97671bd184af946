"""What CSS does to an element's text: each effect that matters to a reader, and the test for it.

A test takes a function that gives the value of a property. So the same test serves for one block of
declarations, which makes an element a candidate, and for the result of the cascade, which decides. Those
effects that depend on the element's box are decided by geometry.py, so their tests only find candidates.

`MAY_HAVE_EFFECT` is built from `_SIGNIFICANT_VALUES`, which gives for each property how a value with an
effect begins, as in `;opacity:0` or `;left:-9999px`. It may match too much, because the tests decide. The
other patterns match one value:

- `_SMALLER`: the font size of a superscript, such as `.75em`, `70%` or `10px`.
- `EMPTY_SHAPE`: a `clip-path` that leaves nothing, such as `inset(50%)` or `circle(0)`.
- `NO_SCALE` and `_TRANSLATION`: a `transform` such as `scaley(0)` or `translatex(-9999px)`.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from fetchwell.conversion.html.css.colours import is_transparent
from fetchwell.conversion.html.css.counter_styles import NUMBERINGS
from fetchwell.conversion.html.css.declarations import Declared, Style, is_nothing, pixels
from fetchwell.conversion.patterns import lazy_pattern


class Effect(NamedTuple):
    causes: str
    """The properties that can bring it about."""
    conditions: str
    """The other properties that its test reads."""
    holds: Callable[[Style], bool]


# The names of the effects. Those that do not hide are added to the element's classes, for the rules to see.
UNDISPLAYED = "undisplayed"
INVISIBLE = "invisible"
FADED = "faded"
TINY_TEXT = "tiny-text"
COLOURLESS = "colourless"
CLIPPED = "clipped"
ZERO_SIZE = "collapsed"
OFF_SCREEN = "off-screen"
OUTDENTED = "outdented"
HIDING = frozenset(
    (UNDISPLAYED, INVISIBLE, FADED, TINY_TEXT, COLOURLESS, CLIPPED, ZERO_SIZE, OFF_SCREEN, OUTDENTED)
)
STRUCK = "css-struck"
PREFORMATTED = "css-preformatted"
KEEPS_LINES = "css-keeps-lines"
OWN_LINE = "css-own-line"
IN_LINE = "css-in-line"
MONOSPACED = "css-monospaced"
RAISED = "css-raised"
LOWERED = "css-lowered"
TABLE = "css-table"
TABLE_ROW = "css-table-row"
OVERLINED = "css-overlined"
UNMARKED = "css-unmarked"
"""A list or an item that shows no bullet or number."""

_NOTHING = r"0?\.0|0(?!\.)"
_FAR_OFF = r"-\d{3}|-\d\dr?em|calc\(-"
_SIGNIFICANT_VALUES = {
    "display": r"none|block|table|inline(?:-table|(?!-))",
    "visibility content-visibility": "hidden|collapse",
    "opacity scale width max-width": _NOTHING,
    "height max-height": f"{_NOTHING}|1px",
    "filter": r"opacity\(0",
    "font-size": rf"{_NOTHING}|1px|0?\.\d+px",
    "font": "(?:normal)?0",
    "color": r"transparent|#\w{3}0\b|#\w{6}00|(?:rgb|hsl)a?\([^;}()]{3,30}[,/]0[.0%]*\)",
    "clip": "rect",
    "clip-path": r"inset|circle\(0|polygon\(0",
    "transform": r"[^;}]{0,80}?(?:scale[xy]?\(0[,)]|translate\w{0,2}\((?:0,)?-\d{3})",
    "right": r"\d{4}",
    "left top inset margin-left margin-top": _FAR_OFF,
    "margin": rf"[0px]{{0,9}}(?:{_FAR_OFF})",
    "text-indent": f"{_FAR_OFF}|100%",
    "text-decoration text-decoration-line": "[^;}]{0,80}line-through|overline",
    "white-space": "pre|break-spaces",
    "vertical-align": r"super|sub|top|text-top|-?[.\d]",
    "font-variant-position": "su",
    "position": r"relative[^}]{0,80};(?:top|bottom):-?0?\.\d",
    "list-style list-style-type": f"(?:inside|outside)?(?:{'|'.join(NUMBERINGS)})",
}
MAY_HAVE_EFFECT = lazy_pattern(
    ";(?:"
    + "|".join(
        f"{name}:(?:{values})" for names, values in _SIGNIFICANT_VALUES.items() for name in names.split()
    )
    + ")"
)
"""Finds, in minified CSS, the few blocks of declarations that are worth parsing."""
MONOSPACE = lazy_pattern(r"mono|courier|consolas|menlo|monaco", re.IGNORECASE)

_SHIFTS = "vertical-align font-variant-position top bottom"
_SMALLER = lazy_pattern(
    r"0?\.[5-8]\d*r?em|[5-8]\d(?:\.\d+)?%|smaller|x+-small|(?:[6-9]|1[01])(?:\.\d+)?px|[5-8]pt"
)
FAR = 999
"""In pixels: a box that is moved this far may be off the screen."""
EMPTY_SHAPE = lazy_pattern(
    r"inset\((?:[5-9]\d%|(?:0\w* )*100%(?: 0\w*| 100%)*)\)|circle\(0[a-z%]*(?: at [^()]*)?\)"
    r"|polygon\((?:0[a-z%]*[ ,]*)+\)"
)
NO_SCALE = lazy_pattern(r"scale[xy]?\(0(?:\.0+)?[,)]")
_TRANSLATION = lazy_pattern(r"translate(x|y|3d|)\(([^()]*)\)")


def effects_in(values: Declared) -> set[str]:
    style = values.__getitem__
    possible = {effect for name in values for effect in _BY_PROPERTY.get(name, ())}
    return {effect for effect in possible if EFFECTS[effect].holds(style)}


def translation(transform: str, axis: str) -> float:
    """How many pixels a `transform` moves its box along the axis `x` or `y`."""
    total = 0.0
    for named, arguments in _TRANSLATION.findall(transform):
        lengths = dict(zip(named if named in ("x", "y") else "xy", arguments.split(","), strict=False))
        total += pixels(lengths.get(axis, "").strip()) or 0
    return total


def _at_most(value: str, limit: float) -> bool:
    return bool(value) and (size := pixels(value)) is not None and size <= limit


def _is_undisplayed(style: Style) -> bool:
    return style("display") == "none" or style("content-visibility") == "hidden"


def _is_faded(style: Style) -> bool:
    return _at_most(style("opacity"), 0.02) or style("filter").startswith(("opacity(0)", "opacity(0%)"))


def _is_tiny(style: Style) -> bool:
    return is_nothing(style("font-size"))


def _is_struck(style: Style) -> bool:
    return "line-through" in style("text-decoration-line")


def _may_be_clipped(style: Style) -> bool:
    return style("clip").startswith("rect(") or EMPTY_SHAPE.fullmatch(style("clip-path")) is not None


def _may_have_no_size(style: Style) -> bool:
    is_flat = any(is_nothing(style(name)) for name in ("height", "max-height", "width", "max-width"))
    is_cut = any(style(name) not in ("", "visible") for name in ("overflow-x", "overflow-y"))
    return (is_flat and is_cut) or NO_SCALE.search(style("transform")) is not None or style("scale") == "0"


def _may_be_off_screen(style: Style) -> bool:
    shifts = [pixels(style(name)) or 0 for name in ("left", "top", "margin-left", "margin-top")]
    shifts += (-(pixels(style("right")) or 0), *(translation(style("transform"), axis) for axis in "xy"))
    return min(shifts) <= -FAR


def _may_be_outdented(style: Style) -> bool:
    return style("text-indent") == "100%" or _at_most(style("text-indent"), -FAR)


def _is_preformatted(style: Style) -> bool:
    spacing = style("white-space")
    wraps = spacing in ("pre-wrap", "break-spaces")
    return spacing == "pre" or (wraps and MONOSPACE.search(style("font-family")) is not None)


def _shift(style: Style) -> float:
    """Above zero for a superscript, and below for a subscript. Small text may be moved to make one."""
    alignment = style("vertical-align")
    if named := {alignment, style("font-variant-position")} & {"super", "sub"}:
        return 1 if "super" in named else -1
    if _SMALLER.fullmatch(style("font-size")) is None or style("display") not in ("", "inline"):
        return 0
    if alignment in ("top", "text-top"):
        return 1
    shift = pixels(alignment) or 0
    if style("position") == "relative":
        shift += (pixels(style("bottom")) or 0) - (pixels(style("top")) or 0)
    return shift if 3 <= abs(shift) <= 12 else 0


def _equals(name: str, *values: str) -> Effect:
    return Effect(name, "", lambda style: style(name) in values)


EFFECTS = {
    UNDISPLAYED: Effect("display content-visibility", "", _is_undisplayed),
    INVISIBLE: _equals("visibility", "hidden", "collapse"),
    FADED: Effect("opacity filter", "", _is_faded),
    TINY_TEXT: Effect("font-size", "", _is_tiny),
    COLOURLESS: Effect(
        "color",
        "background-clip text-shadow -webkit-text-stroke background-color background-image position",
        lambda style: is_transparent(style("color")),
    ),
    CLIPPED: Effect("clip clip-path", "position", _may_be_clipped),
    ZERO_SIZE: Effect(
        "overflow-x overflow-y height max-height width max-width transform scale",
        "min-height min-width padding-top padding-bottom flex",
        _may_have_no_size,
    ),
    OFF_SCREEN: Effect(
        "left right top margin-left margin-top transform",
        "position padding-left padding-top",
        _may_be_off_screen,
    ),
    OUTDENTED: Effect("text-indent", "white-space overflow-x", _may_be_outdented),
    STRUCK: Effect("text-decoration-line", "", _is_struck),
    OVERLINED: _equals("text-decoration-line", "overline"),
    PREFORMATTED: Effect("white-space", "font-family", _is_preformatted),
    KEEPS_LINES: _equals("white-space", "pre-wrap", "pre-line", "break-spaces"),
    OWN_LINE: _equals("display", "block", "flex", "grid", "list-item", "table-row", "table-cell"),
    TABLE: _equals("display", "table", "inline-table"),
    TABLE_ROW: _equals("display", "table-row"),
    IN_LINE: _equals("display", "inline"),
    MONOSPACED: Effect("font-family", "", lambda style: MONOSPACE.search(style("font-family")) is not None),
    RAISED: Effect(_SHIFTS, "position font-size display", lambda style: _shift(style) > 0),
    LOWERED: Effect(_SHIFTS, "position font-size display", lambda style: _shift(style) < 0),
    UNMARKED: _equals("list-style-type", "none"),
    # Each of these effects has the name of its value.
    **{name: _equals("list-style-type", name) for name in NUMBERINGS},
}
_BY_PROPERTY = {
    name: [effect for effect in EFFECTS if name in EFFECTS[effect].causes.split()]
    for name in " ".join(effect.causes for effect in EFFECTS.values()).split()
}
PROPERTIES = {name for effect in EFFECTS.values() for name in f"{effect.causes} {effect.conditions}".split()}
