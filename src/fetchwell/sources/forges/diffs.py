"""Reads git's diff format."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator

from fetchwell.core.budget import spend
from fetchwell.sources.forges.model import FileDiff

_FILE_START = re.compile(r"^diff --git ", re.MULTILINE)
_FIELD = re.compile(r"^(?:(rename|copy) (from|to)|(old|new|new file|deleted file) mode) (.*)$", re.MULTILINE)
_HUNK_START = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)")
_LINK_MODE = "120000"
_USUAL_LINES_SHOWN = 4


def files_in(diff: str) -> list[FileDiff]:
    """Each line of a hunk starts with a sign or a space, so no file's text can pass for a header."""
    before, *files = _FILE_START.split(diff)
    if before.strip():
        raise ValueError("not a diff")
    return [_file(text) for text in files]


def _file(text: str) -> FileDiff:
    spend()
    header, hunk_start, hunks = text.partition("\n@@ ")
    fields = {side or mode: (how, value) for how, side, mode, value in _FIELD.findall(header)}
    if "from" in fields:
        status = "renamed" if fields["from"][0] == "rename" else "copied"
        old_path, path = _unquoted(fields["from"][1]), _unquoted(fields["to"][1])
    else:
        status = "added" if "new file" in fields else "deleted" if "deleted file" in fields else ""
        # The line names one path twice, and the path may hold spaces.
        names = header.partition("\n")[0]
        old_path = path = _unquoted(names[: len(names) // 2]).removeprefix("a/")
    modes = {name: value for name, (_, value) in fields.items()}
    remark = mode_remark(modes.get("old", ""), modes.get("new") or modes.get("new file", ""))
    if "\nBinary files " in header or "\nGIT binary patch" in header:
        remark = "binary"
    return FileDiff(path, old_path, status, hunk_start.lstrip("\n") + hunks, remark)


def mode_remark(old: str, new: str) -> str:
    if new == _LINK_MODE:
        return "symbolic link"
    return f"mode {old} to {new}" if old != new and old.strip("0") and new.strip("0") else ""


def _unquoted(name: str) -> str:
    """Git writes an unusual name in quotes, with C's escapes for its bytes."""
    if not name.startswith('"'):
        return name
    return codecs.decode(name[1:-1].encode(), "unicode_escape").encode("latin-1").decode(errors="replace")


def numbered(patch: str) -> Iterator[tuple[int | None, int | None, str]]:
    """Each line of the hunks, after its numbers in the old file and in the new one."""
    old = new = 0
    for line in patch.removesuffix("\n").split("\n"):
        if start := _HUNK_START.match(line):
            old, new = int(start[1]), int(start[2])
        elif not line.startswith("\\"):
            in_old, in_new = not line.startswith("+"), not line.startswith("-")
            yield old if in_old else None, new if in_new else None, line
            old, new = old + in_old, new + in_new


def lines_about(patch: str, lines: tuple[int, int], *, is_old_side: bool) -> str:
    """The lines of a patch that a comment is on. As on the page, a single line has a few before it."""
    rows = [(old if is_old_side else new, text) for old, new, text in numbered(patch)]
    places = {number: index for index, (number, _) in enumerate(rows)}
    if (last := places.get(lines[1])) is None:
        return ""
    first = min(places.get(lines[0], last), max(last + 1 - _USUAL_LINES_SHOWN, 0))
    return "\n".join(text for _, text in rows[first : last + 1])
