import random

import pytest

from fetchwell import FetchwellError
from fetchwell.policy.urls import parse_url, reparse_url


@pytest.mark.parametrize(
    ("typed", "requested"),
    [
        ("  <https://example.com/a>\n", "https://example.com/a"),
        ("example.com", "http://example.com/"),
        ("example.com:8080/a?B=c", "http://example.com:8080/a?B=c"),
        ("example.com:443", "https://example.com/"),
        ("HTTPS://EXAMPLE.Com.:443/Path", "https://example.com/Path"),
        ("https://bücher.example/ä b?q=é f", "https://xn--bcher-kva.example/%C3%A4%20b?q=%C3%A9%20f"),
        ("https://example.com/a%20b/../c/%2e%2E/d/.", "https://example.com/d/"),
        ("https://example.com\\@other.example/", "https://example.com/@other.example/"),
        ("https://example.com/a\r\nHost: b", "https://example.com/aHost:%20b"),
        ("http://[2606:4700:0::1]:81", "http://[2606:4700::1]:81/"),
        ("http://0x8.8.2056/#x", "http://8.8.8.8/"),
    ],
)
def test_urls_as_people_type_them(typed, requested):
    assert str(parse_url(typed)) == requested


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("https://example.com/".ljust(2001, "a"), "2,001 characters"),
        ("https://ann:hunter2@example.com/", "credentials"),
        ("file:///etc/hostname", "file:"),
        ("javascript:alert(1)", "javascript:"),
        ("", "no host"),
        ("https://exa mple.com", "malformed"),
        ("https://example.com:99999", "port"),
        ("http://[fe80::1%25eth0]/", "malformed"),
        ("http://1.2.3.4.5/", "malformed"),
        ("https://example.com/\ud800", "Unicode"),
        (None, "not text"),
    ],
)
def test_each_refusal_has_its_own_cause(typed, cause):
    with pytest.raises(FetchwellError, match=cause) as caught:
        parse_url(typed)
    assert caught.value.code == "invalid_url" and "hunter2" not in caught.value.message


def test_the_longest_url_passes():
    assert parse_url("https://example.com/".ljust(2000, "a")).host == "example.com"


@pytest.mark.parametrize(
    ("source", "target", "within"),
    [
        ("https://example.com/", "https://www.example.com/a", True),
        ("http://www.example.com/", "https://example.com/", True),
        ("https://example.com/", "http://example.com/", False),
        ("https://example.com/", "https://example.com:8443/", False),
        ("https://example.com/", "https://docs.example.com/", False),
    ],
)
def test_what_counts_as_one_site(source, target, within):
    assert parse_url(source).leads_within_site(parse_url(target)) is within


def test_any_text_is_refused_or_parses_to_a_stable_printable_url():
    chance = random.Random(1)
    pieces = [
        *"/\\:@?#%.[]<> \t\n\0-ß。",
        "http://",
        "https:",
        "a",
        "example.com",
        "0x7f",
        "1",
        "%2e",
        "::",
        "80",
    ]
    parsed = 0
    for _ in range(20_000):
        try:
            url = parse_url("".join(chance.choices(pieces, k=chance.randint(1, 9))))
        except FetchwellError:
            continue
        parsed += 1
        assert reparse_url(str(url)) == url._replace(fragment="")
        assert str(url).isascii() and str(url).isprintable() and " " not in str(url)
    assert parsed > 1000


@pytest.mark.parametrize("text", ["/docs.example.com/a", "./a.html", "../a.html", "#usage", "?page=2"])
def test_a_relative_target_never_passes_for_a_host(text):
    with pytest.raises(FetchwellError, match="relative") as caught:
        parse_url(text)
    assert caught.value.code == "invalid_url" and "Join" in caught.value.hint
