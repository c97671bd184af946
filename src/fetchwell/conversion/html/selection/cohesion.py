"""Rules that keep a kept section whole.

The network learns from word overlap, which hardly notices a lost title, label, signature or code block.
A reader does. Each rule here only adds pieces, and adds none that the markup declares to be boilerplate.
"""

from __future__ import annotations

from array import array
from collections.abc import Iterator
from itertools import accumulate, compress, count, islice, pairwise
from operator import mul, ne

from fetchwell.conversion.html.normalising.tabs import LABEL_CLASS
from fetchwell.conversion.html.reading.phrasing import HTTP_METHOD
from fetchwell.conversion.html.selection.controls import CONTROL_NAMES, is_control
from fetchwell.conversion.html.selection.selection import SURE, Selection
from fetchwell.conversion.html.selection.text_layout import Names
from fetchwell.conversion.html.writing.layout import SENTENCE_CHARS
from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.core.budget import spend

_LEAD_PIECES = 16
"""How far above the first kept piece the title may stand."""
_BODY_SHARE = 0.9
_MOSTLY = 0.7
_LIST_SHARE = 0.4
_SLIGHT_CHARS = 300
_SPARSE_DESCRIPTORS = 50
_REFERENCE_PIECES = 3
_GAP_CHARS = 300
_GAP_PIECES = 8
_WRAPPER = lazy_pattern(r"(?:div|aside|section|article) (?!.*(?:table|role-(?:row|cell|grid)))")
_LABELS = Names(f"{LABEL_CLASS} <summary <caption <legend")
_LISTS = Names("<ul <ol <dl", r"<(?:ul|ol|dl) ")
_LABEL_CHARS = 80
_BYLINE_PIECES = 6
_ENDPOINT = lazy_pattern(r"[A-Za-z]{3,7} ?/[\w{]")
_FOOTNOTE_MARK = lazy_pattern(r"\[([\w-]+)\]")


def keep_structure(selection: Selection) -> None:
    if True not in selection.kept:
        return
    _keep_endpoints(selection)
    _keep_api_entries(selection)
    _keep_body_whole(selection)
    _keep_lists_whole(selection)
    _keep_lead(selection)
    _fill_gaps(selection)
    _keep_what_is_announced(selection)
    _keep_what_adjoins(selection)
    _keep_labels(selection)
    _keep_values(selection)
    _keep_headlines(selection)
    keep_footnotes(selection)


def _keep_endpoints(selection: Selection) -> None:
    """An API's method and path look like the labels of controls, and mean nothing without each other."""
    texts = selection.text.texts
    for index in compress(count(), map(HTTP_METHOD.match, texts)):
        if _ENDPOINT.match(texts[index]):
            selection.keep([index])
        elif _ENDPOINT.match(" ".join(texts[index : index + 2])):
            selection.keep(range(index, min(index + 3, len(texts))))


def _keep_api_entries(selection: Selection) -> None:
    """A signature and its description are content, although a run of overloads scores like a menu."""
    pieces, end = selection.text.pieces, 0
    for start, piece in enumerate(pieces):
        if start >= end and piece.kind == "definition" and not piece.is_term:
            later = range(start + 1, len(pieces))
            end = next((index for index in later if pieces[index].depth <= piece.depth), len(pieces))
            selection.keep(range(start, end))


def _keep_body_whole(selection: Selection) -> None:
    """Keeps all of the element that holds the content, on pages where the network is least reliable.

    Those are reference pages, whose terse entries look like boilerplate, and pages with few class names.
    """
    text = selection.text
    is_technical = [piece.kind in ("code", "definition") for piece in text.pieces]
    sparse = len(text.descriptors) + text.layout.deferred_parts <= _SPARSE_DESCRIPTORS
    if is_technical.count(True) < _REFERENCE_PIECES and not sparse:
        return
    held = array("q", accumulate(map(mul, text.lengths, selection.kept), initial=0))
    least = held[-1] * _BODY_SHARE
    holders = [box for box in text.boxes if held[box.end] - held[box.start] >= least]
    declared = [box for box in holders if box.descriptor in selection.landmarks.content]
    for box in (*declared[-1 if sparse else 0 :][:1], *holders[:1]):
        is_reference = is_technical[box.start : box.end].count(True) >= _REFERENCE_PIECES
        size = text.chars(box.start, box.end)
        mostly_kept = held[box.end] - held[box.start] >= min(_MOSTLY * size, size - _SLIGHT_CHARS)
        if mostly_kept and (is_reference or (sparse and box in declared)):
            selection.keep(box.indices)
            return


def _keep_lists_whole(selection: Selection) -> None:
    """A list of plain items, such as an index or key facts, is not left with holes where scores waver."""
    text, held = selection.text, array("q", accumulate(selection.kept, initial=0))
    for descriptor, start, end, _ in text.boxes_with(text.descriptors_matching(_LISTS)):
        if _LIST_SHARE * (end - start) <= held[end] - held[start] < end - start:
            spend()
            items = len({piece.container for piece in text.pieces[start:end]})
            if text.descriptors[descriptor].startswith("dl ") or items >= _MOSTLY * (end - start):
                selection.keep(range(start, end))


def _keep_lead(selection: Selection) -> None:
    """Keeps the title above the content, and the plain statements between the two, such as key facts.

    In a dated article those are its byline, which the metadata gives.
    """
    pieces, title = selection.text.pieces, selection.title
    if title is None:
        return
    below = range(title + 1, min(title + _LEAD_PIECES, len(pieces)))
    first = next((index for index in below if selection.kept[index] and not pieces[index].level), None)
    if first is None:
        return
    selection.keep([title])
    if not selection.head.date and not selection.head.is_article:
        selection.keep([index for index in range(title, first) if not pieces[index].link_chars])


