"""Gets a commit's files from the forge: in its archive, or else by its tree and one by one."""

from __future__ import annotations

import asyncio
import contextlib
import io
import math
import re
from collections.abc import Callable
from functools import partial

from fetchwell.core.deadline import Deadline
from fetchwell.core.errors import FetchwellError
from fetchwell.load.forge_access import ForgeAccess
from fetchwell.load.freshness import freshness_of
from fetchwell.repositories import archive
from fetchwell.repositories.arriving import Arriving
from fetchwell.repositories.documents import text_of
from fetchwell.repositories.file_kinds import PRIORS, kind_of
from fetchwell.repositories.snapshots import Snapshot
from fetchwell.sites.visit import Stages
from fetchwell.sources.forges.forge import Forge
from fetchwell.sources.forges.model import Leaf

_SHARE_AFTER_ARCHIVE = 0.6
"""Of the timeout. A forge can take minutes to pack a huge repository, and the tree needs time too."""
_TREE_PAGES = 30
_IN_FOLDER = 100.0
_ATTRIBUTES = ".gitattributes"
_EXPORT_IGNORE = re.compile(r"^[ \t]*/?([^\s#]\S*)[ \t].*(?<![-!])\bexport-ignore\b", re.MULTILINE)
_ASKED_FOR_KINDS = ("manual", "changelog", "example", "source")


def is_in(folder: str, path: str) -> bool:
    return not folder or path.startswith(f"{folder}/")


def not_given(error: FetchwellError) -> FetchwellError:
    """A source words a refusal as the cause of something else, and here it has to stand alone."""
    if error.code not in ("http_status", "unreadable"):
        return error
    words = f"The forge did not give the repository. {error.own_words}"
    # Git's routes ask for a login whether the repository is private or missing.
    hint = f"Check its address. {error.hint}".strip() if error.status == 401 or not error.hint else error.hint
    return FetchwellError(error.code, words, hint, quote=error.quote, status=error.status)


class Downloading:
    def __init__(self, stages: Stages, access: ForgeAccess, commit: str, deadline: Deadline) -> None:
        self._stages = stages
        self._access = access
        self._commit = commit
        self._deadline = deadline

    async def snapshot(self, folder: str) -> Snapshot:
        """Where not all files can be had, those in `folder` are preferred."""
        try:
            with self._deadline.keeping_back(_SHARE_AFTER_ARCHIVE):
                snapshot = await self._from_archive(folder)
        except FetchwellError as error:
            snapshot = Snapshot({}, [], {}, [], "anywhere", f"The archive could not be read. {error.message}")
            try:
                await self._add_tree(snapshot, folder)
            except FetchwellError as refusal:
                refusal.quote = f"{refusal.quote} ({snapshot.gap})".lstrip()
                raise not_given(refusal) from None
        else:
            if snapshot.unread:
                snapshot.gap = f"It has more than {archive.MOST_TEXT_BYTES // 2**20} MiB of text."
            elif await self._may_lack_documents(snapshot):
                snapshot.gap = "Its .gitattributes keeps some files out of its archive."
                try:
                    await self._add_tree(snapshot, folder)
                except FetchwellError:
                    snapshot.is_listed_whole = False
        snapshot.folder = folder if snapshot.gap else ""
        return snapshot

    async def text(self, path: str) -> str:
        """Empty for a binary file."""
        # A file may come in JSON, which makes it longer.
        content = (await self._forge(2 * archive.MOST_FILE_BYTES).file(self._commit, path)).reply.content
        if not archive.is_text(content):
            return ""
        return await self._stages.scheduler.look_up(
            partial(self._decoded, path, content), len(content), self._deadline
        )

    async def _from_archive(self, folder: str) -> Snapshot:
        def priority_of(path: str) -> float | None:
            kind = kind_of(path)
            return None if kind is None else PRIORS[kind] + _IN_FOLDER * is_in(folder, path)

        def unpacked() -> Snapshot:
            files, links, unread, too_large = archive.unpack(io.BufferedReader(arriving), priority_of)
            texts = {path: self._decoded(path, files.pop(path)) for path in list(files)}
            return Snapshot(texts, unread, links, too_large, "memory")

        # The archive is inflated as it arrives, so one that passes a limit is not downloaded to its end.
        arriving = Arriving()
        forge = self._forge(archive.MOST_PACKED_BYTES, arriving.give)
        download = asyncio.create_task(forge.archive(self._commit))
        download.add_done_callback(lambda _: arriving.end())
        try:
            snapshot = await self._stages.scheduler.look_up(unpacked, math.inf, self._deadline, queues=False)
            snapshot.storage = freshness_of([(await download).headers]).storage
        except FetchwellError:
            if download.done():
                download.result()  # If it failed, that is why the archive seems damaged.
            raise
        finally:
            download.cancel()
            await asyncio.gather(download, return_exceptions=True)
        return snapshot

    async def _may_lack_documents(self, snapshot: Snapshot) -> bool:
        """Git leaves what is marked `export-ignore` out of an archive, even .gitattributes itself."""
        attributes = snapshot.texts.get(_ATTRIBUTES, "")
        # Whoever leaves that out leaves .gitignore out too, which spares most repositories this request.
        if not attributes and ".gitignore" not in snapshot.texts:
            with contextlib.suppress(FetchwellError):
                attributes = await self.text(_ATTRIBUTES)
        names = [name.rstrip("/*") for name in _EXPORT_IGNORE.findall(attributes)]
        paths = (name if "." in name else f"{name}/index.md" for name in names)
        return any(kind_of(path) in _ASKED_FOR_KINDS for path in paths)

    async def _add_tree(self, snapshot: Snapshot, folder: str) -> None:
        forge = self._forge(archive.MOST_PACKED_BYTES)
        try:
            tree = await forge.tree(self._commit, folder, _TREE_PAGES)
        except FetchwellError as error:
            if error.status != 404 or not folder:
                raise
            tree = await forge.tree(self._commit, "", _TREE_PAGES)  # The address may be a file's.
        leaves = list(tree.files)
        if not tree.is_whole:
            # A list that is cut short may end before the README, and before the manual.
            async for entry in forge.folder(self._commit, folder):
                path = f"{folder}/{entry.name}".lstrip("/")
                if entry.kind == "file":
                    leaves.append(Leaf(path))
                elif entry.kind == "folder" and entry.name.lower() in ("doc", "docs", "documentation"):
                    leaves += (await forge.tree(self._commit, path, _TREE_PAGES)).files
        snapshot.is_listed_whole = tree.is_whole
        known = {*snapshot.texts, *snapshot.too_large}
        for path, leaf in {leaf.path: leaf for leaf in leaves}.items():
            if archive.is_sound_path(path) and kind_of(path) and not leaf.is_link and path not in known:
                is_too_large = (leaf.size or 0) > archive.MOST_FILE_BYTES
                (snapshot.too_large if is_too_large else snapshot.unread).append(path)
        if snapshot.storage == "anywhere":
            snapshot.storage = freshness_of(forge.api.reading.headers_seen).storage

    def _decoded(self, path: str, content: bytes) -> str:
        return text_of(path, self._access.without_secrets(content))

    def _forge(self, max_bytes: int, on_content: Callable[[bytearray], None] | None = None) -> Forge:
        if "max_bytes" in self._stages.settings.sources:
            max_bytes = min(max_bytes, self._stages.settings.max_bytes)
        return self._access.forge(self._deadline, max_bytes, on_content)
