"""The table of sources. A page belongs to the first row that takes it."""

from __future__ import annotations

from fetchwell.sources.docc.source import DocC
from fetchwell.sources.docsify.source import Docsify
from fetchwell.sources.forges.source import GiteaSource, GitHubSource, GitLabSource
from fetchwell.sources.hosted import Hosted
from fetchwell.sources.markdown_edition import MarkdownEdition
from fetchwell.sources.openapi.files import SplitSpecification
from fetchwell.sources.openapi.viewers import ApiViewer
from fetchwell.sources.source import Source
from fetchwell.sources.stack_exchange import StackExchange

SOURCES: tuple[type[Source], ...] = (
    GitHubSource,
    GitLabSource,
    GiteaSource,
    StackExchange,
    MarkdownEdition,
    DocC,
    Docsify,
    ApiViewer,
    SplitSpecification,
    Hosted,  # It takes every address, so it stays last.
)
