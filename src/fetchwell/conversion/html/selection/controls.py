"""Tells buttons and the labels of adverts from text that says something."""

from __future__ import annotations

import re
from itertools import compress, count

from fetchwell.conversion.html.selection.selection import A_CONTROL, Selection
from fetchwell.conversion.html.selection.text_layout import Names, TextLayout
from fetchwell.conversion.patterns import lazy_pattern

_LABEL_CHARS = 80
CONTROL_NAMES = Names(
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


def drop_controls(selection: Selection) -> None:
    """Drops what both its words and its markup show to be a control. A button may also hold a question."""
    text, boilerplate = selection.text, selection.landmarks.site_boilerplate
    labels = [index for index in compress(count(), selection.kept) if text.lengths[index] < _LABEL_CHARS]
    worded = [index for index in labels if has_control_words(text.texts[index])]
    descriptors = text.descriptors_matching(CONTROL_NAMES) if worded else set()
    selection.drop(
        [index for index in worded if boilerplate[index] or _is_button(text, index, descriptors)], A_CONTROL
    )


def is_control(text: TextLayout, index: int, gap: range, descriptors: set[int]) -> bool:
    """Whether a piece that the network dropped shows either sign. `descriptors` match `CONTROL_NAMES`."""
    if has_control_words(text.texts[index]) or _is_button(text, index, descriptors):
        return True
    return any(box.descriptor in descriptors for box in text.boxes_inside(index, gap))


def has_control_words(words: str) -> bool:
    return len(words) < _LABEL_CHARS and bool(
        _CONTROL_WORDS.fullmatch(words) or ("below" in words.lower() and _CONTINUES_BELOW.fullmatch(words))
    )


def _is_button(text: TextLayout, index: int, descriptors: set[int]) -> bool:
    piece, since = text.pieces[index], text.pieces[index - 1].elements_read if index else 0
    return len(piece.text) < _LABEL_CHARS and not descriptors.isdisjoint(
        text.layout.elements[since : piece.elements_read]
    )
