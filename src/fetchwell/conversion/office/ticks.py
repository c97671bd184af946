"""Writes the ticks of a checklist into OpenDocument and EPUB files. anydoc would make every item alike."""

from __future__ import annotations

import html
import re

from fetchwell.conversion.office.archive import Parts
from fetchwell.conversion.office.symbols import bullet_label

_CHECKBOX = re.compile(rb'<input (?=[^<>]*type="checkbox")[^<>]*>')
_LIST_STYLE = re.compile(
    rb'<text:list-style style:name="([^"<>]+)"[^<>]*>(.*?)(?:</text:list-style>|\Z)', re.DOTALL
)
_BULLET = re.compile(
    rb'<text:list-level-style-bullet text:level="(\d\d?)"[^<>]* text:bullet-char="([^"<>]{1,9})"'
)
_LIST_TAG = re.compile(
    rb"<(/?)text:list(?: [^<>]*)?(?<!/)>|<text:list-item(?: [^<>]*)?>\s*<text:p(?: [^<>]*)?(?<!/)>"
)
_STYLE_NAME = re.compile(rb'text:style-name="([^"]*)"')


def write_ticks(parts: Parts) -> None:
    for name, part in parts.items():
        if name.endswith((".xhtml", ".html", ".htm")):
            parts[name] = _CHECKBOX.sub(lambda box: ("☒ " if b" checked" in box[0] else "☐ ").encode(), part)
    labels = {
        (style, int(level)): html.escape(f"{label} ").encode()
        for name in ("styles.xml", "content.xml")
        for style, levels in _LIST_STYLE.findall(parts.get(name, b""))
        for level, bullet in _BULLET.findall(levels)
        if (label := bullet_label(html.unescape(bullet.decode(errors="replace")), ""))
    }
    if labels and "content.xml" in parts:
        parts["content.xml"] = _with_labels(parts["content.xml"], labels)


def _with_labels(content: bytes, labels: dict[tuple[bytes, int], bytes]) -> bytes:
    styles = [b""]  # A list that names no style has that of the list around it.

    def labelled(tag: re.Match[bytes]) -> bytes:
        if tag[1] is None:
            return tag[0] + labels.get((styles[-1], len(styles) - 1), b"")
        if not tag[1]:
            styles.append(name[1] if (name := _STYLE_NAME.search(tag[0])) else styles[-1])
        elif len(styles) > 1:
            styles.pop()
        return tag[0]

    return _LIST_TAG.sub(labelled, content)
