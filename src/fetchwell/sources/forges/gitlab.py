"""GitLab. Groups nest, so a project's name runs up to the `/-/` in its addresses."""

from __future__ import annotations

import re
from collections.abc import AsyncIterator
from typing import Any

from fetchwell.core.body import Body
from fetchwell.sources.api import MOST_PAGES, Api, as_list, has_next_page, parsed
from fetchwell.sources.forges import model
from fetchwell.sources.forges.diffs import mode_remark
from fetchwell.sources.forges.forge import COMMIT_ID, Address, Forge, Kind, segment, segments
from fetchwell.sources.forges.github import leaves_of

_NOT_GROUPS = "-|admin|api|assets|dashboard|explore|groups|help|oauth|projects|search|uploads|users"
_KINDS: dict[str, Any] = {"040000": "folder", "120000": "symbolic link", "160000": "submodule"}
_VERDICTS = {
    "approved this merge request": "approved",
    "unapproved this merge request": "withdrew approval",
    "requested changes": "requested changes",
}
_CLOSED_VIA = re.compile(r"closed via (?:commit ([0-9a-f]+)|merge request !(\d+))")
_FILTERS = {
    "search": "search",
    "author_username": "author_username",
    "assignee_username[]": "assignee_username",
    "milestone_title": "milestone",
    "label_name[]": "labels",
}


