"""Writes a discussion so that it is clear who said what, and in reply to whom.

Each post is kept whole under a heading of our making, which takes the place of the site's own header,
profile panel and buttons. A reply's heading is one level deeper:

    ## tern · 2024-03-05 · 12 points

    ### gull · 2024-03-06 · reply to tern
"""

from __future__ import annotations

import re
from collections import Counter
from itertools import compress, count, dropwhile

from fetchwell.conversion.html.selection.headings import demote
from fetchwell.conversion.html.selection.selection import BESIDE_A_POST, SURE, Draft, own_piece
from fetchwell.conversion.html.selection.text_layout import Names, TextLayout
from fetchwell.conversion.html.selection.threads.bylines import Byline, points, read_byline
from fetchwell.conversion.html.selection.threads.posts import (
    STAMP_CHARS,
    TIME,
    Post,
    PostFinder,
    may_have_posts,
)
from fetchwell.conversion.html.writing.layout import Box, Frame
from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.core.budget import spend

_DISCUSSION = lazy_pattern(
    r"forum|thread|topic\b|discuss|qapage|question|communit|\b(?:bbs|comments|issues|pull|t)\b", re.IGNORECASE
)
_REVIEW = lazy_pattern(r"(?<!p)review")
_PANEL = Names(
    "signature author profile poster userinfo user-info "
    "userdetails user-details userextras message-user postleft"
)
_CONTROLS = Names("footer postfoot action control button tools menu reaction share vote")
_DEPTH_ATTRIBUTES = ("indent", "depth", "data-depth", "aria-level")
_NUMBERS = lazy_pattern(r"\d+")
_HEADLINE_CHARS = 20
_ARTICLE_CHARS = 1200
_COMMENT_SCORE = 0.5
_MOST = 0.6
_OPENING_PIECES = 5
_QUESTION_PIECES = 15
_TOP_LEVEL = 2


def arrange_thread(draft: Draft) -> None:
    """Keeps a discussion's posts with their bylines, or drops all the comments under an article."""
    head = draft.head
    hints = f"{head.genre} {_script_name(head.base)} {head.root.attr('itemtype', '')}"
    is_declared = _DISCUSSION.search(hints) is not None
    if not is_declared and not may_have_posts(draft):
        return
    finder = PostFinder(draft)
    bylines = _signed_posts(draft, finder, is_declared)
    posts = list(bylines)
    if posts or is_declared:
        _keep_opening(draft, posts[0].box.start if posts else len(draft.kept), finder.stamps)
    if not posts:
        return
    _keep_bodies(draft, posts, finder.stamps)
    # What follows the last post would seem to be part of it, so only what is surely content stays.
    for place in range(max(post.box.end for post in posts), len(draft.kept)):
        draft.kept[place] &= draft.scores[place] > SURE
    parents = _parents(draft.text, posts)
    levels: dict[Post | None, int] = {None: _TOP_LEVEL - 1}
    for post in posts:
        spend()
        parent = parents[post]
        levels[post] = min(levels[parent] + 1, 6)
        if post.is_remark:
            _label_remark(draft.text, post)
        else:
            _head(draft, post, bylines[post], levels[post], bylines.get(parent) if parent else None)


def _script_name(url: str) -> str:
    """Older forums name what a page is in its file's name, as in `viewtopic.php`."""
    name = url.partition("?")[0].rpartition("/")[2]
    return name if name.endswith(".php") else ""


def _signed_posts(draft: Draft, finder: PostFinder, is_declared: bool) -> dict[Post, Byline]:
    """The page's posts in order, if it is a discussion."""
    posts = finder.of_main_kind()
    if not posts or _are_cards(draft.text, posts, finder.stamps):
        return {}
    is_comment, is_review = "comment" in posts[0].kind, _REVIEW.search(posts[0].kind)
    kept = (draft.kept[place] for post in posts for place in post.places)
    if not (is_declared or is_comment or is_review or any(kept)):
        return {}
    finder.find_bodies(posts)
    if is_review or draft.head.is_product or not (is_declared or _is_main_content(draft, posts)):
        _leave_out(draft, posts)
        return {}
    bylines = {post: read_byline(draft.text, post) for post in finder.of_all_kinds(posts)}
    bylines = {
        post: byline
        for post, byline in bylines.items()
        if post.is_remark or not byline.is_guess or _is_lone_post(draft, post, byline)
    }
    headed = {post: byline for post, byline in bylines.items() if not post.is_remark}
    return bylines if 2 * len(bylines) >= max(len(posts), 3) and _are_signed(headed, is_declared) else {}


