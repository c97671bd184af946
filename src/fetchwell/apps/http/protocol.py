"""The only module that builds on parts of uvicorn which it does not document.

uvicorn has no setting for a limit on headers or for a time-out on reading or writing, so its classes are
extended here. For that reason pyproject.toml allows only the versions that were tried. Before allowing
another, run tests/apps/http/test_protocol.py against it.
"""

from __future__ import annotations

import asyncio

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol
from uvicorn.supervisors import Multiprocess

from fetchwell.apps.http.peers import Peer, Peers

MAX_HEAD_BYTES = 32 * 1024


class BoundedProtocol(HttpToolsProtocol):
    """Bounds a request's line, headers and trailers, and reports each connection's progress to `Peers`."""

    _room = MAX_HEAD_BYTES
    """How much more the parser may take before it hands something on."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._peer = Peer(transport)
        self._peers: Peers = self.app_state["peers"]
        self._peers.add(self._peer)

    def connection_lost(self, exc: Exception | None) -> None:
        self._peers.remove(self._peer)
        super().connection_lost(exc)

    def data_received(self, data: bytes | memoryview) -> None:
        while data and not self.transport.is_closing():
            if not self._room:
                self.send_400_response(f"The request's URL and headers are over {MAX_HEAD_BYTES:,} bytes.")
                return
            piece, data = data[: self._room], data[self._room :]
            self._room -= len(piece)
            super().data_received(piece)

    def on_message_begin(self) -> None:
        self._peer.request_began()
        self._peers.heard_from(self._peer)
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        self._room = MAX_HEAD_BYTES
        self._peer.head_arrived()
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._room = MAX_HEAD_BYTES
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._peer.request_arrived()
        super().on_message_complete()

    def on_response_complete(self) -> None:
        self._peers.replied_to(self._peer)
        super().on_response_complete()

    def resume_writing(self) -> None:
        self._peer.took_bytes()
        super().resume_writing()


class Supervisor(Multiprocess):
    def terminate_all(self) -> None:
        """With the port left open here, new callers would wait in its queue until the workers had drained."""
        super().terminate_all()
        for listener in self.sockets:
            listener.close()
