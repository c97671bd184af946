"""Names a page's file after its URL, safely on every file system."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator
from itertools import count
from urllib.parse import unquote

from fetchwell.policy.urls import Url
from fetchwell.sites.routes import as_path

_SEGMENT_BYTES = 80
_PATH_CHARS = 160
_PAGE_SUFFIX = re.compile(r"(\.(x?html?|php|aspx?|md))+$", re.IGNORECASE)
_UNSAFE = re.compile(r"[^\w.@+-]+")
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def names_for(url: Url, root: Url) -> Iterator[str]:
    """Relative paths, the most readable first. The later ones lie in no subfolder, and have no end."""
    place = as_path(url)
    *folders, last = (unquote(segment) for segment in place.path[len(root.path) :].split("/"))
    name = _safe((_PAGE_SUFFIX.sub("", last) or "index") + unquote(place.query))
    # A folder's name never ends in .md, so it cannot clash with a file's.
    path = "/".join([*(re.sub(r"(?i)\.md$", "_md", _safe(folder)) for folder in folders), name])
    mark = hashlib.sha256(url.with_fragment.encode()).hexdigest()[:8]
    if len(path) <= _PATH_CHARS:
        yield from (f"{path}.md", f"{path}-{mark}.md")
    yield from (f"{name}-{mark}-{number}.md" for number in count(1))


def _safe(segment: str) -> str:
    name = _UNSAFE.sub("_", segment).encode()[:_SEGMENT_BYTES].decode(errors="ignore").strip(".").lstrip("-")
    return f"_{name}" if not name or _DEVICE.match(name) else name
