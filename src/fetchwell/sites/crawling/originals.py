"""The texts that a crawl keeps, by which it knows a later page to be a copy. Pages go by their numbers."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from fetchwell.sites.crawling.manifest import Entry
from fetchwell.sites.crawling.state import Change
from fetchwell.sites.duplicates import CanonicalPages


class Originals:
    def __init__(self, remembered: Iterable[Entry]) -> None:
        self.fingerprints: set[str] = set()
        self._by_number: dict[int, str] = {}
        self._saved_urls = {entry.fingerprint: entry.url for entry in remembered if entry.path}
        self._canonical_pages = CanonicalPages()

    def add(self, number: int, entry: Entry, sketch: Callable[[], list[int]]) -> str | None:
        """Gives the fingerprint of the page that this one nearly copies, if any, and then does not add it."""
        address = entry.canonical or entry.address
        original = self._canonical_pages.original_of(number, address, entry.title, sketch)
        if original != number:
            return self._by_number[original]
        self._by_number[number] = entry.fingerprint
        self.fingerprints.add(entry.fingerprint)
        return None

    def candidates_for(self, change: Change) -> list[str]:
        """The addresses with a better claim to its text: where that is saved, and its canonical one."""
        addresses = [self._saved_urls.get(change.entry.fingerprint), change.entry.canonical]
        if change.before.reason == "duplicate":
            addresses.append(self._saved_urls.get(change.before.fingerprint))
        if change.destroys:  # Of two saved pages that have become the same, the plainer address stays.
            addresses.append(change.entry.url.partition("?")[0])
        return list(filter(None, addresses))
