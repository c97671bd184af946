"""Gives plain text the sections that its kind has. The text itself stays as it is."""

from __future__ import annotations

import re

from fetchwell.conversion.media import Payload
from fetchwell.conversion.plain.definitions import definitions_of
from fetchwell.conversion.plain.diffs import files_of
from fetchwell.conversion.plain.headings import heading_blocks
from fetchwell.conversion.plain.parts import blocks_of
from fetchwell.conversion.text import verbatim
from fetchwell.core.body import ConversionOptions
from fetchwell.core.document import Document

_DIFF_OPENING = re.compile(r"diff -|From [0-9a-f]{40} |--- .+\n\+\+\+ ")
_MOST_MANUAL_CHARS = 10_000_000


def convert_source(payload: Payload, conversion: ConversionOptions) -> Document:
    document = verbatim(text := payload.text())
    if definitions := definitions_of(text, payload.path):
        document.blocks = blocks_of(definitions, len(text))
    return document


def convert_text(payload: Payload, conversion: ConversionOptions) -> Document:
    document = verbatim(text := payload.text())
    is_diff = payload.path.endswith((".diff", ".patch")) or payload.media_type.endswith(("diff", "x-patch"))
    if (is_diff or _DIFF_OPENING.match(payload.opening)) and (files := files_of(text)):
        document.blocks = blocks_of(files, len(text))
    elif len(text) <= _MOST_MANUAL_CHARS:
        document.blocks = heading_blocks(text)
    return document