class GitLab(Forge):
    repository_pattern = rf"/(?!(?:{_NOT_GROUPS})/)([\w.][\w.-]*+(?:/[\w.][\w.-]*+)+)(?=/-/|$)"
    routes = {  # noqa: RUF012
        "repository": "",
        "folder": "/-/tree/(.+)",
        "file": "/-/blob/([^/]+/.+)",
        "issue": r"/-/(?:issues|work_items)/(\d+)",
        "pull": r"/-/merge_requests/(\d+)",
        "pull files": r"/-/merge_requests/(\d+)/diffs",
        "commit": rf"/-/commit/({COMMIT_ID})",
        "comparison": r"/-/compare/(.+\.\.\..+)(?<!\.diff)(?<!\.patch)",
        "releases": "/-/releases",
        "release": "/-/releases/(?:permalink/latest()|([^/]+))",
        "tags": "/-/tags",
        "issues": "/-/(?:issues|work_items)",
        "pulls": "/-/merge_requests",
    }
    versions_on_a_page = (20, 100)
    git_user = "oauth2"

    def __init__(self, address: Address, api: Api) -> None:
        super().__init__(address, api)
        self._api = f"{address.base}/api/v4/projects/{segment(address.repository)}"
        self._events: list[Any] = []
        """The notes that GitLab wrote itself, which come in one list with the comments."""

    def file_url(self, ref: str, path: str, *, is_folder: bool = False, is_tag: bool = False) -> str:
        return f"{self.url}/-/{'tree' if is_folder else 'blob'}/{segments(ref)}/{segments(path)}"

    def download_url(self, ref: str, path: str) -> str:
        return f"{self.url}/-/raw/{segments(ref)}/{segments(path)}"

    def releases_url(self) -> str:
        return f"{self.url}/-/releases"

    def release_url(self, tag: str) -> str:
        return f"{self.releases_url()}/{segment(tag)}"

    def uploads_root(self) -> str:
        return f"{self.url}/"

    def renamed_under(self) -> str:
        return f"{self.address.base}/api/v4/projects/"

    async def repository(self) -> model.Repository:
        data = await self.api.json(self._api)
        self.check_name(data["web_url"])
        parent = (data.get("forked_from_project") or {}).get("path_with_namespace", "")
        # A reader who is not signed in is not told whether it is archived.
        return model.Repository(
            data["description"] or "",
            "" if data.get("empty_repo") else data["default_branch"] or "",
            data.get("archived"),
            "",
            parent,
        )

    async def file(self, ref: str, path: str) -> model.File:
        return model.File(await self.api.get(f"{self._api}/repository/files/{segment(path)}/raw", ref=ref))

    async def folder(self, ref: str, path: str) -> AsyncIterator[model.Entry]:
        async for entry in self._list("/repository/tree", ref=ref, path=path):
            yield model.Entry(entry["name"], _KINDS.get(entry["mode"], "file"))

    async def tree(self, ref: str, folder: str = "", most_pages: int = MOST_PAGES) -> model.Tree:
        files: list[model.Leaf] = []
        query: dict[str, Any] = {"ref": ref, "path": folder, "recursive": "true", "per_page": 100}
        for page in range(1, most_pages + 1):
            reply = await self.api.get(f"{self._api}/repository/tree", page=page, **query)
            files += leaves_of(parsed(reply))
            if not has_next_page(reply):
                return model.Tree(files, True)
        return model.Tree(files, False)

    async def archive(self, commit: str) -> Body:
        return await self.api.get(f"{self._api}/repository/archive.tar.gz", quota="archive", sha=commit)

    async def issue(self, number: str) -> model.Thread:
        data = await self.api.json(f"{self._api}/issues/{number}")
        thread = self._thread(data, f"/issues/{number}", f"#{number}", "Issue")
        if data["state"] != "closed":
            return thread
        if data.get("moved_to_id"):
            return thread._replace(state="closed as moved")
        if data.get("_links", {}).get("closed_as_duplicate_of"):
            return thread._replace(state="closed as duplicate")
        return thread._replace(closers=self._closers(number))

    async def pull(self, number: str) -> model.Thread:
        route = f"/merge_requests/{number}"
        data = await self.api.json(self._api + route)
        thread, count = (
            self._thread(data, route, f"!{number}", "Merge request"),
            data.get("changes_count") or "",
        )
        merger = data.get("merge_user") or data.get("merged_by") or {}
        if data["state"] == "merged":
            thread = thread._replace(ended_at=data["merged_at"] or "", ended_by=merger.get("username", ""))
        merge_commit = data["merge_commit_sha"] or data.get("squash_commit_sha") or ""
        if count.endswith("+"):
            self.api.add_gap(f"the changed files after the first {int(count[:-1]):,}", "It keeps no more.")
        return thread._replace(
            state=_pull_state(data),
            posts=[*thread.posts, model.Posts("reviews", self._reviews())],
            pull=model.Pull(
                data["target_branch"],
                data["source_branch"],
                merge_commit,
                int(count.rstrip("+")) if count else None,
                (_file_diff(file) async for file in self._list(f"{route}/diffs")),
            ),
        )

    def _thread(self, data: Any, route: str, number: str, noun: str) -> model.Thread:
        self.check_name(data["web_url"])
        return model.Thread(
            number,
            noun,
            data["title"],
            _state(data),
            model.Post(data["author"]["username"], data["created_at"], data["description"] or ""),
            as_list(data["labels"]),
            [
                model.Posts(
                    "comments",
                    self._comments(route, data.get("sha")),
                    data["user_notes_count"],
                    has_review_comments=True,
                )
            ],
            ended_at=data["closed_at"] or "",
            ended_by=(data.get("closed_by") or {}).get("username", ""),
        )

    async def _comments(self, route: str, head: str | None) -> AsyncIterator[model.Post]:
        async for note in self._list(f"{route}/notes", sort="asc"):
            if note["system"]:
                self._events.append(note)
            else:
                yield _post(note)._replace(place=_place(note, head) if note.get("position") else None)

    async def _reviews(self) -> AsyncIterator[model.Post]:
        for note in self._events:
            if verdict := _VERDICTS.get(note["body"]):
                yield _post(note)._replace(text="", verdict=verdict)

    async def _closers(self, number: str) -> AsyncIterator[model.Reference]:
        for via in [via for note in self._events if (via := _CLOSED_VIA.fullmatch(note["body"]))][-1:]:
            if via[1]:
                yield model.Reference(f"commit {via[1][:10]}", f"{self.url}/-/commit/{via[1]}")
            else:
                yield model.Reference(f"merge request !{via[2]}", f"{self.url}/-/merge_requests/{via[2]}")
            return
        async for data in self._list(f"/issues/{number}/closed_by"):
            if data["state"] == "merged":
                yield model.Reference(f"merge request !{data['iid']}", data["web_url"], data["title"])

    async def commit(self, ref: str) -> model.Change:
        route = f"/repository/commits/{ref}"
        commit = _commit(await self.api.json(self._api + route))
        return model.Change(
            model.each(commit), 1, (_file_diff(file) async for file in self._list(f"{route}/diff"))
        )

    async def comparison(self, base: str, head: str) -> model.Change:
        data = await self.api.json(f"{self._api}/repository/compare", **{"from": base, "to": head})
        if data.get("compare_timeout"):
            self.api.add_gap("some of the changed files", "The comparison is past its limits.")
        commits, files = map(_commit, as_list(data["commits"])), map(_file_diff, as_list(data["diffs"]))
        return model.Change(model.each(*commits), len(data["commits"]), model.each(*files))

    async def release(self, tag: str | None) -> model.Version:
        return _release(
            await self.api.json(f"{self._api}/releases/{segment(tag) if tag else 'permalink/latest'}")
        )

    async def versions(self, kind: Kind, page: int, size: int) -> tuple[list[model.Version], bool]:
        route, version_of = ("releases", _release) if kind == "releases" else ("repository/tags", _tag)
        reply = await self.api.get(f"{self._api}/{route}", per_page=size, page=page)
        return list(map(version_of, as_list(parsed(reply)))), has_next_page(reply)

    async def rows(self) -> model.Rows | None:
        query, is_issues = self.address.query, self.address.kind == "issues"
        known = {*_FILTERS, "state", "page", "scope", "sort", "first_page_size"}
        if not query.keys() <= known or query.get("sort", "created_date") != "created_date":
            return None
        reply = await self.api.get(
            f"{self._api}/{'issues' if is_issues else 'merge_requests'}",
            state=query.get("state", "opened"),
            per_page=20,
            page=self.address.page,
            **{_FILTERS[name]: value for name, value in query.items() if name in _FILTERS},
        )
        rows = [
            model.Row(
                f"{'#' if is_issues else '!'}{data['iid']}",
                data["web_url"],
                data["title"],
                _state(data) if is_issues else _pull_state(data),
                data["created_at"],
                data["user_notes_count"],
            )
            for data in as_list(parsed(reply))
        ]
        total = reply.headers.get("x-total", "")
        known_total = int(total) if total.isdecimal() else None
        return model.Rows(rows, has_next_page(reply), known_total, is_open_only="state" not in query)

    def _list(self, route: str, **query: object) -> AsyncIterator[Any]:
        return self.api.items(self._api + route, per_page=100, **query)


