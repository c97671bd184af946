"""Puts an excerpt together with where it came from."""

from __future__ import annotations

from typing import Any

from fetchwell.core.body import media_type_of
from fetchwell.core.document import Document
from fetchwell.core.errors import FetchwellError, Note
from fetchwell.core.results import Excerpt, Page
from fetchwell.load.loader import Loaded
from fetchwell.policy.urls import reparse_url
from fetchwell.view.api.choice import FROM_REFERENCE


def page_of(url: str, loaded: Loaded, document: Document, excerpt: Excerpt, path: str | None) -> Page:
    source = _source(url, loaded)
    values = _read(document, excerpt)
    # The download's note on a wall knows what was sent and whether a browser ran. The document's does not.
    told = {note.code for note in loaded.notes} & {"login_wall", "needs_javascript"}
    values["notes"] = [*loaded.notes, *(note for note in values["notes"] if note.code not in told)]
    is_part = loaded.download.next_url or any(note.lacks_content for note in loaded.notes)
    if is_part and any(note.code == "words_missing" for note in excerpt.notes):
        # A view sees only the document, and cannot know that the name may be in what did not come.
        values["notes"] = [note for note in values["notes"] if note.code != "no_match"]
    if document.kind == "file":
        saved = f" Saved to: {path}" if path else ""
        values["content"] = (
            f"Not text: {source['content_type'] or 'unknown type'}, {source['bytes']} bytes.{saved}"
        )
    values["next_url"] = loaded.download.next_url or values["next_url"]
    if loaded.download.hosted:
        values["kind"] = "extracted"
    return Page(**source, **values, path=path)


def redirect_page(url: str, loaded: Loaded, fragment: str) -> Page:
    target = reparse_url(loaded.download.redirect_to)
    onward = target._replace(fragment=target.fragment or fragment).with_fragment
    content = f"REDIRECT_TO: {onward}\nThat address was not contacted. Fetch it to go on."
    return Page(**_source(url, loaded), kind="redirect", content=content, notes=list(loaded.notes))


def local_page(url: str, content: bytes, content_type: str, document: Document, excerpt: Excerpt) -> Page:
    if document.kind == "file":
        cause = (
            document.notes[0] if document.notes else Note("empty", "It is binary, and holds no text to read.")
        )
        hint = "Text, HTML, PDF, Office and EPUB files can be converted."
        raise FetchwellError(
            "unreadable", f"The file cannot be converted. {cause.own_words}", hint, quote=cause.quote
        )
    values = _read(document, excerpt)
    return Page(url=url, final_url=url, status=200, content_type=content_type, bytes=len(content), **values)


def _source(url: str, loaded: Loaded) -> dict[str, Any]:
    download = loaded.download
    return {
        "url": url,
        "final_url": reparse_url(download.url)._replace(fragment=download.fragment).with_fragment
        if download.fragment
        else download.url,
        "status": download.status,
        "content_type": media_type_of(download.content_type),
        "bytes": download.size,
        "cached": loaded.cached,
        "age": max(0, int(download.age)) if loaded.cached else 0,
    }


def _read(document: Document, excerpt: Excerpt) -> dict[str, Any]:
    return vars(excerpt) | {
        "kind": "extracted" if FROM_REFERENCE in excerpt.notes else document.kind,
        "title": document.title,
        "next_url": document.next_url or None,
        "metadata": dict(document.metadata),
        "dropped_share": document.dropped_share,
        "notes": [*document.notes, *excerpt.notes],
    }
