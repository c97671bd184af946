"""Reads a question with all its answers and comments from version 2.3 of the Stack Exchange API."""

from __future__ import annotations

import html
import re
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from typing import Any

from fetchwell.core.composite import Part, heading
from fetchwell.core.errors import FetchwellError
from fetchwell.policy.urls import Url, reparse_url
from fetchwell.sources.api import MOST_PAGES, Api, as_list, parsed, too_many_pages
from fetchwell.sources.source import Content
from fetchwell.sources.wording import count, facts, plain

_API = "https://api.stackexchange.com/2.3"
_PAGE_SIZE = 100
"""Also the most ids that one request may name."""
_DAY_SECONDS = 86_400
_THROTTLED_SECONDS = 60
_AVAILABLE_IN = re.compile(r"available in (\d{1,6}) seconds")


class Questions:
    def __init__(self, api: Api, site: str) -> None:
        self._api = api
        self._site = site
        api.rationed_host = reparse_url(_API).host

    async def question_of(self, answer: int) -> int:
        return int((await self._one(f"/answers/{answer}"))["question_id"])

    async def read(self, number: int, linked_answer: int) -> Content | Url:
        api, question = self._api, await self._one(f"/questions/{number}")
        link = reparse_url(question["link"])
        for page in (link, link._replace(path=f"/questions/{number}"), link._replace(path=f"/q/{number}")):
            if api.reading.is_denied(page):
                return page  # It is judged as a redirect, and so refused.
        answers: list[Any] = []
        if total := question["answer_count"]:
            answers = await api.collect(
                self._items(f"/questions/{number}/answers", sort="votes"), "answers", total
            )
        answers.sort(key=lambda answer: (answer["answer_id"] != linked_answer, not answer["is_accepted"]))
        comments = defaultdict(list)
        for comment in await api.collect(
            self._comments([number, *(each["answer_id"] for each in answers)]), "comments"
        ):
            comments[comment["post_id"]].append(comment)
        parts = [heading(1, plain(html.unescape(question["title"]))), _facts(question, self._site)]
        parts += _post("Question", question, comments[number], "question", str(number))
        for answer in answers:
            name, post = "Accepted answer" if answer["is_accepted"] else "Answer", answer["answer_id"]
            name += " (the one linked to)" * (post == linked_answer)
            parts += _post(name, answer, comments[post], str(post), f"answer-{post}")
        return api.content(parts)

    async def _comments(self, posts: list[int]) -> AsyncIterator[Any]:
        posts = sorted(posts)  # Any link to the question then makes the same requests.
        for start in range(0, len(posts), _PAGE_SIZE):
            ids = ";".join(str(int(post)) for post in posts[start : start + _PAGE_SIZE])
            async for comment in self._items(f"/posts/{ids}/comments", sort="creation", order="asc"):
                yield comment

    async def _one(self, route: str) -> Any:
        if items := as_list((await self._page(route))["items"]):
            return items[0]
        raise FetchwellError(
            "http_status", "It has no such post, which may have been deleted.", "", status=404
        )

    async def _items(self, route: str, **query: object) -> AsyncIterator[Any]:
        for page in range(1, MOST_PAGES + 1):
            found = await self._page(route, pagesize=_PAGE_SIZE, page=page, **query)
            for item in as_list(found["items"]):
                yield item
            if not found["has_more"]:
                return
        raise too_many_pages()

    async def _page(self, route: str, **query: Any) -> Any:
        """Limits are told in the body, and an error's status is 400 whatever its cause."""
        api, host = self._api, reparse_url(_API)
        reply = await api.request(_API + route, site=self._site, filter="withbody", **query)
        if reply.status not in (200, 400):
            raise api.refusal(reply)
        found = parsed(reply)
        if found.get("error_name") == "throttle_violation":
            wait = _AVAILABLE_IN.search(found.get("error_message", ""))
            raise api.paused(await api.pause(host, int(wait[1]) if wait else _THROTTLED_SECONDS))
        if reply.status != 200:
            raise api.refusal(reply)
        if api.was_stored:
            return found
        if found.get("quota_remaining") == 0:
            await api.pause(host, _DAY_SECONDS - time.time() % _DAY_SECONDS)
        elif seconds := found.get("backoff"):
            await api.pause(host, seconds)
        return found


def _facts(question: Any, site: str) -> Part:
    closed = f"closed on {_day(question['closed_date'])}" if question.get("closed_date") else ""
    accepted = "one of them accepted" if question.get("accepted_answer_id") else "none accepted"
    return facts(
        (
            "State",
            f"{closed} ({plain(html.unescape(question.get('closed_reason', 'no reason given')))})"
            if closed
            else "",
        ),
        ("Answers", f"{question['answer_count']:,}, {accepted}" if question["answer_count"] else "none"),
        ("Tags", plain(", ".join(question["tags"]))),
        (
            "Source",
            f"{site} on the Stack Exchange Network, <{question['link']}>",
        ),
    )


def _post(name: str, post: Any, comments: list[Any], *anchors: str) -> list[Part]:
    edited = f"edited {_day(post['last_edit_date'])}" if post.get("last_edit_date") else ""
    details = [f"score {post['score']}", _day(post["creation_date"]), edited, post.get("content_license", "")]
    number = f" {post['answer_id']}" if "answer_id" in post else ""
    byline = f"{name}{number} by {_author(post)}, {', '.join(filter(None, details))}"
    parts = [heading(2, plain(byline), *anchors), Part(post["body"], "html", is_post=True)]
    if comments:
        # The heading keeps the post's own text from passing for its comments.
        fragments = (f"comment{comment['comment_id']}_{comment['post_id']}" for comment in comments)
        items = "".join(_comment(comment, post.get("content_license")) for comment in comments)
        parts += [
            heading(3, count(len(comments), "comment"), f"comments-{comments[0]['post_id']}", *fragments)
        ]
        parts += [Part(f"<ul>{items}</ul>", "html")]
    return parts


def _comment(comment: Any, licence_of_post: str | None) -> str:
    licence = comment.get("content_license") if comment.get("content_license") != licence_of_post else ""
    details = [
        _day(comment["creation_date"]),
        f"score {comment['score']}" if comment["score"] else "",
        licence,
    ]
    byline = f"{_author(comment)} ({', '.join(filter(None, details))})"
    return f"<li>{html.escape(byline)}: {comment['body']}</li>"


def _author(post: Any) -> str:
    owner = post.get("owner") or {}
    name = html.unescape(owner.get("display_name", "a deleted user"))
    return f"{name} (moderator)" if owner.get("user_type") == "moderator" else name


def _day(seconds: int) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(seconds))
