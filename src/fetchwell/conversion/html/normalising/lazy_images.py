"""Finds the addresses of pictures and frames that a script loads lazily.

Such an element has a placeholder in `src`, or nothing. Its address is in another attribute, or in a copy of
the element inside a `noscript`.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from turbohtml import Element, Node, parse

from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.core.budget import spend

_PLACEHOLDER = lazy_pattern(
    r"(?:blank|spacer|placeholder|lazy|loading|loader|transparent|pixel|1x1|none|gr[ae]y|clear)"
    r"[\w-]{0,12}\.(?:gif|png|svg)$"
)
_LAZY_ATTRIBUTE = lazy_pattern(r".+src|data-(?:lazy\w*|lazy-load|original|echo|url|image|img)|file")
_PICTURE_FILE = lazy_pattern(r"\.(?:jpe?g|png|webp|avif)$")
_MAX_NOSCRIPT_CHARS = 10_000
_MAX_WRAPPED = 3


def is_placeholder(address: str) -> bool:
    if not address or address.startswith(("data:", "about:")):
        return True
    return address.endswith((".gif", ".png", ".svg")) and bool(_PLACEHOLDER.search(address[-30:]))


def source_of(element: Element) -> str:
    """Its real address if an attribute has it, and otherwise its `src`."""
    attr = element.attr
    lazy = attr("data-src") or attr("data-lazy-src") or attr("data-original")
    # A template, such as `photo_{width}x.jpg`, needs the script to fill it in.
    if lazy and "{" not in lazy and not lazy.startswith("data:"):
        return lazy
    if not is_placeholder(source := attr("src") or ""):
        return source
    others = (attr(name) or "" for name in element.attrs if _LAZY_ATTRIBUTE.fullmatch(name))
    return next((other for other in others if _is_address(other)), source)


def _is_address(value: str) -> bool:
    return ("/" in value or "." in value) and "{" not in value and not is_placeholder(value)


def is_counter(element: Element) -> bool:
    """A player that fills its column may have no height of its own, but a counter has no width either."""
    width = element.attr("width") or ""
    return width in ("0", "1") or (element.attr("height") in ("0", "1") and not width.endswith("%"))


def restore_from(noscript: Element) -> None:
    """Gives the address to the placeholder beside a `noscript`, or else shows what the `noscript` holds."""
    markup = noscript.text
    if ("<img" not in markup and "<iframe" not in markup) or len(markup) > _MAX_NOSCRIPT_CHARS:
        return
    neighbours = [
        found for side in (noscript.previous_siblings, noscript.next_siblings) for found in _beside(side)
    ]
    if noscript.parent is None or any(_is_loaded_from(markup, neighbour) for neighbour in neighbours):
        return
    spend()
    content = parse(markup, positions=False)
    shown = [element for element in content.select("img, iframe[src]") if not is_counter(element)]
    if not shown or (body := content.find("body")) is None or body.text.strip():
        return
    for neighbour in neighbours:
        if _stands_for(neighbour, shown[0]):
            neighbour.attrs["src"] = source_of(shown[0])
            return
    if all(_is_content(element, noscript) for element in shown):
        noscript.replace_with(*body)


def _beside(siblings: Iterator[Node]) -> list[Element]:
    """The picture or frame next to a `noscript`, which may be alone in a wrapper."""
    node = next((node for node in islice(siblings, 3) if isinstance(node, Element)), None)
    if node is None or node.tag in ("img", "iframe"):
        return [node] if node else []
    inner = (element for element in islice(node.iter_elements(), _MAX_WRAPPED) if element.tag == "img")
    return node.select("img")[:1] if node.tag == "picture" else list(inner)[-1:]


def _is_loaded_from(markup: str, neighbour: Element) -> bool:
    """Whether the neighbour has its address already, as the same file or in an attribute for the script."""
    source = source_of(neighbour)
    return not is_placeholder(source) and (source != neighbour.attr("src") or source in markup)


def _stands_for(neighbour: Element, real: Element) -> bool:
    """A placeholder may also be a small, blurred copy of the picture."""
    if neighbour.tag != real.tag or not source_of(real):
        return False
    is_named_lazy = "lazy" in (neighbour.attr("class") or "") or neighbour.attr("aria-hidden") == "true"
    is_alike = (neighbour.attr("alt") or "") == (real.attr("alt") or "") and bool(
        real.attr("alt") or real.attr("width")
    )
    return is_placeholder(source_of(neighbour)) or is_named_lazy or is_alike


def _is_content(element: Element, noscript: Element) -> bool:
    """A counter's pixel has no description, no size to speak of, and a query in its address."""
    is_described = element.attr("alt") or element.attr("title") or len(element.attr("width") or "") > 1
    return bool(is_described or noscript.closest("figure") or _PICTURE_FILE.search(source_of(element)))
