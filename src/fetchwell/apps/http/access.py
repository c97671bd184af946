"""Who may call: the holder of the token, and never a web page through its visitor's browser. No I/O."""

from __future__ import annotations

import re
import secrets
from collections.abc import Mapping
from typing import Literal

from fetchwell.apps.http.replies import Refusal
from fetchwell.config.settings import Settings
from fetchwell.core.errors import FetchwellError
from fetchwell.policy.urls import parse_url

Audience = Literal["probes", "visitors", "callers"]
"""Probes are not checked; visitors need no token and may follow a link here; callers get every check."""

TOKEN_HINT = "Set FETCHWELL_TOKEN to a long random value, such as the output of `openssl rand -hex 32`."

_PORT = re.compile(r":[0-9]*$")
# Browsers send Sec-Fetch-Site over plain http to these names alone: not to 0.0.0.0, for one.
_LOOPBACK = re.compile(r"localhost|127(\.[0-9]{1,3}){3}|\[::1\]")
_ADDRESS = re.compile(r"[0-9]{1,3}(\.[0-9]{1,3}){3}|\[[0-9a-f:.]+\]")
_FROM_A_PAGE = "Call the service from a program, or from its own page."


class Access:
    def __init__(self, settings: Settings) -> None:
        self._token = (settings.token or "").strip().encode()
        if settings.token and not (self._token and settings.token.strip().isprintable()):
            problem = "The token is blank, or has a character that a header cannot carry."
            raise FetchwellError("invalid_option", problem, "Use letters and digits.")
        if settings.credentials and not settings.token:
            problem = "Serving with credentials needs a token, as every caller would use them."
            raise FetchwellError("invalid_option", problem, TOKEN_HINT)
        self._names = {parse_url(name).host for name in settings.service_hosts}

    def check(self, method: str, headers: Mapping[str, str], audience: Audience) -> None:
        if audience == "probes":
            return
        host = headers.get("host", "").lower()
        if not self._is_ours(_PORT.sub("", host)):
            raise Refusal(
                403,
                "foreign_host",
                f"The service is not set up to be reached as {host!a:.100}.",
                "The operator can add that name to service_hosts.",
            )
        if not (audience == "visitors" and method == "GET" and headers.get("sec-fetch-dest") == "document"):
            _refuse_other_sites(headers, host)
        if audience == "callers" and self._token:
            self._check_token(headers.get("authorization", ""))

    def _is_ours(self, name: str) -> bool:
        """A name that an attacker's DNS can point here must be listed. A bare address has no such risk."""
        return bool(
            _LOOPBACK.fullmatch(name) or name in self._names or (self._token and _ADDRESS.fullmatch(name))
        )

    def _check_token(self, authorization: str) -> None:
        scheme, _, given = authorization.partition(" ")
        if scheme.lower() != "bearer" or not secrets.compare_digest(given.strip().encode(), self._token):
            raise Refusal(
                401,
                "unauthorized",
                "The token is wrong." if given else "This service needs a token.",
                "Send the operator's token as Authorization: Bearer TOKEN.",
                {"www-authenticate": "Bearer"},
            )


def _refuse_other_sites(headers: Mapping[str, str], host: str) -> None:
    if (origin := headers.get("origin")) is not None and origin.lower().partition("://")[2] != host:
        raise Refusal(
            403, "foreign_origin", f"A page at {origin!a:.100} may not call the service.", _FROM_A_PAGE
        )
    # A prefetch that a page asks for can say "none", as if the user had typed the address.
    if headers.get("sec-fetch-site", "none") not in ("none", "same-origin") or "sec-purpose" in headers:
        raise Refusal(403, "cross_site", "A page on another site may not call the service.", _FROM_A_PAGE)
