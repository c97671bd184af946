"""One call's view of a repository: the ref that it chose, and the files there that this caller may read."""

from __future__ import annotations

import asyncio
import math
import posixpath
from collections.abc import Sequence

from fetchwell.config.call import Call
from fetchwell.core.deadline import Deadline
from fetchwell.core.errors import FetchwellError, Note
from fetchwell.policy.urls import Url, reparse_url
from fetchwell.repositories import archive
from fetchwell.repositories.download import Downloading, is_in, not_given
from fetchwell.repositories.file_choice import FileChoice
from fetchwell.repositories.packages import plain_name
from fetchwell.repositories.refs import Ref, Wanted, ref_in, tag_for
from fetchwell.repositories.selection import Selection
from fetchwell.repositories.snapshots import Snapshot, Snapshots
from fetchwell.sites.start_page import LeavesSiteError
from fetchwell.sites.visit import Stages
from fetchwell.sources.forges.forge import Forge, MovedError
from fetchwell.sources.forges.source import ForgePage
from fetchwell.sources.source import WRONG_SHAPE
from fetchwell.sources.wording import count

_WRONG_SHAPE = FetchwellError("unreadable", "Its reply had an unexpected shape.", "")
_FILES_AT_ONCE = 6
_PATHS_NAMED = 8
_CHARS_LIKE_A_PATH = 500


class NoRefsError(Exception):
    """The address may be no repository after all: a GitLab group's looks the same."""

    def __init__(self, cause: FetchwellError) -> None:
        self.cause = cause


