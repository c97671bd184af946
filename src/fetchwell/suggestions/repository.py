"""Finds the files and folders of a repository that a missing address may have meant."""

from __future__ import annotations

import contextlib
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import quote, unquote

from fetchwell.config.call import Call
from fetchwell.core.budget import spend
from fetchwell.core.errors import FetchwellError
from fetchwell.policy.forges import file_in, is_whole_ref, pages_behind
from fetchwell.policy.urls import Url, parse_url, reparse_url
from fetchwell.repositories.archive import unpack
from fetchwell.repositories.file_kinds import kind_of
from fetchwell.repositories.refs import Ref, Wanted, ref_in, tag_for
from fetchwell.sites.visit import OutOfRequestsError, Stages
from fetchwell.sources.forges.forge import COMMIT_ID, Address, Forge, segments
from fetchwell.sources.forges.source import WITH_FILES, ForgePage
from fetchwell.suggestions.contents import scores_by_content
from fetchwell.suggestions.miss import CHARS_OF_A_PATH, Found, Memory, Miss, MissVisit
from fetchwell.suggestions.paths import is_of_alike_type, is_test
from fetchwell.suggestions.ranking import Listed, nearest

_MOST_BYTES_FOR_ARCHIVE = 20_000_000
_INFLATION = 10
_MOST_TREE_PAGES = 2
_NO_SUCH_REF = (400, 404, 422)
_BARE_PATH = re.compile(
    r"/(?!(?:-|releases|archive|wiki|compare|commits?|pulls?|issues|info)/)(.+\.[a-z]\w{0,7})"
)


@dataclass
class Files:
    """What is known of a repository at one ref."""

    ref: Ref
    paths: set[str]
    is_whole: bool
    size: int
    archive: bytes | None = None


async def forge_page_of(stages: Stages, miss: Miss) -> ForgePage | None:
    """A raw file on a forge's other host belongs to the file's page."""
    page = next(pages_behind(miss.url), miss.url)
    if page.host != miss.url.host and file_in(page.path):
        return await stages.loader.forge_page(page._replace(path=quote(page.path)))
    return await stages.loader.forge_page(miss.url, miss.page)


