"""Rules for what lies inside a line: emphasis, code, line breaks and the spaces between labels."""

from __future__ import annotations

import re
from itertools import islice

from turbohtml import Element, Node

from fetchwell.conversion.html.reading.code import read_code
from fetchwell.conversion.html.reading.code_boxes import read_if_first_line
from fetchwell.conversion.html.reading.code_text import code_text
from fetchwell.conversion.html.reading.maths import radicand
from fetchwell.conversion.html.reading.neighbours import char_before, is_under_header, opens_line, text_after
from fetchwell.conversion.html.reading.reader import Reader, Rule, has_markup
from fetchwell.conversion.html.styling.effects import OWN_LINE
from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.conversion.writing.escape import SLOT, one_line
from fetchwell.core.errors import FetchwellError

_MAX_REPEATED_CHARS = 2000
_MAX_COPIED_CHARS = 1_000_000_000
"""No page is this long, so only the parser's copies of an unclosed link add up to it."""
_LABEL_TAGS = ("span", "a", "time", "small")
_CODE_HOLDERS = ("div", "figure", "section", "body", "main", "article", "details", "blockquote", "aside")
_BLOCK_CLASS = lazy_pattern(rf"(?:^| )(?:{OWN_LINE}|(?:d-|code-?)?block|hljs)(?: |$)")
HTTP_METHOD = lazy_pattern(r"(?:GET|PUT|POST|PATCH|DEL|DELETE|HEAD|OPTIONS|TRACE)\b", re.IGNORECASE)
_ROW_OF_BOXES = lazy_pattern(r"(?:^|[ :-])(?:flex|grid)(?:[ ;]|$)")


def skip(reader: Reader, element: Element) -> None:
    """The rule for an element that a reader never sees: nothing in it is read."""


def skip_but_anchors(reader: Reader, element: Element) -> None:
    reader.note_anchors(element)


def emphasis(delimiter: str) -> Rule:
    def read(reader: Reader, element: Element) -> None:
        inline = reader.inline
        if reader.title or inline.is_open(delimiter):
            reader.read_inline(element)
            return
        inline.open(delimiter)
        reader.read_inline(element)
        inline.close()

    return read


def spaced(reader: Reader, element: Element) -> None:
    """For what a browser sets apart from its neighbours without a line break."""
    if reader.inline.parts:
        reader.inline.parts.append(" ")
    reader.read_inline(element)
    if reader.inline.parts:
        reader.inline.parts.append(" ")


def span(reader: Reader, element: Element) -> None:
    if parts := reader.inline.parts:
        if parts[-1].endswith("√") and element.matches("[style*=border-top]"):
            radicand(reader, element)
            return
        set_apart(parts, element)
    reader.read_inline(element)


def set_apart(parts: list[str], element: Element) -> None:
    """Labels that only a style sheet sets apart would run together, as `1994` and `2h` in `19942h`."""
    before = element.previous_sibling
    if type(before) is not Element or before.tag not in _LABEL_TAGS:
        return
    ending, opening = parts[-1].rstrip(SLOT)[-2:], next(element.strings, "")[:2]
    if not ending[-1:].strip() or not opening[:1].strip():
        return
    are_links = before.tag == element.tag == "a" and before.attr("href") != element.attr("href")
    if are_links or (opening[0] == "/" and HTTP_METHOD.fullmatch(parts[-1])):
        parts.append(" ")
        return
    starts_word = len(opening) == 2 and (opening[0].isupper() or opening[0] in "0123456789$€£¥")
    if len(ending) == 2 and ending[1].isalnum() and starts_word:
        # A word processor splits a word into runs wherever it was edited, and marks each in this way.
        in_runs = element.matches("[style*=font], [style*=mso-], [lang]")
        if not in_runs and not ("/" in parts[-1] and " " not in parts[-1]):
            parts.append(" ")
            return
    if len(ending) == len(opening) == 2 and opening.isalpha() and _is_row_of_boxes(element.parent):
        parts.append(" ")


def _is_row_of_boxes(parent: Node | None) -> bool:
    """Each child of a flex or grid container is a box of its own."""
    if not isinstance(parent, Element):
        return False
    return any(_ROW_OF_BOXES.search((parent.attr(name) or "")[:500]) for name in ("class", "style"))


def quoted(reader: Reader, element: Element) -> None:
    reader.inline.parts.append("“")
    reader.read_inline(element)
    reader.inline.parts.append("”")


def line_break(reader: Reader, element: Element) -> None:
    if reader.inline.ends_in_break:
        reader.end_piece()
    elif reader.inline.parts:
        reader.inline.add_break()


