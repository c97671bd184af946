"""Makes up for what anydoc does to an OpenDocument file, and reports what it silently leaves out."""

from __future__ import annotations

import re

from fetchwell.conversion.office.archive import Parts
from fetchwell.conversion.office.omissions import Omissions, listed
from fetchwell.conversion.office.open_shapes import count_text_shapes
from fetchwell.core.errors import Note

_PASSED_OVER = {
    "comment": re.compile(rb"<office(?:ooo)?:annotation[ >]"),
    "form control": re.compile(rb"<draw:control |<field:fieldmark "),
    "embedded object": re.compile(rb"<draw:object-ole "),
    "tracked deletion": re.compile(rb"<text:deletion[ >]"),
}
_HIDDEN = {
    "slides": b' presentation:visibility="hidden"',
    "text that is marked as hidden": b' text:display="none"',
}
_MARGIN = re.compile(rb"<style:(header|footer)(?:-left|-first)?>(.*?)(?:</style:\1|\Z)", re.DOTALL)
# A field, such as the page's number or the sheet's name, holds a sample of its value.
_TYPED_TEXT = re.compile(
    rb"(?:<text:(?:p|h|span|text-input)(?: [^<>]*)?>|<text:(?:s|tab)/>)(?!Page )[^<]*?[^\s<(),/-]"
)
_COMMENT = re.compile(rb"<office:annotation(?: [^<>]*)?(?<!/)>(.*?)(?:</office:annotation>|\Z)", re.DOTALL)
_AUTHOR_OR_TAG = re.compile(rb"<(?:dc|meta):[^<>]*>[^<]*|<[^<>]*>")


def label_comments(parts: Parts) -> None:
    """In a text document, anydoc would run a comment into the sentence that it is about."""
    if b"opendocument.text" in parts.get("mimetype", b"") and "content.xml" in parts:
        parts["content.xml"] = _COMMENT.sub(_labelled, parts["content.xml"])


def _labelled(comment: re.Match[bytes]) -> bytes:
    words = _AUTHOR_OR_TAG.sub(b"", comment[1].replace(b"</text:p>", b" "))
    return b" (Comment: %b) " % words.strip()


def hidden_notes(parts: Parts) -> list[Note]:
    # A field that only sets a variable has the same attribute, so only the styles are searched.
    styles = parts.get("content.xml", b"").partition(b"<office:body>")[0]
    kinds = [kind for kind, attribute in _HIDDEN.items() if attribute in styles]
    return listed("hidden_content", "The file hides some content, which is shown here with the rest:", kinds)


def omissions_of(parts: Parts) -> Omissions:
    omissions = Omissions()
    for kind, pattern in _PASSED_OVER.items():
        omissions.not_shown[kind] = len(pattern.findall(parts.get("content.xml", b"")))
    omissions.not_shown["chart"] = sum(b"<office:chart>" in part for part in parts.values())
    if b"opendocument.spreadsheet" in parts.get("mimetype", b""):
        omissions.not_shown["text box"] = count_text_shapes(parts.get("content.xml", b""))
    for kind, content in _MARGIN.findall(parts.get("styles.xml", b"")):
        omissions.not_shown[f"page {kind.decode()}"] += bool(_TYPED_TEXT.search(content))
    return omissions
