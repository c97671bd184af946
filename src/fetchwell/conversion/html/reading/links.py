"""Rules for links, and for those that are really marks: permalinks, footnotes and their backlinks."""

from __future__ import annotations

import re
from urllib.parse import unquote

from turbohtml import Element, Text

from fetchwell.conversion.html.normalising.normalise import unscrambled
from fetchwell.conversion.html.reading.controls import PERMALINK_SIGNS, only_copies
from fetchwell.conversion.html.reading.neighbours import char_before, is_heading, is_in_sentence, text_after
from fetchwell.conversion.html.reading.phrasing import open_link, set_apart
from fetchwell.conversion.html.reading.reader import Reader, Rule, anchor_of
from fetchwell.conversion.html.styling.effects import RAISED
from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.conversion.writing.escape import one_line

_PERMALINK_WORDS = frozenset(("link", "anchor"))
_PERMALINK_PHRASE = lazy_pattern(r"(?:copy |direct |permanent |perma)?link to (?:this )?(?:section|head\w+)")
_PERMALINK_CLASS = lazy_pattern(r"anchor|perma|head(?:er|ing)|hash|self", re.IGNORECASE)
_BACKLINK_SIGNS = ("↩", "↵", "⤴")
_FOOTNOTE_LABEL = lazy_pattern(r"[\[(]?(\w{1,3}|(?:note|nb) \d+)[\])]?")
_FOOTNOTE_HINT = lazy_pattern(r"fn|ftn|note|foot", re.IGNORECASE)
_SCRAMBLED_ADDRESS = "/cdn-cgi/l/email-protection#"
_MAX_MARK_TARGET_CHARS = 2000


def link(reader: Reader, element: Element) -> None:
    href, inline = element.attr("href"), reader.inline
    if href and "#" in href and len(href) < _MAX_MARK_TARGET_CHARS:
        if _SCRAMBLED_ADDRESS in href:
            href = f"mailto:{unscrambled(href.partition('#')[2])}"
        elif only_copies(reader, element) if href == "#" else _read_as_mark(reader, element, href):
            return
    elif href and href[0] == "j" and only_copies(reader, element):
        return
    if href is None and not len(element) and _precedes_heading(element):
        reader.end_piece()
    if element in reader.hints:
        reader.anchors += filter(None, (element.attr("name"), element.attr("id")))
    if inline.parts:
        set_apart(inline.parts, element)
    opened = open_link(reader, href)
    reader.read_children(element)
    if opened:
        inline.close()


def _precedes_heading(element: Element) -> bool:
    following = element.next_sibling
    if following is not None and not isinstance(following, Element) and not following.text.strip():
        following = following.next_sibling
    return is_heading(following)


def _read_as_mark(reader: Reader, element: Element, href: str) -> bool:
    """Handles a link that is a permalink sign, a footnote mark or a footnote's backlink."""
    page, _, fragment = href.partition("#")
    if not fragment or (page and not reader.title and not reader.links.page.endswith(page)):
        return False
    fragment, label = unquote(fragment), one_line(element.text)
    if _is_permalink(reader, element, fragment, label.lower().strip("[]\ufe0e\ufe0f") or label):
        permalink(reader, element)
    elif fragment in reader.footnote_references or label.startswith(_BACKLINK_SIGNS):
        reader.note_anchors(element)
    elif (match := _FOOTNOTE_LABEL.fullmatch(label)) and _is_footnote_mark(reader, element, fragment):
        _add_footnote_mark(reader, element, fragment, match[1].replace(" ", "-"))
    elif label.isdecimal() and _follows_word(reader, element) and not _is_raised(reader, element):
        # Only a style sheet raises this mark, and without its target it would run into the word before it.
        reader.inline.parts.append("^")
        return False
    else:
        if reader.title and not page and fragment in reader.anchors[-5:]:
            reader.permalink = reader.permalink or fragment
        return False
    return True


def _follows_word(reader: Reader, element: Element) -> bool:
    return type(element.previous_sibling) is Text and char_before(reader).isalnum()


def _is_raised(reader: Reader, element: Element) -> bool:
    return bool(element.closest("sup") or element.select_one("sup")) or RAISED in reader.hints.get(
        element, ""
    )


def _is_permalink(reader: Reader, element: Element, fragment: str, label: str) -> bool:
    """Whether a link is only a permalink's sign. The same text may be a title, or part of a sentence."""
    if not label:
        return reader.title is not None or not element.select_one("img")
    if reader.title and reader.inline.parts and _PERMALINK_PHRASE.fullmatch(label):
        return True
    if label not in PERMALINK_SIGNS and label not in _PERMALINK_WORDS:
        is_sign = reader.title is not None and len(label) == 1 and not label.isalnum()
        return is_sign and _PERMALINK_CLASS.search(element.attr("class") or "") is not None
    if reader.title and reader.line_of(reader.title)[:20].lower() == label:
        return False
    if label in PERMALINK_SIGNS:
        is_citation = (
            label == "§" and text_after(element).lstrip()[:1].isdigit() and not element.attr("class")
        )
        return not is_citation and (reader.title is not None or not is_in_sentence(reader, element))
    if _PERMALINK_CLASS.search(element.attr("class") or "") or element.select_one("[class*=material-]"):
        return True
    if reader.title:
        return fragment in (*reader.anchors[-5:], anchor_of(element))
    return is_heading(element.previous_sibling) or _precedes_heading(element)


def permalink(reader: Reader, element: Element) -> None:
    """Leaves the sign out, and keeps where it leads for the title that it stands in or after."""
    fragment = unquote((element.attr("href") or "").partition("#")[2])
    if is_heading(element.previous_sibling) and reader.pieces and reader.pieces[-1].kind == "heading":
        heading = reader.pieces[-1]
        heading.anchors = (*filter(None, (fragment, anchor_of(element))), *heading.anchors)
        return
    reader.note_anchors(element)
    if reader.title:
        reader.permalink = reader.permalink or fragment


def unless_it_numbers_a_footnote(rule: Rule) -> Rule:
    """A footnote with several backlinks shows its number as plain text, which its definition repeats."""

    def read(reader: Reader, element: Element) -> None:
        note = element.parent
        is_in_footnote = isinstance(note, Element) and note.attr("id") in reader.layout.footnotes
        if not (is_in_footnote and element.matches(":has(+ .backrefs)")):
            rule(reader, element)

    return read


def _is_footnote_mark(reader: Reader, element: Element, fragment: str) -> bool:
    names = f"{fragment} {element.attr('class')} {element.attr('role')}"
    if "back" in names or "ref" in fragment or not _FOOTNOTE_HINT.search(names):
        return False
    raised = element.closest("sup") or element.select_one("sup") or "ref" in names or "footnote" in names
    return bool(raised) and fragment in reader.targets


def _add_footnote_mark(reader: Reader, element: Element, fragment: str, label: str) -> None:
    reader.note_anchors(element)
    reader.footnote_marks += 1
    reader.footnote_references.update(reader.anchors[-2:])
    label = reader.layout.footnotes.setdefault(fragment, label)
    reader.inline.add_verbatim(f"[^{label}]", f"[{label}]")