def _state(data: Any) -> str:
    return "open" if data["state"] == "opened" else str(data["state"])


def _pull_state(data: Any) -> str:
    if data["state"] == "opened" and data.get("draft", data.get("work_in_progress")):
        return "open, draft"
    return "closed without merging" if data["state"] == "closed" else _state(data)


def _post(note: Any) -> model.Post:
    return model.Post(note["author"]["username"], note["created_at"], note["body"], (f"note_{note['id']}",))


def _place(note: Any, head: str | None) -> model.Place:
    """A note has no hunk. Its lines are in the request's own diff, unless later commits changed that."""
    position = note["position"]
    path, is_old_side = position["new_path"], not position.get("new_line")
    line = position.get("new_line") or position.get("old_line")
    start = (position.get("line_range") or {}).get("start", {}).get("old_line" if is_old_side else "new_line")
    is_current = position["head_sha"] == head
    state = ", ".join(["resolved"] * bool(note.get("resolved")) + ["outdated"] * (not is_current))
    thread = (path, line, is_old_side, position["head_sha"])
    return model.Place(
        thread, path, (start or line, line) if line else None, is_old_side, None if is_current else "", state
    )


def _file_diff(data: Any) -> model.FileDiff:
    flags = {"new_file": "added", "deleted_file": "deleted", "renamed_file": "renamed"}
    status = next((status for flag, status in flags.items() if data[flag]), "")
    header, hunk_start, hunks = f"\n{data['diff']}".partition("\n@@ ")
    remark = (
        "binary" if "\nBinary files " in header else mode_remark(data["a_mode"] or "", data["b_mode"] or "")
    )
    # Older versions leave a large file's diff empty, and do not say so.
    is_unread = data.get("collapsed") or data.get("too_large", not remark and status != "renamed")
    patch = hunk_start.lstrip("\n") + hunks
    return model.FileDiff(
        data["new_path"], data["old_path"], status, patch, remark, bool(is_unread) and not hunks
    )


def _commit(data: Any) -> model.Commit:
    parents = tuple(data["parent_ids"] or ())
    return model.Commit(data["id"], data["author_name"], data["authored_date"], data["message"], parents)


def _release(data: Any) -> model.Version:
    assets = tuple((link["name"], link["url"]) for link in data.get("assets", {}).get("links", []))
    state, date = (
        "upcoming" * bool(data.get("upcoming_release")),
        data.get("released_at") or data["created_at"],
    )
    return model.Version(
        data["tag_name"], data["name"] or "", date, data["description"] or "", state, assets=assets
    )


def _tag(data: Any) -> model.Version:
    commit = data["commit"]
    return model.Version(
        data["name"], "", commit["committed_date"], data["message"] or "", commit=commit["id"]
    )
