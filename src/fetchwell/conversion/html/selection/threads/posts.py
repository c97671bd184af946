"""Finds a page's posts from their repeated structure, whatever software made them.

A post is an element that holds a *stamp*, which is a short piece that gives an author or a time, and some
prose. Many elements fit that: the post itself, its header, a quotation in it, the whole thread. So elements
are grouped by kind (tag and class), and the kind that cuts the most prose into the most posts wins.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate, pairwise, takewhile
from operator import not_

from fetchwell.conversion.html.selection.selection import SURE, Draft
from fetchwell.conversion.html.selection.text_layout import SHORT_CHARS, Names, TextLayout
from fetchwell.conversion.html.writing.layout import SENTENCE_CHARS, Box
from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.core.budget import spend
from fetchwell.core.lazy import cached_property

STAMP_CHARS = SHORT_CHARS
TIME = lazy_pattern(
    r"\d(?:\d{3}[-/.年]\d|\d?[-/.]\d\d?[-/.]\d\d|\d?:\d\d|\d?(?:st"
    r"|nd|rd|th|\.)?,? (?:\w{3,9}\.?,? )?(?:19|20)\d\d"
    r"| ?\w{1,7}\.? ago| ?(?:分钟|小时|天|周|个月|年)前)"
)
_AUTHOR_STYLE = Names("author user poster byline creator nickname commenter person", inline=True)
_TIME_STYLE = Names("<time <relative-time <faceplate-timeago", inline=True)
_RESPONSE_STYLE = Names("comment review comtr")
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
    places: list[int] = field(default_factory=list)
    """Its own pieces, without those of the replies inside it."""
    body: list[int] = field(default_factory=list)
    """The pieces that its author wrote."""
    is_remark: bool = False
    """It is a short comment that gives its author in the same line as its text."""

    @property
    def is_named(self) -> bool:
        return _POST_NAME.search(self.kind) is not None


def may_have_posts(draft: Draft) -> bool:
    """Spares most pages the search: posts are named as comments, or have authors in the content."""
    text, kept = draft.text, draft.kept
    responses = text.boxes_styled(text.styles_matching(_RESPONSE_STYLE))
    if sum(len(box.places) > 1 for box in responses) > 1:
        return True
    signed = text.opened_by(_AUTHOR_STYLE)
    return sum(True in kept[max(place - _NEAR, 0) : place + _NEAR] for place in signed) > 1


class PostFinder:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._text = text = draft.text
        short = {place for place, length in enumerate(text.lengths) if length <= STAMP_CHARS}
        self.signed = text.opened_by(_AUTHOR_STYLE)
        self.dated = {place for place in short if TIME.search(text.texts[place])}
        self.dated |= text.opened_by(_TIME_STYLE) & short
        names = {
            p for p in self.signed & short if text.pieces[p].link_chars or text.pieces[p].text.count(" ") < 4
        }
        self.stamps = self.dated | names
        self._owners: list[Post | None] = [None] * len(text.pieces)
        self._rivals: list[tuple[str, list[Box]]] = []

    def of_main_kind(self) -> list[Post]:
        """The posts of the kind that the page has most of. Their bodies are left to `find_bodies`."""
        if len(self.stamps) < 2:
            return []
        self._rivals = self._ranked_kinds()
        kind, boxes = next((rival for rival in self._rivals if len(rival[1]) > 1), ("", []))
        posts = [Post(box, kind) for box in boxes]
        for post in posts:
            spend()
            self._owners[post.box.start : post.box.end] = [post] * len(post.box.places)
        return self._with_places(posts)

    def of_all_kinds(self, posts: list[Post]) -> list[Post]:
        """Those and the posts that are marked up in another way, as a question and its comments are."""
        title = self._draft.title
        posts = list(posts)
        for kind, boxes in [rival for rival in self._rivals if _POST_NAME.search(rival[0])][:_MOST_KINDS]:
            for box in boxes:
                is_wrapper = title in box.places and any(self._owners[box.start : box.end])
                if not is_wrapper and (post := self._claim(Post(box, kind))):
                    posts.append(post)
        posts += self._remarks()
        posts = self._with_places(sorted(posts, key=lambda post: (post.box.start, -post.box.end)))
        self.find_bodies(posts)
        return posts

    @cached_property
    def _written(self) -> list[float]:
        """Running totals of what authors wrote. Labels and stamps count a little, as a post may be short."""
        sizes = enumerate([len(piece.text) - piece.link_chars for piece in self._text.pieces])
        stamps = self.stamps
        written = [n if n >= SENTENCE_CHARS and p not in stamps else n / 10 if n > 0 else 0 for p, n in sizes]
        return [0, *accumulate(written)]

    def _ranked_kinds(self) -> list[tuple[str, list[Box]]]:
        text, furniture = self._text, self._draft.landmarks.site_furniture
        places, prose = range(len(text.pieces)), self._written
        signed, dated, stamps = (
            [0, *accumulate([1 if place in marks else 0 for place in places])]
            for marks in (self.signed, self.dated, self.stamps)
        )
        unmarked = [0, *accumulate(map(not_, furniture))]
        by_kind: dict[str, list[Box]] = defaultdict(list)
        for box in reversed(text.boxes):
            start, end = box.start, box.end
            if end - start > 1 and stamps[end] > stamps[start] and unmarked[end] > unmarked[start]:
                for kind in _kinds_of(text.styles[box.style]):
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
                if stamps[end] > stamps[box.start] and end - box.start > 1:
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
        own = [place for place in post.box.places if owners[place] is host]
        if host is not None:
            if not _COMMENT_NAME.search(post.kind) or post.box.end > host.box.end:
                return None
            before = [place for place in range(host.box.start, post.box.start) if owners[place] is host]
            if not self._is_post(before) or self.signed.isdisjoint(own):
                return None
            # A text, an author and a date make a comment, however short the text.
            if not self._is_post(own) and (len(own) < 3 or self.dated.isdisjoint(own)):
                return None
        elif not self._opens_with_content(post.box):
            return None
        for place in own:
            owners[place] = post
        return post

    def _opens_with_content(self, box: Box) -> bool:
        """Tells a question that holds its comments from a wrapper that holds posts and a form for another."""
        opening = list(takewhile(lambda place: self._owners[place] is None, box.places))
        sure = (place for place in opening if self._draft.scores[place] > SURE and place not in self.stamps)
        return self._is_post(opening) and any(
            self._text.prose(place, place + 1) >= _SOME_PROSE for place in sure
        )

    def _is_post(self, places: list[int]) -> bool:
        written = sum(self._text.prose(place, place + 1) for place in places if place not in self.stamps)
        return written >= _SOME_PROSE and not self.stamps.isdisjoint(places)

    def _remarks(self) -> list[Post]:
        """Comments of one line, or of a score and one line, under the posts."""
        text, found = self._text, []
        for box in reversed(text.boxes):
            host = self._owners[box.start]
            if not host or host.is_remark or len(box.places) > 2 or box.start < host.box.start + 2:
                continue
            kind = next(filter(_COMMENT_NAME.search, _kinds_of(text.styles[box.style])), "")
            if kind and box.end - 1 in self.signed and text.prose(box.end - 1, box.end):
                found.append(Post(box, kind, is_remark=True))
                self._owners[box.start : box.end] = [found[-1]] * len(box.places)
        return found

    def _with_places(self, posts: list[Post]) -> list[Post]:
        for post in posts:
            post.places = []
        for place, owner in enumerate(self._owners):
            if owner:
                owner.places.append(place)
        return [post for post in posts if post.places]

    def find_bodies(self, posts: list[Post]) -> None:
        by_kind = defaultdict(list)
        for post in posts:
            if post.is_remark:
                post.body = post.places[-1:]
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
        total = sum(written[place + 1] - written[place] for post in posts for place in post.places)
        least = max(_BODY_SHARE * max(map(worth.__getitem__, once), default=0), _LEAST_BODY_SHARE * total)
        holders = Counter(kind for found in parts.values() for kind in found)
        rivals = [kind for kind in once if worth[kind] >= least]
        best = min(rivals, key=lambda kind: (-holders[kind], sizes[kind]), default="")
        for post, found in parts.items():
            post.body = [
                place for box in reversed(found.get(best, ())) for place in box.places
            ] or self._unmarked_body(post)

    def _unmarked_body(self, post: Post) -> list[int]:
        """Where no element holds it, the body runs from the first sentence to the last."""

        def size(place: int) -> float:
            """A line that is little more than a date or a name is a poor candidate."""
            text = self._text.pieces[place].text
            is_date = place in self.dated and len(text) < 2 * SENTENCE_CHARS
            return len(text) / (10 if is_date else 2 if place in self.stamps else 1)

        longest = max(post.places, key=size)
        sentences = [place for place in post.places if place == longest or size(place) >= SENTENCE_CHARS]
        return [place for place in post.places if sentences[0] <= place <= sentences[-1]]

    def _parts(self, post: Post) -> dict[str, list[Box]]:
        """By kind, the outermost elements in a post that leave one of its stamps outside them."""
        stamps = [place for place in post.places if place in self.stamps] or [-1]
        parts: dict[str, list[Box]] = defaultdict(list)
        for box in reversed(_own_boxes(self._text, post)):
            if not box.start <= stamps[0] <= stamps[-1] < box.end:
                for kind in _kinds_of(self._text.styles[box.style]):
                    if not parts[kind] or box.end <= parts[kind][-1].start:
                        parts[kind].append(box)
        return parts


def _own_boxes(text: TextLayout, post: Post) -> list[Box]:
    spend()
    inside = text.boxes_within(post.places[0], post.places[-1] + 1)
    if len(post.places) == post.places[-1] + 1 - post.places[0]:
        return inside
    rank = {place: number for number, place in enumerate(post.places)}
    return [
        box
        for box in inside
        if box.start in rank and rank.get(box.end - 1) == rank[box.start] + len(box.places) - 1
    ]


@lru_cache(maxsize=1024)
def _kinds_of(style: str) -> list[str]:
    """What makes elements alike: the tag with its first class, its role, or the stem of its id."""
    tag, *names = _NUMBERS.sub("", style.lower()).split() or [""]
    telling = [name for name in names[1:] if name in _POST_WORDS or name.startswith(("role-", "#"))]
    return [f"{tag} {name}" for name in dict.fromkeys(names[:1] + telling)] or [tag]
