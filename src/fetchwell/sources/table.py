"""The table of sources. A page belongs to the first row that takes it."""

from __future__ import annotations

from fetchwell.sources.forges.source import GiteaSource, GitHubSource, GitLabSource
from fetchwell.sources.hosted import Hosted
from fetchwell.sources.markdown_edition import MarkdownEdition
from fetchwell.sources.source import Source
from fetchwell.sources.stack_exchange import StackExchange

SOURCES: tuple[type[Source], ...] = (
    GitHubSource,
    GitLabSource,
    GiteaSource,
    StackExchange,
    MarkdownEdition,
    Hosted,  # It takes every address, so it stays last.
)
