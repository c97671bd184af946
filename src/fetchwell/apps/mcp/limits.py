"""Keeps each result within what the client passes to its model.

A client cuts the middle out of a longer result, or shows only a preview. The offset on the last line would
then lead the model past text that it never saw.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import inf
from typing import Any

import anyio

from fetchwell.client.client import Client
from fetchwell.tools.approval import Gate
from fetchwell.tools.tool import Tool, ToolResult


@dataclass(frozen=True)
class ResultLimit:
    bytes: float = inf
    chars: float = inf
    """In UTF-16 code units, as JavaScript counts."""
    lines: float = inf

    def share_used_by(self, text: str) -> float:
        return max(
            len(text.encode(errors="replace")) / self.bytes,
            len(text.encode("utf-16-le", errors="replace")) / 2 / self.chars,
            (text.count("\n") + 1) / self.lines,
        )


# By the start of the name that a client gives when it connects. Each is a little under the client's own
# default, as clients add a few lines of their own. benchmarks/agents.py checks them.
_LIMITS = {
    "codex": ResultLimit(bytes=11_000),
    "gemini-cli": ResultLimit(bytes=64_000, chars=39_000),
    "kimi-code": ResultLimit(chars=49_000),
    "opencode": ResultLimit(bytes=50_000, lines=1_950),
    "qwen": ResultLimit(chars=24_000),
}
_SIZE_ARGUMENTS = ("max_chars", "max_length")
_MOST_REREADS = 4
_FENCED = re.compile(r"^<(untrusted-content-\w+)>$.*?^(</\1>)$", re.DOTALL | re.MULTILINE)
_CUT = (
    "The rest was cut, because this client takes no longer result. Ask for less, or for something narrower."
)


def limit_of(client_name: str) -> ResultLimit:
    known = (limit for name, limit in _LIMITS.items() if client_name.lower().startswith(name))
    return next(known, ResultLimit())


async def call_within(
    limit: ResultLimit, tool: Tool, client: Client, arguments: Mapping[str, Any], gate: Gate
) -> ToolResult:
    """A result that is too long is read again at a smaller size, so that its offsets and counts are true."""
    deadline = anyio.current_time() + client.settings.timeout
    result = await tool.call(client, arguments, gate)
    size_argument = _size_argument(tool, arguments)
    if size_argument and result.success:
        # The first call was approved, and left the page in the cache unless its origin forbids that.
        approved = Gate(client.permissions, ask=lambda _request: True)
        again = {name: value for name, value in arguments.items() if name != "fresh"}
        size = len(result.content)
        with anyio.CancelScope(deadline=deadline):
            for _ in range(_MOST_REREADS):
                if (used := limit.share_used_by(result.content)) <= 1:
                    break
                size = max(int(min(size, len(result.content)) / used * 0.9), 1)
                smaller = await tool.call(client, again | {size_argument: size}, approved)
                if not smaller.success:
                    break
                result = smaller
    text = result.content
    while limit.share_used_by(text) > 1 and result.shorter:
        result = result.shorter()
        text = f"{result.content}\n{_CUT}"
    return replace(result, content=_cut_to_fit(limit, text))


def _size_argument(tool: Tool, arguments: Mapping[str, Any]) -> str | None:
    """None also where a second call would be costly, as it would ask a model or request more pages."""
    if arguments.get("query" if tool.whole_site else "prompt"):
        return None
    return next((each.name for each in tool.parameters if each.name in _SIZE_ARGUMENTS), None)


def _cut_to_fit(limit: ResultLimit, text: str) -> str:
    """Cuts the end, which takes any offset to read on from with it. Rankings have their best first."""
    if limit.share_used_by(text) <= 1:
        return text
    fences = list(_FENCED.finditer(text))

    def cut_at(end: int) -> str:
        closing = [fence[2] for fence in fences if fence.start() < end < fence.end()]
        return "\n".join([text[:end].rstrip(), *closing, _CUT])

    end = max(bisect_right(range(len(text)), 1.0, key=lambda end: limit.share_used_by(cut_at(end))) - 1, 0)
    breaks = (text.rfind(separator, end // 2, end) for separator in ("\n\n", "\n"))
    return cut_at(next((place for place in breaks if place > 0), end))
