"""Moves each tab's label to just before its own panel, so that a reader can tell which panel is which.

A set of tabs is noticed here, by its strip of labels or by one of its panels, whichever the page has marked.
tab_strips.py then reads the strip, and tab_panels.py finds the panel of each tab.
"""

from __future__ import annotations

import re
from itertools import islice

from turbohtml import Element, Text

from fetchwell.conversion.html.css.class_index import ClassIndex
from fetchwell.conversion.html.normalising.tab_panels import (
    CONDITIONS,
    References,
    by_key,
    by_order,
    is_named_panel,
    is_of_one_kind,
)
from fetchwell.conversion.html.normalising.tab_strips import (
    CONTROL,
    MAX_LABEL_CHARS,
    MAX_TABS,
    STRIP_CLASS,
    are_mere_buttons,
    has_text,
    shown,
    strip_and_tabs,
    strip_before,
)
from fetchwell.conversion.html.search import select_in_page
from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.conversion.writing.escape import one_line

LABEL_CLASS = "tab-label"
TAB_GROUPS = (
    "sl-tab-group", "el-tabs", "b-tabs", "van-tabs", "a-tabs", "n-tabs", "nz-tabset", "mat-tab-group",
    "p-tabview",
)  # fmt: skip
TAB_MARKS = (
    "[role^=tab], [x-show], [x-show\\.transition], [x-if], [v-show], [v-if], [ng-show], [data-tabs-target], "
    f"[data-tab], {', '.join(TAB_GROUPS)}"
)
"""Matches the elements that an attribute or a custom tag may make part of a set of tabs."""

_PANEL_CLASS = lazy_pattern(
    r"(?:\S*[-_])?tabs?[-_]*(?:pane|panel|content)s?(?:__\S+)?|tabbertab", re.IGNORECASE
)
_RADIOS = "input[type=radio]:is(:not(form *), [class*=tab], [name*=tab], [id*=tab])"
_BUTTONS = (
    "button + button:is([role=tab], [class*=tab i], [class*=Tabs] > *, [onclick*='('], [data-tab], "
    "[data-lang], [data-language], "
    "[data-os], [data-platform], [\\@click], [x-on\\:click]):last-of-type"
)
_TITLES = ("data-title", "data-tab-title", "data-label", "title")
_ELEMENT_TITLES = ("label", "title", "header", "heading", "tab", "name")
"""The attributes in which a custom element, such as `el-tab-pane`, has the label of its tab."""
_BEFORE_OWN_PANEL = ":has(+ label + :not(input, label)):not(label + *, input + *)"
_MAX_ICON_NAME_CHARS = 40


def label_panels(root: Element, classes: ClassIndex, marked: list[Element]) -> None:
    """`marked` includes the elements that match `TAB_MARKS`."""
    for group in (element for element in marked if element.tag in TAB_GROUPS):
        _label_panels_in(group)
    for template in select_in_page(root, "template[x-if]"):
        if template.select_one("[role=tabpanel]") and template.parent is not None:
            _opened(template).unwrap()
    names = sorted(
        name for name in classes.names if "tab" in name or "Tab" in name or name.endswith(("pills", "__nav"))
    )
    strips, panels = (
        classes.having(islice(filter(pattern.fullmatch, names), MAX_TABS))
        for pattern in (STRIP_CLASS, _PANEL_CLASS)
    )
    panels += classes.having(["uk-switcher"])
    panels += filter(_is_marked_panel, marked)
    declared = dict.fromkeys(box for box in marked if box.attr("role") == "tablist")
    radios = select_in_page(root, _RADIOS)
    # jQuery UI's tabs have only this id until its script runs.
    controls = (*select_in_page(root, "[id=tabs] > ul"), *select_in_page(root, _BUTTONS), *radios)
    controls += tuple(tab for tab in marked if tab.matches("[role=tab]:not([role=tablist] *)"))
    labeller = _Labeller(root)
    for radio in radios:
        labeller.label_in_place(radio)
    for box in dict.fromkeys((*declared, *strips, *(control.parent for control in controls))):
        if isinstance(box, Element):
            strip, tabs = strip_and_tabs(box)
            labeller.label(strip, tabs, only_by_key=box not in declared and are_mere_buttons(tabs))
    for panel in panels:
        if not labeller.has_dealt_with(panel):
            labeller.label(*strip_before(panel))
    for panel in (*panels, *strips):
        # A script builds the strip from the titles of these panels.
        title = next(filter(None, map(panel.attr, _TITLES)), "")
        if title and not labeller.has_dealt_with(panel) and _has_its_like_beside_it(panel):
            labeller.name(panel, title)


