"""Finds the line numbers that highlighters put in or beside a block of code, and takes them out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

from turbohtml import Element, Node, Text

from fetchwell.conversion.patterns import lazy_pattern

GUTTERS = (
    "linenos", "lineno", "linenodiv", "gutter", "rouge-gutter", "line-numbers-rows", "lnt", "ln", "blob-num",
    "hljs-ln-numbers", "react-syntax-highlighter-line-number", "linenumber", "crayon-nums",
    "src-line-numbers", "code-line-number", "line-number", "line-numbers-wrapper", "CodeMirror-gutters",
    "CodeMirror-gutter-wrapper", "ace_gutter", "pre-numbering",
)  # fmt: skip
_NAMED = ", ".join(f".{name}" for name in (*GUTTERS, "line-numbers"))
_UNSELECTABLE = (
    "[style*=user-select], .select-none, [aria-hidden=true], [unselectable], [class*=linenum i], "
    "[class*=line-num i], [class*=line_num i], [class*=line-no i], [class*=lineno i], [class*=gutter i]"
)
_NUMBERS = lazy_pattern(r"[\d\s.:|]*")
_NUMBER = lazy_pattern(r"\s*(\d{1,6})[.:|]?\s*")
_NUMBER_TOKEN = lazy_pattern(r"(?:^| )(?:m|mi|dv|nu0|token|mtk\d+)(?: |$)|(?:hljs|cm|tok)-number|numeric")
_MAX_WRAPPERS = 4
_BLOCKS = ("div", "td", "th", "pre")


def holds_only_numbers(element: Element) -> bool:
    """The classes of gutters are also given to numbered lines, and to a page's margins."""
    return _NUMBERS.fullmatch(element.text) is not None


def remove_gutters_in(block: Element) -> None:
    numbered = next(block.stripped_strings, "")[:1].isdigit()
    lines = []
    for gutter in block.select(f"{_NAMED}, {_UNSELECTABLE}" if numbered else _NAMED):
        # A line that holds just a number may have the same class as the others, and it is code.
        is_line = gutter.matches(".line, .code-line, .token-line, code, [style*='user-select:text']")
        if holds_only_numbers(gutter) and not is_line:
            lines.append(gutter.next_sibling)
            gutter.extract()
    _remove_separators(lines)
    if numbered:
        for number in _unnamed_numbers(block):
            number.extract()


def _remove_separators(openings: list[Node | None]) -> None:
    """Takes off the one space that some highlighters put after each number, outside its element."""
    texts = [node for node in openings if type(node) is Text]
    starts = [text.data[:2] for text in texts]
    is_spaced = len(texts) == len(openings) and all(start[:1] in (" ", "\xa0") for start in starts)
    # Where every line has two spaces or more, those may be the code's own.
    if is_spaced and any(start[1:] not in (start[0], "\n") for start in starts):
        for text in texts:
            text.data = text.data[1:]


def _unnamed_numbers(block: Element) -> list[Element]:
    """Elements of one kind that count up from the start of the block, and cannot be part of its code."""
    text = next((node for node in block.descendants if type(node) is Text and node.data.strip()), None)
    first = text.parent if text else None
    if not isinstance(first, Element) or first == block or not _NUMBER.fullmatch(first.text):
        return []
    while isinstance(outer := first.parent, Element) and outer != block and outer.text == first.text:
        first = outer
    kind = first.attr("class"), first.attr("style")
    if _NUMBER_TOKEN.search(kind[0] or ""):
        return []
    numbers = [
        element
        for element in block.iter_elements(first.tag)
        if (element.attr("class"), element.attr("style")) == kind
        and (element.parent == first.parent or _opens_parent(element))
        and _NUMBER.fullmatch(element.text)
    ]
    if not counts_up([number.text for number in numbers]):
        return []
    in_pairs = len(numbers) > 1 and bool(kind[0]) and all(map(_is_paired_with_line, numbers))
    return numbers if in_pairs or any(map(_stands_apart, numbers)) else []


def _is_paired_with_line(number: Element) -> bool:
    """Whether its parent holds just it and one element of another kind, for the rest of the line."""
    rest = number.next_sibling
    is_pair = isinstance(rest, Element) and number.previous_sibling is None and rest.next_sibling is None
    return is_pair and isinstance(rest, Element) and (not rest.attr("class") or any(rest.iter_elements()))


def _opens_parent(element: Element) -> bool:
    return element.next_sibling is not None and not any(_first_with_text(element.previous_siblings))


def _stands_apart(number: Element) -> bool:
    """Whether it has a column of its own, or would run into a word if it were code."""
    rest = next((node for node in islice(number.next_siblings, 2) if node.text.strip()), None)
    if isinstance(rest, Element) and rest.tag in _BLOCKS:
        return True
    runs_on = number.text[-1:].isdigit() and rest is not None and rest == number.next_sibling
    return runs_on and rest is not None and rest.text[:2].isalpha()


def counts_up(texts: Sequence[str]) -> bool:
    numbers = [int(match[1]) if (match := _NUMBER.fullmatch(text)) else -1 for text in texts]
    return bool(numbers) and numbers[0] >= 0 and numbers == list(range(numbers[0], numbers[0] + len(numbers)))


def remove_gutter_beside(block: Element) -> None:
    """For a column of numbers in the cell or box next to the block's, whatever its class."""
    holder = block
    for _ in range(_MAX_WRAPPERS):
        neighbours = [*_first_with_text(holder.previous_siblings), *_first_with_text(holder.next_siblings)]
        for neighbour in neighbours:
            if isinstance(neighbour, Element) and _is_gutter_of(neighbour, block):
                neighbour.clear()
                return
        if neighbours or not isinstance(holder.parent, Element) or holder.tag == "td":
            return
        holder = holder.parent


def _first_with_text(siblings: Iterator[Node]) -> Iterator[Node]:
    return islice(filter(_has_text, islice(siblings, 4)), 1)


def _has_text(node: Node) -> bool:
    return bool(node.data.strip() if isinstance(node, Text) else next(node.stripped_strings, None))


def _is_gutter_of(column: Element, block: Element) -> bool:
    if not next(column.stripped_strings, "")[:1].isdigit() or not holds_only_numbers(column):
        return False
    numbers = " ".join(column.strings).split()
    if not counts_up(numbers):
        return False
    if column.tag == "td":
        # Numbers under a header are data, and one number beside each of several blocks only counts the rows.
        table = column.closest("table")
        alone = table is not None and next(islice(table.iter_elements("tr"), 1, None), None) is None
        is_headed = table is not None and table.select_one("th") is not None
        return alone or (len(numbers) > 1 and not is_headed)
    # A block of its own, just before or after, may be a program's output.
    if len(numbers) < 2 or column.tag in ("p", "pre", "table") or column.select_one("pre, table"):
        return False
    lines = max(block.text.strip("\n").count("\n") + 1, len(block.select("br")), len(block.select(".line")))
    return len(numbers) in (lines, lines + 1, len(block.select_one("code") or block))
