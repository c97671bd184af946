"""Gives a JSON or YAML file its reference, if it is an API's specification."""

from __future__ import annotations

import json
from dataclasses import replace

from fetchwell.conversion.composite import joined
from fetchwell.conversion.media import Payload
from fetchwell.conversion.openapi.reference import reference_parts
from fetchwell.conversion.openapi.specification import Specification
from fetchwell.conversion.openapi.values import as_object, as_text, parsed
from fetchwell.conversion.text import unconverted, verbatim
from fetchwell.core.api_bundle import Bundle
from fetchwell.core.body import ConversionOptions
from fetchwell.core.budget import limit_output
from fetchwell.core.composite import Part
from fetchwell.core.document import Document
from fetchwell.core.errors import FetchwellError, Note
from fetchwell.core.markup import clip

_NO_REFERENCE = Note(
    "structure_unread", "The specification is malformed or past a limit, so it is not listed by operation."
)
_NAMED_CHARS = 500


def with_reference(file: Document, url: str, conversion: ConversionOptions) -> Document:
    return _converted(file, Bundle(url, file.markdown, {}), url, conversion)


def convert_bundle(payload: Payload, conversion: ConversionOptions) -> Document:
    """A viewer's page is the reference itself. A file that came with others is still that file."""
    try:
        bundle = Bundle.from_json(json.loads(payload.text()))
    except (ValueError, TypeError, RecursionError):
        return unconverted(payload.text(), "body")  # Any server can claim the type.
    file = verbatim(bundle.text, "json" if bundle.text.lstrip().startswith("{") else "yaml")
    is_viewer = payload.media_type == "text/markdown"
    if not is_viewer and (conversion.raw or conversion.verbatim_data):
        return file
    file = _converted(file, bundle, payload.url or "", conversion)
    return file.reference or file if is_viewer else file


def _converted(file: Document, bundle: Bundle, page: str, conversion: ConversionOptions) -> Document:
    size = len(bundle.text) + sum(map(len, bundle.other_files.values()))
    try:
        with limit_output(size):
            root = as_object(parsed(bundle.text))
        version = as_text(root.get("openapi", root.get("swagger")))
        if not version.startswith(("2", "3")) or not root.keys() & {"paths", "webhooks", "components"}:
            return file
        specification = Specification(bundle.url, root, bundle.other_files)
        own = [Part(bundle.page_html, "html")] if bundle.page_html else []
        with limit_output(size):  # Joining them counts the same text again.
            parts = list(reference_parts(specification))
        reference = joined([*own, *parts], page, conversion)
    except (ValueError, RecursionError, FetchwellError):
        return replace(file, notes=(*file.notes, _NO_REFERENCE))
    reference.metadata["openapi"] = clip(version, 20)
    if unread := specification.unread:
        words = f"What {len(unread):,} other files define is missing, as they were not read. They include:"
        reference.notes = (Note("structure_unread", words, clip(" ".join(unread), _NAMED_CHARS)),)
    return replace(file, reference=reference, title=reference.title)
