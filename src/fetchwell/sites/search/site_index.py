"""The index of a site: the pages that its start page leads to, their anchor text, and the words of each.

It outlives a question, so that the next one need not go through the cache again. It is only ever found
by its start URL, and holds only pages that were reached from there. So it cannot show a caller a page
that somebody else's secret link led to.
"""

from __future__ import annotations

import re
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from fetchwell.core.download import Download
from fetchwell.core.errors import FetchwellError, Note
from fetchwell.core.markup import clip
from fetchwell.core.site_results import SitePage
from fetchwell.policy.urls import Url
from fetchwell.sites.actions import is_wiki_page_list
from fetchwell.sites.discovery.links import Mention
from fetchwell.sites.discovery.search_indexes import Inventory
from fetchwell.sites.duplicates import CanonicalPages
from fetchwell.sites.failures import is_missing, kept_for_later
from fetchwell.sites.frontier import NOT_A_PAGE, Frontier, Obstacle
from fetchwell.sites.profiles import Profile
from fetchwell.sites.routes import as_path, page_read
from fetchwell.sites.search.anchor_text import AnchorTexts
from fetchwell.sites.search.url_prior import COPY, url_prior_of
from fetchwell.sites.start_page import StartPage
from fetchwell.view.query.index import PageIndex

_TITLE_CHARS = 100
_MOST_LINK_TEXTS = 150_000
_ENOUGH_BESIDE_COPY = 10
_MISSES_OF_A_DEAD_SERIES = 3
_NUMBERS = re.compile(r"\d+")
_BYTES_A_PAGE = 900
_BYTES_A_LINK_TEXT = 80
_NO_TITLE = re.compile(r"\W*(next|prev|previous|up|home|top|here|more|read more|back|\d*)\W*", re.IGNORECASE)


class ReadPage(NamedTuple):
    download: Download
    """Without its content."""
    words: PageIndex
    checksum: int
    """Of the Markdown that `words` was made from."""
    listing_share: float


