"""A PowerPoint file as Markdown. Each slide is a page, with its speaker notes and comments after it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from operator import attrgetter
from xml.etree.ElementTree import Element

from fetchwell.conversion.office.blocks import Block, Paragraph, aside, comment, lines_of, write_blocks
from fetchwell.conversion.office.drawings import drawing_blocks
from fetchwell.conversion.office.inline import write_text
from fetchwell.conversion.office.package import Part, is_true
from fetchwell.conversion.office.powerpoint.reading_order import in_reading_order
from fetchwell.conversion.office.powerpoint.shapes import MARGINS, TITLES, Shape, shapes_of
from fetchwell.core import blocks as core
from fetchwell.core.document import Document

_PAGE_MARK = re.compile(r"^\[Page (\d+)\]$", re.MULTILINE)


def read_presentation(main: Part) -> str:
    lists = (main.related_root("commentAuthors"), main.related_root("authors"))
    authors = {author.get("id"): author.get("name", "") for people in lists for author in people}
    pages, is_empty = [], True
    repeated: dict[str, None] = {}
    templates: set[Part] = set()
    for number, entry in enumerate(main.root.findall("sldIdLst/sldId"), 1):
        blocks: list[Block] = []
        if slide := main.related(entry.get("r:id")):
            shapes = shapes_of(slide)
            blocks += [Paragraph("[Hidden slide]")] * (not is_true(slide.root.get("show", "1")))
            blocks += _content(shapes)
            # What many slides show alike is given once, on the first of them.
            for label, text in _recurring(slide, shapes, templates):
                blocks += [Paragraph(aside(label, text))] * (bool(text) and text not in repeated)
                repeated[text] = None
            blocks += [*_speaker_notes(slide), *_comments(slide, authors)]
        is_empty &= not blocks
        # Text that looks like a page mark has its bracket escaped.
        pages += [f"[Page {number}]", _PAGE_MARK.sub(r"\\\g<0>", write_blocks(blocks))]
    return "" if is_empty else "\n\n".join(filter(None, pages))


def _content(shapes: list[Shape]) -> Iterator[Block]:
    for shape in shapes:
        if shape.role in TITLES and (title := lines_of(shape.box.blocks)):
            yield Paragraph(title, "heading", 2)
    boxes = [shape.box for shape in shapes if shape.role not in (*TITLES, *MARGINS, "picture")]
    # A picture often lies behind other shapes, where it would hide the gaps between them.
    for box in in_reading_order(boxes) + [shape.box for shape in shapes if shape.role == "picture"]:
        yield from box.blocks
        yield Paragraph("")  # The list in the next box is another list.


def _recurring(slide: Part, shapes: list[Shape], templates: set[Part]) -> Iterator[tuple[str, str]]:
    """The slide's footers, and the text of its layout and master, unless those are among `templates`."""
    yield from (("Slide footer", lines_of(shape.box.blocks)) for shape in shapes if shape.role in MARGINS)
    shown = [slide]
    for kind in ("slideLayout", "slideMaster"):
        shown = [
            each
            for part in shown
            if is_true(part.root.get("showMasterSp", "1"))
            for each in part.all_related(kind)[:1]
        ]
        for template in set(shown) - templates:
            templates.add(template)
            fixed = (shape for shape in shapes_of(template) if not shape.role)
            yield from (("Slide background", lines_of(shape.box.blocks)) for shape in fixed)


def _speaker_notes(slide: Part) -> Iterator[Block]:
    shapes = [shape for notes in slide.all_related("notesSlide") for shape in shapes_of(notes)]
    said = (block for shape in shapes if shape.role not in MARGINS for block in shape.box.blocks)
    if text := lines_of(said):
        yield Paragraph(f"Speaker notes: {text}", "quote")


def _comments(slide: Part, authors: dict[str | None, str]) -> Iterator[Block]:
    for part in slide.all_related("comments"):
        for entry in part.root.iter():
            if entry.tag in ("cm", "reply"):
                yield Paragraph(comment(authors.get(entry.get("authorId"), ""), _comment_text(part, entry)))


def _comment_text(part: Part, entry: Element) -> str:
    rich = lines_of(block for body in entry.findall("txBody") for block in drawing_blocks(part, body))
    return rich or write_text(entry.findtext("text", ""))


def with_page_blocks(document: Document) -> Document:
    marks = _PAGE_MARK.finditer(document.markdown)
    pages = [
        core.Block("page", *mark.span(), anchors=(f"page={mark[1]}",), title=f"Page {mark[1]}")
        for mark in marks
    ]
    return replace(document, blocks=sorted(document.blocks + pages, key=attrgetter("start")))
