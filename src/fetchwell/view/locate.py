"""Turns a `section` option or a URL fragment into a region."""

from __future__ import annotations

import re
from bisect import bisect_left
from itertools import islice
from operator import attrgetter
from urllib.parse import unquote

from fetchwell.core.blocks import Block
from fetchwell.core.document import Document
from fetchwell.core.errors import Note
from fetchwell.view.contents import Contents, headings_at, tree_of, unread_notes
from fetchwell.view.data.lines import Lines
from fetchwell.view.data.tree import DataTree, child_pointer
from fetchwell.view.names import by_anchor, by_call, by_title, is_route, near_names, region_of
from fetchwell.view.region import Region, indexed

_PAGES = re.compile(r"\s*#?pages? ?[= ] ?(\d{1,9})(?: ?[-–] ?(\d{1,9}))?\s*(?:&.*)?", re.IGNORECASE)
_LINES = re.compile(r"L(\d{1,9})(?:C\d+)?(?:-L?(\d{1,9})(?:C\d+)?)?")
# A forge names a line of a diff by its file's anchor and `R10`, `L10-R12` or `_10_12`.
_LINE_OF_DIFF = re.compile(r"#?((?:diff-)?[0-9a-f]{40,64})(?:[LR]\d+(?:-[LR]\d+)?|_\d+_\d+)")

_NOTABLE_CHARS = 200
_NEAR_CHARS = 400
_OUTSIDE = Note(
    "outside_main_content", "This section lies outside the main content, so its offsets count in scope=full."
)


def page_range(section: str | None) -> tuple[int, int] | None:
    """The first and last page that `page=3` or `page=3-5` names."""
    match = _PAGES.fullmatch(section or "")
    return _span(match) if match else None


def is_line_range(name: str) -> bool:
    return bool(_LINES.fullmatch(name))


def locate(document: Document, section: str | None) -> Region:
    """The section, or else the whole document with a note."""
    # What follows :~: tells a browser what to highlight, and names no section.
    name = (section or "").partition(":~:")[0]
    if not name.strip("#! "):
        return Region.whole(document)
    if tree := tree_of(document):
        return _data_value(document, tree, name.removeprefix("#"))
    name = name.strip()
    if (line := _LINE_OF_DIFF.fullmatch(name)) and (file := by_anchor(document, line[1])):
        return file
    if region := _pages(document, name) or _named(document, name) or _lines(document, name):
        return region
    if name.lstrip("#").lower() in ("top", "/", "!/"):
        return Region.whole(document)
    if is_route(name):
        words = "The fragment is a route for the page's scripts, not a section."
        return Region.whole(document, Note("no_such_section", words))
    return _not_found(document, near_names(document.full or document, name))


def _named(document: Document, name: str) -> Region | None:
    for look in (by_anchor, by_call, by_title):
        if region := look(document, name):
            return _compared_with_full(region)
        if document.full and (wider := look(document.full, name)):
            return wider._replace(outside=True).with_note(_OUTSIDE)
    return None


def _compared_with_full(region: Region) -> Region:
    """Says what extraction took from a section of the main content."""
    document, full = region.document, region.document.full
    if not full:
        return region
    position = bisect_left(document.blocks, region.start, key=attrgetter("start"))
    wider = region_of(full, indexed(full, _kept_blocks)[position])
    if _is_bare_title(region) and not _is_bare_title(wider):
        return wider._replace(outside=True).with_note(_OUTSIDE)
    region = region._replace(full_span=(wider.start, wider.end))
    if (left_out := wider.chars - region.chars) > _NOTABLE_CHARS:
        words = f"{left_out:,} more characters here were judged not to be main content; scope=full has them."
        return region.with_note(Note("section_trimmed", words))
    return region


def _kept_blocks(full: Document) -> list[Block]:
    """In the order of the main content's blocks."""
    return [block for block in full.blocks if not block.dropped]


def _is_bare_title(region: Region) -> bool:
    text = region.document.markdown[region.start : region.end]
    return text.startswith("#") and "\n" not in text.strip()


def _pages(document: Document, name: str) -> Region | None:
    wanted = page_range(name)
    if not wanted or not (pages := indexed(document, Contents).pages):
        return None
    chosen = [page for page in pages if wanted[0] <= int(page.anchor.removeprefix("page=")) <= wanted[1]]
    if not chosen:
        words = f"There is no such page: the last is {pages[-1].anchor}."
        return Region.whole(document, Note("no_such_section", words))
    start, end = chosen[0].offset, chosen[-1].offset + chosen[-1].chars
    return Region(document, start, end, headings_at(document, start))


def _lines(document: Document, name: str) -> Region | None:
    """The lines that a code host's `L10-L20` names."""
    match = _LINES.fullmatch(name.removeprefix("#"))
    if not match or document.kind != "verbatim":
        return None
    first, last = _span(match)
    lines = indexed(document, Lines)
    start, end = lines.start_of(first), lines.start_of(last + 1)
    if start >= end:
        words = f"There is no such line: the last is L{lines.number_at(max(len(document.markdown) - 1, 0))}."
        return Region.whole(document, Note("no_such_section", words))
    note = Note("lines", f"These are the lines {lines.name(start, end)}, not the whole file.")
    return Region(document, start, end, notes=(note,))


def _data_value(document: Document, tree: DataTree, name: str) -> Region:
    pointer = name if name.startswith("/") else f"/{name}"
    value, missing = tree.resolve(pointer)
    # A $ref writes its pointer as a URL's fragment, with percent signs.
    if missing and "%" in pointer and not tree.resolve(unquote(pointer))[1]:
        return _data_value(document, tree, unquote(pointer))
    if not missing:
        return Region(document, value.start, value.end, notes=unread_notes(document), pointer=pointer)
    if region := _lines(document, name):
        return region
    import difflib

    keys = [member.key for member in islice(tree.members(value), 2_000) if len(member.key) < 200]
    # A key with slashes, such as an API's path, is easily given without its escapes.
    near = [key for key in keys if "/" in key and "/".join(missing).strip("/").startswith(key.strip("/"))]
    near = sorted(near, key=len, reverse=True)[:2] + difflib.get_close_matches(missing[0][:100], keys, 5)
    parent = pointer.rsplit("/", len(missing))[0]
    region = _not_found(document, [child_pointer(parent, key) for key in dict.fromkeys(near or keys[:5])])
    return region._replace(notes=region.notes + unread_notes(document))


def _not_found(document: Document, near: list[str]) -> Region:
    while len(", ".join(near)) > _NEAR_CHARS:
        near.pop()
    words = "No section has that name. Pass find=WORDS to search the text." + " Near matches:" * bool(near)
    return Region.whole(document, Note("no_such_section", words, ", ".join(near)))


def _span(match: re.Match[str]) -> tuple[int, int]:
    first, last = sorted((int(match[1]), int(match[2] or match[1])))
    return first, last
