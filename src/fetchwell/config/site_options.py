"""The options of `site` and `crawl`. CLI flags, the tool's schema and the HTTP API come from these."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike, fspath
from typing import Any, Literal, TypedDict

from fetchwell.config.options import READ_PARAMETERS
from fetchwell.config.parameters import Parameter, parse_arguments
from fetchwell.core.errors import FetchwellError

SITE_URL_PARAMETER = Parameter(
    "url",
    "string",
    "A site or a repository, or any folder or page of it.",
    required=True,
)
_SHARED = (
    Parameter("version", "string", "Of a repository, such as 0.27: its newest tag that matches."),
    next(parameter for parameter in READ_PARAMETERS if parameter.name == "links"),
    Parameter("include", "array", "Only pages whose path matches one of these globs, such as api/*.", ()),
    Parameter("exclude", "array", "No pages whose path matches one of these globs.", ()),
)
SITE_PARAMETERS = (
    Parameter("query", "string", "What to look up. Without it, the site's pages are listed."),
    Parameter("max_pages", "integer", "Most pages to request; cached ones are free.", 40, minimum=1),
    Parameter("max_chars", "integer", "Most characters to return.", 8_000, minimum=1),
    Parameter("offset", "integer", "Where to read on in the list of pages. Not with query.", 0, minimum=0),
    *_SHARED,
)
CRAWL_PARAMETERS = (
    Parameter("out", "string", "A folder for one Markdown file a page, and a manifest."),
    Parameter("max_pages", "integer", "Most pages to read (default 1,000).", 1_000, minimum=1),
    Parameter("chunks", "boolean", "Give each page in pieces, cut at its headings and blocks.", False),
    Parameter(
        "accept_changes", "boolean", "Update the folder even if much of the site has gone or changed.", False
    ),
    *_SHARED,
)


def check_version(arguments: Mapping[str, Any]) -> None:
    """As a number, 3.10 has already become 3.1, which is another version."""
    if isinstance(arguments.get("version"), float):
        raise FetchwellError("invalid_option", "version must be a string.", 'Put it in quotes, as in "3.10".')


@dataclass(frozen=True, slots=True)
class SiteOptions:
    query: str | None
    max_pages: int
    max_chars: int
    offset: int
    links: str
    include: tuple[str, ...]
    exclude: tuple[str, ...]
    version: str | None = None

    @classmethod
    def parse(cls, arguments: Mapping[str, Any]) -> SiteOptions:
        check_version(arguments)
        options = cls(**parse_arguments(SITE_PARAMETERS, arguments))
        options = replace(options, query=(options.query or "").strip() or None)
        if options.query and options.offset:
            raise FetchwellError(
                "invalid_option",
                "query and offset exclude each other.",
                "Ask again to have more pages read, or raise max_chars for more passages.",
            )
        return options


@dataclass(frozen=True, slots=True)
class CrawlOptions:
    out: str | None
    max_pages: int
    chunks: bool
    accept_changes: bool
    links: str
    include: tuple[str, ...]
    exclude: tuple[str, ...]
    version: str | None = None

    @classmethod
    def parse(cls, arguments: Mapping[str, Any]) -> CrawlOptions:
        check_version(arguments)
        if isinstance(out := arguments.get("out"), PathLike):
            arguments = {**arguments, "out": fspath(out)}
        return cls(**parse_arguments(CRAWL_PARAMETERS, arguments))


class _SharedKeywords(TypedDict, total=False):
    max_pages: int
    links: Literal["inline", "compact", "none"]
    include: Sequence[str]
    exclude: Sequence[str]
    version: str | None


class SiteKeywords(_SharedKeywords, total=False):
    max_chars: int
    offset: int


class CrawlKeywords(_SharedKeywords, total=False):
    out: str | PathLike[str] | None
    chunks: bool
    accept_changes: bool
