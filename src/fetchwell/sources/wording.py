"""Small pieces of Markdown that sources write around other people's texts."""

from __future__ import annotations

from fetchwell.conversion.writing.escape import escape_text, one_line
from fetchwell.core.composite import Part


def plain(text: str) -> str:
    """A title or a name, on one line and with no markup."""
    return escape_text(one_line(text))


def facts(*named: tuple[str, str]) -> Part:
    """A list of the facts that have a value."""
    return Part("\n".join(f"- {name}: {value}" for name, value in named if value))


def count(number: int, noun: str) -> str:
    plural = f"{noun[:-1]}ies" if noun.endswith("y") else f"{noun}s"
    return f"{number:,} {noun if number == 1 else plural}"
