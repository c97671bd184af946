"""Finds the hidden answers in a list of questions, which a script shows when a question is clicked."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from itertools import islice

from turbohtml import Axis, Element, Node

from fetchwell.conversion.html.styling.carousels import BOXES, Kind, kind_of
from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.core.budget import spend
from fetchwell.core.lazy import cached_property

_ANSWER_BOXES = (*BOXES, "p", "dd", "ul", "ol")
_QUESTION = lazy_pattern(r"(?s)[?\uff1f\u061f](?<=.{5}).{0,25}$")
"""Matches the mark at the end of a question. An icon's text, such as `+`, may follow it."""
_MAX_QUESTION_CHARS = 300
_FORM_FIELD = "label, legend, :has(input, select, textarea)"
_FORM_MESSAGE = lazy_pattern(r"error|invalid|validation|tooltip")
_MAX_TEXTS = 8
_MAX_LEVELS = 4

_Position = tuple[Node, int, Kind, str]
"""An ancestor, how many levels above a box it is, the box's kind, and the tag of the box's title."""


class Faqs:
    def __init__(self, hidden: Collection[Element]) -> None:
        """`hidden` has every element that may be hidden."""
        self._hidden = hidden

    def has_answer(self, element: Element) -> bool:
        """Whether it stands where several hidden boxes follow questions. Its own title need not be one."""
        if not self._positions_of_answers or (title := self._title(element)) is None:
            return False
        return not self._positions_of_answers.isdisjoint(_positions(element, title))

    @cached_property
    def _positions_of_answers(self) -> set[_Position]:
        counts: Counter[_Position] = Counter()
        for element in self._hidden:
            if (title := self._title(element)) is not None and _is_answered_by(title, element):
                counts.update(_positions(element, title))
        return {position for position, count in counts.items() if count > 1}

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


def _positions(box: Element, title: Element) -> list[_Position]:
    kind, ancestors = kind_of(box), islice(box.ancestors, _MAX_LEVELS)
    return [(ancestor, level, kind, title.tag) for level, ancestor in enumerate(ancestors)]
