"""Which addresses and names are not on the public internet.

The table is explicit because `is_global` passes multicast, fec0::/10 and more on some Pythons.
It follows IANA's special-purpose address registries.
"""

from __future__ import annotations

from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

Address = IPv4Address | IPv6Address

METADATA = "cloud metadata"
FAKE_IP_RANGE = ip_network("198.18.0.0/15")

_RANGES_BY_KIND = {
    METADATA: "169.254.169.254 169.254.170.2 169.254.170.23 169.254.0.23 100.100.100.200 168.63.129.16 "
    "192.0.0.192 fd00:ec2::254 fd00:ec2::23 fd20:ce::254",
    "unspecified": "0.0.0.0/8 ::/128",
    "loopback": "127.0.0.0/8 ::1/128",
    "private": "10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 fc00::/7 fec0::/10",
    "carrier-grade NAT": "100.64.0.0/10",
    "link-local": "169.254.0.0/16 fe80::/10",
    "multicast": "224.0.0.0/4 ff00::/8",
    "documentation": "192.0.2.0/24 198.51.100.0/24 203.0.113.0/24 2001:db8::/32 3fff::/20",
    "benchmarking": str(FAKE_IP_RANGE),
    "reserved": "192.0.0.0/24 192.88.99.0/24 240.0.0.0/4 2001::/23 ::/3 4000::/2 8000::/1",
}
_RANGES = [(ip_network(text), kind) for kind, texts in _RANGES_BY_KIND.items() for text in texts.split()]
_IPV4_IN_LAST_BITS = [ip_network(text) for text in ("::ffff:0:0/96", "::/96", "64:ff9b::/96")]

_NON_PUBLIC_SUFFIXES = frozenset(
    "alt arpa consul corp home internal intranet invalid lan local localdomain localhost private svc".split()  # noqa: SIM905
)


def address_in(host: str) -> Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None


@lru_cache(maxsize=1024)
def non_public_kind(address: Address) -> str | None:
    """Such as "loopback"; None for an address that is globally routable."""
    kinds = (kind for inner in _judged_as(address) for network, kind in _RANGES if inner in network)
    return next(kinds, None)


def _judged_as(address: Address) -> tuple[Address, ...]:
    """The IPv4 addresses that an IPv6 address wraps, else the address itself."""
    if isinstance(address, IPv4Address) or int(address) <= 1:
        return (address,)
    if any(address in network for network in _IPV4_IN_LAST_BITS):
        return (IPv4Address(address.packed[-4:]),)
    return (address.sixtofour,) if address.sixtofour else address.teredo or (address,)


def is_localhost(host: str) -> bool:
    return host.rpartition(".")[2] == "localhost"


def is_local_name(host: str) -> bool:
    return is_localhost(host) or ("." not in host and ":" not in host)


def has_non_public_suffix(host: str) -> bool:
    return host.rpartition(".")[2] in _NON_PUBLIC_SUFFIXES
