"""Writes the model as the parts of a document. What decides a thread comes first.

Each page opens with its title and a list of facts. A post's heading is its byline, and its anchors are the
fragments that the forge's own page has, so that a link to a comment selects it.
"""

from __future__ import annotations

import hashlib
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from fetchwell.conversion.writing.escape import code_span, one_line
from fetchwell.core.composite import Part, code, heading
from fetchwell.sources.forges import model
from fetchwell.sources.forges.diffs import lines_about
from fetchwell.sources.forges.forge import Address
from fetchwell.sources.wording import count, facts, plain

_VERSION_NUMBER = re.compile(r"\d+(?:\.\d+)+(?:[-+.]?[A-Za-z0-9][\w.+-]*)?$")
_ENDS_A_REVIEW = ("approved", "requested changes", "had a review dismissed", "withdrew approval")


def repository(name: str, about: model.Repository) -> list[Part]:
    archived = {True: "yes, so it is read-only", False: "no", None: ""}[about.is_archived]
    branch = _name(about.default_branch) if about.default_branch else "none, as it is empty"
    return [
        heading(1, plain(name)),
        facts(
            ("Description", plain(about.description)),
            ("Archived", archived),
            ("Default branch", branch),
            ("Forked from", plain(about.forked_from)),
            ("Homepage", plain(about.homepage)),
        ),
    ]


def folder(repository: str, ref: str, path: str) -> list[Part]:
    return [heading(1, _name(f"{repository}/{path}".rstrip("/"))), facts(("Ref", _name(ref)))]


def entries(listed: list[model.Entry], files: str, folders: str) -> list[Part]:
    """Names alone, since an address for each would cost more than all the rest."""
    marks = {"folder": "/", "file": ""}
    lines = (
        f"- {plain(entry.name)}{marks.get(entry.kind, f' ({entry.kind})')}"
        for entry in sorted(listed, key=lambda entry: entry.kind != "folder")
    )
    where = (
        f"Each is under <{files}>."
        if files == folders
        else f"Files are under <{files}>, folders under <{folders}>."
    )
    return [heading(2, "Files", "files"), Part("\n".join([where, "", *lines]))] if listed else []


def readme(path: str, text: str, base: str, root: str, *, is_markdown: bool) -> list[Part]:
    body = Part(text, base=base, root=root) if is_markdown else code(text, _language(path))
    return [heading(2, plain(path), "readme", "readme-ov-file"), body]


def lfs_pointer(path: str, size: int, download: str, pointer: str) -> list[Part]:
    words = f"This is a Git LFS pointer. The file itself has {size:,} bytes, and is at <{download}>."
    return [heading(1, _name(path)), Part(words), code(pointer)]


def symbolic_link(path: str, target: str, address: str, *, is_certain: bool) -> list[Part]:
    what = "This is a symbolic link to" if is_certain else "As a symbolic link does, this holds only the path"
    where = f"is at <{address}>" if address else "lies outside the repository"
    return [heading(1, _name(path)), Part(f"{what} {_name(target)}, which {where}.")]


def thread_facts(
    thread: model.Thread,
    repository: str,
    posts: list[model.Post],
    closers: list[model.Reference],
    files: list[model.FileDiff],
) -> list[Part]:
    has_ended, pull = not thread.state.startswith("open"), thread.pull
    ending = f" on {thread.ended_at[:10]}" if thread.ended_at else ""
    ending += f" by {_user(thread.ended_by)}" if thread.ended_by else ""
    verdicts = {
        post.author: post.verdict for post in sorted(posts, key=_date) if post.verdict in _ENDS_A_REVIEW
    }
    return [
        heading(1, f"{plain(thread.title)} ({thread.noun.lower()} {thread.number} in {plain(repository)})"),
        facts(
            ("State", plain(thread.state) + ending * has_ended),
            *(("Closed by", f"[{each.name}]({each.url}) {plain(each.title)}".strip()) for each in closers),
            ("Merge commit", plain(pull.merge_commit) if pull else ""),
            ("Branches", f"head {_name(pull.head)} into base {_name(pull.base)}" if pull else ""),
            ("Reviews", "; ".join(f"{_user(author)} {verdict}" for author, verdict in verdicts.items())),
            ("Labels", plain(", ".join(thread.labels))),
            ("Changes", _totals(files)),
        ),
    ]


