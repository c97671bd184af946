"""Turns labelled pages into what the network trains on, and joins several into one batch."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from benchmarks.corpus import Sample
from fetchwell.conversion.html.page import HtmlPage
from fetchwell.conversion.html.recovery.recover import read_visible, recover
from fetchwell.conversion.html.selection.scoring.features import Features, describe
from fetchwell.conversion.html.selection.scoring.ranges import Ranges
from fetchwell.conversion.html.selection.scoring.tree import boxes_of
from fetchwell.conversion.html.selection.text_layout import TextLayout
from fetchwell.core.body import ConversionOptions
from training import labels

MAX_PIECES = 2500
PRUNED_VIEWS = 6
EXPANDED_VIEWS = 4

# The array whose rows each field of Features points at.
_POINTS_AT = {
    "descriptor_names": "names",
    "descriptors": "descriptor_names",
    "piece_words": "words",
    "piece_openings": "descriptors",
    "piece_boxes": "descriptors",
    "group_boxes": "descriptors",
    "piece_contexts": "piece_weights",
    "group_pieces": "piece_weights",
    "piece_parents": "group_numbers",
    "group_pages": "group_numbers",
    "groups_by_start": "group_numbers",
    "piece_ancestors": "group_numbers",
}


class View(NamedTuple):
    features: Features
    labels: labels.Labels


class Example(NamedTuple):
    sample: Sample
    whole: View
    pruned: list[View]


def example_of(sample: Sample) -> Example | None:
    """None for a page whose label is not to be found in it."""
    page = read_visible(HtmlPage(sample.html, sample.url, ConversionOptions())).page
    example = _labelled(sample, page)
    if not example and (recovered := recover(page, [])):
        example = _labelled(sample, recovered.page)
    # The inside of plain boilerplate shows the model what other boilerplate is like.
    walked = HtmlPage(sample.html, sample.url, ConversionOptions(), defers_boilerplate=False)
    if example and (expanded := _labelled(sample, walked)):
        example.pruned.extend(expanded.pruned[:EXPANDED_VIEWS])
    return example


def _labelled(sample: Sample, page: HtmlPage) -> Example | None:
    text = TextLayout(page.layout)
    texts = [piece.text for piece in text.pieces[:MAX_PIECES]]
    if len(texts) < 5:
        return None
    if sample.dataset == "snippets":
        found = labels.from_snippets(texts, sample)
    elif sample.selector:
        own = HtmlPage(sample.html, sample.url, ConversionOptions(select=sample.selector))
        found = labels.from_text(texts, "\n".join(piece.text for piece in own.layout.pieces))
    else:
        found = labels.from_text(texts, sample.truth)
    if found.shares @ found.sizes <= 0.3 * found.expected:
        return None
    boxes = boxes_of(text)

    def view(indices: np.ndarray) -> View:
        features = describe(text, boxes, indices.tolist(), page.head)
        return View(features, found._replace(shares=found.shares[indices], sizes=found.sizes[indices]))

    random = np.random.default_rng(len(texts))
    pruned = [view(_pruned(boxes, found, random)) for _ in range(PRUNED_VIEWS)]
    return Example(sample, view(np.arange(len(texts))), pruned)


def _pruned(boxes: np.ndarray, found: labels.Labels, random: np.random.Generator) -> np.ndarray:
    """The indices left once random elements are cut: a page that its site might as well have served."""
    content = found.shares * found.sizes
    left = np.ones(len(content), bool)
    spans = np.unique(boxes[1:].T, axis=0)
    content_rate, boilerplate_rate = random.uniform(0, 0.75), random.uniform(0, 0.25)
    for start, end in spans:
        share = content[start:end].sum() / content.sum()
        if share < 0.3 and random.random() < (content_rate if share else boilerplate_rate):
            left[start:end] = False
    return np.flatnonzero(left) if left.sum() >= 5 and content @ left > 0 else np.arange(len(content))


def joined(pages: list[Features]) -> Features:
    """Several pages as one. Nothing passes between them, because no range spans two."""
    fields = {}
    for name in Features._fields:
        values = [getattr(page, name) for page in pages]
        if target := _POINTS_AT.get(name):
            sizes = [
                np.shape(getattr(page, target))[-1 if target == "descriptor_names" else 0] for page in pages
            ]
            values = [
                np.add(value, shift) for value, shift in zip(values, np.cumsum([0, *sizes]), strict=False)
            ]
        is_ranges = isinstance(getattr(pages[0], name), Ranges)
        fields[name] = Ranges(*np.concatenate(values, axis=1)) if is_ranges else np.concatenate(values)
    return Features(**fields)
