"""Takes one page of a crawl from its request to its outcome, and queues the pages that it leads to.

Nothing here writes or removes a file. Each outcome goes to the review, which decides when it takes effect.
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from fetchwell.config.site_options import CrawlOptions
from fetchwell.core.errors import FetchwellError
from fetchwell.core.site_results import CrawledPage
from fetchwell.load.loader import Loaded
from fetchwell.policy.urls import Url, reparse_url
from fetchwell.sites.actions import is_wiki_page_list
from fetchwell.sites.crawling.folder import FolderError
from fetchwell.sites.crawling.manifest import Entry
from fetchwell.sites.crawling.originals import Originals
from fetchwell.sites.crawling.queues import START, Queues
from fetchwell.sites.crawling.review import Review
from fetchwell.sites.crawling.state import Change, CrawlState
from fetchwell.sites.crawling.transient import TEMPORARY_REDIRECT, transient_error, transient_problem
from fetchwell.sites.duplicates import sketch_of
from fetchwell.sites.failures import failure_in, is_missing, is_no_page
from fetchwell.sites.frontier import MOST_KNOWN, NOT_A_PAGE, Frontier
from fetchwell.sites.routes import page_read
from fetchwell.sites.start_page import LeavesSiteError, StartPage
from fetchwell.sites.visit import OutOfRequestsError, SkippedError, Trail, Visit

if TYPE_CHECKING:
    from fetchwell.sites.crawling.findings import Findings

_CALLERS_REASONS = ("excluded", "approval")


class CrawlPages:
    """Pages go by their numbers in `frontier`."""

    def __init__(self, visit: Visit, start_page: StartPage, options: CrawlOptions, state: CrawlState) -> None:
        most = max(MOST_KNOWN, 2 * options.max_pages)
        self.frontier = Frontier(start_page.scope, start_page.language, visit.obstacle, most)
        self.frontier.add_start(start_page.url)
        self.done: set[int] = set()
        self.queues = Queues(self.frontier, state, self.done)
        self.review = Review(visit, options, state)
        self.originals = Originals(state.entries.values())
        self.passed_over_earlier: dict[str, str] = {}
        """What the pages that answered 304 had led to, since their links are not seen again."""
        self._visit = visit
        self._start_page = start_page
        self._options = options
        self._state = state
        self._retried: set[int] = set()
        self._was_deferred: dict[int, dict[str, str]] = {}
        """With the addresses that each was the first to name and that were passed over."""
        self._start_is_noindex = state.entry(start_page.url).noindex

    async def read(self, number: int) -> CrawledPage | None:
        url, trail = self.frontier.urls[number], Trail()
        entry = self._state.entry(url)
        try:
            if number in self.done:
                return None
            if number != START and self.frontier.versions.is_other(url):
                return self._pass_over(number, entry, "edition")
            return await self._read(number, entry, trail)
        except OutOfRequestsError:
            self.queues.unread.appendleft(number)
        except SkippedError as skipped:
            self._skip(number, entry, skipped, trail)
        except FolderError:
            raise
        except FetchwellError as error:
            self._fail(number, entry, error, trail)
        return None

    def saved_but_passed_over(self) -> list[str]:
        return [
            entry.address
            for entry in self._state.entries.values()
            if entry.path
            and (entry.state == "skipped" or self.frontier.number_of(reparse_url(entry.url)) == NOT_A_PAGE)
        ]

    async def _read(self, number: int, entry: Entry, trail: Trail) -> CrawledPage | None:
        start_page = self._start_page
        if number == START and start_page.failure:
            raise start_page.failure
        if number == START and start_page.page and not (entry.checked and start_page.page.cached):
            return await self._take(number, start_page.page, trail)
        is_again = number in self._was_deferred
        if (
            is_again
            and not entry.path
            and entry.fingerprint in self.originals.fingerprints
            and self._state.copy_of(entry)
        ):
            return self._drop(number, entry, "duplicate")
        is_now_wanted = entry.reason == "noindex" and self._start_is_noindex
        copy = None if is_again or is_now_wanted else self._state.copy_of(entry)
        page = await self._visit.page(
            self.frontier.urls[number],
            self._options.links,
            # The cache may still hold what the site said during an outage.
            fresh=self._state.is_rerun and (not is_again or bool(entry.path)),
            validators=copy.validators if copy else None,
            stops_at=partial(self._is_had_already, number),
            trail=trail,
        )
        if page.converted or not copy:
            return await self._take(number, page, trail)
        self.passed_over_earlier |= entry.passed_over
        if copy.content is not None and number not in self.done:
            self.done.add(number)
            self.originals.add(number, entry, lambda: sketch_of(self._state.saved_text(entry) or ""))
            self.review.note_unchanged(entry, copy.content)
            return self._state.unchanged(entry, copy.content)
        if entry.reason == "duplicate":
            return self._defer(number, entry)
        return None if entry.path else self._drop(number, entry, entry.reason)

    def _entry(self, number: int) -> Entry:
        return self._state.entry(self.frontier.urls[number])

    def _is_had_already(self, number: int, url: Url) -> bool:
        """Whether a redirect leads to another page, which need not be downloaded for it."""
        target = self.frontier.number_of(url)
        if target in (number, NOT_A_PAGE):
            return False
        entry = self._entry(target)
        return entry.url not in self._state.failed and (target in self.done or bool(entry.path))

    async def _take(self, number: int, page: Loaded, trail: Trail) -> CrawledPage | None:
        if not page.converted:
            raise transient_error("The server answered 304 to a request that was not conditional.")
        failure, url = failure_in(page), page_read(page.download)
        if failure and is_missing(failure):
            raise failure
        before = self._entry(number)
        saved = self._state.saved_text(before)
        found = await self._findings(page, saved)
        if number == START and not failure:
            self._start_is_noindex = found.directives.noindex
        passed_over = await self._follow_links(url, found)
        if failure:
            raise failure
        change = self._change(number, page, found, saved)
        if problem := transient_problem(change, page, trail, heeds_noindex=not self._start_is_noindex):
            raise transient_error(problem)
        if (target := self.frontier.moved(number, url)) != number:
            self._drop(number, Entry(before.url), "redirect")
            if target == NOT_A_PAGE or target in self.done or self._entry(target).path:
                return None
            number, change = target, self._change(target, page, found._replace(is_revision=False), None)
        change.entry.passed_over = self._was_deferred.get(number, {}) | passed_over
        return None if number in self.done else self._settle(number, change, found, page)

    async def _findings(self, page: Loaded, saved: str | None) -> Findings:
        # Indexing needs numpy, which a rerun that finds nothing changed should not have to import.
        from fetchwell.sites.crawling.findings import findings_in

        assert page.converted
        boilerplate = (
            frozenset() if saved in (None, page.converted.main.markdown) else self.review.boilerplate
        )
        return await findings_in(page, self._visit, self._options, saved, boilerplate)

    async def _follow_links(self, url: Url, found: Findings) -> dict[str, str]:
        """Gives the addresses that were first passed over on this page."""
        # A copy's links with a query lead to more copies.
        is_copy = found.signature.fingerprint in self.originals.fingerprints
        targets = [target for target in found.targets if not (is_copy and "?" in target)]
        nofollow = found.directives.nofollow and not (self._start_is_noindex or is_wiki_page_list(url))
        acting = {target for target in targets if nofollow or found.targets[target]}
        passed_over, count = self.frontier.passed_over, len(self.frontier.passed_over)
        await self.queues.add(targets, url, acting)
        return dict(islice(reversed(passed_over.items()), max(len(passed_over) - count, 0)))

    def _change(self, number: int, page: Loaded, found: Findings, saved: str | None) -> Change:
        assert page.converted
        url, main = self.frontier.urls[number], page.converted.main
        entry = self._state.entry_for(url, page)
        entry.fingerprint, entry.pieces = found.signature.fingerprint, found.chunks
        entry.canonical, entry.noindex = found.signature.canonical, found.directives.noindex
        notes = [*page.notes, *main.notes]
        before = self._state.entry(url)
        is_ours = bool(main.markdown.strip()) and self._state.is_only_read_differently(before, entry)
        return Change(before, entry, saved, main.markdown, found.is_revision or is_ours, is_ours, notes=notes)

    def _settle(self, number: int, change: Change, found: Findings, page: Loaded) -> CrawledPage | None:
        """Keeps the page, unless it turns out not to be one of the site's own."""
        assert page.converted
        entry, main, frontier = change.entry, page.converted.main, self.frontier
        url = reparse_url(entry.address)
        frontier.versions.note_language(url, main.metadata.get("language", ""))
        if not frontier.scope.wants(url):
            if change.before.path:
                self.queues.record()
                return self._pass_over(number, change.before, "excluded")
            return self._drop(number, entry, "excluded")
        if is_no_page(page.converted.whole, frontier.urls[number]) and not change.is_same:
            return self._drop(number, entry, "file", change)
        if number != START and frontier.versions.is_other(url) and not change.before.path:
            return self._drop(number, entry, "edition")
        if entry.noindex and not self._start_is_noindex:
            if change.saved is not None and not self._options.accept_changes:
                return self._pass_over(number, change.before, "noindex")
            return self._drop(number, entry, "noindex", change)
        if entry.fingerprint in self.originals.fingerprints:
            return self._drop(number, entry, "duplicate", change)
        rivals = frontier.numbers_of(self.originals.candidates_for(change)) - {number}
        if number not in self._was_deferred and not rivals <= self.done:
            return self._defer(number, entry)
        if original := self.originals.add(number, entry, found.signature.sketch.copy):
            return self._drop(number, replace(entry, fingerprint=original), "duplicate", change)
        self.done.add(number)
        return self._submit(change)

    def _submit(self, change: Change) -> CrawledPage | None:
        if not self.review.holds(change):
            self.queues.record()
        return self.review.submit(change)

    def _defer(self, number: int, entry: Entry) -> CrawledPage | None:
        self._was_deferred[number] = entry.passed_over
        self.queues.deferred.append(number)
        return None

    def _pass_over(self, number: int, entry: Entry, reason: str) -> CrawledPage | None:
        self.done.add(number)
        self._state.pass_over(entry, reason)
        return None

    def _drop(
        self, number: int, entry: Entry, reason: str, change: Change | None = None
    ) -> CrawledPage | None:
        """The address turned out not to be a page of its own. `change` has any text that it gave."""
        if number not in self.done:
            self.done.add(number)
            entry = replace(entry, state="skipped", reason=reason, pieces=[])
            before = self._entry(number)
            change = change or Change(before, entry, self._state.saved_text(before))
            self._submit(replace(change, entry=entry))
        return None

    def _skip(self, number: int, entry: Entry, skipped: SkippedError, trail: Trail) -> None:
        """A redirect led where the crawl does not go."""
        if not entry.path:
            self._drop(number, Entry(entry.url), skipped.reason)
        elif number == START and skipped.target:
            raise LeavesSiteError(skipped.target) from None
        elif trail.is_detour_from(entry.address):
            self._fail(number, entry, transient_error(TEMPORARY_REDIRECT), trail)
        elif skipped.reason in _CALLERS_REASONS:
            self._pass_over(number, entry, skipped.reason)
        else:
            if trail.last and (target := self.frontier.number_of(trail.last)) not in (NOT_A_PAGE, number):
                self.review.note_destination(self._entry(target))
            self._drop(number, Entry(entry.url), skipped.reason)

    def _fail(self, number: int, entry: Entry, error: FetchwellError, trail: Trail) -> None:
        if number == START and entry.path:
            raise error  # The site is down or has moved, so the other pages need not be asked.
        if (error.retry_after or error.status == 429) and number not in self._retried:
            self._retried.add(number)
            self.queues.unread.append(number)
            return
        self.done.add(number)
        was_known = entry.path or entry.state == "gone"
        if was_known and is_missing(error) and not trail.is_detour_from(entry.address):
            gone = Entry(entry.url, "gone")
            self._submit(Change(entry, gone, self._state.saved_text(entry), status=error.status))
        else:
            self.review.note_failure(entry, error)
