"""Says so when a page that lacks content is a wall: a bot challenge, a sign-in form or a script's shell."""

from __future__ import annotations

import re

from turbohtml import Element

from fetchwell.conversion.html.boilerplate_words import LANDMARK_TAGS
from fetchwell.conversion.html.page import HtmlPage
from fetchwell.conversion.html.writing.layout import SENTENCE_CHARS, Piece
from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.core.errors import Note

NEEDS_JAVASCRIPT = Note(
    "needs_javascript",
    "The page builds its content with JavaScript, and the HTML does not carry it. "
    "Try render=true if a browser is enabled, or look for the site's API, feed or another source.",
)
LOGIN_WALL = Note(
    "login_wall",
    "This is a sign-in form, not the content. "
    "Use a CLI or MCP tool that holds credentials for this site; do not retry.",
)
BOT_CHALLENGE = Note(
    "bot_challenge",
    "This is a challenge that keeps out automated readers, not the content. "
    "Use another source, or ask the user to open the page; do not retry.",
)

_CHALLENGE_MARKUP = (
    "#challenge-form, #challenge-running, #challenge-error-text, #cf-challenge-running, #px-captcha, "
    ".cf-browser-verification, #anubis_challenge, #sec-if-cpt-container, form[action*='validateCaptcha'], "
    "iframe[src*='captcha-delivery.com'], iframe[src*='_Incapsula_Resource']"
)
_CHALLENGE_WORDS = lazy_pattern(
    r"^just a moment|^attention required|checking (?:your browser|if the site connection)"
    r"|pardon our interruption|are you a (?:human|robot)|unusual traffic from|press (?:&|and) hold"
    r"|(?:verify|verifying|confirm|prove|making sure) (?:that )?you(?: are|'re|’re) "
    r"(?:a |not a )?(?:human|robot|bot)",
    re.IGNORECASE,
)
_SIGN_IN_WORDS = lazy_pattern(
    r"\b(?:sign|log)[ -]?[io]n\b|anmeld|connexion|iniciar sesi|登录|ログイン", re.IGNORECASE
)
_ASKS_FOR_SCRIPTS = lazy_pattern(
    r"(?:enable|turn on|requires?|needs?|without|activate) javascript|javascript (?:is |must be )?"
    r"(?:required|disabled|enabled|needed)",
    re.IGNORECASE,
)
WAITING = lazy_pattern(
    r"please wait\b.*|loading\b(?:(?:\W+\w+){0,2}\W*|.*(?:\.\.\.|…|\bwait\b.*))", re.IGNORECASE
)
_SEARCH_QUERY = lazy_pattern(r"[?&](?:q|query|s|search|keywords?)=[^&#]")
_RESULT_LISTS = ":is(div, ul, ol, section):is([id*=results i], [class*=search-results i])"
_NO_RESULTS = lazy_pattern(r"\b(?:no|nothing|0)\b", re.IGNORECASE)
_MOUNT_POINTS = (
    "#root, #app, #__next, #__nuxt, #___gatsby, #svelte, #main-app, app-root, [ng-app], [data-reactroot]"
)
_PLACEHOLDERS = ":is([class*=skeleton i], [class*=shimmer i], .animate-pulse, [aria-busy=true]):empty"
_EMPTY_BOX = "div[id], main, div[class*=app i]"
_TEXT_TAG = lazy_pattern(r"<(?:p|h\d|div|li|table|tr|td|br)\b", re.IGNORECASE)
_EMBED_TAG = lazy_pattern(r"(?:<|%3C)(?:scr|ifr|link)", re.IGNORECASE)
_LANDMARKS = ", ".join(LANDMARK_TAGS)
_SITE_NAME = lazy_pattern(r" [|–—·-] .*")
_LONG_WORD = lazy_pattern(r"[a-z]{4,}|[^\W\da-z]{2}")
_FIGURE_OR_SENTENCE = lazy_pattern(r"\b\d|[.!?。！？]$")
_MENU_LABELS = 5
_SHORT_PAGE = 1200
_NOTICE = 400
"""A sentence or two in a script's data may be the site's notice, and not the page's content."""


def wall_note(page: HtmlPage, content: list[Piece], lacks_content: bool, from_data: bool) -> Note | None:
    """`from_data` says that the content was recovered from what the page embeds for its scripts."""
    texts = [piece.text for piece in content if piece.text]
    if (chars := sum(map(len, texts))) > _SHORT_PAGE:
        return None
    if page.root.select_one(_CHALLENGE_MARKUP) or _speaks_of_challenge(page, texts, lacks_content):
        return BOT_CHALLENGE
    if _is_sign_in_form(page, texts, lacks_content):
        return LOGIN_WALL
    if from_data:
        return NEEDS_JAVASCRIPT if chars < _NOTICE and not _is_about_title(page, texts) else None
    has_only_titles = sum(len(piece.text) for piece in content if not piece.level) <= 2 * SENTENCE_CHARS
    unfinished = has_only_titles and (_is_loading(page) or _is_written_by_script(page, chars))
    unfinished = unfinished or (lacks_content and _is_shell(page, content, texts))
    unfinished = unfinished or (chars < _NOTICE and _awaits_results(page))
    return NEEDS_JAVASCRIPT if unfinished else None


