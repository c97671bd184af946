"""Makes up for what anydoc does silently to an OpenDocument spreadsheet.

It shows hidden sheets, rows and columns like any others, and a formula that has no stored value as a blank.
"""

from __future__ import annotations

import html
import re
from collections import Counter

from fetchwell.conversion.office.archive import Parts
from fetchwell.conversion.office.omissions import counted, listed, uncalculated_notes
from fetchwell.core.budget import spend
from fetchwell.core.errors import Note

_CONTENT = "content.xml"
_ATTRIBUTE = re.compile(rb""" (?:\w+:)?([\w-]+)=(?:"([^"]*)"|'([^']*)')""")
_HIDDEN_STYLE = re.compile(rb'(<style:style [^<>]*>)\s*<style:table-properties [^<>]*table:display="false"')
_SHEET_OR_HIDDEN = re.compile(
    rb'<table:table [^<>]*>|<table:table-(row|column) [^<>]*?table:visibility="(?:collapse|filter)"[^<>]*>'
)
_FORMULA_ALONE = re.compile(
    rb'<table:table-cell (?![^<>]*value-type=)([^<>]*?table:formula="(?:\w+:)?([^"<]*)"[^<>]*?)'
    rb"(?:/>|>\s*(?:<text:p/>\s*)?</table:table-cell>)"
)
_FORMULA_AS_TEXT = rb'<table:table-cell office:value-type="string" \1><text:p>\2</text:p></table:table-cell>'
# A format may show that a number is negative by its colour alone.
_UNSIGNED = re.compile(
    rb'(<table:table-cell (?=[^<>]*office:value="-)[^<>]*>\s*<text:p>)'
    rb"(?=(?:[$ ]|\xc2\xa3|\xe2\x82\xac)*+[0.,]*+[1-9](?:[\d.,% ]|\xc2\xa0|\xe2\x82\xac)*+</)"
)


def prepare_open_spreadsheet(parts: Parts) -> list[Note]:
    if b"opendocument.spreadsheet" not in parts.get("mimetype", b"") or _CONTENT not in parts:
        return []
    parts[_CONTENT] = _UNSIGNED.sub(rb"\1-", parts[_CONTENT])
    parts[_CONTENT], formulas = _FORMULA_ALONE.subn(_FORMULA_AS_TEXT, parts[_CONTENT])
    words = "The workbook hides or filters out some of its data, which is shown here with the rest:"
    return listed("hidden_content", words, _hidden(parts[_CONTENT])) + uncalculated_notes(formulas)


def _hidden(content: bytes) -> list[str]:
    styles = {_attributes_of(tag).get("name") for tag in _HIDDEN_STYLE.findall(content)}
    sheets, name = [], ""
    counts: Counter[tuple[str, str]] = Counter()
    for tag in _SHEET_OR_HIDDEN.finditer(content):
        spend()
        attributes = _attributes_of(tag[0])
        if tag[1]:
            repeats = attributes.get(f"number-{tag[1].decode()}s-repeated", "1")
            counts[name, tag[1].decode()] += int(repeats)
        else:
            name = attributes.get("name", "")
            sheets += [f"all of {name}"] if attributes.get("style-name", "") in styles else []
    return [f"{counted(count, kind)} of {sheet}" for (sheet, kind), count in counts.items()] + sheets


def _attributes_of(tag: bytes) -> dict[str, str]:
    pairs = _ATTRIBUTE.findall(tag)
    return {
        name.decode(): html.unescape((one or other).decode(errors="replace")) for name, one, other in pairs
    }
