import json

import pytest

from fetchwell import FetchwellError, Settings, Toolkit
from fetchwell.policy.permissions import Permissions
from fetchwell.policy.urls import parse_url
from tests.rig.interfaces import failure, fetch

SECRET, OPEN = "https://docs.example.com/secret/plan?v=1", "https://other.example/open"


@pytest.fixture
def file_with(tmp_path):
    def write(**listed):
        (tmp_path / "settings.json").write_text(json.dumps({"permissions": listed}))
        return str(tmp_path / "settings.json")

    return write


@pytest.fixture
def verdicts(file_with):
    def judge(**listed):
        permissions = Permissions(Settings(permissions_file=file_with(**listed)))
        return [permissions.to_fetch(parse_url(url)) for url in (SECRET, OPEN)]

    return judge


@pytest.mark.parametrize("verdict", ["deny", "ask", "allow"])
@pytest.mark.parametrize(
    "name",
    [
        "WebFetch",
        "FetchURL",
        "FetchURL()",
        "FetchURL(**)",
        "web_fetch",
        "WebFetchTool",
        "fetch",
        "webfetch",
        "Fetch*",
        "*",
        "{Read,FetchURL}",
        "mcp__fetchwell",
        "mcp__fetchwell__*",
        "mcp__fetchwell__FetchURL",
        "mcp__*",
    ],
)
def test_a_rule_under_any_name_of_the_tool_applies(verdicts, verdict, name):
    assert verdicts(**{verdict: [name]}) == [verdict, verdict]


@pytest.mark.parametrize(
    "rule",
    [
        "FetchURL(https://docs.example.com/secret*)",
        "FetchURL(http*://*.example.com/**)",
        "FetchURL(https://{docs,wiki}.example.com/**)",
        "FetchURL(**/plan*)",
        "FetchURL(*secret*)",
        "FetchURL(https://docs.example.com/**/secret/**/plan*)",
        r"FetchURL(https://docs.example.com/secret/plan\?v=1)",
        "FetchURL(https://docs.example.com/secre?/*)",
        "FetchURL(!https://other.example/**)",
        "FetchURL (docs.example.com",
        "web_fetch(example.com)",
        "mcp__web__WebFetch(domain:docs.example.com)",
        "mcp__fetch__fetch(docs.example.com)",
        "web_site(docs.example.com/secret/*)",
    ],
)
def test_each_clients_patterns(verdicts, rule):
    assert verdicts(deny=[rule]) == ["deny", None]


def test_rules_for_other_tools_do_not_apply(verdicts):
    others = ["Bash(curl *)", "Read(**)", "mcp__github", "mcp__github__*", "mcp__notes__fetch", "WebSearch"]
    assert verdicts(deny=others, allow=[*others, "mcp__web__web_fetch"]) == [None, None]


def test_a_pattern_that_cannot_be_read_is_an_error(verdicts):
    with pytest.raises(FetchwellError, match="malformed"):
        verdicts(deny=["FetchURL(https://example.com/@(a|b)/**)"])


def test_the_site_tool_and_search_have_rules_of_their_own(file_with):
    permissions = Permissions(Settings(permissions_file=file_with(deny=["web_site", "web_search(*plan*)"])))
    url = parse_url(OPEN)
    assert (permissions.to_fetch(url), permissions.to_fetch(url, whole_site=True)) == (None, "deny")
    assert permissions.to_search == "deny"


def test_the_deny_setting_takes_the_same_names():
    assert Permissions(Settings(deny=["FetchURL"])).to_fetch(parse_url(OPEN)) == "deny"


@pytest.mark.parametrize("dialect", ["native", "wave", "kimi", "qwen", "mcp-fetch"])
def test_no_dialect_reads_what_is_denied_under_another_name(origin, file_with, dialect):
    url = origin.page("/secret", "The plan.", "text/plain")
    settings = Settings(allow_private=["127.0.0.1"], permissions_file=file_with(deny=[f"FetchURL({url}*)"]))
    with Toolkit(settings, dialect=dialect) as kit:
        result = kit.call(next(iter(kit.tools)), {"url": url, "prompt": "What?"})
    assert "blocked" in result.content and not origin.requests


@pytest.mark.anyio
async def test_a_redirect_cannot_reach_what_is_denied(origin, file_with):
    rule = f"FetchURL({origin.url('/secret')}*)"
    error = await failure(
        fetch(origin.redirect("/", "/secret"), {"permissions_file": file_with(deny=[rule])})
    )
    assert rule in error.message and [request.path for request in origin.requests] == ["/"]
