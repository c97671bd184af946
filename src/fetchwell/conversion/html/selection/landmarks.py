"""Finds the parts of a page that its markup declares to be boilerplate or content."""

from __future__ import annotations

from itertools import compress, count

from fetchwell.conversion.html import boilerplate_words as words
from fetchwell.conversion.html.selection.text_layout import Names, TextLayout
from fetchwell.conversion.html.writing.layout import Box
from fetchwell.core.lazy import cached_property


def _any_of(names: tuple[str, ...], before: str, after: str) -> Names:
    return Names(" ".join(names), f"{before}(?:{'|'.join(names)}){after}")


_DECLARED = Names(
    "<nav <footer <dialog role-",
    r"<(?:nav|footer|dialog) | role-(?:navigation|contentinfo|dialog|search)\b",
)
# A word for a menu or a header has to be the whole class, since `card-footer` is part of the content.
_NAMED_MENU = _any_of(
    (*words.MENUS, *words.FOOTERS, "sidebar"), r"[\s#](?:(?:site|page|main|top|global)[-_]?)?", " "
)
_OUTER = _any_of(
    (*words.HEADERS, "<aside", "role-banner", "role-complementary"), r"(?:^|[<\s#])(?:site-?)?", " "
)
_NAMED_OFFER = _any_of(words.NOTICES + words.PROMOTIONS, r"[\s#_-]", r"[\s_-]")
_NAMED_EXTRA = _any_of(words.RELATED, r"[\s#_-]", r"[\s_-]")
_CONTENT = Names("<main <article role-main", r"<(?:main|article) | role-main\b")
_MINOR_SHARE = 0.6
_MENU_PROSE_SHARE = 0.6


class Landmarks:
    def __init__(self, text: TextLayout, title: str) -> None:
        self._text = text
        self.content = text.descriptors_matching(_CONTENT)
        """The descriptors that declare main content."""
        declared = text.boxes_with(self.content)
        self._main = range(min(box.start for box in declared), declared[-1].end) if declared else range(0)
        titles = (index for index in text.headings if text.pieces[index].level == 1)
        self._title = next((index for index in titles if index >= self._main.start), -1)
        if self._title < 0:
            self._title = _repeating(text, title)
        self._declared = text.descriptors_matching(_DECLARED)
        self._menus = text.descriptors_matching(_NAMED_MENU)
        self._offers = text.descriptors_matching(_NAMED_OFFER)
        self._outer = text.descriptors_matching(_OUTER)
        self._extras = text.descriptors_matching(_NAMED_EXTRA)

    @cached_property
    def boilerplate(self) -> list[str]:
        """For each piece, the descriptor of any boilerplate around it. Comments count as boilerplate."""
        return self._marks(self._extras) if self._extras else self.site_boilerplate

    @cached_property
    def site_boilerplate(self) -> list[str]:
        """The same without comments and related items, which a reader may want to hear of."""
        return self._marks(set())

    def _marks(self, extras: set[int]) -> list[str]:
        text = self._text
        suspects = self._declared | self._menus | self._offers | self._outer | extras
        marks = [""] * len(text.pieces)
        for box in text.layout.boilerplate:
            marks[box.start] = text.descriptors[box.descriptor].strip()
        covered = len(marks)
        for box in reversed(text.boxes_with(suspects)):
            if box.start < covered and self._is_boilerplate(box, extras):
                marks[box.start : box.end] = [text.descriptors[box.descriptor].strip()] * (
                    box.end - box.start
                )
                covered = box.start
        return marks

    def _is_boilerplate(self, box: Box, extras: set[int]) -> bool:
        text, main, (descriptor, start, end, _) = self._text, self._main, box
        if main and start <= main.start and main.stop <= end:
            return False
        if descriptor in self._declared:
            return True
        if start <= self._title < end:
            return False
        if descriptor in self._outer and start not in main:
            return True
        # A class may only say what a wrapper has, as in "with sidebar".
        if text.prose(start, end) >= _MINOR_SHARE * text.prose(
            0, len(text.pieces)
        ) or self._repeats_its_heading(box):
            return False
        if descriptor in self._offers or descriptor in extras:
            return True
        # Inside the content, a "menu" with hardly any links is a restaurant's.
        is_written = text.prose(start, end) > _MENU_PROSE_SHARE * text.chars(start, end)
        is_food = start in main and is_written and "menu" in text.descriptors[descriptor].lower()
        return descriptor in self._menus and not is_food

    def _repeats_its_heading(self, box: Box) -> bool:
        """Whether only its id names it, and that id repeats its heading, as in a section on "Navigation"."""
        name = self._text.descriptors[box.descriptor].lower()
        if self._text.pieces[box.start].kind not in ("heading", "definition") or name.startswith("div  #"):
            return False
        classes = f"{name.partition(' #')[0]} "
        return not any(
            names.pattern and names.pattern.search(classes)
            for names in (_NAMED_MENU, _NAMED_OFFER, _NAMED_EXTRA)
        )


def _repeating(text: TextLayout, title: str) -> int:
    """The first piece that is most of the declared title and no link, or -1. It stands in for an `h1`."""
    repeats = (len(title) < 2 * len(p.text) and not p.link_chars and p.text in title for p in text.pieces)
    return next(compress(count(), repeats), -1)
