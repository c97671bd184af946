"""Asks a forge for what each kind of page needs, leaves out what the rules deny, and has it written."""

from __future__ import annotations

from collections.abc import AsyncIterator, Awaitable, Callable
from urllib.parse import parse_qs, urlencode

from fetchwell.core.budget import spend
from fetchwell.core.composite import Part
from fetchwell.core.errors import FetchwellError
from fetchwell.policy.urls import Url, reparse_url
from fetchwell.sources.forges import files, model, writer
from fetchwell.sources.forges.forge import Forge, Kind, MovedError
from fetchwell.sources.source import Content
from fetchwell.sources.wording import count

_NEEDS_THE_PAGE = {
    "discussions": "Discussions have no documented route in the API, so later replies may be missing.",
    "actions": "The logs of Actions need a login, and the page does not hold them.",
    "search": "Code search needs a login, so its results may be missing.",
}


async def read_page(forge: Forge) -> Content | Url | None:
    address, reading = forge.address, forge.api.reading
    if address.repository:
        for front_page in (forge.url, f"{forge.url}/"):
            if reading.is_denied(reparse_url(front_page)):
                return reparse_url(front_page)  # It is judged as a redirect, and so refused.
    if address.kind == "other" or (
        reading.wants_page_itself and address.kind not in ("file", "folder or file")
    ):
        return None
    if address.kind == "not in the API":
        raise FetchwellError("unreadable", _NEEDS_THE_PAGE[address.name], "")
    try:
        if address.repository and reading.has_deny_rules:
            await _check_for_rename(forge)
        content = await _READERS[address.kind](forge)
        if address.repository and forge.api.was_redirected:
            await _check_for_rename(forge)
    except MovedError as moved:
        return moved.url
    return content


async def _check_for_rename(forge: Forge) -> None:
    """Raw files come under a repository's old name with no sign of it. Other replies name the repository."""
    if forge.address.kind in ("repository", "issue", "pull", "pull files"):
        return
    try:
        await forge.repository()
    except FetchwellError as error:
        if error.status != 404:
            raise


async def _thread(forge: Forge) -> Content:
    api, kind, number = forge.api, forge.address.kind, forge.address.name
    thread = await (forge.issue(number) if kind == "issue" else forge.pull(number))
    posts: list[model.Post] = []
    for listed in thread.posts:
        if listed.has_review_comments or kind != "pull files":
            posts += await api.collect(listed.items, listed.what, listed.total)
    readable = [post for post in posts if not post.place or files.may_read(forge, "HEAD", post.place.path)]
    api.add_withheld(len(posts) - len(readable), "review comment")
    closers = await api.collect(thread.closers, "events that say what closed it") if thread.closers else []
    closers = [closer for closer in closers if api.reading.may_read(reparse_url(closer.url))]
    diff = await _diff(forge, thread.pull.diff, thread.pull.changed_files) if thread.pull else []
    parts = writer.thread_facts(thread, forge.address.repository, readable, closers, diff)
    if kind != "pull files":
        parts += writer.conversation(thread, readable)
    parts += writer.review_threads(thread, readable, diff) + writer.diff(diff)
    return api.content([part._replace(root=forge.uploads_root()) for part in parts])


async def _diff(
    forge: Forge, listed: AsyncIterator[model.FileDiff], total: int | None
) -> list[model.FileDiff]:
    changed = await forge.api.collect(listed, "changed files", total)

    def may_read(file: model.FileDiff) -> bool:
        spend()
        return all(files.may_read(forge, "HEAD", path) for path in {file.path, file.old_path})

    size = sum(len(file.patch) for file in changed)
    readable = await forge.api.reading.compute(lambda: list(filter(may_read, changed)), size)
    forge.api.add_withheld(len(changed) - len(readable), "changed file")
    if unread := sum(file.is_unread for file in readable):
        cause = "The forge leaves out the changes of a file that is large or binary."
        forge.api.add_gap(f"the changes in {count(unread, 'file')}", cause, "Read those files themselves.")
    return readable


async def _change(forge: Forge) -> Content:
    name = forge.address.name
    if forge.address.kind == "commit":
        change, title = await forge.commit(name), f"Commit {name[:10]}"
    else:
        base, _, head = name.partition("...")
        change, title = await forge.comparison(base, head), f"Comparison of {name}"
    commits = await forge.api.collect(
        change.commits, "commits", change.total_commits, advice="Compare a shorter range."
    )
    diff = await _diff(forge, change.diff, None)
    return forge.api.content(
        writer.change(f"{title} in {forge.address.repository}", change.remark, commits, diff)
    )


async def _release(forge: Forge) -> Content:
    tag = forge.address.name
    version = await forge.release(tag or None)
    return forge.api.content(
        writer.versions(f"Release of {forge.address.repository}", [version], with_assets=True)
    )


async def _versions(forge: Forge) -> Content | None:
    """A long page lets `section` find old versions. Pages are still numbered as the forge numbers them."""
    address, (shown, most) = forge.address, forge.versions_on_a_page
    if not address.query.keys() <= {"page"}:
        return None
    before = (address.page - 1) * shown
    size = shown if before % most else most
    found, has_more = await forge.versions(address.kind, before // size + 1, size)
    readable = [
        each for each in found if forge.api.reading.may_read(reparse_url(forge.release_url(each.tag)))
    ]
    forge.api.add_withheld(len(found) - len(readable), "version")
    parts = writer.versions(
        f"{address.kind.capitalize()} of {address.repository}", readable, with_assets=False
    )
    return _paged(forge, parts, address.page + max(len(found) // shown, 1) if has_more else None)


async def _list(forge: Forge) -> Content | None:
    address = forge.address
    if (found := await forge.rows()) is None:
        return None
    readable = [row for row in found.rows if forge.api.reading.may_read(reparse_url(row.url))]
    forge.api.add_withheld(len(found.rows) - len(readable), "entry")
    parts = writer.rows(address, found._replace(rows=readable))
    return _paged(forge, parts, address.page + 1 if found.has_more else None)


def _paged(forge: Forge, parts: list[Part], next_page: int | None) -> Content:
    address = forge.address
    query = urlencode(parse_qs(address.url.query[1:]) | {"page": [str(next_page)]}, doseq=True)
    return forge.api.content(parts)._replace(
        next_url=str(address.url._replace(query=f"?{query}")) if next_page else ""
    )


async def _gist(forge: Forge) -> Content:
    gist, api = await forge.gist(forge.address.name), forge.api
    texts = await api.collect(gist.files, "files", gist.total_files)
    comments = await api.collect(gist.comments.items, "comments", gist.comments.total)
    return api.content(writer.gist(gist, texts, comments))


_READERS: dict[Kind, Callable[[Forge], Awaitable[Content | None]]] = {
    "repository": files.repository,
    "folder": files.folder_or_file,
    "file": files.folder_or_file,
    "folder or file": files.folder_or_file,
    "issue": _thread,
    "pull": _thread,
    "pull files": _thread,
    "commit": _change,
    "comparison": _change,
    "release": _release,
    "releases": _versions,
    "tags": _versions,
    "issues": _list,
    "pulls": _list,
    "gist": _gist,
}
