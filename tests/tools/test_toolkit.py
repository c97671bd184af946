import asyncio
import json
import threading

import pytest
from anthropic.types import Message, MessageParam, ToolUnionParam
from openai.types.chat import ChatCompletion, ChatCompletionMessageParam, ChatCompletionToolUnionParam
from openai.types.responses import Response, ResponseInputItemParam, ToolParam

from fetchwell.config.settings import Settings
from fetchwell.core.errors import FetchwellError
from fetchwell.tools.toolkit import Toolkit
from fetchwell.websearch.server import ServerSearch
from tests.rig import models
from tests.rig.sdk_types import assert_conforms

TOOL_TYPES = {
    "anthropic": ToolUnionParam,
    "openai-chat": ChatCompletionToolUnionParam,
    "openai-responses": ToolParam,
}


@pytest.fixture
def make_kit(origin):
    made = []

    def make(settings=None, **options):
        chosen = Settings(allow_private="127.0.0.1", searxng_url=origin.url(), **settings or {})
        made.append(Toolkit(chosen, **options))
        return made[-1]

    yield make
    for kit in made:
        kit.close()


@pytest.fixture
def url(origin):
    return origin.page("/page", "Five attempts.", "text/plain")


def anthropic_calls(*urls):
    blocks = (models.tool_use("web_fetch", f"id{number}", url=url) for number, url in enumerate(urls))
    return models.anthropic_message(*blocks, stop_reason="tool_use")


def responses_calls(*urls):
    return models.openai_response(
        *(models.function_call("web_fetch", f"id{n}", url=url) for n, url in enumerate(urls))
    )


def chat_calls(*urls):
    functions = ({"name": "web_fetch", "arguments": json.dumps({"url": url})} for url in urls)
    calls = [
        {"id": f"id{number}", "type": "function", "function": each} for number, each in enumerate(functions)
    ]
    return models.chat_completion(None, "tool_calls", tool_calls=calls)


@pytest.mark.parametrize("dialect", ["native", "wave", "kimi", "qwen", "mcp-fetch"])
@pytest.mark.parametrize("strict", [False, True])
def test_definitions_fit_the_sdk_types(make_kit, dialect, strict):
    for api, sdk_type in TOOL_TYPES.items():
        definitions = make_kit(dialect=dialect).definitions(api, strict=strict)
        assert definitions
        assert_conforms(definitions, list[sdk_type])
        assert not any(
            f'"{word}"' in json.dumps(definitions) for word in ("anyOf", "$ref", "exclusiveMinimum")
        )


def test_strict_schemas(make_kit, url):
    kit = make_kit()
    schema = kit.definitions("openai-responses", strict=True)[0]["parameters"]
    assert (schema["required"], schema["additionalProperties"]) == (list(schema["properties"]), False)
    assert (schema["properties"]["url"]["type"], schema["properties"]["scope"]["enum"][-1]) == (
        "string",
        None,
    )
    assert kit.call("web_fetch", dict.fromkeys(schema["properties"]) | {"url": url}).success
    schema = kit.definitions("anthropic", strict=True)[0]["input_schema"]
    assert ('"minimum"' in json.dumps(schema), schema["additionalProperties"]) == (False, False)


def test_the_server_tool_stands_beside_fetch_in_place_of_client_search(make_kit):
    kit = make_kit(
        server_search=ServerSearch(max_uses=2, blocked_domains=["a.org"], version="web_search_20260209")
    )
    fetch, _site, search = kit.definitions("anthropic")
    assert fetch["name"] == "web_fetch"
    assert search == {
        "type": "web_search_20260209",
        "name": "web_search",
        "max_uses": 2,
        "blocked_domains": ["a.org"],
    }
    assert_conforms(search, ToolUnionParam)
    *_, search = make_kit(server_search=ServerSearch(allowed_domains="a.org")).definitions("openai-responses")
    assert search == {"type": "web_search", "filters": {"allowed_domains": ["a.org"]}}


