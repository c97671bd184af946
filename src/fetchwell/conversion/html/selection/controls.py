"""Tells buttons and the labels of adverts from text that says something."""

from __future__ import annotations

import re
from itertools import compress, count

from fetchwell.conversion.html.selection.selection import A_CONTROL, Draft
from fetchwell.conversion.html.selection.text_layout import Names, TextLayout
from fetchwell.conversion.patterns import lazy_pattern

_LABEL_CHARS = 80
CONTROL_STYLE = Names(
    "button <form btn cta dfp sponsored",
    r"<(?:button|form) |[\s_-](?:btn|button|cta|dfp|sponsored)[\s_-]",
    inline=True,
)
_CONTROL_WORDS = lazy_pattern(
    r"\W*(?:advert\w*|anzeige|werbung|publicit[éeà]\w*|sponsored"
    r"|广告|(?:back to )?top|share\b.{0,20}|reply|add to (?:cart|bag|basket)"
    r"|(?:read|show|see|learn|view) (?:more|less))?\W*",
    re.IGNORECASE,
)
_CONTINUES_BELOW = lazy_pattern(r"\W*.{0,30}continues? (?:reading )?below.{0,20}\W*", re.IGNORECASE)


def drop_controls(draft: Draft) -> None:
    """Drops what both its words and its markup show to be a control. A button may also hold a question."""
    text, furniture = draft.text, draft.landmarks.site_furniture
    labels = [place for place in compress(count(), draft.kept) if text.lengths[place] < _LABEL_CHARS]
    worded = [place for place in labels if has_control_words(text.texts[place])]
    styles = text.styles_matching(CONTROL_STYLE) if worded else set()
    draft.drop([place for place in worded if furniture[place] or _is_button(text, place, styles)], A_CONTROL)


def is_control(text: TextLayout, place: int, gap: range, styles: set[int]) -> bool:
    """Whether a piece that the network dropped shows either sign. `styles` match `CONTROL_STYLE`."""
    if has_control_words(text.texts[place]) or _is_button(text, place, styles):
        return True
    return any(box.style in styles for box in text.boxes_inside(place, gap))


def has_control_words(words: str) -> bool:
    return len(words) < _LABEL_CHARS and bool(
        _CONTROL_WORDS.fullmatch(words) or ("below" in words.lower() and _CONTINUES_BELOW.fullmatch(words))
    )


def _is_button(text: TextLayout, place: int, styles: set[int]) -> bool:
    piece, since = text.pieces[place], text.pieces[place - 1].elements_read if place else 0
    return len(piece.text) < _LABEL_CHARS and not styles.isdisjoint(
        text.layout.elements[since : piece.elements_read]
    )
