"""The operator's settings: an argument or flag, then a FETCHWELL_* variable, then the config file."""

from __future__ import annotations

import os
import re
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs

from fetchwell.config.parameters import Kind, Parameter
from fetchwell.core.errors import FetchwellError
from fetchwell.version import __version__

ModelFunction = Callable[[str, str], Awaitable[str]]
"""Takes the system prompt and the user message, and returns the model's text."""

TokenFunction = Callable[[], Awaitable[str]]


class TokenProvider(NamedTuple):
    """An account's API, whose `<base_url>/fetch` is tried after `hosted_url`."""

    base_url: str
    token: TokenFunction


_UNSET: Any = object()
_PREFIX = "FETCHWELL_"
_MAX_DOCUMENT_BYTES = 50 * 2**20
# Kubernetes gives every pod such variables for a Service called fetchwell.
_SERVICE_LINK = re.compile(r"(\w+_)?(service_host|service_port|port)(_\w+)?")
_TAKE_FUNCTIONS = ("model", "hosted_key")


def _setting(kind: Kind, default: Any, help: str, **limits: Any) -> Any:
    return field(default=_UNSET, metadata={"kind": kind, "default": default, "help": help, **limits})


def _text(help: str, default: str | None = None) -> Any:
    return _setting("string", default, help)


def _secret(help: str) -> Any:
    return _setting("string", None, help, secret=True)


def _list(help: str) -> Any:
    return _setting("array", (), help)


@dataclass(frozen=True, kw_only=True, repr=False)
class Settings:
    """Whatever is not given here comes from the environment, the config file or the default."""

    allow_private: Sequence[str] = _list("Private hosts that may be read: host, host:port or CIDR.")
    allow: Sequence[str] = _list("Read only what these rules match.")
    deny: Sequence[str] = _list("Never read what these rules match.")
    ask: Sequence[str] = _list("Tools ask for approval before reading what these rules match.")
    permissions_file: str | None = _text("A Claude-style settings file with WebFetch and WebSearch rules.")
    credentials: Sequence[str] = _setting(
        "array", (), "Logins for private pages, each as PREFIX HEADER: VALUE.", secret=True
    )
    forges: Sequence[str] = _list("Self-hosted forges, each as KIND URL: github, gitlab, gitea or forgejo.")
    timeout: float = _setting("number", 60.0, "Seconds for one read, from DNS to Markdown.", minimum=0.001)
    max_bytes: int = _setting(
        "integer",
        10 * 2**20,
        "Largest body, after decompression. Unless it is set, documents and data files may have 50 MiB.",
        minimum=1,
    )
    user_agent: str = _text("The User-Agent header.", f"fetchwell/{__version__}")
    proxy: str | None = _text("An HTTP, HTTPS or SOCKS5 proxy URL, in place of the proxy variables.")
    robots: bool = _setting("boolean", False, "Obey robots.txt.")
    suggest: bool = _setting("boolean", True, "After a 404, suggest addresses that the site really has.")

    site_robots: bool = _setting(
        "boolean", True, "Obey robots.txt and Crawl-delay when reading a whole site."
    )
    site_max_pages: int = _setting(
        "integer", 200, "The most pages that one site question may request.", minimum=1
    )
    project_dir: str | None = _text("The project whose packages pkg: names; by default the working folder.")

    cache_dir: str | None = _text("Folder for the cache and saved files; by default the user's cache folder.")
    cache_url: str | None = _text("A Valkey or Redis URL, for a cache that replicas share.")
    cache_ttl: float = _setting(
        "number", 900.0, "Seconds for which a page is fresh; 0 is no cache.", minimum=0
    )
    cache_max_bytes: int = _setting("integer", 512 * 2**20, "Size of the SQLite cache.", minimum=1)

    model: str | ModelFunction | None = _text(
        "The model that answers prompts: openai:NAME or anthropic:NAME."
    )
    model_url: str | None = _text("The model's endpoint, such as http://127.0.0.1:8080/v1.")
    model_key: str | None = _secret("The model's API key.")
    model_timeout: float = _setting("number", 120.0, "Seconds for one model call.", minimum=0.001)
    model_window: int = _setting("integer", 100_000, "Characters of a page in one model call.", minimum=1)
    summary_chars: int = _setting("integer", 8_000, "Longest summary of the next window.", minimum=1)

    semantic: bool = _setting("boolean", False, "Rank query passages by meaning too (the semantic extra).")
    semantic_model: str = _text(
        "A Hugging Face name or a folder with an ONNX model.", "Xenova/all-MiniLM-L6-v2"
    )
    ocr_data: str | None = _text("A folder of Tesseract language data, for scanned PDF pages.")
    browser: bool = _setting("boolean", False, "Render pages that need JavaScript (the browser extra).")
    browser_path: str | None = _text("The Chromium program; by default the one on PATH.")

    search: Sequence[str] = _list("Search providers in order of fallback, or off.")
    searxng_url: str | None = _text("Address of a SearXNG instance.")
    brave_url: str = _text("Address of Brave's search API.", "https://api.search.brave.com")
    brave_key: str | None = _secret("Brave's API key.")
    tavily_url: str = _text("Address of Tavily's API.", "https://api.tavily.com")
    tavily_key: str | None = _secret("Tavily's API key.")
    moonshot_url: str | None = _text("Full address of a Kimi-style search service.")
    moonshot_key: str | None = _secret("That service's key.")
    anthropic_url: str = _text("Address of Anthropic's API, for search.", "https://api.anthropic.com")
    anthropic_key: str | None = _secret("Anthropic's API key, for search.")
    anthropic_model: str | None = _text("The Anthropic model that searches.")
    openai_url: str = _text("Address of OpenAI's API, for search.", "https://api.openai.com/v1")
    openai_key: str | None = _secret("OpenAI's API key, for search.")
    openai_model: str | None = _text("The OpenAI model that searches.")

    hosted_url: str | None = _text("Full address of a Kimi-style fetch service to read through.")
    hosted_key: str | TokenFunction | None = _secret("That service's key.")
    service_headers: Sequence[str] = _setting(
        "array", (), "Extra headers for Kimi-style services, each as Name: value.", secret=True
    )

    token: str | None = _secret("The bearer token that callers of the HTTP service must send.")
    service_hosts: Sequence[str] = _list("Host names under which the HTTP service is reached.")
    max_requests: int = _setting("integer", 256, "Requests that a service worker takes at once.", minimum=1)

    config: str | os.PathLike[str] | None = field(default=None, compare=False)
    """The config file; by default FETCHWELL_CONFIG, else config.toml in the user's config folder."""
    sources: dict[str, str] = field(default_factory=dict, init=False, compare=False)
    """Where each setting that is not at its default came from."""

    def __post_init__(self) -> None:
        variables = _read_variables()
        path = self.config or variables.pop("config", None)
        stored, file_name = _read_file(path)
        for name, parameter in SETTING_PARAMETERS.items():
            value, source = getattr(self, name), "argument"
            if value is _UNSET and variables.get(name):
                value, source = variables[name], _PREFIX + name.upper()
            elif value is _UNSET and name in stored:
                value, source = stored[name], file_name
            if value is _UNSET:
                value = parameter.default
            else:
                self.sources[name] = source
                if not (callable(value) and name in _TAKE_FUNCTIONS):
                    value = parameter.parse(value, "" if source == "argument" else f" (from {source})")
            object.__setattr__(self, name, value)

    def with_preset(self, **preset: Any) -> Settings:
        """These settings with other defaults: whatever the operator has set still wins."""
        changed = replace(self, **{name: value for name, value in preset.items() if name not in self.sources})
        object.__setattr__(changed, "sources", self.sources)
        return changed

    @property
    def max_document_bytes(self) -> int:
        """The size limit for PDF, Office, JSON, YAML and CSV. A `max_bytes` that is set holds for all."""
        return self.max_bytes if "max_bytes" in self.sources else _MAX_DOCUMENT_BYTES

    @property
    def cache_folder(self) -> Path:
        chosen = self.cache_dir or platformdirs.user_cache_dir("fetchwell", appauthor=False)
        return Path(chosen).expanduser().absolute()

    def shown(self, name: str) -> Any:
        """A setting's value with any secret hidden, those in URLs too."""
        value = getattr(self, name)
        if value and SETTING_PARAMETERS[name].secret:
            return "***"
        if isinstance(value, str) and (name == "proxy" or name.endswith("_url")):
            return without_secrets(value)
        if name == "forges":
            return tuple(" ".join(map(without_secrets, entry.split()[:2])) for entry in value)
        return value

    def __repr__(self) -> str:
        return f"Settings({', '.join(f'{name}={self.shown(name)!r}' for name in self.sources)})"


