"""All that a crawl works out from one page's body."""

from __future__ import annotations

import contextlib
from typing import NamedTuple

from fetchwell.config.site_options import CrawlOptions
from fetchwell.core.deadline import Deadline
from fetchwell.core.errors import FetchwellError
from fetchwell.load.loader import Loaded
from fetchwell.policy.urls import reparse_url
from fetchwell.sites.crawling.chunks import ChunkSpan, chunk_spans
from fetchwell.sites.crawling.similarity import Shingle, is_revision
from fetchwell.sites.directives import Directives, directives_in
from fetchwell.sites.discovery.links import PageLinks
from fetchwell.sites.duplicates import Signature, signature_of
from fetchwell.sites.failures import failure_in, is_no_page
from fetchwell.sites.index_store import IndexStore
from fetchwell.sites.profiles import profile_with, store_profile, stored_profile
from fetchwell.sites.visit import Visit


class Findings(NamedTuple):
    targets: dict[str, bool]
    """Whether the links to each target act."""
    directives: Directives
    signature: Signature
    chunks: list[ChunkSpan]
    is_revision: bool


async def findings_in(
    page: Loaded, visit: Visit, options: CrawlOptions, saved: str | None, boilerplate: frozenset[Shingle]
) -> Findings:
    """It also stores the page's profile, so that a question after the crawl has nothing left to index."""
    converted, download, stages = page.converted, page.download, visit.stages
    assert converted
    main, content = converted.main, await stages.cache.content(download) or b""

    def find() -> tuple[Findings, PageLinks]:
        links = PageLinks.of(converted.whole, content, download)
        found = Findings(
            links.targets(),
            directives_in(main, content, download),
            signature_of(main, reparse_url(download.url)),
            chunk_spans(main) if options.chunks else [],
            saved is not None and is_revision(saved, main.markdown, boilerplate),
        )
        return found, links

    found, links = await stages.scheduler.look_up(find, len(content) // 4, page.deadline)
    store = IndexStore(stages.cache, visit.identity)
    # Markdown without links lacks the words around each of them.
    if options.links != "none" and await _lacks_profile(page, store):
        with contextlib.suppress(FetchwellError):  # A page that is too slow to index is still saved.
            profile = await stages.scheduler.look_up(
                lambda: profile_with(main, found.signature, found.directives, links.mentions()),
                len(converted.whole.markdown),
                Deadline(stages.settings.timeout),
            )
            await store_profile(store, download, profile)
    return found


async def _lacks_profile(page: Loaded, store: IndexStore) -> bool:
    """A question takes whatever has a stored profile for a page that was read whole."""
    converted, download = page.converted, page.download
    assert converted
    if failure_in(page) or is_no_page(converted.whole, reparse_url(download.hops[0].url)):
        return False
    return converted.is_final and store.may_keep(download) and not await stored_profile(store, download)
