"""The exact text of a block or span of code, as a browser lays it out, without what highlighters add."""

from __future__ import annotations

import re
from collections.abc import Mapping

from turbohtml import Element, Node, Text

from fetchwell.conversion.html.normalising.gutters import remove_gutters_in
from fetchwell.conversion.html.reading.neighbours import text_after
from fetchwell.conversion.html.reading.reader import Reader, has_markup
from fetchwell.conversion.html.reading.superscripts import signs
from fetchwell.conversion.html.styling.effects import OWN_LINE, PREFORMATTED
from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.core.budget import spend

_CONTROLS = (
    "button, script, style, svg, span.copybtn, div.ttc, .twoslash-popup-container, .hljs-button, textarea, "
    "div.cm-gutters"
)
_PHRASE_TAGS = ("code", "kbd", "samp", "tt")
_LINE_TAGS = frozenset(("div", "p", "li", "tr", "pre"))
_LINE_CLASSES = frozenset(("line", "code-line", "token-line", "ec-line", "cm-line", "giallo-l"))
_LINES = "br, div, p, pre, li, tr, .line, .code-line, .token-line, .cm-line, [data-line]"
_PARAGRAPHS = ":scope > span[id]:is(:has(+ span[id]), span[id] + *)"
"""Medium's blocks of code are made of these, with no newline between them."""
_ADDED = (
    "[data-code-marker='+'], .line.diff.add, .ec-line.ins, .line-add, .diff-add, .code-block-diff-add-line"
)
_REMOVED = (
    "[data-code-marker='-'], .line.diff.remove, .ec-line.del, .line-remove, .diff-remove, "
    ".code-block-diff-remove-line"
)
_LINE_STYLE = lazy_pattern(r"display: ?(?:block|flex|grid|table-row)")


def code_text(reader: Reader, element: Element) -> str:
    if not has_markup(element):
        return element.text
    remove_unseen(reader, element)
    if element.select_one("sup, sub, del"):
        _mark_superscripts(element)
        _mark_changed_words(element)
    has_lines = element.select_one(_LINES) is not None
    if element.tag in _PHRASE_TAGS and not has_lines and "\n" not in (text := element.text):
        return text
    remove_gutters_in(element)
    for paragraph in element.select(_PARAGRAPHS) if element.tag == "pre" and "\n" not in element.text else ():
        paragraph.attrs["data-line"], has_lines = "", True
    if not has_lines or not element.select_one(_LINES):
        text = element.text
        if "\n" in text.strip() or not _split_into_lines(reader.hints, element):
            return text
    if not element.closest("pre") and PREFORMATTED not in reader.hints.get(element, ""):
        _drop_newlines_after_breaks(element)
    _mark_changed_lines(element)
    parts: list[str] = []
    _gather_lines(element, parts)
    return "".join(parts)


def _mark_changed_lines(block: Element) -> None:
    """A style sheet draws the signs of a diff. Without them, a removed line would read as current code."""
    for line in block.select(f"{_ADDED}, {_REMOVED}"):
        sign = "+" if line.matches(_ADDED) else "-"
        if not line.text.startswith(sign):
            line.text = sign + line.text


def _mark_changed_words(code: Element) -> None:
    """As `git diff --word-diff` writes them. Otherwise `<del>1</del><ins>2</ins>` would read as 12."""
    is_unsigned = any(struck.text.strip()[:1] not in ("", "-", "<") for struck in code.iter_elements("del"))
    if is_unsigned and (code.tag not in _PHRASE_TAGS or code.select_one("ins")):
        for change in list(code.iter_elements(("del", "ins"))):
            spend()
            if text := change.text.strip():
                marked = f"[-{text}-]" if change.tag == "del" else f"{{+{text}+}}"
                change.replace_with(Text(change.text.replace(text, marked, 1)))


