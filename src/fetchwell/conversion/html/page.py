"""Takes a page through the steps of conversion, one way: parse, normalise, style, read.

Each step may change the tree, so a tree is read only once. Whoever needs another reading, as recovery does,
gets another `HtmlPage`, which parses the HTML afresh.
"""

from __future__ import annotations

from contextlib import suppress

from turbohtml import Element

from fetchwell.conversion.html.css.class_index import ClassIndex
from fetchwell.conversion.html.metadata import Head
from fetchwell.conversion.html.normalising.lazy_images import is_counter
from fetchwell.conversion.html.normalising.normalise import normalise
from fetchwell.conversion.html.parsing.parse import parse_root
from fetchwell.conversion.html.parsing.streaming import place_streamed
from fetchwell.conversion.html.reading.links import link
from fetchwell.conversion.html.reading.phrasing import span
from fetchwell.conversion.html.reading.reader import Reader, has_markup
from fetchwell.conversion.html.reading.rules import rule_for
from fetchwell.conversion.html.search import select_in_page
from fetchwell.conversion.html.styling.visibility import compute_styles
from fetchwell.conversion.html.writing.layout import Layout
from fetchwell.conversion.writing.urls import Links
from fetchwell.core.body import ConversionOptions
from fetchwell.core.budget import spend
from fetchwell.core.errors import FetchwellError

_MAX_FRAME_DEPTH = 2
_MAX_DEPTH = 60
"""What a tree is flattened to when it is too deep for Python's stack."""


class HtmlPage:
    def __init__(
        self,
        html: str,
        url: str | None,
        conversion: ConversionOptions,
        *,
        revealed: frozenset[int] = frozenset(),
        appended: str = "",
        defers_boilerplate: bool = True,
    ) -> None:
        """`revealed` has the numbers of hidden elements to show, and `appended` is HTML to read last."""
        self.url = url or ""
        self._html, self._conversion = html, conversion
        self._revealed, self._appended = revealed, appended
        self._defers_boilerplate = defers_boilerplate
        self.layout = self._convert()

    def revealing(self, element: Element) -> HtmlPage:
        """A fresh reading, in which one of this page's hidden elements is shown."""
        revealed = self._revealed | {self.hidden[element]}
        return HtmlPage(self._html, self.url, self._conversion, revealed=revealed)

    def appending(self, html: str) -> HtmlPage:
        """A fresh reading, with more HTML after the page's own."""
        return HtmlPage(self._html, self.url, self._conversion, appended=html)

    def frame_addresses(self) -> list[str]:
        frames = self.root.select("frame[src], iframe[src]")
        targets = (self._links.address(frame.attr("src") or "") for frame in frames)
        return list(dict.fromkeys(filter(None, targets)))

    def _convert(self) -> Layout:
        with suppress(RecursionError):
            return self._read(self._parse(), flattens=False)
        return self._read(self._parse(), flattens=True)

    def _parse(self) -> Element:
        """Returns the part of a new tree that is to be read."""
        conversion = self._conversion
        self.root = root = _parse_with_frames(self._html)
        self.head = Head(root, self.url)
        self._links = Links(
            self.url,
            self.head.base,
            targets=conversion.links,
            compact=conversion.compact_links,
            images=conversion.images,
        )
        for element in _select(root, conversion.remove):
            element.extract()
        self.was_streamed = place_streamed(root)
        if self._appended:
            root.extend(parse_root(self._appended).select("body"))
        matches = _select(root, conversion.select)
        self.has_matches = bool(matches)
        return _gather(root, matches) if matches else root

    def _read(self, part: Element, flattens: bool) -> Layout:
        classes = ClassIndex(part)
        normalise(part, classes)
        styles = compute_styles(part, classes, self._revealed)
        self.hidden = styles.hidden
        """The elements that no reader can see, each with the number by which it can be revealed."""
        if flattens:
            _flatten(part, set(self.hidden))
        reader = Reader(part, self._links, rule_for, styles, self._defers_boilerplate and part == self.root)
        reader.read_children(part)
        return reader.finish()


def _parse_with_frames(html: str, depth: int = 0) -> Element:
    """A frame that carries its page in `srcdoc` gives way to that page, if it has text."""
    root = parse_root(html)
    for frame in select_in_page(root, "iframe[srcdoc]") if depth < _MAX_FRAME_DEPTH else ():
        spend()
        inner = _parse_with_frames(frame.attr("srcdoc") or "", depth + 1)
        # The frame's styles must not reach the outer page, so what they hide is taken out now.
        for hidden in compute_styles(inner, ClassIndex(inner)).hidden:
            hidden.clear()
        inner.remove("style, script, noscript, meta, base, link")
        body = inner.select_one("body")
        if body is not None and any(map(str.isalnum, body.text)) and not is_counter(frame):
            frame.tag = "div"
            frame.clear()
            frame.extend(list(body))
    return root


def _select(root: Element, selector: str) -> list[Element]:
    try:
        return root.select(selector) if selector else []
    except ValueError as error:
        hint = "Give a CSS selector, such as `main` or `#content .post`."
        raise FetchwellError("invalid_option", "The selector is not valid:", hint, quote=str(error)) from None


def _gather(root: Element, matches: list[Element]) -> Element:
    """Takes what a selector matched out of the page, into an element of its own."""
    matched = set(matches)
    outermost = [element for element in matches if matched.isdisjoint(element.ancestors)]
    if any(element.tag in ("html", "body") for element in outermost):
        return root
    holder = Element("body")
    root.append(holder)
    for element in outermost:
        holder.extend((element, Element("hr")))
    return holder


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
