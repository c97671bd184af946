"""Works out the properties of a paragraph or run from its own, its styles' and the document's defaults."""

from __future__ import annotations

import re
from xml.etree.ElementTree import Element

from fetchwell.conversion.office.inline import LOWERED, MONOSPACED, RAISED
from fetchwell.conversion.office.package import integer, is_true, value_of
from fetchwell.core.budget import spend

Properties = dict[str, str]
"""By the name of the element that sets each. Only those that change what the text says are kept."""

# Where a paragraph's style and a run's style both turn one of these on, it is off.
_TOGGLES = ("b", "i", "strike", "vanish")
_SWITCHES = (*_TOGGLES, "dstrike")
_VALUES = ("vertAlign", "outlineLvl", "numId", "ilvl", "rStyle", "pStyle")
_LEAST_SHIFT = 4
"""In half points. Text that is moved up or down by less is only being lined up."""
_HEADING = re.compile(r"heading ([1-9])|title")
_KINDS = dict.fromkeys(("quote", "intense quote", "block text", "quotations"), "quote")
_KINDS |= dict.fromkeys(("html preformatted", "source code", "preformatted text", "code"), "code")


class Styles:
    def __init__(self, root: Element) -> None:
        self._styles = {style.get("styleId", ""): style for style in root.findall("style")}
        self._defaults = _stated(root.find("docDefaults/rPrDefault/rPr"))
        defaults = (
            id
            for id, style in self._styles.items()
            if style.get("type") == "paragraph" and is_true(style.get("default"))
        )
        self._default_id = next(defaults, "")
        self._resolved: dict[str, Properties] = {}

    def of_paragraph(self, own: Element | None) -> Properties:
        """They include what its runs inherit."""
        stated = _stated(own)
        return self._defaults | self.named(stated.get("pStyle", self._default_id)) | stated

    def of_run(self, own: Element | None, paragraph: Properties) -> Properties:
        if not (stated := _stated(own)):
            return paragraph
        style = self.named(stated["rStyle"]) if "rStyle" in stated else {}
        toggled = {
            name: "" if style[name] == paragraph.get(name, "") else "on" for name in _TOGGLES if name in style
        }
        return paragraph | style | toggled | stated

    def is_code(self, paragraph: Properties, fonts: set[str]) -> bool:
        """By its style, or by a monospaced font that sets it apart from the rest of the document."""
        if paragraph.get("kind") == "code":
            return True
        is_monospaced = bool(fonts) and all(map(MONOSPACED.search, fonts))
        return is_monospaced and not MONOSPACED.search(self.of_paragraph(None).get("font", ""))

    def named(self, id: str) -> Properties:
        if id not in self._resolved:
            spend()
            self._resolved[id] = {}  # A style may be based on itself, by way of others.
            if (style := self._styles.get(id)) is not None:
                inherited = self.named(value_of(style, "basedOn"))
                own = _stated(style.find("pPr")) | _stated(style.find("rPr")) | _implied_by_name(style)
                # A level that a style names counts only if no level of the list names that style.
                if "ilvl" in own:
                    own["levelOfStyle"] = own.pop("ilvl")
                self._resolved[id] = inherited | own | ({"numberedStyle": id} if "numId" in own else {})
        return self._resolved[id]


def heading_level(paragraph: Properties) -> int:
    """0 for body text."""
    level = integer(paragraph.get("outlineLvl"), 9) + 1
    return level if 1 <= level <= 9 else 0


def _implied_by_name(style: Element) -> Properties:
    name = value_of(style, "name").lower()
    if heading := _HEADING.fullmatch(name):
        return {"outlineLvl": str(int(heading[1] or 1) - 1)}
    return {"kind": _KINDS[name]} if name in _KINDS else {}


def _stated(properties: Element | None) -> Properties:
    stated: Properties = {}
    for element in () if properties is None else properties:
        tag = element.tag
        if tag in _SWITCHES:
            stated[tag] = "on" if is_true(element.get("val", "1")) else ""
        elif tag in _VALUES:
            stated[tag] = element.get("val", "").replace("baseline", "")
        elif tag == "position" and abs(shift := integer(element.get("val"))) >= _LEAST_SHIFT:
            stated.setdefault("vertAlign", RAISED if shift > 0 else LOWERED)
        elif tag == "numPr":
            stated |= _stated(element)
        elif tag == "rFonts" and (
            font := element.get("asciiTheme") or element.get("ascii") or element.get("hAnsi")
        ):
            stated["font"] = font
        elif tag == "framePr" and element.get("dropCap", "none") != "none":
            stated["dropCap"] = "on"
    return stated
