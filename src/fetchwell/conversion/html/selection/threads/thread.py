"""Writes a discussion so that it is clear who said what, and in reply to whom.

Each post is kept whole under a heading that we write, which takes the place of the site's own header,
profile panel and buttons. A reply's heading is one level deeper:

    ## tern · 2024-03-05 · 12 points

    ### gull · 2024-03-06 · reply to tern
"""

from __future__ import annotations

import re
from collections import Counter
from itertools import compress, count, dropwhile

from fetchwell.conversion.html.selection.headings import demote
from fetchwell.conversion.html.selection.selection import BESIDE_A_POST, SURE, Selection, own_piece
from fetchwell.conversion.html.selection.text_layout import Names, TextLayout
from fetchwell.conversion.html.selection.threads.bylines import Byline, points, read_byline
from fetchwell.conversion.html.selection.threads.posts import (
    ATTRIBUTION_CHARS,
    TIME,
    Post,
    PostFinder,
    may_have_posts,
)
from fetchwell.conversion.html.writing.layout import Box, Container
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


def arrange_thread(selection: Selection) -> None:
    """Keeps a discussion's posts with their bylines, or drops all the comments under an article."""
    head = selection.head
    hints = f"{head.genre} {_script_name(head.base)} {head.root.attr('itemtype', '')}"
    is_declared = _DISCUSSION.search(hints) is not None
    if not is_declared and not may_have_posts(selection):
        return
    finder = PostFinder(selection)
    bylines = _signed_posts(selection, finder, is_declared)
    posts = list(bylines)
    if posts or is_declared:
        _keep_opening(selection, posts[0].box.start if posts else len(selection.kept), finder.attributions)
    if not posts:
        return
    _keep_bodies(selection, posts, finder.attributions)
    # What follows the last post would seem to be part of it, so only what is surely content stays.
    for index in range(max(post.box.end for post in posts), len(selection.kept)):
        selection.kept[index] &= selection.scores[index] > SURE
    parents = _parents(selection.text, posts)
    levels: dict[Post | None, int] = {None: _TOP_LEVEL - 1}
    for post in posts:
        spend()
        parent = parents[post]
        levels[post] = min(levels[parent] + 1, 6)
        if post.is_one_liner:
            _label_one_liner(selection.text, post)
        else:
            _head(selection, post, bylines[post], levels[post], bylines.get(parent) if parent else None)


def _script_name(url: str) -> str:
    """Older forums name what a page is in its file's name, as in `viewtopic.php`."""
    name = url.partition("?")[0].rpartition("/")[2]
    return name if name.endswith(".php") else ""


def _signed_posts(selection: Selection, finder: PostFinder, is_declared: bool) -> dict[Post, Byline]:
    """The page's posts in order, if it is a discussion."""
    posts = finder.of_main_kind()
    if not posts or _are_cards(selection.text, posts, finder.attributions):
        return {}
    is_comment, is_review = "comment" in posts[0].kind, _REVIEW.search(posts[0].kind)
    kept = (selection.kept[index] for post in posts for index in post.indices)
    if not (is_declared or is_comment or is_review or any(kept)):
        return {}
    finder.find_bodies(posts)
    if is_review or selection.head.is_product or not (is_declared or _is_main_content(selection, posts)):
        _leave_out(selection, posts)
        return {}
    bylines = {post: read_byline(selection.text, post) for post in finder.of_all_kinds(posts)}
    bylines = {
        post: byline
        for post, byline in bylines.items()
        if post.is_one_liner or not byline.is_guess or _is_lone_post(selection, post, byline)
    }
    headed = {post: byline for post, byline in bylines.items() if not post.is_one_liner}
    return bylines if 2 * len(bylines) >= max(len(posts), 3) and _are_signed(headed, is_declared) else {}


def _is_lone_post(selection: Selection, post: Post, byline: Byline) -> bool:
    """For a post with no marked author. Without a date it is an advert, and around the title a wrapper."""
    holds_others = len(post.indices) < len(post.box.indices)
    return bool(byline.date) and not (
        holds_others and (selection.title in post.box.indices or not byline.author)
    )


