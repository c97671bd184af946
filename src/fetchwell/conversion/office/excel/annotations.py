"""What a sheet has besides its cells: comments, form controls, and page headers and footers."""

from __future__ import annotations

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from turbohtml import parse

from fetchwell.conversion.office.blocks import PAGE_NUMBER, comment
from fetchwell.conversion.office.excel.cells import Cells
from fetchwell.conversion.office.inline import write_text
from fetchwell.conversion.office.package import Part, integer, is_true

_ROW_PIXELS = 20
# In a header, an ampersand starts a code: a font, a size, a colour, or one letter.
_CODE = re.compile(r'&("[^"]*"|\d+|K[\dA-Fa-f+-]{6}|.)')
_CODE_TEXTS = {"&": "&", "L": "\n", "C": "\n", "R": "\n", "P": PAGE_NUMBER, "N": PAGE_NUMBER}


def comments(sheet: Part, cells: Cells, people: dict[str | None, str]) -> Iterator[tuple[str, str]]:
    """Each with the reference of its cell."""
    threads = sheet.related_root("threadedComment")
    for entry in threads.findall("threadedComment"):
        author = people.get(entry.get("personId"), "")
        yield entry.get("ref", ""), comment(author, write_text(entry.findtext("text", "")))
    # A thread is stored again as a plain comment, for older programs.
    threaded = {entry.get("ref") for entry in threads}
    root = sheet.related_root("comments")
    authors = dict(enumerate(author.text or "" for author in root.iter("author")))
    for entry in root.iter("comment"):
        if entry.get("ref") not in threaded:
            author = authors.get(integer(entry.get("authorId")), "")
            text = "".join(map(cells.rich_text, entry.findall("text"))).removeprefix(f"{author}:")
            yield entry.get("ref", ""), comment(author, text.strip())


def controls(sheet: Part) -> Iterator[tuple[int, int, str]]:
    """The row, column and text of each check box, button and the like."""
    for part in sheet.all_related("vmlDrawing"):
        # Excel often writes this part as no XML parser would accept it.
        drawing = parse(b"".join(part.markup()).decode(errors="replace") if part.member else "")
        for shape in drawing.select(r"v\:shape:not([style*='visibility:hidden'])"):
            data = shape.select_one("[objecttype]")
            if not data or (kind := data.attr("objecttype")) in ("Note", "Pict"):
                continue
            facts = {each.tag.rpartition(":")[2]: each.text.strip() for each in data.select("*")}
            text = " ".join(box.text for box in shape.select(r"v\:textbox"))
            if kind in ("Checkbox", "Radio"):
                text = f"{'☒' if facts.get('checked') == '1' else '☐'} {text}"
            sheet.omissions.not_shown["choice in a list control"] += kind in ("Drop", "List")
            yield *_cell_under(facts.get("anchor", "")), write_text(" ".join(text.split()))


def _cell_under(anchor: str) -> tuple[int, int]:
    """A control often reaches into the rows above and below its own, so its middle counts."""
    numbers = [integer(number.strip()) for number in anchor.split(",")] + [0] * 8
    left, _, top, top_pixels, _, _, bottom, bottom_pixels = numbers[:8]
    fractions = sum(min(pixels / _ROW_PIXELS, 0.99) for pixels in (top_pixels, bottom_pixels))
    return int((top + bottom + fractions) / 2) + 1, left + 1


def page_margins(sheet: Element, kind: str) -> list[str]:
    """The texts of the headers or footers that the sheet is printed with."""
    texts = []
    for settings in sheet.findall("headerFooter"):
        in_use = ["first"] * is_true(settings.get("differentFirst")) + ["odd"]
        for pages in in_use + ["even"] * is_true(settings.get("differentOddEven")):
            coded = settings.findtext(pages + kind.title(), "")
            texts.append(write_text(_CODE.sub(lambda code: _CODE_TEXTS.get(code[1], ""), coded)))
    return texts
