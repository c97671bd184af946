"""The credentials that one read may use, and what became of them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from fetchwell.core.body import Body
from fetchwell.core.errors import Note
from fetchwell.core.threads import in_thread_if_large
from fetchwell.policy.credentials import Credential


@dataclass
class Login:
    """A read's own requests share one. No pool, transport or browser holds a credential."""

    entries: Sequence[Credential] = ()
    sent_for: list[str] = field(default_factory=list, init=False)
    """The prefixes of the entries that a request has carried."""
    _was_repeated: bool = field(default=False, init=False)

    def headers(self, carried: Sequence[Credential]) -> dict[str, str]:
        """Of two entries for one header, the later is sent."""
        by_header = {credential.header: credential for credential in carried}
        self.sent_for = list(
            dict.fromkeys([*self.sent_for, *(str(each.prefix) for each in by_header.values())])
        )
        return {header: credential.value for header, credential in by_header.items()}

    async def without_secrets(self, reply: Body, carried: Sequence[Credential]) -> Body:
        """Its cookies go too, since a session that the server has just begun is as good as the credential."""
        from fetchwell.net.masking import masked

        reply = replace(
            reply, headers={name: text for name, text in reply.headers.items() if name != "set-cookie"}
        )
        hidden = await in_thread_if_large(
            len(reply.content), lambda: masked(reply, {*carried, *self.entries})
        )
        self._was_repeated |= hidden.content != reply.content
        return hidden

    def notes(self) -> tuple[Note, ...]:
        if not self.sent_for:
            return ()
        words = (
            f"The operator's credentials for {' and '.join(self.sent_for)} were sent, so this may be private."
        )
        repeated = " Asterisks stand where the reply repeats them." if self._was_repeated else ""
        return (Note("credential", words + repeated),)
