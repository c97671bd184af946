"""Responses that are not the content, as far as status, headers and URL can tell."""

from __future__ import annotations

import re
from collections.abc import Sequence
from http import HTTPStatus

from fetchwell.core.body import Body
from fetchwell.core.document import Document
from fetchwell.core.errors import FetchwellError, Note
from fetchwell.policy.urls import Url

STILL_EMPTY = Note(
    "needs_javascript",
    "A browser ran the page's JavaScript, and its content still did not appear. "
    "Look for the site's API, feed or another source.",
)

_NO_LOGIN = (
    "No login was sent, so do not retry. The operator can add one to the credentials setting; "
    "until then, use a credentialed CLI or MCP tool for this site."
)
_CHALLENGE_HINT = "It is not solved here, so do not retry: use the site's API or another source."
_CHALLENGERS = {"cf-mitigated": "Cloudflare", "x-amzn-waf-action": "AWS WAF", "x-vercel-mitigated": "Vercel"}
_SIGN_IN = re.compile(
    r"^(login|signin|sso|auth)\.|/(\w*[_-])?(\w*login|log[_-]in|logon|sign[_-]?in|sso|authorize|authwall)"
    r"(\.(php|aspx?|jsp|action))?/?$",
    re.IGNORECASE,
)
_STRAY_ENDING = re.compile(r"[.,;:!)\]']{1,3}$")
_EXCERPT_CHARS = 500
_STATUS_HINTS = {
    403: "The site refuses this reader; use its API or another source.",
    404: "Check the URL; web_site can find the page on its site.",
    410: "The page was removed; search for another source.",
    429: "Wait before asking this site again. "
    "Some sites, such as Wikipedia, also want the operator's contact in the user_agent setting.",
}


def hint_for_login(refused: Sequence[str], withheld: Sequence[str]) -> str:
    """Each argument has the prefixes of credentials entries. Those `withheld` cover a page on the way."""
    if refused:
        return f"The operator's credentials entry for {refused[-1]} was refused, so do not retry."
    if withheld:
        return f"The operator's credentials entry for {withheld[-1]} goes only with a read that starts there."
    return _NO_LOGIN


def wall_notes(body: Body, login_hint: str) -> list[Note]:
    for header, vendor in _CHALLENGERS.items():
        if body.headers.get(header, "").lower() in ("challenge", "captcha"):
            return [
                Note("bot_challenge", f"This is a {vendor} bot challenge, not the page. {_CHALLENGE_HINT}")
            ]
    return [Note("login_wall", f"The page needs a login. {login_hint}")] if body.status == 401 else []


def status_notes(body: Body) -> list[Note]:
    """For a reply that is no error, and yet is not the page."""
    if body.status == 202:
        return [
            Note("not_final", "The server has accepted the request but has no result yet. Ask again later.")
        ]
    if 300 <= body.status < 400:
        return [Note("not_final", f"The server answered {body.status} and did not send the page itself.")]
    return []


def is_sent_to_sign_in(asked: Url, reached: Url) -> bool:
    return bool(_SIGN_IN.search(reached.host + reached.path) and not _SIGN_IN.search(asked.host + asked.path))


def sign_in_notes(asked: Url, reached: Url, login_hint: str) -> list[Note]:
    if is_sent_to_sign_in(asked, reached):
        return [Note("login_wall", f"The request was redirected to a sign-in page. {login_hint}")]
    return []


def form_notes(document: Document, login_hint: str) -> list[Note]:
    if any(note.code == "login_wall" for note in document.notes):
        return [Note("login_wall", f"This is a sign-in form, not the content. {login_hint}")]
    return []


def is_shell(document: Document | None) -> bool:
    return document is not None and any(note.code == "needs_javascript" for note in document.notes)


def _is_unmatched(url: Url) -> bool:
    """False where the URL ends in a bracket that it opened itself, as Wikipedia's titles do."""
    text = url.path + url.query
    return not any(
        text.endswith(shut) and text.count(opening) == text.count(shut) for opening, shut in ("()", "[]")
    )


def status_error(body: Body, document: Document, asked: Url, login_hint: str) -> FetchwellError:
    """`document` is the error's own body, converted."""
    in_page = [note for note in document.notes if note.code == "bot_challenge"]
    notes = (wall_notes(body, login_hint) or in_page or form_notes(document, login_hint))[:1]
    retry_after = re.sub(r"[^\w ,:]", "", body.headers.get("retry-after", ""), flags=re.ASCII)[:29]
    phrase = f" {HTTPStatus(body.status).phrase}" if body.status in list(HTTPStatus) else ""
    words = f"The server answered {body.status}{phrase}"
    hint = "Try again later." if body.status >= 500 else _STATUS_HINTS.get(body.status, "Check the URL.")
    if body.status < 400:
        words, hint = f"{words}, but named no address to go to", "The server is at fault; try another source."
    if (
        body.status == 404
        and (stray := _STRAY_ENDING.search(asked.path + asked.query))
        and _is_unmatched(asked)
    ):
        hint = (
            f'The URL ends in "{stray[0]}", which may belong to the sentence around it: try without. {hint}'
        )
    if notes:
        challenged = notes[0].code == "bot_challenge"
        words += " with a bot challenge" if challenged else " and asks for a login"
        hint = _CHALLENGE_HINT if challenged else login_hint
    said = [f"Retry-After: {retry_after}."] if retry_after else []
    if excerpt := document.markdown.strip()[:_EXCERPT_CHARS]:
        said.append(f"Body: {excerpt}")
    return FetchwellError(
        "http_status",
        f"{words}.",
        hint,
        quote=" ".join(said),
        status=body.status,
        retry_after=retry_after or None,
        notes=tuple(notes),
    )
