"""The zip archive that an Office, OpenDocument or EPUB file is."""

from __future__ import annotations

import io
import zipfile
import zlib

Parts = dict[str, bytes]
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


def inflated_size(content: bytes) -> int:
    """As the archive declares it."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return sum(member.file_size for member in archive.infolist())


def unpack(content: bytes) -> Parts:
    parts = {}
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for member in archive.infolist():
            # Reading stops at the declared size, which the caller has checked.
            with archive.open(member) as file:
                parts[member.filename] = file.read(member.file_size)
    return parts


def pack(parts: Parts) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return content.getvalue()
