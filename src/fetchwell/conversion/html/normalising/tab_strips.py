"""Reads the strip of a set of tabs: the row of controls, each with the label of one panel."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from turbohtml import Element, Node

from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.conversion.writing.escape import one_line
from fetchwell.core.budget import spend

STRIP_CLASS = lazy_pattern(
    r"(?:\S*[-_])?(?:tab(?:s|bed)?(?:[-_]*(?:labels|list|nav|bar|menu|buttons|headers?|links|titles))?|pills"
    r"|code-group__nav)",
    re.IGNORECASE,
)
CONTROL = "a, button, label, li, sl-tab, [role=tab]"
HEADING = "h1, h2, h3, h4, h5, h6"
MAX_TABS = 50
MAX_LABEL_CHARS = 120
MAX_WRAPPERS = 4

_NOT_IN_A_TAB = "p, pre, ul, table, input:is([type=text], [type=search])"
_NEVER_SHOWN = ("input", "script", "style", "link")


def strip_and_tabs(box: Element) -> tuple[Element, list[Element]]:
    """The element after which the panels stand, and the tabs. One box may hold both tabs and panels."""
    spend()
    children = shown_children(box)
    if len(children) > 1 and box.attr("role") != "tablist":
        if children[0].tag in ("ul", "ol", "nav"):
            return children[0], _tabs_in(children[0])
        leading = list(takewhile(lambda child: child.tag in ("label", "button", "sl-tab"), children))
        if 1 < len(leading) < len(children) and children[len(leading)].tag not in ("a", "span"):
            return leading[-1], leading
    return box, _tabs_in(box)


def strip_before(panel: Element) -> tuple[Element, list[Element]]:
    """For a strip with no mark of its own: a row of controls just before the panel or one of its wrappers."""
    spend()
    for holder in (panel, *islice(panel.ancestors, MAX_WRAPPERS)):
        before = (other for other in shown(holder.previous_siblings) if not other.matches(HEADING))
        for strip in islice(filter(has_text, before), 1):
            # What stands beside a declared strip is a title, and no tab.
            is_strip = strip.attr("role") != "tabpanel" and not strip.select_one("[role=tablist]")
            tabs = _tabs_in(strip) if is_strip else []
            return strip, tabs if len(tabs) > 1 and all(map(_is_control, tabs)) else []
    return panel, []


def _is_control(element: Element) -> bool:
    return (
        element.matches(CONTROL)
        or "tab" in (element.attr("class") or "").lower()
        or any("click" in name for name in element.attrs)
    )


def _tabs_in(strip: Element) -> list[Element]:
    if strip.attr("role") == "tablist" and (tabs := strip.select("[role=tab]:not(input)")):
        return [tab for tab in tabs[:MAX_TABS] if tab.closest("[role=tablist]") == strip]
    tabs = list(filter(has_text, shown_children(strip)))
    for _ in range(MAX_WRAPPERS):
        if len(tabs) == 1 and tabs[0].matches("ul, ol, nav, div, [role=tablist]"):
            tabs = list(filter(has_text, shown_children(tabs[0])))
    if any(tab.select_one(_NOT_IN_A_TAB) or len(one_line(tab.text)) > MAX_LABEL_CHARS for tab in tabs):
        return []
    if len(tabs) == 1 and not tabs[0].matches(CONTROL):
        return []
    tabs = [tab.select_one("a, button") or tab for tab in tabs]
    # Menus that lead to other pages are often styled as tabs.
    targets = (tab.attr("href") or "#" for tab in tabs)
    return tabs if all("#" in target or target.startswith("javascript:") for target in targets) else []


def are_mere_buttons(tabs: list[Element]) -> bool:
    """Buttons in a row also stand before dialogs and menus, and name those that they open."""
    return all(tab.tag == "button" and not _speaks_of_tabs(tab) for tab in tabs)


def _speaks_of_tabs(button: Element) -> bool:
    holders = (holder for holder in (button, *islice(button.ancestors, 2)) if isinstance(holder, Element))
    names = ("class", "role", "data-toggle", "data-bs-toggle", "data-tab", "data-tab-target", "onclick")
    words = " ".join(f"{name} {word}" for holder in holders for name in names if (word := holder.attr(name)))
    return re.search(r"tab(?!le|s?[-_]*(?:pane|content))|pill", words, re.IGNORECASE) is not None


def shown_children(parent: Node) -> list[Element]:
    """Its first few children that can show text."""
    return list(islice(shown(iter(parent)), MAX_TABS + 1))


def shown(nodes: Iterator[Node]) -> Iterator[Element]:
    """A `template` counts if it has a condition, since a script shows its content while that holds."""
    for node in islice(nodes, 8 * MAX_TABS):
        if not isinstance(node, Element) or node.tag in _NEVER_SHOWN:
            continue
        if node.tag != "template" or node.matches("[x-if], [v-if], [v-else-if]"):
            yield node


def has_text(element: Element) -> bool:
    return next(element.stripped_strings, "\u200b") != "\u200b"