SETTING_PARAMETERS = {
    setting.name: Parameter(setting.name, **setting.metadata)
    for setting in fields(Settings)
    if setting.metadata
}


def without_secrets(url: str) -> str:
    return re.sub(r"\?.*", "?***", re.sub(r"^(\w+://)?.*@", r"\1***@", url))


def default_config_file() -> Path:
    return platformdirs.user_config_path("fetchwell", appauthor=False) / "config.toml"


def _read_variables() -> dict[str, str]:
    found = {
        name[len(_PREFIX) :].lower(): os.environ[name] for name in os.environ if name.startswith(_PREFIX)
    }
    checked = (name for name in found if name != "config" and not _SERVICE_LINK.fullmatch(name))
    _refuse_unknown(checked, lambda name: f"variable {_PREFIX}{name.upper()}")
    return found


def _read_file(named: str | os.PathLike[str] | None) -> tuple[dict[str, Any], str]:
    path = Path(named).expanduser() if named else default_config_file()
    if not named and not os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a closed folder
        return {}, ""
    import tomllib

    try:
        stored = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise FetchwellError(
            "invalid_option",
            f"The config file {path} cannot be read: {error}.",
            "It must be a TOML file, saved as UTF-8.",
        ) from None
    _refuse_unknown(stored, lambda name: f"key {name!r} in {path}")
    return stored, str(path)


def _refuse_unknown(names: Iterable[str], describe: Callable[[str], str]) -> None:
    for name in names:
        if name not in SETTING_PARAMETERS:
            import difflib

            near = difflib.get_close_matches(name.lower(), SETTING_PARAMETERS, n=1)
            hint = f"Did you mean {near[0]}?" if near else "The manual's page on settings lists them."
            raise FetchwellError("invalid_option", f"Unknown setting: {describe(name)}.", hint)
