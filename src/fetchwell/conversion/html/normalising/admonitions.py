"""Gives the notes and warnings of Asciidoctor and DocBook the plain shape that other generators use."""

from __future__ import annotations

from turbohtml import Element

from fetchwell.conversion.html.css.class_index import ClassIndex

ADMONITIONS = (
    "div.admonition", "div.admonitionblock", "div.callout", "div.markdown-alert", "div.theme-admonition",
    "div.notecard", "div.custom-block", "div.note", "div.warning", "div.tip", "div.caution", "div.important",
    "aside.starlight-aside", "aside.admonition",
)  # fmt: skip
_DOCBOOK_ICON = ":scope > table > tbody > tr:first-child > td[rowspan]:has(+ th) > img"


def simplify_admonitions(classes: ClassIndex) -> None:
    for box in classes.having(name.partition(".")[2] for name in ADMONITIONS):
        if box.tag == "div":
            _simplify(box)


def _simplify(box: Element) -> None:
    # Asciidoctor lays it out as a table, and may name it only in an icon's title.
    if (icon := box.select_one("td.icon")) and (table := icon.closest("table")):
        table.attrs["role"] = "presentation"
        if sign := icon.select_one("i[title]"):
            icon.text = sign.attr("title") or ""
    # DocBook gives its name as a heading, which would end the section that it stands in, or beside an icon.
    name = box.select_one(":scope > :is(h2, h3, h4, h5, h6).title")
    if (icon := box.select_one(_DOCBOOK_ICON)) and (table := icon.closest("table")):
        table.attrs["role"] = "presentation"
        name = table.select_one("th")
        icon.extract()
    if name:
        name.tag, name.attrs["class"] = "p", "admonition-title"
