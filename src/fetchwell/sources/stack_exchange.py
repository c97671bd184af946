"""Stack Overflow and the other Stack Exchange sites: which of their pages are questions."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from fetchwell.policy.urls import Url
from fetchwell.sources.source import Content, Setup, Source

if TYPE_CHECKING:
    from fetchwell.sources.reading import Reading

_HOST = re.compile(
    r"(?:www\.)?((?:(?:es|ja|pt|ru)\.)?(?:meta\.)?stackoverflow\.com"
    r"|(?:meta\.)?(?:askubuntu\.com|mathoverflow\.net|serverfault\.com|stackapps\.com|superuser\.com)"
    r"|(?!(?:api|area51|chat|data|www)\.)[a-z0-9-]+(?:\.meta)?\.stackexchange\.com)"
)
_QUESTION = re.compile(r"/(?:questions/(\d{1,10})(?:/[^/]*(?:/(\d{1,10}))?)?|q/(\d{1,10})(?:/\d+)?)/?")
_ANSWER = re.compile(r"/(?:a|answers)/(\d{1,10})(?:/\d+)?/?")


class StackExchange(Source):
    name = "the Stack Exchange API"
    may_be_missing = "answers and comments"

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._pauses: dict[str, float] = {}

    def takes_address(self, url: Url) -> bool:
        is_site = url.port in (80, 443) and _HOST.fullmatch(url.host)
        return bool(is_site and (_QUESTION.fullmatch(url.path) or _ANSWER.fullmatch(url.path)))

    async def read(self, reading: Reading) -> Content | Url:
        from fetchwell.sources.api import Api
        from fetchwell.sources.questions import Questions

        site, path = _HOST.fullmatch(reading.url.host), reading.url.path
        assert site
        questions = Questions(Api(reading, self._pauses, takes_tokens=False), site[1])
        if question := _QUESTION.fullmatch(path):
            return await questions.read(int(question[1] or question[3]), int(question[2] or 0))
        answer = int(path.split("/")[2])
        return await questions.read(await questions.question_of(answer), answer)
