"""Plain furniture, which the first pass takes as one piece each, without walking it.

About half of a page's elements are in menus, headers, footers, sidebars and dialogs that are nearly always
dropped. To judge such a part, selection needs only its words, and the parser gathers those in C. So the part
is *folded* into a single piece that has text but no Markdown. If it is kept, or the whole page is wanted, a
second pass *unfolds* it with the same rules that read everything else. Selection always sees it folded, so it
chooses alike in both cases.

A folded part is kept or dropped as a whole, so only what cannot well hold the page's content is folded:

- a part that its tag or class names as furniture, outside a `main` that has the page's title and more text;
- such a part on any other page, if it has only a few words beside its links;
- a menu, which is mostly short links, whatever its name.

Inside the content only a `nav` is folded, since a header or an aside there is the story's own.
"""

from __future__ import annotations

from functools import cache, partial
from operator import attrgetter
from typing import Literal, NamedTuple

from turbohtml import Element, Text, XPath

from fetchwell.conversion.html.reading.reader import Reader, Rule
from fetchwell.conversion.html.writing.layout import SENTENCE_CHARS
from fetchwell.conversion.writing.escape import one_line
from fetchwell.core.budget import spend

_Naming = Literal["sure", "doubtful", "none"]
"""How plainly an element's tag or class calls it furniture. A "menu" may be a restaurant's."""

_BY_TAG: dict[str, _Naming] = {
    **dict.fromkeys(("nav", "header", "footer", "aside", "dialog"), "sure"),
    "form": "doubtful",
    "ul": "none",
}
_SURE_NAMES = frozenset((
    "nav", "navbar", "navigation", "megamenu", "breadcrumb", "breadcrumbs", "header", "masthead", "topbar",
    "footer", "contentinfo", "sidebar", "complementary", "consent", "dialog", "modal", "popup", "drawer",
))  # fmt: skip
_NAMES = _SURE_NAMES | {
    "menu",
    "aside",
    "search",
    "social",
    "sharing",
    "newsletter",
    "login",
    "cookie",
    "cookies",
}
_QUALIFIERS = frozenset((
    "has", "with", "without", "no", "after", "below", "under", "article", "entry", "product", "card", "item",
    "accordion", "faq", "panel", "tab", "tabs", "table", "hero", "results",
))  # fmt: skip
"""With these, a class tells what a wrapper has, or names a part of the content, as `card-header` does."""

_CONTENT = "main, article, [role=main]"
_CHAPTER = ":is(div, section)[id]:has(> :is(h2, h3, h4, h5, h6):nth-child(-n + 2))"
"""Its id may only repeat its heading, as in a manual's section on cookies."""
_POST = "[class*=post i], [class*=comment i], [class*=message i], [class*=reply i], [class*=answer i]"
_SURE_SIGNS = "[role=main], pre, sup a, a[href^='#'] sup"
"""The marks of footnotes are among them, because the first pass must see those to label the notes."""
_SIGNS_OF_CONTENT = f"{_SURE_SIGNS}, article, table, blockquote, dl, time"
_TOO_DEEP = XPath(f"boolean({'/'.join('*' * 30)})")
"""Only the first pass can recover from a tree that is too deep for Python's stack."""
_LEAST_ELEMENTS = 8
_LEAST_LINKS = 4
_LINK_SHARE = 0.8
_LINK_SHARE_BY_TAG = {"nav": 0.35, "footer": 0.35, "header": 0.6}
_MOST_PROSE = 400
_LEAST_MAIN_CHARS = 400
_MOST_NESTED_TRIES = 4
_PARTS_PER_FOLD = 4


class _Fold(NamedTuple):
    text: str
    link_chars: int
    is_menu: bool
    is_sure: bool
    """It is furniture beyond doubt, which an unnamed list of links is not."""


def folded_if_furniture(rule: Rule, tag: str, classes: str) -> Rule:
    """For the rule of a plain block or list. Most get back the rule that they gave."""
    naming = _BY_TAG.get(tag)
    if classes and tag in ("div", "section", "ul"):
        words = classes.lower().replace("-", " ").replace("_", " ").replace("#", " ").split()
        if not _NAMES.isdisjoint(words) and _QUALIFIERS.isdisjoint(words):
            naming = "doubtful" if _SURE_NAMES.isdisjoint(words) else "sure"
    return _folding(rule, naming) if naming else rule


@cache
def _folding(rule: Rule, naming: _Naming) -> Rule:
    def read(reader: Reader, element: Element) -> None:
        if not _may_fold(reader, element):
            rule(reader, element)
        elif fold := _fold_of(reader, element, naming):
            reader.end_piece()
            reader.add_box_of_one_piece()
            reader.add_piece("text", "", fold.text, fold.link_chars)
            reader.pieces[-1].unfold = partial(reader.read_apart, element, rule)
            reader.layout.folded_parts += 0 if fold.is_menu else _PARTS_PER_FOLD
            if fold.is_sure:
                reader.layout.furniture.append(reader.layout.boxes[-1])
        else:
            reader.fold_tries += 1
            rule(reader, element)
            reader.fold_tries -= 1

    return read


def _may_fold(reader: Reader, element: Element) -> bool:
    return (
        reader.folds_furniture
        and reader.fold_tries < _MOST_NESTED_TRIES
        and reader.is_outermost
        and element not in reader.holders_of_content
        and (element.tag == "nav" or not element.closest(_CONTENT))
        and len(element.find_all(limit=_LEAST_ELEMENTS)) == _LEAST_ELEMENTS
    )


def _fold_of(reader: Reader, element: Element, naming: _Naming) -> _Fold | None:
    """None where it is not plainly furniture."""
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
    is_telling = element.tag not in ("div", "section") or len(links) >= _LEAST_LINKS
    is_slight = is_named and is_telling and len(text) - link_chars <= _MOST_PROSE
    least_linked = _LINK_SHARE_BY_TAG.get(element.tag, _LINK_SHARE) * len(text)
    is_menu = len(links) >= _LEAST_LINKS and link_chars >= least_linked
    # Longer labels are headlines or the names of products, which may be what the page is for.
    has_short_labels = link_chars <= SENTENCE_CHARS * len(links)
    if not text or not (is_beside_content or (has_short_labels and (is_slight or is_menu))):
        return None
    return _Fold(text, link_chars, is_menu, is_named and (is_menu or naming == "sure"))


def _is_in_post(reader: Reader, element: Element) -> bool:
    """A post has a header and a footer too, which name its author. A class on a page's wrapper is no sign."""
    post = element.closest(_POST)
    return post is not None and post.tag != "body" and post not in reader.holders_of_content


def _holds_footnotes(reader: Reader, element: Element) -> bool:
    cited = reader.layout.footnotes
    return bool(cited) and any(inner.attr("id") in cited for inner in element.select("[id]"))


def _gather_visible(reader: Reader, element: Element, strings: list[str], links: list[Element]) -> None:
    """Steps into an element only where something in it is unseen."""
    if element.tag == "a":
        links.append(element)
    if element not in reader.holders_of_unseen:
        strings += element.stripped_strings
        links += element.select("a")
        return
    for node in element:
        if type(node) is Text:
            strings.append(node.data)
        elif type(node) is Element and node not in reader.unseen:
            _gather_visible(reader, node, strings, links)
