"""Which page a read was of, and which section of it."""

from __future__ import annotations

from typing import NamedTuple
from urllib.parse import unquote

from fetchwell.config.options import ReadOptions
from fetchwell.core.document import Document
from fetchwell.core.results import Page
from fetchwell.view.api.choice import FROM_REFERENCE
from fetchwell.view.locate import locate
from fetchwell.view.names import is_route
from fetchwell.view.region import Region


class Selection(NamedTuple):
    page: Page
    document: Document
    options: ReadOptions

    @property
    def text(self) -> Document:
        """Some reads of an OpenAPI file are cut from the reference that is made from it."""
        reference = self.document.reference
        return reference if reference and FROM_REFERENCE in self.page.notes else self.document

    @property
    def page_url(self) -> str:
        """It keeps a fragment only if that chose the page, as docsify's do. A heading follows after `?`."""
        address, fragment = self.page.url.partition("#")[0], self.page.final_url.partition("#")[2]
        return f"{address}#{fragment.partition('?')[0]}" if is_route(fragment) else address

    @property
    def asked(self) -> str:
        """The section that an option or the URL's fragment asked for."""
        fragment = "" if self.page.url == self.page_url else self.page.url.partition("#")[2]
        return self.options.section or unquote(fragment)

    @property
    def found(self) -> str:
        return "" if any(note.code == "no_such_section" for note in self.page.notes) else self.asked

    @property
    def name(self) -> str:
        return self.page.headings[-1] if self.found and self.page.headings else self.asked

    def region(self) -> Region:
        return locate(self.text, self.asked)
