"""A client-side tool, and the one way in which a call to it is checked, approved and run."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping, Set
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from fetchwell.client.client import Client
from fetchwell.config.parameters import Parameter, object_schema, parse_arguments
from fetchwell.config.settings import Settings
from fetchwell.core.errors import FetchwellError
from fetchwell.policy.urls import Url
from fetchwell.tools.approval import ApprovalRequest, Gate
from fetchwell.tools.images import Image
from fetchwell.tools.text import error_text
from fetchwell.tools.vocabulary import Vocabulary

NO_LOGIN = "No login is sent."
"""For a tool's description. It is replaced where the operator has set credentials."""
_OWN_LOGINS = "The operator's logins are sent to their own sites."
_PREVIEW_CHARS = 50


@dataclass(frozen=True)
class ToolResult:
    content: str
    """The text for the model, on failure too."""
    summary: str = ""
    """One line for a person, with no text of the page."""
    error: str | None = None
    image: Image | None = field(default=None, repr=False)
    shorter: Callable[[], ToolResult] | None = field(default=None, repr=False, compare=False)
    """Of a ranking with several entries: the same result without its last."""

    @property
    def success(self) -> bool:
        return self.error is None


class Invocation(NamedTuple):
    client: Client
    arguments: dict[str, Any]
    call_id: str | None
    may_fetch: Callable[[str], Awaitable[bool]]
    """Approves a page that the arguments did not name, such as a search result."""
    vocabulary: Vocabulary
    needs_no_approval: Callable[[Url], bool]


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: tuple[Parameter, ...]
    run: Callable[[Invocation], Awaitable[ToolResult]]
    failure_text: Callable[[FetchwellError, str, str], str] = lambda error, url, text: text
    """Words a failure, given the URL that was asked for and the text that our own tools would show."""
    asks_first: bool = False
    """Ask for approval wherever there is somebody to ask."""
    ignores_unknown: bool = False
    whole_site: bool = False
    """It reads many pages of the URL's host, and approval is asked once for them all."""
    spellings: Mapping[str, str] = field(default_factory=dict)
    """Its own arguments for the reading options that notes and hints advise; see `Vocabulary`."""
    unusable: Callable[[Settings], Set[str]] = lambda settings: frozenset()
    """The parameters that cannot work with an operator's settings."""
    # `Dialect.tools_for` fills in these two.
    unlisted: Set[str] = frozenset()
    """Parameters that the schema leaves out. A call that has one still gets the engine's reply to it."""
    beside: Set[str] = frozenset()
    """The names of the tools that are offered with it."""

    @property
    def searches(self) -> bool:
        return self.parameters[0].name == "query"

    @property
    def schema(self) -> dict[str, Any]:
        return object_schema(each for each in self.parameters if each.name not in self.unlisted)

    def _vocabulary(self, arguments: Mapping[str, Any]) -> Vocabulary:
        """An unlisted argument counts once it has been passed, so that a hint can say to leave it out."""
        unknown_to_caller = {name for name in self.unlisted if not arguments.get(name)}
        names = {parameter.name for parameter in self.parameters} - unknown_to_caller
        return Vocabulary(names | self.beside, self.spellings)

    def preview(self, arguments: Mapping[str, Any]) -> str:
        """One printable line that says what a call would do."""
        subject = "".join(
            c if c.isprintable() else " " for c in str(arguments.get(self.parameters[0].name) or "")
        )
        cut = subject[:_PREVIEW_CHARS] + "..." * (len(subject) > _PREVIEW_CHARS)
        action = "Search" if self.searches else "Read site" if self.whole_site else "Fetch"
        return f"{action} {cut}"

    async def call(
        self, client: Client, arguments: Mapping[str, Any], gate: Gate, call_id: str | None = None
    ) -> ToolResult:
        """Never raises a FetchwellError: a failure is a result that the model can read."""

        async def may_fetch(url: str) -> bool:
            return await gate.permits(
                ApprovalRequest(self.name, {"url": url}, f"Fetch {url[:_PREVIEW_CHARS]}", url)
            )

        known = {parameter.name for parameter in self.parameters}
        given = {
            name: value for name, value in arguments.items() if name in known or not self.ignores_unknown
        }
        offered = [each for each in self.parameters if each.name in given or each.name not in self.unlisted]
        vocabulary = self._vocabulary(given)
        try:
            parsed = parse_arguments(offered, given)
            request = ApprovalRequest(
                self.name, parsed, self.preview(parsed), parsed.get("url"), whole_site=self.whole_site
            )
            await gate.check(request, asks_first=self.asks_first)
            return await self.run(
                Invocation(client, parsed, call_id, may_fetch, vocabulary, gate.needs_no_approval)
            )
        except FetchwellError as error:
            url = "".join(filter(str.isprintable, str(arguments.get("url", ""))[:2000]))
            text = self.failure_text(error, url, error_text(error, vocabulary))
            return ToolResult(text, f"Failed: {error.own_words}", error.message)


class Prompt(NamedTuple):
    """A command that a person picks in an MCP client, with a URL."""

    name: str
    description: str
    run: Callable[[Client, str], Awaitable[str]]


@dataclass(frozen=True)
class Dialect:
    tools: tuple[Tool, ...]
    preset: Mapping[str, Any] = field(default_factory=dict)
    """Defaults for settings that the operator has not set."""
    prompts: tuple[Prompt, ...] = ()

    def tools_for(self, client: Client) -> dict[str, Tool]:
        from fetchwell.websearch.search import is_enabled

        settings = client.settings
        offered = {tool.name: tool for tool in self.tools if not tool.searches or is_enabled(settings)}
        on_logins = _OWN_LOGINS if settings.credentials else NO_LOGIN
        return {
            name: replace(
                tool,
                description=tool.description.replace(NO_LOGIN, on_logins),
                unlisted=tool.unusable(settings),
                beside=frozenset(offered),
            )
            for name, tool in offered.items()
        }
