"""Which of the operator's credentials go with a request. `credentials_for` alone decides that.

A model chooses the URL and a stranger writes the page, so an entry is judged by the whole way to a request.
Take an entry for https://wiki.corp/team/:

    /team/a                                  It is sent.
    /team/a -> /team/b                       It is sent to both.
    /team/a -> /teammates -> /team/b         It is sent to the first alone, as the way has left the prefix.
    https://stranger.example -> /team/b      It is never sent.
"""

from __future__ import annotations

import base64
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple
from urllib.parse import unquote

from fetchwell.policy.urls import Url

_DECODINGS = 3
_UNSEEN = re.compile(r"[\x00-\x20\x7f]")
# Two dots that open a segment, or an escape that is left after decoding and that some server reads as a
# dot or a slash: an overlong UTF-8 sequence, IIS's %u, or one that was encoded more often than we decode.
_WAY_UP = re.compile(
    r"[/\\]\.\.|\udcc0|\udcc1|\udce0[\udc80-\udc9f]|\udcf0\udc80|%(?i:u[0-9a-f]{4}|2[5ef]|5c)"
)


@dataclass(frozen=True, slots=True)
class Credential:
    prefix: Url
    header: str
    """In lower case."""
    value: str = field(repr=False)
    """As it is sent."""


class Grant(NamedTuple):
    """A source's word that these addresses serve one repository, so that its entry may go to them too."""

    repository: Url
    """An entry has to cover this as well as the page. End it in a slash."""
    prefixes: Sequence[Url]
    """The routes of that repository, and those that its lists' next pages and its rename lead to."""
    basic_user: str = ""
    """Set for a route that wants a token as this user's Basic password, as Git's do."""


def credentials_for(
    entries: Iterable[Credential], earlier: Sequence[Url], hops: Sequence[Url], grant: Grant | None = None
) -> tuple[Credential, ...]:
    """The entries that may go with the last of `hops`, the one with the longest prefix last.

    `hops` is one chain of redirects. `earlier` is what led to it: the URL where a crawl began, or the way to
    the page that a browser or a source makes a request for.
    """
    granted: list[Url] = []
    if grant and earlier:
        earlier = (*earlier, grant.repository)
        granted = [
            url for url in grant.prefixes if url.scheme == "https" or _is_same_origin(url, grant.repository)
        ]
    applying = [
        entry
        for entry in entries
        if all(is_under(url, entry.prefix) for url in earlier)
        and all(any(is_under(url, prefix) for prefix in (entry.prefix, *granted)) for url in hops)
    ]
    applying.sort(key=lambda entry: len(entry.prefix.path))
    return tuple(_as_basic(entry, grant.basic_user) if grant else entry for entry in applying)


def is_under(url: Url, prefix: Url) -> bool:
    """Whether the URL is at or below the prefix, however a server reads its path."""
    if not _is_same_origin(url, prefix):
        return False
    folder = prefix.path.removesuffix("/")
    if url.path != prefix.path and not url.path.startswith(f"{folder}/"):
        return False
    return not (folder and may_lead_up(url.path[len(folder) :]))


def may_lead_up(path: str) -> bool:
    """Whether some server could find a `..` in this path, such as `/a/..%2Fb`."""
    for _ in range(_DECODINGS):
        path = unicodedata.normalize("NFKC", unquote(path, errors="surrogateescape"))
    return bool(_WAY_UP.search(_UNSEEN.sub("", path)))


def basic(user_and_password: str) -> str:
    return f"Basic {base64.b64encode(user_and_password.encode()).decode()}"


def _is_same_origin(one: Url, other: Url) -> bool:
    return (one.scheme, one.host, one.port) == (other.scheme, other.host, other.port)


def _as_basic(entry: Credential, user: str) -> Credential:
    scheme, _, token = entry.value.rpartition(" ")
    is_token = entry.header == "private-token" or (
        entry.header == "authorization" and scheme.lower() != "basic"
    )
    return (
        replace(entry, header="authorization", value=basic(f"{user}:{token}")) if user and is_token else entry
    )
