"""Decides whether a run has shown the site to be healthy, and so may change what is saved. It does no I/O.

Each saved page that the run asked for is one of these:

    intact   It answered 304, or kept its text or its title, at this address or another.
    failed   It gave an answer that may pass, or a placeholder such as a maintenance page. Its file stays.
    lost     It is gone, redirects for good, or has lost its text along with its title or its length.
             A page that has only much less to say counts too, if that is so of most pages at once.

A site is healthy when few of those pages are failed or lost. In an outage most are.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

from fetchwell.sites.crawling.similarity import Shingle, may_be_notice, placeholders_among, thinned_among
from fetchwell.sites.crawling.state import Change
from fetchwell.sites.failures import is_not_found_title

_SHORT_PAGE_CHARS = 300
_MOST_SHRINKAGE = 4
_ALWAYS_FEW = 2
_LARGEST_FEW_SHARE = 0.2


class Run(NamedTuple):
    changes: Sequence[Change]
    """Those to saved pages."""
    unchanged: int
    failed: int
    saved_titles: Counter[str]
    added_titles: set[str]
    """Of the pages that are new."""
    fingerprints: set[str]
    """Of every page that the run keeps, new ones too."""
    boilerplate: frozenset[Shingle]


class Verdict(NamedTuple):
    intact: int
    failed: int
    """It includes the placeholders."""
    lost: list[Change]
    suspect: set[Change]
    """The lost pages that now show a few lines or another page, as they would in an outage of their own."""
    placeholders: list[Change]
    to_confirm: list[Change]
    """The changes after which a page's saved text would be nowhere in the folder."""
    is_healthy: bool


def judge(run: Run) -> Verdict:
    changes = run.changes
    doubtful = [change for change in changes if not change.is_revision]
    answered = [change for change in doubtful if change.text is not None]
    texts = [(change.saved or "", change.text or "") for change in answered]
    placeholders = list(compress(answered, placeholders_among(texts)))
    set_aside = set(placeholders)
    to_confirm = [
        change
        for change in doubtful
        if change not in set_aside and not (change.removes and change.before.fingerprint in run.fingerprints)
    ]
    recovered = _recovered([change for change in answered if not change.removes])
    at_risk = [change for change in to_confirm if change not in recovered]
    suspect = {change for change in at_risk if _is_suspect(change, run)}
    lost = [change for change in at_risk if change in suspect or not _lives_on(change, run)]
    lost += _thinned_together(run, {*lost, *placeholders, *recovered})
    failed = run.failed + len(placeholders)
    intact = run.unchanged + len(changes) - len(lost) - len(placeholders)
    unwell = failed + len(lost)
    if (intact, unwell) == (1, 1):
        # One page of two may be an outage that spares the front page, unless the owner is seen at work.
        is_edited = len(changes) > 1 or run.added_titles - {change.entry.title for change in lost}
        is_whole_site = run.saved_titles.total() == intact + unwell
        is_healthy = not lost or bool(is_edited and is_whole_site) or lost[0].status == 410
    else:
        is_few = unwell <= max(_ALWAYS_FEW, _LARGEST_FEW_SHARE * (intact + unwell))
        is_healthy = not unwell or (is_few and unwell < intact)
    return Verdict(intact, failed, lost, suspect, placeholders, to_confirm, is_healthy)


def _thinned_together(run: Run, judged: set[Change]) -> list[Change]:
    """An author shortens a page or two. A paywall, a failed database or a broken proxy shortens most."""
    edits = [change for change in run.changes if not (change.removes or change.is_ours or change in judged)]
    most = max(_ALWAYS_FEW, (run.unchanged + len(edits)) / 2)
    if len(edits) <= most:
        return []
    texts = [(change.saved or "", change.text or "") for change in edits]
    thinned = list(compress(edits, thinned_among(texts, run.boilerplate)))
    return thinned if len(thinned) > most else []


def _recovered(changes: list[Change]) -> set[Change]:
    """The pages for which a crawl during an outage saved placeholders, and that now have their own titles."""
    was_placeholder = placeholders_among([(change.text or "", change.saved or "") for change in changes])
    old_titles = Counter(change.before.title for change in changes)
    new_titles = Counter(change.entry.title for change in changes)
    return {
        change
        for change, was_one in zip(changes, was_placeholder, strict=True)
        if (was_one or old_titles[change.before.title] > 1) and new_titles[change.entry.title] == 1
    }


def _lives_on(change: Change, run: Run) -> bool:
    """Whether a page whose text is gone was rewritten or moved, or never was a page."""
    title = change.before.title
    if change.removes:
        return (title in run.added_titles and run.saved_titles[title] == 1) or is_not_found_title(title)
    if len(change.saved or "") > _SHORT_PAGE_CHARS + _MOST_SHRINKAGE * len(change.text or ""):
        return False  # A paywall or a failed database leaves the title, and little else.
    return title == change.entry.title


def _is_suspect(change: Change, run: Run) -> bool:
    if change.text is None:
        return False
    if change.removes:
        return not _lives_on(change, run)
    # A page that redirects for good is expected to have the title of its target.
    has_new_title = (
        change.entry.title != change.before.title and change.entry.address == change.before.address
    )
    return may_be_notice(change.saved or "", change.text, run.boilerplate, has_new_title=has_new_title)
