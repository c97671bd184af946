"""Reads DrawingML text, which slides, charts, SmartArt and the shapes on a sheet all use."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

from fetchwell.conversion.office.blocks import Block, Paragraph, lines_of
from fetchwell.conversion.office.equations import equation
from fetchwell.conversion.office.grid import Grid
from fetchwell.conversion.office.inline import LOWERED, MONOSPACED, RAISED, Span, Style, as_typed, write_spans
from fetchwell.conversion.office.numerals import numeral
from fetchwell.conversion.office.package import Part, integer, is_true, unescaped, value_of
from fetchwell.conversion.office.symbols import as_drawn, bullet_label, has_private_symbols, is_symbol_font

_BULLETS = ("buNone", "buChar", "buAutoNum", "buBlip")
_SYSTEMS = {"alphaLc": "lowerLetter", "alphaUc": "upperLetter", "romanLc": "lowerRoman"}
_SYSTEMS |= {"romanUc": "upperRoman", "circleNum": "decimalEnclosedCircle", "ea1": "chineseCounting"}
_PUNCTUATION = {"ParenBoth": "({})", "ParenR": "{})", "Period": "{}.", "Minus": "{}-"}
_MAX_LEVEL = 8
_INDENTED = re.compile(r"^[ \t\xa0]+\S", re.MULTILINE)


def text_blocks(part: Part, body: Element, inherited: Sequence[Element] = ()) -> list[Block]:
    """`inherited` has the list styles of the layout and the master, nearest first."""
    list_styles = [*body.findall("lstStyle"), *inherited]
    blocks: list[Block] = []
    counts: dict[int, tuple[dict[str, str], int]] = {}
    has_indents = False
    code: dict[int, Block] = {}
    for paragraph in body.findall("p"):
        level = min(integer(value_of(paragraph, "pPr", "lvl")), _MAX_LEVEL)
        properties = paragraph.findall("pPr")
        properties += [found for style in list_styles for found in style.findall(f"lvl{level + 1}pPr")]
        strike = next(filter(None, (value_of(each, "defRPr", "strike") for each in properties)), "noStrike")
        spans = list(_spans(part, paragraph, strike))
        text = write_spans(spans)
        part.package.count_text(len(text))
        if not text:
            continue
        bullet = next((child for each in properties for child in each if child.tag in _BULLETS), None)
        # A paragraph ends the numbering of deeper levels, and of its own unless it is numbered alike.
        scheme, count = counts.get(level, (None, 0))
        counts = {outer: state for outer, state in counts.items() if outer < level}
        if bullet is None or bullet.tag == "buNone":
            if typed := _as_code(paragraph, spans):
                code[len(blocks)] = Paragraph(typed, "code")
                has_indents |= bool(_INDENTED.search(typed))
            blocks.append(Paragraph(text))
        elif bullet.tag == "buAutoNum":
            count = count + 1 if scheme == bullet.attrib else integer(bullet.get("startAt"), 1)
            counts[level] = bullet.attrib, count
            blocks.append(Paragraph(text, "item", level, _number(count, bullet.get("type", ""))))
        else:
            font = next(filter(None, (value_of(each, "buFont", "typeface") for each in properties)), "")
            blocks.append(Paragraph(text, "item", level, bullet_label(bullet.get("char", ""), font)))
    # Some decks set all their prose in a monospaced font, so only an indent shows that this is code.
    return [code.get(at, block) for at, block in enumerate(blocks)] if has_indents else blocks


def _as_code(paragraph: Element, spans: list[Span]) -> str | None:
    runs = (run for run in paragraph.iter("r") if run.findtext("t", "").strip())
    is_monospaced = all(MONOSPACED.search(value_of(run, "rPr/latin", "typeface")) for run in runs)
    return as_typed(spans) if is_monospaced else None


def _number(count: int, scheme: str) -> str:
    system = next((system for name, system in _SYSTEMS.items() if scheme.startswith(name)), "decimal")
    pattern = next((pattern for name, pattern in _PUNCTUATION.items() if scheme.endswith(name)), "{}")
    return pattern.format(numeral(count, system))


def _spans(part: Part, parent: Element, strike: str) -> Iterator[Span]:
    for child in parent:
        if child.tag == "br":
            yield Span("\n")
        elif child.tag == "oMath":
            yield Span(equation(child, part.omissions))
        elif child.tag not in ("r", "fld"):
            yield from _spans(part, child, strike)
        elif child.get("type") != "slidenum":
            yield _run(part, child, strike)


def _run(part: Part, run: Element, strike: str) -> Span:
    text = unescaped(run.findtext("t", "")).replace("\v", "\n")
    properties = next(run.iter("rPr"), Element(""))
    font = value_of(properties, "latin", "typeface")
    if has_private_symbols(text) and not is_symbol_font(font):
        # The font for symbols draws only those, and leaves the run's letters alone.
        symbols = value_of(properties, "sym", "typeface")
        text = re.sub(r"[\uf020-\uf0ff]", lambda sign: as_drawn(sign[0], symbols, part.omissions), text)
    baseline = integer(properties.get("baseline", "").partition(".")[0].rstrip("%"))
    style = Style(
        link=part.link(part.address(value_of(properties, "hlinkClick", "r:id"))),
        struck=properties.get("strike", strike) != "noStrike",
        bold=is_true(properties.get("b")),
        italic=is_true(properties.get("i")),
        position=RAISED if baseline > 0 else LOWERED if baseline else "",
    )
    return Span(as_drawn(text, font, part.omissions), style)


def table_blocks(part: Part, table: Element) -> list[Block]:
    grid = Grid(part.package)
    for row, cells in enumerate(table.findall("tr")):
        for column, cell in enumerate(cells.findall("tc")):
            if not is_true(cell.get("hMerge")) and not is_true(cell.get("vMerge")):
                text = lines_of(block for body in cell.findall("txBody") for block in text_blocks(part, body))
                grid.put(row, column, text, integer(cell.get("rowSpan"), 1), integer(cell.get("gridSpan"), 1))
    return grid.blocks(has_header=is_true(value_of(table, "tblPr", "firstRow")))
