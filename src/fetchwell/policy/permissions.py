"""What tools may do without asking: the `deny` and `ask` settings, and a Claude-style settings file."""

from __future__ import annotations

import json
from collections.abc import Set
from pathlib import Path
from typing import Literal

from fetchwell.config.settings import Settings
from fetchwell.core.errors import FetchwellError
from fetchwell.policy.tool_rules import FETCH_TOOLS, SEARCH_TOOLS, SITE_TOOLS, ToolRule, UrlRules
from fetchwell.policy.urls import Url

Verdict = Literal["deny", "ask", "allow"]
_IN_ORDER: tuple[Verdict, ...] = ("deny", "ask", "allow")


class Permissions:
    """A rule for a fetch tool holds for every read, whichever of that tool's names it uses."""

    def __init__(self, settings: Settings) -> None:
        stored = _read(Path(settings.permissions_file).expanduser()) if settings.permissions_file else {}
        own = {"deny": settings.deny, "ask": settings.ask, "allow": ()}

        def rules_for(tools: Set[str], verdict: Verdict) -> list[ToolRule]:
            rules = [*map(ToolRule.from_setting, own[verdict]), *map(ToolRule.parse, stored.get(verdict, ()))]
            return [rule for rule in rules if rule.names(tools, restricts=verdict != "allow")]

        def on_pages(verdict: Verdict) -> UrlRules:
            # The site tool is judged by its start alone, which would let it reach a path that is ruled out.
            paths = [rule for rule in rules_for(SITE_TOOLS, verdict) if rule.has_path and verdict != "allow"]
            return UrlRules([*rules_for(FETCH_TOOLS, verdict), *paths])

        self._on_pages = {verdict: on_pages(verdict) for verdict in _IN_ORDER}
        self._on_sites = {verdict: UrlRules(rules_for(SITE_TOOLS, verdict)) for verdict in _IN_ORDER}
        self.deny, self.ask = self._on_pages["deny"], self._on_pages["ask"]
        # Queries are not matched, so a pattern restricts every search and permits none.
        searching = (
            verdict
            for verdict in _IN_ORDER
            for rule in rules_for(SEARCH_TOOLS, verdict)
            if verdict != "allow" or rule.pattern in ("", "*")
        )
        self.to_search: Verdict | None = next(searching, None)

    def to_fetch(self, url: Url, *, whole_site: bool = False) -> Verdict | None:
        tables = (self._on_pages, self._on_sites) if whole_site else (self._on_pages,)
        for verdict in _IN_ORDER:
            for rules in (table[verdict] for table in tables):
                if rules.permit(url) if verdict == "allow" else rules.restricting(url):
                    return verdict
        return None


def _read(path: Path) -> dict[str, list[str]]:
    try:
        permissions = json.loads(path.read_bytes()).get("permissions", {})
        listed = {verdict: permissions.get(verdict, []) for verdict in _IN_ORDER}
        if not all(isinstance(rules, list) for rules in listed.values()):
            raise ValueError("allow, ask and deny must be lists")
        return {verdict: [rule.strip() for rule in rules] for verdict, rules in listed.items()}
    except (OSError, ValueError, AttributeError) as error:
        cause = "it has another shape" if isinstance(error, AttributeError) else error
        raise FetchwellError(
            "invalid_option",
            f"The permissions file {path} cannot be read: {cause}.",
            'It must be JSON like {"permissions": {"deny": ["WebFetch(domain:example.com)"]}}.',
        ) from None
