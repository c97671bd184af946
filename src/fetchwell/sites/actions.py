"""Recognises links that do something, such as deleting a record or signing out, so that none is followed."""

from __future__ import annotations

import re
from urllib.parse import unquote

import turbohtml

from fetchwell.policy.urls import Url

# A token that only selects the next page of a list does nothing, and neither does `action=view`.
_ACTING_PARAMETER = re.compile(
    r"""[?&;](?:
        (?:ve|[\w-]*[_-])?action=(?!(?:view|show)(?:[&;]|$)) | do=(?!(?:view|show)(?:[&;]|$)) | _method=
        | (?!(?:next|prev|page|pagination|continuation))[\w-]*token= | _?(?:wp)?nonce= | _?[cx]srf[\w-]*=
        | (?:cmd|op|act|task|mode)=(?:delete|remove)\b | sesskey= | returnto=
        | (?:log|sign)[_-]?(?:out|off)(?:[=&;]|$)
    )""",
    re.IGNORECASE | re.VERBOSE,
)
# MediaWiki's special pages are its tools: sign-in, account creation, search, a random page and so on.
_WIKI_TOOL = re.compile(r"(?:/|[?&]title=)Special:")
_WIKI_PAGE_LIST = re.compile(r"(?:/|[?&]title=)Special:(?:SpecialPages|AllPages)\b")
_SIGN_OUT = r"(?:log|sign)[ _-]?(?:out|off)"
_SIGN_OUT_LABEL = re.compile(rf"\W*{_SIGN_OUT}(?: \(.+\)| \W+)?", re.IGNORECASE)
_SIGN_OUT_ADDRESS = re.compile(
    rf"(?:^|[/=:]|user){_SIGN_OUT}(?:\.(?:php|aspx?|jsp|cgi|do|action))?/?(?:[?&]|$)", re.IGNORECASE
)
_STATIC_FILE = re.compile(r"\.(?:html?|md)$")
_METHOD_ATTRIBUTES = ("data-method", "data-turbo-method")
_ACTING_ATTRIBUTES = frozenset(
    ("data-confirm", "data-turbo-confirm", "hx-confirm", "hx-post", "hx-put", "hx-patch", "hx-delete")
)
_LONGEST_BUTTON_WORDS = 2


def address_acts(url: Url) -> bool:
    if _ACTING_PARAMETER.search(url.query):
        return True
    return bool(_WIKI_TOOL.search(unquote(url.path + url.query))) and not is_wiki_page_list(url)


def is_wiki_page_list(url: Url) -> bool:
    """Whether it is MediaWiki's list of all pages, or the way there. Nothing else leads to an orphan."""
    return bool(_WIKI_PAGE_LIST.search(unquote(url.path + url.query)))


def link_acts(link: turbohtml.Element, address: str) -> bool:
    attributes = link.attrs
    if "rel" in attributes and "nofollow" in (link.attr("rel") or "").lower().split():
        return True
    if any((attributes.get(name) or "get") not in ("get", "GET") for name in _METHOD_ATTRIBUTES):
        return True
    # A link that asks "Are you sure?" does something.
    if not _ACTING_ATTRIBUTES.isdisjoint(attributes) or "confirm(" in (link.attr("onclick") or ""):
        return True
    return signs_out(address, link.text)


def signs_out(address: str, label: str) -> bool:
    """A manual's `logout.html`, or a link such as "How to log out", is a page about signing out."""
    if not address or _STATIC_FILE.search(address):
        return False
    words = label[:200].split()
    if _SIGN_OUT_LABEL.fullmatch(" ".join(words)):
        return True
    return len(words) <= _LONGEST_BUTTON_WORDS and bool(_SIGN_OUT_ADDRESS.search(address))
