"""Well-known classes that hide an element. Their style sheets are external, so we go by their names.

`_SHOWING` matches a class that shows an element on some condition, and captures the condition: `md` in
`md:flex`, `d-md-block` or `md-block`. Tailwind's `!block` has none.
"""

from __future__ import annotations

from fetchwell.conversion.html.styling import effects
from fetchwell.conversion.patterns import lazy_pattern

SCREEN_READER_ONLY = frozenset((
    "sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text", "screen-reader-only", "is-sr-only",
    "show-for-sr", "element-invisible", "u-visually-hidden", "govuk-visually-hidden", "usa-sr-only",
    "cdk-visually-hidden", "slds-assistive-text", "a-offscreen", "visually-hidden-focusable", "tw-sr-only",
    "d-sr-only", "uk-hidden-visually", "pf-screen-reader", "nhsuk-u-visually-hidden",
))  # fmt: skip
HIDDEN_IDS = ("mdbook-help-container",)
_BREAKPOINTS = ("", "sm", "md", "lg", "xl")
"""Those of Tailwind and Bootstrap that a wide screen passes. Each overrides the ones before it."""
_ALWAYS = (
    "hidden", "d-none", "is-hidden", "invisible", "u-hidden", "uk-hidden", "tw-hidden", "sortkey",
    "is-invisible", "uk-invisible", "w3-hide", "slds-hide", "aok-hidden", "govuk-!-display-none",
)  # fmt: skip
_ONLY_ELSEWHERE = (
    *(
        f"visible-{medium}{box}"
        for medium in ("xs", "sm", "md", "print")
        for box in ("", "-block", "-inline", "-inline-block")
    ),
    "visible-phone", "visible-tablet", "show-for-small-only", "show-for-medium-only", "show-for-print",
)  # fmt: skip
"""Bootstrap's and Foundation's classes that show an element on one other medium. They add up."""
_ALSO_WIDE = ("visible-lg", "visible-desktop")
_ON_WIDE_SCREENS = (
    "hidden-lg", "hidden-desktop", "hidden-sm-up", "hidden-md-up", "hidden-lg-up", "hidden-xl-up",
    "hidden-sm-and-up", "hidden-md-and-up", "hidden-lg-and-up", "is-hidden-tablet", "is-hidden-desktop",
    "is-hidden-widescreen", "hide-for-medium", "hide-for-large", "hide-for-medium-up", "hide-for-large-up",
    "hide-on-med-and-up", "hide-on-large-only", "uk-hidden@s", "uk-hidden@m", "uk-hidden@l", "w3-hide-large",
    "elementor-hidden-desktop", "vc_hidden-lg", *_ONLY_ELSEWHERE,
)  # fmt: skip
_HIDING = {
    **dict.fromkeys((*_ALWAYS, *_ON_WIDE_SCREENS, *SCREEN_READER_ONLY), 0),
    **{f"{size}:hidden": rank for rank, size in enumerate(_BREAKPOINTS) if size},
    **{f"d-{size}-none": rank for rank, size in enumerate(_BREAKPOINTS) if size},
}
_NOWHERE = frozenset((*_ALWAYS, *SCREEN_READER_ONLY))
HIDING_CLASSES = frozenset(_HIDING)
_SHOWING = lazy_pattern(
    r"(?:(\S+):!?(?:tw-)?|d-(\w+)-|(sm|md|lg|xl)-|!)"
    r"(?:block|flex|grid|inline|table|contents|flow-root|list-item|visible|not-sr-only)"
    r"(?:-(?:block|flex|grid|cell|row|row-group|header-group))?!?"
)
_OTHER_READERS = lazy_pattern(r"max-|print|dark|focus$|focus-visible$")


def effect_of_classes(classes: str) -> str:
    """How a `class` attribute hides its element. It is empty if it does not."""
    names = classes.split()
    if any(name.startswith(_ALSO_WIDE) for name in names):
        names = [name for name in names if name not in _ONLY_ELSEWHERE]
    if not _hide(names):
        return ""
    if HIDING_CLASSES.intersection(names) == {"invisible"}:
        return effects.INVISIBLE
    return effects.UNDISPLAYED if SCREEN_READER_ONLY.isdisjoint(names) else effects.CLIPPED


def _hide(names: list[str]) -> bool:
    """On a wide screen: `hidden md:block` shows, and `block md:hidden` does not."""
    hidden_from = max(_HIDING.get(name, -1) for name in names)
    for match in filter(None, map(_SHOWING.fullmatch, names)):
        variant = match[1] or match[2] or match[3] or "important"
        if variant in _BREAKPOINTS:
            if _BREAKPOINTS.index(variant) > hidden_from:
                return False
        # A site can name its own breakpoints and states, so any other variant may show the element.
        elif not _OTHER_READERS.match(variant):
            return False
    return hidden_from >= 0


def is_for_narrow_screens(classes: str) -> bool:
    """For an element that its classes hide: whether they do so only on wide screens."""
    names = classes.split()
    return not HIDING_CLASSES.isdisjoint(names) and all(name not in _NOWHERE for name in names)
