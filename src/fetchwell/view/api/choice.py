"""Decides whether a read of an OpenAPI file gets the file itself, or the reference made from it."""

from __future__ import annotations

from fetchwell.config.options import ReadOptions
from fetchwell.core.document import Document
from fetchwell.core.errors import Note
from fetchwell.view.contents import tree_of
from fetchwell.view.locate import is_line_range
from fetchwell.view.names import by_anchor
from fetchwell.view.operations import operations_called

FROM_REFERENCE = Note(
    "api_reference",
    "This is Markdown made from the specification, and its offsets hold only for the same kind of read."
    " Pass section=NAME for an operation or schema that it names; section=/KEY/KEY gives the file's text.",
)


def wants_reference(file: Document, options: ReadOptions) -> bool:
    name = (options.section or "").strip().removeprefix("#")
    if not file.reference or not name:
        return bool(file.reference and (options.outline or options.query))
    is_pointer = name.startswith("/")
    if not is_pointer and (by_anchor(file.reference, name) or operations_called(file.reference, name)):
        return True
    tree = tree_of(file)
    assert tree  # Only JSON and YAML have a reference.
    pointer = name if is_pointer else f"/{name}"
    missing = tree.resolve(pointer)[1]
    if not missing or is_line_range(name):
        return False
    # A pointer that goes wrong on its way is answered with the keys that are there.
    return len(missing) == pointer.count("/") or bool(operations_called(file.reference, name))
