"""Gitea and Forgejo, whose API follows GitHub's shapes for commits, releases and tags."""

from __future__ import annotations

import base64
import posixpath
import re
from collections.abc import AsyncIterator
from typing import Any

from fetchwell.conversion.media import content_type_for
from fetchwell.core.body import Body
from fetchwell.core.errors import FetchwellError
from fetchwell.sources.api import MOST_PAGES, Api, as_list, has_next_page, parsed, too_many_pages
from fetchwell.sources.forges import model
from fetchwell.sources.forges.forge import COMMIT_ID, Address, Forge, Kind, segment, segments
from fetchwell.sources.forges.github import (
    commit_of,
    id_of,
    is_just_before,
    leaves_of,
    pull_state,
    release_of,
    row_of,
    tag_of,
)

_NOT_OWNERS = "-|admin|api|assets|attachments|avatars|explore|login|notifications|org|repo|user|v2"
_VERDICTS = {"APPROVED": "approved", "REQUEST_CHANGES": "requested changes", "COMMENT": "reviewed"}
_KINDS: dict[str, Any] = {"dir": "folder", "symlink": "symbolic link", "submodule": "submodule"}
_COMMIT_BY_COMMIT = (
    "This forge gives no diff of a range, so each file has the changes of each commit in turn, less merges."
)
_FILTERS_THAT_ARE_OFF = ("0", "all", "false", "latest")


