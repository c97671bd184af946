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
    """The row, column and text of each check box, button and the like.

    They are stored as VML, which Excel often writes as no XML parser would accept it.
    """
    for part in sheet.all_related("vmlDrawing"):
        for data in (
            parse(b"".join(part.content()).decode(errors="replace")).select("[objecttype]")
            if part.member
            else ()
        ):
            kind = data.attr("objecttype")
            if kind in ("Note", "Pict"):
                continue
            facts = {each.tag.rpartition(":")[2]: each.text.strip() for each in data.select("*")}
            place = dict(enumerate(integer(number.strip()) for number in facts.get("anchor", "").split(",")))
            shape = data.closest(r"v\:shape")
            text = " ".join(line.text for line in shape.select(r"v\:textbox")) if shape else ""
            if kind in ("Checkbox", "Radio"):
                text = f"{'☒' if facts.get('checked') == '1' else '☐'} {text}"
            sheet.omissions.not_shown["choice in a list control"] += kind in ("Drop", "List")
            yield place.get(2, 0) + 1, place.get(0, 0) + 1, write_text(" ".join(text.split()))


def page_margins(sheet: Element, kind: str) -> list[str]:
    """The texts of the headers or footers that the sheet is printed with."""
    texts = []
    for settings in sheet.findall("headerFooter"):
        in_use = ["first"] * is_true(settings.get("differentFirst")) + ["odd"]
        for pages in in_use + ["even"] * is_true(settings.get("differentOddEven")):
            coded = settings.findtext(pages + kind.title(), "")
            texts.append(write_text(_CODE.sub(lambda code: _CODE_TEXTS.get(code[1], ""), coded)))
    return texts