def _is_lone_post(draft: Draft, post: Post, byline: Byline) -> bool:
    """With no marked author, what has no date is an advert, and what holds the title is a wrapper."""
    holds_others = len(post.places) < len(post.box.places)
    return bool(byline.date) and not (holds_others and (draft.title in post.box.places or not byline.author))


def _are_cards(text: TextLayout, posts: list[Post], stamps: set[int]) -> bool:
    """Teasers for articles have authors and dates too, but each has a headline of its own."""
    if "comment" in posts[0].kind:
        return False
    headlines = set()
    for post in posts:
        pieces = (
            text.pieces[place] for place in post.places[:5] if place not in stamps or text.pieces[place].level
        )
        titles = (p.text for p in pieces if p.level or p.link_chars >= len(p.text))
        headlines.add(
            _NUMBERS.sub("", next((title for title in titles if _is_headline(title)), "")).removeprefix(
                "Re: "
            )
        )
    return len(headlines - {""}) > max(_MOST * len(posts), 1)


def _is_headline(text: str) -> bool:
    return (
        len(_NUMBERS.sub("", text).encode()) >= _HEADLINE_CHARS
        and (text.count(" ") > 2 or not text.isascii())
        and not TIME.search(text)
    )


def _is_main_content(draft: Draft, posts: list[Post]) -> bool:
    """Whether the network takes the posts for content, or has found little else."""
    lengths = draft.text.lengths
    sizes = [sum(lengths[place] for place in post.body) for post in posts]
    if max(sizes) > _MOST * sum(sizes) and max(sizes) > _ARTICLE_CHARS:
        return False  # That is an article, marked up like its comments or teasers.
    inside = {place for post in posts for place in post.places}
    kept = list(compress(count(), draft.kept))
    within = sum(lengths[place] * draft.scores[place] for place in kept if place in inside)
    outside = sum(lengths[place] for place in kept if place not in inside)
    if draft.head.is_article and "comment" in posts[0].kind:
        return outside < _least_article(draft)
    if within > _COMMENT_SCORE * sum(sizes):
        return True
    is_slight = outside < _least_article(draft) or (outside < 2 * sum(sizes) and not draft.head.is_article)
    return is_slight and (within > 0 or "comment" in posts[0].kind)


def _least_article(draft: Draft) -> int:
    """How much text above the posts is an article, and not the question that they answer."""
    return _ARTICLE_CHARS // 3 if draft.head.is_article else _ARTICLE_CHARS


def _are_signed(bylines: dict[Post, Byline], is_declared: bool) -> bool:
    """A changelog or an agenda also repeats a short line, a date and some text."""
    marked = sum(not byline.is_guess for byline in bylines.values())
    guessed = sum(bool(byline.author and byline.date) for byline in bylines.values())
    named = sum(post.is_named for post in bylines)
    dated = sum(bool(byline.date or byline.score) for byline in bylines.values())
    least = _MOST * len(bylines)
    if is_declared:
        return max(marked, guessed) >= least
    return min(marked, max(named, dated)) >= least and len({byline.author for byline in bylines.values()}) > 1


def _leave_out(draft: Draft, posts: list[Post]) -> None:
    """Some of the comments, and those without their authors, would mislead more than none."""
    noun = "review" if _REVIEW.search(posts[0].kind) else "comment" if "comment" in posts[0].kind else ""
    if noun:
        draft.counted.append((noun, [post.box for post in posts]))
    inside = {place for post in posts for place in post.places}
    others = (place for place in compress(count(), draft.kept) if place not in inside)
    has_article = sum(len(draft.text.pieces[place].text) for place in others) >= _least_article(draft)
    if (
        noun == "comment"
        and has_article
        and (above := posts[0].box.start - 1) > 0
        and draft.text.pieces[above].level
    ):
        draft.drop([above], "the heading of the comments")
    for post in posts:
        if noun == "comment" and has_article:
            draft.drop(post.places, "a comment")
        elif noun and any(draft.kept[place] and draft.scores[place] > SURE for place in post.body):
            draft.keep(post.places)


def _keep_opening(draft: Draft, end: int, stamps: set[int]) -> None:
    """Keeps the title, and the text, author and date of a question that is not marked up as a post."""
    title = draft.title
    if title is None or title >= end:
        return
    draft.kept[title] = True
    below = range(title + 1, end)
    draft.keep(
        [
            place
            for place in below[:_QUESTION_PIECES]
            if draft.text.prose(place, place + 1) > STAMP_CHARS and end < len(draft.kept)
        ]
    )
    body = next(
        (place for place in below if draft.kept[place] and draft.text.prose(place, place + 1) > STAMP_CHARS),
        None,
    )
    opening = range(max(title - 4, 0), min(end, (body or title) + _OPENING_PIECES))
    draft.keep([place for place in opening if place in stamps][:4])


