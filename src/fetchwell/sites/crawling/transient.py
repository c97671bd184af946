"""Answers that say nothing lasting about a page. The page is listed as failed, and its file stays."""

from __future__ import annotations

from fetchwell.core.errors import FetchwellError
from fetchwell.load.loader import Loaded
from fetchwell.policy.urls import reparse_url
from fetchwell.sites.crawling.state import Change
from fetchwell.sites.failures import is_no_page
from fetchwell.sites.visit import Trail

TEMPORARY_REDIRECT = "It redirects to another page for now."


def transient_error(problem: str) -> FetchwellError:
    return FetchwellError("unreadable", problem, "Run the crawl again later.")


def transient_problem(change: Change, page: Loaded, trail: Trail, *, heeds_noindex: bool) -> str | None:
    assert page.converted
    text, saved = change.text or "", change.saved
    if saved is None:
        return None if page.download.size else "The body is empty."
    if change.entry.unfinished and len(text) < len(saved):
        return "Less of it could be read than last time."
    if change.is_revision:
        return None
    if trail.is_detour_from(change.before.address):
        return TEMPORARY_REDIRECT
    if not text.strip() or is_no_page(page.converted.whole, reparse_url(change.entry.url)):
        return "It holds no text."
    if change.entry.noindex and heeds_noindex:
        return "It now shows something else, which is marked noindex."
    return None