class Checkout:
    ref: Ref
    folder: str
    snapshot: Snapshot
    priors: dict[str, float]
    """Of each file that was asked for and may be read."""

    def __init__(self, stages: Stages, snapshots: Snapshots, page: ForgePage, selection: Selection) -> None:
        self.stages = stages
        self.deadline = Deadline(stages.settings.timeout)
        self.requests = 0
        self.failed: dict[str, FetchwellError] = {}
        self._snapshots = snapshots
        self._selection = selection
        self._start = page.address.url
        self._turn_to(page)

    async def open(self) -> None:
        try:
            await self._choose_ref()
            await self._get_snapshot()
            await self._choose_files()
        except WRONG_SHAPE:
            raise not_given(_WRONG_SHAPE) from None
        if not self.priors:
            words = " ".join(["There is no file to read there.", *(each.own_words for each in self._skips())])
            hint = "Check include and exclude, or start from another folder."
            raise FetchwellError("unreadable", words, hint)

    @property
    def has_read_everything(self) -> bool:
        return self.snapshot.is_listed_whole and not (
            self.unread() or self.failed or self._left_out or self._too_large
        )

    @property
    def root(self) -> str:
        """What the addresses of the folder's files start with."""
        return self.url_of(self.folder).rstrip("/") + "/"

    @property
    def may_store(self) -> bool:
        return self._snapshots.may_store(self.snapshot, self._identity)

    def url_of(self, path: str) -> str:
        return self._forge.file_url(self.ref.name, path, is_tag=self.ref.kind == "tag")

    def releases_url(self) -> str:
        return self._forge.releases_url()

    def url_at_head(self, path: str) -> str:
        """An address that is the same at every ref."""
        return self._forge.file_url("HEAD", path)

    def unread(self) -> list[str]:
        return [path for path in self.priors if path not in self.snapshot.texts and path not in self.failed]

    async def read(
        self, paths: Sequence[str], deadline: Deadline, most_chars: float = math.inf
    ) -> dict[str, str]:
        """Requests files that the snapshot lacks. Those that fail join `failed`."""
        texts: dict[str, str] = {}
        downloading, waiting = Downloading(self.stages, self._access, self.ref.commit, deadline), iter(paths)

        async def read_in_turn() -> None:
            for path in waiting:
                try:
                    texts[path] = await downloading.text(path)
                except FetchwellError as error:
                    self.failed[path] = error
                except WRONG_SHAPE:
                    self.failed[path] = _WRONG_SHAPE
                if deadline.remaining <= 0 or sum(map(len, texts.values())) > most_chars:
                    return

        async with asyncio.TaskGroup() as group:
            for _ in range(_FILES_AT_ONCE):
                group.create_task(read_in_turn())
        return texts

    async def keep(self) -> None:
        await self._snapshots.keep(self._name, self._identity, self.snapshot)

    def notes(self, unread: int) -> list[Note]:
        words = f"This is from the repository's files at commit {self.ref.commit[:10]}"
        if self.ref.kind == "commit":
            notes = [Note("source", f"{words}.")]
        else:
            notes = [Note("source", f"{words}. {self.ref.kind.capitalize()}:", self.ref.name)]
        if self.snapshot.gap and (unread or not self.snapshot.is_listed_whole):
            words = (
                f"Less likely files that went unread: {unread:,}. Ask again to read more. " if unread else ""
            )
            if not self.snapshot.is_listed_whole:
                words += "The list of files is cut short; start from a folder to have all of its own. "
            words += "The cause:"
            notes.append(Note("site_too_large", words, self.snapshot.gap))
        if large := self._too_large:
            words = f"Files over {archive.MOST_FILE_BYTES // 2**20} MiB were not read, {len(large):,} in all:"
            notes.append(Note("pages_skipped", words, ", ".join(large[:_PATHS_NAMED])))
        return [*notes, *self._skips(), *self._access.login.notes()]

    def _skips(self) -> list[Note]:
        return [
            Note("pages_skipped", f"Passed over: {count(number, 'file')} {reason}.")
            for reason, number in self._left_out.items()
        ]

    def _turn_to(self, page: ForgePage) -> None:
        async def count_request(_: Url) -> None:
            self.requests += 1

        self._call = Call(began_at=str(self._start), before_request=count_request)
        self._access = self.stages.loader.forge_access(page, self._call)
        # The list of refs is large where there are many pull requests.
        self._forge: Forge = self._access.forge(self.deadline, archive.MOST_PACKED_BYTES)
        self._identity = self._forge.api.reading.identity

    async def _choose_ref(self) -> None:
        try:
            refs = await self._refs()
        except MovedError as moved:
            page = self._access.page
            address = page.source.forge().address_of(page.address.base, moved.url)
            if address is None or not self.stages.policy.follows(self._start, moved.url, across_sites=False):
                raise LeavesSiteError(moved.url) from None
            self._turn_to(page._replace(address=address))
            refs = await self._refs(may_have_moved=False)
        address, version, package = self._forge.address, self._selection.version, self._selection.package
        is_tag = "/src/tag/" in address.url.path or address.name.startswith("refs/tags/")
        default_branch = await self._forge.default_branch()
        try:
            self.ref, self.folder = ref_in(address.name, refs, default_branch, prefers_tag=is_tag)
        except FetchwellError:
            if not (version or package):
                raise
            self.folder = address.name.partition("/")[2]  # The version takes the place of the missing ref.
        if address.kind == "file":
            self.folder = ""
        repository = posixpath.basename(address.repository)
        if package:
            package = package._replace(folder=package.folder or self.folder)
            self._selection, self.folder = self._selection._replace(package=package), ""
            is_main = plain_name(repository) == plain_name(package.name)
            wanted = Wanted(version or package.version, (package.name,), repository * is_main, not version)
            self.ref = tag_for(wanted, refs)
        elif version:
            self.ref = tag_for(Wanted(version, tuple(self.folder.split("/")[-2:]), repository), refs)

    async def _refs(self, *, may_have_moved: bool = True) -> dict[str, str]:
        forge, stages = self._forge, self.stages
        front_page = reparse_url(forge.url)
        for page in (front_page, reparse_url(f"{forge.url}/")):
            if forge.api.reading.is_denied(page):
                stages.policy.check_rules(page)
        if stages.settings.site_robots:
            (await stages.loader.robots_for(front_page, self._call)).check(front_page)
        try:
            refs = await forge.refs()
        except FetchwellError as error:
            if error.status in (401, 403, 404) or error.code == "unreadable":
                raise NoRefsError(not_given(error)) from None
            raise not_given(error) from None
        if may_have_moved and (forge.api.was_redirected or forge.api.reading.has_deny_rules):
            try:
                await forge.repository()  # It raises if the repository has another name now.
            except WRONG_SHAPE:
                raise NoRefsError(not_given(_WRONG_SHAPE)) from None
            except FetchwellError as error:
                raise not_given(error) from None
        return refs

    async def _get_snapshot(self) -> None:
        self._name = (self._forge.url.lower(), self.ref.commit)
        folder = self._selection.package.folder if self._selection.package else self.folder

        async def obtain() -> Snapshot:
            if snapshot := await self._snapshots.get(self._name, self._identity, folder):
                return snapshot
            downloading = Downloading(self.stages, self._access, self.ref.commit, self.deadline)
            async with self.deadline.queue(self._snapshots.downloads):
                snapshot = await downloading.snapshot(folder)
            self._snapshots.hold(self._name, self._identity, snapshot)
            return snapshot

        flight = (self._name, self._identity, folder)
        self.snapshot = await self._snapshots.in_flight.join(flight, obtain, self.deadline)
        self.folder = self.snapshot.links.get(self.folder) or self.folder
        paths = (*self.snapshot.texts, *self.snapshot.unread, *self.snapshot.too_large, *self.snapshot.links)
        if self.folder in paths:  # On Gitea, a file's address looks like a folder's.
            self.folder = ""
        if not any(is_in(self.folder, path) for path in paths):
            words = "The repository has no folder of text files there, at that ref."
            raise FetchwellError("http_status", words, "Start from its front page.", status=404)

    async def _choose_files(self) -> None:
        """Judging thousands of paths takes longer than a question, and most calls ask for the same."""
        snapshot, selection, approval = self.snapshot, self._selection, self._selection.needs_approval
        asked = (self.root, selection._replace(needs_approval=None), approval and tuple(approval.texts))
        if (chosen := snapshot.chosen.get(asked)) is None:
            choice = FileChoice(snapshot, selection, self.folder, self.stages.policy, self.url_of)
            size = _CHARS_LIKE_A_PATH * (len(snapshot.texts) + len(snapshot.unread))
            chosen = await self.stages.scheduler.look_up(choice.chosen, size, self.deadline)
            snapshot.chosen = {asked: chosen}
        self.priors, self._left_out, self._too_large = chosen
