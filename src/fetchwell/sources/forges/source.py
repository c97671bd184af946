"""Which pages belong to a forge: those of its well-known hosts, of the `forges` setting, and by markup."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextvars import ContextVar
from importlib import import_module
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from fetchwell.core.body import Body
from fetchwell.core.document import Document
from fetchwell.policy.forges import configured_forges
from fetchwell.policy.urls import Url, reparse_url
from fetchwell.sources.source import Content, Setup, Source

if TYPE_CHECKING:
    from fetchwell.sources.forges.forge import Address, Forge
    from fetchwell.sources.reading import Reading

_MARKUP_BYTES = 200_000
_REMEMBERED_SECONDS = 86_400

WITH_FILES = ("repository", "folder", "file", "folder or file")
"""The kinds of address that stand for a repository's files."""

watched_start: ContextVar[Url | None] = ContextVar("watched_start", default=None)
"""The start of the site that is being read. If markup shows it to be a repository, the read is given up."""


class ForgePage(NamedTuple):
    source: ForgeSource
    address: Address
    is_by_markup: bool


class IsRepositoryError(Exception):
    """The site at `watched_start` is better read from its files."""

    def __init__(self, page: ForgePage) -> None:
        self.page = page


class ForgeSource(Source):
    may_be_missing = "comments, reviews, or parts of a file or diff"

    forge_class: ClassVar[str]
    """The name of its `Forge`, which is in the file of that name."""
    kinds: ClassVar[tuple[str, ...]]
    """Its names in the `forges` setting."""
    hosts: ClassVar[Mapping[str, str]]
    """The front page that each well-known host belongs to."""
    markup: ClassVar[bytes]
    """A pattern that all its pages have. The group is the path that the forge lives under."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._bases = [base for kind, base in configured_forges(setup.settings.forges) if kind in self.kinds]
        self._pauses: dict[str, float] = {}

    def forge(self) -> type[Forge]:
        """Imports it, which a read of any other site never has to."""
        module = import_module(f"fetchwell.sources.forges.{self.forge_class.lower()}")
        forge: type[Forge] = getattr(module, self.forge_class)
        return forge

    def forge_for(self, address: Address, reading: Reading) -> Forge:
        from fetchwell.sources.api import Api

        return self.forge()(address, Api(reading, self._pauses))

    def base_fact(self, url: Url) -> str:
        """The name under which a reading remembers the forge that a page's markup showed."""
        return f"{self.forge_class} base of {url}"

    def takes_address(self, url: Url) -> bool:
        address = self.address_of(url)
        return address is not None and address.kind != "other"

    def takes_page(self, page: Body, document: Document | None) -> bool:
        # A sign-in page stands for the page that was asked for, so the page's own address says nothing.
        return self._named_base(reparse_url(page.url)) is None and self._path_in(page) is not None

    def gives_file(self, url: Url) -> bool | None:
        address = self.address_of(url)
        return True if address and address.kind == "file" else None

    def address_of(self, url: Url, page: Body | None = None) -> Address | None:
        base = self._named_base(url)
        if page and (path := self._path_in(page)) is not None and url.path.startswith(f"{path}/"):
            base = f"{url.scheme}://{url.authority}{path}"
        return self.forge().address_of(base, url) if base else None

    async def read(self, reading: Reading) -> Content | Url | None:
        from fetchwell.sources.forges.reader import read_page

        address = self.address_of(reading.url, reading.page)
        if address is None:
            return None
        if reading.page and address.kind in WITH_FILES:
            # A later read may find the page in the cache, and so never see its markup.
            await reading.remember(self.base_fact(reading.url), address.base.encode(), _REMEMBERED_SECONDS)
            start = watched_start.get()
            if start and (asked := self.address_of(start, reading.page)) and asked.kind in WITH_FILES:
                raise IsRepositoryError(ForgePage(self, address, is_by_markup=True))
        outcome = await read_page(self.forge_for(address, reading))
        if (
            isinstance(outcome, Content)
            and reading.url.scheme == "http"
            and address.base.startswith("https:")
        ):
            return outcome._replace(moved_to=reading.url._replace(scheme="https", port=443))
        return outcome

    def _named_base(self, url: Url) -> str | None:
        if url.host in self.hosts and url.port in (80, 443):
            return self.hosts[url.host]
        named = (base for base in self._bases if (base.host, base.port) == (url.host, url.port))
        return next((str(base).rstrip("/") for base in named if url.path.startswith(base.path)), None)

    def _path_in(self, page: Body) -> str | None:
        found = re.search(self.markup, page.content[:_MARKUP_BYTES])
        return found[1].decode().replace("\\/", "/").rstrip("/") if found else None


class GitHubSource(ForgeSource):
    name = "GitHub's API and raw files"
    forge_class = "GitHub"
    kinds = ("github",)
    hosts = dict.fromkeys(("github.com", "www.github.com", "gist.github.com"), "https://github.com")
    markup = rb'<meta name="expected-hostname" content="(?!(?:gist\.)?github\.com")[\w.-]+"()'


class GitLabSource(ForgeSource):
    name = "GitLab's API"
    forge_class = "GitLab"
    kinds = ("gitlab",)
    hosts = dict.fromkeys(("gitlab.com", "www.gitlab.com"), "https://gitlab.com")
    markup = rb'gon\.relative_url_root="([\w\\/.-]*)";'


class GiteaSource(ForgeSource):
    name = "the API of Gitea or Forgejo"
    forge_class = "Gitea"
    kinds = ("gitea", "forgejo")
    hosts = {host: f"https://{host}" for host in ("codeberg.org", "gitea.com")}  # noqa: RUF012
    markup = rb"""window\.config = \{\s*appUrl: ['"][^'"]*['"],\s*appSubUrl: ['"]([\w\\/.-]*)['"]"""
