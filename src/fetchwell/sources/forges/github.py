"""GitHub and GitHub Enterprise Server. Files and public diffs come from routes that spend no quota."""

from __future__ import annotations

import posixpath
import re
from collections.abc import AsyncIterator
from datetime import datetime
from typing import Any

from fetchwell.core.body import Body
from fetchwell.core.errors import FetchwellError
from fetchwell.policy.urls import Url, reparse_url
from fetchwell.sources.api import MOST_PAGES, Api, as_list, has_next_page, parsed
from fetchwell.sources.forges import model
from fetchwell.sources.forges.diffs import numbered
from fetchwell.sources.forges.forge import COMMIT_ID, Address, Forge, Kind, segment, segments
from fetchwell.sources.source import successful

_DOT_COM = "https://github.com"
_JSON = "application/vnd.github+json"
_DIFF = "application/vnd.github.diff"
_NOT_OWNERS = (
    "about|account|advisories|apps|codespaces|collections|contact|copilot|customer-stories|enterprise"
    "|enterprises|events|explore|features|gist|issues|login|marketplace|models|notifications|organizations"
    "|orgs|pricing|pulls|readme|resources|security|sessions|settings|site|solutions|sponsors|stars|topics"
    "|trending|user-attachments|users|api|raw"
)
_GIST = re.compile(r"(?:/[\w-]+)?/([0-9a-f]{20,32}|\d+)/?")
_ROLES = ("OWNER", "MEMBER", "COLLABORATOR", "CONTRIBUTOR")
_VERDICTS = {
    "APPROVED": "approved",
    "CHANGES_REQUESTED": "requested changes",
    "DISMISSED": "had a review dismissed",
}
_STATUSES = {"added": "added", "removed": "deleted", "renamed": "renamed", "copied": "copied"}
_KINDS: dict[str, Any] = {"dir": "folder", "symlink": "symbolic link", "submodule": "submodule"}
_NOT_ABOUT_CLOSING = "commented,labeled,unlabeled,mentioned,subscribed,unsubscribed,assigned,unassigned"
_SORT = re.compile(r"(?:^|\s)sort:(\S+?)(?:-(asc|desc))?(?=\s|$)")
_EMPTY_FILE = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"
_MOST_ENTRIES = 1000
_MOST_COMPARED_FILES = 300
_SECONDS_FROM_MERGE_TO_CLOSE = 10


