"""Keeps to one version and one language of a site that publishes several side by side.

A version is a folder such as `v2`, `3.11`, `next` or `fr` at the top of the site or of its documentation.
Its name proves nothing, as `1.2` may be a chapter and `es` a page about Elasticsearch. Versions repeat each
other's paths, and chapters do not. So a folder is passed over only once it is seen to repeat the paths of
one that is preferred to it, or to be in another language.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from fetchwell.policy.urls import Url
from fetchwell.sites.routes import as_path
from fetchwell.sites.scope import Scope, page_key

DOCUMENTATION = re.compile(r"docs?|documentation|manual|handbook|book|guide|help|wiki|html", re.IGNORECASE)

_CURRENT = ("latest", "current", "stable")
_VERSION = re.compile(
    r"v\d+(\.\w+)*|v?\d+\.(\d+|x)(\.\w+)*(-\w+)?|latest|current|stable|next|nightly|unstable|devel|master"
)
_LANGUAGES = "de en es fr ja ko pt ru zh"
# These are also ordinary names, such as `id` or `pl`, so they need more evidence.
_AMBIGUOUS = "ar bg bn ca cn cs da el fa fi he hi hr hu id it jp nb nl no pl ro sk sr sv th tr tw uk vi"
_SURE = frozenset(_LANGUAGES.split())
_LANGUAGE = re.compile(rf"({'|'.join(f'{_LANGUAGES} {_AMBIGUOUS}'.split())})([-_]([a-z]{{2}}|han[st]))?")
_IN_NAME_OR_QUERY = re.compile(
    rf"\.({_LANGUAGE.pattern})\.html$|[?&](?:lang|language|locale|hl)=({_LANGUAGE.pattern})(?:&|$)"
)
_OTHER_WIKI_VIEW = re.compile(r"[?&](oldid=|diff=|redirect=no)")
"""MediaWiki's addresses for a page's old revisions, and for the source of a redirect."""
_NO_FOLDER = ""
"""The name of the version that lies directly in the parent folder."""
_MOST_COMPARED = 4
"""Each folder is compared with this many of the most preferred, as a book may have hundreds of chapters."""


def is_version(segment: str) -> bool:
    return bool(_VERSION.fullmatch(segment) or _is_sure_language(segment.lower()))


class Versions:
    def __init__(self, scope: Scope, language: str) -> None:
        self._scope = scope
        self._language = language.lower().replace("_", "-") or "en"
        self._named = {part for glob in scope.include for part in glob.lower().split("/")}
        self._paths: dict[str, dict[str, set[str]]] = {}
        """The paths seen below each possible version, by the path of its parent and then by its name."""
        self._best: dict[str, str] = {}
        """The name of the most preferred folder in each parent."""
        # These hold pairs of a parent's path and a folder's name.
        self._kept: set[tuple[str, str]] = set()
        self.others: set[tuple[str, str]] = set()

    def keep(self, url: Url) -> None:
        """Prefer this page's version to any other, as the caller started there or has saved it."""
        self._kept.update((parent, name) for parent, name, _ in self._folders(url))

    def note_addresses(self, urls: Iterable[Url]) -> None:
        parents = set()
        for url in urls:
            for parent, name, rest in self._folders(url):
                paths = self._paths.setdefault(parent, {}).setdefault(name, set())
                if rest := page_key(url._replace(path=f"/{rest}", query="", fragment="")):
                    paths.add(rest)
                parents.add(parent)
        for parent in parents:
            self._compare(parent)

    def note_language(self, url: Url, language: str) -> None:
        """A translation may have translated paths too, but its pages declare their language."""
        code = language[:2].lower()
        if code and code != self._language[:2]:
            folders = {(parent, name) for parent, name, _ in self._folders(url) if _LANGUAGE.fullmatch(name)}
            self.others |= {folder for folder in folders if folder[1][:2] == code} - self._kept

    def is_other(self, url: Url) -> bool:
        for parent, name, _ in self._folders(url) if self.others else ():
            if (parent, name) in self.others and name not in self._named:
                return True
        marked = _IN_NAME_OR_QUERY.search((url.path + url.query).lower())
        code = marked and (marked[1] or marked[5])
        is_translated = code and code[:2] != self._language[:2] and (url.query or _is_sure_language(code))
        return bool(is_translated or _OTHER_WIKI_VIEW.search(url.query))

    def may_be_other(self, url: Url) -> bool:
        """Whether it is best read after the other pages, whose links may show it to be another version's."""
        return any(name not in (_NO_FOLDER, self._best.get(parent)) for parent, name, _ in self._folders(url))

    def _compare(self, parent: str) -> None:
        paths = self._paths[parent]
        names = [name for name in paths if (parent, name) not in self.others]
        preferred: list[str] = []
        names.sort(key=lambda name: self._rank(parent, name), reverse=True)
        self._best[parent] = names[0] if names else _NO_FOLDER
        for name in names:
            is_free = name != _NO_FOLDER and (parent, name) not in self._kept
            if is_free and any(self._is_version_of(better, name, paths) for better in preferred):
                self.others.add((parent, name))
            elif paths[name] and len(preferred) < _MOST_COMPARED:
                preferred.append(name)

    def _is_version_of(self, better: str, name: str, paths: dict[str, set[str]]) -> bool:
        if better[:2] == self._language[:2] and _is_sure_language(better) and _is_sure_language(name):
            return True
        repeats = len(paths[name] & paths[better])
        # Two numbered chapters may well have one page of the same name, such as `exercises`.
        least = 2 if name[0].isdigit() and better[:1].isdigit() else 1
        return repeats >= max(least, min(len(paths[name]), len(paths[better])) / 2)

    def _rank(self, parent: str, name: str) -> tuple[object, ...]:
        """Higher is preferred. A released version comes before one in development, which has no number."""
        return (
            (parent, name) in self._kept,
            name.replace("_", "-") == self._language,
            name[:2] == self._language[:2] and bool(_LANGUAGE.fullmatch(name)),
            name == _NO_FOLDER,
            _CURRENT.index(name) if name in _CURRENT else -1,
            [int(number[:9]) for number in re.findall(r"\d+", name)],
        )

    def _folders(self, url: Url) -> Iterator[tuple[str, str, str]]:
        """Each folder that may be a version, with the path before and after it."""
        parent = self._scope.root.path
        rest = as_path(url).path[len(parent) :]
        while rest:
            segment, _, below = rest.partition("/")
            name = segment.lower()
            if (
                _VERSION.fullmatch(name) and not name.endswith((".html", ".htm", ".md", ".txt", ".pdf"))
            ) or _LANGUAGE.fullmatch(name):
                yield parent, name, below
            else:
                yield parent, _NO_FOLDER, rest
                if not DOCUMENTATION.fullmatch(name):
                    return
            parent, rest = f"{parent}{segment}/", below


def _is_sure_language(name: str) -> bool:
    return name in _SURE or (len(name) > len("en") and bool(_LANGUAGE.fullmatch(name)))
