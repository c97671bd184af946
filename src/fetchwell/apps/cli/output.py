"""What the CLI prints: content alone on stdout, and all that is said about it on stderr."""

from __future__ import annotations

import errno
import json
import re
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TextIO

import click

from fetchwell.core.errors import FetchwellError, Note
from fetchwell.core.results import Page
from fetchwell.tools import text as wording
from fetchwell.tools.vocabulary import EVERY_OPTION

if TYPE_CHECKING:
    from fetchwell.websearch.results import SearchResults

FAILED, USAGE, REDIRECTED = 1, 2, 3

# Control characters, and the marks that reorder a line. Tab and newline stay.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_HEADING = re.compile("#{1,6} ")


class Output:
    """Prints outcomes, and keeps the exit status that they come to."""

    def __init__(self, *, as_json: bool = False, as_agent: bool = False, many: bool = False) -> None:
        if as_json and as_agent:
            raise click.UsageError("--json and --agent exclude each other.")
        self.status = 0
        self._as_json = as_json
        self._as_agent = as_agent
        self._many = many
        self.vocabulary = EVERY_OPTION
        """What the MCP tool could be told to pass, which --agent follows."""

    def page(self, page: Page) -> None:
        if page.kind == "redirect":
            self.status = self.status or REDIRECTED
        if self._as_json:
            write_json(page.to_dict())
        elif self._as_agent:
            write(sys.stdout, wording.page_text(page, self.vocabulary))
        else:
            self._content(page)
            self._about(page)

    def results(self, found: SearchResults) -> None:
        if self._as_json:
            write_json(found.to_dict())
        elif self._as_agent:
            write(sys.stdout, wording.search_text(found))
        else:
            write(sys.stdout, wording.hits_text(found), end="\n" * bool(found.results))
            write(sys.stderr, wording.search_line(found))
            write_notes(found.notes)

    def error(self, error: FetchwellError, **subject: str) -> None:
        """`subject` is the url or the query that failed."""
        self.status = USAGE if error.code == "invalid_option" else FAILED
        if self._as_json:
            write_json({**subject, "error": error.to_dict()})
        elif self._as_agent:
            write(sys.stdout, wording.error_text(error, self.vocabulary))
        else:
            hint = error.hint.replace("web_site", "`fetchwell site`")
            which = "".join(f"{text}: " for text in subject.values()) if self._many else ""
            lines = [f"error ({error.code}): {which}{error.message}", f"hint: {hint}"]
            write(sys.stderr, "\n".join([*lines, *wording.suggestion_lines(error, "suggestion")]))

    def _content(self, page: Page) -> None:
        if self._many:
            write(sys.stdout, f"==> {page.final_url} <==\n{page.content}\n")
        elif sys.stdout.isatty():
            write(sys.stdout, page.content, styled=True)
        else:
            # A verbatim body stays exact in a pipe, and windows join up.
            exact = page.kind == "verbatim" or page.next_offset is not None or not page.content
            write(sys.stdout, page.content, end="" if exact or page.content.endswith("\n") else "\n")

    def _about(self, page: Page) -> None:
        if page.kind == "redirect":
            write(sys.stderr, f"{page.final_url}: redirected to another site; -L follows it")
        elif page.kind != "file":
            source = f"{page.final_url}: " if page.final_url else ""
            more = "" if page.next_offset is None else f"; read on with --offset {page.next_offset}"
            cached = f"; cached {page.age} s ago" if page.cached else ""
            saved = f"; saved to {page.path}" if page.path else ""
            write(sys.stderr, f"{source}{wording.coverage_line(page)}{cached}{saved}{more}")
        write_notes(page.notes)


def write(stream: TextIO, text: str, *, end: str = "\n", styled: bool = False) -> None:
    if stream is sys.stderr or stream.isatty():
        text = _UNSAFE.sub("\ufffd", text.replace("\r\n", "\n"))
    try:
        stream.write((_with_bold_headings(text) if styled else text) + end)
        stream.flush()
    except OSError as error:
        # That is how Windows reports a pipe whose reader has left, and click ends quietly only on EPIPE.
        if sys.platform == "win32" and error.errno == errno.EINVAL:
            error.errno = errno.EPIPE
        raise


def write_json(value: dict[str, Any]) -> None:
    # Escaped, these reach no terminal as controls and no line splitter as breaks.
    line = json.dumps(value, ensure_ascii=False)
    write(
        sys.stdout, re.sub(f"{_UNSAFE.pattern}|[\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", line)
    )


def write_notes(notes: Iterable[Note]) -> None:
    for note in notes:
        write(sys.stderr, f"note ({note.code}): {note.message}")


def _with_bold_headings(text: str) -> str:
    lines = []
    in_code = False
    for line in text.split("\n"):
        in_code ^= line.lstrip().startswith("```")
        lines.append(click.style(line, bold=True) if _HEADING.match(line) and not in_code else line)
    return "\n".join(lines)