def _is_about_title(page: HtmlPage, texts: list[str]) -> bool:
    subject = _SITE_NAME.sub("", page.head.title).lower()
    words = _LONG_WORD.findall(subject)
    return not words or any(word in text.lower() for text in texts for word in words)


def _is_loading(page: HtmlPage) -> bool:
    """Whether grey boxes hold the place of the text under a page's titles."""
    hidden = set(page.hidden)
    boxes = page.root.select(_PLACEHOLDERS)[:20]
    return sum(hidden.isdisjoint((box, *box.ancestors)) for box in boxes) > 1


def _awaits_results(page: HtmlPage) -> bool:
    """Whether it is a static site's search page, whose script was to fill an empty list."""
    if not _SEARCH_QUERY.search(page.url) and not page.head.title.lower().startswith("search"):
        return False
    lists = page.root.select(_RESULT_LISTS)[:20]
    own = [results for results in lists if not results.closest(_LANDMARKS)]
    empty = own and all(
        len(results.text.strip()) < SENTENCE_CHARS and not results.find("a") for results in own
    )
    said_none = any(_NO_RESULTS.search(results.text[:1000]) for results in own)
    return bool(empty and not said_none and page.root.select_one("script"))


def _is_written_by_script(page: HtmlPage, chars: int) -> bool:
    """Whether `document.write` has more to add than the page shows. Adverts use it to load their scripts."""
    sources = (script.text for script in page.root.select("script:not([src])"))
    writers = (source for source in sources if "document.write" in source and not _EMBED_TAG.search(source))
    return sum(len(source) for source in writers if _TEXT_TAG.search(source)) > chars


def _speaks_of_challenge(page: HtmlPage, texts: list[str], lacks_content: bool) -> bool:
    said = (page.head.title, *texts[:3]) if lacks_content else (page.head.title,)
    return any(len(text) < 200 and _CHALLENGE_WORDS.search(text) for text in said)


def _is_sign_in_form(page: HtmlPage, texts: list[str], lacks_content: bool) -> bool:
    """A password field in the page's own content, or the first step of a sign-in that asks for it later."""
    announced = any(len(text) < 80 and _SIGN_IN_WORDS.search(text) for text in (page.head.title, *texts[:1]))
    fields = page.root.select("input[type=password i], input[autocomplete~=username]")
    hidden = set(page.hidden)
    in_view = (field for field in fields[:20] if hidden.isdisjoint(field.ancestors))
    if not any(not field.closest(_LANDMARKS) for field in in_view):
        return False
    said = " ".join(texts)
    return announced or (lacks_content and (len(said) < 100 or _SIGN_IN_WORDS.search(said) is not None))


def _is_shell(page: HtmlPage, content: list[Piece], texts: list[str]) -> bool:
    """Whether a page that lacks content shows that a script was to bring it."""
    root = page.root
    mounts = root.select(_MOUNT_POINTS)
    only_labels = len(texts) > _MENU_LABELS and all(_is_label(piece) for piece in content)
    if (mounts and only_labels) or any(not mount.text.strip() for mount in mounts):
        return True
    if not content:
        return bool(
            root.select_one("script:not([type*=json]), link[rel=stylesheet], link[rel=modulepreload]")
        )
    if any(len(text) < 200 and _ASKS_FOR_SCRIPTS.search(text) for text in texts) or _only_waits(content):
        return root.select_one("script") is not None
    only_titles = all(piece.level or piece.link_chars for piece in content) and len(content) < 4
    if only_titles and any(
        _ASKS_FOR_SCRIPTS.search(notice.text[:1000]) for notice in root.select("noscript")
    ):
        return True
    has_room = bool(mounts) or any(_is_empty(box) for box in root.select(_EMPTY_BOX)[:20])
    return (
        only_titles
        and len(content) < 3
        and has_room
        and root.select_one("script:not([type*=json])") is not None
    )


def _is_empty(box: Element) -> bool:
    return not box.text.strip() and box.select_one("img, svg, iframe, video") is None


def _only_waits(content: list[Piece]) -> bool:
    """Whether a message such as "Loading…" is all that it says. An article may open with those words too."""
    waiting = [piece for piece in content if len(piece.text) < 200 and WAITING.fullmatch(piece.text)]
    statements = (piece for piece in content if piece.text and not piece.level and not piece.link_chars)
    return bool(waiting) and all(piece in waiting or _is_label(piece) for piece in statements)


def _is_label(piece: Piece) -> bool:
    return (
        not piece.level and len(piece.text) <= SENTENCE_CHARS and not _FIGURE_OR_SENTENCE.search(piece.text)
    )