def _fill_gaps(selection: Selection) -> None:
    """Keeps what lies between two pieces of content, except adverts, controls and long wrapped parts."""
    text, kept = selection.text, selection.kept
    sure = [index for index, score in enumerate(selection.scores) if score > SURE and kept[index]]
    gaps = [range(a + 1, b) for a, b in pairwise(sure) if b - a > 1 and False in kept[a:b]]
    controls = text.descriptors_matching(CONTROL_NAMES) if gaps else set()
    for gap in gaps:
        spend()
        lost = [index for index in gap if not kept[index]]
        if sum(text.lengths[index] for index in lost) > _GAP_CHARS or len(lost) > _GAP_PIECES:
            lost = [index for index in lost if _is_part_of_flow(selection, index, gap)]
        selection.keep([index for index in lost if not is_control(text, index, gap, controls)])


def _is_part_of_flow(selection: Selection, index: int, gap: range) -> bool:
    """Whether a piece is in a table or a list of terms, or else stands beside the content with no wrapper."""
    names = [selection.text.descriptors[box.descriptor] for box in selection.text.boxes_inside(index, gap)]
    is_data = selection.text.pieces[index].kind == "table" or any(name.startswith("dl ") for name in names)
    return is_data or not any(map(_WRAPPER.match, names))


def _edges(kept: list[bool]) -> Iterator[int]:
    """Each index after which kept pieces give way to dropped ones, or the reverse. It reads `kept` lazily."""
    return compress(count(), map(ne, kept, islice(kept, 1, None)))


def _keep_what_is_announced(selection: Selection) -> None:
    """A lead-in or a label that ends in a colon goes with the piece or the list that follows it."""
    text, kept = selection.text, selection.kept
    for index in _edges(kept):
        if not text.texts[index].endswith((":", "：")):
            continue
        if not kept[index]:
            selection.keep([index] if selection.scores[index + 1] > SURE else [])
        elif selection.scores[index] <= SURE:
            selection.keep([index + 1])
        else:
            around = selection.text.boxes_inside(index + 1, range(index + 1, len(kept)))
            lists = [
                box
                for box in around
                if text.descriptors[box.descriptor].startswith(("ul ", "ol ", "dl ", "table "))
            ]
            selection.keep(lists[-1].indices if lists else [index + 1])


def _keep_what_adjoins(selection: Selection) -> None:
    """A heading goes with what follows it, and code, signatures and data go with either side."""
    pieces, kept = selection.text.pieces, selection.kept
    follows_kept: dict[int, bool] = {}
    for index in [index for index, piece in enumerate(pieces) if piece.kind != "text" and not kept[index]]:
        follows_kept[index] = follows_kept.get(index - 1, index > 0 and kept[index - 1])
    for index, follows in reversed(follows_kept.items()):
        piece, leads = pieces[index], index + 1 < len(kept) and kept[index + 1]
        if index in selection.reasons:
            continue
        if piece.kind == "heading":
            kept[index] = leads and piece.level < (pieces[index + 1].level or 7)
        elif piece.kind == "table" and piece.link_chars:
            kept[index] = leads and follows
        else:
            kept[index] = leads or follows


def _keep_labels(selection: Selection) -> None:
    """A term and its value go together. A tab's label and a file's name go with what they stand above."""
    text, kept = selection.text, selection.kept
    above = {box.end - 1 for box in text.boxes_with(text.descriptors_matching(_LABELS))}
    for index in _edges(kept):
        piece, after = text.pieces[index : index + 2]
        names_code = (
            after.kind == "code"
            and len(piece.text) < _LABEL_CHARS
            and ("." in piece.text or "/" in piece.text)
        )
        if piece.is_term or (kept[index + 1] and (index in above or names_code)):
            selection.keep([index, index + 1])


def _keep_values(selection: Selection) -> None:
    """A label keeps the figure that shares its element, as in a list of specifications made of boxes."""
    text, kept = selection.text, selection.kept
    for index in _edges(kept):
        label, value = text.pieces[index : index + 2]
        if not kept[index] or label.link_chars or value.link_chars:
            continue
        is_short = max(len(label.text), len(value.text)) < SENTENCE_CHARS
        if is_short and any(map(str.isdecimal, value.text)) and not any(map(str.isdecimal, label.text)):
            is_pair = any(len(box.indices) == 2 for box in text.boxes_within(index, index + 2))
            selection.keep([index + 1] if is_pair else [])


def _keep_headlines(selection: Selection) -> None:
    """A story keeps the headline that opens its element, although a byline stands between the two."""
    text, kept = selection.text, selection.kept
    for index in text.headings:
        if not kept[index]:
            story = _story_under(selection, index)
            holders = (box for box in text.boxes_around(index) if story in box.indices)
            if story is not None and (box := next(holders, None)) and index - box.start <= 2:
                selection.keep([index])


def _story_under(selection: Selection, heading: int) -> int | None:
    for index in range(heading + 1, len(selection.kept))[:_BYLINE_PIECES]:
        if selection.text.pieces[index].level:
            break
        if selection.kept[index] and selection.scores[index] > SURE:
            return index
    return None


def keep_footnotes(selection: Selection) -> None:
    if not selection.text.layout.footnotes:
        return
    pieces = selection.text.pieces
    cited = _FOOTNOTE_MARK.findall("\n".join(piece.text for piece in compress(pieces, selection.kept)))
    labels = {f"[^{label}]:" for label in cited}
    for index, piece in enumerate(pieces):
        selection.kept[index] |= piece.label in labels
