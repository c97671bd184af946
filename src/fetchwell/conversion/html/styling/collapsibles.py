"""Tells whether a hidden element is a collapsible, such as a tab or an accordion, that a reader can open.

`_OPENABLE` matches a word in the name of something that opens, as in `tab-pane` or `faq-body`. It does not
match `table` or `stab`.
"""

from __future__ import annotations

import re
from itertools import islice

from turbohtml import Axis, Element

from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.core.lazy import cached_property

_OPENABLE = lazy_pattern(
    r"tab(?<![a-z]tab)s?(?![a-z])|tab-?(?:pan|content|item)|accordi|collaps|faq|answer|toggle|spoiler|expand"
    r"|more(?![a-z])|slide|carousel|disclosure|code-?group|until-found"
)
_SHOWN_BY_CHOICE = lazy_pattern(r"==|tab|open|expand", re.IGNORECASE)
"""Alpine.js shows an element while the condition in its `x-show` attribute holds."""
_OPENER = ":is([aria-expanded], button[type=button], button[onclick])"
_MENU_LINKS = 3
_SAMPLE = 30
"""Only so many links and texts are looked at, as menus may nest deeply."""
_INLINE_TAGS = ("span", "a", "input", "img", "svg", "button", "label", "iframe")


class Collapsibles:
    def __init__(self, root: Element) -> None:
        self._root = root
        self.controlled_ids: set[str] = set()
        """Filled while styles are computed, from each `aria-controls`."""
        self._named: dict[str, bool] = {}

    @cached_property
    def _targets(self) -> set[str | None]:
        buttons = self._root.select("[popovertarget], [commandfor]")
        return {button.attr("popovertarget") or button.attr("commandfor") for button in buttons}

    def has_control(self, element: Element) -> bool:
        """For a dialog or a popover: whether a control names it."""
        anchor = element.attr("id")
        return bool(anchor) and (anchor in self.controlled_ids or anchor in self._targets)

    def can_be_opened(self, element: Element, ancestors: int) -> bool:
        """Whether a control names it or stands just before it, or it is a tab, an accordion or the like.

        The names of its nearest ancestors count too, and `ancestors` says how many of them.
        """
        attr = element.attr
        if (anchor := attr("id")) and anchor in self.controlled_ids:
            return True
        if (condition := attr("x-show")) and _SHOWN_BY_CHOICE.search(condition):
            return True
        if element.tag in _INLINE_TAGS:
            return "more" in (attr("class") or attr("id") or "") or attr("role") == "tabpanel"
        if _OPENABLE.search(f"{attr('role')} {attr('hidden')}".lower()):
            return True
        for member in (element, *islice(element.ancestors, ancestors)):
            if isinstance(member, Element) and self._has_openable_name(member):
                return True
        before = element.find(axis=Axis.PREVIOUS_SIBLINGS)
        return before is not None and (
            before.matches(_OPENER) or before.select_one(f":scope > {_OPENER}") is not None
        )

    def _has_openable_name(self, element: Element) -> bool:
        names = f"{element.tag} {element.attr('class')} {element.attr('id')}"
        if names not in self._named:
            self._named[names] = element.tag not in ("body", "html") and bool(_OPENABLE.search(names.lower()))
        return self._named[names]


def is_menu(element: Element) -> bool:
    """Whether it has several links and little else."""
    links = list(islice(element.iter_elements("a"), _SAMPLE))
    if len(links) < _MENU_LINKS:
        return False
    linked = sum(len(text) for link in links for text in islice(link.stripped_strings, _SAMPLE))
    return 2 * linked > sum(map(len, islice(element.stripped_strings, _SAMPLE)))
