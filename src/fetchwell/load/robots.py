"""robots.txt as RFC 9309 has it, fetched through the guard and cached."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from fetchwell.cache.cache import Cache, cache_key
from fetchwell.config.settings import Settings
from fetchwell.core.body import Hop
from fetchwell.core.deadline import Deadline
from fetchwell.core.errors import FetchwellError
from fetchwell.core.lru import Lru
from fetchwell.load.identity import identity_of
from fetchwell.load.shared_work import SharedWork
from fetchwell.policy.credentials import Credential, credentials_for
from fetchwell.policy.urls import Url, reparse_url

if TYPE_CHECKING:
    from fetchwell.net.redirects import Network

_PARSED_BYTES = 512 * 1024  # The RFC asks for at least 500 KiB.
_REMEMBERED = 32
_REMEMBERED_SECONDS = 10
_HINT = "Tell the user that the site asks robots not to read this page; they can open it themselves."
_GROUP_LINE = re.compile(r"\s*user[- ]?agent\s*:?\s*([\w*-]*)", re.IGNORECASE)
_US = "us"


class RobotsRules:
    """What one site's robots.txt asks of us."""

    def __init__(self, status: int, text: bytes, settings: Settings) -> None:
        from protego import Protego

        self._status = status
        # The RFC lets a file that is refused forbid nothing. The `robots` setting is stricter, as
        # mcp-server-fetch is. Without it, storage that answers 403 for a missing file can be read.
        self._is_closed = status >= 500 or status == 429 or (status in (401, 403) and settings.robots)
        lines = text.decode("utf-8-sig", errors="replace").splitlines()
        tokens = _product_tokens(settings.user_agent)
        self._parsed = Protego.parse("\n".join(_with_exact_group(line, tokens) for line in lines))
        self.crawl_delay: float = self._parsed.crawl_delay(_US) or 0.0
        self.sitemaps: list[str] = list(self._parsed.sitemaps)

    def allows(self, url: Url) -> bool:
        return not self._is_closed and self._parsed.can_fetch(str(url), _US)

    def check(self, url: Url) -> None:
        if self._is_closed:
            problem = f"The site's robots.txt answered {self._status}, which forbids automated reading."
            is_passing = self._status not in (401, 403)
            raise FetchwellError("robots", problem, "Try again later." if is_passing else _HINT)
        if not self.allows(url):
            raise FetchwellError(
                "robots", "The site's robots.txt forbids this reader to read this page.", _HINT
            )


def _product_tokens(user_agent: str) -> set[str]:
    """Its first word, and each name with a version, as in `Mozilla/5.0 (compatible; Foobot/1.0)`."""
    return set(re.findall(r"^[\w-]+|[\w-]+(?=/)", re.sub(r"\S+://\S+", "", user_agent.lower())))


def _with_exact_group(line: str, tokens: set[str]) -> str:
    """A group is ours only if it names a whole token. Protego alone would take `Fetch` to mean fetchwell."""
    if not (group := _GROUP_LINE.match(line)):
        return line
    name = group[1].lower()
    return f"User-agent: {name if name == '*' else _US if name.strip('*') in tokens else 'other'}"


class _File(NamedTuple):
    url: Url
    credentials: tuple[Credential, ...]


class Robots:
    def __init__(self, settings: Settings, cache: Cache, network: Callable[[], Network]) -> None:
        self._settings = settings
        self._cache = cache
        self._network = network
        self._in_flight: SharedWork[RobotsRules] = SharedWork()
        self._recent: Lru[_File, tuple[float, RobotsRules]] = Lru(_REMEMBERED)

    async def check_hops(
        self, hops: Iterable[Hop], deadline: Deadline, credentials: Sequence[Credential]
    ) -> None:
        """Judge the way that a stored page came."""
        for hop in hops:
            url = reparse_url(hop.url)
            credentials = credentials_for(credentials, (), [url])
            if hop.was_requested:
                (await self.rules_for(url, deadline, credentials)).check(url)

    async def rules_for(
        self, url: Url, deadline: Deadline, credentials: Sequence[Credential], *, public: bool = False
    ) -> RobotsRules:
        """`credentials` go with `url`. If the site is `public`, its file may not be at a private address."""
        address = url._replace(path="/robots.txt", query="", fragment="")
        file = _File(address, credentials_for(credentials, [url], [address]))
        until, rules = self._recent.get(file) or (0, None)
        if rules and time.monotonic() < until:
            return rules
        return await self._in_flight.join(file, lambda: self._read(file, deadline, public), deadline)

    async def _read(self, file: _File, deadline: Deadline, public: bool) -> RobotsRules:
        identity = identity_of(file.credentials, self._cache)
        key = cache_key("robots", str(file.url), self._settings.user_agent, *identity)
        record = await self._cache.get(key) or await self._fetch(file, key, deadline, public)
        status, _, text = record.partition(b"\n")
        rules = RobotsRules(int(status), text, self._settings)
        # Whatever the cache does, a crawl should not ask for the file again with every page.
        seconds = (
            _REMEMBERED_SECONDS if int(status) >= 429 else max(self._cache.ttl / 10, _REMEMBERED_SECONDS)
        )
        self._recent.put(file, (time.monotonic() + seconds, rules))
        return rules

    async def _fetch(self, file: _File, key: str, deadline: Deadline, public: bool) -> bytes:
        """Its status, a line break, and its rules."""
        from fetchwell.net.logins import Login
        from fetchwell.net.redirects import RedirectChain
        from fetchwell.net.transport import Message

        login = Login(file.credentials)
        chain = RedirectChain(self._network(), deadline, across_sites=True, public=public, login=login)
        try:
            body = await chain.walk(file.url, Message({"accept": "text/plain, */*;q=0.1"}))
        except FetchwellError as error:
            if error.code == "too_many_redirects":  # The RFC takes such a file to be missing.
                return b"404\n"
            problem = f"robots.txt could not be read first. {error.own_words}"
            raise FetchwellError(error.code, problem, error.hint, quote=error.quote) from None
        record = b"%d\n%s" % (body.status, body.content[:_PARSED_BYTES] if body.status < 300 else b"")
        if body.status < 500 and body.status != 429 and not body.partial:
            await self._cache.put({key: record}, self._cache.ttl, has_credential=bool(file.credentials))
        return record
