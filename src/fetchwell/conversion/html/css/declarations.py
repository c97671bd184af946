"""A block of declarations as the library parses it, with the shorthands that matter to us spelled out.

The patterns match:

- `_NEGATED`: `calc(-1 * 10em)` or `calc(10em * -1)`. It captures the length.
- `_FONT_SIZE`: the size in a value of `font`, such as `12px` in `bold 12px/1.5 serif` or `0` in `0/0 a`.
- `_WORD`: one part of a value, with its brackets: `rgb(0, 0, 0) no-repeat` has two.
- `_NOT_A_COLOUR`: the start of any other part of a `background`, such as `50%` or `no-repeat`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable

from turbohtml.cssom import StyleDeclaration

from fetchwell.conversion.html.css.syntax import unescaped
from fetchwell.conversion.patterns import lazy_pattern

Style = Callable[[str], str]
"""A property's value in lower case, or an empty string."""

_MAX_VALUE_CHARS = 200
_SIDES = ("top", "right", "bottom", "left")
_LENGTH = lazy_pattern(r"(-?\d{0,9}\.?\d{1,9})([a-z%]*)")
_NEGATED = lazy_pattern(r"calc\( ?(?:-1 ?\* ?)(\S+?) ?\)|calc\( ?(\S+?) ?\* ?-1 ?\)")
_PIXELS = {"em": 16.0, "rem": 16.0, "pt": 1.33, "%": 0.16, "vw": 12.8, "vh": 10.0, "in": 96.0, "cm": 38.0}
_FONT_SIZE = lazy_pattern(r"(?<!\S)(?:0(?=[ /])|[\d.]+[a-z%]+|var\([^()]*\))")
_WORD = lazy_pattern(r"(?:[^\s()]++|\((?:[^()]++|\([^()]*+\))*+\))++")
_NOT_A_COLOUR = lazy_pattern(
    r"[\d./-]|none|repeat|no-repeat|scroll|fixed|top|left|right|bottom|center|\w+-box"
)
_NOT_A_MARKER = ("inside", "outside")


class Declared(dict[str, str]):
    """The winning value of each property, in lower case. A property that is not set has an empty value."""

    def __init__(self, declarations: str) -> None:
        self.block = block = StyleDeclaration.parse(declarations)
        self.shorthands: dict[str, str] = {}
        """The shorthand that each property has its value from, if any."""
        for name in block:
            value = unescaped(block[name][:_MAX_VALUE_CHARS])
            # The names of variables are the only words whose case matters.
            value = value if "--" in value else value.lower()
            if name not in SHORTHANDS:
                if name not in self.shorthands or block.important(name) or not self.is_important(name):
                    self[name] = value
                    self.shorthands.pop(name, None)
                continue
            longhands, split = SHORTHANDS[name]
            for longhand, part in zip(longhands, split(value), strict=True):
                if longhand not in self or block.important(name) or not self.is_important(longhand):
                    self[longhand], self.shorthands[longhand] = part, name

    def __missing__(self, name: str) -> str:
        return ""

    def replaced(self, values: Iterable[tuple[str, str]]) -> Declared:
        copy = Declared("")
        copy.update(self)
        copy.update(values)
        return copy

    def is_important(self, name: str) -> bool:
        return self.block.important(self.shorthands.get(name, name))


def pixels(value: str) -> float | None:
    """Roughly: it only has to tell nothing from something, and near from far."""
    if not value:
        return None
    if value.startswith("calc("):
        negated = _NEGATED.fullmatch(value)
        value = f"-{negated[1] or negated[2]}" if negated else value[5:-1]
    match = _LENGTH.fullmatch(value)
    return float(match[1]) * _PIXELS.get(match[2], 1.0) if match else None


def is_nothing(length: str) -> bool:
    """Whether it is a pixel at most. The size of other units is the page's to set, so there it must be 0."""
    size = pixels(length)
    return size is not None and 0 <= size <= (1 if length.endswith("px") else 0)


def _words(value: str) -> list[str]:
    return (_WORD.findall(value) if "(" in value else value.split()) or [""]


def _sides(value: str) -> list[str]:
    words = _words(value)
    return [*words, words[1]] if len(words) == 3 else (words * 4)[:4]


def _font(value: str) -> list[str]:
    size = _FONT_SIZE.search(value)
    return [size[0] if size else "inherit" if value == "inherit" else "medium", value]


def _background(value: str) -> list[str]:
    clip = "text" if value.endswith(" text") else "border-box"
    if "url(" in value or "gradient(" in value:
        return ["transparent", "url()", clip]
    colours = (word for word in _words(value) if not _NOT_A_COLOUR.match(word))
    return [next(colours, "transparent"), "none", clip]


def _marker(value: str) -> list[str]:
    words = [word for word in _words(value) if word not in _NOT_A_MARKER and not word.startswith("url(")]
    return [next((word for word in words if word != "none"), "none" if words else "disc")]


SHORTHANDS: dict[str, tuple[tuple[str, ...], Callable[[str], list[str]]]] = {
    "margin": (tuple(f"margin-{side}" for side in _SIDES), _sides),
    "padding": (tuple(f"padding-{side}" for side in _SIDES), _sides),
    "inset": (_SIDES, _sides),
    "overflow": (("overflow-x", "overflow-y"), lambda value: _sides(value)[:2]),
    "font": (("font-size", "font-family"), _font),
    "background": (("background-color", "background-image", "background-clip"), _background),
    "list-style": (("list-style-type",), _marker),
    "text-decoration": (("text-decoration-line",), lambda value: [value]),
    "all": (("display", "visibility", "opacity", "position"), lambda value: [value] * 4),
    "-webkit-background-clip": (("background-clip",), lambda value: [value]),
}
"""Each shorthand's properties, and how its value is shared out among them."""


def ways_to_set(name: str) -> list[str]:
    """A property's name in lower case, and its shorthands."""
    return [name.lower(), *(short for short, (longhands, _) in SHORTHANDS.items() if name in longhands)]
