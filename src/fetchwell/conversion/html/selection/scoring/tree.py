"""The shape of a page's element tree, as the arrays that the network passes messages along.

The network needs to know which pieces belong together, but a walk over a tree of Python objects would be
slow. Pieces are in document order, so whatever an element holds is one run of them, and the whole tree can
be written as runs. Take this page of four pieces:

    <nav>Home</nav>                          piece 0
    <main><div class="story">
      <h1>Tides</h1>                         piece 1
      <p>High water is at noon.</p>          piece 2
    </div></main>
    <footer>Legal</footer>                   piece 3

Each element is a *box*: a descriptor (its tag and classes) and a run. Boxes are then sorted into two sorts:

- A box around a single piece is one of that piece's *own boxes*, as `nav` is for piece 0.
- A run of two or more pieces is a *group*. `main` and `div.story` hold the same run, 1 to 3, so they are one
  group with two boxes. Mere wrappers thus cost nothing. The whole page, 0 to 4, is the last group.

So `groups` is [1, 3) and [0, 4); `parents`, the smallest group around each piece, is 1, 0, 0, 1; and `depths`
is 1, 2, 2, 1.

With runs, every sum over the tree is a difference of two running totals. What a group holds is the total at
its end less the total at its start. The groups around a piece are those that have opened before it less those
that have closed before it, and `ancestors` holds these two counts.
"""

from __future__ import annotations

from itertools import chain

import numpy as np

from fetchwell.conversion.html.selection.scoring.ranges import Array, Ranges
from fetchwell.conversion.html.selection.text_layout import TextLayout


def boxes_of(text: TextLayout) -> Array:
    """Rows of descriptors, starts and ends. The last box is the whole page, with a descriptor of its own."""
    starts, ends = [box.start for box in text.boxes], [box.end for box in text.boxes]
    fields = chain(text.box_descriptors, [len(text.descriptors)], starts, [0], ends, [len(text.pieces)])
    return np.fromiter(fields, np.int64, 3 * len(starts) + 3).reshape(3, -1)


class Tree:
    """A group is a run of two or more pieces that some element holds. Groups are in the order of closing."""

    def __init__(self, boxes: Array, chosen: Array) -> None:
        count = len(chosen)
        boxes = boxes.compress((boxes[1] <= chosen[-1]) & (boxes[2] > chosen[0]), axis=1)
        start, end = chosen.searchsorted(boxes[1:])
        holds = (end > start).nonzero()[0]
        # One number for each run, such that runs sort in the order of closing.
        keys = (end * (count + 1) + count - start).take(holds)
        order = keys.argsort(kind="stable")
        keys, holds = keys.take(order), holds.take(order)
        self.descriptors: Array = boxes[0].take(holds)
        """The descriptor of each box."""

        indices = np.arange(count)
        alone = (indices + 2) * count + 1
        self.own_boxes: Ranges = Ranges(keys.searchsorted(alone), keys.searchsorted(alone + 1))
        edges = np.concatenate(([0], (keys[:-1] != keys[1:]).nonzero()[0] + 1, [len(keys)]))
        firsts = holds.take(edges[:-1])
        start, end = start.take(firsts), end.take(firsts)
        several = (end - start > 1).nonzero()[0]
        self.group_boxes: Ranges = Ranges(edges.take(several), edges.take(several + 1))
        start, end = start.take(several), end.take(several)
        self.groups: Ranges = Ranges(start, end)

        self.by_start: Array = (start * (count + 1) - end).argsort(kind="stable")
        starts = start.take(self.by_start)
        self.ancestors: Ranges = Ranges(
            end.searchsorted(indices, "right"), starts.searchsorted(indices, "right")
        )
        """For each piece, how many groups have closed before it, and how many have opened."""
        self.depths: Array = self.ancestors.end - self.ancestors.start
        self.group_depths: Array = np.empty_like(start)
        self.group_depths[self.by_start] = np.arange(1, len(start) + 1) - end.searchsorted(starts, "right")

        # A piece's parent is the latest group to have opened at the piece's depth.
        openings = self.group_depths * count + start
        by_depth = openings.argsort(kind="stable")
        latest = openings.take(by_depth).searchsorted(self.depths * count + indices, "right") - 1
        self.parents: Array = by_depth.take(latest)
