"""Plain furniture, which the first pass takes as one piece each, without walking it.

About half of a page's elements are in menus, headers, footers, sidebars and dialogs that are nearly always
dropped. To judge such a part, selection needs only its words, and the parser gathers those in C. So the part
is *folded* into a single piece that has text but no Markdown. If it is kept, or the whole page is wanted, a
second pass *unfolds* it with the same rules that read everything else. Selection always sees it folded, so it
chooses alike in both cases.

A folded part is kept or dropped as a whole, so only what cannot well hold the page's content is folded:

- a part that its tag or class names as furniture, outside a `main` element that has the page's title;
- such a part on any other page, if it has only a few words beside its links;
- a menu, which is mostly short links, whatever its name.

Inside the content only a `nav` is folded, since a header or an aside there is the story's own.
"""

from __future__ import annotations

from functools import cache, partial
from operator import attrgetter
from typing import NamedTuple

from turbohtml import Element, Text, XPath

from fetchwell.conversion.html.elements.reader import Reader, Rule
from fetchwell.conversion.html.writing.escape import one_line
from fetchwell.conversion.html.writing.layout import SENTENCE_CHARS
from fetchwell.core.budget import spend


class _Kind(NamedTuple):
    link_share: float
    """With this share of its text in short links, it is a menu, however long."""
    is_named: bool = True
    """Its markup calls it furniture, so it need not be a menu."""


_LIST = _Kind(0.8, is_named=False)
_NAMED = _Kind(0.8)
_BY_TAG = {
    "nav": _Kind(0.35),
    "footer": _Kind(0.35),
    "header": _Kind(0.6),
    "aside": _NAMED,
    "dialog": _NAMED,
    "form": _NAMED,
    "ul": _LIST,
}
_NAMES = frozenset((
    "nav", "navbar", "navigation", "menu", "megamenu", "breadcrumb", "breadcrumbs", "header", "masthead",
    "topbar", "footer", "contentinfo", "sidebar", "aside", "complementary", "search", "social",
    "sharing", "newsletter", "login", "cookie", "cookies", "consent", "dialog", "modal", "popup", "drawer",
))  # fmt: skip

_CONTENT = "main, article, [role=main]"
_POST = "[class*=post i], [class*=comment i], [class*=message i], [class*=reply i], [class*=answer i]"
_SURE_SIGNS = "[role=main], pre, sup a, a[href^='#'] sup"
"""The marks of footnotes are among them, because the first pass must see those to label the notes."""
_SIGNS_OF_CONTENT = f"{_SURE_SIGNS}, article, table, blockquote, dl, time"
_TOO_DEEP = XPath(f"boolean({'/'.join('*' * 30)})")
"""Only the first pass can recover from a tree that is too deep for Python's stack."""
_LEAST_ELEMENTS = 8
_LEAST_LINKS = 4
_MOST_PROSE = 400
_MOST_NESTED_TRIES = 4


def folded_if_furniture(rule: Rule, tag: str, classes: str) -> Rule:
    """For the rule of a plain block or list. Most get back the rule that they gave."""
    kind = _BY_TAG.get(tag)
    if classes and (tag == "div" or tag == "section" or kind is _LIST):
        words = classes.lower().replace("-", " ").replace("_", " ").replace("#", " ").split()
        if not _NAMES.isdisjoint(words):
            kind = _NAMED
    return _folding(rule, kind) if kind else rule


@cache
def _folding(rule: Rule, kind: _Kind) -> Rule:
    def read(reader: Reader, element: Element) -> None:
        if not _may_fold(reader, element):
            rule(reader, element)
        elif words := _words_of_furniture(reader, element, kind):
            reader.end_piece()
            reader.add_box_of_one_piece()
            reader.add_piece("text", "", *words)
            reader.pieces[-1].unfold = partial(reader.read_apart, element, rule)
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
    )


def _words_of_furniture(reader: Reader, element: Element, kind: _Kind) -> tuple[str, int] | None:
    """Its visible text, and how much of that lies in links. None where it is not plainly furniture."""
    if len(element.find_all(limit=_LEAST_ELEMENTS)) < _LEAST_ELEMENTS:
        return None
    in_content = element.closest(_CONTENT)
    if in_content and element.tag != "nav":
        return None
    spend()
    is_named = kind.is_named and not in_content and not _is_in_post(reader, element)
    is_beside_content = is_named and reader.declares_content
    if element.select_one(_SURE_SIGNS if is_beside_content else _SIGNS_OF_CONTENT):
        return None
    if _TOO_DEEP(element) or _holds_footnotes(reader, element):
        return None
    strings: list[str] = []
    links: list[Element] = []
    _gather_visible(reader, element, strings, links)
    text = one_line(" ".join(strings))
    link_chars = min(len(one_line(" ".join(map(attrgetter("text"), links)))), len(text))
    is_slight = is_named and len(text) - link_chars <= _MOST_PROSE
    is_menu = len(links) >= _LEAST_LINKS and link_chars >= kind.link_share * len(text)
    # Longer labels are headlines or the names of products, which may be what the page is for.
    has_short_labels = link_chars <= SENTENCE_CHARS * len(links)
    is_plain = is_beside_content or (has_short_labels and (is_slight or is_menu))
    return (text, link_chars) if text and is_plain else None


def _is_in_post(reader: Reader, element: Element) -> bool:
    """A post has a header and a footer too, and they name its author. A class on a page's wrapper is no sign."""
    post = element.closest(_POST)
    return post is not None and post not in reader.holders_of_content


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
