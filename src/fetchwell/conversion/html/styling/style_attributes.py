"""Gathers the page's `style` attributes, so that each value is parsed only once."""

from __future__ import annotations

from turbohtml import Element

from fetchwell.conversion.html.css.colours import colour
from fetchwell.conversion.html.css.declarations import Declared
from fetchwell.conversion.html.search import select_in_page
from fetchwell.conversion.html.styling import effects
from fetchwell.core.budget import spend

_MAX_STYLE_CHARS = 2000
_MAX_VALUE_CHARS = 60


def by_style(root: Element) -> dict[str, list[Element]]:
    """The elements that have a `style` attribute, by its value."""
    styled: dict[str, list[Element]] = {}
    condensed: dict[str, str] = {}

    def short_style(element: Element) -> str:
        spend()
        if len(style := element.attr("style") or "") > _MAX_STYLE_CHARS and style not in condensed:
            condensed[style] = _condensed(style)
        return condensed.get(style, style)

    # The attributes of a `font` say what its first declarations would.
    for font in select_in_page(root, "font[face]"):
        if effects.MONOSPACE.search(font.attr("face") or ""):
            font.attrs["style"] = f"font-family:monospace;{short_style(font)}"
    for font in select_in_page(root, "font[color]"):
        font.attrs["style"] = f"color:{colour(font.attr('color') or '')};{short_style(font)}"
    for element in root.select("[style]"):
        if len(style := element.attr("style") or "") > _MAX_STYLE_CHARS:
            element.attrs["style"] = style = short_style(element)
        styled.setdefault(style, []).append(element)
    return styled


def _condensed(style: str) -> str:
    """Shortens a huge `style` attribute to the properties that we read, without embedded pictures."""
    declared = Declared(style)
    names = sorted(effects.PROPERTIES.intersection(declared))
    return ";".join(
        f"{name}:{declared[name] if len(declared[name]) < _MAX_VALUE_CHARS else 'url()'}" for name in names
    )
