"""The network that gives each piece of a page its chance of being main content.

A piece alone says little. "Loan" could be a menu entry or the value in a list of key facts, and only its
surroundings tell which. So the network lets pieces and their groups (see tree.py) inform each other:

1. Each piece starts as a vector, made from its measurements (features.py), its first words and the tags and
   class names around it. Each group starts as a vector too, from its measurements and its class names.
2. Up: each piece sends a short message. A group takes in the mean of the messages from its pieces, in which
   longer pieces count for more, and the mean over the whole page.
3. Down: each group replies. A piece takes in the replies of its parent and of all its ancestors, and the
   messages of the pieces just before it, just after it and under the same heading.
4. Each piece gets a score. Steps 2 to 4 are then repeated, so that the next round can use these scores.

For example:

    <nav><a>Loans</a> ...</nav>
    <main><dl><dt>Kind of aid</dt><dd>Loan</dd></dl><p>A long paragraph ...</p></main>

At first "Loans" and "Loan" look alike. On the way up, `main` learns that it holds most of the page's prose
and `nav` that it holds only links. On the way down each tells its pieces, and the two scores move apart.

`forward` is written once, against an `Algebra`, so that training runs the same lines on its own tensors.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from fetchwell.conversion.html.selection.scoring.features import Features
from fetchwell.conversion.html.selection.scoring.ranges import Ranges
from fetchwell.conversion.html.selection.scoring.words import HASH_BITS

MODEL_FILE = Path(__file__).with_name("model.npz")
Array = Any
_TEMPERATURES = (3.4, 2.4)
_PROSE_SHARES = (0.3, 0.65)
"""The network is surer on a new site than it has reason to be, so its log-odds are divided by a temperature.