def _drop_newlines_after_breaks(element: Element) -> None:
    """Outside `pre`, the newline that follows a `br` in the source is not shown."""
    for line_break in element.iter_elements("br"):
        if type(text := line_break.next_sibling) is Text and text.data.startswith("\n"):
            text.data = text.data.lstrip(" \t\n")


def remove_unseen(reader: Reader, element: Element) -> None:
    """Code is taken as text, so no rule looks at the elements in it."""
    if element in reader.ancestors_of_hidden:
        for hidden in reader.hidden.intersection(element.iter_elements()):
            hidden.extract()
    element.remove(_CONTROLS)


def _mark_superscripts(code: Element) -> None:
    for script in list(code.iter_elements(("sup", "sub"))):
        spend()
        previous = script.previous_sibling
        before = previous.text[-1:].strip() if previous else ""
        sign = "^" if script.tag == "sup" else "_"
        opener, closer = signs(sign, script, before, script.text, text_after(script))
        script.replace_with(Text(f"{opener}{script.text}{closer}"))


def _split_into_lines(hints: Mapping[Element, str], block: Element) -> bool:
    """For code with no newline in it: marks the elements that only a style makes its lines."""
    holder = block
    while len(children := [node for node in holder if node.text.strip() or type(node) is Element]) == 1:
        if not isinstance(children[0], Element):
            return False
        holder = children[0]
    lines = [node for node in children if isinstance(node, Element)]
    written = (line for line in lines if line.text)
    if len(lines) < len(children) or not all(_is_styled_as_line(hints, line, block) for line in written):
        return False
    for line in lines:
        line.attrs["data-line"] = ""
    return True


def _is_styled_as_line(hints: Mapping[Element, str], element: Element, block: Element) -> bool:
    if OWN_LINE in hints.get(element, "") or _LINE_STYLE.search(element.attr("style") or ""):
        return True
    named = re.search(r"(?<!in)line\b|Line\b|(?:^| )block\b", (element.attr("class") or "")[:200])
    return bool(named) or (element.tag == "code" and block.tag == "pre")


def _gather_lines(parent: Node, parts: list[str]) -> None:
    after_line = after_box = False
    for node in parent:
        if type(node) is Text:
            # A line's own end stands for the newline that follows it.
            text = node.data.removeprefix("\n") if after_line else node.data
            if text and not (text.isspace() and _is_between_lines(parent, node)):
                parts.append(text)
            after_line = False
        elif type(node) is Element:
            # A `br` after a line that is a `span` only ends it. After a `div`, it is an empty line.
            if node.tag == "br" and (after_box or not after_line):
                parts.append("\n")
            after_line, after_box = _is_line(node), node.tag == "div"
            if after_line:
                _gather_line(node, parts)
            else:
                _gather_lines(node, parts)


def _is_between_lines(parent: Node, space: Text) -> bool:
    """White space between the rows of a table or list, or between boxes outside `pre`, is not shown."""
    if not isinstance(parent, Element) or "\n" not in space.data:
        return False
    if parent.tag in ("table", "tbody", "tr", "ol", "ul"):
        return True
    beside = (space.previous_sibling, space.next_sibling)
    boxed = any(isinstance(node, Element) and node.tag in _LINE_TAGS for node in beside)
    return boxed and parent.closest("pre") is None


def _gather_line(line: Element, parts: list[str]) -> None:
    if parts and not parts[-1].endswith("\n") and line.tag in _LINE_TAGS:
        parts.append("\n")
    count = len(parts)
    # Doxygen puts a space in an empty line, to give it its height.
    if (text := line.text) != "\n" and not (text == " " and line.matches(".fragment div")):
        _gather_lines(line, parts)
    if len(parts) == count or not parts[-1].endswith("\n"):
        parts.append("\n")


def _is_line(element: Element) -> bool:
    if element.tag in _LINE_TAGS or element.attr("data-line") is not None:
        return True
    return not _LINE_CLASSES.isdisjoint((element.attr("class") or "").split())