def conversation(thread: model.Thread, posts: list[model.Post]) -> list[Part]:
    """A review with no verdict and no text only holds review comments, which stand with their files."""
    said = [post for post in posts if not post.place and (post.text.strip() or post.verdict != "reviewed")]
    opening = thread.opening._replace(verdict="opened this", anchors=(*thread.opening.anchors, "description"))
    return [*_post(2, opening), *_posts(2, sorted(said, key=_date), thread.opening.author)]


def review_threads(thread: model.Thread, posts: list[model.Post], files: list[model.FileDiff]) -> list[Part]:
    threads: dict[object, list[model.Post]] = defaultdict(list)
    for post in sorted(posts, key=_date):
        if post.place:
            threads[post.place.thread].append(post)
    patches = {file.path: file.patch for file in files}
    parts = [heading(2, "Review threads", "review-threads")] if threads else []
    for first, *replies in threads.values():
        assert first.place
        _, path, lines, is_old_side, hunk, state = first.place
        title = ", ".join(filter(None, [_name(path), _line_range(first.place), state]))
        # A link to the first comment gives the whole thread, with the lines that it is about.
        parts.append(heading(3, title, *first.anchors))
        patch = patches.get(path, "") if hunk is None else hunk
        if lines and (about := lines_about(patch, lines, is_old_side=is_old_side) or hunk):
            parts.append(code(about, "diff"))
        parts += _posts(4, [first._replace(anchors=()), *replies], thread.opening.author)
    return parts


def change(title: str, remark: str, commits: list[model.Commit], files: list[model.FileDiff]) -> list[Part]:
    parents = ", ".join(sha[:10] for sha in commits[0].parents) if len(commits) == 1 else ""
    summary = facts(
        ("Commits", f"{len(commits):,}" if len(commits) != 1 else ""),
        ("Parents", plain(parents)),
        ("Changes", _totals(files)),
    )
    parts = [heading(1, plain(title)), summary, Part(remark)]
    for commit in commits:
        byline = f"{plain(commit.sha[:10])} by {plain(commit.author)}, {commit.date[:10]}"
        parts += [
            heading(2, byline, commit.sha[:10], commit.sha[:7], commit.sha),
            code(commit.message.strip()),
        ]
    return parts + diff(files)


def diff(files: list[model.FileDiff]) -> list[Part]:
    by_path: dict[str, list[model.FileDiff]] = defaultdict(list)
    for file in files:
        by_path[file.path].append(file)
    parts = [heading(2, "Diff", "diff", "files")] if files else []
    for path, changes in by_path.items():
        details = ", ".join(dict.fromkeys(filter(None, [*_details(changes), _line_counts(changes)])))
        # GitHub names a file's place in a diff by the path's SHA-256, and the others by its SHA-1.
        sha256, sha1 = (
            hashlib.new(name, path.encode(errors="replace")).hexdigest() for name in ("sha256", "sha1")
        )
        anchors = (path, f"diff-{sha256}", f"diff-{sha1}", sha1)
        parts.append(heading(3, f"{_name(path)}{f' ({details})' * bool(details)}", *anchors))
        for each in changes:
            if each.patch:
                parts += [Part(f"In {plain(each.commit[:10])}:")] * bool(each.commit) + [
                    code(each.patch, "diff")
                ]
    return parts