@pytest.mark.parametrize(
    ("api", "limits"),
    [
        ("anthropic", {"allowed_domains": ["a.org"], "blocked_domains": ["b.org"]}),
        ("anthropic", {"max_uses": 0}),
        ("openai-responses", {"blocked_domains": ["b.org"]}),
        ("openai-chat", {}),
        ("gemini", {}),
    ],
)
def test_a_limit_that_the_vendor_lacks_is_refused_not_dropped(make_kit, api, limits):
    with pytest.raises(FetchwellError) as caught:
        make_kit(server_search=ServerSearch(**limits)).definitions(api)
    assert caught.value.code == "invalid_option"


def test_the_server_tool_needs_no_provider_here():
    with Toolkit(server_search=ServerSearch()) as kit:
        assert [tool["name"] for tool in kit.definitions("anthropic")][-1] == "web_search"


@pytest.mark.parametrize("settings", [{"search": "off"}, {"ask": "WebSearch"}])
def test_the_operator_can_withhold_the_server_tool(make_kit, settings):
    kit = make_kit(settings, server_search=ServerSearch())
    assert [tool["name"] for tool in kit.definitions("anthropic")] == ["web_fetch", "web_site"]


@pytest.mark.parametrize(
    ("calls", "reply_type", "message_type"),
    [
        (anthropic_calls, Message, MessageParam),
        (chat_calls, ChatCompletion, ChatCompletionMessageParam),
        (responses_calls, Response, ResponseInputItemParam),
    ],
)
def test_calls_become_results_in_order_from_dicts_and_objects(
    make_kit, origin, url, calls, reply_type, message_type
):
    kit, reply = make_kit(), calls(url, origin.url("/missing"))
    assert_conforms(kit.run(reply).messages, list[message_type])
    for given in (reply, reply_type.model_validate(reply)):
        turn = kit.run(given)
        assert ([result.success for result in turn.results], turn.done) == ([True, False], False)
        last = json.dumps(turn.messages[-1:] if calls is anthropic_calls else turn.messages[-2:])
        assert (
            last.index("id0") < last.index("Five attempts.") < last.index("id1") < last.index("(http_status)")
        )


@pytest.mark.anyio
async def test_calls_run_in_parallel(make_kit, origin):
    all_arrived = threading.Barrier(3, timeout=10)
    origin.route("*", lambda exchange: exchange.reply(f"Arrived as {all_arrived.wait()}.", "text/plain"))
    async with make_kit() as kit:
        turn = await kit.arun(anthropic_calls(*(origin.url(f"/{number}") for number in range(3))))
    assert [result.success for result in turn.results] == [True] * 3


def test_one_toolkit_serves_blocking_calls_and_several_loops(make_kit, url):
    kit, arguments = make_kit(), {"url": url, "fresh": "true"}

    async def once():
        async with kit:
            return await kit.acall("web_fetch", arguments)

    assert all(
        result.success
        for result in (kit.call("web_fetch", arguments), asyncio.run(once()), asyncio.run(once()))
    )


def test_a_preview_cuts_the_url(make_kit):
    long_url = "https://example.com/" + "a" * 100
    assert make_kit().previews(chat_calls(long_url)) == [f"Fetch {long_url[:50]}..."]


def test_a_server_search_is_reported_and_never_dispatched(make_kit, origin):
    kit = make_kit(server_search=ServerSearch())
    paused = models.anthropic_message(models.server_tool_use("q"), stop_reason="pause_turn")
    turn = kit.run(paused, own_tools=pytest.fail)
    assert (turn.done, turn.messages) == (False, [{"role": "assistant", "content": paused["content"]}])
    found = "https://example.com/"
    last = kit.run(models.anthropic_message(models.search_result(found), models.cited_text("So.", found)))
    assert [event.kind for event in turn.searches + last.searches] == ["start", "result"]
    assert (last.done, last.notes, last.text) == (True, [], f"So. [1]\n\nSources:\n1. [A title]({found})")
    assert kit.run(models.anthropic_message("Thanks.")).notes == []
    assert origin.requests == []


def test_a_backend_that_ignores_the_server_tool_is_reported(make_kit, origin):
    kit = make_kit(server_search=ServerSearch())
    assert [note.code for note in kit.run(models.anthropic_message("From memory.")).notes] == [
        "no_server_search"
    ]
    turn = kit.run(models.anthropic_message(models.tool_use("web_search", query="q")), own_tools=pytest.fail)
    assert [(event.kind, event.error) for event in turn.searches] == [("error", "ignored")]
    assert turn.messages[-1]["content"][0]["is_error"]
    assert origin.requests == []


