import json
import os
import re
import sys
import textwrap
import tomllib
from pathlib import Path

import mcp
import pytest
from click.testing import CliRunner

from fetchwell.apps.cli import setup
from fetchwell.apps.cli.commands import cli
from tests.rig.interfaces import run_cli

AWKWARD = 'C:\\Users\\Zoë 😀\\my "tools"\\fetchwell.exe'


def files_in(printed):
    blocks = re.findall(r"^Merge this into (.*):\n\n((?:    .*\n|\n)+)", printed, re.MULTILINE)
    return {
        name: (tomllib if name.endswith(".toml") else json).loads(textwrap.dedent(text))
        for name, text in blocks
    }


@pytest.mark.parametrize("client", ["claude", "codex", "gemini", "kimi", "opencode", "qwen", "other"])
def test_any_path_survives_each_clients_format(client, monkeypatch):
    monkeypatch.setattr(setup, "server_command", lambda: [AWKWARD, "mcp"])
    first, *_ = files_in(CliRunner().invoke(cli, ["setup", client]).output).values()
    command = next(iter(first.values()))["fetchwell"]["command"]
    assert command == ([AWKWARD, "mcp"] if client == "opencode" else AWKWARD)


@pytest.mark.parametrize(("platform", "name"), [("linux", "fetchwell"), ("win32", "fetchwell.exe")])
def test_the_program_has_its_full_path(platform, name, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "argv", ["my bin/fetchwell"])
        patch.setattr(sys, "platform", platform)
        command = setup.server_command()
    assert command == [str(Path.cwd() / "my bin" / name), "mcp"]


@pytest.mark.anyio
async def test_the_printed_command_starts_the_server_and_no_file_is_changed(tmp_path):
    folder = tmp_path / "codex home"
    files = files_in(run_cli("setup", "codex", env={"CODEX_HOME": str(folder)}).stdout)
    entry = files[str(folder / "config.toml")]["mcp_servers"]["fetchwell"]
    assert not folder.exists()
    (tmp_path / "click.py").write_text("raise SystemExit('a file of the project was imported')")
    server = mcp.StdioServerParameters(
        command=entry["command"], args=entry["args"], env=dict(os.environ), cwd=tmp_path
    )
    async with mcp.Client(server) as session:
        assert {tool.name for tool in (await session.list_tools()).tools} <= entry["tools"].keys()
