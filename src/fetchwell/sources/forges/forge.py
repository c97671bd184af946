"""What each forge's file provides, and what they all share."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from typing import Any, ClassVar, Literal, NamedTuple
from urllib.parse import parse_qs, quote, unquote, urlsplit

from fetchwell.core.body import Body, media_type_of
from fetchwell.core.errors import FetchwellError
from fetchwell.policy.credentials import Grant
from fetchwell.policy.urls import Url, reparse_url
from fetchwell.sources.api import MOST_PAGES, Api
from fetchwell.sources.forges import model

Kind = Literal[
    "repository",
    "folder",
    "file",
    "folder or file",
    "issue",
    "pull",
    "pull files",
    "commit",
    "comparison",
    "releases",
    "release",
    "tags",
    "issues",
    "pulls",
    "gist",
    "not in the API",
    "other",
]
COMMIT_ID = r"[0-9a-f]{7,64}"
_DEFAULT_BRANCH = re.compile(rb"symref=HEAD:refs/heads/(\S+)")
_ADVERTISED_REF = re.compile(rb"([0-9a-f]{40}|[0-9a-f]{64}) refs/((?:heads|tags)/[^\s\0^]+)")


class Address(NamedTuple):
    """A page of a forge."""

    base: str
    """The forge's front page, without a closing slash."""
    repository: str
    """Such as `owner/name`. It is empty for a gist, and for a search of the whole forge."""
    kind: Kind
    name: str
    """A number, a tag, a commit, `BASE...HEAD`, or `REF/PATH`, in which the ref may hold slashes too."""
    url: Url

    @property
    def query(self) -> dict[str, str]:
        """A name that comes more than once has its values joined by commas."""
        return {name: ",".join(values) for name, values in parse_qs(self.url.query[1:]).items()}

    @property
    def page(self) -> int:
        number = self.query.get("page", "")
        return max(int(number[:6]), 1) if number.isdecimal() else 1


class MovedError(Exception):
    """The repository was renamed, or the issue was moved to another."""

    def __init__(self, url: Url) -> None:
        self.url = url


