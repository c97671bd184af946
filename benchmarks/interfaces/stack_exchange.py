"""Cases on a mock of the Stack Exchange API. Its posts are entries from a page of Python's manual."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pytest
from turbohtml import parse

from benchmarks.interfaces.case import Case, Suite, numbered
from benchmarks.interfaces.pages import python_pages
from tests.rig.internet import Internet

_ANSWERS = (3, 100)
_COMMENTS_AN_ANSWER = 3


@contextmanager
def suite(corpus: Path) -> Iterator[Suite]:
    page = parse(python_pages(corpus)["large.html"].decode())
    bodies = (entry.inner_html for entry in itertools.cycle(page.select("dl.function > dd")))
    remarks = (paragraph.inner_html for paragraph in itertools.cycle(page.select("dd > p")))
    with TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        internet = Internet(Path(folder), patch)
        api, cases = internet.site("api.stackexchange.com", port=443), []
        for number, count in enumerate(_ANSWERS, 1):
            link, ids = f"https://stackoverflow.com/questions/{number}", range(1000, 1000 + count)
            question = _post(next(bodies), title="Why?", link=link, tags=["python"], answer_count=count)
            answers = [_post(next(bodies), answer_id=each, is_accepted=False) for each in ids]
            api.page(f"/2.3/questions/{number}", _wrapped([question]))
            api.page(f"/2.3/questions/{number}/answers", _wrapped(answers))
            posts = [number, *ids]
            for batch in (posts[start : start + 100] for start in range(0, len(posts), 100)):
                comments = [
                    _post(next(remarks), post_id=post, comment_id=at)
                    for at, post in enumerate(batch * _COMMENTS_AN_ANSWER)
                ]
                api.page(f"/2.3/posts/{';'.join(map(str, batch))}/comments", _wrapped(comments))
            cases.append(Case(numbered(f"{link}/why-{{new}}"), {"fresh": True}, 7, "3 comments"))
        try:
            yield Suite({"Stack Exchange question": cases}, {}, api.port)
        finally:
            internet.stop()


def _post(body: str, **more: Any) -> dict[str, Any]:
    return {"body": body, "owner": {"display_name": "reader"}, "score": 3, "creation_date": 1714557600} | more


def _wrapped(items: list[dict[str, Any]]) -> dict[str, Any]:
    return {"items": items, "has_more": False, "quota_remaining": 200}
