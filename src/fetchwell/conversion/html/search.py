"""Finds elements across a whole page without visiting every node."""

from __future__ import annotations

from collections.abc import Iterable

from turbohtml import Document, Element, Node


def select_in_page(root: Element, selector: str) -> list[Element]:
    """What `root.select` gives, for a selector whose matches all have one tag.

    The parser uses its index only for a search from the document, and otherwise visits every node.
    """
    return (root.parent if isinstance(root.parent, Document) else root).select(selector)


def ancestors_of(nodes: Iterable[Node]) -> set[Node]:
    """Every ancestor of any of the nodes."""
    holders: set[Node] = set()
    for node in nodes:
        for ancestor in node.ancestors:
            if ancestor in holders:
                break
            holders.add(ancestor)
    return holders
