"""Reads who wrote a post, when, and how it was rated, from the part of the post that is not its body."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from turbohtml import Element

from fetchwell.conversion.html.metadata import iso_date
from fetchwell.conversion.html.selection.text_layout import TextLayout
from fetchwell.conversion.html.selection.threads.posts import ATTRIBUTION_CHARS, TIME, Post
from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.conversion.writing.escape import one_line

_NAME_CHARS = 40
_NAME_WORDS = 5
_MOST_TRIED = 6
_PROFILE_PATHS = ("user", "member", "profile", "/u/", "/~", "/@", "people", "uid", "author")
_AUTHOR_SELECTORS = (
    "[itemprop~=author] [itemprop=name], [itemprop~=author] a, [itemprop~=author]:not(:has(*))",
    "[class*=username i], [class*=user-name i], [class*=author-name i], [class*=authorname i], .fn, "
    "a[class*=author i], a[rel~=author], a[class*=user i], [class*=nickname i], "
    + ", ".join(f"a[href*='{path}' i]" for path in _PROFILE_PATHS),
    ":is([class*=author i], [class*=user i], [class*=poster i]) :is(a, b, strong, cite), dt > strong",
    "[class*=author i]",
)
"""From the surest sign to the least sure."""
_NOT_A_NAME = lazy_pattern(
    r"[\W\d]*|[A-Za-z]|re:.*|level \d+|\d+ \w+|posted|by|author|flag"
    r"|.*\b(?:profile|posts?|reply|follow|quote|says|wrote)\b.*",
    re.I,
)
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_DATE = lazy_pattern(
    rf"(?:\b{_MONTH} {_DAY}\b(?: ?,? (?:\d{{4}}|'\d\d))?|\b{_DAY} (?:{_MONTH}"
    rf"|[^\W\d]{{3,9}}\.?(?=,? \d{{4}}))(?:,? \d{{4}})?"
    rf"|\b{_MONTH} \d{{4}}|\d{{4}}[-/.年]\d\d?[-/.月]\d\d?日?"
    rf"|\b\d\d?[-/.]\d\d?[-/.]\d{{2,4}}|\b(?:[Yy]esterday|[Tt]oday)\b)"
    r"(?:,? (?:at |@ ?|- )?\d\d?:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?)?"
    r"|\b(?:\d+ ?|an? )\w{1,7}\.? ago|\d+ ?(?:分钟|小时|天|周|个月|年)前"
)
_OTHER_DATE = lazy_pattern(r"(?:join|regist|since|edit|modif|last |注册|编辑)[^\d]{0,30}$", re.IGNORECASE)
_SOMEONE_ELSE = lazy_pattern(
    r"(?:(?:last|latest|edited|liked|solved|approved)\b.{0,40}\bby|repl\w+ to|reactions:.*|回复)\W*$|@$",
    re.IGNORECASE,
)
_YEAR = lazy_pattern(r"(?:19|20)\d\d")
_SCORE = lazy_pattern(
    r"(?<![\w.,])([-−+]?\d[\d,.]*k?) (points?|likes?|(?:up)?votes?|kudos)\b|\bScore: ?(-?\d+)", re.I
)
_NUMBER = lazy_pattern(r"[-−+]?\d[\d,.]*k?")
_SCORE_SELECTOR = (
    "[itemprop=upvoteCount], [class*=vote i], [class*=score i], [class*=like i], [component*=vote]"
)
_ABOUT_THE_AUTHOR = (
    "[itemprop~=author], [class*=reputation i], [class*=userinfo i], [class*=user-info i], .message-user, "
    ".postprofile, [class*=AuthorPane], [class*=author_stat]"
)


class Byline(NamedTuple):
    author: str
    date: str
    score: str
    is_accepted: bool
    is_guess: bool
    """No markup names the author, who was taken from the post's first short line."""


def read_byline(text: TextLayout, post: Post) -> Byline:
    body = set(post.body)
    lines = [text.pieces[index].text for index in post.indices if index not in body]
    lines = [line for line in lines if len(line) <= 2 * ATTRIBUTION_CHARS]
    element = post.box.element
    if element is None:
        return Byline("", _written_date(lines), "", False, True)
    # An element's text counts only where these lines show it. That rules out the replies inside the post,
    # the people whom it quotes, and hidden text.
    author = next((name for name in _names(element) if _is_credited(name, lines)), "")
    author = author or _declared_author(element)
    above = [
        text.pieces[index].text
        for index in post.indices
        if body and index < post.body[0] and text.pieces[index].level != 1
    ]
    above.sort(key=lambda line: not _DATE.search(line))
    accepted = "[itemprop~=acceptedAnswer], .accepted-answer"
    return Byline(
        author or next(filter(_is_name, (_DATE.split(line)[0].strip(" ·•・|-–,:") for line in above)), ""),
        _marked_date(element, lines) or _written_date(lines) or _declared_date(element),
        _score(element, lines),
        any(box.matches(accepted) for box in (element, element.parent) if isinstance(box, Element)),
        is_guess=not author,
    )


