"""The product's interfaces as users call them."""

import contextlib
import os
import subprocess
import sys

import mcp
import pytest

from fetchwell import Client, FetchwellError, Settings
from fetchwell.apps.mcp.server import build_server
from fetchwell.tools.dialects.registry import load_dialect

COMMAND = [sys.executable, "-m", "fetchwell"]
LOOPBACK = ["--allow-private", "127.0.0.1"]


def local_client(**settings):
    return Client(Settings(**{"allow_private": ["127.0.0.1"], **settings}))


async def fetch(url, settings=None, **options):
    """One read by a client of its own, as another process would make it."""
    async with local_client(**settings or {}) as web:
        return await web.fetch(url, **options)


async def failure(reading):
    with pytest.raises(FetchwellError) as caught:
        await reading
    assert caught.value.hint and "\n" not in caught.value.message
    return caught.value


def note_codes(result):
    return [note.code for note in result.notes]


def command_with(constant, value):
    """The command with one constant changed, since a test's patches do not reach another process."""
    patch = f"import unittest.mock; unittest.mock.patch({constant!r}, {value!r}).start()"
    return [sys.executable, "-c", f"{patch}; from fetchwell.__main__ import main; main()"]


def run_cli(*arguments, stdin=b"", env=None, command=COMMAND):
    words = [str(argument) for argument in arguments]
    done = subprocess.run(
        [*command, *words], input=stdin, capture_output=True, env=os.environ | (env or {}), timeout=60
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert "Traceback" not in done.stderr
    return done


@contextlib.asynccontextmanager
async def mcp_over_stdio(*flags, **client_options):
    server = mcp.StdioServerParameters(
        command=COMMAND[0], args=[*COMMAND[1:], "mcp", *flags], env=dict(os.environ)
    )
    async with mcp.Client(server, **client_options) as session:
        yield session


@contextlib.asynccontextmanager
async def mcp_in_process(revision, dialect="native", answer=None, questions=None, **settings):
    """With `answer`, the client can ask its user, who gives that answer. `questions` records them."""

    async def elicit(context, params):
        questions.append(params.message)
        return mcp.types.ElicitResult(action=answer, content={} if answer == "accept" else None)

    chosen = load_dialect(dialect)
    mode = "auto" if revision == "2026-07-28" else "legacy"
    async with (
        local_client(**{**chosen.preset, **settings}) as web,
        mcp.Client(build_server(web, chosen), mode=mode, elicitation_callback=answer and elicit) as session,
    ):
        assert session.protocol_version == revision
        yield session


def text_of(result):
    return result.content[0].text
