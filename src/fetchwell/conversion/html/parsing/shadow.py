"""Puts declarative shadow trees where a browser shows them, so that the page is one plain tree."""

from __future__ import annotations

from turbohtml import Element, Node


def flatten_shadow_trees(root: Element) -> None:
    hosts = _hosts_in(root)
    while hosts:
        host = hosts.pop()
        shadow = host.shadow_root
        assert shadow is not None
        # Its styles hold only inside it, and would hide the wrong things in the page.
        shadow.remove("style")
        inner_hosts = _hosts_in(shadow)
        for slot, nodes in [(slot, slot.assigned_nodes()) for slot in shadow.select("slot")]:
            if nodes:
                slot.clear()
                slot.extend(nodes)
        host.clear()
        host.extend(list(shadow.children))
        hosts += inner_hosts


def _hosts_in(tree: Node) -> list[Element]:
    return [element for element in tree.iter_elements() if element.shadow_root is not None]
