"""Reads a response's body: inflated in bounded steps, capped, and marked when it was cut short."""

from __future__ import annotations

import asyncio
import contextlib
import zlib
from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable

import httpcore2
import httpx2

from fetchwell.core.errors import too_large

BROKEN_CONNECTION = (httpcore2.ReadError, httpcore2.WriteError, httpcore2.RemoteProtocolError)

_LIST_SEPARATORS = {"set-cookie": "\n", "cache-control": ", ", "pragma": ", ", "vary": ", "}
_UNCHECKED_CODINGS = ("br", "deflate")
_OPENING_BYTES = 64 * 1024
_OPENING_SECONDS = 2


class _Stream(httpx2.AsyncByteStream):
    """The body as it was sent. A copy is kept where `_ends_mid_stream` needs one."""

    def __init__(self, chunks: AsyncIterable[bytes], coding: str, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._chunks = chunks
        self.coding = coding
        self.sent = bytearray()

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self._chunks:
            if self.coding in _UNCHECKED_CODINGS:
                self.sent += chunk
                if len(self.sent) > self._max_bytes + _OPENING_BYTES:
                    raise too_large(self._max_bytes)
            yield chunk


def inflating(response: httpcore2.Response, max_bytes: int) -> httpx2.Response:
    """The same response, in the class that undoes Content-Encoding."""
    assert isinstance(response.stream, AsyncIterable)
    headers = httpx2.Headers(response.headers)
    # RFC 9110 has x-gzip as another name for gzip, which httpx2 does not know.
    if coding := headers.get("content-encoding", "").strip().lower().replace("x-gzip", "gzip"):
        headers["content-encoding"] = coding
    return httpx2.Response(
        response.status, headers=headers, stream=_Stream(response.stream, coding, max_bytes)
    )


def headers_of(response: httpx2.Response) -> dict[str, str]:
    """By lower-case name. A header that is a list keeps all its lines, and any other its last."""
    headers = dict(response.headers.multi_items())
    for name in _LIST_SEPARATORS.keys() & headers.keys():
        headers[name] = _LIST_SEPARATORS[name].join(response.headers.get_list(name))
    return headers


async def read_whole(
    response: httpx2.Response, check_size: Callable[[bytearray, int], Awaitable[None]]
) -> tuple[bytes, bool]:
    """The body, and whether it was cut short."""
    length = response.headers.get("content-length", "")
    declared = int(length) if length.isdecimal() else 0
    content = bytearray()
    await check_size(content, declared)
    try:
        async with contextlib.aclosing(response.aiter_bytes()) as chunks:
            async for chunk in chunks:
                content += chunk
                await check_size(content, max(declared, len(content)))
    except (*BROKEN_CONNECTION, httpx2.DecodingError):
        if not content:
            raise
        return bytes(content), True
    return bytes(content), response.status_code == 206 or _ends_mid_stream(response.stream)


async def read_opening(response: httpx2.Response) -> bytes:
    """As much of a redirect's or an error's body as comes readily: the status is what matters."""
    content = bytearray()
    with contextlib.suppress(*BROKEN_CONNECTION, httpx2.DecodingError, TimeoutError):
        async with asyncio.timeout(_OPENING_SECONDS), contextlib.aclosing(response.aiter_bytes()) as chunks:
            async for chunk in chunks:
                content += chunk
                if len(content) > _OPENING_BYTES:
                    break
    return bytes(content[:_OPENING_BYTES])


def _ends_mid_stream(stream: object) -> bool:
    """httpx2 passes unfinished brotli and deflate as whole, and has no public way to ask.

    So we inflate again. That is bounded, since the same bytes have just inflated to less than the limit.
    """
    if not (isinstance(stream, _Stream) and stream.sent):
        return False
    if stream.coding == "br":
        import brotli

        inflater = brotli.Decompressor()
        inflater.process(bytes(stream.sent))
        return not inflater.is_finished()
    for window_bits in (
        zlib.MAX_WBITS,
        -zlib.MAX_WBITS,
    ):  # It comes with zlib's header or without.
        with contextlib.suppress(zlib.error):
            zlib.decompress(stream.sent, window_bits)
            return False
    return True
