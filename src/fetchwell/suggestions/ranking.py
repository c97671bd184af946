"""Ranks the paths that exist by how likely it is that a wrong guess meant them.

The name decides whether a path is near at all. Its folders and its type only order the paths that are.
For the guess `lib/core/interceptors.js`:

    lib/core/InterceptorManager.js     has the name's one word, and one more
    test/specs/interceptors.spec.js    has the name, but is a test in other folders
    lib/core/settle.js                 is not near, although it lies in the same folder
"""

from __future__ import annotations

import heapq
import math
import posixpath
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fetchwell.core.budget import spend
from fetchwell.suggestions.paths import is_test, readings, type_likeness, without_shared_folders
from fetchwell.suggestions.words import Stems, alike_stems, letters_of, synonyms_of

_MOST_RANKED = 4_000
_START_CHARS = 5
_NEAR = 0.33
_SAME_NAME = 0.8
_LEAST_INITIALS = 3
# What the guessed name is worth where it is found other than as the path's own name.
_AS_TITLE = 0.85
_AS_FOLDER = 0.8
_AS_CONTENT = 0.75
_AS_ENTRY = 0.7
_AS_INITIALS = 0.7
_AS_ROLE = 0.6


class Listed(NamedTuple):
    path: str
    """Decoded. A folder's ends in a slash."""
    title: str = ""
    entries: Sequence[str] = ()
    """The names of things that it holds, such as sections and API entries."""
    by_content: float = 0
    """How much its text is about the guessed name, between 0 and 1."""


class _Name(NamedTuple):
    """Something that a path is called by."""

    words: tuple[str, ...]
    joined: str
    initials: str
    folders: tuple[str, ...]
    weight: float


def nearest(guess: str, listed: Sequence[Listed]) -> list[tuple[float, int]]:
    """The score and position of each path that is near, the best first."""
    chosen = _shortlist(guess, listed)
    guess, *paths = without_shared_folders([guess, *(listed[at].path for at in chosen)])
    ranker = _Ranker(guess, [listed[at]._replace(path=path) for at, path in zip(chosen, paths, strict=True)])
    near = [(score, at) for number, at in enumerate(chosen) if (score := ranker.score(number))]
    return sorted(near, key=lambda each: (-each[0], len(listed[each[1]].path)))


def _shortlist(guess: str, listed: Sequence[Listed]) -> list[int]:
    """Of very many paths, those that have the most of the guess's words, as far as their starts tell."""
    if len(listed) <= _MOST_RANKED:
        return list(range(len(listed)))
    stems = Stems()
    name, folders = readings(guess)[0]
    weights = dict.fromkeys(stems.of(folders), 0.1)
    weights |= dict.fromkeys(synonyms_of(stems.joined(name), stems), 0.5) | dict.fromkeys(stems.of(name), 1)
    starts = [(letters_of(stem)[:_START_CHARS], weight) for stem, weight in weights.items()]

    def priority(at: int) -> tuple[float, int]:
        spend()
        page = listed[at]
        text = " ".join([page.path, page.title, *page.entries]).lower()
        found = sum(weight for start, weight in starts if start in text)
        return page.by_content + found, -len(page.path)

    return heapq.nlargest(_MOST_RANKED, range(len(listed)), key=priority)