def _are_cards(text: TextLayout, posts: list[Post], attributions: set[int]) -> bool:
    """Teasers for articles have authors and dates too, but each has a headline of its own."""
    if "comment" in posts[0].kind:
        return False
    headlines = set()
    for post in posts:
        pieces = (
            text.pieces[index]
            for index in post.indices[:5]
            if index not in attributions or text.pieces[index].level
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


def _is_main_content(selection: Selection, posts: list[Post]) -> bool:
    """Whether the network takes the posts for content, or has found little else."""
    lengths = selection.text.lengths
    sizes = [sum(lengths[index] for index in post.body) for post in posts]
    if max(sizes) > _MOST * sum(sizes) and max(sizes) > _ARTICLE_CHARS:
        return False  # That is an article, marked up like its comments or teasers.
    inside = {index for post in posts for index in post.indices}
    kept = list(compress(count(), selection.kept))
    within = sum(lengths[index] * selection.scores[index] for index in kept if index in inside)
    outside = sum(lengths[index] for index in kept if index not in inside)
    if selection.head.is_article and "comment" in posts[0].kind:
        return outside < _least_article(selection)
    if within > _COMMENT_SCORE * sum(sizes):
        return True
    is_slight = outside < _least_article(selection) or (
        outside < 2 * sum(sizes) and not selection.head.is_article
    )
    return is_slight and (within > 0 or "comment" in posts[0].kind)


def _least_article(selection: Selection) -> int:
    """How much text above the posts is an article, and not the question that they answer."""
    return _ARTICLE_CHARS // 3 if selection.head.is_article else _ARTICLE_CHARS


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


def _leave_out(selection: Selection, posts: list[Post]) -> None:
    """Drops an article's comments as a whole, since a few without their authors would mislead."""
    noun = "review" if _REVIEW.search(posts[0].kind) else "comment" if "comment" in posts[0].kind else ""
    if noun:
        selection.counted.append((noun, [post.box for post in posts]))
    inside = {index for post in posts for index in post.indices}
    others = (index for index in compress(count(), selection.kept) if index not in inside)
    has_article = sum(len(selection.text.pieces[index].text) for index in others) >= _least_article(selection)
    if (
        noun == "comment"
        and has_article
        and (above := posts[0].box.start - 1) > 0
        and selection.text.pieces[above].level
    ):
        selection.drop([above], "the heading of the comments")
    for post in posts:
        if noun == "comment" and has_article:
            selection.drop(post.indices, "a comment")
        elif noun and any(selection.kept[index] and selection.scores[index] > SURE for index in post.body):
            selection.keep(post.indices)


def _keep_opening(selection: Selection, end: int, attributions: set[int]) -> None:
    """Keeps the title, and the text, author and date of a question that is not marked up as a post."""
    title = selection.title
    if title is None or title >= end:
        return
    selection.kept[title] = True
    below = range(title + 1, end)
    selection.keep(
        [
            index
            for index in below[:_QUESTION_PIECES]
            if selection.text.prose(index, index + 1) > ATTRIBUTION_CHARS and end < len(selection.kept)
        ]
    )
    body = next(
        (
            index
            for index in below
            if selection.kept[index] and selection.text.prose(index, index + 1) > ATTRIBUTION_CHARS
        ),
        None,
    )
    opening = range(max(title - 4, 0), min(end, (body or title) + _OPENING_PIECES))
    selection.keep([index for index in opening if index in attributions][:4])


def _keep_bodies(selection: Selection, posts: list[Post], attributions: set[int]) -> None:
    """Keeps each post's body, and drops its profile panel and buttons. The network decides the rest."""
    text = selection.text
    bodies = {index for post in posts for index in post.body}
    shapes = {
        p: _NUMBERS.sub("0", text.pieces[p].text) for post in posts for p in post.indices if p not in bodies
    }
    repeats = Counter(shapes.values())
    panels, controls = text.descriptors_matching(_PANEL), text.descriptors_matching(_CONTROLS)
    for post in posts:
        spend()
        for index in post.body:
            selection.kept[index] = True
        around = [
            box for box in text.boxes_within(post.indices[0], post.indices[-1] + 1) if box.start not in bodies
        ]
        named = [box for box in around if box.descriptor in panels or box.descriptor in controls]
        chrome = {
            index
            for box in named
            if not post.body or post.body[0] not in box.indices
            for index in box.indices
        }
        for index in post.indices:
            if index in bodies or index == selection.title:
                continue
            is_short = len(text.pieces[index].text) <= ATTRIBUTION_CHARS
            if index in chrome or index in attributions or (is_short and repeats[shapes[index]] > 1):
                selection.drop([index], BESIDE_A_POST)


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


def _label_one_liner(text: TextLayout, post: Post) -> None:
    score = points(text.pieces[post.indices[0]].text)
    _unwrap(text.pieces[post.body[0]].container)
    text.pieces[post.body[0]].label = f"Comment, {score}:" if score else "Comment:"


def _head(selection: Selection, post: Post, byline: Byline, level: int, parent: Byline | None) -> None:
    pieces = selection.text.pieces
    accepted = "accepted answer" if byline.is_accepted else ""
    reply = f"reply to {parent.author or 'the post above'}" if parent else ""
    parts = (byline.author or "Unnamed author", byline.date, byline.score, accepted, reply)
    heading = own_piece(" · ".join(filter(None, parts)), level)
    first = pieces[post.indices[0]]
    heading.anchors, first.anchors = first.anchors, ()
    start = post.indices[0]
    if selection.title is not None and start <= selection.title < post.body[0]:
        start, selection.kept[selection.title] = selection.title + 1, True
    selection.add(start, heading)
    _unwrap(first.container)
    selection.drop(
        [p for p in post.indices if pieces[p].text == byline.author and p not in post.body], BESIDE_A_POST
    )
    demote([pieces[index] for index in post.indices if index != selection.title], level)


def _unwrap(container: Container | None) -> None:
    """The headings show the nesting, so the list that holds the posts needs no marks."""
    while container:
        container.unwrapped = True
        container = container.parent