def test_the_programs_own_tools(make_kit):
    reply = models.anthropic_message(models.tool_use("add", a=1, b=2))

    async def own_tools(name, arguments):
        return f"{name}: {arguments['a'] + arguments['b']}"

    assert make_kit().run(reply, own_tools).results[0].content == "add: 3"
    assert "no tool named 'add'" in make_kit().run(reply).results[0].error
    with pytest.raises(ZeroDivisionError):
        make_kit().run(reply, lambda name, arguments: 1 / 0)


@pytest.mark.parametrize("arguments", ['{"url": "htt', "[1]", "null", ""])
def test_malformed_arguments_are_an_error_for_the_model(make_kit, arguments):
    turn = make_kit().run(
        models.openai_response(models.function_call("web_fetch") | {"arguments": arguments})
    )
    assert (turn.done, turn.messages[-1]["output"][:5]) == (False, "Error")


def test_a_call_in_a_reply_that_was_cut_short_is_not_made(make_kit, origin, url):
    turn = make_kit().run(anthropic_calls(url) | {"stop_reason": "max_tokens"})
    assert (turn.done, turn.results[0].success, turn.notes[0].code) == (True, False, "reply_cut")
    assert origin.requests == []


def test_something_that_is_no_reply(make_kit):
    with pytest.raises(FetchwellError, match="not a model's reply"):
        make_kit().run("Hello")


@pytest.mark.parametrize(
    ("verdict", "person", "made"),
    [("allow", None, True), ("deny", True, False), ("ask", None, False), ("ask", True, True)],
)
def test_approval_comes_before_any_request(make_kit, origin, url, verdict, person, made):
    kit = make_kit(approve=lambda request: verdict, ask=person and (lambda request: person))
    assert (kit.call("web_fetch", {"url": url}).success, bool(origin.requests)) == (made, made)


def test_a_person_gets_one_question_at_a_time(make_kit, url):
    steps = []

    async def approve(request):
        steps.append("asked")
        await asyncio.sleep(0.01)
        steps.append("answered")
        return True

    make_kit(approve=approve).run(anthropic_calls(url, url))
    assert steps == ["asked", "answered"] * 2


def test_rules_from_a_settings_file_go_deny_then_ask_then_allow(make_kit, origin, url, tmp_path):
    def outcome(*verdicts):
        path, asked = tmp_path / "settings.json", []
        path.write_text(
            json.dumps({"permissions": {verdict: ["WebFetch(domain:127.0.0.1)"] for verdict in verdicts}})
        )
        kit = make_kit({"permissions_file": str(path)}, approve=lambda request: asked.append(request.rule))
        return kit.call("web_fetch", {"url": url}).success, asked

    assert outcome("deny", "ask", "allow") == (False, [])
    assert outcome("ask", "allow") == (False, ["ask"])
    assert origin.requests == []
    assert outcome("allow") == (True, [])


def test_a_site_is_approved_once_as_a_whole(make_kit, origin):
    start, asked = origin.page("/", "<h1>Home</h1><p>See <a href='/page'>the attempts</a>.</p>"), []
    origin.page("/page", "<h1>Attempts</h1><p>It makes five attempts.</p>")
    kit = make_kit(approve=lambda request: asked.append(request) or True)
    assert "five attempts" in kit.call("web_site", {"url": start, "query": "attempts"}).content
    assert [(request.preview, request.whole_site) for request in asked] == [(f"Read site {start}", True)]


def test_each_page_that_a_search_reads_needs_approval(make_kit, origin, url):
    origin.page("/search", {"results": [{"url": url}, {"url": origin.url("/refused")}]})
    kit = make_kit(approve=lambda request: request.url in (None, url))
    result = kit.call("web_search", {"query": "attempts", "read": 2})
    assert "Five attempts." in result.content
    assert [request.path.partition("?")[0] for request in origin.requests] == ["/search", "/page"]


def test_a_packages_url_is_sent_from_web_fetch_to_web_site():
    with Toolkit() as kit:
        assert "Pass it to web_site" in kit.call("web_fetch", {"url": "pkg:npm/pump"}).content
