"""Finds the text in an EMF or WMF picture, which is how a pasted table or diagram is stored.

Such a picture is a list of drawing commands, and those that draw text hold its characters and its place.
"""

from __future__ import annotations

import struct
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby

from fetchwell.core.budget import spend

_EMF_TEXT, _EMF_DRAWS_GLYPH_NUMBERS = 84, 0x10
_WMF_PLACEABLE = b"\xd7\xcd\xc6\x9a"
_WMF_FONT, _WMF_TEXT, _WMF_HAS_RECTANGLE = 0x2FB, 0xA32, 0x6
_WMF_WESTERN_CHARSETS = (0, 1)
_Piece = tuple[int, str]
"""The height at which a text is drawn, and the text."""


def metafile_lines(content: bytes) -> list[str]:
    """In the order in which they are drawn. Nothing where the characters cannot be known for certain."""
    # Letters in the Symbol font would be misread, and the pictures that use it are formulas as a rule.
    if b"Symbol\0" in content or "Symbol\0".encode("utf-16-le") in content:
        return []
    pieces: list[_Piece] = []
    with suppress(struct.error):
        pieces = list(_emf(content) if content[40:44] == b" EMF" else _wmf(content))
    return ["\t".join(text for _, text in line) for _, line in groupby(pieces, lambda piece: piece[0])]


def _records(content: bytes, start: int, header: str, unit: int) -> Iterator[tuple[int, bytes]]:
    """An EMF record starts with its type and its size in bytes, and a WMF record with its size in words."""
    while start < len(content):
        spend()
        kind, size = struct.unpack_from(header, content, start)[:: 1 if unit == 1 else -1]
        if not kind or size * unit < struct.calcsize(header):
            return
        yield kind, content[start : start + size * unit]
        start += size * unit


def _emf(content: bytes) -> Iterator[_Piece]:
    for kind, record in _records(content, 0, "<II", 1):
        if kind == _EMF_TEXT:
            # Some programs place a text by moving the origin, and only its bounding box then shows where.
            top, y, length, offset, options = struct.unpack_from("<12xi24xiIII", record)
            if not options & _EMF_DRAWS_GLYPH_NUMBERS:
                yield top + y, record[offset : offset + 2 * length].decode("utf-16-le", "replace")


def _wmf(content: bytes) -> Iterator[_Piece]:
    is_western = True
    for kind, record in _records(content, 40 if content.startswith(_WMF_PLACEABLE) else 18, "<IH", 2):
        if kind == _WMF_FONT:
            is_western = struct.unpack_from("B", record, 19)[0] in _WMF_WESTERN_CHARSETS
        elif kind == _WMF_TEXT and is_western:
            y, _, length, options = struct.unpack_from("<hhHH", record, 6)
            start = 22 if options & _WMF_HAS_RECTANGLE else 14
            yield y, record[start : start + length].decode("cp1252", "replace")
