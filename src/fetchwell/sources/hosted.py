"""Reads a page through a hosted fetch service that speaks Kimi's protocol."""

from __future__ import annotations

import asyncio
import logging
import re
from typing import TYPE_CHECKING

from fetchwell.config.settings import TokenFunction
from fetchwell.core.errors import NOT_THE_WHOLE_PAGE, FetchwellError
from fetchwell.policy.urls import Url
from fetchwell.sources.source import Content, Setup, Source

if TYPE_CHECKING:
    from fetchwell.sources.reading import Reading

log = logging.getLogger(__name__)

# How another fetchwell says, in a format with no place for notes, that it did not get the page.
_INCOMPLETE = re.compile(rf"(?:> Note .*\n\n)*> Note \((?:{'|'.join(NOT_THE_WHOLE_PAGE)})\)")


class Hosted(Source):
    """It is asked only about the caller's own URL, and only for reads that the loader lets leave here."""

    name = "the hosted fetch service"
    failure_code = "hosted_failed"
    has_note = False  # The operator chose it, and the note would be on every page.

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        settings, provider = setup.settings, setup.token_provider
        self._services: dict[str, str | TokenFunction | None] = {}
        if settings.hosted_url:
            self._services[settings.hosted_url] = settings.hosted_key
        if provider:
            self._services[provider.base_url.rstrip("/") + "/fetch"] = provider.token

    def takes_address(self, url: Url) -> bool:
        return bool(self._services)

    async def read(self, reading: Reading) -> Content | None:
        from fetchwell.services.endpoint import EndpointError

        if not await reading.may_relay():
            return None
        causes = []
        for address, key in self._services.items():
            try:
                return Content.markdown(await self._ask(address, key, reading))
            except EndpointError as error:
                log.warning("The hosted fetch service %s; falling back", error.cause)
                causes.append(error.cause)
        raise FetchwellError("connect", f"It {'; the next '.join(causes)}.", "")

    async def _ask(self, address: str, key: str | TokenFunction | None, reading: Reading) -> str:
        from fetchwell.services.endpoint import Endpoint, EndpointError
        from fetchwell.services.kimi import kimi_credentials, kimi_tracing

        seconds = reading.deadline.remaining / 2  # Half the time is kept for what comes next.
        try:
            token = await asyncio.wait_for(key(), seconds) if callable(key) else key
        except Exception as error:  # The caller's own function, whose message may hold a secret.
            raise EndpointError(f"had no token ({type(error).__name__})") from None
        credentials = kimi_credentials(token, self.setup.settings.service_headers)
        headers = {"Accept": "text/markdown", **kimi_tracing(reading.call_id)}
        endpoint = Endpoint(self.setup.http, address, seconds, credentials, headers)
        text = await endpoint.post_for_text({"url": str(reading.url)})
        if not text.strip() or _INCOMPLETE.match(text):
            raise EndpointError("did not get the whole page")
        return text
