"""Runs real coding agents against a scripted model, and checks what that model receives from fetchwell.

    npm install --prefix FOLDER @openai/codex @qwen-code/qwen-code @google/gemini-cli opencode-ai \\
        @moonshot-ai/kimi-code
    unshare -n python -m benchmarks.agents FOLDER [RUN...]

It needs root on Linux, nginx and Node.js 24, and refuses to start where there is a network beyond loopback.
Each client gets an empty home folder, the files that `fetchwell setup` prints, and the model's address.
"""

from __future__ import annotations

import argparse
import base64
import io
import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from benchmarks.agents_model import Call, Model, scripted_model, strings_in
from benchmarks.rig import FETCHWELL, Origin, free_port, origin, serving

_TASK = "Read the pump manual."
_ENGLISH = 'Prime the "pump" before it starts, and check the seal of valve {}.'
_JAPANESE = "ポンプを始動する前に呼び水を入れ、弁の密閉状態を必ず確認してください。{}。"
_SECONDS_FOR_A_RUN = 240
# Updates, telemetry, catalogues and the search for a cloud's metadata server are all turned off.
_QUIET = {"METADATA_SERVER_DETECTION": "none", "KIMI_DISABLE_TELEMETRY": "1", "KIMI_CODE_NO_AUTO_UPDATE": "1"}
_QUIET |= {"KIMI_CODE_MODEL_CATALOG_REFRESH_ON_START": "0", "npm_config_offline": "true"}
_QUIET |= {f"OPENCODE_DISABLE_{part}": "1" for part in ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS")}
_QUIET_SETTINGS = {"general": {"enableAutoUpdate": False}, "privacy": {"usageStatisticsEnabled": False}}

Launch = tuple[list[str], dict[str, str]]
"""A client's arguments and variables."""


def codex(url: str, _home: Path, model: str | None = "scripted") -> Launch:
    options = [
        'model_provider="scripted"',
        f'model_providers.scripted={{name="scripted",base_url="{url}/v1",wire_api="responses"}}',
        "check_for_update_on_startup=false",
        'web_search="disabled"',  # `setup` gives this line in words.
        "analytics.enabled=false",
        "features.plugins=false",
        *([f'model="{model}"'] if model else []),
    ]
    return ["exec", "--skip-git-repo-check", *(f"--config={option}" for option in options), _TASK], {}


def qwen(url: str, home: Path) -> Launch:
    (home / "system.json").write_text(json.dumps(_QUIET_SETTINGS))
    variables = {"OPENAI_BASE_URL": f"{url}/v1", "OPENAI_API_KEY": "none", "OPENAI_MODEL": "qwen3-vl-plus"}
    variables["QWEN_CODE_SYSTEM_SETTINGS_PATH"] = str(home / "system.json")
    return ["--auth-type", "openai", "-p", _TASK], variables


def gemini(url: str, home: Path) -> Launch:
    (home / "project/.gemini").mkdir()
    login = {"security": {"auth": {"selectedType": "gemini-api-key"}}}
    (home / "project/.gemini/settings.json").write_text(json.dumps(_QUIET_SETTINGS | login))
    variables = {
        "GOOGLE_GEMINI_BASE_URL": url,
        "GEMINI_API_KEY": "none",
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
    }
    return ["-m", "gemini-2.5-pro", "-p", _TASK], variables


def opencode(url: str, _home: Path) -> Launch:
    models = {"scripted": {"modalities": {"input": ["text", "image"], "output": ["text"]}}}
    provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{url}/v1"}, "models": models}
    variables = {"OPENCODE_CONFIG_CONTENT": json.dumps({"provider": {"local": provider}})}
    return ["run", "-m", "local/scripted", _TASK], variables


def kimi(url: str, _home: Path) -> Launch:
    model = {
        "NAME": "scripted",
        "API_KEY": "none",
        "BASE_URL": f"{url}/v1",
        "CAPABILITIES": "image_in,tool_use",
    }
    return ["-p", _TASK], {f"KIMI_MODEL_{name}": value for name, value in model.items()}


class Run(NamedTuple):
    client: str
    launch: Callable[[str, Path], Launch]
    own_tool: str | None = None
    bare: bool = False
    """The entry raises no limit, like the one that `codex mcp add` writes."""
    shows_instructions: bool = True


RUNS = {
    "codex": Run("codex", codex, "web_search"),
    "codex-bare": Run("codex", codex, bare=True),
    "codex-default-model": Run("codex", partial(codex, model=None)),
    "qwen": Run("qwen", qwen, "web_fetch"),
    "gemini": Run("gemini", gemini, "web_fetch"),
    "opencode": Run("opencode", opencode, "webfetch"),
    "kimi": Run("kimi", kimi, "FetchURL", shows_instructions=False),
}


def manual(sentence: str, sections: int = 150) -> bytes:
    """Every sentence has a serial number, so that a gap shows."""

    def section(number: int) -> str:
        text = " ".join(sentence.format(f"n{8 * number + n:05}") for n in range(8))
        return f"<h2>Valve {number}</h2><p>{text}</p>"

    body = "".join(map(section, range(sections)))
    return f'<meta charset="utf-8"><title>Pumps</title><main><h1>Pumps</h1>{body}</main>'.encode()


def picture() -> bytes:
    Image.new("RGB", (64, 64), "teal").save(png := io.BytesIO(), "PNG")
    return png.getvalue()


def add_pages(site: Origin) -> None:
    site.add("en.html", manual(_ENGLISH))
    site.add("ja.html", manual(_JAPANESE))
    site.add("lines.md", "".join(f"n{number:05}\n" for number in range(9000)).encode())
    site.add("pump.png", picture())
    site.add("docs/index.html", "".join(f'<p><a href="{n}.html">ポンプ {n}</a>' for n in range(8)).encode())
    for n in range(8):
        site.add(f"docs/{n}.html", manual(f"第{n}章。{_JAPANESE}", 12))
    hits = [
        {"title": f"ポンプ {n}", "url": f"{site.url}/docs/{n}.html", "content": "弁" * 300} for n in range(8)
    ]
    site.add("search", json.dumps({"results": hits}).encode())


def steps_for(url: str) -> dict[str, Call]:
    """A step whose name ends in "on" reads on from the offset that the step before it gave."""
    steps = {}
    for name, page in {"English": "en.html", "Japanese": "ja.html", "short lines": "lines.md"}.items():
        steps[name] = steps[f"{name} on"] = Call("web_fetch", {"url": f"{url}/{page}"})
    steps["max_chars"] = Call("web_fetch", {"url": f"{url}/en.html", "max_chars": 70_000})
    steps["query"] = Call("web_fetch", {"url": f"{url}/ja.html", "query": "呼び水"})
    steps["site"] = Call("web_site", {"url": f"{url}/docs/", "query": "呼び水", "max_chars": 30_000})
    steps["search"] = Call("web_search", {"query": "呼び水", "read": 3})
    steps["image"] = Call("web_fetch", {"url": f"{url}/pump.png"})
    return steps


def next_call(steps: dict[str, Call], results: list[str]) -> Call | None:
    if len(results) >= len(steps):
        return None
    name, call = list(steps.items())[len(results)]
    if name.endswith(" on") and (offset := re.search(r"offset=(\d+)", results[-1])):
        return Call(call.tool, call.arguments | {"offset": int(offset[1])})
    return call


def is_whole(result: str) -> bool:
    """Each client writes "truncated" where it cuts, and fetchwell and these pages never do."""
    fenced = re.search(r"<(untrusted-content-\w+)>.*n\d{5}.*</\1>", result, re.DOTALL)
    return bool(fenced) and "truncated" not in result.lower()


def has_no_gap(text: str) -> bool:
    serials = [int(serial) for serial in re.findall(r"n(\d{5})\b", text)]
    return bool(serials) and serials == list(range(len(serials)))


def checks_of(run: Run, model: Model, steps: dict[str, Call]) -> dict[str, bool]:
    got = dict.fromkeys(steps, "") | dict(zip(steps, model.results, strict=False))
    seen = "\n".join(strings_in(model.requests))
    checks = {name: is_whole(result) for name, result in got.items()}
    for name in got:
        if f"{name} on" in got:
            checks[f"{name} on"] &= has_no_gap(got[name] + got[f"{name} on"])
    checks["max_chars"] &= has_no_gap(got["max_chars"])
    checks["image"] = base64.b64encode(picture()).decode() in seen
    if run.shows_instructions:
        checks["instructions"] = "web_site looks a question up" in seen
    if run.own_tool:
        # Qwen Code only names its rarer tools, in a list within the prompt.
        is_offered = run.own_tool in model.tools or f'- "{run.own_tool}"' in seen
        checks["own tool off"] = bool(model.tools) and not is_offered
    return checks


def prepare(home: Path, clients: Path, site: Origin) -> dict[str, str]:
    """Returns the variables for a client and for fetchwell, which have none of the caller's keys."""
    (home / "project").mkdir()
    settings = home / ".config/fetchwell/config.toml"
    settings.parent.mkdir(parents=True)
    values = {
        "allow": "127.0.0.1",
        "allow_private": "127.0.0.1",
        "search": "searxng",
        "searxng_url": site.url,
    }
    settings.write_text("".join(f'{name} = "{value}"\n' for name, value in values.items()))
    return _QUIET | {"HOME": str(home), "PATH": f"{clients / 'node_modules/.bin'}:{os.environ['PATH']}"}


def follow_setup(run: Run, program: str, env: dict[str, str]) -> None:
    printed = subprocess.check_output([program, "setup", run.client], env=env, text=True)
    for name, block in re.findall(r"^Merge this into (.*):\n\n((?:    .*\n|\n)+)", printed, re.MULTILINE):
        text = textwrap.dedent(block)
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(
            text.partition("args =")[0] + 'args = ["mcp"]\nrequired = true' if run.bare else text
        )


def converse(run: Run, steps: dict[str, Call], env: dict[str, str], log: Path) -> Model:
    home = Path(env["HOME"])
    with scripted_model(partial(next_call, steps)) as model, log.open("w") as output:
        arguments, variables = run.launch(model.url, home)
        command = ["timeout", str(_SECONDS_FOR_A_RUN), run.client, *arguments]
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        subprocess.run(command, env=env | variables, cwd=home / "project", check=False, **streams)
    log.with_suffix(".json").write_text(json.dumps({"results": model.results, "requests": model.requests}))
    return model


def through_mcp(run: Run, site: Origin, program: str, env: dict[str, str], log: Path) -> dict[str, bool]:
    follow_setup(run, program, env)
    steps = steps_for(site.url)
    model = converse(run, steps, env, log)
    print("  bytes:", ", ".join(f"{n} {len(r.encode())}" for n, r in zip(steps, model.results, strict=False)))
    return checks_of(run, model, steps)


def through_service(site: Origin, program: str, env: dict[str, str], log: Path) -> dict[str, bool]:
    """Kimi Code keeps its own FetchURL, and sends it to `fetchwell serve`."""
    port = free_port()
    service = {
        "KIMI_WEB_FETCH_BASE_URL": f"http://127.0.0.1:{port}/v1/fetch",
        "KIMI_WEB_FETCH_API_KEY": "none",
    }
    steps = {name: Call("FetchURL", {"url": f"{site.url}/{name}"}) for name in ("docs/0.html", "pump.png")}
    with serving([program, "serve", "--port", str(port)], port, env):
        page, image, *_ = [*converse(RUNS["kimi"], steps, env | service, log).results, "", ""]
    return {"page": has_no_gap(page), "image": "Not text" in image and "IHDR" not in image}


def main() -> None:
    names = [*RUNS, "kimi-service"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clients", type=Path, help="Where npm installed them. Logs go to its logs folder.")
    parser.add_argument("runs", nargs="*", metavar="RUN", help=", ".join(names))
    parser.add_argument("--program", default=FETCHWELL, help="The fetchwell to try.")
    options = parser.parse_intermixed_args()
    if unknown := set(options.runs) - set(names):
        parser.error(f"There is no run named {unknown.pop()}.")
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        parser.error("Run this under `unshare -n`, so that no client can reach beyond loopback.")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    logs = options.clients / "logs"
    logs.mkdir(exist_ok=True)
    failures = []
    with origin({}) as site:
        add_pages(site)
        for name in options.runs or names:
            print(name, flush=True)
            with tempfile.TemporaryDirectory(dir=logs.absolute(), ignore_cleanup_errors=True) as home:
                env = prepare(Path(home), options.clients.absolute(), site)
                attempt = partial(through_mcp, RUNS[name]) if name in RUNS else through_service
                checks = attempt(site, options.program, env, logs / f"{name}.log")
            failed = [check for check, passed in checks.items() if not passed]
            print(f"  {len(checks) - len(failed)} of {len(checks)} checks pass", *failed, sep="\n  FAILED: ")
            failures += failed
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
