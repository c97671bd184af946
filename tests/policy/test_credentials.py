import pytest

from fetchwell import FetchwellError, Settings
from fetchwell.policy.credentials import Grant, credentials_for
from fetchwell.policy.policy import Policy
from fetchwell.policy.urls import parse_url

TEAM = "https://wiki.example/team/"


def entries(*texts, **settings):
    return Policy(Settings(credentials=list(texts), **settings)).credentials


def sent(listed, *hops, earlier=(), grant=None):
    found = credentials_for(listed, [*map(parse_url, earlier)], [*map(parse_url, hops)], grant)
    return [(each.header, each.value) for each in found]


@pytest.mark.parametrize(
    "url",
    [
        TEAM,
        f"{TEAM}a/b?next=/../admin",
        f"{TEAM}compare/a..b",
        f"{TEAM}100%25",
        f"{TEAM}é",
        "HTTPS://Wiki.example:443/x/../team/a",
    ],
)
def test_an_entry_goes_at_or_below_its_prefix(url):
    assert sent(entries(f"{TEAM} X-Key: k"), url) == [("x-key", "k")]


@pytest.mark.parametrize(
    "url",
    [
        *("http://wiki.example/team/", "https://wiki.example:8443/team/", "http://wiki.example:443/team/"),
        *("https://www.wiki.example/team/", "https://wiki.example.org/team/", "wiki.example/team/"),
        *(
            f"https://wiki.example{path}"
            for path in [
                *("/", "/team", "/teammates", "/Team/", "//team/", "/team;x/", "/team%2F..", "/team%2Fa"),
                *(
                    "/team/../admin",
                    "/team/%2e%2e/admin",
                    "/team/..%2Fadmin",
                    "/team/..%5cadmin",
                    "/team/..;/admin",
                ),
                *("/team/a%2F..%2F..%2Fadmin", "/team/%252e%252e/admin", "/team/%2525252e%2525252e/admin"),
                *(
                    "/team/..%20/admin",
                    "/team/.%00./admin",
                    "/team/%c0%ae%c0%ae/admin",
                    "/team/%u002e%u002e/admin",
                ),
                *("/team/\uff0e\uff0e/admin", "/team\\..\\admin", "/team//..%2f"),
            ]
        ),
    ],
)
def test_it_goes_to_no_neighbour(url):
    assert sent(entries(f"{TEAM} X-Key: k"), url) == []


def test_a_prefix_with_no_slash_covers_its_own_page_and_folder():
    listed = entries("https://wiki.example/team X-Key: k")
    found = [bool(sent(listed, f"https://wiki.example/team{rest}")) for rest in ("", "/a", "mates")]
    assert found == [True, True, False]


def test_the_whole_way_has_to_be_under_the_entry():
    listed = entries(f"{TEAM} X-Key: team", "https://wiki.example/ X-Key: all")
    assert sent(listed, f"{TEAM}a", f"{TEAM}b") == [("x-key", "all"), ("x-key", "team")]
    assert sent(listed, f"{TEAM}a", "https://wiki.example/", f"{TEAM}b") == [("x-key", "all")]
    assert sent(listed, "https://other.example/", TEAM) == []
    assert sent(listed, TEAM, earlier=["https://other.example/"]) == []


def test_a_grant_takes_an_entry_to_one_repositorys_routes_alone():
    listed, page = (
        entries("https://forge.example/o/ Authorization: Bearer t"),
        "https://forge.example/o/r/issues/1",
    )
    api = "https://api.forge.example/repos/o/r/"
    grant = Grant(
        parse_url("https://forge.example/o/r/"), [parse_url(api), parse_url(api.replace("https", "http"))]
    )
    assert sent(listed, f"{api}issues/1", earlier=[page], grant=grant) == [("authorization", "Bearer t")]
    assert sent(listed, api, earlier=[page], grant=grant._replace(basic_user="u")) == [
        ("authorization", "Basic dTp0")
    ]
    for hops in ([f"{api}..%2Fother"], [api, "https://signed.example/"], [api.replace("https", "http")]):
        assert sent(listed, *hops, earlier=[page], grant=grant) == []
    assert sent(listed, api, grant=grant) == sent(listed, api, earlier=[api, page], grant=grant) == []
    elsewhere = grant._replace(repository=parse_url("https://forge.example/other/r/"))
    assert sent(listed, api, earlier=[page], grant=elsewhere) == []


def test_variables_are_read_and_a_basic_value_is_encoded(monkeypatch):
    monkeypatch.setenv("PASSWORD", "a,b${C}\n")
    monkeypatch.setenv(
        "FETCHWELL_CREDENTIALS", f"{TEAM} Authorization: basic u:${{PASSWORD}}, {TEAM} X-Key: Basic dTpw"
    )
    listed = Policy(Settings()).credentials
    assert sent(listed, TEAM) == [("authorization", "Basic dTphLGIke0N9"), ("x-key", "Basic dTpw")]
    assert "dTp" not in repr(listed) + repr(Settings())


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("hunter2", "not in the form"),
        (f"{TEAM} Bearer hunter2", "not in the form"),
        ("wiki.example X-Key: hunter2", "must start with"),
        ("https://me:hunter2@wiki.example/ X-Key: k", "must start with"),
        ("https://wiki.example/?hunter2 X-Key: k", "must start with"),
        ("https://*.example/ X-Key: hunter2", "must start with"),
        ("http://wiki.example/ X-Key: hunter2", "needs https"),
        (f"{TEAM} Host: hunter2", "frames the request"),
        (f"{TEAM} X-Key: hunter2\r\nHost: a", "line break"),
        (f"{TEAM} X-Key: k https://other.example/ X-Key: hunter2", "another entry"),
        (f"{TEAM} X-Key: hunter2${{NOT_SET_ANYWHERE}}", "variable NOT_SET_ANYWHERE"),
        (f"{TEAM} X-Key: ${{hunter2 ", "does not enclose"),
    ],
)
def test_a_bad_entry_is_named_by_its_place_and_never_shown(text, problem):
    with pytest.raises(FetchwellError, match=f"Entry 2 of credentials .*{problem}") as caught:
        entries(f"{TEAM} X-Key: fine", text, allow_private=["10.0.0.0/8"])
    assert "hunter2" not in repr(caught.value) + repr(caught.value.to_dict())


@pytest.mark.parametrize(
    ("host", "named"), [("wiki.corp", "*.corp"), ("10.1.2.3", "10.0.0.0/8"), ("localhost", "127.0.0.1")]
)
def test_plain_http_is_for_a_host_that_allow_private_names(host, named):
    assert sent(entries(f"http://{host}/ X-Key: k", allow_private=[named]), f"http://{host}/a")
