"""Puts the parts of a page that React's server streamed where its scripts would put them."""

from __future__ import annotations

from itertools import islice

from turbohtml import Comment, Element, Node

from fetchwell.conversion.html.search import select_in_page

_MAX_DEPTH = 200


def place_streamed(root: Element) -> bool:
    """Moves each streamed container to its placeholder. True if any of them has text."""
    places = {place.attr("id"): place for place in select_in_page(root, "template[id]")}
    containers = root.select("div[hidden][id^='S:'], table[hidden] [id^='S:']") if places else []
    has_text = False
    for container in containers:
        number = (container.attr("id") or "")[2:]
        if place := places.pop(f"B:{number}", None) or places.pop(f"P:{number}", None):
            ancestors = list(islice(place.ancestors, _MAX_DEPTH))
            if container in ancestors or not 0 < len(ancestors) < _MAX_DEPTH:
                continue
            has_text = has_text or bool(container.text.strip())
            _remove_fallback(place)
            place.replace_with(container)
            container.unwrap()
    return has_text


def _remove_fallback(place: Element) -> None:
    """What shows while a container loads lies between its placeholder and the comment `/$`."""
    if not (place.attr("id") or "").startswith("B:"):
        return
    fallback: list[Node] = []
    for node in place.next_siblings:
        if isinstance(node, Comment) and node.data.startswith(("/$", "$")):
            for shown in fallback:
                shown.extract()
            return
        fallback.append(node)
        if len(fallback) > 50:
            return