def points(number: str) -> str:
    """Empty where the text is not a bare number."""
    return f"{number} point{'s' * (number != '1')}" if _NUMBER.fullmatch(number) else ""


def _is_name(name: str) -> bool:
    fits = len(name) <= _NAME_CHARS and name.count(" ") < _NAME_WORDS
    return fits and not _NOT_A_NAME.fullmatch(name) and not TIME.search(name)


def _is_credited(name: str, lines: list[str]) -> bool:
    """Whether the name opens a line, or shows other than as an editor, latest poster or one answered."""
    line = next((line for line in lines if name in line), None)
    if line is None:
        return False
    return not _SOMEONE_ELSE.search(line.partition(name)[0]) or any(other.startswith(name) for other in lines)


def _names(post: Element) -> Iterator[str]:
    if 0 < len(name := one_line(post.attr("data-author") or post.attr("author") or "")) <= _NAME_CHARS:
        yield name
    for selector in _AUTHOR_SELECTORS:
        for element in post.select(selector)[:_MOST_TRIED]:
            if not element.matches("[class*=avatar i], :has(> [class*=avatar i]:only-child)"):
                whole = element.attr("content") or element.text
                yield from filter(_is_name, map(one_line, (whole, next(element.stripped_strings, ""))))


def _declared_author(post: Element) -> str:
    meta = post.select_one("[itemprop~=author] > meta[itemprop=name]")
    name = one_line(post.attr("data-author") or post.attr("author") or (meta and meta.attr("content")) or "")
    return name if _is_name(name) else ""


def _marked_date(post: Element, lines: list[str]) -> str:
    """The date of the post's own `time` element. One such as "2 years ago" gives way to the exact date."""
    for selector in ("time[itemprop=datePublished], time[itemprop=dateCreated]", "[datetime]"):
        for element in post.select(selector)[:_MOST_TRIED]:
            shown = one_line(element.text)
            line = next((line for line in lines if shown in line), None)
            is_own = line is not None and not (shown and _OTHER_DATE.search(line.partition(shown)[0]))
            if is_own and (shown or "itemprop" in selector):
                is_exact = _YEAR.search(shown) and _DATE.fullmatch(shown)
                return shown if is_exact else iso_date(element.attr("datetime") or "")
    return ""


def _written_date(lines: list[str]) -> str:
    """The first date that is not that of joining or of an edit. One with a time of day is the likeliest."""
    dates = []
    for before, line in zip(["", *lines], lines, strict=False):
        label = before if len(before) < _NAME_CHARS // 2 else ""
        dates += [
            match[0]
            for match in _DATE.finditer(line)
            if not _OTHER_DATE.search(line[: match.start()] or label)
        ]
    return next((date for date in dates if ":" in date), dates[0] if dates else "")


def _declared_date(post: Element) -> str:
    meta = post.select_one("meta[itemprop=datePublished], meta[itemprop=dateCreated]")
    return iso_date((meta and meta.attr("content")) or post.attr("created") or "")


def _score(post: Element, lines: list[str]) -> str:
    if declared := points(post.attr("score") or post.attr("data-score") or ""):
        return declared
    for element in post.select(_SCORE_SELECTOR)[: 3 * _MOST_TRIED]:
        shown = one_line(element.text)
        if element.closest(_ABOUT_THE_AUTHOR) or not any(shown in line for line in lines) or shown == "0":
            continue
        if match := _SCORE.search(shown):
            return points(match[3]) if match[3] else f"{match[1]} {match[2].lower()}"
        if shown in lines and points(shown):
            return points(shown).replace(
                "point", "like" if "like" in (element.attr("class") or "").lower() else "point"
            )
    # Where no markup names it, "3 points" counts only in a line with the date, as an author's total never is.
    match = next(filter(None, (_SCORE.search(line) for line in lines if _DATE.search(line))), None)
    return "" if not match else points(match[3]) if match[3] else f"{match[1]} {match[2].lower()}"
