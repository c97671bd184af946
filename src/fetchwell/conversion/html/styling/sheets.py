"""A page's own style sheets, and the elements that their rules may affect.

Most patterns here search minified declarations, which are in lower case and have no spaces:

- `_SAME_COLOURS`: one value for both text and background, in either order, as in `;color:red;background:red`.
- `_NO_MARKERS`: a list that may have lost its numbers, as in `;list-style:none`.
- `_OVERRIDES`: what shows an element despite its `style` attribute, such as `;display:block!important`.
- `_PAINTS_OTHERWISE`: what can change a colour, or come between a text and its ancestor's background.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from turbohtml import Axis, Element

from fetchwell.conversion.html.css.cascade import Cascade
from fetchwell.conversion.html.css.class_index import ClassIndex
from fetchwell.conversion.html.css.colours import WHITE, colour, look_alike
from fetchwell.conversion.html.css.declarations import Declared, Style, pixels
from fetchwell.conversion.html.css.media_queries import holds_on_wide_screen
from fetchwell.conversion.html.css.style_rules import StyleRules
from fetchwell.conversion.html.css.syntax import (
    keys_of,
    minified,
    names_in,
    subject_keys,
    subject_of,
    without_arguments,
)
from fetchwell.conversion.html.search import select_in_page
from fetchwell.conversion.html.styling import effects
from fetchwell.conversion.html.styling.states import States
from fetchwell.conversion.html.styling.variables import FOLLOWED, IN_FOLLOWED_PROPERTY, Variables
from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.core.lazy import cached_property

INLINE_TAGS = frozenset(("span", "small", "b", "strong", "i", "em", "label", "time", "cite", "code"))
_SHIFTED = INLINE_TAGS | {"font", "a"}
_ONLY_TAGS = {
    effects.OWN_LINE: INLINE_TAGS,
    effects.IN_LINE: frozenset(("div", "p")),
    effects.UNMARKED: frozenset(("ol", "li")),
    effects.RAISED: _SHIFTED,
    effects.LOWERED: _SHIFTED,
}
"""These effects are common, and make no difference to other elements."""
_TEXT_COLOUR = lazy_pattern(r";color:")
_SAME_COLOURS = (
    lazy_pattern(r";color:([^;}!]++)[^;}]*+(?:;[^;}]*+){0,20}?;background(?:-color)?:\1[;}!]"),
    lazy_pattern(r";background(?:-color)?:([^;}!]++)[^;}]*+(?:;[^;}]*+){0,20}?;color:\1[;}!]"),
)
_NO_MARKERS = lazy_pattern(r";list-style(?:-type)?:(?:none|inside|outside)")
_BACKGROUND = lazy_pattern(r";background(?:-color)?:")
_DISPLAYS = lazy_pattern(r";display:(?!none)")
_OVERRIDES = lazy_pattern(r";(?:display:(?!none)|visibility:v|opacity:1)[\w-]*!important")
# These match a pseudo-element, a passing state, or the page as it is only until its scripts have run.
_TEMPORARY = lazy_pattern(r":(?:hover|empty|defined)|cloak|no-?js|loading|\[hidden")
# A rule for one of these tags alone restates a browser's defaults, unless it hides them.
_RESET = frozenset((
    "*", "html", "body", "img", "svg", "input", "select", "textarea", "button", "audio", "video", "iframe",
    "template", "script", "style", "pre", "code", "del", "sub", "sup", "canvas", "picture", "progress", "hr",
))  # fmt: skip
_CUSTOM_TAG = lazy_pattern(r"\w+-")
_PAINTS_OTHERWISE = lazy_pattern(
    r"blend-mode:|filter:|box-shadow:|border-image|color-scheme:|;position:(?!static)|;grid-(?:area|row)"
    r"|;margin[\w-]*:[^;}]{0,40}-[.\d]|;transform:|;animation"
)
_MAX_UNSTYLED_CLASSES = 50
_ANIMATED = ("transition", "animation", "animation-name", "transition-property", "will-change")


class Sheets:
    def __init__(self, root: Element, classes: ClassIndex, inline: str) -> None:
        """The index must have the page's ids by now. `inline` has the `style` attributes, minified."""
        self._classes, self._top, self._inline = classes, root.closest("html") or root, inline
        sheets = filter(_applies, select_in_page(self._top, "style"))
        self.rules = StyleRules((sheet.text for sheet in sheets), classes)
        self._variables = Variables(self.rules.text + inline, classes)
        self._cascade = Cascade(self.rules, classes, inline, self.incomplete)
        self.style = self._cascade.style
        self.backgrounds = {WHITE}
        """The colours that are known to be a background somewhere on the page."""

    @cached_property
    def incomplete(self) -> bool:
        """Whether the page may have styles that we cannot see."""
        outside = ("link[rel~=stylesheet i], link[as=style]", "script[src]")
        if self.rules.has_imports or any(select_in_page(self._top, selector) for selector in outside):
            return True
        # Classes that no rule names are meant for a sheet or a script that has been left out.
        names = self._classes.names
        return len(names) > _MAX_UNSTYLED_CLASSES and len(names - self.rules.classes) > _MAX_UNSTYLED_CLASSES

    @cached_property
    def paints_plainly(self) -> bool:
        """Whether what lies behind a text is certain to be the background of one of its ancestors."""
        has_scheme = select_in_page(self._top, "meta[name=color-scheme]")
        return not has_scheme and not _PAINTS_OTHERWISE.search(self.rules.text + self._inline)

    def may_override_inline_style(self, element: Element) -> bool:
        """Whether an `!important` rule that shows elements may match this one."""
        return bool(self._overridden) and not self._overridden.isdisjoint(keys_of(element))

    @cached_property
    def _overridden(self) -> set[str]:
        """The `subject_keys` of the rules that show elements with `!important`."""
        return set(subject_keys({rule: self.rules.written(rule) for rule in self.rules.search(_OVERRIDES)}))

    def displayed_despite(self, hiding_classes: set[str]) -> set[Element]:
        """The elements that a rule for a class that usually hides, such as `hidden`, displays instead."""
        names = {f".{name}" for name in hiding_classes if name in self.rules.all_selectors}
        rules = self.rules.search(_DISPLAYS) if names else ()
        naming = (rule for rule in rules if any(name in self.rules.written(rule) for name in names))
        selectors = (found for found in self._selectors(naming) if names & {*names_in(subject_of(found))})
        return {shown for selector in selectors for shown in self._classes.select(selector)}

    def _selectors(self, rules: Iterable[int]) -> Iterator[str]:
        return (selector for rule in rules for selector in self.rules.present_selectors(rule))

    def candidates(self) -> Iterator[tuple[Element, set[str]]]:
        """Each element that a rule with an effect matches. Another rule may yet win over that one."""
        rules = self.rules
        if not rules.declarations:
            return
        states = States(rules, self._classes, self.incomplete)
        if not self.incomplete:
            for rule in filter(rules.present_selectors, rules.search(_BACKGROUND)):
                self.note_background(rules.declared(rule), self._top)
        patterns = (effects.MAY_HAVE_EFFECT, *(_SAME_COLOURS if self.incomplete else [_TEXT_COLOUR]))
        if select_in_page(self._top, "ol"):
            patterns += (_NO_MARKERS,)
        varying = {rule for rule in rules.search(IN_FOLLOWED_PROPERTY) if self.may_vary(rules.texts[rule])}
        for rule in sorted(varying.union(*map(rules.search, patterns))):
            selectors = [found for found in rules.present_selectors(rule) if not _TEMPORARY.search(found)]
            if not selectors or self._waits_for_its_elements(rule):
                continue
            for selector, found, matches in self._outcomes(selectors, rules.declared(rule), rule in varying):
                elements = [element for element in matches if _may_matter(element, found)]
                hides = not found.isdisjoint(effects.HIDING) and not self._holds_the_page(elements)
                for element in elements:
                    lasts = hides and not states.may_show(element, selector, found)
                    if lasting := found if lasts else found - effects.HIDING:
                        yield element, lasting

    def _waits_for_its_elements(self, rule: int) -> bool:
        """Pages make custom elements invisible until a script has defined them."""
        is_invisible = self.incomplete and self.rules.declared(rule).get("visibility") == "hidden"
        return is_invisible and any(
            _CUSTOM_TAG.match(subject_of(found)) for found in self.rules.selectors(rule)
        )

    def note_background(self, declared: Declared, element: Element) -> None:
        """Adds to `backgrounds`. A variable has the value that it has at the element."""
        if background := declared["background-color"]:
            is_needed = "var(" in background and not self.incomplete
            self.backgrounds.add(
                colour(self._cascade.resolve(background, element) if is_needed else background)
            )

    def may_vary(self, text: str) -> bool:
        """Whether a variable may give these minified declarations an effect."""
        return self._variables.may_matter(text, colours=not self.incomplete)

    def _outcomes(
        self, selectors: list[str], declared: Declared, varies: bool
    ) -> Iterator[tuple[str, set[str], list[Element]]]:
        """Each selector of a rule, with a set of effects and the elements that it gives them to."""
        fixed = set() if varies else self._effects_of_rule(declared)
        for selector in selectors:
            if varies:
                matches = list(filter(_has_text, self._classes.select(selector)))
                for resolved, elements in self.by_values(declared, matches):
                    yield selector, self._effects_of_rule(resolved), elements
            elif found := fixed and self._beyond_resets(selector, fixed):
                yield selector, found, self._classes.select(selector, only_tags(found))

    def _beyond_resets(self, selector: str, found: set[str]) -> set[str]:
        """The effects that remain once those that only reset a browser's defaults are left out."""
        if without_arguments(selector).removesuffix("|").removesuffix(":not") in _RESET:
            return set() if selector in ("*", "html", "body") else found & {effects.UNDISPLAYED}
        # A reset such as `ol, ul` is usually undone for the content, perhaps by a sheet that we lack.
        if effects.UNMARKED in found and self.incomplete and not names_in(subject_of(selector)):
            return found - {effects.UNMARKED}
        return found

    def by_values(self, declared: Declared, elements: list[Element]) -> list[tuple[Declared, list[Element]]]:
        """The declarations with their variables replaced, and the elements for which they come out so."""
        names = [name for name in declared if "var(" in declared[name] and self._is_needed(name, declared)]
        groups: dict[tuple[str, ...], list[Element]] = {}
        for element in elements if self._classes.may_spend(10 * len(elements)) else ():
            values = tuple(self._cascade.resolve(declared[name], element) for name in names)
            groups.setdefault(values, []).append(element)
        return [
            (declared.replaced(zip(names, values, strict=True)), group) for values, group in groups.items()
        ]

    def _is_needed(self, name: str, declared: Declared) -> bool:
        """Whether the variable in one property can change the effects of these declarations."""
        if name in ("color", "background-color") and "background-color" in declared:
            return True
        return name in FOLLOWED and self.may_vary(minified(f";{name}:{declared[name]}"))

    def _effects_of_rule(self, declared: Declared) -> set[str]:
        found, style = effects.effects_in(declared), declared.__getitem__
        # Nearly every real sheet that makes text transparent does so for a script to fade it in.
        if effects.FADED in found and self.incomplete and style("position") != "absolute":
            found.remove(effects.FADED)
        if self.may_be_colourless(declared) if not self.incomplete else _has_same_colours(declared):
            found.add(effects.COLOURLESS)
        # The overflow that a box of no size needs to hide its text may come from another rule.
        if any(pixels(declared[name]) == 0 for name in ("height", "max-height", "width") if name in declared):
            found.add(effects.ZERO_SIZE)
        if not found.isdisjoint(effects.HIDING) and is_animated(style):
            found -= effects.HIDING
        return found

    def may_be_colourless(self, declared: Declared) -> bool:
        """Whether the text's colour is that of some background on the page."""
        foreground = colour(declared["color"])
        return bool(foreground) and (
            foreground in self.backgrounds or look_alike(foreground, WHITE) or _has_same_colours(declared)
        )

    def _holds_the_page(self, elements: list[Element]) -> bool:
        """Whether they include the page's title. Pages hide that only to avoid flicker while they load."""
        return bool(elements) and not self._around_the_title.isdisjoint(elements)

    @cached_property
    def _around_the_title(self) -> set[object]:
        titles, mains = select_in_page(self._top, "h1"), select_in_page(self._top, "main")
        around = {outer for main in mains[:1] for outer in (main, *main.ancestors)}
        return around | (set(titles[0].ancestors) & set(titles[-1].ancestors) if titles else set())


