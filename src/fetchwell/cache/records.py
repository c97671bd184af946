"""The stored form of downloads and documents: JSON, never pickle.

A new field needs a default, so that older records still open. A field that a later version added is
ignored, since two versions share a cache while replicas are upgraded.
"""

from __future__ import annotations

import json
from dataclasses import astuple, fields
from functools import lru_cache
from typing import Any

from fetchwell.core.blocks import Block
from fetchwell.core.body import Hop
from fetchwell.core.document import Document
from fetchwell.core.download import Download
from fetchwell.core.errors import Note
from fetchwell.core.json_bytes import json_bytes

_DOWNLOAD_FIELDS = [field.name for field in fields(Download) if field.name != "content"]
_DOCUMENT_FIELDS = [
    field.name
    for field in fields(Document)
    if field.init and field.name not in ("markdown", "blocks", "full", "reference")
]
# One call into the JSON library holds the interpreter lock, so a huge page goes in many lines.
_BLOCKS_PER_LINE = 2000


def encode_download(download: Download) -> bytes:
    return _line({name: getattr(download, name) for name in _DOWNLOAD_FIELDS})


@lru_cache(maxsize=256)
def decode_download(record: bytes) -> Download:
    stored = json.loads(record)
    values: Any = {name: stored[name] for name in _DOWNLOAD_FIELDS if name in stored}
    hops = tuple(Hop(url, tuple(addresses), *flags) for url, addresses, *flags in values["hops"])
    if validators := values.get("source_validators"):
        values["source_validators"] = tuple(validators)
    return Download(**values | {"hops": hops, "notes": _notes(values)})


def encode_document(document: Document) -> bytes:
    """A line of fields, lines of blocks, an empty line, and the Markdown."""
    values = {name: getattr(document, name) for name in _DOCUMENT_FIELDS}
    if document.reference:
        values["reference"] = encode_document(document.reference).decode(errors="surrogatepass")
    lines = [_line(values)]
    for start in range(0, len(document.blocks), _BLOCKS_PER_LINE):
        lines.append(json_bytes(document.blocks[start : start + _BLOCKS_PER_LINE]))
    return b"\n".join([*lines, b"", document.markdown.encode(errors="surrogatepass")])


def decode_document(record: bytes) -> Document:
    head, _, markdown = record.partition(b"\n\n")
    first, *lines = head.split(b"\n")
    values = json.loads(first)
    if reference := values.get("reference"):
        values["reference"] = decode_document(reference.encode(errors="surrogatepass"))
    blocks = [
        Block(kind, start, end, level, depth, tuple(anchors), *rest)
        for line in lines
        for kind, start, end, level, depth, anchors, *rest in json.loads(line)
    ]
    return Document(markdown.decode(errors="surrogatepass"), blocks, **values | {"notes": _notes(values)})


def _line(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":"), default=astuple, check_circular=False).encode()


def _notes(values: dict[str, Any]) -> tuple[Note, ...]:
    return tuple(Note(*note) for note in values["notes"])
