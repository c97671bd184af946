"""Writes an equation of Word or PowerPoint as TeX. Signs and Greek letters stay the characters they are."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable
from xml.etree.ElementTree import Element

from fetchwell.conversion.office.inline import markup
from fetchwell.conversion.office.omissions import Omissions
from fetchwell.conversion.office.package import integer, is_on, value_of
from fetchwell.conversion.office.symbols import symbol
from fetchwell.core.budget import spend

_ESCAPES = {ord(char): f"\\{char}" for char in "{}$%#&_"} | {ord("\\"): r"\backslash ", ord("^"): r"\^{}"}
# Each field is the TeX of the child of that name.
_TEMPLATES = {
    "sSup": "{base}^{{{sup}}}",
    "sSub": "{base}_{{{sub}}}",
    "sSubSup": "{base}_{{{sub}}}^{{{sup}}}",
    "sPre": "{{}}_{{{sub}}}^{{{sup}}}{e}",
    "limLow": r"\underset{{{lim}}}{{{e}}}",
    "limUpp": r"\overset{{{lim}}}{{{e}}}",
    "func": " {fName} {{{e}}}",
    "borderBox": r"\boxed{{{e}}}",
    "del": r"\cancel{{{whole}}}",
}
_FRACTIONS = {"lin": "{{{num}}}/{{{den}}}", "noBar": r"{{{num} \atop {den}}}"}
_ACCENTS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0305": "bar", "\u0307": "dot"}
_ACCENTS |= {"\u0308": "ddot", "\u20d7": "vec", "\u030c": "check", "\u0301": "acute", "\u0300": "grave"}
_ALPHABETS = {"double-struck": "mathbb", "script": "mathcal", "fraktur": "mathfrak"}
_FUNCTION = re.compile(r"(?:arc)?(?:sin|cos|tan)|sinh|cosh|tanh|cot|sec|csc|log|ln|exp|lim|max|min|det")
_ONE_SYMBOL = re.compile(r"\w|\d+|\\[a-z]+ ?")


def equation(element: Element, omissions: Omissions, *, displayed: bool = False) -> str:
    """The text of a span."""
    tex = " ".join(_Writer(omissions).children(element).split())
    dollars = "$$" if displayed else "$"
    return markup(dollars + tex + dollars) if tex else ""


class _Writer:
    def __init__(self, omissions: Omissions) -> None:
        self._omissions = omissions

    def children(self, parent: Element) -> str:
        return "".join(map(self._element, parent))

    def _element(self, element: Element) -> str:
        spend()
        if element.tag.endswith("Pr"):
            return ""
        if element.tag == "r":
            return self._run(element)
        children = [(child.tag, self._element(child)) for child in element]
        parts = defaultdict(str, children, whole="".join(tex for _, tex in children))
        parts["base"] = parts["e"] if _ONE_SYMBOL.fullmatch(parts["e"]) else f"{{{parts['e']}}}"
        if write := _LISTS.get(element.tag):
            return write(element, [tex for tag, tex in children if tag in ("e", "mr")])
        return _template(element, parts).format_map(parts)

    def _run(self, run: Element) -> str:
        text = ""
        for part in run.iter():
            if part.tag in ("t", "delText"):
                text += part.text or ""
            elif part.tag == "sym":
                text += symbol(integer(part.get("char"), base=16), part.get("font", ""), self._omissions)
        tex = text.translate(_ESCAPES)
        if run.find("del") is not None:
            return rf"\cancel{{{tex}}}"
        if is_on(run, "rPr/nor"):
            return rf"\text{{{tex}}}"
        if alphabet := _ALPHABETS.get(value_of(run, "rPr/scr")):
            return rf"\{alphabet}{{{tex}}}"
        return rf"\{tex} " if _FUNCTION.fullmatch(tex) else tex


def _template(element: Element, parts: dict[str, str]) -> str:
    """The structures that depend on their properties may add to `parts`."""
    tag = element.tag
    is_above = value_of(element, f"{tag}Pr/pos") == "top"
    parts["sign"] = value_of(element, f"{tag}Pr/chr").translate(_ESCAPES)
    if tag == "f":
        return _FRACTIONS.get(value_of(element, "fPr/type"), r"\frac{{{num}}}{{{den}}}")
    if tag == "rad":
        return r"\sqrt[{deg}]{{{e}}}" if parts["deg"] else r"\sqrt{{{e}}}"
    if tag == "nary":
        limits = "_{{{sub}}}" * bool(parts["sub"]) + "^{{{sup}}}" * bool(parts["sup"])
        return ("{sign}" if parts["sign"] else "∫") + limits + " {e}"
    if tag == "acc":
        accent = _ACCENTS.get(parts["sign"] or "\u0302")
        return f"\\{accent}" + "{{{e}}}" if accent else r"\overset{{{sign}}}{{{e}}}"
    if tag == "bar":
        return r"\overline{{{e}}}" if is_above else r"\underline{{{e}}}"
    if tag == "groupChr":
        parts["sign"] = parts["sign"] or "⏟"
        return r"\overset{{{sign}}}{{{e}}}" if is_above else r"\underset{{{sign}}}{{{e}}}"
    if tag == "phant" and value_of(element, "phantPr/show") in ("0", "off", "false"):
        return ""
    return _TEMPLATES.get(tag, "{whole}")


def _delimited(element: Element, parts: list[str]) -> str:
    opening, between, closing = (
        value_of(element, f"dPr/{name}", default=default).translate(_ESCAPES)
        for name, default in (("begChr", "("), ("sepChr", "|"), ("endChr", ")"))
    )
    return opening + between.join(parts) + closing


def _stacked(environment: str, rows: list[str]) -> str:
    return rf"\begin{{{environment}}}" + r" \\ ".join(rows) + rf"\end{{{environment}}}"


_LISTS: dict[str, Callable[[Element, list[str]], str]] = {
    "d": _delimited,
    "m": lambda _, rows: _stacked("matrix", rows),
    "mr": lambda _, cells: " & ".join(cells),
    # Among stacked equations, an ampersand marks where they line up.
    "eqArr": lambda _, rows: _stacked("aligned", [row.replace(r"\&", "&") for row in rows]),
}
