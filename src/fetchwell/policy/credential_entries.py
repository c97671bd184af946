"""Reads the `credentials` setting. An error gives an entry's place in the list, and never its text."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from fetchwell.core.errors import FetchwellError
from fetchwell.policy.credentials import Credential, basic
from fetchwell.policy.private import PrivateHosts
from fetchwell.policy.urls import Url, parse_url

_ENTRY = re.compile(
    r"(?P<prefix>\S+)\s+(?P<header>[\w!#$%&'*+.^`|~-]+):\s*(?P<value>.+)", re.ASCII | re.DOTALL
)
_VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)\}|\$\{", re.ASCII)
_ANOTHER_ENTRY = re.compile(r"https?://\S+\s+\S+:", re.IGNORECASE)
_FRAMING_HEADERS = (
    *("host", "connection", "keep-alive", "proxy-connection", "upgrade", "expect", "te", "trailer"),
    *("content-length", "content-encoding", "transfer-encoding", "accept-encoding", "range"),
)
_HINT = (
    "Write it like https://wiki.corp/ Authorization: Bearer ${WIKI_TOKEN}. In a variable or a flag a comma "
    "ends an entry, so give a value that has one as ${NAME}."
)


class _BadEntryError(Exception):
    pass


def parse_credentials(texts: Iterable[str], private: PrivateHosts) -> tuple[Credential, ...]:
    entries = []
    for place, text in enumerate(texts, 1):
        try:
            entries.append(_parse(text, private))
        except _BadEntryError as problem:
            raise FetchwellError(
                "invalid_option", f"Entry {place} of credentials {problem}.", _HINT
            ) from None
    return tuple(entries)


def _parse(text: str, private: PrivateHosts) -> Credential:
    if not (entry := _ENTRY.fullmatch(text)):
        raise _BadEntryError("is not in the form PREFIX HEADER: VALUE")
    prefix, header, value = (
        _prefix(_expanded(entry["prefix"])),
        entry["header"].lower(),
        _expanded(entry["value"]),
    )
    if prefix.scheme != "https" and not private.names_host_of(prefix):
        raise _BadEntryError("needs https, as allow_private does not name its host")
    if header in _FRAMING_HEADERS:
        raise _BadEntryError("names a header that frames the request")
    if not value.isprintable():
        raise _BadEntryError("has a line break or another control character in its value")
    if _ANOTHER_ENTRY.search(value):  # Its secret would be sent to this entry's host.
        raise _BadEntryError("runs on into another entry")
    scheme, _, rest = value.partition(" ")
    return Credential(
        prefix, header, basic(rest.strip()) if scheme.lower() == "basic" and ":" in rest else value
    )


def _prefix(text: str) -> Url:
    problem = _BadEntryError("must start with an http or https URL that has no user, query, fragment or *")
    if not re.fullmatch(r"https?://[^?#*]+", text, re.IGNORECASE):
        raise problem
    try:
        return parse_url(text)
    except FetchwellError:
        raise problem from None


def _expanded(text: str) -> str:
    def value_of(variable: re.Match[str]) -> str:
        if not variable[1]:
            raise _BadEntryError("has a ${ that does not enclose a variable's name")
        if not (value := os.environ.get(variable[1], "").strip()):
            raise _BadEntryError(f"needs the variable {variable[1]}, which is missing or empty")
        return value

    return _VARIABLE.sub(value_of, text)
