"""Gathers what a file holds and its Markdown does not, for the notes that say so."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from fetchwell.core.errors import Note
from fetchwell.core.markup import clip
from fetchwell.core.note_codes import NoteCode


class Omissions:
    def __init__(self) -> None:
        self.hidden: dict[str, None] = {}
        """Descriptions, such as `2 rows of Stock`, each once and in order."""
        self.damaged: dict[str, None] = {}
        self.not_shown: Counter[str] = Counter()
        self.formulas = 0
        self.has_tracked_changes = False

    def notes(self) -> list[Note]:
        not_shown = [f"{kind}: {count:,}" for kind, count in self.not_shown.items() if count]
        notes = [
            *listed("broken_file", "These parts are missing or damaged, so text may be lost:", self.damaged),
            *listed(
                "hidden_content", "The file hides some content, which only the saved file has:", self.hidden
            ),
            *listed("not_shown", "Some content cannot be shown as text. The saved file has it:", not_shown),
        ]
        if self.has_tracked_changes:
            words = (
                "The document has tracked changes. Deletions are struck out, and insertions are not marked."
            )
            notes.append(Note("not_shown", words))
        return notes + uncalculated_notes(self.formulas)


def uncalculated_notes(formulas: int) -> list[Note]:
    words = f"Formulas that have no stored value are shown as formulas, and not calculated: {formulas:,}."
    return [Note("uncalculated", words)] if formulas else []


def listed(code: NoteCode, words: str, things: Iterable[str]) -> list[Note]:
    quote = clip("; ".join(things), 500)
    return [Note(code, words, quote)] if quote else []


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count > 1)}"
