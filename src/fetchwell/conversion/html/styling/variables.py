"""Tells, without asking the cascade, whether a CSS variable could give a declaration an effect.

The patterns match:

- `IN_FOLLOWED_PROPERTY`: `:var(--state)` in minified text such as `;display:var(--state)`. It starts at the
  colon and looks back for the property, because a search for a fixed text is much the quickest. The first
  group that is set has the property's name.
- `_DEFINITION`: `;--state:none` in minified text. It captures the name and the value.
"""

from __future__ import annotations

from collections import defaultdict

from fetchwell.conversion.html.css.class_index import ClassIndex
from fetchwell.conversion.html.css.syntax import VARIABLE
from fetchwell.conversion.html.styling.effects import MAY_HAVE_EFFECT
from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.core.lazy import cached_property

FOLLOWED = (
    "display", "visibility", "opacity", "font-size", "color", "height", "max-height", "left", "top", "clip",
    "clip-path", "text-indent", "transform", "text-decoration", "text-decoration-line", "white-space",
)  # fmt: skip
"""The properties in which a variable can make an element a candidate."""
IN_FOLLOWED_PROPERTY = lazy_pattern(
    rf":var\((?:{'|'.join(f'(?<=;({name}):var.)' for name in FOLLOWED)})([^;}}!]*+)"
)
_DEFINITION = lazy_pattern(r";(--[\w-]++):([^;}!]*+)")


class Variables:
    def __init__(self, declarations: str, classes: ClassIndex) -> None:
        """All of the page's `declarations`, minified."""
        self._declarations, self._classes = declarations, classes
        self._matter: dict[str, bool] = {}

    def may_matter(self, declarations: str, colours: bool) -> bool:
        """For minified declarations. With `colours`, any colour of text matters."""
        for match in IN_FOLLOWED_PROPERTY.finditer(declarations):
            name = next(filter(None, match.groups()))
            if (line := name + match[0]) not in self._matter:
                lines = "".join(f";{name}:{value}" for value in self._possible_values(match[0][1:]))
                self._matter[line] = (colours and name == "color") or bool(MAY_HAVE_EFFECT.search(lines))
            if self._matter[line]:
                return True
        return False

    def _possible_values(self, value: str) -> set[str]:
        """For a value that begins with a variable: what it may be anywhere on the page."""
        seen, pending = {value}, [value]
        while pending:
            if use := VARIABLE.match(pending.pop()):
                values = self._all_values.get(use[1], set()) | {use[2] or ""}
                pending += values - seen if self._classes.may_spend(len(values)) else ()
                seen |= values
        return seen

    @cached_property
    def _all_values(self) -> dict[str, set[str]]:
        values = defaultdict(set)
        for name, value in _DEFINITION.findall(self._declarations):
            values[name].add(value)
        return values
