"""Reads the page at which a caller starts, and works out from it what the site is."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from fetchwell.conversion.decoding import decode
from fetchwell.core.document import Document
from fetchwell.core.errors import FetchwellError
from fetchwell.core.site_results import SiteResult
from fetchwell.load.loader import Loaded
from fetchwell.policy.urls import Url
from fetchwell.sites.discovery.generators import Generator, generator_of
from fetchwell.sites.discovery.indexes import Indexes
from fetchwell.sites.discovery.links import PageLinks
from fetchwell.sites.discovery.roots import ancestors, documentation_root, on_host, own_folder
from fetchwell.sites.routes import page_read
from fetchwell.sites.scope import Scope, folder_of, page_key
from fetchwell.sites.visit import OutOfRequestsError, SkippedError, Visit


class StartPage(NamedTuple):
    url: Url
    """Where the start's redirects ended."""
    scope: Scope
    language: str = ""
    generator: Generator | None = None
    page: Loaded | None = None
    failure: FetchwellError | None = None
    """Why there is no page. The site's indexes may still lead to others."""

    @property
    def lacks_front(self) -> bool:
        """Whether the site's front page is still to be read: the start failed, or lies further down."""
        return bool(self.failure or self.url.fragment) or len(self.scope.root.path) < len(
            folder_of(self.url).path
        )


class LeavesSiteError(Exception):
    def __init__(self, target: Url) -> None:
        super().__init__(target.with_fragment)
        self.target = target

    def result(self, url: str, requests: int = 0) -> SiteResult:
        content = f"REDIRECT_TO: {self.target.with_fragment}\nThat address was not contacted."
        return SiteResult(url=url, kind="redirect", content=content, requests=requests)


async def read_start_page(
    visit: Visit, include: Sequence[str], exclude: Sequence[str], links: str
) -> StartPage:
    start = visit.start
    await visit.read_robots(start)
    try:
        page = await visit.page(start, links)
    except SkippedError as skipped:
        if skipped.target:
            raise LeavesSiteError(skipped.target) from None
        problem = "The start page redirects to one that needs approval."
        raise FetchwellError("blocked", problem, "Fetch the page to learn its address.") from None
    except OutOfRequestsError:
        raise _not_reached(visit) from None
    except FetchwellError as error:
        if error.status not in (403, 404, 410) or error.notes:
            raise
        is_file = "." in start.path.rpartition("/")[2]
        root = folder_of(start if is_file else start._replace(path=f"{start.path.rstrip('/')}/"))
        visit.scope = Scope(root, include, exclude)
        return StartPage(start, visit.scope, failure=error)
    assert page.converted
    url, document = page_read(page.download), page.converted.whole
    if url[:3] != start[:3]:
        await visit.read_robots(url)
    content = await visit.stages.cache.content(page.download) or b""
    work = partial(_root_and_generator, document, content, page.download.content_type, url)
    shown, generator = await visit.stages.scheduler.look_up(work, len(content), page.deadline)
    visit.scope = Scope(shown or await _root_in_llms_txt(visit, url) or folder_of(url), include, exclude)
    return StartPage(url, visit.scope, document.metadata.get("language", ""), generator, page)


def _root_and_generator(
    document: Document, content: bytes, content_type: str, url: Url
) -> tuple[Url | None, Generator | None]:
    html = decode(content, content_type, html=True) if document.format == "html" else ""
    generator = generator_of(html, url)
    linked = on_host(url, PageLinks(document, content, content_type, str(url)).targets())
    folder, is_leaf = own_folder(url, linked)
    if not is_leaf or folder.path == "/":
        return folder, generator
    return generator.root if generator else documentation_root(url, html, linked), generator


async def _root_in_llms_txt(visit: Visit, url: Url) -> Url | None:
    """The folder that the pages in the host's llms.txt share, if the start is one of them."""
    top = ancestors(url)[-1]
    listed = on_host(url, (entry.target for entry in await Indexes(visit).llms_txt(top)))
    if page_key(url) not in map(page_key, listed):
        return None
    return next((folder for folder in ancestors(url) if all(map(Scope(folder).holds, listed))), None)


def _not_reached(visit: Visit) -> FetchwellError:
    if notes := visit.notes():
        return FetchwellError("robots", notes[0].own_words, "Try again after that.")
    problem = "max_pages was spent on the start page's redirects."
    return FetchwellError("too_many_redirects", problem, "Raise max_pages.")
