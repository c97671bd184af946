"""Finds a DocC page's JSON. The page at BASE/documentation/X has it at BASE/data/documentation/X.json."""

from __future__ import annotations

import json
import re
from typing import TYPE_CHECKING
from urllib.parse import parse_qs

from fetchwell.core.body import Body
from fetchwell.core.budget import limit_output
from fetchwell.core.composite import composite_body
from fetchwell.core.document import Document
from fetchwell.sources.source import Content, Source, successful

if TYPE_CHECKING:
    from fetchwell.sources.reading import Reading

_BASE = re.compile(rb"""var baseUrl = ["'](/[^"'\s]{0,500})["']""")
_ROUTE = re.compile(r"(?:documentation|tutorials)(?:/|$)")


class DocC(Source):
    name = "the page's DocC data"
    may_be_missing = "some or all of its content"

    def takes_page(self, page: Body, document: Document | None) -> bool:
        return (
            bool(_BASE.search(page.content))
            and b'id="app"' in page.content
            and b"chunk-vendors" in page.content
        )

    async def read(self, reading: Reading) -> Content | None:
        from fetchwell.sources.docc.page import contents_parts, page_parts

        assert reading.page
        found = _BASE.search(reading.page.content)
        assert found
        base = found[1].decode().rstrip("/") + "/"
        path = reading.url.path.removesuffix("index.html").rstrip("/") + "/"
        # Apple keeps its pages at the top of the site, and only their data under the base.
        top = base if path == base or (path.startswith(base) and _ROUTE.match(path, len(base))) else "/"
        route = path.removeprefix(top).rstrip("/").lower()
        reply = await reading.request(reading.url.join(f"{base}data/{route}.json")) if route else None
        # The top of a site has no page of its own, unless several modules were merged there.
        is_front = reply is None or (route == "documentation" and reply.status == 404)
        if reply is None or is_front:
            reply = await reading.request(reading.url.join(f"{base}index/index.json"))
        content = successful(reply).content
        language = parse_qs(reading.url.query[1:]).get("language", [""])[0]
        pages, files = str(reading.url.join(top)), str(reading.url.join(base))

        def written() -> Body:
            node = json.loads(content)
            with limit_output(len(content)):
                parts = contents_parts(node, pages) if is_front else page_parts(node, pages, files, language)
            return composite_body(parts)

        return Content(await reading.compute(written, len(content)))
