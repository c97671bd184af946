"""Rules for elements that only a class, a style or a font suggests to be code. Their text decides."""

from __future__ import annotations

import re
from itertools import islice

from turbohtml import Element, Node, Text

from fetchwell.conversion.html.normalising.gutters import remove_gutter_beside
from fetchwell.conversion.html.reading import code_runs
from fetchwell.conversion.html.reading.code import add_fence, read_code
from fetchwell.conversion.html.reading.languages import language_of
from fetchwell.conversion.html.reading.neighbours import is_under_header, opens_line, text_after
from fetchwell.conversion.html.reading.reader import Reader, Rule, has_markup
from fetchwell.conversion.html.styling.effects import MONOSPACE
from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.core.budget import spend

CODE_CLASS = lazy_pattern(
    r"(?:^|[\s_-])(?:code[-_]?(?:block|snippet|sample|listing)|source-?code|hljs|prettyprint)(?:[\s_]|$)"
    r"|(?:^|\s)(?:code|language-\w+)(?:\s|$)",
    re.IGNORECASE,
)
_NOT_IN_CODE = "pre, h1, h2, h3, h4, h5, h6, table, img, blockquote, dl, ul, iframe"
_PREFORMATTED_LINE = ":scope > div + div:is(.whitespace-pre, :has(> .whitespace-pre))"
_TOO_DEEP_FOR_A_LINE = ":scope" + " > *" * 7
_SOURCE_SPACE = lazy_pattern(r"[ \t\r\n]+")


def if_it_holds_code(rule: Rule, preformatted: bool) -> Rule:
    """For an element whose class speaks of code, or whose style is `preformatted`, but that is no `pre`."""

    def read(reader: Reader, element: Element) -> None:
        if preformatted and _read_run_of_lines(reader, element, code_runs.is_preformatted):
            return
        if element.select_one(_NOT_IN_CODE) or not _has_lines_of_code(element, preformatted):
            rule(reader, element)
        elif element.tag == "div" or _is_all_of_its_block(element):
            remove_gutter_beside(element)
            read_code(reader, element)
        else:
            keeping_lines(rule)(reader, element)

    return read


def _read_run_of_lines(reader: Reader, first: Element, is_line: code_runs.LineTest) -> bool:
    text = code_runs.take_blocks(reader, first, is_line)
    return _add_if_code(reader, text, first)


def read_if_first_line(reader: Reader, element: Element) -> bool:
    """For an inline element with code in it that opens a line. True if that starts a listing, now read."""
    if reader.title or reader.inline.spans or is_under_header(reader):
        return False
    after = element.next_sibling
    after = after.next_sibling if type(after) is Text and after.data.isspace() else after
    if type(after) is Element and after.tag == "br":
        text = "" if reader.table else code_runs.take_broken_lines(reader, element, code_runs.is_code)
        return _add_if_code(reader, text, element)
    if element.previous_sibling is not None or not isinstance(line := element.parent, Element):
        return False
    return line.tag in ("div", "p") and _read_run_of_lines(reader, line, code_runs.holds_only_code)


def line_in_pre(reader: Reader, element: Element) -> None:
    if not _read_run_of_lines(reader, element, code_runs.is_preformatted):
        read_code(reader, element)


def _has_lines_of_code(element: Element, preformatted: bool) -> bool:
    spend()
    if preformatted:
        is_monospace = MONOSPACE.search(element.attr("style") or "") or element.tag == "code"
        return "\n" in element.text.strip() or bool(
            is_monospace and (element.tag == "div" or element.find("br"))
        )
    if element.select_one(":scope > div[class*=line] + div[class*=line]"):
        return True
    if element.select_one("p, div, button") or len(element.select("code")) == 1:
        return False
    # Without its style sheet, only lines of text, or a declared language, show that a box is preformatted.
    lines = any("\n" in node.data.strip() for node in element if type(node) is Text)
    lines = lines or (has_markup(element) and "\n" in element.text.strip() and not element.select_one("a"))
    declared = element.attr("data-lang") or element.attr("data-language")
    return lines or element.select_one("br") is not None or bool(declared and element.text.strip())


def in_monospace(rule: Rule) -> Rule:
    """Code that is pasted in this font has a `br`, a box or a paragraph for each line."""

    def read(reader: Reader, element: Element) -> None:
        is_inline = element.tag in ("span", "font")
        if is_inline and (reader.title or reader.inline.spans or not opens_line(reader)):
            rule(reader, element)
        elif _holds_listing(element) and not (is_inline and text_after(element).strip()):
            read_code(reader, element)
        elif not (is_inline and read_if_first_line(reader, element)):
            rule(reader, element)

    return read


def _holds_listing(box: Element) -> bool:
    if not box.select_one("br, div") or box.select_one(_NOT_IN_CODE):
        return False
    if box.select_one(_PREFORMATTED_LINE):
        return True
    # Otherwise each of many nested boxes would go through all the text again.
    if box.select_one(_TOO_DEEP_FOR_A_LINE):
        return False
    texts = (
        _SOURCE_SPACE.sub(" ", node.data) if type(node) is Text else "\n"
        for node in box.descendants
        if type(node) is Text or (type(node) is Element and node.tag in ("br", "div", "p"))
    )
    lines = [line.lstrip(" ") for line in "".join(texts).split("\n")]
    spend(len(lines))
    return code_runs.reads_as_code(lines)


def _is_all_of_its_block(element: Element) -> bool:
    beside = (element.previous_sibling, element.next_sibling)
    return element.tag != "span" or not any(node and node.text.strip() for node in beside)


def keeping_lines(rule: Rule) -> Rule:
    """For a style that keeps newlines and wraps long lines, as comments and chat messages have."""

    def read(reader: Reader, element: Element) -> None:
        text = "" if reader.keeps_lines else element.text
        if "\n" not in text.strip() or element.select_one(_NOT_IN_CODE):
            rule(reader, element)
        elif _is_all_of_its_block(element) and _looks_like_code(element, text):
            read_code(reader, element)
        else:
            for node in [node for node in element.descendants if type(node) is Text and "\n" in node.data]:
                lines: list[Node] = []
                for line in node.data.split("\n"):
                    lines += (Element("br"), Text(line))
                node.replace_with(*lines[1:])
            reader.keeps_lines = True
            rule(reader, element)
            reader.keeps_lines = False

    return read


def _looks_like_code(element: Element, text: str) -> bool:
    holders = (holder for holder in (element, *islice(element.ancestors, 2)) if isinstance(holder, Element))
    names = " ".join(f"{holder.attr('class')} {holder.attr('style')}"[:500] for holder in holders)
    if element.tag == "code" or CODE_CLASS.search(names) or MONOSPACE.search(names):
        return True
    lines = text.strip("\n").rstrip().split("\n")
    # A template indents the lines of an address or a poem too.
    is_code = (
        not lines[0][:1].isspace() and code_runs.is_indented(lines) and code_runs.SIGN_OF_CODE.search(text)
    )
    return bool(is_code) and code_runs.reads_as_code(lines) and not element.select_one("a, p")


def _add_if_code(reader: Reader, text: str, element: Element) -> bool:
    """Adds the text taken from the element as a code block. False if none was taken."""
    if text:
        add_fence(reader, text, language_of(element))
    return bool(text)
