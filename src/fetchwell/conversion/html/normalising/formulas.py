"""Marks the formulas that a page leaves for a script to draw, so that they are read as TeX."""

from __future__ import annotations

import re

from turbohtml import Element, Node, Text

from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.core.budget import spend

TEX_MARKS = "[data-tex], [data-latex]"

_TYPESETTERS = ("mathjax", "katex", "auto-render")
_TEX = lazy_pattern(
    r"(\\\((?:(?!\\\().){1,2000}?\\\)|\\\[(?:(?!\\\[).){1,2000}?\\\]|\$\$[^$]{1,2000}\$\$"
    r"|\$(?![\s\d])(?=[^$]{0,300}[\\^_])[^$]{1,300}(?<!\s)\$)",
    re.DOTALL,
)
_NOT_TEX = lazy_pattern(r"true|false|yes|no|on|off|inline|block|display|[\w/.-]+\.[a-z]{3,4}")
_TEX_SIGN = lazy_pattern(r"[\\^_=+]")
_LETTER = lazy_pattern(r"[A-Za-z0-9]")
_DRAWN = "math, mjx-container, .katex, .math"
_MAX_TEX_CHARS = 5000


def mark_declared_tex(element: Element) -> None:
    """For TeX in an attribute of an element that has no class for maths."""
    tex = (element.attr("data-tex") or element.attr("data-latex") or "").strip()
    if not tex or len(tex) > _MAX_TEX_CHARS or _NOT_TEX.fullmatch(tex) or element.matches("input, textarea"):
        return
    spend()
    if element.closest(f"{_DRAWN}, pre, code, button") or element.select_one(f"{_DRAWN}, a, p, div, li"):
        return
    # The TeX takes the place of the element's text, so that text must be a drawing of it and no more.
    letters = _LETTER.findall(element.text)
    if len(letters) > len(tex) or not set(letters) <= set(tex) or not (letters or _TEX_SIGN.search(tex)):
        return
    formula = Element("div" if element.tag == "div" else "span", {"class": "math", "data-tex": tex})
    if element.tag in ("img", "svg", "canvas"):
        element.replace_with(formula)
        formula.append(element)
    else:
        formula.extend(list(element))
        element.append(formula)


def mark_delimited_tex(root: Element, scripts: list[Element]) -> None:
    """MathJax and KaTeX find formulas in the page's text, by their delimiters."""
    script_names = " ".join([script.attr("src") or script.attr("type") or "" for script in scripts]).lower()
    if not any(name in script_names for name in _TYPESETTERS):
        return
    for text in [node for node in root.descendants if type(node) is Text]:
        if "$" not in text.data and "\\" not in text.data:
            continue
        parent = text.parent
        verbatim = "pre, code, script, style, textarea, noscript, math, .math, .arithmatex"
        if isinstance(parent, Element) and not parent.closest(verbatim):
            spend()
            runs = _TEX.split(text.data)
            nodes: list[Node] = [Text(run) for run in runs]
            nodes[1::2] = (Element("span", {"class": "math"}, [node]) for node in nodes[1::2])
            text.replace_with(*nodes)