It errs most where content is made of short pieces, as in a shop. So the temperature falls from the first
value to the second as the share of the content that is in paragraphs rises between these two.
"""
_PARAGRAPH_CHARS = 150
_LEAST_CHANCE = 0.1
_MOST_PRODUCTS, _MOST_ROWS = 260_000, 190
"""OpenBLAS multiplies two matrices, or a matrix and one column, on one thread up to these sizes."""


class Algebra:
    """The operations that array libraries spell differently, on numpy."""

    def join(self, *columns: Array) -> Array:
        return np.concatenate(columns, axis=1)

    def rows(self, array: Array, indices: Array) -> Array:
        return array.take(indices, axis=0)

    def running_totals(self, array: Array) -> Array:
        """Row n is the sum of the rows before n."""
        totals = np.zeros((len(array) + 1, array.shape[1]), np.float32)
        # Taking columns in pairs halves the time that numpy spends here.
        array.view(np.complex64).cumsum(axis=0, out=totals[1:].view(np.complex64))
        return totals

    def sizes(self, ranges: Ranges) -> Array:
        return (ranges.end - ranges.start).astype(np.float32)[:, None]

    def product(self, array: Array, matrix: Array) -> Array:
        # In slices too small for BLAS to wake its threads, which would spin for longer than this takes.
        rows = min(_MOST_PRODUCTS // matrix.size, _MOST_ROWS)
        if len(array) <= rows:
            return array.dot(matrix)
        result = np.empty((len(array), matrix.shape[1]), np.float32)
        for at in range(0, len(array), rows):
            array[at : at + rows].dot(matrix, result[at : at + rows])
        return result

    def logistic(self, array: Array) -> Array:
        return 0.5 + 0.5 * np.tanh(array / 2)

    def activate(self, array: Array) -> Array:
        return np.maximum(array, 0, out=array)


def forward(page: Features, weights: Mapping[str, Array], do: Algebra) -> Array:
    """The log-odds that each piece is main content, after each step.

    The page's names and words are given as rows of their tables, not as hashes.
    """

    def layer(name: str, *inputs: Array) -> Array:
        sums = do.product(do.join(*inputs), weights[name])
        sums += weights[f"{name}_bias"]
        return do.activate(sums)

    def between(totals: Array, ranges: Ranges) -> Array:
        return do.rows(totals, ranges.end) - do.rows(totals, ranges.start)

    def bag(totals: Array, ranges: Ranges) -> Array:
        return between(totals, ranges) / (do.sizes(ranges) + 1) ** 0.5

    descriptors = bag(do.running_totals(do.rows(weights["names"], page.names)), page.descriptor_names)
    markup = do.running_totals(do.rows(descriptors, page.descriptors))
    words = bag(do.running_totals(do.rows(weights["words"], page.words)), page.piece_words)
    pieces = layer(
        "piece", page.piece_numbers, words, bag(markup, page.piece_openings), bag(markup, page.piece_boxes)
    )
    groups = layer("group", page.group_numbers, bag(markup, page.group_boxes))

    mass = do.running_totals(do.join(page.piece_weights, page.piece_weights))
    group_mass = between(mass, page.group_pieces)[:, :1]
    context_mass = between(mass, page.piece_contexts)[:, :1] + 0.05
    nesting = (do.sizes(page.piece_ancestors) + 1) ** 0.5
    scores: list[Array] = []
    while f"up{(step := len(scores))}" in weights:
        # The first two columns of a message are votes, so that a group can tell its share of the page's.
        sent = do.product(pieces, weights[f"send{step}"])
        votes = do.logistic(scores[-1] + sent[:, :2] if scores else sent[:, :2])
        totals = do.running_totals(do.join(votes, sent[:, 2:]) * page.piece_weights)
        held = between(totals, page.group_pieces)
        mean = held / group_mass
        page_votes = do.rows(held[:, :2], page.group_pages) + 1
        means = (mean, do.rows(mean, page.group_pages))
        groups = groups + layer(
            f"up{step}", groups, *means, held[:, :2] / page_votes * 2, 4 / page_votes**0.5
        )

        message = do.product(groups, weights[f"reply{step}"])
        opened = do.rows(do.running_totals(do.rows(message, page.groups_by_start)), page.piece_ancestors.end)
        ancestors = (opened - do.rows(do.running_totals(message), page.piece_ancestors.start)) / nesting
        around = (between(totals, page.piece_contexts) / context_mass).reshape(len(pieces), -1)
        pieces = pieces + layer(
            f"down{step}", pieces, ancestors, do.rows(message, page.piece_parents), around
        )
        scores.append(do.product(pieces, weights[f"score{step}"]))
    return do.join(*scores)


class ScoringModel:
    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self._name_rows = rows_by_hash(arrays["known_names"])
        self._word_rows = rows_by_hash(arrays["known_words"])
        self._weights = {name: arrays[name].astype(np.float32) for name in arrays if "known" not in name}

    def probabilities(self, page: Features, sizes: Array) -> Array:
        """`sizes` are the lengths of the pieces in UTF-8, in which an ideograph counts as three letters."""
        page = page._replace(names=self._name_rows.take(page.names), words=self._word_rows.take(page.words))
        do = Algebra()
        odds = forward(page, self._weights, do)[:, -1]
        content = sizes[odds > 0]
        prose_share = float(content[content >= _PARAGRAPH_CHARS].sum() / (content.sum() + 1))
        (least, most), (hot, cold) = _PROSE_SHARES, _TEMPERATURES
        progress = min(max((prose_share - least) / (most - least), 0), 1)
        return do.logistic(odds / np.float64(hot + (cold - hot) * progress))


def f2(found: Array, produced: Array, expected: Array) -> Array:
    """The F-score in which a missing word costs four times as much as an extra one."""
    return 5 * found / (produced + 4 * expected)


def worth_keeping(chances: Array, sizes: Array) -> list[bool]:
    """The likeliest pieces, as many as give the best expected F2. An unsure page so keeps more."""
    order = (-chances).argsort(kind="stable")
    sizes = sizes.take(order)
    found = (chances.take(order) * sizes).cumsum()
    last = order[f2(found, sizes.cumsum(), found[-1]).argmax()]
    kept: list[bool] = (chances >= max(chances[last], _LEAST_CHANCE)).tolist()
    return kept


def rows_by_hash(known: Array) -> Array:
    """Row 0 stands for all that is unknown."""
    rows = np.zeros(1 << HASH_BITS, np.uint16)
    rows[known] = np.arange(1, len(known) + 1)
    return rows


@cache
def load_model(path: Path = MODEL_FILE) -> ScoringModel:
    with np.load(path) as arrays:
        return ScoringModel(arrays)
