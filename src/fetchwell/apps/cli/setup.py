"""`fetchwell setup`: each MCP client's configuration, as text to copy. benchmarks/agents.py runs it."""

from __future__ import annotations

import json
import os
import sys
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

_CODEX_TOKENS = 12_000
# Codex counts four bytes to a token. Its default model has a limit of 10,000 tokens that no entry raises.
_CODEX_BYTES = 36_000


def server_command() -> list[str]:
    """The full path of the running program, since a client often has another PATH than the shell."""
    program = Path(sys.argv[0]).absolute()
    if program.name == "__main__.py":
        # Without -P, a file in the agent's project could take the place of a module that we import.
        return [sys.executable, "-P", "-m", "fetchwell", "mcp"]
    # On Windows the launcher takes its own suffix off the name.
    return [str(program.with_suffix(".exe") if sys.platform == "win32" else program), "mcp"]


def _codex(command: list[str]) -> list[str]:
    args = [*command[1:], "--max-result-bytes", str(_CODEX_BYTES)]
    tables = [
        f"[mcp_servers.fetchwell]\ncommand = {_toml(command[0])}\nargs = {_toml(args)}\nrequired = true"
    ]
    tables += [
        f"[mcp_servers.fetchwell.tools.{tool}]\noutput_token_limit = {_CODEX_TOKENS}"
        for tool in ("web_fetch", "web_site", "web_search")
    ]
    return [
        _add_to(_folder("CODEX_HOME", ".codex") / "config.toml", "\n\n".join(tables)),
        "required makes Codex wait for fetchwell to start. Without it, a first turn may not have the tools. "
        "output_token_limit lets longer results through, and --max-result-bytes tells fetchwell so.",
        "Codex has no fetch tool, but its web search also opens pages. To turn that off, put "
        'web_search = "disabled" on the first line of the same file.',
    ]


def _qwen(command: list[str]) -> list[str]:
    permissions = {"allow": ["mcp__fetchwell"], "deny": ["web_fetch"]}
    settings = _servers(command, alwaysLoadTools=True) | {"permissions": permissions}
    return [
        _add_to(_folder("QWEN_HOME", ".qwen") / "settings.json", _json(settings)),
        '"deny" turns Qwen Code\'s own web_fetch off, and "allow" lets fetchwell read without asking you. '
        'Without "alwaysLoadTools" the model sees only the names of the tools.',
    ]


def _gemini(command: list[str]) -> list[str]:
    settings = _servers(command, trust=True) | {
        "tools": {"allowed": ["web_fetch"], "exclude": ["WebFetchTool"]}
    }
    return [
        _add_to(_folder("GEMINI_CLI_HOME", "") / ".gemini" / "settings.json", _json(settings)),
        '"exclude" turns Gemini CLI\'s own fetch tool off. Do not name it web_fetch there, which hides ours '
        'too. "trust" and "allowed" let fetchwell read without asking you, which gemini -p needs.',
    ]


def _opencode(command: list[str]) -> list[str]:
    settings = {
        "mcp": {"fetchwell": {"type": "local", "command": command}},
        "permission": {"webfetch": "deny"},
    }
    return [
        _add_to(_folder("XDG_CONFIG_HOME", ".config") / "opencode" / "opencode.json", _json(settings)),
        '"permission" turns opencode\'s own webfetch off.',
    ]


def _kimi(command: list[str]) -> list[str]:
    folder = _folder("KIMI_CODE_HOME", ".kimi-code")
    tables = [
        "[mcp]\nstartup_wait_ms = 10000",
        '[tools]\ndisabled = ["FetchURL"]',
        '[[permission.rules]]\ndecision = "allow"\npattern = "mcp__fetchwell__*"',
    ]
    return [
        _add_to(folder / "mcp.json", _json(_servers(command))),
        _add_to(folder / "config.toml", "\n\n".join(tables)),
        "[tools] turns Kimi Code's own FetchURL off, and the rule lets fetchwell read without asking you. "
        "[mcp] gives fetchwell time to start on a busy machine, so that the first turn has its tools.",
    ]


def _claude(command: list[str]) -> list[str]:
    permissions = {"permissions": {"allow": ["mcp__fetchwell"], "deny": ["WebFetch"]}}
    return [
        _add_to(_folder("CLAUDE_CONFIG_DIR", "") / ".claude.json", _json(_servers(command))),
        _add_to(_folder("CLAUDE_CONFIG_DIR", ".claude") / "settings.json", _json(permissions)),
        '"deny" turns Claude Code\'s own WebFetch off, and "allow" lets fetchwell read without asking you.',
    ]


def _other(command: list[str]) -> list[str]:
    return [
        _add_to("your client's file of MCP servers", _json(_servers(command))),
        "If the client has a fetch tool of its own, turn that off in its permissions.",
    ]


_CLIENTS: dict[str, Callable[[list[str]], list[str]]] = {
    "claude": _claude,
    "codex": _codex,
    "gemini": _gemini,
    "kimi": _kimi,
    "opencode": _opencode,
    "qwen": _qwen,
    "other": _other,
}


@click.command()
@click.argument("client", type=click.Choice(list(_CLIENTS), case_sensitive=False))
def setup(client: str) -> None:
    """Print the configuration that adds fetchwell to an MCP client. No file is changed."""
    click.echo("\n\n".join(_CLIENTS[client](server_command())))


def _folder(variable: str, in_home: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / in_home)


def _add_to(place: Path | str, text: str) -> str:
    return f"Merge this into {place}:\n\n{textwrap.indent(text, '    ')}"


def _servers(command: list[str], **more: bool) -> dict[str, Any]:
    return {"mcpServers": {"fetchwell": {"command": command[0], "args": command[1:], **more}}}


def _json(settings: dict[str, Any]) -> str:
    return json.dumps(settings, indent=2, ensure_ascii=False)


def _toml(value: str | list[str]) -> str:
    """TOML reads JSON's strings and arrays, but not the surrogate pairs that `ensure_ascii` would write."""
    return json.dumps(value, ensure_ascii=False)
