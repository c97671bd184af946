"""Writes TeX for a formula whose source is gone: from MathML, or from what MathJax or KaTeX drew."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from itertools import cycle

from turbohtml import Element, Text

from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.core.budget import spend

_TEMPLATES = {
    "mfrac": r"\frac{{{0}}}{{{1}}}",
    "msup": "{0}^{{{1}}}",
    "msub": "{0}_{{{1}}}",
    "msubsup": "{0}_{{{1}}}^{{{2}}}",
    "munder": r"\underset{{{1}}}{{{0}}}",
    "mover": r"\overset{{{1}}}{{{0}}}",
    "munderover": "{0}_{{{1}}}^{{{2}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
}
_WRAPPERS = {
    "msqrt": (r"\sqrt{", "", "}"),
    "mtable": (r"\begin{matrix}", r" \\ ", r"\end{matrix}"),
    "mtr": ("", " & ", ""),
}
# The places of MathML's children among those that MathJax draws, where the order differs.
_SVG_ORDER = {"msubsup": (0, 2, 1)}
_HTML_ORDER = {"msubsup": (0, 2, 1), "mroot": (1, 0), "mover": (1, 0), "munderover": (1, 2, 0)}
_MATHJAX_NODE = lazy_pattern(r"mjx-(m(?!id|erge)[a-z]+|texatom)")
_COMMANDS = {"∑": "sum", "∏": "prod", "∫": "int", "∞": "infty", "×": "times", "⋅": "cdot", "±": "pm"}
_FUNCTIONS = frozenset(("sin", "cos", "tan", "log", "ln", "exp", "lim", "max", "min", "det"))
_ESCAPES = str.maketrans({sign: f"\\{sign}" for sign in "{}%#&$"})
_ONE_THING = lazy_pattern(r"[\w.]*|.|\\[a-z]+ |.*[)\]|]")
_GREEK = lazy_pattern(r"GREEK SMALL LETTER ([A-Z]+)")
_SPACE_AFTER_COMMAND = lazy_pattern(r"(\\[a-z]+) (?![A-Za-z])")


def tex_of(element: Element) -> str:
    """`element` is a `math`, or the outermost element of MathJax's or KaTeX's drawing."""
    tex = _from_katex(element) if element.has_class("katex") else _from_mathml(element)
    return _SPACE_AFTER_COMMAND.sub(r"\1", tex)


def _symbol(text: str) -> str:
    if text in _FUNCTIONS or text in _COMMANDS:
        return f"\\{_COMMANDS.get(text, text)} "
    greek = _GREEK.fullmatch(unicodedata.name(text, "")) if len(text) == 1 else None
    return f"\\{greek[1].lower().replace('lamda', 'lambda')} " if greek else text.replace("−", "-")


def _from_mathml(element: Element) -> str:
    name = _name(element) or element.tag
    if name == "mspace":
        return r"\;"
    if name.startswith("annotation") or name == "mphantom":
        return ""
    spend()
    parts = [_from_mathml(child) for child in _operands(element)]
    if not parts:
        text = (element.text if element.text.strip() else _glyphs(element)).translate(_ESCAPES)
        is_words = name == "mtext" and len(text) > 1 and any(map(str.isalpha, text))
        return f"\\text{{{text}}}" if is_words else _symbol(text.strip())
    if element.tag == "g" and name == "msqrt":
        parts = [part for part in parts if part != "√"]
    orders = _SVG_ORDER if element.tag == "g" else _HTML_ORDER if element.tag.startswith("mjx-") else {}
    if len(order := orders.get(name, ())) == len(parts):
        parts = [parts[index] for index in order]
    if name in ("msup", "msub", "msubsup") and not _ONE_THING.fullmatch(parts[0]):
        parts[0] = f"{{{parts[0]}}}"
    if name == "mfrac" and element.attr("linethickness") in ("0", "0px", "0pt", "0em"):
        return "{" + r" \atop ".join(parts) + "}"
    is_overline = name == "mover" and parts[1:] in (["‾"], ["¯"], ["―"], ["_"])
    if is_overline or (name == "menclose" and element.attr("notation") == "top"):
        return f"\\overline{{{parts[0] if is_overline else ''.join(parts)}}}"
    if name == "mmultiscripts":
        return _with_many_indices(parts, [_name(child) for child in _operands(element)])
    if template := _TEMPLATES.get(name):
        return template.format(*parts, "", "")
    before, between, after = _WRAPPERS.get(name, ("", "", ""))
    if name == "mfenced":
        signs = (element.attr("open"), element.attr("separators"), element.attr("close"))
        before, between, after = (
            usual if sign is None else sign[:1].translate(_ESCAPES)
            for sign, usual in zip(signs, "(,)", strict=True)
        )
    return before + between.join(parts) + after


def _with_many_indices(parts: list[str], names: list[str]) -> str:
    """The base, pairs of a lower and an upper index after it, a divider, and the pairs before it."""
    divider = names.index("mprescripts") if "mprescripts" in names else len(parts)
    before, after = (
        "".join(f"{sign}{{{index}}}" for sign, index in zip(cycle("_^"), indices) if index)
        for indices in (parts[divider + 1 :], parts[1:divider])
    )
    return f"{'{}' if before else ''}{before}{parts[0]}{after}"


def _name(element: Element) -> str:
    """The MathML element that this one is or was drawn for. Empty for a box that only serves the layout."""
    if element.tag.startswith("mjx-"):
        return match[1] if (match := _MATHJAX_NODE.fullmatch(element.tag)) else ""
    drawn = element.tag in ("svg", "g", "use", "path", "rect", "defs", "text", "line")
    return element.attr("data-mml-node") or ("" if drawn else element.tag.rpartition(":")[2])


def _operands(element: Element) -> Iterator[Element]:
    for child in element:
        if isinstance(child, Element) and child.tag != "mjx-surd":
            # MathJax draws a `munderover` with a `munder` inside it.
            is_part = child.tag == "mjx-munder" and child.matches("mjx-munderover > mjx-box > *")
            yield from [child] if _name(child) and not is_part else _operands(child)


def _glyphs(token: Element) -> str:
    """MathJax draws each character, and names it by its code point."""
    codes = (
        glyph.attr("data-c") or (glyph.attr("class") or "").partition("mjx-c")[2].partition(" ")[0]
        for glyph in token.iter_elements()
    )
    points = (int(code, 16) for code in codes if re.fullmatch(r"[0-9A-F]{2,5}", code))
    return unicodedata.normalize("NFKC", "".join(chr(point) for point in points if point))


def _from_katex(element: Element) -> str:
    """KaTeX stacks the parts of a fraction, or a letter's indices, in a list that runs from the bottom up."""
    spend()
    names = (element.attr("class") or "").split()
    stack = element.select_one(".vlist") if {"mfrac", "msupsub", "op-limits", "mtable"} & set(names) else None
    if stack is None:
        inner = "".join(
            _from_katex(node) if isinstance(node, Element) else _symbol(node.data.strip("\u200b"))
            for node in element
            if isinstance(node, Element | Text) and not (isinstance(node, Element) and node.has_class("root"))
        )
        root = element.select_one(":scope > .root") if "sqrt" in names else None
        degree = f"[{_from_katex(root)}]" if root else ""
        command = next((name for name in ("sqrt", "overline") if name in names), "")
        return f"\\{command}{degree}{{{inner}}}" if command else inner
    if "mtable" in names:
        columns = map(_layers, element.select(":scope > * > .vlist-t > .vlist-r:first-child > .vlist"))
        rows = (" & ".join(row) for row in zip(*columns, strict=False))
        return "\\begin{matrix}" + " \\\\ ".join(rows) + "\\end{matrix}"
    return _stacked(names, stack, _layers(stack))


def _layers(stack: Element) -> list[str]:
    return [_from_katex(layer) for layer in stack if isinstance(layer, Element)]


def _stacked(names: list[str], stack: Element, layers: list[str]) -> str:
    if "mfrac" in names and layers:
        return f"\\frac{{{layers[-1]}}}{{{layers[0]}}}"
    base = ""
    # Only a stack that reaches below the line has this second row.
    has_lower = stack.parent is not None and stack.parent.next_sibling is not None
    if "op-limits" in names and layers:
        has_lower = len(layers) > 2 or not stack.select_one(":scope > :first-child .mop:not(.mtight)")
        base = layers.pop(min(has_lower, len(layers) - 1))
    signs = "_^" if has_lower or len(layers) > 1 else "^"
    return base + "".join(f"{sign}{{{layer}}}" for sign, layer in zip(signs, layers, strict=False))
