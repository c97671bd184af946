"""Tells content that waits for an animation to bring it in from content that stays hidden."""

from __future__ import annotations

import re

from turbohtml import Element

from fetchwell.conversion.html.styling import effects
from fetchwell.conversion.html.styling.sheets import Sheets, is_animated
from fetchwell.conversion.patterns import lazy_pattern

PROSE_CHARS = 300
NEVER_UNDONE = frozenset((effects.CLIPPED, effects.TINY_TEXT, effects.COLOURLESS))
"""The ways of hiding that pages use neither for a collapsible nor before an animation."""
_ANIMATION_NAMES = lazy_pattern(r"anim|fade|reveal|elementor-invisible|\bwow\b|\baos|lazy", re.IGNORECASE)


def is_about_to_appear(element: Element, found: set[str], sheets: Sheets) -> bool:
    """Pages hide what is to fade or slide in, and leave it to a script to start the animation."""
    attr = element.attr
    if element.tag == "img":
        return effects.CLIPPED not in found and effects.OFF_SCREEN not in found
    if not found.isdisjoint(NEVER_UNDONE):
        return False
    if attr("style") and is_animated(sheets.rules.inline(element).__getitem__):
        return True
    if attr("data-w-id") or attr("data-aos") or _ANIMATION_NAMES.search(attr("class") or ""):
        return True
    if effects.FADED not in found:
        return False
    # A script finds the boxes that it fades in by their classes.
    is_named_box = attr("class") and (element.tag not in ("p", "span") or element.closest("[data-w-id]"))
    return element.tag == "h1" or bool(is_named_box and sheets.incomplete) or holds_prose(element)


def holds_prose(element: Element) -> bool:
    return element.select_one("h1, h2, h3, p + p, li + li") is not None and len(element.text) > PROSE_CHARS
