"""A scripted model for benchmarks/agents.py, behind OpenAI's two APIs and Gemini's, on loopback."""

from __future__ import annotations

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple

Json = dict[str, Any]


class Call(NamedTuple):
    tool: str
    arguments: Json


class Model:
    """`script` is given the results so far, and returns the next call, or None to end the turn."""

    def __init__(self, script: Callable[[list[str]], Call | None]) -> None:
        self._script = script
        self.url = ""
        self.requests: list[Json] = []
        self.results: list[str] = []
        self.tools: list[str] = []

    def events(self, path: str, request: Json) -> list[Json]:
        self.requests.append(request)
        if path.endswith("/responses"):
            return self._responses(request)
        return self._chat(request) if path.endswith("/completions") else self._gemini(request)

    def _next(self, tools: list[str], results: list[Any]) -> Call | None:
        """A request without tools is one on the side, such as for the conversation's title."""
        if not tools:
            return None
        self.tools = tools
        # Clients shorten old results to save room, so each is kept as it first came.
        self.results += ["\n".join(strings_in(result)) for result in results[len(self.results) :]]
        call = self._script(self.results)
        listed = [name for name in tools if call and "fetchwell" in name and name.endswith(call.tool)]
        return call._replace(tool=listed[0]) if call and listed else call

    def _chat(self, request: Json) -> list[Json]:
        tools = [tool["function"]["name"] for tool in request.get("tools") or []]
        results = [message["content"] for message in request["messages"] if message["role"] == "tool"]
        delta: Json = {"role": "assistant", "content": "Done."}
        if call := self._next(tools, results):
            function = {"name": call.tool, "arguments": json.dumps(call.arguments)}
            calls = [{"index": 0, "id": f"call_{len(results)}", "type": "function", "function": function}]
            delta = {"role": "assistant", "tool_calls": calls}
        chunk = {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": request["model"]}
        end = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        return [
            chunk | {"choices": [{"index": 0, "delta": delta}]},
            chunk | {"choices": [end], "usage": usage},
        ]

    def _gemini(self, request: Json) -> list[Json]:
        groups = request.get("tools") or []
        tools = [tool["name"] for group in groups for tool in group.get("functionDeclarations", [])]
        parts = [part for content in request["contents"] for part in content["parts"]]
        results = [part["functionResponse"]["response"] for part in parts if "functionResponse" in part]
        call = self._next(tools, results)
        part = {"functionCall": {"name": call.tool, "args": call.arguments}} if call else {"text": "Done."}
        return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]

    def _responses(self, request: Json) -> list[Json]:
        groups = [tool for holder in (request, *request["input"]) for tool in holder.get("tools") or []]
        tools = [
            f"{group['name']}.{tool['name']}" if "tools" in group else tool.get("name", tool["type"])
            for group in groups
            for tool in group.get("tools", [group])
        ]
        results = [
            item["output"] for item in request["input"] if item.get("type", "").endswith("call_output")
        ]
        call = self._next(tools, results)
        item: Json = {"call_id": f"call_{len(results)}"}
        if not call:
            item = {
                "type": "message",
                "role": "assistant",
                "content": [{"type": "output_text", "text": "Done."}],
            }
        elif "fetchwell" in call.tool:
            namespace, _, name = call.tool.partition(".")
            item |= {"type": "function_call", "namespace": namespace, "name": name}
            item["arguments"] = json.dumps(call.arguments)
        else:  # Codex's own models call MCP tools from a script.
            code = (
                f"const result = await tools.mcp__fetchwell__{call.tool}({json.dumps(call.arguments)});"
                "for (const part of result.content) part.type === 'image' ? image(part) : text(part.text);"
            )
            item |= {"type": "custom_tool_call", "name": "exec", "input": code}
        return [
            {"type": "response.created", "response": {"id": "r"}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": "r"}},
        ]


def strings_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from strings_in(each)


@contextmanager
def scripted_model(script: Callable[[list[str]], Call | None]) -> Iterator[Model]:
    model = Model(script)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["content-length"]))
            if not self.path.endswith(("/responses", "/completions", "alt=sse")):
                self.send_error(404)
                return
            events = [json.dumps(event) for event in model.events(self.path, json.loads(body))]
            events += ["[DONE]"] * self.path.endswith("/completions")
            self.send_response(200)
            self.send_header("content-type", "text/event-stream")
            self.end_headers()
            self.wfile.write("".join(f"data: {event}\n\n" for event in events).encode())

        def log_message(self, *_: Any) -> None:
            """The clients' own output says more."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        model.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield model
        finally:
            server.shutdown()
