"""How large a read's bodies may be, and how many large ones a service holds at once.

Documents and data files may pass `max_bytes`. They are known as the converter knows them, by their type,
name and first bytes, so the verdict can come only once the start of the body has arrived.
"""

from __future__ import annotations

import asyncio
from urllib.parse import urlsplit

from fetchwell.conversion.formats import format_of
from fetchwell.conversion.media import Payload, content_type_for
from fetchwell.core.body import Body, media_type_of
from fetchwell.core.deadline import Deadline
from fetchwell.core.download import Download
from fetchwell.core.errors import too_large

LARGE_BODIES_AT_ONCE = 4
DOCUMENT_FORMATS = ("pdf", "office", "json", "notebook", "yaml", "csv")

_OPENING_BYTES = 64 * 1024


class NoRoomError(Exception):
    """Other reads hold all the room for large bodies. Hang up, call `wait_for_room`, and ask again."""


class SizeLimit:
    """The limit of one read. Leaving a `with` block gives back the room that was taken inside it."""

    def __init__(self, max_bytes: int, max_document_bytes: int, room: asyncio.Semaphore | None) -> None:
        self._max_bytes = max_bytes
        self._max_document_bytes = max_document_bytes
        self._shared_room = room
        self._room: asyncio.Semaphore | None = None
        self._has_room = False

    async def check(self, head: Body, content: bytes | bytearray, size: int) -> None:
        """`head` is the response without its content, `content` what has come, and `size` what is known."""
        if size <= self._max_bytes:
            return
        if media_type_of(head.content_type) == "text/html":
            raise too_large(self._max_bytes)
        is_recognisable = len(content) >= _OPENING_BYTES
        if is_recognisable and not _is_document(head, bytes(content[:_OPENING_BYTES])):
            raise too_large(self._max_bytes)
        if size > self._max_document_bytes:
            raise too_large(self._max_document_bytes)
        if self._room and not self._has_room:
            if self._room.locked():
                raise NoRoomError
            await self._take_room()

    def check_copy(self, copy: Download) -> None:
        limit = self._max_document_bytes if copy.is_document else self._max_bytes
        if copy.size > limit:
            raise too_large(limit)

    async def make_room_for(self, copy: Download, deadline: Deadline) -> None:
        if copy.size > self._max_bytes:
            await self.wait_for_room(deadline)

    async def wait_for_room(self, deadline: Deadline) -> None:
        await deadline.not_counting(self._take_room())

    async def _take_room(self) -> None:
        if (room := self._room) and not self._has_room:
            await room.acquire()
            self._has_room = self._room is not None
            if not self._has_room:  # The read has left, while its download goes on for others.
                room.release()

    def __enter__(self) -> None:
        self._room = self._shared_room

    def __exit__(self, *_: object) -> None:
        if self._room and self._has_room:
            self._room.release()
        self._room, self._has_room = None, False


def _is_document(head: Body, opening: bytes) -> bool:
    types = (head.content_type, content_type_for(urlsplit(head.url).path))
    return any(format_of(Payload(opening, each, head.url)).name in DOCUMENT_FORMATS for each in types)
