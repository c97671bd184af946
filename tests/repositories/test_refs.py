import random

import pytest

from fetchwell import FetchwellError
from fetchwell.repositories.refs import Wanted, ref_in, tag_for


def chosen(version, tags, names=(), is_installed=False):
    refs = {f"tags/{tag}": "c" for tag in tags.split()}
    return tag_for(Wanted(version, names, "" if names else "pump", is_installed), refs).name


@pytest.mark.parametrize(
    ("version", "tags", "expected"),
    [
        ("0.27", "0.27.2 0.27.10 0.270.0 0.28.0", "0.27.10"),
        ("v0.27.x", "v0.27.2 v0.27.3rc1", "v0.27.2"),
        ("0.27", "release-0.27.2 v0.27.1", "release-0.27.2"),
        ("0.27", "pump@0.27.2 valve@0.27.9", "pump@0.27.2"),
        ("2", "v2 v2.1.0 v20.0.0", "v2.1.0"),
        ("1.2.0", "v1.2 v1.2.1", "v1.2"),
        ("2.0.0rc1", "v2.0.0-rc.1 v2.0.0-rc.2 v2.0.0", "v2.0.0-rc.1"),
        ("2.0.0-beta", "v2.0.0-beta.9 v2.0.0-beta.10", "v2.0.0-beta.10"),
        ("4.12", "parent-4.11.0 parent-4.12.0", "parent-4.12.0"),
        ("8.5", "pump-8_5_0 pump-8_6_0", "pump-8_5_0"),
        ("16", "REL_16_1 REL_16_BETA1 REL_15_9", "REL_16_1"),
        ("1.21", "go1.21.3 go1.22.0 go1.21rc2", "go1.21.3"),
        ("5.6", "5.6.1.Final 5.6.2.CR1", "5.6.1.Final"),
        ("0.4", "0.4.0 ignore-0.4.20 1.0.0", "0.4.0"),
        ("valve@0.27", "v0.27.5 valve@0.27.1", "valve@0.27.1"),
        ("nightly", "nightly v1.0", "nightly"),
    ],
)
def test_a_version_picks_its_newest_tag(version, tags, expected):
    assert chosen(version, tags) == expected


def test_a_package_has_its_own_tag_first_and_its_exact_version():
    tags = "v1.2.0 v1.2.5 @acme/valve@1.2.0 @acme/valve@1.2.7 pump_core==1.2.0"
    assert chosen("1.2", tags, ("@acme/valve",), is_installed=True) == "@acme/valve@1.2.0"
    assert chosen("1.2.0+cpu", tags, ("Pump-Core",), is_installed=True) == "pump_core==1.2.0"
    assert chosen("1.2", tags, ("other",), is_installed=True) == "v1.2.0"
    with pytest.raises(FetchwellError):
        chosen("1.2.5", tags, ("@acme/valve",), is_installed=True)


@pytest.mark.parametrize("tags", ["v0.26.0 v0.28.0", "v0.27.0rc1", "valve@0.27.0 valve@0.27.1", ""])
def test_no_other_version_stands_in(tags):
    with pytest.raises(FetchwellError) as caught:
        chosen("0.27", tags)
    assert caught.value.code == "invalid_option" and all(tag in caught.value.message for tag in tags.split())


def test_whatever_the_tags_the_newest_release_of_that_version_is_chosen():
    chance = random.Random(0)
    for _ in range(200):
        versions = {tuple(chance.choices([0, 1, 2, 10, 11], k=3)) for _ in range(12)}
        prefix, asked = chance.choice(["", "v", "release-", "pump@"]), chance.choice(sorted(versions))[:2]
        tags = [f"{prefix}{a}.{b}.{c}" for a, b, c in versions]
        tags += ["{}{}.{}.99-rc.1".format(prefix, *asked), "valve@{}.{}.99".format(*asked)]
        newest = max(each for each in versions if each[:2] == asked)
        assert chosen("{}.{}".format(*asked), " ".join(tags)) == "{}{}.{}.{}".format(prefix, *newest)


def test_an_address_splits_at_the_longest_ref():
    refs = {"heads/main": "m", "heads/fix/seal": "s", "heads/v1": "b", "tags/v1": "t"}
    assert ref_in("fix/seal/docs/a", refs, "main", prefers_tag=False) == (
        ("fix/seal", "s", "branch"),
        "docs/a",
    )
    assert ref_in("v1", refs, "main", prefers_tag=True)[0].commit == "t"
    assert ref_in("HEAD/docs", refs, "main", prefers_tag=False) == (("main", "m", "branch"), "docs")
    assert ref_in("abcdef0", refs, "main", prefers_tag=False)[0].kind == "commit"
