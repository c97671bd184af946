"""Moves each tab's label to just before its own panel, so that a reader can tell which panel is which.

A set of tabs is noticed by its strip of labels or by one of its panels, whichever the page has marked. The
two are then matched by what a tab refers to, by a key that both carry, or by their order.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile

from turbohtml import Element, Node, Text

from fetchwell.conversion.html.patterns import lazy_pattern
from fetchwell.conversion.html.tree.classes import ClassIndex
from fetchwell.conversion.html.tree.search import select_in_page
from fetchwell.conversion.html.writing.escape import one_line
from fetchwell.core.budget import spend
from fetchwell.core.lazy import cached_property

LABEL_CLASS = "tab-label"

_Pairs = list[tuple[Element, Element]]

_STRIP_CLASS = lazy_pattern(
    r"(?:\S*[-_])?(?:tab(?:s|bed)?(?:[-_]*(?:labels|list|nav|bar|menu|buttons|headers?|links|titles))?|pills)",
    re.IGNORECASE,
)
_PANEL_CLASS = lazy_pattern(
    r"(?:\S*[-_])?tabs?[-_]*(?:pane|panel|content)s?(?:__\S+)?|tabbertab", re.IGNORECASE
)
_PANEL_NAME = lazy_pattern(r"tab(?!le)|pane|blocks|code-?block|switcher", re.IGNORECASE)
_CONDITIONS = ("x-show", "x-show.transition", "v-show", "v-if", "v-else-if", "ng-show", "ng-if")
"""Alpine.js, Vue and AngularJS show an element while the condition in one of these attributes holds."""
# Each search is for one tag, which the parser has an index of. A strip of another tag is found by its panels.
_MARKS = "[role^=tab], [x-show], [x-show\\.transition], [v-show], [ng-show], [data-tabs-target], [data-tab]"
_MARKED = (f"div:is({_MARKS})", f"section:is({_MARKS})", "ul[role=tablist]", "nav[role=tablist]")
_RADIOS = "input[type=radio]:is(:not(form *), [class*=tab], [name*=tab], [id*=tab])"
_BUTTONS = (
    "button + button:is([role=tab], [class*=tab i], [class*=Tabs] > *, [onclick*='('], [data-tab], "
    "[data-lang], [data-language], "
    "[data-os], [data-platform], [\\@click], [x-on\\:click]):last-of-type"
)
_REFERENCES = ("aria-controls", "data-bs-target", "data-target", "href", "data-tab", "data-tab-target")
_TITLES = ("data-title", "data-tab-title", "data-label", "title")
_KEY = lazy_pattern(r"['\"]#?([^'\"]{1,60})['\"]|[=(,] ?(\d{1,3})\b")
_CONTROL = "a, button, label, li, sl-tab, [role=tab]"
_OWN_LABEL = f"[role=tab], [aria-controls], [class*=title], .{LABEL_CLASS}"
_BEFORE_OWN_PANEL = ":has(+ label + :not(input, label)):not(label + *, input + *)"
_HEADING = "h1, h2, h3, h4, h5, h6"
_MAX_TABS = 50
_MAX_LABEL_CHARS = 120
_MAX_WRAPPERS = 4


def label_panels(root: Element, classes: ClassIndex) -> None:
    names = sorted(name for name in classes.names if "tab" in name or "Tab" in name or "pills" in name)
    strips, panels = (
        classes.having(islice(filter(pattern.fullmatch, names), _MAX_TABS))
        for pattern in (_STRIP_CLASS, _PANEL_CLASS)
    )
    marked = [element for selector in _MARKED for element in select_in_page(root, selector)]
    declared = dict.fromkeys(box for box in marked if box.attr("role") == "tablist")
    panels += classes.having(["uk-switcher"])
    panels += (panel for panel in marked if _is_marked_panel(panel))
    radios = select_in_page(root, _RADIOS)
    # jQuery UI's tabs have only this id until its script runs.
    controls = (*select_in_page(root, "[id=tabs] > ul"), *select_in_page(root, _BUTTONS), *radios)
    controls += tuple(tab for tab in marked if tab.matches("[role=tab]:not([role=tablist] *)"))
    finder = _PanelFinder(root)
    for radio in radios:
        _label_in_place(finder, radio)
    for box in dict.fromkeys((*declared, *strips, *(control.parent for control in controls))):
        if isinstance(box, Element):
            strip, tabs = _strip_and_tabs(box)
            finder.label(strip, tabs, only_by_key=box not in declared and _are_mere_buttons(tabs))
    for panel in panels:
        if not finder.has_dealt_with(panel):
            finder.label(*_strip_before(panel))
    for panel in (*panels, *strips):
        # A script builds the strip from the titles of these panels.
        title = next(filter(None, map(panel.attr, _TITLES)), "")
        if title and not finder.has_dealt_with(panel) and _has_its_like_beside_it(panel):
            finder.move(Element("span", None, [Text(title[:_MAX_LABEL_CHARS])]), panel)


def label_panels_in(group: Element) -> None:
    """For a custom element that holds both tabs and panels, which get their roles only from a script."""
    _PanelFinder(group).label(*_strip_and_tabs(group))


def _label_in_place(finder: _PanelFinder, radio: Element) -> None:
    """Where each radio button stands just before its panel, with a label or with only a name."""
    following = list(islice(_shown(radio.next_siblings), 2))
    if following and following[0].tag != "label":
        if "tab" in f"{radio.attr('class')} {radio.attr('role')}" and (name := radio.attr("aria-label")):
            finder.move(Element("span", None, [Text(name[:_MAX_LABEL_CHARS])]), following[0])
    elif len(following) > 1 and _is_named_panel(following[1]) and radio.matches(_BEFORE_OWN_PANEL):
        finder.move(following[0], following[1])


def _is_marked_panel(element: Element) -> bool:
    attr = element.attr
    is_declared = attr("role") == "tabpanel" or attr("data-tabs-target") == "panel"
    is_declared = is_declared or (attr("data-tab") is not None and not element.matches(_CONTROL))
    return is_declared or any("==" in (attr(name) or "") for name in _CONDITIONS)


def _has_its_like_beside_it(panel: Element) -> bool:
    if panel.matches(f"{_CONTROL}, nav, ul, [role=tablist]") or panel.select_one("[role=tab]"):
        return False
    beside = (*islice(_shown(panel.previous_siblings), 1), *islice(_shown(panel.next_siblings), 1))
    return any(_is_of_one_kind(panel, other) for other in beside)


def _is_of_one_kind(one: Element, other: Element) -> bool:
    first, second = ((element.attr("class") or "").split()[:1] for element in (one, other))
    return one.tag == other.tag and first == second


def _strip_and_tabs(box: Element) -> tuple[Element, list[Element]]:
    """The element after which the panels stand, and the tabs. One box may hold both tabs and panels."""
    spend()
    children = _children(box)
    if len(children) > 1 and box.attr("role") != "tablist":
        if children[0].tag in ("ul", "ol", "nav"):
            return children[0], _tabs_in(children[0])
        leading = list(takewhile(lambda child: child.tag in ("label", "button", "sl-tab"), children))
        if 1 < len(leading) < len(children) and children[len(leading)].tag not in ("a", "span"):
            return leading[-1], leading
    return box, _tabs_in(box)


def _strip_before(panel: Element) -> tuple[Element, list[Element]]:
    """For a strip with no mark of its own: a row of controls just before the panel or one of its wrappers."""
    spend()
    for holder in (panel, *islice(panel.ancestors, _MAX_WRAPPERS)):
        before = (other for other in _shown(holder.previous_siblings) if not other.matches(_HEADING))
        for strip in islice(filter(_has_text, before), 1):
            tabs = [] if strip.attr("role") == "tabpanel" else _tabs_in(strip)
            return strip, tabs if len(tabs) > 1 and all(map(_is_control, tabs)) else []
    return panel, []


def _is_control(element: Element) -> bool:
    return (
        element.matches(_CONTROL)
        or "tab" in (element.attr("class") or "").lower()
        or any("click" in name for name in element.attrs)
    )


def _children(parent: Node) -> list[Element]:
    """Its first few children that can show text."""
    return list(islice(_shown(iter(parent)), _MAX_TABS + 1))


def _shown(nodes: Iterator[Node]) -> Iterator[Element]:
    for node in islice(nodes, 8 * _MAX_TABS):
        if isinstance(node, Element) and node.tag not in ("input", "script", "style", "template", "link"):
            yield node


def _has_text(element: Element) -> bool:
    return next(element.stripped_strings, "\u200b") != "\u200b"


def _tabs_in(strip: Element) -> list[Element]:
    if strip.attr("role") == "tablist" and (tabs := strip.select("[role=tab]:not(input)")):
        return [tab for tab in tabs[:_MAX_TABS] if tab.closest("[role=tablist]") == strip]
    tabs = list(filter(_has_text, _children(strip)))
    for _ in range(_MAX_WRAPPERS):
        if len(tabs) == 1 and tabs[0].matches("ul, ol, nav, div, [role=tablist]"):
            tabs = list(filter(_has_text, _children(tabs[0])))
    if any(tab.select_one("p, pre, ul, table") or len(one_line(tab.text)) > _MAX_LABEL_CHARS for tab in tabs):
        return []
    if len(tabs) == 1 and not tabs[0].matches(_CONTROL):
        return []
    tabs = [tab.select_one("a, button") or tab for tab in tabs]
    # Menus that lead to other pages are often styled as tabs.
    targets = (tab.attr("href") or "#" for tab in tabs)
    return tabs if all("#" in target or target.startswith("javascript:") for target in targets) else []


class _PanelFinder:
    def __init__(self, root: Element) -> None:
        self._root = root
        self._dealt_with: set[Element] = set()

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

    def has_dealt_with(self, panel: Element) -> bool:
        """The second test is for a tree that is repaired again."""
        before = panel.previous_sibling
        return panel in self._dealt_with or (isinstance(before, Element) and before.has_class(LABEL_CLASS))

    def label(self, strip: Element, tabs: list[Element], only_by_key: bool = False) -> None:
        if not tabs or not self._dealt_with.isdisjoint(tabs):
            return
        if only_by_key:
            pairs = _by_key(strip, tabs)
        else:
            pairs = self._by_reference(tabs) or _by_key(strip, tabs) or _by_order(strip, tabs)
        for tab, panel in pairs:
            self.move(tab, panel)

    def move(self, tab: Element, panel: Element) -> None:
        self._dealt_with.update((tab, panel))
        _move(tab, panel)

    def _by_reference(self, tabs: list[Element]) -> _Pairs:
        pairs = [(tab, panel) for tab in tabs if (panel := self._panel_of(tab))]
        # Some pages have one panel that all their tabs name, and fill it for the tab that is selected.
        if len({panel for _, panel in pairs}) < len(pairs):
            return [(tab, panel) for tab, panel in pairs if tab.attr("aria-selected") == "true"][:1]
        return pairs

    def _panel_of(self, tab: Element) -> Element | None:
        for reference in filter(None, map(tab.attr, _REFERENCES)):
            # An id that is used twice says nothing, and the order of the panels decides.
            panels = self._by_id.get(reference.rpartition("#")[2], [])
            if len(panels) == 1 and len(panels[0]) and not panels[0].matches(f"{_HEADING}, a"):
                return panels[0]
        return self._by_label.get(tab.attr("id")) if tab.attr("id") else None


def _are_mere_buttons(tabs: list[Element]) -> bool:
    """Buttons in a row also stand before dialogs and menus, and name those that they open."""
    return all(tab.tag == "button" and not _speaks_of_tabs(tab) for tab in tabs)


def _speaks_of_tabs(button: Element) -> bool:
    holders = (holder for holder in (button, *islice(button.ancestors, 2)) if isinstance(holder, Element))
    names = ("class", "role", "data-toggle", "data-bs-toggle", "data-tab", "data-tab-target", "onclick")
    words = " ".join(f"{name} {word}" for holder in holders for name in names if (word := holder.attr(name)))
    return re.search(r"tab(?!le|s?[-_]*(?:pane|content))|pill", words, re.IGNORECASE) is not None


def _groups_after(strip: Element) -> Iterator[list[Element]]:
    """Where the panels may be: the elements that follow the strip, and then those in the first of them."""
    for holder in (strip, *islice(strip.ancestors, _MAX_WRAPPERS)):
        if isinstance(holder, Element) and holder.attr("role") == "tabpanel":
            return
        group = list(islice(_shown(holder.next_siblings), _MAX_TABS + 1))
        if any(map(_has_text, group)):
            # A panel's class may be that of a strip, and what follows it is then the next panel.
            names = (strip.attr("class") or "").split() if holder == strip else ()
            if any(_STRIP_CLASS.fullmatch(name) and group[0].has_class(name) for name in names):
                return
            for _ in range(_MAX_WRAPPERS):
                yield group
                if (first := next(filter(_has_text, group), None)) is None:
                    break
                group = _children(first)
            return


def _by_key(strip: Element, tabs: list[Element]) -> _Pairs:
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
        if "click" in name or name in _CONDITIONS:
            yield from map("".join, _KEY.findall((element.attr(name) or "")[:300]))
        elif name == "id" or name.startswith("data-"):
            yield (element.attr(name) or "").removeprefix("#")


def _by_order(strip: Element, tabs: list[Element]) -> _Pairs:
    """Looks after the strip for as many panels as it has tabs."""
    declared = tabs[0].attr("role") == "tab"
    # Labels that work radio buttons outside a form can only be there to switch what follows them.
    named = strip.matches("input[type=radio] ~ label[for]:not(form *)")
    for group in _groups_after(strip):
        panels = [member for member in group if member.attr("role") == "tabpanel"]
        if len(panels) == 1 < len(tabs):
            return [(tab, panels[0]) for tab in tabs if tab.attr("aria-selected") == "true"][:1]
        panels = panels or [member for member in group if named or _is_named_panel(member)]
        if len(panels) > len(tabs):
            panels = [panel for panel in panels if _is_of_one_kind(panel, panels[0])]
        if len(panels) == len(tabs) and (declared or len(tabs) > 1 or named):
            is_strip = any(panel.tag in ("label", "button") for panel in panels)
            return [] if is_strip else list(zip(tabs, panels, strict=True))
        named = any(map(_is_named_panel, islice(filter(_has_text, group), 1)))
    return []


def _is_named_panel(element: Element) -> bool:
    names = " ".join((element.attr("class") or "", element.tag, *filter(_is_data_attribute, element.attrs)))
    return _PANEL_NAME.search(names) is not None


def _is_data_attribute(name: str) -> bool:
    return name.startswith(("data-tab", "data-pane"))


def _move(tab: Element, panel: Element) -> None:
    name = one_line(tab.text) or _name_of_icon(tab)
    is_filled = _has_text(panel) or panel.select_one("img, iframe, video") is not None
    if not name or not is_filled or panel.parent is None or panel in tab.ancestors or tab in panel.ancestors:
        return
    if panel.attr("role") is None:
        panel.attrs["role"] = "tabpanel"
    if panel.tag == "li":
        panel.tag = "div"
    before = next(_shown(panel.previous_siblings), None)
    if tab == panel or (tab == before and tab.tag != "label"):
        return
    # A page that turns its tabs into an accordion on narrow screens has each label there already.
    own = before if before and before not in (tab, *tab.ancestors) and before.matches(_OWN_LABEL) else None
    if next(panel.stripped_strings, "") == name:
        own = own or panel.select_one(_HEADING)
    if not own or one_line(own.text) != name:
        label = Element("div", {"class": LABEL_CLASS} if len(name) <= _MAX_LABEL_CHARS else None)
        label.extend(list(tab) if _has_text(tab) else [Text(name)])
        panel.insert_before(label)
    tab.clear()


def _name_of_icon(tab: Element) -> str:
    """Empty also for a tab whose label has been moved."""
    icon = tab.select_one("img, svg, i")
    return (
        one_line(tab.attr("aria-label") or tab.attr("title") or icon.attr("alt") or "")[:40] if icon else ""
    )
