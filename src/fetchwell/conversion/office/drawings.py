"""Reads what a shape or frame holds: text, a table, a chart, SmartArt, a picture or an embedded object."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from xml.etree.ElementTree import Element

from fetchwell.conversion.office.blocks import Block, Paragraph, aside, lines_of
from fetchwell.conversion.office.charts import chart_blocks
from fetchwell.conversion.office.inline import write_text
from fetchwell.conversion.office.metafiles import metafile_lines
from fetchwell.conversion.office.package import Part, integer, is_true, text_of
from fetchwell.conversion.office.shape_text import table_blocks, text_blocks
from fetchwell.conversion.writing.escape import SLOT
from fetchwell.core.budget import spend

_UNREAD = {"OLEObject": "embedded object", "oleObj": "embedded object", "contentPart": "handwriting"}
_UNREAD |= {"control": "ActiveX control", "videoFile": "video", "audioFile": "sound"}
# Pasted tables, diagrams and formulas are stored in these forms, so they usually have text.
_VECTOR_PICTURES = (".emf", ".wmf", ".emz", ".wmz", ".svg")
_SHAPES = ("drawing", "sp", "grpSp", "graphicFrame", "pic", "cxnSp")
TextBoxReader = Callable[[Element], list[Block]]


def is_hidden(part: Part, shape: Element) -> bool:
    """A hidden shape that has text is reported."""
    names = (name for child in shape for name in child if name.tag in ("cNvPr", "docPr"))
    hidden = any(is_true(name.get("hidden")) for name in names)
    if hidden and text_of(shape).strip():
        part.omissions.hidden["text in hidden shapes"] = None
    return hidden


def drawing_blocks(part: Part, element: Element, read_text_box: TextBoxReader | None = None) -> list[Block]:
    """`read_text_box` is for Word, whose text boxes hold its own kind of paragraph."""
    spend()
    tag = element.tag
    if tag == "txbxContent" and read_text_box:
        return read_text_box(element)
    if tag == "txBody":
        return text_blocks(part, element)
    if tag == "tbl":
        return table_blocks(part, element)
    if tag == "chart" and (chart := part.related(element.get("r:id"))):
        return chart_blocks(chart)
    if tag == "relIds" and (diagram := part.related(element.get("r:dm"))):
        return list(_diagram(diagram))
    if tag == "textpath" and (word_art := write_text(element.get("string", ""))):
        return [Paragraph(word_art)]
    if tag in ("blip", "svgBlip", "imagedata") and (text := _text_in_picture(part, element)):
        return [Paragraph(aside("Text in a picture", text))]
    if tag in _SHAPES and is_hidden(part, element):
        return []
    inside = [block for child in element for block in drawing_blocks(part, child, read_text_box)]
    if tag in _UNREAD:
        part.omissions.not_shown[_UNREAD[tag]] += 1
    if tag in ("OLEObject", "oleObj"):
        name = element.get("name") or element.get("ProgID") or element.get("progId")
        return [Paragraph(aside("Embedded object", write_text(name or "unnamed"))), *inside]
    return inside


def _text_in_picture(part: Part, element: Element) -> str:
    stored = part.related(element.get("r:embed") or element.get("r:id"))
    if not stored or not stored.member or not stored.name.endswith(_VECTOR_PICTURES):
        return ""
    texts = part.package.picture_texts
    if stored.name not in texts:
        part.omissions.not_shown["vector picture, whose text may be partly read"] += 1
        lines = metafile_lines(b"".join(stored.content())) if stored.name.endswith("mf") else []
        texts[stored.name] = write_text("\n".join(lines).replace(SLOT, ""))
    part.package.count_text(len(texts[stored.name]))
    return texts[stored.name]


def picture(part: Part, shape: Element) -> str:
    """Markdown for a shape with no text of its own: its description, and its address if it is on the web."""
    descriptions = (element.get("descr") or element.get("alt") for element in shape.iter())
    description = write_text(" ".join(next(filter(None, descriptions), "").split()))
    addresses = (part.address(blip.get("r:link") or blip.get("r:embed")) for blip in shape.iter("blip"))
    if (address := next(addresses, "")).startswith("http") and (target := part.link(address)):
        return "![" + description.replace("[", "(").replace("]", ")") + f"]({target})"
    return aside("Picture", description)


def _diagram(part: Part) -> Iterator[Block]:
    """SmartArt, as the outline from which it is drawn."""
    points = {point.get("modelId"): point for point in part.root.iter("pt")}
    children: defaultdict[str | None, list[str | None]] = defaultdict(list)
    for link in sorted(part.root.iter("cxn"), key=lambda link: integer(link.get("srcOrd"))):
        if link.get("type", "parOf") == "parOf":
            # The lines that lead to a point and on from it can have text too.
            children[link.get("srcId")] += map(link.get, ("parTransId", "destId", "sibTransId"))

    def outline(id: str | None, level: int) -> Iterator[Block]:
        if (point := points.pop(id, None)) is not None:
            if text := lines_of(block for body in point.findall("t") for block in text_blocks(part, body)):
                yield Paragraph(text, "item", level)
            for child in children[id]:
                yield from outline(child, level + 1)

    for id in sorted(points, key=lambda id: points[id].get("type") != "doc"):
        yield from outline(id, 0)
