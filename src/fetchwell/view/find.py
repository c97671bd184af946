"""Finds literal text, as a browser's find does: whatever its case, and however its lines are wrapped."""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from fetchwell.core.budget import spend
from fetchwell.core.compact_links import CompactLinks
from fetchwell.core.document import Document
from fetchwell.core.errors import FetchwellError
from fetchwell.core.markup import LINK_TARGET
from fetchwell.core.results import Excerpt, Passage
from fetchwell.view.region import MARKED_UP, Region, dropped_runs, indexed
from fetchwell.view.results import CLOSING_CHARS, nothing_found, passage_at, shown, with_closing
from fetchwell.view.surroundings import CONTEXT_CHARS, header_above, in_link_target, surroundings

MAX_FIND_CHARS = 500

# What conversion puts between words that are neighbours on the page.
_MARKS = rf"(?:[`*\[]|\]{LINK_TARGET}){{0,6}}?"
_ADDRESS = re.compile(
    r"(?:https?:|mailto:|tel:|www\.|\.{0,2}/\w|\S*://|[\w-]+\.[\w.-]+/)\S*|\S*\.(?:com|org|html?|php|pdf|zip|gz)",
    re.IGNORECASE,
)
_MAYBE_ADDRESS = re.compile(r"\S*[./#=@]\S+")


class Occurrence(NamedTuple):
    document: Document
    start: int
    end: int
    dropped: bool


class _Search(NamedTuple):
    pattern: re.Pattern[str]
    in_targets: bool

    def within(self, region: Region) -> Iterator[Occurrence]:
        return self._hits(region.document, region.start, region.end, region.outside)

    def dropped_from(self, region: Region) -> Iterator[Occurrence]:
        if in_full := region.in_full():
            for run in indexed(in_full.document, dropped_runs):
                start, end = max(run[0].start, in_full.start), min(run[-1].end, in_full.end)
                yield from self._hits(in_full.document, start, end, True)

    def _hits(self, document: Document, start: int, end: int, dropped: bool) -> Iterator[Occurrence]:
        skips_targets = document.format in MARKED_UP and not self.in_targets
        for match in self.pattern.finditer(document.markdown, start, end):
            spend()
            if not (skips_targets and in_link_target(document, match.start())):
                yield Occurrence(document, *match.span(), dropped)


