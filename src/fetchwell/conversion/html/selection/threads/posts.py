"""Finds a page's posts from their repeated structure, whatever software made them.

A post is an element that holds some prose and an *attribution*: a short piece that gives an author or a time.
Many elements fit that: the post itself, its header, a quotation in it, the whole thread. So elements are
grouped by kind (tag and class), and the kind that cuts the most prose into the most posts wins.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate, pairwise, takewhile
from operator import not_

from fetchwell.conversion.html.selection.selection import SURE, Selection
from fetchwell.conversion.html.selection.text_layout import SHORT_CHARS, Names, TextLayout
from fetchwell.conversion.html.writing.layout import SENTENCE_CHARS, Box
from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.core.budget import spend
from fetchwell.core.lazy import cached_property

ATTRIBUTION_CHARS = SHORT_CHARS
TIME = lazy_pattern(
    r"\d(?:\d{3}[-/.年]\d|\d?[-/.]\d\d?[-/.]\d\d|\d?:\d\d|\d?(?:st"
    r"|nd|rd|th|\.)?,? (?:\w{3,9}\.?,? )?(?:19|20)\d\d"
    r"| ?\w{1,7}\.? ago| ?(?:分钟|小时|天|周|个月|年)前)"
)
_AUTHOR_NAMES = Names("author user poster byline creator nickname commenter person", inline=True)
_TIME_NAMES = Names("<time <relative-time <faceplate-timeago", inline=True)
_RESPONSE_NAMES = Names("comment review comtr")
_POST_WORDS = {"post", "comment", "message", "msg", "answer", "question", "reply", "comtr", "review"}
_POST_NAME = lazy_pattern("|".join(sorted(_POST_WORDS)).replace("review", "review(?<!preview)"))
_COMMENT_NAME = lazy_pattern(r"(?:comment|reply)$")
_NUMBERS = lazy_pattern(r"\d+")
_LONG_POST = 2000
_NAMED_BONUS = 1.5
_BODY_SHARE = 0.8
_LEAST_BODY_SHARE = 0.4
_ODD_SHARE = 0.2
_SOME_PROSE = 15
_MOST_KINDS = 20
_NEAR = 4


@dataclass(eq=False)
class Post:
    box: Box
    kind: str
    indices: list[int] = field(default_factory=list)
    """Its own pieces, without those of the replies inside it."""
    body: list[int] = field(default_factory=list)
    """The pieces that its author wrote."""
    is_one_liner: bool = False
    """It is a short comment that gives its author in the same line as its text."""

    @property
    def is_named(self) -> bool:
        return _POST_NAME.search(self.kind) is not None


def may_have_posts(selection: Selection) -> bool:
    """A quick test that spares most pages the search: it looks for comments, or authors in the content."""
    text, kept = selection.text, selection.kept
    responses = text.boxes_with(text.descriptors_matching(_RESPONSE_NAMES))
    if sum(len(box.indices) > 1 for box in responses) > 1:
        return True
    signed = text.opened_by(_AUTHOR_NAMES)
    return sum(True in kept[max(index - _NEAR, 0) : index + _NEAR] for index in signed) > 1


class PostFinder:
    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        self._text = text = selection.text
        short = {index for index, length in enumerate(text.lengths) if length <= ATTRIBUTION_CHARS}
        self.signed = text.opened_by(_AUTHOR_NAMES)
        self.dated = {index for index in short if TIME.search(text.texts[index])}
        self.dated |= text.opened_by(_TIME_NAMES) & short
        names = {
            p for p in self.signed & short if text.pieces[p].link_chars or text.pieces[p].text.count(" ") < 4
        }
        self.attributions = self.dated | names
        self._owners: list[Post | None] = [None] * len(text.pieces)
        self._rivals: list[tuple[str, list[Box]]] = []

    def of_main_kind(self) -> list[Post]:
        """The posts of the kind that the page has most of. Their bodies are left to `find_bodies`."""
        if len(self.attributions) < 2:
            return []
        self._rivals = self._ranked_kinds()
        kind, boxes = next((rival for rival in self._rivals if len(rival[1]) > 1), ("", []))
        posts = [Post(box, kind) for box in boxes]
        for post in posts:
            spend()
            self._owners[post.box.start : post.box.end] = [post] * len(post.box.indices)
        return self._with_indices(posts)

    def of_all_kinds(self, posts: list[Post]) -> list[Post]:
        """Adds the posts that are marked up in another way, as a question and its comments are."""
        title = self._selection.title
        posts = list(posts)
        for kind, boxes in [rival for rival in self._rivals if _POST_NAME.search(rival[0])][:_MOST_KINDS]:
            for box in boxes:
                is_wrapper = title in box.indices and any(self._owners[box.start : box.end])
                if not is_wrapper and (post := self._claim(Post(box, kind))):
                    posts.append(post)
        posts += self._one_liners()
        posts = self._with_indices(sorted(posts, key=lambda post: (post.box.start, -post.box.end)))
        self.find_bodies(posts)
        return posts

    @cached_property
    def _written(self) -> list[float]:
        """Running totals of what authors wrote. Short lines count a little, as a post may be short."""
        sizes = enumerate([len(piece.text) - piece.link_chars for piece in self._text.pieces])
        attributions = self.attributions
        written = [
            n if n >= SENTENCE_CHARS and p not in attributions else n / 10 if n > 0 else 0 for p, n in sizes
        ]
        return [0, *accumulate(written)]

    def _ranked_kinds(self) -> list[tuple[str, list[Box]]]:
        text, boilerplate = self._text, self._selection.landmarks.site_boilerplate
        indices, prose = range(len(text.pieces)), self._written
        signed, dated, attributions = (
            [0, *accumulate([1 if index in marks else 0 for index in indices])]
            for marks in (self.signed, self.dated, self.attributions)
        )
        unmarked = [0, *accumulate(map(not_, boilerplate))]
        by_kind: dict[str, list[Box]] = defaultdict(list)
        for box in reversed(text.boxes):
            start, end = box.start, box.end
            if (
                end - start > 1
                and attributions[end] > attributions[start]
                and unmarked[end] > unmarked[start]
            ):
                for kind in _kinds_of(text.descriptors[box.descriptor]):
                    by_kind[kind].append(box)
        ranked = []
        for kind, boxes in by_kind.items():
            # A kind with one element matters only if its name says that it is a post, as a question's does.
            if len(boxes) == 1 and not _POST_NAME.search(kind):
                continue
            spend()
            boxes.sort(key=lambda box: box.start)
            ends = [min(box.end, after.start) for box, after in pairwise(boxes)]
            worth, found, with_sentences = 0.0, [], 0
            for box, end in zip(boxes, [*ends, boxes[-1].end], strict=True):
                if attributions[end] > attributions[box.start] and end - box.start > 1:
                    written = min(prose[end] - prose[box.start], _LONG_POST)
                    signs = (signed[end] > signed[box.start]) + (dated[end] > dated[box.start])
                    worth += written**0.5 * (1 + signs)
                    with_sentences += written >= SENTENCE_CHARS
                    found.append(box)
            # Where a post's two columns are of one kind, half of that kind's elements have no sentence.
            worth *= (
                (with_sentences + 1) / (len(found) + 1) * (_NAMED_BONUS if _POST_NAME.search(kind) else 1)
            )
            ranked.append((worth, sum(box.end - box.start for box in found), kind, found))
        return [(kind, boxes) for worth, _, kind, boxes in sorted(ranked, reverse=True) if worth]

    def _claim(self, post: Post) -> Post | None:
        """Gives a post the pieces in it that no other has, if they are enough to make one."""
        spend()
        owners = self._owners
        host = owners[post.box.start]
        own = [index for index in post.box.indices if owners[index] is host]
        if host is not None:
            if not _COMMENT_NAME.search(post.kind) or post.box.end > host.box.end:
                return None
            before = [index for index in range(host.box.start, post.box.start) if owners[index] is host]
            if not self._is_post(before) or self.signed.isdisjoint(own):
                return None
            # A text, an author and a date make a comment, however short the text.
            if not self._is_post(own) and (len(own) < 3 or self.dated.isdisjoint(own)):
                return None
        elif not self._opens_with_content(post.box):
            return None
        for index in own:
            owners[index] = post
        return post

    def _opens_with_content(self, box: Box) -> bool:
        """Tells a question that holds its comments from a wrapper that holds posts and a form for another."""
        opening = list(takewhile(lambda index: self._owners[index] is None, box.indices))
        sure = (
            index
            for index in opening
            if self._selection.scores[index] > SURE and index not in self.attributions
        )
        return self._is_post(opening) and any(
            self._text.prose(index, index + 1) >= _SOME_PROSE for index in sure
        )

    def _is_post(self, indices: list[int]) -> bool:
        written = sum(
            self._text.prose(index, index + 1) for index in indices if index not in self.attributions
        )
        return written >= _SOME_PROSE and not self.attributions.isdisjoint(indices)

    def _one_liners(self) -> list[Post]:
        """Comments of one line, or of a score and one line, under the posts."""
        text, found = self._text, []
        for box in reversed(text.boxes):
            host = self._owners[box.start]
            if not host or host.is_one_liner or len(box.indices) > 2 or box.start < host.box.start + 2:
                continue
            kind = next(filter(_COMMENT_NAME.search, _kinds_of(text.descriptors[box.descriptor])), "")
            if kind and box.end - 1 in self.signed and text.prose(box.end - 1, box.end):
                found.append(Post(box, kind, is_one_liner=True))
                self._owners[box.start : box.end] = [found[-1]] * len(box.indices)
        return found

    def _with_indices(self, posts: list[Post]) -> list[Post]:
        for post in posts:
            post.indices = []
        for index, owner in enumerate(self._owners):
            if owner:
                owner.indices.append(index)
        return [post for post in posts if post.indices]

    def find_bodies(self, posts: list[Post]) -> None:
        by_kind = defaultdict(list)
        for post in posts:
            if post.is_one_liner:
                post.body = post.indices[-1:]
            else:
                by_kind[post.kind].append(post)
        for alike in by_kind.values():
            self._find_bodies_of_kind(alike)

    def _find_bodies_of_kind(self, posts: list[Post]) -> None:
        """The body is the innermost kind of element that a post has once, with most of its text."""
        written = self._written
        parts = {post: self._parts(post) for post in posts}
        worth: dict[str, float] = defaultdict(float)
        sizes, repeats = defaultdict[str, int](int), defaultdict[str, int](int)
        for found in parts.values():
            for kind, boxes in found.items():
                worth[kind] += sum([written[box.end] - written[box.start] for box in boxes])
                sizes[kind] += sum([box.end - box.start for box in boxes])
                repeats[kind] += len(boxes) > 1
        once = [kind for kind in worth if repeats[kind] <= _ODD_SHARE * len(posts)]
        total = sum(written[index + 1] - written[index] for post in posts for index in post.indices)
        least = max(_BODY_SHARE * max(map(worth.__getitem__, once), default=0), _LEAST_BODY_SHARE * total)
        holders = Counter(kind for found in parts.values() for kind in found)
        rivals = [kind for kind in once if worth[kind] >= least]
        best = min(rivals, key=lambda kind: (-holders[kind], sizes[kind]), default="")
        for post, found in parts.items():
            post.body = [
                index for box in reversed(found.get(best, ())) for index in box.indices
            ] or self._unmarked_body(post)

    def _unmarked_body(self, post: Post) -> list[int]:
        """Where no element holds it, the body runs from the first sentence to the last."""

        def size(index: int) -> float:
            """A line that is little more than a date or a name is a poor candidate."""
            text = self._text.pieces[index].text
            is_date = index in self.dated and len(text) < 2 * SENTENCE_CHARS
            return len(text) / (10 if is_date else 2 if index in self.attributions else 1)

        longest = max(post.indices, key=size)
        sentences = [index for index in post.indices if index == longest or size(index) >= SENTENCE_CHARS]
        return [index for index in post.indices if sentences[0] <= index <= sentences[-1]]

    def _parts(self, post: Post) -> dict[str, list[Box]]:
        """By kind, the outermost elements in a post that leave one of its attributions outside them."""
        attributions = [index for index in post.indices if index in self.attributions] or [-1]
        parts: dict[str, list[Box]] = defaultdict(list)
        for box in reversed(_own_boxes(self._text, post)):
            if not box.start <= attributions[0] <= attributions[-1] < box.end:
                for kind in _kinds_of(self._text.descriptors[box.descriptor]):
                    if not parts[kind] or box.end <= parts[kind][-1].start:
                        parts[kind].append(box)
        return parts


def _own_boxes(text: TextLayout, post: Post) -> list[Box]:
    spend()
    inside = text.boxes_within(post.indices[0], post.indices[-1] + 1)
    if len(post.indices) == post.indices[-1] + 1 - post.indices[0]:
        return inside
    rank = {index: number for number, index in enumerate(post.indices)}
    return [
        box
        for box in inside
        if box.start in rank and rank.get(box.end - 1) == rank[box.start] + len(box.indices) - 1
    ]


@lru_cache(maxsize=1024)
def _kinds_of(descriptor: str) -> list[str]:
    """What makes elements alike: the tag with its first class, its role, or the stem of its id."""
    tag, *names = _NUMBERS.sub("", descriptor.lower()).split() or [""]
    significant = [name for name in names[1:] if name in _POST_WORDS or name.startswith(("role-", "#"))]
    return [f"{tag} {name}" for name in dict.fromkeys(names[:1] + significant)] or [tag]
