"""The table of sources. A page belongs to the first row that takes it."""

from __future__ import annotations

from fetchwell.sources.hosted import Hosted
from fetchwell.sources.markdown_edition import MarkdownEdition
from fetchwell.sources.raw_file import RawFile
from fetchwell.sources.source import Source

SOURCES: tuple[type[Source], ...] = (
    RawFile,
    MarkdownEdition,
    Hosted,  # It takes every address, so it stays last.
)
