"""Carries a page's label, which is plain text or snippets, over to its pieces."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from benchmarks.corpus import Sample
from benchmarks.scoring import TOKEN, letters_of

_CHUNK = 5
"""A run of this many tokens that the label has is taken to be the same text."""
_USED = "\0"


class Labels(NamedTuple):
    shares: np.ndarray
    """How much of each piece is main content."""
    sizes: np.ndarray
    """How much each piece counts."""
    expected: float
    """The size of the label, or 0 where it covers only a few pieces."""


def from_text(texts: list[str], truth: str) -> Labels:
    """Each token of the label goes to one piece at most: long pieces choose first, then their neighbours."""
    alphabet: dict[str, str] = {}

    def spell(text: str) -> str:
        return "".join(
            alphabet.setdefault(token, chr(0x10000 + len(alphabet))) for token in TOKEN.findall(text.lower())
        )

    lines = [spell(line) for line in truth.splitlines()]
    label, whole_lines = "".join(lines), set(lines)
    pieces = [spell(text) for text in texts]
    sizes = np.array([len(piece) for piece in pieces], float)
    present = np.array([_claim(piece, label, 0)[0] if len(piece) >= _CHUNK else 0 for piece in pieces], float)
    nearness = 0.8 ** np.abs(np.arange(-25, 26))
    support = np.convolve(np.sqrt(present), nearness)[25:-25]

    matched, ends = np.zeros(len(pieces)), np.full(len(pieces), -1)
    rest = label
    for index in sorted(
        range(len(pieces)), key=lambda index: (-min(sizes[index] // _CHUNK, 3), -support[index])
    ):
        piece = pieces[index]
        before = ends[:index][ends[:index] >= 0]
        start = int(before[-1]) if len(before) else 0
        follows = 0 <= rest.find(piece, start) - start < 12 and support[index] > 1
        if piece and (present[index] >= 0.25 * len(piece) or piece in whole_lines or follows):
            matched[index], rest, ends[index] = _claim(piece, rest, start)
    return Labels(matched / np.maximum(sizes, 1), sizes, len(label))


def _claim(piece: str, label: str, start: int) -> tuple[int, str, int]:
    """How many of the piece's tokens the label has, the label without them, and where the last one was."""
    matched, end, index = 0, -1, 0
    size = len(piece) if piece in label else _CHUNK
    while chunk := piece[index : index + size]:
        at = label.find(chunk, start)
        if at < 0 or (len(chunk) < size and at != end):
            at = label.find(chunk) if len(chunk) == size else -1
        if at < 0:
            index += 2
            continue
        start = end = at + len(chunk)
        label = label[:at] + _USED * len(chunk) + label[end:]
        matched += len(chunk)
        index += size
    return matched, label, end


def from_snippets(texts: list[str], sample: Sample) -> Labels:
    """Pieces with a snippet are sure. Long ones between wanted snippets are probably content too."""
    letters = [letters_of(text) for text in texts]
    lengths = np.array([len(text) for text in letters])
    shares, sizes = np.zeros(len(texts)), np.zeros(len(texts))
    wanted = []
    for snippet in filter(None, map(letters_of, sample.wanted)):
        if holders := [index for index, text in enumerate(letters) if snippet in text]:
            wanted.append(max(holders, key=lambda index: lengths[index]))
    if wanted:
        between = np.arange(min(wanted), max(wanted))
        between = between[lengths[between] > 100]
        shares[between], sizes[between] = 1, 1 / max(len(between), 2)
    for snippet in sample.unwanted:
        holders = [index for index, text in enumerate(texts) if snippet in text]
        shares[holders], sizes[holders] = 0, 1 / max(len(holders), 1)
    shares[wanted], sizes[wanted] = 1, 1
    return Labels(shares, sizes, 0)