class Gitea(Forge):
    repository_pattern = rf"/(?!(?i:{_NOT_OWNERS})/)([\w.-]+/[\w.-]+)(?<!\.rss)(?<!\.atom)(?=/|$)"
    routes = {  # noqa: RUF012
        "repository": "",
        "folder or file": "/src/(?:branch|tag|commit)/(.+)",
        "issue": r"/issues/(\d+)",
        "pull": r"/pulls/(\d+)",
        "pull files": r"/pulls/(\d+)/files",
        "commit": rf"(?:/commit|/pulls/\d+/commits)/({COMMIT_ID})",
        "comparison": r"/compare/(.+\.\.\..+)(?<!\.diff)(?<!\.patch)",
        "releases": "/releases",
        "release": "/releases/(?:tag/(.+)|latest())",
        "tags": "/tags",
        "issues": "/issues",
        "pulls": "/pulls",
    }
    versions_on_a_page = (10, 50)

    def __init__(self, address: Address, api: Api) -> None:
        super().__init__(address, api)
        self._api = f"{address.base}/api/v1/repos/{address.repository}"
        self._found: dict[tuple[str, str], Any] = {}

    def file_url(self, ref: str, path: str, *, is_folder: bool = False, is_tag: bool = False) -> str:
        return f"{self.url}/src/{'tag' if is_tag else self._kind_of(ref)}/{segments(ref)}/{segments(path)}"

    def download_url(self, ref: str, path: str) -> str:
        return f"{self.url}/media/{self._kind_of(ref)}/{segments(ref)}/{segments(path)}"

    def renamed_under(self) -> str:
        return f"{self.address.base}/api/v1/repos/"

    def _kind_of(self, ref: str) -> str:
        if f"/src/tag/{segments(ref)}/" in f"{self.address.url.path}/":
            return "tag"
        return "commit" if re.fullmatch(COMMIT_ID, ref) else "branch"

    async def repository(self) -> model.Repository:
        data = await self.api.json(self._api)
        self.check_name(data["html_url"])
        parent = (data.get("parent") or {}).get("full_name", "")
        return model.Repository(
            data["description"],
            "" if data["empty"] else data["default_branch"],
            data["archived"],
            data["website"],
            parent,
        )

    async def file(self, ref: str, path: str) -> model.File:
        """The raw route would not do: for a ref that is not there, it gives the default branch's file."""
        data = await self._contents(ref, path)
        if isinstance(data, list) or data["type"] == "submodule":
            raise FetchwellError("http_status", "The path is not a file.", "", status=404)
        is_link = data["type"] == "symlink"
        if data["content"] is None and not is_link:  # It is too large to come in JSON.
            return model.File(await self.api.get(f"{self._api}/raw/{segments(path)}", ref=ref), is_link)
        content = data["target"].encode() if is_link else base64.b64decode(data["content"])
        return model.File(Body("", 200, {"content-type": content_type_for(path)}, content), is_link)

    async def folder(self, ref: str, path: str) -> AsyncIterator[model.Entry]:
        for entry in as_list(await self._contents(ref, path)):
            yield model.Entry(entry["name"], _KINDS.get(entry["type"], "file"))

    async def tree(self, ref: str, folder: str = "", most_pages: int = MOST_PAGES) -> model.Tree:
        if folder:
            ref = id_of(folder, await self._contents(ref, posixpath.dirname(folder)))
        files: list[model.Leaf] = []
        listed = 0
        for page in range(1, most_pages + 1):
            data = await self.api.json(f"{self._api}/git/trees/{segment(ref)}", recursive="true", page=page)
            files += leaves_of(entries := data["tree"] or [], folder)
            listed += len(entries)
            if listed >= data["total_count"]:
                return model.Tree(files, True)
        return model.Tree(files, False)

    async def archive(self, commit: str) -> Body:
        return await self.api.get(f"{self._api}/archive/{segment(commit)}.tar.gz")

    async def _contents(self, ref: str, path: str) -> Any:
        """An address does not say whether it is a file or a folder, so both may ask for this."""
        if (ref, path) not in self._found:
            contents = f"{self._api}/contents/{segments(path)}".rstrip("/")
            self._found[ref, path] = await self.api.json(contents, ref=ref)
        return self._found[ref, path]

    async def issue(self, number: str) -> model.Thread:
        data = await self.api.json(f"{self._api}/issues/{number}")
        self.check_name(data["html_url"])
        if data.get("pull_request"):
            return await self.pull(number)
        thread = self._thread(data, "Issue", data["comments"])
        return thread._replace(closers=self._closers(number) if data["state"] == "closed" else None)

    async def pull(self, number: str) -> model.Thread:
        data = await self.api.json(f"{self._api}/pulls/{number}")
        self.check_name(data["html_url"])
        # Its count of comments takes in some reviews too, so it is no check on the list.
        thread, head = self._thread(data, "Pull request", None), data["head"]
        fork = (
            head["repo"]["full_name"] if head["repo"] and head["repo_id"] != data["base"]["repo_id"] else ""
        )
        return thread._replace(
            state=pull_state(data),
            ended_by=(data["merged_by"] or {}).get("login", ""),
            posts=[
                *thread.posts,
                model.Posts("reviews and review comments", self._reviews(number), has_review_comments=True),
            ],
            pull=model.Pull(
                data["base"]["label"],
                f"{fork}:{head['label']}" if fork else head["label"],
                data["merge_commit_sha"] or "",
                None,  # Its count of files may be that of an earlier push.
                self.diff_at(f"{self._api}/pulls/{number}.diff"),
            ),
        )

    def _thread(self, data: Any, noun: str, total: int | None) -> model.Thread:
        listed = self.api.items(f"{self._api}/issues/{int(data['number'])}/comments")
        comments = (self._post(comment, f"issuecomment-{comment['id']}") async for comment in listed)
        return model.Thread(
            f"#{data['number']}",
            noun,
            data["title"],
            data["state"],
            self._post(data, f"issue-{data['id']}"),
            [label["name"] for label in data["labels"] or []],
            [model.Posts("comments", comments, total)],
            ended_at=data["closed_at"] or "",
        )

    def _post(self, data: Any, *anchors: str) -> model.Post:
        author = data.get("original_author") or (data["user"] or {}).get("login", "")
        is_owner = not data.get("original_author") and self.address.repository.lower().startswith(
            f"{author.lower()}/"
        )
        # A review is official when its author may write to the branch.
        role = "owner" if is_owner else "maintainer" if data.get("official") else ""
        assets = (asset["browser_download_url"] for asset in data.get("assets") or [])
        text = "\n\n".join([data["body"], *(f"Attached: <{url}>" for url in assets)])
        return model.Post(author, data.get("submitted_at") or data["created_at"], text, anchors, role)

    async def _closers(self, number: str) -> AsyncIterator[model.Reference]:
        events = [event async for event in self.api.items(f"{self._api}/issues/{number}/timeline") if event]
        for closing in [event for event in events if event["type"] == "close"][-1:]:
            for event in events:
                pull = event["ref_issue"] if event["ref_action"] == "closes" else None
                if pull and is_just_before(
                    (pull["pull_request"] or {}).get("merged_at"), closing["created_at"]
                ):
                    yield model.Reference(f"pull request #{pull['number']}", pull["html_url"], pull["title"])
                elif event["type"] == "commit_ref" and is_just_before(
                    event["created_at"], closing["created_at"]
                ):
                    link = re.search(r'href="([^"]+)"', event["body"])
                    if link and event["id"] < closing["id"]:
                        commit = str(self.address.url.join(link[1]))
                        yield model.Reference(f"commit {event['ref_commit_sha'][:10]}", commit)

    async def _reviews(self, number: str) -> AsyncIterator[model.Post]:
        reviews = f"{self._api}/pulls/{number}/reviews"
        submitted = [review async for review in self._counted(reviews) if review["state"] in _VERDICTS]
        for review in submitted:
            post = self._post(review, review["html_url"].partition("#")[2])
            verdict = _VERDICTS[review["state"]]
            if review["dismissed"]:  # A later review by the same author dismisses one too.
                yield post._replace(verdict="had a review dismissed", remark=f"in which they {verdict}")
            else:
                yield post._replace(verdict=verdict)
        for review in submitted:
            if review["comments_count"]:
                async for data in self.api.items(f"{reviews}/{int(review['id'])}/comments"):
                    anchors = (f"issuecomment-{data['id']}", review["html_url"].partition("#")[2])
                    yield self._post(data, *anchors)._replace(place=_place(data))

    async def _counted(self, address: str) -> AsyncIterator[Any]:
        """A list that comes in pages with no Link header."""
        count = 0
        for page in range(1, MOST_PAGES + 1):
            reply = await self.api.get(address, limit=50, page=page)
            items = as_list(parsed(reply))
            for item in items:
                yield item
            count += len(items)
            if not items or count >= int(reply.headers.get("x-total-count", 0)):
                return
        raise too_many_pages()

    async def commit(self, ref: str) -> model.Change:
        commit = f"{self._api}/git/commits/{ref}"
        data = await self.api.json(commit, stat="false", files="false", verification="false")
        self.check_name(data["html_url"])
        return model.Change(model.each(commit_of(data)), 1, self.diff_at(f"{commit}.diff"))

    async def comparison(self, base: str, head: str) -> model.Change:
        data = await self.api.json(f"{self._api}/compare/{segments(base)}...{segments(head)}")
        commits = [commit_of(commit) for commit in reversed(as_list(data["commits"]))]
        is_plain = len(commits) < 2 and not any(len(commit.parents) > 1 for commit in commits)
        remark = "" if is_plain else _COMMIT_BY_COMMIT
        return model.Change(model.each(*commits), data["total_commits"], self._diffs_of(commits), remark)

    async def _diffs_of(self, commits: list[model.Commit]) -> AsyncIterator[model.FileDiff]:
        for commit in commits:
            if len(commit.parents) < 2:  # A merge's diff would repeat the commits that it merges.
                async for file in self.diff_at(f"{self._api}/git/commits/{segment(commit.sha)}.diff"):
                    yield file._replace(commit=commit.sha if len(commits) > 1 else "")

    async def release(self, tag: str | None) -> model.Version:
        return release_of(
            await self.api.json(f"{self._api}/releases/{f'tags/{segment(tag)}' if tag else 'latest'}")
        )

    async def versions(self, kind: Kind, page: int, size: int) -> tuple[list[model.Version], bool]:
        reply = await self.api.get(f"{self._api}/{kind}", limit=size, page=page)
        versions = list(map(release_of if kind == "releases" else tag_of, as_list(parsed(reply))))
        return versions, has_next_page(reply) or page * size < int(reply.headers.get("x-total-count", 0))

    async def rows(self) -> model.Rows | None:
        query = self.address.query
        filters = {name for name, value in query.items() if value not in _FILTERS_THAT_ARE_OFF}
        if not filters <= {"q", "state", "page"}:
            return None
        reply = await self.api.get(
            f"{self._api}/issues",
            type=self.address.kind,
            state=query.get("state", "open"),
            q=query.get("q"),
            limit=20,
            page=self.address.page,
        )
        rows = [row_of(data) for data in as_list(parsed(reply))]
        total = int(reply.headers.get("x-total-count", len(rows)))
        return model.Rows(rows, has_next_page(reply), total, is_open_only="state" not in query)


def _place(data: Any) -> model.Place:
    line = data["position"] or data["original_position"]
    is_old_side, state = not data["position"], "resolved" if data.get("resolver") else ""
    thread = (data["path"], line, is_old_side)
    return model.Place(
        thread, data["path"], (line, line) if line else None, is_old_side, data["diff_hunk"], state
    )
