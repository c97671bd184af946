"""The record of a crawl's folder: what site it holds, each page's file and validators, and what is left.

It is a journal of JSON lines. The first describes the site, and of the rest the last line about a URL
counts. A line is written before the file that it speaks of, and names that file's earlier content too. So
after a kill at any moment, every file that the crawl wrote is still recognised as its own.
"""

from __future__ import annotations

import json
import os
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fetchwell.core.errors import FetchwellError
from fetchwell.policy.urls import reparse_url

NAME = "manifest.jsonl"
_FORMAT = "fetchwell-crawl-1"


@dataclass(slots=True)
class Entry:
    url: str
    """The address that is requested."""
    state: str = "queued"
    """queued, new, changed, unchanged, gone, failed or skipped, as the last crawl to get here found it."""
    final_url: str = ""
    title: str = ""
    path: str = ""
    sha256: str = ""
    """Of the file."""
    earlier_sha256: str = ""
    fingerprint: str = ""
    etag: str = ""
    last_modified: str = ""
    options: str = ""
    """Those that decided the file's content and the links that were followed."""
    checked: float = 0.0
    reason: str = ""
    """Why it failed or was skipped."""
    pieces: list[Any] = field(default_factory=list)
    """The spans of its chunks. The name is part of the stored format."""
    followed: bool = False
    """An index, or a link that does not act, led here. Versions up to 0.2.1 followed every link."""
    unfinished: bool = False
    """Part of its text is missing, as when OCR ran out of time."""
    from_forge: bool = False
    """Its text came from a forge's API, and not from its HTML."""
    has_credential: bool = False
    has_gap: bool = False
    """A part of it could not be had, such as an issue's comments or a script's data."""
    noindex: bool = False
    canonical: str = ""
    passed_over: dict[str, str] = field(default_factory=dict)
    """Why each address that this page was the first to name is not read, by the address's hash."""

    @property
    def address(self) -> str:
        """Where its content came from."""
        return self.final_url or self.url

    @property
    def validators(self) -> tuple[str, str, str] | None:
        return (self.address, self.etag, self.last_modified) if self.etag or self.last_modified else None

    def line(self) -> str:
        return json.dumps({name: value for name in self.__slots__ if (value := getattr(self, name))}) + "\n"


class Manifest:
    def __init__(self, folder: Path) -> None:
        self.site: dict[str, Any] = {}
        self.entries: dict[str, Entry] = {}
        self._path = folder / NAME
        if os.path.lexists(self._path) and (self._path.is_symlink() or not self._path.is_file()):
            raise self._not_ours()
        self._file = self._path.open("a+", encoding="ascii", errors="replace", newline="\n")
        try:
            self._lock()
            if self._is_blank():
                self._file.truncate(0)
                self.describe({})
            else:
                self._read()
        except BaseException:
            self._file.close()
            raise

    def describe(self, site: dict[str, Any]) -> None:
        self.site = {"format": _FORMAT, **site}
        self._append(json.dumps(self.site) + "\n")

    def record(self, *entries: Entry) -> None:
        self.entries.update((entry.url, entry) for entry in entries)
        self._append("".join(entry.line() for entry in entries))

    def close(self, scratch: Path) -> None:
        """Leaves one line for each URL, or no file if the crawl never began."""
        has_begun = "root" in self.site
        with self._file:
            if has_begun:
                with scratch.open("x", encoding="ascii", newline="\n") as compact:
                    compact.write(json.dumps(self.site) + "\n")
                    compact.writelines(entry.line() for entry in self.entries.values())
        if has_begun:
            scratch.replace(self._path)
        else:
            self._path.unlink()

    def _append(self, lines: str) -> None:
        self._file.write(lines)
        self._file.flush()

    def _lock(self) -> None:
        try:
            if sys.platform == "win32":
                import msvcrt

                # Nobody else can read a locked byte, so it lies far past the end.
                self._file.seek(2**31 - 2)
                msvcrt.locking(self._file.fileno(), msvcrt.LK_NBLCK, 1)
            else:
                import fcntl

                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            problem = "Another crawl is writing to this folder."
            raise FetchwellError("invalid_option", problem, "Wait for it, or choose another.") from None

    def _is_blank(self) -> bool:
        """Whether it is new, or the first write to it failed part of the way."""
        opening = json.dumps({"format": _FORMAT}) + "\n"
        self._file.seek(0)
        return opening.startswith(self._file.read(len(opening) + 1))

    def _read(self) -> None:
        self._file.seek(0)
        line = "\n"
        for line in self._file:
            try:
                values = json.loads(line)
                if values.get("format") == _FORMAT:
                    self.site = values
                else:
                    entry = Entry(**{name: values[name] for name in Entry.__slots__ if name in values})
                    if _is_sound(entry):
                        self.entries[entry.url] = entry
            except (ValueError, TypeError, AttributeError, FetchwellError):
                pass  # A kill can cut the last line short. That page is then read again.
            if not self.site:
                break
        if not self.site:
            raise self._not_ours()
        self._file.seek(0, os.SEEK_END)
        if not line.endswith("\n"):
            self._append("\n")

    def _not_ours(self) -> FetchwellError:
        problem = f"{self._path} is not a crawl's manifest, so it is left alone."
        return FetchwellError("invalid_option", problem, "Choose another folder.")


def _is_sound(entry: Entry) -> bool:
    blank = Entry("")
    if not all(isinstance(getattr(entry, name), type(getattr(blank, name))) for name in Entry.__slots__):
        return False
    for address in filter(None, (entry.url, entry.final_url, entry.canonical)):
        reparse_url(address)
    return all(isinstance(reason, str) for reason in entry.passed_over.values())
