"""Word's fields. Most store the text that they show. This has the others, and the targets of links."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from fetchwell.conversion.office.omissions import Omissions
from fetchwell.conversion.office.package import integer, is_on, value_of
from fetchwell.conversion.office.symbols import symbol
from fetchwell.core.lazy import cached_property

PAGE_NUMBERS = ("PAGE", "NUMPAGES", "SECTIONPAGES")
_ARGUMENT = re.compile(r'"([^"]*)"?|(\S+)')
_COMPUTED_BY_WORD = (
    "AUTONUM",
    "AUTONUMLGL",
    "AUTONUMOUT",
    "LISTNUM",
    "DATE",
    "TIME",
    "BARCODE",
    "DISPLAYBARCODE",
)
_RUBY = re.compile(r"\\o\\a\w\(\\s\\up ?\d+\(([^()]*)\)[,;]([^()]*)\)")


@dataclass
class Field:
    start: int
    """How many spans its paragraph had when it began."""
    form: Element | None = None
    code: list[str] = field(default_factory=list)
    has_result: bool = False

    @cached_property
    def words(self) -> list[str]:
        return [quoted or bare for quoted, bare in _ARGUMENT.findall("".join(self.code))] or [""]

    @property
    def name(self) -> str:
        return self.words[0].upper()

    def switch(self, name: str) -> str:
        """The argument that follows a switch such as `\\l`."""
        return self.words[self.words.index(name) + 1] if name in self.words[:-1] else ""

    def address(self) -> str:
        if self.name != "HYPERLINK":
            return ""
        page = "".join(word for word in self.words[1:2] if not re.fullmatch(r"\\\w", word))
        return f"{page}#{anchor}" if (anchor := self.switch("\\l")) else page

    def text(self, font: str, omissions: Omissions) -> str:
        """What the field shows where it stores no result."""
        if (box := None if self.form is None else self.form.find("checkBox")) is not None:
            return "☒ " if is_on(box, "default" if box.find("checked") is None else "checked") else "☐ "
        if (menu := None if self.form is None else self.form.find("ddList")) is not None:
            entries = dict(enumerate(entry.get("val", "") for entry in menu.findall("listEntry")))
            return entries.get(integer(value_of(menu, "result") or value_of(menu, "default")), "")
        if self.name == "SYMBOL" and self.words[1:]:
            code = integer(self.words[1], base=16 if "x" in self.words[1].lower() else 10)
            return symbol(code, self.switch("\\f") or font, omissions)
        if self.name in ("MACROBUTTON", "GOTOBUTTON"):
            return " ".join(self.words[2:])
        if self.name == "EQ":
            # An old kind of equation, or of reading aid. The code of an equation can be read as it is.
            code_text = "".join(self.code).strip()
            return f"{ruby[2]}({ruby[1]})" if (ruby := _RUBY.search(code_text)) else f"{{{code_text}}}"
        omissions.not_shown["field that Word computes"] += self.name in _COMPUTED_BY_WORD
        return ""
