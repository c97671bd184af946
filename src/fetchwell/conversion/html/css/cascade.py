"""The value that a property has at an element, by the page's own rules and `style` attributes.

The library's cascade skips `@media` blocks and nested rules, knows neither layers, variables nor every
property, and would parse all of a large sheet. So the few declarations that apply to the element are
looked up here, and where they disagree, the library is asked which of them wins.
"""

from __future__ import annotations

import re
from functools import partial
from typing import NamedTuple

from turbohtml import Element, Text, parse
from turbohtml.cssom import computed_style

from fetchwell.conversion.html.css.class_index import ClassIndex
from fetchwell.conversion.html.css.declarations import Style, ways_to_set
from fetchwell.conversion.html.css.style_rules import StyleRules
from fetchwell.conversion.html.css.syntax import VARIABLE, keys_of, minified
from fetchwell.core.lazy import cached_property

_INHERITED = frozenset((
    "color", "font-size", "font-family", "visibility", "white-space", "text-indent", "list-style-type",
    "text-align", "text-shadow", "-webkit-text-stroke", "-webkit-text-stroke-width",
    "-webkit-text-fill-color",
))  # fmt: skip
_INITIAL = {"display": "inline", "visibility": "visible"}
"""Other properties are left empty, which the tests for effects take for the initial value."""
_UNSET = ("", "unset", "revert", "revert-layer")
_MAX_LAYERS = 30
_MAX_USES = 20
_MAX_NESTING = 8
_MAX_CHARS = 2000


class _Declaration(NamedTuple):
    rule: int
    selector: str
    """Empty for one in a `style` attribute."""
    value: str
    is_important: bool


class Cascade:
    def __init__(self, rules: StyleRules, classes: ClassIndex, inline: str, incomplete: bool) -> None:
        """`inline` has all of the page's `style` attributes, minified."""
        self._incomplete = incomplete
        """Whether the page may have styles that we cannot see."""
        self._rules, self._classes, self._inline = rules, classes, inline
        self._values: dict[str, dict[Element, str] | None] = {}
        """Each property's values so far, or None if nothing on the page sets it."""
        self._keys: dict[Element, set[str]] = {}
        self._declarations: dict[tuple[str, str], list[_Declaration]] = {}
        self._winners: dict[tuple[_Declaration, ...], str] = {}
        self._nesting = 0

    def style(self, element: Element) -> Style:
        return partial(self._value, element)

    def resolve(self, value: str, element: Element) -> str:
        """The value with each `var()` replaced. It is empty if a variable has no value and no fallback."""
        if self._nesting > _MAX_NESTING:
            return ""
        self._nesting += 1
        for _ in range(_MAX_USES):
            if not (use := VARIABLE.search(value)):
                break
            # A sheet or a script that we lack may set the variable, and then its fallback is not used.
            known = self._value(element, use[1]) or ("" if self._incomplete else use[2])
            is_valid = known and len(value) < _MAX_CHARS and self._classes.may_spend(1)
            value = value[: use.start()] + known + value[use.end() :] if is_valid else ""
        self._nesting -= 1
        return value.strip().lower()

    def _value(self, element: Element, name: str) -> str:
        if name not in self._values:
            self._values[name] = {} if self._is_ever_set(name) else None
        if (values := self._values[name]) is None:
            return ""
        is_inherited = name in _INHERITED or name.startswith("--")
        inheriting, value = [], ""
        member: object = element
        while isinstance(member, Element):
            if member in values:
                value = values[member]
                break
            inheriting.append(member)
            own = self._own_value(member, name)
            if "var(" in own:
                own = self.resolve(own, member) or "unset"
            if own != "inherit" and not (is_inherited and own in _UNSET):
                value = _INITIAL.get(name, "") if own and own in (*_UNSET, "initial") else own
                break
            member = member.parent
        for descendant in inheriting:
            values[descendant] = value
        return value

    def _is_ever_set(self, name: str) -> bool:
        """False only if no rule and no `style` attribute sets it, which spares a walk up the tree."""
        if self._rules.setting(name) or not self._classes.may_spend(len(self._inline) // 1000):
            return True
        return any(minified(way) in self._inline for way in ways_to_set(name))

    def _own_value(self, element: Element, name: str) -> str:
        """The winning declaration at the element itself, before inheritance and variables."""
        applying: list[_Declaration] = []
        if setting := self._rules.setting(name):
            if element not in self._keys:
                self._keys[element] = keys_of(element)
            for key in setting.keys() & self._keys[element]:
                if (possible := self._declared_for(name, key)) and self._classes.may_spend(len(possible)):
                    applying += [found for found in possible if _matches(element, found.selector)]
        if element.attr("style") and name in (inline := self._rules.inline(element)):
            applying.append(_Declaration(-1, "", inline[name], inline.is_important(name)))
        if len(applying) < 2 or len({found.value for found in applying}) < 2:
            return applying[0].value if applying else ""
        if (rivals := tuple(sorted(applying))) not in self._winners:
            self._winners[rivals] = self._winner(rivals)
        return self._winners[rivals]

    def _declared_for(self, name: str, key: str) -> list[_Declaration]:
        """The declarations of a property whose selectors may match an element with the key."""
        if (name, key) not in self._declarations:
            found = self._declarations[name, key] = []
            for rule in dict.fromkeys(self._rules.setting(name)[key]):
                selectors = self._rules.present_selectors(rule)
                for selector in selectors if self._classes.may_spend(len(selectors)) else ():
                    if name in (declared := self._rules.declared(rule)):
                        found.append(
                            _Declaration(rule, selector, declared[name], declared.is_important(name))
                        )
        return self._declarations[name, key]

    def _winner(self, rivals: tuple[_Declaration, ...]) -> str:
        """The value that wins among declarations that all apply to one element.

        Each rival becomes a rule that sets `z-index` to the rival's number on a stand-in element.
        `:is(*, selector)` matches anything, with that selector's specificity. The result names the winner.
        """
        self._classes.may_spend(10 * len(rivals))
        sheet, inline = [], ""
        for number, (rule, selector, _, is_important) in enumerate(rivals):
            line = f"z-index:{number}{'!important' * is_important}"
            if selector:
                # A layer outranks those before it as if by more ids, and `!important` reverses the order.
                rank = self._layer_ranks[self._rules.layer(rule)]
                rank = self._layer_ranks[""] - rank if is_important else rank
                sheet.append(f":is(*,{selector}):not(a{'#_' * 4 * rank}){{{line}}}")
            else:
                inline = line
        stand_in = Element("p", {"style": inline})
        page = parse("").root
        assert page is not None, "the parser always makes an html element"
        page.extend((Element("style", children=[Text("".join(sheet))]), stand_in))
        winner = computed_style(stand_in)["z-index"]
        return rivals[int(winner) if winner.isdigit() else -1].value

    @cached_property
    def _layer_ranks(self) -> dict[str, int]:
        """A layer comes after the layers inside it, and the rules outside any layer come last."""
        indices = {layer: index for index, layer in enumerate(self._rules.layers)}

        def path(layer: str) -> list[int]:
            ends = (part.end() for part in re.finditer(r"\.[^.]*", layer))
            return [*(indices[layer[:end]] for end in ends), len(indices)]

        layers = sorted([*indices, ""], key=path)
        return {layer: max(rank - max(len(layers) - _MAX_LAYERS, 0), 0) for rank, layer in enumerate(layers)}


def _matches(element: Element, selector: str) -> bool:
    try:
        return element.matches(selector)
    except ValueError:
        # The selector is not valid, or the library gave up on it as too much work.
        return False
