"""Drops pieces that the network kept with low confidence, where other signs show that they are boilerplate.

Since a missing word costs more than an extra one, the network keeps many pieces that score under 0.5. Only
those are dropped here. The rules in cohesion.py run afterwards, and can bring one back.
"""

from __future__ import annotations

from itertools import compress

from fetchwell.conversion.html.selection.selection import SURE, Selection

_PARAGRAPH_BYTES = 150
_PROSE_SHARE = 0.65
_UNLIKELY = 0.35
_LINK_SHARE = 0.8


def drop_low_confidence(selection: Selection) -> None:
    pieces, scores, kept = selection.text.pieces, selection.scores, selection.kept
    chosen = list(compress(range(len(kept)), kept))
    unsure = [index for index in chosen if scores[index] <= SURE]
    if not unsure:
        return
    sizes = [selection.text.sizes[index] for index in chosen if scores[index] > SURE]
    is_prose = sum(size for size in sizes if size >= _PARAGRAPH_BYTES) > _PROSE_SHARE * sum(sizes)
    is_article = is_prose and (selection.head.is_article or bool(selection.head.date))
    boilerplate, title = selection.landmarks.site_boilerplate, selection.title
    start = title if title is not None and kept[title] else 0
    for index in unsure:
        # A listing is made of links, but around an article they lead to other pages.
        is_link = pieces[index].link_chars >= _LINK_SHARE * len(pieces[index].text)
        if boilerplate[index] or (is_article and scores[index] < _UNLIKELY and (is_link or index < start)):
            kept[index] = False
