"""Gathers one block's text and inline markup. marks.py writes them as Markdown, if the block is returned."""

from __future__ import annotations

from itertools import repeat

from fetchwell.conversion.html.writing.layout import Source
from fetchwell.conversion.html.writing.marks import LINK_END, fill
from fetchwell.conversion.writing.escape import LINE_BREAK, SLOT, code_span, one_line
from fetchwell.conversion.writing.urls import Links

Span = tuple[str, str, int, int]
"""A link or an emphasis that is still open: its opener and closer, and its first part and mark."""

_LONGEST_JOINED_CODE = 1000
"""Joining without end would take quadratic time."""


class Inline:
    def __init__(self, links: Links) -> None:
        self._links = links
        self.parts: list[str] = []
        """Text, with a SLOT for each of the marks."""
        self.spans: list[Span] = []
        self.in_link = False
        self._marks: list[str] = []
        self._verbatim: dict[str, str] = {}
        """The text of each mark that has its own, as a code span does."""
        self._link_chars = 0
        self._has_fragile_emphasis = False

    def add_mark(self, markdown: str) -> None:
        self.parts.append(SLOT)
        self._marks.append(markdown)

    def add_verbatim(self, markdown: str, text: str) -> None:
        self.parts.append(SLOT)
        self._marks.append(markdown)
        self._verbatim[markdown] = text
        if self.in_link:
            self._link_chars += len(text)

    def add_code(self, code: str) -> None:
        # Two spans that touch would parse as one with backticks inside.
        if self._marks and (last := self._marks[-1])[:1] == "`" and self._ends_in_mark():
            if len(last) < _LONGEST_JOINED_CODE:
                code = self._verbatim[last] + code
                del self.parts[-1], self._marks[-1]
            else:
                self.parts.append(" ")
        self.add_verbatim(code_span(code), code)

    def add_break(self) -> None:
        self.add_verbatim(LINE_BREAK, " ")

    @property
    def ends_in_break(self) -> bool:
        if self._marks and self._marks[-1] == LINE_BREAK:
            for part in reversed(self.parts):
                if part.strip():
                    return part == SLOT
        return False

    def is_open(self, delimiter: str) -> bool:
        return bool(self.spans) and any(span[0] == delimiter for span in self.spans)

    def last_verbatim(self) -> str:
        """The text of the latest mark, if it has text of its own."""
        return self._verbatim.get(self._marks[-1], "") if self._marks else ""

    def _ends_in_mark(self) -> bool:
        started = self.spans[-1][2] if self.spans else 0
        return len(self.parts) > started and self.parts[-1] == SLOT

    def open(self, delimiter: str) -> None:
        self.spans.append((delimiter, delimiter, len(self.parts), len(self._marks)))

    def open_link(self, reference: str | None) -> None:
        """With no reference it is not written as a link, but its text still counts as a link's."""
        opener, closer = ("", LINK_END) if reference is None else ("[", LINK_END + reference)
        self.spans.append((opener, closer, len(self.parts), len(self._marks)))
        self.in_link = True

    def close(self) -> None:
        """Puts the innermost span's marks around what it holds, and its outer spaces outside them."""
        opener, closer, start, first_mark = self.spans.pop()
        parts = self.parts
        inner = parts[start] if len(parts) == start + 1 else "".join(parts[start:])
        core = inner.strip()
        if opener != closer:
            self.in_link = False
            self._link_chars += len(" ".join(core.split()) if "\n" in core else core)
        elif core:
            after_space = not start or parts[start - 1][-1:] == " "
            if SLOT in core or not (after_space and core[0].isalnum() and core[-1].isalnum()):
                self._has_fragile_emphasis = True
        if opener and core:
            marked = f"{SLOT}{core}{SLOT}"
            del parts[start + 1 :]
            parts[start] = marked if core == inner else inner.replace(core, marked, 1)
            self._marks.insert(first_mark, opener)
            self._marks.append(closer)

    def take(self) -> tuple[Source, str, int]:
        """Ends the block. Returns what it is written from, its plain text, and how much lies in links."""
        if self.spans:
            self._suspend_spans()
        parts, marks = self.parts, self._marks
        # Most text has only single spaces and newlines between its words, and need not be split.
        text = plain = "".join(parts).strip().replace("\n", " ")
        parts.clear()
        if marks:
            plain = text.replace(SLOT, "")
        if "  " in text or not plain.isprintable():
            text = one_line(text)
            plain = text.replace(SLOT, "")
        link_chars, self._link_chars = self._link_chars, 0
        if not marks:
            return None, plain, link_chars
        source = (text, self._links, self._has_fragile_emphasis, *marks)
        if verbatim := self._verbatim:
            plain = one_line(fill(text, [*map(verbatim.get, marks, repeat(""))]))
            verbatim.clear()
        else:
            plain = one_line(plain) if "  " in plain else plain.strip()
        marks.clear()
        self._has_fragile_emphasis = False
        return source, plain, link_chars

    def _suspend_spans(self) -> None:
        """Spans go on into the next block, but a link around many blocks is written only once."""
        resumed: list[Span] = []
        in_link = self.in_link
        while self.spans:
            opener, closer, _, _ = self.spans[-1]
            if opener == closer:
                self.close()
            elif self._verbatim or "".join(self.parts).strip(f"{SLOT} \t\n"):
                self.close()
                opener = ""
            else:
                self.spans.pop()
            resumed.insert(0, (opener, closer, 0, 0))
        self.spans += resumed
        self.in_link = in_link
