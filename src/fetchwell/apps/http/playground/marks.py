"""Marks a passage in the text around it.

Places are counted in the letters and digits that are shown. A passage and its page have those in common,
although the passage has lost its link targets and may begin inside a list or a table.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from fetchwell.apps.http.playground.nodes import TreeNode
from fetchwell.core.errors import FetchwellError

_LETTER = re.compile(r"[^\W_]")
_PUNCTUATION = re.compile(r"[^\w\s]*")


class Mark(NamedTuple):
    offset: int
    letters: int

    def __str__(self) -> str:
        return f"{self.offset}.{self.letters}"

    @classmethod
    def parse(cls, text: object) -> Mark:
        if not (match := re.fullmatch(r"(\d{1,12})\.(\d{1,12})", str(text))):
            raise FetchwellError("invalid_option", "The address does not name a passage properly.", "")
        return cls(int(match[1]), int(match[2]))


def letters_in(nodes: list[TreeNode]) -> int:
    return sum(len(_LETTER.findall(text)) for _, _, text in _texts(nodes))


def mark_letters(nodes: list[TreeNode], first: int, count: int) -> None:
    """Puts these letters in `mark` nodes, with what stands between them and the punctuation after them."""
    end = first + count
    for siblings, index, text in _texts(nodes):
        if end <= 0:
            return
        places = [letter.start() for letter in _LETTER.finditer(text)]
        if first < len(places) and text.strip():
            start, stop = places[first] if first >= 0 else 0, len(text)
            if end <= len(places) and (closing := _PUNCTUATION.match(text, places[end - 1] + 1)):
                stop = closing.end()
            marked = {"tag": "mark", "children": [text[start:stop]]}
            siblings[index] = {"tag": "span", "children": [text[:start], marked, text[stop:]]}
        first, end = first - len(places), end - len(places)


def _texts(nodes: list[TreeNode]) -> Iterator[tuple[list[TreeNode], int, str]]:
    """Each text in reading order, after the list that holds it and its index there."""
    for index, node in enumerate(nodes):
        if isinstance(node, str):
            yield nodes, index, node
        else:
            yield from _texts(node["children"])
