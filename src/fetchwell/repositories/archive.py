"""Reads the text files out of a gzipped tar file as it inflates. Nothing is written to disk."""

from __future__ import annotations

import gzip
import heapq
import io
import posixpath
import tarfile
import zlib
from collections.abc import Callable, Iterator
from typing import IO, NamedTuple, cast

from fetchwell.core.budget import spend
from fetchwell.core.errors import FetchwellError

MOST_PACKED_BYTES = 64 * 2**20
MOST_INFLATED_BYTES = 512 * 2**20
MOST_ENTRIES = 100_000
MOST_FILE_BYTES = 2 * 2**20
MOST_TEXT_BYTES = 20 * 2**20

_MOST_HEADER_BYTES = 16 * 2**10
_LONGEST_PATH = 500
_LEAST_FILE_BYTES = 1_000
"""Each file that is kept counts as at least this much, since its index has a fixed cost."""
_SNIFFED_BYTES = 8_000


class Unpacked(NamedTuple):
    files: dict[str, bytes]
    links: dict[str, str]
    """The path that each symbolic link leads to."""
    unread: list[str]
    """Files for which there was no room."""
    too_large: list[str]


def unpack(packed: bytes | IO[bytes], priority_of: Callable[[str], float | None]) -> Unpacked:
    """Files with no priority are passed over. Where there is too much text, those with the highest stay."""
    result = Unpacked({}, {}, [], [])
    kept: list[tuple[float, int, str, bytes]] = []
    size = 0
    for path, member, read in _members(io.BytesIO(packed) if isinstance(packed, bytes) else packed):
        if member.issym():
            target = posixpath.normpath(posixpath.join(posixpath.dirname(path), member.linkname))
            result.links[path] = target[:_LONGEST_PATH]
        elif not member.isreg() or member.issparse() or (priority := priority_of(path)) is None:
            continue
        elif member.size > MOST_FILE_BYTES:
            if is_text(read(_SNIFFED_BYTES)):
                result.too_large.append(path)
        elif is_text(content := read(member.size)):
            heapq.heappush(kept, (priority, -len(content), path, content))
            size += max(len(content), _LEAST_FILE_BYTES)
            while size > MOST_TEXT_BYTES:
                *_, dropped, content = heapq.heappop(kept)
                size -= max(len(content), _LEAST_FILE_BYTES)
                result.unread.append(dropped)
    result.files.update(sorted((path, content) for *_, path, content in kept))
    return result


def is_text(content: bytes) -> bool:
    """As Git judges it, but for UTF-16 with its byte order mark."""
    return b"\0" not in content[:_SNIFFED_BYTES] or content.startswith((b"\xff\xfe", b"\xfe\xff"))


def is_sound_path(path: str) -> bool:
    """Whether Git could hold it, and it can be shown on one line."""
    return len(path) <= _LONGEST_PATH and path.isprintable() and not {"", ".", ".."} & set(path.split("/"))


def _members(packed: IO[bytes]) -> Iterator[tuple[str, tarfile.TarInfo, Callable[[int], bytes]]]:
    """Each entry's path below the top folder, its header, and a function that reads its content once."""
    stream = _Inflating(packed)

    def read(size: int) -> bytes:
        stream.allowance = size
        try:
            return stream.read(size)
        except (OSError, EOFError, zlib.error):
            raise _damaged() from None

    try:
        with tarfile.open(fileobj=cast(IO[bytes], stream), mode="r:", encoding="utf-8") as archive:
            for _ in range(MOST_ENTRIES):
                spend()
                stream.allowance = _MOST_HEADER_BYTES
                if (member := archive.next()) is None:
                    stream.finish()
                    return
                # The library would keep every header that it has read.
                vars(archive).update(members=[], pax_headers={})
                if member.size < 0:
                    raise _damaged()
                if is_sound_path(member.name) and (path := member.name.partition("/")[2]):
                    yield path, member, read
    except (tarfile.TarError, OSError, EOFError, ValueError, zlib.error):
        raise _damaged() from None
    raise FetchwellError("too_large", f"The archive has more than {MOST_ENTRIES:,} entries.", "")


class _Inflating:
    """A file that can only go forward, and refuses to pass a limit before it inflates anything for that."""

    def __init__(self, packed: IO[bytes]) -> None:
        self.allowance = _MOST_HEADER_BYTES
        """How much more may be read, as a header can claim any length."""
        self._file = gzip.GzipFile(fileobj=packed)
        self._position = 0

    def tell(self) -> int:
        return self._position

    def read(self, size: int) -> bytes:
        if not 0 <= size <= self.allowance:
            raise _damaged()
        self.allowance -= size
        self._check(self._position + size)
        content = self._file.read(size)
        self._position += len(content)
        return content

    def seek(self, position: int) -> None:
        self._check(position)
        while self._position < position:
            spend()
            if not (skipped := len(self._file.read(min(position - self._position, 2**20)))):
                raise EOFError
            self._position += skipped

    def finish(self) -> None:
        """The library takes a damaged header for the end. Only zeros may follow, and then gzip's checksum."""
        if self._file.read(2**20).strip(b"\0"):
            raise _damaged()

    def _check(self, position: int) -> None:
        if position > MOST_INFLATED_BYTES:
            words = f"The archive inflates to more than {MOST_INFLATED_BYTES // 2**20} MiB."
            raise FetchwellError("too_large", words, "")


def _damaged() -> FetchwellError:
    return FetchwellError("unreadable", "The archive is damaged.", "")
