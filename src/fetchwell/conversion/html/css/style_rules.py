r"""The rules of a page's sheets as one flat list, which can be searched by what the rules declare.

The library reads neither nested rules nor those inside `@media` and its kin, and parsing every declaration
of a large sheet would take longer than converting the page. So the sheets are only cut at their braces here,
and a rule is parsed once a search has found it.

The patterns match:

- `_COMMENT_OR_LITERAL`: whatever may hold a brace that is not structure. That is a comment, an escape such as
  `\{`, a string such as `"}"`, or the address in `url(a{b.png)`.
- `_ALL_NEED_A_CLASS`: a list in which each selector needs a class, and none has an id or an escape. So
  `.menu a, li.item` matches, while `.menu, p` and `:not(.menu)` do not.
- `_PLAIN_NAMES`: only classes and ids, such as `.card.wide`, which can replace `&` without brackets.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from turbohtml import Element

from fetchwell.conversion.html.css.class_index import ClassIndex
from fetchwell.conversion.html.css.declarations import Declared, ways_to_set
from fetchwell.conversion.html.css.media_queries import holds_on_wide_screen, is_supported
from fetchwell.conversion.html.css.syntax import minified, split_selectors, subject_keys
from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.core.budget import spend
from fetchwell.core.lazy import cached_property

_MAX_DEPTH = 16
_MAX_SELECTOR_CHARS = 1000
_MAX_NESTED_SELECTORS = 100
_COMMENT_OR_LITERAL = lazy_pattern(
    r"""/\*.*?(?:\*/|$)|\\["'{}]|"(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?|\((?<=url\()[^"'()]*+""",
    re.DOTALL,
)
_CLASS = lazy_pattern(r"\.([^\t-\r .,:#>+~()\[]++)")
"""Exact only in a selector that has no brackets or escapes."""
_ALL_NEED_A_CLASS = lazy_pattern(r"(?:[^.,(\[#]*+\.[^,#\\]*+(?:,|$))++")
_PLAIN_NAMES = lazy_pattern(r"(?:[.#][\w-]++)++")
_AT_RULE = lazy_pattern(r"\s*@([\w-]*)(.*)", re.DOTALL)
_PSEUDO_ELEMENT = lazy_pattern(r":(?::|before|after|first-l)")
_SCOPE_ROOT = lazy_pattern(r"\s*\(([^()]*)\)\s*")


class _Block(NamedTuple):
    """What stands between a pair of braces."""

    selectors: str
    """Those of the nearest style rule, as written. There are none outside a rule."""
    outer: _Block | None
    """The block of the rule that that one is nested in."""
    layer: str


class StyleRules:
    """A rule is known by its place in the list. One that needs only unused classes may be left out."""

    def __init__(self, sheets: Iterable[str], classes: ClassIndex) -> None:
        self._classes = classes
        self.declarations: list[str] = []
        self.layers: dict[str, None] = {}
        """Each cascade layer's dotted name, in the order of first mention."""
        self.has_imports = False
        self._blocks: list[tuple[str, _Block | None, str]] = []
        self._selectors: dict[tuple[str, _Block | None], list[str]] = {}
        self._present: dict[int, list[str]] = {}
        self._declared: dict[str, Declared] = {}
        self._setting: dict[str, dict[str, list[int]]] = {}
        for sheet in sheets:
            self._read(sheet)
        self.text = minified(";" + "};".join(self.declarations) + "}")
        """All declarations, minified. Each follows a semicolon, and a brace ends each rule."""

    def search(self, pattern: re.Pattern[str]) -> Iterator[int]:
        """The rules in whose minified declarations the pattern is found."""
        text, done, rule = self.text, 0, 0
        while match := pattern.search(text, done):
            rule += text.count("}", done, match.start())
            yield rule
            rule, done = rule + 1, text.index("}", match.start()) + 1

    def setting(self, name: str) -> dict[str, list[int]]:
        """The rules that set a property, by name or through a shorthand, under their `subject_keys`."""
        if name not in self._setting:
            starts = [f";{way}:" for way in ways_to_set(name)]
            is_affordable = self._classes.may_spend(len(self.text) // 1000)
            rules = [rule for start in starts if is_affordable for rule in self._declaring(start)]
            self._setting[name] = subject_keys({rule: self.written(rule) for rule in rules}) if rules else {}
        return self._setting[name]

    def _declaring(self, start: str) -> Iterator[int]:
        """The rules that have a declaration with this start. A rule's number is the braces before it."""
        return accumulate(before.count("}") for before in self.text.split(start)[:-1])

    @cached_property
    def texts(self) -> list[str]:
        """Each rule's part of `text`."""
        return self.text.split("}")

    @cached_property
    def all_selectors(self) -> str:
        return ",".join({selectors for selectors, _, _ in self._blocks})

    @cached_property
    def classes(self) -> set[str]:
        """The classes that any rule names, roughly."""
        return set(_CLASS.findall(self.all_selectors))

    def written(self, rule: int) -> str:
        """A rule's selectors as one text, which is quicker to search than to take apart."""
        selectors, outer, _ = self._blocks[rule]
        is_plain = not outer and len(selectors) <= _MAX_SELECTOR_CHARS
        return selectors if is_plain else ",".join(self.selectors(rule))

    def present_selectors(self, rule: int) -> list[str]:
        """A rule's selectors that may match an element of this page."""
        if rule not in self._present:
            possible = filter(self._classes.may_match, self.selectors(rule))
            self._present[rule] = [selector for selector in possible if not _PSEUDO_ELEMENT.search(selector)]
        return self._present[rule]

    def declared(self, rule: int) -> Declared:
        return self.parse(self.declarations[rule])

    def inline(self, element: Element) -> Declared:
        return self.parse(element.attr("style") or "")

    def parse(self, declarations: str) -> Declared:
        if declarations not in self._declared:
            spend()
            self._declared[declarations] = Declared(declarations)
        return self._declared[declarations]

    def selectors(self, rule: int) -> list[str]:
        written, outer, _ = self._blocks[rule]
        selectors = self._complete_selectors(written, outer) if self._classes.may_spend(1) else []
        self._classes.may_spend(5 * len(selectors))
        return selectors

    def _complete_selectors(self, written: str, outer: _Block | None) -> list[str]:
        if (written, outer) not in self._selectors:
            selectors = [" ".join(selector.split()) for selector in split_selectors(written)]
            if outer:
                parents = self._complete_selectors(outer.selectors, outer.outer)
                parents = parents[: _MAX_NESTED_SELECTORS // len(selectors or [""]) + 1]
                selectors = [_nested(selector, parent) for selector in selectors for parent in parents]
            usable = (selector for selector in selectors if 0 < len(selector) <= _MAX_SELECTOR_CHARS)
            self._selectors[written, outer] = list(dict.fromkeys(usable))
        return self._selectors[written, outer]

    def layer(self, rule: int) -> str:
        return self._blocks[rule][2]

    def _read(self, css: str) -> None:
        """Cuts a sheet at each closing brace. A piece opens any number of blocks, and then closes one.

        `block` is the innermost open block, or None if it does not apply. `around` has those outside it.
        """
        spend()
        css = _COMMENT_OR_LITERAL.sub(_without_structure, css.strip().removeprefix("<!--"))
        blocks, declarations = self._blocks, self.declarations
        block: _Block | None = _Block("", None, "")
        around: list[_Block | None] = []
        is_outside_rules, layer, is_unused = True, "", self._classes.names.isdisjoint
        for chunk in css.split("}"):
            head, _, body = chunk.partition("{")
            # Most pieces are one plain rule, and most such rules are for classes that the page does not use.
            if is_outside_rules and body and "{" not in body and "@" not in head and ";" not in head:
                if not (is_unused(_CLASS.findall(head)) and _ALL_NEED_A_CLASS.fullmatch(head)):
                    blocks.append((head, None, layer))
                    declarations.append(body)
                continue
            if block is None and body and "{" not in body:
                continue
            *heads, body = chunk.split("{")
            for head in heads:
                spend()
                before, _, prelude = head.rpartition(";")
                if before:
                    self._add(block, before)
                around.append(block)
                block = self._open(block, prelude) if block and len(around) < _MAX_DEPTH else None
            self._add(block, body)
            block = around.pop() if around else block
            is_outside_rules, layer = (not block.selectors, block.layer) if block else (False, "")

    def _add(self, block: _Block | None, text: str) -> None:
        """Takes declarations in a rule, and statements such as `@import` outside one."""
        if block and block.selectors and ":" in text:
            self._blocks.append(block)
            self.declarations.append(text)
        elif block and "@" in text:
            for statement in filter(None, map(_AT_RULE.match, text.lower().split(";"))):
                self.has_imports |= statement[1] == "import"
                for name in statement[2].split(",") if statement[1] == "layer" else ():
                    self._name_layer(block, name)

    def _open(self, block: _Block, prelude: str) -> _Block | None:
        """None for a block that does not apply."""
        if not (at_rule := _AT_RULE.match(prelude)):
            return _Block(prelude, block if block.selectors else None, block.layer) if prelude else None
        kind, condition = at_rule[1].lower(), at_rule[2]
        # A container is taken to be as wide as the screen.
        if kind in ("media", "container"):
            return block if holds_on_wide_screen(condition) else None
        if kind == "layer":
            return block._replace(layer=self._name_layer(block, condition.lower()))
        if kind == "scope" and (root := _SCOPE_ROOT.fullmatch(condition)):
            return self._open(block, f":where({root[1]})")
        return block if kind == "supports" and is_supported(condition) else None

    def _name_layer(self, block: _Block, name: str) -> str:
        layer = block.layer
        for part in name.strip()[:100].split(".")[:3]:
            layer = f"{layer}.{part or len(self.layers)}"
            self.layers.setdefault(layer)
        return layer


def _without_structure(match: re.Match[str]) -> str:
    """Nothing for a comment. A string, an escape or an address loses its braces."""
    text = match[0]
    if text[0] == "/":
        return ""
    return text.replace("{", "_").replace("}", "_") if "{" in text or "}" in text else text


def _nested(selector: str, parent: str) -> str:
    selector = selector[: _MAX_SELECTOR_CHARS + 1].replace(":scope", "&")
    if "&" not in selector:
        return f"{parent} {selector}"
    start = parent if selector.startswith("&") else ""
    inner = parent if _PLAIN_NAMES.fullmatch(parent) else f":is({parent})"
    return start + selector.removeprefix("&").replace("&", inner, 4)
