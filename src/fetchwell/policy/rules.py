"""Rules that name hosts and paths: `example.com`, `*.example.com`, URL globs, `WebFetch(domain:...)`."""

from __future__ import annotations

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple
from urllib.parse import unquote

from fetchwell.core.errors import FetchwellError
from fetchwell.policy import forges
from fetchwell.policy.urls import Url, normalise_host, remove_dot_segments, split_authority

_TOOL_RULE = re.compile(r"WebFetch\(\s*(?:domain:)?\s*(.*?)\s*\)", re.IGNORECASE)
_GLOB = re.compile(r"(?:(https?|\*)://)?([^/?#]+)(/[^#]*)?", re.IGNORECASE)
_EVERY_SEGMENT = 10_000


class Rule(NamedTuple):
    text: str
    https_only: bool
    host: str
    port: int | None
    path: str

    def matches_host(self, url: Url) -> bool:
        return fnmatchcase(url.host, self.host) and self.port in (None, url.port)

    def path_matches(self, url: Url, any_case: int = 0) -> list[bool]:
        """For each way in which a server might read the path, whether the rule matches it.

        In the first `any_case` segments, letter case does not count.
        """
        decoded = unquote(url.path)
        collapsed = remove_dot_segments(re.sub(r"[/\\]+", "/", re.sub(r";[^/]*", "", decoded)))
        query = unquote(url.query) if "[?]" in self.path else ""
        pattern = _lowered(self.path, any_case)
        return [fnmatchcase(_lowered(path + query, any_case), pattern) for path in (decoded, collapsed)]

    def restricts(self, url: Url) -> bool:
        return self.matches_host(url) and any(self.path_matches(url, any_case=_EVERY_SEGMENT))

    def restricts_file(self, page: Url) -> bool:
        """A rule for a path in a repository holds on every route to that path, and at every ref."""
        named = forges.file_in(self.path.lower()) if self.matches_host(page) else None
        asked = forges.file_in(page.path.lower()) if named else None
        if not (named and asked and fnmatchcase(asked.repository, named.repository)):
            return False
        segments = asked.path.rstrip("/").split("/")
        # Where the ref may hold slashes, the path may start at any of them.
        starts = 1 if asked.ref == named.ref or forges.is_whole_ref(asked.ref) else len(segments)
        at_or_below = named.path.rstrip("/").removesuffix("/*") + "/*"
        return any(fnmatchcase("/".join([*segments[start:], ""]), at_or_below) for start in range(starts))

    def may_restrict_files_in(self, repository: Url) -> bool:
        """The path `/` stands for any repository of that host."""
        if not self.matches_host(repository):
            return False
        if repository.path == "/":
            return True
        if named := forges.file_in(self.path.lower()):
            return fnmatchcase(repository.path.lower(), named.repository)
        fixed, star, _ = self.path.lower().partition("*")
        return bool(star) and any(
            start.startswith(fixed) for start in forges.file_address_starts(repository.path.lower())
        )


class Rules:
    """Where a URL can be read in two ways, a rule that restricts takes it and one that permits does not."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._rules = [_parse_rule(text) for text in texts]

    def __bool__(self) -> bool:
        return bool(self._rules)

    @property
    def texts(self) -> list[str]:
        return [rule.text for rule in self._rules]

    def restricting(self, url: Url) -> str | None:
        """The first rule that could mean `url`."""
        return next((rule.text for rule in self._rules if rule.restricts(url)), None)

    def restrict_file(self, page: Url) -> bool:
        return any(rule.restricts_file(page) for rule in self._rules)

    def may_restrict_files_in(self, repository: Url) -> bool:
        return any(rule.may_restrict_files_in(repository) for rule in self._rules)

    def permit(self, url: Url, *, any_path: bool = False) -> bool:
        any_case = (forges.repository_in(url) or "").count("/") if self._rules else 0
        return any(
            rule.matches_host(url) and (any_path or all(rule.path_matches(url, any_case)))
            for rule in self._rules
            if url.scheme == "https" or not rule.https_only
        )


def _lowered(path: str, segments: int) -> str:
    parts = path.split("/")
    return "/".join([*map(str.lower, parts[: segments + 1]), *parts[segments + 1 :]])


def host_pattern(text: str) -> str:
    if "*" not in text:
        return normalise_host(text)
    labels = text.lower().removesuffix(".").split(".")
    return ".".join(label if label.isascii() else normalise_host(label) for label in labels)


def _parse_rule(text: str) -> Rule:
    tool_rule = _TOOL_RULE.fullmatch(text)
    glob = _GLOB.fullmatch(tool_rule[1] if tool_rule else "*" if text == "WebFetch" else text)
    malformed = FetchwellError(
        "invalid_option",
        f"The rule {text!r} is malformed.",
        "Write it like example.com, *.example.com, example.com/docs/* or WebFetch(domain:example.com).",
    )
    if not glob or (glob[3] or "").startswith("//"):
        raise malformed
    try:
        host, port = split_authority(glob[2].removesuffix(":*"))
        host = host_pattern(host)
    except FetchwellError:
        raise malformed from None
    # A pasted address ends in a slash and means the site. Only * is special: [ and ? are common in URLs.
    path = "*" if glob[3] in (None, "/") else re.sub(r"[\[?]", r"[\g<0>]", unquote(glob[3]))
    return Rule(text, (glob[1] or "").lower() == "https", host, port, path)
