"""Reads what one paragraph of a Word file holds.

An element that is not known here is entered, and not passed over, so a new kind of wrapper loses no text.
"""

from __future__ import annotations

from typing import Protocol
from xml.etree.ElementTree import Element

from fetchwell.conversion.office.blocks import PAGE_NUMBER, Block, Paragraph
from fetchwell.conversion.office.drawings import drawing_blocks, picture
from fetchwell.conversion.office.equations import equation
from fetchwell.conversion.office.inline import PLAIN, Span, Style, markup
from fetchwell.conversion.office.package import Part, integer, text_of
from fetchwell.conversion.office.symbols import as_drawn, symbol
from fetchwell.conversion.office.word.fields import PAGE_NUMBERS, Field
from fetchwell.conversion.office.word.references import References
from fetchwell.conversion.office.word.styles import Properties, Styles

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_DELETED, _INSERTED = ("del", "moveFrom"), ("ins", "moveTo")
_DRAWINGS = ("drawing", "pict", "object", "contentPart")
_DATE_BLOCKS = ("dayShort", "dayLong", "monthShort", "monthLong", "yearShort", "yearLong")
_NOTHING_SHOWN = ("pPr", "rPr", "sdtPr", "sdtEndPr", "rubyPr")


class Story(Protocol):
    """The text that a paragraph is in: the body, the footnotes, a header, and so on."""

    part: Part
    styles: Styles
    references: References
    is_on_every_page: bool

    def blocks(self, parent: Element) -> list[Block]: ...


