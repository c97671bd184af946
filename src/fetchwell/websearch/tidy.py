"""Turns a provider's hits into ours: web URLs only, each once, within the filters, as short plain lines."""

from __future__ import annotations

import re
from urllib.parse import quote

from fetchwell.core.errors import Note
from fetchwell.core.fence import without_tag_characters
from fetchwell.core.markup import clip
from fetchwell.websearch.domains import place_of
from fetchwell.websearch.options import SearchOptions
from fetchwell.websearch.provider import ProviderResults
from fetchwell.websearch.results import Hit

_LONGEST_LABEL = 300
_LONGEST_SNIPPET = 2_000
_SPACE_OR_CONTROL = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")


def tidy(hits: list[Hit], options: SearchOptions) -> ProviderResults:
    kept: dict[str, Hit] = {}
    filtered: set[str] = set()
    for hit in hits:
        url = _SPACE_OR_CONTROL.sub(lambda run: quote(run[0]), without_tag_characters(hit.url).strip())
        if not (place := place_of(url)):
            continue
        if not options.admits(place):
            filtered.add(url)
            continue
        # A model's search names a page twice, as a result and as a citation, with different details.
        merged = kept.setdefault(url, Hit("", url))
        merged.title = merged.title or one_line(hit.title)
        merged.snippet = merged.snippet or one_line(hit.snippet, _LONGEST_SNIPPET)
        merged.site = merged.site or one_line(hit.site) or place.host.removeprefix("www.")
        merged.date = merged.date or one_line(hit.date)

    notes = []
    if filtered and len(kept) < options.max_results:
        notes.append(
            Note("filtered", f"The domain filters removed {len(filtered)} of the provider's results.")
        )
    elif not kept:
        notes.append(Note("no_results", "The search ran and found nothing. Try fewer or other words."))
    return ProviderResults(list(kept.values())[: options.max_results], notes)


def one_line(text: str, longest: int = _LONGEST_LABEL) -> str:
    return clip(_SPACE_OR_CONTROL.sub(" ", without_tag_characters(text)).strip(), longest)