def find(region: Region, text: str, offset: int, budget: int, url: str = "") -> Excerpt:
    """`url` is the page's, where its links are compact."""
    search = _search(region, text, url)
    inside = ahead = outside = 0
    # Each match takes a character of the budget at least, so no more than these can be needed.
    hits: list[Occurrence] = []
    for hit in search.within(region):
        inside += 1
        if hit.start >= offset:
            ahead += 1
            if ahead <= budget + 1:
                hits.append(hit)
    for hit in search.dropped_from(region):
        outside += 1
        if len(hits) <= budget:
            hits.append(hit)
    total = inside + outside
    searched = "the whole page" if region.is_whole else "this section"
    searched += f" (characters {region.start}-{region.end})"
    if not total:
        words = f"No match in {searched}. For other wordings, try query=WORDS."
        return nothing_found("no_match", words, budget, passages=[], match_count=0)

    opening = f"{total:,} match{'' if total == 1 else 'es'} in {searched}"
    opening += f", {outside:,} of them outside the main content" * bool(outside)
    opening += f"; {inside - ahead:,} before offset {offset}." if ahead < inside else "."
    room = budget - len(opening) - min(CLOSING_CHARS, budget // 4)
    passages, covered, following = _fill(hits, room)
    content = f"{opening}\n\n{shown(passages)}".rstrip()[:budget]
    result = Excerpt(content=content, offset=max(offset, region.start), passages=passages, match_count=total)
    left_out = []
    if following and covered < ahead:
        result.next_offset = following.start
        left_out.append(f"{ahead - covered:,} later matches (pass offset={following.start} for them)")
    if unseen := min(outside, ahead + outside - covered):
        left_out.append(f"{unseen:,} outside the main content (pass scope=full)")
    return with_closing(result, left_out, budget)


def _search(region: Region, text: str, url: str) -> _Search:
    """Link targets count for what is plainly an address, or might be one and occurs nowhere else."""
    if len(text) > MAX_FIND_CHARS:
        words = f"find takes at most {MAX_FIND_CHARS:,} characters."
        raise FetchwellError("invalid_option", words, "Look for a shorter part of the text.")
    pattern, address = _pattern(text, region.document), text.strip()
    is_address = bool(_ADDRESS.fullmatch(address))
    if is_address and url:
        pattern += "".join(rf"|(?<=\]\(){re.escape(form)}" for form in _compact_forms(address, url))
    search = _Search(re.compile(pattern, re.IGNORECASE), is_address)
    if not is_address and _MAYBE_ADDRESS.fullmatch(address):
        is_visible = any(chain(search.within(region), search.dropped_from(region)))
        return search._replace(in_targets=not is_visible)
    return search


def _compact_forms(address: str, url: str) -> set[str]:
    """How the page's links would write an address that was given whole, or without its scheme or host."""
    scheme, _, rest = url.partition("://")
    origin = f"{scheme}://{rest.partition('/')[0]}"
    wholes = (address, origin + address if address.startswith("/") else f"{scheme}://{address}")
    return {CompactLinks(url).target(whole) for whole in wholes} - {"", *wholes}


def _pattern(text: str, document: Document) -> str:
    characters = re.sub(r"\s+", " ", unicodedata.normalize("NFC", text))
    parts = [r"\s" if characters[0] == " " else _spellings(characters[0], document)]
    for previous, character in pairwise(characters):
        if document.format == "pdf" and character != " ":
            # A printed line can break anywhere: after a hyphen, or between Chinese characters.
            parts.append(r"-?\n?" if (previous + character).isalpha() else r"\n?")
        if document.format in MARKED_UP and not (previous + character).isalnum():
            parts.append(rf"{_MARKS}\\?")
        elif document.format in MARKED_UP and previous.isdigit() != character.isdigit():
            # Lowered and raised digits are written CO_2, H_{2}O and m^2.
            parts.append(r"(?:[_^]\{?)?" if character.isdigit() else r"\}?")
        parts.append(r"\s++" if character == " " else _spellings(character, document))
    return "".join(parts)


def _spellings(character: str, document: Document) -> str:
    """A pattern for one character: as it is, with its accent apart, or as JSON or CSV escapes it."""
    forms = {character, unicodedata.normalize("NFD", character)}
    if document.format == "json":
        cases = [case for case in (character, character.swapcase()) if len(case) == 1]
        forms |= {json.dumps(case)[1:-1].replace("/", r"\/") for case in cases}
    if document.format == "csv" and character == '"':
        forms.add('""')
    return f"(?:{'|'.join(map(re.escape, sorted(forms)))})"


def _fill(hits: list[Occurrence], room: int) -> tuple[list[Passage], int, Occurrence | None]:
    """Passages within `room`, how many hits they cover, and the first hit that did not fit."""
    passages: list[Passage] = []
    covered = 0
    last_header = None
    for hit in hits:
        last = passages[-1] if passages and passages[-1].dropped == hit.dropped else None
        shown_to = last.offset + len(last.text) if last else 0
        if hit.end > shown_to:
            header = header_above(hit.document, hit.start, dropped=hit.dropped)
            passage = _in_context(hit, min(CONTEXT_CHARS, max(room, 0) // 4), min(shown_to, hit.start))
            is_new = header and header != last_header and header.offset >= shown_to
            added = [header, passage] if header and is_new else [passage]
            room -= len(shown([*passages[-1:], *added])) - len(shown(passages[-1:]))
            if room < 0 and passages:
                return passages, covered, hit
            # The first is shown even when it must be cut, so that paging always moves on.
            passages += added if room >= 0 else [_in_context(hit, 0, 0)]
            last_header = header
        covered += 1
    return passages, covered, None


def _in_context(hit: Occurrence, reach: int, earliest: int) -> Passage:
    start, end = surroundings(hit.document, hit.start, hit.end, reach)
    if start < earliest:
        start = hit.start - len(hit.document.markdown[earliest : hit.start].lstrip())
    text = hit.document.markdown[start:end]
    return passage_at(hit.document, start, text, dropped=hit.dropped, hit=hit.start, cut_at=end)