class GitHub(Forge):
    repository_pattern = rf"/(?!(?i:{_NOT_OWNERS})/)([\w.-]+/[\w.-]+)(?=/|$)"
    routes = {  # noqa: RUF012
        "repository": "",
        "folder": "/tree/(.+)",
        "file": "/blob/([^/]+/.+)",
        "issue": r"/issues/(\d+)",
        "pull": r"/pull/(\d+)",
        "pull files": r"/pull/(\d+)/(?:files|changes)",
        "commit": rf"(?:/commit|/pull/\d+/commits)/({COMMIT_ID})",
        "comparison": r"/compare/(.+\.\.\..+)(?<!\.diff)(?<!\.patch)",
        "releases": "/releases",
        "release": "/releases/(?:tag/(.+)|latest())",
        "tags": "/tags",
        "issues": "/issues",
        "pulls": "/pulls",
        "not in the API": r"/(discussions)/\d+|/(actions)/runs/\d+.*|/(search)",
    }
    versions_on_a_page = (10, 100)

    def __init__(self, address: Address, api: Api) -> None:
        super().__init__(address, api)
        self._is_dot_com = address.base == _DOT_COM
        self._root = "https://api.github.com" if self._is_dot_com else f"{address.base}/api/v3"
        self._api = f"{self._root}/repos/{address.repository}"
        if self._is_dot_com and not api.reading.identity:
            api.rationed_host = "api.github.com"

    @classmethod
    def address_of(cls, base: str, url: Url) -> Address | None:
        if url.host == "gist.github.com" or url.path.startswith("/gist/"):
            gist = _GIST.fullmatch(
                url.path.removeprefix("/gist") if url.host != "gist.github.com" else url.path
            )
            return Address(base, "", "gist", gist[1], url) if gist else None
        if url.path == "/search":
            search = Address(base, "", "other", "search", url)
            kinds: dict[str, Kind] = {"issues": "issues", "pullrequests": "pulls", "code": "not in the API"}
            return search._replace(kind=kinds.get(search.query.get("type", "").lower(), "other"))
        return super().address_of(base, url)

    def file_url(self, ref: str, path: str, *, is_folder: bool = False, is_tag: bool = False) -> str:
        return f"{self.url}/{'tree' if is_folder else 'blob'}/{segments(ref)}/{segments(path)}"

    def download_url(self, ref: str, path: str) -> str:
        files = f"https://media.githubusercontent.com/media/{self.address.repository}"
        return f"{files if self._is_dot_com else self.url + '/raw'}/{segments(ref)}/{segments(path)}"

    def scope_of(self, url: Url) -> str:
        if self.address.kind == "gist":
            return str(self.address.url.join("/")).rstrip("/")
        # A search's own words can name any other repository.
        return self.address.base if url.path.endswith("/search/issues") else self.url

    def renamed_under(self) -> str:
        return f"{self._root}/repositories/"

    def splits_refs_itself(self) -> bool:
        return self._is_dot_com

    async def repository(self) -> model.Repository:
        data = await self._json("")
        self.check_name(data["html_url"])
        return model.Repository(
            data["description"] or "",
            data["default_branch"],
            data.get("archived", False),
            data.get("homepage") or "",
            data.get("parent", {}).get("full_name", ""),
        )

    async def file(self, ref: str, path: str) -> model.File:
        if self._is_dot_com:
            files = f"https://raw.githubusercontent.com/{self.address.repository}"
            return model.File(await self.api.get(f"{files}/{segments(ref)}/{segments(path)}"))
        contents = f"{self._api}/contents/{segments(path)}"
        return model.File(await self.api.get(contents, accept="application/vnd.github.raw+json", ref=ref))

    async def folder(self, ref: str, path: str) -> AsyncIterator[model.Entry]:
        entries = await self._json(f"/contents/{segments(path)}", ref=ref)
        if isinstance(entries, dict) and "type" in entries:
            raise FetchwellError("unreadable", "The path is not a folder.", "")
        for entry in as_list(entries):
            # For the sake of old clients, a submodule is listed as a file that cannot be downloaded.
            plain = "file" if entry["download_url"] else "submodule"
            yield model.Entry(entry["name"], _KINDS.get(entry["type"], plain))
        if len(entries) >= _MOST_ENTRIES:
            raise FetchwellError("too_large", f"It lists no more than {_MOST_ENTRIES:,}.", "")

    async def tree(self, ref: str, folder: str = "", most_pages: int = MOST_PAGES) -> model.Tree:
        if folder:
            ref = id_of(folder, await self._json(f"/contents/{segments(posixpath.dirname(folder))}", ref=ref))
        data = await self._json(f"/git/trees/{segment(ref)}", recursive=1)
        return model.Tree(leaves_of(data["tree"], folder), not data["truncated"])

    async def archive(self, commit: str) -> Body:
        """The API is the documented way to a private repository's archive, but it spends the quota."""
        if self._is_dot_com:
            public = f"https://codeload.github.com/{self.address.repository}/tar.gz/{segment(commit)}"
            try:
                return await self.api.get(public)
            except FetchwellError as error:
                if error.status != 404 or not self.api.reading.identity:
                    raise
        return await self.api.get(f"{self._api}/tarball/{segment(commit)}")

    async def issue(self, number: str) -> model.Thread:
        data = await self._json(f"/issues/{number}")
        self.check_name(data["html_url"])
        if data.get("pull_request"):
            return await self.pull(number)
        reason = data.get("state_reason") if data["state"] == "closed" else None
        is_done = data["state"] == "closed" and reason in (None, "completed")
        return self._thread(data, "Issue")._replace(
            state=f"closed as {reason.replace('_', ' ')}" if reason else data["state"],
            ended_by=(data.get("closed_by") or {}).get("login", ""),
            closers=self._closers(number, data["comments"]) if is_done else None,
        )

    async def pull(self, number: str) -> model.Thread:
        data = await self._json(f"/pulls/{number}")
        self.check_name(data["html_url"])
        thread, is_merged = self._thread(data, "Pull request"), bool(data["merged_at"])
        reviews = self._reviews(number)
        on_lines = self._review_comments(number) if data["review_comments"] else model.each()
        is_private = data["base"]["repo"]["private"]
        return thread._replace(
            state=pull_state(data),
            ended_by=(data.get("merged_by") or {}).get("login", ""),
            posts=[
                *thread.posts,
                model.Posts("reviews", reviews),
                model.Posts("review comments", on_lines, data["review_comments"], has_review_comments=True),
            ],
            pull=model.Pull(
                data["base"]["ref"],
                data["head"]["label"] or data["head"]["ref"],
                (data["merge_commit_sha"] or "") if is_merged else "",
                data["changed_files"],
                self._diff(f"/pull/{number}", f"/pulls/{number}", self._files_of(number), is_private),
            ),
        )

    def _thread(self, data: Any, noun: str) -> model.Thread:
        comments = self._comments(
            f"{self._api}/issues/{int(data['number'])}", "issuecomment", data["comments"]
        )
        return model.Thread(
            f"#{data['number']}",
            noun,
            data["title"],
            data["state"],
            _post(data, f"issue-{data['id']}"),
            [label if isinstance(label, str) else label["name"] for label in data.get("labels", [])],
            [comments],
            ended_at=data["closed_at"] or "",
        )

    def _comments(self, thread: str, prefix: str, total: int) -> model.Posts:
        comments = (_post(data, f"{prefix}-{data['id']}") async for data in self._list(f"{thread}/comments"))
        return model.Posts("comments", comments if total else model.each(), total)

    async def _closers(self, number: str, comments: int) -> AsyncIterator[model.Reference]:
        """A commit is named by the closing event. A pull request is one that was merged just before it."""
        events: list[Any] = []
        timeline = f"{self._api}/issues/{number}/timeline"
        for page in range(1, comments // 100 + 3 if comments > 100 else 2):
            reply = await self.api.get(
                timeline, accept=_JSON, per_page=100, page=page, exclude=_NOT_ABOUT_CLOSING
            )
            events += as_list(parsed(reply))
            if not has_next_page(reply):
                break
        else:
            raise FetchwellError("too_large", "The issue has too many events.", "")
        for closing in [event for event in events if event.get("event") == "closed"][-1:]:
            mentions = (
                event["source"].get("issue") for event in events if event.get("event") == "cross-referenced"
            )
            for issue in filter(None, mentions):
                if is_just_before((issue.get("pull_request") or {}).get("merged_at"), closing["created_at"]):
                    yield model.Reference(
                        f"pull request #{issue['number']}", issue["html_url"], issue["title"]
                    )
            if commit := closing.get("commit_id"):
                page_of_commit = closing["commit_url"].replace(f"{self._root}/repos", self.address.base)
                yield model.Reference(
                    f"commit {commit[:10]}", page_of_commit.replace("/commits/", "/commit/")
                )

    async def _reviews(self, number: str) -> AsyncIterator[model.Post]:
        async for data in self._list(f"{self._api}/pulls/{number}/reviews"):
            if data["state"] != "PENDING":
                post = _post(data | {"created_at": data["submitted_at"]}, f"pullrequestreview-{data['id']}")
                yield post._replace(verdict=_VERDICTS.get(data["state"], "reviewed"))

    async def _review_comments(self, number: str) -> AsyncIterator[model.Post]:
        async for data in self._list(f"{self._api}/pulls/{number}/comments"):
            review = f"pullrequestreview-{data['pull_request_review_id']}"
            post = _post(data, f"discussion_r{data['id']}", f"r{data['id']}", review)
            yield post._replace(place=_place(data))

    async def _files_of(self, number: str) -> AsyncIterator[model.FileDiff]:
        """Without a token, one page is all that the quota can spare."""
        files = f"{self._api}/pulls/{number}/files"
        if self.api.reading.identity:
            async for data in self._list(files):
                yield _file_diff(data)
            return
        reply = await self.api.get(files, accept=_JSON, per_page=100)
        for data in as_list(parsed(reply)):
            yield _file_diff(data)
        if has_next_page(reply):
            raise FetchwellError("too_large", "The whole diff could not be had.", self.api.token_advice)

    async def _diff(
        self, page: str, route: str, listed: AsyncIterator[model.FileDiff], is_private: bool
    ) -> AsyncIterator[model.FileDiff]:
        """The plain diff, which is refused where it is large. The API's list of files then has most of it."""
        # The page's own diff spends no quota, but ignores tokens.
        is_open = self._is_dot_com and not is_private
        plain = (
            self.diff_at(f"{self.url}{page}.diff")
            if is_open
            else self.diff_at(self._api + route, accept=_DIFF)
        )
        try:
            files = [file async for file in plain]
        except (FetchwellError, ValueError):
            async for file in listed:
                yield file
        else:
            for file in files:
                yield file

    async def commit(self, ref: str) -> model.Change:
        reply = await self.api.get(f"{self._api}/commits/{ref}", accept=_JSON)
        data = parsed(reply)
        self.check_name(data["html_url"])
        diff = self._diff_of(data, f"/commit/{ref}", f"/commits/{ref}", is_cut=has_next_page(reply))
        return model.Change(model.each(commit_of(data)), 1, diff)

    async def comparison(self, base: str, head: str) -> model.Change:
        route = f"/compare/{segments(base)}...{segments(head)}"
        data = await self._json(route)
        diff = self._diff_of(data, route, route, is_cut=len(data.get("files", [])) >= _MOST_COMPARED_FILES)
        return model.Change(
            model.each(*map(commit_of, as_list(data["commits"]))), data["total_commits"], diff
        )

    def _diff_of(self, data: Any, page: str, route: str, *, is_cut: bool) -> AsyncIterator[model.FileDiff]:
        """A commit's or a comparison's reply usually holds the whole diff already."""
        files = [_file_diff(file) for file in data.get("files", [])]

        async def listed() -> AsyncIterator[model.FileDiff]:
            for file in files:
                yield file
            if is_cut:
                raise FetchwellError("too_large", "The whole diff could not be had.", "")

        if is_cut or any(file.is_unread for file in files):
            return self._diff(page, route, listed(), is_private=bool(self.api.reading.identity))
        return listed()

    async def release(self, tag: str | None) -> model.Version:
        return release_of(await self._json(f"/releases/tags/{segment(tag)}" if tag else "/releases/latest"))

    async def versions(self, kind: Kind, page: int, size: int) -> tuple[list[model.Version], bool]:
        reply = await self.api.get(f"{self._api}/{kind}", accept=_JSON, per_page=size, page=page)
        return list(map(release_of if kind == "releases" else tag_of, as_list(parsed(reply)))), has_next_page(
            reply
        )

    async def rows(self) -> model.Rows | None:
        address, query = self.address, self.address.query
        if address.kind == "issues" and address.repository and query.keys() <= {"page"}:
            reply = await self.api.get(f"{self._api}/issues", accept=_JSON, per_page=50, page=address.page)
            issues = [row_of(data) for data in as_list(parsed(reply)) if not data.get("pull_request")]
            return model.Rows(issues, has_next_page(reply))
        if not query.keys() <= {"q", "page", "type", "utf8"}:
            return None
        words = query.get("q", "is:open")
        sort, order = named.groups() if (named := _SORT.search(words)) else (None, None)
        words, is_advanced = _SORT.sub("", words).strip(), bool(re.search(r"\(|\b(?:AND|OR)\b", words))
        terms = [f"repo:{address.repository}"] if address.repository else []
        if not re.search(r"\b(?:is|type):(?:issue|pr|pull-request)\b", words):
            terms.append("is:issue" if address.kind == "issues" else "is:pr")
        reply = await self.api.get(
            f"{self._root}/search/issues",
            accept=_JSON,
            quota="search",
            q=" ".join([*terms, f"({words})" if is_advanced else words]),
            advanced_search="true" if is_advanced else None,
            sort=sort or ("created" if address.repository else None),
            order=order,
            per_page=25,
            page=address.page,
        )
        found = parsed(reply)
        if found["incomplete_results"]:
            self.api.add_gap(
                "some of the matches", "Its search ran out of time.", "Ask again, with fresh=true."
            )
        return model.Rows(
            list(map(row_of, as_list(found["items"]))), has_next_page(reply), found["total_count"]
        )

    async def gist(self, name: str) -> model.Gist:
        gist = f"{self._root}/gists/{name}"
        data = await self.api.json(gist, accept=_JSON)

        async def files() -> AsyncIterator[tuple[str, str]]:
            for file_name, file in data["files"].items():
                if file["truncated"]:
                    # The reply names this address, so only its path is taken, and it gets no grant.
                    host = "https://gist.githubusercontent.com" if self._is_dot_com else self.address.base
                    raw = reparse_url(host + reparse_url(file["raw_url"]).path)
                    reply = successful(await self.api.reading.request(raw))
                    file["content"] = reply.content.decode(errors="replace")
                yield file_name, file["content"]
            if data.get("truncated"):
                raise FetchwellError("too_large", "It lists no more.", "")

        author = (data.get("owner") or {}).get("login", "")
        comments = self._comments(gist, "gistcomment", data["comments"])
        return model.Gist(
            data["description"] or "", author, data["updated_at"], files(), len(data["files"]), comments
        )

    async def _json(self, route: str, **query: object) -> Any:
        return await self.api.json(self._api + route, accept=_JSON, **query)

    def _list(self, address: str) -> AsyncIterator[Any]:
        return self.api.items(address, accept=_JSON, per_page=100)


def _post(data: Any, *anchors: str) -> model.Post:
    role, likes = data.get("author_association"), (data.get("reactions") or {}).get("+1")
    remarks = [f"{likes} 👍"] if likes else []
    if hidden := data.get("minimized"):
        remarks.append(f"hidden as {hidden['reason'] or 'minimized'}")
    author = (data["user"] or {}).get("login", "")
    role = role.lower() if role in _ROLES else ""
    return model.Post(
        author, data["created_at"], data["body"] or "", anchors, role, remark=", ".join(remarks)
    )


def _place(data: Any) -> model.Place:
    """The hunk is that of the commit which was reviewed, so the original numbers are the ones that fit it."""
    thread, is_old_side = data.get("in_reply_to_id") or data["id"], data.get("side") == "LEFT"
    if data.get("subject_type") == "file" or not data["diff_hunk"]:
        return model.Place(thread, data["path"], None)
    if (last := data.get("original_line")) is None:
        *_, (old, new, _) = numbered(data["diff_hunk"])
        last, is_old_side = new or old, new is None
    is_outdated = data.get("line", data.get("position")) is None
    lines = (data.get("original_start_line") or last, last)
    return model.Place(thread, data["path"], lines, is_old_side, data["diff_hunk"], "outdated" * is_outdated)


def id_of(folder: str, siblings: Any) -> str:
    """The id of a folder's tree, from the entries of its parent."""
    for entry in as_list(siblings):
        if entry["path"] == folder and entry["type"] == "dir":
            return str(entry["sha"])
    raise FetchwellError("http_status", "The path is not a folder.", "", status=404)


def leaves_of(entries: Any, folder: str = "") -> list[model.Leaf]:
    return [
        model.Leaf(posixpath.join(folder, entry["path"]), entry.get("size"), entry["mode"] == "120000")
        for entry in as_list(entries)
        if entry["type"] == "blob"
    ]


def pull_state(data: Any) -> str:
    if data["state"] == "open":
        return "open, draft" if data.get("draft") else "open"
    return "merged" if (data.get("pull_request") or data).get("merged_at") else "closed without merging"


def _file_diff(data: Any) -> model.FileDiff:
    path, status, patch = data["filename"], _STATUSES.get(data["status"], ""), data.get("patch", "")
    # A binary file and one that is too large look alike here.
    is_unchanged = status in ("renamed", "copied") and not data["changes"]
    is_unread = not (patch or is_unchanged or data.get("sha") == _EMPTY_FILE)
    return model.FileDiff(path, data.get("previous_filename", path), status, patch, is_unread=is_unread)


def row_of(data: Any) -> model.Row:
    state = pull_state(data) if data.get("pull_request") else data["state"]
    return model.Row(
        f"#{data['number']}", data["html_url"], data["title"], state, data["created_at"], data["comments"]
    )


def is_just_before(merged: str | None, closed: str) -> bool:
    if merged is None:
        return False
    seconds = (datetime.fromisoformat(closed) - datetime.fromisoformat(merged)).total_seconds()
    return 0 <= seconds <= _SECONDS_FROM_MERGE_TO_CLOSE


def commit_of(data: Any) -> model.Commit:
    author, parents = data["commit"]["author"] or {}, tuple(parent["sha"] for parent in data["parents"] or [])
    return model.Commit(
        data["sha"], author.get("name", ""), author.get("date", ""), data["commit"]["message"], parents
    )


def release_of(data: Any) -> model.Version:
    state = "draft" if data["draft"] else "pre-release" if data["prerelease"] else ""
    assets = tuple((asset["name"], asset["browser_download_url"]) for asset in data["assets"] or [])
    date = data["published_at"] or data["created_at"]
    return model.Version(
        data["tag_name"], data["name"] or "", date, data.get("body") or "", state, assets=assets
    )


def tag_of(data: Any) -> model.Version:
    commit = data["commit"]
    return model.Version(
        data["name"], "", commit.get("created", ""), data.get("message", ""), commit=commit["sha"]
    )
