"""What a source is: which pages it takes, and what it gives for them."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar, NamedTuple

from fetchwell.config.settings import Settings, TokenProvider
from fetchwell.conversion.media import Payload
from fetchwell.core.body import Body
from fetchwell.core.document import Document
from fetchwell.core.errors import FetchwellError, Note
from fetchwell.core.note_codes import NoteCode
from fetchwell.policy.urls import Url

if TYPE_CHECKING:
    from fetchwell.services.endpoint import HttpSource
    from fetchwell.sources.reading import Reading

WRONG_SHAPE = (LookupError, ValueError, TypeError, AttributeError, RecursionError)
"""What reading a reply raises when the service has changed its shape."""


class NoSuchPageError(FetchwellError):
    """The source knows that the page does not exist, so the page itself cannot stand in."""


class Setup(NamedTuple):
    """What a client gives each of its sources."""

    settings: Settings
    token_provider: TokenProvider | None
    http: HttpSource
    """For endpoints that the operator configured, and nothing else: it passes no guard."""


class Content(NamedTuple):
    body: Body
    """It is converted as if the page had served it. A reply that is passed on whole is later revalidated."""
    notes: tuple[Note, ...] = ()
    next_url: str = ""
    is_route: bool = False
    """The page's #fragment chose this content, and so does not select a section of it."""
    moved_to: Url | None = None
    """The page's new address, where the source has itself followed a rename. The rules judge it."""
    lifetime: float | None = None
    """Seconds for which it is fresh, in place of what its replies say. `cache_ttl` still limits that."""
    fetched_at: float | None = None
    """When its oldest reply came, if that was before this read."""

    @classmethod
    def markdown(cls, text: str) -> Content:
        headers = {"content-type": "text/markdown; charset=utf-8"}
        return cls(Body("", 200, headers, text.encode(errors="replace")))


class Source:
    """A client has one instance of each, which its concurrent reads share."""

    name: ClassVar[str]
    """It completes "This was read from ...", and is part of the cache's keys."""
    may_be_missing: ClassVar[str] = ""
    """It completes "This is the page itself, which may lack ..."."""
    failure_code: ClassVar[NoteCode] = "source_failed"
    has_note: ClassVar[bool] = True

    def __init__(self, setup: Setup) -> None:
        self.setup = setup

    def takes_address(self, url: Url) -> bool:
        return False

    def takes_page(self, page: Body, document: Document | None) -> bool:
        """Only the start of an error's body is read. `document` is None if the page was not converted."""
        return False

    def takes_data(self, file: Body) -> bool:
        """Asked about a JSON or YAML file that came whole."""
        return False

    def gives_file(self, url: Url) -> bool | None:
        """Whether the address stands for a file, which even `scope=raw` and `render` then get.

        None if only reading can tell. `read` is then called, and has to heed `wants_page_itself`.
        """
        return False

    async def read(self, reading: Reading) -> Content | Url | None:
        raise NotImplementedError


def text_of(reply: Body) -> str:
    return Payload(reply.content, reply.content_type, reply.url).text()


def successful(reply: Body) -> Body:
    """Any reply but a plain success makes the source fail."""
    if reply.status != 200:
        raise FetchwellError("http_status", f"It answered {reply.status}.", "", status=reply.status)
    return reply
