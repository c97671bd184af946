"""Asks a service that has a quota: it heeds pauses, reads lists page by page, and accounts for gaps."""

from __future__ import annotations

import asyncio
import json
import re
import time
from collections.abc import AsyncIterator, Callable
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlencode, urlsplit

from fetchwell.core.body import Body
from fetchwell.core.composite import Part, composite_body
from fetchwell.core.errors import FetchwellError, Note
from fetchwell.core.http_dates import seconds_to_wait
from fetchwell.policy.credentials import Grant
from fetchwell.policy.urls import Url, reparse_url
from fetchwell.sources.source import WRONG_SHAPE, Content
from fetchwell.sources.wording import count, facts

if TYPE_CHECKING:
    from fetchwell.sources.reading import Reading

T = TypeVar("T")

MOST_PAGES = 100
_USUAL_PAUSE_SECONDS = 60
_DAY_SECONDS = 86_400
_LONGEST_WAIT_SECONDS = 15
_SHORT_LIFETIME_SECONDS = 60
_SHARE_KEPT_FOR_WRITING = 0.25
_NEXT = re.compile(r'<([^<>]*)>; *rel="next"')
_ADD_A_TOKEN = "The operator can add a token to the credentials setting."


class Api:
    """One read's requests to one service. `pauses` is shared by all the reads of a client."""

    def __init__(self, reading: Reading, pauses: dict[str, float], *, takes_tokens: bool = True) -> None:
        self.reading = reading
        self.rationed_host = ""
        """A host whose quota is so small that its replies are kept for as long as the cache allows."""
        self.grant_for: Callable[[Url], Grant | None] = lambda _: None
        self.was_redirected = False
        self.was_stored = False
        """Whether the last reply came from the cache."""
        self._gaps: list[tuple[str, Note]] = []
        """What is missing, in a few words and as a note."""
        self._has_spent_quota = False
        self._has_answered = False
        self._pauses = pauses
        self.token_advice = _ADD_A_TOKEN if takes_tokens and not reading.identity else ""

    async def get(self, address: str, *, accept: str = "*/*", quota: str = "", **query: object) -> Body:
        """A successful reply. `quota` tells apart the quotas of one host."""
        reply = await self.request(address, accept=accept, quota=quota, **query)
        if reply.status != 200:
            raise self.refusal(reply)
        return reply

    async def request(self, address: str, *, accept: str = "*/*", quota: str = "", **query: object) -> Body:
        """A reply of any status, unless it says that the quota is spent."""
        given = {name: value for name, value in query.items() if value not in ("", None)}
        url = reparse_url(f"{address}?{urlencode(given)}" if given else address)
        is_rationed = url.host == self.rationed_host
        self._has_spent_quota |= is_rationed
        stored = await self.reading.stored_reply(url) if is_rationed else None
        self.was_stored = stored is not None
        reply = stored or await self._send(url, accept, quota)
        if is_rationed and not stored and reply.status == 200:
            await self.reading.store_reply(url, reply)
        self._has_answered |= reply.status == 200
        final = reparse_url(reply.url)
        self.was_redirected |= final.host == url.host and final.path != url.path
        return reply

    async def _send(self, url: Url, accept: str, quota: str) -> Body:
        await self._wait_for_turn(url, quota)
        reply = await self.reading.request(url, {"accept": accept}, self.grant_for(url))
        if (seconds := _pause_asked_by(reply)) is not None:
            until = await self.pause(url, seconds, quota)
            if reply.status != 200:
                raise self.paused(until, f" It answered {reply.status}.")
        return reply

    async def json(self, address: str, **query: Any) -> Any:
        return parsed(await self.get(address, **query))

    async def items(self, address: str, **query: Any) -> AsyncIterator[Any]:
        """The items of a list, on as many pages as its Link header names."""
        for _ in range(MOST_PAGES):
            reply = await self.get(address, **query)
            for item in as_list(parsed(reply)):
                yield item
            if not (link := _NEXT.search(reply.headers.get("link", ""))):
                return
            # Only the query is taken, so that a reply cannot send a request, or a token, elsewhere.
            address = f"{address.partition('?')[0]}?{urlsplit(link[1]).query}"
            query = {name: query[name] for name in ("accept", "quota") if name in query}
        raise too_many_pages()

    async def collect(
        self, items: AsyncIterator[T], what: str, total: int | None = None, *, advice: str = ""
    ) -> list[T]:
        """As many of the items as can be had. The rest are a gap, which does not fail the read."""
        found: list[T] = []
        cause = ""
        try:
            with self.reading.deadline.keeping_back(_SHARE_KEPT_FOR_WRITING):
                async for item in items:
                    found.append(item)
        except FetchwellError as error:
            cause, advice = error.message, error.hint or advice
        except WRONG_SHAPE:
            cause = "Its reply had an unexpected shape."
        if total is not None and len(found) < total:
            cause = cause or "It lists no more than that."
            self.add_gap(f"{total - len(found):,} of {total:,} {what}", cause, advice)
        elif cause:
            rest = f"any {what} after the first {len(found):,}" if found else f"the {what}"
            self.add_gap(rest, cause, advice)
        return found

    def add_gap(self, what: str, cause: str, advice: str = "") -> None:
        words = " ".join(filter(None, [f"Not read: {what}.", advice, "The cause:"]))
        self._gaps.append((what, Note("source_failed", words, cause)))

    def add_withheld(self, number: int, noun: str) -> None:
        if number:
            what = count(number, noun)
            note = Note("left_out", f"Left out by the operator's rules: {what}.")
            self._gaps.append((f"{what}, by the operator's rules", note))

    def content(self, parts: list[Part]) -> Content:
        """The first two parts are a title and facts. The gaps follow them, for readers who get no notes."""
        notes = tuple(note for _, note in self._gaps)
        title, known, *rest = parts
        missing = facts(*(("Not read", what) for what, _ in self._gaps))
        known = known._replace(text=f"{known.text}\n{missing.text}")
        is_lasting = self._has_spent_quota and not any(note.code == "source_failed" for note in notes)
        return Content(
            composite_body([title, known, *rest]),
            notes,
            lifetime=_DAY_SECONDS if is_lasting else _SHORT_LIFETIME_SECONDS,
            fetched_at=self.reading.fetched_at,
        )

    async def pause(self, url: Url, seconds: float, quota: str = "") -> float:
        """Ask nothing more of this host for a while, in any process. Returns the time until which."""
        seconds = min(max(seconds, 1), _DAY_SECONDS)
        name = self._quota_name(url, quota)
        until = self._pauses[name] = time.time() + seconds
        await self.reading.remember(name, str(until).encode(), seconds)
        return until

    async def _wait_for_turn(self, url: Url, quota: str) -> None:
        name = self._quota_name(url, quota)
        until = max(self._pauses.get(name, 0), float(await self.reading.recall(name) or 0))
        seconds = until - time.time()
        if seconds > min(_LONGEST_WAIT_SECONDS, self.reading.deadline.remaining / 2):
            raise self.paused(until)
        if seconds > 0:
            await asyncio.sleep(seconds)

    def _quota_name(self, url: Url, quota: str) -> str:
        return f"pause {url.authority} {quota} {self.reading.identity}"

    def paused(self, until: float, answer: str = "") -> FetchwellError:
        when = time.strftime("%Y-%m-%d %H:%M:%S UTC", time.gmtime(until))
        words = f"Its quota is spent, or it has asked for a pause, until {when}.{answer}"
        return FetchwellError("http_status", words, f"Ask again after that. {self.token_advice}".strip())

    def refusal(self, reply: Body) -> FetchwellError:
        advice, has_token = "Ask again later." if reply.status >= 500 else "", bool(self.reading.identity)
        if reply.status in (401, 403):
            advice = "The entry in the credentials setting was refused." if has_token else self.token_advice
        elif reply.status == 404 and not self._has_answered:
            # A forge answers for a private repository as it does for one that is not there.
            if self.token_advice:
                advice = "If it is private, the operator can add a token to the credentials setting."
            elif has_token and self.reading.page:
                advice = "A credentials entry that does not cover the API needs the forges setting too."
        return FetchwellError("http_status", f"It answered {reply.status}.", advice, status=reply.status)


def parsed(reply: Body) -> Any:
    return json.loads(reply.content)


def as_list(value: Any) -> list[Any]:
    """An object in a list's place would otherwise pass for an empty or a shorter list."""
    if not isinstance(value, list):
        raise TypeError("not a list")
    return value


def has_next_page(reply: Body) -> bool:
    return bool(_NEXT.search(reply.headers.get("link", "")))


def too_many_pages() -> FetchwellError:
    return FetchwellError("too_large", f"No list is read past {MOST_PAGES} pages.", "")


def _pause_asked_by(reply: Body) -> float | None:
    """In seconds. The last reply that a quota allows already says that nothing remains."""

    def limit(name: str) -> str:
        return reply.headers.get(f"x-ratelimit-{name}") or reply.headers.get(f"ratelimit-{name}", "")

    seconds = seconds_to_wait(reply.headers.get("retry-after", "").strip())
    if reply.status in (403, 429, 503) and seconds is not None:
        return seconds
    if limit("remaining") == "0" and limit("reset").isdecimal():
        return int(limit("reset")) - time.time()
    is_limited = reply.status == 429 or (reply.status == 403 and b"rate limit" in reply.content)
    return _USUAL_PAUSE_SECONDS if is_limited else None
