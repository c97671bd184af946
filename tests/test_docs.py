"""Runs the manual's examples, with every address in them pointed at loopback."""

import ast
import asyncio
import json
import os
import re
import subprocess
import sys
import tomllib
from dataclasses import fields
from pathlib import Path
from types import SimpleNamespace
from typing import get_args

import pytest

import fetchwell
from fetchwell.config.options import READ_PARAMETERS
from fetchwell.config.settings import SETTING_PARAMETERS
from fetchwell.config.site_options import CRAWL_PARAMETERS, SITE_PARAMETERS
from fetchwell.core.errors import ErrorCode
from fetchwell.core.note_codes import NoteCode
from tests.rig import models
from tests.rig.archives import packed
from tests.rig.packages import install_for_python
from tests.rig.pages import long_page
from tests.rig.programs import free_port, running

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
PAGE = long_page().replace("Part 3<", "os.posix_spawn<").replace("part-3", "os.posix_spawn", 1)
# These install, download, need a corpus, or run another program.
NOT_RUN = re.compile(r"pip |scripts/|claude |python -m |.*(docker |SEMANTIC|pytest )")


def examples(language):
    return [
        pytest.param(found[2], id=f"{page.name}:{found.string.count(chr(10), 0, found.start()) + 1}")
        for page in sorted(PAGES)
        for found in re.finditer(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
        if found[1] == language and not all(map(NOT_RUN.match, found[2].splitlines()))
    ]


@pytest.fixture
def localise(origin, monkeypatch, tmp_path):
    origin.page("*", PAGE)
    origin.page("/search", {"results": [{"title": "Retries", "url": origin.url("/hit")}]})
    models.ModelServer(origin)
    settings = {"ALLOW": "127.0.0.1", "ALLOW_PRIVATE": "127.0.0.1", "SEARXNG_URL": origin.url()}
    settings["FORGES"] = f"github {origin.url('/forge/')}"
    refs = f"{'a' * 40} HEAD\0 symref=HEAD:refs/heads/main\n"
    refs += f"{'a' * 40} refs/heads/main\n{'a' * 40} refs/tags/0.27.2\n"
    origin.page("/forge/encode/httpx.git/info/refs", refs, "text/plain")
    origin.page(f"/forge/api/v3/repos/encode/httpx/tarball/{'a' * 40}", packed({"docs/a.md": "Timeouts."}))
    install_for_python(
        tmp_path / ".venv", "httpx", "0.27.2", f"Home-page: {origin.url('/forge/encode/httpx')}"
    )
    for name, value in settings.items():
        monkeypatch.setenv(f"FETCHWELL_{name}", value)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "page.html").write_text(PAGE)
    (tmp_path / ".claude").mkdir()
    (tmp_path / ".claude" / "settings.json").write_text("{}")

    def on_origin(address):
        return origin.url("/forge" if address[0] == "https://github.com" else "")

    return lambda text: re.sub(r"https?://[\w.:-]+", on_origin, text).replace("python-httpx.org", "127.0.0.1")


@pytest.mark.parametrize("code", examples("python"))
def test_python_examples(code, localise, origin):
    replies = [
        models.anthropic_message(models.tool_use("web_fetch", url=origin.url("/")), stop_reason="tool_use"),
        models.anthropic_message("Done."),
    ]
    claude = SimpleNamespace(messages=SimpleNamespace(create=lambda **_: replies.pop(0)))
    names = {"fetchwell": fetchwell, "claude": claude, "MODEL": "small", "messages": []}
    compiled = compile(localise(code), "example", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    if coroutine := eval(compiled, names):
        asyncio.run(coroutine)
    assert origin.requests or "kit" in names or "convert(" in code


@pytest.mark.skipif(os.name != "posix", reason="the examples are for a POSIX shell")
@pytest.mark.parametrize("code", examples("sh"))
def test_shell_examples(code, localise):
    lines = [line for line in localise(code).splitlines() if not NOT_RUN.match(line)]
    port = free_port()
    script = "\n".join(line for line in lines if "fetchwell serve" not in line)
    script = script.replace("curl ", "curl -fsS ").replace("localhost:8000", f"127.0.0.1:{port}")
    serving = [line for line in lines if "fetchwell serve" in line] or ["fetchwell serve"] * (
        "curl" in script
    )

    def run_script():
        done = subprocess.run(["sh", "-ec", script], capture_output=True, text=True, timeout=60)
        assert done.returncode == 0 and "model_failed" not in done.stderr, done.stdout + done.stderr

    if not serving:
        return run_script()
    command = (
        serving[0].replace("fetchwell serve", "exec fetchwell serve") + f" --host 127.0.0.1 --port {port}"
    )
    with running(["sh", "-c", command], port):
        return run_script()


@pytest.mark.parametrize("code", examples("toml"))
def test_toml_examples(code, tmp_path):
    parsed = tomllib.loads(code)
    if "services" not in parsed:  # That one is Kimi's file.
        (tmp_path / "config.toml").write_text(code)
        assert (
            parsed.keys()
            <= fetchwell.Client(fetchwell.Settings(config=tmp_path / "config.toml")).settings.sources.keys()
        )


@pytest.mark.parametrize("code", examples("json"))
def test_json_examples(code):
    assert json.loads(code)


def test_every_setting_and_option_is_in_the_manual():
    settings, reading = ((ROOT / "docs" / name).read_text("utf-8") for name in ("settings.md", "reading.md"))
    assert [name for name in SETTING_PARAMETERS if f"`{name}`" not in settings] == []
    assert [option.name for option in READ_PARAMETERS if f"`{option.name}`" not in reading] == []


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            outline = fetchwell.convert(target.read_bytes(), content_type="text/markdown").outline
            assert anchor in [section.anchor for section in outline]


def test_every_note_code_is_in_the_manual():
    manual = "".join(page.read_text("utf-8") for page in ROOT.glob("docs/*.md"))
    assert [code for code in get_args(NoteCode) if f"`{code}`" not in manual] == []


def test_every_error_code_and_result_field_is_in_the_manual():
    results = (ROOT / "docs" / "results.md").read_text("utf-8")
    names = [*get_args(ErrorCode), *(field.name for field in fields(fetchwell.Page))]
    assert [name for name in names if f"`{name}`" not in results] == []


def test_every_site_option_is_in_the_manual():
    sites = (ROOT / "docs" / "sites.md").read_text("utf-8")
    names = [option.name for option in (*SITE_PARAMETERS, *CRAWL_PARAMETERS)]
    assert [name for name in names if not re.search(rf"(`|--){name}\b", sites)] == []


def test_the_readme_links_to_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []
