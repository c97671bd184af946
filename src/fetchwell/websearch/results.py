"""What a search returns."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import KW_ONLY, asdict, dataclass, field
from typing import Any

from fetchwell.core.errors import Note
from fetchwell.core.results import Passage


@dataclass
class Hit:
    """One result. Its text comes from the web, and is empty where the provider gave none."""

    title: str
    url: str
    snippet: str = ""
    site: str = ""
    date: str = ""
    _: KW_ONLY
    passages: list[Passage] | None = None
    """The page's share of the best passages of all that `read` asked for, which may be none."""
    error: str | None = None
    """Why the page could not be read, or not all of it."""

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Hit:
        hit = cls(**data)
        if hit.passages:
            hit.passages = [
                Passage(**{**item, "headings": tuple(item["headings"])}) for item in data["passages"]
            ]
        return hit


@dataclass
class SearchResults:
    query: str
    provider: str
    results: list[Hit]
    notes: list[Note] = field(default_factory=list)
    """In our own words alone: `from_dict` could not tell a quotation apart."""
    cached: bool = False

    def to_dict(self) -> dict[str, Any]:
        return {
            "query": self.query,
            "provider": self.provider,
            "results": [hit.to_dict() for hit in self.results],
            "notes": [note.to_dict() for note in self.notes],
            "cached": self.cached,
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> SearchResults:
        hits = [Hit.from_dict(hit) for hit in data["results"]]
        notes = [Note(note["code"], note["message"]) for note in data["notes"]]
        return cls(data["query"], data["provider"], hits, notes, data["cached"])
