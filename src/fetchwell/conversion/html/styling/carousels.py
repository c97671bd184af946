"""Finds hidden boxes that a script is likely to show, because they are one of several that are alike.

Two kinds are known: the pages or slides of a series, and the answers in a list of questions.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection
from itertools import islice

from turbohtml import Axis, Element, Node

from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.core.budget import spend
from fetchwell.core.lazy import cached_property

_BOXES = ("div", "section", "article", "li", "figure", "blockquote", "tr")
_ANSWER_BOXES = (*_BOXES, "p", "dd", "ul", "ol")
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
_QUESTION = lazy_pattern(r"(?s)[?\uff1f\u061f](?<=.{5}).{0,25}$")
"""Matches the mark at the end of a question. An icon's text, such as `+`, may follow it."""
_MAX_QUESTION_CHARS = 300
_FORM_FIELD = "label, legend, :has(input, select, textarea)"
_FORM_MESSAGE = lazy_pattern(r"error|invalid|validation|tooltip")
_MAX_TEXTS = 8
_MAX_LEVELS = 4

_Kind = tuple[str, frozenset[str]]
"""A tag and the classes that say what the element is, rather than which one it is or what state it is in."""
_Place = tuple[Node, int, _Kind, str]
"""An ancestor, how many levels above a box it is, the box's kind, and the tag of the box's title."""


class Series:
    def __init__(self, hidden: Collection[Element]) -> None:
        """`hidden` has every element that may be hidden."""
        self._hidden = hidden
        self._variants: dict[Node, defaultdict[_Kind, set[str]]] = {}
        """For a parent, the `class` attributes of its children of each kind."""

    def has_page(self, element: Element) -> bool:
        """Whether a sibling has other classes than this box, and yet is of the same kind."""
        if element.tag not in _BOXES or not element.attr("class") or (parent := element.parent) is None:
            return False
        if parent not in self._variants:
            self._variants[parent] = defaultdict(set)
            for child in parent.find_all(axis=Axis.CHILDREN, class_=True):
                self._variants[parent][_kind(child)].add(child.attr("class") or "")
        kind = _kind(element)
        return bool(kind[1]) and len(self._variants[parent][kind]) > 1

    def has_answer(self, element: Element) -> bool:
        """Whether it stands where several hidden boxes follow questions. Its own title need not be one."""
        if not self._places_of_answers or (title := self._title(element)) is None:
            return False
        return not self._places_of_answers.isdisjoint(_places(element, title))

    @cached_property
    def _places_of_answers(self) -> set[_Place]:
        counts: Counter[_Place] = Counter()
        for element in self._hidden:
            if (title := self._title(element)) is not None and _is_answered_by(title, element):
                counts.update(_places(element, title))
        return {place for place, count in counts.items() if count > 1}

    def _title(self, element: Element) -> Element | None:
        """The visible element just before a box."""
        before = element.find(axis=Axis.PREVIOUS_SIBLINGS) if element.tag in _ANSWER_BOXES else None
        return None if before in self._hidden else before


def _is_answered_by(title: Element, box: Element) -> bool:
    spend()
    texts = list(islice(title.stripped_strings, _MAX_TEXTS + 1))
    text = " ".join(texts)
    if len(texts) > _MAX_TEXTS or len(text) > _MAX_QUESTION_CHARS or not _QUESTION.search(text):
        return False
    # A form also asks questions, and hides a complaint after each.
    return not title.matches(_FORM_FIELD) and not _FORM_MESSAGE.search((box.attr("class") or "").lower())


def _places(box: Element, title: Element) -> list[_Place]:
    kind, ancestors = _kind(box), islice(box.ancestors, _MAX_LEVELS)
    return [(ancestor, level, kind, title.tag) for level, ancestor in enumerate(ancestors)]


def _kind(element: Element) -> _Kind:
    spend()
    classes = element.attr("class") or ""
    if components := _COMPONENT.findall(classes):
        return element.tag, frozenset(components)
    names = _NUMBER.sub("", classes).lower().split()
    if names and _PART_CLASS.fullmatch(names[0]):
        return element.tag, frozenset(names[:1])
    return element.tag, frozenset(name for name in names if not _STATE_CLASS.fullmatch(name))