async def search_repository(visit: MissVisit, memory: Memory[Files], page: ForgePage, found: Found) -> None:
    miss, address = visit.miss, page.address
    front_page = reparse_url(f"{address.base}/{address.repository}")
    names_tags = address.kind in ("release", "comparison") and bool(address.name)
    if not ((location := _location(address)) or names_tags):
        return
    await visit.read_robots_of_site(front_page)
    if visit.robots and not visit.robots.allows(front_page):
        return
    call = Call(began_at=str(miss.url), before_request=visit.count_request)
    forge = visit.stages.loader.forge_access(page, call).forge(miss.deadline, visit.stages.settings.max_bytes)
    if names_tags:
        refs = await forge.refs()
        if not (forge.api.was_redirected and visit.stages.policy.has_rules):
            await found.update(lambda: _with_real_tags(forge, refs), len(refs) * CHARS_OF_A_PATH)
        return
    first, _, rest = location.partition("/")
    files = memory.recall((forge.url, first, visit.identity)) or await _files_at(forge, location)
    if forge.api.was_redirected and visit.stages.policy.has_rules:
        return  # The repository was renamed, and the rules have not judged its new address.
    name = files.ref.name
    guess = location[len(name) + 1 :] if f"{location}/".startswith(f"{name}/") else rest
    # In another address, a first segment such as `feature` may be the start of another ref.
    key = (forge.url, first if is_whole_ref(first) else name, visit.identity)

    async def rank() -> None:
        memory.keep(key, files, len(files.paths) + len(files.archive or b"") // CHARS_OF_A_PATH)
        size = len(files.paths) * CHARS_OF_A_PATH + len(files.archive or b"") * _INFLATION
        await found.update(lambda: _ranked(forge, miss.url, files, guess), size)

    await rank()
    if not (found.is_sure or files.is_whole):
        await _add_folder(forge, files, posixpath.dirname(guess))
        await rank()
    is_worth_asking = files.archive is None and files.size <= _MOST_BYTES_FOR_ARCHIVE
    if is_worth_asking and not found.is_sure and visit.may_request_index:
        files.archive = b""  # One that turns out too large or too slow is not asked for again.
        files.archive = (await forge.archive(name)).content
        await rank()


async def _add_folder(forge: Forge, files: Files, path: str) -> None:
    with contextlib.suppress(FetchwellError, OutOfRequestsError):
        async for entry in forge.folder(files.ref.name, path):
            files.paths.add(posixpath.join(path, entry.name) + "/" * (entry.kind == "folder"))


def _location(address: Address) -> str:
    """`REF/PATH`. It is empty where the address is no guess at a path, as a missing issue's is not."""
    if address.kind in WITH_FILES:
        return address.name.removeprefix("refs/heads/").removeprefix("refs/tags/")
    if file := file_in(unquote(address.url.path)):  # Such as a raw file, or its history.
        return f"{file.ref}/{file.path}".rstrip("/")
    bare = _BARE_PATH.fullmatch(unquote(address.name)) if address.kind == "other" else None
    return f"HEAD/{bare[1]}" if bare else ""


async def _files_at(forge: Forge, location: str) -> Files:
    """The tree is asked for first, as the list of refs can be very long."""

    async def at(ref: Ref) -> Files:
        tree = await forge.tree(ref.name, most_pages=_MOST_TREE_PAGES)
        size = sum(file.size or 0 for file in tree.files)
        return Files(ref, {file.path for file in tree.files}, tree.is_whole, size)

    name = location.partition("/")[0]
    is_tag = unquote(forge.address.url.path).partition(f"/{name}")[0].endswith("/tag")
    if name != "HEAD":
        try:
            return await at(Ref(name, "", "tag" if is_tag else "branch"))
        except FetchwellError as error:
            if error.status not in _NO_SUCH_REF:
                raise
    return await at(_ref_meant(location, await forge.refs(), await forge.default_branch()))


def _ref_meant(location: str, refs: dict[str, str], default_branch: str) -> Ref:
    """One with slashes that the location starts with, the version's real tag, or else the default branch."""
    with contextlib.suppress(FetchwellError):
        return ref_in(location, refs, default_branch, prefers_tag=False)[0]
    with contextlib.suppress(FetchwellError):
        return tag_for(Wanted(location.partition("/")[0], ()), refs)
    return ref_in("", refs, default_branch, prefers_tag=False)[0]


def _with_real_tags(forge: Forge, refs: dict[str, str]) -> Iterator[tuple[float, Url, str]]:
    """A release or a comparison, with each version spelt as the repository spells its tag."""
    address = forge.address
    names = address.name.split("...")
    with contextlib.suppress(FetchwellError, ValueError):
        real = [
            name
            if f"tags/{name}" in refs or f"heads/{name}" in refs or re.fullmatch(COMMIT_ID, name)
            else tag_for(Wanted(name, (), address.repository.rpartition("/")[2]), refs).name
            for name in names
        ]
        before, named, _ = unquote(address.url.path).rpartition(address.name)
        if named and real != names:
            yield 1, address.url._replace(path=segments(before + "...".join(real))), ""


def _ranked(forge: Forge, missing: Url, files: Files, guess: str) -> Iterator[tuple[float, Url, str]]:
    if not guess:
        yield 1, _address(forge, missing, files.ref, "/"), ""
        return
    if guess in files.paths:  # Only the ref was wrong.
        yield 1, _address(forge, missing, files.ref, guess), ""
        return
    paths = set(files.paths)

    def priority_of(path: str) -> int | None:
        paths.add(path)  # The archive may have more than the part of the tree that was read.
        is_alike = is_of_alike_type(guess, path) and is_test(guess) == is_test(path)
        return 0 if is_alike and kind_of(path) not in (None, "generated") else None

    texts = unpack(files.archive, priority_of).files if files.archive else {}
    for path in list(paths):
        spend()
        while (path := path.rstrip("/").rpartition("/")[0]) and f"{path}/" not in paths:
            paths.add(f"{path}/")
    scores = scores_by_content(guess, texts)
    listed = [Listed(path, by_content=scores.get(path, 0)) for path in sorted(paths)]
    for score, at in nearest(guess, listed):
        with contextlib.suppress(FetchwellError, ValueError):
            yield score, _address(forge, missing, files.ref, listed[at].path), ""


def _address(forge: Forge, missing: Url, ref: Ref, path: str) -> Url:
    """A caller who asked a host of raw files is sent to the same one."""
    is_folder = path.endswith("/")
    if missing.host == "raw.githubusercontent.com" and not is_folder:
        return missing.join(f"/{forge.address.repository}/{segments(ref.name)}/{segments(path)}")
    return parse_url(
        forge.file_url(ref.name, path.rstrip("/"), is_folder=is_folder, is_tag=ref.kind == "tag")
    )
