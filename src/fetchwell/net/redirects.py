"""One call's way through redirects, with every check made again on every hop."""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from fetchwell.core.body import Body, Hop
from fetchwell.core.deadline import Deadline
from fetchwell.core.errors import FetchwellError, Note
from fetchwell.net.guard import Guard, Route
from fetchwell.net.logins import Login
from fetchwell.net.transport import REDIRECT_STATUSES, Message, SizeCheck, Transport
from fetchwell.policy.credentials import Credential, Grant, credentials_for
from fetchwell.policy.policy import Policy
from fetchwell.policy.urls import Url, reparse_url

MAX_HOPS = 10

_NOT_FORWARDED = ("cookie", "authorization")  # Only a rendered page's own scripts put these in a Message.
_PLAIN_HTTP = Note("plain_http", "No verified https connection could be made, so this came over plain http.")


class Network(NamedTuple):
    policy: Policy
    guard: Guard
    transport: Transport


class Validators(NamedTuple):
    """What makes a request conditional."""

    url: str
    """Where the copy came from. Another URL could answer 304 to them, and mean another page."""
    etag: str
    last_modified: str

    def apply_to(self, url: str) -> bool:
        return self.url == url and bool(self.etag or self.last_modified)


@dataclass
class RedirectChain:
    network: Network
    deadline: Deadline
    across_sites: bool
    public: bool = False
    """Whether the last hop was public, after which no private address may follow."""
    permit: Callable[[Route, Sequence[Credential]], Awaitable[None]] | None = None
    """A further check before each request. It is also told the credentials that go with it."""
    before_request: Callable[[Url], Awaitable[None]] | None = None
    """The caller's own say in each request, retries included. Waiting in it does not spend the deadline."""
    after_response: Callable[[int, dict[str, str]], None] | None = None
    validators: Validators | None = None
    check_size: SizeCheck | None = None
    is_allowed: Callable[[Url], bool] = lambda _: False
    """Whether a source asks for this URL, so that it needs no allow rule of its own."""
    login: Login = field(default_factory=Login)
    earlier: Sequence[Url] = ()
    """What led to this chain. See `credentials_for`."""
    grant: Grant | None = None
    carried: tuple[Credential, ...] = field(default=(), init=False)
    """The credentials that the last request carried."""
    headers_seen: list[dict[str, str]] = field(default_factory=list, init=False)
    """Those of every response that the page depends on, as any of them can limit its time in the cache."""
    hops: list[Hop] = field(default_factory=list, init=False)
    notes: list[Note] = field(default_factory=list, init=False)
    handed_back: Url | None = field(default=None, init=False)
    """The target of a redirect that was not followed."""
    fragment: str = field(default="", init=False)
    """The last #fragment that a redirect named."""
    _visited: list[Url] = field(default_factory=list, init=False)
    _turns: int = field(default=0, init=False)
    _here: list[Url] = field(default_factory=list, init=False)
    """The last URL, and its https twin if that answered."""
    _tried_https: set[str] = field(default_factory=set, init=False)
    _cookies: dict[Hashable, dict[str, str]] = field(default_factory=dict, init=False)

    async def walk(self, url: Url, message: Message) -> Body:
        """The last response, which is itself a redirect if `handed_back` is set."""
        while True:
            body, target = await self.step(url, message)
            if target is None or not self.turn_to(target):
                return body
            url = target
            headers = {name: value for name, value in message.headers.items() if name not in _NOT_FORWARDED}
            message = Message(headers) if body.status < 307 else message._replace(headers=headers)

    async def step(self, url: Url, message: Message) -> tuple[Body, Url | None]:
        """One response, and the target if it is a redirect. Going there takes `turn_to` first."""
        with self._quoting_host_of(url):
            body = await self._request(url, message)
        if is_redirect := body.status in REDIRECT_STATUSES and body.headers.get("location"):
            self._keep_cookies(body)
        if self.carried:
            body = await self.login.without_secrets(body, self.carried)
        self.headers_seen.append(body.headers)
        if is_redirect:
            return body, _location(body)
        return replace(body, fragment=self.fragment) if self.fragment else body, None

    @property
    def way(self) -> list[Url]:
        """The caller's own URL, and every one since."""
        return [*self.earlier, *self._visited]

    def pass_over(self, url: Url) -> None:
        """Count a page as a hop, although a source has read it with no request to it."""
        self.hops.append(Hop(str(url)))
        self._visited.append(url)
        self._here = [url]

    def is_unchanged(self, body: Body) -> bool:
        return body.status == 304 and self.validators is not None and self.validators.apply_to(body.url)

    def turn_to(self, target: Url) -> bool:
        """Whether to go on to where the last response points."""
        policy = self.network.policy
        self._turns += 1
        self.fragment = target.fragment or self.fragment
        if self._turns > MAX_HOPS:
            raise FetchwellError(
                "too_many_redirects",
                f"Still redirected after {MAX_HOPS} hops.",
                "The site may need a login or a browser; try another source.",
            )
        if any(policy.follows(here, target, across_sites=self.across_sites) for here in self._here):
            return True
        # The caller will be told to go there, so what can be refused without DNS is refused now.
        with self._quoting_host_of(target):
            policy.check_hop(Hop(str(target), policy.known_addresses(target)), after_public=self.public)
        self.handed_back = target
        return False

    @contextmanager
    def _quoting_host_of(self, url: Url) -> Iterator[None]:
        """A host that a redirect named is the server's text, and so moves from our words to the quotation."""
        is_asked_for = not self.hops or reparse_url(self.hops[0].url).host == url.host
        try:
            yield
        except FetchwellError as error:
            if not is_asked_for and url.host in error.own_words + error.hint:
                host = re.compile(rf"(?<![\w.-])\[?{re.escape(url.host)}\]?(:\d+)?(?![\w-])")
                error.own_words = host.sub("the redirect's target", error.own_words)
                error.hint = host.sub("HOST", error.hint)
                error.quote = f"{error.quote} (The target is {url.authority}.)".lstrip()
                error.args = (error.code, error.own_words, error.hint)
            raise

    async def _announce(self, url: Url) -> None:
        if self.before_request:
            await self.deadline.not_counting(self.before_request(url))

    async def _request(self, url: Url, message: Message) -> Body:
        _, guard, transport = self.network
        self._here = [url]
        await self._announce(url)
        route = await guard.route(
            url, self.deadline, after_public=self.public, for_source=self.is_allowed(url)
        )
        self._visited.append(url)
        entries = self.login.entries if message.method == "GET" else ()
        self.carried = credentials_for(entries, self.earlier, self._visited, self.grant)
        if self.permit:
            await self.permit(route, self.carried)
        self.hops.append(route.hop)
        self.public = route.public
        body = None
        if not self.carried and (secure := self._https_twin(route)):
            body = await transport.try_https(secure, self._for(secure.url, message), self.deadline)
            if body is None and _PLAIN_HTTP not in self.notes:
                self.notes.append(_PLAIN_HTTP)
        body = body or await transport.send(route, self._for(url, message), self.deadline)
        self._here.append(reparse_url(body.url))
        return body

    def _https_twin(self, route: Route) -> Route | None:
        """Tried once a host, as some sites answer https with a redirect to http."""
        url = route.url
        if not (route.public and (url.scheme, url.port) == ("http", 80)) or url.host in self._tried_https:
            return None
        self._tried_https.add(url.host)
        return self.network.guard.over_https(route)

    def _for(self, url: Url, message: Message) -> Message:
        extra = self.login.headers(self.carried)
        if cookies := self._cookies_for(url):
            given = [pair.strip() for pair in extra.get("cookie", "").split(";") if pair.strip()]
            extra["cookie"] = "; ".join(({pair.partition("=")[0]: pair for pair in given} | cookies).values())
        if self.validators and self.validators.apply_to(str(url)):
            extra |= {
                "if-none-match": self.validators.etag,
                "if-modified-since": self.validators.last_modified,
            }
        return message._replace(
            headers=message.headers | {name: value for name, value in extra.items() if value},
            after_response=self.after_response,
            before_retry=partial(self._announce, url),
            check_size=self.check_size,
            has_secret=bool(self.carried),
        )

    def _keep_cookies(self, body: Body) -> None:
        """Some sites redirect until their cookie comes back. It goes to its origin, in this call alone."""
        url = reparse_url(body.url)
        for line in filter(None, body.headers.get("set-cookie", "").split("\n")):
            pair = line.partition(";")[0].strip()
            self._cookies_for(url)[pair.partition("=")[0]] = pair

    def _cookies_for(self, url: Url) -> dict[str, str]:
        """One that was set in answer to a credential stands for it, and so goes only where that does."""
        return self._cookies.setdefault((url.scheme, url.authority, self.carried), {})


def _location(body: Body) -> Url:
    try:
        return reparse_url(body.url).join(body.headers["location"])
    except FetchwellError as error:
        problem = "The server redirects to a URL that cannot be followed."
        raise FetchwellError("invalid_url", problem, "Try another source.", quote=error.message) from None
