"""Holds back every change to a saved file until the run has shown that the site is healthy.

A new page destroys nothing, and is written at once. All else waits in memory for the end of the run, so a
run that is refused or interrupted leaves the saved files as they were. At the end:

1. health.py judges the answers together. If much of the site is failed or lost, the run is refused.
2. A page that was intact is asked for again. If it no longer is, an outage began during the run.
3. Each page that would lose its text is asked for again, and has to give the same answer. An outage that
   ended before step 2 cannot have caused both.
4. A page that is gone may have moved to an address that this run did not read properly. Its file then
   stays until a later run has.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import partial

from fetchwell.config.site_options import CrawlOptions
from fetchwell.core.deadline import Deadline
from fetchwell.core.errors import FetchwellError
from fetchwell.core.lazy import cached_property
from fetchwell.core.site_results import CrawledPage
from fetchwell.sites.crawling.health import Run, Verdict, judge
from fetchwell.sites.crawling.manifest import Entry
from fetchwell.sites.crawling.recheck import Recheck
from fetchwell.sites.crawling.similarity import Shingle, boilerplate_of, sample_of
from fetchwell.sites.crawling.state import Change, CrawlState
from fetchwell.sites.visit import Visit

_MOST_DESTINATIONS = 100
_SECONDS_TO_JUDGE = 600
_EXAMPLES = 3
_PLACEHOLDER = "It now shows a notice, or the same as other pages."
_NO_CREDENTIAL = "It was saved with a credential, and this run has none."
_NEW_GAP = "A part of it that was read last time could not be had."
_UNSTEADY = "It answered differently when it was asked again."
_MAY_HAVE_MOVED = "It is gone, but may have moved to a page that this run could not read."


class Review:
    def __init__(self, visit: Visit, options: CrawlOptions, state: CrawlState) -> None:
        self.pages_held = 0
        self._visit = visit
        self._options = options
        self._state = state
        self._saved = [entry for entry in state.entries.values() if entry.path]
        self._held: list[Change] = []
        self._unchanged = self._revised = 0
        self._has_doubtful_change = False
        self._failed: list[str] = []
        self._added_titles: set[str] = set()
        self._destinations: list[Entry] = []
        """Addresses to which a page may have moved unnoticed: new or failed ones, and redirects' targets."""
        self._last_intact: tuple[Entry, str] | None = None
        """The last saved page that was intact, and its text."""

    @property
    def is_in_doubt(self) -> bool:
        """While it is, new pages and their links are held too, as they may be an outage's."""
        return self._has_doubtful_change or len(self._failed) > self._unchanged + self._revised

    @cached_property
    def boilerplate(self) -> frozenset[Shingle]:
        return boilerplate_of(self._state.saved_text(entry) or "" for entry in sample_of(self._saved))

    def note_unchanged(self, entry: Entry, text: str) -> None:
        self._unchanged += 1
        self._last_intact = entry, text

    def note_failure(self, entry: Entry, error: FetchwellError) -> None:
        if self._state.saved_text(entry) is not None:
            self._failed.append(entry.url)
        self._destinations.append(Entry(entry.url))
        self._state.fail(entry, error)

    def note_destination(self, entry: Entry) -> None:
        self._destinations.append(entry)

    def holds(self, change: Change) -> bool:
        return self.is_in_doubt or change.destroys

    def submit(self, change: Change) -> CrawledPage | None:
        """Gives the page if it was written at once."""
        is_held = self.holds(change)
        if change.saved is None:
            if not change.removes:
                self._added_titles.add(change.entry.title)
            if change.entry.fingerprint != change.before.fingerprint or not change.before.checked:
                self._destinations.append(change.entry)
        elif change.is_same:
            self.note_unchanged(change.entry, change.saved)
        elif change.is_revision:
            self._revised += 1
            self._last_intact = change.entry, change.text or ""
        else:
            self._has_doubtful_change = True
        if not is_held:
            return self._state.apply(change)
        self.pages_held += not change.removes
        self._held.append(change)
        return None

    async def conclude(self, fingerprints: set[str], *, has_unread: bool) -> Iterator[CrawledPage]:
        """Raises if the site is not healthy. Otherwise the held changes are made as the result is read."""
        changes = [change for change in self._held if change.destroys]
        titles = Counter(entry.title for entry in self._saved)
        boilerplate = self.boilerplate if changes else frozenset()
        run = Run(
            changes, self._unchanged, len(self._failed), titles, self._added_titles, fingerprints, boilerplate
        )
        size = sum(len(change.text or "") for change in changes)
        scheduler, accepts = self._visit.stages.scheduler, self._options.accept_changes
        verdict = await scheduler.look_up(partial(judge, run), size, Deadline(_SECONDS_TO_JUDGE))
        if not (verdict.is_healthy or accepts):
            raise self._refusal(verdict)
        # If no page at all is left, a placeholder is no new content, whatever the caller accepts.
        refused = dict.fromkeys([] if accepts and verdict.intact else verdict.placeholders, _PLACEHOLDER)
        if not accepts:
            refused |= {change: _PLACEHOLDER for change in verdict.lost if change in verdict.suspect}
            refused |= {change: problem for change in changes if (problem := self._handicap(change))}
        if verdict.to_confirm:
            is_incomplete = has_unread or bool(refused)
            refused = await self._recheck(verdict.to_confirm, is_incomplete=is_incomplete) | refused
        for change, problem in refused.items():
            hint = "Run the crawl again later. If the change is meant, give accept_changes."
            self._state.fail(
                change.before, FetchwellError("unreadable", f"{problem} Its file was kept.", hint)
            )
        return filter(None, (self._state.apply(change) for change in self._held if change not in refused))

    def _handicap(self, change: Change) -> str | None:
        """Why this run may see less of a page than the one that saved it, though the site is healthy."""
        before, entry = change.before, change.entry
        if before.has_credential and not self._visit.identity:
            return _NO_CREDENTIAL  # To a stranger, many sites say that a private page does not exist.
        is_shorter = len(change.text or "") < len(change.saved or "")
        return _NEW_GAP if entry.has_gap and not before.has_gap and is_shorter else None

    async def _recheck(self, changes: list[Change], *, is_incomplete: bool) -> dict[Change, str]:
        """Gives the changes that are not to be made, and why."""
        recheck = Recheck(self._visit, self._options.links, self.boilerplate)
        if self._last_intact and not await recheck.still_says(*self._last_intact):
            problem = "The site stopped answering properly during the crawl, so no saved file was changed."
            raise FetchwellError("unreadable", problem, "Run the crawl again when the site is back.")
        unsteady = dict.fromkeys(await recheck.unconfirmed(changes), _UNSTEADY)
        removals = [change for change in changes if change.removes]
        if self._options.accept_changes or not removals:
            return unsteady
        if not (is_incomplete or unsteady):
            titles = await recheck.titles_at(self._destinations[-_MOST_DESTINATIONS:])
            removals = [change for change in removals if change.before.title in titles]
        return dict.fromkeys(removals, _MAY_HAVE_MOVED) | unsteady

    def _refusal(self, verdict: Verdict) -> FetchwellError:
        removed = sum(change.removes for change in verdict.lost)
        counts = {
            "failed": len(self._failed),
            "showed a notice or the same as other pages": len(verdict.placeholders),
            "had gone or moved away": removed,
            "had become something else": len(verdict.lost) - removed,
        }
        checked = verdict.intact + verdict.failed + len(verdict.lost)
        said = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
        examples = [f"{url} ({self._state.failed[url].own_words})" for url in self._failed[:1]]
        examples += [change.before.url for change in (*verdict.placeholders, *verdict.lost)]
        return FetchwellError(
            "unreadable",
            f"The site seems to be down, so no saved file was changed. Of {checked:,} saved "
            f"page{'s' * (checked != 1)} that it was asked for, {said}. For example:",
            "Run the crawl again later. If the site has really changed this much, give accept_changes "
            "(--accept-changes).",
            quote=", ".join(examples[:_EXAMPLES]),
        )
