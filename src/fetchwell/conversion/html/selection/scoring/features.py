"""Describes a page's pieces and the groups around them as arrays. A change here needs a new model.

Numbers are gathered as rows, a feature to a row: `counts` go in as logarithms, and `shares` as they are.
"""

from __future__ import annotations

from itertools import chain
from typing import NamedTuple

import numpy as np

from fetchwell.conversion.html.metadata import Head
from fetchwell.conversion.html.selection.scoring.ranges import Array, Ranges
from fetchwell.conversion.html.selection.scoring.tree import Tree
from fetchwell.conversion.html.selection.scoring.words import Words
from fetchwell.conversion.html.selection.text_layout import TextLayout

_OPENING_WORDS = 8
_SAMPLED_CHARS = 200
_MOST_ELEMENTS = 100_000
"""Of more, as in a huge table, an even sample stands for all, which bounds memory."""
_KINDS = {"text": 0, "heading": 1, "definition": 2, "code": 3, "table": 4}
_MENU = 5
_MARKED_KINDS = np.arange(1, _MENU + 1)[:, None]
_SLOTS = 1 << 13
_CONTEXT_STARTS, _CONTEXT_ENDS = np.array([-2, 1, 0]), np.array([0, 3, 0])


class Features(NamedTuple):
    names: Array
    """The hashes of tag and class names, descriptor after descriptor."""
    descriptor_names: Ranges
    descriptors: Array
    """The descriptor of every element read, and then that of every box."""
    words: Array
    """The hashes of each piece's opening words."""
    piece_words: Ranges
    piece_openings: Ranges
    """The elements that opened since the piece before, in `descriptors`."""
    piece_boxes: Ranges
    """The elements that hold just this piece, in `descriptors`."""
    piece_numbers: Array
    piece_weights: Array
    piece_parents: Array
    piece_ancestors: Ranges
    piece_contexts: Ranges
    """Three runs for each piece: the pieces just before it, those just after, and its heading's section."""
    group_boxes: Ranges
    group_pieces: Ranges
    group_numbers: Array
    group_pages: Array
    """The group that is the whole page."""
    groups_by_start: Array


class _Rows(NamedTuple):
    counts: tuple[Array, ...]
    shares: tuple[Array, ...]


