"""Defers the reading of obvious boilerplate, which saves walking about half of a page's elements.

Menus, headers, footers, sidebars and dialogs are nearly always dropped. To judge one, selection needs only
its words, and the parser gathers those in C. So the walk *defers* it: it leaves a single piece that has text
but no Markdown. If that piece is kept, or the whole page is wanted, it is *expanded* later with the rules
that read everything else. Selection always sees the single piece, so it chooses alike in both cases.

A deferred part is kept or dropped as a whole, so only what is unlikely to hold content is deferred:

- a part whose tag or class marks it as boilerplate, outside a `main` that has the page's title and more text;
- such a part on any other page, if it has only a few words beside its links;
- a menu, which is mostly short links, whatever its name.

Inside the content only a `nav` is deferred, since a header or an aside there belongs to the story.
"""

from __future__ import annotations

from functools import cache, partial
from operator import attrgetter
from typing import Literal, NamedTuple

from turbohtml import Element, Text, XPath

from fetchwell.conversion.html import boilerplate_words as words
from fetchwell.conversion.html.reading.reader import Reader, Rule
from fetchwell.conversion.html.writing.layout import SENTENCE_CHARS
from fetchwell.conversion.writing.escape import one_line
from fetchwell.core.budget import spend

_Naming = Literal["sure", "ambiguous", "none"]
"""How plainly an element's tag or class calls it boilerplate. A "menu" may be a restaurant's."""

_BY_TAG: dict[str, _Naming] = {
    **dict.fromkeys(words.LANDMARK_TAGS, "sure"),
    "form": "ambiguous",
    "ul": "none",
}
_NAMES = frozenset((
    *words.MENUS, *words.FOOTERS, *words.HEADERS, *words.MASTHEADS, *words.SIDEBARS, *words.DIALOGS,
    *words.NOTICES, *words.ROLES, *words.FORMS,
))  # fmt: skip
_SURE_NAMES = _NAMES - words.AMBIGUOUS
_QUALIFIERS = frozenset((
    "has", "with", "without", "no", "after", "below", "under", "article", "entry", "product", "card", "item",
    "accordion", "faq", "panel", "tab", "tabs", "table", "hero", "results",
))  # fmt: skip
"""With these, a class tells what a wrapper has, or names a part of the content, as `card-header` does."""

_CONTENT = "main, article, [role=main]"
_CHAPTER = ":is(div, section)[id]:has(> :is(h2, h3, h4, h5, h6):nth-child(-n + 2))"
"""Matches a section whose id may only repeat its heading, as in a manual's section on cookies."""
_POST = "[class*=post i], [class*=comment i], [class*=message i], [class*=reply i], [class*=answer i]"
_SURE_SIGNS = "[role=main], pre, sup a, a[href^='#'] sup"
"""The marks of footnotes are among them, because the first pass must see those to label the notes."""
_SIGNS_OF_CONTENT = f"{_SURE_SIGNS}, article, table, blockquote, dl, time"
_TOO_DEEP = XPath(f"boolean({'/'.join('*' * 30)})")
"""A deep part is never deferred, because a later RecursionError could not be handled."""
_LEAST_ELEMENTS = 8
_LEAST_LINKS = 4
_LINK_SHARE = 0.8
_LINK_SHARE_BY_TAG = {"nav": 0.35, "footer": 0.35, "header": 0.6}
_MOST_PROSE = 400
_LEAST_MAIN_CHARS = 400
_MOST_NESTED_TRIES = 4
_PARTS_PER_DEFERRAL = 4


class _Summary(NamedTuple):
    text: str
    link_chars: int
    is_menu: bool
    is_sure: bool
    """It is boilerplate beyond doubt, which an unnamed list of links is not."""


def deferred_if_boilerplate(rule: Rule, tag: str, classes: str) -> Rule:
    """Wraps the rule of a plain block or list, if its tag or classes suggest boilerplate."""
    naming = _BY_TAG.get(tag)
    if classes and tag in ("div", "section", "ul"):
        names = classes.lower().replace("-", " ").replace("_", " ").replace("#", " ").split()
        if not _NAMES.isdisjoint(names) and _QUALIFIERS.isdisjoint(names):
            naming = "ambiguous" if _SURE_NAMES.isdisjoint(names) else "sure"
    return _deferring(rule, naming) if naming else rule