class SiteIndex:
    """Pages go by their numbers in `frontier`, which are also their positions in every list here."""

    def __init__(self, start_page: StartPage, obstacle: Obstacle) -> None:
        self.made_at = time.monotonic()
        self.scope, self.generator = start_page.scope, start_page.generator
        self.frontier = Frontier(start_page.scope, start_page.language, obstacle)
        self.titles: list[str] = []
        self.depths: list[int] = []
        self.link_counts: list[int] = []
        self.url_priors: list[float] = []
        """How worth reading each page is, whatever the question."""
        self.read: dict[int, ReadPage] = {}
        self.failed: dict[int, FetchwellError] = {}
        self.dismissed: set[int] = set()
        """Duplicates, files and redirects, which turned out not to be pages of their own."""
        self.link_texts = self.entry_texts = AnchorTexts()
        self.new_link_texts: list[tuple[int, str | bytes]] = []
        """Those not yet in `link_texts`, each as text or as the packed terms that a profile has of it."""
        self.indexed: set[int] = set()
        """The pages whose whole text is in `entry_texts`."""
        self.inventory: Inventory | None = None
        self.steps_done: set[str] = set()
        self.index_notes: list[Note] = []
        self._seen_link_texts: set[int] = set()
        self._fingerprints: dict[str, int] = {}
        self._canonical_pages = CanonicalPages()
        self._start_is_noindex = False
        self._other_versions = 0
        self._read_bytes = 0
        self.frontier.add_start(start_page.url)
        self._grow(0)

    @property
    def nbytes(self) -> int:
        link_texts = (
            self.link_texts.nbytes + self.entry_texts.nbytes + _BYTES_A_LINK_TEXT * len(self._seen_link_texts)
        )
        return self._read_bytes + link_texts + _BYTES_A_PAGE * len(self.titles)

    @property
    def page_count(self) -> int:
        return len(self.titles) - len(self.dismissed | self.missing())

    def missing(self) -> set[int]:
        return {number for number, error in self.failed.items() if is_missing(error)}

    def fail(self, number: int, error: FetchwellError) -> None:
        self.read.pop(number, None)
        self.failed[number] = kept_for_later(error)

    def unread(self) -> list[int]:
        done = self.read.keys() | self.failed.keys() | self.dismissed
        return [number for number in range(len(self.titles)) if number not in done]

    def worth_requesting(self) -> list[int]:
        """The unread pages, except a one-page copy of the site, and numbered series that keep giving 404."""
        numbers = self.unread()
        if len(self.read) > _ENOUGH_BESIDE_COPY:
            numbers = [number for number in numbers if self.url_priors[number] > COPY]
        misses = Counter(self._shape(number) for number in self.missing())
        if dead := {shape for shape, count in misses.items() if count >= _MISSES_OF_A_DEAD_SERIES}:
            dead -= set(map(self._shape, self.read))
        return [number for number in numbers if self._shape(number) not in dead] if dead else numbers

    def _shape(self, number: int) -> str:
        return _NUMBERS.sub("0", as_path(self.frontier.urls[number]).path)

    def url_of(self, number: int) -> Url:
        read = self.read.get(number)
        return page_read(read.download) if read else self.frontier.urls[number]

    def page(self, number: int) -> SitePage:
        return SitePage(self.url_of(number).with_fragment, self.titles[number])

    def dismiss(self, number: int, reason: str) -> None:
        self.read.pop(number, None)
        if number not in self.dismissed:
            self.frontier.skipped[reason] += 1
        self.dismissed.add(number)

    async def add_read(self, number: int, download: Download, profile: Profile) -> int:
        """Gives the number under which the page was filed, which a redirect can change."""
        url, mentions = page_read(download), profile.mentions
        self.failed.pop(number, None)
        if (target := self.frontier.moved(number, url)) != number:
            self.dismiss(number, "redirect")
            if (
                target == NOT_A_PAGE
                or target in self.read
                or target in self.dismissed
                or target >= len(self.titles)
            ):
                return number
            number = target
        if before := self.read.get(
            number
        ):  # The page has changed, so its old text no longer marks a duplicate.
            self._fingerprints = {key: each for key, each in self._fingerprints.items() if each != number}
            self._read_bytes -= before.words.nbytes
        if number == 0:
            self._start_is_noindex = profile.directives.noindex
        self.frontier.versions.note_language(url, profile.language)
        if profile.directives.noindex and not self._start_is_noindex:
            self.dismiss(number, "noindex")
            if profile.directives.nofollow and not is_wiki_page_list(url):
                mentions = [Mention(mention.target, acts=True) for mention in mentions]
        elif self._is_copy(number, url, profile):
            self.dismiss(number, "duplicate")
            mentions = [mention for mention in mentions if "?" not in mention.target]
        elif number == 0 and not self.scope.wants(url):
            self.dismiss(number, "excluded")
        else:
            self._fingerprints[profile.signature.fingerprint] = number
            self._read_bytes += profile.words.nbytes
            self.read[number] = ReadPage(
                download.without_content(), profile.words, profile.checksum, profile.listing_share
            )
            self.titles[number] = _title(profile.title) or self.titles[number]
        terms = dict(zip(profile.mentions, profile.link_words.terms_by_chunk(), strict=True))
        await self.add_mentions(mentions, number, terms)
        return number

    def add_start(self, url: Url) -> None:
        """Adds a page that its name would otherwise rule out, and has it read first."""
        number = self.frontier.add_start(url)
        self._grow(0)
        self.url_priors[number] = max(self.url_priors)

    def _is_copy(self, number: int, url: Url, profile: Profile) -> bool:
        """A page at its canonical address takes the place of a copy that was read before it."""
        fingerprint, canonical, sketch = profile.signature
        twin = self._fingerprints.get(fingerprint, number)
        address = canonical or url.with_fragment
        similar = self._canonical_pages.original_of(number, address, profile.title, sketch.copy)
        if similar != number and similar in self.read and not canonical:
            self.dismiss(similar, "duplicate")
            self._canonical_pages.make_original(number, address, profile.title, sketch.copy)
        return any(other != number and other in self.read for other in (twin, similar))

    def _dismiss_other_versions(self) -> None:
        """Pages can be known, or even read, before their folder is seen to be another version."""
        versions = self.frontier.versions
        if len(versions.others) > self._other_versions:
            self._other_versions = len(versions.others)
            for number in range(1, len(self.titles)):
                if versions.is_other(self.frontier.urls[number]):
                    self.dismiss(number, "edition")

    async def add_mentions(
        self,
        mentions: Sequence[Mention],
        source: int | None = None,
        terms: Mapping[Mention, bytes] | None = None,
    ) -> list[int]:
        """`source` is the page that has these links. Without one, they are from an index.

        `terms` has the packed terms of their texts, where those are known already.
        """
        origin = None if source is None else self.frontier.urls[source]
        acting = {each.target for each in mentions if each.acts} - {
            each.target for each in mentions if not each.acts
        }
        numbers = await self.frontier.add([mention.target for mention in mentions], origin, acting=acting)
        depth = 1 if source is None else self.depths[source] + 1
        self._grow(depth)
        self._dismiss_other_versions()
        for number in set(numbers) - {NOT_A_PAGE}:
            self.link_counts[number] += 1
            self.depths[number] = min(self.depths[number], depth)
        for number, mention in zip(numbers, mentions, strict=True):
            if number != NOT_A_PAGE and number != source and not mention.acts and any(mention[1:]):
                self._add_link_text(number, mention, terms[mention] if terms else mention.text)
        return numbers

    def _add_link_text(self, number: int, mention: Mention, text: str | bytes) -> None:
        # A menu says the same on every page, and counts once.
        if (key := hash((number, *mention[1:]))) in self._seen_link_texts or len(
            self._seen_link_texts
        ) > _MOST_LINK_TEXTS:
            return
        self._seen_link_texts.add(key)
        self.new_link_texts.append((number, text))
        if not (self.titles[number] or mention.anchor or _NO_TITLE.fullmatch(mention.label)):
            self.titles[number] = _title(mention.label)
            self.url_priors[number] = url_prior_of(self.frontier.urls[number], self.scope, mention.label)

    def _grow(self, depth: int) -> None:
        for number in range(len(self.titles), len(self.frontier)):
            url = as_path(self.frontier.urls[number])
            self.titles.append("")
            self.depths.append(depth)
            self.link_counts.append(0)
            self.url_priors.append(url_prior_of(url, self.scope, ""))
            words = unquote(url.path[len(self.scope.root.path) :].removesuffix(".html") + url.query)
            self.new_link_texts.append((number, words))


def _title(text: str) -> str:
    return clip(" ".join(text.encode(errors="replace").decode().split()), _TITLE_CHARS)
