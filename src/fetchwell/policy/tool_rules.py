"""Permission rules as agents write them: a tool's name, and perhaps a pattern in parentheses.

Claude Code and Qwen Code write `WebFetch(domain:example.com)`. Kimi Code writes a glob on the whole URL,
as in `FetchURL(https://example.com/{a,b}/**)`, and a leading `!` turns it round. All of them call an MCP
server's tool `mcp__SERVER__TOOL`, and take `*` in a name. Where they differ, a rule that restricts gets
the widest reading.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Set
from fnmatch import fnmatchcase
from typing import NamedTuple
from urllib.parse import unquote

from fetchwell.core.errors import FetchwellError
from fetchwell.policy.forges import pages_behind
from fetchwell.policy.rules import Rules
from fetchwell.policy.urls import Url

_QWEN_NAMES = {"web_fetch", "webfetchtool"}
FETCH_TOOLS = {"webfetch", "fetchurl", "fetch", *_QWEN_NAMES}
SITE_TOOLS = {"web_site"}
SEARCH_TOOLS = {"websearch", "web_search"}

_DOMAIN_PREFIX = re.compile(r"^domain:\s*", re.IGNORECASE)
_EXTENDED_GLOB = re.compile(r"[@!+]\(|\(.*\|.*\)")
_BRACES = re.compile(r"(?<!\\)\{([^{}]*,[^{}]*)\}")
# `/**` may also stand for no folder at all.
_ANY_FOLDERS = re.compile(r"(?<!/)/\*\*(?=/|$)")


class ToolRule(NamedTuple):
    text: str
    server: str
    tool: str
    pattern: str

    @classmethod
    def parse(cls, text: str) -> ToolRule:
        name, _, pattern = text.partition("(")
        server, tool = "", name.strip().lower()
        if tool.startswith("mcp__"):
            server, _, tool = tool.removeprefix("mcp__").partition("__")
        return cls(text, server, tool or "*" * bool(server), pattern.removesuffix(")").strip())

    @classmethod
    def from_setting(cls, text: str) -> ToolRule:
        """The settings `deny` and `ask` also take a URL pattern with no tool's name."""
        rule = cls.parse(text)
        is_for_a_tool = rule.server or rule.tool in FETCH_TOOLS | SITE_TOOLS | SEARCH_TOOLS
        return rule if is_for_a_tool else cls(text, "", "webfetch", text)

    def names(self, tools: Set[str], *, restricts: bool) -> bool:
        if not self.server or "fetchwell" in self.server or fnmatchcase("fetchwell", self.server):
            return any(fnmatchcase(tool, name) for tool in tools for name in _expanded(self.tool))
        # Users choose the name of our server. Many servers that read no web page have a tool called fetch.
        return restricts and self.tool in tools and (self.tool != "fetch" or self.server == "fetch")

    @property
    def has_path(self) -> bool:
        return bool(re.sub(r"^[^/]*://", "", self.pattern).partition("/")[2].strip("*"))


class UrlRules(Rules):
    """The URLs that some tool rules cover."""

    def __init__(self, rules: Iterable[ToolRule]) -> None:
        self._patterns = [_UrlPattern(rule) for rule in rules]

    def not_restricting(self, url: Url) -> UrlRules:
        """The rules that are left once `url` has been approved."""
        return UrlRules(each.rule for each in self._patterns if not UrlRules([each.rule]).restricting(url))

    def __bool__(self) -> bool:
        return bool(self._patterns)

    @property
    def texts(self) -> list[str]:
        return [pattern.rule.text for pattern in self._patterns]

    def restricting(self, url: Url, *, as_written: bool = False) -> str | None:
        """Unless `as_written`, a rule for a forge's page holds for the other addresses of its content."""
        pages = set(pages_behind(url)) if self._patterns and not as_written else set()
        found = (
            each for each in self._patterns if each.restricts(url) or any(map(each.restricts_page, pages))
        )
        return next((pattern.rule.text for pattern in found), None)

    def name(self, page: Url) -> bool:
        """Whether a rule is about this page, and does not merely cover all but some others."""
        return any(pattern.restricts_page(page) for pattern in self._patterns)

    def restricting_files_in(self, repository: Url) -> str | None:
        found = (pattern for pattern in self._patterns if pattern.may_restrict_files_in(repository))
        return next((pattern.rule.text for pattern in found), None)

    def permit(self, url: Url, *, any_path: bool = False) -> bool:
        return any(pattern.permits(url, any_path) for pattern in self._patterns)


class _UrlPattern:
    def __init__(self, rule: ToolRule) -> None:
        self.rule = rule
        self._is_negated = rule.pattern.startswith("!")
        pattern = _DOMAIN_PREFIX.sub("", rule.pattern.removeprefix("!")) if rule.pattern else "*"
        if rule.tool in _QWEN_NAMES and not re.search(r"[/*]", pattern):
            pattern = "{,*.}" + pattern  # Qwen's domains include their subdomains.
        pattern = re.sub(r"^http(\*|s\?)://", "*://", pattern)
        pattern = _ANY_FOLDERS.sub("{,/*}", pattern)
        globs = [re.sub(r"\\(.)", r"\1", glob) for glob in _expanded(pattern)]
        if _EXTENDED_GLOB.search(pattern):
            hint = "Write alternatives as {a,b}, or as a rule each."
            raise FetchwellError("invalid_option", f"The rule {rule.text!r} is malformed.", hint)
        self._rules = Rules(globs)
        # Kimi matches the URL as one string, in which `*` can reach from the host into the path.
        self._url_globs = globs if rule.tool != "webfetch" and not _DOMAIN_PREFIX.match(rule.pattern) else []

    def restricts(self, url: Url) -> bool:
        return not self._rules.permit(url) if self._is_negated else self._could_match(url)

    def restricts_page(self, page: Url) -> bool:
        """A page has many spellings, and a negated pattern would match one of them whatever the page."""
        return not self._is_negated and (self._could_match(page) or self._rules.restrict_file(page))

    def may_restrict_files_in(self, repository: Url) -> bool:
        return not self._is_negated and self._rules.may_restrict_files_in(repository)

    def permits(self, url: Url, any_path: bool) -> bool:
        return not self._could_match(url) if self._is_negated else self._rules.permit(url, any_path=any_path)

    def _could_match(self, url: Url) -> bool:
        return bool(self._rules.restricting(url)) or any(
            fnmatchcase(unquote(str(url)).lower(), unquote(glob).lower()) for glob in self._url_globs
        )


def _expanded(pattern: str) -> list[str]:
    """`a{b,c}` is `ab` and `ac`."""
    if not (braces := _BRACES.search(pattern)):
        return [pattern]
    before, after = pattern[: braces.start()], pattern[braces.end() :]
    return [glob for choice in braces[1].split(",") for glob in _expanded(before + choice + after)]
