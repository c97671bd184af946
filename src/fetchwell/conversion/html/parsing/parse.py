"""Parses HTML into one plain tree, with the parts that a browser would put in place."""

from __future__ import annotations

from turbohtml import Element, parse

from fetchwell.conversion.html.parsing.self_closing import close_self_closed
from fetchwell.conversion.html.parsing.shadow import flatten_shadow_trees
from fetchwell.conversion.html.search import select_in_page


def parse_root(html: str) -> Element:
    html = close_self_closed(html)
    root = _parsed(html, shadow_trees=False)
    # Few pages have shadow trees, and the tree is quicker to search for them than the text.
    if select_in_page(root, "template[shadowrootmode]"):
        root = _parsed(html, shadow_trees=True)
        flatten_shadow_trees(root)
    return root


def _parsed(html: str, shadow_trees: bool) -> Element:
    root = parse(html, positions=False, scripting=True, allow_declarative_shadow_roots=shadow_trees).root
    assert root is not None, "the parser always makes an html element"
    return root