def _label_panels_in(group: Element) -> None:
    """For a custom element that holds a set of tabs, which get their roles only from a script."""
    labeller = _Labeller(group)
    labeller.label(*strip_and_tabs(group))
    for panel in list(shown(iter(group))):
        title = next(filter(None, map(panel.attr, _ELEMENT_TITLES)), "")
        if title and "-" in panel.tag and not labeller.has_dealt_with(panel):
            labeller.name(panel, title)


def _is_marked_panel(element: Element) -> bool:
    attr = element.attr
    is_declared = attr("role") == "tabpanel" or attr("data-tabs-target") == "panel"
    is_declared = is_declared or (attr("data-tab") is not None and not element.matches(CONTROL))
    return is_declared or any("==" in (attr(name) or "") for name in CONDITIONS)


def _has_its_like_beside_it(panel: Element) -> bool:
    if panel.matches(f"{CONTROL}, nav, ul, [role=tablist]") or panel.select_one("[role=tab]"):
        return False
    beside = (*islice(shown(panel.previous_siblings), 1), *islice(shown(panel.next_siblings), 1))
    return any(is_of_one_kind(panel, other) for other in beside)


class _Labeller:
    """Moves labels, and remembers which tabs and panels it has dealt with."""

    def __init__(self, root: Element) -> None:
        self._references = References(root)
        self._dealt_with: set[Element] = set()

    def has_dealt_with(self, panel: Element) -> bool:
        return panel in self._dealt_with

    def label(self, strip: Element, tabs: list[Element], only_by_key: bool = False) -> None:
        if not tabs or not self._dealt_with.isdisjoint(tabs):
            return
        if only_by_key:
            pairs = by_key(strip, tabs)
        else:
            pairs = self._references.pairs(tabs) or by_key(strip, tabs) or by_order(strip, tabs)
        for tab, panel in pairs:
            self._move(tab, panel)

    def label_in_place(self, radio: Element) -> None:
        """Where each radio button stands just before its panel, with a label or with only a name."""
        following = list(islice(shown(radio.next_siblings), 2))
        if following and following[0].tag != "label":
            if "tab" in f"{radio.attr('class')} {radio.attr('role')}" and (name := radio.attr("aria-label")):
                self.name(following[0], name)
        elif len(following) > 1 and is_named_panel(following[1]) and radio.matches(_BEFORE_OWN_PANEL):
            self._move(following[0], following[1])

    def name(self, panel: Element, label: str) -> None:
        self._move(Element("span", None, [Text(label[:MAX_LABEL_CHARS])]), panel)

    def _move(self, tab: Element, panel: Element) -> None:
        self._dealt_with.update((tab, panel))
        name = one_line(tab.text) or _name_of_icon(tab)
        is_filled = has_text(panel) or panel.select_one("img, iframe, video") is not None
        is_apart = panel.parent is not None and panel not in tab.ancestors and tab not in panel.ancestors
        if not (name and is_filled and is_apart):
            return
        if panel.tag == "template":
            panel = _opened(panel)
        elif panel.tag == "li":
            panel.tag = "div"
        # The role keeps a closed panel from counting as hidden.
        panel.attrs["role"] = panel.attr("role") or "tabpanel"
        if tab == panel or (tab.tag != "label" and tab == next(shown(panel.previous_siblings), None)):
            return
        label = Element("div", {"class": LABEL_CLASS} if len(name) <= MAX_LABEL_CHARS else None)
        label.extend(list(tab) if has_text(tab) else [Text(name)])
        panel.insert_before(label)
        tab.clear()


def _opened(template: Element) -> Element:
    """A reader who opens the tab sees the template's content, so a box with that content takes its place."""
    box = Element("div", None, [node for fragment in template for node in fragment])
    template.replace_with(box)
    return box


def _name_of_icon(tab: Element) -> str:
    """Empty for a tab whose label has been moved, and for a thumbnail, whose description is no label."""
    icon = tab.select_one("img, svg, i")
    name = one_line(tab.attr("aria-label") or tab.attr("title") or icon.attr("alt") or "") if icon else ""
    return name if len(name) <= _MAX_ICON_NAME_CHARS else ""
