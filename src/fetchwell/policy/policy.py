"""May this URL, at these addresses, be fetched? Decisions only: nothing here touches the network."""

from __future__ import annotations

from collections.abc import Iterable
from ipaddress import ip_address

from fetchwell.config.settings import Settings
from fetchwell.core.body import Hop
from fetchwell.core.download import Download
from fetchwell.core.errors import FetchwellError
from fetchwell.policy import addresses
from fetchwell.policy.credential_entries import parse_credentials
from fetchwell.policy.forges import repositories_held_in
from fetchwell.policy.permissions import Permissions
from fetchwell.policy.private import PrivateHosts
from fetchwell.policy.rules import Rules
from fetchwell.policy.urls import Url, reparse_url

_LOOPBACK = ("127.0.0.1", "::1")


class Policy:
    def __init__(self, settings: Settings) -> None:
        self.permissions = Permissions(settings)
        self._allow = Rules(settings.allow)
        self._private = PrivateHosts(settings.allow_private)
        self.credentials = parse_credentials(settings.credentials, self._private)

    @property
    def has_rules(self) -> bool:
        return bool(self._allow or self.permissions.deny or self.permissions.ask)

    @property
    def redirect_rules(self) -> list[list[str]]:
        """The rules that `follows` depends on."""
        return [self._allow.texts, self.permissions.ask.texts]

    def check_rules(self, url: Url, *, for_source: bool = False) -> None:
        """Allowing a page allows what its source asks for, but a deny rule holds for that too."""
        if rule := self.permissions.deny.restricting(url, as_written=for_source):
            raise _blocked(
                url, f"the deny rule {rule!r} matches it", "Only the operator can change that rule."
            )
        if for_source:
            return
        # A rule that allows part of a site has to let its robots.txt be read.
        if self._allow and not self._allow.permit(url, any_path=url.path + url.query == "/robots.txt"):
            raise _blocked(url, "no allow rule matches it", "The operator can add it to the allow setting.")

    def check_unfiltered(self, download: Download) -> None:
        """A diff or an archive may hold a file that is denied. Only a source can leave that out."""
        if not self.permissions.deny or download.source_validators or download.redirect_to:
            return
        for url in (held for hop in download.hops for held in repositories_held_in(reparse_url(hop.url))):
            if rule := self.permissions.deny.restricting_files_in(url):
                hint = "Read the forge's ordinary page for it, from which those files are left out."
                raise _blocked(url, f"it may hold files that the deny rule {rule!r} matches", hint)

    def may_include(self, page: Url, part: Url) -> bool:
        """Whether a source's content for a page may hold another page's, as a diff holds a file's."""
        return not self.permissions.deny.restricting(part) and self.follows(page, part, across_sites=True)

    def known_addresses(self, url: Url) -> tuple[str, ...]:
        """The addresses of a host that is not for DNS to answer; refuses a local name that has no way in."""
        if addresses.address_in(url.host):
            return (url.host,)
        if addresses.is_localhost(url.host):
            admitted = tuple(text for text in _LOOPBACK if self._private.admits(url, ip_address(text)))
            if not admitted:
                raise _private(url, "localhost is this machine")
            return admitted
        if addresses.is_local_name(url.host) and not (self._private.names(url) or self._private.has_networks):
            raise _private(url, "a host name with no dot belongs to a private network")
        return ()

    def check_hop(self, hop: Hop, *, after_public: bool) -> bool:
        """Judge a URL with what its host resolved to. Returns whether it is public."""
        url = reparse_url(hop.url)
        self.check_rules(url, for_source=hop.for_source)
        local_name = addresses.is_local_name(url.host)
        public = not local_name
        for address in map(ip_address, hop.addresses):
            kind = addresses.non_public_kind(address)
            if (kind or local_name) and not self._private.admits(url, address):
                raise _private(url, f"{address} is not a public address ({kind or 'local name'})")
            public = public and not kind
        if hop.relayed and (local_name or addresses.has_non_public_suffix(url.host)):
            if not self._private.names(url) and (public or not hop.addresses):
                raise _private(url, "its name is not public, and its address cannot be checked from here")
            public = False
        if not hop.addresses and self._private.names(url):
            public = False
        if after_public and not public:
            raise _blocked(url, "a public page may not lead to a private address", "Ask for it directly.")
        return public

    def check_hops(self, hops: Iterable[Hop], after_public: bool = False) -> None:
        """Judge the way that a stored page came."""
        for hop in hops:
            if not hop.was_requested:
                self.check_rules(reparse_url(hop.url))
            elif hop.for_source:  # Each of a source's requests starts from the page.
                self.check_hop(hop, after_public=after_public)
            else:
                after_public = self.check_hop(hop, after_public=after_public)

    def follows(self, source: Url, target: Url, *, across_sites: bool) -> bool:
        """Whether a redirect is followed, or handed back to the caller."""
        ask = self.permissions.ask
        if ask.restricting(target) not in (None, ask.restricting(source)):
            return False  # Nobody has approved the target.
        return across_sites or source.leads_within_site(target) or self._allow.permit(target)


def _blocked(url: Url, cause: str, hint: str) -> FetchwellError:
    return FetchwellError("blocked", f"The policy refuses {url.authority}: {cause}.", hint)


def _private(url: Url, cause: str) -> FetchwellError:
    return _blocked(
        url,
        cause,
        f"If it is meant to be read, the operator can set allow_private: --allow-private {url.authority}"
        f" or FETCHWELL_ALLOW_PRIVATE={url.authority}.",
    )
