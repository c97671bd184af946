"""The frontier: the pages of a site that are known, each under a number, and the addresses passed over.

Every address that the site names ends up in one of the two, so a result can say all that it left unread.
"""

from __future__ import annotations

import asyncio
import hashlib
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence

from fetchwell.core.errors import FetchwellError, Note
from fetchwell.policy.urls import Url, parse_url
from fetchwell.sites.actions import address_acts
from fetchwell.sites.file_types import is_file, may_be_file
from fetchwell.sites.routes import as_path
from fetchwell.sites.scope import Scope, page_key
from fetchwell.sites.traps import Traps
from fetchwell.sites.versions import Versions

MOST_KNOWN = 60_000
NOT_A_PAGE = -1
_LINKS_PER_TURN = 1_000
"""After this many links, other work on the event loop gets a turn."""
_REASONS = {
    "robots": "that robots.txt forbids",
    "blocked": "that the operator's rules refuse",
    "approval": "that would need approval",
    "action": "that may act or are marked nofollow",
    "noindex": "marked noindex",
    "edition": "of other versions or languages",  # Manifests store these keys.
    "endless": "in calendars or other endless series",
    "excluded": "that include or exclude rule out",
    "outside": "outside the site's folder",
    "duplicate": "with the same text as another",
    "redirect": "that redirect to another page",
    "elsewhere": "that redirect out of the site",
    "file_name": "named as images, archives or other files",
    "file": "that hold no text",
    "gone": "that no longer exist",
    "too_many": "beyond the most that are kept track of",
}

Obstacle = Callable[[Url], str | None]
"""Gives the reason, if there is one, why a URL may not be requested."""


class Frontier:
    def __init__(self, scope: Scope, language: str, obstacle: Obstacle, most: int = MOST_KNOWN) -> None:
        self.scope = scope
        self.urls: list[Url] = []
        self.versions = Versions(scope, language)
        self.skipped: Counter[str] = Counter()
        """How many of the numbered pages turned out not to be pages of their own, by reason."""
        self.passed_over: dict[str, str] = {}
        """Why each other address was given no number, by its `address_hash`."""
        self._obstacle = obstacle
        self._most = most
        self._traps = Traps()
        self._by_key: dict[str, int] = {}
        self._by_target: dict[str, int] = {}
        """Most links are to pages that were seen before, and this spares parsing them."""

    def __len__(self) -> int:
        return len(self.urls)

    def add_start(self, url: Url) -> int:
        """A start is read whatever its name and the globs say, as it leads to the rest."""
        if (number := self.number_of(url)) == NOT_A_PAGE:
            self.versions.keep(url)
            number = self._append(url, page_key(url))
        return number

    def number_of(self, url: Url) -> int:
        return self._by_key.get(page_key(url), NOT_A_PAGE)

    def moved(self, number: int, url: Url) -> int:
        """Note where a page's redirects ended. Gives the number that this address had first."""
        return self._by_key.setdefault(page_key(url), number)

    async def add(
        self, targets: Sequence[str], source: Url | None = None, *, acting: Collection[str] = ()
    ) -> list[int]:
        """The number of each target, or NOT_A_PAGE. New pages get the next numbers.

        The targets in `acting` are links that must not be followed. Another link may still lead there.
        """
        numbers = {target: self._by_target.get(target) for target in targets}
        urls: dict[str, Url] = {}
        for count, target in enumerate([target for target, number in numbers.items() if number is None], 1):
            if url := self._on_host(target):
                urls[target] = url
            else:
                self._by_target[target] = NOT_A_PAGE
            if count % _LINKS_PER_TURN == 0:
                await asyncio.sleep(0)
        self.versions.note_addresses(url for url in urls.values() if self.scope.holds(url))
        if len(self._by_target) > 2 * self._most:
            self._by_target.clear()
        for count, (target, url) in enumerate(urls.items(), 1):
            if target not in acting:
                numbers[target] = self._by_target[target] = self._number(url, source)
            elif page_key(url) not in self._by_key:
                self._pass_over(page_key(url), "file_name" if is_file(url) else "action")
            if count % _LINKS_PER_TURN == 0:
                await asyncio.sleep(0)
        return [NOT_A_PAGE if (found := numbers[target]) is None else found for target in targets]

    def numbers_of(self, targets: Iterable[str]) -> set[int]:
        """The numbers of those targets that are known already."""
        return {self.number_of(url) for target in targets if (url := self._on_host(target))} - {NOT_A_PAGE}

    def notes(self, passed_over_earlier: dict[str, str] | None = None) -> list[Note]:
        """A crawl gives what it passed over on the pages that it did not download again."""
        reasons = self.passed_over
        if passed_over_earlier:
            numbered = {address_hash(key) for key, number in self._by_key.items() if number != NOT_A_PAGE}
            reasons = {key: why for key, why in passed_over_earlier.items() if key not in numbered} | reasons
        totals = self.skipped + Counter(reasons.values())
        counts = [f"{totals[key]:,} {words}" for key, words in _REASONS.items() if totals[key]]
        return [Note("pages_skipped", f"Pages passed over: {', '.join(counts)}.")] if counts else []

    def _on_host(self, target: str) -> Url | None:
        try:
            return self.scope.address_of(parse_url(target))
        except FetchwellError:
            return None

    def _number(self, url: Url, source: Url | None) -> int:
        key = page_key(url)
        if (number := self._by_key.get(key)) is not None:
            return number
        if reason := self._reason_to_skip(url, source):
            if self._pass_over(key, reason):
                self._by_key[key] = NOT_A_PAGE
            return NOT_A_PAGE
        return self._append(url, key)

    def _append(self, url: Url, key: str) -> int:
        self.passed_over.pop(address_hash(key), None)
        self._by_key[key] = len(self.urls)
        self.urls.append(url)
        return len(self.urls) - 1

    def _pass_over(self, key: str, reason: str) -> bool:
        """False where there is no room to remember the address, which is then only counted."""
        if has_room := len(self.passed_over) < 2 * self._most:
            self.passed_over[address_hash(key)] = reason
        else:
            self.skipped[reason] += 1
        return has_room

    def _reason_to_skip(self, url: Url, source: Url | None) -> str | None:
        if not self.scope.holds(url):
            return "outside"
        place = as_path(url)
        # A `.json` beside a `.html` of the same name is that page as data.
        if is_file(url) or (may_be_file(url) and f"{url.path.rpartition('.')[0]}.html" in self._by_key):
            return "file_name"
        if address_acts(place):
            return "action"
        if not self.scope.wants(url):
            return "excluded"
        if self.versions.is_other(url):
            return "edition"
        if len(self.urls) >= self._most:
            return "too_many"
        return "endless" if self._traps.is_endless(place, source and as_path(source)) else self._obstacle(url)


def address_hash(key: str) -> str:
    """A crawl's manifest keeps this and not the address, which may hold a token."""
    return hashlib.blake2s(key.encode(errors="replace"), digest_size=6).hexdigest()