def versions(title: str, listed: list[model.Version], *, with_assets: bool) -> list[Part]:
    parts = [heading(1, plain(title)), Part("" if listed else "There are none.")]
    for version in listed:
        number = _VERSION_NUMBER.search(version.tag[-200:])
        anchors = (version.tag, number[0], f"v{number[0]}") if number else (version.tag,)
        name = (
            version.title
            if version.tag in version.title
            else f"{version.tag}: {version.title}".removesuffix(": ")
        )
        details = ", ".join(filter(None, [version.date[:10], version.state, version.commit[:10]]))
        parts += [heading(2, plain(f"{name} ({details})"), *anchors), Part(version.text)]
        if with_assets and version.assets:
            parts += [
                heading(3, "Assets"),
                Part("\n".join(f"- [{plain(name)}](<{url}>)" for name, url in version.assets)),
            ]
    return parts


def rows(address: Address, found: model.Rows) -> list[Part]:
    noun = "Issues" if address.kind == "issues" else "Pull or merge requests"
    asked = " ".join(
        value if name == "q" else f"{name}={value}" for name, value in address.query.items() if name != "page"
    )
    summary = facts(
        ("Filter", _name(asked) if asked else "open"),
        (
            "State",
            "open only; add `state=all` to the address for closed ones" * bool(asked) * found.is_open_only,
        ),
        ("In all", "" if found.total is None else f"{found.total:,}"),
        ("Page", str(address.page) if found.has_more or address.page > 1 else ""),
    )
    lines = (
        f"- [{row.number}]({row.url}) {plain(row.title)}"
        f" ({row.state}, {row.date[:10]}, {count(row.comments, 'comment')})"
        for row in found.rows
    )
    title = f"{noun} in {address.repository}" if address.repository else noun
    return [heading(1, plain(title)), summary, Part("\n".join(lines) or "This page has none.")]


def gist(about: model.Gist, texts: list[tuple[str, str]], comments: list[model.Post]) -> list[Part]:
    parts = [
        heading(1, plain(about.description) or "Gist"),
        facts(("Author", _user(about.author)), ("Updated", about.date[:10])),
    ]
    for name, text in texts:
        anchor = "file-" + re.sub(r"\W+", "-", name.lower()).strip("-")
        is_prose = _language(name) in ("md", "markdown")
        parts += [
            heading(2, _name(name), name, anchor),
            Part(text) if is_prose else code(text, _language(name)),
        ]
    return parts + _posts(2, comments, about.author)


def _posts(level: int, posts: Iterable[model.Post], opened_by: str) -> list[Part]:
    return [part for post in posts for part in _post(level, post, is_author=post.author == opened_by)]


def _post(level: int, post: model.Post, *, is_author: bool = False) -> list[Part]:
    roles = ", ".join(filter(None, ["author" if is_author and post.author else "", post.role]))
    who = " ".join(filter(None, [_user(post.author), f"({roles})" if roles else "", post.verdict]))
    byline = ", ".join(filter(None, [who, post.date[:10], plain(post.remark)]))
    return [heading(level, byline, *post.anchors), Part(post.text, is_post=True)]


def _line_range(place: model.Place) -> str:
    if place.lines is None:
        return ""
    (first, last), side = place.lines, "old " if place.is_old_side else ""
    return f"{side}line {last}" if first == last else f"{side}lines {first}-{last}"


def _details(changes: list[model.FileDiff]) -> Iterator[str]:
    for each in changes:
        yield f"{each.status} from {_name(each.old_path)}" if each.old_path != each.path else each.status
        yield "changes not read" if each.is_unread else each.remark


def _totals(files: list[model.FileDiff]) -> str:
    paths = {file.path for file in files}
    return ", ".join(filter(None, [count(len(paths), "file"), _line_counts(files)])) if files else ""


def _line_counts(files: list[model.FileDiff]) -> str:
    added, removed = (sum(file.patch.count(sign) for file in files) for sign in ("\n+", "\n-"))
    return f"+{added} -{removed}" if added or removed else ""


def _date(post: model.Post) -> str:
    return post.date


def _user(name: str) -> str:
    return f"@{plain(name or 'ghost')}"


def _name(text: str) -> str:
    """A path or a ref. In a code span, its underscores need no escapes."""
    return code_span(one_line(text))


def _language(path: str) -> str:
    suffix = posixpath.splitext(path)[1][1:].lower()
    return suffix if suffix.isalnum() else ""