@cache
def _deferring(rule: Rule, naming: _Naming) -> Rule:
    def read(reader: Reader, element: Element) -> None:
        if not _may_defer(reader, element):
            rule(reader, element)
        elif summary := _summary_of(reader, element, naming):
            reader.end_piece()
            reader.add_box_of_one_piece()
            reader.add_piece("text", "", summary.text, summary.link_chars)
            reader.pieces[-1].expand = partial(reader.read_deferred, element, rule)
            reader.layout.deferred_parts += 0 if summary.is_menu else _PARTS_PER_DEFERRAL
            if summary.is_sure:
                reader.layout.boilerplate.append(reader.layout.boxes[-1])
        else:
            reader.deferral_tries += 1
            rule(reader, element)
            reader.deferral_tries -= 1

    return read


def _may_defer(reader: Reader, element: Element) -> bool:
    return (
        reader.defers_boilerplate
        and reader.deferral_tries < _MOST_NESTED_TRIES
        and reader.is_outermost
        and element not in reader.ancestors_of_content
        and (element.tag == "nav" or not element.closest(_CONTENT))
        and len(element.find_all(limit=_LEAST_ELEMENTS)) == _LEAST_ELEMENTS
    )


def _summary_of(reader: Reader, element: Element, naming: _Naming) -> _Summary | None:
    """None where it is not plainly boilerplate."""
    spend()
    is_named = naming != "none" and not (element.closest(_CONTENT) or element.matches(_CHAPTER))
    is_named = is_named and not _is_in_post(reader, element)
    if not is_named and len(element.find_all("a", limit=_LEAST_LINKS)) < _LEAST_LINKS:
        return None
    is_beside_content = is_named and reader.main_chars >= _LEAST_MAIN_CHARS
    if element.select_one(_SURE_SIGNS if is_beside_content else _SIGNS_OF_CONTENT):
        return None
    if _TOO_DEEP(element) or _holds_footnotes(reader, element):
        return None
    strings: list[str] = []
    links: list[Element] = []
    _gather_visible(reader, element, strings, links)
    text = one_line(" ".join(strings))
    link_chars = min(len(one_line(" ".join(map(attrgetter("text"), links)))), len(text))
    # Some pages put only their opening in `main`, and the rest in a box with a name such as `cookie-policy`.
    if is_beside_content and len(text) - link_chars > reader.main_chars:
        return None
    # With few links, a box named `section-header` or `footer-notes` is as likely to be part of the content.
    is_significant = element.tag not in ("div", "section") or len(links) >= _LEAST_LINKS
    is_slight = is_named and is_significant and len(text) - link_chars <= _MOST_PROSE
    least_linked = _LINK_SHARE_BY_TAG.get(element.tag, _LINK_SHARE) * len(text)
    is_menu = len(links) >= _LEAST_LINKS and link_chars >= least_linked
    # Longer labels are headlines or the names of products, which may be what the page is for.
    has_short_labels = link_chars <= SENTENCE_CHARS * len(links)
    if not text or not (is_beside_content or (has_short_labels and (is_slight or is_menu))):
        return None
    return _Summary(text, link_chars, is_menu, is_named and (is_menu or naming == "sure"))


def _is_in_post(reader: Reader, element: Element) -> bool:
    """A post has a header and a footer too, which name its author. A class on a page's wrapper is no sign."""
    post = element.closest(_POST)
    return post is not None and post.tag != "body" and post not in reader.ancestors_of_content


def _holds_footnotes(reader: Reader, element: Element) -> bool:
    cited = reader.layout.footnotes
    return bool(cited) and any(inner.attr("id") in cited for inner in element.select("[id]"))


def _gather_visible(reader: Reader, element: Element, strings: list[str], links: list[Element]) -> None:
    """Steps into an element only where something in it is unseen."""
    if element.tag == "a":
        links.append(element)
    if element not in reader.ancestors_of_unseen:
        strings += element.stripped_strings
        links += element.select("a")
        return
    for node in element:
        if type(node) is Text:
            strings.append(node.data)
        elif type(node) is Element and node not in reader.unseen:
            _gather_visible(reader, node, strings, links)
