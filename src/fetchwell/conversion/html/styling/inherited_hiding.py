"""Hiding that is inherited: by `visibility`, font size or colour. A descendant can undo it."""

from __future__ import annotations

from itertools import islice

from turbohtml import Element, Text

from fetchwell.conversion.html.css.colours import WHITE, colour, is_transparent, look_alike
from fetchwell.conversion.html.styling import effects
from fetchwell.conversion.html.styling.sheets import Sheets

INHERITED = (effects.INVISIBLE, effects.TINY_TEXT, effects.COLOURLESS)
_PAINTS_TEXT = ("-webkit-text-stroke", "-webkit-text-stroke-width", "-webkit-text-fill-color", "text-shadow")
_OWN_LOOK = ("a", "button", "font", "svg")
"""A browser gives these a size or a colour that the page's styles do not state."""
_MAX_ANCESTORS = 12


class InheritedHiding:
    def __init__(self, sheets: Sheets) -> None:
        self._sheets = sheets
        self._seen: dict[str, set[Element]] = {effect: set() for effect in INHERITED}
        self._behind: dict[Element, str | None] = {}
        self.hidden_text: list[Text] = []
        """Text that is hidden, in elements that also hold text that is not."""

    def hides_all(self, element: Element, effect: str) -> bool:
        """Whether no descendant undoes the effect. If one does, the other text goes into `hidden_text`."""
        if element in self._seen[effect]:
            return False
        affected, whole = {element: None}, True
        for inner in element.iter_elements():
            if not self._shows(inner, effect, inner.parent in affected):
                self._seen[effect].add(inner)
                affected[inner] = None
            elif whole and inner.text.strip():
                whole = False
        if not whole:
            self.hidden_text += (node for holder in affected for node in holder if type(node) is Text)
        return whole

    def _shows(self, element: Element, effect: str, in_affected: bool) -> bool:
        """Whether a descendant escapes the effect. `in_affected` says that its parent does not."""
        inline = element.attr("style") or ""
        if effect == effects.INVISIBLE:
            # The cascade knows nothing of an ancestor that only its class makes invisible.
            visibility = self._sheets.style(element)("visibility")
            by_cascade = visibility == "visible" and not element.closest(".invisible")
            shows_itself = by_cascade or element.has_class("visible") or "visible" in inline
            return shows_itself or not (in_affected or visibility in ("hidden", "collapse"))
        # What the cascade inherits here may be overruled by a sheet that we lack, or by a browser's own.
        if not in_affected or self._sheets.incomplete or element.tag in _OWN_LOOK:
            return True
        if effect == effects.COLOURLESS:
            return not self.is_colourless(element)
        style = self._sheets.style(element)
        size = style("font-size")
        inherits = effects.EFFECTS[effect].holds(style) or (
            size.endswith(("em", "%")) and not size.endswith("rem")
        )
        return not inherits

    def is_colourless(self, element: Element) -> bool:
        """Whether its text is transparent, or is known to have the colour of what lies behind it."""
        style = self._sheets.style(element)
        if element.closest("svg"):
            return False
        if is_transparent(style("color")):
            around = (element, *islice(element.ancestors, 3))
            blends = not any(self._paints_text(member) for member in around if isinstance(member, Element))
        else:
            ancestors = _MAX_ANCESTORS if self._sheets.paints_plainly else 0
            blends = look_alike(self._colour_behind(element, ancestors) or "", colour(style("color")))
        return blends and all(style(name) in ("", "none") for name in _PAINTS_TEXT)

    def _paints_text(self, element: Element) -> bool:
        """Whether its background may be cut to the shape of its letters."""
        style = self._sheets.style(element)
        is_named = "clip" in (element.attr("class") or "")
        return is_named or "text" in style("background-clip")

    def _colour_behind(self, element: Element, ancestors: int) -> str | None:
        """None where it is a picture, or cannot be known."""
        if element not in self._behind:
            self._behind[element] = self._find_colour_behind(element, ancestors)
        return self._behind[element]

    def _find_colour_behind(self, element: Element, ancestors: int) -> str | None:
        style, attr = self._sheets.style(element), element.attr
        if (
            style("background-image") not in ("", "none")
            or attr("background")
            or element.tag in ("mark", "button")
        ):
            return None
        background = "" if is_transparent(background := style("background-color")) else background
        if background := background or attr("bgcolor") or "":
            return colour(background)
        if not ancestors or self._may_be_styled_elsewhere(element):
            return None
        if isinstance(element.parent, Element):
            return self._colour_behind(element.parent, ancestors - 1)
        return WHITE

    def _may_be_styled_elsewhere(self, element: Element) -> bool:
        """A class that none of the page's own rules names must be meant for a sheet that we lack."""
        names = (element.attr("class") or "").split()
        if self._sheets.incomplete:
            return bool(names) or element.tag not in ("span", "p", "div", "font", "b", "i")
        return not self._sheets.rules.classes.issuperset(names)
