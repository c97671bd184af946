"""Questions on a whole site, over HTTP."""

from __future__ import annotations

from starlette.responses import Response

from fetchwell.apps.http.exchange import Exchange
from fetchwell.apps.http.replies import json_reply
from fetchwell.config.site_options import SiteOptions
from fetchwell.core.site_results import SiteResult
from fetchwell.tools.approval import ApprovalRequest


async def site(exchange: Exchange) -> Response:
    arguments = exchange.json()
    result = await ask_site(exchange, exchange.take_url(arguments), SiteOptions.parse(arguments))
    return json_reply(result.to_dict())


async def ask_site(exchange: Exchange, url: str, options: SiteOptions) -> SiteResult:
    url = exchange.client.site_address(url)
    await exchange.gate.check(ApprovalRequest("web_site", {"url": url}, "", url))
    return await exchange.client.read_site(url, options, heeds_ask_rules=True)