def struck(rule: Rule) -> Rule:
    """A price that is struck out must not read as current, so this mark is written even in a title."""

    def read(reader: Reader, element: Element) -> None:
        inline = reader.inline
        if inline.is_open("~~"):
            rule(reader, element)
            return
        # Markdown sees the mark only where it does not touch a word on its other side.
        if char_before(reader) not in ("", "(") and next(element.stripped_strings, None):
            inline.parts.append(" ")
        inline.open("~~")
        rule(reader, element)
        inline.close()
        if inline.parts and text_after(element)[:1] not in ("", " ", ".", ",", ";", ":", ")", "!", "?"):
            inline.parts.append(" ")

    return read


def on_own_line(rule: Rule) -> Rule:
    """For an inline element that a style displays as a block."""

    def read(reader: Reader, element: Element) -> None:
        has_text = next(element.stripped_strings, None)
        if has_text:
            _end_line(reader)
        rule(reader, element)
        if has_text:
            _end_line(reader)

    return read


def _end_line(reader: Reader) -> None:
    inline = reader.inline
    if inline.parts and (inline.spans or reader.title):
        inline.parts.append(" ")
    elif inline.parts and not inline.ends_in_break:
        inline.add_break()


def checkbox(reader: Reader, element: Element) -> None:
    reader.note_anchors(element)
    starts_item = reader.container is not None and not reader.inline.parts
    if starts_item and element.attr("type") == "checkbox" and element.attr("disabled") is not None:
        reader.inline.add_mark("[ ]" if element.attr("checked") is None else "[x]")
        reader.inline.parts.append(" ")


def inline_code(reader: Reader, element: Element) -> None:
    marked_up = has_markup(element)
    if marked_up and element.select_one("pre"):
        reader.read_block(element)
        return
    if opens_line(reader) and read_if_first_line(reader, element):
        return
    code = code_text(reader, element) if marked_up else element.text
    if "\n" in code.strip() and (_stands_alone(reader, element) or _is_broken_into_lines(reader, element)):
        read_code(reader, element)
        return
    link = element[0] if marked_up and len(element) == 1 else None
    opened = type(link) is Element and link.tag == "a" and open_link(reader, link.attr("href"))
    if marked_up or element in reader.hints:
        reader.note_anchors(element)
    inline = reader.inline
    if code[:1].isspace():
        inline.parts.append(" ")
    if line := one_line(code):
        inline.add_code(line)
    if code[-1:].isspace():
        inline.parts.append(" ")
    if opened:
        inline.close()


def keys(reader: Reader, element: Element) -> None:
    """Each key has a box of its own, also where one `kbd` holds those of a shortcut."""
    if type(before := element.previous_sibling) is Element and before.tag == "kbd":
        reader.inline.parts.append(" ")
    (Reader.read_inline if element.matches(":has(> kbd + kbd)") else inline_code)(reader, element)


def _is_broken_into_lines(reader: Reader, element: Element) -> bool:
    """A span of code has only one line, but no fence can stand in a title, a link, an emphasis or a grid."""
    may_be_fence = not (reader.title or reader.inline.spans or is_under_header(reader))
    return may_be_fence and element.select_one("br, div + div") is not None


def _stands_alone(reader: Reader, element: Element) -> bool:
    """Code of several lines is a block if a style says so, or if nothing stands beside it in its line."""
    if _BLOCK_CLASS.search(reader.hints.get(element) or element.attr("class") or ""):
        return not reader.title and not is_under_header(reader)
    following = (node for node in islice(element.next_siblings, 2) if not isinstance(node, Element))
    if not opens_line(reader) or text_after(element).strip() or any(node.text.strip() for node in following):
        return False
    parent = element.parent.tag if isinstance(element.parent, Element) else ""
    # In running text, a long span of code may only be wrapped in the page's source.
    in_lines = element.select_one("br") is not None or element.text.count("\n") > 2
    return parent in _CODE_HOLDERS or (parent == "p" and in_lines)


def open_link(reader: Reader, href: str | None) -> bool:
    inline = reader.inline
    if href is None or (reader.title and href.startswith("#")) or inline.in_link:
        return False
    # The parser opens a link that was never closed again in each later block, with the whole of its target.
    reader.repeated_chars = reader.repeated_chars + len(href) if href == reader.last_href else 0
    reader.last_href = href
    if reader.repeated_chars > _MAX_COPIED_CHARS:
        raise FetchwellError(
            "too_large",
            "The page was not converted, because an unclosed link makes it many times its own size.",
            "Ask for scope=raw to read it as it was served.",
        )
    written = reader.links.targets and href != "#" and reader.repeated_chars <= _MAX_REPEATED_CHARS
    inline.open_link(href if written else None)
    return True
