"""Changes to the tree before it is read, for markup whose meaning lies in more than one element.

Each leaves alone a tree that it has already repaired, since recovery reads a page more than once.
"""

from __future__ import annotations

import re

from turbohtml import Element, Node, Text

from fetchwell.conversion.html.patterns import lazy_pattern
from fetchwell.conversion.html.tree.classes import ClassIndex
from fetchwell.conversion.html.tree.gutters import remove_gutter_beside
from fetchwell.conversion.html.tree.late_loading import restore_from
from fetchwell.conversion.html.tree.outlines import nest_lists
from fetchwell.conversion.html.tree.search import select_in_page
from fetchwell.conversion.html.tree.tabs import label_panels
from fetchwell.core.budget import spend

_SIDE_NOTES = ("ltx_role_footnote", "sidenote")
_NOTE_MARKS = ".ltx_note_mark, .ltx_tag_note, .ltx_note_type"
_TYPESETTERS = ("mathjax", "katex", "auto-render")
_TEX = lazy_pattern(
    r"(\\\((?:(?!\\\().){1,2000}?\\\)|\\\[(?:(?!\\\[).){1,2000}?\\\]|\$\$[^$]{1,2000}\$\$"
    r"|\$(?![\s\d])(?=[^$]{0,300}[\\^_])[^$]{1,300}(?<!\s)\$)",
    re.DOTALL,
)


def repair(root: Element, classes: ClassIndex) -> None:
    for element in classes.having(["__cf_email__"]):
        if address := unscrambled(element.attr("data-cfemail") or ""):
            element.replace_with(Text(address))
    if not classes.names.isdisjoint(_SIDE_NOTES):
        _move_side_notes(root)
    for line in classes.having(["de1"]):
        # GeSHi numbers its lines with a list, and may put no `pre` around it.
        if (
            line.matches("ol > li > div")
            and (listing := line.closest("ol"))
            and not listing.has_class("linenums")
        ):
            listing.attrs["class"] = f"{listing.attr('class') or ''} linenums"
    label_panels(root, classes)
    nest_lists(root, classes)
    top = root.closest("html") or root
    blocks, noscripts, scripts = (select_in_page(top, tag) for tag in ("pre", "noscript", "script"))
    for block in blocks:
        remove_gutter_beside(block)
    for noscript in noscripts:
        restore_from(noscript)
    script_names = " ".join([script.attr("src") or script.attr("type") or "" for script in scripts]).lower()
    if any(name in script_names for name in _TYPESETTERS):
        _mark_tex(root)


def unscrambled(digits: str) -> str:
    """Cloudflare hides whatever looks like an e-mail address, as hex bytes XORed with the first of them."""
    try:
        key, *scrambled = bytes.fromhex(digits)
    except ValueError:
        return ""
    return bytes(byte ^ key for byte in scrambled).decode(errors="replace").replace("\0", "")


def _move_side_notes(root: Element) -> None:
    """A note that is written in the middle of its sentence becomes a footnote after its paragraph."""
    notes = root.select(", ".join(f"span.{name}" for name in _SIDE_NOTES))
    root.remove("label.sidenote-number")
    for number, note in reversed(list(enumerate(notes, 1))):
        paragraph = note.closest("table") or note.closest("p, h1, h2, h3, h4, h5, h6, li, figcaption, div")
        if paragraph is None or paragraph.parent is None:
            continue
        spend()
        anchor = note.attr("id") or f"side-note-{number}"
        mark = note.select_one(_NOTE_MARKS)
        label = mark.text.strip() if mark and mark.text.strip().isalnum() else str(number)
        note.remove(_NOTE_MARKS)
        body = Element("p", {"id": anchor})
        body.extend(list(note))
        note.replace_with(Element("a", {"href": f"#{anchor}", "role": "doc-noteref"}, [Text(label[:3])]))
        if paragraph.tag in ("li", "div"):
            paragraph.append(body)
        else:
            paragraph.insert_after(body)


def _mark_tex(root: Element) -> None:
    """MathJax and KaTeX find formulas in the page's text, by their delimiters."""
    for text in [node for node in root.descendants if type(node) is Text]:
        if "$" not in text.data and "\\" not in text.data:
            continue
        parent = text.parent
        verbatim = "pre, code, script, style, textarea, noscript, math, .math, .arithmatex"
        if isinstance(parent, Element) and not parent.closest(verbatim):
            spend()
            runs = _TEX.split(text.data)
            nodes: list[Node] = [Text(run) for run in runs]
            nodes[1::2] = (Element("span", {"class": "math"}, [node]) for node in nodes[1::2])
            text.replace_with(*nodes)
