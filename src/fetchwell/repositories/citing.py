"""Cites the passages of a repository's files by their lines, and under their definitions or headings."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from fetchwell.conversion.plain.grammars import grammar_for
from fetchwell.core.budget import spend
from fetchwell.core.markup import clip
from fetchwell.core.site_results import SitePassage
from fetchwell.repositories.documents import CODE_KINDS, is_notebook
from fetchwell.repositories.snapshots import Snapshot

_TITLES_SHOWN = 3
_TITLE_CHARS = 60
_DECLARATION = re.compile(
    r"(?:[\w@]++ )*?(?:class|defp?|defmodule|enum|extension|fn|func?|function|interface|module|object"
    r"|protocol|struct|trait) ([\w.]+)"
)


def cited(passage: SitePassage, path: str, snapshot: Snapshot) -> SitePassage:
    if is_notebook(path):
        return replace(passage, title=path)
    first = snapshot.texts[path].count("\n", 0, passage.offset) + 1
    last = first + passage.text.count("\n")
    passage = replace(passage, title=path, anchor=f"L{first}" if first == last else f"L{first}-L{last}")
    if snapshot.kinds[path] in CODE_KINDS and grammar_for(path) is None and not passage.headings:
        return replace(passage, headings=_by_indentation(snapshot.texts[path], passage.offset))
    return passage


def shown(passages: Sequence[SitePassage]) -> str:
    """The outer titles are named too, as one of them may be a changelog's version."""
    parts = []
    for url, of_file in groupby(passages, lambda passage: passage.url):
        above, headings = f"## {url}\n", None
        for passage in of_file:
            titles = [clip(title, _TITLE_CHARS) for title in passage.headings[-_TITLES_SHOWN:]]
            place = (
                "" if passage.headings == headings else " > ".join(titles) or "no heading" * bool(headings)
            )
            label = " | ".join(filter(None, [place, passage.anchor and f"#{passage.anchor}"]))
            parts.append(f"{above}[{label}]\n{passage.marked_text}")
            above, headings = "", passage.headings
    return "\n\n".join(parts)


def _by_indentation(text: str, offset: int) -> tuple[str, ...]:
    """For a language with no parser: the declarations above that are indented less and less."""
    line_end = text.find("\n", offset)
    names: list[str] = []
    indent = len(text)
    for line in reversed(text[: line_end if line_end >= 0 else None].split("\n")):
        spend()
        code = line.lstrip()
        # A line that opens with a bracket ends a signature that began above it.
        if code and code[0] not in "){" and len(line) - len(code) < indent:
            indent = len(line) - len(code)
            if declared := _DECLARATION.match(code):
                names.append(declared[1])
    return tuple(reversed(names))
