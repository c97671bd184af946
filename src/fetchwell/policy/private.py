"""The operator's `allow_private` entries: the only way to a non-public address."""

from __future__ import annotations

from collections.abc import Iterable
from fnmatch import fnmatchcase
from ipaddress import IPv4Network, IPv6Network, ip_network

from fetchwell.core.errors import FetchwellError
from fetchwell.policy.addresses import METADATA, Address, address_in, is_localhost, non_public_kind
from fetchwell.policy.rules import host_pattern
from fetchwell.policy.urls import Url, split_authority


class PrivateHosts:
    def __init__(self, entries: Iterable[str]) -> None:
        self._names: list[tuple[str, int | None]] = []
        self._networks: list[tuple[IPv4Network | IPv6Network, int | None]] = []
        for entry in entries:
            try:
                self._add(entry)
            except (ValueError, FetchwellError):
                raise FetchwellError(
                    "invalid_option",
                    f"The allow_private entry {entry!r} is not a host, host:port or CIDR range.",
                    "Write it like wiki.corp, 127.0.0.1:8000 or 10.0.0.0/8.",
                ) from None

    def _add(self, entry: str) -> None:
        if "/" in entry or address_in(entry):
            self._networks.append((ip_network(entry, strict=False), None))
            return
        host, port = split_authority(entry)
        host = host_pattern(host)
        if address_in(host):
            self._networks.append((ip_network(host), port))
        else:
            self._names.append((host, port))

    @property
    def has_networks(self) -> bool:
        return bool(self._networks)

    def names(self, url: Url) -> bool:
        return any(fnmatchcase(url.host, name) and port in (None, url.port) for name, port in self._names)

    def names_host_of(self, url: Url) -> bool:
        """By its name, or by its address if the URL has one in place of a name."""
        address = address_in("127.0.0.1" if is_localhost(url.host) else url.host)
        return self.names(url) or bool(address and non_public_kind(address) and self.admits(url, address))

    def admits(self, url: Url, address: Address) -> bool:
        networks = [net for net, port in self._networks if address in net and port in (None, url.port)]
        if non_public_kind(address) == METADATA:
            # These hand out credentials, so neither a wide range nor a name opens them by accident.
            return any(network.num_addresses == 1 for network in networks)
        return bool(networks) or self.names(url)
