"""Replies: JSON, text that no browser will run, and the status of each failure."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from starlette.responses import Response

from fetchwell.core.errors import ErrorCode, FetchwellError
from fetchwell.core.fence import without_tag_characters
from fetchwell.core.json_bytes import json_bytes
from fetchwell.tools.vocabulary import Vocabulary

ERROR_STATUSES: dict[ErrorCode, int] = {
    "invalid_url": 400,
    "invalid_option": 400,
    "blocked": 403,
    "robots": 403,
    "too_large": 422,
    "unreadable": 422,
    "dns": 502,
    "connect": 502,
    "tls": 502,
    "too_many_redirects": 502,
    "http_status": 502,
    "search_failed": 502,
    "timeout": 504,
}
INERT = {"content-security-policy": "sandbox; default-src 'none'"}


@dataclass
class Refusal(Exception):
    """The service's own objection to a request, where a FetchwellError is about the read that it asks for."""

    status: int
    code: str
    message: str
    hint: str
    headers: Mapping[str, str] = field(default_factory=dict)


def json_reply(data: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(json_bytes(data), status, headers, "application/json")


def text_reply(text: str, media_type: str = "text/plain") -> Response:
    """For the formats that go to a model as they are."""
    return Response(without_tag_characters(text).encode(errors="replace"), 200, INERT, media_type)


def error_reply(
    error: Refusal | FetchwellError, subject: Mapping[str, str], vocabulary: Vocabulary
) -> Response:
    """`subject` is the URL or the query that was asked for, if the request got that far."""
    if isinstance(error, Refusal):
        details = {"code": error.code, "message": error.message, "hint": error.hint}
        return json_reply({"error": details}, error.status, error.headers)
    headers = {"retry-after": error.retry_after} if error.retry_after else None
    details = error.to_dict() | {"hint": vocabulary.fit(error.hint)}
    details |= {name: without_tag_characters(text) for name, text in details.items() if isinstance(text, str)}
    return json_reply({**subject, "error": details}, ERROR_STATUSES[error.code], headers)
