"""A forge serves the same content at many addresses. This says which pages an address stands for.

A rule is written for a page, as in `github.com/o/r/blob/main/secret/*`, and has to hold for

    raw.githubusercontent.com/O/R/HEAD/secret/key     another host, letter case and ref
    api.github.com/repos/o/r/contents/secret/key      the API
    github.com/o/r/pull/1.diff                        a reply that may hold any file

Self-hosted forges are known by the shapes of their addresses alone, so those shapes count on any host.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from fetchwell.core.errors import FetchwellError
from fetchwell.policy.urls import Url, parse_url

FORGE_KINDS = ("github", "gitlab", "gitea", "forgejo")

WELL_KNOWN_FORGES = ("github.com", "www.github.com", "gitlab.com", "codeberg.org", "gitea.com")
_TWO = r"(/[^/]+/[^/]+)"
_OTHER_HOSTS = {
    "www.github.com": ("github.com", "(.*)", r"\1"),
    "api.github.com": ("github.com", "(.*)", r"/api/v3\1"),
    "raw.githubusercontent.com": ("github.com", f"{_TWO}(/.*)", r"\1/blob\2"),
    "raw.github.com": ("github.com", f"{_TWO}(/.*)", r"\1/blob\2"),
    "media.githubusercontent.com": ("github.com", f"/media{_TWO}(/.*)", r"\1/blob\2"),
    "codeload.github.com": ("github.com", f"{_TWO}(/.*)", r"\1/archive\2.zip"),
    "patch-diff.githubusercontent.com": ("github.com", "/raw(/.*)", r"\1"),
    "gist.githubusercontent.com": ("gist.github.com", f"{_TWO}/.*", r"\1"),
    "www.gitlab.com": ("gitlab.com", "(.*)", r"\1"),
}
_API = rf"(.*?)/api/v[13]/repos{_TWO}(/.*)?"
_GITLAB_API = r"(.*?)/api/v4/projects/([^/]+%2[Ff][^/]+)(/.*)?"
# A route that gives many files stands for a page that does, whatever that page's own name.
_API_ROUTES = (
    (r"/(?:contents|contents-ext|raw|media)/(.+)", r"/blob/HEAD/\1"),
    (r"/(?:raw|media)/(.+)", r"/blob/\1"),
    (r"/repository/files/(.+?)(?:/raw|/blame)?", r"/blob/HEAD/\1"),
    (r"/readme(/.*)?", r"/blob/HEAD\1/README.md"),
    (r"(?:/git|/repository)?/commits/.+", "/commit/0000000"),
    (
        r"/(?:tarball|zipball|git/blobs|repository/(?:archive|blobs|compare)|search|pulls/comments).*",
        "/archive/all.zip",
    ),
    (r"(/.*)", r"\1"),
)
_REPOSITORY = r"(?P<repository>/.+?/[^/]+?)(?:\.git)?(?:/-)?"
_FILE_ROUTE = r"(?:(?:src|raw|media|blame|render|commits)/(?:branch|tag|commit)|blob|tree|raw|blame|edit)"
_FILE = rf"{_REPOSITORY}/{_FILE_ROUTE}/(?:refs/(?:heads|tags)/)?(?P<ref>[^/]+)/(?P<path>.+)"
_THREAD = rf"{_REPOSITORY}/(?P<route>issues|pulls?|merge_requests|work_items)/(?P<number>\d+)(?:[/.].*)?"
_MANY_FILES = (
    rf"{_REPOSITORY}/(?:(?:pulls?|merge_requests)/\d+(?:[/.].*)?|commit/[0-9a-f]{{4}}.*|commit/.*\.(?:diff|patch)"
    r"|compare/.*\.\..*|archive/.*\.(?:zip|tar|gz|bz2|bundle)|(?:tar|zip)ball(?:/.*)?)"
)
_ANY_REPOSITORY = (
    r".*/api/(?:v[13]/(?:repositories/\d+|search/(?:code|commits|issues)|repos/issues/search)"
    r"|v4/(?:projects/\d+|search)).*"
)
_FILE_SPELLINGS = ("/blob/", "/-/blob/", "/src/branch/")


class RepositoryFile(NamedTuple):
    repository: str
    """The path of its front page."""
    ref: str
    path: str
    """It starts with the rest of the ref, if that holds slashes."""


def configured_forges(entries: Iterable[str]) -> Iterator[tuple[str, Url]]:
    """The kind and the front page of each entry in the `forges` setting."""
    for place, entry in enumerate(entries, 1):
        kind, _, address = entry.strip().partition(" ")
        if kind.lower() not in FORGE_KINDS or "://" not in address:
            hint = f"Write it like 'gitea https://git.example.com/'. The kinds are {', '.join(FORGE_KINDS)}."
            # It is not quoted, since it may be a credentials entry in the wrong list.
            raise FetchwellError("invalid_option", f"The forges entry number {place} is malformed.", hint)
        url = parse_url(address)
        yield kind.lower(), url._replace(path=url.path.rstrip("/") + "/", query="", fragment="")


def file_in(path: str) -> RepositoryFile | None:
    found = re.fullmatch(_FILE, path, re.DOTALL)
    return RepositoryFile(*found.groups()) if found else None


def is_whole_ref(name: str) -> bool:
    """Whether the name cannot be the start of a longer one, such as `feature` is of `feature/x`."""
    return bool(re.fullmatch(r"head|main|master|[0-9a-f]{7,64}", name, re.IGNORECASE))


def repository_in(url: Url) -> str | None:
    """The start of the path that names a repository, and that a forge reads in any letter case."""
    found = (
        re.fullmatch(_FILE, url.path)
        or re.fullmatch(_THREAD, url.path)
        or re.fullmatch(_MANY_FILES, url.path)
    )
    if url.host in WELL_KNOWN_FORGES and not found:
        found = re.match(r"(?P<repository>.*?(?=/-/)|/[^/]+/[^/]+?(?=(?:\.git)?(?:/|$)))", url.path)
    return found["repository"] if found else None


def pages_behind(url: Url) -> Iterator[Url]:
    """The pages whose content the address gives, or is a part of."""
    for page in _as_pages(url):
        yield page
        paths = []
        if repository := repository_in(page):
            paths += [repository, f"{repository}/"]
        if file := file_in(page.path):
            paths += [f"{file.repository}{route}{file.ref}/{file.path}" for route in _FILE_SPELLINGS]
        elif thread := re.fullmatch(_THREAD, page.path):
            # An issue's address leads on to the pull request with that number, except on GitLab.
            routes = (
                ["-/merge_requests"] if thread["route"] == "merge_requests" else ["-/issues", "-/work_items"]
            )
            routes += ["pull", "pulls"] if thread["route"].startswith("pull") else ["issues"]
            paths += [f"{thread['repository']}/{route}/{thread['number']}" for route in routes]
        yield from (page._replace(path=path, query="") for path in paths)


def repositories_held_in(url: Url) -> Iterator[Url]:
    """The repository of an address that gives many files at once. Its path is `/` if it could be any."""
    page = _on_pages_host(url)
    if re.fullmatch(_ANY_REPOSITORY, unquote(page.path)):
        yield page._replace(path="/")
    for page in _as_pages(url):
        if not file_in(page.path) and (found := re.fullmatch(_MANY_FILES, page.path, re.IGNORECASE)):
            yield page._replace(path=found["repository"])


def file_address_starts(repository: str) -> list[str]:
    return [repository + route for route in _FILE_SPELLINGS]


def _on_pages_host(url: Url) -> Url:
    if url.host not in _OTHER_HOSTS:
        return url
    host, pattern, template = _OTHER_HOSTS[url.host]
    found = re.fullmatch(pattern, url.path)
    return url._replace(host=host, path=found.expand(template)) if found else url


def _as_pages(url: Url) -> Iterator[Url]:
    """Their paths are decoded."""
    url = _on_pages_host(url._replace(path=re.sub("/{2,}", "/", url.path)))
    path = unquote(url.path)
    if api := re.fullmatch(_GITLAB_API, url.path) or re.fullmatch(_API, path):
        repository, rest = f"{api[1]}/{unquote(api[2]).lstrip('/')}", unquote(api[3] or "")
        yield from (url._replace(path=front_page) for front_page in (repository, f"{repository}/"))
        for pattern, template in _API_ROUTES:
            if route := re.fullmatch(pattern, rest):
                yield url._replace(path=repository + route.expand(template))
    else:
        yield url._replace(path=path)
