"""How the product reports trouble: one exception, and notes on a result that still stands.

Both keep our own words apart from text that a page controls, so that the latter can be fenced.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from fetchwell.core.note_codes import NoteCode

if TYPE_CHECKING:
    from fetchwell.core.body import Body, Hop

ErrorCode = Literal[
    "invalid_url",
    "invalid_option",
    "blocked",
    "dns",
    "connect",
    "tls",
    "timeout",
    "too_large",
    "too_many_redirects",
    "http_status",
    "robots",
    "unreadable",
    "search_failed",
]


NOT_THE_WHOLE_PAGE = ("partial", "unsettled", "needs_javascript", "login_wall", "bot_challenge")
"""The codes of notes on a body that is cut short, or is a wall. Such a body is never cached."""


@dataclass(frozen=True, slots=True)
class Note:
    """Something that the reader should know about a result."""

    code: NoteCode
    own_words: str
    quote: str = ""

    @property
    def message(self) -> str:
        return f"{self.own_words} {self.quote}".rstrip()

    @property
    def lacks_content(self) -> bool:
        return self.code in NOT_THE_WHOLE_PAGE

    def to_dict(self) -> dict[str, str]:
        return {"code": self.code, "message": self.message}


class ErrorResponse(NamedTuple):
    body: Body
    hops: tuple[Hop, ...]


class FetchwellError(Exception):
    """Any failure. `message` names the stage and the cause; `hint` says what to try next.

    After a 404 or 410, `suggestions` has similar addresses that the site lists, the likeliest first.
    """

    def __init__(
        self,
        code: ErrorCode,
        own_words: str,
        hint: str,
        *,
        quote: str = "",
        status: int | None = None,
        retry_after: str | None = None,
        notes: tuple[Note, ...] = (),
    ) -> None:
        super().__init__(code, own_words, hint)
        self.code = code
        self.own_words = own_words
        self.hint = hint
        self.quote = " ".join(quote.split())
        self.status = status
        self.retry_after = retry_after
        self.notes = notes
        self.suggestions: list[str] = []
        self.titles: dict[str, str] = {}
        """The titles of the suggestions that have one. Like `quote`, both are the site's own words."""
        self.response: ErrorResponse | None = None
        """What the server answered for the page itself, from which the search for suggestions starts."""

    @property
    def message(self) -> str:
        return f"{self.own_words} {self.quote}".rstrip()

    def __str__(self) -> str:
        return self.message

    def to_dict(self) -> dict[str, Any]:
        details = {
            "status": self.status,
            "retry_after": self.retry_after,
            "notes": [note.to_dict() for note in self.notes],
            "suggestions": self.suggestions,
        }
        given = {name: value for name, value in details.items() if value}
        return {"code": self.code, "message": self.message, "hint": self.hint, **given}


def install_hint(extra: str) -> str:
    return f'Install the extra: pip install "fetchwell[{extra}]" (in a clone: pip install ".[{extra}]").'


def too_large(max_bytes: int) -> FetchwellError:
    return FetchwellError(
        "too_large",
        f"The body is larger than the limit of {max_bytes:,} bytes.",
        "Ask for a smaller resource, or raise the max_bytes setting.",
    )
