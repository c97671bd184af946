"""Tells whether a sheet shows a hidden element in some other state, such as `.open` or `:hover`.

The patterns match:

- `_SHOWING`: a minified declaration that undoes hiding, such as `;display:block` or `;max-height:20em`.
- `_STATE`: a selector that speaks of a state, such as `.menu.is-open` or `li:hover ul`.
- `_PASSING_STATE`: one whose state needs no class, such as `li:hover ul` or `details[open] p`.
"""

from __future__ import annotations

from typing import NamedTuple

from turbohtml import Element

from fetchwell.conversion.html.css.class_index import ClassIndex
from fetchwell.conversion.html.css.style_rules import StyleRules
from fetchwell.conversion.html.css.syntax import names_in, subject_of, unescaped
from fetchwell.conversion.html.styling import effects
from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.core.lazy import cached_property

_SHOWING = lazy_pattern(
    r";(?:display:(?!none)|visibility:visible|opacity:1|max-height:(?!0)|height:auto|left:(?:auto|0)"
    r"|transform:scale[xy]?\(1)"
)
_STATE = lazy_pattern(
    r":(?:hover|focus|checked|target)|open|active|show|visible|expand|select|current|loaded|anim|view|ready"
    r"|reveal|toggle|[.-](?:js|in|on)\b"
)
_PASSING_STATE = lazy_pattern(r":(?:hover|focus|checked|target)|\[(?:open|aria-expanded)")
_MAX_NAMES = 20


class _Use(NamedTuple):
    """Where a class or an id stands in the selectors that show elements in some state."""

    anywhere: bool
    in_subject: bool


class States:
    def __init__(self, rules: StyleRules, classes: ClassIndex, scripted: bool) -> None:
        """On a `scripted` page, any class that no element has yet may be a state."""
        self._rules, self._classes, self._scripted = rules, classes, scripted
        self._uses: dict[str, _Use] = {}

    def may_show(self, element: Element, selector: str, found: set[str]) -> bool:
        """Whether another state shows an element that the selector hides with the `found` effects."""
        # What is clipped is meant for screen readers, and shows at most while it has the focus.
        if effects.CLIPPED in found:
            return False
        if ":not(" in selector and _STATE.search(selector):
            return True
        last_name = names_in(selector)[-1:]
        if any(self._use_of(name).anywhere for name in last_name) or element.tag in self._shown_tags:
            return True
        names = [f".{name}" for name in (element.attr("class") or "").split()[:_MAX_NAMES]]
        names += [f"#{anchor}"] if (anchor := element.attr("id")) else []
        return any(self._use_of(name).in_subject for name in names)

    def _use_of(self, name: str) -> _Use:
        if name not in self._uses:
            if not self._classes.may_spend(len(self._showing) // 10):
                return _Use(anywhere=True, in_subject=True)
            rules = [rule for rule, written in self._showing if name in written]
            selectors = [
                selector
                for rule in rules
                for selector in self._rules.selectors(rule)
                if name in names_in(selector) and self._is_state(selector, name)
            ]
            self._uses[name] = _Use(
                anywhere=bool(selectors),
                in_subject=any(name in names_in(subject_of(found)) for found in selectors),
            )
        return self._uses[name]

    def _is_state(self, selector: str, name: str) -> bool:
        # A link that shows only while it has the focus itself is a way to skip to the content.
        if "::" in selector or selector.endswith(
            (":before", ":after", ":focus", ":active", ":focus-visible")
        ):
            return False
        if _STATE.search(selector) and selector != name:
            return True
        return (
            self._scripted
            and name in names_in(subject_of(selector))
            and not self._classes.may_match(selector)
        )

    @cached_property
    def _showing(self) -> list[tuple[int, str]]:
        """The rules that show elements, each with the text of its selectors."""
        return [(rule, unescaped(self._rules.written(rule))) for rule in self._rules.search(_SHOWING)]

    @cached_property
    def _shown_tags(self) -> set[str]:
        """The tags that a selector without any class shows in some state, as `li:hover > ul` does."""
        rules = (rule for rule, written in self._showing if _PASSING_STATE.search(written))
        selectors = (selector for rule in rules for selector in self._rules.selectors(rule))
        return {
            subject_of(found) for found in selectors if _PASSING_STATE.search(found) and not names_in(found)
        }
