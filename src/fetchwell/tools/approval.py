"""Whether a tool call may go ahead: the operator's rules, then the program's callback, then a person."""

from __future__ import annotations

import inspect
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from fetchwell.core.errors import FetchwellError
from fetchwell.policy.permissions import Permissions, Verdict
from fetchwell.policy.urls import Url, parse_url


@dataclass(frozen=True)
class ApprovalRequest:
    tool: str
    arguments: Mapping[str, Any]
    preview: str
    url: str | None
    """The whole URL as it will be requested; None for a search."""
    rule: Verdict | None = None
    """It is "ask" where one of the operator's rules calls for approval."""
    whole_site: bool = False
    """Approving it lets many pages be read from the URL's host, with no further question."""


Approver = Callable[[ApprovalRequest], Verdict | bool | Awaitable[Verdict | bool]]
"""Answers "allow", "ask" or "deny". True is "allow", and anything else is "deny"."""


@dataclass(frozen=True)
class Gate:
    """A deny rule refuses and an allow rule passes, with nobody asked. All else goes to `approve`, if
    there is one. What is then left at "ask" goes to `ask`, and is refused if there is nobody to ask."""

    permissions: Permissions
    approve: Approver | None = None
    ask: Approver | None = None

    async def check(self, request: ApprovalRequest, *, asks_first: bool = False) -> None:
        url = None if request.url is None else parse_url(request.url)
        is_site = request.tool == "web_site"
        rule = self.permissions.to_fetch(url, whole_site=is_site) if url else self.permissions.to_search
        if rule == "deny":
            raise _refusal("a deny rule matches it", "Only the operator can change that rule.")
        request = replace(request, url=url and str(url), rule=rule)
        verdict: Verdict = rule or ("ask" if asks_first and self.ask else "allow")
        if self.approve and rule != "allow":
            verdict = await _verdict(self.approve, request)
        if verdict == "ask":
            if self.ask is None:
                hint = "Ask the user to allow it in the rules, or to use a client that can ask for approval."
                raise _refusal("it needs approval, and this client cannot ask for it", hint)
            verdict = await _verdict(self.ask, request)
        if verdict != "allow":
            raise _refusal("approval was denied", "Do not try again unless the user says so.")

    def needs_no_approval(self, url: Url) -> bool:
        """Whether a page could be read, alone or as one of its site's, with no callback or person asked."""
        rule = self.permissions.to_fetch(url, whole_site=True)
        return rule == "allow" or (rule is None and self.approve is None)

    async def permits(self, request: ApprovalRequest) -> bool:
        try:
            await self.check(request)
        except FetchwellError:
            return False
        return True


async def _verdict(approver: Approver, request: ApprovalRequest) -> Verdict:
    answer = approver(request)
    if inspect.isawaitable(answer):
        answer = await answer
    return "allow" if answer is True or answer == "allow" else "ask" if answer == "ask" else "deny"


def _refusal(cause: str, hint: str) -> FetchwellError:
    return FetchwellError("blocked", f"The call was not made: {cause}.", hint)
