"""Takes the best chunks until the reply has answered or is full, and joins them into passages."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from fetchwell.core.budget import spend
from fetchwell.core.results import Passage
from fetchwell.view.query.code_names import mentions
from fetchwell.view.query.context import context_of, description_of
from fetchwell.view.query.corpus import Corpus
from fetchwell.view.query.question import name_in
from fetchwell.view.query.ranking import Ranking
from fetchwell.view.query.repeats import Repeats
from fetchwell.view.query.stopping import Stopping
from fetchwell.view.results import label, passage_at, shown

# How many chunks may fail to fit before the space counts as full.
_MISFITS = 10
_MOST_REPEATS = 500
_BEST = 3
# How much of what a colon leads to comes with one of the best chunks, and with any other.
_BEST_REACH = 1_200
_REACH = 300
_IMAGES = re.compile(r"!\[[^\[\]]*+\]\([^()\s]*+\)|\]\([^()\s]*+\)")


def _says_something(text: str) -> bool:
    """A picture or a symbol is no passage by itself."""
    return any(map(str.isalnum, _IMAGES.sub("", text) if "![" in text else text))


class Packing:
    """The chunks that fit. Neighbours make one passage, and the passages of a topic share a label."""

    def __init__(self, corpus: Corpus, question: str, room: int, page_chars: Sequence[int]) -> None:
        self._corpus = corpus
        self._room = self._left = room
        self._page_chars = page_chars or [0] * len(corpus.each)
        self._groups: dict[int, list[int]] = {}
        self._taken: list[tuple[int, list[int]]] = []
        self._group_of: dict[int, int] = {}
        self._quoted: set[int] = set()
        self._seen = Repeats(question)
        self._name = name_in(question)
        self.repeats = 0
        """How many chunks were passed over for saying the same as another."""
        self.held_back = False
        """Whether chunks were left out for being much weaker than the best."""
        self.misfits = 0
        """How many chunks were left out for want of room."""

    def filled(self, ranking: Ranking) -> dict[int, list[Passage]]:
        """By page, the best first."""
        self._fill(ranking)
        pages = self._passages()
        # Room is counted chunk by chunk, and labels and fences can take more once they are joined.
        while len(self._taken) > 1 and self._chars(pages) > self._room:
            group, added = self._taken.pop()
            del self._groups[group][-len(added) :]
            pages = self._passages()
        while sum(map(len, pages.values())) > 1 and self._chars(pages) > self._room:
            last = next(reversed(pages))
            pages[last].pop()
            if not pages[last]:
                del pages[last]
        if pages and (excess := self._chars(pages) - self._room) > 0:
            # The best is shown even when it must be cut.
            ((page, (best,)),) = pages.items()
            pages[page] = [self._cut(best, max(len(best.text) - excess - 1, self._room // 2, 1))]
        return pages

    def _cut(self, passage: Passage, chars: int) -> Passage:
        """Code and logs are cut to start at the line that has most of the question's words."""
        document = self._corpus.indexed_text(next(iter(self._group_of))).document
        lines = passage.text.splitlines(keepends=True)
        scores = [self._seen.asked_words_in(line) for line in lines]
        before = "".join(lines[: scores.index(max(scores, default=0))] if lines else [])
        is_verbatim = document.markdown.startswith(passage.text, passage.offset)
        if is_verbatim and before and len(before) > chars // 2:
            start, text = passage.offset + len(before), passage.text[len(before) :][: max(chars - 4, 1)]
            return passage_at(document, start, text, dropped=passage.dropped, cut_at=start + len(text))
        text = passage.text[:chars]
        # Without link targets the text is shorter than its source, but code has none.
        there = passage_at(document, passage.offset, text, dropped=passage.dropped)
        is_cut = passage.cut_after or text != passage.text
        return replace(passage, text=text, cut_after=is_cut, fence_after=there.fence_after)

    def _chars(self, pages: dict[int, list[Passage]]) -> int:
        return sum(len(shown(passages)) + self._page_chars[page] for page, passages in pages.items())

    def _fill(self, ranking: Ranking) -> None:
        scores = dict(zip(ranking.chunks.tolist(), ranking.scores.tolist(), strict=True))
        ranked = self._without_other_rows(list(scores))
        stopping = Stopping(ranking.scores, has_many_pages=self._corpus.each[-1].page > 0)
        # The likeliest answers come with the sentences around them, which often qualify them.
        best = ranked[:_BEST]
        paragraphs = self._corpus.paragraphs[ranked].tolist()
        around = [chunk for chunk, each in zip(ranked, paragraphs, strict=True) if each in paragraphs[:_BEST]]
        for chunk in dict.fromkeys(best + around + ranked):
            spend()
            is_due = chunk in best or chunk in around or chunk in self._group_of
            if not is_due and scores[chunk] < stopping.least_score(self._room - self._left):
                self.held_back = True
                return
            text = self._corpus.text(chunk)
            is_next_to_chosen = chunk - 1 in self._group_of and self._corpus.joins(chunk)
            if chunk in self._group_of or not (_says_something(text) or is_next_to_chosen):
                continue
            if not is_next_to_chosen and self._is_repeat(chunk, text):
                self.repeats += not self._corpus.is_title(chunk)
            elif not self._take(chunk, _BEST_REACH if chunk in best or chunk in around else _REACH):
                self.misfits += 1
            if self.misfits == _MISFITS or self.repeats == _MOST_REPEATS:
                return

    def _without_other_rows(self, ranked: list[int]) -> list[int]:
        """Where the query names a row, the rows around it are about other things."""

        def has_name(chunk: int) -> bool:
            return next(mentions(self._name, self._corpus.text(chunk)), None) is not None

        if self._name and ranked and self._is_row(ranked[0]) and has_name(ranked[0]):
            return [chunk for chunk in ranked if not self._is_row(chunk) or has_name(chunk)]
        return ranked

    def _is_row(self, chunk: int) -> bool:
        block = self._corpus.block(chunk)
        is_csv = self._corpus.indexed_text(chunk).document.format == "csv"
        return is_csv or bool(block and block.kind == "table")

    def _is_repeat(self, chunk: int, text: str) -> bool:
        if (
            self._corpus.is_title(chunk)
            and not self._seen.asked_words_in(text)
            and self._corpus.follows(chunk + 1)
        ):
            # A title has nothing to say but its first sentence.
            text = self._corpus.text(chunk + 1)
        elif description := description_of(self._corpus, chunk, _REACH):
            text = self._corpus.text(description[-1])
        # Rows that differ in one cell are different facts.
        return not self._is_row(chunk) and text in self._seen

    def _take(self, chunk: int, reach: int) -> bool:
        """Adds the chunk with what it needs, if that fits."""
        needed = context_of(self._corpus, chunk, min(reach, self._room // 4))
        # It goes under its header or lead-in, even where a long table or list spans several topics.
        first = min([chunk, *needed])
        group = self._group_of.get(first, int(self._corpus.topics[first]))
        added = sorted({chunk, *needed}.difference(self._group_of))
        if (cost := self._cost(added, group)) > self._left:
            if self._groups:
                return False
            added, cost = [chunk], self._cost([chunk], group)
        self._left -= cost
        self._taken.append((group, added))
        self._groups.setdefault(group, []).extend(added)
        self._group_of.update(dict.fromkeys(added, group))
        self._quoted.add(self._corpus.indexed_text(chunk).page)
        for each in added:
            self._seen.add(self._corpus.text(each))
        return True

    def _cost(self, added: list[int], group: int) -> int:
        page = self._corpus.indexed_text(added[0]).page
        cost = 0 if page in self._quoted else self._page_chars[page]
        for chunk in added:
            cost += len(self._corpus.text(chunk))
            continues = chunk - 1 in added or self._group_of.get(chunk - 1) == group
            if labels := 1 - continues - (self._group_of.get(chunk + 1) == group):
                passage = self._corpus.passage(chunk, chunk)
                # A line number or pointer is another for each passage, so its label is never brief.
                is_brief = bool(passage.headings) and (group in self._groups or chunk != added[0])
                cost += labels * (len(label(passage, brief=is_brief)) + len("\n\n"))
        return cost

    def _passages(self) -> dict[int, list[Passage]]:
        """The best topic first; within a topic, in the page's order. The rows of a CSV file go by rank."""
        pages: dict[int, list[Passage]] = {}
        for chunks in filter(None, self._groups.values()):
            indexed_text = self._corpus.indexed_text(chunks[0])
            is_csv = indexed_text.document.format == "csv"
            runs: list[list[int]] = []
            for chunk in chunks if is_csv else sorted(chunks):
                if runs and runs[-1][1] == chunk - 1 and self._corpus.follows(chunk):
                    runs[-1][1] = chunk
                else:
                    runs.append([chunk, chunk])
            pages.setdefault(indexed_text.page, []).extend(self._corpus.passage(*run) for run in runs)
        return pages