def only_tags(found: set[str]) -> frozenset[str] | None:
    """The tags to which these effects make a difference, or None if they do to all."""
    if found <= _ONLY_TAGS.keys():
        return frozenset().union(*(_ONLY_TAGS[effect] for effect in found))
    return None


def is_animated(style: Style) -> bool:
    """What is hidden in this style is at the start of an animation that shows it."""
    moves = style("transform") not in ("", "none") and effects.EFFECTS[effects.FADED].holds(style)
    return moves or any(style(name) not in ("", "none") for name in _ANIMATED)


def _applies(sheet: Element) -> bool:
    if (sheet.attr("type") or "").lower() not in ("", "text/css") or sheet.closest("template"):
        return False
    return holds_on_wide_screen(sheet.attr("media"))


def _has_same_colours(declared: Declared) -> bool:
    return "color" in declared and look_alike(colour(declared["color"]), colour(declared["background-color"]))


def _has_text(element: Element) -> bool:
    return next(element.stripped_strings, None) is not None


def _may_matter(element: Element, found: set[str]) -> bool:
    """Whether a sheet's effects could change what is read. A picture that one hides is waiting to load."""
    if element.tag in ("html", "body") or not _has_text(element):
        return False
    if found <= {effects.MONOSPACED, effects.PREFORMATTED, effects.KEEPS_LINES}:
        if element.closest("pre"):
            return False
        is_a_line = effects.PREFORMATTED in found and element.tag == "div" and _has_a_twin(element)
        return bool(is_a_line or "\n" in element.text.strip() or element.select_one("div, br"))
    return True


def _has_a_twin(element: Element) -> bool:
    """Whether the element before or after it has the same classes, as the lines of a listing do."""
    neighbours = (element.find(axis=axis) for axis in (Axis.PREVIOUS_SIBLINGS, Axis.NEXT_SIBLINGS))
    return any(other is not None and other.attr("class") == element.attr("class") for other in neighbours)
