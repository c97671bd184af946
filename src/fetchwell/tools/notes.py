"""What is said about a page beside its text, chosen and worded here for every tool and service format.

A note has our own words, and may have a quotation that the page or its server chose. Formats with an
untrusted fence show the two apart. Where the note's last sentence ends in a colon, it goes inside
with the quotation, as its label:

    Note (no_such_section): No section has that name.
    <untrusted-content-...>
    Near matches: install, installing

Formats with no fence show each note whole, on one line.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import replace

from fetchwell.core.errors import Note
from fetchwell.core.fence import fence, without_tag_characters
from fetchwell.core.markup import clip
from fetchwell.core.results import Page
from fetchwell.tools.vocabulary import NO_OPTIONS, Vocabulary

_LONGEST_QUOTE = 3_000


def notes_for(page: Page, vocabulary: Vocabulary) -> list[Note]:
    """The page's notes and its next page, as a reader with this vocabulary should have them."""
    needless = {
        "sections": "section" not in vocabulary.names,
        # The first and the last window say it, so those between need not.
        "left_out": page.offset > 0 and page.next_offset is not None and not page.headings,
    }
    notes = [note for note in page.notes if not needless.get(note.code)]
    if page.next_url:
        notes.append(Note("next_page", "This is one page of several. Next page:", page.next_url))
    fitted = (
        replace(note, own_words=vocabulary.fit(note.own_words), quote=clip(note.quote, _LONGEST_QUOTE))
        for note in notes
    )
    return [note for note in fitted if note.message]


def left_out(page: Page, vocabulary: Vocabulary = NO_OPTIONS) -> str:
    """A clause on the share of text that extraction dropped, to follow the words for what was kept."""
    if not page.dropped_share:
        return ""
    share = f"{page.dropped_share:.0%}" if page.dropped_share >= 0.01 else "under 1%"
    return vocabulary.fit(f"; {share} of the page's text was left out (scope=full has it)")


def note_lines(notes: Iterable[Note]) -> list[str]:
    """Our own words, for outside the fence."""
    return [f"Note ({note.code}): {_statement_and_label(note)[0]}" for note in notes]


def quote_lines(notes: Iterable[Note]) -> list[str]:
    """The quotations under their labels, for inside the fence. One of several lines starts on a new line."""
    quoted = [(_statement_and_label(note)[1], note.quote.strip("\n")) for note in notes if note.quote]
    return [("\n" if "\n" in quote else " ").join((label, quote)) for label, quote in quoted]


def fenced_notes(notes: Collection[Note]) -> list[str]:
    """Notes for a result that has no fence of its own to put their quotations in."""
    quoted = quote_lines(notes)
    return note_lines(notes) + ([fence("\n".join(quoted))] if quoted else [])


def one_line_notes(page: Page, vocabulary: Vocabulary = NO_OPTIONS) -> list[Note]:
    """For formats with neither header nor fence, so the share that was left out is a note here too.

    Each `message` is one line, so that a quotation cannot pass for the next field of the format.
    """
    notes = [
        replace(note, quote=" ".join(without_tag_characters(note.quote).split()))
        for note in notes_for(page, vocabulary)
    ]
    if page.dropped_share:
        notes.append(Note("main_content", f"This is the main content{left_out(page, vocabulary)}."))
    return notes


def _statement_and_label(note: Note) -> tuple[str, str]:
    """A note that has no sentence to spare for a label is labelled with its code."""
    from_code = f"{note.code.replace('_', ' ').capitalize()}:"
    if not note.own_words.endswith(":"):
        return note.own_words, from_code
    statement, _, last = note.own_words.rpartition(". ")
    return (f"{statement}.", last) if statement else (f"{last[:-1]}.", from_code)