class _Ranker:
    def __init__(self, guess: str, listed: Sequence[Listed]) -> None:
        self._guess = guess
        self._listed = listed
        self._stems = Stems()
        self._folder_words: dict[str, tuple[str, ...]] = {}
        self._asked = asked = self._names_of(Listed(guess))[0]
        self._names = [self._names_of(each) for each in listed]
        self._counts = Counter(word for own, *_ in self._names for word in {*own.words, *own.folders})
        self._alike = alike_stems({*asked.words, asked.joined, *asked.folders}, self._stems)
        # `timers/promises.html` may be a part of `timers.html`, if there is no such folder.
        folder = posixpath.dirname(guess)
        is_folder = not folder or any(each.path.startswith(f"{folder}/") for each in listed)
        extension = posixpath.splitext(guess)[1]
        self._file_for_folder = folder + extension if extension and not is_folder else None
        self._wanted_terms = {term for word in (*asked.words, asked.joined) for term in self._alike[word]}
        self._wanted_terms |= {*asked.words, asked.initials} - {""}

    def score(self, at: int) -> float:
        spend()
        page, names = self._listed[at], self._names[at]
        own, best = names[0], 0.0
        for name in names:
            terms = (*name.words, name.joined, name.initials, *(own.folders if name is own else ()))
            if (
                not self._wanted_terms.isdisjoint(terms)
                and (likeness := self._name_likeness(name, own)) >= _NEAR
            ):
                best = max(best, likeness * name.weight)
        if page.path == self._file_for_folder:
            best = max(best, _AS_ROLE)
        if not (best or page.by_content):
            return 0
        place = self._folder_likeness(own)
        best = max(best * (0.6 + 0.4 * place), page.by_content * _AS_CONTENT * (0.4 + 0.6 * place))
        by_use = 1 if is_test(self._guess) == is_test(page.path) else 0.7
        return best * by_use * type_likeness(self._guess, page.path)

    def _names_of(self, page: Listed) -> list[_Name]:
        """Its own name comes first."""
        spend()
        (own, folders), *roles = readings(page.path)
        if folders not in self._folder_words:
            words = (word for folder in folders.split("/")[-10:] for word in self._stems.of(folder))
            self._folder_words[folders] = tuple(dict.fromkeys(words))
        texts = [(role, _AS_ROLE) for role, _ in roles] + [(page.title, _AS_TITLE)]
        texts += [(entry, _AS_ENTRY) for entry in page.entries]
        above = self._folder_words[folders]
        return [
            self._name(own, above, 1),
            *(self._name(text, above, weight) for text, weight in texts if text),
        ]

    def _name(self, text: str, folders: tuple[str, ...], weight: float) -> _Name:
        words = self._stems.of(text)
        initials = "".join(word[0] for word in words) if len(words) >= _LEAST_INITIALS else ""
        return _Name(words, self._stems.joined(text), initials, folders, weight)

    def _name_likeness(self, name: _Name, own: _Name) -> float:
        """Mostly how much of the guessed name is there, and partly how little else is.

        A title or an entry adds to the path's own name, as the index entry `UPSERT` does to `sql-insert`.
        """
        asked = self._asked
        whole = self._alike[asked.joined].get(name.joined, 0)
        if whole < _SAME_NAME:
            whole = _AS_INITIALS if asked.initials and asked.initials == name.joined else 0
        new_folders = [word for word in name.folders if word not in asked.folders]
        found = [
            max(
                self._best(word, (*name.words, *own.words)),
                _AS_FOLDER * self._best(word, new_folders),
                _AS_INITIALS * (word == name.initials),
            )
            for word in asked.words
        ]
        explained = self._explained(name.words)
        return max(whole, self._mean(asked.words, found) * (0.65 + 0.35 * explained) if found else 0)

    def _folder_likeness(self, own: _Name) -> float:
        found = [self._best(word, (*own.folders, *own.words)) for word in self._asked.folders]
        return (self._mean(self._asked.folders, found) + self._explained(own.folders)) / 2

    def _best(self, asked: str, words: Iterable[str]) -> float:
        return max((self._alike[asked].get(word, 0) for word in words), default=0)

    def _explained(self, words: Sequence[str]) -> float:
        """How much of these words the guess has anywhere."""
        asked = [self._alike[word] for word in (*self._asked.words, *self._asked.folders)]
        return self._mean(words, [max((alike.get(word, 0) for alike in asked), default=0) for word in words])

    def _mean(self, words: Sequence[str], values: Sequence[float]) -> float:
        """A word counts for less the more paths have it, as `git` does in Git's manual."""
        weights = [math.log(1 + (len(self._listed) + 1) / (self._counts[word] + 1)) for word in words]
        return sum(map(math.prod, zip(weights, values, strict=True))) / sum(weights) if words else 1
