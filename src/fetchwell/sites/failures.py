"""Responses that have a good status and yet are not the page, and what they mean to a reader of many."""

from __future__ import annotations

import re

from fetchwell.core.document import Document
from fetchwell.core.errors import FetchwellError
from fetchwell.load.loader import Loaded
from fetchwell.policy.urls import Url, reparse_url
from fetchwell.sites.file_types import may_be_file

_WALLS = ("needs_javascript", "login_wall", "bot_challenge")
_UNFINISHED = ("partial", "not_final")
_NOT_FOUND = re.compile(
    r"\W*(?:oops|sorry)?\W*(?:(?:error\W*)?404(?:\W+error)?\W*)?"
    r"(?:404|(?:page )?not found|(?:(?:th(?:is|at|e) )?page) (?:(?:could ?n|can ?n?)[o'’]t be found"
    r"|does ?n[o'’]t exist)|seite nicht gefunden|page (?:introuvable|non trouvée)|página n(?:o|ão) encontrada"
    r"|pagina (?:non trovata|niet gevonden)|страница не найдена|ページが見つかりません|页面(?:不存在|未找到))"
    r"\W*(?:404\W*)?",
    re.IGNORECASE,
)
_ABOUT_ERRORS = re.compile(r"(?<!\d)404(?!\d)|not[-_]?found", re.IGNORECASE)
_TITLE_SEPARATOR = re.compile(r" [|–—·•-] ")
_LONGEST_ERROR_PAGE = 1_000


def failure_in(page: Loaded) -> FetchwellError | None:
    """The error for a wall, a body that is cut short or not ready, or a soft 404."""
    if not page.converted:  # It is a 304.
        return None
    for note in (*page.notes, *page.converted.whole.notes):
        if note.code in (*_WALLS, *_UNFINISHED):
            is_wall = note.code in _WALLS
            hint = "Use the site's API or repository, or another source." if is_wall else "Try again later."
            # Why a source could not stand in for the page says more than the wall does.
            cause = next((each.quote for each in page.notes if each.code == "source_failed"), note.quote)
            return FetchwellError("unreadable", note.own_words, hint, quote=cause, notes=(note,))
    if _says_not_found(page.converted.main, reparse_url(page.download.hops[0].url)):
        problem = f"The page says that it does not exist, though its status is {page.download.status}."
        return FetchwellError("http_status", problem, "Check the URL.", status=404)
    return None


def is_no_page(document: Document, url: Url) -> bool:
    """Whether it is a binary file, or the data file that its name suggests."""
    return document.kind == "file" or (may_be_file(url) and document.format not in ("html", "markdown"))


def is_missing(error: FetchwellError) -> bool:
    return error.status in (404, 410)


def is_not_found_title(title: str) -> bool:
    return any(_NOT_FOUND.fullmatch(part) for part in _TITLE_SEPARATOR.split(title[:200]))


def kept_for_later(error: FetchwellError) -> FetchwellError:
    """It would otherwise keep the response's body alive, also through its traceback."""
    error.__cause__ = error.__context__ = error.response = None
    return error.with_traceback(None)


def _says_not_found(document: Document, asked: Url) -> bool:
    """A manual's page about that error has the same title, but names the error in its address too."""
    if len(document.markdown) > _LONGEST_ERROR_PAGE or _ABOUT_ERRORS.search(asked.path):
        return False
    opening = document.markdown.lstrip().partition("\n")[0]
    return is_not_found_title(opening) or is_not_found_title(document.title)
