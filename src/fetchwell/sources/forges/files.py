"""Reads a repository's front page, its folders and its files."""

from __future__ import annotations

import posixpath
import re
from collections.abc import AsyncIterator
from dataclasses import replace

from fetchwell.conversion.decoding import decode
from fetchwell.core.body import media_type_of
from fetchwell.core.composite import Part
from fetchwell.core.errors import FetchwellError
from fetchwell.policy.forges import is_whole_ref
from fetchwell.policy.urls import reparse_url
from fetchwell.sources.forges import model, writer
from fetchwell.sources.forges.forge import Forge
from fetchwell.sources.source import Content

_LFS_POINTER = re.compile(rb"version https://git-lfs\.github\.com/spec/v1\n(?:.+\n){1,10}?size (\d{1,18})\n?")
_ONE_PATH = re.compile(rb"(?=.*(?:/|\.[A-Za-z]))[\w./@+-]{1,255}")
_README = re.compile(r"readme(?:\.(md|markdown|mdx)|\.\w{2,8})?", re.IGNORECASE)
_README_FOLDERS = (".github", "docs")
_MOST_LINKS = 3


def may_read(forge: Forge, ref: str, path: str) -> bool:
    return forge.api.reading.may_read(reparse_url(forge.file_url(ref, path)))


async def repository(forge: Forge) -> Content:
    about = await forge.repository()
    parts = writer.repository(forge.address.repository, about)
    if about.default_branch:
        entries = await forge.api.collect(forge.folder(about.default_branch, ""), "top folder's entries")
        parts += await _listing(forge, about.default_branch, "", entries)
    return forge.api.content(parts)


async def folder_or_file(forge: Forge) -> Content | None:
    """Only the repository's refs can tell `feature/x` and `a.py` from `feature` and `x/a.py`."""
    location = forge.address.name.removeprefix("refs/heads/").removeprefix("refs/tags/")
    ref, _, path = location.partition("/")
    try:
        return await _at(forge, ref, path)
    except FetchwellError as error:
        is_settled = (
            not path or is_whole_ref(ref) or (forge.address.kind == "file" and forge.splits_refs_itself())
        )
        if error.status != 404 or is_settled:
            raise
        names = (name.partition("/")[2] for name in await forge.refs())
        longer = max((name for name in names if f"{location}/".startswith(f"{name}/")), key=len, default=ref)
        if longer == ref:
            raise
    return await _at(forge, longer, location[len(longer) + 1 :])


async def _at(forge: Forge, ref: str, path: str) -> Content | None:
    kind = forge.address.kind
    if path and kind != "folder":
        try:
            return await _file(forge, ref, path)
        except FetchwellError as error:
            if error.status != 404 or kind == "file":
                raise
    if forge.api.reading.wants_page_itself:
        return None
    # The first entry shows that the folder is there. Only after that is a failure a gap in the list.
    listed = forge.folder(ref, path)
    first = await anext(listed, None)
    if first is None:
        raise FetchwellError("http_status", "It lists nothing there.", "", status=404)

    async def all_entries() -> AsyncIterator[model.Entry]:
        yield first
        async for entry in listed:
            yield entry

    entries = await forge.api.collect(all_entries(), "entries")
    return forge.api.content(
        writer.folder(forge.address.repository, ref, path) + await _listing(forge, ref, path, entries)
    )


async def _file(forge: Forge, ref: str, path: str) -> Content:
    file = await forge.file(ref, path)
    reply = file.reply
    if not forge.api.reading.wants_page_itself:
        if pointer := _LFS_POINTER.fullmatch(reply.content[:2000]):
            download = forge.download_url(ref, path)
            return forge.api.content(writer.lfs_pointer(path, int(pointer[1]), download, pointer[0].decode()))
        if link := await _link_in(forge, ref, path, file):
            target = forge.file_url(ref, link) if link[0] != "/" and link.split("/")[0] != ".." else ""
            text = reply.content.decode(errors="replace")
            return forge.api.content(writer.symbolic_link(path, text, target, is_certain=bool(file.is_link)))
    # A web page in a repository is source code, and a forge's own media type says nothing of a file.
    media_type = media_type_of(reply.content_type)
    if media_type in ("", "text/html", "application/xhtml+xml") or media_type.startswith(
        "application/vnd.github"
    ):
        reply = replace(reply, headers=reply.headers | {"content-type": "text/plain"})
    return Content(reply)


async def _link_in(forge: Forge, ref: str, path: str, file: model.File) -> str | None:
    """The path that a symbolic link leads to. Where the forge does not say, a link names another file."""
    content = file.reply.content
    if not (file.is_link or (file.is_link is None and _ONE_PATH.fullmatch(content[:256]))):
        return None
    target = posixpath.normpath(posixpath.join(posixpath.dirname(path), content.decode(errors="replace")))
    if file.is_link or content.startswith((b"./", b"../")):
        return target
    try:
        return (
            target
            if target != path and may_read(forge, ref, target) and await forge.file(ref, target)
            else None
        )
    except (FetchwellError, ValueError):
        return None


async def _listing(forge: Forge, ref: str, path: str, entries: list[model.Entry]) -> list[Part]:
    readable = [entry for entry in entries if may_read(forge, ref, posixpath.join(path, entry.name))]
    forge.api.add_withheld(len(entries) - len(readable), "entry")
    files, folders = (forge.file_url(ref, path, is_folder=each).rstrip("/") + "/" for each in (False, True))
    parts = writer.entries(readable, files, folders)
    return parts + await forge.api.collect(_readme(forge, ref, path, readable), "README")


async def _readme(forge: Forge, ref: str, folder: str, entries: list[model.Entry]) -> AsyncIterator[Part]:
    names = [entry.name for entry in entries if entry.kind != "folder" and _README.fullmatch(entry.name)]
    paths = [posixpath.join(folder, name) for name in sorted(names, key=lambda name: not _is_markdown(name))]
    if not folder:
        paths += [f"{entry.name}/README.md" for entry in entries if entry.name in _README_FOLDERS]
    for path in paths:
        try:
            found = await _following_links(forge, ref, path)
        except FetchwellError as error:
            if error.status == 404 and not names:
                continue
            raise
        if found is None:
            forge.api.add_withheld(1, "README")
            return
        target, file = found
        text = decode(file.reply.content, file.reply.content_type)
        base, root = forge.file_url(ref, target), forge.file_url(ref, "")
        for part in writer.readme(path, text, base, root, is_markdown=_is_markdown(target)):
            yield part
        return


async def _following_links(forge: Forge, ref: str, path: str) -> tuple[str, model.File] | None:
    """None if a rule keeps it from being read."""
    for _ in range(_MOST_LINKS):
        if not may_read(forge, ref, path):
            return None
        file = await forge.file(ref, path)
        if (target := await _link_in(forge, ref, path, file)) is None:
            return path, file
        path = target
    raise FetchwellError("too_many_redirects", "It is a symbolic link that leads to no file.", "")


def _is_markdown(path: str) -> bool:
    return path.lower().endswith((".md", ".markdown", ".mdx"))
