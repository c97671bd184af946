"""Matches tabs with their panels: by what a tab refers to, by a key that both carry, or by their order."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from turbohtml import Element, Node

from fetchwell.conversion.html.normalising.tab_strips import (
    HEADING,
    MAX_TABS,
    MAX_WRAPPERS,
    STRIP_CLASS,
    has_text,
    shown,
    shown_children,
)
from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.core.lazy import cached_property

Pairs = list[tuple[Element, Element]]
"""Tabs, each with its panel."""

CONDITIONS = ("x-show", "x-show.transition", "x-if", "v-show", "v-if", "v-else-if", "ng-show", "ng-if")
"""Alpine.js, Vue and AngularJS show an element while the condition in one of these attributes holds."""
_PANEL_NAME = lazy_pattern(r"tab(?!le)|pane|blocks|code-?(?:block|group-item)|switcher", re.IGNORECASE)
_REFERENCES = ("aria-controls", "data-bs-target", "data-target", "href", "data-tab", "data-tab-target")
_KEY = lazy_pattern(r"['\"]#?([^'\"]{1,60})['\"]|[=(,] ?(\d{1,3})\b")


class References:
    """Follows a tab's reference to its panel, or a panel's to its tab."""

    def __init__(self, root: Element) -> None:
        self._root = root

    @cached_property
    def _by_id(self) -> dict[str | None, list[Element]]:
        found: dict[str | None, list[Element]] = {}
        for element in self._root.select("[id]"):
            found.setdefault(element.attr("id"), []).append(element)
        return found

    @cached_property
    def _by_label(self) -> dict[str | None, Element]:
        panels = self._root.select("[role=tabpanel][aria-labelledby]")
        return {panel.attr("aria-labelledby"): panel for panel in panels}

    def pairs(self, tabs: list[Element]) -> Pairs:
        pairs = [(tab, panel) for tab in tabs if (panel := self._panel_of(tab))]
        # Some pages have one panel that all their tabs name, and fill it for the tab that is selected.
        if len({panel for _, panel in pairs}) < len(pairs):
            return [(tab, panel) for tab, panel in pairs if tab.attr("aria-selected") == "true"][:1]
        return pairs

    def _panel_of(self, tab: Element) -> Element | None:
        for reference in filter(None, map(tab.attr, _REFERENCES)):
            # An id that is used twice says nothing, and the order of the panels decides.
            panels = self._by_id.get(reference.rpartition("#")[2], [])
            if len(panels) == 1 and len(panels[0]) and not panels[0].matches(f"{HEADING}, a"):
                return panels[0]
        return self._by_label.get(tab.attr("id")) if tab.attr("id") else None


def _groups_after(strip: Element) -> Iterator[list[Element]]:
    """Where the panels may be: the elements that follow the strip, and then those in the first of them."""
    for holder in (strip, *islice(strip.ancestors, MAX_WRAPPERS)):
        if isinstance(holder, Element) and holder.attr("role") == "tabpanel":
            return
        group = list(islice(shown(holder.next_siblings), MAX_TABS + 1))
        if any(map(has_text, group)):
            # A panel's class may be that of a strip, and what follows it is then the next panel.
            names = (strip.attr("class") or "").split() if holder == strip else ()
            if any(STRIP_CLASS.fullmatch(name) and group[0].has_class(name) for name in names):
                return
            for _ in range(MAX_WRAPPERS):
                yield group
                if (first := next(filter(has_text, group), None)) is None:
                    break
                group = shown_children(first)
            return


def by_key(strip: Element, tabs: list[Element]) -> Pairs:
    """Each tab shares a value with its panel alone, as in `@click="on = 1"` and `x-show="on == 1"`."""
    keys = _own_keys((tab, tab.parent if tab.matches("li > *") else None) for tab in tabs)
    if len(tabs) < 2 or not all(keys):
        return []
    for group in _groups_after(strip):
        group = [member for member in group if not member.matches("a, button, label")]
        owners = {
            key: member for member, own in zip(group, _own_keys(zip(group)), strict=True) for key in own
        }
        panels = [next((owners[key] for key in sorted(own) if key in owners), None) for own in keys]
        if None not in panels and len(set(panels)) == len(tabs):
            return [(tab, panel) for tab, panel in zip(tabs, panels, strict=True) if panel]
    return []


def _own_keys(members: Iterable[tuple[Node | None, ...]]) -> list[set[str]]:
    """For each member, which may be several elements, the values that no other member has."""
    keys = [{key for node in nodes if isinstance(node, Element) for key in _keys(node)} for nodes in members]
    counts = Counter(key for own in keys for key in own)
    return [{key for key in own if counts[key] == 1} for own in keys]


def _keys(element: Element) -> Iterator[str]:
    for name in element.attrs:
        if "click" in name or name in CONDITIONS:
            yield from map("".join, _KEY.findall((element.attr(name) or "")[:300]))
        elif name == "id" or name.startswith("data-"):
            yield (element.attr(name) or "").removeprefix("#")


def by_order(strip: Element, tabs: list[Element]) -> Pairs:
    """Looks after the strip for as many panels as it has tabs."""
    declared = tabs[0].attr("role") == "tab"
    # Labels that work radio buttons outside a form can only be there to switch what follows them.
    named = strip.matches("input[type=radio] ~ label[for]:not(form *)")
    for group in _groups_after(strip):
        panels = [member for member in group if member.attr("role") == "tabpanel"]
        if len(panels) == 1 < len(tabs):
            return [(tab, panels[0]) for tab in tabs if tab.attr("aria-selected") == "true"][:1]
        panels = panels or [member for member in group if named or is_named_panel(member)]
        if len(panels) > len(tabs):
            panels = [panel for panel in panels if is_of_one_kind(panel, panels[0])]
        if len(panels) == len(tabs) and (declared or len(tabs) > 1 or named):
            is_strip = any(panel.tag in ("a", "label", "button") for panel in panels)
            return [] if is_strip else list(zip(tabs, panels, strict=True))
        named = any(map(is_named_panel, islice(filter(has_text, group), 1)))
    return []


def is_named_panel(element: Element) -> bool:
    names = " ".join((element.attr("class") or "", element.tag, *filter(_is_data_attribute, element.attrs)))
    return _PANEL_NAME.search(names) is not None


def _is_data_attribute(name: str) -> bool:
    return name.startswith(("data-tab", "data-pane"))


def is_of_one_kind(one: Element, other: Element) -> bool:
    first, second = ((element.attr("class") or "").split()[:1] for element in (one, other))
    return one.tag == other.tag and first == second
