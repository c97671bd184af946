"""Buttons and other controls: their labels are kept, but for those that only copy something."""

from __future__ import annotations

import re

from turbohtml import Element

from fetchwell.conversion.html.reading.neighbours import is_in_sentence, text_after
from fetchwell.conversion.html.reading.phrasing import spaced
from fetchwell.conversion.html.reading.reader import Reader, Rule
from fetchwell.conversion.patterns import lazy_pattern

_COPY_LABEL = lazy_pattern(
    r"(?:[\W_]*+(?:(?:click to |content_)?copy(?: (?:the |this )?(?:(?:[a-z]+ )?code(?: block| snippet)?"
    r"|link|page|text|url|command|snippet|contents?|source|item path|permalink|(?:as )?markdown))?"
    r"|(?:link |code )?copied|复制(?:代码|链接|成功)?|已复制|コピー|복사|kopieren|copier|copiar"
    r"|копировать)(?: to (?:the |your )?clipboard)?)+[\W_]*",
    re.IGNORECASE,
)
PERMALINK_SIGNS = frozenset(("#", "¶", "§", "🔗", "◆", "⚓", "∞", "permalink"))
_COPY_WORD = lazy_pattern(r"[cCkK][oO][pP]|[^ -~]")
_VALUE = lazy_pattern(r"[\d@]|\w[./]\w|[A-Z]{5}| install |[cC]opy[a-z]")
_REST_OF_SENTENCE = lazy_pattern(r" [a-z]+ \w")
_LEADS_ELSEWHERE = "a[href]:not([href^='#'], [href^=javascript], [href=''])"
_MAX_LABEL_CHARS = 80


def button(reader: Reader, element: Element) -> None:
    """A button's label may be a question or a tab's name, but an icon or "Copy" is nothing to read."""
    if next(element.stripped_strings, None) and not only_copies(reader, element):
        (anchor_sign if reader.title else spaced)(reader, element)


def anchor_sign(reader: Reader, element: Element) -> None:
    """For a permalink that is no link, because a script copies the address."""
    if reader.title and element.text.strip() in PERMALINK_SIGNS and len(reader.line_of(reader.title)) > 1:
        reader.note_anchors(element)
    else:
        (spaced if element.tag == "button" else Reader.read_inline)(reader, element)


def copy_button(reader: Reader, element: Element) -> None:
    """Its label may be in any language, or may be the very thing to copy, such as a coupon or a command."""
    if _VALUE.search(element.text) or element.select_one("code"):
        button(reader, element)
    else:
        reader.note_anchors(element)


def unless_it_only_copies(rule: Rule) -> Rule:
    """For an element whose class speaks of copying, which is also a word for advertising text."""

    def read(reader: Reader, element: Element) -> None:
        if not only_copies(reader, element):
            rule(reader, element)

    return read


def only_copies(reader: Reader, element: Element) -> bool:
    if not _COPY_WORD.search(next(element.stripped_strings, "")[:_MAX_LABEL_CHARS]):
        return False
    label = " ".join(element.text.split())
    if len(label) > _MAX_LABEL_CHARS or not _COPY_LABEL.fullmatch(label):
        return False
    if _is_part_of_title(reader, element, label) or element.matches(_LEADS_ELSEWHERE):
        return False
    if element.matches("[aria-expanded], [role=tab], th *") and not element.attr("aria-haspopup"):
        return False
    opens_sentence = element.matches("p > *, li > *") and _REST_OF_SENTENCE.match(text_after(element))
    return not (opens_sentence or is_in_sentence(reader, element))


def _is_part_of_title(reader: Reader, element: Element, label: str) -> bool:
    """It may be the whole title, or a word that links to the page itself, as in "Trait marker::Copy"."""
    if reader.title is None:
        return False
    names = f"{element.attr('class')} {element.attr('href')} {' '.join(element.attrs)}"
    is_plain_link = element.tag == "a" and not re.search("copy|clip|click|button|btn", names, re.IGNORECASE)
    return is_plain_link or reader.line_of(reader.title) == label