class Runs:
    def __init__(self, story: Story, paragraph: Properties) -> None:
        self.spans: list[Span] = []
        self.before: list[Block] = []
        self.after: list[Block] = []
        """Text boxes and charts go before or after the paragraph, so that they do not cut a sentence."""
        self.comments: list[str] = []
        self.bookmarks: list[str] = []
        self.fonts: set[str] = set()
        self._story = story
        self._part = story.part
        self._paragraph = paragraph
        self._fields: list[Field] = []

    def read(self, parent: Element, is_deleted: bool = False) -> None:
        for child in parent:
            tag, start = child.tag, len(self.spans)
            if tag == "r":
                self._run(child, is_deleted)
            elif tag in ("oMath", "oMathPara"):
                self._equations(child, is_deleted)
            elif tag == "bookmarkStart":
                self.bookmarks.append(child.get("name", ""))
            elif tag in ("commentRangeStart", "commentRangeEnd"):
                self._story.references.mark_subject(child.get("id", ""))
            elif tag not in _NOTHING_SHOWN:
                self._part.omissions.has_tracked_changes |= tag in _DELETED or tag in _INSERTED
                self.read(child, is_deleted or tag in _DELETED)
                self._end_wrapper(child, start)

    def _equations(self, element: Element, is_deleted: bool) -> None:
        displayed = element.tag == "oMathPara"
        for each in element.iter("oMath") if displayed else [element]:
            text = equation(each, self._part.omissions, displayed=displayed)
            self.spans.append(Span(f"\n{text}\n" if displayed else text, Style(struck=is_deleted)))

    def _end_wrapper(self, wrapper: Element, start: int) -> None:
        if wrapper.tag == "hyperlink":
            anchor = wrapper.get("anchor")
            self._link(start, self._part.address(wrapper.get("r:id")) + (f"#{anchor}" if anchor else ""))
        elif wrapper.tag == "fldSimple":
            self._end_field(Field(start, code=[wrapper.get("instr", "")]), self._paragraph, PLAIN)
        elif wrapper.tag == "subDoc":
            self._part.omissions.not_shown["linked document"] += 1

    def _link(self, start: int, address: str) -> None:
        is_bookmark = address.startswith("#")
        if link := self._story.references.link_to(address[1:]) if is_bookmark else self._part.link(address):
            self.spans[start:] = [Span(text, style._replace(link=link)) for text, style in self.spans[start:]]

    def _run(self, run: Element, is_deleted: bool) -> None:
        properties = self._story.styles.of_run(run.find("rPr"), self._paragraph)
        get = properties.get
        if get("vanish"):
            if text_of(run).strip():
                self._part.omissions.hidden["text that is marked as hidden"] = None
            for marker in run.findall("fldChar"):
                self._field_marker(marker, properties, PLAIN)
            return
        is_struck = is_deleted or bool(get("strike") or get("dstrike"))
        self._run_content(
            run, properties, Style("", is_struck, bool(get("b")), bool(get("i")), get("vertAlign", ""))
        )

    def _run_content(self, parent: Element, properties: Properties, style: Style) -> None:
        omissions = self._part.omissions
        for child in parent:
            tag = child.tag
            if tag in ("t", "delText"):
                text = (child.text or "").replace("\n", " ")
                self.fonts.add(font := properties.get("font", ""))
                self._add(as_drawn(text, font, omissions), style)
            elif tag in _NOTHING_SHOWN:
                continue
            elif tag in _CHARACTERS:
                self._add(_CHARACTERS[tag], style._replace(position=""))
            elif tag == "sym":
                self._add(
                    symbol(integer(child.get("char"), base=16), child.get("font", ""), omissions), style
                )
            elif tag == "fldChar":
                self._field_marker(child, properties, style)
            elif tag in ("instrText", "delInstrText") and self._fields:
                self._fields[-1].code.append(child.text or "")
            elif tag in _DRAWINGS:
                self._drawing(child, style)
            else:
                self._other_content(child, properties, style)

    def _other_content(self, element: Element, properties: Properties, style: Style) -> None:
        tag, references = element.tag, self._story.references
        if tag in ("footnoteReference", "endnoteReference"):
            self._add(markup(references.note_mark(element)), style._replace(position=""))
        elif tag == "commentReference":
            self.comments += references.comment(element.get("id", ""))
        elif tag == "ruby":
            for base in element.findall("rubyBase"):
                self.read(base, style.struck)
            self._add("".join(f"({text_of(reading)})" for reading in element.findall("rt")), style)
        else:
            self._part.omissions.not_shown["field that Word computes"] += tag in _DATE_BLOCKS
            self._run_content(element, properties, style)

    def _add(self, text: str, style: Style) -> None:
        # The result of a field that stands in another field's code is part of that code.
        if len(self._fields) > 1 and not self._fields[-2].has_result:
            self._fields[-2].code.append(text)
        else:
            self.spans.append(Span(text, style))
            self._story.references.texts.append(text)

    def _drawing(self, drawing: Element, style: Style) -> None:
        blocks = drawing_blocks(self._part, drawing, self._story.blocks)
        is_inline = drawing.tag == "object" or drawing.find("inline") is not None
        if is_inline and len(blocks) == 1 and isinstance(blocks[0], Paragraph) and blocks[0].kind == "text":
            self.spans.append(Span(f" {markup(blocks[0].text)} ", Style(struck=style.struck)))
        elif blocks:
            (self.after if any(span.text.strip() for span in self.spans) else self.before).extend(blocks)
        elif description := picture(self._part, drawing):
            self.spans.append(Span(f" {markup(description)} ", Style(struck=style.struck)))

    def _field_marker(self, marker: Element, properties: Properties, style: Style) -> None:
        kind = marker.get("fldCharType")
        if kind == "begin":
            self._fields.append(Field(len(self.spans), marker.find("ffData")))
        elif self._fields and kind == "separate":
            self._fields[-1].has_result = True
        elif self._fields and kind == "end":
            self._end_field(self._fields.pop(), properties, style)

    def _end_field(self, field: Field, properties: Properties, style: Style) -> None:
        self._part.package.count_text(len(self.spans) - field.start)
        if field.name in PAGE_NUMBERS and self._story.is_on_every_page:
            self.spans[field.start :] = [Span(PAGE_NUMBER, style)]
        elif any(span.text.strip() for span in self.spans[field.start :]):
            self._link(field.start, field.address())
        elif not properties.get("vanish"):
            self._add(field.text(properties.get("font", ""), self._part.omissions), style)
