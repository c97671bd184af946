"""Rewrites markup whose meaning lies in more than one element, before styles are computed."""

from __future__ import annotations

from turbohtml import Element, Text

from fetchwell.conversion.html.css.class_index import ClassIndex
from fetchwell.conversion.html.normalising.admonitions import simplify_admonitions
from fetchwell.conversion.html.normalising.code_tables import rewrite_code_tables
from fetchwell.conversion.html.normalising.flat_lists import nest_lists
from fetchwell.conversion.html.normalising.formulas import TEX_MARKS, mark_declared_tex, mark_delimited_tex
from fetchwell.conversion.html.normalising.gutters import remove_gutter_beside
from fetchwell.conversion.html.normalising.lazy_images import restore_from
from fetchwell.conversion.html.normalising.tabs import TAB_MARKS, label_panels
from fetchwell.conversion.html.search import select_in_page
from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.core.budget import spend

_TOP = lazy_pattern(r"top: ?(\d{1,9})")
_SIDE_NOTES = ("ltx_role_footnote", "sidenote")
_NOTE_MARKS = ".ltx_note_mark, .ltx_tag_note, .ltx_note_type"


def normalise(root: Element, classes: ClassIndex) -> None:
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
    # A search that names no tag visits every node, so tabs and formulas share this one.
    marked = root.select(f"{TAB_MARKS}, {TEX_MARKS}")
    label_panels(root, classes, marked)
    for element in marked:
        mark_declared_tex(element)
    nest_lists(root, classes)
    rewrite_code_tables(root, classes)
    simplify_admonitions(classes)
    _put_in_drawn_order(root, classes)
    # Of the children of a `switch`, a browser draws the first that it can.
    for drawing in select_in_page(root, "svg:has(text, foreignObject)"):
        drawing.remove("switch > * ~ *, [display=none], [visibility=hidden], [opacity='0']")
    top = root.closest("html") or root
    blocks, noscripts, scripts = (select_in_page(top, tag) for tag in ("pre", "noscript", "script"))
    for block in blocks:
        remove_gutter_beside(block)
    for noscript in noscripts:
        restore_from(noscript)
    mark_delimited_tex(root, scripts)


def _put_in_drawn_order(root: Element, classes: ClassIndex) -> None:
    # HTML 4 required a table's footer before its body, but a browser shows it last.
    for footer in select_in_page(root, "table > tfoot"):
        if isinstance(table := footer.parent, Element):
            table.append(footer)
    # The Monaco editor reuses the elements of its lines, so only their positions give their order.
    for editor in classes.having(["view-lines"]):
        editor.extend(sorted(editor.select(":scope > .view-line"), key=_top))


def _top(line: Element) -> int:
    return int(top[1]) if (top := _TOP.search(line.attr("style") or "")) else 0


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
