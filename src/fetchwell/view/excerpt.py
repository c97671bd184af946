"""Chooses the part of a Document that a read returns. Views know nothing of the network."""

from __future__ import annotations

from dataclasses import replace

from fetchwell.config.options import LOOKUP_CHARS, ReadOptions
from fetchwell.core.document import Document
from fetchwell.core.errors import Note
from fetchwell.core.results import Excerpt
from fetchwell.view.api.choice import FROM_REFERENCE, wants_reference
from fetchwell.view.contents import unread_notes
from fetchwell.view.locate import locate
from fetchwell.view.operations import has_operations
from fetchwell.view.outline import first_window_notes, outline, top_sections
from fetchwell.view.query.semantic import Embedder, VectorStore
from fetchwell.view.region import Region, indexed
from fetchwell.view.window import window

_NO_SECTIONS = Note("sections", "The page has no sections to list. Leave section out to read it.")

_SHORT_REST_CHARS = 1_000


def excerpt(
    document: Document,
    options: ReadOptions,
    *,
    url: str = "",
    embedder_model: str | None = None,
    vectors: VectorStore | None = None,
) -> Excerpt:
    """What `options` ask for. `embedder_model` makes `query` rank by meaning too.

    `url` is the page's own, by which `find` knows an address among compact links.
    """
    if document.kind == "file":
        return Excerpt(content="")
    if document.reference and wants_reference(document, options):
        result = excerpt(document.reference, options, url=url, embedder_model=embedder_model, vectors=vectors)
        result.notes = [FROM_REFERENCE, *document.reference.notes, *result.notes]
        return result
    region = locate(document, options.section)
    is_miss = any(note.code == "no_such_section" for note in region.notes)
    if is_miss and options.brief_miss:
        result = Excerpt(content="", notes=top_sections(region) or [_NO_SECTIONS])
    elif options.offset and options.offset >= region.end:
        result = _past_end(region, options.offset)
    elif options.is_lookup:
        embedder = Embedder(embedder_model, vectors) if embedder_model else None
        result = _look_up(region, options, url, embedder)
    else:
        result = window(region, options.offset, options.max_chars, options.max_bytes)
        # A list of sections costs more than it saves when the rest is hardly longer than the list.
        is_long = result.next_offset is not None and region.end - result.next_offset > _SHORT_REST_CHARS
        if result.offset == region.start and is_long:
            result.notes += (
                indexed(region.document, _way_in) if region.is_whole else first_window_notes(region)
            )
    result.total_chars = len(region.document.markdown)
    result.headings = region.headings
    notes = [_with_fallback(note) if not options.brief_miss else note for note in region.notes]
    result.notes = list(dict.fromkeys(notes + result.notes))
    return result


def _with_fallback(note: Note) -> Note:
    if note.code != "no_such_section":
        return note
    fact, _, rest = note.own_words.partition(".")
    return replace(note, own_words=f"{fact}. This is from the whole document.{rest}")


def _way_in(document: Document) -> list[Note]:
    return first_window_notes(Region.whole(document))


def _look_up(region: Region, options: ReadOptions, url: str, embedder: Embedder | None) -> Excerpt:
    budget = options.max_chars or LOOKUP_CHARS
    if options.outline:
        result = outline(region, options.offset, budget)
        result.notes += unread_notes(region.document)
        return result
    if options.find:
        from fetchwell.view.find import find

        return find(region, options.find, options.offset, budget, url if options.links == "compact" else "")
    from fetchwell.view.query.passages import missing_in, query

    region, question = region.from_offset(options.offset), options.query or ""
    if has_operations(region):
        from fetchwell.view.api.search import best_entries

        missing = missing_in(region, question)
        if not missing.reply and (entries := best_entries(region, question, budget)):
            return replace(entries, notes=[*entries.notes, *missing.notes])
    return query(region, question, budget, embedder)


def _past_end(region: Region, offset: int) -> Excerpt:
    extent = f"The document has {len(region.document.markdown):,} characters"
    if not region.is_whole:
        extent += f", and the section runs from {region.start} to {region.end}"
    note = Note("offset_past_end", f"Offset {offset} is past the end. {extent}.")
    return Excerpt(content="", offset=offset, notes=[note])
