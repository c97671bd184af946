"""The text that a cell shows, from its value, its number format and its font."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple
from xml.etree.ElementTree import Element

from fetchwell.conversion.office.inline import PLAIN, Span, Style, write_spans, write_text
from fetchwell.conversion.office.number_formats import NumberFormat, number_format
from fetchwell.conversion.office.package import Part, integer, is_on, is_true, unescaped, value_of
from fetchwell.conversion.office.symbols import as_drawn

_HIDDEN_BY_FORMAT = "values that a number format hides"
_DAY, _TIME = "yyyy-mm-dd", "h:mm:ss"
# The formats that a file may use without defining them (ISO 29500-1, 18.8.30).
_BUILT_IN = {
    **dict(enumerate(("0", "0.00", "#,##0", "#,##0.00"), 1)),
    **dict.fromkeys((5, 6, 42), "$#,##0;($#,##0)"),
    **dict.fromkeys((7, 8, 44), "$#,##0.00;($#,##0.00)"),
    **dict(
        enumerate(("0%", "0.00%", "0.00E+00", "# ?/?", "# ??/??", _DAY, "d-mmm-yy", "d-mmm", "mmm-yy"), 9)
    ),
    **dict(enumerate(("h:mm AM/PM", "h:mm:ss AM/PM", "h:mm", _TIME, f"{_DAY} h:mm"), 18)),
    **dict.fromkeys((37, 38, 41), "#,##0;(#,##0)"),
    **dict.fromkeys((39, 40, 43), "#,##0.00;(#,##0.00)"),
    **dict(enumerate(("mm:ss", "[h]:mm:ss", "mm:ss.0", "##0.0E+0", "@"), 45)),
    # Which date or time these are depends on the language: Chinese, Japanese, Korean or Thai.
    **dict.fromkeys(
        (*range(27, 32), *range(34, 37), *range(50, 59), *range(71, 75), 81), f"[<1]{_TIME};{_DAY}"
    ),
    **{
        32: "h:mm",
        33: _TIME,
        75: "h:mm",
        76: _TIME,
        77: f"{_DAY} h:mm",
        78: "mm:ss",
        79: "[h]:mm:ss",
        80: "mm:ss.0",
    },
    **{59: "0", 60: "0.00", 61: "#,##0", 62: "#,##0.00", 67: "0%", 68: "0.00%", 69: "# ?/?", 70: "# ??/??"},
}


class _Font(NamedTuple):
    name: str
    style: Style


class _Look(NamedTuple):
    format: NumberFormat
    font: _Font


_Runs = tuple[tuple[str, _Font | None], ...]
"""A run with no font of its own has that of its cell."""


class Cells:
    def __init__(self, workbook: Part) -> None:
        self._omissions = workbook.omissions
        from_1904 = is_true(value_of(workbook.root, "workbookPr", "date1904"))
        self._is_uncalculated = is_true(value_of(workbook.root, "calcPr", "fullCalcOnLoad"))
        styles = workbook.related_root("styles")
        defined = {
            integer(each.get("numFmtId")): each.get("formatCode", "")
            for each in styles.findall("numFmts/numFmt")
        }
        codes = _BUILT_IN | defined
        fonts = dict(enumerate(map(_font, styles.findall("fonts//font"))))
        self._default = _Look(number_format(""), _Font("", PLAIN))
        self._looks = {
            str(index): _Look(
                number_format(codes.get(integer(look.get("numFmtId")), ""), from_1904),
                fonts.get(integer(look.get("fontId")), self._default.font),
            )
            for index, look in enumerate(styles.findall("cellXfs//xf"))
        }
        self.conditional_looks = styles.findall("dxfs/dxf")
        self._strings: list[_Runs] = []
        for part in workbook.all_related("sharedStrings")[:1]:
            part.read(lambda string: self._strings.append(_runs(string)))
        # Most columns repeat their values.
        self._shown = lru_cache(maxsize=2**16)(self._show)

    def text(self, cell: Element) -> str:
        """As Markdown."""
        look, kind, value = cell.get("s", "0"), cell.get("t"), cell.findtext("v")
        if (inline := cell.find("is")) is not None:
            return self._written(_runs(inline), self._looks.get(look, self._default))
        # A program that cannot calculate, such as XlsxWriter, stores 0 and asks Excel to work out the value.
        if self._is_uncalculated and value == "0" and cell.findtext("f"):
            value = None
        if value or (kind == "str" and value is not None):
            return self._shown(look, kind, value)
        if (formula := cell.findtext("f")) is None:
            return ""
        self._omissions.formulas += 1
        return write_text(f"={formula or '(shared formula)'}")

    def _show(self, look_id: str, kind: str | None, value: str) -> str:
        look = self._looks.get(look_id, self._default)
        if kind == "s":
            index = integer(value, -1)
            return self._written(self._strings[index], look) if 0 <= index < len(self._strings) else ""
        if kind == "str":
            return self._written(((unescaped(value), None),), look)
        shown = ("TRUE" if is_true(value) else "FALSE") if kind == "b" else look.format.number(value)
        if not shown.strip() and value != "0":
            self._omissions.hidden[_HIDDEN_BY_FORMAT] = None
        return write_text(shown) if look.font.style == PLAIN else write_spans([Span(shown, look.font.style)])

    def rich_text(self, text: Element) -> str:
        return self._written(_runs(text), self._default)

    def _written(self, runs: _Runs, look: _Look) -> str:
        spans = []
        for text, own_font in runs:
            font = own_font or look.font
            spans.append(Span(as_drawn(text, font.name, self._omissions), font.style))
        if look.format.around_text is None:
            self._omissions.hidden[_HIDDEN_BY_FORMAT] = None
            return ""
        before, after = look.format.around_text
        if len(spans) == 1 and spans[0].style == PLAIN:
            return write_text(before + spans[0].text + after)
        return write_spans([Span(before), *spans, Span(after)])


def _runs(string: Element) -> _Runs:
    """The phonetic guide that Japanese text keeps in `rPh` is not part of it."""
    return tuple(
        [
            (unescaped(child.text or ""), None)
            if child.tag == "t"
            else (unescaped(child.findtext("t", "")), next(map(_font, child.findall("rPr")), None))
            for child in string
            if child.tag in ("t", "r")
        ]
    )


def _font(font: Element) -> _Font:
    """Bold and italics are left out, since whole tables have them."""
    style = Style(struck=is_on(font, "strike"), position=value_of(font, "vertAlign").replace("baseline", ""))
    return _Font(value_of(font, "name") or value_of(font, "rFont"), style)