class Forge(ABC):
    """One repository on one forge, for the length of a read."""

    repository_pattern: ClassVar[str]
    """Matches the start of a path below the base, with the repository's name as its one group."""
    routes: ClassVar[dict[Kind, str]]
    """Patterns for the rest of the path. A group, if there is one, is the address's `name`."""
    versions_on_a_page: ClassVar[tuple[int, int]]
    """How many releases or tags a web page shows, and how many the API gives at once."""
    git_user: ClassVar[str] = "x-access-token"
    """Git's routes take a token only as a password, and this is the user that goes with it."""

    def __init__(self, address: Address, api: Api) -> None:
        self.address = address
        self.api = api
        self.url = f"{address.base}/{address.repository}"
        self._advertised: bytes | None = None
        api.grant_for = self._grant_for

    @classmethod
    def address_of(cls, base: str, url: Url) -> Address | None:
        """None for a page that belongs to no repository."""
        path = url.path.removeprefix(urlsplit(base).path).rstrip("/")
        if not (start := re.match(cls.repository_pattern, path)):
            return None
        repository, rest = start[1].removesuffix(".git"), path[start.end() :]
        if any(not name.strip(".") for name in repository.split("/")):
            return None
        for kind, pattern in cls.routes.items():
            if route := re.fullmatch(pattern, rest):
                return Address(base, repository, kind, unquote(route[route.lastindex or 0]), url)
        return Address(base, repository, "other", rest, url)

    def check_name(self, page: str) -> None:
        """Raises if a reply's own page is in another repository than the one asked for."""
        # A forge behind a proxy may call itself by another host's name.
        asked = self.address
        found = self.address_of(asked.base, asked.url._replace(path=reparse_url(page).path))
        if found is None or found.repository.lower() == asked.repository.lower():
            return
        if found.kind == "issue":
            raise MovedError(found.url)
        raise MovedError(
            asked.url._replace(path=asked.url.path.replace(asked.repository, found.repository, 1))
        )

    async def refs(self) -> dict[str, str]:
        """The commit of each `heads/NAME` and `tags/NAME`, as git asks for them, which spends no quota."""
        # An annotated tag is listed twice, the second time with its commit.
        listed = _ADVERTISED_REF.findall(await self._advertisement())
        return {name.decode(errors="replace"): commit.decode() for commit, name in listed}

    async def default_branch(self) -> str:
        """Empty if the repository is. It shares one request with `refs`."""
        named = _DEFAULT_BRANCH.search(await self._advertisement())
        return named[1].decode(errors="replace") if named else ""

    async def _advertisement(self) -> bytes:
        if self._advertised is None:
            reply = await self.api.get(f"{self.url}.git/info/refs", quota="git", service="git-upload-pack")
            if media_type_of(reply.content_type) == "text/html":
                raise FetchwellError("unreadable", "It answered with a web page, and not as Git does.", "")
            self._advertised = reply.content
        return self._advertised

    async def diff_at(self, address: str, **request: Any) -> AsyncIterator[model.FileDiff]:
        from fetchwell.sources.forges.diffs import files_in

        text = (await self.api.get(address, **request)).content.decode(errors="replace")
        for file in await self.api.reading.compute(lambda: files_in(text), len(text)):
            yield file

    def _grant_for(self, url: Url) -> Grant:
        """The page's credential may go to the very route that was built, and to where a rename leads."""
        route = url._replace(query="")
        if url.path.endswith(".git/info/refs"):
            return Grant(reparse_url(f"{self.url}/"), [route], self.git_user)
        return Grant(reparse_url(f"{self.scope_of(url)}/"), [route, reparse_url(self.renamed_under())])

    def scope_of(self, url: Url) -> str:
        """The page that covers all that a request can give."""
        return self.url

    @abstractmethod
    def renamed_under(self) -> str:
        """Where the API redirects the routes of a repository that was renamed."""

    def uploads_root(self) -> str:
        """What a post's link that starts with a slash is resolved against, if that is not the host."""
        return ""

    def releases_url(self) -> str:
        return f"{self.url}/releases"

    def release_url(self, tag: str) -> str:
        return f"{self.releases_url()}/tag/{quote(tag)}"

    def splits_refs_itself(self) -> bool:
        """Whether `file` finds a file however `REF/PATH` was split."""
        return False

    @abstractmethod
    def file_url(self, ref: str, path: str, *, is_folder: bool = False, is_tag: bool = False) -> str:
        """The page of a file or folder."""

    @abstractmethod
    def download_url(self, ref: str, path: str) -> str:
        """Where the file that an LFS pointer stands for is served."""

    @abstractmethod
    async def repository(self) -> model.Repository: ...

    @abstractmethod
    async def file(self, ref: str, path: str) -> model.File: ...

    @abstractmethod
    def folder(self, ref: str, path: str) -> AsyncIterator[model.Entry]: ...

    @abstractmethod
    async def tree(self, ref: str, folder: str = "", most_pages: int = MOST_PAGES) -> model.Tree:
        """The files below a folder, at any depth. A folder other than the top may cost one more request."""

    @abstractmethod
    async def archive(self, commit: str) -> Body:
        """A gzipped tar file, in which everything lies in one folder."""

    @abstractmethod
    async def issue(self, number: str) -> model.Thread: ...

    @abstractmethod
    async def pull(self, number: str) -> model.Thread: ...

    @abstractmethod
    async def commit(self, ref: str) -> model.Change: ...

    @abstractmethod
    async def comparison(self, base: str, head: str) -> model.Change: ...

    @abstractmethod
    async def release(self, tag: str | None) -> model.Version:
        """None is the latest."""

    @abstractmethod
    async def versions(self, kind: Kind, page: int, size: int) -> tuple[list[model.Version], bool]:
        """One page of `releases` or `tags`, and whether there is another."""

    @abstractmethod
    async def rows(self) -> model.Rows | None:
        """The list that the address asks for. None if the API cannot filter or sort it as the page does."""

    async def gist(self, name: str) -> model.Gist:
        raise NotImplementedError


def segment(name: str) -> str:
    """A name as one segment of a path, whatever it holds."""
    return quote(name, safe="")


def segments(path: str) -> str:
    """A decoded path, written again. It cannot climb out of the address that it is added to."""
    if {".", ".."} & set(path.split("/")):
        raise ValueError("not a path in a repository")
    return quote(path, safe="/+:@,=")
