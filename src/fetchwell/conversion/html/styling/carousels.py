"""Finds the hidden slides of a carousel, and the later pages of a story, by their likeness to a sibling."""

from __future__ import annotations

from collections import defaultdict

from turbohtml import Axis, Element, Node

from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.core.budget import spend

BOXES = ("div", "section", "article", "li", "figure", "blockquote", "tr")
_NUMBER = lazy_pattern(r"\d+")
_STATE_CLASS = lazy_pattern(
    r"(?:.*[-_])?(?:(?:in)?active|current|selected|open|closed|shown?|visible|hide|hidden|next|prev(?:ious)?"
    r"|first|last|odd|even|on|off)"
)
"""Matches a class that says which state a box is in, such as `active` or `slide--hidden`."""
_PART_CLASS = lazy_pattern(r"(?:.*[-_])?(?:page|step|part|chapter|pane)")
"""Matches a class that calls a box one part of a whole, such as `page` or `recipe-step`."""
_COMPONENT = lazy_pattern(r"(?<!\S)sc-\S+")
"""Matches a name from styled-components, such as `sc-1f25e1e6-0`. The other classes change with the state."""

Kind = tuple[str, frozenset[str]]
"""A tag and the classes that say what the element is, rather than which one it is or what state it is in."""


class Carousels:
    def __init__(self) -> None:
        self._variants: dict[Node, defaultdict[Kind, set[str]]] = {}
        """For a parent, the `class` attributes of its children of each kind."""

    def has_slide(self, element: Element) -> bool:
        """Whether a sibling has other classes than this box, and yet is of the same kind."""
        if element.tag not in BOXES or not element.attr("class") or (parent := element.parent) is None:
            return False
        if parent not in self._variants:
            self._variants[parent] = defaultdict(set)
            for child in parent.find_all(axis=Axis.CHILDREN, class_=True):
                self._variants[parent][kind_of(child)].add(child.attr("class") or "")
        kind = kind_of(element)
        return bool(kind[1]) and len(self._variants[parent][kind]) > 1


def kind_of(element: Element) -> Kind:
    spend()
    classes = element.attr("class") or ""
    if components := _COMPONENT.findall(classes):
        return element.tag, frozenset(components)
    names = _NUMBER.sub("", classes).lower().split()
    if names and _PART_CLASS.fullmatch(names[0]):
        return element.tag, frozenset(names[:1])
    return element.tag, frozenset(name for name in names if not _STATE_CLASS.fullmatch(name))
