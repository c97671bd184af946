"""An index of the classes and ids in a tree, which saves a search of the whole tree for each of them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable

from turbohtml import Element

from fetchwell.conversion.html.css.syntax import names_in, subject_of
from fetchwell.conversion.html.search import select_in_page
from fetchwell.core.budget import spend
from fetchwell.core.lazy import cached_property

_MAX_CHARS = 2000
"""A longer `class` attribute is cut, because each selector that is tried on an element reads all of it."""
_MAX_TESTS = 1_000_000
"""Selectors times elements is not linear, so no more pairs than this are tried on one page."""
_FREE_SEARCHES = 100
_ELEMENTS_PER_TEST = 10
"""The parser's own search passes this many elements in the time that we take to test one."""


class ClassIndex:
    def __init__(self, root: Element) -> None:
        by_attribute: defaultdict[str, list[Element]] = defaultdict(list)
        for element in root.select("[class]"):
            classes = element.attr("class") or ""
            if len(classes) > _MAX_CHARS:
                spend()
                element.attrs["class"] = classes = classes[: _MAX_CHARS // 4].rpartition(" ")[0]
            by_attribute[classes].append(element)
        self._groups: defaultdict[str, list[list[Element]]] = defaultdict(list)
        """For each class, the elements that have it, in groups that have the same attribute."""
        for classes, elements in by_attribute.items():
            for name in classes.split():
                self._groups[name].append(elements)
        self._root = root
        self._tests = self._searches = 0
        self.ids: dict[str, list[Element]] = {}
        """Filled while styles are computed, a step that reads every id anyway."""
        self.names = set(self._groups)

    def having(self, names: Iterable[str]) -> list[Element]:
        """The elements that have any of these classes, in no particular order."""
        present = sorted(self.names.intersection(names))
        groups = {id(group): group for name in present for group in self._groups[name]}
        return [element for group in groups.values() for element in group]

    def may_match(self, selector: str) -> bool:
        """Most rules are about classes that the page does not use, and that is quick to see."""
        names = names_in(selector)
        return all(name[1:] in (self.names if name[0] == "." else self.ids) for name in names)

    def may_spend(self, tests: int) -> bool:
        """Counts that many tests of a selector on an element. False once the page's limit is reached."""
        spend()
        self._tests += tests
        return self._tests <= _MAX_TESTS

    def select(self, selector: str, only_tags: Collection[str] | None = None) -> list[Element]:
        """The elements that one of the page's selectors matches. An invalid selector matches none."""
        if not self.may_spend(1):
            return []
        try:
            if not (names := names_in(subject := subject_of(selector))):
                if only_tags and subject.isalnum() and subject.lower() not in only_tags:
                    return []
                return [found for found in self._search(selector) if not only_tags or found.tag in only_tags]
            sign, name = names[-1][0], names[-1][1:]
            named = self.having([name]) if sign == "." else self.ids.get(name, [])
            self.may_spend(len(named))
            return [
                found
                for found in named
                if (not only_tags or found.tag in only_tags) and found.matches(selector)
            ]
        except ValueError:
            return []

    def _search(self, selector: str) -> list[Element]:
        found = select_in_page(self._root, selector)
        self._searches += 1
        passed = self._size if self._searches > _FREE_SEARCHES else 0
        self.may_spend(3 * len(found) + passed // _ELEMENTS_PER_TEST)
        return found

    @cached_property
    def _size(self) -> int:
        return sum(1 for _ in self._root.iter_elements())
