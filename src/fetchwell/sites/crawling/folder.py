"""The folder that a crawl writes to. A file is the crawl's own only while it has the content written."""

from __future__ import annotations

import hashlib
import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from fetchwell.core.errors import FetchwellError
from fetchwell.policy.urls import reparse_url
from fetchwell.sites.crawling.file_names import names_for
from fetchwell.sites.crawling.manifest import Entry, Manifest

_END_OF_FRONT_MATTER = "\n---\n\n"


class FolderError(FetchwellError):
    """Unlike the failure of one page, this ends the crawl."""


class Folder:
    def __init__(self, path: str) -> None:
        self.path = Path(path).expanduser()
        with self._writing():
            self.path.mkdir(parents=True, exist_ok=True)
            self._real = self.path.resolve()
            self.manifest = Manifest(self._real)
        # Many file systems ignore case.
        self._taken = {entry.path.casefold() for entry in self.manifest.entries.values()}
        self._id = str(self.manifest.site.get("id", "")).replace(os.sep, "") or secrets.token_hex(8)
        self._scratch = self._real / f".fetchwell-{self._id}.tmp"

    def describe(self, site: dict[str, Any]) -> None:
        with self._writing():
            self.manifest.describe({**site, "id": self._id})
            self._scratch.unlink(missing_ok=True)

    def record(self, *entries: Entry) -> None:
        with self._writing():
            self.manifest.record(*entries)

    def text_of(self, entry: Entry, *, as_written: bool = False) -> str | None:
        """The page's Markdown, if it has a file. With `as_written`, only if nobody has edited that since."""
        data = self._read(entry.path)
        if data is None or (as_written and _sha256(data) != entry.sha256):
            return None
        return data.decode(errors="replace").partition(_END_OF_FRONT_MATTER)[2].removesuffix("\n")

    def save(self, entry: Entry, before: Entry, content: str) -> None:
        """Write a page and its entry, whose path, checksum and state this fills in."""
        url, root = reparse_url(entry.address), reparse_url(self.manifest.site["root"])
        head = "".join(
            f"\n{key}: {_quoted(value)}" for key, value in (("url", entry.address), ("title", entry.title))
        )
        data = f"---{head}{_END_OF_FRONT_MATTER}{content}\n".encode(errors="replace")
        entry.sha256 = _sha256(data)
        entry.state = (
            "new" if not before.path else "unchanged" if entry.sha256 == before.sha256 else "changed"
        )
        present = self._read(before.path)
        on_disk = "" if present is None else _sha256(present)
        if before.path and (self._is_free(before.path) or (on_disk and self._is_own(before, on_disk))):
            entry.path = before.path
            entry.earlier_sha256 = on_disk if on_disk != entry.sha256 else ""
        else:
            unused = (name for name in names_for(url, root) if name.casefold() not in self._taken)
            entry.path, on_disk = next(filter(self._is_free, unused)), ""
            self._taken.add(entry.path.casefold())
        self.record(entry)
        if on_disk != entry.sha256:
            with self._writing():
                target = self._real / entry.path
                target.parent.mkdir(parents=True, exist_ok=True)
                self._scratch.write_bytes(data)
                self._scratch.replace(target)

    def remove(self, entry: Entry) -> None:
        if (data := self._read(entry.path)) is not None and self._is_own(entry, _sha256(data)):
            with self._writing():
                (self._real / entry.path).unlink()
            self._taken.discard(entry.path.casefold())

    def close(self) -> None:
        with self._writing():
            self._scratch.unlink(missing_ok=True)
            self.manifest.close(self._scratch)

    @staticmethod
    def _is_own(entry: Entry, sha256: str) -> bool:
        return sha256 in (entry.sha256, entry.earlier_sha256)

    def _place(self, name: str) -> Path | None:
        """None where the name, or a symbolic link on the way, would lead somewhere else."""
        path = self._real / name
        with suppress(OSError, ValueError, RuntimeError):
            if name.endswith(".md") and path.is_relative_to(self._real) and path.resolve() == path:
                return path
        return None

    def _is_free(self, name: str) -> bool:
        try:
            if path := self._place(name):
                path.lstat()
        except FileNotFoundError:
            # Windows says this too where a file has the name of a folder on the way.
            return not any((self._real / folder).is_file() for folder in Path(name).parents)
        except OSError:
            pass
        return False

    def _read(self, name: str) -> bytes | None:
        with suppress(OSError):
            if name and (path := self._place(name)) and path.is_file():
                return path.read_bytes()
        return None

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            problem = f"The folder {self.path} cannot be written: {error.strerror}."
            hint = "Make room or choose another folder. A new crawl resumes from what was written."
            raise FolderError("unreadable", problem, hint) from None


def _quoted(text: str) -> str:
    """A JSON string is also a YAML one."""
    if not text.isprintable():
        text = "".join(each if each.isprintable() else " " for each in text)
    return json.dumps(text, ensure_ascii=False)


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
