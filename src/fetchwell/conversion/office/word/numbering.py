"""Counts the numbered paragraphs of a Word file, which stores only which list and level each belongs to."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import NamedTuple
from xml.etree.ElementTree import Element

from fetchwell.conversion.office.numerals import numeral
from fetchwell.conversion.office.package import integer, is_on, value_of
from fetchwell.conversion.office.symbols import bullet_label
from fetchwell.conversion.office.word.styles import Properties, Styles

_LEVELS = range(9)
_MAX_PATTERN_CHARS = 255


class _List(NamedTuple):
    levels: dict[int, Element]
    counts: dict[int, int]
    """Lists that share a definition count on from each other, so they share this too."""
    starts: dict[int, int]
    """Where this list sets a level's count, when it first uses that level."""


class Numbering:
    def __init__(self, root: Element, styles: Styles) -> None:
        definitions = {each.get("abstractNumId"): each for each in root.findall("abstractNum")}
        lists = {each.get("numId", ""): each for each in root.findall("num")}
        counts: defaultdict[str, dict[int, int]] = defaultdict(dict)
        self._lists: dict[str, _List] = {}
        for id, instance in lists.items():
            name = value_of(instance, "abstractNumId")
            if style := value_of(definitions.get(name), "numStyleLink"):
                name = value_of(lists.get(styles.named(style).get("numId", "")), "abstractNumId")
            if id == "0" or (definition := definitions.get(name)) is None:
                continue
            levels = [*definition[:50], *instance.iter("lvl")]
            starts = {
                integer(override.get("ilvl")): integer(start)
                for override in instance.findall("lvlOverride")
                if (start := value_of(override, "startOverride"))
            }
            by_depth = {integer(level.get("ilvl")): level for level in levels if level.tag == "lvl"}
            self._lists[id] = _List(by_depth, counts[name], starts)

    def next(self, paragraph: Properties) -> tuple[int, str] | None:
        """The paragraph's level in its list, and its label. None if it shows no number or bullet."""
        if not (current := self._lists.get(paragraph.get("numId", ""))):
            return None
        depth = _depth(current, paragraph)
        if depth not in _LEVELS or (level := current.levels.get(depth)) is None:
            return min(max(depth, 0), _LEVELS[-1]), ""
        _count(current, depth)
        pattern = value_of(level, "lvlText")[:_MAX_PATTERN_CHARS]
        if _system(level) == "bullet":
            return depth, bullet_label(pattern, value_of(level, "rPr/rFonts", "ascii"))

        def number(field: re.Match[str]) -> str:
            of = int(field[1]) - 1
            system = _system(current.levels.get(of))
            is_legal = is_on(level, "isLgl") and system != "decimalZero"
            return numeral(current.counts.get(of, 0), "decimal" if is_legal else system) * (
                system != "bullet"
            )

        label = re.sub("%([1-9])", number, pattern).strip()
        return (depth, label) if label else None


def _depth(current: _List, paragraph: Properties) -> int:
    if "ilvl" in paragraph:
        return integer(paragraph["ilvl"])
    by_style = {value_of(level, "pStyle"): depth for depth, level in current.levels.items()}
    styles = filter(None, (paragraph.get("pStyle"), paragraph.get("numberedStyle")))
    return next((by_style[id] for id in styles if id in by_style), integer(paragraph.get("levelOfStyle")))


def _count(current: _List, depth: int) -> None:
    levels, counts, starts = current
    for other in _LEVELS:
        level = levels.get(other)
        if other > depth:
            if depth < integer(value_of(level, "lvlRestart"), other):
                counts.pop(other, None)
        elif other in starts:
            counts[other] = starts.pop(other)
        elif other not in counts:
            counts[other] = integer(value_of(level, "start"))
        elif other == depth:
            counts[other] += 1


def _system(level: Element | None) -> str:
    return value_of(level, "numFmt") or value_of(level, "AlternateContent/numFmt", default="decimal")
