"""Finds an operation by its method and path, however the path's variables are spelt or filled in."""

from __future__ import annotations

import re
from urllib.parse import urlsplit

from fetchwell.core.budget import spend
from fetchwell.core.document import Document
from fetchwell.core.sections import Section
from fetchwell.view.region import Region, indexed

_METHOD = "GET|PUT|POST|DELETE|OPTIONS|HEAD|PATCH|TRACE|QUERY|ANY"
_TITLE = re.compile(rf"(?:{_METHOD}) \S+")
_CALL = re.compile(rf"(?:({_METHOD}) +)?((?:https?://[\w.:-]*)?/\S{{0,2000}})", re.IGNORECASE)


def operations_of(document: Document) -> list[Section]:
    """There are none in a document that is not a reference."""
    return indexed(document, _operations) if "openapi" in document.metadata else []


def _operations(reference: Document) -> list[Section]:
    starts = {block.start for block in reference.blocks if block.level == 3}
    return [each for each in reference.outline if each.offset in starts and _TITLE.fullmatch(each.title)]


def has_operations(region: Region) -> bool:
    """Whether there are several to choose from."""
    return sum(region.start <= each.offset < region.end for each in operations_of(region.document)) > 1


def operations_called(document: Document, name: str) -> list[Section]:
    """Those that `GET /pets/42` or `/pets/:id` would reach. As in a server, a fixed path beats a variable."""
    if not (call := _CALL.fullmatch(name.strip())):
        return []
    wanted = urlsplit(call[2]).path.strip("/").split("/")
    by_fit: dict[tuple[bool, ...], list[Section]] = {}
    for operation in operations_of(document):
        spend()
        method, _, path = operation.title.partition(" ")
        steps = path.strip("/").split("/")
        if method != (call[1] or method).upper() or len(steps) != len(wanted):
            continue
        if all("{" in step or step == given for step, given in zip(steps, wanted, strict=True)):
            by_fit.setdefault(tuple("{" in step for step in steps), []).append(operation)
    return by_fit[min(by_fit)] if by_fit else []
