"""A page that lacks its content may link to an edition of itself in Markdown."""

from __future__ import annotations

import contextlib
from dataclasses import replace
from typing import TYPE_CHECKING

from fetchwell.config.options import ACCEPT_HEADERS
from fetchwell.conversion.formats import format_of
from fetchwell.conversion.media import Payload
from fetchwell.core.body import Body
from fetchwell.core.document import Document
from fetchwell.core.errors import FetchwellError
from fetchwell.policy.urls import Url, parse_target, reparse_url
from fetchwell.sources.source import Content, Source, successful

if TYPE_CHECKING:
    from fetchwell.sources.reading import Reading


class MarkdownEdition(Source):
    name = "the Markdown edition that the page links to"

    def takes_page(self, page: Body, document: Document | None) -> bool:
        return page.status < 400 and _edition_of(reparse_url(page.url), document) is not None

    async def read(self, reading: Reading) -> Content | None:
        if (edition := _edition_of(reading.url, reading.document)) is None:
            return None
        reply = await reading.follow(edition, {"accept": ACCEPT_HEADERS["markdown"]})
        payload = Payload(successful(reply).content, reply.content_type, reply.url)
        if not reply.content.strip() or format_of(payload).name not in ("markdown", "text"):
            raise FetchwellError("unreadable", "It is not Markdown.", "")
        # Servers often call it plain text, and the page's own address does not end in .md.
        parameters = reply.content_type.partition(";")[2]
        headers = reply.headers | {"content-type": f"text/markdown;{parameters}"}
        return Content(replace(reply, headers=headers))


def _edition_of(page: Url, document: Document | None) -> Url | None:
    with contextlib.suppress(FetchwellError):
        if document and document.alternate:
            edition = parse_target(document.alternate)
            return edition if page.leads_within_site(edition) else None
    return None
