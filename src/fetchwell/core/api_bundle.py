"""A body that a source puts together from an API's specification and the files that it refers to."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from fetchwell.core.body import Body
from fetchwell.core.json_bytes import json_bytes

BUNDLE_VARIANT = "; variant=fetchwell-openapi"
"""It follows the media type that the reader gets. The body itself is the bundle as JSON."""

# The key may stand anywhere, as some generators sort theirs.
_VERSION_KEYS = [re.compile(rf"""{key}["']?\s?:\s{{0,4}}["']?[23]""") for key in ("openapi", "swagger")]


class Bundle(NamedTuple):
    url: str
    text: str
    other_files: dict[str, str]
    """The text of each, by its address."""
    page_html: str = ""
    """A viewer's page, if it has content of its own."""

    def body(self, media_type: str) -> Body:
        return Body("", 200, {"content-type": media_type + BUNDLE_VARIANT}, json_bytes(self))

    @classmethod
    def from_json(cls, values: Any) -> Bundle:
        url, text, other_files, page_html = values
        return cls(
            str(url),
            str(text),
            {str(at): str(file) for at, file in dict(other_files).items()},
            str(page_html),
        )


def may_be_specification(text: str) -> bool:
    return any(key.search(text) for key in _VERSION_KEYS)
