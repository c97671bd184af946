"""Repositories, threads and diffs, in the same terms for every forge. Dates are ISO 8601 text."""

from __future__ import annotations

from collections.abc import AsyncIterator
from typing import Literal, NamedTuple, TypeVar

from fetchwell.core.body import Body

T = TypeVar("T")


class Repository(NamedTuple):
    description: str
    default_branch: str
    is_archived: bool | None
    """None where the forge does not say."""
    homepage: str = ""
    forked_from: str = ""


class Entry(NamedTuple):
    name: str
    kind: Literal["folder", "file", "symbolic link", "submodule"]


class Leaf(NamedTuple):
    """A file or a symbolic link in a tree."""

    path: str
    """From the top of the repository."""
    size: int | None = None
    """None where the forge does not say."""
    is_link: bool = False


class Tree(NamedTuple):
    files: list[Leaf]
    is_whole: bool


class File(NamedTuple):
    reply: Body
    is_link: bool | None = None
    """None where the forge does not say."""


class FileDiff(NamedTuple):
    path: str
    old_path: str
    status: str
    """`added`, `deleted`, `renamed`, `copied`, or empty for a plain change."""
    patch: str
    """Its hunks, from the first @@ line on."""
    remark: str = ""
    """What the hunks do not show, such as that the file is binary."""
    is_unread: bool = False
    """The forge left its hunks out."""
    commit: str = ""
    """The commit that made this change, where a range is given commit by commit."""


class Place(NamedTuple):
    """What a review comment is about."""

    thread: object
    """The same for all the comments of one review thread."""
    path: str
    lines: tuple[int, int] | None
    is_old_side: bool = False
    hunk: str | None = ""
    """A hunk that has those lines. None if they are to be found in the request's own diff."""
    state: str = ""
    """Such as `resolved` or `outdated`."""


class Post(NamedTuple):
    """A description, a comment, a review or a review comment."""

    author: str
    date: str
    text: str
    anchors: tuple[str, ...] = ()
    role: str = ""
    verdict: str = ""
    """What a review says, as a verb: `approved`, `requested changes` or `reviewed`."""
    remark: str = ""
    place: Place | None = None


class Posts(NamedTuple):
    """One of a thread's lists. Nothing is requested until it is iterated."""

    what: str
    items: AsyncIterator[Post]
    total: int | None = None
    has_review_comments: bool = False


class Pull(NamedTuple):
    base: str
    head: str
    merge_commit: str
    changed_files: int | None
    diff: AsyncIterator[FileDiff]


class Thread(NamedTuple):
    number: str
    """With its sign, as in `#12` or `!12`."""
    noun: str
    title: str
    state: str
    """Such as `open`, `closed as not planned` or `merged`."""
    opening: Post
    labels: list[str]
    posts: list[Posts]
    ended_at: str = ""
    ended_by: str = ""
    closers: AsyncIterator[Reference] | None = None
    pull: Pull | None = None


class Reference(NamedTuple):
    """A commit or a pull request that closed an issue."""

    name: str
    url: str
    title: str = ""


class Commit(NamedTuple):
    sha: str
    author: str
    date: str
    message: str
    parents: tuple[str, ...] = ()


class Change(NamedTuple):
    """A commit, or a comparison."""

    commits: AsyncIterator[Commit]
    total_commits: int
    diff: AsyncIterator[FileDiff]
    remark: str = ""


class Version(NamedTuple):
    """A release or a tag."""

    tag: str
    title: str = ""
    date: str = ""
    text: str = ""
    state: str = ""
    commit: str = ""
    assets: tuple[tuple[str, str], ...] = ()
    """Names and addresses."""


class Row(NamedTuple):
    """An issue or a pull request in a list."""

    number: str
    url: str
    title: str
    state: str
    date: str
    comments: int


class Rows(NamedTuple):
    rows: list[Row]
    has_more: bool
    total: int | None = None
    is_open_only: bool = False
    """The forge left out closed ones, though the address does not say so."""


class Gist(NamedTuple):
    description: str
    author: str
    date: str
    files: AsyncIterator[tuple[str, str]]
    """Names and texts."""
    total_files: int
    comments: Posts


async def each(*items: T) -> AsyncIterator[T]:
    """For a list that came with an earlier reply."""
    for item in items:
        yield item
