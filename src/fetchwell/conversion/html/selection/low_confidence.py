"""Drops pieces that were kept only for fear of losing content, where other signs show that there is none.

The cut keeps much that scores under a half. These rules touch no piece that scores more, and the rules that
keep a section whole run afterwards and can bring a piece back.
"""

from __future__ import annotations

from itertools import compress

from fetchwell.conversion.html.selection.selection import SURE, Draft

_PARAGRAPH_BYTES = 150
_PROSE_SHARE = 0.65
_UNLIKELY = 0.35
_LINK_SHARE = 0.8


def settle_doubts(draft: Draft) -> None:
    pieces, scores, kept = draft.text.pieces, draft.scores, draft.kept
    chosen = list(compress(range(len(kept)), kept))
    doubtful = [place for place in chosen if scores[place] <= SURE]
    if not doubtful:
        return
    sizes = [draft.text.sizes[place] for place in chosen if scores[place] > SURE]
    is_prose = sum(size for size in sizes if size >= _PARAGRAPH_BYTES) > _PROSE_SHARE * sum(sizes)
    is_article = is_prose and (draft.head.is_article or bool(draft.head.date))
    furniture, title = draft.landmarks.site_furniture, draft.title
    start = title if title is not None and kept[title] else 0
    for place in doubtful:
        # A listing is made of links, but around an article they lead to other pages.
        is_link = pieces[place].link_chars >= _LINK_SHARE * len(pieces[place].text)
        if furniture[place] or (is_article and scores[place] < _UNLIKELY and (is_link or place < start)):
            kept[place] = False
