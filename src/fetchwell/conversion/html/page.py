"""Parses HTML, and reads the tree or a part of it into a layout."""

from __future__ import annotations

from contextlib import suppress

from turbohtml import Element, parse

from fetchwell.conversion.html.elements.links import link
from fetchwell.conversion.html.elements.phrases import span
from fetchwell.conversion.html.elements.reader import Reader, has_markup
from fetchwell.conversion.html.elements.rules import rule_for
from fetchwell.conversion.html.tree.classes import ClassIndex
from fetchwell.conversion.html.tree.late_loading import is_counter
from fetchwell.conversion.html.tree.metadata import Head
from fetchwell.conversion.html.tree.repairs import repair
from fetchwell.conversion.html.tree.search import select_in_page
from fetchwell.conversion.html.tree.self_closing import close_self_closed
from fetchwell.conversion.html.tree.shadow import flatten_shadow_trees
from fetchwell.conversion.html.tree.visibility import survey
from fetchwell.conversion.html.writing.layout import Layout
from fetchwell.conversion.writing.urls import Links
from fetchwell.core.body import ConversionOptions
from fetchwell.core.budget import spend
from fetchwell.core.errors import FetchwellError

_MAX_FRAME_DEPTH = 2
_MAX_DEPTH = 60
"""What a tree is flattened to when it is too deep for Python's stack."""


class HtmlPage:
    def __init__(self, html: str, url: str | None, conversion: ConversionOptions) -> None:
        self.url = url or ""
        self.root = parse_root(html)
        self.head = Head(self.root, url)
        self.hidden: list[Element] = []
        """What the latest reading left out because no reader can see it."""
        self.revealed: set[Element] = set()
        self._links = Links(
            self.url,
            self.head.base,
            targets=conversion.links,
            compact=conversion.compact_links,
            images=conversion.images,
        )
        if conversion.remove:
            for element in self.select(conversion.remove):
                element.extract()

    def select(self, selector: str) -> list[Element]:
        try:
            return self.root.select(selector)
        except ValueError as error:
            hint = "Give a CSS selector, such as `main` or `#content .post`."
            raise FetchwellError(
                "invalid_option", "The selector is not valid:", hint, quote=str(error)
            ) from None

    def gather(self, selector: str) -> Element | None:
        """Takes what a selector matches out of the page, into an element of its own."""
        matches = self.select(selector)
        matched = set(matches)
        outermost = [element for element in matches if matched.isdisjoint(element.ancestors)]
        holder = Element("body")
        self.root.append(holder)
        for element in outermost:
            if element.tag in ("html", "body"):
                return self.root
            holder.extend((element, Element("hr")))
        return holder if outermost else None

    def frame_addresses(self) -> list[str]:
        targets = (
            self._links.address(frame.attr("src") or "")
            for frame in self.root.select("frame[src], iframe[src]")
        )
        return list(dict.fromkeys(filter(None, targets)))

    def read(self, root: Element) -> Layout:
        with suppress(RecursionError):
            return self._read(root)
        _flatten(root, set(self.hidden))
        return self._read(root)

    def _read(self, root: Element) -> Layout:
        classes = ClassIndex(root)
        repair(root, classes)
        found = survey(root, classes, self.revealed)
        if root == self.root:
            self.hidden = found.hidden
        reader = Reader(root, self._links, rule_for, found, folds_furniture=root == self.root)
        reader.read_children(root)
        return reader.finish()


def parse_root(html: str, depth: int = 0) -> Element:
    """`depth` counts the frames that the page lies in."""
    html = close_self_closed(html)
    root = _parsed(html, shadow_trees=False)
    # Few pages have shadow trees, and the tree is quicker to search for them than the text.
    if select_in_page(root, "template[shadowrootmode]"):
        root = _parsed(html, shadow_trees=True)
        flatten_shadow_trees(root)
    for frame in select_in_page(root, "iframe[srcdoc]") if depth < _MAX_FRAME_DEPTH else ():
        if not is_counter(frame):
            _inline_frame(frame, parse_root(frame.attr("srcdoc") or "", depth + 1))
    return root


def _inline_frame(frame: Element, page: Element) -> None:
    """Puts a frame's own page in its place, if it has text. Its styles must not reach the outer page."""
    spend()
    for hidden in survey(page, ClassIndex(page), ()).hidden:
        hidden.clear()
    page.remove("style, script, noscript, meta, base, link")
    body = page.select_one("body")
    if body is not None and any(map(str.isalnum, body.text)):
        frame.tag = "div"
        del frame.attrs["srcdoc"]
        frame.clear()
        frame.extend(list(body))


def _parsed(html: str, shadow_trees: bool) -> Element:
    root = parse(html, positions=False, scripting=True, allow_declarative_shadow_roots=shadow_trees).root
    assert root is not None, "the parser always makes an html element"
    return root


def _flatten(root: Element, hidden: set[Element]) -> None:
    """Unwraps the deep elements that hold others, unless they are what keeps text hidden or exact."""
    pending = [(root, 0)]
    while pending:
        element, depth = pending.pop()
        if element in hidden or element.tag == "svg":
            element.clear()
        inner = [child for child in element if isinstance(child, Element)]
        pending += ((child, depth + 1) for child in inner if has_markup(child) or child in hidden)
        if depth > _MAX_DEPTH and inner and (element.tag != "pre" or _is_in_code(element)):
            if rule_for(element.tag, "") not in (Reader.read_inline, link, span):
                element.insert_before(Element("hr"))
                if not isinstance(after := element.next_sibling, Element) or after.tag != "hr":
                    element.insert_after(Element("hr"))
            element.unwrap()


def _is_in_code(element: Element) -> bool:
    return isinstance(element.parent, Element) and element.parent.closest("pre") is not None
