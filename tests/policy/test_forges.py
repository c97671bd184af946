import pytest

from fetchwell import Client, FetchwellError, Settings
from fetchwell.policy.forges import repositories_held_in
from fetchwell.policy.policy import Policy
from fetchwell.policy.urls import parse_url

SECRET = "github.com/o/r/blob/main/secret/*"


def is_denied(rule, address):
    deny, url = Policy(Settings(deny=[rule])).permissions.deny, parse_url(f"https://{address}")
    return bool(deny.restricting(url) or any(map(deny.restricting_files_in, repositories_held_in(url))))


@pytest.mark.parametrize(
    "rule", ["github.com/o/r", "github.com/O/R/*", "github.com/o/*", SECRET, "github.com/*/secret/*"]
)
@pytest.mark.parametrize(
    "address",
    [
        "github.com/O/R/blob/main/secret/key",
        "www.github.com/o/r/raw/refs/heads/main/secret/key",
        "github.com/o/r/blame/fix/it/secret/key",
        "github.com/o/r.git/blob/0123abc/%73ecret/key",
        "raw.githubusercontent.com/o/R/HEAD/secret/key",
        "media.githubusercontent.com/media/o/r/main/secret/key",
        "api.github.com/repos/o/r/contents/secret/key?ref=v1",
        "api.github.com/repos/o/r/pulls/1/files",
        "api.github.com/repos/o/r/git/blobs/0123abc",
        "api.github.com/repos/o/r/commits/main",
        "api.github.com/repositories/7/contents/secret/key",
        "codeload.github.com/o/r/tar.gz/main",
        "github.com/o/r/commit/0123abc.patch",
        "patch-diff.githubusercontent.com/raw/o/r/pull/1.diff",
    ],
)
def test_a_rule_holds_on_every_route_to_the_content(rule, address):
    assert is_denied(rule, address)


@pytest.mark.parametrize(
    ("rule", "address", "expected"),
    [
        (SECRET, "github.com/o/r/tree/v1/secret", True),
        (SECRET, "github.com/o/r/blob/main/docs/secret/key", False),
        (SECRET, "github.com/o/r/blob/main/secrets.md", False),
        (SECRET, "github.com/o/r/issues/1", False),
        (SECRET, "github.com/o/other/pull/1.diff", False),
        ("github.com/o/r/*", "github.com/o/r", True),
        ("github.com/o/r", "github.com/o/r2/issues/1", False),
        ("github.com/o/r/issues/1", "api.github.com/repos/o/r/issues/1/comments", True),
        ("github.com/o/r/issues/1", "github.com/o/r/issues/12", False),
        ("github.com/o/r/pull/*", "github.com/o/r/issues/1", False),
        ("gitlab.com/g/sub/p/*", "gitlab.com/api/v4/projects/G%2Fsub%2Fp/issues", True),
        (
            "gitlab.com/g/p/-/blob/main/a/*",
            "gitlab.com/api/v4/projects/g%2Fp/repository/files/a%2Fb/raw",
            True,
        ),
        ("gitlab.com/g/p/-/blob/main/a/*", "gitlab.com/g/p/-/raw/v1/a/b", True),
        ("git.example/tea/o/r/src/branch/main/a", "git.example/tea/api/v1/repos/o/r/raw/main/a", True),
        ("example.com/a/b/*", "example.com/a/b", False),
        ("example.com/a/b", "example.com/a/b/c", False),
        ("FetchURL(https://github.com/{o,p}/r/**)", "raw.githubusercontent.com/o/r/main/a", True),
        ("FetchURL(!https://github.com/o/r/blob/**)", "github.com/o/r/blob/main/a", False),
    ],
)
def test_what_a_rule_reaches(rule, address, expected):
    assert is_denied(rule, address) == expected


def test_an_allow_rule_ignores_case_in_a_repositorys_name_alone():
    policy = Policy(Settings(allow=["github.com/O/r/blob/main/docs/*", "example.com/a/b/*"]))
    policy.check_rules(parse_url("https://github.com/o/R/blob/main/docs/a"))
    for address in (
        "github.com/o/r/blob/main/Docs/a",
        "example.com/A/b/c",
        "raw.githubusercontent.com/o/r/main/docs/a",
    ):
        with pytest.raises(FetchwellError):
            policy.check_rules(parse_url(f"https://{address}"))


@pytest.mark.parametrize("entry", ["https://git.example", "svn https://git.example", "gitea"])
def test_a_malformed_forge_is_an_error_at_the_start(entry):
    with pytest.raises(FetchwellError, match="forges entry"):
        Client(Settings(forges=[entry]))
