"""Reads a URL as people type it into the one form that is judged, cached and requested."""

from __future__ import annotations

import re
import socket
from functools import lru_cache
from ipaddress import IPv6Address
from typing import NamedTuple
from urllib.parse import quote, unquote, urljoin

from fetchwell.core.errors import FetchwellError
from fetchwell.core.hosts import ascii_host

MAX_URL_CHARS = 2000
MAX_TARGET_CHARS = 8000
"""Signed addresses that servers redirect to run long. RFC 9110 recommends taking this many."""
DEFAULT_PORTS = {"http": 80, "https": 443}

# Not a scheme where a port follows the colon, as in example.com:8080/path.
_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):(?![0-9]+(?:[/?#]|$))", re.IGNORECASE | re.ASCII)
_PARTS = re.compile(
    r"[/\\]*(?P<authority>[^/\\?#]*)(?P<path>[^?#]*)(?P<query>\?[^#]*)?#?(?P<fragment>.*)", re.DOTALL
)
_HOST_AND_PORT = re.compile(r"(\[[^\]]*\]|[^:]*)(?::([0-9]{0,5}))?")
_NAME = re.compile(r"(?:[a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}")
_NUMBER = re.compile(r"[0-9]+|0x[0-9a-f]*")
_RELATIVE = re.compile(r"/(?!/)|\.\.?(?:/|$)|[?#]")
_LEFT_UNQUOTED = "%/:@!$&'()*+,;=?[]|"
_LINE_BREAKS = dict.fromkeys(b"\t\r\n")


class Url(NamedTuple):
    scheme: str
    host: str
    """Lower-case ASCII, or an address in its usual spelling, without brackets."""
    port: int
    path: str
    query: str
    """With its question mark, or empty."""
    fragment: str = ""

    @property
    def authority(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == DEFAULT_PORTS[self.scheme] else f"{host}:{self.port}"

    def __str__(self) -> str:
        """What is requested, so without the fragment."""
        return f"{self.scheme}://{self.authority}{self.path}{self.query}"

    @property
    def with_fragment(self) -> str:
        return (
            f"{self}#{quote(self.fragment, _LEFT_UNQUOTED, errors='replace')}" if self.fragment else str(self)
        )

    def join(self, reference: str) -> Url:
        try:
            return parse_target(urljoin(str(self), reference.strip()))
        except ValueError:
            raise _invalid("its host is malformed") from None

    def leads_within_site(self, target: Url) -> bool:
        same_host = self.host.removeprefix("www.") == target.host.removeprefix("www.")
        return same_host and (self.port == target.port or (self.scheme, target.scheme) == ("http", "https"))


def parse_target(text: str) -> Url:
    """A URL that a server or a page leads to."""
    return parse_url(text, MAX_TARGET_CHARS)


def parse_url(text: str, limit: int = MAX_URL_CHARS) -> Url:
    """A URL from a caller."""
    if not isinstance(text, str):
        raise _invalid(f"it is a {type(text).__name__}, not text")
    text = text.strip()
    text = text[1:-1].strip() if text.startswith("<") and text.endswith(">") else text
    if len(text) > limit:
        raise _invalid(f"it has {len(text):,} characters, over the limit of {limit:,}", "Shorten it.")
    if _RELATIVE.match(text):
        raise _invalid(
            "it is relative",
            "Join it to the URL of the page that it came from, as a browser would, and give the full URL.",
        )
    return reparse_url(text.translate(_LINE_BREAKS))


@lru_cache(maxsize=1024)
def reparse_url(text: str) -> Url:
    """A URL that has passed before, and that percent-encoding may have made longer than the limit."""
    given = _SCHEME.match(text)
    scheme = given[1].lower() if given else ""
    if given and scheme not in DEFAULT_PORTS:
        raise _invalid(
            f"its scheme is {scheme[:20]}:, and only http and https are read",
            "Give an http or https URL. For a local file, use `fetchwell convert`.",
        )
    parts = _PARTS.fullmatch(text, given.end() if given else 0)
    assert parts  # Every group may be empty.
    if "@" in parts["authority"]:
        hint = "Remove them. The operator can give a login in the credentials setting."
        raise _invalid("it carries credentials (a user name or password)", hint)
    host, port = split_authority(parts["authority"])
    # Plain http is tried over https first, which is what a browser does with a bare name too.
    scheme = scheme or ("https" if port == 443 else "http")
    try:
        path = quote(remove_dot_segments(parts["path"].replace("\\", "/")), _LEFT_UNQUOTED)
        query = quote(parts["query"] or "", _LEFT_UNQUOTED)
    except UnicodeError:
        raise _invalid("it is not valid Unicode") from None
    port = port or DEFAULT_PORTS[scheme]
    return Url(scheme, normalise_host(host), port, path, query, unquote(parts["fragment"]))


def split_authority(authority: str) -> tuple[str, int | None]:
    match = _HOST_AND_PORT.fullmatch(authority)
    if not match or (match[2] and not 0 < int(match[2]) < 65536):
        raise _invalid("its port is not a number from 1 to 65535")
    return match[1], int(match[2]) if match[2] else None


def normalise_host(host: str) -> str:
    try:
        if host.startswith("[") and "%" not in host:
            return str(IPv6Address(host[1:-1]))
        name = ascii_host(unquote(host)).removesuffix(".")
        if not _NAME.fullmatch(name) or len(name) > 253:
            raise ValueError
        if _NUMBER.fullmatch(name.rpartition(".")[2]):
            # Resolvers read 0x7f.1 and 2130706433 as addresses, so they are judged as such.
            return socket.inet_ntoa(socket.inet_aton(name))
    except (ValueError, OSError):
        raise _invalid("its host is malformed" if host else "it has no host") from None
    return name


def remove_dot_segments(path: str) -> str:
    kept: list[str] = []
    dots = ""
    for segment in path.split("/")[1:]:
        dots = segment.lower().replace("%2e", ".")
        if dots == "..":
            del kept[-1:]
        elif dots != ".":
            kept.append(segment)
    return "/" + "/".join([*kept, ""] if dots in (".", "..") else kept)


def _invalid(cause: str, hint: str = "Give a full URL, such as https://example.com/page.") -> FetchwellError:
    return FetchwellError("invalid_url", f"The URL is refused: {cause}.", hint)
