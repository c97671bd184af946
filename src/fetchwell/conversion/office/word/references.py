"""What one place in a Word file says about another: notes, comments, and links to bookmarks."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import count
from urllib.parse import quote
from xml.etree.ElementTree import Element

from fetchwell.conversion.office.blocks import Block, Paragraph, comment, lines_of
from fetchwell.conversion.office.numerals import numeral
from fetchwell.conversion.office.package import Part, find, integer, is_true, value_of
from fetchwell.conversion.writing.escape import SLOT
from fetchwell.core.markup import Slugs, without_link_targets

_MAX_SUBJECT_RUNS = 100
_LINK_TO_BOOKMARK = re.compile(r"\]\(#([\w%.~-]+)\)")
_BOOKMARK_IN_CODE = re.compile(r'\\l\s+"([^"]+)"')


class References:
    def __init__(self, main: Part, read: Callable[[Part, Element], list[Block]]) -> None:
        self.texts: list[str] = []
        """The text of each run so far, from which a comment's subject is taken."""
        self._read = read
        self._has_links = main.package.links.targets
        self._unread = {
            (kind, entry.get("id", "")): (part, entry)
            for kind in ("footnote", "endnote", "comment")
            for part in main.all_related(f"{kind}s")
            for entry in part.root.findall(kind)
        }
        section = find(main.root, "body/sectPr")
        self._counts = {
            kind: count(integer(value_of(section, f"{kind}Pr/numStart"), 1))
            for kind in ("footnote", "endnote")
        }
        # Two notes must not share a mark, so endnotes get figures only where there are no footnotes.
        has_footnotes = main.root.find(".//footnoteReference") is not None
        has_figures = value_of(section, "endnotePr/numFmt") == "decimal" and not has_footnotes
        self._systems = {"footnote": "decimal", "endnote": "decimal" if has_figures else "lowerRoman"}
        self._marks: dict[tuple[str, str], str] = {}
        self._cited: list[tuple[str, Part, Element]] = []
        self._subjects: dict[str, list[int]] = {}
        self._slugs = Slugs()
        self._headings: dict[str, str] = {}
        codes = "".join(code.text or "" for code in main.root.iter("instrText"))
        self._linked = {link.get("anchor") for link in main.root.iter("hyperlink")}
        self._linked.update(_BOOKMARK_IN_CODE.findall(codes))

    def note_mark(self, reference: Element) -> str:
        kind = reference.tag.removesuffix("Reference")
        key = kind, reference.get("id", "")
        if note := self._unread.pop(key, None):
            # A note with a mark of the author's own, such as an asterisk, takes no number from the others.
            if is_true(reference.get("customMarkFollows")):
                label = f"note{len(self._cited) + 1}"
            else:
                label = numeral(next(self._counts[kind]), self._systems[kind])
            self._marks[key] = f"[^{label}]"
            self._cited.append((self._marks[key], *note))
        return self._marks.get(key, "")

    def notes(self) -> Iterator[Block]:
        """Those that the text has cited."""
        for mark, part, note in self._cited:
            yield Paragraph(f"{mark}: {lines_of(self._read(part, note))}".rstrip())

    def mark_subject(self, id: str) -> None:
        """The text that a comment is about starts or ends here."""
        self._subjects.setdefault(id, []).append(len(self.texts))

    def comment(self, id: str) -> list[str]:
        if not (found := self._unread.pop(("comment", id), None)):
            return []
        start, end, *_ = [*self._subjects.get(id, []), len(self.texts), len(self.texts)]
        runs = self.texts[start : min(end, start + _MAX_SUBJECT_RUNS)]
        subject = "".join(text for text in runs if SLOT not in text)
        text = comment(found[1].get("author", ""), lines_of(self._read(*found)), subject)
        return [text] if text else []

    def link_to(self, bookmark: str) -> str:
        return f"#{quote(bookmark, safe='')}" if self._has_links and bookmark else ""

    def note_heading(self, markdown: str, bookmarks: list[str]) -> None:
        slug = self._slugs.take(without_link_targets(markdown).replace("\n", " "))
        self._headings |= dict.fromkeys((quote(name, safe="") for name in bookmarks), slug)

    def anchors(self, bookmarks: list[str]) -> str:
        """For a paragraph that is not a heading, and so has no anchor of its own."""
        linked = (self.link_to(name)[1:] for name in bookmarks if name in self._linked)
        return "".join(f'<a id="{name}"></a>' for name in linked if name)

    def with_links_to_headings(self, markdown: str) -> str:
        """A link may come before the heading that it leads to, so this is done last."""
        return _LINK_TO_BOOKMARK.sub(lambda link: f"](#{self._headings.get(link[1], link[1])})", markdown)
