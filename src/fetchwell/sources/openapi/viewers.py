"""Reads a Swagger UI, Redoc or Scalar page from the specification that it shows."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from fetchwell.core.body import Body
from fetchwell.core.document import Document
from fetchwell.sources.source import Content, Source

if TYPE_CHECKING:
    from fetchwell.sources.reading import Reading

# Every page is searched, and a pattern that opens with fixed text is much the quickest.
_MARKS = [
    re.compile(mark)
    for mark in (
        rb"""swagger-ui(?:-bundle|(?<=id=["']swagger-ui)|(?<=id=swagger-ui))""",
        rb"edoc(?:\s[^<>]{0,200})?\sspec-url=|edoc\.(?:init|hydrate)\(",
        rb"""<script\s[^<>]{0,300}?id=["']?api-reference""",
        rb"createApiReference\(",
    )
]


class ApiViewer(Source):
    name = "the specification that the page shows"
    may_be_missing = "the API's operations"

    def takes_page(self, page: Body, document: Document | None) -> bool:
        return page.status < 400 and any(mark.search(page.content) for mark in _MARKS)

    async def read(self, reading: Reading) -> Content | None:
        from fetchwell.sources.openapi.configuration import read_viewer

        return await read_viewer(reading)
