"""Finds what a reader cannot see, and what else the page's styles do to its text.

Asking the CSS cascade about every element would take longer than all the rest of a conversion. So this
works in two steps. First it gathers candidates: elements with the `hidden` attribute or a well-known class,
and elements that a `style` attribute or a rule of the page's sheets gives an effect, such as `display: none`.
Then it resolves each candidate: another declaration may win the cascade, a child may show itself again, or a
reader may be able to open the element, as with a tab.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from heapq import nlargest
from sys import intern

from turbohtml import Element, Node, Text

from fetchwell.conversion.html.css.class_index import ClassIndex
from fetchwell.conversion.html.css.colours import colour
from fetchwell.conversion.html.css.declarations import Declared
from fetchwell.conversion.html.css.syntax import minified
from fetchwell.conversion.html.search import ancestors_of, select_in_page
from fetchwell.conversion.html.styling import effects, geometry
from fetchwell.conversion.html.styling.animations import (
    NEVER_UNDONE,
    PROSE_CHARS,
    holds_prose,
    is_about_to_appear,
)
from fetchwell.conversion.html.styling.carousels import Carousels
from fetchwell.conversion.html.styling.collapsibles import Collapsibles, is_menu
from fetchwell.conversion.html.styling.faqs import Faqs
from fetchwell.conversion.html.styling.inherited_hiding import INHERITED, InheritedHiding
from fetchwell.conversion.html.styling.sheets import Sheets, only_tags
from fetchwell.conversion.html.styling.style_attributes import by_style
from fetchwell.conversion.html.styling.utility_classes import (
    HIDDEN_IDS,
    HIDING_CLASSES,
    SCREEN_READER_ONLY,
    effect_of_classes,
    is_for_narrow_screens,
)
from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.core.budget import spend
from fetchwell.core.lazy import cached_property

HIDDEN = "\0hidden"
"""The hint for a hidden element. No page can use it as a class, because the parser removes NUL."""

_COLLAPSED = "role-folded"
"""The hint for a hidden element that a reader can open. The scoring model was trained on this spelling."""
_MARKED = "[role], [itemprop], [data-as], [aria-hidden=true], [hidden], [popover], [aria-controls]"
_PAINTED = ("body", "table", "tr", "td", "th")
_CODE_TAGS = ("script", "noscript", "style")
_MAX_NAME_CHARS = 300
_MAX_LIST_CHARS = 2000
_MAX_SEARCHES = 100
_SAMPLES = 3
_WORTH_PARSING = lazy_pattern(
    r";(?:color|background|display|list-style)|mono|courier|consolas|vertical-a|relative|/\*"
)
"""Matches a minified `style` attribute that may matter although `MAY_HAVE_EFFECT` finds nothing in it."""
_WORD = lazy_pattern(r"[^\W\d]{4}")
_SHIFTED = frozenset((effects.RAISED, effects.LOWERED))
_AS_AN_ANSWER = frozenset((effects.UNDISPLAYED, effects.INVISIBLE, effects.ZERO_SIZE))
_BY_GEOMETRY = {
    effects.CLIPPED: geometry.is_clipped,
    effects.OFF_SCREEN: geometry.is_off_screen,
    effects.ZERO_SIZE: geometry.has_no_size,
    effects.OUTDENTED: geometry.is_outdented,
}
_FOR_SCREEN_READERS = frozenset(
    (effects.CLIPPED, effects.ZERO_SIZE, effects.OFF_SCREEN, effects.TINY_TEXT, effects.OUTDENTED)
)


@dataclass(slots=True)
class PageStyles:
    hints: dict[Element, str] = field(default_factory=dict)
    """What the rules go by: an element's classes, id, role and effects as words, or else HIDDEN."""
    hidden: dict[Element, int] = field(default_factory=dict)
    """Each has its number among the candidates, which is the same in every tree of the same HTML."""
    screen_reader_only: set[Element] = field(default_factory=set)
    """The hidden elements that a screen reader still reads, which may name an icon."""


def compute_styles(root: Element, classes: ClassIndex, revealed: Collection[int] = ()) -> PageStyles:
    """The candidates with the `revealed` numbers count as shown, whatever their styles say."""
    resolver = _Resolver(root, classes)
    for number, (element, found) in enumerate(resolver.candidates.items()):
        if number not in revealed:
            resolver.resolve(number, element, found)
    for text in resolver.inherited.hidden_text:
        text.data = " "
    return resolver.page_styles