def describe(page: TextLayout, boxes: Array, chosen: list[int], head: Head) -> Features:
    """`boxes` is from `boxes_of`. `chosen` are the indices of two or more pieces, in order."""
    pieces = [page.pieces[index] for index in chosen]
    texts = [piece.text for piece in pieces]
    columns = (
        map(len, texts),
        [piece.link_chars for piece in pieces],
        [page.pieces[index - 1].elements_read if index else 0 for index in chosen],
        [piece.elements_read for piece in pieces],
        [_MENU if piece.expand else _KINDS[piece.kind] for piece in pieces],
        [piece.level for piece in pieces],
        [piece.depth for piece in pieces],
        [0 if piece.container else 1 for piece in pieces],
        chosen,
    )
    table = np.fromiter(chain(*columns), np.int64, len(columns) * len(chosen)).reshape(len(columns), -1)
    lengths, linked, since, until, kinds, levels, depths, uncontained, indices = table
    prose = np.maximum(lengths - linked, 0)

    tree = Tree(boxes, indices)
    first, last = int(since[0]), int(until[-1])
    step = (last - first) // _MOST_ELEMENTS + 1
    elements = page.layout.elements[first:last:step]
    names, descriptors = _descriptors_used(
        page.descriptors, head.genre, np.concatenate((np.fromiter(elements, np.int64), tree.descriptors))
    )
    words = Words([*names, head.title, head.description, *[text[:_SAMPLED_CHARS] for text in texts]])
    skip = len(names) + 2

    recurrence, title_likeness = _recurrence(texts, words, skip)
    title = int(((levels == 1) + (levels > 0) / 2 + title_likeness + prose / lengths / 2).argmax())
    markup = _Rows((depths, tree.depths), (*(kinds == _MARKED_KINDS), levels == 1, levels, uncontained))
    rows = (
        _sizes(lengths, prose),
        recurrence,
        _distances(title, prose, tree),
        _peers(tree, lengths, prose),
        markup,
    )
    return Features(
        words.hashes[: words.of_texts.start[len(names)]],
        Ranges(words.of_texts.start[: len(names)], words.of_texts.end[: len(names)]),
        descriptors,
        *words.openings(skip, _OPENING_WORDS),
        Ranges((since - first) // step, (until - first) // step),
        tree.own_boxes.shifted(len(elements)),
        _matrix(rows, *words.character_columns(skip)),
        (lengths.astype(np.float32) ** 0.75 / 16)[:, None],
        tree.parents,
        tree.ancestors,
        _contexts(levels),
        tree.group_boxes.shifted(len(elements)),
        tree.groups,
        _matrix((_groups(tree, lengths, prose, title),)),
        np.full(len(tree.by_start), len(tree.by_start) - 1),
        tree.by_start,
    )


def _matrix(rows: tuple[_Rows, ...], *blocks: Array) -> Array:
    counts = [row for part in rows for row in part.counts]
    shares = [row for part in rows for row in part.shares]
    matrix = np.concatenate((*counts, *shares, *blocks), axis=None, dtype=np.float32).reshape(
        -1, len(counts[0])
    )
    np.log1p(matrix[: len(counts)], out=matrix[: len(counts)])
    return matrix.T


def _descriptors_used(names: list[str], genre: str, descriptors: Array) -> tuple[list[str], Array]:
    """The descriptors that occur, with the page's genre last, and their indices renumbered to match."""
    present = np.zeros(len(names) + 1, bool)
    present[descriptors] = True
    used = [names[descriptor] for descriptor in present[:-1].nonzero()[0].tolist()]
    return [*used, genre[:_SAMPLED_CHARS]], (present.cumsum() - 1).take(descriptors)


def _sizes(lengths: Array, prose: Array) -> _Rows:
    count, written = len(lengths), prose.cumsum()
    return _Rows(
        (lengths, prose, np.array(count).repeat(count), written[-1:].repeat(count)),
        (
            prose / lengths,
            prose < lengths,
            np.sqrt(lengths / lengths.max()),
            np.arange(count) / count,
            written / (written[-1] + 1),
        ),
    )


def _recurrence(texts: list[str], words: Words, skip: int) -> tuple[_Rows, Array]:
    """How a piece recurs, word by word and as a whole; and how much it is like the page's title."""
    start, end = words.of_texts
    own = words.of_texts.start[skip]
    slots = words.hashes & (_SLOTS - 1)
    in_title, in_description = np.zeros((2, _SLOTS), bool)
    in_title[slots[start[skip - 2] : end[skip - 2]]] = in_description[slots[end[skip - 2] : own]] = True
    slots, significant = slots[own:], words.significant[own:]
    title_words, description_words, echoes = Ranges(start[skip:] - own, end[skip:] - own).sums(
        in_title.take(slots),
        in_description.take(slots) & significant,
        np.minimum(np.bincount(slots).take(slots) - 1, 8) * significant,
    )
    counts = np.maximum(end[skip:] - start[skip:], 1)
    of_piece, of_title = (
        title_words / counts,
        np.minimum(title_words / max(end[skip - 2] - start[skip - 2], 1), 1),
    )
    latest = dict(zip(texts, range(len(texts)), strict=True))
    copies = np.fromiter(map(latest.__getitem__, texts), int, len(texts))
    shares = (of_piece, of_title, description_words / counts, echoes / counts, copies > np.arange(len(texts)))
    return _Rows((counts, np.bincount(copies).take(copies)), shares), of_piece * of_title


def _distances(title: int, prose: Array, tree: Tree) -> _Rows:
    """How far a piece is from the title: in pieces, in text, and in the tree."""
    steps, written = np.arange(-title, len(prose) - title), prose.cumsum()
    start, end = tree.groups
    around = (start <= title) & (title < end)
    shared = (np.bincount(start[around], minlength=len(prose) + 1) - np.bincount(end[around])).cumsum()[:-1]
    return _Rows(
        (abs(steps), abs(written - written[title]), shared[title] - shared),
        (np.sign(steps), shared / shared[title]),
    )


def _peers(tree: Tree, lengths: Array, prose: Array) -> _Rows:
    """What the pieces in the same kind of place have in common, as the posts of a thread or cards do."""
    own = tree.descriptors.take(tree.own_boxes.start) * (tree.own_boxes.end > tree.own_boxes.start)
    parents = tree.descriptors.take(tree.group_boxes.start).take(tree.parents)
    indices = (own * 31 + parents * 977 + tree.depths * 131) & 0x7FF
    count, chars, unlinked = (
        np.bincount(indices, weights).take(indices) for weights in (None, lengths, prose)
    )
    return _Rows(
        (count, chars / count),
        (unlinked / chars, np.sqrt(chars / lengths.sum()), unlinked / (unlinked.max() + 1)),
    )


def _groups(tree: Tree, lengths: Array, prose: Array, title: int) -> _Rows:
    start, end = tree.groups
    sums = tree.groups.sums(lengths, prose, np.maximum(prose - 60, 0))
    chars, count = sums[0], end - start
    indices = (start / end[-1], end / end[-1], (start <= title) & (title < end), start > title)
    return _Rows(
        (count, chars, chars / count, tree.group_depths),
        (sums[1] / chars, *(sums / (sums[:, -1:] + 1)), *indices),
    )


def _contexts(levels: Array) -> Ranges:
    indices = np.arange(len(levels))[:, None]
    start, end = np.maximum(indices + _CONTEXT_STARTS, 0), np.minimum(indices + _CONTEXT_ENDS, len(levels))
    edges = np.concatenate(([0], levels.nonzero()[0], [len(levels)]))
    section = (levels > 0).cumsum()
    start[:, 2], end[:, 2] = edges.take(section), edges.take(section + 1)
    return Ranges(start.ravel(), end.ravel())