def _keep_bodies(draft: Draft, posts: list[Post], stamps: set[int]) -> None:
    """Beside a body, what is clearly the site's goes. For the rest, the network's choice stands."""
    text = draft.text
    bodies = {place for post in posts for place in post.body}
    shapes = {
        p: _NUMBERS.sub("0", text.pieces[p].text) for post in posts for p in post.places if p not in bodies
    }
    repeats = Counter(shapes.values())
    panels, controls = text.styles_matching(_PANEL), text.styles_matching(_CONTROLS)
    for post in posts:
        spend()
        for place in post.body:
            draft.kept[place] = True
        around = [
            box for box in text.boxes_within(post.places[0], post.places[-1] + 1) if box.start not in bodies
        ]
        named = [box for box in around if box.style in panels or box.style in controls]
        chrome = {
            place for box in named if not post.body or post.body[0] not in box.places for place in box.places
        }
        for place in post.places:
            if place in bodies or place == draft.title:
                continue
            is_short = len(text.pieces[place].text) <= STAMP_CHARS
            if place in chrome or place in stamps or (is_short and repeats[shapes[place]] > 1):
                draft.drop([place], BESIDE_A_POST)


def _parents(text: TextLayout, posts: list[Post]) -> dict[Post, Post | None]:
    """A post replies to the one that holds it, or to the latest that declares a smaller depth."""
    parents: dict[Post, Post | None] = {}
    open_posts: list[tuple[Post, int | None, int, int]] = []
    for post in posts:
        spend()
        around = _box_and_those_around(text, post.box)
        declared = _declared_depth(post)
        while open_posts:
            _, depth, end, nesting = open_posts[-1]
            is_inside = post.box.start < end and len(around) > nesting
            if is_inside or (declared is not None and depth is not None and depth < declared):
                break
            open_posts.pop()
        parents[post] = open_posts[-1][0] if open_posts else None
        # The replies may stand beside the post, in a wrapper that begins with it.
        wrapper = around[1] if len(around) > 1 and around[1].start == post.box.start else post.box
        holds_all = wrapper.start <= posts[0].box.start and wrapper.end >= posts[-1].box.end
        open_posts.append((post, declared, post.box.end if holds_all else wrapper.end, len(around)))
    return parents


def _box_and_those_around(text: TextLayout, box: Box) -> list[Box]:
    return list(dropwhile(lambda inner: inner is not box, text.boxes_around(box.start)))


def _declared_depth(post: Post) -> int | None:
    if (element := post.box.element) is None:
        return None
    for holder in filter(None, (element, element.closest("tr"))):
        marked = holder.select_one("[indent]") or holder
        if (depth := next(filter(None, map(marked.attr, _DEPTH_ATTRIBUTES)), "")[:3]).isdecimal():
            return int(depth)
    return None


def _label_remark(text: TextLayout, post: Post) -> None:
    score = points(text.pieces[post.places[0]].text)
    _dissolve(text.pieces[post.body[0]].frame)
    text.pieces[post.body[0]].label = f"Comment, {score}:" if score else "Comment:"


def _head(draft: Draft, post: Post, byline: Byline, level: int, parent: Byline | None) -> None:
    pieces = draft.text.pieces
    accepted = "accepted answer" if byline.is_accepted else ""
    reply = f"reply to {parent.author or 'the post above'}" if parent else ""
    parts = (byline.author or "Unnamed author", byline.date, byline.score, accepted, reply)
    heading = own_piece(" · ".join(filter(None, parts)), level)
    first = pieces[post.places[0]]
    heading.anchors, first.anchors = first.anchors, ()
    start = post.places[0]
    if draft.title is not None and start <= draft.title < post.body[0]:
        start, draft.kept[draft.title] = draft.title + 1, True
    draft.add(start, heading)
    _dissolve(first.frame)
    draft.drop(
        [p for p in post.places if pieces[p].text == byline.author and p not in post.body], BESIDE_A_POST
    )
    demote([pieces[place] for place in post.places if place != draft.title], level)


def _dissolve(frame: Frame | None) -> None:
    """The headings show the nesting, so the list that holds the posts needs no marks."""
    while frame:
        frame.dissolved = True
        frame = frame.parent