class _Resolver:
    def __init__(self, root: Element, classes: ClassIndex) -> None:
        self.page_styles = PageStyles()
        self.candidates: defaultdict[Element, set[str]] = defaultdict(set)
        self._root, self._collapsibles = root, Collapsibles(root)
        self._by_name: dict[Element, str] = {}
        """The effect of each element's `hidden` attribute or utility class."""
        self._by_sheet: set[Element] = set()
        """The candidates that a rule of a sheet matches."""
        self._searches = 0
        self._read_marks()
        classes.ids = self._read_ids()
        styled = by_style(root)
        texts = {attribute: minified(f";{attribute}") for attribute in styled}
        self.sheets = Sheets(root, classes, "".join(texts.values()))
        self.inherited = InheritedHiding(self.sheets)
        self._gather_names(classes)
        self._gather_styles(styled, texts)
        no_effects: set[str] = set()
        for element in self._by_name:
            self.candidates.setdefault(element, no_effects)
        self._may_be_hidden = {
            element
            for element, found in self.candidates.items()
            if not found.isdisjoint(effects.HIDING) or element in self._by_name
        }
        self._carousels = Carousels()
        self._faqs = Faqs(self._may_be_hidden)

    def _read_marks(self) -> None:
        """Reads the attributes that say what an element is, or hide it."""
        for element in self._root.select(_MARKED):
            attr = element.attr
            role = attr("role") or attr("itemprop") or attr("data-as")
            if role:
                self._add_hint(element, f"role-{role}")
            if attr("aria-hidden") == "true":
                self._add_hint(element, "role-unspoken")
            if attr("hidden") is not None or attr("popover") is not None:
                self._by_name[element] = effects.UNDISPLAYED
            if controlled := attr("aria-controls"):
                self._collapsibles.controlled_ids.update(controlled[:_MAX_LIST_CHARS].split())
        for dialog in select_in_page(self._root, "dialog:not([open])"):
            self._by_name[dialog] = effects.UNDISPLAYED
        for anchor in select_in_page(self._root, "a[name]"):
            self._add_hint(anchor, "")
            if len(anchor.attr("name") or "") > _MAX_NAME_CHARS:
                _cut(anchor, "name", _MAX_NAME_CHARS)

    def _read_ids(self) -> dict[str, list[Element]]:
        hints = self.page_styles.hints
        ids: dict[str, list[Element]] = {}
        for element in self._root.select("[id]"):
            if anchor := element.attr("id"):
                names = f"{hints.get(element) or element.attr('class') or ''} #{anchor}"
                if len(names) <= _MAX_NAME_CHARS:
                    hints[element] = names
                else:
                    anchor = _cut(element, "id", _MAX_NAME_CHARS)
                    self._add_hint(element, f"#{anchor}")
                ids.setdefault(anchor, []).append(element)
        return ids

    def _add_hint(self, element: Element, word: str) -> None:
        hints = self.page_styles.hints
        names = f"{hints.get(element) or element.attr('class') or ''}{word and ' '}{word}"
        # The parser copies an element that was never closed into each later block. The copies share this.
        hints[element] = names if len(names) <= _MAX_NAME_CHARS else intern(names[:_MAX_LIST_CHARS])

    def _gather_names(self, classes: ClassIndex) -> None:
        shown = self.sheets.displayed_despite(classes.names & (HIDING_CLASSES - SCREEN_READER_ONLY))
        by_attribute: dict[str, str] = {}
        for element in classes.having(HIDING_CLASSES):
            if (names := element.attr("class") or "") not in by_attribute:
                by_attribute[names] = effect_of_classes(names)
            if by_attribute[names] and element not in shown:
                self._by_name[element] = by_attribute[names]
        for anchor in HIDDEN_IDS:
            self._by_name |= dict.fromkeys(classes.ids.get(anchor, ()), effects.UNDISPLAYED)

    def _gather_styles(self, styled: dict[str, list[Element]], texts: dict[str, str]) -> None:
        sheets, coloured = self.sheets, []
        for declared, elements in self._inline_styles(styled, texts):
            found = effects.effects_in(declared)
            tags = only_tags(found)
            if found:
                for element in elements:
                    if tags is None or element.tag in tags:
                        self.candidates[element] |= found
            # The rules for lists read the style of an element only if it has hints.
            if "list-style-type" in declared:
                for element in elements:
                    self._add_hint(element, "")
            sheets.note_background(declared, elements[0])
            if "color" in declared:
                coloured.append((declared, elements))
        if coloured or (sheets.rules.declarations and not sheets.incomplete):
            painted = (found for tag in _PAINTED for found in select_in_page(self._root, f"{tag}[bgcolor]"))
            sheets.backgrounds.update(colour(element.attr("bgcolor") or "") for element in painted)
        for element, found in sheets.candidates():
            self.candidates[element] |= found
            self._by_sheet.add(element)
        self._gather_colourless(coloured)

    def _gather_colourless(self, coloured: list[tuple[Declared, list[Element]]]) -> None:
        sheets = self.sheets
        for declared, elements in coloured:
            if sheets.may_be_colourless(declared):
                # What lies behind an element with a class is unknown where the page has other sheets.
                unknown = "background-color" not in declared and sheets.incomplete
                for element in elements:
                    if not (unknown and element.attr("class")) and next(element.stripped_strings, None):
                        self.candidates[element].add(effects.COLOURLESS)

    def _inline_styles(
        self, styled: dict[str, list[Element]], texts: dict[str, str]
    ) -> Iterator[tuple[Declared, list[Element]]]:
        sheets = self.sheets
        for attribute, text in texts.items():
            if "var(" in text and sheets.may_vary(text):
                yield from sheets.by_values(sheets.rules.parse(attribute), styled[attribute])
            elif _WORTH_PARSING.search(text) or effects.MAY_HAVE_EFFECT.search(text):
                yield sheets.rules.parse(attribute), styled[attribute]

    def resolve(self, number: int, element: Element, found: set[str]) -> None:
        """Records which of a candidate's possible effects hold. The cascade is slow, so it is asked last."""
        hints, by_sheet = self.page_styles.hints, element in self._by_sheet
        if shown := found - effects.HIDING:
            # A wrong line break does little harm, and there are too many candidates to ask about.
            if by_sheet and shown != {effects.OWN_LINE}:
                shown = self._confirmed(element, shown)
            if not shown.isdisjoint(_SHIFTED) and self._is_a_small_label(element):
                shown -= _SHIFTED
            if effects.UNMARKED in shown and not self._shows_no_numbers(element):
                shown.remove(effects.UNMARKED)
            names = hints.get(element) or element.attr("class") or ""
            hints[element] = " ".join((*sorted(shown), names))
        if element not in self._may_be_hidden:
            return
        if not (hiding := self._hiding(element, found & effects.HIDING)):
            return
        if hiding.isdisjoint(NEVER_UNDONE) and self._may_be_opened(element, hiding, by_sheet):
            hints[element] = f"{_COLLAPSED} {hints.get(element) or element.attr('class')}"
            return
        if self._by_name.get(element) not in hiding:
            hiding = self._certain_hiding(element, hiding)
        if not hiding.issubset(INHERITED) or any(
            self.inherited.hides_all(element, way) for way in sorted(hiding)
        ):
            hints[element] = HIDDEN
            self.page_styles.hidden[element] = number
            if not hiding.isdisjoint(_FOR_SCREEN_READERS) and effects.UNDISPLAYED not in hiding:
                self.page_styles.screen_reader_only.add(element)

    def _is_a_small_label(self, element: Element) -> bool:
        """A whole word that is small and a little off the line is seldom a superscript or a subscript."""
        is_word = _WORD.search(next(element.stripped_strings, "")) is not None
        return is_word and self.sheets.style(element)("vertical-align") not in ("super", "sub")

    def _shows_no_numbers(self, element: Element) -> bool:
        """Confirms `list-style: none`, which an item may override or replace with a CSS counter."""
        item = element.select_one("li") if element.tag == "ol" else element
        if item is None or not item.matches("ol > li") or "counter" in self.sheets.rules.text:
            return False
        return effects.EFFECTS[effects.UNMARKED].holds(self.sheets.style(item))

    def _confirmed(self, element: Element, found: set[str]) -> set[str]:
        style = self.sheets.style(element)
        return {name for name in found if name == effects.COLOURLESS or effects.EFFECTS[name].holds(style)}

    def _certain_hiding(self, element: Element, hiding: set[str]) -> set[str]:
        """The ways of hiding that the cascade confirms. One way that no child can undo is enough."""
        is_contested = element in self._by_sheet or self.sheets.may_override_inline_style(element)
        if effects.UNDISPLAYED in hiding and (
            not is_contested or self._confirmed(element, {effects.UNDISPLAYED})
        ):
            return {effects.UNDISPLAYED}
        style = self.sheets.style(element)
        hiding = self._ways_that_hold(element, hiding, is_contested)
        is_animated = hiding and any(
            style(name) not in ("", "none") for name in ("animation", "animation-name")
        )
        return set() if is_animated else hiding

    def _ways_that_hold(self, element: Element, hiding: set[str], is_contested: bool) -> set[str]:
        style = self.sheets.style(element)
        for way, holds in _BY_GEOMETRY.items():
            if way in hiding and holds(element, self.sheets):
                return {way}
        if effects.TINY_TEXT in hiding and (element.closest("svg") or style("zoom") or style("transform")):
            hiding = hiding - {effects.TINY_TEXT}
        hiding = hiding.intersection((effects.FADED, *INHERITED))
        return self._confirmed(element, hiding) if is_contested else hiding

    def _hiding(self, element: Element, found: set[str]) -> set[str]:
        """The ways in which the element is hidden for good, given those that its styles ask for."""
        if found - {effects.UNDISPLAYED} and is_about_to_appear(element, found, self.sheets):
            found &= {effects.UNDISPLAYED}
        # Documentation blurs a sample key by its colour, and the code would be wrong without it.
        if effects.COLOURLESS in found and (
            (element in self._by_sheet and element.closest("pre, code"))
            or not self.inherited.is_colourless(element)
        ):
            found.remove(effects.COLOURLESS)
        named = self._by_name.get(element)
        if named and (named != effects.UNDISPLAYED or not self._is_displayed_anyway(element)):
            found.add(named)
        return found

    def _is_displayed_anyway(self, element: Element) -> bool:
        """Whether a `display` declaration overrules the class or attribute that would hide the element."""
        sheets = self.sheets
        if element.attr("style") and sheets.rules.inline(element)["display"] not in ("", "none"):
            return True
        # A sheet that we lack is likely to make the attribute win, as most frameworks do.
        if (
            not sheets.rules.declarations
            or sheets.incomplete
            or not element.matches("[hidden], dialog, [popover]")
        ):
            return False
        return sheets.style(element)("display") not in ("", "none")

    def _may_be_opened(self, element: Element, hiding: set[str], by_sheet: bool) -> bool:
        """Whether a hidden element is kept, because a reader can probably bring it into view."""
        if element.tag == "dialog" or element.attr("popover") is not None:
            # Some sites display a popover in place, by a sheet that we lack, until a script lifts it out.
            is_styled = (
                element.attr("popover") == "manual" and element.attr("class") and self.sheets.incomplete
            )
            return bool(is_styled) or self._collapsibles.has_control(element)
        # A closed panel has no display or no height. Text hidden in another way inside one stays hidden.
        like_panel = by_sheet or not hiding.isdisjoint((effects.UNDISPLAYED, effects.INVISIBLE))
        like_panel = like_panel or "max-height" in (element.attr("style") or "")
        if self._collapsibles.can_be_opened(element, 2 if like_panel else 0):
            return True
        if not hiding.isdisjoint(_AS_AN_ANSWER) and self._faqs.has_answer(element):
            return True
        if by_sheet and self.sheets.incomplete and is_menu(element):
            return True
        # A sheet or a script that we do not have may show it, so a long passage is kept rather than lost.
        if element in self._by_name:
            unsure = is_for_narrow_screens(element.attr("class") or "") and len(element.text) > PROSE_CHARS
        else:
            unsure = (
                by_sheet
                and self.sheets.incomplete
                and (self._carousels.has_slide(element) or holds_prose(element))
            )
        return unsure and not self._is_repeated(element)

    def _is_repeated(self, element: Element) -> bool:
        """Whether the page shows its text elsewhere, as where each size of screen has its own copy."""
        self._searches += 1
        if self._searches > _MAX_SEARCHES:
            return False
        code = {inner.text.strip() for inner in element.iter_elements(_CODE_TAGS)}
        # Several texts are compared, because two different parts may share a caption or a link.
        samples = nlargest(_SAMPLES, (text for text in element.stripped_strings if text not in code), key=len)
        return bool(samples) and all(sample in self._shown_text for sample in samples)

    @cached_property
    def _shown_text(self) -> str:
        """The page's text without scripts, sheets and whatever may be hidden."""
        unseen: set[Node] = {*self._may_be_hidden, *self._root.iter_elements(_CODE_TAGS)}
        holders = ancestors_of(unseen)
        texts: list[str] = []
        pending: list[Node] = [self._root]
        while pending:
            if (node := pending.pop()) in unseen:
                continue
            if node in holders:
                pending += reversed(node.children)
            elif isinstance(node, Element | Text):
                texts.append(node.text)
        return "".join(texts)


def _cut(element: Element, attribute: str, chars: int) -> str:
    spend()
    element.attrs[attribute] = value = (element.attr(attribute) or "")[:chars]
    return value
