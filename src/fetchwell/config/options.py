"""The reading and search options. CLI flags, tool schemas and the HTTP API all come from this declaration."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from fetchwell.config.keywords import Accept, LinkStyle, Scope
from fetchwell.config.parameters import Kind, Parameter, parse_arguments
from fetchwell.core.body import ConversionOptions
from fetchwell.core.errors import FetchwellError

TOOL_WINDOW_CHARS = 20_000
TOOL_WINDOW_BYTES = 40_000
"""A window of Chinese or Japanese would otherwise cost several times the tokens of one in English."""
LOOKUP_CHARS = 6_000
MOST_RESULTS = 20

ACCEPT_HEADERS = {
    "auto": "text/markdown, text/html;q=0.9, text/plain;q=0.8, */*;q=0.1",
    "markdown": "text/markdown, */*;q=0.1",
    "html": "text/html, */*;q=0.1",
    "text": "text/plain, */*;q=0.1",
}


def _option(kind: Kind, default: Any, help: str, **limits: Any) -> Any:
    return field(default=default, metadata={"kind": kind, "help": help, **limits})


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """What one read asks for. docs/reading.md explains each option."""

    offset: int = _option("integer", 0, "Character to start at; pass next_offset to read on.", minimum=0)
    max_chars: int | None = _option("integer", None, "Most characters to return.", minimum=1)
    section: str | None = _option(
        "string",
        None,
        "One section, by anchor, title or defined term. PDF: page=3-5. JSON, YAML: a JSON Pointer. "
        "Text files: L10-L20.",
    )
    query: str | None = _option(
        "string",
        None,
        "Return the passages that best answer this, verbatim. Add other wordings, as the page might put it, "
        "after |: 'stop a child | kill subprocess'.",
    )
    find: str | None = _option(
        "string",
        None,
        "Return each place where this literal text occurs. Link targets are searched only for a URL or path.",
    )
    outline: bool = _option("boolean", False, "List headings and API definitions with anchors and sizes.")
    prompt: str | None = _option("string", None, "Have a model answer this from the page.")
    scope: Scope = _option(
        "string",
        "main",
        "main content (default), the full page, or the raw body.",
        choices=("main", "full", "raw"),
    )
    links: LinkStyle = _option(
        "string",
        "inline",
        "inline is absolute; compact is relative to the page's URL, without in-page targets or tracking; "
        "none has no targets.",
        choices=("inline", "compact", "none"),
    )
    accept: Accept = _option("string", "auto", "Format to ask the server for.", choices=tuple(ACCEPT_HEADERS))
    follow_redirects: bool = _option("boolean", False, "Also follow redirects to another site.")
    fresh: bool = _option("boolean", False, "Bypass the cache.")
    render: bool = _option("boolean", False, "Run the page's JavaScript in a browser, where one is enabled.")

    # These two are not options that a caller names: `tool_options` sets them.
    max_bytes: int | None = None
    """A window also ends before it passes this many bytes of UTF-8."""
    brief_miss: bool = False
    """A `section` that matches nothing gives near matches and top sections, and not the page."""

    def __post_init__(self) -> None:
        chosen = [name for name in ("query", "find", "outline", "prompt") if getattr(self, name)]
        if len(chosen) > 1:
            raise FetchwellError(
                "invalid_option",
                f"{' and '.join(chosen)} exclude each other.",
                "Give only one of them.",
            )

    @classmethod
    def parse(cls, arguments: Mapping[str, Any]) -> ReadOptions:
        return cls(**parse_arguments(READ_PARAMETERS, arguments))

    @property
    def is_lookup(self) -> bool:
        return bool(self.query or self.find or self.outline)

    def conversion(
        self,
        base: ConversionOptions | None = None,
        *,
        ocr_data: str | None = None,
        pages: tuple[int, int] | None = None,
        needs_whole: bool = False,
    ) -> ConversionOptions:
        """How to convert a body for this read. `base` has what a dialect sets and no option can."""
        looks_in_dropped_text = bool(self.section or self.query or self.find or self.prompt)
        return (base or ConversionOptions())._replace(
            raw=self.scope == "raw",
            main_only=self.scope == "main" and not (needs_whole or looks_in_dropped_text),
            links=self.links != "none",
            compact_links=self.links == "compact",
            pages=pages,
            ocr_data=ocr_data or "",
        )


def tool_options(options: ReadOptions, links_given: bool = True) -> ReadOptions:
    """The defaults for a model, which pays for every character, where a program would get everything."""
    if not (options.max_chars or options.is_lookup):
        options = replace(options, max_chars=TOOL_WINDOW_CHARS, max_bytes=TOOL_WINDOW_BYTES)
    return replace(
        options, brief_miss=bool(options.section), links=options.links if links_given else "compact"
    )


URL_PARAMETER = Parameter(
    "url", "string", "An http or https URL. A #fragment selects that section.", required=True
)
READ_PARAMETERS = tuple(
    Parameter(option.name, default=option.default, **option.metadata)
    for option in fields(ReadOptions)
    if option.metadata
)

SEARCH_PARAMETERS = (
    Parameter("query", "string", "What to search the web for.", required=True),
    Parameter("max_results", "integer", "Most results to return.", 5, minimum=1, maximum=MOST_RESULTS),
    Parameter("allowed_domains", "array", "Only results from these domains and their subdomains.", ()),
    Parameter("blocked_domains", "array", "No results from these domains or their subdomains.", ()),
    Parameter(
        "read",
        "integer",
        "Also fetch this many top results and attach the best passages among them.",
        0,
        minimum=0,
        maximum=MOST_RESULTS,
    ),
)
