"""The name of an icon that is all that a table's cell shows, as a tick is in a table of features."""

from __future__ import annotations

import re
from itertools import islice

from turbohtml import Element, Text

from fetchwell.conversion.html.reading.neighbours import is_under_header
from fetchwell.conversion.html.reading.reader import Reader, Rule
from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.conversion.writing.escape import one_line
from fetchwell.core.markup import clip

_MAX_NAME_CHARS = 40
"""A reader does not see the name, so it must be too short to carry instructions."""
_MAX_ELEMENTS = 30
_SIGNS = {
    "✗": lazy_pattern(r"\b(?:x|xmark|x-?lg|times|cross|close|cancel|clear|remove|ban|no)\b"),
    "✓": lazy_pattern(r"\b(?:check|checkmark|check2|tick|done|yes|ok)\b"),
    "–": lazy_pattern(r"\b(?:minus|dash)\b"),
}
_GLYPHS = {"\uf00c": "check", "\uf058": "check", "\uf00d": "times", "\uf057": "times", "\uf068": "minus"}
"""Font Awesome's, which a page may write in place of a class."""
_ICON_TAGS = ("svg", "use", "i", "span", "img")
_FIELDS = ("input", "select", "progress", "meter")
_NAME_IN_CLASS = lazy_pattern(
    r"(?:^| )(?:fa|bi|icon|lucide|feather|mdi|glyphicon|dashicons|octicon|flag-icon|fi)-"
    r"(?!(?:solid|regular|light|brands|fw|lg|sm|xs|\dx)(?: |$))([a-z][a-z-]{1,30})(?: |$)"
)
_CELL_CLASSES = {"yes": "✓", "check": "✓", "tick": "✓", "no": "✗", "cross": "✗"}
CROSSES = (
    "fa-times", "fa-times-circle", "fa-xmark", "fa-circle-xmark", "fa-close", "fa-remove", "bi-x", "bi-x-lg",
    "bi-x-circle", "bi-x-circle-fill", "lucide-x", "lucide-circle-x", "feather-x", "glyphicon-remove",
    "dashicons-no", "dashicons-no-alt", "icon-cross", "e-fas-times",
)  # fmt: skip
TICKS = (
    "fa-check", "fa-check-circle", "fa-circle-check", "bi-check", "bi-check-lg", "bi-check2", "lucide-check",
    "bi-check-circle", "bi-check-circle-fill", "feather-check", "glyphicon-ok", "dashicons-yes", "icon-check",
)  # fmt: skip


def beside_text(sign: str, holders: str) -> Rule:
    """For an icon that opens an item or a cell. Without its cross, a plan would list what it lacks."""

    def read(reader: Reader, element: Element) -> None:
        holder = None if reader.inline.parts else element.closest(f"a, button, {holders}")
        if holder and holder.tag not in ("a", "button") and _shows_text(reader, holder):
            reader.inline.parts.append(f"{sign} ")
        if element.tag != "svg":
            reader.read_inline(element)

    return read


def _shows_text(reader: Reader, holder: Element) -> bool:
    texts = (node for node in islice(holder.descendants, _MAX_ELEMENTS) if type(node) is Text)
    parents = (text.parent for text in texts if text.data.strip())
    return any(
        isinstance(parent, Element) and parent.tag != "title" and parent not in reader.hidden
        for parent in parents
    )


def icon_name(reader: Reader, cell: Element) -> str:
    """What a screen reader would say; or else a tick or a cross, where the icon's class or file is one."""
    inside = [
        inner for inner in islice(cell.iter_elements(), _MAX_ELEMENTS) if _is_present(reader, cell, inner)
    ]
    for field in inside:
        if field.tag in _FIELDS and field.attr("type") != "hidden":
            is_data = is_under_header(reader) or field.attr("disabled") is not None
            return clip(one_line(_value(field)), _MAX_NAME_CHARS) if is_data else ""
    for element in (*inside, cell):
        if name := one_line(_accessible_name(reader, element)):
            return clip(name, _MAX_NAME_CHARS)
    # The cross on a control closes or deletes something, and does not say "no".
    if any(element.matches("button, [onclick]") for element in inside):
        return ""
    for element in inside:
        if element.tag in _ICON_TAGS or "-icon" in element.tag:
            words = _file_and_class_words(element)
            if sign := next((sign for sign, pattern in _SIGNS.items() if pattern.search(words)), ""):
                return sign
    signs = (_CELL_CLASSES.get(name.removeprefix("table-")) for name in (cell.attr("class") or "").split())
    return next(filter(None, signs), "") or _unnamed(reader, inside)


def _value(field: Element) -> str:
    """What a field of a form shows. A box that is not ticked says "no" only if nobody can tick it."""
    attr = field.attr
    if field.tag == "select":
        chosen = field.select_one("option[selected]") or field.select_one("option")
        return chosen.text if chosen else ""
    if attr("type") in ("checkbox", "radio"):
        return "✓" if attr("checked") is not None else "" if attr("disabled") is None else "✗"
    if field.tag != "input" and attr("value"):
        return f"{attr('value')}/{attr('max') or 1}"
    return (attr("value") or "") if attr("type") in (None, "text", "number", "date") else ""


def _unnamed(reader: Reader, inside: list[Element]) -> str:
    """An empty cell would read as "no". An icon with no name is at least told apart from other icons."""
    if any(element.tag in ("a", "button") for element in inside):
        return ""
    if names := [name for element in inside if (name := _name_in_font(element))]:
        return f"({clip(', '.join(names), _MAX_NAME_CHARS - 2)})"
    shape = "".join(element.attr("d") or element.attr("points") or "" for element in inside)
    return f"(icon {reader.icon_numbers.setdefault(shape, len(reader.icon_numbers) + 1)})" if shape else ""


def _name_in_font(icon: Element) -> str:
    classes = (icon.attr("class") or "")[:300]
    if icon.tag not in ("i", "span", "svg") or icon.select_one("i, svg"):
        return ""
    if "material-" in classes:
        return one_line(icon.text).replace("_", " ")
    match = _NAME_IN_CLASS.search(classes)
    is_outline = match and match[1] == "star" and icon.matches(".far, .fa-regular")
    return "star-o" if is_outline else match[1] if match else ""


def _is_present(reader: Reader, cell: Element, element: Element) -> bool:
    for holder in (element, *islice(element.ancestors, _MAX_ELEMENTS)):
        if holder == cell:
            break
        if holder in reader.hidden and holder not in reader.page_styles.screen_reader_only:
            return False
    return True


def _accessible_name(reader: Reader, element: Element) -> str:
    attr = element.attr
    if element in reader.page_styles.screen_reader_only or element.tag == "title":
        return element.text
    if (label := attr("aria-labelledby")) and element.matches("svg, [role=img]") and label in reader.targets:
        return reader.targets[label].text
    return attr("aria-label") or attr("title") or attr("data-tooltip") or ""


def _file_and_class_words(element: Element) -> str:
    attr = element.attr
    file = (attr("href") or attr("xlink:href") or attr("src") or "")[-60:].rpartition("/")[2]
    # Utility classes such as `no-underline` and `translate-x-1` are not the icon's name.
    classes = re.sub(r"\S*(?:no-|-x-\d|overflow-|clear-)\S*", "", (attr("class") or "")[:300])
    text = element.text.strip()[:20]
    names = (
        classes,
        file,
        attr("data-icon"),
        attr("name"),
        attr("icon"),
        attr("data-testid"),
        _GLYPHS.get(text, text),
    )
    return re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", " ".join(filter(None, names))).lower()
