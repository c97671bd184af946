"""Chooses the ref to read: the tag of a version, the address's own ref, or the default branch."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from fetchwell.core.errors import FetchwellError
from fetchwell.repositories.packages import plain_name
from fetchwell.sources.forges.forge import COMMIT_ID

_TAG = re.compile(
    r"(?:(?P<name>.*?)(?P<joint>==|[-_/@]))??(?P<letters>[a-z]*?)v?\.?(?P<numbers>\d{1,18}(?:[._]\d{1,18})*+)"
    r"(?P<suffix>[-._]?[a-z][a-z\d.-]*|-\d+)?(?:\+[\w.-]+)?"
)
_RELEASE_WORDS = ("", "r", "rel", "release", "releases", "ver", "version", "tag")
_FINAL_SUFFIX = re.compile(r"(final|release|ga|stable|post\d*)?")
_SHORT_SUFFIXES = {"alpha": "a", "beta": "b"}
_LONGEST_TAG = 200
_NEAREST_TAGS = 6


class Ref(NamedTuple):
    name: str
    commit: str
    kind: Literal["branch", "tag", "commit"]


class Wanted(NamedTuple):
    version: str
    names: tuple[str, ...]
    """What the package may be called in a tag."""
    repository: str = ""
    """The repository's own name, unless what is wanted is a package in it with another name."""
    is_installed: bool = False
    """The version is a whole one, so `1.2` is not the newest `1.2.x`."""


class _Version(NamedTuple):
    name: str
    is_of_package: bool
    """It is written `name@1.0` or `name==1.0`, as monorepos do."""
    numbers: tuple[int, ...]
    suffix: str

    @property
    def is_final(self) -> bool:
        return bool(_FINAL_SUFFIX.fullmatch(self.suffix))

    @property
    def order(self) -> tuple[tuple[int, ...], bool, str]:
        return self.numbers, self.is_final, re.sub(r"\d+", lambda number: number[0].zfill(20), self.suffix)


def ref_in(
    location: str, refs: Mapping[str, str], default_branch: str, *, prefers_tag: bool
) -> tuple[Ref, str]:
    """Splits an address's `REF/PATH`, in which the ref may hold slashes too."""
    location = location.removeprefix("refs/heads/").removeprefix("refs/tags/")
    first, _, rest = location.partition("/")
    if first in ("", "HEAD"):
        if f"heads/{default_branch}" not in refs:
            raise FetchwellError(
                "unreadable", "The repository is empty, or has no default branch.", "Start from a branch."
            )
        return Ref(default_branch, refs[f"heads/{default_branch}"], "branch"), rest
    segments = location.split("/")
    for count in range(len(segments), 0, -1):
        name = "/".join(segments[:count])
        for group in ("tags", "heads") if prefers_tag else ("heads", "tags"):
            if commit := refs.get(f"{group}/{name}"):
                return Ref(name, commit, "tag" if group == "tags" else "branch"), "/".join(segments[count:])
    if re.fullmatch(COMMIT_ID, first):
        return Ref(first, first, "commit"), rest
    words = "The repository has no such branch or tag. Its default branch is:"
    hint = "Start from the repository's front page."
    raise FetchwellError("http_status", words, hint, quote=default_branch, status=404)


def tag_for(wanted: Wanted, refs: Mapping[str, str]) -> Ref:
    tags = [name.removeprefix("tags/") for name in refs if name.startswith("tags/")]
    asked = _parsed(re.sub(r"(\.[x*])+$", "", wanted.version))
    versions = {tag: version for tag in tags if (version := _parsed(tag))}
    if asked and asked.name not in _RELEASE_WORDS:
        wanted = Wanted(wanted.version, (asked.name,))
        versions = {tag: version for tag, version in versions.items() if version.name == asked.name}
    ranks = _ranks(wanted, versions)
    matching = [tag for tag in ranks if asked and _matches(asked, versions[tag], wanted.is_installed)]
    if matching:
        name = max(matching, key=lambda tag: (ranks[tag], *versions[tag].order))
    elif wanted.version in tags:
        name = wanted.version
    else:
        raise _no_such_version(wanted, _nearest(asked, {tag: versions[tag] for tag in ranks}) or tags)
    return Ref(name, refs[f"tags/{name}"], "tag")


def _parsed(text: str) -> _Version | None:
    if len(text) > _LONGEST_TAG or not (found := _TAG.fullmatch(text.lower())):
        return None
    name = "-".join(filter(None, (found["name"], found["letters"])))
    suffix = re.sub(r"[-._]", "", found["suffix"] or "")
    suffix = re.sub("|".join(_SHORT_SUFFIXES), lambda word: _SHORT_SUFFIXES[word[0]], suffix)
    numbers = tuple(map(int, re.split("[._]", found["numbers"])))
    return _Version(plain_name(name), found["joint"] in ("@", "=="), numbers, suffix)


def _ranks(wanted: Wanted, versions: Mapping[str, _Version]) -> dict[str, int]:
    """The tags that are not another package's. Those that name the package itself rank higher."""
    own = set(map(plain_name, wanted.names))
    # Some projects put one word before most tags, as in `parent-4.12.0`.
    counts = Counter(version.name for version in versions.values() if not version.is_of_package)
    usual = {name for name, count in counts.items() if count > max(len(versions) / 2, 1)}
    repository = plain_name(wanted.repository)
    ranks = {}
    for tag, version in versions.items():
        last = version.name.rpartition("/")[2]
        if version.name in own or last in own:
            ranks[tag] = 1 + (version.name in own)
        elif version.name in _RELEASE_WORDS or last == repository or version.name in usual:
            ranks[tag] = 0
    # Where one package of many has tags of its own, the plain ones are the main package's.
    is_apart = not repository and any(ranks.values())
    return {tag: rank for tag, rank in ranks.items() if rank or not is_apart}


def _matches(asked: _Version, tag: _Version, is_whole: bool) -> bool:
    # A pre-release may be named without its number, as in `2.0.0-beta`.
    suffixes = (tag.suffix, tag.suffix if is_whole else tag.suffix.rstrip("0123456789"))
    if not (asked.suffix in suffixes if asked.suffix else tag.is_final):
        return False
    length = max(len(asked.numbers), len(tag.numbers)) if is_whole else len(asked.numbers)
    return _padded(asked.numbers, length) == _padded(tag.numbers, length)


def _padded(numbers: tuple[int, ...], length: int) -> tuple[int, ...]:
    return (*numbers, *[0] * length)[:length]


def _nearest(asked: _Version | None, versions: Mapping[str, _Version]) -> list[str]:
    """Those on either side of where the version would stand, or else the newest."""
    ordered = sorted(versions, key=lambda tag: versions[tag].order)
    before = sum(not asked or versions[tag].numbers < asked.numbers for tag in ordered)
    return ordered[: max(before + _NEAREST_TAGS // 2, _NEAREST_TAGS)]


def _no_such_version(wanted: Wanted, nearest: Iterable[str]) -> FetchwellError:
    named = ", ".join(tag[:_LONGEST_TAG] for tag in list(nearest)[-_NEAREST_TAGS:])
    which = "the installed version" if wanted.is_installed else "that version"
    if not named:
        hint = "Pass the repository's address with no version to read its default branch."
        return FetchwellError("invalid_option", f"The repository has no tags, so none for {which}.", hint)
    words = f"No tag of the repository matches {which}. The version, and the nearest tags:"
    hint = "Pass one of them as version, or the repository's address alone to read its default branch."
    return FetchwellError("invalid_option", words, hint, quote=f"{wanted.version[:_LONGEST_TAG]}; {named}")
