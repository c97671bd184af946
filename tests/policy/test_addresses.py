"""Private and metadata addresses meet only the pure policy, never a socket."""

import random
from ipaddress import IPv4Address, IPv6Address, ip_network

import pytest

from fetchwell import FetchwellError, Settings
from fetchwell.core.body import Hop
from fetchwell.policy.policy import Policy
from fetchwell.policy.urls import parse_url
from tests.rig.systems import ON_WINDOWS

PUBLIC = "93.184.216.34"
NON_PUBLIC = """0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24
192.0.2.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/4 240.0.0.0/4
168.63.129.16/32 ::/127 64:ff9b:1::/48 100::/64 2001:2::/48 2001:db8::/32 3fff::/20 5f00::/16 fc00::/7
fe80::/10 fec0::/10 ff00::/8"""
NETWORKS = [ip_network(text) for text in NON_PUBLIC.split()]


def verdict(url, answer=(), *, relayed=False, after_public=False, **settings):
    policy = Policy(Settings(**settings))
    try:
        parsed = parse_url(url)
        hop = Hop(str(parsed), policy.known_addresses(parsed) or tuple(answer), relayed)
        return "public" if policy.check_hop(hop, after_public=after_public) else "private"
    except FetchwellError as error:
        return error.code


def spellings(address):
    number, octets = int(address), list(address.packed)
    yield from (str(address), f"{address}.", str(number), hex(number), f"0{number:o}")
    yield ".".join(f"0{octet:o}" for octet in octets)
    yield ".".join(f"0X{octet:02X}" for octet in octets)
    yield f"{octets[0]}.{number & 0xFFFFFF}"
    yield f"{octets[0]}.{octets[1]}.{number & 0xFFFF}"
    yield "".join(f"%{ord(character):x}" for character in str(address))
    yield str(address).translate({ord("0") + n: 0xFF10 + n for n in range(10)} | {ord("."): "。"})
    yield from (f"[::ffff:{address}]", f"[::{address}]", f"[64:ff9b::{address}]")
    yield f"[{IPv6Address(0x2002 << 112 | number << 80 | 1)}]"
    yield f"[{IPv6Address(0x2001 << 112 | int(IPv4Address(PUBLIC)) << 64 | number ^ 0xFFFFFFFF)}]"


@pytest.mark.parametrize("network", NETWORKS, ids=str)
def test_no_spelling_of_a_non_public_address_passes(network):
    chance = random.Random(str(network))
    for address in [
        network[0],
        network[-1],
        *(network[chance.randrange(network.num_addresses)] for _ in range(8)),
    ]:
        hosts = (
            spellings(address) if address.version == 4 else [f"[{address}]", f"[{address.exploded.upper()}]"]
        )
        # To Windows's parser, the highest address is also the sign of a malformed one.
        is_ambiguous = ON_WINDOWS and str(address) == "255.255.255.255"
        refusals = {"blocked", "invalid_url"} if is_ambiguous else {"blocked"}
        for host in hosts:
            assert verdict(f"http://{host}/") in refusals, host
        assert verdict("http://example.com/", [PUBLIC, str(address)]) == "blocked"


@pytest.mark.parametrize(
    "address",
    [
        PUBLIC,
        "9.255.255.255",
        "11.0.0.0",
        "100.63.255.255",
        "100.128.0.0",
        "172.15.255.255",
        "172.32.0.0",
        "198.20.0.0",
    ],
)
def test_addresses_just_outside_the_ranges_pass_in_every_spelling(address):
    assert {verdict(f"http://{host}/") for host in spellings(IPv4Address(address))} == {"public"}


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST.", "app.localhost", "intranet"])
def test_local_names_are_refused_before_dns(host):
    with pytest.raises(FetchwellError) as caught:
        Policy(Settings()).known_addresses(parse_url(f"http://{host}:81/"))
    assert caught.value.code == "blocked"
    assert f"--allow-private {host.lower().rstrip('.')}:81" in caught.value.hint


@pytest.mark.parametrize(
    ("entry", "url", "answer", "expected"),
    [
        ("10.0.0.0/8", "http://10.1.2.3/", (), "private"),
        ("10.0.0.0/8", "http://192.168.0.1/", (), "blocked"),
        ("10.0.0.0/8", "http://wiki/", ["10.0.0.1"], "private"),
        ("10.0.0.0/8", "http://wiki/", [PUBLIC], "blocked"),
        ("10.0.0.1:81", "http://10.0.0.1:81/", (), "private"),
        ("10.0.0.1:81", "http://10.0.0.1:82/", (), "blocked"),
        ("[::1]:81", "http://[::1]:81/", (), "private"),
        ("::1", "http://localhost/", (), "private"),
        ("Wiki.Corp", "http://wiki.corp/", ["10.0.0.1"], "private"),
        ("wiki.corp", "http://other.corp/", ["10.0.0.1"], "blocked"),
        ("*.corp", "http://other.corp/", ["10.0.0.1"], "private"),
        ("0.0.0.0/0", "http://169.254.169.254/", (), "blocked"),
        ("100.64.0.0/10", "http://100.100.100.200/", (), "blocked"),
        ("wiki.corp", "http://wiki.corp/", ["169.254.169.254"], "blocked"),
        ("169.254.169.254", "http://169.254.169.254/", (), "private"),
    ],
)
def test_allow_private(entry, url, answer, expected):
    assert verdict(url, answer, allow_private=[entry]) == expected


def test_a_public_page_may_not_lead_to_an_allowed_private_address():
    assert verdict("http://10.0.0.1/", after_public=True, allow_private=["10.0.0.0/8"]) == "blocked"
    assert verdict("http://w.corp/", relayed=True, after_public=True, allow_private=["w.corp"]) == "blocked"


@pytest.mark.parametrize("host", ["metadata.google.internal", "printer.local", "wiki.corp", "nas.home.arpa"])
def test_non_public_suffixes_are_refused_where_the_address_is_out_of_sight(host):
    assert verdict(f"http://{host}/", relayed=True) == "blocked"
    assert verdict(f"http://{host}/", [PUBLIC], relayed=True) == "blocked"
    assert verdict(f"http://{host}/", relayed=True, allow_private=[host]) == "private"


def test_a_dotless_name_that_only_a_proxy_resolves_is_not_opened_by_a_range():
    assert verdict("http://wiki/", relayed=True, allow_private=["10.0.0.0/8"]) == "blocked"


def test_the_fake_ip_range_is_never_a_literal():
    assert verdict("http://198.18.0.5/", relayed=True) == "blocked"


@pytest.mark.parametrize("entry", ["http://wiki.corp/", "10.0.0.0/33", "a b", "wiki:port"])
def test_a_malformed_entry_is_named(entry):
    with pytest.raises(FetchwellError, match=entry):
        Policy(Settings(allow_private=[entry]))
