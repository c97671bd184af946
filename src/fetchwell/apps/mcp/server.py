"""The MCP server: a dialect's tools and prompts, on the SDK's low-level server, to keep our schemas."""

from __future__ import annotations

import asyncio
import base64
import itertools
import logging
import sys
from typing import Any

import anyio
from mcp import types
from mcp.server import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError

from fetchwell.apps.mcp.approval import InputNeededError, approver_for
from fetchwell.apps.mcp.instructions import instructions_for
from fetchwell.apps.mcp.limits import ResultLimit, call_within, limit_of
from fetchwell.apps.mcp.pipes import standard_streams
from fetchwell.apps.mcp.preload import Preloader
from fetchwell.client.client import Client
from fetchwell.config.settings import Settings
from fetchwell.tools.approval import Gate
from fetchwell.tools.tool import Dialect, Tool, ToolResult
from fetchwell.version import __version__

Context = ServerRequestContext[Any]

log = logging.getLogger(__name__)

MCP_TIMEOUT_SECONDS = 55.0
"""The default for `timeout`. The TypeScript SDK gives up at 60 s, and our error has to come first."""
_PROGRESS_SECONDS = 5.0
_UNEXPECTED = "Error: fetchwell failed on this call, and logged the cause. Try another page or source."
_READ_ONLY = types.ToolAnnotations(
    read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=True
)
_URL_ARGUMENT = types.PromptArgument(name="url", description="The URL to read.", required=True)


def run_stdio(settings: Settings, dialect: Dialect, max_result_bytes: int | None = None) -> None:
    limit = ResultLimit(bytes=max_result_bytes) if max_result_bytes else None
    anyio.run(_serve_stdio, settings, dialect, limit, backend_options={"use_uvloop": sys.platform != "win32"})


async def _serve_stdio(settings: Settings, dialect: Dialect, limit: ResultLimit | None = None) -> None:
    async with Client(settings.with_preset(timeout=MCP_TIMEOUT_SECONDS, **dialect.preset)) as client:
        server, preloader = build_server(client, dialect, limit), Preloader(client)
        server.middleware.append(preloader.watch)
        async with preloader.running(), standard_streams() as lines, stdio_server(lines, lines) as streams:
            incoming, outgoing = streams
            await server.run(incoming, outgoing, server.create_initialization_options())


def build_server(client: Client, dialect: Dialect, limit: ResultLimit | None = None) -> Server[Any]:
    """`limit` takes the place of the one that goes with a client's name."""
    tools = dialect.tools_for(client)
    prompts = {prompt.name: prompt for prompt in dialect.prompts}

    async def list_tools(_context: Context, _params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_definition(tool) for tool in tools.values()])

    async def call_tool(
        context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        if params.name not in tools:
            raise MCPError(types.INVALID_PARAMS, f"Unknown tool: {params.name}")
        gate = Gate(client.permissions, ask=approver_for(context, params))
        progress = asyncio.create_task(_report_progress(context))
        room = limit or limit_of(_client_name(context))
        try:
            return _reply(await call_within(room, tools[params.name], client, params.arguments or {}, gate))
        except InputNeededError as needed:
            return needed.result
        except Exception:
            # Some clients end the agent's whole run at a protocol error, but all show a result to the model.
            log.exception("The tool %s failed.", params.name)
            return _reply(ToolResult(_UNEXPECTED, error=_UNEXPECTED))
        finally:
            progress.cancel()

    async def list_prompts(_context: Context, _params: object) -> types.ListPromptsResult:
        listed = [
            types.Prompt(name=name, description=prompt.description, arguments=[_URL_ARGUMENT])
            for name, prompt in prompts.items()
        ]
        return types.ListPromptsResult(prompts=listed)

    async def get_prompt(_context: Context, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        url = (params.arguments or {}).get("url")
        if params.name not in prompts or not url:
            raise MCPError(
                types.INVALID_PARAMS, f"Unknown prompt: {params.name}" if url else "url is required"
            )
        text = types.TextContent(text=await prompts[params.name].run(client, url))
        return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=text)])

    server: Server[Any] = Server(
        "fetchwell",
        version=__version__,
        instructions=instructions_for(tools.values()),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_prompts=list_prompts if prompts else None,
        on_get_prompt=get_prompt if prompts else None,
    )
    server.middleware.clear()  # The SDK's default is a telemetry span for each message.
    return server


def _client_name(context: Context) -> str:
    """The HTTP service keeps no sessions, so there a call may have only its User-Agent to go by."""
    if introduction := context.session.client_params:
        return introduction.client_info.name
    return str(context.request.headers.get("user-agent", "")) if context.request else ""


async def _report_progress(context: Context) -> None:
    """The SDK sends this only to a client that asked for it, which may then wait past its own time limit."""
    for step in itertools.count(1):
        await asyncio.sleep(_PROGRESS_SECONDS)
        seconds = step * _PROGRESS_SECONDS
        await context.session.report_progress(seconds, message=f"Still working after {seconds:g} s.")


def _definition(tool: Tool) -> types.Tool:
    return types.Tool(
        name=tool.name, description=tool.description, input_schema=tool.schema, annotations=_READ_ONLY
    )


def _reply(result: ToolResult) -> types.CallToolResult:
    content: list[types.ContentBlock] = [types.TextContent(text=result.content)]
    if image := result.image:
        content.append(
            types.ImageContent(data=base64.b64encode(image.data).decode(), mime_type=image.media_type)
        )
    return types.CallToolResult(content=content, is_error=not result.success)
