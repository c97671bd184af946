"""All that a crawl works out from one page's body. It is one job, so it can go to a thread."""

from __future__ import annotations

from typing import NamedTuple

from fetchwell.core.download import Download
from fetchwell.load.documents import Converted
from fetchwell.policy.urls import reparse_url
from fetchwell.sites.crawling.chunks import ChunkSpan, chunk_spans
from fetchwell.sites.crawling.similarity import Shingle, is_revision
from fetchwell.sites.directives import Directives, directives_in
from fetchwell.sites.discovery.links import targets_in
from fetchwell.sites.duplicates import canonical_of, fingerprint_of, sketch_of


class Findings(NamedTuple):
    targets: dict[str, bool]
    """Whether the links to each target act."""
    directives: Directives
    fingerprint: str
    canonical: str
    sketch: list[int]
    chunks: list[ChunkSpan]
    is_revision: bool


def findings_of(
    converted: Converted,
    content: bytes,
    download: Download,
    saved: str | None,
    boilerplate: frozenset[Shingle],
    *,
    with_chunks: bool,
) -> Findings:
    main = converted.main
    return Findings(
        targets_in(converted.whole, content, download.content_type, download.url),
        directives_in(main, content, download.content_type),
        fingerprint_of(main),
        canonical_of(main, reparse_url(download.url)),
        sketch_of(main.markdown),
        chunk_spans(main) if with_chunks else [],
        saved is not None and is_revision(saved, main.markdown, boilerplate),
    )
