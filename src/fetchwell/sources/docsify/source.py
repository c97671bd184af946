"""Recognises docsify's shell."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from fetchwell.core.body import Body
from fetchwell.core.document import Document
from fetchwell.sources.source import Content, Source

if TYPE_CHECKING:
    from fetchwell.sources.reading import Reading

_SCRIPT = re.compile(rb"""<script [^<>]{0,200}?src=["']?[^"'<> ]{0,200}docsify""")


class Docsify(Source):
    name = "the Markdown file of this docsify route"
    may_be_missing = "the route's content"

    def takes_page(self, page: Body, document: Document | None) -> bool:
        return b"docsify" in page.content and bool(_SCRIPT.search(page.content))

    async def read(self, reading: Reading) -> Content | None:
        from fetchwell.sources.docsify.route import read_route

        return await read_route(reading)
